"""Exact numbers: the one way in, whatever their type, and the way out as text. Nothing rounds."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Hashable, Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat, TypeAlias

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.infinity import INF as INF
from partition_ref.exact.infinity import Infinity as Infinity
from partition_ref.limits import MAX_NUMBER_EXPONENT, MAX_NUMBER_LENGTH

End: TypeAlias = Fraction | Infinity
"""An end of an interval, which may be infinite."""
Number: TypeAlias = int | float | str | Fraction | Decimal | Infinity | SupportsFloat
"""Text such as "0.1" or "3/4" means exactly that, and a float means its exact binary value."""
Point: TypeAlias = tuple[Fraction, ...]
"""A point, by its exact coordinates."""


# Those of Python, NumPy, mpmath, SymPy and gmpy2.
_BINARY_FLOATS = ("float", "floating", "mpf", "Float", "mpfr")
_NOT_SEQUENCES = (str, bytes, Set, Mapping)
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?0*([0-9]+))?")
_HEXADECIMAL = re.compile(
    r"([+-]?)0x(?=\.?[0-9a-f])([0-9a-f]*)\.?([0-9a-f]*)p([+-]?)0*([0-9]+)", re.IGNORECASE
)
_RATIO = re.compile(r"([+-]?[0-9]+) */ *([0-9]+)")
# Most numbers in a file are like this, and far within the limits.
_SHORT = re.compile(r"(-?[0-9]{1,200})(?:\.([0-9]{1,200})|/([1-9][0-9]{0,200}))?")
_INFINITE = re.compile(r"([+-]?)(?:inf|infinity|∞|oo)", re.IGNORECASE)


def extended(value: object, name: str = "value") -> End:
    """The exact value of a number, or an infinite end. `name` is its place, for messages.

    >>> extended("0.1"), extended("3/4"), extended("-inf")
    (Fraction(1, 10), Fraction(3, 4), -inf)
    >>> extended(0.1)
    Fraction(3602879701896397, 36028797018963968)
    """
    if type(value) is float and value - value == 0:
        return Fraction(*value.as_integer_ratio())
    if type(value) is int:
        return Fraction(value)
    if isinstance(value, str):
        if short := _SHORT.fullmatch(value):
            whole, decimals, denominator = short.groups("")
            return Fraction(int(whole + decimals), int(denominator or 10 ** len(decimals)))
        value = parse_number(value, name)
    if isinstance(value, (Fraction, Infinity)):
        return value
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return Fraction(value)
    if isinstance(value, Decimal):
        return _from_decimal(value, name)
    if (held := _content_of_array(value)) is not value:
        return extended(held, name)
    return _from_library_number(value, name)


def rational(value: object, name: str = "value") -> Fraction:
    """The exact `value` of a finite number. `name` is its place, for messages.

    Text and decimals mean what they say, and a float or an `mpf` means its binary value. Anything
    that has no exact rational value, such as `mpmath.pi` or an interval, raises `InputError`.

    >>> from partition_ref import rational
    >>> rational("0.1"), rational(0.375)
    (Fraction(1, 10), Fraction(3, 8))
    """
    exact = extended(value, name)
    if isinstance(exact, Infinity):
        raise InputError(f"{name} is {exact}, but must be finite", "not-finite")
    return exact


def integer(value: object, name: str, least: int | None = None, most: int | None = None) -> int:
    """A whole number within its range, however it is written.

    >>> integer("1e3", "n", least=1)
    1000
    """
    if type(value) is str and value.isascii() and value.isdigit() and len(value) < 100:
        whole = int(value)
    else:
        whole, below = (value if type(value) is int else rational(value, name)).as_integer_ratio()
        if below != 1:
            need = "must be a whole number"
            raise InputError(f"{name} is {shown(value)}, but {need}", "out-of-range")
    if least is not None and whole < least:
        raise InputError(f"{name} is {shown(value)}, but must be at least {least}", "out-of-range")
    if most is not None and whole > most:
        raise InputError(f"{name} is {shown(value)}, but must be at most {most:,}", "out-of-range")
    return whole


def items(values: object, name: str) -> list[Any]:
    """The members of an ordered collection. Text is one value, so it is refused here."""
    if isinstance(values, (list, tuple)):
        return list(values)
    # A data frame would give the names of its columns, and an array of no axes is one value.
    is_misread = hasattr(type(values), "columns") or getattr(values, "ndim", 1) == 0
    if is_misread or isinstance(values, _NOT_SEQUENCES) or not isinstance(values, Iterable):
        raise InputTypeError(f"{name} is {shown(values)}, but must be a sequence")
    return list(values)


def point(values: object, name: str = "point", dimension: int | None = None) -> Point:
    """A vector of finite coordinates, with `dimension` of them if that is given."""
    coordinates = items(values, name)
    if dimension is not None and len(coordinates) != dimension:
        raise InputError(
            f"{name} has {len(coordinates)} coordinates, but must have {dimension}",
            "dimension-mismatch",
        )
    return tuple(rational(x, f"{name}[{i}]") for i, x in enumerate(coordinates))


def parse_number(text: str, name: str = "value") -> Decimal | End:
    """Read a decimal, a ratio, a hexadecimal float or an infinity.

    A decimal stays one, as it is small and sorts fast.

    >>> parse_number("0.75"), parse_number("0x1.8p-1")
    (Decimal('0.75'), Fraction(3, 4))
    """
    text = text.strip().replace("−", "-")
    if len(text) > MAX_NUMBER_LENGTH:
        raise _past_limit(name, text, f"{MAX_NUMBER_LENGTH:,} characters")
    if match := _DECIMAL.fullmatch(text):
        exponent = match[1] or "0"
        if len(exponent) > len(str(MAX_NUMBER_EXPONENT)) or int(exponent) > MAX_NUMBER_EXPONENT:
            raise _past_limit(name, text)
        return Decimal(text)
    if match := _RATIO.fullmatch(text):
        # Through Decimal, because int() refuses over 4,300 digits.
        numerator, denominator = (int(Decimal(part)) for part in match.groups())
        if denominator:
            return Fraction(numerator, denominator)
    if match := _HEXADECIMAL.fullmatch(text):
        sign, whole, part, exponent_sign, exponent = match.groups()
        if len(exponent) > len(str(MAX_NUMBER_EXPONENT)) or int(exponent) > MAX_NUMBER_EXPONENT:
            raise _past_limit(name, text)
        power = int(exponent_sign + exponent) - 4 * len(part)
        return int(sign + whole + part, 16) * Fraction(2) ** power
    if match := _INFINITE.fullmatch(text):
        return -INF if match[1] == "-" else INF
    raise _not_a_number(name, text)


def _from_decimal(value: Decimal, name: str) -> End:
    if value.is_nan():
        raise _not_a_number(name, value)
    if value.is_infinite():
        return -INF if value.is_signed() else INF
    if len(value.as_tuple().digits) > MAX_NUMBER_LENGTH:
        raise _past_limit(name, value, f"{MAX_NUMBER_LENGTH:,} digits")
    if abs(value.adjusted()) > MAX_NUMBER_EXPONENT:
        raise _past_limit(name, value)
    return Fraction(value)


def _content_of_array(value: Any) -> object:
    """The one number in an array of no axes. Any other value is returned as it is."""
    is_array = hasattr(value, "__array_interface__") and not isinstance(value, Hashable)
    return value[()] if is_array and value.ndim == 0 else value


def _from_library_number(value: Any, name: str) -> End:
    """The numbers of NumPy, SymPy and mpmath, and an exact `Real`, known without importing them."""
    numpy_kind = getattr(getattr(value, "dtype", None), "kind", None)
    # NumPy counts a duration among the integers, though its value depends on its unit.
    if isinstance(value, numbers.Rational) and numpy_kind != "m":
        return Fraction(int(value.numerator), int(value.denominator))
    if numpy_kind == "b" and isinstance(value, Hashable):  # A scalar, and not an array.
        return Fraction(bool(value))
    if isinstance(exact := getattr(value, "exact", None), Fraction):
        return exact
    if _is_binary_float(value) or getattr(value, "is_infinite", False) is True:
        if value != value:
            raise _not_a_number(name, value)
        if value in (math.inf, -math.inf):
            return INF if value > 0 else -INF
    if not _is_binary_float(value):
        raise InputTypeError(
            f"{name} is {shown(value)}, which is not an exact number", "not-a-number"
        )
    if hasattr(value, "_mpf_"):
        return _from_mpf(value, name)
    return Fraction(*map(int, value.as_integer_ratio()))


def _is_binary_float(value: object) -> bool:
    """Known by type: a constant such as mpmath.pi has a float's methods, but they round it."""
    is_named_so = any(kind.__name__ in _BINARY_FLOATS for kind in type(value).__mro__)
    return is_named_so and (hasattr(value, "_mpf_") or hasattr(value, "as_integer_ratio"))


