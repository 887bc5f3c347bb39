"""From a user's rows to the exact points that a tree's boxes are made of.

Thresholds are sample values, so rows lie exactly on them, where 0.1 and the double nearest to it
fall on different sides. A tree reads a row so that both reach the same leaf.
"""

import math
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import product
from math import prod
from typing import Any, Literal, TypeAlias

from partition_ref.data.categories import read_ordered
from partition_ref.data.columns import (
    Categories,
    Column,
    Columns,
    Numbers,
    Rows,
    Value,
    nearest_double,
    nearest_single,
    numbered_names,
    read_columns,
)
from partition_ref.data.containers import row_count
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Point
from partition_ref.gordon_olshen.rules.fictitious import Coordinate, coordinate_name, lifted
from partition_ref.gordon_olshen.rules.ranked import RankedAxis
from partition_ref.gordon_olshen.trees.routing import DEEP_TREE, leaf_finder
from partition_ref.gordon_olshen.trees.split import Question
from partition_ref.gordon_olshen.trees.tree import DecisionTree, Node

FictitiousNeed: TypeAlias = Literal["nothing", "double", "text"]

_ROWS_FOR_ARRAYS = 100


@dataclass(frozen=True)
class ColumnReading:
    """One raw column of a tree, as it was read in training."""

    numbers: Numbers
    thresholds: tuple[Fraction, ...] = field(default=(), compare=False)
    twins: tuple[Fraction, ...] = ()
    """Training values next to a threshold that have the same nearest double."""
    fictitious_need: FictitiousNeed = "nothing"
    """What fictitious coordinates need of a value: "double" if every training value can be
    recovered from its nearest double, as a short decimal can, and otherwise its "text"."""
    categories: Categories = ()
    """If the column held ordered categories, their names. The tree's values are their ranks."""

    @staticmethod
    def learned(
        column: Column, ranked: RankedAxis, thresholds: Iterable[Fraction], feeds_others: bool
    ) -> "ColumnReading":
        cuts = tuple(sorted(thresholds))
        if column.numbers != "exact" or column.categories:
            return ColumnReading(column.numbers, cuts, categories=column.categories)
        twins: set[Fraction] = set()
        for threshold in cuts:
            rank = ranked.ranks_up_to(threshold) - 1
            neighbours = (ranked.value(r) for r in (rank - 1, rank + 1) if 0 <= r < ranked.size)
            twins.update(x for x in neighbours if nearest_double(x) == nearest_double(threshold))
        need: FictitiousNeed = "nothing"
        if feeds_others:
            values = map(ranked.value, range(ranked.size))
            need = "double" if all(_shortest(x) == x for x in values) else "text"
        return ColumnReading("exact", cuts, tuple(sorted(twins)), need)

    def meanings(self, value: Value) -> list[Fraction]:
        """What a value may stand for, the likeliest first. They must all reach one leaf.

        With none, it cannot be read at all.
        """
        if self.numbers != "exact":
            double = nearest_double(value)
            held = nearest_single(double) if self.numbers == "float32" else double
            return [Fraction(held if math.isfinite(held) else value)]
        if not isinstance(value, (float, Decimal)):
            return [Fraction(value)]
        known = self._known.get(nearest_double(value))
        if isinstance(value, float):
            return [] if self.fictitious_need == "text" else known or [_shortest(value)]
        # Text is exact, but it must not part ways with its own double.
        as_double = exact = Fraction(value)
        if known:
            as_double = min(max(exact, known[0]), known[-1])
        elif self.fictitious_need == "double":
            as_double = _shortest(value)
        return [exact] if as_double == exact else [exact, as_double]

    def rounded(self, values: Sequence[Value]) -> Sequence[float]:
        """The values in this column's floats, or in doubles if it is exact.

        Rounding keeps the order, and a value rounds as all its meanings do. So wherever a value and
        a threshold round differently, the floats show which side every meaning is on.
        """
        doubles = values if isinstance(values, array) else array("d", map(nearest_double, values))
        return array("f", doubles) if self.numbers == "float32" else doubles

    def by_interval(
        self, question: Question, rows: Sequence[int], column: Column, rounded: Sequence[float]
    ) -> list[Sequence[int]] | None:
        """The rows in each interval of a rule's question. None if a value's meanings part."""
        (threshold,) = self.rounded([question.faces[0].value])  # All its faces are there.
        below, equal, above = _compared(rows, rounded, threshold)
        groups = [below, *([] for _ in question.faces[1:]), above]
        if not equal:
            return groups
        intervals_of = lru_cache(None, typed=True)(
            lambda value: list(set(map(question.interval_of, self.meanings(value))))
        )
        tied: list[list[int]] = [[] for _ in groups]
        for row in equal:
            if len(intervals := intervals_of(column.values[row])) != 1:
                return None
            tied[intervals[0]].append(row)
        return list(map(_joined, groups, tied))

    @cached_property
    def _known(self) -> dict[float, list[Fraction]]:
        """The thresholds and twins that each double is nearest to, rising."""
        known: dict[float, list[Fraction]] = {}
        for value in sorted({*self.thresholds, *self.twins}):
            if math.isfinite(double := nearest_double(value)):
                known.setdefault(double, []).append(value)
        return known


