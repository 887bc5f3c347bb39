"""Tails and roots in floating point. They only start a search, and no enclosure rests on them.

The notation is that of `mixture.py`.
"""

import math
from collections.abc import Callable
from contextlib import suppress

from partition_ref.exact.real import Real

_MOST_TERMS = 5000
_ENDLESS = 1e30  # The gamma function is the limit of the beta function as b grows.


def normal_deviate(level: Real) -> float:
    """About the z with Φ(−z) equal to the level (Abramowitz and Stegun, 26.2.22)."""
    if (chance := level.estimate()) > 0.5:
        return -normal_deviate(1 - level)
    if chance > 1e-300:
        t = math.sqrt(-2 * math.log(chance))
    else:
        t = math.sqrt(min(-level.tight_ball(24).magnitude, 10**30) * math.log(4))
    return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t)


def refined(tail: Callable[[float], float], level: Real, guess: float) -> float:
    """The u at which `tail(exp(u))` is the level, by secants. If they fail, it is the guess."""
    with suppress(ArithmeticError, ValueError):
        # On this scale a tail is nearly straight.
        goal = math.sqrt(-math.log(level.estimate()))
        u, before, step = guess, math.nan, 1e-3
        for _ in range(20):
            miss = math.sqrt(-math.log(tail(math.exp(u)))) - goal
            if math.isnan(miss):
                break
            last, step = step, step if math.isnan(before) else step * miss / (before - miss)
            step = max(-3, min(step, 3))
            u, before = u + step, miss
            if abs(step * last) < 1e-14:
                return u
    return guess


def mixture_tail(
    a: float, b: float | None, mean: float, offset: float, y: float, side: int
) -> float:
    """Σ pⱼ times a tail at the shape a + j − offset, over j = offset, offset + 1, and so on."""
    if not mean:
        return _tail_and_step(a, b, y, side)[0]
    reach = math.sqrt(72 * mean)
    j = offset + (max(0, int(mean - reach)) if side > 0 else int(mean + reach + 12))
    a, (link, growth) = a - offset, (y, 0.0) if b is None else (b * y / (1 + y), y / (1 + y))
    (tail, step), total = _tail_and_step(a + j, b, y, side), 0.0
    weight = math.exp(j * math.log(mean) - mean - math.lgamma(j + 1))
    for _ in range(_MOST_TERMS):
        total += weight * tail
        if j + side < 0 or (weight < 1e-16 * total and (j - mean) * side > 0):
            return total
        if side > 0:
            tail, step = tail + step, step * (link + growth * (a + j)) / (a + j + 1)
            j += 1
            weight *= mean / j
        else:
            step, weight = step * (a + j) / (link + growth * (a + j - 1)), weight * j / mean
            j -= 1
            tail += step
    raise OverflowError


def _tail_and_step(a: float, b: float | None, y: float, side: int) -> tuple[float, float]:
    if b is None:
        log_step, b, y = a * math.log(y) - y, _ENDLESS, y / _ENDLESS
    else:
        log_step = math.lgamma(a + b) - math.lgamma(b) - a * math.log1p(1 / y) - b * math.log1p(y)
    step = math.exp(log_step - math.lgamma(a + 1))
    if y * (b + 1) < a + 1:
        found, tail = -1, step * _continued_fraction(a, b, y)
    else:
        found, tail = 1, step * a / b * _continued_fraction(b, a, 1 / y)
    return tail if found == side else 1 - tail, step


def _continued_fraction(a: float, b: float, y: float) -> float:
    """The lower tail over its first step, by Gauss's continued fraction and Lentz's method."""
    value, c, d, low = 1 + y, math.inf, 1.0, a
    for m in range(1, _MOST_TERMS):
        odd = y * (a + m - 1) * (m - b) / (low * (low + 1))
        even = y * m * (a + b + m - 1) / ((low + 1) * (low + 2))
        c, d, low = 1 + odd / c, 1 / (1 + odd * d), low + 2
        value *= c * d
        c, d = 1 + even / c, 1 / (1 + even * d)
        value *= c * d
        if -1e-15 < c * d - 1 < 1e-15:
            return value
    raise OverflowError
