"""Confidence intervals, against closed forms, SciPy and an integral in mpmath."""

import pickle
from fractions import Fraction

import mpmath
import pytest
from scipy import stats

from partition_ref import distributions, reals
from partition_ref.distributions import QuadraticForm, beta, chi2, f, noncentrality_interval, t
from tests.helpers import refused


def test_a_t_that_is_not_significant():
    low, high = noncentrality_interval(t(17), "-1.3")
    assert str(high.decimal(25)) == "0.7254623295958252858990505"
    with mpmath.workdps(30):
        x, nc, half = mpmath.mpf("-1.3"), low.mpf(), mpmath.mpf(17) / 2

        def above(v):  # Half of the χ² in the denominator is v.
            return mpmath.ncdf(nc - x * mpmath.sqrt(v / half)) * v ** (half - 1) * mpmath.exp(-v)

        assert abs(40 * mpmath.quad(above, [0, 8, 30, 150]) / mpmath.gamma(half) - 1) < 1e-25


@pytest.mark.parametrize("x", [-40, -2.2, 0, 0.3, 2.2, 9])
def test_the_ends_for_t_have_either_sign(x):
    low, high = map(float, noncentrality_interval(t(11), x, "0.9"))
    assert [stats.nct.sf(x, 11, low), stats.nct.cdf(x, 11, high)] == pytest.approx([0.05] * 2, 1e-9)


@pytest.mark.parametrize("x", [0, 0.01, 3, 30, 4000])
def test_an_end_for_chi_square_is_0_unless_the_tail_is_met(x):
    low, high = map(float, noncentrality_interval(chi2(4), x))
    assert stats.ncx2.sf(x, 4, low) == pytest.approx(max(0.025, stats.chi2.sf(x, 4)), 1e-9)
    assert stats.ncx2.cdf(x, 4, high) == pytest.approx(min(0.025, stats.chi2.cdf(x, 4)), 1e-9)


@pytest.mark.parametrize("level", [Fraction(1, 2), 1 - Fraction(1, 10**30)])
@pytest.mark.parametrize("x", [Fraction(99, 100), 1 - Fraction(1, 10**9)])
def test_a_beta_law_with_b_equal_to_1_is_elementary(x, level):
    """Its distribution function is xᵃ exp(−nc(1 − x)/2)."""
    tail = (1 - level) / 2
    ends = [2 * reals.log(x**3 / chance) / (1 - x) for chance in (1 - tail, tail)]
    for found in (
        noncentrality_interval(beta(3, 1), x, level),
        noncentrality_interval(f(6, 2), x / (1 - x) / 3, level),
    ):
        for ours, end in zip(pickle.loads(pickle.dumps(found)), ends, strict=True):
            assert ours.decimal(30) == max(end, 0 * end).decimal(30)


def test_an_end_is_exactly_0_at_a_rational_critical_value():
    assert noncentrality_interval(f(2, 2), 39)[0].exact == 0
    assert noncentrality_interval(f(2, 2), "1/39")[1].exact == 0
    assert noncentrality_interval(t(1), 1, "1/2")[0].exact == 0
    assert 0 < noncentrality_interval(f(2, 2), 39 + Fraction(1, 10**20))[0] < 1e-19


@pytest.mark.parametrize(
    ("groups", "df", "effective"),
    [({"size": 18, "groups": 1}, 17, 18), ({"size": 8}, 14, 4), ({"size": [20, 5]}, 23, 4)],
)
def test_the_interval_for_cohens_d(groups, df, effective):
    ends = distributions.cohens_d_interval(-1.3, **groups)
    low, high = (float(d) * effective**0.5 for d in ends)
    tails = [stats.nct.sf(-1.3, df, low), stats.nct.cdf(-1.3, df, high)]
    assert tails == pytest.approx([0.025] * 2, 1e-9)


@pytest.mark.parametrize(("total", "size"), [(None, 80), (100, 100)])
def test_the_interval_for_eta_squared(total, size):
    ends = distributions.eta_squared_interval(6, 3, 76, "0.9", total=total)
    low, high = (size * x / (1 - x) for x in map(float, ends))
    tails = [stats.ncf.sf(6, 3, 76, low), stats.ncf.cdf(6, 3, 76, high)]
    assert tails == pytest.approx([0.05] * 2, 1e-9)
    assert distributions.eta_squared_interval(1, 3, 76, total=total)[0].exact == 0


@pytest.mark.parametrize(
    ("law", "x", "level", "words"),
    [
        (t(3, 1), 1, "0.9", "with nc = 0"),
        (f(3, 4, 0, 1), 1, "0.9", "with nc = 0"),
        (QuadraticForm([1, 2]), 1, "0.9", "must be chi2, f, beta or t"),
        (chi2(3), -1, "0.9", "must be at least 0"),
        (beta(3, 4), 1, "0.9", "below 1"),
        (t(3), "inf", "0.9", "must be finite"),
        (t(3), 1, 95, "level is 95"),
    ],
)
def test_refusals(law, x, level, words):
    with refused(words):
        noncentrality_interval(law, x, level)
