"""Rational values at the edges of each method, and the bounds as note 15 states them."""

import math
from fractions import Fraction
from itertools import product

import mpmath
import pytest

from partition_ref import distributions
from partition_ref.distributions import QuadraticForm, beta, f, opposite_tail, path
from partition_ref.distributions.exponent import Exponent, ScaledTerm
from partition_ref.distributions.integrand import Integrand
from partition_ref.distributions.landscape import UNIT
from partition_ref.distributions.saddle import saddle_frame
from partition_ref.exact.ball import Ball
from partition_ref.exact.real import Real
from partition_ref.limits import MAX_LAW_PARAMETER
from tests.helpers import refused

MP = mpmath.MPContext()
MP.dps = 40


@pytest.mark.parametrize(
    ("a", "b", "x", "level"),
    [
        (1, "1/2", "3/4", "1/2"),  # 1 − √(1 − x)
        ("1/2", 1, "1/9", "1/3"),  # √x
        (1, "1/3", "7/8", "1/2"),
        ("1/3", 1, "1/27", "1/3"),
        (1, 2, "1/3", "5/9"),
        ("1/2", "1/2", "1/4", "1/3"),  # (2/π) arcsin √x
        ("3/2", "5/2", "1/4", "1/3"),
    ],
)
def test_rational_quantiles_for_each_parity(a, b, x, level):
    assert beta(a, b).ppf(level).exact == Fraction(x)


def test_a_beta_of_half_integers_is_exact_just_where_it_is_rational():
    found = []
    for i, j, quarters in product(range(1, 12, 2), range(1, 12, 2), (1, 2, 3)):
        truth = MP.betainc(i / 2, j / 2, 0, quarters / 4, regularized=True)
        sixths = [Fraction(n, 6) for n in range(1, 6) if abs(6 * truth - n) < 1e-30]
        exact = beta(i / 2, j / 2).cdf(quarters / 4).exact
        assert [exact] == (sixths or [None]), (i, j, quarters)
        if exact and i != j:
            found.append((i, j, quarters))
    assert found == [(3, 5, 1), (5, 3, 3)]


def test_thirty_terms_still_have_an_exact_tail():
    """Pr(E₀ > Σ wⱼEⱼ) = Π 1/(1 + wⱼ) for exponential variables, which telescopes."""
    law = QuadraticForm([1, *(Fraction(-1, j) for j in range(1, 30))], df=2)
    assert law.sf(0).exact == Fraction(1, 30)


def test_the_density_of_a_t_whose_degrees_are_no_integer():
    df = MP.mpf(7) / 3
    truth = MP.gamma((df + 1) / 2) / MP.gamma(df / 2) / MP.sqrt(df * MP.pi)
    assert abs(distributions.t("7/3").pdf(0).mpf(35) - truth) < 1e-34


@pytest.mark.parametrize(
    ("law", "text"),
    [
        (QuadraticForm([2, -1], [1, 3], [0, 5]), "QuadraticForm(2·χ²(1) - 1·χ²(3, 5))"),
        (QuadraticForm([2], sd=3), "QuadraticForm(2·χ²(1) + 3·Z)"),
        (f(2, "inf", nc=3), "f(dfn=2, dfd=inf, nc=3)"),
        (f(2, 5, 3, 4), "f(dfn=2, dfd=5, nc=3, nc2=4)"),
        (beta(2, 5, 3, 4), "beta(a=2, b=5, nc=3, nc2=4)"),
    ],
)
def test_how_a_law_is_shown(law, text):
    assert repr(law) == text


def test_six_terms_are_shown():
    six, seven = (repr(QuadraticForm(range(1, stop))) for stop in (7, 8))
    assert (six.count("χ²"), seven) == (6, six.replace("))", ") + …)"))


