"""Rational values, the ends of the support, and quantiles."""

from fractions import Fraction
from math import comb

import pytest

from partition_ref import INF, reals
from partition_ref.distributions import QuadraticForm, beta, chi2, f, t
from partition_ref.distributions.quadratic_form import density, smaller_tail
from partition_ref.exact.real import Real


@pytest.mark.parametrize(
    ("value", "exact"),
    [
        (lambda: chi2(3, 1).cdf(-1), "0"),
        (lambda: chi2(3, 1).sf(0), "1"),
        (lambda: chi2(3, 1).cdf("inf"), "1"),
        (lambda: QuadraticForm(-1).sf(0), "0"),
        (lambda: beta(2, 3, 1).sf(1), "0"),
        (lambda: beta(2, 3, 1).pdf(2), "0"),
        (lambda: QuadraticForm([3, 1, -1, -3], [1, 5, 5, 1], [2, 0, 0, 2], sd=4).cdf(0), "1/2"),
        (lambda: f("7/3", "7/3", 5, 5).cdf(1), "1/2"),
        (lambda: beta("1/3", 1).cdf("8/27"), "2/3"),
        (lambda: beta("1/2", "1/2").cdf("3/4"), "2/3"),
        (lambda: f(2, 1).sf(4), "1/3"),
        (lambda: t(1).sf(reals.sqrt(3)), "1/6"),
        (lambda: t(2).cdf("1/2"), "2/3"),
        (lambda: t("5/2").cdf(0), "1/2"),
        (lambda: QuadraticForm([2, 1, -1], df=2).cdf(0), "1/6"),
        (lambda: chi2(2).pdf(0), "1/2"),
        (lambda: chi2(3).pdf(0), "0"),
        (lambda: QuadraticForm([1, 4]).pdf(0), "1/4"),
        (lambda: QuadraticForm([8, "1/2"], ["1/2", "3/2"]).pdf(0), "1/2"),
        (lambda: QuadraticForm([1, -3], df=2).pdf(0), "1/8"),
        (lambda: beta(1, 3).pdf(0), "3"),
        (lambda: beta(2, 1).pdf(1), "2"),
        (lambda: beta(2, 3).pdf("1/3"), "16/9"),
        (lambda: f(2, 2).pdf(3), "1/16"),
        (lambda: t(4).pdf(0), "3/8"),
        (lambda: t(2).pdf("1/2"), "8/27"),
        (lambda: beta(2, 2).ppf("7/27"), "1/3"),
        (lambda: beta(1, 1).isf(0.3), 1 - Fraction(0.3)),
        (lambda: f(2, 2).isf("1e-30"), 10**30 - 1),
        (lambda: f(5, 5, 3, 3).ppf("1/2"), "1"),
        (lambda: t(2).ppf("1/3"), "-1/2"),
        (lambda: t(7).ppf("1/2"), "0"),
        (lambda: QuadraticForm([3, -1], df=2).isf("3/4"), "0"),
        (lambda: beta(2, 3, 1).ppf(1), "1"),
        (lambda: chi2(2).isf(1), "0"),
    ],
)
def test_rational_values_are_known_to_be(value, exact):
    assert value().exact == Fraction(exact)


def test_values_that_only_look_rational_are_not():
    near = [beta("1/2", 1).cdf("1/2"), beta("3/2", "1/2").cdf("1/4"), beta(2, 2).ppf("1/3")]
    near += [f(3, 3, 1, 2).cdf(1), f(2, 2, 1).cdf(1), QuadraticForm([1, -1], [1, 3]).sf(0)]
    assert [value.exact for value in near] == [None] * 6


def test_infinite_values():
    assert [chi2(1).pdf(0), beta(2, "1/2").pdf(1), QuadraticForm([1, -1]).pdf(0)] == [INF] * 3
    assert [chi2(1).ppf(1), t(1).ppf(0), t(1).isf(0)] == [INF, -INF, INF]


@pytest.mark.parametrize(("a", "b"), [(1, 1), (2, 7), (30, 4), (50, 50)])
def test_a_whole_beta_is_a_binomial_tail(a, b):
    x, n = Fraction(3, 10), a + b - 1
    tail = sum(comb(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))
    assert beta(a, b).cdf(x).exact == tail


def test_residues_agree_with_the_contour():
    law = QuadraticForm([5, 2, -4, -7], df=[4, 6, 2, 4])
    side, enclosed = smaller_tail(law.form, Real(0))
    assert enclosed.decimal(40) == (law.sf(0) if side > 0 else law.cdf(0)).decimal(40)
    assert law.pdf(0).decimal(30) == density(law.form, Real("1e-60")).decimal(30)
    assert None not in (law.sf(0).exact, law.pdf(0).exact)


@pytest.mark.parametrize("q", ["1e-100000", "1e-300", "0.01", "0.5", "0.999999"])
def test_quantiles_with_closed_forms(q):
    q = Fraction(q)
    log = reals.log
    assert chi2(2).isf(q).decimal(40) == (-2 * log(q)).decimal(40)
    assert chi2(2).ppf(q).decimal(40) == (-2 * log(1 - q)).decimal(40)
    assert beta("7/2", 1).ppf(q).decimal(40) == reals.exp(log(q) * 2 / 7).decimal(40)
    laplace = 2 * log(2 * q) if q < 0.5 else -2 * log(2 - 2 * q)
    assert QuadraticForm([1, -1], df=2).ppf(q).decimal(40) == laplace.decimal(40)


@pytest.mark.parametrize(
    "law",
    [
        *(chi2("1e9", "1e9"), chi2("0.01", 3), f(3, "1/2", 40, 7), beta(300, "1/3", 5)),
        *(t(5, -40), t("1e9", 3), QuadraticForm([1, "-1e-17"]), QuadraticForm(-2, 3, 5, sd=1)),
    ],
    ids=repr,
)
@pytest.mark.parametrize("q", [Fraction(1, 10**40), Fraction(3, 5)])
def test_a_quantiles_neighbours_are_on_either_side(law, q):
    low, high = law.ppf(q).enclosure(20)
    assert law.cdf(low) < q < law.cdf(high)
    low, high = law.isf(q).enclosure(20)
    assert law.sf(low) > q > law.sf(high)


def test_a_quantile_to_thousands_of_digits():
    assert chi2(2).isf("0.05").decimal(3500) == (2 * reals.log(20)).decimal(3500)


def test_a_level_that_is_a_real():
    assert chi2(2).ppf(1 - reals.exp(-100)).decimal(20) == 200
    assert chi2(2).ppf(1 - reals.exp("-1e-30")).decimal(20) == Fraction(2, 10**30)
    huge = reals.sqrt(2) * reals.exp(300)
    assert chi2(2).isf(reals.exp(huge + 1 - huge - 4)).decimal(20) == 6


def test_the_density_at_the_end_of_the_support():
    by_hand = reals.exp(-2) / reals.sqrt(12)
    assert QuadraticForm([1, 3], noncentrality=[4, 0]).pdf(0).decimal(30) == by_hand.decimal(30)


def test_chances_near_one_compare_by_their_complements():
    assert chi2(2).cdf(200_000) < chi2(2).cdf(200_001)
