"""The Poisson mixtures against their definition, and the searches that rest on them."""

import decimal
import random
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count, repeat

import mpmath
import pytest

from partition_ref import distributions, reals
from partition_ref.distributions import chi2, estimates, f, planning, t
from partition_ref.distributions.inversion import inverted
from partition_ref.distributions.law import EnclosedLaw
from partition_ref.distributions.mixture import PoissonMixture, _nested_sum
from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.planning import least_enough
from partition_ref.exact.real import Real
from tests.exact.test_kernel import MP, any_ratio, holds, mpf, tail_and_slope


def any_mixture(draw):
    a, b = any_ratio(draw, -2, 1.5), draw.choice([None, any_ratio(draw, -2, 1.5)])
    return PoissonMixture(a, b, any_ratio(draw, -3, 1.2), draw.random() < 0.3)


def by_definition(mixture, y, side):
    """The tail, the slope and the sum of the steps, term by term."""
    (p, q), mean, totals = mixture.a, mpf(mixture.mean), [0, 0, 0]
    for j in count():
        index = j + MP.mpf(mixture.halves) / 2
        weight = MP.exp(-mean) * mean**index / MP.gamma(index + 1)
        terms = [weight * x for x in tail_and_slope((p + j * q, q), mixture.b, y, side)]
        terms.append(terms[1] / mpf((p + j * q, q)))
        totals = [total + term for total, term in zip(totals, terms, strict=True)]
        if j > mean and all(x < 1e-30 * total for x, total in zip(terms, totals, strict=True)):
            return totals


@pytest.mark.parametrize("seed", range(40))
def test_a_mixture_holds_its_definition_at_every_precision(seed):
    draw = random.Random(seed)
    mixture, y, side = any_mixture(draw), any_ratio(draw, -2, 1.7), draw.choice([-1, 1])
    with MP.workdps(35):
        tail, slope, steps = by_definition(mixture, y, side)
    inexact = Real.enclosed_by(partial(Ball.of, Fraction(*y)))
    for bits in *range(2, 31), 80:
        try:
            balls = [mixture.tail(given, side, bits) for given in (y, inexact)]
            balls.append(mixture.slope(y, bits))
            in_mean = [mixture.slope_in_mean(given, bits) for given in (y, inexact)]
        except TooWide:
            continue
        assert all(holds(*pair) for pair in zip(balls, (tail, tail, slope), strict=True) if pair[0])
        assert all(holds(ball, steps) for ball in in_mean if ball)
    has_falling_ratios = mixture.b is None or mpf(mixture.a) + mpf(mixture.b) >= 1
    assert all(in_mean) == (has_falling_ratios and not mixture.halves)
    assert all(ball.radius << 68 < ball.mid for ball in [*balls, *filter(None, in_mean)])
    assert mixture.estimate(side, y[0] / y[1]) == pytest.approx(float(tail), rel=1e-7, abs=1e-14)


@pytest.mark.parametrize("seed", range(25))
def test_the_steepness_bounds_the_change_of_the_slope(seed):
    draw = random.Random(seed)
    mixture, y = any_mixture(draw), any_ratio(draw, -2, 1.7)
    steepness = mixture.steepness(y)
    with MP.workdps(35):
        below, here, above = (
            by_definition(mixture, (y[0] * (4 * steepness + k), y[1] * 4 * steepness), -1)[1]
            for k in (-3, 0, 3)
        )
    assert all(1 / MP.e < other / here < MP.e for other in (below, above))


def test_a_ball_around_the_argument_widens_the_tail(monkeypatch):
    monkeypatch.setattr(Real, "tight_ball", lambda *_: Ball(3 << 20, 1000, -20, 60))
    ball = PoissonMixture((1, 1), None).tail(reals.pi(), 1, 60)
    assert all(holds(ball, MP.exp(-3 + MP.mpf(side) / 2**20)) for side in (-1000, 1000))


@pytest.mark.parametrize("bits", [4, 10, 30])
def test_a_slow_nested_sum_holds_its_rest_and_what_came_before(bits):
    """With both ratios r it is 1/((1 − r)(1 − r²)), and the terms before may add up to 1."""
    ratio, r = (98, 100), MP.mpf(98) / 100
    for outward, before in ((0, 1), 0), ((1, 2), 1):
        ball = _nested_sum(Ball.of(1, 99), repeat(ratio), repeat(ratio), ratio, outward, bits)
        assert holds(ball, before + 1 / (1 - r) / (1 - r * r))


