"""Names, keywords and long digits reach the formulas as they were given."""

import inspect
from fractions import Fraction

import mpmath
import pytest

from partition_ref import john
from partition_ref.exact.real import Real
from partition_ref.john.definitions import mean_cosine
from partition_ref.john.quadrature import h_by_quadrature
from partition_ref.john.setting import with_keywords

MP = mpmath.MPContext()
MP.dps = 50


def test_points_are_matched_to_a_covariance_by_name():
    pd = pytest.importorskip("pandas")
    sigma = john.Covariance(pd.DataFrame([[1, 0], [0, 4]], index=[*"uv"], columns=[*"uv"]))
    assert sigma.squared_distance(pd.Series({"v": 2, "u": 3}), [0, 0]) == 9 + 1


def test_a_function_of_a_setting_takes_and_shows_its_keywords():
    function = with_keywords(lambda setting: Real(setting.n2))
    assert function(p=2, n1=3, n2=4, distance=1) == 4
    assert list(inspect.signature(function).parameters)[:3] == ["setting", "p", "n1"]


def test_quadrature_has_more_digits_than_a_double():
    """At p = 3, h₁ = −∫₀¹ c erf(ζc/√2) dc, which integrates by parts."""
    setting = john.Setting(p=3, n=10, distance=2)
    a = MP.mpf(setting.zeta.mpf(50)) / MP.sqrt(2)
    truth = -(MP.erf(a) * (2 - 1 / a**2) / 4 + MP.exp(-a * a) / (2 * a * MP.sqrt(MP.pi)))
    assert abs(truth - h_by_quadrature(1, setting, digits=30).value) < 1e-30


def test_the_error_by_quadrature_has_them_too():
    setting = john.Setting(p=3, n=2, distance=1)
    found = john.probability_by_quadrature(setting, 20).value
    assert abs(MP.mpf(john.error_probability(setting).mpf(30)) - found) < 1e-20


def test_the_mean_cosine_in_one_and_three_dimensions():
    assert (mean_cosine(4, p=1), mean_cosine(1, p=3)) == (1, Fraction(2, 3))


def test_a_distance_of_zero_is_exact():
    sigma = john.Covariance([[2, 1], [1, 3]])
    assert sigma.squared_length(sigma.whitened((Fraction(0), Fraction(0)))).exact == 0
