"""Tables of the means of Y²ᵏ⁺¹ sin²ᵐθ for k + m below some count, in fixed point.

A layer holds one m, and they come from the largest m down. Each mean is at most 1 in size. The
recurrences and their errors are Section 5 of proofs_notes/17-lda.md.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from operator import add, sub
from typing import NamedTuple

from partition_ref.exact.ball import Ball


class Layer(NamedTuple):
    """Numbers in units of 2**−bits, and a bound on the error of each."""

    means: list[int]
    error: int

    @staticmethod
    def of(balls: Sequence[Ball], bits: int) -> Layer:
        mids, radii = zip(*(ball.fixed(-bits) for ball in balls), strict=True)
        return Layer(list(mids), max(radii))

    def scaled(self, factor: Ball) -> Layer:
        """Each entry times any member of the ball."""
        shift = max(0, -factor.exponent)
        mid, radius = factor.fixed(-shift)
        error = self.error * (abs(mid) + radius) + max(map(abs, self.means)) * radius
        return Layer([x * mid >> shift for x in self.means], (error >> shift) + 2)

    def plus(self, other: Layer) -> Layer:
        return Layer(list(map(add, self.means, other.means)), self.error + other.error)

    def times(self, other: Layer, bits: int) -> Layer:
        """Entry by entry, over the shorter, for true values that are at most 1 in size."""
        r, s = self.error, other.error
        products = [x * y >> bits for x, y in zip(self.means, other.means, strict=False)]
        # A product errs by at most r + s + rs, and each of the two floors loses less than 1.
        return Layer(products, r + s + (r * s >> bits) + 2)


def cosine_layers(powers: Layer) -> Iterator[Layer]:
    """The table for Y = cos θ, from its layer at m = 0."""
    means: list[int] = []
    for m, first in reversed(list(enumerate(_by_sines(powers.means)))):
        means = list(accumulate(means, sub, initial=first))  # This undoes one differencing.
        yield Layer(means, powers.error << m)


def _by_sines(means: list[int]) -> list[int]:
    """From the means of f cos²ᵐθ to those of f sin²ᵐθ. Entry m has 2ᵐ times their error."""
    firsts = []
    while means:
        firsts.append(means[0])
        means = list(map(sub, means, means[1:]))  # sin² = 1 − cos²
    return firsts


@dataclass(frozen=True)
class Skew:
    """The table for Y = (κ‖u‖ + ζ cos t)/L and θ = t, by (5) of the note.

    With σ = κη + 2ζ and D = (σ/L) cos t, x[d] is the mean of Yᵈ sin²ᵐt, times D if d is even.
    """

    p: int
    gamma: Fraction  # (σ/L)²
    share: Fraction  # ζ/σ
    spread: Fraction  # (κ/L)²

    def layers(self, zeroth: Layer, first: Layer) -> Iterator[Layer]:
        """From the means of D cos²ᵏt and of Y cos²ᵏt."""
        count = len(first.means)
        start_error = max(1, zeroth.error, first.error) << count
        gains, (top, bottom) = self.gains(count), self.gamma.as_integer_ratio()
        a, b, c, divisor = self._weights()
        above: list[int] = []
        for x0, x1 in zip(_by_sines(zeroth.means)[::-1], _by_sines(first.means)[::-1], strict=True):
            x, odd_z = [x0, x1], 0  # z is x with the further factor D².
            for d in range(0, len(above), 2):
                z, before = (x0 - above[d]) * top // bottom, odd_z
                odd_z = (x1 - above[d + 1]) * top // bottom
                x0, last = odd_z + (a * (self.p + d) * x0 - b * z - c * d * before) // divisor, x0
                x1 = x0 + (a * (self.p + d + 1) * x1 - b * odd_z - c * (d + 1) * last) // divisor
                x += x0, x1
            yield Layer(x[1::2], start_error * max(gains[: len(x)]))
            above = x

    def gains(self, count: int) -> list[int]:
        """Bounds on the error of each x[d], in units of that of x[0] and x[1]."""
        a, b, c, divisor = self._weights()
        x, z, (top, bottom) = [1, 1], [], self.gamma.as_integer_ratio()
        for d in range(2 * count - 2):
            z += [2 * top * x[i] // bottom + 2 for i in (d, d + 1) if d % 2 == 0]
            near = x if d % 2 else z
            rest = a * (self.p + d) * x[d] + b * z[d] + c * d * near[d - 1]
            x.append(near[d + 1] + rest // divisor + 2)
        return x

    def _weights(self) -> tuple[int, ...]:
        """The three coefficients of (5), none negative, and their common denominator."""
        weights = (self.spread, self.share * (1 - self.share), self.spread * self.share)
        divisor = math.lcm(*(weight.denominator for weight in weights))
        return (*(int(weight * divisor) for weight in weights), divisor)
