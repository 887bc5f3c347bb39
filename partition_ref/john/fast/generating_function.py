"""M(t), the moment generating function of u·v, and the real integral for P that comes of it.

M(t) = (1 − t²)^(−p/2) exp((At²/2 + Bt)/(1 − t²)), with A = η² + ζ² and B = ηζ. With a = A/2,
P = ½ − (B/π) I, where I = ∫₀^(π/2) cosᵖx · exp(−a sin²x) · sinc(B sin x cos x) dx.
The fast methods rest on these, which are derived in proofs_notes/11-john-fast-methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi
from partition_ref.exact.elementary import exp
from partition_ref.john.setting import HALF, Setting


def generating_function(setting: Setting, t: Fraction, bits: int) -> Ball:
    """M(t) for a real t with |t| < 1."""
    fine = bits + setting.p.bit_length() + 24  # The exponent has up to 20 bits before the point.
    a = Ball.of(setting.sum_of_squares, fine).scaled(-1)
    b = Ball.of(setting.product_of_squares, fine).sqrt()
    point = Ball.of(t, fine)
    gap = 1 - point * point
    if gap.sign <= 0:
        raise TooWide
    return Ball.of(exp((a * point + b) * point / gap) / (gap**setting.p).sqrt(), bits)


def error_from_integral(
    setting: Setting, integral: Callable[[Fraction, Fraction], Ball], bits: int
) -> Ball:
    """P, from a function that encloses I given a and B², to about `bits` bits after the point."""
    exact = (setting.sum_of_squares / 2, setting.product_of_squares)
    short = tuple(_shortened(value, bits) for value in exact)
    value = integral(*short)
    if short != exact:
        # |∂I/∂a| ≤ π/4 and |∂I/∂B²| ≤ π/48, so the two changes move I by less than 2**−bits.
        value = value.widened(Ball(1, 0, -bits, bits))
    return HALF - Ball.of(exact[1], value.bits).sqrt() * value / pi(value.bits)


def _shortened(value: Fraction, bits: int) -> Fraction:
    """The value, cut to `bits` bits after the point if its denominator is longer."""
    if value.denominator.bit_length() <= bits:
        return value
    return Fraction((value.numerator << bits) // value.denominator, 1 << bits)


@dataclass(frozen=True)
class FloatEstimate:
    """log M in floating point. It plans the work, and no enclosure depends on its being right."""

    p: float
    a: float  # A/2
    b: float  # B
    saddle: float  # Where M is least.
    input_bits: int  # The length of the denominator of B².

    @staticmethod
    def of(setting: Setting) -> FloatEstimate:
        p, a = float(setting.p), float(setting.sum_of_squares) / 2
        b = math.sqrt(setting.product_of_squares)
        t = -b / (2 * a + p)
        for _ in range(5):  # Newton's method on (1 − t²)² times the slope of log M.
            t -= (b + t * (2 * a + p + t * (b - p * t))) / (2 * a + p + t * (2 * b - 3 * p * t))
        return FloatEstimate(p, a, b, t, setting.product_of_squares.denominator.bit_length())

    def log(self, t: float) -> float:
        """log M(t)."""
        return -self.p / 2 * math.log1p(-t * t) + (self.a * t + self.b) * t / (1 - t * t)

    def curvature(self, t: float) -> float:
        """The second derivative of log M."""
        poles = (self.a + self.b) / (1 - t) ** 3 + (self.a - self.b) / (1 + t) ** 3
        return self.p * (1 + t * t) / (1 - t * t) ** 2 + poles

    def log_decay(self, c: float, y: float) -> float:
        """log |M(c + iy)/M(c)|."""
        total = 0.0
        for mass, gap in ((self.a + self.b, 1 - c), (self.a - self.b, 1 + c)):
            ratio = (y / gap) ** 2
            total -= self.p / 4 * math.log1p(ratio) + mass / (2 * gap) * ratio / (1 + ratio)
        return total

    def input_cost(self, bits: int, length: float) -> float:
        """What a long Δ, cut to `bits` bits, adds to a series' term of this length, in µs."""
        return max(0, min(self.input_bits, bits) - 60) * length / 125_000

    def log_tolerance(self, bits: int) -> float:
        """The log of an absolute error that leaves the probability about `bits` good bits."""
        least = min(0.0, self.log(self.saddle))
        return least - math.log(4 + 6 * math.sqrt(-least)) - bits * math.log(2)
