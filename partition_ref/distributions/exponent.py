"""Φ(z) = vz²/2 + ℓz + Σ (m/(1 − az) − m − κ log(1 − az)) in fixed point, for Im z ≥ 0.

Every |a| is at most 1, and v, m and κ are not negative. Integers are in units of 2**−bits. The
proofs are in proofs_notes/15-quadratic-forms.md.
"""

from collections.abc import Sequence
from math import isqrt
from operator import add
from typing import NamedTuple

from partition_ref.distributions.small_terms import LogSeries
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import log_two, pi
from partition_ref.exact.fixed_point import Disc
from partition_ref.exact.kernel import complex_log


class ScaledTerm(NamedTuple):
    """One term of Φ."""

    a: Ball
    m: Ball
    kappa: Ball


class _Parts(NamedTuple):
    """Φ within a disc. If its small terms are many, they are taken together."""

    terms: Sequence[tuple[int, int, int]]
    """The terms that are taken one by one, each as (a, m, κ)."""
    curvature: int
    """A bound on the share of the small terms in |Φ″|."""
    groups: Sequence[tuple[int, Sequence[int], LogSeries | None]]
    """Each group's κ, its other numbers a, and the series of its small ones."""


class Exponent:
    """Φ at one precision. A group (κ, indices) stands for κ·log Π (1 − az) over those terms."""

    def __init__(
        self,
        v: Ball,
        drift: Ball,
        terms: Sequence[ScaledTerm],
        groups: Sequence[tuple[Ball, Sequence[int]]],
        bits: int,
    ) -> None:
        self.bits = bits
        self.radius = 1  # No constant is further than this from its true value.
        fixed = self._fixed
        self.v, self.drift = fixed(v), fixed(drift)
        self.pi, self.log_two = fixed(pi(bits + 8)), fixed(log_two(bits + 8))
        self.terms = [(fixed(a), fixed(m), fixed(kappa)) for a, m, kappa in terms]
        self.groups = [(fixed(k), [self.terms[j][0] for j in members]) for k, members in groups]
        self.shifts = [self.terms[j][:2] for j, (_, m, _) in enumerate(terms) if m.mid or m.radius]
        self._parts: dict[int, _Parts] = {}
        self.factors = sum(len(members) for _, members in groups)
        total = abs(self.v) + abs(self.drift) + sum(abs(m) + abs(k) for _, m, k in self.terms)
        self.size = (total >> bits) + 2 * self.factors + 4
        if any((abs(a) + self.radius) >> bits for a, _, _ in self.terms):
            raise TooWide

    def at(self, x: int, y: int, error: int, useful: int) -> Disc:
        """Φ at any point with Im z ≥ 0 that is within `error` of x + iy.

        Only so many bits after the point are `useful`, which spares the logarithms the others.
        """
        bits, one = self.bits, 1 << self.bits
        reach, blur = self._reach_and_blur(x, y, error)
        real = (self.v * ((x + y) * (x - y) >> bits + 1) + self.drift * x) >> bits
        imag = (self.v * (x * y >> bits) + self.drift * y) >> bits
        for a, m in self.shifts:
            c, d = one - (a * x >> bits), a * y >> bits
            norm = c * c + d * d
            real, imag = real + (m * c << bits) // norm - m, imag + (m * d << bits) // norm
        error = self.size * reach * blur << 18
        coarse = min(bits, useful + self.size.bit_length() + 8)
        for kappa, members, series in self._parts_within(reach).groups:
            c, d, lost = self._log_of_product(members, x, y, coarse)
            if series:
                c, d, lost = map(add, (c, d, lost), series.at(x, y))
            real, imag = real - (kappa * c >> bits), imag - (kappa * d >> bits)
            error += (((abs(kappa) + self.radius) >> bits) + 1) * lost
        return real, imag, error

    def bulge(self, corners: Sequence[tuple[int, int]]) -> int | None:
        """A whole number by which Re Φ on a polygon can pass its greatest value at a corner.

        The corners are within 2 units. None means that a singularity is too near to say.
        """
        bits, one = self.bits, 1 << self.bits
        xs, ys = zip(*corners, strict=True)
        left, right, bottom = min(xs), max(xs), min(ys)
        radius = isqrt((right - left) ** 2 + (max(ys) - bottom) ** 2) // 2 + 4
        reach, blur = self._reach_and_blur(max(-left, right), max(ys), 2)
        terms, curvature, _ = self._parts_within(reach)
        # It is radius²/2 times a bound on |Φ″| ≤ v + Σ a²(κ + 2m/|1 − az|)/|1 − az|².
        total = ((self.v + self.radius + curvature) * radius * radius >> 2 * bits + 1) + 1
        for a, m, kappa in terms:
            first, last = one - (a * left >> bits), one - (a * right >> bits)
            across = 0 if (first < 0) != (last < 0) else min(abs(first), abs(last))
            gap = isqrt(across * across + (a * bottom >> bits) ** 2) - 2 * blur
            if gap <= 0:
                return None
            span = ((abs(a) + self.radius) * radius >> bits) + 1
            weight = (kappa + self.radius) // 2 + ((m + self.radius) << bits) // gap + 2
            total += weight * span * span // (gap * gap) + 1
        return (total >> bits) + 1

    def rise(self, x: int, y: int) -> int:
        """A whole number by which the terms m/(1 − az) can rise, on the way up from x + iy."""
        bits, total = self.bits, 0
        blur = self._reach_and_blur(x, y, 2)[1]
        for a, m in self.shifts:
            c, d = (1 << bits) - (a * x >> bits), a * y >> bits
            if c < blur:
                gap = isqrt(c * c + d * d) - blur
                total += ((m + self.radius) * (blur - c) << bits) // (gap * gap) + 1
        return (total >> bits) + 1

    def _parts_within(self, reach: int) -> _Parts:
        twos = (reach.bit_length() + 1) // 2 * 2  # With powers of 4, a few discs serve every point.
        if twos not in self._parts:
            self._parts[twos] = self._divided(twos)
        return self._parts[twos]

    def _divided(self, twos: int) -> _Parts:
        """The parts for |z| ≤ 2**twos. A term is small if |az| is at most ¼ there."""
        bits, radius = self.bits, self.radius
        most = (1 << bits >> twos + 2) - radius
        fewest = bits // 2  # A series has up to so many coefficients, each as costly as a factor.
        groups: list[tuple[int, Sequence[int], LogSeries | None]] = []
        for kappa, members in self.groups:
            if len(own := [a for a in members if abs(a) <= most]) < fewest:
                groups.append((kappa, members, None))
            else:
                rest = [a for a in members if abs(a) > most]
                groups.append((kappa, rest, LogSeries(own, twos, bits)))
        small = [term for term in self.terms if abs(term[0]) <= most]
        if len(small) < fewest:
            return _Parts(self.terms, 0, groups)
        # With |1 − az| ≥ ¾, a term's share is at most a²(2κ + 5m).
        total = sum((abs(a) + radius) ** 2 * (2 * k + 5 * m + 7 * radius) for a, m, k in small)
        others = [term for term in self.terms if abs(term[0]) > most]
        return _Parts(others, (total >> 2 * bits) + 1, groups)

    def _fixed(self, value: Ball) -> int:
        mid, radius = value.fixed(-self.bits)
        self.radius = max(self.radius, radius)
        return mid

    def _reach_and_blur(self, x: int, y: int, error: int) -> tuple[int, int]:
        """A whole number above |z| + 1, and a bound on the error of each 1 − az."""
        one = 1 << self.bits
        reach = ((abs(x) + y) >> self.bits) + 3
        blur = error + self.radius * reach + 2
        # These keep each 1 − az, true or rounded, at least 2**−8 from the cut of its logarithm.
        clear = max(y, one - abs(x)) << 6 >= max(one, abs(x) + y)
        if y < 0 or not clear or blur << 9 > one:
            raise TooWide
        return reach, blur

    def _log_of_product(self, members: Sequence[int], x: int, y: int, coarse: int) -> Disc:
        """Σ log(1 − az) by one logarithm. The error is that of this step, given the factors."""
        bits, one = self.bits, 1 << self.bits
        real, imag, twos, half_turns = one, 0, 0, 0
        for a in members:
            c, d = one - (a * x >> bits), -(a * y >> bits)
            was_below = imag < 0
            real, imag = real * c - imag * d, real * d + imag * c
            # The product has crossed the negative axis if it left the half-plane of both factors.
            if was_below == (d < 0) != (imag < 0):
                half_turns += -2 if was_below else 2
            shift = (abs(real) | abs(imag)).bit_length() - bits - 2
            real, imag, twos = real >> shift, imag >> shift, twos + shift - bits
        if real < 0:
            real, imag, half_turns = -real, -imag, half_turns + (-1 if imag < 0 else 1)
        shift, spare = (real | abs(imag)).bit_length() - coarse - 1, bits - coarse
        real, imag = real >> shift, imag >> shift
        if abs(imag) >> coarse + 1:  # The floor has reached −2.
            imag += 1
        real, imag, error = complex_log(real, imag, coarse)
        twos += shift - spare
        error = (
            (error + 8 << spare) + 4 * len(members) + (abs(twos) + abs(half_turns)) * self.radius
        )
        return (real << spare) + twos * self.log_two, (imag << spare) + half_turns * self.pi, error
