import pytest

from gdmfn.lab.course import follow
from gdmfn.lab.diagnosis import diagnose
from gdmfn.lab.generated import generate, hub_circle
from gdmfn.lab.lessons import LESSONS, cures, step_state
from gdmfn.lab.names import DEMO
from gdmfn.lab.specimen import Specimen


@pytest.fixture
def opener(demo_run):
    demo = Specimen.of_run(demo_run)
    return lambda state: demo if state.run == DEMO else generate(state.recipe)[0]


@pytest.fixture
def at(opener):
    def course(lesson, step):
        state = step_state(lesson, step, opener)
        return follow(opener(state), state.smoothing)

    return course


def test_the_computed_answers_are_those_that_the_titles_promise(opener):
    assert [lesson.options[lesson.answer(opener).option] for lesson in LESSONS] == [
        "Better than layer 0",
        "Worse than layer 0",
        "Few or none",
        "At the first layer",
        "Some of them",
    ]


def test_neighbours_fix_far_more_than_they_break(at):
    measures = at(1, 2).measures
    assert measures["fixed"][-1] > 3 * measures["broken"][-1]


def test_too_many_layers_make_it_sure_and_wrong(at):
    course = at(2, 2)
    assert diagnose(course, 20).condition == "over-smoothing"
    assert course.measures["confidence"][-1] > 0.95
    assert diagnose(at(2, 3), 30).condition == "collapse"


def test_one_account_flips_a_circle_unless_it_counts_less(at, opener):
    circle = hub_circle(opener(step_state(3, 2, opener)).dataset.targets, 0)
    before, flipped, damped = ((at(3, step).called[-1, circle] == 0).mean() for step in (1, 2, 3))
    assert flipped < 0.1 < 0.75 < min(before, damped)


def test_opposites_are_harmed_at_every_layer_until_the_matrix_is_turned(at):
    harmed, turned = at(4, 2).macro_f1, at(4, 3).macro_f1
    assert harmed[1:].max() < harmed[0] < turned[1:].min()


def test_only_what_beats_layer_0_is_a_cure(at, opener):
    state, sick = step_state(5, 1, opener), at(5, 1).macro_f1
    found = {name: one.macro_f1[-1] for name, one in cures(opener(state), state).items()}
    assert sick[-1] < found["a thousandth of the coupling"] == pytest.approx(sick[0], abs=0.005)
    working = {name for name, score in found.items() if score > sick[0] + 0.02}
    assert working == {"anchoring", "clamping", "stopping early"}
    assert at(5, 3).macro_f1[-1] == found["normalising"]
