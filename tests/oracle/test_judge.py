import math
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref import testing
from partition_ref.exact.functions import exp, sqrt
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.operation import Copied
from partition_ref.oracle.operations.trees import tree_fault
from tests.helpers import basic, box, refused

ROOT = math.sqrt(2)  # 0.435 of a unit above the true value.


@pytest.mark.parametrize(
    ("level", "true", "passes", "fails"),
    [
        (Level(), sqrt(2), ROOT, math.nextafter(ROOT, 0)),
        (Level(), sqrt(2), "1.41421356237309505", "1.414213562373095"),
        (Level(ulps=1), sqrt(2), math.nextafter(ROOT, 0), math.nextafter(ROOT, 2)),
        (Level(ulps=2), pr.Real(1), 1 + 2**-51, 1 + 3 * 2**-52),
        (Level(digits=3), -sqrt(2), "-1.405", "-1.404"),
        (Level(digits=2), pr.Real("0.999"), "1.009", "1.0091"),
        (Level(digits=60), sqrt(2), sqrt(2).decimal(60), sqrt(2).decimal(58)),
        (Level(digits=3), pr.Real(0), 0.0, 1e-300),
        (Level(digits=3), exp(-1000), 0.0, "0"),
    ],
)
def test_levels(level, true, passes, fails):
    assert Standard(level).compare(passes, true).fault is None
    assert str(level) in Standard(level).compare(fails, true).fault


@pytest.mark.parametrize(
    ("level", "true", "passes", "fails"),
    [
        (Level(), sqrt(2), "1.4142135", "1.4142137"),
        (Level(), pr.Real(2**24 + 1), 2**24, 2**24 + 2),  # A tie goes to the even one.
        (Level(), 1 + 2**-24 + exp(-200), 1 + 2**-23, 1),  # Its nearest double is a tie.
        (Level(ulps=2), pr.Real(1), 1 + 2**-22, 1 + 3 * 2**-23),
        (Level(digits=3), exp(-110), 0, 2**-149),
    ],
)
def test_levels_in_singles(level, true, passes, fails):
    standard = Standard(level, numbers="float32")
    assert standard.compare(passes, true).fault is None
    assert str(level) in standard.compare(fails, true).fault


def test_a_threshold_is_read_as_the_ports_own_float():
    tenth = Copied(Fraction(13421773, 2**27))
    assert Standard(numbers="float32").compare("0.1", tenth).fault is None
    assert Standard(numbers="float64").compare("0.1", tenth).fault


@pytest.mark.parametrize("given", [float("nan"), "NaN", "inf", None, True, [1], "one"])
def test_what_is_no_number_fails(given):
    assert "not a finite number" in Standard(Level(ulps=2**53)).compare(given, Fraction(1)).fault


def test_rationals_are_exact_unless_the_port_is_in_doubles():
    third = "0.3333333333333333"
    assert Standard(Level(digits=3)).compare(third, Fraction(1, 3)).fault.endswith("not 1/3")
    assert Standard(numbers="float64").compare(third, Fraction(1, 3)) == (None, Fraction(1, 3))
    with refused("not both"):
        Level(1, 1)


def test_structure_is_compared_by_kind():
    def fault(given, right):
        return Standard().compare(given, right).fault

    assert fault(["b", "a"], frozenset("ab")) is fault({"a": (1,), "extra": 0}, {"a": [1]}) is None
    assert fault(["a", "a"], frozenset("a")) == 'output is ["a", "a"], not ["a"]'
    assert (fault(1, True), fault(False, 0)) == ("output is 1, not true", "output is false, not 0")
    assert fault({"a": [1]}, {"a": [1, 2]}) == "output.a has 1 entries, not 2"
    assert fault({}, {"a": 1}).startswith("output lacks 'a'")
    assert (fault(None, {}), fault("", [])) == (
        "output is null, not an object",
        'output is "", not a list',
    )