def _compared(
    rows: Any, values: Sequence[float], threshold: float
) -> tuple[Sequence[int], list[int], Sequence[int]]:
    """The rows whose values are below, at and above a threshold.

    Many rows are kept in NumPy's arrays, if that is loaded: the gain would not repay its import.
    """
    if len(rows) >= _ROWS_FOR_ARRAYS and (numpy := sys.modules.get("numpy")):
        rows = numpy.arange(len(rows)) if isinstance(rows, range) else numpy.asarray(rows)
        own = numpy.asarray(values)[rows]
        return rows[own < threshold], rows[own == threshold].tolist(), rows[own > threshold]
    rows = _listed(rows)
    below = [row for row in rows if values[row] < threshold]
    above = [row for row in rows if values[row] > threshold]
    has_ties = len(below) + len(above) < len(rows)
    return below, [row for row in rows if values[row] == threshold] if has_ties else [], above


def _listed(rows: Any) -> Any:
    return rows if isinstance(rows, (list, range)) else rows.tolist()


def _joined(rows: Any, more: list[int]) -> Any:
    if isinstance(rows, list):
        return rows + more
    return sys.modules["numpy"].append(rows, more) if more else rows


def _shortest(value: Value) -> Fraction:
    """The shortest decimal with the same nearest double: what a person would have typed."""
    double = nearest_double(value)
    return Fraction(Decimal(repr(double)) if math.isfinite(double) else value)


_MOST_MEANINGS = 4096

Meanings = Sequence[Sequence[Fraction]]


class AmbiguousRowError(InputError):
    """A row's leaf depends on whether it is read as exact values or as doubles."""

    code = "ambiguous-row"

    def __init__(self, message: str, code: str | None = None, row: int = 0) -> None:
        super().__init__(message, code)
        self.row = row


