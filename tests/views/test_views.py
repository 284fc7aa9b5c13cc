import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer

from gdmfn import Settings, UserError
from gdmfn.data.assemble import assemble
from gdmfn.data.joining import subset
from gdmfn.progress import SILENT
from gdmfn.views.extraction import Extractor, apply_cached
from gdmfn.views.registry import VIEWS, view_named
from gdmfn.views.words import Words


def extract(dataset, settings, cache, progress):
    return Extractor(dataset, settings, cache).extract(progress)


def dense(features):
    if features.items is not None:
        return np.hstack([features.values, features.owners @ features.items])
    return features.values.toarray() if sp.issparse(features.values) else features.values


@pytest.mark.parametrize(
    "name", [name for name in VIEWS if not name.endswith(("single", "multi", "table"))]
)
def test_a_few_articles_alone_get_the_features_that_they_had_in_training(demo, tiny_model, name):
    view = view_named(name, Settings(encoder=tiny_model, robert_encoder=tiny_model, device="cpu"))
    state, features = view.fit(demo, SILENT)
    posts = demo.posts.filter(demo.post_articles < 5)
    few = replace(demo, articles=demo.articles.head(5), posts=posts)
    assert dense(features)[:5].std(axis=0).max() > 0
    # The encoder's reduced precision shows once its nearly constant output is standardised.
    tolerance = {"sentence": 0.3, "robert": 0.3, "tone": 0.3, "similar": 0.03}.get(name, 1e-4)
    np.testing.assert_allclose(
        dense(view.apply(state, few, SILENT)), dense(features)[:5], atol=tolerance
    )


def test_tfidf_is_scikit_learns_over_the_thread_with_the_source_post_once():
    articles = {
        "id": ["1", "2", "3"],
        "text": ["Moon cheese", "moon rock http://x.example/cheese", "the rock"],
    }
    posts = {"article_id": ["1", "1", "3"], "text": ["Moon cheese", "CHEESE and rock", "cheese"]}
    dataset = assemble(pl.DataFrame(articles), pl.DataFrame(posts))
    state, features = view_named("tfidf", Settings()).fit(dataset, SILENT)
    reference = TfidfVectorizer(sublinear_tf=True, vocabulary=state["terms"])
    expected = reference.fit_transform(["moon cheese cheese rock", "moon rock", "rock cheese"])
    assert sorted(state["terms"]) == ["cheese", "moon", "rock"]
    np.testing.assert_allclose(dense(features), expected.toarray(), atol=1e-6)


def test_timeseries_counts_posts_by_hour_and_is_absent_without_them():
    posts = pl.DataFrame({"article_id": ["1"] * 4, "delay": [0, 3599, 7200, 10**7]})
    dataset = assemble(pl.DataFrame({"id": ["1", "2"], "text": ["a", "b"]}), posts)
    view = view_named("timeseries", Settings())
    counts = np.expm1(view.measure({}, dataset, SILENT)[0]).round()
    assert (counts[:3].tolist(), counts[-1], counts.sum()) == ([2, 0, 1], 1, 4)
    assert view.fit(dataset, SILENT)[1].present.tolist() == [True, False]


def test_offline_a_preset_leaves_the_download_out_but_a_named_view_fails(demo):
    found = extract(demo, Settings(), None, SILENT)
    assert "all-MiniLM-L6-v2 could not be downloaded" in found.left_out["sentence"]
    assert "words" in found.features
    with pytest.raises(UserError, match="set 'encoder' to a folder"):
        extract(demo, Settings(views="words,sentence"), None, SILENT)


def test_a_model_without_its_tokenizer_is_refused(demo, tiny_model, tmp_path):
    shutil.copytree(
        tiny_model, tmp_path / "m", ignore=shutil.ignore_patterns("tokenizer*", "vocab*")
    )
    with pytest.raises(UserError, match="lacks its weights or its tokenizer"):
        extract(demo, Settings(views="sentence", encoder=str(tmp_path / "m")), None, SILENT)


def test_features_see_no_labels_and_are_cached_by_the_settings_that_matter(
    demo, tmp_path, monkeypatch
):
    seen, count = [], Words.count
    monkeypatch.setattr(
        Words, "count", lambda self, data: seen.append(data.labels) or count(self, data)
    )

    def words(**settings):
        return dense(
            extract(demo, Settings(views="words", **settings), tmp_path, SILENT).features["words"]
        )

    assert np.array_equal(words(), words(epochs=3))
    assert seen == [{}]
    next(tmp_path.glob("words*")).write_bytes(b"damaged")
    assert words().shape[1] > words(vocabulary=20).shape[1] == 20
    assert len(seen) == 3


def test_applied_features_are_cached_by_the_articles_and_by_what_the_view_learned(
    demo, tmp_path, monkeypatch
):
    settings = Settings(views="words")
    views, applied, apply = extract(demo, settings, None, SILENT), [], Words.apply
    monkeypatch.setattr(Words, "apply", lambda *given: applied.append(1) or apply(*given))
    some, others = (subset(demo, np.arange(len(demo)) % 2 == half) for half in (0, 1))

    def words(articles):
        return dense(apply_cached(views, ["words"], articles, settings, tmp_path)["words"])

    assert np.array_equal(first := words(some), words(some)) and len(applied) == 1
    assert not np.array_equal(first, words(others))
    views.states.update(extract(others, settings, None, SILENT).states)
    assert not np.array_equal(first, words(some))


def test_an_unseen_article_leans_no_harder_on_its_neighbours_than_a_known_one(demo, tiny_model):
    view = view_named("similar", Settings(encoder=tiny_model, device="cpu"))
    old, new = (subset(demo, np.arange(len(demo)) % 2 == half) for half in (0, 1))
    state, known = view.fit(old, SILENT)
    lengths = [one.values.power(2).sum(axis=1) for one in (known, view.apply(state, new, SILENT))]
    assert lengths[0].mean() == pytest.approx(1, abs=0.01) and lengths[1].mean() < 0.95
