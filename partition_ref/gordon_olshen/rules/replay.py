"""Ask a rule again what it allows at each node of a fitted tree, given the training sample."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

from partition_ref.data.columns import Column, Numbers, Rows
from partition_ref.data.labels import read_labels
from partition_ref.errors import InputError
from partition_ref.gordon_olshen.rules.box_sample import PlainSample
from partition_ref.gordon_olshen.rules.growing import Choice, GrowingNode
from partition_ref.gordon_olshen.rules.growth import ranked_data
from partition_ref.gordon_olshen.rules.node import GrownNode, Step
from partition_ref.gordon_olshen.rules.quantile_cuts import TiedRankError
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.rules.tree import Tree


def allowed_choices(rule: Rule, growing: GrowingNode) -> Iterator[Choice]:
    """The steps that a rule may take at a node, the canonical one first."""
    with suppress(TiedRankError):  # A choice that meets a tie cannot be taken.
        yield from () if growing.must_stop else rule.choices(growing)


def allows_leaf(rule: Rule, growing: GrowingNode) -> bool:
    """Whether a rule stops at a node. One that meets a tie does not stop: it refuses."""
    try:
        return growing.must_stop or next(rule.choices(growing), None) is None
    except TiedRankError:
        return False


def place_among_choices(rule: Rule, growing: GrowingNode, step: Step) -> tuple[int, Choice] | None:
    """The choice that a step is, after its rank from 0; None if the rule does not allow it."""
    for rank, choice in enumerate(allowed_choices(rule, growing)):
        if (choice.split, choice.reason) == (step.split, step.reason):
            return rank, choice
    return None


def growing_root(tree: Tree, X: Rows, y: Any, numbers: Numbers | None, rule: Rule) -> GrowingNode:
    """Where a tree began, from its sample, as the literal definitions see it."""
    if tree.is_merged:
        raise InputError("a merged view lacks steps that its rule took: use the full tree")
    points = tree.points(X, numbers)
    sample = PlainSample.root(points, tree.classes.flags(read_labels(y, len(points))), tree.costs)
    return GrowingNode.root(rule.parameters(len(points), len(tree.axes)), sample, len(tree.axes))


def plain_sample(growing: GrowingNode) -> PlainSample:
    assert isinstance(growing.sample, PlainSample)
    return growing.sample


def sample_in_box(node: GrownNode, everyone: PlainSample) -> PlainSample:
    """The training points in a node's box."""
    sample = everyone.within(node.box)
    if sample.counts != node.counts:
        f, g = sample.counts
        raise _other_sample(node, f"has {node.counts.f} F and {node.counts.g} G, not {f} and {g}")
    return sample


def growing_at(
    tree: Tree, node: GrownNode, X: Rows, y: Any, numbers: Numbers | None, rule: Rule
) -> GrowingNode:
    """All that the rule saw at a node. Each step down to it, and its own, must be the rule's."""
    root = growing_root(tree, X, y, numbers, rule)
    everyone = sample_in_box(tree.root, plain_sample(root))
    # The way down may be thousands of steps, so it goes by the fast path.
    axes = list(map(Column, zip(*everyone.points, strict=True)))
    data = ranked_data(axes, bytes(everyone.is_f), everyone.weighing)
    growing = replace(root, sample=data.root())
    for parent, child in pairwise(tree.lineage(node)):
        choice = _choice_taken(rule, growing, parent)
        sample = growing.sample.divide(choice.split)[child.region]
        growing = growing.daughter(choice, child.region, child.box, sample)
    if node.step:
        _choice_taken(rule, growing, node)
    return replace(growing, sample=sample_in_box(node, everyone))


def _choice_taken(rule: Rule, growing: GrowingNode, node: GrownNode) -> Choice:
    is_same = growing.sample.counts == node.counts
    if is_same and node.step and (place := place_among_choices(rule, growing, node.step)):
        return place[1]
    raise _other_sample(node, f"takes a step that {rule.title} would not take on it")


def _other_sample(node: GrownNode, fault: str) -> InputError:
    return InputError(
        f"this is not the sample that the tree was grown on: node #{node.index} {fault}",
        "other-sample",
    )
