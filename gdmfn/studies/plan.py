"""A study file: which runs to compare, and on what."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gdmfn.errors import UserError
from gdmfn.settings import PRESET_VIEWS, Settings
from gdmfn.studies.baselines import Baseline
from gdmfn.views.registry import view_named

# What must be equal for two scores to be compared.
_SHARED_BY_ARMS = ("dataset", "test", "split", "folds", "seeds", "same_users")


@dataclass(frozen=True)
class Arm:
    """One run of a study. `on` names the data and split that it shares with other arms."""

    on: str
    name: str
    dataset: str
    test: str | None
    settings: Settings
    baseline: Baseline | None = None


class _Table(BaseModel):
    """Any other key is a setting."""

    model_config = ConfigDict(extra="allow")

    name: str | None = None
    add: list[str] = []
    without: list[str] = []


class _ArmTable(_Table):
    baseline: Baseline | None = None


class _Study(_Table):
    on: list[_Table] = Field([_Table()], min_length=1)
    arms: list[_ArmTable] = Field(min_length=1)


def read_study(path: Path) -> tuple[str, list[Arm]]:
    """The study's name and its arms. Every mistake in the file is found before any training."""
    if not path.is_file():
        raise UserError(f"There is no study file {path}. Check the spelling of the path.")
    try:
        study = _Study.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise UserError(
            f"In {path.name}, {place} is wrong ({fault['msg'].lower()}). A study has a dataset, "
            "any settings, and an [[arms]] table for each run."
        ) from None
    except ValueError as error:
        raise UserError(f"{path.name} is not TOML in UTF-8: {error}.") from None
    arms = []
    for on in study.on:
        for number, arm in enumerate(study.arms, start=1):
            name = arm.name or arm.baseline or f"arm {number}"
            try:
                arms.append(_arm(name, study, on, arm))
            except UserError as error:
                raise UserError(f"In {path.name}, for '{name}': {error}") from None
    if len({(arm.on, arm.name) for arm in arms}) < len(arms):
        raise UserError(f"In {path.name}, two arms or two [[on]] tables have one name. Rename one.")
    return study.name or path.stem, arms


def _arm(name: str, study: _Table, on: _Table, arm: _ArmTable) -> Arm:
    if own := [key for key in _SHARED_BY_ARMS if key in (arm.model_extra or {})]:
        raise UserError(f"Arms share their {own[0]}. Set it at the top, or in an [[on]] table.")
    tables = study, on, arm
    values: dict[str, Any] = {k: v for one in tables for k, v in (one.model_extra or {}).items()}
    dataset, test = values.pop("dataset", None), values.pop("test", None)
    if not isinstance(dataset, str) or not isinstance(test, str | None):
        raise UserError('Name a stored dataset in quotes, as in dataset = "pheme".')
    settings = Settings.of(**values)
    added = [view for one in tables for view in one.add]
    removed = [view for one in tables for view in one.without]
    listed = [*(settings.views or PRESET_VIEWS[settings.preset]), *added]
    for view in (*listed, *removed):
        view_named(view, settings)
    # Named, so that the arm fails rather than do without one.
    settings = Settings.of(**values | {"views": [one for one in listed if one not in removed]})
    held_out = f"tested on {test}" if test else settings.split
    place = on.name or ", ".join(filter(None, [dataset, held_out]))
    return Arm(place, name, dataset, test, settings, arm.baseline)