def test_errors_and_ties():
    illegal = testing.case_of("john_error", p=0, n1=1, n2=1, distance=1.5)
    testing.assert_answer(illegal, error="out-of-range")
    with pytest.raises(AssertionError, match="got an answer, not the error 'out-of-range'"):
        testing.assert_answer(illegal, 0.5)
    tied = testing.case_of("split_aid", points=[[0, 1], [1, 0]], labels=["F", "G"])
    for axis in 0, 1:
        testing.assert_answer(tied, {"score": 0.5, "axis": axis, "last_left": 0, "first_right": 1})
    with pytest.raises(AssertionError, match=r"output.last_left is 0.5, not 0\n  input"):
        testing.assert_answer(tied, {"score": 0.5, "axis": 0, "last_left": 0.5, "first_right": 1})
    with pytest.raises(AssertionError, match="got the error 'gap', not an answer"):
        testing.assert_answer(tied, error="gap")
    assert "neither" in Standard().judge(tied, {}).fault
    with refused("takes the keys box, point"):
        testing.case_of("membership", box=basic("[0,1]"))


def cut(axis, threshold=0):
    return {"relation": "<=", "planes": [{"axis": axis, "threshold": threshold}]}


F, G = {"says": "F"}, {"says": "G"}


@pytest.mark.parametrize(
    ("nodes", "predictions", "words"),
    [
        ([cut(1), G, F], ["G"], None),
        ([cut(1), G, F], ["F"], "not the vote of its own leaf"),
        ([cut(1), G, F], [], "0 predictions for 1"),
        ([cut(1, 0.5), G, F], ["G"], "does not allow the split at node 0"),
        ([cut(1), F, F], ["F"], "node 1 must say G"),
        ([G], ["G"], "node 0 is a leaf, but"),
        ([cut(1), G], ["G"], "ends before"),
        ([cut(1), G, F, F], ["G"], "complete before node 3"),
        ([7], ["G"], "should be an object"),
    ],
)
def test_a_tree_node_by_node(nodes, predictions, words):
    case = testing.case_of(
        "tree_1.03", points=[[0, 1], [1, 0]], labels=["F", "G"], queries=[[0, 0]]
    )
    reply = {"output": {"nodes": nodes, "predictions": predictions}}
    fault = Standard(trees="allowed", numbers="float64").judge(case, reply).fault
    assert fault is None if words is None else words in fault
    assert Standard().judge(case, reply).fault
    assert case.answer.expected_json()["choices"] == [[cut(0, "0"), cut(1, "0")], [], []]


def test_same_set_names_a_point():
    testing.assert_same_set(box("(0,1]", "{0}"), basic("[0,1]"))
    with pytest.raises(AssertionError, match=r"^\(0\) is in \[0, 1\], but not in \(0, 1\]"):
        testing.assert_same_set(basic("(0,1]"), basic("[0,1]"))


@testing.parametrize("subside", doubles_only=True, seed=5, count=4)
def test_parametrize(case):
    new, old = (pr.BasicBox(**case.input[key]) for key in ("candidate", "base"))
    with pytest.raises(AssertionError, match=case.id):
        testing.assert_answer(case, not new.is_subside_of(old))


def test_parametrize_refuses_to_select_nothing():
    with refused("could not fail"):
        testing.parametrize("subside", flags=["weights"])


def test_a_port_may_not_make_a_leaf_where_its_rule_meets_a_tie():
    # No cut explains all the variance, so (1.07) cuts the root at a median of either axis. After
    # axis 1, the two lower points are tied on axis 0, where the next median is due.
    points = [[0, 0], [0, 1], [1, 2], [2, 3]]
    given = {"points": points, "labels": ["F", "F", "G", "F"], "parameters": {"k": 2, "v": "1"}}
    nodes = [cut(1, "1"), {"says": "F"}, cut(0, "1"), {"says": "G"}, {"says": "F"}]
    fault = tree_fault("1.07", given, {"nodes": nodes, "predictions": []}, floats=None)
    assert fault == "node 1 is a leaf, but AID with forced cuts (1.07) cuts it"
