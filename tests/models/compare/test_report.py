"""What a comparison reports, and what a model says of itself, in cases done by hand."""

import math
from dataclasses import replace

import pytest

import partition_ref as pr
from partition_ref.models import doubles
from partition_ref.models.domain import Domain
from partition_ref.models.fork import Fork
from partition_ref.models.precision import Precision, float_from
from partition_ref.models.readers.tree_builder import TreeBuilder
from tests.helpers import refused
from tests.models.compare.test_compare import STUMP, cut, form

TWO = {"classes": ["no", "yes"]}


def test_a_pass_in_full():
    result = pr.compare(form(STUMP), form(STUMP, 0))
    # Nine roundings of 2⁻⁵³ on a size of 20 make 1.998e-14.
    assert str(result).splitlines() == [
        "PASS: the models are the same function.",
        "a: JSON, 1 trees. b: JSON, 2 trees.",
        "Compared on all doubles, with NaN.",
        "a was not run: it is in the JSON form. b was not run: it is in the JSON form.",
        "The exact raw outputs differ by at most 0. The libraries' own rounding adds at most "
        "2.00E-14 in a and 2.00E-14 in b. The tolerance is 0.0100.",
    ]
    assert (result.data, result.only_on, result.witnesses) == (None, None, ())


@pytest.mark.parametrize(
    ("changes", "options", "scope"),
    [
        ({}, {"missing": False}, "all doubles, without NaN"),
        ({"missing": False}, {}, "all doubles, without NaN, which one refuses"),
        ({"missing": [True, False]}, {}, "all doubles, with NaN where both take it"),
        ({}, {"numbers": "float32"}, "all float32 values, with NaN"),
        ({}, {"ranges": {1: (0, None)}}, "all doubles in the stated ranges, with NaN"),
        (
            {"largest": 9},
            {},
            "all doubles of a size that both take (at most 9 in some columns), with NaN",
        ),
        ({"codes": [["x"]]}, {}, "all doubles, with NaN, categories as codes"),
    ],
)
def test_the_scope(changes, options, scope):
    plain, changed = form(STUMP), form(STUMP, **changes)
    assert pr.compare(plain, changed, **options).scope == scope
    assert pr.compare(changed, plain, **options).scope == scope


@pytest.mark.parametrize(
    ("a", "b", "line"),
    [
        (TWO, {}, "Only a predicts classes, so they are not compared."),
        ({}, TWO, "Only b predicts classes, so they are not compared."),
        (
            TWO,
            {"classes": [0, 1], "has_labels": False},
            "b only numbers its classes. They are taken to be ['no', 'yes'].",
        ),
        (
            {"classes": [0, 1], "has_labels": False},
            TWO,
            "a only numbers its classes. They are taken to be ['no', 'yes'].",
        ),
        # The two roundings, and 32 · 2⁻⁵³ for a tie, make 4.352e-14.
        (
            TWO,
            TWO,
            "The predicted class can change only where a's raw output is within 4.36E-14 of 0.",
        ),
        (
            TWO,
            TWO | {"cutoff": 15},
            "The predicted class can change even where the raw outputs agree. "
            "It does at a row below.",
        ),
        (
            TWO | {"cutoff": 12},
            TWO | {"cutoff": 15},
            "The predicted class can change even where the raw outputs agree. "
            "No such row was found.",
        ),
    ],
)
def test_what_is_said_of_the_classes(a, b, line):
    assert str(pr.compare(form(STUMP, **a), form(STUMP, **b))).split("\n\n")[0].endswith(line)


@pytest.mark.parametrize(("link", "is_warned"), [("logistic", True), ("softmax", False)])
def test_only_separate_probabilities_can_tie_far_from_zero(link, is_warned):
    model = form((1, 2, 3), base=[0] * 3, link=link, classes=[*"abc"])
    assert ("round alike" in str(pr.compare(model, model))) == is_warned


