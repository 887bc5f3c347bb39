"""The chance of a quadrant of (U, V), by the trapezoid rule in each variable of each sector.

The proofs are in Sections 2 and 3 of proofs_notes/20-three-populations.md.
"""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from operator import mul

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi
from partition_ref.exact.elementary import arctan, exp
from partition_ref.exact.fixed_point import exponential
from partition_ref.exact.kernel import Kernel, kernel
from partition_ref.exact.planning import BOUND_BITS
from partition_ref.john.triples.heights import Sector, Span, Surface, halves_of, position
from partition_ref.john.triples.polynomial import A, B
from partition_ref.john.triples.transform import Centre
from partition_ref.limits import MAX_TRIPLE_BITS, MAX_TRIPLE_NODES

# The bend of a sector and the tilt of the wedges about it, as tangents of half angles, the widest
# wedge first. The two angles add up to less than 45°. A bend calms a phase that would run on, as
# it does where two samples are far larger than the third.
_WEDGES = [
    (Fraction(sign * bend, 100), Fraction(tilt, 100))
    for bend, tilt in [
        (0, 38),
        (0, 30),
        (0, 22),
        (0, 15),
        (25, 12),
        (18, 8),
        (0, 8),
        (11, 5),
        (7, 3),
        (0, 3),
    ]
    for sign in ((1, -1) if bend else (1,))
]


def quadrant_chance(centre: Centre, goal: int) -> Ball:
    """Pr(U and V have the signs of the centre), over M(c), to about `goal` bits after the point."""
    if goal > MAX_TRIPLE_BITS:
        raise _too_much()
    grids = [
        _Grid.cheapest(Sector(centre, *edges, Fraction(0)), goal) for edges in centre.sectors()
    ]
    if sum(len(grid.cells[0]) * grid.density**2 for grid in grids) > MAX_TRIPLE_NODES:
        raise _too_much()
    total = sum((grid.integral() for grid in grids), Ball.of(0, goal + 32))
    return total / (2 * pi(total.bits) ** 2)


def _too_much() -> WorkLimitError:
    return WorkLimitError(
        f"the integral for three populations needs over {MAX_TRIPLE_NODES:,} nodes here: ask for "
        "fewer digits, or for `pairwise_bound` and `union_bound`"
    )


