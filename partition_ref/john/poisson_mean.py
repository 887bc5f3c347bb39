"""E g(S) for a Poisson count S of mean w: the shape of the sums in (4.6) and (4.8).

Each g here has 0 ≤ g(s) ≤ √w (s + p). The proofs are in proofs_notes/10-john-bounds.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice, pairwise, repeat

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import exp
from partition_ref.exact.planning import BOUND_BITS, cheapest, least_enough, log_poisson
from partition_ref.exact.real import Real
from partition_ref.john.series import series_work, too_long
from partition_ref.limits import MAX_SERIES_WORK

_LONGEST_WINDOW = 10**10


@dataclass(frozen=True)
class _Plan:
    cost: float
    enclose: Callable[[], Ball]


@dataclass(frozen=True)
class PoissonMean:
    """The mean of g. `values(s, bits, needed)` yields g(s), g(s + 1) and so on.

    Each value need only be good to the next of `needed`, which is at most `bits`. If `growth` is
    not 0, a value takes a series of its own.

    If w ≥ 1000, g must be analytic within w/2 + 2 of w, with |g| ≤ √w (2w + p) exp(`growth`).
    """

    w: Real
    p: int
    values: Callable[[int, int, Iterator[int]], Iterator[Ball]]
    growth: int = 0

    def plan(self, bits: int, lost: int = 0) -> _Plan:
        """The cheaper way to `bits` bits of a mean near 2**−lost, if either is within reach."""
        w = max(self.w.estimate(), 1e-300)
        depth = (bits + lost) * math.log(2) + math.log(1 + w) + math.log(2 * w + self.p) + 4
        plans = []
        if window := _window(w, depth):
            first, last = window
            fine = bits + 2 * last.bit_length() + lost.bit_length() + 8
            cost = self._cost(last - first, fine)
            plans.append(_Plan(cost, lambda: self.by_window(first, last, fine, lost)))
        if terms := _newton_terms(w, depth + self.growth):
            finer = int(1.45 * depth + terms * math.log2(4 * w) / 2) + 16
            plans.append(
                _Plan(3 * self._cost(terms, finer), lambda: self.by_differences(terms, finer))
            )
        best = cheapest(plans)
        if best is None or best.cost > MAX_SERIES_WORK:
            raise too_long("the series of this bound is too long here, unlike that of (4.7)")
        return best

    def by_window(self, first: int, last: int, bits: int, lost: int = 0) -> Ball:
        """The literal sum over s from `first` to `last`, which must lie on either side of w."""
        w = self.w.ball(bits)
        if (w - first).sign <= 0 or (last - w).sign <= 0:
            raise TooWide
        weight = Ball.of(1, bits)  # In proportion to wˢ/s!; the total of the weights divides out.
        mean = max(self.w.estimate(), 1e-300)
        peak = log_poisson(int(mean), mean)
        # A value with a small weight needs few bits, though it may be 2**lost times the mean.
        drops = (int((peak - log_poisson(s, mean)) / math.log(2)) - lost for s in count(first))
        values = self.values(first, bits, (max(32, bits - max(0, drop)) for drop in drops))
        mass, total = weight, next(values)
        for s in range(first + 1, last + 1):
            weight = weight * w / s
            mass, total = mass + weight, total + weight * next(values)
        # Beyond the window, weight · (s + p) falls by first/w or by w/last at each step.
        outside = weight * w / (last - w) + (first / (w - first) if first else 0)
        return total.widened(outside * w.sqrt() * (last + self.p)) / mass.widened(outside)

    def by_differences(self, terms: int, bits: int) -> Ball:
        """Newton's series Σ Δᵏg(s₀) E C(S − s₀, k) about an s₀ within 2 of w, for large w."""
        w = self.w.ball(bits + 130)
        start = w.fixed(0)[0]
        if (w - max(1000, 16 * terms)).sign <= 0 or (abs(w - start) - 2).sign >= 0:
            raise TooWide
        fixed = [
            value.fixed(-bits) for value in islice(self.values(start, bits, repeat(bits)), terms)
        ]
        row, spread = [mid for mid, _ in fixed], max(radius for _, radius in fixed)
        total, moment, before = Ball.of(0, bits), Ball.of(1, bits), Ball.of(0, bits)
        for k in range(terms):
            # A difference of order k adds up 2ᵏ errors.
            total += Ball(row[0], spread << k, -bits, bits) * moment
            row = [b - a for a, b in pairwise(row)]
            moment, before = (moment * (w - start - k) + before * w) / (k + 1), moment
        w = Ball.of(w, BOUND_BITS)
        size = w.sqrt() * (2 * w + self.p) * exp(Ball.of(self.growth, BOUND_BITS))
        # The remainder is at most 4(N+1) G (6√(N/w))ᴺ.
        return total.widened(4 * (terms + 1) * size * (36 * terms / w).sqrt() ** terms)

    def _cost(self, values: int, bits: int) -> float:
        terms = 12 + min(self.growth, bits) // 8 if self.growth else 2
        return series_work(terms * values, bits)


def _window(w: float, depth: float) -> tuple[int, int] | None:
    """The counts outside which the Poisson weights are below exp(−depth)."""
    if w > _LONGEST_WINDOW:
        return None

    def negligible(s: int) -> bool:
        return s < 0 or log_poisson(s, w) < -depth

    mode = int(w)
    below = least_enough(lambda n: negligible(mode - n), 2)
    above = least_enough(lambda n: negligible(mode + n), 2)
    return (max(0, mode - below), mode + above) if below and above else None


def _newton_terms(w: float, depth: float) -> int | None:
    def enough(n: int) -> bool:
        return math.log(4 * n + 4) + n * math.log(36 * n / w) / 2 < -depth

    return least_enough(enough, 1, int(w / 100)) if w > 2000 else None
