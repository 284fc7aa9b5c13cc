"""A study: which runs to compare, and on what. A file, a command and the app all make one."""

import tomllib
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gdmfn.errors import UserError
from gdmfn.settings import PAPER_SMOOTHING, Baseline, Settings, baseline_views

# What must be equal for two scores to be compared.
SHARED_BY_ARMS = ("dataset", "test", "split", "folds", "seeds", "same_users")
MOST_ARMS = 200
# The address for a Ray that is started on this computer.
LOCAL_RAY = "local"
_CHOOSE_VIEWS = {"preset", "views", "table", "baseline", "probabilities"}


@dataclass(frozen=True)
class Arm:
    """One run of a study. `on` names the data and split that it shares with other arms."""

    on: str
    name: str
    dataset: str
    test: str | None
    settings: Settings


Usable = Callable[[Arm], Sequence[str]]


class Table(BaseModel):
    """Any other key is a setting."""

    model_config = ConfigDict(extra="allow")

    name: str | None = None
    add: list[str] = []
    without: list[str] = []


class Study(Table):
    """Beside its listed `arms`, the other fields each stand for several."""

    on: list[Table] = Field([Table()], min_length=1)
    arms: list[Table] = []
    add_each: list[str] = []
    leave_one_out: bool = False
    with_and_without_layers: bool = False
    grid: dict[str, list[Any]] = {}
    baselines: list[Baseline] = []

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Every mistake is found here, before any training."""
        try:
            study = cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise UserError(f"{place} is wrong ({fault['msg'].lower()}).") from None
        if unknown := study.grid.keys() - Settings.model_fields.keys() - set(SHARED_BY_ARMS):
            raise UserError(f"The grid names '{min(unknown)}', which is no setting.")
        if prod(map(len, study.grid.values())) > MOST_ARMS:
            raise UserError(f"The grid has over {MOST_ARMS} arms. Try fewer values.")
        if not (arms := study.all_arms()):
            raise UserError(
                "The study has no arms. List them, or ask to add views, leave one out, try the "
                "layers, a grid or baselines."
            )
        if len({(arm.on, arm.name) for arm in arms}) < len(arms):
            raise UserError("Two arms or two [[on]] tables have one name. Rename one.")
        return study

    def all_arms(self, usable: Usable | None = None) -> list[Arm]:
        """`usable` gives those of a preset's views that work on an arm's data.

        Generated arms start from those. A listed arm fails rather than do without a view.
        """
        arms = []
        for on in self.on:
            for number, table in enumerate(self.arms, start=1):
                name = table.name or (table.model_extra or {}).get("baseline") or f"arm {number}"
                arms.append(self._arm(str(name), on, table))
            if self._generates:
                tables = self._generated(partial(self._usable_views, on, usable))
                generated = [self._arm(str(table.name), on, table) for table in tables]
                arms += {arm.settings: arm for arm in generated}.values()
        return arms

    def _usable_views(self, on: Table, usable: Usable | None, **settings: Any) -> list[str]:
        arm = self._arm("base", on, Table(**settings), named=False)
        return [*(usable(arm) if usable else arm.settings.wanted_views)]

    def usual_name(self) -> str:
        """Studies that differ get different names, or one would take the place of the other."""
        kinds = {
            "adding views": self.add_each,
            "leaving one out": self.leave_one_out,
            "layers": self.with_and_without_layers,
            "grid": self.grid,
            "baselines": self.baselines,
        }
        mark = zlib.crc32(self.model_dump_json(exclude={"name"}).encode()) % 16**4
        asked = ", ".join(kind for kind, wanted in kinds.items() if wanted)
        return f"{self.all_arms()[0].on[:40]}: {asked} ({mark:04x})"

    @property
    def _generates(self) -> bool:
        asked = self.add_each, self.leave_one_out, self.with_and_without_layers, self.grid
        return any((*asked, self.baselines))

    def _generated(self, views_with: Callable[..., list[str]]) -> Iterator[Table]:
        views = views_with()
        start = [view for view in views if view not in self.add_each]
        if views and not start:
            raise UserError("Every view is among those to add. Leave one to start from.")

        def table(name: str, chosen: list[str] = start, **settings: Any) -> Table:
            without = [view for view in views if view not in chosen]
            values = {"name": name, "views": chosen or None, "without": without}
            return Table.model_validate(values | settings)

        yield table("base")
        for view in self.add_each:
            yield table(f"+ {view}", [*start, view])
        if len(self.add_each) > 1:
            yield table("+ all", [*start, *self.add_each])
        for view in start if self.leave_one_out and len(start) > 1 else ():
            yield table(f"without {view}", [one for one in start if one != view])
        if self.with_and_without_layers:
            yield table("no layers", layers=0)
            paper = PAPER_SMOOTHING.as_settings()
            yield table("the paper's layers, after training", through_layers=False, **paper)
        for values in product(*self.grid.values()) if self.grid else ():
            cell = dict(zip(self.grid, values, strict=True))
            name = ", ".join(f"{key}={value}" for key, value in cell.items())
            yield table(name, views_with(**cell) if _CHOOSE_VIEWS & cell.keys() else start, **cell)
        flat = [*baseline_views(start)]
        for baseline in self.baselines:
            plain = {"layers": 0, "through_layers": False, "probabilities": None}
            yield table(baseline, flat, baseline=baseline, **plain)

    def _arm(self, name: str, on: Table, arm: Table, named: bool = True) -> Arm:
        try:
            return self._checked_arm(name, on, arm, named)
        except UserError as error:
            raise UserError(f"For '{name}': {error}") from None

    def _checked_arm(self, name: str, on: Table, arm: Table, named: bool) -> Arm:
        from gdmfn.views.registry import view_class

        if own := [key for key in SHARED_BY_ARMS if key in (arm.model_extra or {})]:
            raise UserError(f"Arms share their {own[0]}. Set it at the top, or in an [[on]] table.")
        tables = self, on, arm
        values: dict[str, Any] = {
            k: v for one in tables for k, v in (one.model_extra or {}).items()
        }
        dataset, test = values.pop("dataset", None), values.pop("test", None)
        if not isinstance(dataset, str) or not isinstance(test, str | None):
            raise UserError('Name a stored dataset in quotes, as in dataset = "pheme".')
        settings = Settings.of(**values)
        added = [view for one in tables for view in one.add]
        removed = [view for one in tables for view in one.without]
        listed = [*settings.wanted_views, *added]
        for view in (*listed, *removed):
            view_class(view)
        if listed and (named or added or removed):
            settings = Settings.of(**values | {"views": [v for v in listed if v not in removed]})
        held_out = f"tested on {test}" if test else settings.split
        place = on.name or ", ".join(filter(None, [dataset, held_out]))
        return Arm(place, name, dataset, test, settings)


def read_study(path: Path) -> dict[str, Any]:
    """A study file's values, for `Study.of`."""
    if not path.is_file():
        raise UserError(f"There is no study file {path}. Check the spelling of the path.")
    try:
        return {"name": path.stem} | tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{path.name} is not TOML in UTF-8: {error}.") from None
