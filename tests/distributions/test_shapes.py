"""Logarithms, arrays, moments, limits and huge parameters, against mpmath and closed forms."""

import math
import pickle
import random
from contextlib import suppress
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from partition_ref import INF, distributions
from partition_ref.distributions import QuadraticForm, beta, chi2, f, gamma, normal, t
from partition_ref.distributions.moments import continued_fraction
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.rounding import Grid
from tests.helpers import refused

MP = mpmath.MPContext()
MP.dps = 45
HALF = MP.mpf(1) / 2


def as_fraction(x):
    return Fraction(MP.nstr(x, 40))


def check(value, true):
    """To 25 digits, and for containment at every low precision."""
    for bits in range(2, 31):
        with suppress(TooWide):
            low, high = value.ball(bits).ends()
            slack = abs(as_fraction(true)) / 10**30
            assert low - slack <= as_fraction(true) <= high + slack, bits
    assert abs(pickle.loads(pickle.dumps(value)).mpf(40) / true - 1) < 1e-25


def poisson_mean(function, nc):
    mean = MP.mpf(nc) / 2
    terms = range(int(mean + 15 * MP.sqrt(mean) + 45) if nc else 1)
    return MP.fsum(MP.exp(-mean) * mean**j / MP.factorial(j) * function(j) for j in terms)


def upper_gamma(a, x):
    return MP.gammainc(a, x, regularized=True)


@pytest.mark.parametrize(
    ("value", "true"),
    [
        (normal(3, 2).logsf(4003), MP.log(MP.ncdf(-2000))),
        (normal().logcdf(30), -MP.ncdf(-30)),
        (normal(1, 3).logpdf(10**9), MP.log(MP.npdf(10**9, 1, 3))),
        (normal(1, 3).pdf(2), MP.npdf(2, 1, 3)),
        (normal(1, 3).ppf("1/8"), 1 - 3 * MP.sqrt(2) * MP.erfinv(0.75)),
        (normal().isf("1/8"), MP.sqrt(2) * MP.erfinv(0.75)),
        (t("inf", 2).ppf("7/8"), 2 + MP.sqrt(2) * MP.erfinv(0.75)),
        (gamma(2.5, 4).logsf(40_000), MP.log(upper_gamma(2.5, 10_000))),
        (gamma(2.5, 4).logcdf(2000), -upper_gamma(2.5, 500)),
        (gamma(3, 4).logpdf(8), MP.log(HALF) - 2),
        (gamma(2.5, 4).logpdf(4), -1 - MP.log(4 * MP.gamma(2.5))),
        (gamma(1, 3).isf("1/8"), 3 * MP.log(8)),
        (chi2(1).logsf(10**6), MP.log(2 * MP.ncdf(-1000))),
        (chi2(1, 4).logcdf(9), MP.log(MP.ncdf(1) - MP.ncdf(-5))),
        (beta(900.5, 2.5).logcdf(0.125), MP.log(MP.betainc(900.5, 2.5, 0, 0.125, True))),
        (t(1).logsf(2**2000), -MP.log(MP.pi * 2**2000)),
        (QuadraticForm([3, -1], df=2).logsf(6), MP.log(0.75) - 1),
        (QuadraticForm([3, -1], df=2).logcdf(6), MP.log(1 - 0.75 / MP.e)),
        (QuadraticForm([3, -1], df=2).logpdf(-6), -MP.log(8) - 3),
        (QuadraticForm([1, -1], [2, 1], nc=[0, 4]).logsf(2), -2 - MP.log(2) / 2),
        (distributions.gammainc(7.5, 2), MP.gammainc(7.5, 0, 2, regularized=True)),
        (distributions.gammaincc(7.5, 90), upper_gamma(7.5, 90)),
        (distributions.betainc(0.25, 7.5, 0.5), MP.betainc(0.25, 7.5, 0, 0.5, True)),
        (distributions.betaincc(0.25, 7.5, 0.5), MP.betainc(0.25, 7.5, 0.5, 1, True)),
        (f("inf", 5).cdf(0.125), upper_gamma(2.5, 20)),
        (f("inf", 2).pdf(4), MP.exp(-0.25) / 16),
        (f("inf", 2).isf("1/8"), -1 / MP.log(0.875)),
        (f("inf", 1, nc=9, nc2=4).sf(0.25), MP.ncdf(0) - MP.ncdf(-4)),
        (chi2(0, 3).cdf(0), MP.exp(-1.5)),
        (chi2(0, 3).sf(7), poisson_mean(lambda j: j and upper_gamma(j, 3.5), 3)),
        (chi2(0, 3).pdf(12), MP.exp(-7.5) * MP.besseli(1, 6) / 4),
    ],
)
def test_values(value, true):
    check(value, true)


