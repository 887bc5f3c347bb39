"""Polynomials in two real variables a and b, whose coefficients are complex rationals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

_Terms = defaultdict[tuple[int, int, int], int]


@dataclass(frozen=True)
class Polynomial:
    """The sum of numerator · aʲ bᵏ iⁿ over its terms (j, k, n), divided by a positive integer."""

    terms: Mapping[tuple[int, int, int], int]
    denominator: int = 1

    @staticmethod
    def of(value: Polynomial | Fraction | int) -> Polynomial:
        if isinstance(value, Polynomial):
            return value
        return Polynomial({(0, 0, 0): value.numerator}, value.denominator)

    def __add__(self, value: Polynomial | Fraction | int) -> Polynomial:
        other = Polynomial.of(value)
        common, terms = lcm(self.denominator, other.denominator), _Terms(int)
        for part in self, other:
            for key, numerator in part.terms.items():
                terms[key] += numerator * (common // part.denominator)
        return Polynomial({key: x for key, x in terms.items() if x}, common)

    def __mul__(self, value: Polynomial | Fraction | int) -> Polynomial:
        other, terms = Polynomial.of(value), _Terms(int)
        for (j, k, n), x in self.terms.items():
            for (their_j, their_k, their_n), y in other.terms.items():
                terms[j + their_j, k + their_k, n ^ their_n] += -x * y if n & their_n else x * y
        return Polynomial(
            {key: x for key, x in terms.items() if x}, self.denominator * other.denominator
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: Polynomial | Fraction | int) -> Polynomial:
        return self + other * -1

    def __rsub__(self, other: Fraction | int) -> Polynomial:
        return self * -1 + other

    def conjugate(self) -> Polynomial:
        terms = {key: -x if key[2] else x for key, x in self.terms.items()}
        return Polynomial(terms, self.denominator)

    def coefficient(self, j: int, k: int) -> Fraction:
        """The real part of the coefficient of aʲ bᵏ."""
        return Fraction(self.terms.get((j, k, 0), 0), self.denominator)

    def table(self, rows: int, columns: int, imaginary: bool = False) -> list[list[int]]:
        """The real or imaginary numerators, with a row for each power of a."""
        return [[self.terms.get((j, k, imaginary), 0) for k in range(columns)] for j in range(rows)]


A, B, IMAGINARY_UNIT = (Polynomial({key: 1}) for key in [(1, 0, 0), (0, 1, 0), (0, 0, 1)])


def turn(tilt: Fraction) -> Polynomial:
    """The complex number of size 1 whose angle is 2 arctan(tilt)."""
    return (1 - tilt**2 + 2 * tilt * IMAGINARY_UNIT) * (1 / (1 + tilt**2))
