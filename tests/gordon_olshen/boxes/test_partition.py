from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from partition_ref.gordon_olshen.boxes.box import is_partition
from tests.helpers import basic, box, grid, holds, members, refused


@st.composite
def refinements(draw):
    """A box, then each list of boxes that some random cuts make of it."""
    rounds = [[draw(strategies.boxes(2))]]
    for _ in range(draw(st.integers(0, 5))):
        boxes = list(rounds[-1])
        whole = boxes.pop(draw(st.integers(0, len(boxes) - 1)))
        axis, t = draw(st.integers(0, 1)), draw(st.integers(0, 3))
        sides = draw(st.sampled_from([("<=", ">"), ("<", ">="), ("<", "=", ">")]))
        try:
            parts = [whole.intersect(axis, side, t) for side in sides]
        except pr.NotABoxError:
            continue
        rounds.append(boxes + [part for part in parts if part])
    return rounds


@given(refinements(), st.lists(strategies.boxes(2), max_size=1), st.integers(0, 1))
def test_a_partition_is_accepted_just_when_each_point_is_in_one_box(rounds, extra, removed):
    domain, boxes = rounds[0][0], rounds[-1][removed:] + extra
    expected = all(sum(holds(b, x) for b in boxes) == holds(domain, x) for x in grid(2))
    try:
        partition, fault = pr.Partition(boxes, domain), None
    except pr.NotAPartitionError as error:
        partition, fault = None, error
    assert (fault is None) == is_partition(boxes, domain) == expected
    if fault:
        count, inside = sum(holds(b, fault.witness) for b in boxes), holds(domain, fault.witness)
        kinds = {
            "gap": inside and not count,
            "overlap": count > 1,
            "outside-domain": count > inside,
        }
        assert kinds[fault.code]
    else:
        assert all(holds(partition.box_of(x), x) for x in members(domain))


@given(refinements(), strategies.measures(2))
def test_refining_never_raises_a_norm(rounds, measure):
    partitions = [pr.Partition(boxes, rounds[0][0]) for boxes in rounds]
    for coarse, fine in pairwise(partitions):
        assert fine.refines(coarse)
        assert coarse.refines(fine) == (len(coarse) == len(fine))
        for axis in 0, 1:
            assert pr.norm(fine, axis, measure) <= pr.norm(coarse, axis, measure)


def test_faults_by_hand():
    with refused("boxes 0 and 2 share the point (0)", "overlap"):
        pr.Partition([basic("(-inf,0]"), basic("(1,inf)"), basic("[0,1]")])
    with refused("no box holds the point (0, 0.75)", "gap"):
        pr.Partition([box("(0,1] [0,1]", "{0} [0,1/2]", "[0,1] {1}")], basic("[0,1] [0,1]"))
    with refused("at least one box"):
        pr.Partition([])
    with refused("(2) is outside the domain", "outside-domain"):
        pr.Partition([basic("[0,1]")], basic("[0,1]")).box_of([2])


def test_refined_checks_each_division():
    halves = pr.Partition([basic("[0,1)"), basic("[1,2]")], basic("[0,2]"))
    finer = halves.refined({1: [basic("{1}"), basic("(1,2]")]})
    assert finer == pr.Partition(map(basic, ["[0,1)", "{1}", "(1,2]"]), basic("[0,2]"))
    assert not pr.Partition([basic("[0,1)")], basic("[0,1)")).refines(halves)
    with refused("no box holds the point (1)"):
        halves.refined({1: [basic("(1,2]")]})
    with refused("position from 0 to 1"):
        halves.refined({2: []})
