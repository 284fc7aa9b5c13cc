"""A report on some articles, as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import polars as pl
from jinja2 import Environment, FileSystemLoader

from gdmfn.analysis import words
from gdmfn.analysis.leads import feed_sentence, links
from gdmfn.errors import UserError
from gdmfn.exports.accounts import without_accounts
from gdmfn.exports.picture import Picture, figure_bytes
from gdmfn.files import ASSETS

MOST_ARTICLES = 200
_MOST_EXPLAINED, _LONGEST_TEXT = 20, 5000


@dataclass(frozen=True)
class Report:
    """On the picture's `ringed` articles. `verdicts` is as `Verdicts.on` gives it."""

    picture: Picture
    verdicts: pl.DataFrame
    with_accounts: bool = False


def report_bytes(report: Report) -> bytes:
    picture = report.picture
    if not 0 < len(picture.ringed) <= MOST_ARTICLES:
        raise UserError(f"A report is on 1 to {MOST_ARTICLES} articles. Choose them first.")
    pages = Environment(loader=FileSystemLoader(ASSETS), autoescape=True)
    addresses = links(picture.dataset)
    page = pages.get_template("report.html").render(
        today=date.today(),
        invented=picture.dataset.invented,
        with_accounts=report.with_accounts,
        articles=[_article(report, row, addresses[row]) for row in picture.ringed],
        accuracy=_accuracy(picture),
        figure=b64encode(figure_bytes(picture, "png")).decode(),
    )
    return page.encode()


def _article(report: Report, row: int, link: str | None) -> dict[str, object]:
    dataset, run = report.picture.dataset, report.picture.run
    shown: Callable[[str], str] = str if report.with_accounts else without_accounts
    article, judged = dataset.articles.row(row, named=True), []
    if run:
        judged.append(words.lead_sentence(run, row))
    if run and row in report.picture.ringed[:_MOST_EXPLAINED]:
        from gdmfn.analysis.reasons import reason_sentences, reasons

        judged += reason_sentences(run, reasons(run, row), shown)
    text, link = article["text"] or "", shown(link or "")
    verdicts = report.verdicts.filter(row=row).rows(named=True)
    return {
        "title": shown(article["title"] or ""),
        "text": shown(text[:_LONGEST_TEXT]) + " […]" * (len(text) > _LONGEST_TEXT),
        "link": "" if "…" in link or "@account" in link else link,
        "label": article["label"],
        "posts": words.counted(int(dataset.post_counts[row]), "post"),
        "judged": judged,
        "verdicts": [one | {"note": shown(one["note"])} for one in verdicts],
    }


def _accuracy(picture: Picture) -> list[str]:
    if not (run := picture.run):
        return []
    summary, wanted = run.summary, run.dataset.look_out_for
    stages = sorted(set(run.stages[[*picture.ringed]].tolist())) if summary.figures_apply else []
    return [
        *summary.scoring_notes,
        words.result_sentence(summary),
        *words.warning_sentences(summary),
        *(words.stage_sentence(summary, stage) for stage in stages if stage in summary.early),
        *([feed_sentence(run, wanted)] if wanted and summary.figures_apply else []),
    ]
