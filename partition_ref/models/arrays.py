"""Sends many rows down many trees at once, and adds their leaves exactly, in NumPy's integers.

This is the fast path of `ImportedTree.leaf_of` and `Model.evaluate_keys`, and tests hold it to
them. Chapter 19 shows that no integer overflows.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from partition_ref.errors import WorkLimitError
from partition_ref.models import doubles
from partition_ref.models.doubles import END, FIRST, NAN, Doubles
from partition_ref.models.routings import IRREGULAR, LEAF, NAN_LEFT, Routings

_ROWS, _CELLS = 512, 2**14  # So many rows, and pairs of a row and a tree, stay in the CPU's cache.
_RANKED_CELLS, _ROUTED_CELLS = 2**18, 2**21  # These bound the memory that is used at one time.


class Matrix(Sequence[list[float]]):
    """Rows of doubles in an array, which also serve as a sequence of lists."""

    def __init__(self, rows: Any) -> None:
        # Adding 0 turns −0 into 0, as `key_of` does.
        self.values: Any = rows.values if isinstance(rows, Matrix) else np.add(rows, 0, dtype=float)

    @staticmethod
    def of_columns(columns: Sequence[Sequence[float | None]]) -> "Matrix":
        """None becomes NaN."""
        return Matrix(np.array(columns, float).T)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index].tolist()

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self.values, dtype)

    def outside(self, columns: Sequence[Doubles]) -> Any:
        """The positions of the rows with a value that is not in its column's set."""
        is_inside = np.ones(len(self), bool)
        for members, values in zip(columns, self.values.T, strict=True):
            if members != (FIRST, END):
                is_inside &= are_held(members, keys_of(values))
        return np.flatnonzero(~is_inside).tolist()


def keys_of(values: Any) -> Any:
    """`key_of` for an array of doubles."""
    bits = abs(values).view(np.int64)
    return np.where(values != values, NAN, np.where(values < 0, -bits, bits))


def are_held(members: Doubles, keys: Any) -> Any:
    """`holds` for an array of keys."""
    return np.array(members, np.int64).searchsorted(keys, "right") % 2 == 1


