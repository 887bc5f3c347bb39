"""Moments of two angles: α, by which an estimate of Σ turns u, and t, between u and its mean.

The proofs are Sections 2 and 4 of proofs_notes/17-lda.md.
"""

import math
from fractions import Fraction

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import exp
from partition_ref.exact.planning import BOUND_BITS, least_enough, log_poisson, work
from partition_ref.exact.real import Real
from partition_ref.exact.special import gamma_step
from partition_ref.limits import MAX_LDA_WORK


def check_work(steps: float) -> None:
    if steps > MAX_LDA_WORK:
        raise WorkLimitError(
            "the series for an estimated Σ is past its work limit here: "
            "ask for fewer digits, or `simulate`"
        )


def turning_law(p: int, n: int) -> list[tuple[int, int]]:
    """cos²α is a product of independent Beta(a/2, (b − a)/2), one for each of these (a, b)."""
    return [(n - p + 2, n + 1)] if n >= p else [(n, p), (p - n + 2, p + 1)]


def turning_moments(p: int, n: int, count: int, bits: int) -> list[Ball]:
    """The means of cos α, cos³α, cos⁵α and so on."""
    law, moment = turning_law(p, n), Ball.of(1, bits)
    for a, b in law:
        moment = moment * gamma_step(a, bits) / gamma_step(b, bits)
    moments = []
    for c in range(1, 2 * count, 2):
        moments.append(moment)
        for a, b in law:
            moment = moment * (a + c) / (b + c)
    return moments


def polar_moments(p: int, eta: Real, count: int, bits: int) -> tuple[list[Ball], list[Ball]]:
    """The means of cos²ᵏ⁺¹t and of ‖u‖ cos²ᵏt for k below `count`, where p ≥ 2."""
    if eta.exact == 0:
        even = [gamma_step(p, bits) * Ball.of(2, bits).sqrt()]
        for c in range(1, 2 * count - 1, 2):
            even.append(even[-1] * c / (p + c - 1))
        return [Ball.of(0, bits)] * count, even
    fine = bits + bits_lost(p, eta, count)
    length, w = eta.ball(fine), eta * eta / 2
    near, far = (mean_inverse_length(q, w, fine) for q in (p + 2, p + 4))
    # x holds the first means over η, and y the second over η².
    inverse_square = 1 / (length * length)
    x, y = [near], [near * p * inverse_square + far]
    for c in range(1, 2 * count - 1, 2):
        fall = x[-1] * (p + c - 2) - (x[-2] * (c - 1) if c > 1 else 0)
        y.append(y[-1] - fall * inverse_square)
        x.append((y[-1] * (p + c - 1) - x[-1] * (p - c - 1)) / c - y[-2])
    length = Ball.of(length, bits)
    square = length * length
    return [length * value for value in x], [square * value for value in y]


def bits_lost(p: int, eta: Real, count: int) -> int:
    """About how many bits the balls of `polar_moments` widen by."""
    if eta.exact == 0:
        return 0
    log_square = 2 * (eta.ball(BOUND_BITS).magnitude - 1)
    lost = 0.0
    for c in range(1, 2 * count - 1, 2):
        lost += math.log2(3 + 2 * p / c) + max(0, math.log2(p + 2 * c) - log_square) + 1
    return int(lost)


def mean_inverse_length(q: int, w: Real, bits: int) -> Ball:
    """The mean of 1/‖u‖ in q ≥ 3 dimensions, where the mean of u has the squared length 2w."""
    fine = bits + 2 * bits.bit_length()
    if (w.ball(BOUND_BITS) - 2 * (q + fine)).sign > 0:
        return inverse_length_expansion(q, w.ball(fine), fine)
    # The terms fall off like Poisson's weights with mean w.
    mean, floor = max(w.estimate(), 1e-300), -fine * math.log(2)
    terms = least_enough(lambda k: log_poisson(k, mean) < floor, int(mean) + 2) or MAX_LDA_WORK
    check_work(10 * work(terms, fine))
    series = kummer_series(q, w, terms, fine)
    return series * exp(-w.ball(fine)) / (gamma_step(q - 1, fine) * Ball.of(2, fine).sqrt())


def kummer_series(q: int, w: Real, terms: int, bits: int) -> Ball:
    """₁F₁((q − 1)/2; q/2; w) for w ≥ 0, between a sum rounded down and a sum rounded up."""
    least, most = w.ball(bits).ends() if w.exact is None else (w.exact, w.exact)

    def signed_sum(sign: int, x: Fraction) -> tuple[Ball, Ball]:
        """The sum and the next term, times the sign. Floors round a negative number outward."""
        top, bottom = x.as_integer_ratio()
        twos = (bottom & -bottom).bit_length() - 1  # A shift is far cheaper than a long division.
        odd = bottom >> twos
        total, term, exponent = 0, sign << bits, -bits
        for k in range(terms):
            total += term
            term = (term * (top * (q - 1 + 2 * k)) >> twos) // (odd * (q + 2 * k) * (k + 1))
            if total.bit_length() > 3 * bits:  # The sum grows like eʷ, and needs few of its bits.
                total, term, exponent = total >> bits, term >> bits, exponent + bits
        return Ball(total, 0, exponent, bits), Ball(term, 0, exponent, bits)

    low, _ = signed_sum(1, max(Fraction(0), least))
    high, following = (-x for x in signed_sum(-1, most))
    # No later ratio of terms is above w/(terms + 1).
    if (room := 1 - most / (terms + 1)) <= 0:
        raise TooWide
    return low.widened(high - low + following / room)


def inverse_length_expansion(q: int, w: Ball, most_terms: int) -> Ball:
    """The same mean, by its expansion in 1/w. Any number of terms gives a true ball."""
    inverse = 1 / w
    total, term, rest = Ball.of(0, w.bits), Ball.of(1, w.bits), Ball.of(2, BOUND_BITS)
    for k in range(1, most_terms + 1):
        total += term
        term = term * inverse * Fraction((2 * k + 1 - q) * (2 * k - 1), 4 * k)
        # After k terms, the rest is at most 2 Π (q − 3 + 2i)/w over i = 1 to k.
        rest = rest * inverse * (q - 3 + 2 * k)
        if rest.magnitude < -w.bits:
            break
    return total.widened(rest) / w.scaled(1).sqrt()
