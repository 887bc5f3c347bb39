"""A fitted tree: its nodes, its partitions, its norms and its predictions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from partition_ref.boxes.partition import Partition
from partition_ref.criteria.costs import Costs, Vote, Weighing
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Point, integer
from partition_ref.rules.features import Features
from partition_ref.rules.node import Node, Record, build_nodes, width_from
from partition_ref.rules.outline import outline
from partition_ref.rules.paths import descent
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Parameters
from partition_ref.samples.columns import Numbers, Rows
from partition_ref.samples.labels import Classes, Label
from partition_ref.trees.split import Plane


@dataclass(frozen=True, repr=False)
class Tree:
    """What `fit` returns. `nodes` is flat and depth first, with the lower daughter first.

    >>> from partition_ref import Rule1, fit
    >>> tree = fit([[1], [2], [3], [4]], "aabb", Rule1(k=3))
    >>> tree.predict([[2], ["2.01"]]), tree.norms
    (['a', 'b'], (Fraction(1, 2),))
    """

    rule: Rule
    costs: Costs
    classes: Classes
    features: Features
    nodes: tuple[Node, ...]
    marginals: Mapping[Plane, Fraction] = field(hash=False)
    """Ĥᵢ(t) at each threshold, from which the widths follow without the sample."""
    is_merged: bool = False

    @property
    def root(self) -> Node:
        return self.nodes[0]

    @cached_property
    def leaves(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.step is None)

    @property
    def depth(self) -> int:
        return max(leaf.depth for leaf in self.leaves)

    @property
    def axes(self) -> range:
        """The raw axes, then the fictitious ones."""
        return self.root.box.axes

    @property
    def axis_names(self) -> tuple[str, ...]:
        return self.features.axis_names

    @property
    def parameters(self) -> Parameters:
        return self.rule.parameters(self.root.counts.total, len(self.axes))

    @property
    def weighing(self) -> Weighing:
        return Weighing(self.costs, self.root.counts)

    def label(self, vote: Vote) -> Label:
        return self.classes.f if vote == "F" else self.classes.g

    def width(self, node: Node, axis: int) -> Fraction:
        """Ĥᵢ(b(B)) − Ĥᵢ(a(B))."""
        return width_from(self.marginals, node.box, axis)

    @cached_property
    def norms(self) -> tuple[Fraction, ...]:
        """The norm (3.06) of the leaves on each axis, under the empirical mixture."""
        return tuple(
            sum((self.width(leaf, axis) * leaf.mass for leaf in self.leaves), Fraction(0))
            for axis in self.axes
        )

    @cached_property
    def partition(self) -> Partition:
        """The leaves' boxes, Q⁽ⁿ⁾."""
        return Partition(leaf.box for leaf in self.leaves)

    def partitions(self) -> Iterator[Partition]:
        """The refinements (4.01a), from {ℝᵈ}. Each round divides every box that is no leaf."""
        frontier, partition = [self.root], Partition([self.root.box])
        yield partition
        while daughters := {
            position: [self.nodes[child].box for child in node.children]
            for position, node in enumerate(frontier)
            if node.children
        }:
            frontier = [self.nodes[i] for node in frontier for i in node.children or [node.index]]
            yield (partition := partition.refined(daughters))

    def leaf_at(self, x: Point) -> Node:
        """The leaf whose box holds an exact point that has a coordinate on every axis."""
        *_, leaf = descent(self.nodes, x)
        return leaf

    def apply(self, X: Rows, *, numbers: Numbers | None = None) -> list[int]:
        """Each row's leaf, as a position in `nodes`.

        A row reaches the same leaf as text and as the nearest doubles; where the tree cannot tell
        which leaf that is, it refuses. `numbers="exact"` takes every value at its word.
        """
        return self.features.route(X, lambda x: self.leaf_at(x).index, numbers)

    def predict(self, X: Rows, *, numbers: Numbers | None = None) -> list[Label]:
        """Each row's label, by its leaf's vote (5.01)."""
        return [self.label(self.nodes[leaf].says) for leaf in self.apply(X, numbers=numbers)]

    def density_ratios(self, X: Rows, *, numbers: Numbers | None = None) -> list[Fraction | None]:
        """Each row's estimate of dF/dH (2.33); None in an empty leaf."""
        return [self.nodes[leaf].density_ratio for leaf in self.apply(X, numbers=numbers)]

    def merged(self) -> Tree:
        """The same classifier without its gratuitous splits, those whose leaves all vote alike.

        See the remark after (1.07). The view has fewer cuts, so its norms may be larger.
        """
        votes = [{node.says} for node in self.nodes]
        for node in reversed(self.nodes):
            votes[node.index].update(*(votes[child] for child in node.children))
        records: list[Record] = []
        kept_splits: dict[int | None, int | None] = {None: None}
        for node in self.nodes:
            if node.parent in kept_splits:
                step = node.step if len(votes[node.index]) == 2 else None
                if step:
                    kept_splits[node.index] = len(records)
                action = (step.split, step.reason) if step else None
                parent = kept_splits[node.parent]
                records.append(Record(parent, node.region, node.box, node.counts, action))
        planes = [plane for r in records if r.action for plane in r.action[0].planes]
        marginals = {plane: self.marginals[plane] for plane in planes}
        nodes = build_nodes(records, marginals, self.weighing, self.parameters.p)
        return replace(self, nodes=nodes, marginals=marginals, is_merged=True)

    def __str__(self) -> str:
        return "\n".join(outline(self))

    def __repr__(self) -> str:
        return f"<Tree of {self.rule.title}: {len(self.leaves)} leaves, depth {self.depth}>"


def as_tree(value: object) -> Tree:
    if not isinstance(value, Tree):
        raise InputTypeError(f"tree is {shown(value)}, but must be a Tree")
    return value


def node_of(tree: Tree, node: Node | int) -> Node:
    """One of the tree's nodes, given as itself or by its position."""
    nodes = as_tree(tree).nodes
    if not isinstance(node, Node):
        return nodes[integer(node, "node", least=0, most=len(nodes) - 1)]
    if nodes[node.index : node.index + 1] != (node,):
        raise InputError(f"this node #{node.index} belongs to another tree")
    return node