class Router:
    """Some trees as one table of *steps*, each of which compares one value with one edge.

    A value is replaced by its *rank*: how many of its column's edges are at or below it. A step is
    one integer, whose fields are its place in the table, a power of 2 less the least rank that goes
    right, and the column. Adding the rank carries into the first field just if the row goes right,
    and the table has the next step there. A leaf is a step that leads back to itself.
    """

    def __init__(self, trees: Sequence[Routings]) -> None:
        sizes = [len(tree.kinds) for tree in trees]
        self._roots = np.cumsum([0, *sizes[:-1]])
        kinds, axes, edges, lefts, rights = (
            np.concatenate([getattr(tree, name) for tree in trees], dtype=np.int64)
            for name in ("kinds", "axes", "edges", "lefts", "rights")
        )
        children = np.column_stack([lefts, rights]) + self._roots.repeat(sizes)[:, None]
        # Each axis gives two columns of ranks: one has NaN above every number, and the other below.
        steps = np.column_stack([2 * axes + (kinds == NAN_LEFT), edges, children])
        added: list[Sequence[int]] = []
        for index in np.flatnonzero(kinds == IRREGULAR).tolist():
            number = int(self._roots.searchsorted(index, "right")) - 1
            left = trees[number].sides[index - self._roots[number]][0]
            steps[index] = _search(left, steps[index].tolist(), added, len(steps))
        steps = np.concatenate([steps, np.array(added, np.int64).reshape(-1, 4)])
        leaves = np.flatnonzero(kinds == LEAF)
        steps[leaves, 0], steps[leaves, 2], steps[leaves, 3] = -1, leaves, leaves
        self._fill(steps[:, 0], steps[:, 1], steps[:, 2:])

    def _fill(self, columns: Any, edges: Any, children: Any) -> None:
        order = columns.argsort(kind="stable")
        used, starts = np.unique(columns[order], return_index=True)
        self._columns: list[tuple[int, Any]] = []
        """Each column that is used, with its edges. The leaves' column, −1, comes first."""
        places, least = np.empty_like(columns), np.empty_like(columns)
        groups = zip(used.tolist(), np.split(order, starts[1:]), strict=True)
        for place, (column, own) in enumerate(groups):
            distinct, ranks = np.unique(edges[own], return_inverse=True)
            places[own], least[own] = place, ranks + 1
            self._columns.append((column, distinct))
        self._column_bits = len(used).bit_length()
        self._shift = self._column_bits + int(least.max()).bit_length()
        if self._shift + (2 * len(columns)).bit_length() > 63:
            raise WorkLimitError(f"{len(columns):,} nodes with so many thresholds are too many")
        carries = (1 << self._shift) - (least << self._column_bits)
        steps = (np.arange(len(columns)) << self._shift + 1) + carries + places
        self._first, self._table = steps[self._roots], steps[children.ravel()]

    def leaves(self, rows: Matrix) -> Iterator[Any]:
        """For each block of rows, a matrix with a line for each tree: the position of each leaf."""
        width, trees = len(self._columns), len(self._roots)
        size = max(1, min(_ROWS, _ROUTED_CELLS // trees))
        many = size * (_RANKED_CELLS // width // size + 1)
        for first in range(0, len(rows), many):
            ranked = self._ranks(rows.values[first : first + many])
            for ranks in (ranked[i : i + size] for i in range(0, len(ranked), size)):
                leaves, group = np.empty((trees, len(ranks)), np.int64), _CELLS // len(ranks)
                starts = np.tile(np.arange(len(ranks)) * width, min(group, trees))
                for i in range(0, trees, group):
                    steps = self._first[i : i + group].repeat(len(ranks))
                    steps = self._descend(steps, starts[: len(steps)], ranks.ravel())
                    own = steps.reshape(-1, len(ranks)) >> self._shift + 1
                    np.subtract(own, self._roots[i : i + group, None], out=leaves[i : i + group])
                yield leaves

    def named_leaves(self, rows: Matrix, ids: Sequence[int]) -> Iterator[tuple[int, ...]]:
        """For each row, the id of its leaf in each tree. `ids` has every node's, tree by tree."""
        names = np.array(ids, object)
        for leaves in self.leaves(rows):
            leaves += self._roots[:, None]
            yield from zip(*names.take(leaves, mode="wrap").tolist(), strict=True)

    def _ranks(self, values: Any) -> Any:
        ranks = np.zeros((len(values), len(self._columns)), np.int64)
        for place, (column, edges) in enumerate(self._columns[1:], 1):
            keys = keys_of(values[:, column // 2])
            if column % 2:
                keys[keys == NAN] = FIRST
            ranks[:, place] = edges.searchsorted(keys, "right") << self._column_bits
        return ranks

    def _descend(self, steps: Any, starts: Any, ranks: Any) -> Any:
        """Follow each step to its leaf. `starts` has the place of each one's row in `ranks`."""
        mask = (1 << self._column_bits) - 1
        while 2 * (moving := np.count_nonzero(places := steps & mask)) > len(steps):
            places += starts
            steps += ranks.take(places, mode="wrap")  # This mode is the fastest. Nothing wraps.
            steps >>= self._shift
            steps = self._table.take(steps, mode="wrap")
        if moving:  # At most half are left, so this recurses at most log₂ `_CELLS` times.
            left = np.flatnonzero(places != 0)
            steps[left] = self._descend(steps.take(left), starts.take(left), ranks)
        return steps


def _search(left: Doubles, step: Sequence[int], added: list[Sequence[int]], first: int) -> Any:
    """The first step of a binary search for the side of a split that a key is on.

    The further steps are `added`, and numbered from `first` on.
    """
    column, _, to_left, to_right = step
    edges = [FIRST, *([edge for edge in left if FIRST < edge < END] or [NAN])]

    def halved(start: int, stop: int) -> Sequence[int]:
        middle = (start + stop) // 2
        return column, edges[middle], place(start, middle), place(middle, stop)

    def place(start: int, stop: int) -> int:
        if stop - start == 1:
            return to_left if doubles.holds(left, edges[start]) else to_right
        added.append(halved(start, stop))
        return first + len(added) - 1

    return halved(0, len(edges))


class Adder:
    """Adds up integers of any length, one from a leaf of each of some trees.

    Each integer is cut into digits that are short enough for their sums to fit in 64 bits.
    """

    def __init__(self, terms: Sequence[tuple[int, Mapping[int, int]]], absolute: bool) -> None:
        """A term is a tree's line in the matrix of leaves, and its integer at each leaf."""
        self._trees = np.array([tree for tree, _ in terms], np.intp)
        ends = np.cumsum([0, *(max(own) + 1 for _, own in terms)])
        self._starts, self._bits = ends[:-1, None], 62 - len(terms).bit_length()
        self._factor = math.gcd(*(math.gcd(*own.values()) for _, own in terms)) or 1
        largest = max((max(map(abs, own.values())) for _, own in terms), default=0) // self._factor
        self._digits = np.zeros((largest.bit_length() // self._bits + 1, ends[-1]), np.int64)
        for start, (_, own) in zip(ends, terms, strict=False):
            places = start + np.array(list(own))
            rest: Any = np.array(list(own.values()), object)
            rest = (abs(rest) if absolute else rest) // self._factor
            for digits in self._digits[:-1]:
                digits[places], rest = rest & (1 << self._bits) - 1, rest >> self._bits
            self._digits[-1, places] = rest

    def __call__(self, leaves: Any) -> Any:
        """For each row, the sum as a Python integer."""
        sums = np.zeros((len(self._digits), leaves.shape[1]), np.int64)
        group = _CELLS // leaves.shape[1]
        for i in range(0, len(self._trees), group):
            places = leaves[self._trees[i : i + group]]
            places += self._starts[i : i + group]
            for total, digits in zip(sums, self._digits, strict=True):
                total += digits.take(places, mode="wrap").sum(axis=0)
        weights = (self._factor << self._bits * i for i in range(len(sums)))
        return sum(total.astype(object) * x for total, x in zip(sums, weights, strict=True))
