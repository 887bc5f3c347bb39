"""Asking a rule again about a fitted tree: at one node, and as `verify` reports it."""

import pytest

import partition_ref as pr
from partition_ref.gordon_olshen.rules.replay import growing_at
from tests.helpers import refused

X, Y = [[1], [2], [3], [4], [5], [6]], "FFGGFG"
TREE = pr.fit(X, Y, pr.Rule1(k=2))


def test_each_node_is_seen_again_with_the_points_in_its_box():
    assert TREE.depth > 1
    for node in TREE.nodes:
        growing = growing_at(TREE, node, X, Y, None, TREE.rule)
        inside = [tuple(x) for x in X if x in node.box]
        assert (growing.box, sorted(growing.sample.points)) == (node.box, inside)


@pytest.mark.parametrize(
    ("labels", "words"), [("FFFFFG", "#0 has 3 F and 3 G, not 5 and 1"), ("FFFGGG", "takes a step")]
)
def test_another_sample_is_refused(labels, words):
    with refused(words, "other-sample"):
        growing_at(TREE, TREE.nodes[-1], X, labels, None, TREE.rule)


def test_a_fault_names_the_step_or_the_leaf_that_is_not_allowed():
    stump, step = pr.fit(X, Y, pr.Rule1(k=9)), TREE.root.step
    assert "does not allow a leaf here" in str(pr.verify(stump, X, Y, rule=TREE.rule))
    words = f"does not allow this cut on axis 0 as '{step.reason}' here"
    assert words in pr.verify(TREE, X, Y, rule=stump.rule).faults[0].message


def test_verify_reports_each_node():
    calls, count = [], len(TREE.nodes)
    pr.verify(TREE, X, Y, progress=lambda *x: calls.append(x))
    assert calls == [(done + 1, count) for done in range(count)]


def test_a_node_is_given_as_itself_or_by_its_position():
    for position, node in enumerate(TREE.nodes):
        assert TREE.node(position) is TREE.node(node) is node
    for position in -1, len(TREE.nodes):
        with refused(f"node is {position}"):
            TREE.node(position)
    with refused("belongs to another tree"):
        TREE.node(pr.fit(X, Y, pr.Rule1(k=9)).root)


def test_a_heading_names_the_criterion_only_where_it_matters():
    even, uneven = (pr.fit(X, Y, pr.Rule1(k=9), losses=(1, x)).heading for x in (1, 2))
    assert uneven == f"{even}, criterion stoller"
