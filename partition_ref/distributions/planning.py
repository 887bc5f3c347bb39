"""The power of a χ², F or t test, and the noncentrality that gives a power.

That the power rises with the noncentrality is shown in proofs_notes/16-noncentral-laws.md.
"""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Literal, TypeAlias, get_args

from partition_ref.distributions.estimates import normal_deviate, refined
from partition_ref.distributions.law import Law, probability
from partition_ref.distributions.limiting import InverseMeanSquare
from partition_ref.distributions.named import ChiSquare, F, Gamma
from partition_ref.distributions.normal_law import Normal
from partition_ref.distributions.student import Student
from partition_ref.errors import InputError, shown
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.functions import sqrt
from partition_ref.exact.guesses import guessing, roughly
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.newton import NewtonRoot, Tangent
from partition_ref.exact.real import Operand, Real
from partition_ref.exact.roots import positive_root
from partition_ref.limits import MAX_LAW_PARAMETER

Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
"""The tail or tails in which a test rejects."""
ALTERNATIVES = get_args(Alternative)
Signed: TypeAlias = Student | Normal
"""A t law, whose noncentrality has a sign."""
Statistic: TypeAlias = ChiSquare | F | Signed

_ZERO = Real(0)


def power(law: Law, alpha: Operand = "0.05", alternative: Alternative | None = None) -> Real:
    """The chance that a test of level `alpha` rejects, when its statistic has this law.

    Under the null hypothesis the law is the same with nc = 0. A χ² or F test rejects large values.
    A t test is "two-sided" unless `alternative` is "greater" or "less".

    >>> from partition_ref.distributions import f, power
    >>> power(f(3, 20, nc=12)).decimal(places=6)
    Decimal('0.754586')
    """
    level = probability(alpha, "alpha")
    if alternative is None and _has_infinite_numerator(law):
        return level
    test = _one_sided(law, alternative)
    return test.sf(_critical_value(test, level)) if test.nc else level


def critical_value(
    law: Law, alpha: Operand = "0.05", alternative: Alternative | None = None
) -> Real:
    """The value past which the test of `power` rejects. For two sides it is the positive one.

    >>> from partition_ref.distributions import critical_value, t
    >>> critical_value(t(30)).decimal(places=3), critical_value(t(30), "0.05", "less").decimal(4)
    (Decimal('2.042'), Decimal('-1.697'))
    """
    level = probability(alpha, "alpha")
    if alternative is None and _has_infinite_numerator(law):
        return law.quantile_at(level, 1)
    return _for_law(_critical_value(_one_sided(law, alternative), level), law, alternative)


def noncentrality(
    law: Law, power: Operand, alpha: Operand = "0.05", alternative: Alternative | None = None
) -> Real:
    """The nc that gives this power to the test of a central law. For two sides it is positive.

    >>> from partition_ref.distributions import noncentrality, t
    >>> noncentrality(t(10), power="0.8").decimal(places=6)
    Decimal('3.109968')
    """
    test, (level, wanted) = _one_sided(law, alternative), level_and_power(alpha, power)
    if test.nc:
        raise InputError(f"`law` is {law}, but must have nc = 0", "out-of-range")
    if wanted == level:
        return Real(0)
    root = noncentrality_with_tail(test, _critical_value(test, level), wanted)
    return _for_law(root, law, alternative)


def noncentrality_with_tail(test: Statistic, x: Real, upper: Real) -> Real:
    """The nc > 0 at which Pr(X > x) is `upper`, which must be more than it is at nc = 0."""
    side, target = _smaller_chance(upper)
    chance = partial(_shifted_tail, test, x, side)
    guess = _guessed_log_noncentrality(test, x, upper)
    with guessing():
        start = Decimal(guess).exp()
    by_bracket = partial(positive_root, chance, target, side > 0, start, Decimal(1))
    root = NewtonRoot(partial(_tangent, test, x, side), target, guess, by_bracket)
    return Real.enclosed_by(partial(_after_point, x, root), is_costly=True)


def _after_point(x: Real, root: NewtonRoot, bits: int) -> Ball:
    """A critical value is found once to all the bits, and not again for each of Newton's steps."""
    x.ball(bits + 48)
    return root(bits)


def guessed_log_square(
    law: Law, power: Real, level: Real, alternative: Alternative | None
) -> float:
    """About the logarithm of `noncentrality`, or for a t law that of its square."""
    test = _one_sided(law, alternative)
    guess = _guessed_log_noncentrality(test, _critical_value(test, level), power)
    return guess * (2 if isinstance(test, Signed) else 1)


