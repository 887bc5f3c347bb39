"""What a picture of boxes shows: the boxes at some stage, and the data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from partition_ref.data.columns import Numbers, Rows, numbered_names, read_columns
from partition_ref.data.containers import row_count
from partition_ref.data.labels import Classes, read_labels
from partition_ref.errors import InputError, counted
from partition_ref.exact.numbers import Point
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.rules.features import ColumnReading
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.trees.tree import DecisionTree
from partition_ref.limits import MAX_PICTURE_BOXES, MAX_PICTURE_POINTS
from partition_ref.teaching.pictures.style import (
    class_label,
    classes_of,
    name_label,
    outcome_label,
    vote_of,
)

# A tree is cut short before it passes either of these, unless a depth is given.
LEGIBLE_BOXES, LEGIBLE_ROUNDS = 64, 20


@dataclass(frozen=True)
class Stage:
    """The boxes of one panel. Their tree, if any, is kept to find a point's box quickly."""

    title: str
    boxes: Sequence[Box]
    names: Sequence[str]
    votes: Sequence[str | None]
    tree: DecisionTree[Any] | None = None
    positions: Mapping[int, int] = field(default_factory=dict)
    """Where each of the tree's nodes that is shown stands among the boxes."""

    def owner(self, x: Point) -> int | None:
        """The position of the box that holds a point, if any does."""
        if self.tree is None:
            return next((i for i, box in enumerate(self.boxes) if box.holds(x)), None)
        node = self.tree.root
        while node.index not in self.positions:
            node = self.tree.child_for(node, x)
        return self.positions[node.index]


@dataclass(frozen=True)
class Data:
    """Exact points with their classes, the axes' names, and the key's words for each class."""

    points: Sequence[Point]
    votes: Sequence[str | None]
    names: Sequence[str]
    key: Sequence[tuple[str, str]] = ()
    readings: Sequence[ColumnReading] = ()

    @staticmethod
    def of(X: Rows, y: Any, numbers: Numbers | None, dimension: int) -> Data:
        names = numbered_names(dimension)
        if not _has_sample(X, y):
            return Data([], [], names)
        columns = read_columns(X, numbers)
        if len(columns.columns) != dimension:
            raise InputError(
                f"X has {len(columns.columns)} columns, but the boxes have {dimension} axes",
                "dimension-mismatch",
            )
        points = columns.points()
        if y is None:
            return Data(points, [None] * len(points), columns.names or names)
        classes = Classes.among(read_labels(y, len(points)), None)
        key = [("point F", name_label(classes.f)), ("point G", name_label(classes.g))]
        return Data(points, _votes(classes, y, len(points)), columns.names or names, key)

    @staticmethod
    def of_tree(tree: DecisionTree[Any], X: Rows, y: Any, numbers: Numbers | None) -> Data:
        """The rows as the tree reads them, with its fictitious coordinates."""
        points, classes = tree.points(X, numbers) if _has_sample(X, y) else [], classes_of(tree)
        if classes is None:
            if y is not None:
                raise InputError("a picture marks two classes, and this tree has not: leave out y")
            return Data(points, [None] * len(points), tree.axis_names)
        votes = [None] * len(points) if y is None else _votes(classes, y, len(points))
        key = [(f"says {vote}", f"says {class_label(classes, vote)}") for vote in "FG"]
        key += [(f"point {vote}", f"point of {class_label(classes, vote)}") for vote in "FG"]
        readings = tree.features.readings if isinstance(tree, Tree) and numbers != "exact" else ()
        return Data(points, votes, tree.axis_names, key, readings)


def stage_of(partition: Partition, title: str) -> Stage:
    count = _checked_count(len(partition))
    return Stage(title, partition.boxes, [str(i) for i in range(count)], [None] * count)


def rounds_of(tree: DecisionTree[Any], depths: Iterable[int], brief: bool = False) -> list[Stage]:
    """The tree's partition after each number of rounds, with each box's own vote (5.01)."""
    stages, classes = [], classes_of(tree)
    for depth in (min(depth, tree.depth) for depth in depths):
        nodes = tree.frontier(depth)
        boxes = counted(_checked_count(len(nodes)), "box", "boxes")
        title = f"Round {depth:,} of {tree.depth:,}: {boxes}"
        if not brief:
            title = f"{tree.title}: {boxes}" if depth == tree.depth else f"{title}, cut short"
        votes = [vote_of(tree, x, classes) for x in nodes]
        names = [
            f"#{x.index} {vote or outcome_label(tree, x)}"
            for x, vote in zip(nodes, votes, strict=True)
        ]
        positions = {x.index: i for i, x in enumerate(nodes)}
        stages.append(
            Stage(title, [tree.boxes[x.index] for x in nodes], names, votes, tree, positions)
        )
    return stages


def deepest_round(tree: DecisionTree[Any]) -> int:
    """The last round whose boxes are few enough to tell apart."""
    gains: Counter[int] = Counter()
    for node in tree.nodes:
        gains[node.depth] += max(len(node.children) - 1, 0)
    sizes = accumulate(
        (gains[depth] for depth in range(min(tree.depth, LEGIBLE_ROUNDS))), initial=1
    )
    return sum(size <= LEGIBLE_BOXES for size in sizes) - 1


def _votes(classes: Classes, y: Any, count: int) -> list[str | None]:
    return ["F" if flag else "G" for flag in classes.flags(read_labels(y, count))]


def _has_sample(X: Rows, y: Any) -> bool:
    if X is None and y is not None:
        raise InputError("the labels y need their rows X")
    if (row_count(X) or 0) > MAX_PICTURE_POINTS:
        raise InputError(
            f"X has {len(X):,} rows, but a picture shows at most {MAX_PICTURE_POINTS:,}: "
            "give some of them",
            "past-limit",
        )
    return X is not None


def _checked_count(boxes: int) -> int:
    if boxes > MAX_PICTURE_BOXES:
        raise InputError(
            f"there are {boxes:,} boxes, but a picture shows at most {MAX_PICTURE_BOXES:,}",
            "past-limit",
        )
    return boxes
