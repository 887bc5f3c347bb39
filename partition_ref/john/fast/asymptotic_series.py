"""A fast method for large A or p: Watson's lemma in s = sin²x, with a proved remainder.

With κ = (p−1)/2 and λ = a + κ, I = ½ ∫₀¹ s^(−½) exp(−λs) H(s) ds, where
H(s) = exp(κs) (1−s)^κ sinc(B√(s(1−s))) = Σ hₙsⁿ. So I is near ½ √(π/λ) Σ hₙ (½)ₙ/λⁿ.
The proofs are in proofs_notes/11-john-fast-methods.md.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi
from partition_ref.exact.elementary import exp, log
from partition_ref.exact.planning import BOUND_BITS, bits_of, least_enough
from partition_ref.john.fast.generating_function import FloatEstimate, error_from_integral
from partition_ref.john.setting import Setting

_LARGEST_RADIUS = 0.9


@dataclass(frozen=True)
class AsymptoticSeries:
    """A plan: how many terms, the circle of Cauchy's estimate, and the bits after the point."""

    terms: int
    radius: Fraction
    bits: int
    cost: float = 0.0  # In microseconds, roughly.

    def __post_init__(self) -> None:
        if self.terms < 1 or not 0 < self.radius < 1:
            raise TooWide

    @staticmethod
    def plan(estimate: FloatEstimate, bits: int) -> AsymptoticSeries | None:
        """The plan for about `bits` good bits, if the series gets that far before it diverges."""
        b, kappa = estimate.b, (estimate.p - 1) / 2
        rate = estimate.a + kappa
        tolerance = estimate.log_tolerance(bits) - math.log(2 + b)

        def radius(n: int) -> float:
            """Near the R that minimises the remainder: κR² + B√R/2 ≈ n."""
            r = min(math.sqrt(n / (kappa + 1e-9)), (2 * n / (b + 1e-9)) ** 2)
            return min(_LARGEST_RADIUS, r / (1 + r) if kappa * r * r > n / 2 else r)

        def enough(n: int) -> bool:
            r = radius(n)
            size = kappa * r * r / (2 - 2 * r) + b * math.sqrt(r * (1 + r))
            return size + math.log(n + 1) + n * math.log(n / (math.e * rate * r)) <= tolerance

        terms = least_enough(enough, 1, int(rate * 0.7))
        if terms is None:
            return None
        length = bits_of(tolerance) + b * b / rate
        cost = 150 + terms * (2.6 + length * (3 + math.log2(rate) / 8) / 1500)
        cost += terms * estimate.input_cost(bits_of(tolerance), length)
        return AsymptoticSeries(terms, Fraction(radius(terms)), bits_of(tolerance), cost)

    def enclose(self, setting: Setting) -> Ball:
        """John's error."""
        return error_from_integral(
            setting, lambda a, b_squared: self.integral(setting.p, a, b_squared), self.bits
        )

    def integral(self, p: int, a: Fraction, b_squared: Fraction) -> Ball:
        """I."""
        kappa = Fraction(p - 1, 2)
        rate = a + kappa
        if not rate:
            raise TooWide
        rounding = moment_sum(kappa, rate, b_squared, self.terms, None)
        scale, bits = self.bits + rounding.bit_length(), self.bits + 8
        total = Ball(moment_sum(kappa, rate, b_squared, self.terms, scale), rounding, -scale, bits)
        remainder = self.remainder(kappa, rate, b_squared)
        return total.widened(remainder) * (pi(bits) / rate).sqrt().scaled(-1)

    def remainder(self, kappa: Fraction, rate: Fraction, b_squared: Fraction) -> Ball:
        """A bound on the error of the sum of the first N terms."""
        r = Ball.of(self.radius, BOUND_BITS)
        # |H| ≤ K = exp(κR²/(2(1−R)) + B√(R(1+R))) on the circle |s| = R < 1.
        swing = (r * (r + 1) * b_squared).sqrt() if b_squared else 0
        return watson_remainder(self.terms, exp(r * r * kappa / (2 - 2 * r) + swing), r * rate)


def watson_remainder(terms: int, size: Ball, reach: Ball) -> Ball:
    """The error after N terms of a function of this size K on the circle R. `reach` is λR."""
    # For every s ≥ 0 the Taylor polynomial is within (N+1) K (s/R)ᴺ, and (½)_N ≤ 2(N/e)ᴺ.
    return size * exp((log(terms / reach) - 1) * terms) * (2 * terms + 2)


def moment_sum(
    kappa: Fraction, rate: Fraction, b_squared: Fraction, terms: int, scale: int | None
) -> int:
    """Σ hₙ (½)ₙ/λⁿ in units of 2**−scale.

    With no scale, the result is instead a bound on that sum's rounding error: the same
    recurrence, with every sign made positive and 2 units added for each floor.
    """
    sign, slack, one = (1, 2, 0) if scale is None else (-1, 0, 1 << scale)
    # The weight (½)ₙ/λⁿ grows by the factor (2n − 1) · top/bottom at step n.
    top, bottom = rate.denominator, 2 * rate.numerator
    d = 2 * b_squared.denominator
    kd, bd, twice_kappa = int(kappa * d) * sign, b_squared.numerator, int(2 * kappa) * sign
    # The last three h and two g, all times the present weight. g is as h, with cos for sinc.
    h1, h2, h3, g1, g2, total = one, 0, 0, one, 0, one
    for n in range(1, terms):
        step = (2 * n - 1) * top
        h1, h2, h3 = (
            h1 * step // bottom + slack,
            h2 * step // bottom + slack,
            h3 * step // bottom + slack,
        )
        g1, g2 = g1 * step // bottom + slack, g2 * step // bottom + slack
        mixed = (n - 1) * d * g1 + kd * g2 + bd * (3 * h2 + sign * (h1 + 2 * h3))
        g = mixed // (n * d) + slack
        h = (2 * n * h1 + twice_kappa * h2 + g + 2 * sign * g1) // (2 * n + 1) + slack
        h1, h2, h3, g1, g2 = h, h1, h2, g, g1
        total += h
    return total
