"""Ask a rule again what it allows at each node of a fitted tree, given the training sample."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

from partition_ref.errors import InputError
from partition_ref.rules.node import GrownNode, Step
from partition_ref.rules.plain_cell import PlainCell
from partition_ref.rules.quantile_cuts import TiedRankError
from partition_ref.rules.ranked_axis import RankedAxis
from partition_ref.rules.ranked_cell import RankedSample
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Choice, Site
from partition_ref.rules.tree import Tree
from partition_ref.samples.columns import Column, Numbers, Rows
from partition_ref.samples.labels import read_labels


def allowed_choices(rule: Rule, site: Site) -> Iterator[Choice]:
    """The steps that a rule may take at a site, the canonical one first."""
    with suppress(TiedRankError):  # A choice that meets a tie cannot be taken.
        yield from () if site.is_final else rule.choices(site)


def allows_leaf(rule: Rule, site: Site) -> bool:
    """Whether a rule stops at a site. One that meets a tie does not stop: it refuses."""
    try:
        return site.is_final or next(rule.choices(site), None) is None
    except TiedRankError:
        return False


def place_among_choices(rule: Rule, site: Site, step: Step) -> tuple[int, Choice] | None:
    """The choice that a step is, after its rank from 0; None if the rule does not allow it."""
    for rank, choice in enumerate(allowed_choices(rule, site)):
        if (choice.split, choice.reason) == (step.split, step.reason):
            return rank, choice
    return None


def root_site(tree: Tree, X: Rows, y: Any, numbers: Numbers | None, rule: Rule) -> Site:
    """Where a tree began, from its sample, as the literal definitions see it."""
    if tree.is_merged:
        raise InputError("a merged view lacks steps that its rule took: use the full tree")
    points = tree.points(X, numbers)
    cell = PlainCell.root(points, tree.classes.flags(read_labels(y, len(points))), tree.costs)
    return Site.root(rule.parameters(len(points), len(tree.axes)), cell, len(tree.axes))


def plain_cell(site: Site) -> PlainCell:
    assert isinstance(site.cell, PlainCell)
    return site.cell


def cell_in(node: GrownNode, everyone: PlainCell) -> PlainCell:
    """The training points in a node's box."""
    cell = everyone.within(node.box)
    if cell.counts != node.counts:
        f, g = cell.counts
        raise _other_sample(node, f"has {node.counts.f} F and {node.counts.g} G, not {f} and {g}")
    return cell


def site_at(
    tree: Tree, node: GrownNode, X: Rows, y: Any, numbers: Numbers | None, rule: Rule
) -> Site:
    """All that the rule saw at a node. Each step down to it, and its own, must be the rule's."""
    root = root_site(tree, X, y, numbers, rule)
    everyone = cell_in(tree.root, plain_cell(root))
    # The way down may be thousands of steps, so it goes by the fast path.
    axes = [RankedAxis(Column(values)) for values in zip(*everyone.points, strict=True)]
    site = replace(root, cell=RankedSample(axes, bytes(everyone.is_f), everyone.weighing).root())
    for parent, child in pairwise(tree.lineage(node)):
        choice = _choice_taken(rule, site, parent)
        cell = site.cell.divide(choice.split)[child.region]
        site = site.daughter(choice, child.region, child.box, cell)
    if node.step:
        _choice_taken(rule, site, node)
    return replace(site, cell=cell_in(node, everyone))


def _choice_taken(rule: Rule, site: Site, node: GrownNode) -> Choice:
    is_same = site.cell.counts == node.counts
    if is_same and node.step and (place := place_among_choices(rule, site, node.step)):
        return place[1]
    raise _other_sample(node, f"takes a step that {rule.title} would not take on it")


def _other_sample(node: GrownNode, fault: str) -> InputError:
    return InputError(
        f"this is not the sample that the tree was grown on: node #{node.index} {fault}",
        "other-sample",
    )
