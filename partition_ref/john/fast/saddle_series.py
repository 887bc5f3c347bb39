"""A fast method for many digits far in the tail: Watson's lemma about the saddle of M at p = 0.

With tanh α = ζ/η and D² = η² − ζ², P is near coshᵖ⁻¹α φ(ζ)/ζ · Σ hₙ (2n − 1)!!/(−D²)ⁿ. At p = 1
this is the usual series for Φ(−ζ). The proofs are in proofs_notes/11-john-fast-methods.md.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi
from partition_ref.exact.elementary import exp, log
from partition_ref.exact.planning import BOUND_BITS, least_enough
from partition_ref.john.fast.generating_function import FloatEstimate
from partition_ref.john.setting import Setting


@dataclass(frozen=True)
class SaddleSeries:
    """A plan: how many terms, the circle of Cauchy's estimate over sinh²α, and the precision."""

    terms: int
    share: Fraction
    bits: int
    cost: float = 0.0  # In microseconds, roughly.

    def __post_init__(self) -> None:
        if self.terms < 1 or not 0 < self.share < 1:
            raise TooWide

    @staticmethod
    def plan(estimate: FloatEstimate, bits: int) -> SaddleSeries | None:
        """The plan for about `bits` good bits, if the series gets that far before it diverges."""
        a, b = estimate.a, estimate.b
        eta_squared = a + math.sqrt(max(0.0, a * a - b * b))
        zeta_squared = b * b / eta_squared if b else 0
        if zeta_squared < bits:
            return None
        # Far out, the factor for p is below its value at 0 by about this many nats.
        drift = estimate.p * zeta_squared / (eta_squared - zeta_squared)
        lost = drift * drift / zeta_squared

        def share(n: int) -> float:
            return min(0.9, (2 * n / (drift + 1e-9)) ** 2)

        def enough(n: int) -> bool:
            size = drift * (share(n) / 2 + math.sqrt(share(n))) + math.log(60 * (n + 1))
            return (
                size + n * math.log(2 * n / (math.e * share(n) * zeta_squared)) < -0.7 * bits - lost
            )

        terms = least_enough(enough, 1, int(0.45 * zeta_squared))
        if terms is None:
            return None
        fine = bits + int(3 * lost) + 2 * terms.bit_length() + 8
        cost = 100 + terms * 12 * (1 + (fine / 1500) ** 1.6)
        return SaddleSeries(terms, Fraction(share(terms)), fine, cost)

    def enclose(self, setting: Setting) -> Ball:
        """John's error."""
        q = setting.p - 1
        bits = self.bits + q.bit_length() + 24  # ζ² has up to 20 bits before the point.
        rho = Ball.of(setting.rho_squared, bits).sqrt()
        zeta_squared = Ball.of(setting.delta_squared, bits) / (1 + rho).scaled(1)
        sinh_squared = Ball.of(1 - setting.rho_squared, bits) / (rho * (1 + rho)).scaled(1)
        total = _saddle_sum(q, sinh_squared, zeta_squared, self.terms)
        rough = (Ball.of(x, BOUND_BITS) for x in (sinh_squared, zeta_squared))
        factor = exp((log(1 + sinh_squared) * q - zeta_squared).scaled(-1))
        total = total.widened(self.remainder(q, *rough))
        return total * factor / (2 * pi(bits) * zeta_squared).sqrt()

    def remainder(self, q: int, sinh_squared: Ball, zeta_squared: Ball) -> Ball:
        """A bound on the error of the sum of the first N terms."""
        radius, d_squared = sinh_squared * self.share, zeta_squared / sinh_squared
        tanh_squared = sinh_squared / (1 + sinh_squared)
        size = exp((radius.scaled(-1) + (tanh_squared * radius).sqrt()) * q) * (
            3 / (1 - self.share)
        )
        far_part = 3 * exp(-zeta_squared.scaled(-1))
        # For every s ≥ 0 the Taylor polynomial is within (N+1) K (s/R)ᴺ, and (½)_N ≤ 2(N/e)ᴺ.
        terms, reach = self.terms, (radius * d_squared).scaled(-1)
        return size * exp((log(terms / reach) - 1) * terms) * (2 * terms + 2) + far_part


def _saddle_sum(q: int, sinh_squared: Ball, zeta_squared: Ball, terms: int) -> Ball:
    """Σ hₙ (2n − 1)!!/(−D²)ⁿ. The hₙ follow from three more sequences, u, w and y."""
    sech_squared, step = 1 / (1 + sinh_squared), -sinh_squared / zeta_squared
    drift, csch_squared = sinh_squared * sech_squared * -q, 1 / sinh_squared  # −q tanh²α
    u = h = weight = total = Ball.of(1, step.bits)
    y = w = w_before = Ball.of(0, step.bits)
    for n in range(terms - 1):
        y = sech_squared * ((w + w_before) * q - y) + u * -q
        w_before, w = w, (y + w * (-2 * n)) / (2 * n + 1)
        u = (sech_squared * u * (q - 2 * n) + drift * w) / (2 * n + 2)
        h = u + w + h * csch_squared
        weight = weight * step * (2 * n + 1)
        total += h * weight
    return total
