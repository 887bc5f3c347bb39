"""Down a tree, with the rows that reach each node. Each column is sorted only once."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from partition_ref.audits.scan import Order, Place
from partition_ref.audits.verdict import RawCut
from partition_ref.models.imported import Fork, ImportedTree
from partition_ref.samples.columns import Columns


class Visit(NamedTuple):
    node: int
    depth: int
    orders: Sequence[Order]
    """The rows that reach the node, once for each axis."""
    left_size: int
    """How many of them a fork sends left."""

    @property
    def rows(self) -> Order:
        return self.orders[0]


class Walk:
    """The visits to a tree's nodes, depth first, by the rows of positive weight."""

    def __init__(self, tree: ImportedTree, columns: Columns, weights: Sequence[int]) -> None:
        self._tree = tree
        self._values = [column.sortable() for column in columns.columns]
        self._routed = [column.sortable() for column in tree.routed(columns).columns]
        self._rows = [row for row, weight in enumerate(weights) if weight]

    def __iter__(self) -> Iterator[Visit]:
        orders = [sorted(self._rows, key=list(values).__getitem__) for values in self._values]
        waiting = [(0, 0, orders)]
        while waiting:
            index, depth, orders = waiting.pop()
            node, size = self._tree.nodes[index], 0
            if isinstance(node, Fork):
                # Rounding keeps the order, so the rows that go left come first on this axis.
                face, order = self._tree.faces[index], orders[node.axis]
                bisect = bisect_right if face.relation == "<=" else bisect_left
                size = bisect(order, face.value, key=self._routed[node.axis].__getitem__)
                is_left = set(order[:size]).__contains__
                waiting += (
                    (node.right, depth + 1, [list(filterfalse(is_left, rows)) for rows in orders]),
                    (node.left, depth + 1, [list(filter(is_left, rows)) for rows in orders]),
                )
            yield Visit(index, depth, orders, size)

    def is_gap(self, axis: int, row: int, following: int) -> bool:
        values = self._values[axis]
        return bool(values[row] != values[following])

    def cut(self, visit: Visit, place: Place) -> RawCut:
        axis, size = place
        values, order = self._values[axis], visit.orders[axis]
        return axis, values[order[size - 1]], values[order[size]]
