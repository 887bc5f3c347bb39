"""A tree as a whole, one point's path to its vote, and a tree's certificate."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import rational
from partition_ref.rules.certificate import CAVEAT, AxisCertificate, Certificate
from partition_ref.rules.node import GrownNode
from partition_ref.rules.rule import Rule, as_rule
from partition_ref.rules.site import REASONS
from partition_ref.rules.tree import Tree
from partition_ref.rules.verifier import Verification
from partition_ref.samples.columns import Numbers, Rows
from partition_ref.samples.containers import named_values, read_vector
from partition_ref.teaching.explanations.document import Block, Math, Name, Phrase, Table
from partition_ref.teaching.explanations.nodes import node_in_tree, vote
from partition_ref.teaching.explanations.notation import branch, counted, listed, number, ratio

_FINITE_BOUND = Math(
    "p^m + H(leaves with under m contracting steps)",
    r"p^m + \hat H(\text{leaves with under } m \text{ contracting steps})",
)


def tree(
    fitted: Tree,
    *,
    point: Any = None,
    node: GrownNode | int | None = None,
    X: Rows = None,
    y: Any = None,
    numbers: Numbers | None = None,
    rule: Rule | None = None,
) -> Iterator[Block]:
    if (X is None) != (y is None):
        raise InputError("give the training sample as both X and y")
    if point is not None and (node is not None or X is not None):
        raise InputError("ask about a point or about a node, and not both at once")
    if point is not None:
        return _path(fitted, _row(fitted, point), numbers)
    if node is None and X is None:
        return _summary(fitted)
    chosen = fitted.node(0 if node is None else node)
    return node_in_tree(fitted, chosen, X, y, numbers, as_rule(rule or fitted.rule))


def certificate(shown_by: Certificate) -> Iterator[Block]:
    names = shown_by.tree.axis_names
    yield "On each axis the norm (3.06) is at most ", _FINITE_BOUND, ", for every m."

    def row(axis: AxisCertificate) -> tuple[Phrase, ...]:
        steps, best = axis.contracting_steps.values(), axis.best_bounds
        span = f"{min(steps)} to {max(steps)}"
        return Name(names[axis.axis]), ratio(axis.norm), span, best.m, ratio(best.finite)

    header = ("axis", "norm", "contracting steps per leaf", "best m", "bound")
    yield Table(header, map(row, shown_by.axes), len(names))
    k, mass = shown_by.tree.parameters.k, ratio(shown_by.mass_above_k)
    yield f"Leaves with over k = {k} points have mass ", mass, " (4.01c)."
    yield CAVEAT


def verification(outcome: Verification) -> Iterator[Block]:
    checked = counted(outcome.nodes_checked, "node")
    yield f"The literal definitions find {counted(len(outcome.faults), 'fault')} in {checked}."
    if outcome.faults:
        rows = ((f"#{node}", check, message) for node, check, message in outcome.faults)
        yield Table(("node", "check", "fault"), rows, len(outcome.faults))
    elif not outcome.is_canonical:
        yield "Every step is allowed, but some are not the rule's first choice."


def _summary(tree: Tree) -> Iterator[Block]:
    leaves = counted(len(tree.leaves), "leaf", "leaves")
    yield f"{tree.heading}: {leaves}, depth {tree.depth:,}."
    yield "F is ", Name(tree.classes.f), ", and G is ", Name(tree.classes.g), "."
    reasons = Counter(node.step.reason for node in tree.nodes if node.step)
    for reason, count in reasons.most_common():
        yield f"{counted(count, 'step')} [{reason}]: {REASONS[reason]}."
    rows = (
        (f"#{x.index}", x.depth, _way_in(tree, x), x.tally, _outcome(tree, x)) for x in tree.nodes
    )
    yield Table(("node", "depth", "branch", "points", "outcome"), rows, len(tree.nodes))


def _row(tree: Tree, point: Any) -> list[Any]:
    """A point's raw values in the tree's order. A mapping or a frame's row goes by name."""
    by_name = named_values(point) if tree.features.names or isinstance(point, dict) else None
    if by_name is None:
        return read_vector(point, "point")
    if missing := [name for name in tree.features.raw_names if name not in by_name]:
        raise InputError(f"the point lacks the columns {shown(missing)}, which the tree needs")
    return [by_name[name] for name in tree.features.raw_names]


def _path(tree: Tree, row: list[Any], numbers: Numbers | None) -> Iterator[Block]:
    leaf, names = tree.nodes[tree.apply([row], numbers=numbers)[0]], tree.axis_names
    x = tree.points([row], numbers)[0]
    yield f"The point reaches leaf #{leaf.index}, which says ", Name(tree.label(leaf.says)), "."
    if moved := [
        (Name(names[i]), " as ", number(x[i])) for i, v in enumerate(row) if rational(v) != x[i]
    ]:
        yield "As it did its training data, the tree reads ", listed(moved), "."

    def line(parent: GrownNode, child: GrownNode) -> tuple[Phrase, ...]:
        planes = parent.step.split.planes if parent.step else ()
        values = listed(number(x[axis]) for axis, _ in planes)
        goes = f"#{child.index}"
        return f"#{parent.index}", values, _way_in(tree, child), goes, child.tally

    if leaf.depth:
        rows = (line(*pair) for pair in pairwise(tree.lineage(leaf)))
        yield Table(("at", "its value", "satisfies", "so to", "points there"), rows, leaf.depth)
    yield from vote(tree, leaf)


def _way_in(tree: Tree, node: GrownNode) -> Phrase:
    split = tree.split_above(node)
    return branch(split, node.region, tree.axis_names) if split else "all"


def _outcome(tree: Tree, node: GrownNode) -> Phrase:
    if node.step:
        return f"{node.step.shape} [{node.step.reason}]"
    return "says ", Name(tree.label(node.says)), " (by a tie)" if node.is_tied else ""
