"""The judges of the operations whose outputs are points or boxes."""

from fractions import Fraction
from itertools import product

import pytest

from partition_ref import testing
from partition_ref.oracle.judge import Standard
from tests.helpers import basic, box, refused
from tests.oracle.misread_port import Port, is_box, written

HALVES = {"atoms": [{"at": [1, y], "mass": "1/2"} for y in (0, 2)]}
SQUARE = {"box": basic("[0,2] [0,2]"), "axis": 0, "p": "1/2", "measure": HALVES}
FLAT = SQUARE | {"box": basic("{1} [0,2]")}
# The counterexample to the remark after (3.05).
UNCUTTABLE = SQUARE | {
    "box": box("[0,2) [0,2]", "{2} [0,1]"),
    "measure": {"atoms": [{"at": [2, 0], "mass": 1}]},
}
RAY = {"box": box("(0,inf) {1}", "{0} {1}")}
TOUCHING = {"first": box("[0,1)", "{1}"), "second": basic("[1,2]")}
SHARED_PLANE = [box("[0,1) [0,2]", "{1} [0,1]"), box("(1,2] [0,2]", "{1} (1,2]")]


@pytest.mark.parametrize(
    ("name", "given", "output", "fault"),
    [
        ("vertices", RAY, [["inf", 1], [0, 1]], None),
        ("vertices", RAY, [[0, 1]], "lists (inf, 1) 0 time(s), not 1"),
        ("vertices", RAY, [["inf", 1], [0, 1], [0, 1]], "lists (0, 1) 2 time(s), not 1"),
        ("vertices", RAY, [["inf", True], [0, 1]], "holds a boolean"),
        ("closure", RAY, basic("[0,inf] {1}"), None),
        ("closure", RAY, basic("(0,inf) {1}"), "lacks (0, 1), which is in the closure"),
        ("closure", RAY, RAY["box"], "has subsides"),
        ("closure", {"box": basic("[0,0) [0,1]")}, None, None),
        ("closure", {"box": basic("[0,0) [0,1]")}, basic("{0} [0,1]"), "not in the closure"),
        ("intersection", TOUCHING, [basic("{1}")] * 2, None),
        ("intersection", TOUCHING, [], "lacks (1)"),
        ("intersection", TOUCHING, [basic("{1}"), basic("[1,1)")], "is empty"),
        ("quantile_cut", SQUARE, SHARED_PLANE, None),
        ("quantile_cut", SQUARE, [basic("[1,2] [0,2]"), basic("[0,1) [0,2]")], None),
        ("quantile_cut", SQUARE, [basic("[0,1] [0,2]"), basic("(1,2] [0,2]")], "(3.04e') the"),
        ("quantile_cut", SQUARE, [basic("[0,2] [0,1]"), basic("[0,2] (1,2]")], "(3.03b) on axis"),
        ("quantile_cut", SQUARE, [SQUARE["box"]] * 2, "(3.05b) on axis 0"),
        ("quantile_cut", SQUARE, SHARED_PLANE[:1], "has 1 boxes"),
        ("quantile_cut", SQUARE, [basic("[0,1)"), basic("[1,2]")], "has 1 axes"),
        ("quantile_cut", SQUARE, None, "output is null, but"),
        ("quantile_cut", FLAT, [FLAT["box"]] * 2, None),
        ("quantile_cut", FLAT, [basic("{1} {0}"), basic("{1} (0,2]")], None),
        ("quantile_cut", UNCUTTABLE, None, None),
    ],
)
def test_outputs_by_hand(name, given, output, fault):
    found = Standard().judge(testing.case_of(name, **given), {"output": output}).fault
    assert fault in found if fault else found is None


def test_the_judge_of_a_cut_agrees_with_the_test_port_on_every_pair_of_a_grid():
    """Each daughter lies on its side of x₀ = 1, and may have a part of that plane as a subside."""
    case, port = testing.case_of("quantile_cut", **SQUARE), Port()
    given = port.parsed(case.input)
    edges = [[((1, 1, 3), (a, b, r))] for a, b in [(0, 1), (1, 2), (0, 2)] for r in (1, 2, 3)]
    edges += [[], [((1, 1, 3), (0, 0, 3))]]
    lower, upper = (
        [[((a, a + 1, r), (0, 2, s)), *edge] for r in codes for s in (1, 3) for edge in edges]
        for a, codes in [(0, (1, 3)), (1, (2, 3))]
    )
    accepted = 0
    for two in product(filter(is_box, lower), filter(is_box, upper)):
        is_cut = bool(port.cut_cases(given["box"], *two, 0, given["p"], given["measure"]))
        fault = Standard().judge(case, {"output": [written(*x) for x in two]}).fault
        assert is_cut == (fault is None)
        accepted += is_cut
    assert accepted > 15


def test_an_end_is_read_as_the_ports_own_float():
    case = testing.case_of("vertices", box={"a": [0.1], "b": [Fraction(0.1)], "r": [3]})
    assert Standard(numbers="float64").judge(case, {"output": [["0.1"]]}).fault is None
    assert Standard().judge(case, {"output": [["0.1"]]}).fault


def test_too_many_vertices_are_refused():
    case = testing.case_of("vertices", box=basic("[0,1] " * 13))
    with refused("2**13 vertices", "past-limit"):
        case.operation.answer(case.input)
