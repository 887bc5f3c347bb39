"""Exact confidence intervals for a noncentrality, and for the effect sizes that rise with one.

The proof is in proofs_notes/16-noncentral-laws.md.
"""

from __future__ import annotations

from partition_ref.distributions.constructors import f, t
from partition_ref.distributions.law import Law, parameter, probability
from partition_ref.distributions.named import Beta, F
from partition_ref.distributions.planning import Signed, as_statistic, noncentrality_with_tail
from partition_ref.distributions.studies import (
    PerGroup,
    allocation,
    effective_size,
    error_degrees,
    group_sizes,
)
from partition_ref.errors import InputError, shown
from partition_ref.exact.functions import sqrt
from partition_ref.exact.numbers import Number
from partition_ref.exact.real import Operand, Real


def noncentrality_interval(
    central_law: Law, x: Operand, level: Operand = "0.95"
) -> tuple[Real, Real]:
    """The confidence interval for nc, from a statistic `x` that has `central_law` when nc is 0.

    At the lower end, the chance of a statistic above x is (1 − level)/2. At the upper end, so is
    that of one below x. For t the ends have either sign. For χ², F and beta, an end that no
    positive nc gives is 0.

    >>> from partition_ref.distributions import f, noncentrality_interval, t
    >>> [end.decimal(places=6) for end in noncentrality_interval(t(17), "-1.3")]
    [Decimal('-3.289268'), Decimal('0.725462')]
    >>> noncentrality_interval(f(3, 20), 2)[0]
    Real(0)
    """
    point, tail = Real.of(x, "x"), (1 - probability(level, "level")) / 2
    beta = central_law if isinstance(central_law, Beta) else None
    law = as_statistic(F(beta.dfn, beta.dfd, beta.nc, beta.nc2) if beta else central_law)
    if law is None or law.nc:
        raise InputError(
            f"`central_law` is {central_law}, but must be chi2, f, beta or t with nc = 0, and "
            "depend on nc"
        )
    if isinstance(law, Signed):
        return _signed_lower_end(law, point, tail), -_signed_lower_end(law, -point, tail)
    if not 0 <= point < central_law.support[1]:
        span = "at least 0 and below 1" if beta else "at least 0"
        raise InputError(f"x is {shown(x)}, but must be {span}", "out-of-range")
    if beta:
        point = point / (1 - point) * beta.dfd / beta.dfn
    above = law.sf(point)
    return (
        noncentrality_with_tail(law, point, tail) if above < tail else Real(0),
        noncentrality_with_tail(law, point, 1 - tail) if 1 - above > tail else Real(0),
    )


def cohens_d_interval(
    x: Operand,
    size: PerGroup,
    level: Operand = "0.95",
    *,
    groups: Number | None = None,
    ratio: Number | None = None,
) -> tuple[Real, Real]:
    """The confidence interval for Cohen's d, from the t statistic `x`.

    `size`, `groups` and `ratio` are as for `t_plan`.

    >>> from partition_ref.distributions import cohens_d_interval
    >>> [end.decimal(places=4) for end in cohens_d_interval("2.5", size=[20, 35])]
    [Decimal('0.1324'), Decimal('1.2629')]
    """
    shares, first = allocation(size, groups, ratio, usual=2, most=2)
    if first is None:
        raise InputError("give `size`, that of the first group or a list of both")
    sizes = group_sizes(shares, first)
    low, high = noncentrality_interval(t(error_degrees(sizes, len(sizes))), x, level)
    return low / sqrt(effective_size(sizes)), high / sqrt(effective_size(sizes))


def eta_squared_interval(
    x: Operand, dfn: Operand, dfd: Operand, level: Operand = "0.95", *, total: Operand | None = None
) -> tuple[Real, Real]:
    """The confidence interval for η² = nc/(nc + total), from the F statistic `x`.

    `total` is the size of the whole sample. By default it is dfn + dfd + 1, as in a one-way ANOVA.
    In a larger model, give it: the interval is then for the partial η².

    >>> from partition_ref.distributions import eta_squared_interval
    >>> [end.decimal(places=4) for end in eta_squared_interval(6, dfn=3, dfd=76)]
    [Decimal('0.0383'), Decimal('0.3182')]
    """
    above, below = parameter(dfn, "dfn"), parameter(dfd, "dfd")
    count = above + below + 1 if total is None else parameter(total, "total")
    low, high = (
        1 / (1 + count / nc) if nc else nc for nc in noncentrality_interval(f(dfn, dfd), x, level)
    )
    return low, high


def _signed_lower_end(law: Signed, x: Real, tail: Real) -> Real:
    """The nc at which Pr(T > x) is the tail. Changing the sign of nc changes that of T."""
    sign = (tail - law.sf(x)).sign()
    if not sign:
        return Real(0)
    return sign * noncentrality_with_tail(law, sign * x, tail if sign > 0 else 1 - tail)
