"""The kernel and the tails against mpmath, at few bits, where a weak bound shows."""

import random
from fractions import Fraction
from itertools import count, repeat

import mpmath
import pytest

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.incomplete import (
    _far_upper_gamma,
    finite_tail,
    incomplete,
    step,
    sum_in_pairs,
    sum_of_terms,
)
from partition_ref.exact.kernel import Kernel, complex_log
from partition_ref.exact.newton import NewtonRoot, Tangent
from partition_ref.exact.real import Real
from partition_ref.exact.special import _taylor_series, tail_beyond

MP = mpmath.MPContext()
MP.dps = 400
PRECISIONS = [18, 19, 32, 77, 250, 1018, 1019]


def mpf(ratio):
    return MP.mpf(ratio[0]) / ratio[1]


def holds(ball, value):
    return abs(MP.ldexp(value, -ball.exponent) - ball.mid) <= ball.radius


def any_ratio(draw, low, high):
    """Whole, half, a double or long, between these powers of 10."""
    x = Fraction(10 ** draw.uniform(low, high))
    x = draw.choice([x, round(x), Fraction(round(2 * x), 2), x * (1 + Fraction(1, 3**99))]) or x
    return x.as_integer_ratio()


@pytest.mark.parametrize("bits", PRECISIONS)
def test_exp_and_log_are_within_their_stated_errors(bits):
    unit, draw = Kernel(bits), random.Random(bits)
    for _ in range(300 if bits < 300 else 30):
        x = draw.randint(-(1 << bits), 1 << bits) * draw.choice([1, 1, 50])
        error = draw.choice([0, 0, 1 << bits - 2])
        ball = unit.exp(x, error, 9999)
        assert all(holds(ball, MP.exp(MP.ldexp(end, -bits))) for end in (x - error, x + error))
        assert ball.radius <= 8 + 2 * error + 4 * 74
        ratio, twos = any_ratio(draw, *draw.choice([(0, 0.3), (-400 / 3, 400 / 3)])), x % 3 - 1
        value, error = unit.log(*ratio, twos)
        assert abs(value - MP.ldexp(MP.log(mpf(ratio) * 2**twos), bits)) <= error


