"""Exact values, and numbers so near a boundary or so large that only one path settles them."""

from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import isqrt
from types import SimpleNamespace

import mpmath
import pytest

from partition_ref import reals
from partition_ref.exact import constants, draws, elementary, fixed_point, kernel, special
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.extrapolation import extrapolated_sum, extrapolation_plan
from partition_ref.exact.guesses import guessing, roughly
from partition_ref.exact.real import OneMinus, Real, real_max
from partition_ref.exact.roots import positive_root
from tests.helpers import refused

MP = mpmath.MPContext()
MP.dps = 40
ROOT_3 = reals.sqrt(3)


@pytest.mark.parametrize(("tangent", "share"), [(1, 4), (ROOT_3, 3), (1 / ROOT_3, 6)])
@pytest.mark.parametrize("sign", [-1, 1])
def test_the_angles_that_are_rational_multiples_of_pi(tangent, share, sign):
    assert (reals.arctan(sign * tangent) / reals.pi()).exact == Fraction(sign, share)


def test_like_roots_add_exactly():
    assert ((3 * reals.sqrt(2) + 5 * reals.sqrt(8)) ** 2).exact == 2 * 13**2


def test_a_cosine_is_below_one_however_small_the_angle():
    cosine = reals.cos("1e-9000")
    assert cosine < 1
    assert cosine.decimal(3, rounding="down") == Decimal("0.999")


@pytest.mark.parametrize("x", [0, -1])
def test_only_a_positive_number_has_a_logarithm(x):
    with refused(f"x is {x}, which has no real logarithm", "out-of-range"):
        reals.log(x)


def test_a_number_is_not_its_text():
    assert Real(1) != "1"


def test_one_minus_a_tiny_number_loses_nothing_in_a_sum():
    small = reals.exp(-(10**6))
    near, digits = OneMinus(small), small.decimal(9)
    assert (near + -1).decimal(9) == (near - 1).decimal(9) == digits.copy_negate()
    assert (1 - near).decimal(9) == digits
    assert [round(x) for x in (near + 3, near - 3, 3 - near)] == [4, -2, 2]


def test_an_exact_number_stays_exact_between_bounds():
    assert Real("1/3").strictly_between(Fraction(0), Fraction(1)).exact == Fraction(1, 3)


def test_a_ball_that_is_exactly_zero_is_tight():
    zero = Real.enclosed_by(lambda bits: Ball(0, 0, 0, bits))
    assert (zero.tight_ball(30).ends(), zero.decimal(5), reals.sqrt(zero)) == ((0, 0), 0, 0)


def test_the_places_of_a_number_with_more_whole_bits_than_may_be_added():
    whole = isqrt(2 << 40_000)
    assert (reals.sqrt(2) * 2**20_000).enclosure(places=0) == (whole, whole + 1)


def test_guesses_have_any_size():
    with guessing():
        for power in -(10**7), 10**7:
            assert roughly(Real(10) ** power * 3).adjusted() == power


def test_a_root_that_the_first_guess_hits():
    root = positive_root(lambda x: x * x, Real(4), True, Decimal(2), Decimal(1))
    assert root.decimal(30) == 2


def test_the_algebra_of_roots_and_powers_of_pi():
    half = reals.sqrt(reals.pi())
    numbers = [
        (c * reals.sqrt(r) * half**k, c * MP.sqrt(r) * MP.sqrt(MP.pi) ** k)
        for c, r, k in product((3, 4), (1, 2, 8), (-2, 0, 1, 4))
    ]
    pairs = [(reals.sqrt(x), MP.sqrt(s)) for x, s in numbers]
    for (x, s), (y, t) in product(numbers[::2], numbers[1::3]):
        pairs += [(x + y, s + t), (x * y, s * t), (x / y, s / t)]
    assert all(abs(truth - ours.mpf(35)) < 1e-30 for ours, truth in pairs)


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_sign_from_known_bounds(sign):
    assert (sign * reals.cos(1).strictly_between(Fraction(0), Fraction(1))).sign() == sign


