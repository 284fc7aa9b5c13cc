"""The paper's transformer views: `[CLS]` features of the article, or the mean of its posts'."""

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.language.content_cache import encode_cached
from gdmfn.language.identify import ENGLISH, main_language
from gdmfn.language.pretrained import ModelUnavailable
from gdmfn.progress import Progress
from gdmfn.tetrathlon.folders import description, fingerprint, model_folders, own_models
from gdmfn.views.base import DenseView, Features, Unsupported, View

# By language: the folder of its single-task classifiers, and the flags that train them.
_CLASSIFIERS = {ENGLISH: ("single", "--single"), "zh": ("chinese", "--recipe chinese")}


class TetrathlonView(DenseView):
    """Its thousands of columns move together, so a few principal components say nearly as much."""

    single_task = False
    only_task: ClassVar[str | None] = None
    depends_on: ClassVar[tuple[str, ...]] = ("components",)

    @abstractmethod
    def texts(self, dataset: Dataset) -> list[list[str]]:
        """What to read for each article."""

    def folder(self, language: str) -> str | Path | None:
        if not self.single_task:
            return self.settings.tetrathlon
        return self.settings.single_task or own_models() / _CLASSIFIERS[language][0]

    def cache_key(self, dataset: Dataset) -> str:
        return super().cache_key(dataset) + self._weights(main_language(dataset.texts))

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        from sklearn.utils.extmath import randomized_svd

        state, features = super().fit(dataset, progress)
        if 0 < (count := self.settings.components) < min(features.values.shape):
            axes = randomized_svd(features.values, count, n_iter=2, random_state=0)[2].T
            # Scaled so that the columns' mean variance stays 1, as in every dense view.
            state["axes"] = axes * np.float32((count / len(axes)) ** 0.5)
        return state, _reduced(state, features)

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        return _reduced(state, super().apply(state, dataset, progress))

    def learn(self, dataset: Dataset, progress: Progress) -> Arrays:
        if not any(self.texts(dataset)):
            raise Unsupported(self.lacking)
        language = main_language(dataset.texts)
        return {"language": [language], "weights": [self._weights(language)]}

    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        from gdmfn.tetrathlon.reader import open_reader

        (language,) = state["language"]
        if state["weights"] != [self._weights(language)]:
            raise Unsupported(
                "its model has been replaced since the training. Train the run again."
            )
        reader, bags = open_reader(self.folder(language), self.settings.device), self.texts(dataset)
        reader = reader.only(self.only_task) if self.only_task else reader
        width = sum(network.feature_width for network in reader.networks.values())
        measured = np.full((len(bags), width), np.nan, np.float32)
        if rows := [row for row, bag in enumerate(bags) if bag]:
            model, wanted = f"features-{reader.fingerprint}", [bags[row] for row in rows]
            measured[rows] = encode_cached(wanted, reader.features, model, self.cache, progress)
        return measured

    def _weights(self, language: str) -> str:
        foreign = Unsupported(f"its model does not know the articles' language ({language})")
        if language not in _CLASSIFIERS:
            raise foreign
        folder = self.folder(language)
        try:
            described = description(next(iter(model_folders(folder).values())))
        except ModelUnavailable as error:
            flags = f" {_CLASSIFIERS[language][1]}" if self.single_task else ""
            raise Unsupported(str(error).replace("train'", f"train{flags}'")) from error
        if bool(described["task"]) != self.single_task:
            wanted = "single-task classifiers" if self.single_task else "Tetrathlon"
            raise Unsupported(f"{folder} does not hold {wanted}")
        if described["recipe"].get("language", ENGLISH) != language:
            raise foreign
        return fingerprint(folder)


def _reduced(state: Arrays, features: Features) -> Features:
    return (
        replace(features, values=features.values @ state["axes"]) if "axes" in state else features
    )


class ArticleMulti(TetrathlonView):
    name = "article-multi"
    summary = "Tetrathlon's reading of the article"
    plainly = "how it reads"
    needs = "text"
    lacking = "no article has any text"
    cost = 30

    def texts(self, dataset: Dataset) -> list[list[str]]:
        return [[text] if text else [] for text in dataset.texts]


class PostMulti(TetrathlonView):
    name = "post-multi"
    summary = "Tetrathlon's mean reading of the posts (slow without a GPU)"
    plainly = "how the posts read"
    needs = "thread"
    lacking = "no post has any text"
    depends_on = ("components", "posts_per_article")
    cost = 500

    def texts(self, dataset: Dataset) -> list[list[str]]:
        posts = dataset.posts.drop_nulls("text").sort("delay", nulls_last=True, maintain_order=True)
        earliest = pl.col("text").head(self.settings.posts_per_article or posts.height)
        by_article = dict(posts.group_by("article_id").agg(earliest).rows())
        return [by_article.get(id_, []) for id_ in dataset.articles["id"]]


class ArticleSingle(ArticleMulti):
    name = "article-single"
    summary = "Single-task classifiers' reading of the article (train them first)"
    single_task = True


class PostSingle(PostMulti):
    name = "post-single"
    summary = "Their mean reading of the posts (slow without a GPU)"
    single_task = True


TETRATHLON_VIEWS: tuple[type[View], ...] = ArticleMulti, PostMulti, ArticleSingle, PostSingle
