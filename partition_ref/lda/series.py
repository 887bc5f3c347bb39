"""The error with an estimated Σ and no cutoff: the mean of Φ(−X), by Taylor's series for Φ.

X = A cos α + ζ sin t sin α ξ, where A = κ‖u‖ + ζ cos t. The series and its remainder are Section 3
of proofs_notes/17-lda.md, and the rounding errors are Section 5.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise
from operator import mul, sub

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.elementary import pi
from partition_ref.exact.planning import BOUND_BITS, least_enough, work
from partition_ref.lda.angles import bits_lost, polar_moments, turning_moments
from partition_ref.lda.design import StandardForm
from partition_ref.limits import MAX_LDA_WORK

# Numbers of size at most 1 in units of 2**−bits, and a bound on the error of each.
Layer = tuple[list[int], int]


@dataclass(frozen=True)
class Series:
    """Pr(u S⁻¹ (κu + v)′ < 0) in p ≥ 2 dimensions, where S has n degrees of freedom."""

    p: int
    n: int
    form: StandardForm

    @property
    def is_skewed(self) -> bool:
        return self.form.kappa.exact != 0

    def ball(self, bits: int) -> Ball:
        """The error, to about `bits` good bits."""
        return Ball.of(self.enclose(*self.plan(bits)), bits)

    def enclose(self, terms: int, bits: int) -> Ball:
        """The error, from so many powers of X at this precision. Any plan gives a true ball."""
        reach, zeta = self._reach(terms), self.form.zeta.ball(bits)
        total, weight, step = Ball.of(0, bits), Ball.of(reach, bits), zeta * zeta
        layers = zip(
            self._sample_layers(terms, reach, bits), self._turning_layers(terms, bits), strict=True
        )
        for m, (sample, turning) in enumerate(layers):
            total += weight * _sum_of_layer(m, sample, turning, reach, bits)
            weight = weight * step * -(2 * m + 1) / ((2 * m + 2) * (self.p - 1 + 2 * m))
        return Fraction(1, 2) - total.widened(self.remainder(terms)) / (2 * pi(bits)).sqrt()

    def remainder(self, terms: int) -> Ball:
        """A bound on the mean of |X|^q/(2ᴶ J! q), at J = `terms` and q = 2J + 1."""
        eta, zeta, kappa = (x.ball(BOUND_BITS) for x in self.form[:3])
        q = 2 * terms + 1
        norm = abs(kappa * eta + zeta) + abs(kappa) * (math.isqrt(self.p + q) + 1)
        return (norm**q / (math.factorial(terms) * q)).scaled(-terms)

    def _reach(self, terms: int) -> int:
        """An integer L such that the mean of (|κ|‖u‖ + ζ)^q is at most L^q, for q ≤ 2 · terms."""
        eta, zeta, kappa = (x.ball(BOUND_BITS) for x in self.form[:3])
        bound = abs(kappa) * (eta + math.isqrt(self.p + 2 * terms) + 1) + zeta
        return max(1, sum(bound.fixed(-8)) + 255 >> 8)

    def _turning_layers(self, terms: int, bits: int) -> Iterator[Layer]:
        """For m = 0, 1, …: the means of cos²ᵏ⁺¹α sin²ᵐα, with k + m below `terms`."""
        (means,), error = _fixed([turning_moments(self.p, self.n, terms, bits)], bits)
        while means:
            yield means, error
            means, error = list(map(sub, means, means[1:])), 2 * error  # sin² = 1 − cos²

    def _sample_layers(self, terms: int, reach: int, bits: int) -> Iterator[Layer]:
        """For m = 0, 1, …: the means of (A/L)²ᵏ⁺¹ sin²ᵐt, by the binomial theorem."""
        rows, error = _fixed(self._mixed_moments(terms, reach, bits), bits)
        ratio, powers = self.form.zeta.ball(bits) / reach, [Ball.of(1, bits)]
        for _ in range(2 * terms - 1):
            powers.append(powers[-1] * ratio)
        binomials = [
            [powers[2 * k + 1 - i] * math.comb(2 * k + 1, i) for i in range(len(row))]
            for k, row in enumerate(rows)
        ]
        weights, weight_error = _fixed(binomials, bits)
        gain = (max(sum(map(abs, row)) for row in weights) >> bits) + 1
        while rows:
            means = [sum(map(mul, *pair)) >> bits for pair in zip(weights, rows, strict=False)]
            yield means, gain * error + len(rows[-1]) * weight_error + 1
            rows, error = [list(map(sub, *pair)) for pair in pairwise(rows)], 2 * error

    def _mixed_moments(self, terms: int, reach: int, bits: int) -> list[list[Ball]]:
        """Row k has the means of (κ‖u‖/L)ⁱ cos²ᵏ⁺¹⁻ⁱt for i = 0 to 2k + 1; at κ = 0, only i = 0."""
        cosines, lengths = polar_moments(self.p, self.form.eta, terms, bits)
        if not self.is_skewed:
            return [[mean] for mean in cosines]
        ratio = self.form.kappa.ball(bits) / reach
        drift, spread = ratio * self.form.eta.ball(bits), ratio * ratio
        rows: list[list[Ball]] = []
        for k in range(terms):
            row = [cosines[k], ratio * lengths[k]]
            for i in range(2 * k):
                row.append(drift * row[-1] + spread * rows[-1][i] * (self.p + i))
            rows.append(row)
        return rows

    def plan(self, bits: int) -> tuple[int, int]:
        """The terms and the precision for `bits` good bits."""
        eta, zeta, kappa = (x.estimate() for x in self.form[:3])
        centre = abs(kappa * eta + zeta)
        # The error is seldom far below Φ(−‖κu + ζe‖), and Φ(−x) is about 2**(−0.72x²).
        depth = bits + 8 + int(0.73 * (centre + abs(kappa) * math.sqrt(self.p)) ** 2)

        def enough(terms: int) -> bool:
            norm = max(1e-9, centre + abs(kappa) * (math.sqrt(self.p + 2 * terms + 1) + 1))
            size = (2 * terms + 1) * math.log2(norm) - math.lgamma(terms + 1) / math.log(2)
            return size - terms < -depth

        if terms := least_enough(enough, 1, math.isqrt(MAX_LDA_WORK)):
            # The terms alternate, and their sizes add up to about exp(x²/2) at this x.
            cancelled = int(0.73 * (self._reach(terms) + 1.42 * zeta) ** 2)
            fine = depth + cancelled + 2 * terms.bit_length() + 8 + 2 * terms * self.is_skewed
            products = terms**3 // 3 if self.is_skewed else terms**2
            start = work(20 * terms, fine + bits_lost(self.p, self.form.eta, terms))
            if work(products, fine) + start <= MAX_LDA_WORK:
                return terms, fine
        raise WorkLimitError(
            "the series for an estimated Σ is past its work limit here: "
            "ask for fewer digits, or `simulate`"
        )


def _fixed(rows: list[list[Ball]], bits: int) -> tuple[list[list[int]], int]:
    """The midpoints in units of 2**−bits, and the largest radius."""
    pairs = [[ball.fixed(-bits) for ball in row] for row in rows]
    return [[mid for mid, _ in row] for row in pairs], max(radius for _, radius in chain(*pairs))


def _sum_of_layer(m: int, sample: Layer, turning: Layer, reach: int, bits: int) -> Ball:
    """Σₖ (−L²)ᵏ (2m+1)(2m+3)···(2m+2k−1)/(2k+1)! · sample[k] · turning[k], by Horner's rule."""
    (first, r), (second, s) = sample, turning
    # A product errs by at most r + s + rs, and each of the four floors loses less than 1.
    slip, square = r + s + (r * s >> bits) + 4, reach * reach
    total = error = 0
    for k in reversed(range(len(first))):
        top, bottom = square * (2 * m + 2 * k + 1), (2 * k + 2) * (2 * k + 3)
        total = (first[k] * second[k] >> bits) - total * top // bottom
        error = slip + error * top // bottom
    return Ball(total, error, -bits, bits)