@pytest.mark.parametrize("bits", PRECISIONS)
def test_log_gamma_is_within_its_stated_error(bits):
    unit, draw = Kernel(bits), random.Random(bits)
    for _ in range(200 if bits < 300 else 12):
        x = any_ratio(draw, *draw.choice([(-15, 15), (-1, 3)]))
        value, error = unit.log_gamma(*x)
        assert abs(value - MP.ldexp(MP.loggamma(mpf(x)), bits)) <= error
        assert error < 200 * (x[0] // x[1] + bits)


@pytest.mark.parametrize("bits", [12, 32, 48, 77, 1018, 1019])
def test_the_complex_logarithm_in_every_octant(bits):
    draw, one = random.Random(bits), 1 << bits
    for _ in range(200 if bits < 300 else 12):
        large, other = draw.randrange(one, 2 * one), draw.choice([0, draw.randrange(2 * one)])
        for x, y in (large, other), (other, large), (other, -large), (large, -large):
            real, imag, error = complex_log(x, y, bits)
            assert abs(MP.mpc(real, imag) - MP.log(MP.mpc(x, y) / one) * one) <= error < 100


@pytest.mark.parametrize("bits", [8, 10, 14, 30])
def test_a_sum_allows_for_its_floors_and_its_rest(bits):
    for x in 1, 3, 9:  # The ratios x/k fall,
        for growth in 0, bits // 2:
            assert holds(sum_of_terms(repeat(x), count(1), bits, growth=growth), MP.exp(x))
            assert holds(sum_in_pairs(x, 0, 1, 1, bits + 4, growth), MP.exp(x))
    # and those of 1/√(1 − x) rise to x = 0.9.
    assert holds(sum_in_pairs(9, 18, 20, 20, bits + 4, 0), MP.sqrt(10))
    assert holds(sum_of_terms(range(5, 0, -1), count(3, 3), bits), (MP.mpf(4) / 3) ** 5)
    assert holds(sum_of_terms([], [], bits), 1)


def test_a_sum_with_more_floors_than_units_gives_no_ball():
    with pytest.raises(TooWide):
        sum_of_terms(repeat(9), count(1), 4)


def test_a_sum_in_pairs_that_stops_while_its_terms_rise_gives_no_ball():
    with pytest.raises(TooWide):  # The ratios are 1.2, 1.1, 1.07, ..., yet w falls at once.
        sum_in_pairs(12, 99, 10, 100, 30, 29)


def tail_and_slope(a, b, y, side):
    a, y = mpf(a), mpf(y)
    if b is None:
        ends = (0, y) if side < 0 else (y, MP.inf)
        return MP.gammainc(a, *ends, regularized=True), y**a * MP.exp(-y) / MP.gamma(a)
    b, x, rest = mpf(b), y / (1 + y), 1 / (1 + y)
    tail = MP.betainc(*((a, b, 0, x) if side < 0 else (b, a, 0, rest)), regularized=True)
    return tail, x**a * rest**b / MP.beta(a, b)


@pytest.mark.parametrize("is_beta", [False, True])
@pytest.mark.parametrize("side", [-1, 1])
def test_the_incomplete_functions_hold_mpmaths_values(is_beta, side):
    draw, narrow = random.Random(f"{is_beta} {side}"), 0
    with MP.workdps(130):
        for _ in range(150):
            a, b = any_ratio(draw, -3, 2.3), any_ratio(draw, -3, 2.3) if is_beta else None
            y = any_ratio(draw, -3, 2.5)
            tail, slope = tail_and_slope(a, b, y, side)
            for bits in draw.randint(2, 8), draw.randint(9, 30), 150:
                assert holds(step(a, b, y, bits), slope / mpf(a))
                try:
                    found = incomplete(a, b, y, side, bits, 10**6)
                except TooWide:
                    continue
                assert holds(found.tail, tail), (a, b, y, bits)
                assert holds(found.slope(), slope)
            narrow += found.tail.radius << 130 < found.tail.mid
    assert narrow >= 148


@pytest.mark.parametrize("other", ["gamma", "a", "b"])
@pytest.mark.parametrize("side", [-1, 1])
def test_the_finite_sum_of_a_whole_shape_holds_mpmaths_value(other, side):
    draw, answered = random.Random(f"{other} {side}"), 0
    with MP.workdps(130):
        for _ in range(100):
            whole, shape = (int(128 ** draw.random()), 1), any_ratio(draw, -3, 2.3)
            a, b = {"gamma": (whole, None), "a": (shape, whole), "b": (whole, shape)}[other]
            y = any_ratio(draw, -2, 2)
            tail = tail_and_slope(a, b, y, side)[0]
            for bits in draw.randint(2, 8), draw.randint(9, 30), 150:
                if ball := finite_tail(a, b, y, side, bits):
                    assert holds(ball, tail), (a, b, y, bits)
                    assert ball.radius << bits < ball.mid << 4
            answered += ball is not None
            assert ball or tail < 1e-4
    assert answered >= 50


@pytest.mark.parametrize("a", [(1, 100), (1, 2), (3, 1), (29, 4)])
def test_the_asymptotic_series_holds_where_it_soon_diverges(a):
    for x in range(a[0] // a[1] + 1, 30):
        for bits in 2, 8, 60:
            with MP.workdps(40):
                truth = tail_and_slope(a, None, (x, 1), 1)[0]
            assert holds(_far_upper_gamma(a, (x, 1), bits).tail, truth)


@pytest.mark.parametrize("power", [1, 7, 200, -200])
def test_one_newton_step_from_a_poor_guess_holds_the_root(power):
    """f = yᵖ has f″/f′ = p. Only the second-order term covers the distance that is left."""

    def tangent(y, *_):
        value = Ball.of(Fraction(*y) ** power, 300)
        return Tangent(value, value * power, 3 * abs(power) + 3)

    for miss in 1e-3, -1e-3, 1e-5, -1e-5:
        for bits in 2, 8, 16, 30, 200:
            root = NewtonRoot(tangent, Real(2), (0.6931471805599453 + miss) / power, pytest.fail)
            assert holds(root(bits), MP.mpf(2) ** (MP.mpf(1) / power))


@pytest.mark.parametrize("bits", [*range(2, 31, 4), 100, 1018, 1019])
def test_the_normal_tail_from_its_table(bits):
    draw = random.Random(bits)
    edges = [(n, 8) for n in (0, 1, 7, 63, 64)] + [(1, 16), (2**70 - 1, 2**67)]
    for x in [*edges, *(any_ratio(draw, -2, 1) for _ in range(40 if bits < 300 else 2))]:
        ball = tail_beyond(*x, bits)
        assert holds(ball, MP.ncdf(-mpf(x)))
        assert bits < 20 or ball.radius << bits - 8 < ball.mid


@pytest.mark.parametrize("centre", [1, 31, 127])
def test_a_table_of_the_normal_tail_is_within_its_stated_error(centre):
    coefficients, error, fine = _taylor_series(centre, 16)
    for t in -1, -0.3, 0.5, 1:
        truth = MP.ldexp(MP.ncdf(-(centre + MP.mpf(t)) / 16), fine)
        assert abs(MP.polyval(coefficients, t) - truth) <= error - len(coefficients)


@pytest.mark.parametrize("bits", [18, 28, 88, 388, 508])
def test_log_gamma_at_the_ends_and_the_centre_of_each_taylor_series(bits):
    unit = Kernel(bits)
    assert len(unit._taylor_series) == bits // 6
    for whole in {0, 1, 2, bits // 12, bits // 6 - 1, bits // 6}:
        for d in 2**60, 10**200:
            for n in whole * d + 1, whole * d + d // 2, whole * d + d - 1, whole * d + d:
                value, error = unit.log_gamma(n, d)
                assert abs(value - MP.ldexp(MP.loggamma(mpf((n, d))), bits)) <= error
