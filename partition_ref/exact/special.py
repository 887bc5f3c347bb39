"""The normal distribution function, log Γ and a ratio of gammas, as balls.

The proofs are in proofs_notes/12-proved-digits.md.
"""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import count
from math import comb, factorial

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi, root_pi, rounded_up
from partition_ref.exact.elementary import exp, log, whole_bits
from partition_ref.exact.hypergeometric import Hypergeometric
from partition_ref.exact.incomplete import Ratio, incomplete
from partition_ref.exact.kernel import MOST_BITS_FOR_TABLES, kernel
from partition_ref.exact.real import Real

_ANY_LENGTH = 10**9
LONG_BITS = 500  # With a longer argument, a division for each term would be slow.


def normal_cdf(x: Ball) -> Ball:
    """Φ(x), to about the ball's relative precision however far into the left tail."""
    bits = x.bits
    if x.magnitude < -bits:
        # |Φ(x) − ½| ≤ |x|/2
        return Ball.of(Fraction(1, 2), bits).widened(x.scaled(-1))
    # If far, then |x| > bits, and the tail beyond x is at most exp(−x²/2) ≤ 2**−bits.
    far = abs(x.mid) > 2 * x.radius and x.magnitude > bits.bit_length() + 3
    if far and x.sign > 0:
        return Ball(1 << bits, 1, -bits, bits)
    # The slope of log Φ is at most |x| + 1, and |eᵈ − 1| ≤ 2|d| for |d| ≤ 1.
    drift = (abs(x) + 1) * Ball(x.radius, 0, x.exponent, bits)
    if x.radius and drift.magnitude > 0:
        if far:
            return Ball(0, 1, -bits, bits)
        raise TooWide
    whole_bits(x)
    numerator, denominator = x.ratio()
    at_mid = None
    if denominator.bit_length() > LONG_BITS and (abs(numerator) // denominator) ** 2 < 1.5 * bits:
        with suppress(WorkLimitError):  # Taylor's series may be past its limit of terms.
            at_mid = _at_long_point(x.midpoint(), bits)
    if at_mid is None:
        tail = tail_beyond(abs(numerator), denominator, bits)
        at_mid = tail if x.mid < 0 else 1 - tail
    return at_mid.widened(2 * drift * at_mid)


def _at_long_point(x: Ball, bits: int) -> Ball:
    """Φ(x) by its Taylor series, which needs few products of long numbers."""
    argument = Real.enclosed_by(lambda fine: -(Ball.of(x, fine) ** 2).scaled(-1))
    series = Hypergeometric(((1, 3),), argument)
    fine = bits + 8 + (series.peak_bits() if x.mid < 0 else 0)  # The sum cancels ½ in the tail.
    total = series.enclose(*series.plan(fine)) * x * normal_peak(rounded_up(fine))
    return Ball.of(total + Fraction(1, 2), bits)


@lru_cache(maxsize=64)
def normal_peak(bits: int) -> Ball:
    """The standard normal density at 0."""
    return 1 / (2 * pi(bits)).sqrt()


def tail_beyond(n: int, d: int, bits: int) -> Ball:
    """Φ(−x) at x = n/d ≥ 0. Short of the far tail, it is by Taylor's series at a point nearby."""
    if n >= 8 * d or bits > MOST_BITS_FOR_TABLES:
        return normal_tail((n * n, 2 * d * d), bits)
    centre = 2 * (8 * n // d) + 1  # In sixteenths.
    coefficients, error, fine = _taylor_series(centre, bits + 15 >> 4 << 4)
    offset = (16 * n - centre * d << fine) // d  # It is from −1 to 1.
    zeros = min(fine, (offset & -offset or 1).bit_length() - 1)  # A double has many of them.
    offset, shift, value = offset >> zeros, fine - zeros, 0
    for coefficient in coefficients:
        value = (value * offset >> shift) + coefficient
    return Ball(value, error, -fine, bits)


@lru_cache(maxsize=1024)
def _taylor_series(centre: int, bits: int) -> tuple[list[int], int, int]:
    """The coefficients of Φ(−(centre + t)/16), the last first; the error of a sum; and its bits."""
    fine = bits + centre * centre // 340 + 14
    value, error = normal_tail((centre * centre, 512), fine).fixed(-fine)
    density = exp(Ball(-centre * centre, 0, -9, fine + 16)) * normal_peak(rounded_up(fine))
    height, spread = density.fixed(-fine)
    coefficients, hermite, before, divisor = [value], -1, 0, 16
    for n in count(1):
        coefficients.append(height * hermite // divisor)
        if factorial(n) << 8 * n + 8 >> 2 * fine:  # The terms left out are below one unit.
            break
        hermite, before = -centre * hermite - 256 * (n - 1) * before, hermite
        divisor *= 256 * (n + 1)
    return coefficients[::-1], error + spread + 2 * len(coefficients), fine


def normal_tail(half_square: Ratio, bits: int) -> Ball:
    """Φ(−|x|), given x²/2. It is half the upper tail of the gamma law of shape ½ beyond that."""
    if not half_square[0]:
        return Ball(1, 0, -1, bits)
    found = incomplete((1, 2), None, half_square, 1, bits, _ANY_LENGTH)
    assert found
    return found.tail.scaled(-1)


def gamma_step(n: int, bits: int) -> Ball:
    """Γ((n+1)/2)/Γ(n/2), for a positive integer n of any size."""
    fine = bits + bits.bit_length() + 8
    if n > 4 * fine:
        return Ball.of((Fraction(n, 2) / gauss_series(n, fine)).sqrt(), bits)
    k = n // 2
    central = Ball.of(comb(2 * k, k), fine).scaled(-2 * k) * root_pi(fine)
    return Ball.of(1 / central if n % 2 else k * central, bits)


def gauss_series(n: int, bits: int) -> Ball:
    """₂F₁(½, ½; x + 1; 1) = x Γ(x)²/Γ(x + ½)² at x = n/2 > 1, in at most n terms."""
    if n <= 2:
        raise TooWide
    total, term, k = 0, 1 << bits, 0
    while term and k < n:
        total += term
        term = term * (2 * k + 1) ** 2 // (2 * (k + 1) * (2 * k + n + 2))
        k += 1
    # Term j is low by less than j, and the rest is at most term k times (k + x)/(x − 1).
    rest = (term + k) * (2 * k + n) // (n - 2) + 1
    return Ball(total, k * k // 2 + rest, -bits, bits)


def log_gamma(x: Ball) -> Ball:
    """log Γ(x) for x > 0."""
    if x.sign <= 0:
        raise TooWide
    unit = kernel(x.bits + 2 * x.bits.bit_length() + 8)
    value, error = unit.log_gamma(*x.ratio())
    # The slope of log Γ lies between log x − 1/x and log x.
    drift = (abs(log(x)) + 1 / x) * Ball(x.radius, 0, x.exponent, x.bits)
    return Ball(value, error, -unit.bits, x.bits).widened(drift)
