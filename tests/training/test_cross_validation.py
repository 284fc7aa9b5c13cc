import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

import gdmfn
from gdmfn import UserError
from gdmfn.data.assemble import assemble
from gdmfn.devices import choose_device
from gdmfn.training.selection import choose_offsets
from tests.invented import QUICK, relabelled

CLAMPED = {"rule": "anchored", "coupling": 2, "layers": 3, "normalise": "row", "clamp": True}
RECIPES = {
    "auto": QUICK,
    "clamped": QUICK | CLAMPED,
    "text graph": QUICK | CLAMPED | {"graph": "text", "views": "words"},
    "gnn": {"preset": "dmfn", "views": "tfidf,gnn", "epochs": 3, "split": "kfold"},
    "dmfn": {"preset": "dmfn", "epochs": 3, "split": "kfold"},
}


def probabilities(table):
    return table.select("^p_.*$").to_numpy()


@pytest.mark.parametrize("recipe", [*RECIPES.values(), QUICK | {"split": "group"}])
def test_a_test_folds_labels_change_none_of_its_probabilities(demo, recipe):
    by_town = recipe["split"] == "group"
    folds = np.arange(len(demo)) % 3
    if by_town:
        folds = demo.articles["group"].rank("dense").to_numpy() - 1
    flipped = np.where(folds == 0, 1 - demo.targets, demo.targets)
    before, after = (
        gdmfn.train(data, folds=None if by_town else folds, device="cpu", **recipe).beliefs
        for data in (demo, relabelled(demo, np.array([*demo.labels])[flipped]))
    )
    assert np.array_equal(before.fold, folds)
    assert np.array_equal(before.probabilities[folds == 0], after.probabilities[folds == 0])
    assert not np.allclose(before.probabilities[folds == 1], after.probabilities[folds == 1])


@pytest.mark.parametrize("recipe", RECIPES.values())
def test_random_labels_score_at_chance(demo, recipe):
    labels = np.random.default_rng(0).permutation(demo.articles["label"].to_numpy())
    # Three standard errors of a coin over 360 articles.
    assert gdmfn.train(relabelled(demo, labels), **recipe).accuracy == pytest.approx(0.5, abs=0.08)


def test_a_seed_gives_the_same_result_in_another_process(tables, tmp_path):
    script = (
        "import sys, gdmfn; run = gdmfn.train(gdmfn.load(*sys.argv[2:]), preset='dmfn', epochs=2, "
        "split='kfold', device='cpu'); run.table().write_parquet(sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "other", *tables], check=True)
    run = gdmfn.train(
        gdmfn.load(*tables), preset="dmfn", epochs=2, split="kfold", device="cpu", seeds=2
    )
    assert "node2vec" in run.summary.views
    assert run.table().equals(pl.read_parquet(tmp_path / "other"))
    assert run.summary.scores[0] != run.summary.scores[1]


def test_auto_smooths_when_neighbours_agree_and_not_when_they_are_random(demo):
    helped = gdmfn.train(demo, views="words", **QUICK)
    assert helped.macro_f1 > helped.macro_f1_by_layer[0] + 0.05
    strangers = demo.posts.with_columns(pl.col("user_id").shuffle(seed=0))
    unhelped = gdmfn.train(replace(demo, posts=strangers), views="words", **QUICK)
    assert unhelped.summary.smoothing is None
    assert len(unhelped.what_if.layers) == 6


def test_what_the_settings_pin_is_kept_in_the_search(demo):
    run = gdmfn.train(demo, views="words", rule="anchored", layers=2, **QUICK)
    assert {(one.smoothing.rule, one.smoothing.layers) for one in run.summary.folds} == {
        ("anchored", 2)
    }


def test_articles_may_lack_labels_and_users_in_any_number_of_classes():
    topics = ["moon rock", "cheese farm", "snail race"] * 12
    labels = [topic.split()[0] for topic in topics[:30]] + [None] * 6
    texts = [f"{topic} {number}" for number, topic in enumerate(topics)]
    table = gdmfn.train(assemble(pl.DataFrame({"text": texts, "label": labels}))).table()
    assert table["prediction"].to_list() == [topic.split()[0] for topic in topics]
    assert table["fold"].is_null().to_list() == table["label"].is_null().to_list()
    np.testing.assert_allclose(probabilities(table).sum(1), 1)


@pytest.mark.parametrize("recipe", RECIPES.values())
def test_a_stored_run_gives_its_own_articles_their_held_out_probabilities(demo, recipe):
    partly = relabelled(demo, [None] * 5 + demo.articles["label"].to_list()[5:])
    trained = gdmfn.train(partly, name="kept", **recipe).table()
    stored = gdmfn.open_run("kept")
    assert stored.table().equals(trained)
    again = stored.predict(partly.without_labels())
    np.testing.assert_allclose(probabilities(again), probabilities(trained), atol=1e-4)


def test_new_articles_hear_from_known_users_only_if_the_users_are_the_same(demo):
    def part(rows):
        posts = demo.posts.filter(rows[demo.post_articles])
        return assemble(demo.articles.filter(rows), posts)

    is_new = np.arange(len(demo)) % 6 == 0
    run, new = gdmfn.train(part(~is_new), views="words,users", **QUICK), part(is_new)
    linked, apart = run.predict(new, same_users=True), run.predict(new)
    right = [(table["prediction"] == table["label"]).mean() for table in (linked, apart)]
    assert right[0] > max(right[1] + 0.05, 0.85)


def test_row_numbers_do_not_make_new_articles_seen(demo):
    run = gdmfn.train(assemble(demo.articles.drop("id")), views="words", **QUICK)
    assert run.predict(assemble(pl.DataFrame({"text": ["Quite new"]})))["fold"].to_list() == [None]


def test_the_classes_real_sizes_come_back_as_far_as_macro_f1_allows():
    targets, sizes = np.array([0] * 90 + [1] * 10), np.array([90, 10])
    sure, unsure = (np.eye(2)[targets] * margin for margin in (5, 1.2))
    assert choose_offsets(sure, targets, sizes) == pytest.approx([0, -np.log(9)])
    assert choose_offsets(unsure, targets, sizes) == pytest.approx([0, -np.log(9) / 2])


def test_an_edited_article_is_scored_only_by_the_fold_that_held_it_out(demo):
    run = gdmfn.train(demo, views="words", **QUICK)
    edited = demo.articles.head(20).with_columns(title=pl.col("title") + " today")
    assert run.predict(replace(demo, articles=edited, posts=demo.posts.clear()))["fold"].equals(
        run.table()["fold"].head(20)
    )


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_the_order_of_devices(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device("auto") == chosen
    with pytest.raises(UserError, match="not available"):
        choose_device("tpu")


@pytest.mark.cuda
@pytest.mark.parametrize("recipe", RECIPES.values())
def test_cuda_trains_as_well_as_the_cpu(demo, recipe):
    on_gpu, on_cpu = (gdmfn.train(demo, device=device, **recipe) for device in ("auto", "cpu"))
    assert on_gpu.device == "cuda"
    assert on_gpu.macro_f1 == pytest.approx(on_cpu.macro_f1, abs=0.1)
