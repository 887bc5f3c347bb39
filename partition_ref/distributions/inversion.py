"""The quantile of a central law from one value of its tail, by inverting a power series.

Near y₀, the tail at y₀(1 + t) has moved by its slope times G(t), the integral from 0 to t of a
function g with g(0) = 1. The notation is that of `mixture.py`, and the proof is in
proofs_notes/16-noncentral-laws.md.
"""

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.incomplete import Ratio


def inverted(a: Ratio, b: Ratio | None, y: Ratio, h: Ball, bits: int) -> Ball:
    """The t at which G(t) = h, to about `bits` places, if h is small."""
    (n, d), fine = y, bits + 10
    one, (p, q) = 1 << fine, a
    # g′/g is (a − 1)/(1 + t) − z/(1 + xt), which is (first + second·t)/((1 + t)(1 + xt)).
    x = (n << fine) // (n + d) if b else 0
    z = ((p * b[1] + b[0] * q) * n << fine) // (q * b[1] * (n + d)) if b else (n << fine) // d
    first, second = (p - q << fine) // q - z, (p - q) * x // q - z
    largest = one // (8 * (p // q + (z >> fine) + 5))  # Up to this t, the terms fall quickly.
    goal, radius = h.fixed(-fine)
    t = goal if bits < 600 else inverted(a, b, y, h, bits // 2 + 20).fixed(-fine)[0]
    for _ in range(fine.bit_length()):
        if abs(t) > largest:
            break
        before, term, slope, total, count = 0, one, one, one, 0
        while max(abs(before), abs(term)) > 4:
            mixed = (first - count * (one + x)) * term + (second - (count - 1) * x) * before
            count += 1
            before, term = term * t >> fine, (mixed >> fine) * t // count >> fine
            slope, total = slope + term, total + term // (count + 1)
        miss = goal - (total * t >> fine)
        error = 3 * (abs(miss) + radius + count + 2)
        if abs(miss) < 64 + radius and abs(t) + error <= largest:
            return Ball(t, error, -fine, fine)
        t += (miss << fine) // slope
    raise TooWide
