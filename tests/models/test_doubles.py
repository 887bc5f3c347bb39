"""Sets of doubles against Python's sets, on a few keys and the two ends of the line."""

import math
from itertools import combinations
from random import Random

from partition_ref.models import doubles
from partition_ref.models.doubles import END, FIRST, NAN

EDGES = [FIRST, -2, 0, 1, 3, 4, NAN, END]
SETS = [edges for count in (0, 2, 4, 6) for edges in combinations(EDGES, count)]


def members(edges):
    """The cells between neighbouring edges, each by its first key."""
    assert list(edges) == sorted(set(edges))
    runs = list(zip(edges[::2], edges[1::2], strict=True))
    return {key for key in EDGES if any(start <= key < stop for start, stop in runs)}


def test_unions_intersections_and_complements():
    draw = Random(0)
    for one in SETS:
        assert members(doubles.complement(one)) == set(EDGES[:-1]) - members(one)
        for other in draw.sample(SETS, 12):
            assert members(doubles.union(one, other)) == members(one) | members(other)
            assert members(doubles.intersection(one, other)) == members(one) & members(other)


def test_the_nearest_member():
    runs = doubles.union(doubles.between(1.0, 2.0), doubles.between(6.0, 9.0))
    found = [doubles.nearest(runs, x) for x in (-5.0, 1.5, 3.0, 5.0, 20.0)]
    assert found == [1, 1.5, 2, 6, 9]
    assert math.isnan(doubles.nearest(doubles.ONLY_NAN, 1.0))


def test_the_key_of_both_zeros_gives_the_positive_one():
    assert repr(doubles.double_of(doubles.key_of(-0.0))) == "0.0"
