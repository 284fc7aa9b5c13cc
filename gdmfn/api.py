"""The Python interface. The command line and the app run the same code underneath."""

from collections.abc import Iterable, Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from gdmfn.comparing.comparison import Comparison
from gdmfn.data.dataset import Dataset
from gdmfn.data.readers import read_dataset
from gdmfn.errors import UserError
from gdmfn.progress import SILENT, Progress
from gdmfn.settings import Settings, Smoothing
from gdmfn.studies.membership import studies
from gdmfn.training.run import Run
from gdmfn.training.splits import FixedFolds, make_folds, prepare_test
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Entry, Workspace

if TYPE_CHECKING:
    from gdmfn.lab.course import Course


def load(
    *paths: str | PathLike[str],
    name: str | None = None,
    columns: dict[str, str | None] | None = None,
    labels: dict[str, str | None] | None = None,
    look_out_for: str | None = None,
) -> Dataset:
    """Read files, folders or archives as one dataset.

    Args:
        name: also store it, under this name.
        columns: the header for a role, such as `{"text": "body"}`, or None for no column. The
            other roles are guessed; `Dataset.columns_read` shows how.
        labels: a label's new name, or None to leave its articles out.
        look_out_for: the label, after any renaming, that marks a lead.
    """
    workspace = Workspace()
    if name is not None:
        workspace.check_name("dataset", name)
    files = [Path(path).expanduser() for path in paths]
    dataset = read_dataset(files, columns=columns, labels=labels, look_out_for=look_out_for)
    if name is not None:
        store.save_dataset(workspace, dataset, name)
    return dataset


def train(
    dataset: Dataset | str,
    *,
    name: str | None = None,
    test: Dataset | str | None = None,
    folds: int | FixedFolds | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Run:
    """Cross-validate a model of a dataset, or of the stored one with that name.

    Args:
        name: store the run under this name, with its dataset if that is not stored yet.
        test: a fixed test set, in place of a split.
        folds: how many; or each article's fold, from 0, in the articles' order or by their ids.
        settings: any field of `Settings`, such as `preset`, `views`, `split` or `seeds`.

    Features are cached only for data that is in the workspace.
    """
    from gdmfn.training.cross_validation import cross_validate

    workspace = Workspace()
    count, fixed = (folds, None) if isinstance(folds, int | np.integer) else (None, folds)
    chosen = Settings.of(folds=count, **settings)
    if name is not None:
        workspace.check_name("run", name)
    if isinstance(dataset, str) and not isinstance(test, Dataset):
        entry = store.dataset_to_train(workspace, dataset, test, chosen)
        stored: Entry | None = entry
        dataset = store.load_dataset(entry)
    else:
        dataset = _opened(dataset)
        dataset = dataset if test is None else prepare_test(dataset, _opened(test), chosen)
        stored = store.stored_copy(workspace, dataset)
    folder = workspace.cache(dataset.fingerprint) if stored else None
    run = cross_validate(dataset, chosen, fixed, folder, progress)
    if name is not None:
        stored = stored or store.save_dataset(workspace, dataset, name, rename=True)
        store.save_run(workspace, run, stored, name)
    return run


def ask(
    texts: str | Iterable[str],
    *,
    model: str | Path | None = None,
    device: str = "auto",
    progress: Progress = SILENT,
) -> list[dict[str, Any]]:
    """Ask of each text whether it is clickbait, its sentiment, and whether it is biased or toxic.

    Each task gives its `answer`, its `probability` and the `probabilities` of all its answers.
    A text with no words, or that seems not to be English, also has a `note`.
    `model` is a folder made by `gdmfn tetrathlon train`; by default the shipped model answers.
    """
    from gdmfn.tetrathlon.asking import ask

    return [reading.as_dict() for reading in ask(texts, model, device, progress)]


def smooth(run: Run, *, own: bool = False, **smoothing: Any) -> "Course":
    """Run the mean-field layers again from a run's layer 0, and measure every layer.

    `smoothing` takes the fields of `Smoothing`, and is otherwise the paper's. With `own`, each fold
    smooths as it did in training.
    """
    from gdmfn.lab.course import follow
    from gdmfn.lab.specimen import Specimen

    if own and smoothing:
        raise UserError("A run's own smoothing takes the place of the others. Leave them out.")
    return follow(Specimen.of_run(run), None if own else Smoothing.of(**smoothing))


def folds(
    dataset: Dataset | str, *, test: Dataset | str | None = None, **settings: Any
) -> pl.DataFrame:
    """A row for each fold and article, with its `role` there, as `train` would have them."""
    from gdmfn.training.ground import Ground
    from gdmfn.training.outside import folds_table

    chosen, dataset = Settings.of(**settings), _opened(dataset)
    dataset = dataset if test is None else prepare_test(dataset, _opened(test), chosen)
    return folds_table(Ground(dataset, make_folds(dataset, chosen)), chosen)


def compare(
    runs: str | Iterable[str] | Mapping[str, Run], baseline: str | None = None
) -> Comparison:
    """The runs of a study, stored runs by name, or runs by any names, against the first of them."""
    if not isinstance(runs, Mapping):
        workspace = Workspace()
        entries = studies(workspace).get(runs) if isinstance(runs, str) else None
        names = [runs] if isinstance(runs, str) else runs
        entries = entries or {name: workspace.find("run", name) for name in names}
        opened = cache(open_dataset)
        runs = {
            k: store.load_run(one, opened(one.details["dataset"])) for k, one in entries.items()
        }
    return Comparison(runs, baseline or next(iter(runs), ""))


def open_dataset(name: str) -> Dataset:
    return store.load_dataset(Workspace().find("dataset", name))


def _opened(dataset: Dataset | str) -> Dataset:
    return open_dataset(dataset) if isinstance(dataset, str) else dataset


def open_run(name: str) -> Run:
    workspace = Workspace()
    return store.load_run_and_dataset(workspace, workspace.find("run", name))
