"""The normal distribution function, log Γ and a ratio of gammas, as balls.

The proofs are in proofs_notes/12-proved-digits.md.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from math import comb

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import exp, log, pi, whole_bits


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
    tail = normal_tail((x.mid * Fraction(2) ** x.exponent) ** 2, bits)
    at_mid = tail if x.mid < 0 else 1 - tail
    return at_mid.widened(2 * drift * at_mid)


def normal_tail(square: Fraction, bits: int) -> Ball:
    """Φ(−x) for the x ≥ 0 with this square."""
    if not square:
        return Ball.of(Fraction(1, 2), bits)
    whole = int(square)
    fine = bits + 2 * bits.bit_length() + 4
    far = 2 * whole > 3 * fine  # Then the asymptotic series gets below 2**−fine.
    if not far:
        fine += 3 * whole // 4  # Φ(−x) is about 2**(−0.72x²), and is taken from ½.
    x_squared = Ball.of(square, fine + whole.bit_length())
    x = x_squared.sqrt()
    density = exp(-x_squared.scaled(-1)) / (2 * pi(fine)).sqrt()
    if far:
        return Ball.of(density / x * asymptotic_series(square, fine), bits)
    return Ball.of(Fraction(1, 2) - density * x * central_series(square, fine), bits)


def central_series(square: Fraction, bits: int) -> Ball:
    """Σ x²ⁿ/(1·3···(2n+1)), which is (Φ(x) − ½)/(x φ(x))."""
    top, bottom = square.numerator, square.denominator
    twos = (bottom & -bottom).bit_length() - 1  # A shift is far cheaper than a long division.
    odd = bottom >> twos
    total, term, n, peak_passed = 0, 1 << bits, 0, int(square)
    while term > total >> bits or n < peak_passed:
        total += term
        n += 1
        term = (term * top >> twos) // (odd * (2 * n + 1))
    if n >> bits or square < 0:
        raise TooWide
    # The ratios left are at most ½, so the terms left add up to at most twice the first.
    rest = 2 * term
    # Each of the n floors lowers the sum by at most one part in 2**bits.
    rounding = n * (total + rest) // ((1 << bits) - n) + 1
    return Ball(total, rest + rounding, -bits, bits)


def asymptotic_series(square: Fraction, bits: int) -> Ball:
    """Σ (−1)ⁿ 1·3···(2n−1)/x²ⁿ, which encloses x Φ(−x)/φ(x) at every length."""
    if square <= 0:
        raise TooWide
    inverse = 1 / Ball.of(square, bits)
    step: Ball | Fraction = 1 / square if 8 * square.numerator.bit_length() < bits else inverse
    total, term, n, least_term = Ball.of(0, bits), Ball.of(1, bits), 0, int(square) // 2
    while term.magnitude > -bits and n < least_term:
        total += term
        n += 1
        term = term * (1 - 2 * n) * step
    # The remainder is no larger than the first term left out.
    return total.widened(term)


def gamma_step(n: int, bits: int) -> Ball:
    """Γ((n+1)/2)/Γ(n/2), for a positive integer n of any size."""
    fine = bits + bits.bit_length() + 8
    if n > 4 * fine:
        return Ball.of((Fraction(n, 2) / gauss_series(n, fine)).sqrt(), bits)
    k = n // 2
    central = Ball.of(comb(2 * k, k), fine).scaled(-2 * k) * pi(fine).sqrt()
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
    """log Γ(x) for x > 0, by Stirling's series, once Γ(x + 1) = xΓ(x) has made x large."""
    if x.sign <= 0:
        raise TooWide
    bits = x.bits + 2 * x.bits.bit_length() + 8
    large = bits // 4 + bits * bits // 4000  # The terms then fall below 2**−bits before they grow.
    z, product = Ball.of(x, bits), Ball.of(1, bits)
    for _ in range(large - z.fixed(0)[0] if z.magnitude < 64 else 0):
        product, z = product * z, z + 1
    total = (z - Fraction(1, 2)) * log(z) - z + log(2 * pi(bits) / (product * product)).scaled(-1)
    power, step = 1 / z, -1 / (z * z)
    for k, tangent in enumerate(_tangent_numbers(), 1):
        term = (power * tangent / ((2 * k - 1) * (4**k - 1))).scaled(-2 * k)
        if term.magnitude < -bits or k > large:
            break
        total, power = total + term, power * step
    # The remainder is no larger than the first term left out.
    return Ball.of(total.widened(term), x.bits)


def _tangent_numbers() -> Iterator[int]:
    """1, 2, 16, 272, ..., the odd derivatives of tan at 0, by Seidel's triangle."""
    row = [0, 1]
    while True:
        yield row[-1]
        for _ in range(2):
            row = list(accumulate(reversed(row), initial=0))
