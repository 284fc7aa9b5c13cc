"""The commands that write files: predictions, pictures, reports and verdicts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gdmfn.cli.entries import carry_out, dataset_line
from gdmfn.cli.terminal import progress_bar, say
from gdmfn.errors import UserError
from gdmfn.files import replacing
from gdmfn.workspace.catalog import Workspace

if TYPE_CHECKING:
    import polars as pl

_TABLE = "A .csv, .tsv, .xlsx, .parquet, .json or .jsonl table"


def export(
    run: str,
    out: Annotated[Path, Option(help=f"{_TABLE}, a .png, .svg or .gexf graph, .html, or .gdmfn.")],
    article: Annotated[
        list[str] | None, Option(metavar="ID", help="An article to report on, or to ring.")
    ] = None,
    with_accounts: Annotated[
        bool, Option("--with-accounts", help="Keep account names in a report.")
    ] = False,
) -> None:
    """Write a run's held-out predictions, its graph, a report on some articles, or all of it."""
    from gdmfn.api import open_run
    from gdmfn.exports.picture import PICTURE_FORMATS, Picture
    from gdmfn.exports.report import Report, report_bytes
    from gdmfn.exports.saving import checked_suffix, save
    from gdmfn.exports.tables import TABLE_FORMATS
    from gdmfn.jobs.tasks import LayoutTask
    from gdmfn.workspace.saved_runs.contents import SUFFIX
    from gdmfn.workspace.saved_runs.saving import write_saved_run
    from gdmfn.workspace.store import load_layout
    from gdmfn.workspace.verdicts import Verdicts

    suffix = checked_suffix(out, [*TABLE_FORMATS, *PICTURE_FORMATS, ".html", SUFFIX])
    workspace = Workspace()
    if suffix == SUFFIX:
        with replacing(out) as temporary:
            write_saved_run(workspace, workspace.find("run", run), temporary)
        return say(f"Wrote {out}, with the run's whole dataset. Open it with: gdmfn open FILE")
    opened = open_run(run)
    rows = tuple(opened.dataset.row_of(id_) for id_ in article or [])
    if suffix in TABLE_FORMATS:
        return _write(opened.table().filter(_among(article)), out, "articles")
    if suffix == ".html" and not rows:
        raise UserError("Name the articles to report on, each with --article ID.")
    dataset = workspace.find("dataset", workspace.find("run", run).details["dataset"])
    graph = opened.summary.graph
    while not (layout := load_layout(workspace, dataset, graph)):
        carry_out(LayoutTask(dataset=dataset.id, graph=graph))
    picture = Picture(opened.dataset, opened.links, layout, opened, rows)
    if suffix == ".html":
        report = Report(picture, Verdicts(workspace).on(opened.dataset), with_accounts)
        save(report, out, {suffix: report_bytes})
    else:
        save(picture, out, PICTURE_FORMATS)
    return say(f"Wrote {out}.")


def predict(
    run: str,
    dataset: str,
    out: Annotated[Path, Option(help=f"{_TABLE}.")],
    same_users: Annotated[
        bool | None,
        Option("--same-users/--other-users", help="Whether equal user ids are the same accounts."),
    ] = None,
    name: Annotated[
        str | None, Option(metavar="RUN", help="Also store the result, for the app to show.")
    ] = None,
) -> None:
    """Score a stored dataset's articles with a run."""
    from gdmfn.analysis.words import scoring_sentences
    from gdmfn.api import open_run
    from gdmfn.exports.saving import checked_suffix
    from gdmfn.exports.tables import TABLE_FORMATS
    from gdmfn.jobs.runner import turn
    from gdmfn.training.prediction import score_articles
    from gdmfn.workspace import store

    checked_suffix(out, TABLE_FORMATS)
    workspace = Workspace()
    source, stored = workspace.find("run", run), workspace.find("dataset", dataset)
    if name is not None:
        workspace.check_name("run", name)
    new, cache = store.load_dataset(stored), workspace.cache(stored.details["fingerprint"])
    with progress_bar() as progress, turn(workspace, progress):
        scored = score_articles(open_run(run), new, same_users, cache, progress)
    say(*scored.summary.scoring_notes, *scoring_sentences(scored))
    _write(scored.beliefs.last(len(new)).table(new, scored.summary.classes), out, "articles")
    if name is not None:
        store.save_scored(workspace, scored, source, stored, name)


def verdicts(
    dataset: Annotated[str | None, Argument(help="By default, every verdict.")] = None,
    out: Annotated[Path | None, Option(help=f"{_TABLE}.")] = None,
    as_dataset: Annotated[
        str | None, Option(metavar="NAME", help="Store a copy of DATASET with them as its labels.")
    ] = None,
) -> None:
    """Export the verdicts that you recorded in the app, or make them labels."""
    from gdmfn.api import open_dataset
    from gdmfn.workspace.store import save_dataset
    from gdmfn.workspace.verdicts import Verdicts

    if not (out or as_dataset) or (as_dataset and not dataset):
        raise UserError("Give --out FILE, or a dataset and --as-dataset NAME.")
    workspace, articles = Workspace(), open_dataset(dataset) if dataset else None
    if out:
        _write(Verdicts(workspace).table(articles), out, "verdicts")
    if as_dataset and articles:
        made = save_dataset(workspace, Verdicts(workspace).as_labels(articles), as_dataset)
        say(f"Stored {dataset_line(made)}")


def _among(ids: list[str] | None) -> "pl.Expr":
    import polars as pl

    return pl.col("id").is_in(ids) if ids else pl.lit(True)


def _write(table: "pl.DataFrame", out: Path, what: str) -> None:
    from gdmfn.exports.saving import save
    from gdmfn.exports.tables import TABLE_FORMATS

    save(table, out, TABLE_FORMATS)
    say(f"Wrote {table.height:,} {what} to {out}.")
