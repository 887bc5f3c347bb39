"""A first pass over a tree with NumPy, a level at a time. No verdict depends on its being made.

It finds the rows that reach each node, and screens the cuts of every internal node. If all the
cuts that may be best divide the rows just as the node's own cut does, then they tie, and they are
the best. That settles most nodes with no exact arithmetic. The judge searches the others itself.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from partition_ref.gordon_olshen.scores.arrays import Array, Estimates, Level, RankedColumn
from partition_ref.gordon_olshen.scores.presorted import Levels
from partition_ref.models.audit.rounding import Extent, Reduction
from partition_ref.models.criteria.arrays import Screen
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.criteria.lanes import MISSING, RawCut
from partition_ref.models.criteria.responses import Part, Responses
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree

_FEW_CLASSES = 8  # With more, it is quicker to count the classes at each node.
_LAST = 2**31 - 1  # The rank of a missing value.
_FIRST = -1  # Its rank in the second lane of an axis.


class Survey:
    """The tree's forks must all say where a missing value goes, if their axis is `gappy`.

    A cut counts only if it leaves `side_rows` rows on each side.
    """

    present: list[Levels]
    """Each column's distinct values, rising, without `MISSING`."""
    held: list[Levels]
    """The same after the library's cast."""

    def __init__(
        self,
        tree: ImportedTree,
        levels: Sequence[Levels],
        gappy: Collection[int],
        rows: Sequence[int],
        responses: Responses,
        criterion: Criterion,
        side_rows: int,
        extent_terms: Sequence[tuple[Sequence[int], Reduction]],
    ) -> None:
        self._splitter, self._side_rows = tree.splitter, side_rows
        self._responses, self.screen = responses, Screen(responses, criterion)
        self._levels, self._gappy = levels, sorted(gappy)
        self._read(tree)
        count = len(tree.entries)
        self.best_cuts: list[tuple[RawCut, ...]] = [()] * count
        """At each node that is settled, its own cut and those that tie with it. Under a random
        splitter, just its own."""
        self._starts, self._sizes = np.zeros((2, count), np.intp)
        self._forks_by_level: list[Array] = []
        self._order = self._descend(np.array(rows, np.intp))
        # Each node takes a slice of the rows, and an array is quicker to slice than a list.
        self._rows = array("I", self._order.astype(np.uintc).tobytes())
        self._start_of: list[int] = self._starts.tolist()
        extents = [self._totals(*terms) for terms in extent_terms]
        self.extents: list[Extent] = list(zip(*extents, strict=True)) or [()] * count
        self._sums: list[Sequence[Any]] = []
        """Each node's `Part.sums`. It is empty if there are many classes."""
        if not responses.has_classes:
            self._sums = list(zip(*map(self._totals, responses.products), strict=True))
        elif max(map(max, responses.outputs)) < _FEW_CLASSES:
            self._sums = list(zip(*map(self._class_weights, responses.outputs), strict=True))
        if self._sums:
            is_plain = responses.is_unweighted
            self._weights = self._sizes.tolist() if is_plain else self._totals(responses.weights)

    def sides(self, node: Part, fork: Fork) -> tuple[Part, Part]:
        """The parts of a fork's two children."""
        i, j, starts, responses = fork.left, fork.right, self._start_of, self._responses
        start, middle = starts[i], starts[j]
        left, right = self._rows[start:middle], self._rows[middle : start + len(node.rows)]
        if not self._sums:
            return node.divided(left, right)
        weights, sums = self._weights, self._sums
        return Part(responses, left, weights[i], sums[i]), Part(
            responses, right, weights[j], sums[j]
        )

    def _totals(self, by_row: Array, reduction: Reduction = "add") -> list[int]:
        """For each node, its rows' integers combined, or 0. NumPy holds them as Python's own."""
        ufunc, totals = getattr(np, reduction), np.zeros(len(self._sizes), object)
        leaves = np.flatnonzero((self._left == 0) & (self._sizes > 0))
        leaves = leaves[self._starts[leaves].argsort()]
        totals[leaves] = ufunc.reduceat(np.array(by_row, object)[self._order], self._starts[leaves])
        for forks in reversed(self._forks_by_level):
            totals[forks] = ufunc(totals[self._left[forks]], totals[self._right[forks]])
        found: list[int] = totals.tolist()
        return found

    def _class_weights(self, classes: Sequence[int]) -> list[dict[int, int]]:
        """For each node, the weight of each class that it has. Equal dictionaries are shared."""
        labels, weights = np.array(classes), np.array(self._responses.weights, object)
        each = (self._totals(np.where(labels == c, weights, 0)) for c in range(labels.max() + 1))
        return list(map(cache(lambda *totals: {c: x for c, x in enumerate(totals) if x}), *each))

    def sorted_lanes(self, rows: Sequence[int], axes: Sequence[int]) -> list[int]:
        members = np.array(rows, np.intp)
        lanes: list[int] = (
            members[self._ranks[np.ix_(np.array(axes), members)].argsort()].ravel().tolist()
        )
        return lanes

    def _read(self, tree: ImportedTree) -> None:
        """Rank the columns, and put each fork's test in terms of the ranks."""
        ranks, self.present = [], []
        for values in self._levels:
            column = RankedColumn.of(values)
            count, by_row = len(column.distinct) - (column.distinct[-1] == MISSING), column.by_row()
            ranks.append(np.where(by_row < count, by_row, _LAST))
            self.present.append(column.distinct[:count])
        self.held = held = list(map(tree.precision.all_held, self.present))
        self._ranks = np.stack(ranks)
        # The columns' distinct values lie end to end: rank r of an axis is at its first place + r.
        self._values = np.concatenate([np.array(x, object) for x in (*self.present, [MISSING])])
        self._first_values = np.cumsum([0, *map(len, self.present)], dtype=np.int64)

        def test(fork: Fork) -> tuple[int, int, bool, int, int]:
            axis, relation, (threshold,), left, right, missing, _, _ = fork
            bisect = bisect_right if relation == "<=" else bisect_left
            below = bisect(held[axis], threshold) if threshold == threshold else 0
            return axis, below, missing == "left", left, right

        tests = (test(x) if isinstance(x, Fork) else (0,) * 5 for x in tree.entries)
        table = np.fromiter(chain.from_iterable(tests), np.intp).reshape(-1, 5).T.copy()
        self._axis, self._below, self._missing_left, self._left, self._right = table

    def _descend(self, rows: Array) -> Array:
        """Send the rows down. Gives them in an order in which each node's are side by side."""
        nodes, self._sizes[0] = np.zeros(1, np.intp), len(rows)
        if not self._left[0]:
            return rows
        every_axis = np.arange(len(self._levels))[:, None]
        level = self._sorted(rows, every_axis if self._splitter.tries_every_cut else None, nodes)
        places = np.zeros(self._ranks.shape[1], np.intp)
        while True:
            self._forks_by_level.append(nodes)
            ranks = self._ranks[level.spread(self._axis[nodes]), level.members]
            goes_left = ranks < level.spread(self._below[nodes])
            if self._gappy:
                goes_left |= (ranks == _LAST) & level.spread(self._missing_left[nodes] > 0)
            left, right, sizes = self._left[nodes], self._right[nodes], self._sizes
            sizes[left] = level.totals(goes_left.astype(np.intp))
            sizes[right] = level.sizes - sizes[left]
            self._starts[left], self._starts[right] = self._starts[nodes], self._starts[nodes]
            self._starts[right] += sizes[left]
            self._settle(level, nodes, goes_left)

            reached = np.where(goes_left, level.spread(left), level.spread(right))
            places[level.members] = self._starts[reached]
            nodes = np.concatenate([left, right])
            if not len(nodes := nodes[(self._left[nodes] > 0) & (sizes[nodes] > 0)]):
                return rows[places[rows].argsort()]
            # 1 marks the rows that go left to a fork, and 2 those that go right to one.
            marks = level.in_lanes(((self._left[reached] > 0) * (2 - goes_left)).astype(np.int8))
            level = level.kept([marks == 1, marks == 2], sizes[nodes])
            if not self._splitter.tries_every_cut:
                level = self._sorted(level.members, None, nodes)

    def _sorted(self, members: Array, axes: Array, nodes: Array) -> Level:
        """The lanes of these axes or, given None, of each node's own. They are as in `Lanes`."""
        sizes = self._sizes[nodes]
        ranks = self._ranks[
            self._axis[nodes].repeat(sizes)[None] if axes is None else axes, members
        ]
        if self._gappy:
            seconds = ranks if axes is None else ranks[self._gappy]
            ranks = np.vstack([ranks, np.where(seconds == _LAST, _FIRST, seconds)])
        return Level.sorting(members, ranks, sizes)

    def _settle(self, level: Level, nodes: Array, goes_left: Array) -> None:
        """Record the best cuts of each node at which they all divide the rows as its own does."""
        counts, sizes = level.counts, level.spread(level.sizes)
        lefts, own = level.running(goes_left.astype(np.int32)), self._sizes[self._left[nodes]]
        is_allowed = level.gaps() & (np.minimum(counts, sizes - counts) >= self._side_rows)
        if self._gappy:  # A second lane's cuts come after some missing values and a present one.
            seconds = slice(len(self._levels) if self._splitter.tries_every_cut else 1, None)
            ranks = level.ranks[seconds]
            is_allowed[seconds] &= (ranks != _FIRST) & level.spread(
                ranks[:, level.starts] == _FIRST
            )
        if self._splitter.is_random:
            is_allowed &= _is_own(lefts, counts, level.spread(own), sizes)
        if self.screen.is_usable and not self._splitter.is_random:
            estimates = self.screen.estimates(level)
        else:
            estimates = Estimates(np.zeros(len(counts)), np.ones(len(nodes)))
        lanes, at = np.divmod(np.flatnonzero(level.contenders(estimates, is_allowed)), len(counts))
        which = level.spread(np.arange(len(nodes)))[at]
        is_settled = np.ones(len(nodes), bool)
        is_settled[which[~_is_own(lefts[lanes, at], counts[at], own[which], sizes[at])]] = False
        kept = np.flatnonzero(is_settled[which])
        kept = kept[which[kept].argsort(kind="stable")]
        if len(kept):
            self._record(level, nodes, lanes[kept], at[kept], which[kept])

    def _record(self, level: Level, nodes: Array, lanes: Array, at: Array, which: Array) -> None:
        """The cuts at these lanes and positions are sorted by `which` of the nodes has them."""
        if self._splitter.tries_every_cut:
            axes = np.array([*range(len(self._levels)), *self._gappy])[lanes]
        else:
            axes = self._axis[nodes][which]
        first, last = level.starts[which], (level.starts + level.sizes - 1)[which]
        side = (level.ranks[lanes, first] == _FIRST) + 2 * (level.ranks[lanes, last] == _LAST)
        sides: list[Any] = np.array([None, "left", "right"])[side].tolist()
        # The place of a missing value is past the end, and so is clipped to that of `MISSING`.
        places = (self._first_values[axes] + level.ranks[lanes, i] for i in (at, at + 1))
        lows, highs = (self._values.take(x, mode="clip").tolist() for x in places)
        cuts = tuple(zip(axes.tolist(), lows, highs, sides, strict=True))
        ends = np.flatnonzero(np.diff(which, prepend=-1, append=-1))
        spans = pairwise(ends.tolist())
        for node, (start, stop) in zip(nodes[which[ends[:-1]]].tolist(), spans, strict=True):
            self.best_cuts[node] = cuts[start:stop]


def _is_own(shared: Array, count: Array, own: Array, size: Array) -> Array:
    """Whether a cut has the same two sides as the node's own, in either order.

    Of the node's `size` rows, it sends `count` left, the node sends `own`, and both send `shared`.
    """
    return ((shared == count) & (count == own)) | ((shared == 0) & (count + own == size))
