"""Files as people really have them, imported with no options."""

import pytest

import gdmfn
from gdmfn import UserError

pytestmark = pytest.mark.realdata


@pytest.fixture
def load(real_data):
    return lambda name: gdmfn.load(real_data / "uploads" / name)


@pytest.mark.parametrize(
    ("name", "columns", "labels"),
    [
        ("isot-sample.csv", {"text": "text", "label": "class"}, {"0": 10, "1": 10}),
        ("Constraint_Train.xlsx", {"text": "tweet"}, {"fake": 3060, "real": 3360}),
        ("datafake_train.csv", {"text": "post", "label": "fake"}, {"0": 1246, "1": 1770}),
        ("politifact_fake.csv", {"title": "title", "url": "news_url"}, {"fake": 432}),
    ],
)
def test_tables(load, name, columns, labels):
    dataset = load(name)
    assert columns.items() <= dataset.columns_read[name].items()
    assert (dataset.labels, len(dataset)) == (labels, sum(labels.values()))
    assert dataset.look_out_for == ("fake" if "fake" in labels else None)


def test_liar_has_no_header_and_stray_quotes(load):
    dataset = load("liar-test.tsv")
    assert (len(dataset), len(dataset.labels)) == (1283, 6)
    assert dataset.columns_read["liar-test.tsv"]["text"] == "column 3"


def test_what_cannot_be_had_is_said(load):
    notes = " ".join(load("politifact_fake.csv").notes)
    assert "only one class" in notes and "tweet ids give no users" in notes
    with pytest.raises(UserError, match="no text column"):
        load("facebook-fact-check.csv")


def test_text_files_in_class_folders(load):
    dataset = load("Horne2017_FakeNewsData.zip")
    assert dataset.labels == {"Fake": 123, "Real": 128, "Satire": 75}
    assert dataset.articles.select("title", "text").null_count().row(0) == (0, 0)


def test_tweet_exports(load):
    twarc, timeline = load("twarc2.jsonl"), load("zeeschuimer.ndjson")
    assert (len(twarc), (~twarc.posts["is_source"]).sum(), twarc.labels) == (68, 67, {})
    assert not twarc.texts.str.starts_with("RT @").any()
    assert (len(timeline), timeline.posts["user_id"].count(), timeline.labels) == (77, 77, {})
