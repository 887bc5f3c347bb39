"""Power, noncentrality and sample sizes, against SciPy, closed forms and Cohen's tables."""

import math
from fractions import Fraction

import pytest
from scipy import stats

from partition_ref import distributions, reals
from partition_ref.distributions import (
    beta,
    chi2,
    chi2_plan,
    f,
    f_plan,
    noncentrality,
    power,
    t,
    t_plan,
)
from tests.helpers import refused


def scipy_t_power(df, nc, alternative):
    critical = stats.t.isf(0.025 if alternative == "two-sided" else 0.05, df)
    upper, lower = stats.nct.sf(critical, df, nc), stats.nct.sf(critical, df, -nc)
    return {"two-sided": upper + lower, "greater": upper, "less": lower}[alternative]


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_the_power_of_a_t_test_and_its_inverse(alternative):
    assert float(power(t(9, 1.5), alternative=alternative)) == pytest.approx(
        scipy_t_power(9, 1.5, alternative), rel=1e-9
    )
    nc = float(noncentrality(t(9), "0.9", alternative=alternative))
    assert scipy_t_power(9, nc, alternative) == pytest.approx(0.9, rel=1e-9)


def test_an_f_test_with_two_error_degrees_is_elementary():
    """The chance of a miss is (1 − α) exp(−nc(1 − x)/2), where x^(dfn/2) = 1 − α."""
    alpha, miss = Fraction(1, 100), Fraction(1, 10**50)
    gap = 1 - reals.exp(reals.log(1 - alpha) * 2 / 5)
    nc = 2 * reals.log((1 - alpha) / miss) / gap
    assert noncentrality(f(5, 2), 1 - miss, alpha).decimal(30) == nc.decimal(30)
    by_hand = (1 - alpha) * reals.exp(-5 * 10**7 * gap)
    assert (1 - power(f(5, 2, 10**8), alpha)).decimal(30) == by_hand.decimal(30)


def test_the_power_of_a_chi_square_test():
    assert float(power(chi2(4, 9), "0.01")) == pytest.approx(
        stats.ncx2.sf(stats.chi2.isf(0.01, 4), 4, 9), rel=1e-9
    )
    assert power(f(4, "inf", 9), "0.01").decimal(20) == power(chi2(4, 9), "0.01").decimal(20)
    assert power(chi2(4), "0.01").exact == Fraction(1, 100)


@pytest.mark.parametrize(
    ("effect", "groups", "alternative"),
    [(0.3, 2, "two-sided"), (-0.8, 1, "less"), (0.02, 2, "greater"), (9, 2, "two-sided")],
)
def test_a_t_sample_size_is_the_least(effect, groups, alternative):
    n = distributions.t_sample_size(effect, "0.9", groups=groups, alternative=alternative)
    at, before = (
        scipy_t_power(groups * (m - 1), effect * math.sqrt(m / groups), alternative) if m > 1 else 0
        for m in (n, n - 1)
    )
    assert before < 0.9 < at


def test_f_sample_sizes():
    # Cohen, "A power primer" (1992), Table 2: a medium effect, at level 0.05 and power 0.8.
    assert distributions.anova_sample_size("0.25", 2, "0.8") == 64
    n = distributions.f_sample_size("0.2", 3, "0.95", "0.01", coefficients=12)
    powers = [stats.ncf.sf(stats.f.isf(0.01, 3, m - 12), 3, m - 12, 0.04 * m) for m in (n - 1, n)]
    assert powers[0] < 0.95 < powers[1]


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("ratio", [0.1, 1, 1.1, 7])
def test_a_t_plan_with_unequal_groups(ratio, alternative):
    d, options = -0.7 if alternative == "less" else 0.7, {"alternative": alternative}

    def theirs(n1, n2):
        return scipy_t_power(n1 + n2 - 2, d / math.sqrt(1 / n1 + 1 / n2), alternative)

    plan = t_plan(effect=d, power="0.8", ratio=ratio, **options)
    before, at = ((n, math.floor(n * ratio + 0.5)) for n in (plan.size - 1, plan.size))
    assert (plan.sizes, plan.total) == (at, sum(at))
    assert theirs(*before) < 0.8 < theirs(*at) == pytest.approx(float(plan.power), rel=1e-9)
    found = t_plan(size=list(at), power=theirs(*at), **options).effect
    assert float(found) == pytest.approx(d, rel=1e-8)


