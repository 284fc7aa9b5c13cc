"""A study as a job."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, PrivateAttr

from gdmfn.errors import UserError
from gdmfn.progress import Progress
from gdmfn.studies.plan import Study
from gdmfn.workspace.catalog import Entry, Workspace

if TYPE_CHECKING:
    from gdmfn.studies.running import Outcome


class StudyTask(BaseModel):
    """`datasets` is the ids of those that the study names, which must stay while it runs."""

    kind: Literal["study"] = "study"
    name: str
    study: Study
    datasets: list[str]
    ray_address: str | None = None
    _outcomes: list["Outcome"] = PrivateAttr(default_factory=list)

    @classmethod
    def of(
        cls, workspace: Workspace, values: Mapping[str, Any], ray_address: str | None = None
    ) -> Self:
        study = Study.of(values)
        names = {name for arm in study.all_arms() for name in (arm.dataset, arm.test) if name}
        ids = sorted(workspace.find("dataset", name).id for name in names)
        study.name = " ".join((study.name or study.usual_name()).split())
        return cls(name=study.name, study=study, datasets=ids, ray_address=ray_address)

    @property
    def outcomes(self) -> list["Outcome"]:
        return self._outcomes

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        """The first arm's run stands for the study."""
        progress.report("Starting")
        from gdmfn.studies.running import run_study

        self._outcomes = run_study(workspace, self.study, progress, self.ray_address)
        runs, failed = (
            [one.run for one in self._outcomes if one.run],
            [one for one in self._outcomes if one.error],
        )
        if failed:
            raise UserError(
                f"{len(failed)} of the {len(self._outcomes)} arms failed; any others are stored. "
                f"'{failed[0].arm.name}': {failed[0].error}"
            )
        return runs[0]