def check_alternative(alternative: object) -> None:
    if alternative not in ALTERNATIVES:
        raise InputError(
            f"`alternative` is {shown(alternative)}, not 'two-sided', 'greater' or 'less'"
        )


def as_statistic(law: Law) -> Statistic | None:
    """The law, if it has a noncentrality that is 0 under the null hypothesis and no other."""
    if isinstance(law, F):
        return None if law.nc2 else law
    if isinstance(law, Normal):
        return law if law.sd.exact == 1 else None
    return law if isinstance(law, (ChiSquare, Student)) and not isinstance(law, Gamma) else None


def _has_infinite_numerator(law: Law) -> bool:
    """Such an F law does not depend on nc, so the power of its test is the level."""
    return not law.nc2 if isinstance(law, InverseMeanSquare) else law.support == (1, 1)


def _one_sided(law: Law, alternative: Alternative | None) -> Statistic:
    """The law of a statistic whose large values the test rejects."""
    if (test := as_statistic(law)) is None:
        if _has_infinite_numerator(law):
            raise InputError(f"no noncentrality changes the law {law}", "out-of-range")
        raise InputError(
            f"`law` is {law}, but must be chi2, t, or f with nc2 = 0, and have degrees of freedom"
        )
    if isinstance(test, Signed):
        check_alternative("two-sided" if alternative is None else alternative)
        if alternative == "less":
            return replace(test, nc=-test.nc)
        return test if alternative == "greater" else test.square
    if alternative not in (None, "greater"):
        raise InputError(f"`alternative` is {shown(alternative)}, but only a t test has a choice")
    return test


def _for_law(value: Real, law: Law, alternative: Alternative | None) -> Real:
    """A point or a noncentrality of the law that `_one_sided` gave, as one of `law` itself."""
    if not isinstance(law, Signed) or alternative == "greater":
        return value
    return -value if alternative == "less" else sqrt(value)


def _shifted_tail(test: Statistic, critical: Real, side: int, nc: Real) -> Real:
    shifted = replace(test, nc=nc)
    return shifted.sf(critical) if side > 0 else shifted.cdf(critical)


def _tangent(test: Statistic, x: Real, side: int, nc: Ratio, bits: int, slope_bits: int) -> Tangent:
    start, fine = Fraction(*nc), max(bits, 2 * slope_bits)
    chance = partial(_shifted_tail, test, x, side)
    if start > 4 * MAX_LAW_PARAMETER or (value := chance(Real(start)).ball(fine)).magnitude < -4000:
        raise TooWide
    law = replace(test, nc=Real(start))
    if not isinstance(law, Signed) and (rate := law.slope_in_nc(x, slope_bits + 4)):
        rate = Ball.of(rate, fine) * side
    else:  # A chord serves, since the second derivative in nc is at most ¼ in size.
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


def _guessed_log_noncentrality(test: Statistic, critical: Real, power: Real) -> float:
    side, target = _smaller_chance(power)
    with guessing():
        guess = roughly(critical)
        if not isinstance(test, Signed):
            df = roughly(test.dfn if isinstance(test, F) else test.df)
            guess = max(guess * (1 if type(test) is ChiSquare else df) - df + 1, Decimal(1)).sqrt()
        guess = max(guess - Decimal(normal_deviate(power)), Decimal("0.5"))
        log_guess = float(guess.ln()) * (1 if isinstance(test, Signed) else 2)
    return refined(
        lambda nc: replace(test, nc=Real(nc)).estimated_tail(critical, side), target, log_guess
    )


def _critical_value(test: Statistic, level: Real) -> Real:
    """The cells of a table share their critical values, so these are remembered."""
    central = [_ZERO if x == "nc" else getattr(test, x) for x in test.__dataclass_fields__]
    ratios = [x.exact.as_integer_ratio() for x in (level, *central) if x.exact is not None]
    if len(ratios) > len(central):  # Pairs of integers are quicker to look up than `Real`s.
        return _remembered_quantile(type(test), *ratios)
    return replace(test, nc=_ZERO).quantile_at(level, 1)


@lru_cache(maxsize=1024)
def _remembered_quantile(kind: Callable[..., Law], *ratios: Ratio) -> Real:
    level, *parameters = (Real(Fraction(*x)) for x in ratios)
    return kind(*parameters).quantile_at(level, 1)


def level_and_power(alpha: Operand, wanted: Operand) -> tuple[Real, Real]:
    level, target = probability(alpha, "alpha"), probability(wanted, "power")
    if target < level:
        raise InputError(
            f"`power` is {shown(wanted)}, but must be at least `alpha`, {shown(alpha)}",
            "out-of-range",
        )
    return level, target
