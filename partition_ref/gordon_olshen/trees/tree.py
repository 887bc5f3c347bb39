"""The structure that the rules grow and that other libraries' trees are read into."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from partition_ref.data.columns import Categories, Numbers, Rows
from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Point, integer
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.trees.split import Exact, PartialPoint, Split


@dataclass(frozen=True, kw_only=True, slots=True)
class Node:
    """One node. `index`, `parent` and `children` are positions in the tree's `nodes`."""

    index: int
    parent: int | None
    region: int
    """Which region of the parent's split leads here."""
    depth: int
    split: Split | None
    children: tuple[int, ...]
    says: Label | None
    """The class that it votes for, if it votes."""
    value: tuple[Exact, ...] = field(default=(), compare=False)
    """The numbers that it holds, if any: a mean, or a share or a score for each class."""


AnyNode = TypeVar("AnyNode", bound=Node)


@dataclass(frozen=True, repr=False)
class DecisionTree(ABC, Generic[AnyNode]):
    """What `fit` and `import_tree` both return: a flat tuple of nodes, with the root first.

    >>> from partition_ref import DecisionTree, Rule1, fit
    >>> tree = fit([[1], [2], [3], [4]], "aabb", Rule1(k=3))
    >>> isinstance(tree, DecisionTree), tree.depth, tree.leaf_at([3]).index
    (True, 1, 2)
    >>> print(*tree.partition)
    (-inf, 2] (2, inf)
    """

    nodes: tuple[AnyNode, ...]

    @property
    @abstractmethod
    def title(self) -> str:
        """What kind of tree this is, in a few words."""

    @property
    @abstractmethod
    def axis_names(self) -> tuple[str, ...]: ...

    @abstractmethod
    def points(self, X: Rows, numbers: Numbers | None = None) -> list[Point]:
        """A user's rows, as the exact points that this tree takes them for."""

    @abstractmethod
    def apply(self, X: Rows) -> list[int]:
        """Each row's leaf, as a position in `nodes`."""

    def label(self, says: Any) -> Label | None:
        """The user's label for what a node says."""
        return None if says is None else says

    def categories(self, axis: int) -> Categories:
        """The ordered categories whose ranks are the values on an axis, if it has any."""
        return ()

    @property
    def axes(self) -> range:
        return range(len(self.axis_names))

    @property
    def root(self) -> AnyNode:
        return self.nodes[0]

    @cached_property
    def depth_first(self) -> tuple[AnyNode, ...]:
        """Every node, each before its children, and the lower region before the upper."""
        order, waiting = [], [0]
        while waiting:
            order.append(node := self.nodes[waiting.pop()])
            waiting += reversed(node.children)
        return tuple(order)

    @cached_property
    def leaves(self) -> tuple[AnyNode, ...]:
        return tuple(node for node in self.depth_first if not node.children)

    @cached_property
    def depth(self) -> int:
        return max(leaf.depth for leaf in self.leaves)

    def node(self, node: Node | int) -> AnyNode:
        """One of the nodes, given as itself or by its position."""
        if not isinstance(node, Node):
            return self.nodes[integer(node, "node", least=0, most=len(self.nodes) - 1)]
        if self.nodes[node.index : node.index + 1] != (node,):
            raise InputError(f"this node #{node.index} belongs to another tree")
        return self.nodes[node.index]

    def lineage(self, node: AnyNode) -> list[AnyNode]:
        """The nodes from the root down to this one."""
        rising = [node]
        while (parent := rising[-1].parent) is not None:
            rising.append(self.nodes[parent])
        return rising[::-1]

    def split_above(self, node: Node) -> Split | None:
        """The split that made a node. The root has none."""
        return None if node.parent is None else self.nodes[node.parent].split

    def child_for(self, node: AnyNode, x: PartialPoint) -> AnyNode:
        """The child to which a node that is no leaf sends an exact point."""
        region = node.split and node.split.region(x)
        for child in node.children:
            if self.nodes[child].region == region:
                return self.nodes[child]
        raise InputError(f"the point lacks a value that node {node.index} needs", "missing-value")

    def leaf_at(self, x: PartialPoint) -> AnyNode:
        """The leaf that an exact point reaches."""
        node = self.root
        while node.children:
            node = self.child_for(node, x)
        return node

    @cached_property
    def boxes(self) -> Mapping[int, Box]:
        """The box (2.06) of each node, by position. A node that no point reaches has none."""
        boxes = {0: Box(BasicBox.whole_space(len(self.axes)))}
        for node in self.depth_first:
            if node.split and node.index in boxes:
                parts = node.split.daughters(boxes[node.index])
                regions = {i: self.nodes[i].region for i in node.children}
                boxes |= {i: parts[region] for i, region in regions.items() if region in parts}
        return boxes

    def frontier(self, depth: int) -> list[AnyNode]:
        """The nodes whose boxes are the partition after so many rounds of splits."""
        reached = (node for node in self.depth_first if node.index in self.boxes)
        return [x for x in reached if x.depth == depth or (x.depth < depth and not x.children)]

    @cached_property
    def partition(self) -> Partition:
        """The leaves' boxes, Q⁽ⁿ⁾ (2.08)."""
        return Partition(self.boxes[leaf.index] for leaf in self.frontier(self.depth))

    def partitions(self) -> Iterator[Partition]:
        """The refinements (4.01a), from {ℝᵈ}. Each round divides every box that is no leaf."""
        frontier, partition = [0], Partition([self.boxes[0]])
        yield partition
        while daughters := {
            position: [i for i in self.nodes[index].children if i in self.boxes]
            for position, index in enumerate(frontier)
            if self.nodes[index].children
        }:
            frontier = [i for at, index in enumerate(frontier) for i in daughters.get(at, [index])]
            boxes = {at: [self.boxes[i] for i in group] for at, group in daughters.items()}
            yield (partition := partition.refined(boxes))


def axis_of(axis: int | str, names: Sequence[str]) -> int:
    """The position of an axis that is given by its name or by its position."""
    if isinstance(axis, str) and axis in names:
        return names.index(axis)
    if isinstance(axis, str) and not axis.strip().isdecimal():
        raise InputError(f"there is no axis {shown(axis)}; there are {shown(list(names))}")
    return integer(axis, "axis", least=0, most=len(names) - 1)
