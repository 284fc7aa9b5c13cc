"""Other ways to smooth, from torch-geometric, on the same graph and from the same start."""

from functools import cache

import torch
from torch import Tensor

from gdmfn.graph.geometric import normalised_adjacency
from gdmfn.lab.course import Course, measure
from gdmfn.lab.specimen import Specimen

ABOUT = (
    "GCN propagation is a GCN layer without its weights: it replaces each belief by a mean over "
    "the article and its neighbours. Label propagation takes 90% from the neighbours and 10% from "
    "layer 0. Correct & Smooth first spreads the training articles' errors, then their labels, so "
    "it alone always uses known labels. All three normalise edges by degree, and ignore the "
    "coupling, the rule and the compatibility matrix."
)
_PROPAGATED_SHARE = 0.9
_CORRECTIONS, _CORRECTED_SHARE, _SMOOTHED_SHARE = 20, 0.8, 0.8


def rival_courses(
    specimen: Specimen, layers: int, clamp: bool, damp_prolific: bool = False
) -> dict[str, Course]:
    """With `clamp`, the first two also start from the known labels."""
    from torch_geometric.nn import SimpleConv
    from torch_geometric.nn.models import CorrectAndSmooth, LabelPropagation

    first, known = specimen.logits.softmax(-1), specimen.known
    is_known = known.any(-1, keepdim=True)

    def clamped(beliefs: Tensor, wanted: bool = clamp) -> Tensor:
        beliefs = beliefs.view(first.shape)
        return (torch.where(is_known, known, beliefs) if wanted else beliefs).flatten(1)

    @cache
    def graph(self_loops: bool) -> tuple[Tensor, Tensor]:
        return normalised_adjacency(specimen.smoother.links, self_loops, damp_prolific)

    def propagated(model: LabelPropagation, start: Tensor) -> list[Tensor]:
        steps: list[Tensor] = []

        def record(beliefs: Tensor) -> Tensor:
            steps.append(beliefs.clamp_(0, 1))
            return beliefs

        model(start, graph(False)[0], edge_weight=graph(False)[1], post_step=record)
        return steps

    convolved, convolution = [first], SimpleConv()
    for _ in range(layers):
        convolved.append(convolution(clamped(convolved[-1]), graph(True)[0]))

    both = CorrectAndSmooth(_CORRECTIONS, _CORRECTED_SHARE, layers, _SMOOTHED_SHARE)
    by_fold = [
        both.correct(first[:, fold], known[mask, fold], mask, *graph(False))
        for fold, mask in enumerate(torch.from_numpy(specimen.trained))
    ]
    corrected = torch.stack(by_fold, dim=1)
    # With no error to spread, PyG's scale is 0 / 0.
    corrected = torch.where(corrected.isnan(), first, corrected)
    steps = {
        "GCN propagation": convolved[1:],
        "Label propagation": propagated(
            LabelPropagation(layers, _PROPAGATED_SHARE), clamped(first)
        ),
        "Correct & Smooth": propagated(both.prop2, clamped(corrected, True)),
    }

    def state(scores: Tensor) -> Tensor:
        return scores.view(first.shape).clamp(min=1e-30).log().log_softmax(-1)

    return {
        name: measure(specimen, map(state, [first, *later]), damp_prolific)
        for name, later in steps.items()
    }


def parting_sentence(mean_field: Course, gcn: Course, layer: int) -> str:
    """Where the paper's two kinds of layer are alike, and where they part."""

    def move(course: Course, name: str) -> str:
        values = course.measures[name]
        return f"{values[0]:.0%} → {values[min(layer, course.layers)]:.0%}"

    if not layer:
        return "All four start from the same beliefs."
    return (
        f"Agreement between neighbours: {move(mean_field, 'agreement')} under mean-field layers, "
        f"{move(gcn, 'agreement')} under GCN's. Confidence: {move(mean_field, 'confidence')} under "
        f"mean-field layers, which add up evidence, and {move(gcn, 'confidence')} under GCN's, "
        "which average it."
    )