def test_a_witness_in_full():
    a, b = (form(cut(0, 1, leaf, 20), **TWO) for leaf in (0.5, -2))
    assert str(pr.compare(a, b)).splitlines()[-3:] == [
        "  raw: a gives 0.50000000000000000, and b gives -2.0000000000000000",
        "  class: a says 'yes', and b 'no'",
        "  cause: the leaves have different values: a's tree 0, leaf 1 and b's tree 0, leaf 1",
    ]
    vectors = pr.compare(form((0, 1), base=[0, 0]), form((0, 0), base=[0, 0]))
    assert "a gives [0, 1.0000000000000000], and b gives [0, 0]" in str(vectors)


def test_the_worst_three_witnesses_are_shown_and_the_worst_of_each_further_kind():
    result = pr.compare(form(STUMP), form(cut(0, 1, 10, 30)))
    kinds = ["leaf", "leaf", "leaf", "leaf", "nan", "nan"]
    witnesses = [replace(result.witnesses[0], kind=x, cause=str(i)) for i, x in enumerate(kinds)]
    lines = str(replace(result, witnesses=tuple(witnesses))).splitlines()
    assert [line[-1] for line in lines if line.startswith("  cause")] == ["0", "1", "2", "4"]


def test_the_rows_of_the_data_are_counted():
    a, b = (form(cut(0, 1, 0, cut(0, 2, x, 5)), **TWO) for x in (1, -1))
    result = pr.compare(a, b, data=[[0, 0], [2, 0], [3, 0], [3, 9]], ranges={1: (None, 5)})
    assert result.data == (4, (1,), (1,), (0,), 1, False)
    assert (
        "Of the data's 4 rows, 1 get different outputs, and 1 a different class. In 1, the class "
        "rests on a tie. 1 are outside what was compared.\n"
    ) in str(result)


def test_data_are_cast_when_only_float32_is_compared():
    a, b, data = form(STUMP), form(cut(0, 1, 10, 20, "<")), [[1 + 2**-40, 0]]
    assert pr.compare(a, b, data=data).data.differing == ()
    assert pr.compare(a, b, data=data, numbers="float32").data.differing == (0,)


def test_trees_that_only_the_narrower_domain_can_pair():
    """No ordinary row tells the two trees apart, and NaN hides which goes with which."""
    ones, others = (
        [cut(0, 1e35 * i, 0, 1, missing=side) for i in order]
        for side, order in (("left", (1, 2)), ("right", (2, 1)))
    )
    assert pr.compare(form(*ones, 7), form(7, *others)).only_on == "nan"


def test_a_range_without_a_float32_excuses_no_double():
    result = pr.compare(form(STUMP), form(cut(0, 1, 11, 20)), ranges={0: (0.1, 0.1)})
    assert (result.same, result.only_on) == (False, None)


@pytest.mark.parametrize("column", [-1, 2])
def test_a_range_is_of_one_of_the_columns(column):
    with refused("the column of a range"):
        pr.compare(form(STUMP), form(STUMP), ranges={column: (0, 1)})


def test_the_nodes_of_a_models_tree():
    model = pr.import_model(form(cut(0, 1, 10, cut(1, 2, 20, 30))))
    (tree,) = model.trees
    assert [(x.index, x.parent, x.region, x.depth, x.children, x.value) for x in tree.nodes] == [
        (0, None, 0, 0, (1, 2), ()),
        (1, 0, 0, 1, (), (10,)),
        (2, 0, 1, 1, (3, 4), ()),
        (3, 2, 0, 2, (), (20,)),
        (4, 2, 1, 2, (), (30,)),
    ]
    assert (tree.precision.numbers, hasattr(tree, "branches")) == ("float64", False)
    assert repr(model) == "<Model from JSON: 1 trees, 2 columns, 1 outputs>"


def test_a_tree_adds_to_the_outputs_from_its_own_on():
    document = form((1, 2), base=[0, 0, 0])
    document["trees"][0]["output"] = 1
    assert pr.import_model(document).raw([[0, 0]]) == [(0, 1, 2)]
    for output in -1, 2:
        document["trees"][0]["output"] = output
        with refused("the leaves of tree 0 do not fit 3 outputs"):
            pr.import_model(document)
    with refused("1 names do not fit 2 columns"):
        replace(pr.import_model(form(1)), names=("u",))