@pytest.mark.parametrize(
    ("value", "true"),
    [
        (chi2(2).logsf(7), "-7/2"),
        (chi2(2).logsf(0), 0),
        (chi2(4).logpdf(4), -2),
        (gamma(1).logpdf(9), -9),
        (gamma(2, 3).logpdf(9), -3),
        (f(2, "inf").logsf(3), -3),
        (f("inf", 2).logcdf(3), "-1/3"),
        (f("inf", 2).logpdf(1), -1),
        (f(2, 7, nc=3).logpdf(0), "-3/2"),
        (beta(1, 1, nc2=5).logpdf(1), "-5/2"),
        (beta(1, 1).logpdf("1/3"), 0),
        (chi2(0, 5).logcdf(0), "-5/2"),
        (QuadraticForm(-3, df=2).logcdf(-12), -2),
        (QuadraticForm(["1/8", "-3/8"], df=2).logpdf(1), -4),
        (QuadraticForm([1, "1/4"], nc=[3, 0]).logpdf(0), "-3/2"),
        (normal(3, 2).ppf("1/2"), 3),
        (beta(3, 3, 5, 5).mean(), "1/2"),
        (beta(2, 3).var(), "1/25"),
        (t(5).var(), "5/3"),
        (t(4.5).mean(), 0),
        (f(3, 6, 2).mean(), "5/2"),
        (QuadraticForm([2, -1], [1, 3], [4, 0], sd=3).mean(), 7),
        (QuadraticForm([2, -1], [1, 3], [4, 0], sd=3).var(), 87),
    ],
)
def test_rational_values_are_exact(value, true):
    assert value.exact == Fraction(true)


def test_infinite_logarithms():
    law = beta("1/2", 3)
    assert [law.logcdf(0), law.logsf(1), law.logpdf(2), law.logpdf(1), law.logpdf(0)] == [
        *[-INF] * 4,
        INF,
    ]
    ends = ["-inf", "inf"]
    for law in normal(), t(3), chi2(2), chi2(0, 1), f("inf", 3), f("inf", "inf"):
        assert law.logcdf(ends) == law.logsf(ends)[::-1] == [-math.inf, 0]
        assert law.logpdf(ends) == [-math.inf] * 2
    for law in chi2(2), chi2(4), chi2(0, 1), f("inf", 3), f(2, 3):
        assert (law.logcdf(-1), law.logsf(-1), law.logpdf(-1)) == (-INF, 0, -INF)


def test_atoms():
    law = chi2(0, 2)  # Its atom is 1/e = 0.3678…
    assert (law.ppf("0.367"), law.isf("0.633"), law.cdf("-1e-99"), law.pdf(0)) == (0, 0, 0, INF)
    assert law.cdf(law.ppf("0.368")).decimal(20) == Fraction("0.368")
    assert law.sf(law.isf("0.632")).decimal(20) == Fraction("0.632")
    for law, at in (chi2(0), 0), (f("inf", "inf"), 1):
        around = [at - 0.5, at, at + 0.5]
        assert (law.cdf(around), law.sf(around)) == ([0, 1, 1], [1, 0, 0])
        assert (law.pdf(around), law.ppf([0, 0.3, 1])) == ([0, math.inf, 0], [at] * 3)
        assert (law.mean(), law.var()) == (at, 0)


@pytest.mark.parametrize("name", ["cdf", "sf", "pdf", "logcdf", "logsf", "logpdf", "ppf", "isf"])
def test_an_array_gives_doubles_of_its_shape(name):
    x = np.array([[0.01, 0.3, 0.5], [0.6, 0.9, 0.99]])
    ours = getattr(chi2(3, 2), name)
    assert_allclose(getattr(stats.ncx2(3, 2), name)(x), ours(x), rtol=1e-12)
    assert (ours(x).shape, ours(x).dtype, ours(x[:0]).shape) == (x.shape, float, (0, 3))
    assert ours(x.tolist()) == ours(pd.DataFrame(x)).tolist() == ours(x).tolist()
    assert ours(pd.Series(x[0])).tolist() == [float(ours(point)) for point in x[0]]
    assert ours(**{"q" if name in ("ppf", "isf") else "x": x[0]}).tolist() == ours(tuple(x[0]))


