import operator
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from tests.helpers import basic, box, grid, holds, members, refused

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
dimensions = st.shared(st.integers(1, 3))
any_box = dimensions.flatmap(strategies.boxes)
any_basic = dimensions.flatmap(lambda d: strategies.basic_boxes(d, empty=True))


@given(any_box | any_basic)
def test_membership_and_disjoint_pieces(region):
    pieces = region.disjoint_pieces()
    for x in grid(len(region.a)):
        assert (x in region) == region.holds(x) == holds(region, x)
        assert holds(region, x) == sum(holds(piece, x) for piece in pieces)
    assert not any(piece.is_empty for piece in pieces)


@given(any_box | any_basic, any_box | any_basic)
def test_set_relations_agree_with_brute_force(first, second):
    x, y = members(first), members(second)
    assert first.is_subset_of(second) == (x <= y)
    assert first.same_set(second) == (x == y)
    assert first.is_disjoint_from(second) == (not x & y)
    if outside := first.point_outside(second):
        assert (holds(first, outside), holds(second, outside)) == (True, False)
    if common := first.common_point(second):
        assert (holds(first, common), holds(second, common)) == (True, True)


@given(any_box, st.data())
def test_a_half_space_gives_the_brute_force_set_or_raises(whole, data):
    axis, t = data.draw(st.sampled_from(whole.axes)), data.draw(st.integers(0, 3))
    for relation, compare in RELATIONS.items():
        expected = {x for x in members(whole) if compare(x[axis], t)}
        try:
            part = whole.intersect(axis, relation, t)
        except pr.NotABoxError:
            assert whole.subsides
            assert "=" in relation
        else:
            assert (members(part) if part else set()) == expected


@given(any_box | any_basic, any_box | any_basic)
def test_two_boxes_intersect_in_the_brute_force_set_or_raise(first, second):
    try:
        part = first.intersect(second)
    except pr.NotABoxError:
        assert len(first.pieces) + len(second.pieces) > 2
    else:
        expected = members(first) & members(second)
        assert (part and members(part)) == (expected or None)
        assert not part or isinstance(part, pr.Box) == (pr.Box in (type(first), type(second)))


def test_intersections_by_hand():
    assert box("[0,1)", "{1}").intersect(basic("[1,2]")) == box("{1}")
    assert basic("[0,1) [0,1]").intersect(1, ">", 0) == basic("[0,1) (0,1]")
    assert basic("[0,1) (0,0)").intersect(0, ">", 0) is None
    with refused("in [1, 2] × [0, 1] is no box", "not-a-box"):  # They share just two corners.
        basic("[1,2] [0,1]").intersect(box("(0,1) (0,1)", "[0,1] {0}", "[0,1] {1}"))
    with refused("has 2 axes, but must have 1"):
        basic("[0,1]").intersect(basic("[0,1] [0,1]"))


def test_cuts_along_a_face():
    flagged = box("(0,1) (0,1)", "{0} [0,1/2]")
    assert flagged.intersect(0, "<=", 0) == box("{0} [0,1/2]")
    assert flagged.intersect(0, "<", 0) is None
    assert box("[0,1] (0,1)", "{0} [0,1/2]").intersect(0, "=", 0) == box("{0} [0,1)")
    both = box("(0,1) (0,1)", "[0,1] {0}", "[0,1] {1}")
    with refused("with x0 <= 0 is no box", "not-a-box"):
        both.intersect(0, "<=", 0)
    with refused("the relation is '!='"):
        both.intersect(0, "!=", 0)
    with refused("axis is 2, but must be at most 1"):
        both.intersect(2, "<", 0)


@given(any_basic, any_basic)
def test_subsides_follow_the_three_conditions(new, old):
    ends = list(zip(old.a, new.a, new.b, old.b, strict=True))
    expected = {
        "i": any(a < b and x == y and x in (a, b) for a, x, y, b in ends),
        "ii": all(a <= x <= y <= b for a, x, y, b in ends),
        "iii": bool(set(new.vertices()) & set(old.vertices())),
    }
    assert new.subside_verdict(old).conditions == expected
    assert new.is_subside_of(old) == all(expected.values())


