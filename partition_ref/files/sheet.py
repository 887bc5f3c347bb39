"""CSV and TSV as R, pandas and spreadsheets save them, as named columns of text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from partition_ref.errors import InputError, shown
from partition_ref.files.sheet_numbers import is_number
from partition_ref.files.whole import PathLike, read_text

MAX_TITLE_ROWS = 100

_DELIMITERS = "\t;,"
_ROW_NAMES = re.compile(r"|Unnamed: 0(\.\d+)?")


class _Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped of spaces, and never all empty."""

    @property
    def extent(self) -> int:
        return max(i for i, cell in enumerate(self.cells, 1) if cell)


@dataclass(frozen=True)
class Sheet:
    """A file's columns, each row's line in the file, and notes on whatever was passed over."""

    path: str
    delimiter: str
    columns: dict[str, Sequence[str]]
    lines: Sequence[int]
    notes: tuple[str, ...]

    def column(self, name: str) -> Sequence[str]:
        if name not in self.columns:
            present = ", ".join(map(shown, islice(self.columns, 50)))
            raise InputError(f"{self.path} has no column {shown(name)}; it has {present}")
        return self.columns[name]

    def place(self, row: int, name: str) -> str:
        return f"{self.path}, row {row + 1} (line {self.lines[row]}), column {shown(name)}"


def read_sheet(path: PathLike, wanted: Sequence[str] = (), encoding: str = "utf-8") -> Sheet:
    """Read a table. Its header is the first row that has all the `wanted` names, in any case."""
    text = read_text(path, encoding)
    if "\0" in text:
        raise InputError(
            f"{path} is not {encoding} text: if it is UTF-16, give --encoding utf-16-le"
        )
    text = unicodedata.normalize("NFC", text)  # Systems differ in how they store an accent.
    delimiter, titles = _find_header(text, wanted)
    try:
        header, *body = islice(_rows(text, delimiter), titles, None)
    except csv.Error as error:
        raise InputError(f"{path}, {error}") from None
    except ValueError:
        raise InputError(f"{path} is empty") from None
    if not body:
        raise InputError(f"{path} has no rows below its header")
    if not wanted and all(map(is_number, header.cells)) and not _counts_columns(header.cells):
        raise InputError(f"{path}, line {header.line} holds numbers: it needs a header above them")
    notes = [f"passed over {titles} line(s) above the header"] if titles else []
    names = _spelled_as_wanted(header.cells, wanted)
    if _lacks_row_name_header(text, delimiter, header, body):
        names = ["", *names]
    width = _Row(header.line, names).extent
    for line, cells in body:
        if len(cells) < width or any(cells[max(width, len(names)) :]):
            raise InputError(
                f"{path}, line {line} has {len(cells)} cells, but the header on line "
                f"{header.line} has {width}"
            )
        cells += [""] * (len(names) - len(cells))
    named = _named_columns(str(path), names, list(zip(*(row.cells for row in body), strict=False)))
    if len(named) < width:
        notes.append("unnamed columns hold row names or nothing, so they are not features")
    return Sheet(str(path), delimiter, named, [row.line for row in body], tuple(notes))


def folded(text: str) -> str:
    """Text without its case, its outer spaces, or any choice of how to store its accents."""
    return unicodedata.normalize("NFC", text.strip().casefold())


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    # A strict reader catches an unclosed quote, but would also refuse spaces after a closed one.
    if '" ' in text:
        quoted = rf'(?<![^{delimiter}\r\n]) *"[^"]*(?:""[^"]*)*"'
        text = re.sub(rf"({quoted})(?: +(?=[{delimiter}\r\n]|$))?", r"\1", text)
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}; look for a stray quotation mark") from None


def _first_rows(text: str, delimiter: str) -> list[_Row]:
    rows: list[_Row] = []
    with suppress(csv.Error):  # The wrong delimiter makes quotes look stray.
        rows += islice(_rows(text, delimiter), MAX_TITLE_ROWS + 1)
    return rows


def _find_header(text: str, wanted: Sequence[str]) -> tuple[str, int]:
    """The delimiter, and how many rows stand above the header."""
    tops = {delimiter: _first_rows(text, delimiter) for delimiter in _DELIMITERS}
    # Tabs and semicolons come first, since commas may be decimal ones.
    widths = {d: Counter(len(row.cells) for row in rows) for d, rows in tops.items() if rows}
    usual = {d: max(tally, key=lambda width: (tally[width], width)) for d, tally in widths.items()}
    by_promise = sorted(usual, key=lambda d: usual[d] == 1) or [","]
    for delimiter in by_promise if wanted else ():
        for position, row in enumerate(tops[delimiter]):
            # Under a header of one name, commas are decimal ones.
            least = min(usual[delimiter], 2) if delimiter == "," else 1
            is_wide = len(row.cells) >= max(least, usual[delimiter] - 1)
            if is_wide and set(map(folded, wanted)) <= set(map(folded, row.cells)):
                return delimiter, position
    delimiter = by_promise[0]
    least = max(usual.get(delimiter, 0) - 1, 2)
    return delimiter, next((i for i, row in enumerate(tops[delimiter]) if row.extent >= least), 0)


def _spelled_as_wanted(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The header, with each name that differs from a wanted one only in case respelled."""
    spellings = {folded(name): name for name in wanted if name not in names}
    return [name if name in wanted else spellings.get(folded(name), name) for name in names]


def _counts_columns(names: Sequence[str]) -> bool:
    """pandas heads an array's columns 0, 1, 2, …"""
    return len(names) > 1 and list(names) == [str(i) for i in range(len(names))]


def _lacks_row_name_header(text: str, delimiter: str, header: _Row, body: Sequence[_Row]) -> bool:
    """R's `write.table` heads every column but the row names, which it quotes by default."""
    width = len(header.cells) + 1
    if any(len(row.cells) != width for row in body) or not any(row.cells[-1] for row in body):
        return False
    # Unquoted, an extra cell in each row could as well come from a decimal comma.
    first = next(islice(io.StringIO(text, newline=""), body[0].line - 1, None))
    distinct = len({row.cells[0] for row in body}) == len(body)
    return distinct and (delimiter != "," or first.lstrip().startswith('"'))


def _named_columns(
    path: str, names: Sequence[str], columns: Sequence[Sequence[str]]
) -> dict[str, Sequence[str]]:
    named: dict[str, Sequence[str]] = {}
    for number, (name, cells) in enumerate(zip(names, columns, strict=False), 1):
        if name in named:
            raise InputError(f"{path} has two columns named {shown(name)}")
        if not _ROW_NAMES.fullmatch(name):
            named[name] = cells
        elif named and any(cells) and not name:
            raise InputError(f"{path}: column {number} has values but no name in the header")
    return named
