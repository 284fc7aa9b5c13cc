"""How long tasks report on themselves, without knowing who listens."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from statistics import fmean
from threading import Lock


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
        self.hear(Update(notice, self.start, notice=notice))

    def hear(self, update: Update) -> None:
        if self.listener:
            self.listener(update)
        elif update.notice:
            logging.getLogger("gdmfn").warning(update.notice)

    def together(self, weights: Sequence[float]) -> list["Progress"]:
        """Parts that advance at the same time, from any thread. The earliest names the stage."""
        done, stages, lock = [0.0] * len(weights), [""] * len(weights), Lock()

        def listen(part: int, update: Update) -> None:
            with lock:
                done[part], stages[part] = max(done[part], update.fraction), update.stage
                busy = (
                    stage for stage, share in zip(stages, done, strict=True) if stage and share < 1
                )
                fraction = self._at(fmean(done, weights))
                self.hear(replace(update, stage=next(busy, update.stage), fraction=fraction))

        return [Progress(partial(listen, part)) for part in range(len(weights))]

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
