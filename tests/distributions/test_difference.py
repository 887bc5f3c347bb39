"""The series for two terms of opposite signs, against the contour, which shares no step with it."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from partition_ref import distributions, john, reals
from partition_ref.distributions import QuadraticForm
from partition_ref.distributions.contour import by_contour
from partition_ref.distributions.difference import Difference, difference_tail, outward_tail
from partition_ref.distributions.quadratic_form import _between_noncentralities
from partition_ref.exact.ball import TooWide
from partition_ref.exact.real import Real


def drawn(seed):
    """A form whose first weight is positive, and a point that the series can take."""
    draw = Random(seed)

    def number(most):
        value = Fraction(draw.randint(1, 100), 100) ** 3 * most
        return reals.sqrt(value * most) if draw.random() < 0.4 else Real(value)

    x = number(30) if seed % 2 else Real(0)
    df = [2 * draw.randint(1, 6) if x else Fraction(draw.randint(1, 40), 3), draw.randint(1, 9)]
    shifts = [number(40) if draw.random() < 0.85 else 0 for _ in df]
    return QuadraticForm([1 + number(3), -number(8)], df, shifts).form, x


@pytest.mark.parametrize("seed", range(40))
def test_the_series_holds_at_any_precision(seed):
    form, x = drawn(seed)
    truth = by_contour(form, x, 1, False, 130)
    for bits in (*range(2, 41), 150):
        with suppress(TooWide):
            ball = outward_tail(*form.terms, x, bits)
            assert not (ball and (truth - ball).sign)
    assert (truth - ball).magnitude < -110


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("x", [-150, -3, 0, 3, 150])
def test_each_tail_has_its_significant_bits(x, side):
    form = QuadraticForm([reals.sqrt(2), -1], [4, 6], [3, "7.5"]).form
    ball = difference_tail(form.terms, Real(x), side, 100)
    difference = ball - by_contour(form, Real(x), side, False, 120)
    assert not difference.sign
    assert difference.magnitude < ball.magnitude - 95


def test_a_sum_that_is_known_in_closed_form():
    """An exponential variable is above c + G with the chance exp(−c) E exp(−G)."""
    half, three, five = (x << 80 for x in (1, 6, 10))
    ball = Difference((1, 1), (2, 1), half, three, 0, five, 81).upper_tail()
    difference = ball - (reals.exp(-3 - Fraction(5, 2)) / 4).ball(90)
    assert (difference.sign, difference.magnitude < -70) == (0, True)


@pytest.mark.parametrize(
    ("df", "nc", "x"), [(3, 1, 1), (2, 10**6, 0), (2, 1, 900), (reals.sqrt(2), 1, 0)]
)
def test_what_the_series_leaves_to_the_contour(df, nc, x):
    assert difference_tail(QuadraticForm([1, -1], df, nc).form.terms, Real(x), 1, 60) is None


def test_a_doubly_noncentral_law_at_a_thousand_digits():
    """With equal degrees, the tail at 1 is John's error, which has a series of its own."""
    setting = john.Setting(3, 4, 9, distance=2)
    shifts = ((setting.eta + sign * setting.zeta) ** 2 / 2 for sign in (1, -1))
    tail = distributions.f(3, 3, *shifts).cdf(1)
    assert tail.decimal(1000) == john.error_probability(setting).decimal(1000)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("weights", "x"), [([2], 90), ([-1], -3), ([1, -9], 0)])
def test_an_irrational_noncentrality_takes_the_series_at_its_ends(weights, x, side):
    form = QuadraticForm(weights, 3, [reals.pi(), 0][: len(weights)]).form
    truth = by_contour(form, Real(x), side, False, 110)
    for bits in (*range(8, 31), 100):
        difference = truth - _between_noncentralities(form, Real(x), side, bits)
        assert not difference.sign
    assert difference.magnitude < truth.magnitude - 88