@pytest.mark.parametrize(("count", "x", "y"), [(3, -40, 1), (9, 30, 2), (5, 0, 0.25)])
def test_a_products_logarithm_allows_for_the_error_of_its_constants(count, x, y):
    """One constant is made rough, and π and log 2 are then moved by as much."""
    bits, rough, zero = 64, 10**6, Ball.of(0, 99)
    a = Ball.of(Fraction(1, 2), 99)
    phi = Exponent(Ball(0, rough, -bits, 99), zero, [ScaledTerm(a, zero, zero)], [], bits)
    truth = count * MP.log(1 - MP.mpc(x, y) / 2) * 2**bits
    true_pi, true_log = phi.pi, phi.log_two
    for step in -rough + 9, rough - 9:
        phi.pi, phi.log_two = true_pi + step, true_log + step
        point = (int(math.ldexp(t, bits)) for t in (x, y))
        real, imag, error = phi._log_of_product([1 << bits - 1] * count, *point, bits)
        assert abs(MP.mpc(real, imag) - truth) <= error


def test_large_weights_in_a_short_ratio_have_an_exact_tail():
    """It is the chance of at least 100 heads in 199 throws, each with the chance ¾."""
    heads = Fraction(sum(math.comb(199, k) * 3**k for k in range(100, 200)), 4**199)
    assert QuadraticForm([3 * 10**9000, -(10**9000)], df=200).sf(0).exact == heads


def test_parameters_at_and_past_their_limits():
    assert distributions.t(1, nc=-MAX_LAW_PARAMETER).nc == -MAX_LAW_PARAMETER
    assert distributions.t(1, nc=MAX_LAW_PARAMETER).nc == MAX_LAW_PARAMETER
    with refused("must have nc = 0", "out-of-range"):
        distributions.noncentrality(distributions.chi2(1, 1), "0.8")
    with refused("nc is", "past-limit"):
        distributions.t(1, nc=-MAX_LAW_PARAMETER - 1)
    with refused("b is -1", "out-of-range"):
        distributions.marcum_q(1, 1, -1)


def test_a_chi_square_test_may_be_called_one_sided():
    """With no effect the power is the level."""
    power = distributions.power(distributions.chi2(2), alpha="0.05", alternative="greater")
    assert power.decimal(9) == Fraction(1, 20)


@pytest.mark.parametrize("tilts", [(-9, 4), (0, 9), (4, 9), (-9, -4)])
def test_the_bound_on_an_angle_is_just_below_it(tilts):
    first, second = (tilt * UNIT // 12 for tilt in tilts)
    angle = 2 * (math.atan(second / UNIT) - math.atan(first / UNIT))
    assert 0.85 * angle < path._angle(first, second) < angle


def integrand_of(law, x):
    return Integrand(law.form, Real(x), saddle_frame(law.form, Real(x), 1, 30), False)


@pytest.mark.parametrize("df", [Fraction(1, 1000), Fraction(1, 5), 3])
def test_the_length_of_a_ray_where_the_integrand_falls_like_a_power(df):
    """It is at least rA/(A − 1), where the κ add up to at most A = df + 1."""
    integrand = integrand_of(QuadraticForm([2, -1], df=df), 0)
    assert 2 ** integrand.ray_length(50) > 2**50 * (df + 1) / df


def test_the_series_near_zero_is_bounded_by_its_first_node(monkeypatch):
    """Its coefficients may be 3·S**power·Φ(−δ), and that node is a little below a third of it."""
    extrapolated, ratios = opposite_tail.extrapolated_sum, []

    def spy(terms, power, step, size, bits):
        ratios.append(size.ends()[1] / next(terms(1, 60)).ends()[1])
        return extrapolated(terms, power, step, size, bits)

    monkeypatch.setattr(opposite_tail, "extrapolated_sum", spy)
    opposite_tail.OppositeTail(Real("1/2"), Real(1), Real(1), True).enclose(30)
    assert 3 < ratios[0] < 5


def test_a_small_regression_loses_a_degree_for_each_coefficient():
    stats = pytest.importorskip("scipy.stats")
    n = distributions.f_sample_size(2, 1, "0.8", coefficients=9)
    powers = [stats.ncf.sf(stats.f.isf(0.05, 1, m - 9), 1, m - 9, 4 * m) for m in (n - 1, n)]
    assert powers[0] < 0.8 < powers[1]


def test_the_bulge_of_the_normal_part():
    """With v = 100, and corners within 5 of their centre, Cr²/2 is 1,250."""
    phi = Exponent(Ball.of(100, 99), Ball.of(0, 99), [], [], 64)
    assert 1250 <= phi.bulge([(0, 2 << 64), (6 << 64, 10 << 64), (0, 10 << 64)]) <= 1252
