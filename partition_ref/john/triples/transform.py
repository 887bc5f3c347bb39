"""The generating function M of U = z₂ − z₁ and V = z₃ − z₁, its saddle, and the sectors about it.

M(t₂, t₃) = E exp(t₂U + t₃V) = D^(−p/2) exp(E/D), where D and E are cubic polynomials. The proofs
are in Sections 1 and 2 of proofs_notes/20-three-populations.md.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import isqrt
from typing import NamedTuple, TypeAlias

from partition_ref.exact.functions import exp, log
from partition_ref.exact.real import Real
from partition_ref.john.triples.polynomial import A, B, Polynomial

Vector: TypeAlias = tuple[Fraction, Fraction]

# In each sector two of Im t₁, Im t₂ and Im t₃ are positive, where t₁ = −t₂ − t₃.
_SECTORS = (((1, 0), (0, 1)), ((-1, 0), (-1, 1)), ((0, -1), (1, -1)))
_MOST_NEWTON_STEPS = 200


@dataclass(frozen=True)
class Triple:
    """x is from the first population. Each shrinkage is N/(N+1), and the squares are Δ₁₂², Δ₁₃²
    and Δ₂₃².
    """

    p: int
    shrinkages: tuple[Fraction, Fraction, Fraction]
    squares: tuple[Fraction, Fraction, Fraction]

    def polynomials(self, t2: Polynomial, t3: Polynomial) -> tuple[Polynomial, Polynomial]:
        """D and E."""
        g1, g2, g3 = self._gaps(t2, t3)
        u2, u3, own = self.shrinkages[1] * t2, self.shrinkages[2] * t3, 1 + 2 * (t2 + t3)
        d = own * g2 * g3 - 2 * g1 * (u2 * g3 + u3 * g2)
        e = own * (self.squares[0] * u2 * g3 + self.squares[1] * u3 * g2)
        return d, e - 2 * self.squares[2] * u2 * u3 * g1

    def is_finite_at(self, point: Vector) -> bool:
        """Whether M is finite at a real point."""
        t2, t3 = map(Polynomial.of, point)
        factors = [*self._gaps(t2, t3), self.polynomials(t2, t3)[0]]
        return all(factor.coefficient(0, 0) > 0 for factor in factors)

    def _gaps(self, t2: Polynomial, t3: Polynomial) -> list[Polynomial]:
        pairs = zip(self.shrinkages, (0 - t2 - t3, t2, t3), strict=True)
        return [1 - 2 * (1 - shrinkage) * t for shrinkage, t in pairs]


class Curvature(NamedTuple):
    """A symmetric 2 × 2 matrix."""

    first: Fraction
    mixed: Fraction
    second: Fraction

    @property
    def determinant(self) -> Fraction:
        return self.first * self.second - self.mixed**2

    def between(self, u: Vector, v: Vector) -> Fraction:
        mixed = self.mixed * (u[0] * v[1] + u[1] * v[0])
        return self.first * u[0] * v[0] + mixed + self.second * u[1] * v[1]


@dataclass(frozen=True)
class Centre:
    """A real point c at which M is finite. The contour is c + iy, for real y."""

    triple: Triple
    point: Vector

    @cached_property
    def height(self) -> Real:
        """M(c), which by Chernoff's inequality bounds the chance of c's quadrant."""
        d, exponent = self._values
        return exp(exponent - log(d) * Fraction(self.triple.p, 2))

    def relative(self, x: Polynomial, y: Polynomial) -> tuple[Polynomial, Polynomial]:
        """The D and E of M(c + (x, y))/M(c)."""
        d, e = self.triple.polynomials(x + self.point[0], y + self.point[1])
        return d * (1 / self._values[0]), (e - d * self._values[1]) * (1 / self._values[0])

    @cached_property
    def _values(self) -> tuple[Fraction, Fraction]:
        """D and E/D."""
        d, e = (
            x.coefficient(0, 0) for x in self.triple.polynomials(*map(Polynomial.of, self.point))
        )
        return d, e / d

    @cached_property
    def derivatives(self) -> tuple[Vector, Curvature, Curvature]:
        """The gradient and the curvature of log M, and the curvature of −log D."""
        d, e = (x.coefficient for x in self.relative(A, B))
        half, (da, db), (ea, eb) = (
            Fraction(self.triple.p, 2),
            (d(1, 0), d(0, 1)),
            (e(1, 0), e(0, 1)),
        )
        poles = Curvature(da * da - 2 * d(2, 0), da * db - d(1, 1), db * db - 2 * d(0, 2))
        variance = Curvature(
            2 * (e(2, 0) - ea * da) + half * poles.first,
            e(1, 1) - ea * db - eb * da + half * poles.mixed,
            2 * (e(0, 2) - eb * db) + half * poles.second,
        )
        return (ea - half * da, eb - half * db), variance, poles

    def sectors(self) -> Iterator[tuple[Vector, Vector]]:
        """The edges of sectors that fill the plane, with their mirror images. None is obtuse."""
        angle = self.derivatives[1].between
        for edges in _SECTORS:
            u, v = (self._scaled((Fraction(x), Fraction(y))) for x, y in edges)
            middle, bits = u, 4
            while min(angle(u, middle), angle(middle, v)) < 0:
                ratio = _rough_root(angle(u, u) / angle(v, v), bits)
                middle, bits = self._scaled((u[0] + ratio * v[0], u[1] + ratio * v[1])), 2 * bits
            yield from [(u, v)] if middle is u else [(u, middle), (middle, v)]

    def _scaled(self, u: Vector) -> Vector:
        """A multiple of u such that M/(t₂t₃) has no singularity at c + xu for |x| ≤ 1."""
        _, variance, poles = self.derivatives
        nearness = poles.between(u, u) + sum(
            (x / c) ** 2 for x, c in zip(u, self.point, strict=True)
        )
        scale = _rough_root(1 / max(nearness * 3 / 2, variance.between(u, u) / 2), 4)
        return u[0] * scale, u[1] * scale


def saddle(triple: Triple) -> Centre:
    """Near the least M/|t₂t₃|, in the quadrant of the least M. Any centre gives a true answer."""
    least = _descend(Centre(triple, (Fraction(0), Fraction(0))), 0)
    signs, variance = [1 if c > 0 else -1 for c in least.point], least.derivatives[1]
    push = [sign * _rough_root(1 / v, 4) for sign, v in zip(signs, variance[::2], strict=True)]
    while True:
        point = least.point[0] + push[0], least.point[1] + push[1]
        if point[0] * signs[0] > 0 and point[1] * signs[1] > 0 and triple.is_finite_at(point):
            return _descend(Centre(triple, point), 1)
        push = [x / 2 for x in push]


def _descend(centre: Centre, barrier: int) -> Centre:
    """Newton's method on log M − barrier · log|t₂t₃|, with steps halved where they overshoot."""

    def slopes(at: Centre) -> tuple[Vector, Curvature]:
        (a, b), (first, mixed, second), _ = at.derivatives
        x, y = (barrier and 1 / c for c in at.point)
        return (a - x, b - y), Curvature(first + x * x, mixed, second + y * y)

    for _ in range(_MOST_NEWTON_STEPS):
        (a, b), curve = slopes(centre)
        step = [(curve.mixed * b - curve.second * a), (curve.mixed * a - curve.first * b)]
        step = [x / curve.determinant for x in step]
        if (fall := -(a * step[0] + b * step[1])) < Fraction(1, 16):
            break
        grid = Fraction(2) ** -(_whole_bits(curve.first + curve.second) // 2 + 8)
        while True:
            x, y = (c + round(s / grid) * grid for c, s in zip(centre.point, step, strict=True))
            keeps_signs = not barrier or (x * centre.point[0] > 0 and y * centre.point[1] > 0)
            if keeps_signs and centre.triple.is_finite_at((x, y)):
                a, b = slopes(moved := Centre(centre.triple, (x, y)))[0]
                if a * step[0] + b * step[1] <= fall / 2:
                    break
            step, fall = [s / 2 for s in step], fall / 2
        centre = moved
    return centre


def _rough_root(x: Fraction, bits: int) -> Fraction:
    """A number of about this many bits that is at most √x."""
    unit = Fraction(2) ** (_whole_bits(x) // 2 - bits)
    return isqrt(x // unit**2) * unit


def _whole_bits(x: Fraction) -> int:
    return x.numerator.bit_length() - x.denominator.bit_length()
