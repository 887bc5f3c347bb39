"""What the power series and the asymptotic series share: the integral that both expand.

P = ½ − (B/π) I, where I = ∫₀^(π/2) cosᵖx · exp(−a sin²x) · sinc(B sin x cos x) dx and a = A/2.
The proofs are in proofs_notes/11-john-fast-methods.md.
"""

import math
from collections.abc import Callable
from fractions import Fraction

from partition_ref.exact.ball import Ball
from partition_ref.exact.elementary import pi
from partition_ref.john.setting import HALF, Setting

# An error bound needs few digits of its own.
BOUND_BITS = 60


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


def least_enough(enough: Callable[[int], bool], start: int, limit: int) -> int | None:
    """A count from `start` up that is enough, within about 3% of the least; None past `limit`."""
    low, high = start - 1, start
    while high > limit or not enough(high):
        if high >= limit:
            return None
        low, high = high, min(limit, 2 * high + 8)
    while high - low > 1 + high // 32:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def bits_of(log_tolerance: float) -> int:
    """The bits after the point that an absolute tolerance takes."""
    return max(8, math.ceil(-log_tolerance / math.log(2)))
