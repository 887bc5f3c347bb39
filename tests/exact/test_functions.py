"""The functions of Reals, against mpmath at far higher precision."""

import random
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact import functions as f
from partition_ref.exact.ball import TooWide
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real

MP = mpmath.mp.clone()
MP.dps = 400


def mpf(x):
    return MP.mpf(x.numerator) / x.denominator


def disguised(x):
    """The same number, with no closed form that a function could use."""
    return Real.enclosed_by(lambda _, ball: ball, Real(x))


CASES = [
    (f.sqrt, MP.sqrt, 60, False),
    (f.exp, MP.exp, 4, True),
    (f.log, MP.log, 60, False),
    (f.arctan, MP.atan, 60, True),
    (f.sin, MP.sin, 40, True),
    (f.cos, MP.cos, 40, True),
    (f.normal_cdf, MP.ncdf, 2, True),
    (f.normal_density, MP.npdf, 2, True),
]


@pytest.mark.parametrize(("ours", "theirs", "largest", "signed"), CASES)
@pytest.mark.parametrize("wrap", [Real, disguised])
def test_enclosures_hold_the_value_and_are_tight(ours, theirs, largest, signed, wrap):
    draw = random.Random(1)
    for _ in range(60):
        scale = draw.choice([0, 1, draw.randint(-40, largest)])
        x = Fraction(draw.randint(1, 10**9), 333333331) * Fraction(10) ** scale
        x *= draw.choice([-1, 1]) if signed else 1
        digits = draw.choice([1, 3, 17, 50, 150])
        low, high = ours(wrap(x)).enclosure(digits=digits)
        truth = theirs(mpf(x))
        assert mpf(low) <= truth <= mpf(high)
        assert mpf(high - low) <= 2 * abs(truth) * MP.mpf(10) ** (1 - digits)


def test_sines_of_rational_multiples_of_pi():
    for x in (Fraction(k, 60) for k in range(-130, 131)):
        for ours, theirs in [(f.sin_pi, MP.sinpi), (f.cos_pi, MP.cospi)]:
            value, truth = ours(x), theirs(mpf(x))
            assert abs(MP.mpf(str(value.decimal(places=40))) - truth) < 1e-40
            assert (value.exact is not None) == (abs(2 * truth - MP.nint(2 * truth)) < 1e-300)


@pytest.mark.parametrize(
    ("value", "exact"),
    [
        (f.sqrt("49/4"), "7/2"),
        (f.sqrt(0), 0),
        (f.sqrt(f.pi() ** 2 * 4) / f.pi(), 2),
        (f.sqrt(2) + f.sqrt(8) - f.sqrt(18), 0),
        (f.sqrt(3) ** -4, "1/9"),
        (f.sqrt(3) ** 3 / f.sqrt(3), 3),
        (f.exp(0), 1),
        (f.log(1), 0),
        (f.arctan(0), 0),
        (f.arctan(-f.sqrt(3)) / f.pi(), "-1/3"),
        (f.arctan(1 / f.sqrt(3)) / f.pi(), "1/6"),
        (f.sin(0), 0),
        (f.cos(0), 1),
        (f.cos(f.pi() * 7), -1),
        (f.normal_cdf(0), "1/2"),
        (0 * f.exp(1), 0),
        (f.gamma("1/2") ** 2 / f.pi(), 1),
        (f.gamma(1), 1),
        (f.gamma_ratio(10**12 + 2, 10**12), 10**24 + 10**12),
    ],
)
def test_rational_values_are_exact(value, exact):
    assert value.exact == rational(exact)


