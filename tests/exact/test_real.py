"""Arithmetic, order and rounding of Reals."""

import decimal
import math
import operator
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import exp, log, normal_cdf, pi, sqrt
from partition_ref.exact.numbers import INF, rational
from partition_ref.exact.real import Real, real_max, real_sum
from partition_ref.exact.rounding import Grid, decimal_text

MODES = {"nearest": "ROUND_HALF_EVEN", "down": "ROUND_FLOOR", "up": "ROUND_CEILING"}
modes = st.sampled_from(sorted(MODES))
decimals = st.builds(
    lambda m, e: Decimal(f"{m}e{e}"),
    st.one_of(st.integers(-2000, 2000), st.sampled_from([9995, -9995, 1000, 125, -135])),
    st.integers(-12, 6),
)
fractions = st.fractions(-1000, 1000, max_denominator=1000)


def disguised(x):
    return Real.enclosed_by(lambda _, ball: ball, Real(x))


@given(decimals, st.integers(1, 6), modes)
def test_exact_values_round_as_the_decimal_module_does(x, n, mode):
    assert Real(x).decimal(n, rounding=mode) == decimal.Context(n, MODES[mode]).plus(x)
    by_places = x.quantize(Decimal(1).scaleb(-n), MODES[mode])
    assert Real(x).decimal(places=n, rounding=mode).as_tuple()[1:] == by_places.as_tuple()[1:]
    assert Real(x).decimal(places=n, rounding=mode) == by_places


@given(decimals.filter(bool), st.integers(1, 4), modes, st.sampled_from([-1, 1]))
def test_a_nudge_rounds_as_a_number_just_beside(x, n, mode, nudge):
    for grid in (Grid(10, n, None, mode), Grid(10, None, -n, mode), Grid(2, n, -3, mode)):
        beside = Fraction(x) + Fraction(nudge, 10**40)
        assert grid.round(Fraction(x), nudge) == grid.round(beside)


@given(st.integers(1, 10**6), st.integers(-3000, 3000), st.integers(1, 30), modes)
def test_enclosed_values_round_correctly_at_any_size(m, e, n, mode):
    x = Fraction(3 * m + 1, 3) * Fraction(10) ** e
    context = decimal.Context(n, MODES[mode])
    expected = context.divide(Decimal(3 * m + 1).scaleb(e), 3)
    assert disguised(x).decimal(n, rounding=mode).as_tuple() == expected.as_tuple()


@given(st.integers(1, 2**60), st.integers(-1200, 900), st.sampled_from([-1, 1]))
def test_doubles_are_nearest_subnormals_too(m, e, sign):
    x = sign * Fraction(3 * m + 1, 3) * Fraction(2) ** e
    assert float(disguised(x)) == float(Real(x)) == float(x)
    low, high = disguised(x).double("down"), disguised(x).double("up")
    assert low < x < high == math.nextafter(low, math.inf)


def test_extremes_of_doubles_and_mpf():
    assert float(exp(-(10**9))) == 0.0
    assert exp(-(10**9)).double("up") == 5e-324
    assert float(Real(Fraction(3, 2**1075))) == 1e-323
    with pytest.raises(OverflowError):
        float(exp(710))
    assert pi().mpf() == mpmath.mpf(math.pi)
    assert rational(pi().mpf(bits=4, rounding="down")) == 3
    assert rational(pi().mpf(bits=4, rounding="up")) == Fraction(13, 4)
    assert exp(-(10**9)).mpf(bits=53) == mpmath.exp(-(10**9))
    with pytest.raises(InputError, match="not both"):
        pi().mpf(5, bits=5)


@given(fractions, fractions.filter(bool))
def test_arithmetic_and_order_agree_with_fractions(x, y):
    for left, right in [(disguised(x), y), (x, disguised(y)), (disguised(x), disguised(y))]:
        for step in (operator.add, operator.sub, operator.mul, operator.truediv):
            low, high = step(left, right).enclosure(places=30)
            assert low <= step(x, y) <= high <= low + Fraction(2, 10**30)
            assert step(Real(x), y).exact == step(x, y)
        for holds in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq):
            assert holds(Real(x), y) == holds(x, y)
            assert x == y or holds(left, right) == holds(x, y)
    for value, truth in [(abs(disguised(y)), abs(y)), (disguised(y) ** -3, y**-3)]:
        low, high = value.enclosure(digits=20)
        assert low <= truth <= high


def test_what_tightening_cannot_settle_is_refused():
    third = disguised("1/3")
    for question in (
        lambda: third * 3 == 1,
        lambda: (third * 3).decimal(5, rounding="down"),
        lambda: (third * 3 - 1).decimal(5),
        lambda: (third * 3 - 1).enclosure(5),
        lambda: 1 / (third * 3 - 1),
    ):
        with pytest.raises(WorkLimitError, match="not settled"):
            question()
    assert str(third * 3 - 1) == "unsettled"
    assert (third * 3).enclosure(2) == (Fraction(99, 100), Fraction(11, 10))
    assert (third * 3).decimal(2) == 1


