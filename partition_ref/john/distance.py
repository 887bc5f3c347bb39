"""A squared Mahalanobis distance as a `Real`: enclosed at once, and exact only when it must be."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import Any

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Grid, Rounded
from partition_ref.john.whitening import Integers, Whitening


@dataclass(frozen=True)
class Whitened:
    """A vector of integers b, its image under a `Whitening`, and the denominator of both."""

    b: Integers
    image: Integers
    denominator: int

    def __sub__(self, other: Whitened) -> Whitened:
        def difference(ours: Integers, theirs: Integers) -> Integers:
            pairs = zip(ours, theirs, strict=True)
            return [x * other.denominator - y * self.denominator for x, y in pairs]

        b, image = difference(self.b, other.b), difference(self.image, other.image)
        return Whitened(b, image, self.denominator * other.denominator)


class SquaredDistance(Real):
    """The number `factor` · v A⁻¹ v′, for a whitened vector v. `fraction` is its exact value.

    A rounding or a comparison that a few enclosures do not settle is made on `fraction`.
    """

    _whitening: Whitening
    _vector: Whitened
    _factor: Fraction

    def __new__(cls, whitening: Whitening, vector: Whitened, factor: Fraction) -> SquaredDistance:
        factor /= vector.denominator**2
        self = cls.enclosed_by(partial(_ball, whitening, vector, factor))
        self._whitening, self._vector, self._factor = whitening, vector, factor
        if not any(vector.b):
            self.exact = Fraction(0)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        factor = self._factor * self._vector.denominator**2
        return SquaredDistance, (self._whitening, self._vector, factor)

    @cached_property
    def fraction(self) -> Fraction:
        return self._factor * self._whitening.exact(self._vector.b, self._vector.image)

    def sign(self) -> int:
        """1, or 0 for the vector 0, since A is positive definite."""
        return 1 if self.exact is None else 0

    def _balls(self, bits: int, by_places: bool = False) -> Iterator[Ball]:
        return islice(super()._balls(bits, by_places), 3)

    def _rounded(self, grid: Grid) -> Rounded:
        try:
            return super()._rounded(grid)
        except WorkLimitError:
            return Real(self.fraction)._rounded(grid)

    def _compare(self, other: object, holds: Callable[[int, int], bool]) -> bool:
        if isinstance(other, SquaredDistance):
            return holds(self._order(other), 0)
        try:
            return super()._compare(other, holds)
        except WorkLimitError:
            return Real(self.fraction)._compare(other, holds)

    def _order(self, other: SquaredDistance) -> int:
        """The sign of self − other."""
        if sign := (self.ball(64) - other.ball(64)).sign:
            return sign
        if self._mirrors(other):
            return 0
        if sign := (self.ball(512) - other.ball(512)).sign:
            return sign
        return (self.fraction > other.fraction) - (self.fraction < other.fraction)

    def _mirrors(self, other: SquaredDistance) -> bool:
        """Whether the two are equal because one vector is a multiple of the other."""
        pairs = list(zip(self._vector.b, other._vector.b, strict=False))
        s, t = max(pairs, key=lambda pair: abs(pair[0]) + abs(pair[1]))
        return (
            self._whitening is other._whitening
            and self._factor * s * s == other._factor * t * t
            and all(x * t == y * s for x, y in pairs)
        )


def _ball(whitening: Whitening, vector: Whitened, factor: Fraction, bits: int) -> Ball:
    if not any(vector.b):
        return Ball.of(0, bits)
    found = whitening.enclosures(vector.b, vector.image)
    narrow = next(x for x in found if x.radius << bits <= x.mid)
    return Ball(*narrow, bits) * factor