def test_the_plans_of_a_paired_t_test_and_a_chi_square_test():
    effect = t_plan(size=24, power="0.9", groups=1).effect
    assert str(effect.decimal(25)) == "0.6911479364857682314565359"
    plan = chi2_plan(df=4, effect="0.07", power="0.8")
    theirs = stats.ncx2.sf(stats.chi2.isf(0.05, 4), 4, 0.0049 * 2436)
    assert (plan.size, float(plan.power)) == (2436, pytest.approx(theirs, rel=1e-9))
    assert float(chi2_plan(df=4, size=2436, power=theirs).effect) == pytest.approx(0.07, rel=1e-8)


def test_an_anova_with_unequal_groups():
    def theirs(total):
        return stats.ncf.sf(stats.f.isf(0.05, 2, total - 3), 2, total - 3, 0.09 * total)

    plan = f_plan(effect="0.3", power="0.9", ratio=[2, 3])
    assert plan.sizes == (plan.size, 2 * plan.size, 3 * plan.size)
    assert theirs(plan.total - 6) < 0.9 < theirs(plan.total)
    assert float(f_plan(effect="0.3", size=[5, 9, 30]).power) == pytest.approx(theirs(44), rel=1e-9)
    assert float(f_plan(size=44, dfn=2, power=theirs(44)).effect) == pytest.approx(0.3, rel=1e-8)


def test_a_huge_effect_needs_the_least_size_that_has_a_test():
    assert t_plan(effect=10**30, power="0.8").sizes == (2, 2)
    assert t_plan(effect=10**3, power="0.8", ratio=2).sizes == (1, 2)
    assert chi2_plan(df=1, effect=9, power="0.8").size == 1


def test_tests_with_infinite_degrees():
    z = stats.norm.isf(0.025)
    both = stats.norm.sf(z - 2) + stats.norm.cdf(-z - 2)
    assert float(power(t("inf", 2))) == pytest.approx(both, rel=1e-12)
    nc = noncentrality(t("inf"), "0.8", "0.025", "less")
    assert float(nc) == pytest.approx(-z - stats.norm.ppf(0.8), rel=1e-12)
    assert power(f("inf", 5, nc=3)).exact == power(f("inf", "inf", 3)).exact == Fraction(1, 20)


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: power(beta(1, 2, 3)), "must be chi2, t, or f"),
        (lambda: power(f(1, 2, 3, 4)), "with nc2 = 0"),
        (lambda: power(chi2(1, 2), 1), "alpha is 1"),
        (lambda: power(chi2(1, 2), alternative="less"), "only a t test"),
        (lambda: power(t(1, 2), alternative="up"), "'up'"),
        (lambda: noncentrality(chi2(1, 2), "0.8"), "must have nc = 0"),
        (lambda: noncentrality(chi2(1), "0.04"), "must be at least `alpha`"),
        (lambda: distributions.t_sample_size(0, "0.8"), "no sample gives"),
        (lambda: distributions.t_sample_size(1, "0.8", alternative="less"), "no sample gives"),
        (lambda: distributions.t_sample_size(1, 80), "power is 80"),
        (lambda: distributions.f_sample_size("1e-12", 1, "0.8"), "past the limit"),
        (lambda: power(distributions.gamma(2)), "must be chi2, t, or f"),
        (lambda: power(distributions.normal(1, 2)), "must be chi2, t, or f"),
        (lambda: noncentrality(f("inf", 3), "0.8"), "no noncentrality changes"),
        (lambda: t_plan(effect=1), "give two of"),
        (lambda: t_plan(effect=1, size=9, power="0.8"), "give two of"),
        (lambda: t_plan(effect=1, size=1), "needs over 2"),
        (lambda: t_plan(effect=1, size=[]), "the list gives 0 groups"),
        (lambda: t_plan(effect=1, size=[3, 4, 5]), "the list gives 3 groups"),
        (lambda: t_plan(effect=1, size=[3, 4], ratio=2), "give no `ratio`"),
        (lambda: t_plan(effect=1, size=9, groups=1, ratio=2), "at least two"),
        (lambda: t_plan(effect=1, size=9, ratio=0), "ratio is 0"),
        (lambda: t_plan(effect=1, size=9, alternative=None), "`alternative` is None"),
        (lambda: f_plan(effect=1, size=9), "give `groups`"),
        (lambda: f_plan(effect=1, size=[3, 4], groups=3), "`groups` is 3"),
        (lambda: f_plan(effect=-1, size=9, groups=3), "must not be negative"),
    ],
)
def test_refusals(ask, words):
    with refused(words):
        ask()


def test_a_noncentrality_whose_square_is_past_the_limit_on_parameters():
    """With one degree of freedom and so large a δ, the power is Pr(|Z| < δ/critical)."""
    nc = float(noncentrality(t(1), "0.8", "1e-8"))
    assert nc == pytest.approx(stats.norm.isf(0.1) * 2e8 / math.pi, rel=1e-9)
