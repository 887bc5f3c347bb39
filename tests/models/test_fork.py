"""Where a split sends the doubles at the ends of each format, and NaN."""

import math
import sys

import pytest

from partition_ref.models import doubles
from partition_ref.models.fork import Fork, first_failing
from tests.models.compare.test_compare import cast

LARGEST = sys.float_info.max
SIZES = [5e-324, 2.0**-150, 2.0**-149, 2.0**-127, 2.0**-126, 2.0**-125, 2.0**127, 2.0**128, LARGEST]
THRESHOLDS = [
    sign * near
    for size in (*SIZES, 1.5 * 2.0**-127, 2.0**128 - 2.0**104, 2.0**128 - 2.0**103)
    for near in (math.nextafter(size, 0), size, math.nextafter(size, math.inf))
    for sign in (-1, 1)
]


def held(x, numbers):
    if numbers == "float64":
        return x
    return math.copysign(math.inf, x) if abs(x) >= 2.0**128 - 2.0**103 else cast(x)


@pytest.mark.parametrize("numbers", ["float32", "float64"])
@pytest.mark.parametrize("relation", ["<", "<="])
def test_faces_at_the_ends_of_each_format(numbers, relation):
    for threshold in THRESHOLDS:
        edge = first_failing(relation, threshold, numbers)
        fork = Fork(0, relation, (threshold,), 1, 2, "left", numbers)
        split = fork.split()
        assert all(face.relation in ("<", "<=") for face in split.questions[0].faces)
        for key in range(max(edge - 2, doubles.FIRST), min(edge + 2, doubles.NAN)):
            x = doubles.double_of(key)
            value = held(x, numbers)
            is_left = value < threshold or (relation, value) == ("<=", threshold)
            assert (key < edge) == is_left, (threshold, x)
            assert math.isinf(x) or is_left == (split.region([x]) == 0), (threshold, x)


@pytest.mark.parametrize("relation", ["<", "<="])
@pytest.mark.parametrize("threshold", [-math.inf, 1.0, math.inf])
def test_nan_goes_to_the_stated_side_or_to_neither(relation, threshold):
    for missing in "left", "right", None:
        sides = Fork(0, relation, (threshold,), 1, 2, missing, "float64").sides()
        takes_nan = [doubles.holds(side, doubles.NAN) for side in sides]
        assert takes_nan == [missing == "left", missing == "right"]
        assert all(list(side) == sorted(set(side)) for side in sides)
