"""The hyperbola to integrate along, the trapezoid's step, and a proved bound on its error.

The error is an integral around a rectangle in (s, θ): two edges beside the path, and a cap at each
end. The proofs are in proofs_notes/15-quadratic-forms.md.
"""

import heapq
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from partition_ref.distributions.integrand import Integrand
from partition_ref.distributions.landscape import TOLERATED_BITS, UNIT, Arc, Landscape, log2_of
from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import log
from partition_ref.limits import MAX_CONTOUR_WORK

# The tilts of one edge, the path and the other edge, in twelfths. A bent path suits a drift ℓ, an
# upright one a normal shape, and a narrow one a singularity that is near and strong.
_STRIPS = ((-4, 0, 4), (0, 4, 9), (-9, -4, 0), (0, 2, 4), (-4, -2, 0), (-9, 0, 9), (-2, 0, 2))
_DAMPING = 9  # At an angle d from the path, the kernel is below 2·2**(−9d/h), as 2π/log 2 > 9.


class Path(NamedTuple):
    """The nodes are at s = 0, h, ..., last·h, where (last + ½)·h = log(end/UNIT)."""

    tilt: int
    end: int
    last: int
    extrapolated: bool  # Whether the nodes past the last are summed too.
    peak: int  # About log₂ of the greatest size of the integrand.
    error: int  # The trapezoid's error is at most 2**error.


def cheapest_path(integrand: Integrand, bits: int) -> Path:
    """A path whose error is near 2**−bits. All are explored together, the cheapest so far first."""
    landscape = Landscape(integrand)
    choices = [(strip, False) for strip in _STRIPS]
    if integrand.is_algebraic:
        choices += [(strip, True) for strip in _STRIPS if not strip[1]]
    searches = [_Strip(landscape, *choice, bits).explore() for choice in choices]
    queue = [(0.0, i) for i in range(len(searches))]
    while queue[0][0] <= MAX_CONTOUR_WORK:
        i = queue[0][1]
        progress = next(searches[i])
        if isinstance(progress, Path):
            return progress
        heapq.heapreplace(queue, (progress, i))
    raise WorkLimitError(
        f"the integral needs over {MAX_CONTOUR_WORK:,} steps: ask for fewer digits"
    )


class _Strip:
    """One choice of a path and its two edges."""

    def __init__(
        self, landscape: Landscape, twelfths: tuple[int, int, int], extrapolated: bool, bits: int
    ) -> None:
        self.landscape, self.integrand = landscape, landscape.integrand
        self.extrapolated, self.bits = extrapolated, bits
        low, self.tilt, high = (k * UNIT // 12 for k in twelfths)
        self.edges = low, high
        self.width = min(_angle(low, self.tilt), _angle(self.tilt, high))

    def explore(self) -> Iterator[float | Path]:
        """Its cost so far, again and again as more is learnt, and at last its path."""
        landscape, marks, peak = self.landscape, [UNIT], 0
        if self.extrapolated:
            peak = self.integrand.farthest + 3  # From E = 2**peak on, a series in 1/E converges.
            yield self._cost(UNIT << peak, peak)
        while True:
            end = marks[-1]
            heights = (landscape.height(Arc(end, end, edge, edge)) for edge in self.edges)
            peak = max(peak, max(heights) + log2_of(end))
            yield self._cost(end, peak)
            if self._may_end_at(end):
                break
            marks.append(end * 3 // 2 if end < 12 * UNIT else end << 1 + log2_of(end) // 8)
        arcs = [Arc(e, f, edge, edge) for edge in self.edges for e, f in pairwise(marks)]
        bounds = [bound for arc in arcs for bound in landscape.cover(arc, peak)]
        if self.extrapolated:
            # Beyond E the integrand is at most E, and falls like exp(−power·s).
            bounds += [log2_of(end) + (1 / self.integrand.power.tight_ball(16)).magnitude] * 2
            end *= 4
        peak = max(0, _log2_of_sum(bounds))
        yield self._cost(end, peak)
        yield self._path(end, peak)

    def _may_end_at(self, end: int) -> bool:
        if self.extrapolated:
            return end >= UNIT << self.integrand.farthest + 3
        if (
            end < 3 * UNIT
            or self.landscape.height(Arc(end, end, self.tilt, self.tilt)) > -self.bits
        ):
            return False
        return self.landscape.remainder(end, self.tilt) < -self.bits

    def _path(self, end: int, peak: int) -> Path:
        """The path to this end, given that the edges integrate to at most 2**peak."""
        last = self._nodes(end, peak + 2) + 1
        step = log(Ball.of(Fraction(end, UNIT), 32)).ends()[1] / (last + Fraction(1, 2))
        damping = math.floor(_DAMPING * self.width / step)
        if damping < 1:
            raise TooWide
        errors = [peak - damping]
        if not self.extrapolated:
            errors.append(self.landscape.remainder(end, self.tilt))
            errors += self._caps(end, step)
        return Path(self.tilt, end, last, self.extrapolated, peak, _log2_of_sum(errors))

    def _caps(self, end: int, step: Fraction) -> Iterator[int]:
        """Bounds for the arcs from the path's end to the edges, along which the kernel falls."""
        pending = [Arc(end, end, self.tilt, edge) for edge in self.edges]
        while pending:
            arc = pending.pop()
            near, far = (math.floor(_DAMPING * _angle(self.tilt, t) / step) for t in arc[2:])
            ends = max(map(self.landscape.height, arc.corners()[:2])) + log2_of(end)
            if ends - near > -self.bits and far - near > TOLERATED_BITS // 2:
                pending += arc.halves()
            else:
                yield from (bound - near for bound in self.landscape.cover(arc, near - self.bits))

    def _nodes(self, end: int, peak: int) -> int:
        """So many that the kernel damps the edges enough."""
        length = math.log(end) - math.log(UNIT)
        return int(length * min(self.bits + peak, 10**30) / _DAMPING / float(self.width))

    def _cost(self, end: int, peak: int) -> float:
        """In microseconds, roughly."""
        phi, more = self.integrand.rough, self.extrapolated * self.bits // 2
        bits = self.bits + more + 2 * log2_of(end)
        logarithms = (len(phi.groups) + 1) * (12 + math.sqrt(bits))
        products = (self._nodes(end, peak) + more) * (
            phi.factors + 2 * len(phi.shifts) + logarithms
        )
        return 1.5 * products * (1 + math.pow(bits / 500, 1.7))


def _angle(first: int, second: int) -> Fraction:
    """A lower bound on the difference in θ between two tilts: arctan x ≥ 3x/(3 + x²)."""
    top, bottom = abs(second - first) * UNIT, UNIT * UNIT + first * second
    return Fraction(6 * top * bottom, 3 * bottom * bottom + top * top)


def _log2_of_sum(exponents: list[int]) -> int:
    """An n with Σ 2**e ≤ 2**n."""
    floor = max(exponents) - 16
    return floor + (sum(1 << max(0, e - floor) for e in exponents) - 1).bit_length()
