import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, log_loss

import gdmfn
from gdmfn.lab.by_hand import NODES, small_specimen, weights_of, with_link, work_out
from gdmfn.lab.course import follow
from gdmfn.lab.diagnosis import diagnose
from gdmfn.lab.generated import Recipe, generate
from gdmfn.lab.landscape import DEPTHS, survey
from gdmfn.lab.rivals import rival_courses
from gdmfn.lab.specimen import Specimen
from gdmfn.lab.state import LabState
from gdmfn.settings import Smoothing
from tests.invented import QUICK, relabelled

costs = st.sampled_from([-1e6, -1, 0, 1e-9, 1, 1e6])
smoothings = st.builds(
    Smoothing,
    rule=st.sampled_from(["paper", "anchored"]),
    coupling=st.sampled_from([0, 1e-30, 0.05, 3, 1e6]),
    layers=st.sampled_from([0, 1, 7, 50]),
    normalise=st.sampled_from(["none", "row", "symmetric"]),
    damp_prolific=st.booleans(),
    clamp=st.booleans(),
    compatibility=st.none() | st.tuples(*[st.tuples(costs, costs)] * 2),
)
recipes = st.builds(
    Recipe,
    size=st.sampled_from([20, 41]),
    homophily=st.sampled_from([0, 0.5, 1]),
    balance=st.sampled_from([0.1, 0.5, 0.9]),
    hubs=st.integers(0, 3),
    noise=st.sampled_from([0, 1, 4]),
)


@pytest.fixture(scope="module")
def specimen():
    return generate(Recipe(size=120, hubs=1))[0]


def without_edges(specimen, articles):
    links = specimen.smoother.links
    matrix = links.matrix * (np.arange(len(specimen.fold)) >= articles)[:, None]
    smoother = type(specimen.smoother)(type(links)(links.choice, matrix.tocsr()))
    return Specimen(specimen.dataset, smoother, specimen.logits, specimen.trained, specimen.fold)


def test_the_measures_are_those_of_dense_arithmetic(specimen):
    course, targets = follow(specimen, Smoothing(layers=2, coupling=0.02)), specimen.dataset.targets
    shared = specimen.dataset.engagements.toarray()
    weights = shared @ shared.T * (1 - np.eye(len(shared)))
    first = beliefs = specimen.logits[:, 0].softmax(-1).double().numpy()
    for _ in range(2):
        beliefs = beliefs * np.exp(-0.02 * weights @ beliefs @ (1 - np.eye(2)))
        beliefs /= beliefs.sum(1, keepdims=True)
    called, was = beliefs.argmax(1), first.argmax(1)
    by_fold = [specimen.fold == fold for fold in range(4)]
    gaps = np.square(beliefs[:, None] - beliefs).sum(2) / 2
    expected = {
        "macro_f1": np.mean([f1_score(targets[f], called[f], average="macro") for f in by_fold]),
        "log_loss": log_loss(targets, beliefs),
        "confidence": beliefs.max(1).mean(),
        "agreement": np.average(called[:, None] == called, weights=weights),
        "dirichlet_energy": np.average(gaps, weights=weights),
        "fixed": ((called == targets) & (was != targets)).sum(),
        "broken": ((called != targets) & (was == targets)).sum(),
    }
    assert {name: course.measures[name][2] for name in expected} == pytest.approx(expected, 1e-4)
    assert course.shares[2, 1] == called.mean()


def test_a_runs_own_settings_give_back_its_predictions(demo):
    run = gdmfn.train(demo, views="words", **QUICK)
    assert len({fold.smoothing for fold in run.summary.folds}) > 1
    course = gdmfn.smooth(run, own=True)
    assert np.array_equal(course.called, run.beliefs.layers.argmax(2))
    assert course.macro_f1 == pytest.approx(run.macro_f1_by_layer)


def test_the_command_gives_the_labs_numbers(demo_run, command):
    def smoothed(*options):
        return json.loads(command("smooth", "demo", *options, "--json")[1])

    assert smoothed("--layers", 20)["macro_f1_by_layer"] == pytest.approx(
        demo_run.macro_f1_by_layer
    )
    assert len(set(smoothed("--coupling", 0)["macro_f1_by_layer"])) == 1
    found = smoothed("--rule=anchored", "--normalise=row", "--clamp", "--coupling=2", "--layers=30")
    state = LabState(rule="anchored", normalise="row", clamp=True, coupling=2)
    assert follow(Specimen.of_run(demo_run), state.smoothing).figures().items() <= found.items()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--layers=51"], "layers"),
        (["--coupling=nan"], "coupling"),
        (["--rule=mine"], "rule"),
        (["--compatibility=0,1;1"], "square"),
        (["--compatibility=1"], "2 classes"),
        (["--own", "--layers=2"], "own"),
    ],
)
def test_a_wrong_option_is_named(demo_run, command, options, cause):
    code, _, errors = command("smooth", "demo", *options)
    assert (code, cause in errors) == (2, True)


def test_clamping_never_lets_a_scored_label_in(specimen):
    tested, labels = specimen.fold == 0, specimen.dataset.articles["label"].to_numpy().copy()
    labels[tested] = np.where(labels[tested] == "hoax", "reliable", "hoax")
    parts = specimen.smoother, specimen.logits, specimen.trained, specimen.fold
    other = Specimen(relabelled(specimen.dataset, labels), *parts)

    def beliefs(one):
        courses = follow(one, Smoothing(clamp=True)), *rival_courses(one, 5, True).values()
        return np.stack([course.belief for course in courses])

    ours, theirs = beliefs(specimen), beliefs(other)
    assert np.array_equal(ours[..., tested], theirs[..., tested])
    assert not np.allclose(ours[..., ~tested], theirs[..., ~tested])


