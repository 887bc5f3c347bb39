"""Run the rule (1.1) itself on seeded normal draws: a check from outside the algebra."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from typing import Any

from partition_ref.errors import InputError, shown
from partition_ref.exact.ball import Ball
from partition_ref.exact.draws import SCALE_BITS, Draws, scaled_normal_draw
from partition_ref.exact.elementary import log
from partition_ref.exact.numbers import Number, integer, rational
from partition_ref.exact.planning import Progress
from partition_ref.john.setting import Setting, setting_from, shrinkage
from partition_ref.limits import MAX_SIMULATED_COORDINATES

_INTERVAL_STEPS = 10**8


@dataclass(frozen=True)
class Simulation:
    """The errors counted, and an interval that covers the true error with at least `confidence`.

    >>> from partition_ref.john import simulate
    >>> simulate(p=2, n=10, distance=20, trials=10).estimate
    Fraction(0, 1)
    """

    errors: int
    trials: int
    confidence: Fraction
    interval: tuple[Fraction, Fraction]

    @property
    def estimate(self) -> Fraction:
        """The share of trials that ended in an error."""
        return Fraction(self.errors, self.trials)


def simulate(
    setting: Setting | None = None,
    *,
    trials: Number = 10_000,
    seed: int = 0,
    confidence: Number = "0.99",
    progress: Progress | None = None,
    **keywords: Any,
) -> Simulation:
    """Draw two sample means and an x from the first population, and count the times z₁ > z₂.

    The rule is unchanged by affine maps, so Σ = I and the means differ in the first coordinate.
    All arithmetic is in integers, and a seed gives the same counts on every machine.

    >>> from partition_ref.john import simulate
    >>> low, high = simulate(p=2, n1=10, n2=10, distance=2, trials=1000, seed=1).interval
    >>> low < 0.171118 < high
    True
    """
    setting, count = setting_from(setting, keywords), integer(trials, "trials", 1)
    if count * setting.p > MAX_SIMULATED_COORDINATES:
        raise InputError(
            f"p × trials is past the limit of {MAX_SIMULATED_COORDINATES:,}", "past-limit"
        )
    return run_trials(_trial(setting, Draws(seed, "john")), count, confidence, progress)


def run_trials(
    errs: Callable[[], bool], count: int, confidence: Number, progress: Progress | None
) -> Simulation:
    """Count the errors in so many independent trials."""
    level, errors = rational(confidence, "confidence"), 0
    if not 0 < level < 1:
        raise InputError(
            f"confidence is {shown(confidence)}, but must be between 0 and 1", "out-of-range"
        )
    for done in range(1, count + 1):
        errors += errs()
        if progress and (done % 256 == 0 or done == count):
            progress(done, count)
    return Simulation(errors, count, level, confidence_interval(errors, count, level))


def _trial(setting: Setting, draws: Draws) -> Callable[[], bool]:
    first, second = shrinkage(setting.n1), shrinkage(setting.n2)
    # 1/√N₁, 1/√N₂ and Δ, in units of 2**−SCALE_BITS.
    spread1, spread2, distance = (
        isqrt(int(square * 4**SCALE_BITS))
        for square in (1 / first - 1, 1 / second - 1, setting.distance_squared)
    )

    def trial() -> bool:
        sum1 = sum2 = 0
        for axis in range(setting.p):
            x = scaled_normal_draw(draws) << SCALE_BITS
            mean1 = spread1 * scaled_normal_draw(draws)
            mean2 = spread2 * scaled_normal_draw(draws) + (0 if axis else distance << SCALE_BITS)
            sum1, sum2 = sum1 + (mean1 - x) ** 2, sum2 + (mean2 - x) ** 2
        z1, z2 = first * sum1, second * sum2
        # Equal known means always tie. A coin then gives the limit of the error, which is ½.
        return z1 > z2 if z1 != z2 else bool(draws.bits(1))

    return trial


def confidence_interval(
    errors: int, trials: int, confidence: Fraction
) -> tuple[Fraction, Fraction]:
    """The chances that Chernoff's bound on the binomial tails does not rule out, rounded outward.

    Unlike a normal approximation, it keeps its level at any count (proofs_notes/10-john-bounds.md).
    """
    level = log(Ball.of(2 / (1 - confidence), 80))
    return _lower_end(errors, trials, level), 1 - _lower_end(trials - errors, trials, level)


def _lower_end(hits: int, trials: int, level: Ball) -> Fraction:
    def ruled_out(chance: Fraction) -> bool:
        shares = ((hits, chance), (trials - hits, 1 - chance))
        surprise = sum(k * log(Ball.of(k / (trials * q), level.bits)) for k, q in shares if k)
        return (surprise - level).sign > 0

    low, high = 0, hits * _INTERVAL_STEPS // trials
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (
            (middle, high) if ruled_out(Fraction(middle, _INTERVAL_STEPS)) else (low, middle)
        )
    return Fraction(low, _INTERVAL_STEPS)
