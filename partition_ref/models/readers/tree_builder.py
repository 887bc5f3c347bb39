"""The trees of a model, checked and renumbered as a reader hands over their nodes."""

import math
from collections.abc import Callable
from itertools import chain
from typing import TypeAlias

from partition_ref.errors import InputError, shown
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree, Leaf, NodeStatistics, TargetColumn
from partition_ref.models.precision import Precision

SourceNode: TypeAlias = Fork | list[float]
"""A node as a reader gives it: a split with the reader's child numbers, or a leaf's values."""

_LEAF, _NOTHING_STORED = Leaf(), NodeStatistics()


class TreeBuilder:
    """Collects the trees of one model. In each, a child comes after its parent."""

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self.trees: list[ImportedTree] = []
        self._ids: dict[int, int] = {}  # All trees use one object for a number, to save memory.

    def add(
        self,
        read: Callable[[int], SourceNode],
        root: int = 0,
        *,
        output: int = 0,
        factor: float = 1.0,
        name: Callable[[int], int] = int,
    ) -> None:
        """Add a tree by calling `read` on each node, breadth first from `root`.

        `name` turns the reader's number for a node into the library's.
        """
        entries: list[Fork | Leaf] = []
        stored, seen, queue, this = [], set(), [root], f"tree {len(self.trees)}"
        for number in queue:
            if isinstance(node := read(number), list):
                entries.append(_LEAF)
                stored.append(NodeStatistics(tuple(node)))
                continue
            if number in seen:
                raise InputError(
                    f"node {name(number)} of {this} is reached twice, so these nodes are no tree"
                )
            seen.add(number)
            axis, relation, values, left, right, missing, numbers, band = node
            if not (isinstance(axis, int) and 0 <= axis < self.dimension):
                raise InputError(f"{this} asks about column {shown(axis)} of {self.dimension}")
            if values and values[0] != values[0]:
                raise InputError(f"in {this}, a threshold is NaN")
            first = len(queue)
            entries.append(Fork(axis, relation, values, first, first + 1, missing, numbers, band))
            stored.append(_NOTHING_STORED)
            queue += left, right
        ids = list(map(name, queue))
        tree = ImportedTree(
            dimension=self.dimension,
            entries=tuple(entries),
            stored=tuple(stored),
            ids=tuple(map(self._ids.setdefault, ids, ids)),
            first_output=output,
            factor=factor,
            outputs=(TargetColumn(),) * len(stored[-1].value),
            precision=Precision("float64"),
            cannot_judge=("a tree of an imported model",),
        )
        if not all(map(math.isfinite, chain([factor], *tree.leaf_values.values()))):
            raise InputError(f"{this} has a leaf or a weight that is not finite")
        self.trees.append(tree)
