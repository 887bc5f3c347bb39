"""John's probability of error, by whichever proved method is cheapest."""

from fractions import Fraction
from typing import Any, TypeAlias

from partition_ref.errors import InputError, WorkLimitError, shown
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import normal_bayes_risk
from partition_ref.exact.numbers import Number, rational
from partition_ref.exact.real import Real
from partition_ref.john.asymptotic_series import AsymptoticSeries
from partition_ref.john.contour import Contour
from partition_ref.john.generating_function import Sketch
from partition_ref.john.power_series import PowerSeries
from partition_ref.john.setting import ERROR_LIMITS, HALF, Setting, setting_from, with_keywords

Plan: TypeAlias = PowerSeries | AsymptoticSeries | Contour

_CHEAP = 500  # A plan of lower cost is taken without a look at the rest.


@with_keywords
def error_probability(setting: Setting) -> Real:
    """P = Pr(u·v < 0), the chance that an x from the first population is misassigned (2.17).

    It is exactly ½ at distance 0, and Φ(−Δ/2) when both sizes are infinite.

    >>> error_probability(p=2, n1=10, n2=10, distance=2).decimal(digits=30)
    Decimal('0.171118032373971565980862007597')
    >>> error_probability(p=3, n1=10**6, n2=10**6, distance=10).decimal(digits=3)
    Decimal('2.87E-7')
    """
    if not setting.distance_squared or setting.means_known:
        return bayes_error(setting)
    return Real.enclosed_by(lambda bits: _enclose(setting, bits), between=ERROR_LIMITS)


@with_keywords
def reverse_error_probability(setting: Setting) -> Real:
    """The chance that an x from the second population is misassigned (2.1).

    >>> reverse_error_probability(p=3, n1=5, n2=20, distance=1).decimal(places=6)
    Decimal('0.361199')
    """
    return error_probability(setting.swapped())


def mean_error_probability(
    setting: Setting | None = None, *, prior: Number = HALF, **keywords: Any
) -> Real:
    """The mean of the two errors of (2.1), when x is from the first population with chance `prior`.

    >>> mean_error_probability(p=3, n1=5, n2=20, distance=1, prior="1/4").decimal(places=6)
    Decimal('0.357777')
    """
    setting, weight = setting_from(setting, keywords), probability(prior, "prior")
    if setting.n1 == setting.n2:
        return error_probability(setting)
    return weight * error_probability(setting) + (1 - weight) * reverse_error_probability(setting)


def bayes_error(setting: Setting | None = None, *, prior: Number = HALF, **keywords: Any) -> Real:
    """The least mean error of any rule, when x is from the first population with chance `prior`.

    At even chances it is Φ(−Δ/2), toward which P falls as N₁ = N₂ grows.

    >>> bayes_error(p=2, n1=10, n2=10, distance=2).decimal(places=6)
    Decimal('0.158655')
    >>> bayes_error(p=2, n1=10, n2=10, distance=2, prior="0.1").decimal(places=5)
    Decimal('0.07006')
    """
    setting, weight = setting_from(setting, keywords), probability(prior, "prior")
    return normal_bayes_risk(weight, 1 - weight, setting.distance_squared)


def probability(value: Number, name: str) -> Fraction:
    """A number from 0 to 1."""
    chance = rational(value, name)
    if not 0 <= chance <= 1:
        raise InputError(f"{name} is {shown(value)}, but must be from 0 to 1", "out-of-range")
    return chance


def cheapest_plan(setting: Setting, bits: int) -> Plan:
    """The method and the amount of work for about `bits` good bits. Any plan gives a true ball."""
    sketch = Sketch.of(setting)
    best: Plan | None = None
    for planner in (AsymptoticSeries.plan, PowerSeries.plan, Contour.plan):
        plan = planner(sketch, bits)
        if plan and (best is None or plan.cost < best.cost):
            best = plan
        if best and best.cost < _CHEAP:
            break
    if best is None:
        raise WorkLimitError(f"no method reaches {bits:,} bits here")
    return best


def _enclose(setting: Setting, bits: int) -> Ball:
    return Ball.of(cheapest_plan(setting, bits).enclose(setting), bits)
