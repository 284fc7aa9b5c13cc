from xml.etree import ElementTree
from zipfile import ZipFile

import networkx as nx
import polars as pl
import pytest

import gdmfn
from gdmfn.data.assemble import assemble
from gdmfn.exports.accounts import without_accounts
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.verdicts import Verdicts
from tests.invented import QUICK

MARKED = "<script>x</script> $5 and $10 \x07 says @owl_7"
LONG_ID = "900000000000000001"
CLASSES = {"hoax": "=$a$ <b>", "reliable": "_plain"}


@pytest.fixture
def export(demo, command, tmp_path):
    ids = {"story-1": LONG_ID}
    articles = demo.articles.with_columns(
        pl.col("id").replace(ids),
        pl.col("label").replace(CLASSES),
        title=MARKED + " " + pl.col("title"),
        url=pl.lit("https://twitter.com/owl_7/status/1"),
    )
    dataset = assemble(articles, demo.posts.with_columns(pl.col("article_id").replace(ids)))
    gdmfn.train(dataset, name="run", views="words", **QUICK)

    def export(name, *options):
        code, _, error = command("export", "run", "--out", tmp_path / name, *options)
        assert code == 0, error
        return tmp_path / name

    return export


def test_excel_keeps_long_ids_and_formulas_as_text(export):
    path = export("out.xlsx")
    assert pl.read_excel(path)["id", "label"].row(0) == (LONG_ID, CLASSES["hoax"])
    assert b"<f>" not in ZipFile(path).read("xl/worksheets/sheet1.xml")


def test_figures_and_gexf_hold_the_graph_and_its_text_as_typed(export, demo):
    assert export("out.png").read_bytes().startswith(b"\x89PNG")
    words = [text.strip() for text in ElementTree.parse(export("out.svg")).getroot().itertext()]
    assert {*CLASSES.values()} <= {*words}
    graph = nx.read_gexf(export("out.gexf"), node_type=int)
    assert len(graph) == len(demo) and graph.nodes[0]["article_id"] == LONG_ID
    assert graph.nodes[0]["label"].startswith("<script>x</script> $5 and $10")
    one, other, weight = next(iter(graph.edges(data="weight")))
    assert weight == (demo.engagements[[one]] * demo.engagements[[other]]).sum()


def test_a_report_states_accuracy_escapes_text_and_names_accounts_only_if_asked(export):
    run = gdmfn.open_run("run")
    Verdicts(Workspace()).record(run.dataset, 0, "false", "asked @owl_7 <i>twice</i>")
    page = export("out.html", "--article", LONG_ID).read_text(encoding="utf-8")
    assert f"right {run.accuracy:.0%} of the time" in page and "&lt;i&gt;twice" in page
    assert "<script" not in page and "$5 and $10" in page and "owl_7" not in page
    assert 'src="http' not in page
    named = export("named.html", "--article", LONG_ID, "--with-accounts")
    assert "@owl_7" in named.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("RT @a_b: hi", "RT @account: hi"),
        ("转发@小明 的话", "转发@account 的话"),
        ("https://x.com/owl/status/12", "https://x.com/i/status/12"),
        ("see facebook.com/owl/posts/1 now", "see facebook.com/… now"),
        ("via@小明 RT@owl ＠owl", "via@account RT@account @account"),
        ("fb.com/owl u/owl owl@paper.example", "fb.com/… u/account [address]"),
        ("https://toot.example/@owl/1", "https://toot.example/…"),
        (
            "twitter.com/i/web/status/1 youtube.com/watch?v=a",
            "x.com/i/status/1 youtube.com/watch?v=a",
        ),
        ("https://paper.example/owl", "https://paper.example/owl"),
    ],
)
def test_accounts_are_found_in_handles_and_addresses(text, left):
    assert without_accounts(text) == left