@pytest.mark.parametrize("mids", [(10, 12), (12, 10), (10, 30), (30, 10), (10, 10)])
def test_the_largest_of_balls_that_may_overlap(mids):
    terms = [Real.enclosed_by(lambda bits, mid=mid: Ball(mid, 3, 0, bits)) for mid in mids]
    low, high = real_max(terms).ball(30).ends()
    assert max(mids) - 6 <= low <= max(mids) - 3 < max(mids) + 3 <= high <= max(mids) + 6


ONE = 1 << 20


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (fixed_point.power, ((ONE, 0, 0), 0, 20)),
        (fixed_point.exponential, (1, 0, 20)),
        (fixed_point.taylor_sum, (0, 0, 5, 1)),
        (fixed_point.taylor_sum, (0, 0, 20, 0)),
        (fixed_point.taylor_sum, (ONE // 2, 1, 20, 1)),
        (fixed_point.logarithm, (-1, ONE, 20)),
        (fixed_point.logarithm, (ONE - 1, 0, 20)),
        (fixed_point.logarithm, (2 * ONE, 0, 20)),
        (constants.inverse_arctan, (1, -1, 20)),
        (elementary.exp, (Ball(0, 2, 0, 20),)),
        (elementary.log, (Ball(1, 1, 0, 20),)),
        (elementary.odd_series, (Ball(3, 0, -2, 20), 1, 20)),
        (kernel.Kernel, (15,)),
        (special.log_gamma, (Ball(1, 1, 0, 20),)),
    ],
)
def test_a_kernel_refuses_what_its_proof_does_not_cover(function, arguments):
    with pytest.raises(TooWide):
        function(*arguments)


def test_what_is_no_number_is_not_taken_for_one():
    with pytest.raises(TypeError):
        Real(object())


def test_a_number_known_to_be_positive_needs_no_ball():
    zero = reals.exp(1) - reals.exp(1)
    assert (zero + reals.exp(-(10**6))).strictly_between(Fraction(0), Fraction(1)).sign() == 1


@pytest.mark.parametrize("spec", ["+", " ", "06", ",", "_", ".3", "e", "=6"])
def test_each_part_of_a_format_works_alone(spec):
    assert format(Real("2469/2"), spec) == format(1234.5, spec)


def test_a_normal_draw_is_the_middle_of_its_cell(monkeypatch):
    monkeypatch.setattr(draws, "_chance_root_e", lambda _: False)
    monkeypatch.setattr(draws, "_chance_of_fraction", lambda *_: True)
    assert draws.normal_draw(SimpleNamespace(bits=lambda count: 1)) == Fraction(3, 2**65)


def test_the_bound_of_a_logarithm_is_that_of_the_note():
    """At w = 1 the guess is exact. Then r is 0 within 3·3 + 2 units, and one term is enough."""
    assert fixed_point.logarithm(ONE, 0, 20) == (0, 0, 2 * 11 + 4 + 2)


@pytest.mark.parametrize("excess", [Fraction(1, 1000), Fraction(-1, 10**20)])
def test_a_logarithm_near_one(excess):
    truth = MP.log1p(MP.mpf(excess.numerator) / excess.denominator)
    assert abs(truth / reals.log(1 + excess).mpf(35) - 1) < 1e-33


@pytest.mark.parametrize("power", range(-40, 41, 8))
def test_a_power_of_ten_has_just_the_digits_asked_for(power):
    assert (Real(10) ** power).decimal(3).as_tuple() == (0, (1, 0, 0), power - 2)


def test_the_error_of_an_extrapolation_is_that_of_note_15():
    """With no terms only the bound is left: 2·4⁻ᴵ Π rⱼ over (1 − r₀) Π (1 − rⱼ)."""
    power, step = Real("1/100"), Real("1/3")
    count, _ = extrapolation_plan(power, step, 10)
    ratios = [MP.exp(-(MP.mpf(1) / 100 + j) / 3) for j in range(count)]
    bound = 2 * MP.fprod(r / (1 - r) / 4 for r in ratios) / (1 - ratios[0])
    ball = extrapolated_sum(lambda n, bits: [Ball.of(0, bits)] * n, power, step, Ball.of(1, 60), 10)
    assert float(ball.ends()[1]) == pytest.approx(float(bound), rel=1e-6)