def test_close_numbers_are_told_apart():
    near = exp(log(7)) + Fraction(1, 10**600)
    assert near > 7
    assert (near - 7).decimal(3) == Decimal("1.00e-600")
    assert sqrt(2).enclosure(3) == (Fraction(141, 100), Fraction(142, 100))
    assert Real("1/3").enclosure(3) == (Fraction(1, 3), Fraction(1, 3))
    assert exp(300).decimal(places=0) == round(rational(mpmath.exp(300, prec=600)))


@pytest.mark.parametrize(("zeros", "bits"), [(0, 3323), (3000, 323), (9000, 0)])
def test_leading_zeros_take_no_work_when_rounding_to_places(zeros, bits):
    value, asked = Fraction(2, 3) / 2**zeros, []

    def enclose(precision):
        asked.append(precision)
        return Ball.of(value, precision)

    rounded = Real.enclosed_by(enclose).decimal(places=1000, rounding="up")
    assert rounded == Fraction(math.ceil(value * 10**1000), 10**1000)
    assert max(asked) == max(64, bits + 16)


def test_many_places_of_a_number_that_a_glance_cannot_see():
    tiny = exp(Fraction(1, 10**100)) - 1
    assert tiny.decimal(places=200, rounding="down") == Fraction(1, 10**100)
    # 1/(eˣ − 1) = 1/x − 1/2 + x/12 − x³/720 + ···
    expected = round(10**100 - Fraction(1, 2) + Fraction(1, 12 * 10**100), 200)
    assert (1 / tiny).decimal(places=200) == expected


def test_identities_that_need_no_tightening():
    e = exp(1)
    assert ((e - e).exact, (e / e).exact, (e**0).exact, (e * 0).exact) == (0, 1, 1, 0)
    assert e + 0 is e * 1 is +e is e
    assert e == e
    assert (operator.gt(e, -INF), e < math.inf) == (True, True)
    assert e != "2.7"
    assert e != [1]
    assert abs(-sqrt(2)) == sqrt(2)
    assert hash(Real("1/2")) == hash(Fraction(1, 2))
    assert (bool(e), bool(Real(0))) == (True, False)
    with pytest.raises(TypeError):
        hash(e)
    with pytest.raises(ZeroDivisionError):
        e / 0


def test_long_sums_do_not_recurse():
    terms = [normal_cdf(1)] * 4000
    expected = (4000 * normal_cdf(1)).decimal(30)
    assert sum(terms).decimal(30) == real_sum(terms).decimal(30) == expected
    assert real_sum([*terms[:3], "1/2"]).decimal(5) == Decimal("3.0240")
    assert real_sum([]).exact == 0
    doubled = exp(1)
    for _ in range(200):
        doubled = doubled + doubled
    assert doubled.decimal(20) == (exp(1) * 2**200).decimal(20)


def test_the_largest_of_terms_that_may_be_equal():
    assert real_max([exp(1), 2, exp(1), sqrt(7)]).decimal(6) == Decimal("2.71828")
    assert real_max([exp(1), 3]).decimal(6) == 3
    assert real_max([normal_cdf(-1), "1/2"]).exact == Fraction(1, 2)
    almost_one = real_max([normal_cdf(10**5), normal_cdf(-1)])
    assert almost_one.decimal(2, rounding="down") == Decimal("0.99")
    with pytest.raises(InputError):
        real_max([])


def test_many_digits_under_threads_leave_no_state():
    context = mpmath.MPContext()
    context.dps = 5100
    expected = Decimal(int(context.nint(context.e * 10**4999))).as_tuple().digits
    before = (mpmath.mp.prec, sys.getrecursionlimit())
    shared = exp(1)

    def work(digits):
        with decimal.localcontext(decimal.Context(2, Emin=-2, capitals=0)) as hostile:
            value = shared.decimal(digits)
            decimal_text(value)
            assert not any(hostile.flags.values())
        return value.as_tuple().digits

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, [5000, 3, 5000, 3] * 2))
    assert results == [expected, (2, 7, 2)] * 4
    assert before == (mpmath.mp.prec, sys.getrecursionlimit())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"digits": 1, "places": 1},
        {"digits": 0},
        {"digits": 10_001},
        {"places": -1},
        {"digits": 2, "rounding": "away"},
    ],
)
def test_bad_requests(options):
    with pytest.raises(InputError):
        pi().decimal(**options)


@pytest.mark.parametrize(
    ("value", "text"),
    [("0E-10", "0.0000000000"), ("1.20E+3", "1.20e+3"), ("0.0000010", "0.0000010"), ("-12", "-12")],
)
def test_decimal_text(value, text):
    assert decimal_text(Decimal(value)) == text
