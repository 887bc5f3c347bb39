"""Proof that a polynomial is nowhere negative on a box, by its Bernstein coefficients.

The polynomial lies between its least and greatest coefficient, and equals the coefficient at each
corner. See proofs_notes/07-populations.md.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import comb, prod
from typing import TypeAlias

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import Point
from partition_ref.limits import MAX_DENSITY_MONOMIALS

Polynomial: TypeAlias = Mapping[tuple[int, ...], Fraction]
"""A coefficient for each tuple of exponents."""

_MOST_DENSITY_SIGN_STEPS = 200_000


@dataclass(frozen=True)
class Patch:
    """A polynomial on the box from `low` to `high`, in the Bernstein basis there."""

    low: Point
    high: Point
    degrees: tuple[int, ...]
    coefficients: Polynomial

    @staticmethod
    def of(polynomial: Polynomial, low: Point, high: Point) -> Patch:
        degrees = tuple(map(max, zip(*polynomial, strict=True)))
        if prod(degree + 1 for degree in degrees) > MAX_DENSITY_MONOMIALS:
            raise InputError(
                f"the degrees {degrees} span over {MAX_DENSITY_MONOMIALS:,} monomials", "past-limit"
            )
        for axis, n in enumerate(degrees):
            polynomial = _along(polynomial, axis, n, _power_basis(n, low[axis], high[axis]))
        return Patch(low, high, degrees, polynomial)

    def negative_corner(self) -> Point | None:
        for index in product(*(sorted({0, n}) for n in self.degrees)):
            if self.coefficients[index] < 0:
                ends = zip(index, self.low, self.high, strict=True)
                return tuple(high if i else low for i, low, high in ends)
        return None

    def halves(self, axis: int) -> tuple[Patch, Patch]:
        """De Casteljau's rule."""
        n, middle = self.degrees[axis], (self.low[axis] + self.high[axis]) / 2
        lower = _along(self.coefficients, axis, n, lambda i, j: Fraction(comb(j, i), 2**j))
        upper = _along(
            self.coefficients, axis, n, lambda i, j: Fraction(comb(n - j, n - i), 2 ** (n - j))
        )
        high, low = ((*end[:axis], middle, *end[axis + 1 :]) for end in (self.high, self.low))
        return Patch(self.low, high, self.degrees, lower), Patch(
            low, self.high, self.degrees, upper
        )


def negative_point(whole: Patch) -> Point | None:
    """A point where the polynomial is negative, or None if there is none."""
    varying = [axis for axis, degree in enumerate(whole.degrees) if degree]
    waiting, work = deque([(whole, 0)]), 0
    while waiting:
        patch, depth = waiting.popleft()
        if min(patch.coefficients.values()) >= 0:
            continue
        if corner := patch.negative_corner():
            return corner
        work += len(patch.coefficients) * (max(patch.degrees) + 1) * (1 + depth // 16)
        if work > _MOST_DENSITY_SIGN_STEPS:
            raise WorkLimitError(
                "could not prove that the density is nowhere negative: it comes too close to 0. "
                "Give it as a Mixture of simpler densities"
            )
        waiting += ((half, depth + 1) for half in patch.halves(varying[depth % len(varying)]))
    return None


def _power_basis(n: int, low: Fraction, high: Fraction) -> Callable[[int, int], Fraction]:
    """The j-th coefficient of xⁱ is the mean product of i of: j highs and n − j lows."""

    def weight(i: int, j: int) -> Fraction:
        terms = (comb(j, s) * comb(n - j, i - s) * high**s * low ** (i - s) for s in range(i + 1))
        return sum(terms, Fraction(0)) / comb(n, i)

    return weight


def _along(
    old: Polynomial, axis: int, degree: int, weight: Callable[[int, int], Fraction]
) -> Polynomial:
    """A change of basis on one axis, in which entry i adds weight(i, j) of itself to entry j."""
    rows = {i: [weight(i, j) for j in range(degree + 1)] for i in {index[axis] for index in old}}
    new: dict[tuple[int, ...], Fraction] = defaultdict(Fraction)
    for index, value in old.items():
        for j, factor in enumerate(rows[index[axis]]):
            new[(*index[:axis], j, *index[axis + 1 :])] += factor * value
    return new
