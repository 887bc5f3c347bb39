"""A table's rows laid out as lines of text under a header: long, or pivoted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from partition_ref.exact.infinity import End
from partition_ref.exact.text import number_text
from partition_ref.tables.axis import with_both_sizes
from partition_ref.tables.cells import Cell, cell_text
from partition_ref.tables.table import Table


@dataclass(frozen=True)
class Row:
    """One combination of the parameters (p, n1, n2, the distance), and its cells by column."""

    parameters: dict[str, End]
    cells: dict[str, Cell]


@dataclass(frozen=True)
class Page:
    """What every format prints. Its text is all numbers and this package's own names.

    The first `stubs` columns say what a line is about. In JSON Lines, each line also has `notes`.
    """

    header: Sequence[str]
    lines: Iterable[Sequence[str]]
    length: int
    stubs: int
    notes: Mapping[str, str] = field(default_factory=dict)


def page_of(table: Table, rows: Iterator[Row]) -> Page:
    """The layout that the table asks for. Rows are drawn only as the lines are."""
    return _long(table, rows) if table.pivot is None else _pivoted(table, rows)


def _long(table: Table, rows: Iterator[Row]) -> Page:
    stubs = list(with_both_sizes(table.parameters(0)))
    lines = (
        [*map(number_text, row.parameters.values()), *map(cell_text, row.cells.values())]
        for row in rows
    )
    header = stubs + [column.name for column in table.columns]
    return Page(header, lines, len(table), len(stubs), {"rounding": table.rounding})


def _pivoted(table: Table, rows: Iterator[Row]) -> Page:
    *down, across = table.axes
    names = [column.name for column in table.columns]
    named = names != ["probability"]
    stubs = [axis.name for axis in down] + ["quantity"] * named

    def lines() -> Iterator[list[str]]:
        while block := list(islice(rows, across.size)):
            where = {"n": block[0].parameters["n1"], **block[0].parameters}
            start = [number_text(where[axis.name]) for axis in down]
            for name in names:
                yield start + [name] * named + [cell_text(row.cells[name]) for row in block]

    header = stubs + [f"{across.name}={number_text(value)}" for value in across]
    return Page(header, lines(), len(table) // across.size * len(names), len(stubs))