@dataclass(frozen=True)
class Features:
    """The raw columns' names and readings, and the fictitious coordinates made from them."""

    names: tuple[str, ...] | None
    readings: tuple[ColumnReading, ...]
    fictitious: tuple[Coordinate, ...] = ()

    @property
    def raw_names(self) -> tuple[str, ...]:
        return self.names or numbered_names(len(self.readings))

    @property
    def axis_names(self) -> tuple[str, ...]:
        return self.raw_names + tuple(coordinate_name(f, self.raw_names) for f in self.fictitious)

    @property
    def ordered(self) -> dict[str, Categories]:
        """The categories of each ordered column, by its name."""
        pairs = zip(self.raw_names, self.readings, strict=True)
        return {name: reading.categories for name, reading in pairs if reading.categories}

    @property
    def needs(self) -> dict[str, Any]:
        """The keywords with which `read_sample` finds these columns in a CSV file."""
        return {"names": self.names, "dimension": len(self.readings), "ordered": self.ordered}

    def points(self, X: Rows, numbers: Numbers | None = None) -> list[Point]:
        """Each row as the point that it most likely stands for, on every axis."""
        rows = self._meanings(self.columns(X, numbers), numbers)
        return [lifted(tuple(cell[0] for cell in row), self.fictitious) for row in rows]

    def route(self, X: Rows, tree: DecisionTree[Any], numbers: Numbers | None) -> list[int]:
        """The one leaf of the tree that each row reaches under every meaning of its values."""
        if row_count(X) == 0:
            return []
        columns, leaves = self.columns(X, numbers), None
        if not self.fictitious and tree.depth <= DEEP_TREE:
            leaves = _leaves_node_by_node(tree, columns, self._readings(numbers))
        if leaves:
            return leaves
        leaf_at, leaves = leaf_finder(tree, len(columns)), []
        for position, row in enumerate(self._meanings(columns, numbers)):
            reached = {leaf_at(lifted(x, self.fictitious)) for x in _alternatives(row)}
            if len(reached) != 1:
                doubtful = (columns.place(axis) for axis, cell in enumerate(row) if len(cell) > 1)
                raise _ambiguous(position, ", ".join(doubtful))
            leaves += reached
        return leaves

    def columns(self, X: Rows, numbers: Numbers | None = None) -> Columns:
        """The tree's own columns of X, with each category as the rank that it had in training."""
        read = read_ordered(X, [reading.categories for reading in self.readings], self.names)
        return read_columns(read.select(self.names, len(self.readings)), numbers)

    def _readings(self, numbers: Numbers | None) -> Sequence[ColumnReading]:
        exact = [ColumnReading("exact")] * len(self.readings)
        return exact if numbers == "exact" else self.readings

    def _meanings(self, columns: Columns, numbers: Numbers | None) -> Iterator[Meanings]:
        # Real columns repeat their values. The cache is typed, as 0.5 is not read like "0.5".
        readers = [
            lru_cache(4096, typed=True)(reading.meanings) for reading in self._readings(numbers)
        ]
        by_column = map(map, readers, (column.values for column in columns.columns))
        for position, row in enumerate(zip(*by_column, strict=True)):
            if not all(row):
                raise _ambiguous(position, columns.place(row.index([])))
            yield row


def _leaves_node_by_node(
    tree: DecisionTree[Any], columns: Columns, readings: Sequence[ColumnReading]
) -> list[int] | None:
    """The fast path: each node divides all its rows at once. None if a value's meanings part."""
    rounded = cache(lambda axis: readings[axis].rounded(columns.columns[axis].values))
    leaves = [0] * len(columns)
    waiting: list[tuple[Node, int, Sequence[int]]] = [(tree.root, 0, range(len(columns)))]
    while waiting:
        node, asked, rows = waiting.pop()
        if not node.split:
            for row in _listed(rows):
                leaves[row] = node.index
            continue
        question = node.split.questions[asked]
        axis = question.axis
        groups = readings[axis].by_interval(question, rows, columns.columns[axis], rounded(axis))
        if groups is None:
            return None
        children = {tree.nodes[child].region: tree.nodes[child] for child in node.children}
        for region, group in zip(question.regions, groups, strict=True):
            if len(group):
                waiting.append(
                    (node, asked + 1, group) if region is None else (children[region], 0, group)
                )
    return leaves


def _alternatives(row: Meanings) -> Iterator[Point]:
    """Every point that a row may be; none if they are too many to try."""
    return product(*row) if prod(map(len, row)) <= _MOST_MEANINGS else iter(())


def _ambiguous(position: int, place: str) -> AmbiguousRowError:
    return AmbiguousRowError(
        f"cannot tell the leaf of row {position} (from 0): in {place}, values that the tree keeps "
        "apart have the same nearest double. Give the exact text of the training data, or say how "
        'to read it: `numbers="exact"` or `numbers="float64"`',
        row=position,
    )
