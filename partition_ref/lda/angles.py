"""Moments of two angles: α, by which an estimate of Σ turns u, and t, between u and its mean.

The proofs are Sections 2 and 4 of proofs_notes/17-lda.md.
"""

import math
from itertools import count
from operator import mul

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.incomplete import Ratio, step, sum_of_terms
from partition_ref.exact.planning import BOUND_BITS, work
from partition_ref.exact.real import Real
from partition_ref.exact.special import gamma_step
from partition_ref.lda.layers import Layer
from partition_ref.limits import MAX_LDA_WORK


def check_work(steps: float) -> None:
    if steps > MAX_LDA_WORK:
        raise WorkLimitError(
            "the error with an estimated Σ is past its work limit here: "
            "ask for fewer digits, or `simulate`"
        )


def turning_law(p: int, n: int) -> list[tuple[int, int]]:
    """cos²α is a product of independent Beta(a/2, (b − a)/2), one for each of these (a, b)."""
    return [(n - p + 2, n + 1)] if n >= p else [(n, p), (p - n + 2, p + 1)]


def turning_moments(p: int, n: int, size: int, bits: int) -> Layer:
    """The means of cos α, cos³α, cos⁵α and so on."""
    law, first = turning_law(p, n), Ball.of(1, bits)
    for a, b in law:
        first = first * gamma_step(a, bits) / gamma_step(b, bits)
    (moment, error), moments = first.fixed(-bits), []
    for c in range(1, 2 * size, 2):
        moments.append(moment)
        for a, b in law:
            moment = moment * (a + c) // (b + c)
    return Layer(moments, error + 2 * size)  # No ratio is above 1, and each floor loses under 1.


def polar_moments(p: int, eta: Real, size: int, bits: int) -> tuple[Layer, Layer]:
    """The means of cos²ᵏ⁺¹t and of ‖u‖ cos²ᵏt for k below `size`, where p ≥ 2."""
    if eta.exact == 0:
        even = [gamma_step(p, bits + p.bit_length()) * Ball.of(2, bits + p.bit_length()).sqrt()]
        for c in range(1, 2 * size - 1, 2):
            even.append(even[-1] * c / (p + c - 1))
        return Layer([0] * size, 0), Layer.of(even, bits)
    fine = bits + bits_lost(p, eta, size)
    length, w = eta.ball(fine), eta * eta / 2
    inverse_square = 1 / (length * length)
    near, far = (mean_inverse_length(q, w, fine) for q in (p + 2, p + 4))
    # x runs through the first means over η, and y the second over η². Their errors are r and s.
    (x, r), (y, s) = near.fixed(-fine), (near * p * inverse_square + far).fixed(-fine)
    factor, spread = inverse_square.fixed(-fine)
    xs, ys, x_before, r_before, worst = [x], [y], 0, 0, r
    for c in range(1, 2 * size - 1, 2):
        fall, slip = x * (p + c - 2) - x_before * (c - 1), r * (p + c - 2) + r_before * (c - 1)
        y_next = y - (fall * factor >> fine)
        s_next = s + (slip * (factor + spread) + abs(fall) * spread >> fine) + 2
        x_before, x = x, (y_next * (p + c - 1) - x * (p - c - 1)) // c - y
        r_before, r = r, (s_next * (p + c - 1) + r * abs(p - c - 1)) // c + s + 2
        y, s, worst = y_next, s_next, max(worst, r)
        xs.append(x)
        ys.append(y)
    unit = length.scaled(bits - fine)
    return Layer(xs, worst).scaled(unit), Layer(ys, s).scaled(unit * length)


def bits_lost(p: int, eta: Real, size: int) -> int:
    """About how many bits the recurrence of `polar_moments` loses."""
    if eta.exact == 0:
        return 0
    log_square = 2 * (eta.ball(BOUND_BITS).magnitude - 1)
    lost = max(0.0, log_square + 4)
    for c in range(1, 2 * size - 1, 2):
        lost += math.log2(3 + 2 * p / c) + max(0, math.log2(p + 2 * c) - log_square) + 1
    return int(lost)


def mean_inverse_length(q: int, w: Real, bits: int) -> Ball:
    """The mean of 1/‖u‖ in q ≥ 3 dimensions, where the mean of u has the squared length 2w."""
    fine = bits + 2 * bits.bit_length()
    ball = w.tight_ball(fine)
    n, d = w.exact.as_integer_ratio() if w.exact else ball.ratio()
    if n > 2 * (q + fine) * d:
        mean = inverse_length_expansion(q, (n, d), fine, fine)
    else:
        mean = inverse_length_mixture(q, (n, d), fine)
    # Its logarithm moves no faster than that of w.
    return mean.widened(mean * ball.radius / (ball.mid - ball.radius))


def inverse_length_mixture(q: int, w: Ratio, bits: int) -> Ball:
    """That mean, as a Poisson mixture of its values at w = 0, summed both ways from the mode."""
    n, d = w
    mode = n // d
    check_work(10 * work(math.isqrt(4 * mode * bits), bits))
    tops, bottoms = (q - 1 + 2 * mode) * n, (mode + 1) * d
    up = sum_of_terms(count(tops, 2 * n), map(mul, count(q + 2 * mode, 2), count(bottoms, d)), bits)
    down = sum_of_terms(
        map(mul, count(q + 2 * mode - 2, -2), range(bottoms - d, 0, -d)),
        count(tops - 2 * n, -2 * n),
        bits,
    )
    central = gamma_step(q - 1 + 2 * mode, bits) * Ball.of(2, bits).sqrt()
    return (up + down - 1) * step((mode, 1), None, w, bits) / central


def inverse_length_expansion(q: int, w: Ratio, most_terms: int, bits: int) -> Ball:
    """The same mean, by its expansion in 1/w. Any number of terms gives a true ball."""
    n, d = w
    total, term, rest, slip, error = 0, 1 << bits, 2 << bits, 0, 0
    for k in range(1, most_terms + 1):
        total, error = total + term, error + slip
        top, bottom = (2 * k + 1 - q) * (2 * k - 1) * d, 4 * k * n
        term, slip = term * top // bottom, slip * abs(top) // bottom + 2
        # After k terms, the rest is at most 2 Π (q − 3 + 2i)/w over i = 1 to k.
        rest = rest * ((q - 3 + 2 * k) * d) // n + 1
        if rest < 16:
            break
    return Ball(total, error + rest, -bits, bits) / (Ball.of(2 * n, bits) / d).sqrt()
