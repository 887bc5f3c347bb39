"""Newton's method with a proved error, for a positive function whose derivative is at hand.

The proof is in proofs_notes/16-noncentral-laws.md.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.real import Real

_GUESS_BITS = 46  # A guess from floating point is about this good.
_MOST_STEPS = 8  # Besides those that double the good bits.
_FARTHEST_BITS = 4000
_LEAST_BITS = 10**15  # A smaller value has a logarithm that floating point cannot work with.
_LOG_TWO = math.log(2)


class Tangent(NamedTuple):
    """A function f of u = log y, at one point.

    Wherever u is within 1/`steepness` of that point, |f″| is at most `steepness` times |`slope`|.
    """

    value: Ball
    slope: Ball
    steepness: int


@dataclass
class NewtonRoot:
    """Encloses `finish(y)`, for the y > 0 at which a strictly monotone f equals the target.

    If `tangent(y, bits, slope_bits)` gives None, or the steps do not converge from log y =
    `guess`, that number is taken from `fallback`. If `invert(y, h, bits)` gives the t for which
    f(y(1 + t)) is f(y) plus h times the slope, one step is enough.
    """

    tangent: Callable[[Ratio, int, int], Tangent | None]
    target: Real
    guess: float
    fallback: Callable[[], Real]
    finish: Callable[[Ball], Ball] | None = None
    invert: Callable[[Ratio, Ball, int], Ball] | None = None
    _best: Ball | None = None
    _fallen_back: Real | None = None

    def __call__(self, bits: int) -> Ball:
        if self._fallen_back is None:
            with suppress(TooWide):
                if root := self._by_newton(bits):
                    self._best = root  # A later call at more bits starts from here.
                    return Ball.of(self.finish(root) if self.finish else root, bits)
            self._fallen_back = self.fallback()
        return self._fallen_back.ball(bits)

    def _by_newton(self, bits: int) -> Ball | None:
        trial = self._best or _times_exp(Ball(1, 0, 0, 1), self.guess)
        good, lost = _good_bits(self._best) if self._best else _GUESS_BITS, 0
        for _ in range(_MOST_STEPS + (bits // 64).bit_length()):
            if abs(trial.magnitude) > _FARTHEST_BITS:
                break
            # A step doubles the good bits, so the one before the last needs only half of them.
            is_last = 2 * good >= bits or (self.invert and good >= _GUESS_BITS)
            aim = max(bits, 32) if is_last else min(2 * good, bits // 2 + 12)
            trial = Ball.of(trial, good + 6).midpoint()
            found = self.tangent(trial.ratio(), aim + lost, max(24, aim - good + 4))
            if found is None or found.value.sign <= 0 or found.value.magnitude < -_LEAST_BITS:
                break
            value, slope, steepness = found
            goal = self.target.tight_ball(aim + lost + 4)
            lost = min(max(0, value.magnitude - slope.magnitude), bits + 32)
            h = (goal - value) / slope
            if (small := -h.magnitude) > steepness.bit_length() + 2:
                # The root is y(1 + h), to within (2·steepness + 4)h² of y.
                t = Ball.of(h, aim + 4) + Ball(0, 2 * steepness + 4, -2 * small, 32)
                if self.invert and steepness.bit_length() + 16 < small < aim // 2 + 8:
                    t = self.invert(trial.ratio(), h, aim)
                trial = (t + 1) * trial
                if (good := _good_bits(trial)) >= bits - 6:
                    return trial
                good = max(24, min(2 * small - 2, aim))
            else:  # From afar, Newton's method does better on log f.
                height = value.rough_log()
                change = (goal.rough_log() - height) * math.exp(
                    min(height - slope.rough_log(), 200)
                )
                trial, good = _times_exp(trial, change * slope.sign), 24
        return None


def _times_exp(ball: Ball, change: float) -> Ball:
    """About the midpoint times exp(change)."""
    twos = round(max(-2 * _FARTHEST_BITS, min(change / _LOG_TWO, 2 * _FARTHEST_BITS)))
    rest = math.exp(max(-1, min(change - twos * _LOG_TWO, 1)))
    return Ball(ball.mid * int(rest * 2**53), 0, ball.exponent + twos - 53, 60)


def _good_bits(ball: Ball) -> int:
    return ball.mid.bit_length() - ball.radius.bit_length()