@given(recipes, smoothings, st.sampled_from([0, 10, 99]))
def test_no_setting_gives_nan(recipe, smoothing, isolated):
    specimen = without_edges(generate(recipe)[0], isolated)
    ours = follow(specimen, smoothing)
    for course in (
        ours,
        *rival_courses(specimen, min(smoothing.layers, 2), smoothing.clamp).values(),
    ):
        assert np.isfinite(course.table().to_numpy()).all()
        assert np.isfinite(course.belief).all()
        assert "nan" not in diagnose(course, course.layers).sentence
    assert np.isfinite(survey(specimen, smoothing).macro_f1).all()
    assert (ours.called[:, :isolated] == ours.called[0, :isolated]).all()


@pytest.mark.parametrize(
    ("recipe", "smoothing", "condition"),
    [
        ({}, {"layers": 0}, "start"),
        ({}, {"coupling": 0}, "too weak"),
        ({"homophily": 0.95}, {"layers": 3}, "help"),
        ({}, {"layers": 40}, "collapse"),
        ({"homophily": 0.3, "balance": 0.5}, {}, "harm"),
        ({"homophily": 0, "balance": 0.5}, {"rule": "anchored", "coupling": 9}, "oscillation"),
    ],
)
def test_what_is_happening_is_named(recipe, smoothing, condition):
    course = follow(generate(Recipe(**recipe))[0], Smoothing(**smoothing))
    assert diagnose(course, course.layers).condition == condition


def test_a_cell_of_the_map_is_the_course_at_its_setting(specimen):
    form = Smoothing(rule="anchored", normalise="symmetric", clamp=True)
    landscape = survey(specimen, form)
    assert landscape.macro_f1.shape == (20, 20)
    for column in (0, 12, 19):
        setting = form.model_copy(update={"coupling": landscape.couplings[column], "layers": 50})
        expected = follow(specimen, setting).macro_f1[[*DEPTHS]]
        assert landscape.macro_f1[:, column] == pytest.approx(expected)


def test_a_new_normalisation_keeps_the_mean_pull(specimen):
    coupling = specimen.equal_coupling(Smoothing(), Smoothing(normalise="row"))
    assert coupling == pytest.approx(
        0.05 * specimen.smoother.graph(Smoothing()).degrees.mean(), 0.01
    )


def test_gcn_ends_grey_where_mean_field_ends_sure(demo_run):
    specimen = Specimen.of_run(demo_run)
    ours, gcn = (
        follow(specimen, Smoothing(layers=20)),
        rival_courses(specimen, 20, False)["GCN propagation"],
    )
    assert min(ours.measures["agreement"][-1], gcn.measures["agreement"][-1]) > 0.9
    assert gcn.measures["confidence"][-1] < 0.6 < 0.95 < ours.measures["confidence"][-1]


def test_the_last_layer_of_correct_and_smooth_is_pygs_own_result(specimen):
    from torch_geometric.nn.models import CorrectAndSmooth

    from gdmfn.graph.geometric import normalised_adjacency

    mask, labels = torch.from_numpy(specimen.trained[0]), torch.tensor(specimen.dataset.targets)
    start, graph = specimen.logits[:, 0].softmax(-1), normalised_adjacency(specimen.smoother.links)
    scores = CorrectAndSmooth(20, 0.8, 6, 0.8)(start, labels[mask].long(), mask, *graph)[~mask]
    ours = rival_courses(specimen, 6, False)["Correct & Smooth"].belief[-1, ~mask]
    assert ours == pytest.approx((scores.amax(1) / scores.sum(1)).numpy(), abs=1e-5)


@given(smoothings, st.sampled_from(NODES), st.integers(1, 4), st.sampled_from([0, 40, 100]))
def test_the_worked_terms_add_up_to_the_engines_belief(smoothing, node, layer, percent):
    smoothing = smoothing.model_copy(
        update={"coupling": min(smoothing.coupling, 3), "layers": layer}
        | {"compatibility": smoothing.compatibility and ((0.2, 1), (2, 0))}
    )
    links = with_link(with_link(LabState().links, "H", "E", 0), "G", "H", 0)
    specimen = small_specimen(links, (percent, *LabState().beliefs[1:]))
    *_, last = specimen.states(smoothing)
    working = work_out(specimen, smoothing, node, layer)
    assert working.belief == pytest.approx(last[NODES.index(node), 0].exp().numpy(), abs=1e-4)
    assert len(working.neighbours) == np.count_nonzero(weights_of(links)[NODES.index(node)])


@given(recipes, smoothings)
def test_a_state_survives_its_link(recipe, smoothing):
    state = LabState(**dict(recipe), **dict(smoothing), beliefs=(1,) * 8, links="", layer=0)
    assert LabState.of_query(state.query()) == (state, [])


def test_a_links_unusable_settings_are_named_and_the_rest_kept():
    query = {"coupling": "inf", "layers": "7", "links": "AZ1", "compatibility": "x", "utm": "1"}
    state, wrong = LabState.of_query(query)
    assert (state, sorted(wrong)) == (LabState(layers=7), ["compatibility", "coupling", "links"])


@pytest.mark.realdata
def test_the_papers_rule_over_smooths_twitter15(real_data):
    dataset = gdmfn.load(real_data / "twitter15.tar.xz")
    run = gdmfn.train(dataset, views="words", layers=0, members=2)
    scores = gdmfn.smooth(run, layers=20).macro_f1
    assert scores[20] < scores[0] - 0.15
