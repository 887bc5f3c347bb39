"""The two infinities: the ends of unbounded intervals, and the values of some densities."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, cast

from partition_ref.errors import InputError


@dataclass(frozen=True, eq=False)
class Infinity:
    """Above every real number, or below every one. It converts and prints as a `Real` does.

    Its arithmetic is that of the extended real line, so INF − INF and 0 · INF raise `InputError`.

    >>> from fractions import Fraction
    >>> from partition_ref import INF
    >>> -INF < Fraction(10) ** 400 < INF == float("inf")
    True
    >>> float(INF), (1 - 2 * INF).decimal(digits=5), f"{INF:.3f}"
    (inf, Decimal('-Infinity'), 'inf')
    """

    sign: int = 1
    exact = None  # As for any `Real` that is not rational.

    def __eq__(self, other: object) -> bool:
        return other is self or self._compare(other, operator.eq)

    def __lt__(self, other: object) -> bool:
        return self._compare(other, operator.lt)

    def __le__(self, other: object) -> bool:
        return self._compare(other, operator.le)

    def __gt__(self, other: object) -> bool:
        return self._compare(other, operator.gt)

    def __ge__(self, other: object) -> bool:
        return self._compare(other, operator.ge)

    def __hash__(self) -> int:
        return hash(float(self))

    def __neg__(self) -> Infinity:
        return Infinity(-self.sign)

    def __abs__(self) -> Infinity:
        return INF

    def __add__(self, other: Any) -> Infinity:
        if not -INF <= other <= INF or other == -self:
            raise InputError(f"the sum of {self} and {other} has no value", "not-finite")
        return self

    def __sub__(self, other: Any) -> Infinity:
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> Infinity:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Infinity:
        if not (other > 0 or other < 0):
            raise InputError(f"the product of {self} and {other} has no value", "not-finite")
        return self if other > 0 else -self

    def __truediv__(self, other: Any) -> Infinity:
        if not -INF < other < INF or other == 0:
            raise InputError(f"the ratio of {self} to {other} has no value", "not-finite")
        return self.__mul__(other)

    def __rtruediv__(self, other: Any) -> Fraction:
        if not -INF < other < INF:
            raise InputError(f"the ratio of {other} to {self} has no value", "not-finite")
        return Fraction(0)

    __radd__ = __add__
    __rmul__ = __mul__

    def __float__(self) -> float:
        return self.sign * math.inf

    def double(self, rounding: str = "nearest") -> float:
        """The infinite double of this sign."""
        return float(self)

    def decimal(self, digits: int | None = None, **rounding: object) -> Decimal:
        """The infinite Decimal of this sign, whatever rounding is asked for."""
        return Decimal(repr(self))

    def mpf(self, digits: int | None = None, **rounding: object) -> Any:
        """mpmath's infinity of this sign."""
        import mpmath

        return self.sign * mpmath.inf

    def enclosure(self, digits: int | None = None, **places: object) -> tuple[Infinity, Infinity]:
        """Itself, twice."""
        return self, self

    def __round__(self, places: int | None = None) -> Decimal:
        if places is None:
            raise InputError(f"{self} has no nearest whole number", "not-finite")
        return self.decimal()

    def __repr__(self) -> str:
        return "inf" if self.sign > 0 else "-inf"

    def __format__(self, spec: str) -> str:
        return format(float(self), spec)

    def _compare(self, other: object, holds: Callable[[Any, Any], bool]) -> bool:
        if isinstance(other, (Infinity, int, Fraction)):
            return holds(self.sign, other.sign if isinstance(other, Infinity) else 0)
        if isinstance(other, str):
            return cast(bool, NotImplemented)
        return holds(float(self), other)  # Every kind of number knows the infinite floats.


INF = Infinity()
