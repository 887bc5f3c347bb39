"""Best-first growth up to `max_leaf_nodes`: which leaves had a better claim than some fork."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from partition_ref.audits.judge import NodeJudgement, vote_kind
from partition_ref.audits.report import NodeVerdict
from partition_ref.models.imported import ImportedTree


def is_spent(tree: ImportedTree) -> bool:
    """Whether the tree has all the leaves that it may."""
    return len(tree.leaves) >= (tree.stopping.max_leaf_nodes or len(tree.nodes) + 1)


def within_budget(
    tree: ImportedTree, judgements: Mapping[int, NodeJudgement]
) -> dict[int, NodeVerdict]:
    """The verdicts on a tree that has spent its leaves, from judgements in depth-first order."""
    verdicts = {node: judged.verdict for node, judged in judgements.items()}
    owed = {node for node, verdict in verdicts.items() if verdict.kind == "should-split"}
    decreases = {node: judged.decrease for node, judged in judgements.items()}
    for node in owed - _passed_over(tree, decreases, owed):
        leaf = verdicts[node]
        verdicts[node] = replace(leaf, kind=vote_kind(leaf.is_vote_wrong, len(leaf.winners)))
    if len(tree.leaves) != tree.stopping.max_leaf_nodes and not verdicts[0].is_fault:
        verdicts[0] = replace(verdicts[0], kind="forbidden-split", broken="max_leaf_nodes")
    return verdicts


def _passed_over(
    tree: ImportedTree, decreases: Mapping[int, Fraction], leaves: set[int]
) -> set[int]:
    """Leaves that stand in the way of growing the forks best first. Empty if some order can.

    When a weakest fork is split, no better leaf may exist yet. So the better leaves all lie below
    the one that is split last among the weakest, and below it the same argument starts again.
    """
    order = list(decreases)
    place = {node: i for i, node in enumerate(order)}
    end: dict[int, int] = {}
    for index in reversed(order):
        children = tree.nodes[index].children
        end[index] = end[children[-1]] if children else place[index] + 1

    def below(top: int) -> list[int]:
        return order[place[top] + 1 : end[top]]

    passed_over: set[int] = set()
    region = order
    while leaves and (forks := [i for i in region if tree.nodes[i].children]):
        least = min(decreases[fork] for fork in forks)
        leaves = {leaf for leaf in leaves if decreases[leaf] > least}
        weakest = [fork for fork in forks if decreases[fork] == least]
        following = [*(place[fork] for fork in weakest[1:]), len(order)]
        lowest = [
            fork for fork, after in zip(weakest, following, strict=True) if after >= end[fork]
        ]
        region = max(map(below, lowest), key=lambda nodes: len(leaves.intersection(nodes)))
        passed_over |= leaves.difference(region)
        leaves -= passed_over
    return passed_over
