"""The error with an estimated Σ and no cutoff, by a series for each rule.

For the linear rule it is the mean of Φ(−X), by Taylor's series for Φ. Here
X = A cos α + ζ sin t sin α ξ, where A = κ‖u‖ + ζ cos t. That series and its remainder are (2) and
(3) of proofs_notes/17-lda.md.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.constants import pi
from partition_ref.exact.numbers import rational
from partition_ref.exact.planning import BOUND_BITS, least_enough, work
from partition_ref.john.fast.generating_function import FloatEstimate
from partition_ref.john.fast.sinc_series import SincSeries
from partition_ref.john.setting import Setting
from partition_ref.lda.angles import (
    STEPS_PER_MICROSECOND,
    bits_lost,
    check_work,
    polar_moments,
    turning_law,
    turning_moments,
)
from partition_ref.lda.design import StandardForm
from partition_ref.lda.layers import Layer, Skew, cosine_layers
from partition_ref.limits import MAX_LDA_WORK


@dataclass(frozen=True)
class TurnedSeries:
    """The error of John's rule, when S has n degrees of freedom and so turns u by an angle α."""

    setting: Setting
    n: int

    def ball(self, bits: int) -> Ball:
        """The error, to about `bits` good bits. It is no smaller than when Σ is known."""
        plan = SincSeries.plan(FloatEstimate.of(self.setting), bits)
        check_work(STEPS_PER_MICROSECOND * plan.cost)
        return Ball.of(plan.enclose(self.setting, turning_law(self.setting.p, self.n)), bits)

    def cost(self, bits: int) -> float:
        """About the microseconds that they would take."""
        return SincSeries.plan(FloatEstimate.of(self.setting), bits).cost


@dataclass(frozen=True)
class ErrorSeries:
    """The linear rule's Pr(u S⁻¹ (κu + v)′ < 0), for p ≥ 2 and an S with n degrees of freedom."""

    p: int
    n: int
    form: StandardForm

    def ball(self, bits: int) -> Ball:
        """The error, to about `bits` good bits."""
        return Ball.of(self.enclose(*self.plan(bits)), bits)

    def cost(self, bits: int) -> float:
        """About the microseconds that they would take, or infinity if that is past the limit."""
        try:
            terms, fine = self.plan(bits)
        except WorkLimitError:
            return math.inf
        return work(terms**2, fine) / STEPS_PER_MICROSECOND

    def enclose(self, terms: int, bits: int) -> Ball:
        """The error, from so many powers of X at this precision. Any plan gives a true ball."""
        reach, zeta = self._reach(terms), self.form.zeta.ball(bits)
        samples = self._sample_layers(terms, reach, bits)
        turnings = cosine_layers(turning_moments(self.p, self.n, terms, bits))
        total, square = Ball.of(0, bits), zeta * zeta
        for m, sample, turning in zip(reversed(range(terms)), samples, turnings, strict=True):
            later = total * square * (2 * m + 1) / ((2 * m + 2) * (self.p - 1 + 2 * m))
            total = _sum_of_layer(m, sample.times(turning, bits), reach, bits) - later
        total = (total * reach).widened(self.remainder(terms))
        return Fraction(1, 2) - total / (2 * pi(bits)).sqrt()

    def remainder(self, terms: int) -> Ball:
        """A bound on the mean of |X|^q/(2ᴶ J! q), at J = `terms` and q = 2J + 1."""
        eta, zeta, kappa = (x.ball(BOUND_BITS) for x in self.form[:3])
        q = 2 * terms + 1
        norm = abs(kappa * eta + zeta) + abs(kappa) * (math.isqrt(self.p + q) + 1)
        return (norm**q / (math.factorial(terms) * q)).scaled(-terms)

    def _reach(self, terms: int) -> int:
        """An integer L such that the mean of |A|^q is at most L^q, for q ≤ 2 · terms."""
        eta, zeta, kappa = (x.ball(BOUND_BITS) for x in self.form[:3])
        bound = abs(kappa) * (eta + math.isqrt(self.p + 2 * terms) + 1) + zeta
        return max(1, (sum(bound.fixed(-8)) + 255) >> 8)

    def _sample_layers(self, terms: int, reach: int, bits: int) -> Iterator[Layer]:
        """The table of the means of (A/L)²ᵏ⁺¹ sin²ᵐt."""
        cosines, lengths = polar_moments(self.p, self.form.eta, terms, bits)
        eta, zeta, kappa, _ = self.form
        along, outward = zeta.ball(bits) / reach, kappa.ball(bits) / reach
        first = lengths.scaled(outward).plus(cosines.scaled(along))
        zeroth = cosines.scaled((kappa * eta + 2 * zeta).ball(bits) / reach)
        return self._skew(reach).layers(zeroth, first)

    def _skew(self, reach: int) -> Skew:
        """For the linear rule, these three numbers are rational."""
        eta, zeta, kappa, _ = self.form
        sigma = kappa * eta + 2 * zeta
        numbers = (sigma / reach) ** 2, zeta / sigma if sigma else 0, (kappa / reach) ** 2
        return Skew(self.p, *map(rational, numbers))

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

        terms = least_enough(enough, 1, math.isqrt(MAX_LDA_WORK)) or MAX_LDA_WORK
        check_work(work(terms**2, depth))
        reach = self._reach(terms)
        # The terms alternate, and are as large as those of exp(x²/2) at x = L + ζ.
        fine = depth + 2 * terms.bit_length() + 8 + _largest_term(reach + zeta, terms)
        fine += terms + max(self._skew(reach).gains(terms)).bit_length()
        start = work(20 * terms, fine + bits_lost(self.p, self.form.eta, terms))
        check_work(start + work(terms**2, fine))
        return terms, fine


def _largest_term(x: float, terms: int) -> int:
    """About how many bits the largest of the first `terms` terms of exp(x²/2) has."""
    peak = min(x * x / 2, terms)
    return int((peak * math.log(x * x / 2) - math.lgamma(peak + 1)) / math.log(2))


def _sum_of_layer(m: int, layer: Layer, reach: int, bits: int) -> Ball:
    """Σₖ (−L²)ᵏ (2m+1)(2m+3)···(2m+2k−1)/(2k+1)! times entry k, by Horner's rule."""
    total = error = 0
    square, slip = reach * reach, layer.error + 2  # Each of the two floors loses less than 1.
    for k in reversed(range(len(layer.means))):
        top, bottom = square * (2 * m + 2 * k + 1), (2 * k + 2) * (2 * k + 3)
        total = layer.means[k] - total * top // bottom
        error = slip + error * top // bottom
    return Ball(total, error, -bits, bits)
