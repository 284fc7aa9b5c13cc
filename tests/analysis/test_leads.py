from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import gdmfn
from gdmfn.analysis.communities import describe_communities
from gdmfn.analysis.leads import feed_sentence, links, worklist
from gdmfn.analysis.ripple import as_classes, ripple, worth_checking
from gdmfn.data.assemble import assemble
from tests.invented import QUICK


@pytest.fixture(scope="module")
def run(demo):
    return gdmfn.train(demo, views="words", **QUICK)


def test_without_a_run_reach_and_repeated_wording_rank():
    texts = ["quiet story", "RT @a: otters vote!", "Otters vote http://b.example/c", "loud story"]
    dataset = assemble(pl.DataFrame({"text": texts, "shares": [1, 1, 1, 500]}))
    assert worklist(dataset, None, None)["row", "copies"].rows() == [(3, 1), (1, 2), (2, 2), (0, 1)]


def test_with_a_run_suspicion_ranks_and_reach_breaks_its_ties(demo, run):
    table = worklist(demo, run, "hoax")
    assert table["label"].head(30).to_list() == ["hoax"] * 30
    even = replace(run.beliefs, probabilities=np.full((len(demo), 2), 0.5))
    assert worklist(demo, replace(run, beliefs=even), "hoax")["reach"].is_sorted(descending=True)


def test_the_feed_figure_follows_bayes(run):
    trust = run.summary.trust.model_copy(update={"sure_calls": [[8000, 0], [1000, 0]]})
    sizes = {"trust": trust, "confusion": [[10_000, 0], [0, 10_000]]}
    said = feed_sentence(replace(run, summary=run.summary.model_copy(update=sizes)), "hoax")
    # 0.05 × 0.8 against 0.95 × 0.1
    assert "89% of the articles" in said and "about 30 of every 100" in said


def test_only_web_addresses_become_links():
    urls = ["https://a.example/b", "a.example/b", "javascript:alert(1)", "file:///etc", None]
    dataset = assemble(pl.DataFrame({"text": [*"abcde"], "url": urls}))
    assert links(dataset).to_list() == [urls[0], urls[0], None, None, None]


def test_a_verdict_moves_its_neighbours_its_way_and_leaves_the_run_alone(run):
    before = run.beliefs.probabilities.copy()
    row = int(before[:, 1].argmax())
    found = ripple(run, as_classes(run, {row: "HOAX", 0: "satire"}), {})
    assert not found.what_if and row not in found.moved["row"]
    assert found.moved["towards"][0] == "hoax" and found.moved["row"][0] in run.links.neighbours(
        row
    )
    assert np.array_equal(before, run.beliefs.probabilities)
    assert ripple(run, {}, {}).moved.is_empty()


def test_a_run_without_layers_ripples_as_a_what_if(demo):
    alone = gdmfn.train(demo, views="words", layers=0, **QUICK)
    found = ripple(alone, {int(alone.what_if.probabilities[:, 1].argmax()): 0}, {})
    assert found.what_if and found.moved.height


def test_suggested_articles_are_far_likelier_to_be_wrong(demo, run):
    wrong = run.beliefs.probabilities.argmax(1) != demo.targets
    suggested = np.argsort(-worth_checking(run, {}))[:30]
    assert wrong[suggested].mean() > 2 * wrong.mean()
    assert worth_checking(run, {int(suggested[0]): 0})[suggested[0]] == 0


def test_a_community_is_described_by_the_words_that_set_it_apart():
    texts = [f"news of {topic} {n}" for topic in ("otters", "bridges") for n in range(5)]
    found = describe_communities(assemble(pl.DataFrame({"text": texts})), np.repeat([0, 1], 5))
    assert found.rows() == [(1, 5, "otters"), (2, 5, "bridges")]