def _from_mpf(value: Any, name: str) -> Fraction:
    negative, mantissa, exponent, bits = value._mpf_
    if 3 * abs(exponent + bits) > 10 * MAX_NUMBER_EXPONENT:
        raise _past_limit(name, "an mpf")
    return (-int(mantissa) if negative else int(mantissa)) * Fraction(2) ** int(exponent)


def _not_a_number(name: str, value: object) -> InputError:
    return InputError(f"{name} is {shown(value)}, which is not a number", "not-a-number")


def _past_limit(
    name: str, value: object, limit: str = f"an exponent of ±{MAX_NUMBER_EXPONENT:,}"
) -> InputError:
    return InputError(f"{name} is {shown(value)}, past the limit of {limit}", "past-limit")


def fraction_text(value: End | int) -> str:
    """A number as a ratio in lowest terms: the form that JSON files hold.

    >>> fraction_text(Fraction(-7, 3)), fraction_text(Fraction(4))
    ('-7/3', '4')
    """
    if isinstance(value, Infinity):
        return repr(value)
    # Through Decimal, because str() refuses an int of over 4,300 digits.
    numerator = str(Decimal(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator)}"


def number_text(value: End | int) -> str:
    """A number as a decimal if it has a finite one, else as a ratio: the form for people.

    >>> number_text(Fraction(7, 4)), number_text(Fraction(1, 3))
    ('1.75', '1/3')
    """
    if isinstance(value, Infinity) or value.denominator == 1:
        return fraction_text(value)
    places = value.denominator.bit_length()
    scaled = Fraction(value) * 10**places
    if scaled.denominator != 1:
        return fraction_text(value)
    sign, digits, _ = Decimal(scaled.numerator).as_tuple()
    return f"{Decimal((sign, digits, -places)):f}".rstrip("0")


def point_text(coordinates: Iterable[End | int]) -> str:
    """A vector, in round brackets."""
    return f"({', '.join(map(number_text, coordinates))})"


def printable(text: object) -> str:
    r"""A user's name or label with its control characters spelled out, fit for a terminal.

    >>> print(printable("two\nlines"))
    two\nlines
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))
