"""A study is the runs that carry its name. So it needs no record, and goes when they do."""

from collections.abc import Sequence

from gdmfn.workspace.catalog import Entry, Workspace


def studies(workspace: Workspace) -> dict[str, dict[str, Entry]]:
    """Each study's runs by their arms' names, in order. The latest study comes first."""
    found: dict[str, list[tuple[int, str, Entry]]] = {}
    for run in workspace.entries("run"):
        for study, place, arm in _tags(run):
            found.setdefault(study, []).append((place, arm, run))
    return {
        study: {arm: run for _, arm, run in sorted(arms, key=lambda one: one[0])}
        for study, arms in found.items()
    }


def enrol(workspace: Workspace, run: Entry, study: str, place: int, arm: str) -> Entry:
    run = workspace.find("run", run.id)
    return workspace.amend(run, studies=[*_tags(run), (study, place, arm)])


def disband(workspace: Workspace, names: Sequence[str]) -> None:
    """Before those studies run again. Their runs stay."""
    for run in workspace.entries("run"):
        if (kept := [tag for tag in _tags(run) if tag[0] not in names]) != _tags(run):
            workspace.amend(run, studies=kept)


def _tags(run: Entry) -> list[tuple[str, int, str]]:
    """Those in a file that somebody else saved are not taken on trust."""
    return [] if run.from_a_file else [tuple(tag) for tag in run.details.get("studies", [])]
