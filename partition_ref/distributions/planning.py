"""The power of a χ², F or t test, and the noncentrality or the sample size that gives a power.

That the power rises with both is shown in proofs_notes/16-noncentral-laws.md.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Literal, TypeAlias, get_args

from partition_ref.distributions.estimates import normal_deviate, refined
from partition_ref.distributions.law import Law, finite, parameter, probability
from partition_ref.distributions.named import ChiSquare, F, f
from partition_ref.distributions.student import Student, t
from partition_ref.errors import InputError, shown
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.functions import sqrt
from partition_ref.exact.guesses import guessing, roughly
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.newton import NewtonRoot, Tangent
from partition_ref.exact.numbers import Number, integer
from partition_ref.exact.planning import least_enough
from partition_ref.exact.real import Operand, Real
from partition_ref.exact.roots import positive_root
from partition_ref.limits import MAX_LAW_PARAMETER

Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
ALTERNATIVES = get_args(Alternative)
_Test: TypeAlias = ChiSquare | F | Student
_LARGEST_SIZE = MAX_LAW_PARAMETER // 2  # Two groups have twice as many degrees of freedom.


def power(law: Law, alpha: Operand = "0.05", alternative: Alternative | None = None) -> Real:
    """The chance that a test of level `alpha` rejects, when its statistic has this law.

    Under the null hypothesis the law is the same with nc = 0. A χ² or F test rejects large values.
    A t test is "two-sided" unless `alternative` is "greater" or "less".

    >>> power(f(3, 20, nc=12)).decimal(places=6)
    Decimal('0.754586')
    """
    test, level = _one_sided(law, alternative), probability(alpha, "alpha")
    return test.sf(_critical_value(test, level)) if test.nc else level


def critical_value(
    law: Law, alpha: Operand = "0.05", alternative: Alternative | None = None
) -> Real:
    """The value past which the test of `power` rejects. For two sides it is the positive one.

    >>> critical_value(t(30)).decimal(places=3), critical_value(t(30), "0.05", "less").decimal(4)
    (Decimal('2.042'), Decimal('-1.697'))
    """
    value = _critical_value(_one_sided(law, alternative), probability(alpha, "alpha"))
    return _for_law(value, law, alternative)


def noncentrality(
    law: Law, power: Operand, alpha: Operand = "0.05", alternative: Alternative | None = None
) -> Real:
    """The nc that gives this power to the test of a central law. For two sides it is positive.

    >>> noncentrality(t(10), power="0.8").decimal(places=6)
    Decimal('3.109968')
    """
    test, (level, wanted) = _one_sided(law, alternative), _level_and_power(alpha, power)
    if test.nc:
        raise InputError(f"`law` is {law}, but must have nc = 0", "out-of-range")
    if wanted == level:
        return Real(0)
    root = noncentrality_with_tail(test, _critical_value(test, level), wanted)
    return _for_law(root, law, alternative)


def noncentrality_with_tail(test: _Test, x: Real, upper: Real) -> Real:
    """The nc > 0 at which Pr(X > x) is `upper`, which must be more than it is at nc = 0."""
    side, target = _smaller_chance(upper)
    chance = partial(_shifted_tail, test, x, side)
    guess = _guessed_log_noncentrality(test, x, upper)
    with guessing():
        start = Decimal(guess).exp()
    by_bracket = partial(positive_root, chance, target, side > 0, start, Decimal(1))
    root = NewtonRoot(partial(_tangent, chance), target, guess, by_bracket)
    return Real.enclosed_by(root, is_costly=True)


def t_sample_size(
    effect: Operand,
    power: Operand,
    alpha: Operand = "0.05",
    groups: Number = 2,
    alternative: Alternative = "two-sided",
) -> int:
    """The least size of each group at which a t test has this power.

    `effect` is Cohen's d, the difference of the means over the standard deviation. One group
    stands for a one-sample or a paired test.

    >>> t_sample_size("0.5", power="0.8"), t_sample_size("0.5", power="0.8", groups=1)
    (64, 34)
    """
    d, k = parameter(effect, "effect", signed=True), integer(groups, "groups", 1, 2)
    if not d or d.sign() == {"greater": -1, "less": 1}.get(alternative):
        raise InputError(
            f"`effect` is {shown(effect)}, so no sample gives a {alternative!r} test more power "
            "than its level",
            "out-of-range",
        )
    return _least_size(
        lambda n, nc: t(k * (n - 1), nc),
        lambda n: d * sqrt(Fraction(n, k)),
        2,
        _level_and_power(alpha, power),
        alternative,
    )


def f_sample_size(
    effect: Operand,
    dfn: Number,
    power: Operand,
    alpha: Operand = "0.05",
    coefficients: Number | None = None,
) -> int:
    """The least number of rows N at which an F test of `dfn` constraints has this power.

    `effect` is Cohen's f, so that nc = f²N. The full model has so many `coefficients`, its
    intercept included; by default that is dfn + 1. Then dfd = N − coefficients.

    >>> f_sample_size("0.25", dfn=3, power="0.8")
    179
    """
    size, tested = parameter(effect, "effect"), integer(dfn, "dfn", 1, MAX_LAW_PARAMETER)
    fitted = tested + 1 if coefficients is None else integer(coefficients, "coefficients", tested)
    return _least_size(
        lambda n, nc: f(tested, n - fitted, nc),
        lambda n: size**2 * n,
        fitted + 1,
        _level_and_power(alpha, power),
        None,
    )


def anova_sample_size(
    effect: Operand, groups: Number, power: Operand, alpha: Operand = "0.05"
) -> int:
    """The least size of each of equal groups at which a one-way ANOVA has this power.

    `effect` is Cohen's f, the standard deviation of the groups' means over that within a group.

    >>> anova_sample_size("0.25", groups=4, power="0.8")
    45
    """
    k = integer(groups, "groups", 2)
    return -(-f_sample_size(effect, k - 1, power, alpha) // k)


def _one_sided(law: Law, alternative: Alternative | None) -> _Test:
    """The law of a statistic whose large values the test rejects."""
    if isinstance(law, Student):
        if alternative not in (None, *ALTERNATIVES):
            raise InputError(
                f"`alternative` is {shown(alternative)}, not 'two-sided', 'greater' or 'less'"
            )
        if alternative == "less":
            return replace(law, nc=-law.nc)
        return law if alternative == "greater" else law.square
    if not isinstance(law, (ChiSquare, F)) or (isinstance(law, F) and law.nc2):
        raise InputError(f"`law` is {law}, but must be chi2, t, or f with nc2 = 0")
    if alternative not in (None, "greater"):
        raise InputError(f"`alternative` is {shown(alternative)}, but only a t test has a choice")
    return law


def _for_law(value: Real, law: Law, alternative: Alternative | None) -> Real:
    """A point or a noncentrality of the law that `_one_sided` gave, as one of `law` itself."""
    if not isinstance(law, Student) or alternative == "greater":
        return value
    return -value if alternative == "less" else sqrt(value)


def _shifted_tail(test: _Test, critical: Real, side: int, nc: Real) -> Real:
    shifted = replace(test, nc=nc)
    return shifted.sf(critical) if side > 0 else shifted.cdf(critical)


def _tangent(chance: Callable[[Real], Real], nc: Ratio, bits: int, slope_bits: int) -> Tangent:
    """The slope is that of a chord, since the second derivative in nc is at most ¼ in size."""
    start, fine = Fraction(*nc), max(bits, 2 * slope_bits)
    if start > 4 * MAX_LAW_PARAMETER or (value := chance(Real(start)).ball(fine)).magnitude < -4000:
        raise TooWide
    run = Ball(1, 0, min(0, value.magnitude) - fine // 2, fine)
    rise = chance(Real(start + Fraction(*run.ratio()))).ball(fine) - value
    rate = (rise / run).widened(run.scaled(-3))
    steepness = abs(start / rate)
    if steepness.magnitude > 64:
        raise TooWide
    return Tangent(value, rate * start, sum(steepness.fixed(0)) + 2)


def _smaller_chance(power: Real) -> tuple[int, Real]:
    """The power or its complement, whichever keeps its digits, with the side of that tail."""
    return (-1, 1 - power) if power.estimate() > 0.5 else (1, power)


def _guessed_log_noncentrality(test: _Test, critical: Real, power: Real) -> float:
    side, target = _smaller_chance(power)
    with guessing():
        guess = roughly(critical)
        if not isinstance(test, Student):
            df = roughly(test.dfn if isinstance(test, F) else test.df)
            guess = max(guess * (1 if type(test) is ChiSquare else df) - df + 1, Decimal(1)).sqrt()
        guess = max(guess - Decimal(normal_deviate(power)), Decimal("0.5"))
        log_guess = float(guess.ln()) * (1 if isinstance(test, Student) else 2)
    return refined(
        lambda nc: replace(test, nc=Real(nc)).estimated_tail(critical, side), target, log_guess
    )


def _critical_value(test: _Test, level: Real) -> Real:
    """The cells of a table share their critical values, so these are remembered."""
    degrees = (test.dfn, test.dfd) if isinstance(test, F) else (test.df,)
    is_exact = all(x.exact is not None for x in (level, *degrees))
    return (_remembered_quantile if is_exact else _quantile)(type(test), level, *degrees)


def _quantile(kind: Callable[..., Law], level: Real, *degrees: Real) -> Real:
    """That of the central law. Each number of degrees has a noncentrality, which is set to 0."""
    return finite(kind(*degrees, *(Real(0) for _ in degrees)).isf(level))


_remembered_quantile = lru_cache(maxsize=1024)(_quantile)


def _level_and_power(alpha: Operand, wanted: Operand) -> tuple[Real, Real]:
    level, target = probability(alpha, "alpha"), probability(wanted, "power")
    if target < level:
        raise InputError(
            f"`power` is {shown(wanted)}, but must be at least `alpha`, {shown(alpha)}",
            "out-of-range",
        )
    return level, target


def _least_size(
    law: Callable[[int, Real], Law],
    nc_at: Callable[[int], Real],
    start: int,
    level_and_power: tuple[Real, Real],
    alternative: Alternative | None,
) -> int:
    """By bisection from a guess, since the power rises with the size."""
    level, target = level_and_power

    def is_enough(size: int) -> bool:
        # The power rises with nc too, so one past the limit is enough if the limit is.
        held = max(min(nc := nc_at(size), Real(MAX_LAW_PARAMETER)), Real(-MAX_LAW_PARAMETER))
        if (reaches := power(law(size, held), level, alternative) >= target) or held is nc:
            return reaches
        raise InputError(
            f"`effect` is so large that at the size {size:,} the noncentrality is past the limit "
            f"of {MAX_LAW_PARAMETER:,}",
            "past-limit",
        )

    def rescaled(size: int) -> int:
        """About the size whose nc would be enough, if the degrees of freedom stayed as they are."""
        null = law(size, Real(0))
        test = _one_sided(null, alternative)
        needed = _guessed_log_noncentrality(test, _critical_value(test, level), target)
        # The nc of an F law grows as the size does, and that of a t law as its square root.
        needed *= 2 if isinstance(test, Student) else 1
        present = math.log(abs(nc_at(size).estimate())) * (2 if isinstance(null, Student) else 1)
        return max(start, min(math.ceil(size * math.exp(min(needed - present, 50))), _LARGEST_SIZE))

    near = start
    if start < _LARGEST_SIZE // 2 and 1e-30 < abs(nc_at(start).estimate()) < 1e6:
        near = rescaled(max(rescaled(start + 100), start + 10))
    if (size := least_enough(is_enough, start, _LARGEST_SIZE, True, near)) is None:
        raise InputError(f"the size is past the limit of {_LARGEST_SIZE:,}", "past-limit")
    return size
