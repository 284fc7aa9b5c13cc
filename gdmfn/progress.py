"""How long tasks report on themselves, without knowing who listens."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise


@dataclass(frozen=True)
class Epoch:
    """One point of a learning curve."""

    network: str
    number: int
    training_loss: float
    validation_loss: float


@dataclass(frozen=True)
class Update:
    stage: str
    fraction: float
    epoch: Epoch | None = None
    notice: str | None = None


@dataclass(frozen=True)
class Progress:
    """A stretch of a progress bar. The default one reports to nobody."""

    listener: Callable[[Update], None] | None = None
    start: float = 0.0
    end: float = 1.0

    def report(self, stage: str, fraction: float = 0.0, epoch: Epoch | None = None) -> None:
        if self.listener:
            self.listener(Update(stage, self._at(fraction), epoch))

    def announce(self, notice: str) -> None:
        """Say something that should stay in sight, such as how long a wait will be."""
        if self.listener:
            self.listener(Update(notice, self.start, notice=notice))
        else:
            logging.getLogger("gdmfn").warning(notice)

    def split(self, weights: Sequence[float]) -> list["Progress"]:
        """Consecutive stretches whose lengths are in proportion to `weights`."""
        total = sum(weights)
        marks = [self._at(done / total) for done in accumulate(weights, initial=0.0)]
        return [Progress(self.listener, start, end) for start, end in pairwise(marks)]

    def _at(self, fraction: float) -> float:
        return self.start + (self.end - self.start) * min(fraction, 1.0)


SILENT = Progress()


def duration(seconds: float) -> str:
    """A wait, no more exact than an estimate can be."""
    if seconds > 5400:
        return f"about {seconds / 3600:.1f} hours"
    if seconds > 90:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {5 * (1 + int(seconds / 5))} seconds"