@dataclass(frozen=True)
class _Grid:
    """The nodes on one sector, where |G| ≤ 2**peak in the wedges that have this tilt."""

    sector: Sector
    tilt: Fraction
    peak: int
    goal: int

    @staticmethod
    def cheapest(sector: Sector, goal: int) -> _Grid:
        best = None
        for bend, tilt in _WEDGES:
            grid = _Grid(replace(sector, bend=bend), tilt, 0, goal)
            # Past this peak, the best so far or else the next wedge would need fewer nodes.
            allowed = (best.depth * tilt // best.tilt if best else 3 * grid.depth) - grid.depth
            for tilts in (tilt, 0), (-tilt, 0), (0, tilt), (0, -tilt):
                splits = 800 if bend else 150  # A long search mostly means that a bend is needed.
                peak = Surface(grid.sector, tilts).peak(allowed, splits) if allowed > 2 else None
                if peak is None:
                    break
                grid = replace(grid, peak=max(grid.peak, peak))
            else:
                best = grid
        if best is None:
            raise WorkLimitError(
                "no bound was found for the integral for three populations, whose distances or "
                "sizes differ too much in scale here: use `pairwise_bound` and `union_bound`"
            )
        return best

    @cached_property
    def horizon(self) -> int:
        """The integrand is damped beyond 2**horizon, which moves the integral by 2**−goal."""
        variance = self.sector.centre.derivatives[1].between
        least = min(variance(edge, edge) for edge in (self.sector.u, self.sector.v))
        needed = 3 * (self.goal + 11) + 1 + math.ceil(1 / least).bit_length()
        return needed + self.peak + 32  # So that it is far beyond the nodes, even at a low goal.

    @property
    def length(self) -> int:
        """Λ: along any line of u, the weights of the damped integrand add up to at most this."""
        return self.horizon + 4

    @property
    def depth(self) -> int:
        """The bits by which the trapezoid rule must damp the wedges' edges."""
        return self.goal + self.peak + (4 * self.length**2).bit_length()

    @cached_property
    def density(self) -> int:
        """The nodes in each unit of u."""
        return math.ceil(self.depth * math.log(2) / (4 * math.pi * math.atan(self.tilt)))

    @cached_property
    def cells(self) -> tuple[list[tuple[Span, Span, int]], Ball]:
        """The unit squares that matter, each with its size in bits, and a bound on all the rest."""
        surface, kept, floor = Surface(self.sector), list[tuple[Span, Span, int]](), -self.goal - 20
        pending, parts, left_out = list[tuple[int, Span, Span]](), [(Span(), Span())], 0
        while True:
            for part in parts:
                height = min(self.peak, surface.heights(*part)[0])
                size = max(floor, height + sum(map(self._weight, part)))
                heapq.heappush(pending, (-size, *part))
                left_out += 1 << size - floor
            if left_out <= 1 << 20 or not pending:
                return kept, Ball(left_out, 0, floor, BOUND_BITS)
            lack, first, second = heapq.heappop(pending)
            left_out -= 1 << -lack - floor
            if not (parts := halves_of(first, second, 1)):
                kept.append((first, second, -lack))
            if (
                len(kept) * self.density**2 > MAX_TRIPLE_NODES
                or max(first.low, second.low) > self.horizon
            ):
                raise _too_much()

    def _weight(self, span: Span) -> int:
        """An n such that the weights of the span's nodes add up to at most 2**n."""
        bits = (math.ceil(min(span.high - span.low, self.length)) - 1).bit_length()
        return min(bits, position(Fraction(span.high), 32)[0].magnitude) if span.high <= 0 else bits

    def integral(self) -> Ball:
        """The real part of the integral over the sector."""
        cells, left_out = self.cells
        reach = Ball.of(self.length**2, BOUND_BITS).scaled(self.peak)
        angle = 2 * arctan(Ball.of(self.tilt, BOUND_BITS))
        total = Ball(0, 1, -self.goal, self.goal + self.peak + 48).widened(left_out)
        total = total.widened(4 * reach / (exp(2 * pi(BOUND_BITS) * angle * self.density) - 1))
        nodes = _Nodes(self, self.depth + 8)
        total = total.widened(reach.scaled(8 - nodes.bits))
        for first, second, size in cells:
            total += nodes.sum(int(first.low), int(second.low), self.goal + size)
        return total


class _Nodes:
    """The integrand at nodes that are rounded to this many bits, where D, E and K are exact."""

    def __init__(self, grid: _Grid, bits: int) -> None:
        self._grid, self.bits = grid, bits
        self._rows: dict[int, list[tuple[list[int], int, int]]] = {}
        unit = Fraction(1, 1 << bits)
        self._parts = grid.sector.polynomials(A * unit, B * unit)
        self._tables = [
            x.table(4, 4, is_imaginary) for x in self._parts for is_imaginary in (False, True)
        ]

    def _along(self, cell: int) -> list[tuple[list[int], int, int]]:
        """For each node in a unit of u, its powers, and its weight's square as m · 2**e."""
        if cell not in self._rows:
            density, found = self._grid.density, []
            for k in range(cell * density, (cell + 1) * density):
                a, slope = position(Fraction(k, density), self.bits + 8)
                weight, (node, error) = (slope / density) ** 2, a.fixed(-self.bits - 2)
                node = max(0, node >> 2)
                if a.magnitude > self._grid.horizon - self.bits - 1:
                    raise _too_much()
                if error >> 2 > node >> self.bits or weight.radius << self.bits > weight.mid:
                    raise TooWide
                found.append(([node**j for j in range(4)], weight.mid, weight.exponent))
            self._rows[cell] = found
        return self._rows[cell]

    def sum(self, first: int, second: int, good_bits: int) -> Ball:
        """The real part of the sum over one unit square, to about this many bits of its size."""
        p, fine = self._grid.sector.centre.triple.p, self._grid.goal + 32
        unit = kernel(max(0, good_bits) + p.bit_length() + 18)
        bits, half_turn = unit.bits, pi(unit.bits + 8).fixed(-unit.bits)[0]
        d_scale, e_scale, k_scale = (x.denominator for x in self._parts)
        ratio = Fraction(d_scale << bits, e_scale)
        (top, bottom), d_scale, k_scale = ratio.as_integer_ratio(), d_scale**2, k_scale**2
        total = radius = 0
        for b_powers, b_weight, b_twos in self._along(second):
            rows = [[sum(map(mul, row, b_powers)) for row in table] for table in self._tables]
            b_weight *= k_scale
            for a_powers, a_weight, a_twos in self._along(first):
                dx, dy, ex, ey, kx, ky = [sum(map(mul, row, a_powers)) for row in rows]
                square = dx * dx + dy * dy
                d_size, d_lost = unit.log(square, d_scale)
                k_size, k_lost = unit.log(a_weight * b_weight, kx * kx + ky * ky, a_twos + b_twos)
                square *= bottom
                real = (ex * dx + ey * dy) * top // square - p * d_size // 4 + k_size // 2
                imag = (ey * dx - ex * dy) * top // square - p * _angle(
                    dx, dy, unit, half_turn
                ) // 2
                twos = real // unit.log_two + 1
                imag -= _angle(kx, ky, unit, half_turn)
                value, _, error = exponential(real - twos * unit.log_two, imag, bits)
                lost = p * (d_lost + 18) // 4 + k_lost + 2 * abs(twos) + 16
                if lost >> bits:
                    raise TooWide
                value, error = Ball(value, error + 2 * lost, twos - bits, 2 * bits).fixed(-fine)
                total, radius = total + value, radius + error
        return Ball(total, radius, -fine, fine + self._grid.peak + 16)


def _angle(x: int, y: int, unit: Kernel, half_turn: int) -> int:
    """The angle of x + iy from about −240° to 120°, as that of D is, within 9 units."""
    if x >= 0:
        return unit.angle(x, y)
    return unit.angle(-x, -y) + (half_turn if 4 * y > -7 * x else -half_turn)
