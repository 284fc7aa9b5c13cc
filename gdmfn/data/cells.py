"""Typed values from cells as people write them: times, counts, yes or no, and ids."""

from datetime import date

import polars as pl

from gdmfn.data.dataset import TIME, Columns
from gdmfn.errors import UserError

TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"
# What R, pandas, databases and spreadsheets write for a missing value.
NOT_AVAILABLE = ["na", "nan", "null", "n/a", "#n/a", "<na>"]
_CLOCKS = [
    " %H:%M:%S%.f%#z",
    " %H:%M:%S%.f",
    " %H:%M%#z",
    " %H:%M",
    " %I:%M:%S %p",
    " %I:%M %p",
    "",
]
_ISO_TIMES = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d"]
_CLEAR_DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%B %d, %Y", "%d %B %Y", "%a, %d %B %Y"]
_CLEAR_DATES += ["%d-%B-%y", "%d-%B-%Y"]
_DAY_FIRST = ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"]
_MONTH_FIRST = ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"]
_DAY_OR_MONTH_FIRST = r"^\d\d?[/-]\d\d?[/-]\d"
_SPREADSHEET_DAYS_TO_1970 = 25_569
_YES_NO = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True)
_YES_NO |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False)


class AmbiguousDates(UserError):
    """No date of a column shows whether the day or the month comes first."""


def is_rounded(ids: pl.Expr) -> pl.Expr:
    """Which ids a spreadsheet has rounded, so that different ones may look alike."""
    long = ids.str.contains(r"^\d{17,}$")
    # Any one id may end in zeros by chance, but not all of them.
    cut_to_15_digits = (ids.str.contains(r"^\d{15}0+$") | ~long).all()
    scientific = ids.str.contains(r"^\d([.,]\d+[eE]\+?|[eE]\+)\d+$")
    return (scientific | (long & cut_to_15_digits)).fill_null(False)


def typed(table: pl.DataFrame, columns: Columns, file: str, notes: list[str]) -> pl.DataFrame:
    """Convert those of `columns` that the table has. Unreadable cells are emptied and reported."""
    converted = []
    for name in (name for name in table.columns if name in columns):
        raw, kind = table[name], columns[name]
        if raw.dtype.is_nested() or raw.dtype in (pl.Binary, pl.Duration):
            raise UserError(
                f"In {file}, '{name}' holds {raw.dtype.base_type()} values. Save it as text or "
                "times, or rename it so that it is not used."
            )
        if kind == TIME:
            values = times_of(raw, file)
        elif kind == pl.Float64:
            values = counts_of(raw)
        elif kind == pl.Boolean:
            text = trimmed(raw).str.to_lowercase()
            values = text.replace_strict(_YES_NO, default=None, return_dtype=pl.Boolean)
        elif name == "label":
            text = trimmed(raw)
            spellings = text.drop_nulls().unique()
            missing = spellings.filter(spellings.str.to_lowercase().is_in(NOT_AVAILABLE))
            values = _text(text.set(text.is_in(missing.implode()).fill_null(False), None))
        else:
            values = _text(raw)
        if len(unread := trimmed(raw.filter(values.is_null())).drop_nulls()):
            notes.append(
                f"In {file}, left empty the '{name}' values that could not be read, "
                f"such as '{unread[0][:40]}': {len(unread):,}."
            )
        converted.append(values.alias(name))
    return pl.DataFrame(converted)


def _text(values: pl.Series) -> pl.Series:
    text = (values.fill_nan(None) if values.dtype.is_float() else values).cast(pl.String)
    # Many programs turn a column of whole numbers into decimals as soon as one cell is empty.
    whole = r"^(-?\d+(\.0+)?)?$"
    if all(part.str.contains(whole).all() for part in (text.head(100), text)):
        return (
            text.str.replace(r"\.0+$", "") if text.str.contains(".", literal=True).any() else text
        )
    return text


def trimmed(values: pl.Series) -> pl.Series:
    return _text(values).str.strip_chars().replace("", None)


def _with_plain_digits(text: pl.Series) -> pl.Series:
    """Chinese and Japanese keyboards type wide ones."""
    return text.str.normalize("NFKC") if text.str.contains(r"[\uff10-\uff19]").any() else text


