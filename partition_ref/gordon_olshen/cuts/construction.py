"""Making a quantile cut: by the construction that follows (3.05), and failing that by search."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, product

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import Infinity, Number, number_text
from partition_ref.gordon_olshen.boxes.basic_box import Region, narrow
from partition_ref.gordon_olshen.boxes.box import Box, NotABoxError, as_box, box_of_pieces
from partition_ref.gordon_olshen.boxes.interval import (
    Interval,
    Relation,
    between,
    ends_and_midpoints,
)
from partition_ref.gordon_olshen.boxes.search import BoxSearch
from partition_ref.gordon_olshen.cuts.cases import quantile_cut_cases, quantile_level
from partition_ref.gordon_olshen.cuts.division import Division
from partition_ref.gordon_olshen.measures.measure import Measure, as_measure, rational_mass

_MOST_MEDIAN_BISECTIONS = 200

_SIDES: tuple[tuple[Relation, Relation], ...] = ("<=", ">"), ("<", ">=")


class NoQuantileCutError(InputError):
    """No two boxes are a quantile cut (3.02) of this one. That takes a box with subsides.

    >>> from partition_ref import BasicBox, DiscreteMeasure
    >>> box = Box(BasicBox((0, 0), (2, 2), (1, 3)), [BasicBox((2, 0), (2, 1), (3, 3))])
    >>> quantile_cut(box, axis=0, p="3/4", measure=DiscreteMeasure({(2, 0): 1}))
    Traceback (most recent call last):
    partition_ref.gordon_olshen.cuts.construction.NoQuantileCutError: no two boxes are ...
    """

    code = "no-quantile-cut"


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


def quantile_cut(box: Region, *, axis: int, p: Number, measure: Measure) -> QuantileCut:
    """An i-th p-quantile cut of the box (3.02).

    A box that is flat on the axis is cut into itself twice (3.05). Any other is cut at its least
    median, or where that is no atom, at the first midpoint of a bisection toward it that gives
    (3.03). The tie rule: (3.03) before (3.04), then the more even masses, then ≤ before <.
    Where subsides spoil those cuts, other planes are tried, and then every other pair of daughters.
    `NoQuantileCutError` is a proof that there is none; `WorkLimitError` leaves that open.

    >>> from partition_ref import BasicBox, DiscreteMeasure
    >>> H = DiscreteMeasure({("1/4",): "1/2", ("3/4",): "1/2"})
    >>> cut = quantile_cut(BasicBox.unit_cube(1), axis=0, p="3/4", measure=H)
    >>> print(*cut.daughters, sorted(cut.cases))
    [0, 0.25] (0.25, 1] ['3.03', '3.04']
    """
    box = as_box(box)
    search = _Search(box, box.checked_axis(axis), quantile_level(p), as_measure(measure))
    return search.identity() or search.at_median() or search.anywhere()


@dataclass(frozen=True)
class _Search:
    box: Box
    axis: int
    p: Fraction
    measure: Measure

    def identity(self) -> QuantileCut | None:
        side = self.box.core.side(self.axis)
        if side.start.value < side.stop.value:
            return None
        return self._judged("=", side.member(), (self.box, self.box))

    def at_median(self) -> QuantileCut | None:
        if not self._mass(self.box):
            return None
        fallback = None
        for t in self._toward_median():
            cuts = sorted(self._cuts_at(t), key=self._preference)
            if cuts and "3.03" in cuts[0].cases:
                return cuts[0]
            fallback = cuts[0] if cuts else fallback
        return fallback

    def anywhere(self) -> QuantileCut:
        """Between two of the places tried no shape changes, nor any discrete mass or width."""
        a, b = self.box.a[self.axis], self.box.b[self.axis]
        atoms = [t for t in self.measure.marginal_atoms(self.axis) if a < t < b]
        ends = [end.value for piece in self.box.pieces for end in piece.side(self.axis)]
        places, is_discrete = ends_and_midpoints([*atoms, *ends]), self._is_discrete()
        for t in chain(places, () if is_discrete else self._beside_median()):
            for cut in self._cuts_at(t):
                return cut
        search, is_proved = BoxSearch(), is_discrete
        for t in places:
            division = Division(self.box, self.axis, t, self.p, self.measure, search)
            if daughters := division.daughters():
                plane = Interval.where("=", t)
                in_lower, in_upper = (narrow(part.pieces, self.axis, plane) for part in daughters)
                relation: Relation | None = "<=" if not in_upper else None if in_lower else "<"
                return self._judged(relation, t, daughters)
            is_proved &= division.is_exhaustive
        if not is_proved:
            raise WorkLimitError(
                "found no quantile cut, though one may exist: only a discrete measure can be "
                "searched in full. Try a larger `p`: at 1/2 the median may be irrational"
            )
        raise NoQuantileCutError(
            f"no two boxes are a quantile cut of {self.box} on axis {self.axis} with p = "
            f"{number_text(self.p)}; the remark after (3.05) that some always are is true of "
            "basic boxes"
        )

    def _toward_median(self) -> Iterator[Fraction]:
        if (atom := self._median_atom()) is not None:
            yield atom
            return
        low, high = self.box.a[self.axis], self.box.b[self.axis]
        for _ in range(_MOST_MEDIAN_BISECTIONS):
            t = between(low, high)
            if isinstance(low, Infinity) != isinstance(high, Infinity):
                # Toward an infinite end the steps must grow.
                t += abs(t) if isinstance(high, Infinity) else -abs(t)
            yield t
            low, high = (low, t) if self._excess("<=", t) >= 0 else (t, high)
        yield between(low, high).limit_denominator(2 ** (_MOST_MEDIAN_BISECTIONS // 4))

    def _beside_median(self) -> Iterator[Fraction]:
        """Where subsides spoil the cut at a median atom, the most even cuts are next to it."""
        if (atom := self._median_atom()) is not None:
            for halvings, side in product(range(_MOST_MEDIAN_BISECTIONS), (-1, 1)):
                yield atom + Fraction(side, 2**halvings)

    def _is_discrete(self) -> bool:
        """Whether the marginal on this axis is all atoms."""
        jumps = self.measure.marginal_atoms(self.axis)
        return sum(self._mass_where("=", t, self.measure.space) for t in jumps) == 1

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
