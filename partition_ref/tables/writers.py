"""A table's rows laid out as a page, and a page in each of five formats, a line at a time."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from partition_ref.catalogue.family import Family, value_text
from partition_ref.data.json_text import json_line
from partition_ref.data.whole import PathLike, csv_line
from partition_ref.errors import InputError, shown
from partition_ref.tables.cells import Row, cell_text
from partition_ref.tables.table import Table

JSON_LINES_VERSION = 1

_WHOLE_PART = re.compile(r"inf|-?[0-9]*")
_NUMBER = re.compile(r"(-?[0-9][0-9./]*)(?:e\+?(-?[0-9]+))?")
_SPOOL_BYTES = 2**16
_TABULAR_LINES = 30  # A longer table is a longtable, which breaks across pages.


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


def _text(page: Page) -> Iterator[str]:
    return ("  ".join(cells).rstrip() + "\n" for cells in _aligned(page))


def _markdown(page: Page) -> Iterator[str]:
    for number, cells in enumerate(_aligned(page)):
        yield f"| {' | '.join(cells)} |\n"
        if not number:
            yield f"|{'|'.join('-' * (len(cell) + 2) for cell in cells)}|\n"


def _csv(page: Page) -> Iterator[str]:
    yield csv_line(page.header)
    yield from map(csv_line, page.lines)


def _json_lines(page: Page) -> Iterator[str]:
    for cells in page.lines:
        members = dict(zip(page.header, cells, strict=True))
        yield json_line({"version": JSON_LINES_VERSION, **members, **page.notes}) + "\n"


def _latex(page: Page) -> Iterator[str]:
    """A booktabs fragment for `\\input`. A pivoted table names its axis once, above the values."""
    symbols = {x.name: x.latex for x in page.family.parameters} | {"inf": r"\infty"}
    symbols |= {x.name: x.latex for x in page.family.quantities}

    def cell(text: str) -> str:
        if number := _NUMBER.fullmatch(text):
            return f"${number[1]}\\times10^{{{number[2]}}}$" if number[2] else f"${text}$"
        if text.startswith("["):  # Bare, a list would be the option of the \\ or rule before it.
            return f"{{{text}}}"
        return f"${symbols[text]}$" if symbols.get(text) else text.replace("_", " ")

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(cell, cells)) + " \\\\\n"

    is_long, keys, width = page.length > _TABULAR_LINES, page.keys, len(page.header)
    environment = "longtable" if is_long else "tabular"
    begin = f"\\begin{{{environment}}}{{{'r' * keys}{'l' * (width - keys)}}}\n"
    end = f"\\end{{{environment}}}\n"
    if page.caption and is_long:
        begin += f"\\caption{{{page.caption}}} \\\\\n"
    elif page.caption:
        begin = f"\\begin{{table}}\n\\caption{{{page.caption}}}\n{begin}"
        end += "\\end{table}\n"
    yield f"% Needs \\usepackage{{booktabs{',longtable' * is_long}}}\n{begin}\\toprule\n"
    if across := page.header[-1].rpartition("=")[0]:
        span = f"\\multicolumn{{{width - keys}}}{{c}}{{{cell(across)}}}"
        yield f"{'& ' * keys}{span} \\\\\n\\cmidrule(l){{{keys + 1}-{width}}}\n"
    yield line(name.rpartition("=")[2] for name in page.header)
    yield "\\midrule\n" + "\\endhead\n" * is_long
    group, members = "", 0
    for cells in page.lines:
        if cells[0] != group:
            yield "\\addlinespace\n" * (members > 1)
            group, members = cells[0], 0
        members += 1
        yield line(cells)
    yield "\\bottomrule\n" + end


FORMATS: dict[str, Callable[[Page], Iterator[str]]] = {
    "text": _text,
    "csv": _csv,
    "jsonl": _json_lines,
    "markdown": _markdown,
    "latex": _latex,
}
_SUFFIXES = {
    "": "text",
    ".txt": "text",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".md": "markdown",
    ".tex": "latex",
}


def chosen_format(name: str | None, output: PathLike | None) -> str:
    """The format that is named, or else the one that the file's name shows."""
    if name is None and (name := _SUFFIXES.get(Path(output or "").suffix.lower())) is None:
        raise InputError(
            f"the name {output} shows no format: end it with .txt, .csv, .jsonl, .md or .tex, "
            "or give `format`"
        )
    if name not in FORMATS:
        raise InputError(f"`format` is {shown(name)}, but must be one of {', '.join(FORMATS)}")
    return name


def _aligned(page: Page) -> Iterator[list[str]]:
    """The header and the lines, padded so that decimal points fall in line.

    The widths are known only at the end, so a long table waits on disk.
    """
    before, after = [0] * len(page.header), [0] * len(page.header)
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES, "w+", encoding="utf-8") as spool:
        for cells in page.lines:
            for column, (whole, rest) in enumerate(_at_the_point(cells)):
                before[column] = max(before[column], len(whole))
                after[column] = max(after[column], len(rest))
            spool.write("\t".join(cells) + "\n")
        widths = [max(len(h), b + a) for h, b, a in zip(page.header, before, after, strict=True)]
        yield [name.ljust(width) for name, width in zip(page.header, widths, strict=True)]
        spool.seek(0)
        for line in spool:
            parts = zip(_at_the_point(line[:-1].split("\t")), before, widths, strict=True)
            yield [(whole.rjust(left) + rest).ljust(width) for (whole, rest), left, width in parts]


def _at_the_point(cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    for cell in cells:
        rest = _WHOLE_PART.sub("", cell, count=1)
        yield cell.removesuffix(rest), rest
