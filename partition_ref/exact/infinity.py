"""The two ends of the real line, which are not floats."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias, cast


@dataclass(frozen=True)
class Infinity:
    """Above every rational, or below every one. It has an order and no arithmetic.

    >>> -INF < Fraction(10) ** 400 < INF
    True
    """

    sign: int = 1

    def __lt__(self, other: End | int) -> bool:
        return self._compare(other, operator.lt)

    def __le__(self, other: End | int) -> bool:
        return self._compare(other, operator.le)

    def __gt__(self, other: End | int) -> bool:
        return self._compare(other, operator.gt)

    def __ge__(self, other: End | int) -> bool:
        return self._compare(other, operator.ge)

    def __neg__(self) -> Infinity:
        return Infinity(-self.sign)

    def __repr__(self) -> str:
        return "inf" if self.sign > 0 else "-inf"

    def _compare(self, other: object, holds: Callable[[int, int], bool]) -> bool:
        if isinstance(other, (Infinity, int, Fraction)):
            return holds(self.sign, other.sign if isinstance(other, Infinity) else 0)
        return cast(bool, NotImplemented)


End: TypeAlias = Fraction | Infinity
INF = Infinity()
