"""One invented table, and ways to save it."""

import csv
import io
import json

import xlsxwriter

from tests.invented import write

TEXTS = [
    "Otters took over the ferry, and charge $5 and $10 a crossing",
    'The mayor said "no" to the bridge\nand left the hall in a hurry',
    "Le marché a déjà fermé à cause de la tempête",
    "渡轮五月改时间了 and the owls agree with it 🦉",
]
LABELS = ["fake", "real", "real", "fake"]
ROWS = [*zip(TEXTS, LABELS, strict=True)]
RECORDS = [{"content": text, "verdict": label} for text, label in ROWS]


def write_csv(path, rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return write(path, text.getvalue())


def write_columns(path, **columns):
    return write_csv(path, [list(columns), *zip(*columns.values(), strict=True)])


def write_lines(path, records):
    return write(path, "".join(json.dumps(record) + "\n" for record in records))


def write_workbook(path, hidden=(), **sheets):
    options = {"default_date_format": "dd/mm/yyyy hh:mm", "strings_to_formulas": False}
    with xlsxwriter.Workbook(path, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return path


def write_far_cell(path, row=2**20 - 1, column=2**14 - 1):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", *TEXTS])
        sheet.write(row, column, "stray")
    return path


def texts_and_labels(dataset):
    return dataset.articles.select("text", "label").rows()


def counts(dataset, table):
    """How many rows were kept, merged and skipped."""
    rows = [row for row in dataset.row_counts if row["table"] == table]
    outcomes = "kept", "merged", "skipped"
    return tuple(sum(row["count"] for row in rows if row["outcome"] == one) for one in outcomes)
