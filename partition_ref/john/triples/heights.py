"""Proved bounds on the size of the integrand over regions of a sector, bounded or not.

The proofs are in Section 4 of proofs_notes/20-three-populations.md.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from operator import mul
from typing import NamedTuple

from partition_ref.exact.ball import Ball
from partition_ref.exact.elementary import exp
from partition_ref.exact.kernel import kernel
from partition_ref.john.triples.polynomial import IMAGINARY_UNIT, A, B, Polynomial, turn
from partition_ref.john.triples.transform import Centre, Vector

UNBOUNDED = 1 << 20  # The height, in bits, of a region on which no bound was found.
_END_BITS = 16
_FARTHEST = 128  # The greatest u at which a peak is looked for.


@dataclass(frozen=True)
class Sector:
    """The points c + iω(au + bv) for a, b ≥ 0, where ω is the turn of `bend`."""

    centre: Centre
    u: Vector
    v: Vector
    bend: Fraction

    def polynomials(
        self, a: Polynomial, b: Polynomial
    ) -> tuple[Polynomial, Polynomial, Polynomial]:
        """D, E and K, such that the integrand is M(c) D^(−p/2) exp(E/D)/K."""
        (c2, c3), omega = self.centre.point, turn(self.bend)
        x, y = (
            IMAGINARY_UNIT * omega * (a * s + b * t) for s, t in zip(self.u, self.v, strict=True)
        )
        area = abs(self.u[0] * self.v[1] - self.u[1] * self.v[0])
        k = (x + c2) * (y + c3) * turn(-self.bend) * turn(-self.bend)
        return *self.centre.relative(x, y), k * ((1 if c2 * c3 > 0 else -1) / area)


class Span(NamedTuple):
    """The values of u from `low` up to `high`, where a or b is `position(u)`."""

    low: float = -math.inf
    high: float = math.inf
    splits: int = 0

    def halves(self) -> tuple[Span, Span]:
        """An infinite span gives up a part that is as long as its end is far from 0."""
        low, high, splits = self
        if low == -math.inf:
            middle = 0 if high == math.inf else high - 1
        else:
            middle = max(2, 2 * low) if high == math.inf else (low + high) / 2
        return Span(low, middle, splits + 1), Span(middle, high, splits + 1)


def halves_of(first: Span, second: Span, finest: float) -> list[tuple[Span, Span]]:
    """The region in two halves, by the span that has been split less, or none if both are fine."""
    first_is_fine, second_is_fine = (x.high - x.low <= finest for x in (first, second))
    # Far out, a finite span is refined before an infinite one is doubled again.
    turns = [
        x.splits + 99 * (x.high == math.inf and x.low >= _FARTHEST / 2) for x in (first, second)
    ]
    if not first_is_fine and (second_is_fine or turns[0] <= turns[1]):
        return [(half, second) for half in first.halves()]
    return [] if second_is_fine else [(first, half) for half in second.halves()]


@lru_cache(maxsize=4096)
def position(u: Fraction, bits: int) -> tuple[Ball, Ball]:
    """a = coth(exp(−u)) − 1, which rises from 0 to ∞, and its derivative."""
    w = exp(-Ball.of(u, bits + 2 * math.ceil(abs(u)) + 12))
    a = 2 / (exp(2 * w) - 1)
    return a, w * a * (a + 2)


class Surface:
    """G = (1 + a)(1 + b) D^(−p/2) exp(E/D)/K, on a sector or on one edge of a wedge about it.

    A `tilt` turns 1 + a about 0, so that it runs along a ray, and the spans give its size.
    """

    def __init__(
        self, sector: Sector, tilts: tuple[Fraction | int, Fraction | int] = (0, 0)
    ) -> None:
        pairs = zip((A, B), tilts, strict=True)
        first, second = (x * turn(Fraction(tilt)) if tilt else x + 1 for x, tilt in pairs)
        d, e, k = sector.polynomials(first - 1, second - 1)
        size, reach = d * d.conjugate(), first * second
        self._exponent = _Ratio(e * d.conjugate(), size)
        self._inverse_size = _Ratio(Polynomial.of(1), size)
        self._kernel = _Ratio(reach * reach.conjugate(), k * k.conjugate())
        self._p = sector.centre.triple.p
        self._unit = kernel(40 + self._p.bit_length())

    def heights(self, first: Span, second: Span) -> tuple[int, int]:
        """An n with |G| ≤ 2**n on a region, or `UNBOUNDED`; and about log₂|G| at one corner."""
        ratios = (self._exponent, self._inverse_size, self._kernel)
        bounds, corners = zip(*(ratio.greatest(first, second) for ratio in ratios), strict=True)
        return self._bits(*bounds), self._bits(*corners)

    def peak(self, allowed: int, splits: int) -> int | None:
        """An n with |G| ≤ 2**n everywhere, or None if none was found that is `allowed`."""
        pending, seen = [(-UNBOUNDED, Span(), Span())], 0
        for _ in range(splits):
            parts = halves_of(*pending[0][1:], 1 / 16)
            if not parts or -pending[0][0] <= seen + seen // 4 + 3 or seen > allowed:
                break
            if max(span.low for span in heapq.heappop(pending)[1:]) > _FARTHEST:
                return None
            for part in parts:
                height, corner = self.heights(*part)
                seen = max(seen, corner)
                heapq.heappush(pending, (-height, *part))
        return -pending[0][0] if -pending[0][0] <= min(allowed, UNBOUNDED - 1) else None

    def _bits(self, *ratios: tuple[int, int] | None) -> int:
        (exponent, inverse_size, square), unit = ratios, self._unit
        if not (exponent and inverse_size and square):
            return UNBOUNDED
        if not square[0]:
            return -UNBOUNDED
        nats = (exponent[0] << unit.bits) // exponent[1]
        nats += self._p * sum(unit.log(*inverse_size)) // 4 + sum(unit.log(*square)) // 2
        # The 1/64 covers the floors and the error in log 2, for any height that is not clipped.
        bits = (nats + (1 << unit.bits - 6)) // unit.log_two + 1
        return max(-UNBOUNDED, min(bits, UNBOUNDED))


class _Ratio:
    """The ratio of the real parts of two polynomials."""

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        keys = [*top.terms, *bottom.terms]
        self._shape = max(key[0] for key in keys) + 1, max(key[1] for key in keys) + 1
        self._tables = top.table(*self._shape), bottom.table(*self._shape)
        self._denominators = top.denominator, bottom.denominator

    def greatest(self, first: Span, second: Span) -> Iterator[tuple[int, int] | None]:
        """An upper bound on a region, and then the value at its first corner, as fractions.

        In Bernstein's basis the ratio is a weighted mean of the ratios of the coefficients.
        """
        rows, columns = _basis(*first[:2], self._shape[0]), _basis(*second[:2], self._shape[1])
        tops, bottoms = (_product(rows, _product(columns, table)) for table in self._tables)
        pairs = list(zip(chain(*tops), chain(*bottoms), strict=True))
        best = corner = pairs[0]
        is_bounded = corner[1] > 0
        for top, bottom in pairs:
            is_bounded &= bottom > 0 or (not bottom and top <= 0)
            if bottom and top * best[1] > best[0] * bottom:
                best = top, bottom
        for (top, bottom), is_known in (best, is_bounded), (corner, corner[1] > 0):
            yield (
                (top * self._denominators[1], bottom * self._denominators[0]) if is_known else None
            )


def _product(first: list[list[int]], second: list[list[int]]) -> list[list[int]]:
    """The first matrix times the transpose of the second."""
    return [[sum(map(mul, row, other)) for other in second] for row in first]


@lru_cache(maxsize=4096)
def _basis(low: float, high: float, count: int) -> list[list[int]]:
    """Column k has the coefficients of xᵏ times a positive weight, in a variable s from 0 to ∞.

    On a finite span x = (start + end·s)/(1 + s), and on an infinite one x = start + s.
    """
    one = 1 << _END_BITS
    start = 0 if low == -math.inf else max(0, _end(low, -1))
    top = start + A * (1 if high == math.inf else _end(high, 1))
    bottom = one + A * (0 if high == math.inf else one)
    columns = (
        math.prod([top] * k + [bottom] * (count - 1 - k), start=Polynomial.of(1))
        for k in range(count)
    )
    return [list(row) for row in zip(*(chain(*x.table(count, 1)) for x in columns), strict=True)]


def _end(u: float, side: int) -> int:
    middle, radius = position(Fraction(u), 32)[0].fixed(-_END_BITS)
    return middle + side * radius