@pytest.mark.parametrize(
    ("pieces", "code", "words"),
    [
        (["(0,2) (0,2)", "{1} [0,1]"], "not-a-subside", "(2.05i) it lies in no face"),
        (["(0,2) (0,2)", "{0} [0,3]"], "not-a-subside", "(2.05ii) it reaches outside the base"),
        (["(0,3) (0,3)", "{0} [1,2]"], "not-a-subside", "on axis 1 its ends are 1 and 2, and"),
        (["(0,3) (0,3)", "{3} [0,1]", "{3} [2,3]"], "shared-face", "upper face on axis 0"),
        (["(0,3) (0,3)", "{0} {0}", "[2,3] {0}"], "shared-face", "lower face on axis 1"),
        (["(0,3) (0,3)", "{0} [0,1]", "{0} [2,3]", "{3} [1,2]"], "not-a-subside", "(2.05iii)"),
        (["(0,0) (0,1)"], "empty-piece", "(0, 0) × (0, 1) is empty"),
        (["(0,1) (0,1)", "[0,0) (0,1)"], "empty-piece", "(2.06)"),
        (["(0,1) (0,1)", "{0}"], "dimension-mismatch", "axes"),
        (["(1,0)"], "not-a-triple", "a[0] = 1 is above b[0] = 0"),
    ],
)
def test_an_illegal_box_names_its_condition(pieces, code, words):
    with refused(words, code):
        box(*pieces)


def test_illegal_triples_and_types():
    with refused("r[0] is 4, but (2.01)", "not-a-triple"):
        pr.BasicBox([0], [1], [4])
    for triple in [([], [], []), ([0], [1, 1], [0]), ([0] * 10_001,) * 3]:
        with refused("(2.01)", "dimension-mismatch"):
            pr.BasicBox(*triple)
    unit = box("[0,1]")
    with refused("must be a BasicBox", kind=TypeError):
        pr.Box(unit)
    with refused("must be a list", kind=TypeError):
        pr.Box(unit.core, unit.core)
    with refused("must be a Box or a BasicBox", kind=TypeError):
        unit.same_set([0, 1])
    with refused("use the box's core"):
        unit.core.is_subside_of(unit)
    with refused("2 coordinates"):
        _ = (0, 0) in unit


def test_a_box_may_have_2d_plus_1_pieces_in_any_order():
    sides = ["{0} [0,1]", "{1} [0,1]", "[0,1] {0}", "[0,1] {1}"]
    full = box("(0,1) (0,1)", *sides)
    assert len(full.pieces) == 5
    assert full == box("(0,1) (0,1)", *reversed(sides), sides[0])
    assert full.same_set(pr.BasicBox.unit_cube(2))
    assert full != pr.Box(pr.BasicBox.unit_cube(2))
    assert (full.closure(), full.r, full.dimension) == (basic("[0,1] [0,1]"), (0, 0), 2)
    assert eval(repr(full), vars(pr)) == full


def test_closures_and_infinite_ends():
    assert basic("(0,inf) (1,1)").closure().is_empty
    assert basic("(0,inf) (1,2)").closure() == basic("[0,inf) [1,2]")
    assert basic("[-inf,inf]").same_set(pr.BasicBox.whole_space(1))
    assert basic("[inf,inf]").is_empty
    assert str(basic("(-inf,1/3] {2}")) == "(-inf, 1/3] × {2}"


@given(any_box)
def test_convexity(whole):
    if witness := whole.convexity_witness():
        x, y, z = witness
        assert (holds(whole, x), holds(whole, y), holds(whole, z)) == (True, True, False)
        shares = {(c - a) / (b - a) for a, b, c in zip(x, y, z, strict=True) if a != b}
        assert len(shares) == 1
        assert 0 < shares.pop() < 1
        assert all(a == c for a, b, c in zip(x, y, z, strict=True) if a == b)
    else:
        # A point between two others can only be missing if all three are in one face.
        rim = [
            x for x in members(whole) if not holds(pr.BasicBox(whole.a, whole.b, [0] * len(x)), x)
        ]
        for x, y in combinations(sorted(rim)[:: len(rim) // 40 + 1], 2):
            assert holds(whole, [(a + b) / 2 for a, b in zip(x, y, strict=True)])
    assert whole.is_convex == (witness is None)


def test_convexity_by_hand():
    assert box("(0,1) (0,1)", "{0} [0,1/2]").is_convex
    assert box("[0,1] (0,1)", "{0} [0,1/2]").is_convex
    assert not box("[0,1) (0,1)", "[1/2,1] {0}", "{0} [0,1/2]").is_convex
    # The only segments that leave this box do so far from their midpoints.
    thin = box("(0,1) (0,1) (0,1)", "{0} [0,99/100] [0,1]", "[0,1] [0,1] {0}")
    assert thin.convexity_witness().outside[1] > Fraction(99, 100)
    # No two subsides share a face, and the part of this box in each face is one basic box.
    assert box("(0,2) (-inf,2] (-1,inf)", "{0} (-inf,0] (0,inf)", "[1,2) (-inf,2) {-1}").is_convex