def test_a_booster_in_a_classifier():
    def classifier(**given):
        return pr.import_model(form(**given)).as_classifier(["no", "yes"])

    assert (classifier().cutoff, classifier(link="logistic").cutoff) == (0.5, 0)
    assert (classifier().classes, classifier(base=[0, 0]).classes) == (("no", "yes"), ())
    with refused("a classifier whose link is exp", "unsupported-model"):
        classifier(link="exp")


def test_a_number_is_read_as_the_float_that_it_names():
    assert (float_from("-inf", "x"), float_from("1e39", "x")) == (-math.inf, 1e39)
    with refused("the leaf is '1e39', which is too large for a float32"):
        float_from("1e39", "the leaf", "float32")


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (form(1), form(1, link="exp"), "a's link is identity, and b's is exp"),
        (form(1, base=[2]), form(1, base=[3]), "a starts from 2.0, b from 3.0"),
        (form(1), form(1, 2), "b's tree 1 has no partner in the other model"),
        (
            form(1, **TWO),
            form(1, classes=["yes", "no"]),
            "a's classes are ['no', 'yes'], and b's are ['yes', 'no']",
        ),
        (
            form(1, **TWO),
            form(1, cutoff=2, **TWO),
            "a changes class at the raw output 0, and b at 2",
        ),
        (
            form(STUMP),
            form(cut(0, 1, 10, 20, missing="right", numbers="float32")),
            "NaN goes different ways. At x0 = nan, a's tree 0, node 0 takes x0 <= 1.0 as True, "
            "and b's tree 0, node 0 takes float32(x0) <= 1.0 as False",
        ),
    ],
)
def test_a_cause_in_full(a, b, cause):
    assert cause in [witness.cause for witness in pr.compare(a, b).witnesses]


def test_the_worst_witness_comes_first():
    result = pr.compare(form(STUMP), form(cut(0, 1, 11, 25)))
    assert [witness.gap for witness in result.witnesses] == [5, 1]


def test_a_range_may_name_a_column_as_either_model_does():
    named, plain = form(STUMP, features=["u", "v"]), form(cut(0, 1, 10, 30))
    assert pr.compare(plain, named, ranges={"u": (None, 1)})
    assert pr.compare(form(STUMP), plain, ranges={"x0": (None, 1)})


def test_names_match_but_for_underscores_unless_they_change_places():
    a, b = (form(STUMP, features=names) for names in (["u v", "u_v"], ["u_v", "u v"]))
    assert pr.compare(form(STUMP, features=["u v", "w"]), form(STUMP, features=["u_v", "w"]))
    with refused("do not take the same rows"):
        pr.compare(a, b)


def test_a_near_tie_in_one_model_is_counted():
    assert pr.compare(form(0, **TWO), form(1, **TWO), data=[[0, 0]]).data.nearly_tied == (0,)


def test_rows_that_only_the_link_tells_apart_are_counted():
    a, b = form(cut(0, 1, 1, 2)), form(cut(0, 1, 1, 2), link="signed square")
    assert pr.compare(a, b, data=[[0, 0], [2, 0]]).data.differing == (1,)


@pytest.mark.parametrize(("start", "end"), [(9.0, 2), (1.1, 1.1), (math.nan, 1)])
def test_a_row_is_moved_no_further_than_into_its_region(start, end):
    domain = Domain(((doubles.FIRST, doubles.END),) * 2)
    assert domain.moved_into([start, 7.0], {0: doubles.between(1.0, 2.0)}) == [end, 7]


def test_a_tolerance_reaches_upward():
    assert Precision("float64", feature_tolerance=0.25).reach(1.0) == 1.25


def test_each_model_has_its_own_rounding_and_a_lone_tree_is_of_another_shape():
    result = pr.compare(form(20), form(20, 10))
    # Ten roundings of 2⁻⁵³ on a size of 30 make 3.331e-14.
    assert "adds at most 2.00E-14 in a and 3.34E-14 in b" in str(result)
    assert result.witnesses[0].kind == "shape"


def test_a_domain_of_float32_stays_so_without_nan():
    assert Domain(((doubles.FIRST, doubles.END),)).on_singles().without_nan().singles


def test_a_tree_asks_only_about_the_models_columns():
    with refused("asks about column 2 of 2"):
        TreeBuilder(2).add(lambda _: Fork(2, "<", (0.0,), 1, 2, "left", "float64"))
