"""Two values of Kummer's function, from which both John's error and that of LDA start.

With κ = (p − 1)/2, J is the integral of s^(−½) (1 − s)^κ exp(−as) from 0 to 1, and L has one more
factor s. The proofs are in proofs_notes/11-john-fast-methods.md.
"""

import math
from itertools import count
from operator import mul
from typing import NamedTuple

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.incomplete import Ratio, sum_of_terms
from partition_ref.exact.kernel import kernel
from partition_ref.exact.special import gamma_step


class KummerPair(NamedTuple):
    """J is √π · `scale` · `first`, and L is √π · `scale` · `second`."""

    first: Ball
    second: Ball
    scale: Ball


def kummer_pair(p: int, a: Ratio, bits: int) -> KummerPair:
    """J and L for a ≥ 0, each to about this many significant bits."""
    terms, is_asymptotic = kummer_plan(p, a[0] / a[1], bits)
    return by_watson(p, a, terms, bits) if is_asymptotic else by_poisson(p, a, bits)


def kummer_plan(p: float, a: float, bits: float) -> tuple[int, bool]:
    """About the fewest terms that either series needs, and whether it is the asymptotic one."""
    kappa = (p - 1) / 2
    rate, nats = a + kappa, 0.7 * bits + 16
    longest = a + math.sqrt(2 * a * nats) + nats / math.log(9 + nats / (a + 1e-9))
    terms, most = 1, min(longest, 0.9 * rate * rate / (rate + kappa + 1e-9))
    while terms < most:
        fall = math.log(math.e * rate / math.sqrt(terms * max(kappa, terms)))
        needed = (nats + min(kappa, terms) / 2) / fall
        if needed <= terms:
            return terms, True
        terms = int(needed * 1.03) + 1
    return int(longest), False


def by_poisson(p: int, a: Ratio, bits: int) -> KummerPair:
    """Expand exp(a(1 − s)), and integrate each term."""
    n, d = a
    # The terms grow to about exp(a), unless a is 0.
    first, second = (
        sum_of_terms(
            count((p + 1) * n, 2 * n),
            map(mul, count(start, 2), count(d, d)),
            bits + 12,
            growth=n // d,
        )
        for start in (p + 2, p + 4)
    )
    unit = kernel(bits + 10 + (n // d).bit_length())
    damping = unit.exp((-n << unit.bits) // d, 1, bits + 4)
    return KummerPair(first, second / (p + 2), damping / gamma_step(p + 1, bits + 4))


def by_watson(p: int, a: Ratio, terms: int, bits: int) -> KummerPair:
    """The asymptotic series in 1/λ, where λ = a + κ. Any number of terms gives true balls."""
    rate, unit = 2 * a[0] + (p - 1) * a[1], 2 * a[1]  # λ is their ratio.
    drift = (p - 1) * unit
    if terms < 1 or terms * unit * (2 * rate + drift) > 2 * rate * rate or not rate:
        raise TooWide  # Otherwise no step of the recurrence makes an error larger.
    fine, square = bits + 3 * terms.bit_length(), 8 * rate * rate
    first = second = term = 1 << fine
    before, rate_4 = 0, 4 * rate
    for n in range(1, terms):
        mixed = (n - 1) * rate_4 * term - (2 * n - 3) * drift * before
        before, term = term, mixed * ((2 * n - 1) * unit) // (n * square)
        first, second = first + term, second + (2 * n + 1) * term
    # The rest is at most 2(N + 1) exp(min(κ, N)/2) (N max(κ, N)/(eλ)²)^(N/2), and e² > 7.38.
    power = power_bits(50 * terms * max(p - 1, 2 * terms) * unit**2, 738 * rate**2, terms)
    rest = 2 * terms + 2 << max(0, fine + (power + 1) // 2 + 3 * min(p, 2 * terms) // 8 + 1)
    error = rest + terms * terms  # Term n is within n.
    inverse = Ball.of(unit, fine) / rate
    return KummerPair(
        Ball(first, error, -fine, fine),
        Ball(second, (2 * terms + 1) * error, -fine - 1, fine) * inverse,
        inverse.sqrt(),
    )


def power_bits(numerator: int, denominator: int, exponent: int) -> int:
    """An integer k such that the positive fraction, to this power, is at most 2**k."""
    unit = kernel(64)
    value, error = unit.log(numerator, denominator)
    value += error
    return value * exponent // (unit.log_two + (2 if value < 0 else -2)) + 1
