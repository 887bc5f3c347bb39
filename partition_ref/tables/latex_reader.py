"""The tables of a LaTeX file as rows of plain cells, with wrapped rows joined again."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby, zip_longest
from typing import TypeAlias

from partition_ref.errors import InputError
from partition_ref.tables.latex import SAME_TABLE, WRAPS

Lines: TypeAlias = list[tuple[int, list[str]]]
"""Rows of cells, each after its line in the file. The first is the header."""

_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
BEGIN = re.compile(rf"\\begin\{{(?:tabular|longtable)\}}\s*(?:\[[^][]*\])?\s*{_GROUP}")
_SPAN = re.compile(rf"\\multicolumn\{{([0-9]{{1,4}})\}}{_GROUP}")
_RULES = re.compile(
    r"\\(?:(?:top|mid|bottom)rule|hline|addlinespace|endhead|endfoot)(?:\[[^][]*\])?"
    r"|\\c(?:midrule|line)(?:\([lr]*\))?\{[0-9-]*\}"
    rf"|\\(?:caption(?:\[\])?|hspace){_GROUP}"
)
_MARKUP = re.compile(r"\\(?:num|text(?:bf|it|rm)?|math(?:rm|bf)|[,;! ()])|[${}~]|\\(?=[_%])")
_VALUE = re.compile(r"\[|-?[0-9.]|-?inf$")


def latex_tables(lines: Iterable[tuple[int, str]]) -> list[list[Lines]]:
    """Each table in these numbered lines, as a list of its panels."""
    source = dict(lines)
    wraps = {number for number, line in source.items() if line.endswith(WRAPS)}
    text = re.sub(r"(?<!\\)%.*", "", "\n".join(source.values()))
    tables: list[list[tuple[Lines, Lines]]] = []
    for begin in BEGIN.finditer(text):
        line = text.count("\n", 0, begin.end()) + 1
        if not (tables and source[line].endswith(SAME_TABLE)):
            tables.append([])
        tables[-1].append(_block(text[begin.end() :].partition("\\end{")[0], line, wraps))
    return [_panels(blocks, wraps) for blocks in tables]


def plain(cell: str) -> str:
    """The text of a cell or a symbol, without the commands that only set its type."""
    text = _MARKUP.sub("", _SPAN.sub("", cell)).replace("\\infty", "inf")
    return re.sub(r"\s*\\(?:times|cdot)\s*", "×", text).strip()


def _block(body: str, line: int, wraps: Collection[int]) -> tuple[Lines, Lines]:
    """One environment's header, if it has one, and the LaTeX of each line below that.

    A heading over several numbers is put before each.
    """
    rows: Lines = []
    across = ""
    for source in re.split(r"\\\\\*?(?:\[[^][]*\])?", body):
        start = line + source.rstrip().count("\n")
        line += source.count("\n")
        cells = [cell.strip() for cell in _RULES.sub("", source).split("&")]
        spans = [int(columns) for columns in _SPAN.findall(source)]
        if spans and (max(spans) > 1 or not any(map(plain, cells[:-1]))):
            across = across if rows else plain(cells[-1])
        elif any(map(plain, cells)):
            rows.append((start, cells))
    height = next((i for i, (start, _) in enumerate(rows, 1) if start not in wraps), len(rows))
    header = [
        (start, [f"{across}={x}" if across and _VALUE.match(x) else x for x in cells])
        for start, cells in _joined(rows[:height], wraps)
    ]
    return header, rows[height:]


def _panels(blocks: list[tuple[Lines, Lines]], wraps: Collection[int]) -> list[Lines]:
    """Successive blocks with the same header are one panel, and a row may run on between them."""
    panels = []
    for _, group in groupby(blocks, lambda block: [row[1] for row in block[0]]):
        headers, bodies = zip(*group, strict=True)
        panels.append(headers[0] + _joined([row for body in bodies for row in body], wraps))
    return panels


def _joined(lines: Lines, wraps: Collection[int]) -> Lines:
    """Rows of plain cells, from lines of which some are marked as wrapping onto the next."""
    rows: Lines = []
    parts: Lines = []
    for line, cells in lines:
        parts.append((line, cells))
        if line not in wraps:
            columns = zip_longest(*(part for _, part in parts), fillvalue="")
            rows.append((parts[0][0], [plain("".join(column)) for column in columns]))
            parts = []
    if parts:
        raise InputError(
            f"line {parts[-1][0]} ends with {WRAPS!r}, but the rest of its row is gone"
        )
    return rows
