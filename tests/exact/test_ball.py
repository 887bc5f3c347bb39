"""Ball arithmetic at a few bits, where a missing unit of error shows."""

import operator
import random
from fractions import Fraction
from itertools import product

import pytest

from partition_ref.exact.ball import Ball, TooWide


def balls(count, seed):
    draw = random.Random(seed)
    for _ in range(count):
        size = 1 << draw.randint(1, 9)
        radius = draw.choice([0, 0, 1, draw.randint(0, size)])
        yield Ball(draw.randint(-size, size), radius, draw.randint(-8, 8), draw.randint(3, 11))


def holds(ball, value):
    low, high = ball.ends()
    return low <= value <= high


@pytest.fixture(params=["cut", "uncut"])
def either_way(request, monkeypatch):
    """Also run with no cutting to `bits`, whose own margin could hide a missing unit."""

    def uncut(self, *fields):
        self.mid, self.radius, self.exponent, self.bits = fields

    if request.param == "uncut":
        monkeypatch.setattr(Ball, "__init__", uncut)


def test_cutting_to_few_bits_keeps_both_ends():
    for mid, radius in product(range(-40, 41), range(20)):
        short = Ball(mid, radius, 0, 3)
        middle, spread = Ball(mid, radius, 0, 10).fixed(2)
        for end in (mid - radius, mid + radius):
            assert holds(short, end)
            assert abs(end - 4 * middle) <= 4 * spread
    assert Ball(5, 1, 2, 8).fixed(0) == (20, 4)


def test_rationals_are_enclosed_tightly():
    for top, bottom in product(range(-30, 31), range(1, 20)):
        value = Fraction(top, bottom)
        low, high = Ball.of(value, 8).ends()
        assert low <= value <= high <= low + abs(value) / 16
    assert Ball.of(Fraction(3, 4), 8).ends() == (Fraction(3, 4), Fraction(3, 4))


@pytest.mark.parametrize("step", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_results_hold_every_corner(step, either_way):
    for x, y in zip(balls(1500, 1), balls(1500, 2), strict=True):
        if step is operator.truediv and not y.sign:
            with pytest.raises(TooWide):
                x / y
            continue
        assert all(holds(step(x, y), step(a, b)) for a, b in product(x.ends(), y.ends()))
        for number in (-3, Fraction(5, 7)):
            assert all(holds(step(x, number), step(a, number)) for a in x.ends())
            assert all(holds(step(number, y), step(number, b)) for b in y.ends())


def test_roots_powers_sizes_and_widening(either_way):
    for x, y in zip(balls(3000, 3), balls(3000, 4), strict=True):
        for end in x.ends():
            assert abs(end) < Fraction(2) ** x.magnitude
            assert holds(abs(x), abs(end))
            assert holds(x**3, end**3)
            assert holds(x.scaled(-3), end / 8)
            assert all(holds(x.widened(y), end + s * e) for e in y.ends() for s in (-1, 1))
            if x.sign > 0:
                low, high = x.sqrt().ends()
                assert max(0, low) ** 2 <= end <= high**2
        assert x.sign == (x.ends()[0] > 0) - (x.ends()[1] < 0)
    with pytest.raises(TooWide):
        Ball(1, 1, 0, 8).sqrt()


def test_far_apart_sizes_add_without_long_shifts():
    total = Ball(1, 0, 0, 30) + Ball(1, 0, -(10**30), 30)
    assert total.ends()[0] < 1 < total.ends()[1] < 1 + Fraction(1, 2**26)
