"""Student's t on the side opposite to its noncentrality, where the usual series cancels.

With S² = χ²(ν)/ν and δ, x > 0, the tail is the mean of Φ(−δ − xS), and the density the mean of
S·φ(δ + xS). The proofs are in proofs_notes/16-noncentral-laws.md.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.constants import pi
from partition_ref.exact.elementary import exp, log
from partition_ref.exact.extrapolation import extrapolated_sum
from partition_ref.exact.guesses import bits_before_point, guessing, roughly
from partition_ref.exact.planning import BOUND_BITS
from partition_ref.exact.real import Real
from partition_ref.exact.special import log_gamma, normal_cdf
from partition_ref.exact.trapezoid import rest_after, step_and_error
from partition_ref.limits import MAX_CONTOUR_WORK


@dataclass(frozen=True, eq=False)
class OppositeTail:
    """Pr(T < −x) for T = (Z + δ)/S, or its density at −x."""

    df: Real
    shift: Real
    x: Real
    density: bool

    def enclose(self, bits: int) -> Ball:
        """To about this many bits of its size."""
        with guessing(60):
            df, shift, x = roughly(self.df), roughly(self.shift), roughly(self.x)
            power = df + self.density
            # The integrand in log S is greatest near this S.
            peak = 2 * power / (x * shift + ((x * shift) ** 2 + 4 * power * (df + x * x)).sqrt())
            depth = ((shift + x * peak) ** 2 + df * (peak * peak - 1)) / 2 - df * peak.ln()
            sizes = bits_before_point(depth + df * (abs(df.ln()) + 2))
        return self._by_trapezoid(Fraction(peak), bits, sizes)

    def _by_trapezoid(self, peak: Fraction, bits: int, sizes: int) -> Ball:
        """The rule in log S. Its integrand is positive and log-concave."""
        power = self.df + int(self.density)
        step, relative_error = step_and_error(power, bits)
        if bits * (bits / 100) ** 2.3 * (1 if self.density else 10) > MAX_CONTOUR_WORK:
            raise WorkLimitError(
                f"the integral needs over {MAX_CONTOUR_WORK:,} steps: ask for fewer digits"
            )
        fine = bits + 2 * bits.bit_length()
        total, _ = _march(self._values(peak, 0, step, fine + sizes), bits, None)
        # Up to this S, the integrand's power series is known to converge quickly.
        df, shift, x = (v.tight_ball(BOUND_BITS) for v in (self.df, self.shift, self.x))
        radius = 1 / ((df + x * x).sqrt() + x * (shift + 1))
        steps = max(0, math.ceil(log(4 * Ball.of(peak, BOUND_BITS) / radius).ends()[1] / step))
        left, finished = _march(self._values(peak, 1, -step, fine + sizes), bits, steps)
        total += left
        if not finished:
            start = Ball.of(peak, fine + sizes) * exp(Ball.of(-step * (steps + 1), fine + sizes))
            size = (
                3
                * exp(power.tight_ball(start.bits) * log(start))
                * self._normal(self.shift.tight_ball(start.bits))
            )

            def later(terms: int, precision: int) -> Iterator[Ball]:
                return islice(self._values(peak, steps + 1, -step, precision + sizes), terms)

            goal = max(8, bits + size.magnitude - total.magnitude)
            total += extrapolated_sum(later, power, Real(step), size, goal)
        half = self.df.tight_ball(fine + sizes).scaled(-1)
        total *= 2 * step * exp(half * log(half) - log_gamma(half))
        return Ball.of(total.widened(2 * relative_error * total), bits)

    def _values(self, peak: Fraction, first: int, step: Fraction, bits: int) -> Iterator[Ball]:
        """S**power · exp(−νS²/2) times Φ or φ, at S = peak·exp(n·step) from the first n on."""
        df, shift, x = (v.tight_ball(bits) for v in (self.df, self.shift, self.x))
        power, h, origin = df + int(self.density), Ball.of(step, bits), log(Ball.of(peak, bits))
        s, growth = exp(origin + h * first), exp(h)
        for n in count(first):
            yield exp(power * (origin + h * n) - (df * s * s).scaled(-1)) * self._normal(
                shift + x * s
            )
            s *= growth

    def _normal(self, z: Ball) -> Ball:
        if self.density:
            return exp(-(z * z).scaled(-1)) / (2 * pi(z.bits)).sqrt()
        return normal_cdf(-z)


def _march(values: Iterator[Ball], bits: int, most: int | None) -> tuple[Ball, bool]:
    """The sum of a log-concave sequence and True, or of its first `most` terms and False."""
    total = before = Ball(0, 0, 0, bits + 24)
    for value in islice(values, most):
        total += value
        rest = rest_after(before, value) if value.magnitude < total.magnitude - bits else None
        if rest and rest.magnitude < total.magnitude - bits:
            return total.widened(rest), True
        before = value
    return total, False
