"""Each allowance for a library's rounding is the one that note 19 derives, by hand."""

import math
import sys
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.models import doubles
from partition_ref.models.fork import Fork, first_failing
from partition_ref.models.links import Link
from tests.models.compare.test_compare import cast, cut, form

U = Fraction(1, 2**24)
LARGEST = sys.float_info.max


@pytest.mark.parametrize(("sums", "bits", "least"), [("float32", 24, 150), ("float64", 53, 1075)])
def test_the_rounding_of_a_sum(sums, bits, least):
    model = form(cut(0, 1, 3, -8), 5, base=[-7], scale=-2, base_error="1/1000", sums=sums)
    n, u, eta = 2 + 8, Fraction(1, 2**bits), Fraction(1, 2**least)
    expected = n * u / (1 - n * u) * (7 + 16 + 10) + 2 * (n * eta * 3 + Fraction(1, 1000))
    assert pr.import_model(model).rounding == expected


@pytest.mark.parametrize(
    ("name", "values", "allowances"),
    [
        ("identity", [-3, 1], [0.5, 1]),
        ("logistic", [1 / (1 + math.e**3), 1 / (1 + 1 / math.e)], [0.125 + 0.16, 0.25 + 0.16]),
        ("softmax", [1 / (1 + math.e**4), 1 / (1 + math.e**-4)], [0.5 + 0.16 + 0.02] * 2),
        (
            "exp",
            [math.e**-3, math.e],
            [math.e**-3 * (math.e**0.5 * 1.16 - 1), math.e * (math.e * 1.16 - 1)],
        ),
        ("signed square", [-9, 1], [3.5**2 * 1.16 - 9, 2**2 * 1.16 - 1]),
        ("step", [0, 1], [0, 1]),
    ],
)
def test_each_link_and_what_it_makes_of_an_error(name, values, allowances):
    link, raw = Link(name, Fraction(2)), [Fraction(-3, 2), Fraction(1, 2)]
    found = link.allowances(raw, [Fraction(1, 4), Fraction(1, 2)], Fraction(1, 100))
    assert list(map(float, link.of(raw))) == pytest.approx(values, rel=1e-12)
    assert list(map(float, found)) == pytest.approx(allowances, rel=1e-12)


def test_a_prediction_may_underflow_and_a_step_is_strict():
    (allowance,) = Link("exp").allowances([Fraction(-500)], [Fraction(0)], U)
    assert float(allowance) == 2.0**-126
    assert Link("step").of([Fraction(0)]) == [0]


@pytest.mark.parametrize(("steps", "differing"), [(7, ()), (9, (0,))])
def test_sums_differ_only_past_what_storing_both_explains(steps, differing):
    """The two sizes add up to about 2, so storing explains 2u, which is 8 steps of u/4."""
    a, b = form(1.0, leaves="float32"), form(1 + steps * float(U) / 4)
    assert pr.compare(a, b, data=[[0, 0]]).data.differing == differing


@pytest.mark.parametrize(("lead", "contenders"), [(Fraction(99, 100), [0, 1]), (1.01, [1])])
def test_a_class_must_lead_by_twice_the_error_and_the_width_of_a_tie(lead, contenders):
    margin = 2 * (2 * U) + 32 * U / 4
    given = {"base_error": U, "slope": 4, "link": "logistic", "sums": "float32"}
    model = pr.import_model(form(float(lead * margin), classes=[0, 1], **given))
    assert model.contenders(next(model.evaluate_keys([[0, 0]]))) == contenders


def test_one_against_all_ties_far_from_zero():
    model = form(cut(0, 1, (50, 60, 0), (5, 6, 0)), base=[0] * 3, link="logistic", classes=[*"abc"])
    model = pr.import_model(model)
    outcomes = model.evaluate_keys(model.keys([[0, 0], [2, 0]]))
    assert list(map(model.contenders, outcomes)) == [[0, 1], [1]]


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
        decision = Fork(0, relation, (threshold,), 1, 2, "left", numbers)
        split = decision.split()
        assert all(face.relation in ("<", "<=") for face in split.questions[0].faces)
        for key in range(max(edge - 2, doubles.FIRST), min(edge + 2, doubles.NAN)):
            x = doubles.double_of(key)
            value = held(x, numbers)
            is_left = value < threshold or (relation, value) == ("<=", threshold)
            assert (key < edge) == is_left, (threshold, x)
            assert math.isinf(x) or is_left == (split.region([x]) == 0), (threshold, x)


@pytest.mark.parametrize(("units", "is_same"), [(2.49, True), (2.51, False), (1.49, False)])
def test_a_subnormal_leaf_is_stored_to_half_the_least_float32(units, is_same):
    stored = form(cut(0, 1, 2 * 2.0**-149, 1), leaves="float32")
    assert bool(pr.compare(form(cut(0, 1, units * 2.0**-149, 1)), stored)) == is_same


@pytest.mark.parametrize(("units", "differing"), [(2.9, ()), (3.1, (0,))])
def test_each_tree_and_the_base_may_underflow(units, differing):
    a, b = form(0, 0, leaves="float32"), form(units * 2.0**-150)
    assert pr.compare(a, b, data=[[0, 0]]).data.differing == differing


@pytest.mark.parametrize(("changes", "is_same"), [({}, False), ({"leaves": "float32"}, True)])
def test_bases_that_are_stored_alike_must_be_equal(changes, is_same):
    assert bool(pr.compare(form(base=[1 + 2**-52]), form(base=[1], **changes))) == is_same


@pytest.mark.parametrize("relation", ["<", "<="])
@pytest.mark.parametrize("threshold", [-math.inf, 1.0, math.inf])
def test_nan_goes_to_the_stated_side_or_to_neither(relation, threshold):
    for missing in "left", "right", None:
        sides = Fork(0, relation, (threshold,), 1, 2, missing, "float64").sides()
        takes_nan = [doubles.holds(side, doubles.NAN) for side in sides]
        assert takes_nan == [missing == "left", missing == "right"]
        assert all(list(side) == sorted(set(side)) for side in sides)