def test_doubles_are_correctly_rounded_to_both_ends_of_their_range():
    points = [*range(1410, 1500), *(random.Random(n).uniform(0, 1400) for n in range(200))]
    true = [float(as_fraction(MP.exp(-MP.mpf(x) / 2))) for x in points]
    assert (chi2(2).sf(points), true[89]) == (true, 0)
    assert t(1).ppf([0, 5e-324, 0.25, 1]) == [-math.inf, -math.inf, -1, math.inf]


@pytest.mark.parametrize("rounding", ["nearest", "down", "up"])
def test_the_quick_rounding_to_bits_is_that_of_both_ends(rounding):
    grid, settled = Grid(2, 3, -6, rounding), 0
    for mid, radius, exponent in product(range(-140, 140), range(3), (-10, -2)):
        if rounded := grid.round_plainly(ball := Ball(mid, radius, exponent, 30)):
            assert [grid.round(end) for end in ball.ends()] == [rounded] * 2
            settled += 1
    assert settled > 500


def test_a_bad_member_is_named():
    with refused(r"q[1][0]: q is 2"):
        t(3).ppf([[0.5], [2]])
    with refused("x[1]: x is nan"):
        t(3).sf(np.array([1, np.nan]))


@pytest.mark.parametrize(("a", "b", "nc", "nc2"), [(0.25, 3, 7, 0), (2, 0.5, 0, 3), (1, 2.5, 2, 1)])
def test_the_moments_of_a_noncentral_beta_law(a, b, nc, nc2):
    def moment(power):
        def given(j):
            return poisson_mean(lambda k: MP.rf(a + j, power) / MP.rf(a + b + j + k, power), nc2)

        return poisson_mean(given, nc)

    check(beta(a, b, nc, nc2).mean(), mean := moment(1))
    check(beta(a, b, nc, nc2).var(), moment(2) - mean**2)


def test_the_moments_of_f_and_t():
    first = poisson_mean(lambda k: 9 / MP.mpf(7 + 2 * k), 6)
    second = poisson_mean(lambda k: 81 / MP.mpf((7 + 2 * k) * (5 + 2 * k)), 6)
    check(f("inf", 9, nc2=6).mean(), first)
    check(f("inf", 9, nc2=6).var(), second - first**2)
    check(f(4, 9, 4, 6).var(), 5.5 * second - 4 * first**2)
    mean = -3 * MP.sqrt(1.125) * MP.gamma(0.625) / MP.gamma(1.125)
    check(t(2.25, -3).mean(), mean)
    check(t(2.25, -3).var(), 90 - mean**2)
    for ours, theirs in (f(3, 9, 2), stats.ncf(3, 9, 2)), (gamma(3, 2), stats.gamma(3, scale=2)):
        assert_allclose([float(ours.mean()), float(ours.var())], theirs.stats(), rtol=1e-12)
    assert [f(3, 2).mean(), f(3, 4).var(), f("inf", 4).var(), t(2, 1).var()] == [INF] * 4
    assert (chi2(0, 3).mean(), chi2(0, 3).var(), normal(1, 3).var()) == (3, 12, 9)
    with refused("has no mean"):
        t(1).var()


@pytest.mark.parametrize("c", [2**-20, 0.5, 3, 1000])
@pytest.mark.parametrize("mean", [2**-10, 1, 40, 1000])
def test_the_continued_fraction_holds_its_value_at_any_depth(c, mean):
    true = as_fraction(MP.hyp1f1(1, MP.mpf(c) + 1, -mean) / c)
    for bits in range(2, 31):
        for depth in 0, 1, 2, 5, 20:
            with suppress(TooWide):
                balls = (Ball.of(Fraction(x), bits) for x in (c, mean))
                low, high = continued_fraction(*balls, depth).ends()
                assert low <= true <= high


