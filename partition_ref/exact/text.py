"""Rationals as text that `rational` reads back unchanged. Nothing here rounds."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from partition_ref.exact.infinity import End, Infinity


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
