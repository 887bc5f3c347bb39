"""The cells of someone's table as claims: this quantity, at this setting, has these digits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from partition_ref.errors import InputError, shown
from partition_ref.exact.infinity import INF, End
from partition_ref.exact.numbers import rational
from partition_ref.exact.rounding import MAX_DECIMAL_EXPONENT, MAX_DIGITS, ROUNDINGS, Rounding
from partition_ref.files.place import located
from partition_ref.files.sheet import Sheet
from partition_ref.files.sheet_numbers import MISSING, CellReader, DecimalMark
from partition_ref.tables.axis import AXES, Parameters, checked, with_both_sizes
from partition_ref.tables.cells import NOT_FINITE, WORK_LIMIT
from partition_ref.tables.headings import Headings, Meaning, meaning_of

# NaN is no blank: it is what a failed computation prints.
_BLANK = (MISSING - {"NaN", "nan"}) | {WORK_LIMIT, NOT_FINITE, "-", "--", "---", "–", "—"}
_NOT_A_NUMBER = re.compile(r"[-+]?(?:nan|inf|infinity)|#NUM!|#DIV/0!|#VALUE!", re.IGNORECASE)
_INFINITE = re.compile(r"\+?(?:inf|infinity|∞|oo)", re.IGNORECASE)
# An exponent as programs, Fortran, print and Mathematica have it, and a percent sign.
_SCALED = re.compile(r"(.*?)(?:(?:[eEdD]|[×x*] ?10\^|\*\^)([-+−]?[0-9]{1,20}))?(%?)", re.DOTALL)


@dataclass(frozen=True)
class Claim:
    """One printed cell, and what the table itself says of its rounding, if anything."""

    line: int
    parameters: dict[str, End]
    quantity: str
    printed: Decimal
    end: Rounding | None  # If it is one end of an enclosure.
    rounding: Rounding | None


def claims_in(
    sheet: Sheet, headings: Headings, given: Parameters, quantity: str, mark: DecimalMark | None
) -> Iterator[Claim]:
    """A claim for each cell that is not blank. `quantity` is for those that name none."""
    axes = {axis: name for axis, name in headings.stubs.items() if axis in AXES}
    numbers = (
        _parts(c)[0] for name in (*headings.values, *axes.values()) for c in sheet.column(name)
    )
    read = CellReader(numbers, sheet.delimiter, mark)
    parameter = cache(lambda axis, cell: _parameter(axis, cell, read))
    across = {name: _across(sheet, name, *headings.across[name], mark) for name in headings.across}
    stubs = {axis: _filled_down(sheet.column(name)) for axis, name in axes.items()}
    for row, line in enumerate(sheet.lines):
        name, where = "", dict(given)
        try:
            for axis, name in axes.items():  # noqa: B007 (a message names the column at fault)
                where[axis] = parameter(axis, stubs[axis][row])
            meaning, rounding = Meaning(quantity), None
            if name := headings.stubs.get("quantity", ""):
                meaning = _meaning(sheet.column(name)[row])
            if name := headings.stubs.get("rounding", ""):
                rounding = _rounding(sheet.column(name)[row])
            for name, own in headings.values.items():
                if (cell := sheet.column(name)[row]) not in _BLANK:
                    what, end = own or meaning
                    parameters = with_both_sizes({**where, **across.get(name, {})})
                    yield Claim(line, parameters, what, _printed(cell, read), end, rounding)
        except InputError as error:
            raise InputError(f"{sheet.place(row, name)}: {error}", error.code) from None


def _filled_down(cells: Sequence[str]) -> list[str]:
    """A journal, like a spreadsheet with merged cells, leaves a repeated parameter blank."""
    filled = list(cells)
    for row in range(1, len(filled)):
        filled[row] = filled[row] or filled[row - 1]
    return filled


def _across(sheet: Sheet, name: str, axis: str, text: str, mark: DecimalMark | None) -> Parameters:
    with located(f"{sheet.path}, heading {shown(name)}"):
        return {axis: _parameter(axis, text, CellReader([text], sheet.delimiter, mark))}


def _parameter(axis: str, cell: str, read: CellReader) -> End:
    return checked(axis, INF if _INFINITE.fullmatch(cell) else rational(read(cell), axis))


def _meaning(cell: str) -> Meaning:
    if (meaning := meaning_of(cell)) is None:
        raise InputError(f"there is no quantity {shown(cell)}", "unknown-quantity")
    return meaning


def _rounding(cell: str) -> Rounding | None:
    if cell not in (*ROUNDINGS, "enclosure"):
        raise InputError(f"{shown(cell)} is not nearest, down, up or enclosure")
    return next((rounding for rounding in ROUNDINGS if rounding == cell), None)


def _parts(cell: str) -> tuple[str, int]:
    """A cell's digits and its power of ten, which may be far past that of any parameter."""
    match = _SCALED.fullmatch(cell)
    assert match is not None
    return match[1].strip(), int((match[2] or "0").replace("−", "-")) - 2 * len(match[3])


def _printed(cell: str, read: CellReader) -> Decimal:
    """The number with exactly the digits that the cell prints."""
    if _NOT_A_NUMBER.fullmatch(cell):
        return Decimal("NaN")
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
