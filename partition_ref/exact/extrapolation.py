"""Richardson's extrapolation with a proved error, for sums that converge too slowly to add up.

The proof is in proofs_notes/15-quadratic-forms.md.
"""

import math
from collections.abc import Callable, Iterable
from itertools import accumulate

from partition_ref.exact.ball import Ball
from partition_ref.exact.elementary import exp
from partition_ref.exact.real import Real


def extrapolated_sum(
    terms: Callable[[int, int], Iterable[Ball]], power: Real, step: Real, size: Ball, bits: int
) -> Ball:
    """f₀ + f₁ + ···, where fₙ = Σₖ cₖ rₖⁿ with rₖ = exp(−step·(power + k)) and |cₖ| ≤ size/4ᵏ.

    `terms(count, precision)` gives the first of the fₙ. The error is near size · 2**−bits.
    """
    count, lost = extrapolation_plan(power, step, bits)
    fine = bits + lost
    h = step.tight_ball(fine)
    q, first = exp(-h), exp(-h * power.tight_ball(fine))
    powers = list(accumulate([q] * count, Ball.__mul__, initial=Ball.of(1, fine)))
    sums = list(accumulate(terms(count, fine), Ball.__add__, initial=Ball.of(0, fine)))
    # The weights are the coefficients of Π (S − rⱼ) for j < count, by the q-binomial theorem.
    total, weight, at_one = sums[count], Ball.of(1, fine), Ball.of(1, fine)
    for j in range(count):
        ratio = first * powers[j]
        weight = -weight * ratio * (1 - powers[count - j]) / (1 - powers[j + 1])
        total += weight * sums[count - 1 - j]
        at_one *= 1 - ratio
    # The last weight is ±Π rⱼ, and the cₖ that are left add up to less than 2·size/4**count.
    return total.widened((size * weight / (1 - first)).scaled(1 - 2 * count)) / at_one


def extrapolation_plan(power: Real, step: Real, bits: int) -> tuple[int, int]:
    """How many terms `extrapolated_sum` takes, and how many bits its weights lose."""
    h, p = step.estimate(), max(power.estimate(), 1e-300)
    slow = max(0, -(power.tight_ball(16) * step.tight_ball(16)).magnitude) + 2
    count, error, lost = 1, 2.0 * slow, 2.0 * slow
    while error > -bits:
        decay = h * (p + count)
        room = math.log2(-math.expm1(-decay))
        error -= 2 + decay / math.log(2) + room
        lost += math.log2(1 + math.exp(-decay)) - room
        count += 1
    return count, int(lost) + 4 * count.bit_length() + 8
