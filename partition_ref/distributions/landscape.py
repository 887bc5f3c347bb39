"""Proved upper bounds on the integrand, over arcs of confocal hyperbolas and ellipses.

A point is z = cosh s · sin θ + i sinh s · cos θ. It is named by E = exp s and its tilt
τ = tan(θ/2), as whole multiples of 1/UNIT, so that z is rational. The proofs are in
proofs_notes/15-quadratic-forms.md.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from partition_ref.distributions.exponent import Exponent
from partition_ref.distributions.integrand import Integrand
from partition_ref.exact.ball import TooWide

UNIT = 12 << 20
TOLERATED_BITS = 10  # A bound may be this much too high. A tighter one costs more than it saves.


class Arc(NamedTuple):
    """A piece of a hyperbola, if its two tilts are equal, or else of an ellipse."""

    first: int
    second: int
    first_tilt: int
    second_tilt: int

    def halves(self) -> tuple["Arc", "Arc"]:
        e, f, s, t = self
        middle, tilt = math.isqrt(e * f), (s + t) // 2
        if (middle, tilt) in ((e, s), (f, t)):
            raise TooWide
        return Arc(e, middle, s, tilt), Arc(middle, f, tilt, t)

    def corners(self) -> tuple["Arc", "Arc", "Arc"]:
        """Its two ends, and itself for the meeting of their tangents. It lies in that triangle."""
        e, f, s, t = self
        return Arc(e, e, s, s), Arc(f, f, t, t), self

    def apex(self, bits: int) -> tuple[int, int]:
        """Where the tangents at the ends meet. For an arc of no length, that is its point."""
        e, f, s, t = self
        square = UNIT * UNIT
        bottom = UNIT * (e + f) * (square + s * t)
        x, y = (e * f + square) * UNIT * (s + t), (e * f - square) * (square - s * t)
        return (x << bits) // bottom, (y << bits) // bottom


class Landscape:
    """Upper bounds on log₂ |exp Φ|, at points and over arcs."""

    def __init__(self, integrand: Integrand) -> None:
        self.integrand = integrand
        self._heights: dict[Arc, int] = {}

    def exponent(self, end: int) -> Exponent:
        """Φ at a precision that gives its whole part as far out as this E."""
        return self.integrand.exponent(guard_bits(self.integrand, end))

    def height(self, arc: Arc) -> int:
        """At the arc's apex."""
        if arc not in self._heights:
            phi = self.exponent(arc.second)
            real, _, error = phi.at(*arc.apex(phi.bits), 2, 4)
            self._heights[arc] = _in_bits(((real + error) >> phi.bits) + 1)
        return self._heights[arc]

    def cover(self, arc: Arc, ceiling: int) -> Iterator[int]:
        """For each piece of the arc, a bound on log₂ ∫ |exp Φ| |dz| that is tight or low."""
        pending = [arc]
        while pending:
            arc = pending.pop()
            phi = self.exponent(arc.second)
            corners = [corner.apex(phi.bits) for corner in arc.corners()]
            bulge = phi.bulge(corners)
            if bulge is not None:
                (x, y), (u, v), _ = corners
                # The arc is monotone in both coordinates.
                length = (abs(x - u) + abs(y - v) + 4).bit_length() - phi.bits
                first, second, apex = map(self.height, arc.corners())
                bound = max(first, second, apex) + _in_bits(bulge) + length
                if bound <= ceiling or bound - length <= max(first, second) + TOLERATED_BITS:
                    yield bound
                    continue
            pending += arc.halves()

    def remainder(self, end: int, tilt: int) -> int:
        """A bound on log₂ of the integral from this point to infinity. It needs E ≥ 3."""
        point, phi = Arc(end, end, tilt, tilt), self.exponent(end)
        rise = _in_bits(phi.rise(*point.apex(phi.bits)))
        return self.height(point) + rise + self.integrand.ray_length(log2_of(end))


def guard_bits(integrand: Integrand, end: int) -> int:
    """The bits that rounding costs Φ, as far out as this E."""
    return integrand.rough.size.bit_length() + 2 * log2_of(end) + 28


def log2_of(end: int) -> int:
    """An n with E ≤ 2**n."""
    return ((end - 1) // UNIT).bit_length()


def _in_bits(nats: int) -> int:
    """At least nats/log 2."""
    return max(nats * 1442, nats * 1443) // 1000 + 1
