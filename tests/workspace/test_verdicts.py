import polars as pl
import pytest

import gdmfn
from gdmfn import UserError
from gdmfn.data.assemble import assemble
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.verdicts import Verdicts
from tests.invented import QUICK, write


def of(*texts):
    return assemble(pl.DataFrame({"text": texts}))


def test_a_verdict_follows_its_article_and_not_its_row_number():
    Verdicts(Workspace()).record(of("Otters vote", "Bridge sings"), 0, "Made up", "rang the zoo")
    found = Verdicts(Workspace()).on(of("Another", "Bridge sings", "OTTERS  vote"))
    assert found["row", "verdict", "note"].rows() == [(2, "Made up", "rang the zoo")]


def test_undoing_restores_the_verdict_before():
    store, dataset = Verdicts(Workspace()), of("Otters vote", "Bridge sings")
    for row, verdict in ((0, "false"), (1, "FALSE"), (0, "true")):
        store.record(dataset, row, verdict)
    seen = []
    for _ in range(3):
        seen.append(store.on(dataset)["row", "verdict"].rows())
        store.undo(dataset, 0)
    assert seen == [[(0, "true"), (1, "false")], [(0, "false"), (1, "false")], [(1, "false")]]


def test_verdicts_outlive_a_run_and_a_reimport_and_become_labels(tables, command, tmp_path):
    dataset = gdmfn.load(*tables, name="news")
    scores = gdmfn.train("news", name="run", views="words", **QUICK).summary
    Verdicts(Workspace()).record(dataset, 3, "satire", "=1+1")
    assert gdmfn.open_run("run").summary == scores
    assert command("remove", "news", "--with-runs")[0] == command("remove", "--cache")[0] == 0
    command("verdicts", "--out", tmp_path / "all.csv")
    assert pl.read_csv(tmp_path / "all.csv")["id", "note"].rows() == [("story-4", "'=1+1")]
    gdmfn.load(*tables, name="again")
    command("verdicts", "again", "--as-dataset", "mine", "--out", tmp_path / "own.csv")
    assert pl.read_csv(tmp_path / "own.csv")["id", "verdict"].rows() == [("story-4", "satire")]
    assert gdmfn.open_dataset("mine").articles["label"].head(5).to_list()[2:] == [
        None,
        "satire",
        None,
    ]


def test_an_empty_class_and_a_damaged_file_are_named(home):
    with pytest.raises(UserError, match="needs a class"):
        Verdicts(Workspace()).record(of("a"), 0, "  ")
    damaged = write(home / "verdicts.sqlite", "not a database " * 20)
    with pytest.raises(UserError, match="cannot be used"):
        Verdicts(Workspace()).record(of("a"), 0, "false")
    assert damaged.read_text().startswith("not a database")


def test_articles_with_one_text_keep_their_own_verdicts_and_a_corrected_import_keeps_all():
    table = pl.DataFrame({"id": [*"abc"], "text": ["Watch this!", "Watch this!", "Otters vote"]})
    store, dataset = Verdicts(Workspace()), assemble(table)
    for row, verdict in enumerate(["false", "true", "satire"]):
        store.record(dataset, row, verdict)
    corrected = assemble(table.with_columns(url="https://paper.example/" + pl.col("id")))
    assert store.on(corrected)["verdict"].to_list() == ["false", "true", "satire"]


def test_an_article_without_text_is_known_by_its_posts():
    def shared_by(user):
        posts = pl.DataFrame({"article_id": ["1"], "user_id": [user]})
        return assemble(pl.DataFrame({"id": ["1"]}), posts)

    store = Verdicts(Workspace())
    store.record(shared_by("owl"), 0, "false")
    assert [store.on(shared_by(user)).height for user in ("owl", "otter")] == [1, 0]
