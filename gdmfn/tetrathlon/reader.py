"""Asking the four questions of texts of any length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from gdmfn.devices import choose_device
from gdmfn.errors import UserError
from gdmfn.language.identify import ENGLISH, language_of
from gdmfn.progress import SILENT, Progress
from gdmfn.tetrathlon.folders import fingerprint, model_folders
from gdmfn.tetrathlon.network import AnswerNetwork
from gdmfn.tetrathlon.passages import passages
from gdmfn.tetrathlon.questions import TASKS, prepare
from gdmfn.tetrathlon.reading import FOREIGN, WORDLESS, Reading
from gdmfn.tetrathlon.weights import load_network


def has_words(text: str) -> bool:
    return any(map(str.isalpha, prepare(text).replace("@user", "")))


@dataclass(frozen=True)
class Reader:
    """A network for each task: Tetrathlon four times over, or a classifier for each that it has."""

    networks: dict[str, AnswerNetwork]
    fingerprint: str

    def logits(self, task: str, texts: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
        """Calibrated, (texts, 3), for texts that fit the model."""
        network = self.networks[task]
        return network.read(network.prompts([task] * len(texts), texts), progress)

    def passages(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's pieces, without those that hold no words unless it has no others."""
        cut = passages(next(iter(self.networks.values())), texts)
        return [[*filter(has_words, pieces)] or pieces[:1] for pieces in cut]

    def read(
        self, texts: Sequence[str], titles: Sequence[str | None] | None = None
    ) -> list[Reading]:
        """`texts` are whole articles, with the title on the first line if there is one."""
        if len(self.networks) < len(TASKS):
            raise UserError(
                f"This model knows only {' and '.join(self.networks)}. Name Tetrathlon's folder, "
                "or the one that holds all four classifiers."
            )
        pieces = self.passages(texts)
        titled = self.passages([title or "" for title in titles or [None] * len(texts)])
        headlines = [
            title if has_words(title[0]) else body[:1]
            for title, body in zip(titled, pieces, strict=True)
        ]
        asked = {task: headlines if task == "clickbait" else pieces for task in TASKS}
        chances = {}
        for task, by_text in asked.items():
            logits = self.logits(task, [piece for one in by_text for piece in one])
            chances[task] = np.split(softmax(logits, axis=1), np.cumsum([*map(len, by_text)]))
        return [
            _reading(
                text,
                {task: asked[task][row] for task in TASKS},
                {task: chances[task][row] for task in TASKS},
            )
            for row, text in enumerate(texts)
        ]

    def only(self, task: str) -> "Reader":
        return Reader({task: self.networks[task]}, f"{self.fingerprint}-{task}")

    def features(self, bags: Sequence[Sequence[str]]) -> np.ndarray:
        """For each bag of texts, the mean `[CLS]` features of every task, side by side."""
        cut = iter(self.passages([text for bag in bags for text in bag]))
        pieces, owners, weights = [], [], []
        for row, bag in enumerate(bags):
            for one in (next(cut) for _ in bag):
                pieces += one
                owners += [row] * len(one)
                weights += [1 / len(one) / len(bag)] * len(one)
        means = sp.csr_array((weights, (owners, range(len(pieces)))), (len(bags), len(pieces)))
        by_task: dict[str, np.ndarray] = {}
        # A network's tasks are asked together, so that it tokenises each text once.
        for network in dict.fromkeys(self.networks.values()):
            tasks = [task for task, own in self.networks.items() if own is network]
            prompts = network.prompts([t for t in tasks for _ in pieces], pieces * len(tasks))
            found = np.split(network.read(prompts, features=True), len(tasks))
            by_task |= {task: means @ one for task, one in zip(tasks, found, strict=True)}
        return np.hstack([by_task[task] for task in self.networks])


def _reading(text: str, asked: dict[str, list[str]], chances: dict[str, np.ndarray]) -> Reading:
    summed = [
        chances[task][chances[task][:, 0].argmax()]
        if task == "toxicity"
        else np.average(chances[task], axis=0, weights=[len(piece) + 1 for piece in asked[task]])
        for task in TASKS
    ]
    note = WORDLESS if not has_words(text) else FOREIGN if language_of(text) != ENGLISH else None
    return Reading(asked, chances, np.array(summed, np.float32), note)


def open_reader(folder: str | Path | None = None, device: str = "auto") -> Reader:
    """The shipped Tetrathlon, or the models in `folder`. Loaded once."""
    folders = tuple(model_folders(folder).items())
    return _open(folders, fingerprint(folder), choose_device(device))


@lru_cache(maxsize=2)
def _open(folders: tuple[tuple[str, Path], ...], weights: str, device: str) -> Reader:
    loaded = {folder: load_network(folder).ready(device) for folder in {*dict(folders).values()}}
    return Reader({task: loaded[one] for task, one in folders}, weights)
