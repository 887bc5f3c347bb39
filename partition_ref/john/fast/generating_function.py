"""M(t), the moment generating function of u·v, and the real integral for P that comes of it.

M(t) = (1 − t²)^(−p/2) exp((At²/2 + Bt)/(1 − t²)), with A = η² + ζ² and B = ηζ. With a = A/2,
P = ½ − (B/π) I, where I = ∫₀^(π/2) cosᵖx · exp(−a sin²x) · sinc(B sin x cos x) dx.
The fast methods rest on these, which are derived in proofs_notes/11-john-fast-methods.md.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import exp
from partition_ref.exact.incomplete import Ratio
from partition_ref.john.setting import Setting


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


def parameters(setting: Setting) -> tuple[Ratio, Ratio]:
    """a, and B²/a², which is 1 − ρ². In plain integers they take a tenth of the time."""
    (n, i), (m, j) = ((x, 1) if isinstance(x, int) else (1, 0) for x in (setting.n1, setting.n2))
    top, bottom = setting.distance_squared.as_integer_ratio()
    whole = (n + i) * (m + j)
    gap = whole - n * m
    top, bottom = top * m * (n + i), 2 * bottom * gap
    first, second = math.gcd(top, bottom), math.gcd(gap, whole)
    return (top // first, bottom // first), (gap // second, whole // second)


class FloatEstimate(NamedTuple):
    """log M in floating point. It plans the work, and no enclosure depends on its being right."""

    p: float
    a: float  # A/2
    b: float  # B
    saddle: float  # Where M is least.
    input_bits: int  # The length of the denominator of a.

    @staticmethod
    def of(setting: Setting) -> FloatEstimate:
        (n, d), (u, v) = parameters(setting)
        p, a = float(setting.p), n / d
        b = a * math.sqrt(u / v)
        t = -b / (2 * a + p)
        for _ in range(5):  # Newton's method on (1 − t²)² times the slope of log M.
            t -= (b + t * (2 * a + p + t * (b - p * t))) / (2 * a + p + t * (2 * b - 3 * p * t))
        return FloatEstimate(p, a, b, t, d.bit_length())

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

    def input_length(self, bits: int) -> float:
        """About the bits of a series' coefficients, once a is cut to `bits` bits."""
        return 4 * min(self.input_bits, bits) + 2 * math.log2(2 + self.a)

    def log_tolerance(self, bits: int) -> float:
        """The log of an absolute error that leaves the probability about `bits` good bits."""
        least = min(0.0, self.log(self.saddle))
        return least - math.log(4 + 6 * math.sqrt(-least)) - bits * math.log(2)
