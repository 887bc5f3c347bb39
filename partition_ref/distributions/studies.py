"""The effect, the size or the power of a study, given the other two.

That the power rises with the effect and the size is shown in proofs_notes/16-noncentral-laws.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TypeAlias, cast

from partition_ref.data.containers import read_vector
from partition_ref.distributions import planning
from partition_ref.distributions.arrays import is_many
from partition_ref.distributions.law import parameter
from partition_ref.distributions.named import ChiSquare, F
from partition_ref.distributions.planning import Alternative
from partition_ref.distributions.student import Student
from partition_ref.errors import InputError
from partition_ref.exact.functions import sqrt
from partition_ref.exact.numbers import Number, integer, rational
from partition_ref.exact.planning import least_enough
from partition_ref.exact.real import Operand, Real
from partition_ref.limits import MAX_GROUPS, MAX_PLANNED_SIZE

PerGroup: TypeAlias = Number | Sequence[Number]
"""One number, or a list that has a number for each group."""
Sizes: TypeAlias = tuple[int, ...]
_ZERO = Real(0)


@dataclass(frozen=True)
class Plan:
    """An effect, the size of each group, and the power that the test then has.

    >>> from partition_ref.distributions import t_plan
    >>> plan = t_plan(effect="0.5", power="0.8", ratio=2)
    >>> plan.sizes, plan.total, plan.power.decimal(places=4)
    ((48, 96), 144, Decimal('0.8021'))
    """

    effect: Real
    sizes: Sizes
    power: Real

    @property
    def size(self) -> int:
        """That of the first group."""
        return self.sizes[0]

    @property
    def total(self) -> int:
        """That of the whole sample."""
        return sum(self.sizes)


def t_plan(
    *,
    effect: Operand | None = None,
    size: PerGroup | None = None,
    power: Operand | None = None,
    alpha: Operand = "0.05",
    groups: Number | None = None,
    ratio: Number | None = None,
    alternative: Alternative = "two-sided",
) -> Plan:
    """Given two of `effect`, `size` and `power` for a t test, find the third.

    `effect` is Cohen's d, the difference of the means over the standard deviation. There are two
    `groups` by default, and one stands for a one-sample or a paired test. `size` is that of the
    first, or a list of both. The second is `ratio` times the first, to the nearest whole number.

    >>> from partition_ref.distributions import t_plan
    >>> t_plan(size=24, power="0.9", groups=1).effect.decimal(digits=12)
    Decimal('0.691147936486')
    """
    planning.check_alternative(alternative)
    shares, first = allocation(size, groups, ratio, usual=2, most=2)
    study = _Study(lambda df: Student(Real(df), _ZERO), shares, len(shares), alternative)
    return study.plan(effect, first, power, alpha)


def f_plan(
    *,
    effect: Operand | None = None,
    size: PerGroup | None = None,
    power: Operand | None = None,
    alpha: Operand = "0.05",
    groups: Number | None = None,
    ratio: PerGroup | None = None,
    dfn: Number | None = None,
    coefficients: Number | None = None,
) -> Plan:
    """Given two of `effect`, `size` and `power` for an F test, find the third.

    `effect` is Cohen's f, so that nc is f² times the whole sample's size. A one-way ANOVA has
    `groups`. `size` is that of the first, or a list of all, and `ratio` is that of each later group
    to the first. Any other test has `dfn` constraints, and `size` is then the number of rows. The
    full model has so many `coefficients`, its intercept included; by default that is dfn + 1.

    >>> from partition_ref.distributions import f_plan
    >>> f_plan(effect="0.25", power="0.8", groups=4).sizes
    (45, 45, 45, 45)
    """
    shares, first = allocation(size, groups, ratio, usual=1, most=MAX_GROUPS)
    if dfn is None and len(shares) == 1:
        raise InputError("give `groups`, at least 2, for a one-way ANOVA, or `dfn` for any F test")
    tested = len(shares) - 1 if dfn is None else integer(dfn, "dfn", 1, MAX_PLANNED_SIZE)
    fitted = max(tested + 1, len(shares))
    if coefficients is not None:
        fitted = integer(coefficients, "coefficients", tested)
    study = _Study(lambda df: F(Real(tested), Real(df), _ZERO, _ZERO), shares, fitted)
    return study.plan(effect, first, power, alpha)


def chi2_plan(
    *,
    df: Operand,
    effect: Operand | None = None,
    size: Number | None = None,
    power: Operand | None = None,
    alpha: Operand = "0.05",
) -> Plan:
    """Given two of `effect`, `size` and `power` for a χ² test, find the third.

    `effect` is Cohen's w, and `size` is the whole count N. The statistic is taken to have its
    large-sample law, which is χ² with nc = w²N.

    >>> from partition_ref.distributions import chi2_plan
    >>> chi2_plan(df=4, effect="0.07", power="0.8").size
    2436
    """
    law = ChiSquare(parameter(df, "df"), _ZERO)
    first = None if size is None else _count(size)
    return _Study(lambda _: law, (Fraction(1),), 0).plan(effect, first, power, alpha)


def t_sample_size(
    effect: Operand,
    power: Operand,
    alpha: Operand = "0.05",
    groups: Number = 2,
    alternative: Alternative = "two-sided",
) -> int:
    """The `size` of `t_plan`, for equal groups.

    `effect` is Cohen's d. `groups` is 2, or 1 for a test of one sample or of pairs.

    >>> from partition_ref.distributions import t_sample_size
    >>> t_sample_size("0.5", power="0.8"), t_sample_size("0.5", power="0.8", groups=1)
    (64, 34)
    """
    plan = partial(t_plan, groups=groups, alternative=alternative)
    return plan(effect=effect, power=power, alpha=alpha).size


def f_sample_size(
    effect: Operand,
    dfn: Number,
    power: Operand,
    alpha: Operand = "0.05",
    coefficients: Number | None = None,
) -> int:
    """The `size` of `f_plan`, as a number of rows.

    `effect` is Cohen's f. The test has `dfn` constraints on a model with so many `coefficients`.

    >>> from partition_ref.distributions import f_sample_size
    >>> f_sample_size("0.25", dfn=3, power="0.8")
    179
    """
    return f_plan(effect=effect, power=power, alpha=alpha, dfn=dfn, coefficients=coefficients).size


def anova_sample_size(
    effect: Operand, groups: Number, power: Operand, alpha: Operand = "0.05"
) -> int:
    """The `size` of `f_plan`, for equal groups.

    `effect` is Cohen's f, and `groups` is the number of groups.

    >>> from partition_ref.distributions import anova_sample_size
    >>> anova_sample_size("0.25", groups=4, power="0.8")
    45
    """
    k = integer(groups, "groups", 2)
    return -(-f_sample_size(effect, k - 1, power, alpha) // k)


def allocation(
    size: PerGroup | None, groups: Number | None, ratio: PerGroup | None, usual: int, most: int
) -> tuple[tuple[Fraction, ...], int | None]:
    """Each group's size over that of the first, and the size of the first if it is given."""
    count = None if groups is None else integer(groups, "groups", 1, most)
    if is_many(size):
        if ratio is not None:
            raise InputError("`size` lists the groups, so give no `ratio`")
        sizes = list(map(_count, read_vector(size, "size")))
        shares, size = [Fraction(n, sizes[0]) for n in sizes], next(iter(sizes), None)
    elif is_many(ratio):
        shares = [Fraction(1), *map(group_ratio, read_vector(ratio, "ratio"))]
    else:
        others = (count or usual) - 1
        if ratio is not None and not others:
            raise InputError("`ratio` needs at least two `groups`")
        shares = [Fraction(1), *[group_ratio(1 if ratio is None else ratio)] * others]
    if not 1 <= len(shares) <= most or count not in (None, len(shares)):
        need = f"`groups` is {count}" if count else f"there must be from 1 to {most:,}"
        raise InputError(f"the list gives {len(shares):,} groups, but {need}", "dimension-mismatch")
    return tuple(shares), None if size is None else _count(size)


