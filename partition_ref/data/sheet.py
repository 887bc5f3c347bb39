"""Tables as R, pandas and spreadsheets save them, as named columns of text."""

import csv
import io
import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import NamedTuple

from partition_ref.data.sheet_numbers import MISSING, TRUTH_VALUES, DecimalMark, is_number
from partition_ref.errors import InputError, located, shown
from partition_ref.limits import MAX_TITLE_ROWS

DELIMITERS = "\t;, "
ROW_NAMES = re.compile(r"|Unnamed: 0(\.\d+)?|[Rr]ow[._]?names?|\.\.\.1|__index_level_\d+__")

# What row numbers are called after R's read.csv, pandas' reset_index or polars' with_row_index.
_FORMER_ROW_NAMES = re.compile(r"X(\.\d+)?|index|level_0")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is not empty."""
        return max(i for i, cell in enumerate(self.cells, 1) if cell)


@dataclass(frozen=True)
class Sheet:
    """A file's columns, each row's line in the file, and notes on whatever was passed over."""

    path: str
    delimiter: str
    columns: dict[str, Sequence[str]]
    lines: Sequence[int]
    notes: tuple[str, ...]
    empty_lines: Sequence[int] = ()
    """The lines of the rows whose cells are all empty. These rows are in no column."""
    row_names: Sequence[str] = ()

    def column(self, name: str) -> Sequence[str]:
        if name not in self.columns:
            present = ", ".join(map(shown, islice(self.columns, 50)))
            raise InputError(f"{self.path} has no column {shown(name)}; it has {present}")
        return self.columns[name]

    def may_number_rows(self, name: str) -> bool:
        """Whether a leading column, such as R's X, only numbers the rows or repeats their names."""
        if name not in takewhile(_FORMER_ROW_NAMES.fullmatch, self.columns):
            return name == "1" and list(self.columns[name]) == self.row_names
        cells = list(self.columns[name])
        counts = ([str(first + i) for i in range(len(cells))] for first in (0, 1))
        return cells in counts or cells == self.row_names

    def position(self, row: int) -> int:
        """Where a row of the columns stands among all the file's rows, from 0."""
        return row + bisect(self.empty_lines, self.lines[row])

    def place(self, row: int, name: str) -> str:
        line = self.lines[row]
        return f"{self.path}, row {self.position(row) + 1} (line {line}), column {shown(name)}"


def parse_sheet(
    text: str,
    path: str,
    wanted: Sequence[str] = (),
    *,
    has_header: bool | None = True,
    delimiters: str = DELIMITERS,
) -> Sheet:
    """The table in a text. Its header is the first row with all the `wanted` names, in any case.

    With `has_header=False` the columns are numbered from 1. With `has_header=None` a header is
    expected, but one that looks like a row of data is refused.
    """
    if "\0" in text:
        raise InputError(f'{path} holds zero bytes: if it is UTF-16, give `encoding="utf-16-le"`')
    text = unicodedata.normalize("NFC", text)  # Systems differ in how they store an accent.
    delimiter, titles = _find_header(text, () if has_header is False else wanted, delimiters)
    with located(path):
        rows = list(_rows(text, delimiter))
    if not (filled := [row for row in rows if any(row.cells)]):
        raise InputError(f"{path} is empty")
    if has_header is False:
        titles, body, count = 0, filled, max(row.extent for row in filled)
        header = _Row(0, [str(number) for number in range(1, count + 1)])
    else:
        header, *body = filled[titles:]
    if has_header is None and _looks_like_data(header.cells, filled[:titles], body, wanted):
        line = next(row.line for row in filled if len(row.cells) == len(header.cells))
        raise InputError(
            f"{path} seems to have no header: line {line} looks like data. Give "
            "`no_header=True` to number the columns from 1, or `numeric_header=True` if that line "
            "does name them",
            "no-header",
        )
    if has_header is False and len(header.cells) == 1 and is_number(body[0].cells[0]):
        _refuse_ragged_numbers(path, body)
    if not body:
        raise InputError(f"{path} has no rows below its header")
    names = spelled_as_wanted(header.cells, wanted)
    if _lacks_row_name_header(text, delimiter, header, body):
        names = ["", *names]
    width = _pad_rows(path, _Row(header.line, names), body)
    named = _named_columns(path, names, body, wanted)
    notes = [f"passed over {titles} line(s) above the header"] if titles else []
    if len(named) < width:
        notes.append("columns of row names, and empty ones without a name, are not features")
    # A blank line is a row only in a table of one column, where an empty cell looks no different.
    unfilled = (row for row in rows if row.line > header.line and not any(row.cells))
    empty = [line for line, cells in unfilled if len(cells) > 1 or len(names) == 1]
    has_row_names = names[0] not in named or (
        has_header is False and _has_quoted_row_numbers(text, body)
    )
    row_names = [row.cells[0] for row in body] if has_row_names else []
    return Sheet(path, delimiter, named, [row.line for row in body], tuple(notes), empty, row_names)