@pytest.mark.parametrize("size", [3 * 10**18, 10**30])
def test_huge_degrees_against_the_first_term_of_an_expansion(size):
    """What each expansion leaves out is of the order of 1/size², or for χ² of 1/size**1.5."""
    x = Fraction(1, 2) - Fraction(1, math.isqrt(size))
    with MP.workdps(120):

        def student(df, z):
            return MP.ncdf(z) - MP.npdf(z) * (z**3 + z) / (4 * df)

        point, root = MP.mpf(x.numerator) / x.denominator, MP.sqrt(2 * size)
        as_t = root * (point - HALF) / MP.sqrt(point * (1 - point))
        pairs = [
            (t(size).cdf(-3), student(size, MP.mpf(-3))),
            (beta(size, size).cdf(x), student(2 * size, as_t)),
            (chi2(size).cdf(size), HALF + 1 / (3 * MP.sqrt(MP.pi * size))),
        ]
    for value, true in pairs:
        check(value, true)


@pytest.mark.parametrize(("df", "nc", "x"), [(13 * 10**18, 1309, 1308), (10**30, 2, -1)])
def test_a_noncentral_t_with_huge_degrees(df, nc, x):
    """Z − xS has the mean −x(1 − 1/4ν) and the variance 1 + x²/2ν, and a skewness near x³/ν²."""
    nu = MP.mpf(df)
    check(t(df, nc).cdf(x), MP.ncdf((x * (1 - 1 / (4 * nu)) - nc) / MP.sqrt(1 + x * x / (2 * nu))))


def test_a_density_whose_greatest_term_is_far_along_a_huge_series():
    """Against the saddle-point approximation, whose error is of the order of 1/df."""
    df, nc, x = 2 * 10**26, 10**17, 10**17
    with MP.workdps(80):
        u = (MP.sqrt(df * df + 4 * nc * x) - df) / (2 * nc)  # It is 1/(1 − 2t) at the saddle t.
        exponent = (nc * (u - 1) + df * MP.log(u) - x * (1 - 1 / u)) / 2
        true = exponent - MP.log(2 * MP.pi * (2 * df * u**2 + 4 * nc * u**3)) / 2
        assert abs(chi2(df, nc).logpdf(x).mpf(70) - true) < 1e-24


def test_the_limits_may_be_written_as_doubles():
    assert t(1e30, -1e30).sf(0) < Fraction(1, 2) == beta(1e-30, 1e-30).cdf(0.5)


def test_a_form_takes_nc_by_either_name():
    assert QuadraticForm(1, nc=3).mean() == QuadraticForm(1, noncentrality=3).mean() == 4
    with refused("not both"):
        QuadraticForm(1, nc=3, noncentrality=3)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: normal(0, 0), "sd is 0"),
        (lambda: gamma(1, -1), "scale is -1"),
        (lambda: gamma(0), "shape is 0"),
        (lambda: chi2(-1), "must not be negative"),
        (lambda: chi2("1e-31"), "below the limit"),
        (lambda: t("-inf"), "must be finite"),
        (lambda: distributions.gammainc(0, 1), "a is 0"),
    ],
)
def test_refusals(make, words):
    with refused(words):
        make()


def test_the_limiting_laws_against_their_closed_forms():
    # With no degrees the density is exp(−(x + nc)/2) √(nc/x) I₁(√(nc x))/2.
    bessel = mpmath.exp(-5) * 2 * mpmath.besseli(1, 4) / 2
    assert float(chi2(0, 8).pdf(2)) == pytest.approx(float(bessel), rel=1e-13)
    # F(∞, 2) is one over a standard exponential variable, so its cdf is exp(−1/x).
    law = f("inf", 2)
    assert float(law.ppf("0.25")) == pytest.approx(1 / math.log(4), rel=1e-15)
    assert float(law.isf("0.25")) == pytest.approx(1 / math.log(4 / 3), rel=1e-15)
    assert law.pdf("inf") == law.pdf("-inf") == 0


def test_the_closed_logarithms_of_densities():
    # χ²(6) has the density x² exp(−x/2)/16. χ²(2) − 3χ²(2) has exp(x/6)/8 below 0.
    single, mixed = QuadraticForm([1], df=6), QuadraticForm([1, -3], df=2)
    assert float(single.logpdf(3)) == pytest.approx(math.log(9 / 16) - 1.5, rel=1e-15)
    assert float(mixed.logpdf(-12)) == pytest.approx(-2 - math.log(8), rel=1e-15)
    assert float(mixed.logpdf(12)) == pytest.approx(-6 - math.log(8), rel=1e-15)
