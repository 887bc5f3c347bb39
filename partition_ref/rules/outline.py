"""A tree as text. No threshold is rounded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from partition_ref.criteria.costs import Costs
from partition_ref.exact.text import fraction_text, number_text, printable
from partition_ref.measures.empirical import Counts
from partition_ref.rules.node import Node
from partition_ref.rules.paths import step_into
from partition_ref.trees.split import Split

if TYPE_CHECKING:
    from partition_ref.rules.tree import Tree

_DEEPEST_INDENT = 24


def outline(tree: Tree) -> Iterator[str]:
    """The rule, the classes, a line per node, and the norms."""
    names = [printable(name) for name in tree.axis_names]
    yield from heading(tree)
    for node in tree.nodes:
        step = step_into(tree.nodes, node)
        branch = _branch(step.split, node.region, names) if step else "all"
        indent = "  " * min(node.depth, _DEEPEST_INDENT)
        indent += f"(depth {node.depth}) " if node.depth > _DEEPEST_INDENT else ""
        yield f"{indent}#{node.index} {branch}: {tally(node.counts)}{_outcome(tree, node)}"
    norms = zip(names, map(fraction_text, tree.norms), strict=True)
    yield "Norms (3.06): " + ", ".join(f"{name} {norm}" for name, norm in norms)


def heading(tree: Tree) -> Iterator[str]:
    rule, costs, classes = tree.rule, tree.costs, tree.classes
    numbers = {
        name: rule.settings[name] for name in tree.parameters._fields if name in rule.settings
    }
    settings = [f"{name} = {fraction_text(value)}" for name, value in numbers.items()]
    if rule.settings.get("q2"):
        settings.append("Rule 2's quantile cut")
    if costs.f != costs.g and "criterion" in rule.settings:
        settings.append(f"criterion {rule.settings['criterion']}")
    merged = "; gratuitous splits merged" if tree.is_merged else ""
    yield f"{rule.title} with {', '.join(settings)}{merged}"
    weights = ""
    if costs != Costs.of():
        prior, loss_f, loss_g = map(fraction_text, (costs.prior_f, costs.loss_f, costs.loss_g))
        weights = f"; prior of F {prior}, losses {loss_f} and {loss_g}"
    yield f"F is {printable(classes.f)}, G is {printable(classes.g)}{weights}"


def tally(counts: Counts) -> str:
    return f"{counts.f} F, {counts.g} G"


def tie_note(leaf: Node) -> str:
    """What follows a leaf's label, if it says G only for want of a winner."""
    return " (empty)" if leaf.is_empty else " (tied)" if leaf.is_tied else ""


def _branch(split: Split, region: int, names: Sequence[str]) -> str:
    """What puts a point in one region of a split."""
    return ", or ".join(
        " and ".join(f"{names[axis]} {relation} {number_text(t)}" for (axis, t), relation in term)
        for term in split.conditions(region)
    )


def _outcome(tree: Tree, node: Node) -> str:
    if step := node.step:
        cases = "".join(f" ({case})" for case in sorted(step.cases))
        return f"; {step.shape} [{step.reason}]{cases}"
    return f" -> {printable(tree.label(node.says))}{tie_note(node)}"