def parse_numbers(
    text: str, path: str, fits: Callable[[int, int], bool], mark: DecimalMark | None = None
) -> Sheet | None:
    """A file of bare numbers with no header, less any row names. None if it is not such a file.

    `fits(rows, columns)` says which shapes make sense, which tells a decimal comma from a
    delimiter. If no reading fits, the likeliest is returned, for the caller to refuse.
    """
    found, possible = [], DELIMITERS.replace(mark or ".", "")
    for delimiters in possible, *possible:
        try:
            sheet = parse_sheet(text, path, has_header=False, delimiters=delimiters)
        except InputError as error:
            if error.code == "ambiguous-number" and len(delimiters) > 1:
                raise
            continue
        columns = dict(list(sheet.columns.items())[bool(sheet.row_names) :])
        # The likeliest reading may have a missing value below its first row, for the caller to
        # report. Any other must be all numbers. A first line of ",0" is pandas' header, not a
        # decimal.
        tested = (cells[:1] if len(delimiters) > 1 else cells for cells in columns.values())
        if all(is_number(cell) and cell != ",0" for cells in tested for cell in cells):
            found.append(replace(sheet, columns=columns))
    fitting = (x for x in found if fits(len(x.lines), len(x.columns)))
    return next(fitting, found[0] if found else None)


def _has_quoted_row_numbers(text: str, body: Sequence[_Row]) -> bool:
    """Without a header, R's `write.table` still begins each row with its number in quotes."""
    names = {row.cells[0] for row in body}
    is_quoted_alone = re.match(r'\s*"[0-9]+"[\t;, ]\s*(?!"[-0-9])\S', text)
    return bool(is_quoted_alone) and len(names) == len(body) and all(map(str.isdigit, names))


def _refuse_ragged_numbers(path: str, body: Sequence[_Row]) -> None:
    """Refuse a cell such as "1 234": with no header, it may be one number or two."""
    for line, (cell, *_) in body:
        if " " in cell and all(map(is_number, cell.split())):
            raise InputError(
                f"{path}, line {line}: {shown(cell)} may be one number or several, and the other "
                "lines do not settle it. Take out the spaces, or give every line as many numbers",
                "ambiguous-number",
            )


