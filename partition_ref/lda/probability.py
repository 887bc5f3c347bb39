"""The exact error of each rule, for one population and over both."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from partition_ref import john
from partition_ref.distributions import QuadraticForm
from partition_ref.errors import InputError
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import log, normal_cdf, sqrt
from partition_ref.exact.numbers import Number
from partition_ref.exact.real import ANY_CHANCE, Operand, Real
from partition_ref.john.probability import checked_chance
from partition_ref.john.setting import ERROR_RANGE, HALF, Setting, setting_from
from partition_ref.lda.design import Design, reciprocal
from partition_ref.lda.integral import ErrorIntegral
from partition_ref.lda.series import ErrorSeries, TurnedSeries

_TOO_CHEAP_TO_COMPARE = 10**5  # Microseconds. Finding the cost of the integral takes time too.


def error_probability(
    setting: Setting | None = None,
    *,
    rule: str = "linear",
    covariance: str = "estimated",
    cutoff: Operand = 0,
    **keywords: Any,
) -> Real:
    """The chance that an x from the first population is misassigned, over all training samples.

    It takes a `john.Setting`, or its keywords: p, n1 and n2 (or n), and distance (or
    distance_squared). The "linear" `rule` assigns x to the first population when
    (x − (x̄₁ + x̄₂)/2) S⁻¹ (x̄₁ − x̄₂)′ is at least `cutoff`. The other rules are "john", and
    "scikit-learn", the default of that library's LDA. S is "estimated" by pooling, or "known". With
    "pseudo-inverse" the estimate may be singular, and the true Σ is then taken to be a multiple of
    I. The defaults are Fisher's LDA.

    >>> from partition_ref.lda import error_probability
    >>> error_probability(p=20, n=15, distance=2).decimal(places=3)
    Decimal('0.331')
    >>> error_probability(p=20, n=15, distance=2, covariance="known").decimal(places=3)
    Decimal('0.223')
    """
    return error_of(Design.of(setting_from(setting, keywords), rule, covariance, cutoff))


def overall_error(
    setting: Setting | None = None,
    *,
    rule: str = "linear",
    covariance: str = "estimated",
    prior: Number = HALF,
    cutoff: Operand | None = None,
    **keywords: Any,
) -> Real:
    """The chance of an error, when x is from the first population with chance `prior`.

    Unless a `cutoff` is given, the linear rule takes the one that the prior implies.

    >>> from partition_ref.lda import overall_error
    >>> overall_error(p=3, n1=5, n2=20, distance=2, covariance="known", prior="0.1").decimal(3)
    Decimal('0.0770')
    """
    weight = checked_chance(prior, "prior")
    cutoff = chosen_cutoff(rule, weight, cutoff)
    design = Design.of(setting_from(setting, keywords), rule, covariance, cutoff)
    return mean_error(design, weight, error_of(design), lambda: error_of(design.swapped()))


def mean_error(design: Design, weight: Fraction, first: Real, second: Callable[[], Real]) -> Real:
    """The mean of the two populations' errors. The second is asked for only if it is needed."""
    if not design.setting.distance_squared:
        # The populations are one, so the two errors add up to 1.
        return 1 - weight + (2 * weight - 1) * first
    if design.setting.n1 == design.setting.n2 and not design.has_cutoff:
        return first
    return weight * first + (1 - weight) * second()


def prior_cutoff(prior: Number) -> Real:
    """log(π₂/π₁), the best cutoff when x is from the first population with chance π₁ = `prior`.

    >>> from partition_ref.lda import prior_cutoff
    >>> prior_cutoff("0.1").decimal(places=4), prior_cutoff("1/2")
    (Decimal('2.1972'), Real(0))
    """
    weight = checked_chance(prior, "prior")
    if weight in (0, 1):
        raise InputError(f"`prior` is {weight}, so the cutoff is infinite", "not-finite")
    return log((1 - weight) / weight)


def bayes_risk(
    *, distance: Number | None = None, distance_squared: Number | None = None, prior: Number = HALF
) -> Real:
    """The least overall error of any rule. It needs both means and Σ, and is the same at every p.

    >>> from partition_ref.lda import bayes_risk
    >>> bayes_risk(distance=2, prior="0.1").decimal(places=5)
    Decimal('0.07006')
    """
    setting = Setting(1, 1, 1, distance=distance, distance_squared=distance_squared)
    return john.bayes_error(setting, prior=prior)


def chosen_cutoff(rule: str, prior: Number, cutoff: Operand | None) -> Operand:
    """The cutoff that is given, or else the prior's. Only the linear rule takes account of it."""
    if cutoff is not None:
        return cutoff
    return prior_cutoff(prior) if rule == "linear" else 0


def error_of(design: Design) -> Real:
    """The error for an x from the first population."""
    setting, n = design.setting, design.degrees
    # With equal sizes and no cutoff, the linear rule is John's.
    is_johns = design.rule == "john" or (setting.n1 == setting.n2 and not design.has_cutoff)
    # At p = 1 the estimate is a positive number, which changes no sign.
    if n is None or (setting.p == 1 and not design.has_cutoff):
        return john.error_probability(setting) if is_johns else _linear_error(design)
    if is_johns and not setting.distance_squared:
        return Real(HALF)
    if design.has_cutoff and n < setting.p:
        raise InputError(
            "with a singular estimate of Σ, only cutoff 0 has an exact error here, and unequal "
            "priors imply another. Use `simulate`, or `cutoff=0`",
            "no-exact-form",
        )
    enclose: Callable[[int], Ball]
    if design.has_cutoff:
        enclose = _integral(design, n).ball
    elif is_johns:
        enclose = partial(_by_the_quicker, design, TurnedSeries(setting, n))
    else:
        enclose = partial(
            _by_the_quicker, design, ErrorSeries(setting.p, n, design.standard_form())
        )
    return Real.enclosed_by(
        enclose, between=ERROR_RANGE if is_johns else ANY_CHANCE, is_costly=True
    )


def _integral(design: Design, n: int) -> ErrorIntegral:
    return ErrorIntegral(design.setting.p, n, design.standard_form(), design.cutoff)


def _by_the_quicker(design: Design, series: TurnedSeries | ErrorSeries, bits: int) -> Ball:
    """The error at cutoff 0. A singular estimate has only the series."""
    if series.n < design.setting.p or (cost := series.cost(bits)) < _TOO_CHEAP_TO_COMPARE:
        return series.ball(bits)
    integral = _integral(design, series.n)
    return (series if cost < integral.cost(bits) else integral).ball(bits)


def _linear_error(design: Design) -> Real:
    """With Σ known, the statistic is a difference of two noncentral χ² (Section 1 of the note)."""
    setting, cutoff = design.setting, design.cutoff
    if setting.means_known:
        if not setting.distance_squared:
            return Real(1 if cutoff > 0 else 0 if cutoff < 0 else HALF)
        return normal_cdf((cutoff - setting.distance_squared / 2) / setting.distance)
    first, second = reciprocal(setting.n1), reciprocal(setting.n2)
    a_squared, g = first + second, (second - first) / 2
    ab = sqrt(a_squared * (1 + a_squared / 4))
    weights = [(g + ab) / 2, (g - ab) / 2]
    noncentralities = [
        setting.distance_squared * (ab + half) ** 2 / (2 * a_squared * ab * (ab + shift))
        for half, shift in ((a_squared / 2, g), (-a_squared / 2, -g))
    ]
    return QuadraticForm(weights, df=setting.p, noncentrality=noncentralities).cdf(cutoff)
