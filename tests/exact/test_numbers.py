import decimal
import math
import pickle
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from partition_ref.errors import InputError, InputTypeError, missing_extra, shown
from partition_ref.exact.draws import Draws
from partition_ref.exact.functions import sqrt
from partition_ref.exact.numbers import (
    INF,
    extended,
    fraction_text,
    integer,
    items,
    number_text,
    point,
    point_text,
    printable,
    rational,
)
from tests.helpers import refused

TENTH_AS_DOUBLE = Fraction(3602879701896397, 2**55)


class Constant:
    """As mpmath.pi is from mpmath 1.4 on: it has a float's methods, which round it."""

    _mpf_ = mpmath.mpf(3.14)._mpf_

    def as_integer_ratio(self):
        return (3.14).as_integer_ratio()

    def __repr__(self):
        return "a constant"


@pytest.mark.parametrize(
    ("given_value", "value"),
    [
        (3, 3),
        (" 0.1 ", Fraction(1, 10)),
        ("-3 / 4", Fraction(-3, 4)),
        ("−.5", Fraction(-1, 2)),
        ("+5.e-0002", Fraction(1, 20)),
        (Decimal("1E+2"), 100),
        (0.1, TENTH_AS_DOUBLE),
        (5e-324, Fraction(1, 2**1074)),
        (sympy.Rational(2, 6), Fraction(1, 3)),
        (sympy.Float(0.1), TENTH_AS_DOUBLE),
        (mpmath.mpf(-0.1), -TENTH_AS_DOUBLE),
        (mpmath.mpf(0), 0),
        (sqrt(2) * sqrt(8), 4),
        (mpmath.ldexp(3, 2000), 3 * 2**2000),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_kind_of_number_means_its_exact_value(given_value, value):
    assert rational(given_value) == value
    assert type(rational(given_value)) is Fraction


def test_numpy_scalars():
    np = pytest.importorskip("numpy")
    assert rational(np.float32(0.1)) == Fraction(13421773, 2**27)
    assert rational(np.float64(0.1)) == TENTH_AS_DOUBLE
    assert rational(np.int64(2**62)) * 4 == 2**64
    assert rational(np.True_) == 1
    assert rational(1 + np.finfo(np.longdouble).eps) == 1 + Fraction(1, 2 ** np.finfo("g").nmant)
    for value in np.timedelta64(5, "ns"), np.datetime64(5, "ns"), np.complex64(1), np.ma.masked:
        with refused("not an exact number", "not-a-number"):
            rational(value)


def test_a_frame_is_not_taken_for_the_numbers_of_its_columns():
    with refused("must be a sequence"):
        point(pytest.importorskip("pandas").DataFrame([[5, 6]]))


@pytest.mark.parametrize(
    "value", ["inf", "+Infinity", "∞", float("inf"), Decimal("inf"), mpmath.inf, sympy.oo, INF]
)
def test_infinite_ends(value):
    assert extended(value) == INF
    assert extended("-" + value.lstrip("+") if isinstance(value, str) else -value) == -INF
    with refused("x is inf, but must be finite", "not-finite"):
        rational(value, "x")


def test_infinity_orders_against_rationals_and_itself():
    huge = Fraction(10) ** 999
    assert sorted([INF, huge, -INF, 0]) == [-INF, 0, huge, INF]
    assert (INF <= INF, INF >= INF, INF < INF, INF > INF) == (True, True, False, False)
    assert (huge <= -INF, huge >= -INF) == (False, True)
    assert 1.0 < INF == math.inf > -INF < Decimal(1)
    assert {INF, math.inf, -INF} == {math.inf, -math.inf}


@pytest.mark.parametrize(
    "value",
    [
        *["", "nan", "1/0", "1,5", "0x10", "1_000", "1e", "--1", "1/-2", "__import__('os')"],
        *[float("nan"), Decimal("NaN"), Decimal("sNaN"), mpmath.nan, sympy.nan, sympy.zoo],
        *[None, 1j, [1], mpmath.pi, sympy.sqrt(2), sympy.pi],
        *[mpmath.e, mpmath.eps, mpmath.fraction(1, 3), mpmath.mpc(1, 0), complex(1), sqrt(2)],
        *[mpmath.iv.mpf([1, 2]), mpmath.iv.pi, sympy.E, sympy.I, sympy.Symbol("x"), Constant()],
    ],
    ids=repr,
)
def test_what_is_no_number_is_refused_by_name(value):
    with refused("width is", "not-a-number"):
        extended(value, "width")


def test_limits_from_both_sides():
    assert rational("1e100000") == 10**100000
    assert rational("1e-100000") == Fraction(1, 10**100000)
    assert rational("1" + "0" * 99_999) == 10**99_999
    too_much = ["1e100001", "1e-100001", "1e999999999", "1e" + "9" * 5000, "1" * 100_001]
    for value in [*too_much, Decimal("1e-100001"), Decimal("0." + "1" * 100_001)]:
        with refused("past the limit", "past-limit"):
            rational(value)
    with refused("past the limit", "past-limit"):
        rational(mpmath.ldexp(1, -(10**9)))


@given(st.fractions() | st.decimals(allow_nan=False, allow_infinity=False, places=9).map(Fraction))
def test_text_reads_back(value):
    assert Fraction(fraction_text(value)) == Fraction(number_text(value)) == value


@given(st.from_regex(r"-?[0-9]{1,30}(\.[0-9]{1,30}|/0?[1-9][0-9]{0,30})?", fullmatch=True))
def test_short_text_means_what_it_does_to_python(text):
    assert rational(text) == rational(f" {text}") == Fraction(text)


def test_text_by_hand():
    values = [Fraction(-1, 1024), Fraction(100), Fraction(201, 2), Fraction(1, 6), -INF]
    assert point_text(values) == "(-0.0009765625, 100, 100.5, 1/6, -inf)"
    assert printable("a\x1b[0m é") == r"a\x1b[0m é"


def test_long_numbers_ignore_the_digit_limit_and_the_decimal_context():
    value = Fraction(7**6000, 2**100)
    strict = decimal.Context(prec=3)
    for signal in strict.traps:
        strict.traps[signal] = True
    with decimal.localcontext(strict) as c:
        assert rational(fraction_text(value)) == rational(number_text(value)) == value
        assert not any(c.flags.values())
    assert len(shown(7**6000)) < 100


def test_integers_and_vectors():
    assert (integer("2.0", "k", 2, 2), point(iter(["1/2"]), dimension=1)) == (2, (Fraction(1, 2),))
    for value, words in [("1/2", "whole"), (1, "at least 2"), (4, "at most 3")]:
        with refused(words, "out-of-range"):
            integer(value, "k", 2, 3)
    for value in ["12", 12, {1, 2}, {1: 2}]:
        with refused("must be a sequence", kind=InputTypeError):
            items(value, "x")
    with refused("x has 1 coordinates, but must have 2", "dimension-mismatch"):
        point([1], "x", 2)
    with refused("x[1] is 'a'"):
        point([1, "a"], "x")


def test_errors_keep_their_code_across_processes():
    error = pickle.loads(pickle.dumps(InputError("why", "gap")))
    assert (str(error), error.code, InputError("why").code) == ("why", "gap", "bad-input")
    assert 'pip install ".[plot]"' in str(missing_extra("plot", "drawing"))


def test_draws_are_the_documented_hash():
    import hashlib

    blocks = [hashlib.sha256(b"7:why:%d" % i).hexdigest() for i in (1, 0)]
    draws = Draws(7, "why")
    assert draws.bits(12) + (draws.bits(500) << 12) == int("".join(blocks), 16)


def test_draws_are_even():
    draws = Draws(0)
    orders = [tuple(draws.shuffled("abc")) for _ in range(1200)]
    assert [150 < orders.count(order) < 250 for order in set(orders)] == [True] * 6
    assert {draws.between(-1, 1) for _ in range(50)} == {-1, 0, 1}
    assert {draws.choice("xy") for _ in range(50)} == {"x", "y"}
    assert 250 < sum(draws.chance(Fraction(1, 3)) for _ in range(900)) < 350
    with pytest.raises(ValueError, match="nothing"):
        draws.below(0)