def group_ratio(value: object, name: str = "ratio") -> Fraction:
    """A group's size over that of the first."""
    parameter(cast(Operand, value), name)
    return rational(value, name)


def group_sizes(shares: Sequence[Fraction], first: int) -> Sizes:
    """Each is the nearest whole number, with a half rounded up, and is at least 1."""
    return tuple(max(1, (2 * first * x.numerator // x.denominator + 1) // 2) for x in shares)


def error_degrees(sizes: Sizes, fitted: int) -> int:
    """What is left to estimate the variance, after so many coefficients are fitted."""
    if sum(sizes) <= fitted:
        raise InputError(
            f"`size` gives {sum(sizes):,} in all, but the test needs over {fitted:,}",
            "out-of-range",
        )
    return sum(sizes) - fitted


def effective_size(sizes: Sizes) -> Fraction:
    """The noncentrality of a t statistic is Cohen's d times the square root of this."""
    return Fraction(math.prod(sizes), sum(sizes) if sizes[1:] else 1)


def _count(size: object) -> int:
    return integer(size, "size", 1, MAX_PLANNED_SIZE)


@dataclass(frozen=True)
class _Study:
    """A test that fits so many coefficients. Only a t test has an `alternative`."""

    central_law: Callable[[int], ChiSquare | F | Student]  # Given the error's degrees of freedom.
    shares: tuple[Fraction, ...]
    fitted: int
    alternative: Alternative | None = None

    def plan(
        self, effect: Operand | None, size: int | None, power: Operand | None, alpha: Operand
    ) -> Plan:
        if sum(x is None for x in (effect, size, power)) != 1:
            raise InputError("give two of `effect`, `size` and `power`, and the third is found")
        if effect is None:
            assert size
            sizes, wanted = group_sizes(self.shares, size), cast(Operand, power)
            nc = planning.noncentrality(self._law(sizes), wanted, alpha, self.alternative)
            found = nc / sqrt(self._scale(sizes)) if self._is_t else sqrt(nc / self._scale(sizes))
            return Plan(found, sizes, Real.of(wanted))
        given = parameter(effect, "effect", zero=True, signed=self._is_t)
        if power is not None:
            size = self._least_size(given, *planning.level_and_power(alpha, power))
        sizes = group_sizes(self.shares, cast(int, size))
        return Plan(given, sizes, self._power(given, sizes, alpha))

    @property
    def _is_t(self) -> bool:
        return self.alternative is not None

    def _law(self, sizes: Sizes) -> ChiSquare | F | Student:
        return self.central_law(error_degrees(sizes, self.fitted))

    def _scale(self, sizes: Sizes) -> Fraction:
        """The noncentrality, or for t its square, is this times the square of the effect."""
        return effective_size(sizes) if self._is_t else Fraction(sum(sizes))

    def _power(self, effect: Real, sizes: Sizes, alpha: Operand) -> Real:
        nc = effect * sqrt(self._scale(sizes)) if self._is_t else effect**2 * self._scale(sizes)
        return planning.power(replace(self._law(sizes), nc=nc), alpha, self.alternative)

    def _least_size(self, effect: Real, level: Real, target: Real) -> int:
        """By bisection from a guess, since the power rises with the size."""
        if not effect or effect.sign() == {"greater": -1, "less": 1}.get(self.alternative or ""):
            test = f"a {self.alternative!r} test" if self._is_t else "the test"
            raise InputError(
                f"`effect` is {effect}, so no sample gives {test} more power than its level",
                "out-of-range",
            )
        sizes_at = partial(group_sizes, self.shares)

        def least(is_enough: Callable[[Sizes], bool], start: int, near: int = 0) -> int:
            size = least_enough(
                lambda n: is_enough(sizes_at(n)), start, MAX_PLANNED_SIZE, True, near
            )
            if size is None:
                raise InputError(
                    f"the size is past the limit of {MAX_PLANNED_SIZE:,}", "past-limit"
                )
            return size

        def rescaled(size: int) -> int:
            """About the size whose nc would be enough, at the present degrees of freedom."""
            sizes = sizes_at(size)
            needed = planning.guessed_log_square(self._law(sizes), target, level, self.alternative)
            present = math.log(effect.estimate() ** 2 * self._scale(sizes))
            return math.ceil(min(size * math.exp(min(needed - present, 50)), MAX_PLANNED_SIZE))

        near = start = least(lambda sizes: sum(sizes) > self.fitted, 1)
        if 1e-30 < abs(effect.estimate()) < 1e3:
            near = rescaled(max(rescaled(start + 100), start + 10))
        return least(lambda sizes: self._power(effect, sizes, level) >= target, start, near)
