import numpy as np
import polars as pl
import pytest
import torch

import gdmfn
from gdmfn import Settings, UserError
from gdmfn.analysis.pushes import pushes
from gdmfn.analysis.words import describe_run
from gdmfn.data.assemble import assemble
from gdmfn.graph.layout import lay_out
from gdmfn.graph.links import choose_links
from gdmfn.progress import SILENT
from gdmfn.settings import Smoothing
from gdmfn.training.smoothing import Smoother
from tests.invented import QUICK

SHEET = {
    "id": ["1", "2", "3", "4", "5"],
    "text": ["otters seize ferry", "ferry otters flee", "moon cheese", "cheese moon", "alone"],
    "source": ["Gazette", None, "gazette ", None, None],
    "url": [None, "https://www.post.example/a", None, "http://post.example/b?c", None],
}


def pairs(links):
    return np.argwhere(np.triu(links.weights(np.arange(5)))).tolist()


def test_a_spreadsheet_is_linked_by_text_or_by_source():
    sheet = assemble(pl.DataFrame(SHEET))
    by_text, by_source = (choose_links(sheet, Settings(graph=kind)) for kind in (None, "source"))
    assert (by_text.choice.kind, pairs(by_text)) == ("text", [[0, 1], [2, 3]])
    assert pairs(by_source) == [[0, 2], [1, 3]]
    for links in (by_text, by_source):
        assert links.connected.tolist() == [True] * 4 + [False]
        assert sorted(lay_out(sheet, links, SILENT).edges.tolist()) == pairs(links)
    with pytest.raises(UserError, match="same 'source'"):
        choose_links(assemble(pl.DataFrame(SHEET).drop("source", "url")), Settings(graph="source"))


def test_users_link_articles_unless_hardly_any_are_shared(demo):
    assert choose_links(demo, Settings()).choice.kind == "users"
    few = assemble(demo.articles, demo.posts.head(10))
    assert choose_links(few, Settings()).choice.kind == "text"
    assert choose_links(few, Settings(graph="users")).connected.sum() == few.connected.sum() > 0


@pytest.mark.parametrize("damp", [False, True])
def test_a_minimum_of_shared_users_prunes_the_graph(demo, damp):
    users = demo.engagements.toarray()
    counts = users @ users.T * (1 - np.eye(len(demo)))
    weights = users / (users.sum(0) - 1) @ users.T if damp else counts
    graph = Smoother(choose_links(demo, Settings(min_shared_users=2))).graph(
        Smoothing(damp_prolific=damp)
    )
    assert (counts == 1).any() and (counts > 1).any()
    np.testing.assert_allclose(graph @ torch.eye(len(demo)), weights * (counts > 1), atol=1e-5)


def test_a_run_on_a_text_graph_says_so_and_explains_itself_once_stored(demo):
    gdmfn.train(assemble(demo.articles), name="sheet", views="words", layers=2, **QUICK)
    run = gdmfn.open_run("sheet")
    assert "similar text" in " ".join(describe_run(run.summary))
    found = pushes(run, 3)
    stored = np.log(
        run.beliefs.layers[:, 3, found.winner] / run.beliefs.layers[:, 3, found.runner_up]
    )
    assert found.pushers > 0
    assert found.by_article.sum() == pytest.approx(stored[-1] - stored[0], abs=1e-4)
