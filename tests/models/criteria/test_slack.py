"""A scan's rivals hold every cut whose gain is within the slack of a given cut's."""

from fractions import Fraction
from math import log
from random import Random

import pytest

from partition_ref import aid, squared_error
from partition_ref.data.columns import Column
from partition_ref.exact.real import Real
from partition_ref.models.criteria.cart import CRITERIA, numeric_responses
from partition_ref.models.criteria.lanes import Lanes, levels_of
from partition_ref.models.criteria.responses import Responses


def lanes_of(responses):
    """One axis, on which the rows are in their order."""
    rows = list(range(len(responses.weights)))
    levels = [levels_of(Column(rows))]
    return Lanes(responses.part(rows), levels, [0], rows, gappy={0})


@pytest.mark.parametrize("unit", [Fraction(1, 100), 100])
@pytest.mark.parametrize("name", ["gini", "entropy", "squared_error", "absolute_error", "poisson"])
def test_no_cut_within_the_slack_is_screened_out(name, unit):
    draw, criterion = Random(f"{name} {unit}"), CRITERIA[name]
    weights = [draw.randint(1, 3) for _ in range(12)]
    outputs = [[1 + row // 6 + draw.randint(0, 1) for row in range(12)] for _ in range(3)]
    if criterion.has_classes:
        responses = Responses(weights, outputs, True)
    else:
        responses = numeric_responses(criterion, weights, [[y * unit for y in x] for x in outputs])
    scan = criterion.scan(lanes_of(responses))
    gains = [float(Real(scan.gain(position).number)) for position in range(11)]
    best = gains.index(max(gains))
    assert len(scan.rivals(best)) < 11
    for position, gain in enumerate(gains):
        assert position in scan.rivals(best, Fraction((gains[best] - gain) * 1.001))


def test_the_screen_in_arrays_keeps_them_too():
    arrays = pytest.importorskip("partition_ref.models.criteria.arrays")
    criterion = CRITERIA["squared_error"]
    responses = numeric_responses(criterion, [1] * 9, [[1, 2, 1, 3, 7, 8, 6, 9, 9]])
    exact = criterion.scan(lanes := lanes_of(responses))
    scan, gains = arrays.Screen(responses, criterion).scan(lanes), map(exact.gain, range(8))
    assert scan.rivals(3) == [3]
    for position, gain in enumerate(gains):
        assert position in scan.rivals(3, exact.gain(3).number - gain.number)


def test_the_margins_are_twenty_times_the_bounds_of_lemma_18_10():
    weights, outputs, u = [2, 3, 5], [[1, 2, 2], [4, 1, 1]], 2.0**-53
    entropy = CRITERIA["entropy"].scan(lanes_of(Responses(weights, outputs, True)))
    poisson = CRITERIA["poisson"].scan(lanes_of(Responses(weights, outputs, False)))
    assert 20 <= entropy._margin / (2 * (6 + 4 + 40) * u * log(10)) < 200
    assert 20 <= poisson._margin / ((2 + 13) * u * (log(18 + 16) + log(10))) < 200


def test_the_last_of_many_cuts_may_be_the_best():
    (cut,) = aid([[x] for x in range(400)], "F" * 399 + "G").cuts
    assert cut.last_left == 398


@pytest.mark.parametrize("high", ["2e200", 2 * 10**200])
def test_responses_as_text_and_past_the_square_of_any_double(high):
    assert squared_error([[0], [1], [2], [3]], [0, 0, high, high]).score == 10**400
