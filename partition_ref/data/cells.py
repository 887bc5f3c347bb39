"""Which values a sample may hold, and what to tell a user about the others."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.containers import is_null, is_time, plain
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import parse_number, rational
from partition_ref.limits import MAX_SAMPLE_VALUE_DIGITS

Value: TypeAlias = float | int | Decimal | Fraction

_TOO_LONG: int = 10**MAX_SAMPLE_VALUE_DIGITS


class CellFault(NamedTuple):
    """A reason why a value cannot be used: the end of a sentence about it, and the remedy."""

    reason: str
    remedy: str
    code: str = "not-a-number"
    error: type[InputError] = InputError


MISSING = CellFault(
    "which is a missing value",
    "Leave out its row (dropna, drop_nulls), or fill in each NaN or null (SimpleImputer)",
)
INFINITE = CellFault("but must be finite", "Replace it, or leave out its row", "not-finite")
TEXT = CellFault(
    "which is not a number",
    "Give unordered categories as a column of 0s and 1s each (get_dummies, to_dummies, "
    "OneHotEncoder), or leave the column out. If they have an order, number them in it, or grow "
    "the tree on an ordered Categorical of pandas, an Enum of polars or an ordered dictionary of "
    "Arrow",
)
TIME = CellFault(
    "which is a date or a duration",
    "Turn it into a number in a unit of your choice, such as days since a fixed date",
    error=InputTypeError,
)
INEXACT = CellFault(
    "which is not an exact number",
    "Each value in this argument must be a real number, or a string that spells a number",
    error=InputTypeError,
)
TOO_LONG = CellFault(
    f"past the limit of {MAX_SAMPLE_VALUE_DIGITS:,} digits in a numerator or a denominator",
    "Round it, or change its unit",
    "past-limit",
)


class UnusableCell(Exception):
    """The cell that stops a column from being read."""

    def __init__(self, fault: CellFault, row: int, cell: object) -> None:
        self.fault, self.row, self.cell = fault, row, cell

    def message(self, place: str) -> str:
        return f"{place} is {shown(self.cell)}, {self.fault.reason}. {self.fault.remedy}"


def read_cells(cells: Sequence[Any], missing: bool) -> list[Any]:
    """Each cell's exact value. A missing value becomes None if `missing` is set.

    Otherwise it is refused, but only after every cell has been checked for other faults.
    """
    values = [_value(cell, row) for row, cell in enumerate(cells)]
    if not missing:
        for row, value in enumerate(values):
            if value is None:
                raise UnusableCell(MISSING, row, cells[row])
    return values


def is_too_long(value: Value) -> bool:
    """Whether a finite value is past `MAX_SAMPLE_VALUE_DIGITS`."""
    if type(value) is Decimal:
        # The exponent and the digit count settle most cases, without the cost of forming the ratio.
        if value and abs(value.adjusted()) > MAX_SAMPLE_VALUE_DIGITS:
            return True
        if len(str(value)) + abs(value.adjusted()) < MAX_SAMPLE_VALUE_DIGITS:
            return False
    numerator, denominator = value.as_integer_ratio()
    return abs(numerator) >= _TOO_LONG or denominator >= _TOO_LONG


def _value(cell: Any, row: int) -> Value | None:
    """A float stays a float and text becomes a Decimal, since `predict` reads them differently."""
    value = plain(cell)
    try:
        number = parse_number(value) if isinstance(value, str) else value
        exact = rational(number)
    except InputError as error:
        if is_missing(value):
            return None
        otherwise = TEXT if isinstance(value, str) else TIME if is_time(value) else INEXACT
        fault = {"past-limit": TOO_LONG, "not-finite": INFINITE}.get(error.code, otherwise)
        raise UnusableCell(fault, row, cell) from None
    if is_too_long(exact):
        raise UnusableCell(TOO_LONG, row, cell)
    if isinstance(number, (float, Decimal)):
        return number
    return exact.numerator if exact.denominator == 1 else exact


def is_missing(value: object) -> bool:
    """Whether a value is a null or a NaN."""
    if isinstance(value, Decimal):
        return value.is_nan()
    return is_null(value) or (isinstance(value, (float, Real)) and bool(value != value))
