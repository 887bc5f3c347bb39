"""The construction of a quantile cut that follows (3.05): cut the box at its median.

It always succeeds on a basic box of positive mass, unless p = ½ and the median is irrational.
"""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.exact.numbers import Infinity
from partition_ref.gordon_olshen.boxes.basic_box import Region, narrow
from partition_ref.gordon_olshen.boxes.box import Box, NotABoxError, box_of_pieces
from partition_ref.gordon_olshen.boxes.interval import (
    Interval,
    Relation,
    between,
)
from partition_ref.gordon_olshen.cuts.cases import quantile_cut_cases
from partition_ref.gordon_olshen.measures.measure import Measure, rational_mass

MOST_MEDIAN_BISECTIONS = 200

_SIDES: tuple[tuple[Relation, Relation], ...] = ("<=", ">"), ("<", ">=")


@dataclass(frozen=True)
class QuantileCut:
    """The lower daughter is the part of the box where `x[axis] relation threshold`.

    `relation` is None if each daughter has some of the plane `x[axis] = threshold`.
    """

    axis: int
    relation: Relation | None
    threshold: Fraction
    daughters: tuple[Box, Box]
    cases: frozenset[str]


@dataclass(frozen=True)
class Construction:
    """The cuts of one box on one axis. Each method gives None where its way finds no cut."""

    box: Box
    axis: int
    p: Fraction
    measure: Measure

    def identity(self) -> QuantileCut | None:
        """A box that is flat on the axis is cut into itself twice (3.05)."""
        side = self.box.core.side(self.axis)
        if side.start.value < side.stop.value:
            return None
        return self._judged("=", side.member(), (self.box, self.box))

    def at_median(self) -> QuantileCut | None:
        """A balanced cut (3.03) near the median, or else a cut (3.04) at an atom there."""
        if not self._mass(self.box):
            return None
        fallback = None
        for t in self._toward_median():
            cuts = sorted(self._cuts_at(t), key=self._preference)
            if cuts and "3.03" in cuts[0].cases:
                return cuts[0]
            fallback = cuts[0] if cuts else fallback
        return fallback

    def _toward_median(self) -> Iterator[Fraction]:
        if (atom := self._median_atom()) is not None:
            yield atom
            return
        low, high = self.box.a[self.axis], self.box.b[self.axis]
        for _ in range(MOST_MEDIAN_BISECTIONS):
            t = between(low, high)
            if isinstance(low, Infinity) != isinstance(high, Infinity):
                # Toward an infinite end the steps must grow.
                t += abs(t) if isinstance(high, Infinity) else -abs(t)
            yield t
            low, high = (low, t) if self._excess("<=", t) >= 0 else (t, high)
        yield between(low, high).limit_denominator(2 ** (MOST_MEDIAN_BISECTIONS // 4))

    def _median_atom(self) -> Fraction | None:
        atoms = self.measure.marginal_atoms(self.axis)
        first = bisect_left(atoms, True, key=lambda t: self._excess("<=", t) >= 0)
        return next((t for t in atoms[first : first + 1] if self._excess("<", t) <= 0), None)

    def _cuts_at(self, t: Fraction) -> Iterator[QuantileCut]:
        """The quantile cuts that a plane makes when each piece is cut on its own."""
        for below, above in _SIDES:
            halves = Interval.where(below, t), Interval.where(above, t)
            lower, upper = (narrow(self.box.pieces, self.axis, half) for half in halves)
            if lower and upper:
                with suppress(NotABoxError):
                    cut = self._judged(below, t, (box_of_pieces(lower), box_of_pieces(upper)))
                    if cut.cases:
                        yield cut

    def _judged(self, relation: Relation | None, t: Fraction, two: tuple[Box, Box]) -> QuantileCut:
        cases = quantile_cut_cases(self.box, *two, axis=self.axis, p=self.p, measure=self.measure)
        return QuantileCut(self.axis, relation, t, two, cases)

    def _preference(self, cut: QuantileCut) -> tuple[bool, Fraction]:
        lower, upper = map(self._mass, cut.daughters)
        return "3.03" not in cut.cases, abs(lower - upper)

    def _excess(self, relation: Relation, t: Fraction) -> Fraction:
        """How much more of the box's mass is on the lower side of a plane than on the upper."""
        return 2 * self._mass_where(relation, t, self.box) - self._mass(self.box)

    def _mass_where(self, relation: Relation, t: Fraction, region: Region) -> Fraction:
        parts = narrow(region.disjoint_pieces(), self.axis, Interval.where(relation, t))
        return sum(map(self._mass, parts), Fraction(0))

    def _mass(self, region: Region) -> Fraction:
        return rational_mass(self.measure(region))
