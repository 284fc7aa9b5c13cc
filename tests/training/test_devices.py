"""What can be known of the GPU path without a GPU, and the rest where there is one."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import gdmfn
from gdmfn.graph.links import Links
from gdmfn.language.batching import by_length
from gdmfn.model.network import Inputs, MultiViewNetwork, dropped
from gdmfn.progress import SILENT
from gdmfn.settings import GraphChoice, Smoothing
from gdmfn.training import ensemble
from gdmfn.training.batch_layers import BatchLayers
from gdmfn.training.fitting import Labelled, Problem, fit_network
from gdmfn.training.smoothing import Smoother
from gdmfn.views.extraction import Extractor

VIEWS = "tfidf,timeseries,gnn,robert"
QUICK = {"preset": "dmfn", "views": "words,timeseries", "split": "kfold", "folds": 2, "epochs": 2}


class Crossings(TorchDispatchMode):
    """Counts the operations that would wait for a GPU or copy to one."""

    NAMES = ("_local_scalar_dense", "nonzero", "lift_fresh", "sort", "index_put_")

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        name = operation.overloadpacket.__name__
        # An LSTM reads its lengths, which stay on the host.
        if (
            name != "_local_scalar_dense"
            or arguments[0].is_cuda
            or arguments[0].is_floating_point()
        ):
            self.counts[name] += 1
        return operation(*arguments, **options or {})


@pytest.fixture(scope="module")
def features(demo, tiny_model):
    settings = gdmfn.Settings(views=VIEWS, robert_encoder=tiny_model, device="cpu")
    return Extractor(demo, settings).extract(SILENT).features


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_more_steps_in_an_epoch_bring_no_more_transfers_or_waits(demo, features, device):
    def counts(epochs, batch_size):
        settings = gdmfn.Settings(preset="dmfn", epochs=epochs, hidden=4, view_dropout=0.2)
        problem = Problem(settings, device, 2, features, Smoother(Links.of(demo, GraphChoice())))
        parts = [Labelled(rows, demo.targets[rows]) for rows in np.split(np.arange(60), [48])]
        with Crossings() as mode:
            fit_network(problem, *parts, batch_size, 0, "", SILENT)
        return mode.counts

    few, many = (counts(4, size) - counts(2, size) for size in (6, 3))
    assert many["_fused_adam_"] == 2 * few["_fused_adam_"] > 0
    assert [many[name] for name in Crossings.NAMES] == [few[name] for name in Crossings.NAMES]


def test_no_tensor_of_a_step_is_made_off_the_device(demo, features):
    flat = {name: view for name, view in features.items() if name != "robert"}
    network = MultiViewNetwork(flat, 2, gdmfn.Settings(preset="dmfn")).to("meta")
    layers = BatchLayers(
        Smoother(Links.of(demo, GraphChoice())), Smoothing(normalise="row"), "meta"
    )
    layers.survey(network.score(Inputs.of(flat, "meta")))
    rows = np.arange(20)
    logits = network(Inputs.of(flat, "meta", rows), torch.Generator())
    layers(logits, torch.from_numpy(rows).to("meta"), layers.edges_within(rows)).sum().backward()
    assert {weight.grad.device.type for weight in network.parameters()} == {"meta"}


def test_mixed_precision_gives_the_answers_of_float32(features):
    network = MultiViewNetwork.seeded(features, 2, gdmfn.Settings(preset="dmfn"))
    inputs = Inputs.of(features, "cpu")
    with torch.autocast("cpu", torch.bfloat16):
        mixed = network.score(inputs)
    exact = network.score(inputs)
    assert 0 < (mixed - exact).abs().max() < 0.03 * exact.abs().max()


def test_dropout_keeps_its_share_and_the_mean():
    kept = dropped(torch.ones(333, 301), 0.9, torch.Generator().manual_seed(0))
    assert (kept > 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert kept.mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("fits", [100, 0])
def test_training_halves_a_batch_that_does_not_fit_and_then_says_so(demo, monkeypatch, fits):
    sizes = []

    def limited(problem, training, validation, size, *others):
        sizes.append(size)
        if size > fits:
            raise torch.OutOfMemoryError
        return fit_network(problem, training, validation, size, *others)

    monkeypatch.setattr(ensemble, "fit_network", limited)
    if fits:
        gdmfn.train(demo, **QUICK)
        assert sorted(set(sizes)) == [64, 128, 256, 512]
    else:
        with pytest.raises(gdmfn.UserError, match="GPU ran out of memory"):
            gdmfn.train(demo, **QUICK)


def test_an_encoder_halves_its_batches_and_loses_no_text():
    def encode(rows):
        if len(rows) > 20:
            raise torch.OutOfMemoryError
        return torch.from_numpy(rows)

    lengths = np.random.default_rng(0).integers(1, 60, 300)
    batches = [encodings for _, encodings in by_length(lengths, "cuda", encode)]
    assert np.array_equal(np.concatenate(batches), np.argsort(-lengths, kind="stable"))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_a_run_trained_on_a_gpu_scores_where_there_is_none(demo, home, monkeypatch, device):
    gdmfn.train(demo, name="run", device=device, **QUICK)
    (manifest,) = home.glob("runs/*/manifest.json")
    manifest.write_text(manifest.read_text().replace('"device": "cpu"', '"device": "cuda"'))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    script = "import gdmfn; r = gdmfn.open_run('run'); print(r.device, len(r.predict(r.dataset)))"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"cuda", b"360"]
