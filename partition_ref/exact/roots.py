"""Where a monotone function meets a target. Guesses choose the points, and balls their signs."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import log
from partition_ref.exact.guesses import bits_before_point, guessing, roughly
from partition_ref.exact.real import Real
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.exact.tightening import unsettled
from partition_ref.limits import MAX_EXTRA_BITS, MAX_ROOT_EXPONENT

_ROUGH_BITS = 20


class _Trial(NamedTuple):
    at: Decimal
    miss: Decimal  # About ±log(value/target). It is proved to be positive just above the root.


@pickled_as_call
def positive_root(
    function: Callable[[Real], Real], target: Real, rising: bool, guess: Decimal, spread: Decimal
) -> Real:
    """The one r > 0 at which a positive, strictly monotone function equals the target.

    The caller knows that there is one. `spread` is about how far off `guess` may be, as a share.

    >>> positive_root(lambda r: r * r, Real(2), True, Decimal(1), Decimal(1)).decimal(digits=12)
    Decimal('1.41421356237')
    """
    known: tuple[_Trial, ...] = ()

    def attempt(at: Decimal, bits: int, tolerance: Decimal) -> _Trial:
        if abs(at.adjusted()) > MAX_ROOT_EXPONENT:
            raise WorkLimitError(f"the solution is past 10^±{MAX_ROOT_EXPONENT:,}")
        spare = 0
        while spare <= MAX_EXTRA_BITS:
            with suppress(TooWide):
                value = function(Real(Fraction(at))).ball(bits + spare)
                miss = log(value / target.tight_ball(bits + spare))
                if miss.radius << 4 < abs(miss.mid):
                    return _Trial(at, roughly(miss if rising else -miss))
            spare = 4 * spare + 32
            if spare > 500:
                at += at * tolerance / 7  # It may be the root itself, which has no sign.
        raise unsettled("a root")

    def enclose(bits: int) -> Ball:
        nonlocal known
        with guessing(bits * 31 // 100 + 12):
            tolerance = Decimal(2) ** -bits
            trials = list(known or [attempt(guess, _ROUGH_BITS, tolerance)])
            while True:
                low = max((t.at for t in trials if t.miss < 0), default=Decimal(0))
                high = min((t.at for t in trials if t.miss > 0), default=Decimal("inf"))
                if high - low <= 4 * tolerance * low:
                    break
                at = _next_point(trials, low, high, spread)
                precision = _precision(trials, bits)
                # Aim just past the root, on the side where the bracket is still wide.
                at += at * tolerance * (1 if high - at > at - low else -1)
                trials.append(attempt(at, precision, tolerance))
        known = tuple(trials)  # One assignment, so that threads may share the root.
        start = Ball.of(Fraction(low), bits)
        return start.widened(Ball.of(Fraction(high), bits) - start)

    return Real.enclosed_by(enclose, is_costly=True)


def _precision(trials: Sequence[_Trial], bits: int) -> int:
    """The bits that the next value needs: its miss is about the product of the last two."""
    if len(trials) < 2:
        return _ROUGH_BITS
    (a, f), (b, g) = trials[-2:]
    useful = 2 * bits_before_point(1 / abs(f * g))
    flatness = bits_before_point(abs((a - b) / b / (f - g))) if f != g else bits
    return min(_ROUGH_BITS + useful, bits + flatness + 8)


def _next_point(trials: Sequence[_Trial], low: Decimal, high: Decimal, spread: Decimal) -> Decimal:
    """An interpolated root if that makes progress, and otherwise a bisection or a longer step."""
    at, miss = trials[-1]
    guess = _interpolated(trials)
    inside = guess.is_finite() and low <= guess <= high and guess > 0
    if low and high.is_finite():
        stalled = len(trials) > 3 and 2 * abs(miss) > abs(trials[-3].miss)
        return guess if inside and not stalled else (low * high).sqrt()
    covered = max(t.at for t in trials) / min(t.at for t in trials)
    if inside and 1 / (3 * covered**8) < guess / at < 3 * covered**8:
        return guess
    stride = max(1 + spread / 2, covered**4)
    return low * stride if low else high / stride


def _interpolated(trials: Sequence[_Trial]) -> Decimal:
    """The root of the secant, or from afar of A + B·rᵖ through three trials. It may be NaN."""
    if len(trials) < 2:
        return Decimal("nan")
    (b, g), (c, h) = trials[-2:]
    if abs(b / c - 1) < 1e-7:
        return c + (b - c) * h / (h - g)
    share = float(h / (h - g))
    with guessing(20):
        span = (b / c).ln()
        if len(trials) > 2:
            a, f = trials[-3]
            bend = _bend(float((a / c).ln() / span), float((f - h) / (g - h)))
            with suppress(ValueError, ZeroDivisionError):
                share = math.log1p(share * math.expm1(bend)) / bend
        step = span * Decimal(share)
    return c * (step.exp() if abs(step) > 1e-20 else 1 + step)


def _bend(position: float, height: float) -> float:
    """The k with (exp(k·position) − 1)/(exp(k) − 1) = height, by bisection."""
    high = 30 / max(1, abs(position))
    low, rises = -high, not 0 < position < 1
    for _ in range(40):
        k = (low + high) / 2 or high / 1e9
        if (math.expm1(k * position) / math.expm1(k) < height) == rises:
            low = k
        else:
            high = k
    return k
