"""Moments of two angles: α, by which an estimate of Σ turns u, and t, between u and its mean.

The proofs are Sections 2 and 4 of proofs_notes/17-lda.md.
"""

import math

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.kummer import kummer_pair
from partition_ref.exact.numbers import rational
from partition_ref.exact.planning import BOUND_BITS
from partition_ref.exact.real import Real
from partition_ref.exact.special import gamma_step
from partition_ref.lda.layers import Layer
from partition_ref.limits import MAX_LDA_WORK

STEPS_PER_MICROSECOND = 3  # The work limit counts the steps of the linear rule's series.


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
    """The means of cos²ᵏ⁺¹t and ‖u‖ cos²ᵏt for k < `size`, where p ≥ 2 and η² is rational."""
    if eta.exact == 0:
        even = [gamma_step(p, bits + p.bit_length()) * Ball.of(2, bits + p.bit_length()).sqrt()]
        for c in range(1, 2 * size - 1, 2):
            even.append(even[-1] * c / (p + c - 1))
        return Layer([0] * size, 0), Layer.of(even, bits)
    fine = bits + bits_lost(p, eta, size)
    length = eta.ball(fine)
    inverse_square = 1 / (length * length)
    first, second, scale = kummer_pair(p, rational(eta * eta / 2).as_integer_ratio(), fine)
    scale /= Ball.of(2, fine).sqrt()
    near, far = first * scale, (first - second) * scale  # Of 1/‖u‖ in p + 2 and p + 4 dimensions.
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