def _folded(text: str) -> str:
    """Text in lower case, stripped and in Unicode's NFC form, for comparing names."""
    return unicodedata.normalize("NFC", text.strip().casefold())


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    if delimiter == " ":
        # NumPy puts "# " before the header, and R a backslash before a quote within quotes.
        text = re.sub(r"\A((?:#.*\n)*)# ", r"\1", text)
        text = re.sub(r" (?<!  ) *(?=[\r\n]|$)", "", text).replace('\\"', '""')
        if "[" in text and '"' not in text:  # In our own tables, a list of numbers is one cell.
            text = re.sub(r"(?<!\S)(\w+=)?\[[-0-9./ ]+\](?!\S)", r'"\g<0>"', text)
    elif '" ' in text:
        # A strict reader catches an unclosed quote, but would refuse spaces after a closed one.
        quoted = rf'(?<![^{delimiter}\r\n]) *"[^"]*(?:""[^"]*)*"'
        text = re.sub(rf"({quoted})(?: +(?=[{delimiter}\r\n]|$))?", r"\1", text)
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield _Row(line, list(map(str.strip, row)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; look for a stray quotation mark") from None


def _first_rows(text: str, delimiter: str) -> list[_Row]:
    rows: list[_Row] = []
    with suppress(InputError):  # The wrong delimiter makes quotes look stray.
        rows += islice((x for x in _rows(text, delimiter) if any(x.cells)), MAX_TITLE_ROWS + 1)
    return rows


def _find_header(text: str, wanted: Sequence[str], delimiters: str) -> tuple[str, int]:
    """The delimiter, and how many rows stand above the header."""
    first_rows = {delimiter: _first_rows(text, delimiter) for delimiter in delimiters}
    widths = {d: Counter(len(row.cells) for row in rows) for d, rows in first_rows.items() if rows}
    usual_width = {
        d: max(tally, key=lambda width: (tally[width], width)) for d, tally in widths.items()
    }
    # Names and numbers may contain spaces, so the space is the delimiter only if no other splits
    # the rows, and it splits every row. R's quoted header, which is one cell short, is exempt.
    spaced_titles = _rows_above_header(first_rows.get(" ", []))
    spaced = first_rows.get(" ", [])[spaced_titles + text.startswith('"') :]
    if any(usual_width[d] > 1 for d in usual_width if d != " ") or any(
        len(x.cells) == 1 for x in spaced
    ):
        usual_width.pop(" ", None)
    # Tabs and semicolons come first, since commas may be decimal ones.
    likeliest_first = sorted(usual_width, key=lambda d: usual_width[d] == 1) or [","]
    if likeliest_first[0] != "," and all(map(is_number, wanted)):
        first_rows[","] = []  # Split at its decimal comma, 5,1 would seem to hold the name 5.
    for delimiter in likeliest_first if wanted else ():
        for position, row in enumerate(first_rows[delimiter]):
            # Under a header of one name, commas are decimal ones.
            least = min(usual_width[delimiter], 2) if delimiter == "," else 1
            is_wide = len(row.cells) >= max(least, usual_width[delimiter] - 1)
            if is_wide and set(map(_folded, wanted)) <= set(map(_folded, row.cells)):
                return delimiter, position
    if (delimiter := likeliest_first[0]) == " ":
        return delimiter, spaced_titles
    least = max(usual_width.get(delimiter, 0) - 1, 2)
    wide = (i for i, row in enumerate(first_rows.get(delimiter, ())) if row.extent >= least)
    return delimiter, next(wide, 0)


def _rows_above_header(spaced: Sequence[_Row]) -> int:
    """How many title rows a space-delimited file has.

    A title may have any number of words, so the header is taken to be the row above the first row
    of numbers.
    """
    for position, row in enumerate(spaced):
        is_wide = len(row.cells) == len(spaced[-1].cells) > 1
        # A title may hold a number too, but does not begin with one.
        if is_wide and any(map(is_number, row.cells if position else row.cells[:1])):
            return max(0, position - 1)
    return 0


def spelled_as_wanted(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The names, with each that differs from a wanted one only in case respelled."""
    spellings = {_folded(name): name for name in wanted if name not in names}
    return [name if name in wanted else spellings.get(_folded(name), name) for name in names]


def _looks_like_data(
    header: Sequence[str], above: Sequence[_Row], body: Sequence[_Row], wanted: Sequence[str]
) -> bool:
    """Whether the supposed header is really a row of data, in a file that has no header."""

    def is_value(cell: str) -> bool:
        return is_number(cell) or cell.lower() in TRUTH_VALUES

    values = list(filter(is_value, header))
    if not values and MISSING.isdisjoint(filter(None, header)):
        return False
    if any(len(row.cells) == len(header) > 1 and all(map(is_value, row.cells)) for row in above):
        return True
    columns = zip(*(row.cells for row in body), strict=False)
    below = dict.fromkeys(header, ("",)) | dict(zip(header, columns, strict=False))
    words = set(header) - set(values) - MISSING
    if any(word in below[word] for word in words):  # A word that recurs below is a label.
        return True
    if any(2 * sum(map(is_value, below[word])) > len(body) for word in words):
        return False
    counts_from_0 = len(header) > 1 and values == [str(i) for i in range(len(values))]  # pandas
    are_years = all(_YEAR.fullmatch(x) and not _YEAR.fullmatch(below[x][0]) for x in values)
    # A row with all the wanted names is a header, unless those names could be column numbers or
    # labels.
    asked = set(map(_folded, wanted))
    found = [name for name in header if _folded(name) in asked and name not in below[name]]
    column_numbers = set(map(str, range(1, len(header) + 2)))
    is_vouched_for = len(found) == len(asked) and not asked <= column_numbers
    return not (is_vouched_for or (values and (counts_from_0 or are_years)))


def _lacks_row_name_header(text: str, delimiter: str, header: _Row, body: Sequence[_Row]) -> bool:
    """Whether the header lacks a cell for the row names, as R's `write.table` writes it."""
    width = len(header.cells) + 1
    if any(len(row.cells) != width for row in body) or not any(row.cells[-1] for row in body):
        return False
    # Unquoted, an extra cell in each row could as well come from a decimal comma.
    first = next(islice(io.StringIO(text, newline=""), body[0].line - 1, None))
    distinct = len({row.cells[0] for row in body}) == len(body)
    return distinct and (delimiter != "," or first.lstrip().startswith('"'))


def _pad_rows(path: str, header: _Row, body: Sequence[_Row]) -> int:
    """Pad each row to the header's length. Returns the width without its trailing empty cells."""
    width, padded = header.extent, len(header.cells)
    for line, cells in body:
        if len(cells) < width or any(cells[padded:]):
            model = f"the header on line {header.line}" if header.line else "the longest row"
            raise InputError(f"{path}, line {line} has {len(cells)} cells, but {model} has {width}")
        cells += [""] * (padded - len(cells))
    return width


def _named_columns(
    path: str, names: Sequence[str], body: Sequence[_Row], wanted: Sequence[str]
) -> dict[str, Sequence[str]]:
    named: dict[str, Sequence[str]] = {}
    columns = zip(*(row.cells for row in body), strict=False)
    for number, (name, cells) in enumerate(zip(names, columns, strict=False), 1):
        if name in named:
            raise InputError(f"{path} has two columns named {shown(name)}")
        if (name and name in wanted) or not ROW_NAMES.fullmatch(name):
            named[name] = cells
        elif named and any(cells) and not name:
            raise InputError(f"{path}: column {number} has values but no name in the header")
    return named
