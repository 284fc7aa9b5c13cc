"""Plain sentences about a run, the same in the app and on the command line."""

import numpy as np

from gdmfn.data.stages import Stage
from gdmfn.settings import PAPER_SMOOTHING, GraphChoice, Smoothing
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.run import Run
from gdmfn.training.summary import RunSummary

# Differences in macro-F1 below this are called no change.
NOTICEABLE = 0.005
_MUCH_WORSE = 0.05
_WELL_CALIBRATED = 0.05


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe_run(summary: RunSummary) -> list[str]:
    return [
        result_sentence(summary),
        *warning_sentences(summary),
        *(f"Audit: {finding.message}" for finding in summary.findings),
        trust_sentence(summary),
        *(stage_sentence(summary, stage) for stage in summary.early),
        layers_sentence(summary),
        *left_out_sentences(summary),
    ]


def result_sentence(summary: RunSummary) -> str:
    unseen = {
        "group": "from events that it had never seen",
        "time": "later than all that it had seen",
        "test": "of the test set",
    }.get(summary.split, "that it had not seen")
    spread = ""
    if (deviation := summary.macro_f1_deviation) is not None:
        spread = f" ± {deviation:.3f} over {len(summary.scores)} seeds"
    return (
        f"On articles {unseen}, the model was right {summary.by_layer[-1].accuracy:.0%} of the "
        f"time (macro-F1 {summary.macro_f1:.3f}{spread}). Always guessing the commonest class is "
        f"right {summary.majority.accuracy:.0%} of the time (macro-F1 "
        f"{summary.majority.macro_f1:.3f})."
    )


def warning_sentences(summary: RunSummary) -> list[str]:
    """Reasons not to take the score at face value."""
    if summary.may_have_seen_test_labels:
        return [
            "Its outside vectors or probabilities did not come by fold, so they may have seen test "
            "labels, and the score may be too high."
        ]
    if _like_guessing(summary):
        return ["The model is little or no better than guessing: do not rely on it."]
    gap = summary.event_gap
    if not gap or gap.shuffled - gap.unseen_events < _MUCH_WORSE:
        return []
    advice = "Expect less than this run's score on a new story: the group split measures how much."
    if summary.split == "group":
        advice = "This run's score is the one to expect on a new story."
    return [
        "It is much worse on unseen events than on shuffled folds: a quick linear model of the "
        f"same views falls from macro-F1 {gap.shuffled:.2f} to {gap.unseen_events:.2f}. {advice}"
    ]


def _like_guessing(summary: RunSummary) -> bool:
    """Any guessing has a mean recall of 1 / classes, give or take more on fewer articles."""
    counts = np.array(summary.confusion)
    sizes, right = counts.sum(1), counts.diagonal()
    sizes, right = sizes[sizes > 0], right[sizes > 0]
    chance = 1 / len(counts)
    luck = 2 * np.sqrt((chance * (1 - chance) / sizes).sum()) / len(sizes)
    return bool((right / sizes).mean() < chance + max(luck, 0.03))


def trust_sentence(summary: RunSummary) -> str:
    trust = summary.trust
    sentence = "It is unsure of every article."
    if trust.accuracy_when_sure is not None:
        sentence = (
            f"It is unsure of {trust.unsure_share:.0%} of the articles, and right on "
            f"{trust.accuracy_when_sure:.0%} of the rest."
        )
    rough = ", so take them as rough" * (trust.calibration_error > _WELL_CALIBRATED)
    return (
        f"{sentence} Its percentages are off by {100 * trust.calibration_error:.1f} points on "
        f"average{rough}."
    )


def stage_sentence(summary: RunSummary, stage: int) -> str:
    """The accuracy that applies to an article of which so much is known."""
    known = {Stage.TEXT: "only the text", Stage.FIRST_HOUR: "only the first hour of posts"}
    given = f"Given {known[Stage(stage)]}, it" if stage in summary.early else "In testing, it"
    found = summary.measured(stage)
    return (
        f"{given} was right {found.scores.accuracy:.0%} of the time (macro-F1 "
        f"{found.scores.macro_f1:.3f}), and unsure of {found.trust.unsure_share:.0%}."
    )


def scoring_sentences(run: Run) -> list[str]:
    """What to expect of a run's predictions for the new articles that it scored."""
    summary, counts = run.summary, np.bincount(run.stages[run.subjects])
    sentences = [
        stage_sentence(summary, stage)
        + f" That applies to {counted(count, 'article')} here." * bool(counts.sum() > 1)
        for stage, count in enumerate(counts.tolist())
        if count and summary.figures_apply
    ]
    return [*sentences, *warning_sentences(summary)]


