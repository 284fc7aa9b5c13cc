"""Text files that hold a record a line, as Twitter15, Weibo and FakeNewsNet have them."""

import polars as pl

from gdmfn.data import limits
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError


def lines_of(files: list[SourceFile]) -> pl.DataFrame:
    """Each `line` that is not blank, trimmed, with the name of its `file`."""
    content = {"file": [file.path.name for file in files], "line": [file.text() for file in files]}
    count = 0
    for file, text in zip(files, content["line"], strict=True):
        count += max(text.count("\n"), text.count("\r"))
        limits.check_count(file.path.parts[0], count, limits.MAX_ROWS, "lines")
        if not text.strip():
            raise UserError(f"{file.path} is empty. Remove it or download the dataset again.")
    return (
        pl.DataFrame(content, dict.fromkeys(content, pl.String))
        .with_columns(pl.col("line").str.extract_all(r"[^\r\n]+"))
        .explode("line")
        .with_columns(pl.col("line").str.strip_chars())
        .filter(pl.col("line") != "")
    )


def matched(lines: pl.DataFrame, pattern: str, expected: str) -> pl.DataFrame:
    """`lines` with a column for each named group. A line that does not match is refused."""
    groups = lines["line"].str.extract_groups(pattern).struct.unnest()
    if (wrong := lines.filter(groups.to_series().is_null())).height:
        raise UserError(
            f"{wrong['file'][0]} has the line '{wrong['line'][0][:80]}' where there should be "
            f"{expected}. Correct the line or download the dataset again."
        )
    return lines.hstack(groups)
