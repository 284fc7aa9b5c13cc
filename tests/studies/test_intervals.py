import numpy as np
import pytest

from gdmfn.comparing.intervals import paired_differences


def alarms(trials, events=None, seeds=1, luck=0.0, gain=0.0, articles=600):
    """How often any of four arms is called different from the baseline."""
    rng, found = np.random.default_rng(0), []
    for _ in range(trials):
        targets = (rng.random(articles) < 0.35).astype(int)
        units = rng.integers(events, size=articles) if events else np.arange(articles)
        folds = units if events == 5 else units % 4
        # Arms share how hard an article is. Each has its own errors, good events and good seeds.
        skill = 1 + rng.standard_normal(articles) + 0.5 * rng.standard_normal((5, 1, articles))
        skill = skill + 0.3 * rng.standard_normal((5, seeds, articles))
        skill += luck * rng.standard_normal((5, seeds, 1))
        skill += 0.3 * rng.standard_normal((5, 1, events))[..., units] if events else 0
        skill[1:] += gain
        baseline, *arms = np.where(skill > 0, targets, 1 - targets)
        gaps = paired_differences(targets, folds, units, baseline, arms)
        found.append(any(gap.finding != "no clear difference" for gap in gaps))
    return np.mean(found)


@pytest.mark.parametrize(
    "design", [{}, {"events": 5}, {"events": 40}, {"seeds": 3}, {"seeds": 5, "luck": 0.1}]
)
def test_equal_arms_raise_a_false_alarm_about_one_time_in_twenty_or_less(design):
    assert 0.01 < alarms(400, **design) < 0.075


def test_a_real_gain_is_found():
    assert alarms(50, gain=0.4) > 0.9


def test_equal_predictions_differ_by_exactly_nothing():
    calls = np.random.default_rng(0).integers(2, size=(1, 50))
    (gap,) = paired_differences(calls[0, ::-1], np.arange(50) % 2, np.arange(50), calls, [calls])
    assert (gap.low, gap.high, gap.finding) == (0, 0, "no clear difference")
