"""The usual method: expand the sinc in the integral for John's error, and integrate each term.

P = ½ − (B/2π) Σ (−B²)ᵏ Jₖ/(2k + 1)!, where Jₖ is the J of `exact/kummer.py` with k more factors
s(1 − s). The proofs are in proofs_notes/11-john-fast-methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.kummer import kummer_pair, kummer_plan, power_bits
from partition_ref.exact.planning import bits_of
from partition_ref.exact.special import gamma_step, normal_peak
from partition_ref.john.fast.generating_function import FloatEstimate, parameters
from partition_ref.john.setting import Setting


class SincSeries(NamedTuple):
    """A plan: how many terms, and the bits after the point."""

    terms: int
    bits: int
    cost: float = 0.0  # In microseconds, roughly.

    @staticmethod
    def plan(estimate: FloatEstimate, bits: int) -> SincSeries:
        """The plan for about `bits` good bits."""
        p, a, b = estimate.p, estimate.a, estimate.b
        nats = 2 - estimate.log_tolerance(bits)
        rate, square = a + (p - 1) / 2, b * b / 4 + 1e-300
        terms = nats + 3 * square / (rate + 1)
        for _ in range(4):  # Newton's method, from above.
            terms = (nats + terms) / (math.log(terms * (rate + terms)) - math.log(square))
        places = bits_of(-nats)
        # The weights of J and L gain this many more bits, which cancel.
        spread = terms * math.log2(1 + (b / (a * terms + 1e-300)) ** 2 * p * (a + p / 2))
        length = places + 1.5 * square / (rate + 1) + spread
        start, is_asymptotic = kummer_plan(p, a, 1.2 * length)
        steps = terms + (start if is_asymptotic else start * (1 + a / length))
        cost = 40 + steps * (0.4 + length * (500 + estimate.input_length(places)) / 600_000)
        return SincSeries(int(terms * 1.02) + 1, places, cost)

    def enclose(self, setting: Setting, turn: Sequence[Ratio] = ()) -> Ball:
        """John's error, or its mean when u is turned by a random angle α.

        Then cos²α is a product of independent Beta(i/2, (j − i)/2), one for each (i, j) in `turn`.
        """
        p, terms, bits = setting.p, self.terms, self.bits
        (n, d), (u, v) = parameters(setting)  # a = n/d, and B² = a²u/v.
        if d >> bits:  # P moves less than a does.
            n, d = (n << bits) // d, 1 << bits
        quarter, rate = u * n * n, 2 * v * d * (2 * n + (p - 1) * d)  # Their ratio is B²/4λ.
        # The rest is at most (ey/K)ᴷ for y = B²/4(λ + K), if that is below 1. And e < 2.72.
        above, below = 272 * quarter + 1, 100 * terms * (rate + 4 * terms * v * d * d)
        if terms < 1 or above >= below:
            raise TooWide
        rest = 1 << max(0, bits + power_bits(above, below, terms))
        # The floors move the sum by at most 4 exp(B²/4λ) units, and so P by less than 2**−bits.
        scale = bits + 3 * quarter // (2 * rate or 1) + (n // d).bit_length() + 1
        x, y = weights(p, (n, d), (u, v), turn, terms, scale)
        fine = max(x.bit_length(), y.bit_length()) - scale + bits + 8
        first, second, factor = kummer_pair(p, (n, d), fine + (n // d).bit_length() // 2)
        fine = bits + 8
        size = (Ball.of(2 * u, fine) / v).sqrt() * normal_peak(fine) * n / d  # This is B/√π.
        total = size * (first * x + second * y) * factor
        for i, j in turn:
            total = total * gamma_step(i, fine) / gamma_step(j, fine)
        middle, radius = total.fixed(scale + 1 - bits)
        return Ball((1 << bits - 1) - middle, radius + rest + 2, -bits, bits)


def weights(
    p: int, a: Ratio, gap: Ratio, turn: Sequence[Ratio], terms: int, scale: int
) -> tuple[int, int]:
    """The x and y, in units of 2**−scale, for which the sum of the first terms is xJ + yL.

    This is Clenshaw's method. `gap` is B²/a², and each term is relative to the first's mean cos α.
    """
    (n, d), (u, v) = a, gap
    one, top, side, bottom = 1 << scale, 2 * u * n, u * d, 4 * v * d
    x, y = one, 0
    for odd in range(2 * terms - 3, 0, -2):  # This is 2k + 1.
        divisor, half = (odd + 1) * (odd + 2) * bottom, p + 2 * odd
        for i, j in turn:
            x, y, divisor = x * (i + odd), y * (i + odd), divisor * (j + odd)
        e, f = top * y // divisor, (top * x + (half + 2) * side * y) // divisor
        x, y = one - odd * f, half * f + (p + odd) * e
    return x, y
