"""A fast method for small A: expand the integrand of I in powers of u = cos²x.

F(u) = exp(au) sinc(B√(u(1−u))) = Σ fₙuⁿ, and I = exp(−a) Σ fₙ ∫₀^(π/2) cos^(p+2n)x dx.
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
from partition_ref.exact.special import gamma_step
from partition_ref.john.fast.generating_function import FloatEstimate, error_from_integral
from partition_ref.john.setting import Setting


@dataclass(frozen=True)
class PowerSeries:
    """A plan: how many terms, the circle of Cauchy's estimate, and the bits after the point."""

    terms: int
    radius: Fraction
    bits: int
    cost: float = 0.0  # In microseconds, roughly.

    def __post_init__(self) -> None:
        if self.terms < 1 or self.radius <= 1:
            raise TooWide

    @staticmethod
    def plan(estimate: FloatEstimate, bits: int) -> PowerSeries | None:
        """The plan for about `bits` good bits, if the series is not out of reach."""
        a, b = estimate.a, estimate.b
        tolerance = estimate.log_tolerance(bits) - math.log(2 + b)
        growth = max(a + b, 1e-200)

        def enough(n: int) -> bool:
            r = n / growth
            return n + b / 2 - a - n * math.log(r) - math.log1p(-1 / r) <= tolerance

        terms = least_enough(enough, int(1.1 * growth) + 1)
        if terms is None:
            return None
        length = bits_of(tolerance) + 4 * growth
        cost = 150 + terms * (1.6 + length / 700 + estimate.input_cost(bits_of(tolerance), length))
        return PowerSeries(terms, Fraction(terms / growth), bits_of(tolerance), cost)

    def enclose(self, setting: Setting) -> Ball:
        """John's error."""
        return error_from_integral(
            setting, lambda a, b_squared: self.integral(setting.p, a, b_squared), self.bits
        )

    def integral(self, p: int, a: Fraction, b_squared: Fraction) -> Ball:
        """I."""
        rounding = weighted_sum(p, a, b_squared, self.terms, None)
        # The factor exp(−a) takes away at least 1.44a bits of the rounding error.
        scale = max(0, self.bits + rounding.bit_length() - a.numerator * 36 // (a.denominator * 25))
        bits = self.bits + 8
        total = Ball(weighted_sum(p, a, b_squared, self.terms, scale), rounding, -scale, bits)
        last_moment = pi(bits).sqrt() / gamma_step(p + 2 * self.terms - 1, bits).scaled(1)
        damping = exp(Ball.of(-a, bits + int(a).bit_length()))
        return total.widened(self.tail(a, b_squared)) * last_moment * damping

    def tail(self, a: Fraction, b_squared: Fraction) -> Ball:
        """A bound on Σ |fₙ| over the terms left out."""
        r = Ball.of(self.radius, BOUND_BITS)
        # |F| ≤ exp(aR + B√(R(R+1))) on the circle |u| = R, so |fₙ| is at most that over Rⁿ.
        swing = (r * (r + 1) * b_squared).sqrt() if b_squared else 0
        return exp(r * a + swing - log(r) * (self.terms - 1)) / (r - 1)


def weighted_sum(p: int, a: Fraction, b_squared: Fraction, terms: int, scale: int | None) -> int:
    """Σ fₙ μₙ/μ_last in units of 2**−scale, where μₙ = ∫₀^(π/2) cos^(p+2n)x dx.

    With no scale, the result is instead a bound on that sum's rounding error: the same
    recurrence, with every sign made positive and 2 units added for each floor.
    """
    sign, slack, one = (1, 2, 0) if scale is None else (-1, 0, 1 << scale)
    d = math.lcm(a.denominator, 2 * b_squared.denominator)
    ad, bd = (
        a.numerator * d // a.denominator,
        sign * b_squared.numerator * d // (2 * b_squared.denominator),
    )
    two = 2 * sign
    f, f_before, g, total = one, 0, one, one  # gₙ is as fₙ, with cos in place of sinc.
    for n in range(1, terms):
        g_next = (ad * g + bd * (f + two * f_before)) // (n * d) + slack
        mixed = 2 * ad * (f + sign * f_before) + d * (2 * n * f + g_next + two * g)
        f, f_before, g = mixed // ((2 * n + 1) * d) + slack, f, g_next
        total += total // (p + 2 * n - 1) + slack + f
    return total
