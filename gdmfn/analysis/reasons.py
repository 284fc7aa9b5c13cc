"""Why a run leans as it does on one article: what changes when a part of it is taken away."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from gdmfn.analysis.pushes import Pushes, pushes
from gdmfn.data.assemble import assemble
from gdmfn.data.dataset import URL, Dataset
from gdmfn.data.joining import subset
from gdmfn.data.stages import Stage
from gdmfn.language.tokens import UNSPACED, content_words
from gdmfn.training.replay import judges
from gdmfn.training.run import Run
from gdmfn.views.base import Features
from gdmfn.views.registry import view_class

_OPENING = 3000
_ADDRESSES = rf"{URL}|@[\w.-]+|\w+\.\w+/\S+"
_WORDS_SCREENED, _WORDS_TRIED = 150, 16
# In the units of `View.cost`. Views with a transformer are asked only about the likeliest words.
_QUICK = 10
_LEAST_LOG_ODDS = 0.02
_MOST_WORDS, _MOST_VIEWS = 5, 3


@dataclass(frozen=True)
class Reasons:
    """`words` and `views` give what each adds to the log-odds of the winner, largest first."""

    words: dict[str, float]
    views: dict[str, float]
    pushes: Pushes


def reasons(run: Run, row: int) -> Reasons:
    found = pushes(run, row)
    if not run.open_model:
        return Reasons({}, {}, found)
    contrast = np.zeros(len(run.summary.classes))
    contrast[[found.winner, found.runner_up]] = 1, -1
    return Reasons(_by_word(run, row, contrast), _by_view(run, row, contrast), found)


def without_word(text: str | None, word: str) -> str | None:
    spaced = not pl.Series([word]).str.contains(UNSPACED).item()
    pattern = rf"(?<!\w){re.escape(word)}(?!\w)" if spaced else re.escape(word)
    return text and re.sub(pattern, "", text, flags=re.IGNORECASE)


def _by_view(run: Run, row: int, contrast: np.ndarray) -> dict[str, float]:
    stage = run.stages[[row]]
    features = run.model.features(subset(run.dataset, np.arange(len(run.dataset)) == row), stage)

    def log_odds(views: dict[str, Features]) -> float:
        return float(run.model.logits(views, stage, judges(run, row)).mean(0)[0] @ contrast)

    whole = log_odds(features)
    return _largest(
        {
            name: whole - log_odds(features | {name: replace(view, present=~view.present)})
            for name, view in features.items()
            if view.present[0]
        }
    )


def _by_word(run: Run, row: int, contrast: np.ndarray) -> dict[str, float]:
    """On the article's opening, apart from its posts."""
    title, text = run.dataset.articles.select(pl.col("title", "text").str.head(_OPENING)).row(row)
    # Account names are no evidence to quote, and a report must be able to leave them out.
    opening = pl.lit(f"{title or ''}\n{text or ''}").str.replace_all(_ADDRESSES, " ")
    words = pl.select(content_words(opening).list.unique(maintain_order=True)).item().to_list()

    def falls(tried: list[str], quickly: bool) -> dict[str, float]:
        versions = [
            (title, text),
            *((without_word(title, w), without_word(text, w)) for w in tried),
        ]
        rows = _as_dataset(versions)
        stages = np.full(len(versions), Stage.WHOLE)
        slow = [name for name in run.summary.views if quickly and view_class(name).cost > _QUICK]
        features = run.model.features(rows, stages, skipped=slow)
        odds = run.model.logits(features, stages, judges(run, row)).mean(0) @ contrast
        return dict(zip(tried, (odds[0] - odds[1:]).tolist(), strict=True))

    if len(words) > _WORDS_TRIED:
        screened = falls(words[:_WORDS_SCREENED], quickly=True)
        words = sorted(screened, key=lambda word: -abs(screened[word]))[:_WORDS_TRIED]
    return _largest(falls(words, quickly=False)) if words else {}


def _as_dataset(versions: list[tuple[str | None, str | None]]) -> Dataset:
    """Unlike an import, this keeps an article that has lost its only word."""
    blank = assemble(pl.DataFrame({"text": ["."] * len(versions)}))
    titles, texts = (pl.Series(part, dtype=pl.String) for part in zip(*versions, strict=True))
    return replace(blank, articles=blank.articles.with_columns(title=titles, text=texts))


def _largest(effects: dict[str, float]) -> dict[str, float]:
    ranked = sorted(effects.items(), key=lambda item: -abs(item[1]))
    return {name: effect for name, effect in ranked if abs(effect) >= _LEAST_LOG_ODDS}


def reason_sentences(run: Run, found: Reasons, quoted: Callable[[str], str] = str) -> list[str]:
    """A neighbour's text passes through `quoted`."""
    winner, other = (run.summary.classes[k] for k in (found.pushes.winner, found.pushes.runner_up))
    sentences = []
    for name, sign in ((winner, 1), (other, -1)):
        words = [f"“{word}”" for word, effect in found.words.items() if effect * sign > 0]
        views = [
            view_class(view).plainly for view, effect in found.views.items() if effect * sign > 0
        ]
        parts = []
        if views:
            parts.append(f"What points to “{name}”: {'; '.join(views[:_MOST_VIEWS])}.")
        if words:
            lead = "Among its words" if views else f"Words that point to “{name}”"
            parts.append(f"{lead}: {', '.join(words[:_MOST_WORDS])}.")
        sentences += [" ".join(parts)] * bool(parts)
    moved = found.pushes.after - found.pushes.before
    if abs(moved) < _LEAST_LOG_ODDS:
        return [*sentences, "Other articles played no part."]
    strongest = int((found.pushes.by_article * np.sign(moved)).argmax())
    return [
        *sentences,
        f"The articles linked to it pushed it towards “{winner if moved > 0 else other}”, above "
        f"all this one: “{quoted(run.dataset.texts[strongest] or '')[:140]}”.",
    ]
