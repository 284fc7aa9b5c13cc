"""Scoring articles with a finished run."""

import numpy as np
import torch

from gdmfn.arrays import Arrays, under
from gdmfn.data.dataset import Dataset, positions
from gdmfn.data.joining import joined, match_users, subset
from gdmfn.devices import choose_device
from gdmfn.errors import UserError
from gdmfn.graph.links import Links
from gdmfn.model.network import Inputs, MultiViewNetwork
from gdmfn.progress import SILENT
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.run import Run
from gdmfn.training.smoothing import Smoother, known_labels
from gdmfn.views.extraction import apply_views


def predict(run: Run, dataset: Dataset, same_users: bool | None) -> Beliefs:
    """New articles join the run's graph, and get the mean of its folds.

    An article that the run has seen, by its text or its id, is scored only by the fold that held
    it out. Labels in `dataset` are never read.
    """
    old, summary = run.dataset, run.summary
    if old.invented and not dataset.invented:
        raise UserError("The demo learned from invented text. Train on real data to score this.")
    same_id = positions(dataset.articles["id"], old.articles["id"])
    unchanged = (same_id >= 0) & (old.wordings.gather(same_id) == dataset.wordings).to_numpy()
    new, doubt = match_users(old, dataset.without_labels(), same_users)
    if doubt:
        SILENT.announce(doubt)

    # An unchanged article takes the place of its stored self, so as not to be its own neighbour.
    stays = ~np.isin(np.arange(len(old)), same_id[unchanged])
    kept = np.flatnonzero(stays)
    smoother = Smoother(Links.of(joined(subset(old, stays), new), summary.graph))
    stored_row = np.concatenate([kept, np.where(unchanged, same_id, -1)])

    states = []
    for fold, logits in enumerate(_layer0(run, new)):
        known = known_labels(old, run.trained[fold])[stored_row] * (stored_row[:, None] >= 0)
        everyone = np.concatenate([run.fold_logits[fold, kept], logits])
        states.append(
            smoother.replay(everyone, summary.folds[fold].smoothing, known)[:, len(kept) :]
        )

    labelled = old.targets >= 0
    wordings = old.wordings.filter(labelled)
    first = wordings.is_first_distinct()
    folds_by_text = np.append(run.beliefs.fold[labelled][first.to_numpy()], -1)
    by_text = folds_by_text[positions(dataset.wordings, wordings.filter(first))]
    by_id = np.append(run.beliefs.fold, -1)[same_id]
    trust_id = unchanged | ((by_text < 0) & (not old.numbered and not dataset.numbered))
    seen_in = np.where(trust_id, by_id, by_text)
    return Beliefs.stitch(states, [fold.temperatures for fold in summary.folds], seen_in)


def _layer0(run: Run, dataset: Dataset) -> list[np.ndarray]:
    """Each fold's logits: the mean of its networks'."""
    summary, model, device = run.summary, run.load_model(), choose_device("auto")
    settings = summary.settings.model_copy(update={"device": device})
    states = {name: under(f"views/{name}", model) for name in summary.views}
    features = apply_views(states, dataset, settings, None, SILENT)
    inputs = Inputs.of(features, device)
    with torch.random.fork_rng():
        network = MultiViewNetwork(features, len(summary.classes), settings).to(device)

    def score(weights: Arrays) -> torch.Tensor:
        network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
        return network.score(inputs)

    logits = []
    for fold in range(len(summary.folds)):
        members = [under(f"networks/{fold}/{k}", model) for k in range(settings.members)]
        logits.append(torch.stack([score(one) for one in members if one]).mean(0).cpu().numpy())
    return logits
