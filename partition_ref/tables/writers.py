"""A page in each of five formats, a line at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from partition_ref.data.json_text import json_line
from partition_ref.data.whole import PathLike, csv_line
from partition_ref.errors import InputError, shown
from partition_ref.tables.latex import latex
from partition_ref.tables.page import Page, spooled

JSON_LINES_VERSION = 1

_WHOLE_PART = re.compile(r"inf|-?[0-9]*")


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


FORMATS: dict[str, Callable[[Page], Iterator[str]]] = {
    "text": _text,
    "csv": _csv,
    "jsonl": _json_lines,
    "markdown": _markdown,
    "latex": latex,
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
    """The header and the lines, padded so that decimal points fall in line."""
    before, after = [0] * len(page.header), [0] * len(page.header)
    with spooled(page.lines) as lines:
        for cells in lines():
            for column, (whole, rest) in enumerate(_at_the_point(cells)):
                before[column] = max(before[column], len(whole))
                after[column] = max(after[column], len(rest))
        widths = [max(len(h), b + a) for h, b, a in zip(page.header, before, after, strict=True)]
        yield [name.ljust(width) for name, width in zip(page.header, widths, strict=True)]
        for cells in lines():
            parts = zip(_at_the_point(cells), before, widths, strict=True)
            yield [(whole.rjust(left) + rest).ljust(width) for (whole, rest), left, width in parts]


def _at_the_point(cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    for cell in cells:
        rest = _WHOLE_PART.sub("", cell, count=1)
        yield cell.removesuffix(rest), rest
