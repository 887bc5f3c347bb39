from bisect import bisect
from statistics import NormalDist

from partition_ref.exact.draws import Draws, normal_draw


def test_draws_follow_the_normal_law():
    draws, count = Draws(7), 20_000
    sample = sorted(float(normal_draw(draws)) for _ in range(count))
    for x in (k / 4 for k in range(-12, 13)):
        chance = NormalDist().cdf(x)
        spread = (count * chance * (1 - chance)) ** 0.5
        assert abs(bisect(sample, x) - count * chance) < 4 * spread


def test_a_draw_is_the_middle_of_a_cell():
    assert {normal_draw(Draws(seed)).denominator for seed in range(20)} == {2**65}
