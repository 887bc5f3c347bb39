"""Down a tree, with the rows that reach each node. Each column is sorted only once."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, filterfalse
from operator import gt
from typing import Any, NamedTuple

from partition_ref.audits.report import RawCut
from partition_ref.criteria.scan import Order, Place, gather
from partition_ref.models.imported import ImportedTree
from partition_ref.samples.columns import Columns
from partition_ref.trees.tree import Node

# Bisecting for the end of each run of ties beats reading every row once runs are this long.
_LONG_RUN = 4


class Visit(NamedTuple):
    node: Node
    orders: Sequence[Order]
    """The rows that reach the node, once for each axis."""
    rows: Order
    left_size: int
    """How many of them its split sends left."""


class Walk:
    """The visits to a tree's nodes, depth first, by the rows of positive weight."""

    def __init__(self, tree: ImportedTree, columns: Columns, weights: Sequence[int]) -> None:
        self._tree = tree
        self.values = [list(column.sortable()) for column in columns.columns]
        self._routed = [column.sortable() for column in tree.routed(columns).columns]
        rows = [row for row, weight in enumerate(weights) if weight]
        self.orders = [sorted(rows, key=values.__getitem__) for values in self.values]

    def __iter__(self) -> Iterator[Visit]:
        waiting: list[Sequence[Order]] = [self.orders]
        for node in self._tree.depth_first:
            orders, size = waiting.pop(), 0
            if node.split:
                # Rounding keeps the order, so the rows that go left come first on this axis.
                axis, (face,), _, _ = node.split.questions[0]
                bisect = bisect_right if face.relation == "<=" else bisect_left
                size = bisect(orders[axis], face.value, key=self._routed[axis].__getitem__)
                waiting += _divided(orders, orders[axis][:size], orders[axis][size:])[::-1]
            yield Visit(node, orders, orders[0], size)

    def cut(self, visit: Visit, place: Place) -> RawCut:
        axis, size = place
        values, order = self.values[axis], visit.orders[axis]
        return axis, values[order[size - 1]], values[order[size]]


class Gaps:
    """Where a cut can pass: before each row whose value is beyond the reach of the one before."""

    def __init__(
        self, walk: Walk, values: Sequence[Sequence[Any]], reaches: Sequence[Sequence[Any]]
    ) -> None:
        self._values, self._reaches = values, reaches
        self._distinct = [len(set(column)) for column in values]
        # An axis with no ties in the whole sample has none at any node.
        self.tied_axes = {
            axis
            for axis, order in enumerate(walk.orders)
            if len(self.among(axis, order, range(1, len(order)))) < len(order) - 1
        }

    def among(self, axis: int, order: Order, sizes: range) -> list[int]:
        """Those of these numbers of rows that a cut can leave on its left."""
        values, reaches = self._values[axis], self._reaches[axis]
        if len(order) < _LONG_RUN * self._distinct[axis]:
            rising = gather(values, order)
            before = rising if reaches is values else gather(reaches, order)
            return list(compress(sizes, map(gt, rising[sizes.start :], before[sizes.start - 1 :])))
        found, size, value_of = [], sizes.start - 1, values.__getitem__
        while (
            sizes
            and (size := bisect_right(order, reaches[order[size]], size, key=value_of)) in sizes
        ):
            if values[order[size]] > reaches[order[size - 1]]:
                found.append(size)
        return found


def _divided(orders: Sequence[Order], left: Order, right: Order) -> list[list[Order]]:
    """Each side's rows in every order. Half the nodes of a regression tree have just one row."""
    is_left = set(left).__contains__
    return [
        [list(keep(is_left, rows)) for rows in orders] if len(side) > 1 else [side] * len(orders)
        for side, keep in ((left, filter), (right, filterfalse))
    ]
