"""The two ends of the real line, which are not floats."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias


@dataclass(frozen=True)
class Infinity:
    """Above every rational, or below every one. It has an order and no arithmetic.

    >>> -INF < Fraction(10) ** 400 < INF
    True
    """

    sign: int = 1

    def __lt__(self, other: End | int) -> bool:
        return self.sign < _sign_at_infinity(other)

    def __le__(self, other: End | int) -> bool:
        return self.sign <= _sign_at_infinity(other)

    def __gt__(self, other: End | int) -> bool:
        return self.sign > _sign_at_infinity(other)

    def __ge__(self, other: End | int) -> bool:
        return self.sign >= _sign_at_infinity(other)

    def __neg__(self) -> Infinity:
        return Infinity(-self.sign)

    def __repr__(self) -> str:
        return "inf" if self.sign > 0 else "-inf"


End: TypeAlias = Fraction | Infinity
INF = Infinity()


def _sign_at_infinity(other: End | int) -> int:
    if isinstance(other, Infinity):
        return other.sign
    if isinstance(other, (int, Fraction)):
        return 0
    raise TypeError(f"an infinite end is compared with rationals, not {type(other).__name__}")
