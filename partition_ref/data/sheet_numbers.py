"""The numbers in a sheet's cells, with a decimal point or a decimal comma, never guessed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal, TypeAlias

from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Infinity, parse_number

DecimalMark: TypeAlias = Literal[".", ","]
"""What a file writes between a number's whole part and its fraction."""

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?"})
TRUTH_VALUES = {"false": Decimal(0), "true": Decimal(1)}

_OTHER = {".": ",", ",": "."}
_EITHER_WAY = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PLAIN = {
    mark: re.compile(rf"-?[0-9]{{1,99}}(?:[{mark}][0-9]{{0,99}})?(?:[eE][-+]?[0-9]{{1,3}})?")
    for mark in _OTHER
}
_GROUPED = {
    mark: re.compile(
        rf"[-+−]?[1-9][0-9]{{0,2}}([{other} '’\xa0\u202f])[0-9]{{3}}(?:\1[0-9]{{3}})*"
        rf"([{mark}][0-9]*)?"
    )
    for mark, other in _OTHER.items()
}


class CellReader:
    """Reads the numbers of one file, all with the same decimal mark.

    Unless the mark is given, it is that of the first cell that can be read in only one way. If
    there is no such cell, it is a comma when the delimiter is a semicolon, and otherwise a point.
    """

    def __init__(
        self, cells: Iterable[str], delimiter: str, mark: DecimalMark | None = None
    ) -> None:
        self._is_stated = mark is not None
        self.mark: DecimalMark = mark or next(_marks_shown(cells), "," if delimiter == ";" else ".")

    def __call__(self, cell: str) -> Decimal | Fraction:
        mark, other = self.mark, _OTHER[self.mark]
        if other in cell and not self._is_stated and _EITHER_WAY.fullmatch(cell):
            raise InputError(
                f"{shown(cell)} is ambiguous: {other!r} may mark decimals or thousands. "
                'Name the decimal mark with `decimal="."` or `decimal=","`',
                "ambiguous-number",
            )
        if (number := _number(cell, mark)) is not None:
            return number
        if _number(cell, other) is not None:
            raise InputError(
                f"{shown(cell)} has the decimal mark {other!r}, but this file is read with "
                f"{mark!r}. Use one mark throughout, and name it with `decimal`",
                "ambiguous-number",
            )
        raise InputError(f"{shown(cell)} is not a finite number", "not-a-number")

    def value(self, cell: str) -> Decimal | Fraction:
        """The cell's number, with TRUE and FALSE as 1 and 0."""
        return TRUTH_VALUES[cell.lower()] if cell.lower() in TRUTH_VALUES else self(cell)


def plain_decimals(cells: Sequence[str], mark: DecimalMark = ".") -> list[Decimal] | None:
    """The fast path for a whole column of short, plain decimals. None for any other column."""
    distinct = list(dict.fromkeys(cells))
    if not all(map(_PLAIN[mark].fullmatch, distinct)):
        return None
    texts = distinct if mark == "." else [cell.replace(",", ".") for cell in distinct]
    values = list(map(Decimal, texts))
    if len(values) == len(cells):
        return values
    return list(map(dict(zip(distinct, values, strict=True)).__getitem__, cells))


def is_number(cell: str, marks: str = ".,") -> bool:
    try:
        return any(_number(cell, mark) is not None for mark in marks)
    except InputError:  # It is a number, but past a limit; reading it will report that.
        return True


def _marks_shown(cells: Iterable[str]) -> Iterator[DecimalMark]:
    """The mark of each cell that is a number under only one of the two."""
    for cell in cells:
        if ("." in cell or "," in cell) and is_number(cell, ".") != is_number(cell, ","):
            yield "." if is_number(cell, ".") else ","


def _number(cell: str, mark: str) -> Decimal | Fraction | None:
    if grouped := _GROUPED[mark].fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    if _OTHER[mark] in cell:
        return None
    try:
        number = parse_number(cell.replace(mark, "."), "the cell")
    except InputError as error:
        if error.code == "past-limit":
            raise
        return None
    return None if isinstance(number, Infinity) else number