@pytest.mark.parametrize("twice", [1, 2, 3, 8, 41, 1001, 40_000, 40_001, 10**12, 10**30 + 1])
def test_gamma_and_its_ratios(twice):
    x = Fraction(twice, 2)
    for gap in (Fraction(1, 2), 3, Fraction(7, 2)):
        truth = MP.gamma(mpf(x)) / MP.gamma(mpf(x + gap))
        low, high = f.gamma_ratio(x, x + gap).enclosure(digits=60)
        assert low <= rational(truth * (1 + MP.mpf(10) ** -300))
        assert high >= rational(truth * (1 - MP.mpf(10) ** -300))
    if twice < 2000:
        assert abs(f.gamma(x).mpf(60) / MP.gamma(mpf(x)) - 1) < 1e-59


def test_far_tails_round_in_every_direction():
    assert f.normal_cdf(10**6).decimal(5, rounding="down") == Decimal("0.99999")
    assert f.normal_cdf(10**6).decimal(5, rounding="up") == 1
    assert f.normal_cdf(f.exp(100)).decimal(5, rounding="down") == Decimal("0.99999")
    assert f.normal_cdf("-1e15").decimal(places=3, rounding="up") == Decimal("0.001")
    assert f.normal_cdf("-1e-50000").decimal(3, rounding="down") == Decimal("0.499")
    assert f.exp("1e-50000").decimal(3, rounding="up") == Decimal("1.01")
    assert f.exp("-1e-50000").decimal(3, rounding="down") == Decimal("0.999")
    assert f.sin("1e-50000").decimal(3) == Decimal("1.00e-50000")
    assert f.log(1 + Fraction(1, 10**50000)).decimal(3) == Decimal("1.00e-50000")
    assert f.normal_cdf(-(10**6)).decimal(20) == Decimal(MP.nstr(MP.ncdf(-(10**6)), 20))


@pytest.mark.parametrize(
    "call", [lambda: f.sqrt(-1), lambda: f.log(0), lambda: f.gamma(0), lambda: f.log_gamma(-1)]
)
def test_arguments_outside_the_domain(call):
    with pytest.raises(InputError, match="x is"):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: f.exp("1e20000").decimal(5),
        lambda: f.exp("-1e30").decimal(5),
        lambda: f.exp("1e10").decimal(places=5),
        lambda: f.exp("-1e10").enclosure(5),
        lambda: f.normal_cdf(-f.exp(10**9)).decimal(5),
    ],
)
def test_work_limits(call):
    with pytest.raises(WorkLimitError):
        call()


@pytest.mark.parametrize(
    "x", ["1e-40", "1/3", "1.0000001", "1.9999", "7/2", "171.7", "20001", "1e14"]
)
def test_gamma_at_any_positive_number(x):
    true = MP.loggamma(MP.mpf(Fraction(x).numerator) / Fraction(x).denominator)
    assert f.log_gamma(x).decimal(30) == Decimal(MP.nstr(true, 30))
    assert f.gamma(x).decimal(30) == Decimal(MP.nstr(MP.exp(true), 30))
    for bits in range(2, 31):
        with suppress(TooWide):
            low, high = f.log_gamma(x).ball(bits).ends()
            assert low <= Fraction(MP.nstr(true, 50)) <= high


def test_gamma_of_a_real_and_its_exact_logarithms():
    assert f.gamma(f.pi()).decimal(30) == Decimal(MP.nstr(MP.gamma(MP.pi), 30))
    assert (f.log_gamma(1).exact, f.log_gamma(2).exact) == (0, 0)


def test_an_argument_past_its_limit_is_bad_input():
    with pytest.raises(InputError, match="20,000") as caught:
        f.gamma_ratio(20_002, 1)
    assert caught.value.code == "past-limit"


@pytest.mark.parametrize("x", ["-41/3", "-22/7", "-1/3000", "2/3", "50/7", "-400/3"])
def test_the_normal_distribution_function_at_a_long_argument(x):
    expected = Decimal(MP.nstr(MP.ncdf(mpf(Fraction(x))), 380, strip_zeros=False))
    assert f.normal_cdf(disguised(x)).decimal(380) == expected
    assert f.normal_cdf(Fraction(x) + Fraction(1, 10**500)).decimal(380) == expected
