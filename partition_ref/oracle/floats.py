"""The two binary formats that a port may work in."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from partition_ref.data.columns import nearest_double
from partition_ref.errors import InputError
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Grid


@dataclass(frozen=True)
class Floats:
    """The numbers of `bits` binary digits, from 2**finest up to just below 2**top.

    >>> SINGLE.nearest(Fraction(2**24 + 1)), SINGLE.ulp(Real(3))
    (Fraction(16777216, 1), Fraction(1, 4194304))
    """

    bits: int
    finest: int
    top: int

    @property
    def least_normal(self) -> Fraction:
        return Fraction(2) ** (self.finest + self.bits - 1)

    def nearest(self, x: Fraction | Real) -> Fraction:
        """Rounded once, with a tie to even, and as if the exponent had no upper limit."""
        if isinstance(x, Real):
            low, high = map(self.nearest, x.enclosure(25))
            return low if low == high or x < (low + high) / 2 else high
        if self is DOUBLE and math.isfinite(double := nearest_double(x)):
            return Fraction(double)  # The same result, much faster.
        steps, exponent = Grid(2, self.bits, self.finest).round(x)
        return steps * Fraction(2) ** exponent

    def ulp(self, x: Real) -> Fraction:
        """The gap between the two floats on either side of a value."""
        of_double = math.ulp(size_of(x).double(rounding="down"))
        return max(Fraction(of_double) * 2 ** (53 - self.bits), Fraction(2) ** self.finest)

    def has_room(self, x: Fraction | Real) -> bool:
        """Whether x rounds to a finite float, without overflow."""
        return bool(abs(self.nearest(x)) < 2**self.top)

    def holds_all(self, given: Any) -> bool:
        """Whether each finite number in a JSON value is exactly such a float."""
        return all(map(self._holds, set(_leaves([given]))))

    def _holds(self, leaf: object) -> bool:
        try:
            x = rational(leaf)
        except InputError:
            return True
        return self.nearest(x) == x and abs(x) < 2**self.top


def size_of(x: Real) -> Real:
    """An upper estimate of |x|, good to 25 digits, from which to read its exponent.

    Rounding x itself down would take minutes at a value such as 3000 + 10⁻²⁶⁰⁰, which occurs as a
    median.
    """
    upper = max(map(abs, x.enclosure(25)))
    return Real(upper if x.exact is not None else upper * (1 - Fraction(1, 10**90)))


def _leaves(values: Iterable[Any]) -> Iterator[object]:
    for value in values:
        if isinstance(value, (dict, list)):
            yield from _leaves(value.values() if isinstance(value, dict) else value)
        else:
            yield value


DOUBLE = Floats(53, -1074, 1024)
SINGLE = Floats(24, -149, 128)
