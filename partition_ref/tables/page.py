"""A table's rows as a header and lines of text, long or pivoted, ready for any format."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from partition_ref.catalogue.family import Family, value_text
from partition_ref.tables.cells import Row, cell_text
from partition_ref.tables.table import Table

_SPOOL_BYTES = 2**16


class Page(NamedTuple):
    """What every format prints. Its text is all numbers and this package's own names.

    The first `keys` columns say what a line is about. In JSON Lines, each line also has `notes`.
    """

    family: Family
    header: Sequence[str]
    lines: Iterable[Sequence[str]]
    length: int
    keys: int
    notes: Mapping[str, str] = {}
    caption: str | None = None


def page_of(table: Table, rows: Iterator[Row]) -> Page:
    """The table, long or pivoted as it asks. Rows are drawn only as the lines are."""
    family, names = table.family, [column.name for column in table.columns]
    if table.pivot is None:
        keys = list(family.spelled_out(table.parameters(0)))
        lines: Iterator[list[str]] = (
            [*map(value_text, row.parameters.values()), *map(cell_text, row.cells.values())]
            for row in rows
        )
        header, length = keys + names, len(table)
    else:
        *down, across = table.axes
        usual = family.chosen([], table.parameters(0))
        named = not names == list(usual) == [family.quantities[0].name]
        keys = [axis.name for axis in down] + ["quantity"] * named
        lines = _pivoted_lines(table, rows, named)
        header = keys + [f"{across.name}={value_text(value)}" for value in across]
        length = len(table) // across.size * len(names)
    notes = {"rounding": table.rounding}
    caption = family.captioned(list(dict.fromkeys(column.quantity for column in table.columns)))
    return Page(family, header, lines, length, len(keys), notes, caption)


def _pivoted_lines(table: Table, rows: Iterator[Row], named: bool) -> Iterator[list[str]]:
    *down, across = table.axes
    for first in range(0, len(table), across.size):
        block, point = list(islice(rows, across.size)), table.parameters(first)
        keys = [value_text(point[axis.name]) for axis in down]
        for name in block[0].cells:
            yield keys + [name] * named + [cell_text(row.cells[name]) for row in block]


@contextmanager
def spooled(lines: Iterable[Sequence[str]]) -> Iterator[Callable[[], Iterator[list[str]]]]:
    """Keep the lines on disk, and give a function that reads them again from the first.

    A column's width is known only after the last line, and memory must not grow with the table.
    """
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES, "w+", encoding="utf-8") as spool:
        for cells in lines:
            spool.write("\t".join(cells) + "\n")

        def read() -> Iterator[list[str]]:
            spool.seek(0)
            return (line[:-1].split("\t") for line in spool)

        yield read
