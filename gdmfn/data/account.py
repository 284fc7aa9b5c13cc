"""What an import did with every row, and which column it took for what. Quick to import."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypedDict

Table = Literal["articles", "posts"]
Outcome = Literal["kept", "merged", "skipped"]
ColumnsRead = dict[str, dict[str, str]]  # table's name → role → header


class RowCount(TypedDict):
    table: Table
    outcome: Outcome
    why: str
    count: int


@dataclass
class Account:
    """Filled in as a reader goes. Every row that is not kept is counted and has a note."""

    notes: list[str] = field(default_factory=list)
    rows: list[RowCount] = field(default_factory=list)
    columns: ColumnsRead = field(default_factory=dict)

    def merged(self, table: Table, what: str, count: int) -> None:
        self._left_out(table, "merged", what, count)

    def skipped(self, table: Table, what: str, count: int) -> None:
        self._left_out(table, "skipped", what, count)

    def closed(self, articles: int, posts: int) -> tuple[RowCount, ...]:
        """All the counts, given how many rows were kept in the end."""
        kept: dict[Table, int] = {"articles": articles, "posts": posts}
        counts = [RowCount(table=t, outcome="kept", why="", count=n) for t, n in kept.items() if n]
        return (*counts, *(row for row in self.rows if row["outcome"] != "kept"))

    def _left_out(self, table: Table, outcome: Outcome, what: str, count: int) -> None:
        if count:
            self.rows.append(RowCount(table=table, outcome=outcome, why=what, count=count))
            self.notes.append(f"{outcome.capitalize()} {what}: {count:,}.")


def row_totals(rows: Iterable[RowCount]) -> list[str]:
    """A sentence for the articles and one for the posts."""
    totals: dict[str, Counter[str]] = {}
    for row in rows:
        totals.setdefault(row["table"], Counter())[row["outcome"]] += row["count"]
    return [
        f"Rows of {table}: {count.total():,} read, {count['kept']:,} kept, "
        f"{count['merged']:,} merged, {count['skipped']:,} skipped."
        for table, count in totals.items()
    ]


def column_sentences(columns: Mapping[str, Mapping[str, str]]) -> list[str]:
    """A sentence for each set of tables that were read alike."""
    alike: dict[str, list[str]] = {}
    for table, roles in columns.items():
        pairs = ", ".join(f"{role} = '{header}'" for role, header in roles.items())
        alike.setdefault(pairs, []).append(table)
    return [f"Columns of {some(tables)}: {pairs}." for pairs, tables in alike.items()]


def some(names: Iterable[str], most: int = 12) -> str:
    """The first few names, each cut short."""
    names = list(names)
    return ", ".join(name[:60] for name in names[:most]) + (", …" if len(names) > most else "")
