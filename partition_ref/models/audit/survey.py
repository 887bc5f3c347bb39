"""A first pass over a tree with NumPy, a level at a time. No verdict depends on its being made.

It finds the rows that reach each node, and screens the cuts of every internal node. If all the
cuts that may be best are known to tie with the node's own cut, then they are the best. That settles
most nodes with no exact arithmetic. The judge searches the others itself.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from partition_ref.gordon_olshen.scores.arrays import Array, Estimates, Level, RankedColumn
from partition_ref.gordon_olshen.scores.presorted import Levels
from partition_ref.models.criteria.arrays import Screen
from partition_ref.models.criteria.lanes import MISSING
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree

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
    left: Array
    right: Array
    """Each node's children, or 0 at a leaf."""

    def __init__(
        self,
        tree: ImportedTree,
        levels: Sequence[Levels],
        gappy: Collection[int],
        rows: Sequence[int],
        screen: Screen,
        side_rows: int,
    ) -> None:
        self._splitter, self._side_rows, self.screen = tree.splitter, side_rows, screen
        self._levels, self._gappy = levels, sorted(gappy)
        self._read(tree)
        count = len(tree.entries)
        self.own_cuts, self.best_cuts = np.full((2, count), None)
        """At each node that is settled, its own cut, and a tuple of all the best cuts. Under a
        random splitter, that has only its own."""
        self.starts, self.sizes = np.zeros((2, count), np.intp)
        self.forks_by_level: list[Array] = []
        """At each depth, the forks that some row reaches."""
        self.order = self._descend(np.array(rows, np.intp))
        """The rows. Each node has `sizes` of them, from its place in `starts`."""
        leaves = np.flatnonzero((self.left == 0) & (self.sizes > 0))
        self.leaves = leaves[self.starts[leaves].argsort()]
        """The leaves that have rows, in the order of those rows."""

    def sorted_lanes(self, rows: Sequence[int], axes: Sequence[int]) -> list[int]:
        members = np.array(rows, np.intp)
        lanes: list[int] = (
            members[self._ranks[np.ix_(np.array(axes), members)].argsort()].ravel().tolist()
        )
        return lanes

    def _read(self, tree: ImportedTree) -> None:
        """Rank the columns, and put each fork's test in terms of the ranks."""
        ranks, self.present = [], []
        for axis, values in enumerate(self._levels):
            column = RankedColumn.of(values)
            has_missing = axis in self._gappy and column.distinct[-1] == MISSING
            count, by_row = len(column.distinct) - has_missing, column.by_row()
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
            # The ranks under `below` go left. A NaN threshold sends no rank left, and gets -1.
            below = bisect(held[axis], threshold) if threshold == threshold else -1
            return axis, below, missing == "left", left, right

        tests = (test(x) if isinstance(x, Fork) else (0,) * 5 for x in tree.entries)
        table = np.fromiter(chain.from_iterable(tests), np.intp).reshape(-1, 5).T.copy()
        self._axis, self._below, self._missing_left, self.left, self.right = table
        self.has_nan_threshold = self._below < 0

    def _descend(self, rows: Array) -> Array:
        """Send the rows down. Gives them in an order in which each node's are side by side."""
        nodes, self.sizes[0] = np.zeros(1, np.intp), len(rows)
        if not self.left[0]:
            return rows
        every_axis = np.arange(len(self._levels))[:, None]
        level = self._sorted(rows, every_axis if self._splitter.tries_every_cut else None, nodes)
        places = np.zeros(self._ranks.shape[1], np.intp)
        while True:
            self.forks_by_level.append(nodes)
            ranks = self._ranks[level.spread(self._axis[nodes]), level.members]
            goes_left = ranks < level.spread(self._below[nodes])
            if self._gappy:
                goes_left |= (ranks == _LAST) & level.spread(self._missing_left[nodes] > 0)
            left, right, sizes = self.left[nodes], self.right[nodes], self.sizes
            sizes[left] = level.totals(goes_left.astype(np.intp))
            sizes[right] = level.sizes - sizes[left]
            self.starts[left], self.starts[right] = self.starts[nodes], self.starts[nodes]
            self.starts[right] += sizes[left]
            self._settle(level, nodes, goes_left)

            reached = np.where(goes_left, level.spread(left), level.spread(right))
            places[level.members] = self.starts[reached]
            nodes = np.concatenate([left, right])
            if not len(nodes := nodes[(self.left[nodes] > 0) & (sizes[nodes] > 0)]):
                return rows[places[rows].argsort()]
            # 1 marks the rows that go left to a fork, and 2 those that go right to one.
            marks = level.in_lanes(((self.left[reached] > 0) * (2 - goes_left)).astype(np.int8))
            level = level.kept([marks == 1, marks == 2], sizes[nodes])
            if not self._splitter.tries_every_cut:
                level = self._sorted(level.members, None, nodes)

    def _sorted(self, members: Array, axes: Array, nodes: Array) -> Level:
        """The lanes of these axes or, given None, of each node's own. They are as in `Lanes`."""
        sizes = self.sizes[nodes]
        ranks = self._ranks[
            self._axis[nodes].repeat(sizes)[None] if axes is None else axes, members
        ]
        if self._gappy:
            seconds = ranks if axes is None else ranks[self._gappy]
            ranks = np.vstack([ranks, np.where(seconds == _LAST, _FIRST, seconds)])
        return Level.sorting(members, ranks, sizes)

    def _settle(self, level: Level, nodes: Array, goes_left: Array) -> None:
        """Record the best cuts of each node at which all the contenders tie with its own cut."""
        counts, sizes = level.counts, level.spread(level.sizes)
        lefts, own = level.running(goes_left.astype(np.int32)), self.sizes[self.left[nodes]]
        is_allowed = level.gaps() & (np.minimum(counts, sizes - counts) >= self._side_rows)
        if self._gappy:  # A second lane's cuts come after some missing values and a present one.
            seconds = slice(len(self._levels) if self._splitter.tries_every_cut else 1, None)
            ranks = level.ranks[seconds]
            is_allowed[seconds] &= (ranks != _FIRST) & level.spread(
                ranks[:, level.starts] == _FIRST
            )
        if self._splitter.is_random:
            is_allowed &= _has_same_sides(lefts, counts, level.spread(own), sizes)
        if self.screen.is_usable and not self._splitter.is_random:
            estimates = self.screen.estimates(level)
        else:
            estimates = Estimates(np.zeros(len(counts)), np.ones(len(nodes)))
        lanes, at = np.divmod(np.flatnonzero(level.contenders(estimates, is_allowed)), len(counts))
        which = level.spread(np.arange(len(nodes)))[at]
        if self._splitter.tries_every_cut:
            axes = np.array([*range(len(self._levels)), *self._gappy])[lanes]
        else:
            axes = self._axis[nodes][which]
        is_twin = _has_same_sides(lefts[lanes, at], counts[at], own[which], sizes[at])
        is_own = is_twin & (axes == self._axis[nodes][which])  # An axis has no two such cuts.
        has_own, has_other = np.zeros((2, len(nodes)), bool)
        has_own[which[is_own]] = has_other[which[~is_twin]] = True
        is_settled = has_own & (~has_other | estimates.are_contenders_tied)
        kept = np.flatnonzero(is_settled[which])
        kept = kept[which[kept].argsort(kind="stable")]
        cuts = self._cuts(level, axes[kept], lanes[kept], at[kept], which[kept])
        self.own_cuts[nodes[is_settled]] = cuts[is_own[kept]]
        ends = np.flatnonzero(np.diff(which[kept], prepend=-1, append=-1)).tolist()
        groups = map(tuple(cuts).__getitem__, map(slice, ends, ends[1:]))
        self.best_cuts[nodes[is_settled]] = np.fromiter(groups, object)

    def _cuts(self, level: Level, axes: Array, lanes: Array, at: Array, which: Array) -> Array:
        """The `RawCut` at each of these lanes and positions, in the nodes numbered by `which`."""
        first, last = level.starts[which], (level.starts + level.sizes - 1)[which]
        side = (level.ranks[lanes, first] == _FIRST) + 2 * (level.ranks[lanes, last] == _LAST)
        count = len(self._values)  # A missing value's place is past the end, and so is the last.
        places = (self._first_values[axes] + level.ranks[lanes, i] for i in (at, at + 1))
        low, high = (np.minimum(x, count - 1) for x in places)
        # Tied data have few distinct cuts, so each is made only once.
        keys = (low * count + high) * 3 + side
        _, new, same = np.unique(keys, return_index=True, return_inverse=True)
        sides = np.array([None, "left", "right"])[side[new]]
        fields = axes[new].tolist(), self._values[low[new]], self._values[high[new]], sides
        return np.fromiter(zip(*fields, strict=True), object)[same]


def _has_same_sides(shared: Array, count: Array, own: Array, size: Array) -> Array:
    """Whether a cut has the same two sides as the node's own, in either order.

    Of the node's `size` rows, it sends `count` left, the node sends `own`, and both send `shared`.
    """
    return ((shared == count) & (count == own)) | ((shared == 0) & (count + own == size))
