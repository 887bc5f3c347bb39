"""John's probability of error, by whichever proved method is cheapest, and what follows from it."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from partition_ref.errors import InputError, WorkLimitError, shown
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import normal_bayes_risk
from partition_ref.exact.numbers import Number, rational
from partition_ref.exact.planning import cheapest, least_enough
from partition_ref.exact.real import Real
from partition_ref.john.fast.contour import Contour
from partition_ref.john.fast.generating_function import FloatEstimate
from partition_ref.john.fast.saddle_series import SaddleSeries
from partition_ref.john.fast.sinc_series import SincSeries
from partition_ref.john.setting import ERROR_RANGE, HALF, Setting, setting_from, with_keywords
from partition_ref.limits import MAX_TRAINING_SIZE

Method: TypeAlias = SincSeries | SaddleSeries | Contour


@with_keywords
def error_probability(setting: Setting) -> Real:
    """P = Pr(u·v < 0), the chance that an x from the first population is misassigned (2.17).

    It is exactly ½ at distance 0, and Φ(−Δ/2) when both sizes are infinite.

    >>> from partition_ref.john import error_probability
    >>> error_probability(p=2, n1=10, n2=10, distance=2).decimal(digits=30)
    Decimal('0.171118032373971565980862007597')
    >>> error_probability(p=3, n1=10**6, n2=10**6, distance=10).decimal(digits=3)
    Decimal('2.87E-7')
    """
    if not setting.distance_squared or setting.means_known:
        return bayes_error(setting)
    return Real.enclosed_by(
        lambda bits: Ball.of(cheapest_plan(setting, bits).enclose(setting), bits),
        between=ERROR_RANGE,
    )


@with_keywords
def reverse_error_probability(setting: Setting) -> Real:
    """The chance that an x from the second population is misassigned (2.1).

    >>> from partition_ref.john import reverse_error_probability
    >>> reverse_error_probability(p=3, n1=5, n2=20, distance=1).decimal(places=6)
    Decimal('0.361199')
    """
    return error_probability(setting.swapped())


def mean_error_probability(
    setting: Setting | None = None, *, prior: Number = HALF, **keywords: Any
) -> Real:
    """The mean of the two errors of (2.1), when x is from the first population with chance `prior`.

    >>> from partition_ref.john import mean_error_probability
    >>> mean_error_probability(p=3, n1=5, n2=20, distance=1, prior="1/4").decimal(places=6)
    Decimal('0.357777')
    """
    setting, weight = setting_from(setting, keywords), checked_chance(prior, "prior")
    if setting.n1 == setting.n2:
        return error_probability(setting)
    return weight * error_probability(setting) + (1 - weight) * reverse_error_probability(setting)


def bayes_error(setting: Setting | None = None, *, prior: Number = HALF, **keywords: Any) -> Real:
    """The least mean error of any rule, when x is from the first population with chance `prior`.

    At even chances it is Φ(−Δ/2), toward which P falls as N₁ = N₂ grows.

    >>> from partition_ref.john import bayes_error
    >>> bayes_error(p=2, n1=10, n2=10, distance=2).decimal(places=6)
    Decimal('0.158655')
    >>> bayes_error(p=2, n1=10, n2=10, distance=2, prior="0.1").decimal(places=5)
    Decimal('0.07006')
    """
    setting, weight = setting_from(setting, keywords), checked_chance(prior, "prior")
    return normal_bayes_risk(weight, 1 - weight, setting.distance_squared)


def checked_chance(value: Number, name: str) -> Fraction:
    """A number from 0 to 1."""
    chance = rational(value, name)
    if not 0 <= chance <= 1:
        raise InputError(f"{name} is {shown(value)}, but must be from 0 to 1", "out-of-range")
    return chance


def cheapest_plan(setting: Setting, bits: int) -> Method:
    """The method and the amount of work for about `bits` good bits. Any plan gives a true ball."""
    estimate = FloatEstimate.of(setting)
    methods: tuple[type[Method], ...] = (SincSeries, SaddleSeries, Contour)
    best = cheapest(method.plan(estimate, bits) for method in methods)
    if best is None:
        raise WorkLimitError(f"no method reaches {bits:,} bits here")
    return best


@dataclass(frozen=True)
class LeastSize:
    """The least N₁ = N₂ and its error; or else None, the error's limit, and the reason.

    >>> from partition_ref.john import least_size
    >>> least_size(p=2, distance=2, target="0.17")
    LeastSize(size=11, error=Real(≈0.169...), reason=None)
    """

    size: int | None
    error: Real
    reason: str | None = None


def least_size(
    *,
    p: Number,
    target: Number,
    distance: Number | None = None,
    distance_squared: Number | None = None,
) -> LeastSize:
    """The least N₁ = N₂ whose error is at most `target`.

    The error falls strictly with N toward Φ(−Δ/2) (proofs_notes/10-john-bounds.md), so
    bisection finds it.

    >>> from partition_ref.john import least_size
    >>> least_size(p=2, distance=2, target="0.15").reason
    'at every size the error is above Φ(−Δ/2) ≈0.15865525393145705141, which is above the target'
    """
    start = Setting(p, 1, 1, distance=distance, distance_squared=distance_squared)
    goal = checked_chance(target, "target")

    def error(n: int) -> Real:
        return error_probability(Setting(p, n, n, distance_squared=start.distance_squared))

    limit = bayes_error(start)
    if limit > goal:
        reason = f"at every size the error is above Φ(−Δ/2) {limit}, which is above the target"
        if not start.distance_squared:
            reason = "at distance 0 the error is 1/2 at every size, which is above the target"
        return LeastSize(None, limit, reason)
    return least_size_for(goal, error, 1)


def least_size_for(goal: Real | Fraction, error: Callable[[int], Real], start: int) -> LeastSize:
    """The least size from `start` up whose error meets the goal. The error must never rise."""
    size = least_enough(lambda n: error(n) <= goal, start, MAX_TRAINING_SIZE, exactly=True)
    if size is None:
        raise WorkLimitError("the target is reached only at a size past the limit of 10^30")
    return LeastSize(size, error(size))
