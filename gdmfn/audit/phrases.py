"""Whether a stock phrase marks one class."""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaln, logsumexp

from gdmfn.audit.boilerplate import LONG_RUN, Run, recurring_runs, whole, word_count, wording
from gdmfn.audit.finding import Finding, Fix
from gdmfn.audit.pieces import Pieces
from gdmfn.audit.sample import Holdout, Sample

_FALSE_ALARMS = 0.002
# The gap is its share of one class less its share of the others. A narrow one counts only for a
# phrase that the others hardly use: a habit of style, such as "BREAKING", is a fair feature.
_LEAST_GAP, _LEAST_RATIO, _WIDE_GAP = 0.1, 10, 0.3
_FEWEST_ARTICLES = 8
_LONGER_THAN_A_NAME = 6
_MOST_PHRASES, _MOST_EXAMINED = 8, 200
_CHARACTERS_QUOTED = 80


def phrases(sample: Sample, holdout: Holdout | None = None) -> Iterator[Finding]:
    """With a `holdout`, a phrase must cross from training to test."""
    pieces = Pieces.of(sample.dataset.articles[sample.rows])
    found: dict[str, tuple[np.ndarray, int, float]] = {}
    covered = np.zeros(len(pieces.hashes), bool)
    examined = 0
    for seed, target, p_value in _marking_runs(sample, pieces):
        if covered[seed.starts[:, None] + np.arange(seed.size)].mean() >= 0.5:
            continue
        if len(found) == _MOST_PHRASES or (examined := examined + 1) > _MOST_EXAMINED:
            break
        run = whole(pieces, seed)
        holds = np.isin(np.arange(len(sample.rows)), run.articles)
        if holdout and not _crosses(sample, holds, target, holdout.among(sample.rows)):
            continue
        phrase = wording(pieces, run)
        if word_count(phrase) >= _fewest_words(seed, *_shares(holds, sample.targets == target)):
            covered[run.starts[:, None] + np.arange(run.size)] = True
            found[phrase] = holds, target, p_value
    if not found:
        return
    phrase, (holds, target, p_value) = next(iter(found.items()))
    own, others = _shares(holds, sample.targets == target)
    quoted = phrase[:_CHARACTERS_QUOTED] + "…" * (len(phrase) > _CHARACTERS_QUOTED)
    more = f" More such phrases: {len(found) - 1}." if len(found) > 1 else ""
    yield Finding(
        kind="phrase",
        title="A stock phrase predicts the label",
        message=(
            f"The stock phrase '{quoted}' is in {own:.0%} of the articles labelled "
            f"'{sample.classes[target]}' and {others:.0%} of the others. A model can learn it "
            f"instead of what the articles say.{more}"
        ),
        figures={"share_of_class": own, "share_of_others": others, "p_value": p_value},
        tallies=[sample.tally(name, members) for name, (members, *_) in found.items()],
        fix=Fix(
            advice="Make a copy with the stock phrases taken out of every title and text.",
            cleaning="strip_phrases",
            phrases=[*found],
        ),
    )


def _marking_runs(sample: Sample, pieces: Pieces) -> list[tuple[Run, int, float]]:
    """Each with its class and p-value, strongest first.

    Fisher's test is a shuffle of the labels, worked out exactly. The runs were found without
    labels, so multiplying by their number and the classes' allows for all that was tried.
    """
    sizes, total = np.bincount(sample.targets), len(sample.targets)
    runs = recurring_runs(pieces, max(_FEWEST_ARTICLES, int(_LEAST_GAP * sizes.min())))
    marking = []
    for run in runs:
        counts = np.bincount(sample.targets[run.articles], minlength=len(sizes))
        own, others = counts / sizes, (counts.sum() - counts) / (total - sizes)
        for target in np.flatnonzero(_stands_out(own, others)):
            chance = _fisher(counts[target], len(run.articles), sizes[target], total)
            if (p_value := chance * len(runs) * len(sizes)) <= _FALSE_ALARMS:
                marking.append((others[target] - own[target], run, int(target), p_value))
    return [one[1:] for one in sorted(marking, key=lambda one: one[0])]


def _fisher(hits: int, holders: int, in_class: int, total: int) -> float:
    """The hypergeometric tail. Importing `scipy.stats` for it takes longer than the audit."""

    def ways(among: int, chosen: np.ndarray | int) -> np.ndarray:
        return -np.log(among + 1) - betaln(among - chosen + 1, chosen + 1)

    tail = np.arange(hits, min(holders, in_class) + 1)
    favourable = logsumexp(ways(in_class, tail) + ways(total - in_class, holders - tail))
    return float(np.exp(favourable - ways(total, holders)))


def _stands_out(own: np.ndarray | float, others: np.ndarray | float) -> np.ndarray:
    return own - others >= np.where(own >= _LEAST_RATIO * others, _LEAST_GAP, _WIDE_GAP)


def _fewest_words(seed: Run, own: float, others: float) -> int:
    """Away from the edges, a few words may be a name or an idiom, unless they are a trademark."""
    if seed.size < LONG_RUN:
        return 1
    trademark = own - others >= _WIDE_GAP and own >= _LEAST_RATIO * others
    return LONG_RUN if trademark else _LONGER_THAN_A_NAME


def _shares(holds: np.ndarray, in_class: np.ndarray) -> tuple[float, float]:
    own, others = (float(holds[part].sum() / max(part.sum(), 1)) for part in (in_class, ~in_class))
    return own, others


def _crosses(sample: Sample, holds: np.ndarray, target: int, holdout: Holdout) -> bool:
    """Whether it marks the class among tested articles whose fold saw it with the same label."""
    learnt = holds & holdout.trained_beside(np.where(holds, sample.targets, -1))
    tested, in_class = holdout.tested_fold >= 0, sample.targets == target
    return bool(_stands_out(*_shares(np.where(in_class, learnt, holds)[tested], in_class[tested])))