@pytest.mark.parametrize("seed", range(30))
def test_newtons_quantile_is_the_one_that_a_bracket_finds(seed):
    draw = random.Random(seed)
    m, n, nc = (Fraction(*any_ratio(draw, -0.5, 2)) for _ in range(3))
    nc *= draw.random() < 0.6
    law = draw.choice([chi2(m, nc), f(m, n, nc), distributions.beta(m, n, nc), t(m, nc / 10 - 2)])
    level, side = Real(10 ** draw.uniform(-30, -0.4)), draw.choice([-1, 1])
    quantile = (law.isf if side > 0 else law.ppf)(level)
    truth = EnclosedLaw._root(law, level, side, quantile.sign()).mpf(45)
    assert all(holds(quantile.ball(bits), MP.mpf(truth)) for bits in (2, 9, 30, 64, 110))


@pytest.mark.parametrize("nc", ["-1e-30", 0, "1e-30"])
def test_a_level_that_floating_point_takes_for_one_half(nc):
    """The density of t with 2 degrees is 1/√8 at 0, and the shift moves Pr(T ≤ 0) by φ(0) nc."""
    x = t(2, nc).ppf(Fraction(1, 2) + Fraction(1, 10**20))
    expected = MP.sqrt(8) * (MP.mpf(10) ** -20 + MP.npdf(0) * MP.mpf(nc))
    assert abs(MP.mpf(x.mpf(30)) / expected - 1) < 1e-18


def test_numbers_too_long_for_floating_point():
    tweak = 1 + Fraction(1, 3**1100)
    for law, x in (t, -2), (partial(f, 3), 9), (partial(distributions.beta, 3), Fraction(9, 10)):
        for function in "cdf", "sf", "pdf":
            long = getattr(law(20 * tweak, tweak / 3), function)(x * tweak)
            assert long.decimal(30) == getattr(law(20, "1/3"), function)(x).decimal(30)
    # With 2 degrees, Pr(T > x) = q at x = (1 − 2q)/√(2q(1 − q)).
    assert t(2).isf("0.1").decimal(500) == (4 / reals.sqrt("9/2")).decimal(500)


@pytest.mark.parametrize(("df", "level"), [("1e-10", "1e-30"), ("2e-15", "7e-38")])
def test_a_newton_step_that_overshoots_falls_back(df, level):
    x = MP.mpf(chi2(df).isf(level).mpf(20))
    assert abs(MP.e1(x / 2) * MP.mpf(df) / 2 / MP.mpf(level) - 1) < 1e-8


def test_a_level_whose_logarithm_overflows():
    """Far out, the logarithm of the tail is about −x/2."""
    assert str(chi2(3).isf(reals.exp(-(10**308))).decimal(5)) == "2.0000E+308"


