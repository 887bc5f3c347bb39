"""The cells of someone's table as claims: this quantity, at this point, has these digits."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from partition_ref.catalogue.family import Parameter, ParameterValue
from partition_ref.data.columns import nearest_double
from partition_ref.data.sheet import Sheet
from partition_ref.data.sheet_numbers import MISSING, CellReader, DecimalMark
from partition_ref.errors import InputError, located, shown
from partition_ref.exact.numbers import rational
from partition_ref.exact.rounding import ROUNDINGS, Rounding
from partition_ref.limits import MAX_DECIMAL_EXPONENT, MAX_DIGITS
from partition_ref.tables.cells import NOT_FINITE, UNDEFINED, WORK_LIMIT
from partition_ref.tables.headings import INFINITE, Headings, Meaning

_DASHES = {"-", "--", "---", "–", "—"}
_BLANKS = MISSING | _DASHES | {WORK_LIMIT}
_NOT_A_NUMBER = re.compile(
    rf"[-+]?nan|#NUM!|#DIV/0!|#VALUE!|{NOT_FINITE}|{UNDEFINED}", re.IGNORECASE
)
_HEXADECIMAL = re.compile(r"[-+]?0x", re.IGNORECASE)
_INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)
# These zeros are not places: they are what an underflow prints.
_EXACT_ZERO = re.compile(r"[-+]?0[.,]?0*[eEdD][-+]?0+")
# An exponent as programs, Fortran, print and Mathematica have it, and a percent sign.
_SCALED = re.compile(r"(.*?)(?:(?:[eEdD]|[×x*] ?10\^|\*\^)([-+−]?[0-9]{1,20}))?(%?)", re.DOTALL)


class Claim(NamedTuple):
    """One cell, and what the table itself says of its rounding, if anything."""

    line: int
    heading: str
    parameters: dict[str, ParameterValue]
    meaning: Meaning
    printed: Decimal | None  # None for a blank.
    rounding: Rounding | None
    exactly_zero: bool
    marked_infinite: bool  # By our own mark, which has no sign.
    is_double: bool  # It is in hexadecimal, so it has bits and no decimal digits.
    is_guessed: bool  # Neither the table nor the user has named its quantity.


def claims_in(
    sheet: Sheet,
    headings: Headings,
    given: Mapping[str, ParameterValue],
    quantity: str | None,
    mark: DecimalMark | None,
) -> Iterator[Claim]:
    """A claim for each cell. `quantity` is for those that name none.

    A dash in a pivoted table is no cell: it is how a ragged table is printed.
    """
    family, keys = headings.family, headings.keys
    axes = {p.name: keys[p.name] for p in family.parameters if p.name in keys}
    numbers = (
        _parts(c)[0] for name in (*headings.values, *axes.values()) for c in sheet.column(name)
    )
    read = CellReader(numbers, sheet.delimiter, mark)
    value = cache(lambda axis, cell: _value(family.parameter(axis), cell, read))
    across = {}
    for name, (axis, text) in headings.across.items():
        with located(f"{sheet.path}, heading {shown(name)}"):
            reader = CellReader([text], sheet.delimiter, mark)
            across[name] = {axis: _value(family.parameter(axis), text, reader)}
    columns = {axis: _filled_down(sheet.column(name)) for axis, name in axes.items()}
    for row, line in enumerate(sheet.lines):
        name, where = "", dict(given)
        try:
            for axis, name in axes.items():  # noqa: B007 (a message names the column at fault)
                where[axis] = value(axis, columns[axis][row])
            meaning, rounding = Meaning(quantity) if quantity else None, None
            if name := keys.get("quantity", ""):
                cell = sheet.column(name)[row]
                meaning = headings.meaning(cell) or Meaning(family.quantity(cell).name)
            if name := keys.get("rounding", ""):
                rounding = _rounding(sheet.column(name)[row])
            for name, own in headings.values.items():
                if (cell := sheet.column(name)[row]) not in _DASHES or name not in across:
                    point = family.spelled_out({**where, **across.get(name, {})})
                    printed, is_zero = _printed(cell, read), bool(_EXACT_ZERO.fullmatch(cell))
                    marks = cell.lower() == NOT_FINITE, bool(_HEXADECIMAL.match(cell))
                    named = own or meaning
                    held = named or _guess(headings, name, point)
                    yield Claim(
                        line, name, point, held, printed, rounding, is_zero, *marks, not named
                    )
        except InputError as error:
            raise InputError(f"{sheet.place(row, name)}: {error}", error.code) from None


def _guess(headings: Headings, heading: str, point: Mapping[str, ParameterValue]) -> Meaning:
    family = headings.family
    return Meaning(family.likeliest(headings.folded(heading), point) or family.chosen([], point)[0])


def _filled_down(cells: Sequence[str]) -> list[str]:
    """A printed table, like a spreadsheet with merged cells, leaves a repeated parameter blank."""
    filled = list(cells)
    for row in range(1, len(filled)):
        filled[row] = filled[row] or filled[row - 1]
    return filled


def _value(parameter: Parameter, cell: str, read: CellReader) -> ParameterValue:
    if parameter.words or (parameter.is_list and (cell.startswith("[") or " " in cell)):
        return parameter.read(cell)
    return parameter.read("inf" if INFINITE.fullmatch(cell) else read(cell))


def _rounding(cell: str) -> Rounding | None:
    if cell not in (*ROUNDINGS, "enclosure"):
        raise InputError(f"{shown(cell)} is not nearest, down, up or enclosure")
    return next((rounding for rounding in ROUNDINGS if rounding == cell), None)


def _parts(cell: str) -> tuple[str, int]:
    """A cell's digits and its power of ten, which may be far past that of any parameter."""
    match = _SCALED.fullmatch(cell)
    assert match is not None
    return match[1].strip(), int((match[2] or "0").replace("−", "-")) - 2 * len(match[3])


def _printed(cell: str, read: CellReader) -> Decimal | None:
    """The number with exactly the digits that the cell prints."""
    if _NOT_A_NUMBER.fullmatch(cell):
        return Decimal("NaN")  # No blank, but what a failed computation prints.
    if _INFINITY.fullmatch(cell):
        return Decimal(cell)
    if cell in _BLANKS:
        return None
    if _HEXADECIMAL.match(cell):
        if (double := nearest_double(exact := rational(cell, "the cell"))) != exact:
            raise InputError(f"{shown(cell)} is in hexadecimal, but is no double", "not-a-number")
        return Decimal(double)
    text, power = _parts(cell)
    if not isinstance(number := read(text), Decimal):
        raise InputError(f"{shown(cell)} is a ratio, which has no digits to judge", "not-a-number")
    sign, digits, exponent = number.as_tuple()
    if len(digits) > 2 * MAX_DIGITS or abs(power) > MAX_DECIMAL_EXPONENT:
        raise InputError(
            f"{shown(cell)} is past the limit of {2 * MAX_DIGITS:,} digits, or of an exponent of "
            "±10^17",
            "past-limit",
        )
    return Decimal((sign, digits, int(exponent) + power))
