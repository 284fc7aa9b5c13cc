"""Scores on the corpora's held-out parts, beside a TF-IDF baseline."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_union

from gdmfn.calibration import calibration_error
from gdmfn.errors import UserError
from gdmfn.progress import Progress
from gdmfn.tetrathlon.corpora import CORPORA
from gdmfn.tetrathlon.examples import Library
from gdmfn.tetrathlon.lessons import HARMLESS, group_sentences
from gdmfn.tetrathlon.questions import QUESTIONS
from gdmfn.tetrathlon.reader import Reader


@dataclass(frozen=True)
class CorpusScore:
    corpus: str
    task: str
    examples: int
    macro_f1: float
    calibration_error: float
    tfidf_macro_f1: float


def evaluate(
    reader: Reader,
    library: Library,
    names: Iterable[str],
    part: str,
    progress: Progress,
) -> list[CorpusScore]:
    names = list(names)
    if unknown := {CORPORA[name].task for name in names} - {*reader.networks}:
        raise UserError(f"This model does not know {min(unknown)}. Name its own --recipe.")
    examples, scores = library.examples(names, progress), []
    for name, stretch in zip(names, progress.split([1] * len(names)), strict=True):
        task, corpus = CORPORA[name].task, examples.filter(corpus=name)
        held = corpus.filter(part=part)
        chances, answers = (
            softmax(reader.logits(task, held["text"].to_list(), stretch), axis=1),
            held["answer"].to_numpy(),
        )
        scores.append(
            CorpusScore(
                name,
                task,
                held.height,
                _macro_f1(answers, chances.argmax(1)),
                calibration_error(chances, answers),
                _macro_f1(answers, _baseline(corpus, held)),
            )
        )
    return scores


def group_false_alarms(reader: Reader) -> dict[str, float]:
    """By task, the share of harmless sentences about a group that get another answer."""
    sentences, shares = group_sentences("test"), {}
    for task, answer in HARMLESS.items():
        logits = reader.logits(task, sentences)
        shares[task] = float((logits.argmax(1) != QUESTIONS[task].answers.index(answer)).mean())
    return shares


def _macro_f1(answers: np.ndarray, predictions: np.ndarray) -> float:
    return float(f1_score(answers, predictions, average="macro"))


def _baseline(corpus: pl.DataFrame, held: pl.DataFrame) -> np.ndarray:
    """Logistic regression on words and characters, with its strength chosen on validation."""
    training, validation = corpus.filter(part="train"), corpus.filter(part="validation")
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, min_df=2),
    )
    features, checks = terms.fit_transform(training["text"]), terms.transform(validation["text"])
    models = [
        LogisticRegression(C=c, class_weight="balanced", tol=1e-3).fit(features, training["answer"])
        for c in (0.3, 1, 3, 10)
    ]
    best = max(
        models, key=lambda one: _macro_f1(validation["answer"].to_numpy(), one.predict(checks))
    )
    return best.predict(terms.transform(held["text"]))
