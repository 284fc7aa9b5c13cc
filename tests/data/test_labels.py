import json

import numpy as np
import pytest

import gdmfn
from gdmfn import UserError
from gdmfn.data.joining import joined, subset
from tests.data.files import counts, write_columns
from tests.invented import write


@pytest.fixture
def files(tmp_path):
    labels = ["False", "pants-fire", "true", "other", ""]
    articles = write_columns(tmp_path / "a.csv", id="12345", text="abcde", label=labels)
    return articles, write(tmp_path / "p.csv", "article_id,user_id\n1,u\n4,u\n4,v\n")


def test_rename_merge_and_drop(files):
    dataset = gdmfn.load(*files, labels={"false": "wrong", "PANTS-FIRE": "Wrong", "other": None})
    assert dataset.articles["label"].to_list() == ["wrong", "wrong", "true", None]
    assert (dataset.users["id"].to_list(), dataset.look_out_for) == (["u"], "wrong")
    assert (counts(dataset, "articles"), counts(dataset, "posts")) == ((4, 0, 1), (1, 0, 2))


def test_two_labels_can_trade_names(files):
    dataset = gdmfn.load(*files, labels={"true": "other", "other": "true"})
    assert dataset.articles["label"].to_list()[2:4] == ["other", "true"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["FAKE", "REAL"], "FAKE"),
        (["rumour", "non-rumour"], "rumour"),
        (["false", "true", "unverified"], "false"),
        (["fake", "hoax", "real"], None),
        (["0", "1"], None),
        (["True", "False"], None),
    ],
)
def test_only_a_plain_word_is_looked_out_for_unasked(tmp_path, labels, expected):
    path = write_columns(tmp_path / "a.csv", text=labels, label=labels)
    assert gdmfn.load(path).look_out_for == expected


def test_the_class_to_look_out_for_is_stored_and_outlives_subsets_and_joins(files):
    gdmfn.load(*files, name="news", look_out_for="OTHER")
    stored = gdmfn.open_dataset("news")
    assert (stored.look_out_for, counts(stored, "articles")) == ("other", (5, 0, 0))
    assert subset(stored, np.arange(5) > 0).look_out_for == "other"
    unmarked = gdmfn.load(*files, labels={"false": None, "other": "Other"})
    assert joined(stored, unmarked).look_out_for == "other"
    assert joined(unmarked, stored).look_out_for == "Other"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"labels": {"hoax": "x"}}, "no label 'hoax'.*False, other"),
        ({"labels": {"true": " "}}, "renamed to nothing"),
        ({"labels": {"true": None}, "look_out_for": "true"}, "no label 'true'"),
    ],
)
def test_a_wrong_change_is_refused(files, options, cause):
    with pytest.raises(UserError, match=cause):
        gdmfn.load(*files, **options)


def test_the_commands(command, files):
    flags = ["--label", "pants-fire=false", "--drop-label", "other", "--look-out-for", "true"]
    imported = json.loads(command("import", *files, "--name", "one", *flags, "--json")[1])
    assert (imported["labels"], imported["look_out_for"]) == ({"false": 2, "true": 1}, "true")

    assert command("relabel", "one", "--look-out-for", "False")[0] == 0
    assert "--name" in command("relabel", "one", "--label", "true=fine")[2]
    command("relabel", "one", "--label", "true=fine", "--name", "two")
    one, two = map(gdmfn.open_dataset, ("one", "two"))
    assert (one.labels, two.labels) == (imported["labels"], {"false": 2, "fine": 1})
    assert one.look_out_for == two.look_out_for == "false"
