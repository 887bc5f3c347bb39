"""The two integrals of `kummer.py`, against mpmath's ₁F₁."""

from contextlib import suppress
from fractions import Fraction

import pytest

from partition_ref.exact.ball import TooWide
from partition_ref.exact.kummer import by_poisson, by_watson, kummer_pair, power_bits
from tests.john.reference import MP, holds, mpf, radius


def true_pair(p, a):
    """J and L, over √π."""
    ends = [(x, MP.mpf(p + 1) / 2) for x in (MP.mpf(0.5), MP.mpf(1.5))]
    return [MP.beta(x, y) * MP.hyp1f1(x, x + y, -mpf(a)) / MP.sqrt(MP.pi) for x, y in ends]


def balls(pair):
    return pair.first * pair.scale, pair.second * pair.scale


@pytest.mark.parametrize("p", [1, 2, 3, 10, 101, 5000])
@pytest.mark.parametrize("a", ["0", "1/300", "7/3", "40", "300", "1e9"])
def test_each_method_holds_at_any_length_and_precision(p, a):
    a = Fraction(a)
    ratio, truths = a.as_integer_ratio(), true_pair(p, a)
    for bits in (*range(2, 31), 120):
        found = [kummer_pair(p, ratio, bits)] + [by_poisson(p, ratio, bits) for _ in range(a < 999)]
        for terms in 1, 2, 3, 5, 12, 30:
            with suppress(TooWide):
                found.append(by_watson(p, ratio, terms, bits))
        for pair in found:
            assert all(map(holds, balls(pair), truths))
    for ball, truth in zip(balls(found[0]), truths, strict=True):
        assert radius(ball) < truth / 2**116


@pytest.mark.parametrize(("p", "terms"), [(1, 9), (6, 20), (101, 12)])
def test_the_remainder_is_that_of_the_notes(p, terms):
    kappa = MP.mpf(p - 1) / 2
    rate, r = 70 + kappa, MP.sqrt(terms / max(kappa, terms))
    stated = 2 * (terms + 1) * MP.exp(kappa * r * r / 2) * (terms / (MP.e * rate * r)) ** terms
    pair = by_watson(p, (70, 1), terms, 300)
    assert stated <= radius(pair.first) < 8 * stated
    assert radius(pair.second) >= stated * (2 * terms + 1) / (2 * rate)


@pytest.mark.parametrize(("p", "a", "terms"), [(1, 0, 1), (3, 9, 10), (41, 0, 11), (3, 9, 0)])
def test_too_many_terms_give_no_ball(p, a, terms):
    with pytest.raises(TooWide):
        by_watson(p, (a, 1), terms, 50)


@pytest.mark.parametrize("base", ["1/2", "2", "1", "7/9", "1e-30", "1001/1000"])
def test_a_power_is_bounded_by_a_power_of_two(base):
    base = Fraction(base)
    for exponent in 1, 2, 77, 5000:
        k = power_bits(*base.as_integer_ratio(), exponent)
        assert Fraction(2) ** (k - 2) < base**exponent <= Fraction(2) ** k
