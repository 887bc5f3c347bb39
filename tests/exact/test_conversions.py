"""A Real never passes through a float unasked: each way out is proved, or is an error."""

import copy
import math
import operator
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.functions import exp, log, pi, sqrt
from partition_ref.exact.real import Real
from tests.exact.test_real import disguised, fractions

TINY = exp(-100)  # 3.720075976…e-44
BELOW_ONE = 1 - TINY
WHOLE = (math.floor, math.ceil, math.trunc, int, round)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (BELOW_ONE, [0, 1, 0, 0, 1]),
        (-BELOW_ONE, [-1, 0, 0, 0, -1]),
        (1 + TINY, [1, 2, 1, 1, 1]),
        (TINY + "1/2", [0, 1, 0, 0, 1]),
        (-exp(-(10**9)), [-1, 0, 0, 0, 0]),
        (Real("5/2"), [2, 3, 2, 2, 2]),
        (Real(10**17 + 1), [10**17 + 1] * 5),
        (10**400 - TINY, [10**400 - 1, 10**400, 10**400 - 1, 10**400 - 1, 10**400]),
    ],
    ids=range(8),
)
def test_whole_numbers(value, expected):
    results = [way(value) for way in WHOLE]
    assert results == expected
    assert {type(result) for result in results} == {int}


def test_a_hidden_whole_number_is_not_guessed():
    with pytest.raises(WorkLimitError):
        math.floor(disguised("1/3") * 3)


@given(fractions, fractions.filter(bool), st.integers(-4, 6))
def test_division_and_rounding_agree_with_fractions(x, y, places):
    for step in (operator.floordiv, operator.mod, divmod):
        assert step(Real(x), y) == step(x, Real(y)) == step(x, y)
    assert round(Real(x), places) == round(x, places)
    beside = x + Fraction(1, 3 * 10**30)
    assert round(disguised(beside), places) == round(beside, places)
    assert disguised(beside) // y == beside // y


def test_remainders_and_places():
    assert (BELOW_ONE // 1, 1 // BELOW_ONE, pi() % pi()) == (0, 1, 0)
    assert (1 % BELOW_ONE).decimal(4) == Decimal("3.720e-44")
    assert repr(round(pi(), 4)) == "Decimal('3.1416')"
    assert [round(pi(), -2), round(100 * pi(), -2), round(TINY, -9)] == [0, 300, 0]
    with pytest.raises(ZeroDivisionError):
        pi() // 0


def test_a_real_of_a_real_is_itself():
    assert Real(BELOW_ONE) is BELOW_ONE
    assert copy.copy(sqrt(2)) == copy.deepcopy(sqrt(2)) == sqrt(2)


specs = st.tuples(
    st.sampled_from(["", "<", ">", "^", "=", "*<", "*^", "*=", "0=", "0>", ",>", ",="]),
    st.sampled_from(["", "+", "-", " "]),
    st.sampled_from(["", "1", "9", "14", "014", "015", "30"]),
    st.sampled_from(["", ",", "_"]),
    st.sampled_from(["", ".0", ".1", ".3", ".20"]),
    st.sampled_from("eEfFgG"),
).map("".join)


@settings(max_examples=1000)
@given(st.one_of(st.floats(-1e25, 1e25), st.sampled_from([0.5, 2.5, 999.9996, 1e-4, 9e-5])), specs)
def test_formats_are_those_of_a_float(x, spec):
    # A float is rounded correctly too. But it keeps the sign of a zero, and a Real has none.
    if x < 0 and spec[-1] in "fF" and abs(x) <= 0.5:
        x = -x
    assert format(Real(x), spec) == format(x + 0.0, spec)


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (BELOW_ONE, ".46f", "0." + "9" * 43 + "628"),
        (TINY + "0.125", ".2f", "0.13"),
        (Real("0.125"), ".2f", "0.12"),
        (Real("2.675"), ".2f", "2.68"),
        (Real(10**17 + 1), ",.0f", "100,000,000,000,000,001"),
        (exp(-1000), ".3e", "5.076e-435"),
        (exp(-1000), ".3", "5.08e-435"),
        (TINY + "0.00125", "+8.2%", "  +0.13%"),
        (Real(0), "%", "0.000000%"),
        (Real("1/3"), "", "1/3"),
        (Real("1/3"), "5", "  1/3"),
        (Real("1/3"), ".<5", "1/3.."),
    ],
)
def test_formats_past_a_float(value, spec, text):
    assert format(value, spec) == text


@pytest.mark.parametrize("spec", ["d", "x", "n", "#g", ".f", ".10001f"])
def test_other_formats_are_refused(spec):
    with pytest.raises(InputError):
        format(pi(), spec)


def check_both_orders(one):
    assert [bool(one > BELOW_ONE), bool(one <= BELOW_ONE)] == [True, False]
    assert [bool(BELOW_ONE.__lt__(one)), bool(BELOW_ONE.__eq__(one))] == [True, False]
    gap = Decimal("3.720e-44")
    assert (one - BELOW_ONE).decimal(4) == -(BELOW_ONE - one).decimal(4) == gap
    assert (one / BELOW_ONE - 1).decimal(4) == (one * TINY).decimal(4) == gap
    assert (one % BELOW_ONE).decimal(4) == gap
    assert (one + Real(10**17)).exact == 10**17 + 1


@pytest.mark.parametrize(
    "kind", [int, float, Fraction, Decimal, sympy.Integer, sympy.Float, mpmath.mpf]
)
def test_other_numbers_in_both_orders(kind):
    check_both_orders(kind(1))


def test_numpy():
    numpy = pytest.importorskip("numpy")
    for kind in (numpy.float64, numpy.float32, numpy.int64, numpy.longdouble):
        check_both_orders(kind(1))
    ones = numpy.ones(2)
    assert (ones > BELOW_ONE).all()
    assert not (ones == BELOW_ONE).any()
    assert (ones - BELOW_ONE)[0].decimal(2) == Decimal("3.7e-44")
    assert (numpy.floor(BELOW_ONE), numpy.int64(Real(10**17 + 1))) == (0, 10**17 + 1)


@pytest.mark.parametrize("value", [BELOW_ONE, Real(10**17 + 1)], ids=["enclosed", "exact"])
def test_what_would_round_is_refused(value):
    for way in (sympy.sympify, sympy.floor, lambda x: sympy.N(x, 60), lambda x: sympy.Max(x, 1)):
        with pytest.raises(sympy.SympifyError, match=r"\.mpf\(digits\)"):
            way(value)
    for way in (mpmath.mpf, mpmath.floor, Decimal, Fraction, lambda x: sympy.pi * x):
        with pytest.raises(TypeError):
            way(value)


def test_a_number_that_cannot_be_read_is_not_called_unequal():
    pairs = [(pi(), sympy.pi), (Real(1), 1 + 0j), (exp(10**6 * log(10)), Decimal("1e1000000"))]
    for ours, theirs in pairs:
        with pytest.raises(InputError):
            operator.eq(ours, theirs)
    assert pi() != math.nan