def layers_sentence(summary: RunSummary) -> str:
    """What the mean-field layers did, or why there are none."""
    if not summary.connected:
        return (
            f"The graph has no edges, because no two articles {linked_by(summary.graph)}. "
            "Mean-field layers have nothing to pass along."
        )
    if (smoothing := summary.smoothing) is None:
        if summary.settings.layers == 0:
            return "The settings asked for no mean-field layers."
        return (
            "The model chose no mean-field layers: on its validation articles, no way of "
            "listening to neighbours was clearly better than judging each article alone."
        )
    first, last = summary.by_layer[0].macro_f1, summary.macro_f1
    effect = f"{'raised' if last > first else 'lowered'} macro-F1 from {first:.3f} to {last:.3f}"
    if abs(last - first) < NOTICEABLE:
        effect = f"hardly changed macro-F1 ({first:.3f} to {last:.3f})"
    sentence = f"The mean-field layers {effect}."
    if summary.settings.fixed_smoothing:
        return f"{sentence} They used {smoothing_phrase(smoothing)}."
    smoothed = sum(fold.smoothing.layers > 0 for fold in summary.folds)
    return (
        f"{sentence} {smoothed} of the {len(summary.folds)} folds chose to use them, most often "
        f"{smoothing_phrase(smoothing)}."
    )


def linked_by(graph: GraphChoice) -> str:
    """What two linked articles do."""
    users = "a user" if graph.min_shared_users == 1 else f"{graph.min_shared_users} users or more"
    phrases = {"users": f"share {users}", "text": "have similar text", "source": "share a source"}
    return phrases[graph.kind]


def link_phrase(graph: GraphChoice, weight: float) -> str:
    """One edge of `A`."""
    if graph.kind == "users":
        return counted(round(weight), "shared user")
    return f"text {weight:.0%} alike" if graph.kind == "text" else "the same source"


def graph_sentence(graph: GraphChoice) -> str:
    sentence = f"The graph links articles that {linked_by(graph)}."
    return sentence if graph.kind == "users" else f"{sentence} It does not show who shared what."


def lead_sentence(run: Run, row: int, beliefs: Beliefs | None = None) -> str:
    """With other `beliefs`, what the run would say after an edit."""
    beliefs = beliefs or run.beliefs
    chances, classes = beliefs.probabilities[row], run.summary.classes
    caution = "That is a lead to check, not a verdict."
    if run.learned_from[row]:
        caution = "It learned from this article's label, so that shows nothing."
    first, second = (
        f"“{classes[one]}” ({min(chances[one], 0.99):.0%})" for one in np.argsort(-chances)[:2]
    )
    if beliefs.unsure[-1, row]:
        return f"The model is unsure: it cannot choose between {first} and {second}."
    return f"The model leans to {first}. {caution}"


def left_out_sentences(summary: RunSummary) -> list[str]:
    notes = [f"Left out the {view} view: {reason}." for view, reason in summary.left_out.items()]
    if summary.copies_left_out:
        notes.append(
            "Articles that a fold did not train on, because it tests the same text: "
            f"{summary.copies_left_out:,}."
        )
    untested = [
        name for name, row in zip(summary.classes, summary.confusion, strict=True) if not any(row)
    ]
    if untested:
        notes.append(f"No tested article is “{untested[0]}”, so the score says nothing of those.")
    if summary.connected and summary.graph != GraphChoice():
        notes.append(graph_sentence(summary.graph))
    return [*summary.notes, *notes]


def smoothing_phrase(smoothing: Smoothing) -> str:
    extras = {
        f"{smoothing.normalise} normalisation": smoothing.normalise != "none",
        "prolific users counting less": smoothing.damp_prolific,
        "training labels clamped": smoothing.clamp,
        "a learned effect of each class on each": bool(smoothing.compatibility),
    }
    return ", ".join(
        [
            f"{counted(smoothing.layers, 'layer')} of the {smoothing.rule} rule at coupling "
            f"{smoothing.coupling:g}",
            *(phrase for phrase, applies in extras.items() if applies),
        ]
    )


def what_if_sentence(summary: RunSummary) -> str:
    first, last = summary.paper_scores[0].macro_f1, summary.paper_scores[-1].macro_f1
    return (
        f"What-if, not this run's predictions: the paper's {PAPER_SMOOTHING.layers} layers at "
        f"coupling {PAPER_SMOOTHING.coupling:g} would have taken macro-F1 from {first:.3f} to "
        f"{last:.3f}."
    )


def course_sentence(summary: RunSummary) -> str:
    """The rise and fall of accuracy through a run that goes on past its best layer."""
    accuracy = [layer.accuracy for layer in summary.scores[0]]
    best = summary.best_layer
    return (
        "Each dot is an article, linked to those that the same people shared: the model gets "
        f"{accuracy[0]:.0%} right from the text alone, {accuracy[best]:.0%} after "
        f"{counted(best, 'layer')} of listening to neighbours, and {accuracy[-1]:.0%} after "
        f"{len(accuracy) - 1}."
    )