def counts_of(values: pl.Series) -> pl.Series:
    if values.dtype == pl.String:
        whole = values.cast(pl.Int64, strict=False)
        values = whole if whole.null_count() == values.null_count() else values
    if not values.dtype.is_numeric():
        text = _with_plain_digits(trimmed(values))
        text = text.str.replace(r"^(\d+([.,]\d\d?)?) ?[kK]$", "${1}e3")
        text = text.str.replace(r"^(\d+([.,]\d\d?)?) ?M$", "${1}e6")
        grouped = text.str.contains(r"^\d{1,3}([,.'’\s]\d{3})+$").fill_null(False)
        values = text.str.replace_all(r"\D", "").zip_with(grouped, text.str.replace(",", "."))
    number = pl.first().cast(pl.Float64, strict=False)
    return values.to_frame().select(pl.when(number.is_finite()).then(number)).to_series()


def times_of(values: pl.Series, file: str = "") -> pl.Series:
    """Times in UTC; one that names no zone is taken as UTC."""
    if values.dtype in (pl.Datetime, pl.Date):
        return values.cast(TIME)
    text = trimmed(values)
    # Most files write every time in one of these ways, and a large one is read far faster so.
    for layout in _ISO_TIMES:
        if in_layout(text.drop_nulls().head(1), layout).is_not_null().all():
            times = in_layout(text, layout)
            if times.null_count() == text.null_count():
                return times
    text = _with_plain_digits(text)
    text = text.str.replace(r"(\d)T(\d)", "$1 $2").str.replace(r" (UTC|GMT)$", "")
    times = _from_numbers(text.str.replace(",", ".").cast(pl.Float64, strict=False))
    unclear = text.str.contains(_DAY_OR_MONTH_FIRST).fill_null(False)
    times = times.fill_null(_parse(text.set(unclear | times.is_not_null(), None), _CLEAR_DATES))
    if not unclear.any():
        return times

    text = text.set(~unclear, None)
    day_first, month_first = _parse(text, _DAY_FIRST), _parse(text, _MONTH_FIRST)
    only_day = (day_first.is_not_null() & month_first.is_null()).any()
    only_month = (month_first.is_not_null() & day_first.is_null()).any()
    if only_day == only_month and len(differ := day_first.ne_missing(month_first).arg_true()):
        raise AmbiguousDates(
            f"In {file}, '{values.name}' has dates such as '{text[differ[0]]}' that do not show "
            "whether the day or the month comes first. Write them as YYYY-MM-DD."
        )
    return times.fill_null(day_first if only_day else month_first)


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Unix seconds or milliseconds, a spreadsheet's day count, or YYYYMMDD, told apart by size."""
    number = pl.first()
    seconds = (
        pl.when(number.is_between(1e11, 1e13))
        .then(number / 1000)
        .when(number.is_between(1e8, 1e10))
        .then(number)
        .when(number.is_between(_SPREADSHEET_DAYS_TO_1970, 70_000))
        .then(((number - _SPREADSHEET_DAYS_TO_1970) * 86_400).round())
    )
    digits = pl.when(number.is_between(1.9e7, 2.2e7)).then(number).cast(pl.Int64).cast(pl.String)
    compact = digits.str.to_datetime("%Y%m%d", time_unit="us", time_zone="UTC", strict=False)
    times = (seconds * 1e6).cast(pl.Int64).cast(TIME).fill_null(compact)
    return numbers.to_frame().select(times).to_series()


def _parse(text: pl.Series, dates: list[str]) -> pl.Series:
    times = pl.repeat(None, len(text), dtype=TIME, eager=True)
    for layout in [day + clock for day in dates for clock in _CLOCKS] + [TWITTER_TIME]:
        if text.null_count() == len(text):
            break
        parsed = in_layout(text, layout)
        times, text = times.fill_null(parsed), text.set(parsed.is_not_null(), None)
    return times


def in_layout(text: pl.Series, layout: str) -> pl.Series:
    return in_calendar(text.str.to_datetime(layout, time_unit="us", time_zone="UTC", strict=False))


def in_calendar(times: pl.Series) -> pl.Series:
    """Python holds the years 1 to 9999, and those two stand for 'unknown' and 'never'."""
    time, first, last = pl.first(), date(2, 1, 1), date(9998, 12, 31)
    days = time.cast(pl.Date, strict=False)
    return times.to_frame().select(pl.when(days.is_between(first, last)).then(time)).to_series()
