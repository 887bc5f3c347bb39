"""Widths, norms (3.06) and quantile cuts (3.02) of any tree, from what its nodes weigh."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from partition_ref.exact.numbers import End, Infinity
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.cuts.cases import CutVerdict, split_verdict
from partition_ref.gordon_olshen.trees.split import Plane
from partition_ref.gordon_olshen.trees.tree import DecisionTree


@dataclass(frozen=True)
class WeighedBoxes:
    """A tree's boxes under a measure H. Nodes are given by their positions."""

    boxes: Mapping[int, Box]
    masses: Mapping[int, Fraction]
    marginal: Callable[[Plane], Fraction]
    """Hᵢ(t), which is asked for only at the tree's own thresholds."""

    def marginal_at(self, axis: int, end: End) -> Fraction:
        """Hᵢ at an end of a box, which may be infinite."""
        if isinstance(end, Infinity):
            return Fraction(end.sign > 0)
        return self.marginal(Plane(axis, end))

    def width(self, node: int, axis: int) -> Fraction:
        """Hᵢ(b(B)) − Hᵢ(a(B))."""
        box = self.boxes[node]
        return self.marginal_at(axis, box.b[axis]) - self.marginal_at(axis, box.a[axis])

    def norm(self, nodes: Iterable[int], axis: int) -> Fraction:
        """Σ width × mass, which over a partition is its norm (3.06)."""
        return sum((self.width(node, axis) * self.masses[node] for node in nodes), Fraction(0))

    def verdict(self, family: Sequence[int], axis: int, p: Fraction) -> CutVerdict | None:
        """(3.03)–(3.05) for a node and then its daughters; None unless they are two."""
        boxes, masses = [self.boxes[i] for i in family], [self.masses[i] for i in family]
        return split_verdict(boxes, axis, p, masses, [self.width(i, axis) for i in family])

    def cases(self, family: Sequence[int], axis: int, p: Fraction) -> frozenset[str]:
        verdict = self.verdict(family, axis, p)
        return verdict.cases if verdict else frozenset()


def splits_above(tree: DecisionTree[Any], axis: int, counted: Callable[[Any], bool]) -> list[int]:
    """For each node, how many of the nodes above it split this axis and are `counted`."""
    above = [0] * len(tree.nodes)
    for node in tree.depth_first:
        added = bool(node.split and node.split.axis == axis and counted(node))
        for child in node.children:
            above[child] = above[node.index] + added
    return above
