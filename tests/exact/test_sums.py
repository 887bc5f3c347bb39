"""Infinite sums, and the choice of a method."""

from fractions import Fraction
from math import factorial
from types import SimpleNamespace

import pytest

from partition_ref.errors import WorkLimitError
from partition_ref.exact import sums
from partition_ref.exact.ball import TooWide
from partition_ref.exact.functions import exp
from partition_ref.exact.hypergeometric import Hypergeometric
from partition_ref.exact.planning import cheapest, least_enough
from partition_ref.exact.real import Real
from partition_ref.exact.sums import geometric_tail, infinite_sum
from tests.john.reference import MP, agrees, holds, mpf


@pytest.mark.parametrize("x", [-60, 1, 60])
def test_terms_that_grow_first_or_cancel(x):
    def term(k):
        return Real(Fraction(x**k, factorial(k)))

    total = infinite_sum(term, lambda n: geometric_tail(abs(term(n)), Real(abs(x)) / (n + 1)))
    assert agrees(total, MP.exp(x))


def test_small_terms_do_not_end_a_sum_before_its_bound_does():
    total = infinite_sum(lambda k: Real(k in (0, 500)), lambda n: Real(n <= 500))
    assert total.decimal(5) == 2


def test_what_is_left_out_is_paid_for():
    tail = Real(Fraction(1, 2**30))
    low, high = infinite_sum(lambda k: Real(k == 0), lambda n: tail).ball(30).ends()
    assert low <= 1 - tail < 1 + tail <= high
    # A thousand terms, each too small to be seen.
    tiny = Fraction(1, 2**41)
    total = infinite_sum(
        lambda k: Real(tiny * (k <= 1000) if k else 1), lambda n: Real(1000 * tiny)
    )
    assert holds(total.ball(31), 1 + 1000 * tiny)


def test_a_sum_that_is_too_long_is_refused(monkeypatch):
    with pytest.raises(WorkLimitError, match="over 30,000 terms"):
        Hypergeometric(((1, 1),), Real(10**6)).total().decimal(5)
    monkeypatch.setattr(sums, "MAX_SERIES_TERMS", 50)
    with pytest.raises(WorkLimitError, match="terms"):
        infinite_sum(lambda k: Real(1) / (k + 1) ** 2, lambda n: Real(1) / n).decimal(5)


def test_a_geometric_tail_needs_a_ratio_proved_below_1():
    assert geometric_tail(Real(3), Real("1/4")) == 4
    for ratio in (Real(1), Real(2), exp(1) * exp(-1)):
        assert geometric_tail(Real(3), ratio) is None


@pytest.mark.parametrize("pairs", [((1, 3), (5, 8)), ((40, 1),), ((7, 2), (1, 9)), ((2, 2),)])
@pytest.mark.parametrize("x", ["1/10", "3/2", -5, 5])
def test_a_hypergeometric_series_cut_short(pairs, x):
    tops, bottoms = ([MP.mpf(n) / 2 for n in side] for side in zip(*pairs, strict=True))
    series, truth = Hypergeometric(pairs, Real(x)), MP.hyper(tops, bottoms, mpf(x))
    answered = 0
    for terms in range(25):
        for bits in (8, 150):
            try:
                ball = series.enclose(terms, bits)
            except TooWide:
                continue
            answered += 1
            assert holds(ball, truth)
    assert answered > 20
    assert agrees(series.total(), truth)


def test_a_hypergeometric_series_outside_its_proof():
    for pairs, terms in ((((2, 2),), 8), (((-41, 2),), 30)):
        with pytest.raises(TooWide):
            Hypergeometric(pairs, Real(10)).enclose(terms, 50)


def test_planning():
    assert least_enough(lambda n: n >= 17, 1) == 17
    assert 1000 <= least_enough(lambda n: n >= 1000, 1) <= 1032
    assert least_enough(lambda n: n >= 1000, 1, 999) is None
    dear, fair, cheap, free = (SimpleNamespace(cost=cost) for cost in (9000, 2000, 100, 0))
    assert cheapest([dear, None, fair, dear]) is fair
    assert cheapest([dear, cheap, free]) is cheap
    assert cheapest([None]) is None
