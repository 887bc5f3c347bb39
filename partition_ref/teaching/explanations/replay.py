"""A node of a fitted tree as its rule saw it, recovered from the training sample."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from partition_ref.exact.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import integer
from partition_ref.measures.columns import Column, Numbers, Rows
from partition_ref.rules.node import Node
from partition_ref.rules.plain_cell import PlainCell
from partition_ref.rules.ranked_axis import RankedAxis
from partition_ref.rules.ranked_cell import RankedSample
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Choice, Site
from partition_ref.rules.tree import Tree
from partition_ref.rules.verifier import plain_cell, root_site


def node_of(tree: Tree, node: Node | int) -> Node:
    """One of the tree's nodes, given as itself or by its position."""
    if not isinstance(tree, Tree):
        raise InputTypeError(f"tree is {shown(tree)}, but must be a Tree")
    if not isinstance(node, Node):
        return tree.nodes[integer(node, "node", least=0, most=len(tree.nodes) - 1)]
    if tree.nodes[node.index : node.index + 1] != (node,):
        raise InputError(f"this node #{node.index} belongs to another tree")
    return node


def lineage(tree: Tree, node: Node) -> list[Node]:
    """The nodes from the root down to this one."""
    nodes = [node]
    while (parent := nodes[-1].parent) is not None:
        nodes.append(tree.nodes[parent])
    return nodes[::-1]


def cell_in(node: Node, everyone: PlainCell) -> PlainCell:
    """The training points in a node's box."""
    pieces = node.box.pieces
    cell = everyone.subset([any(piece.holds(x) for piece in pieces) for x in everyone.points])
    if cell.counts != node.counts:
        f, g = cell.counts
        raise _wrong_sample(node, f"has {node.counts.f} F and {node.counts.g} G, not {f} and {g}")
    return cell


def site_at(tree: Tree, node: Node, X: Rows, y: Any, numbers: Numbers | None, rule: Rule) -> Site:
    """All that the rule saw at a node. Each step down to it, and its own, must be the rule's."""
    root = root_site(tree, X, y, numbers, rule)
    everyone = cell_in(tree.root, plain_cell(root))
    # The way down may be thousands of steps, so it goes by the fast path.
    axes = [RankedAxis(Column(values)) for values in zip(*everyone.points, strict=True)]
    site = replace(root, cell=RankedSample(axes, bytes(everyone.is_f), everyone.weighing).root())
    for parent, child in pairwise(lineage(tree, node)):
        choice = _choice_taken(rule, site, parent)
        cell = site.cell.divide(choice.split)[child.region]
        site = site.daughter(choice, child.region, child.box, cell)
    if node.step:
        _choice_taken(rule, site, node)
    return replace(site, cell=cell_in(node, everyone))


def _choice_taken(rule: Rule, site: Site, node: Node) -> Choice:
    taken = node.step and (node.step.split, node.step.reason)
    if site.cell.counts == node.counts:
        for choice in rule.choices(site):
            if (choice.split, choice.reason) == taken:
                return choice
    raise _wrong_sample(node, f"takes a step that {rule.title} would not take on it")


def _wrong_sample(node: Node, fault: str) -> InputError:
    return InputError(
        f"this is not the sample that the tree was grown on: node #{node.index} {fault}",
        "wrong-sample",
    )
