"""Every cut at one threshold t, however its daughters share the plane xᵢ = t.

proofs_notes/02-quantile-cuts.md shows that the search misses none if the plane's mass is in atoms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, narrow, subtract
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.interval import Edge, Interval, Relation, between
from partition_ref.gordon_olshen.boxes.search import BoxSearch
from partition_ref.gordon_olshen.cuts.norm import width
from partition_ref.gordon_olshen.measures.measure import Measure, rational_mass


@dataclass
class Division:
    """A box that is not flat on the axis, to be cut at a t between its ends or at one."""

    box: Box
    axis: int
    t: Fraction
    p: Fraction
    measure: Measure
    search: BoxSearch
    is_exhaustive: bool = True
    """Whether a failure of `daughters` proves that there is no quantile cut at t."""

    def daughters(self) -> tuple[Box, Box] | None:
        """A quantile cut, the lower daughter first. The plane goes whole to one, if that works."""
        below, plane, above = self._parts("<"), self._parts("="), self._parts(">")
        w_lower, w_upper = (width(closure, self.axis, self.measure) for closure in self._closures)
        # (3.03) or (3.04) holds just when the wider daughter, if either is, has at most p H(B).
        wider = int(w_upper > w_lower)
        most = self._mass([self.box]) * (1 if w_lower == w_upper else self.p)
        # Each entry is what the two daughters must hold. The rest of the plane is still free.
        stack = [(below, above), (below, plane + above), (below + plane, above)]
        while stack:
            owned = stack.pop()
            if self._mass(owned[wider]) > most:
                continue
            lower = self._daughter(self._closures[0], *owned)
            upper = lower and self._daughter(self._closures[1], *reversed(owned))
            if not (lower and upper):
                continue
            if x := lower.common_point(upper) or self.box.point_outside(lower, upper):
                cell = BasicBox.of_sides(
                    next(side for side in sides if side.holds(x[j]))
                    for j, sides in enumerate(self._grid)
                )
            elif self._mass([heavy := (lower, upper)[wider]]) > most:
                cell = self._cell_with_mass(subtract(heavy.disjoint_pieces(), owned[wider]))
            else:
                return lower, upper
            stack += [([*owned[0], cell], owned[1]), (owned[0], [*owned[1], cell])]
        return None

    def _daughter(
        self, closure: BasicBox, own: Sequence[BasicBox], foreign: Sequence[BasicBox]
    ) -> Box | None:
        """A part of the box that meets (3.03b–d), and holds all of `own` and none of `foreign`."""
        r = {j: code for j, code in enumerate(self.box.r) if j != self.axis}
        pieces = self.search.between(own, subtract(self.box.pieces, foreign), closure, r)
        return Box(pieces[0], pieces[1:]) if pieces else None

    @cached_property
    def _closures(self) -> list[BasicBox]:
        halves = Interval.where("<=", self.t), Interval.where(">=", self.t)
        return [part for half in halves for part in narrow([self.box.closure()], self.axis, half)]

    @cached_property
    def _grid(self) -> list[list[Interval]]:
        """For each axis, the intervals whose products are the cells of the plane."""
        plane, grid = self._parts("="), []
        for j in self.box.axes:
            masses = {
                s: self._mass(narrow(plane, j, Interval.where("=", s)))
                for s in self.measure.marginal_atoms(j)
            }
            self.is_exhaustive &= sum(masses.values()) == self._mass(plane)
            marks = {between(self.box.a[j], self.box.b[j]), *(s for s in masses if masses[s])}
            ends = {end for piece in self.box.pieces for end in (piece.a[j], piece.b[j])}
            edges = sorted({edge for s in marks | ends for edge in (Edge(s, False), Edge(s, True))})
            sides = [Interval(*pair) for pair in pairwise(edges)]
            grid.append([Interval.where("=", self.t)] if j == self.axis else sides)
        return grid

    def _cell_with_mass(self, parts: list[BasicBox]) -> BasicBox:
        cell = []
        for j, sides in enumerate(self._grid):
            cell.append(next(side for side in sides if self._mass(narrow(parts, j, side))))
            parts = narrow(parts, j, cell[j])
        return BasicBox.of_sides(cell)

    def _parts(self, relation: Relation) -> list[BasicBox]:
        return narrow(self.box.disjoint_pieces(), self.axis, Interval.where(relation, self.t))

    def _mass(self, disjoint: Iterable[BasicBox | Box]) -> Fraction:
        return sum((rational_mass(self.measure(part)) for part in disjoint), Fraction(0))
