"""`max_leaf_nodes`: whether best-first growth should have split some leaf before another node."""

import math
from collections.abc import Mapping
from fractions import Fraction

from partition_ref.models.audit.verdicts import SOUND, Verdicts
from partition_ref.models.criteria.amounts import Score
from partition_ref.models.imported import ImportedTree


def spare_leaves(tree: ImportedTree) -> float:
    """How many more leaves the tree might have had."""
    return (tree.stopping.max_leaf_nodes or math.inf) - (len(tree.entries) + 1) // 2


def within_budget(
    tree: ImportedTree, verdicts: Verdicts, decreases: Mapping[int, Score], slack: Fraction
) -> Verdicts:
    """Revise the nodes' verdicts, given in depth-first order, for a tree with no leaves to spare.

    `decreases` has each node's weight times its gain. Two that differ by at most `slack` may have
    been split in either order.
    """
    owed = {node for node, verdict in verdicts.items() if verdict.kind == "should-split"}
    is_order_known = tree.splitter.tries_every_cut and not tree.stopping.ccp_alpha
    passed_over = _passed_over(tree, decreases, owed, slack) if is_order_known else set()
    verdicts = verdicts | {node: verdicts[node].as_leaf() for node in owed - passed_over}
    if spare_leaves(tree) and verdicts[0].kind in SOUND:
        verdicts[0] = verdicts[0]._replace(kind="forbidden-split", broken="max_leaf_nodes")
    return verdicts


def _passed_over(
    tree: ImportedTree, decreases: Mapping[int, Score], leaves: set[int], slack: Fraction
) -> set[int]:
    """The leaves that best-first growth would have split. It is empty if some order grows the tree.

    When the internal node with the least decrease is split, no leaf with a greater one can exist
    yet. So all such leaves must lie below that node, or if several tie, below the one that is split
    last. The same argument then applies to that subtree.
    """
    order = list(decreases)
    place = {node: i for i, node in enumerate(order)}
    end: dict[int, int] = {}
    for index in reversed(order):
        children = tree.nodes[index].children
        end[index] = end[children[-1]] if children else place[index] + 1

    def below(numerator: int) -> list[int]:
        return order[place[numerator] + 1 : end[numerator]]

    passed_over: set[int] = set()
    region = order
    while leaves and (forks := [i for i in region if tree.nodes[i].children]):
        least = min(decreases[fork] for fork in forks)
        leaves = {leaf for leaf in leaves if decreases[leaf] > least + slack}
        weakest = [fork for fork in forks if decreases[fork] <= least + slack]
        following = [*(place[fork] for fork in weakest[1:]), len(order)]
        lowest = [
            fork for fork, after in zip(weakest, following, strict=True) if after >= end[fork]
        ]
        region = max(map(below, lowest), key=lambda nodes: len(leaves.intersection(nodes)))
        passed_over |= leaves.difference(region)
        leaves -= passed_over
    return passed_over