def test_a_huge_argument_is_refused_or_answered_at_once():
    assert reals.normal_cdf("1e100000").decimal(3) == chi2("0.3").cdf("1e9000").decimal(3) == 1
    with pytest.raises(WorkLimitError):
        chi2("0.3").cdf("1e30000").decimal(3)
    x = 10**70  # With 4 degrees the tail is (1 + x/2) exp(−x/2).
    assert (chi2(4).sf(x) / reals.exp(-x // 2)).decimal(80) == 1 + x // 2


def test_the_callers_decimal_context_plays_no_part():
    with decimal.localcontext() as context:
        context.prec, context.traps = 2, dict.fromkeys(context.traps, True)
        found = distributions.noncentrality(t(10), "0.8").decimal(7)
        assert (str(found), distributions.t_sample_size("0.5", "0.8")) == ("3.109968", 64)


def test_a_tiny_shape_loses_no_bits():
    """The upper tail is near the shape times the exponential integral."""
    x = chi2("2e-12", "1e-90").isf("1e-200").mpf(20)
    assert abs(MP.e1(MP.mpf(x) / 2) * MP.mpf("1e188") - 1) < 1e-9


@pytest.mark.parametrize("law", [chi2(3), f(2, 7), f("1/5", "1/3"), f(3, "inf"), t(5)])
@pytest.mark.parametrize("nc", [Fraction(1, 3), Fraction(9)])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_tangent_holds_the_slope_of_the_power(law, nc, side):
    chance = partial(planning._shifted_tail, law, Real(3), side)
    step = Fraction(1, 10**20)
    slope = (chance(Real(nc + step)) - chance(Real(nc - step))) / (2 * step) * nc
    for bits in 44, 60:
        tangent = planning._tangent(law, Real(3), side, nc.as_integer_ratio(), bits, bits // 2)
        assert holds(tangent.slope, MP.mpf(slope.mpf(25)))


def test_a_search_needs_no_good_guess(monkeypatch):
    # These are the roots that mpmath finds for its own incomplete beta and exponential functions.
    expected = ("13.2761161813229857534477509280", "7.77944033973485797624316711034")
    expected = tuple(map(decimal.Decimal, expected))
    for guess in -9000.0, -20.0, 9.0:
        monkeypatch.setattr(PoissonMixture, "guess", lambda *_, guess=guess: guess)
        monkeypatch.setattr(estimates, "_MOST_TERMS", 0)
        monkeypatch.setattr(planning, "_guessed_log_noncentrality", lambda *_, guess=guess: guess)
        found = distributions.noncentrality(f(3, 20), "0.8"), chi2(4).isf(0.1)
        assert tuple(x.decimal(30) for x in found) == expected
        assert distributions.t_sample_size("0.5", "0.8") == 64  # As in Cohen's table.


def test_the_least_count_from_any_guess():
    for answer in range(3, 45):
        for near in range(60):
            found = least_enough(answer.__le__, 3, 40, exactly=True, near=near)
            assert found == (answer if answer <= 40 else None)


def test_cells_share_a_critical_value_only_if_their_tests_do():
    critical = distributions.critical_value
    assert critical(f(3, 20, 5)) is critical(f(3, 20, 7))
    laws = chi2(3), f(3, "inf"), f(3, 20), f(20, 3), t(3)
    values = [critical(law, "0.05", "greater").decimal(3) for law in laws]
    assert list(map(str, values)) == ["7.81", "2.60", "3.10", "8.66", "2.35"]
    assert mpmath.almosteq(float(critical(chi2(2), "0.01")), 2 * mpmath.log(100), 1e-14)


@pytest.mark.parametrize(
    ("a", "b", "y"),
    [("1/2", None, 3), ("40.3", None, "1/7"), ("1/9", "1/3", 50), (7, "90.5", "1/9"), (1, 1, 1)],
)
def test_the_inverted_series_holds_the_point_of_a_tail(a, b, y):
    mp = mpmath.MPContext()
    mp.dps = 260
    ratios = [x and Fraction(x).as_integer_ratio() for x in (a, b, y)]
    a, b, y = (x and mp.mpf(x[0]) / x[1] for x in ratios)

    def tail(y):
        return mp.betainc(a, b, 0, y / (1 + y)) if b else mp.gammainc(a, 0, y)

    slope = y**a / (1 + y) ** (a + b) if b else y**a * mp.exp(-y)
    for share in mp.mpf(1) / 2000, -mp.mpf(1) / 3000, mp.mpf(2) ** -40:
        moved = int(mp.ldexp((tail(y * (1 + share)) - tail(y)) / slope, 800))
        for bits in (*range(8, 31), 700):
            with suppress(TooWide):
                ball = inverted(*ratios, Ball(moved, 2, -800, 900), bits)
                assert abs(mp.ldexp(share, -ball.exponent) - ball.mid) <= ball.radius
        assert ball.radius.bit_length() + ball.exponent < -698
    with pytest.raises(TooWide):
        inverted(*ratios, Ball(1, 0, -4, 9), 50)


def test_a_noncentrality_too_small_to_write_as_a_fraction():
    tail = chi2(3, nc=reals.exp(-(10**9))).sf(5)
    assert mpmath.almosteq(float(tail), mpmath.gammainc(1.5, 2.5, regularized=True), 1e-14)


def test_a_mixture_of_beta_laws_with_a_huge_parameter_is_tight():
    mixture = PoissonMixture((5, 1), (10**17, 1), (1, 2))
    ball = mixture.tail((55, 10**19), -1, 60)
    assert ball.radius << 55 < ball.mid
    assert mpmath.almosteq(
        mpmath.ldexp(ball.mid, ball.exponent), float(chi2(10, 1).cdf("1.1")), 1e-12
    )
