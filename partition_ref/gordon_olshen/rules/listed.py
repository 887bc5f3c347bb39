"""The ranked points of a box in the standard library's sequences, for when NumPy is not used."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate, chain, compress, islice, pairwise
from operator import ne

from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.box_sample import AxisCounts, Candidate
from partition_ref.gordon_olshen.rules.ranked import RankedAxis, RankedData, RankedSample
from partition_ref.gordon_olshen.scores.costs import Weighing
from partition_ref.gordon_olshen.scores.criterion import TwoClassCriterion
from partition_ref.gordon_olshen.scores.presorted import (
    Levels,
    Order,
    flags_of,
    gather,
    kept,
    sorted_lanes,
)
from partition_ref.gordon_olshen.scores.scan import Sweep
from partition_ref.gordon_olshen.trees.split import Split

# Bisecting for the end of each run of ties beats reading every rank once runs are this long.
_LONG_RUN = 24
# A row's mark is 1 if it is an F, plus 2 if it is chosen. These are tables for bytes.translate.
_IS_F = bytes([0, 1, 0, 1]).ljust(256)
_IS_CHOSEN, _IS_OTHER = bytes([0, 0, 1, 1]).ljust(256), bytes([1, 1, 0, 0]).ljust(256)


class ListedAxis(RankedAxis):
    """`order` lists the rows by rising value; `ranks[row]` numbers its value among the distinct."""

    def __init__(self, values: Levels, order: Order) -> None:
        rising = gather(values, order)
        is_new = bytes(map(ne, islice(rising, 1, None), rising))
        distinct = compress(rising, chain([1], is_new))
        super().__init__(array("d", distinct) if isinstance(values, array) else list(distinct))
        self.order, self.has_ties = order, self.size < len(order)
        self.ranks = ranks = array("I", order)
        for row, rank in zip(order, accumulate(is_new, initial=0), strict=True):
            ranks[row] = rank


class ListedData(RankedData):
    axes: Sequence[ListedAxis]

    def __init__(self, levels: Sequence[Levels], is_f: bytes, weighing: Weighing) -> None:
        size, axes = len(is_f), range(len(levels))
        order = sorted_lanes(levels, list(range(size)), axes)
        lanes = (order[i * size : (i + 1) * size] for i in axes)
        super().__init__(list(map(ListedAxis, levels, lanes)), weighing)
        self.is_f, self._lanes = is_f, (order, flags_of(order, is_f))
        self._f_counts: dict[int, Sequence[int]] = {}

    def root(self) -> ListedSample:
        return ListedSample(self, self.weighing.sizes, lambda: self._lanes)

    def counts_below(self, axis: int, rank: int) -> Counts:
        ranked = self.axes[axis]
        if axis not in self._f_counts:
            flags = flags_of(ranked.order, self.is_f)
            self._f_counts[axis] = array("I", accumulate(flags, initial=0))
        size = bisect_left(ranked.order, rank, key=ranked.ranks.__getitem__)
        return Counts(f := self._f_counts[axis][size], size - f)


class ListedSample(RankedSample):
    """`find_lanes` gives the box's lanes, and a byte for each position that is 1 at an F.

    It is called only when they are needed, as a leaf's never are.
    """

    _data: ListedData

    def __init__(
        self, data: ListedData, counts: Counts, find_lanes: Callable[[], tuple[Order, bytes]]
    ) -> None:
        self._data, self.counts, self.weighing = data, counts, data.weighing
        self._find_lanes = find_lanes

    @cached_property
    def _lanes(self) -> tuple[Order, bytes]:
        lanes = self._find_lanes()
        del self._find_lanes  # It holds the parent's lanes.
        return lanes

    def _lane(self, axis: int) -> tuple[Order, bytes]:
        order, flags = self._lanes
        span = slice(axis * self.counts.total, (axis + 1) * self.counts.total)
        return order[span], flags[span]

    def profile(self, axis: int) -> AxisCounts:
        ranked, (order, flags) = self._data.axes[axis], self._lane(axis)
        sizes = self._run_ends(ranked, order)
        f_counts: Sequence[int]
        if len(sizes) * _LONG_RUN < len(order):
            runs = (flags.count(1, start, stop) for start, stop in pairwise(sizes))
            f_counts = list(accumulate(runs, initial=0))
        else:
            running = list(accumulate(flags, initial=0))
            f_counts = running if len(sizes) == len(running) else gather(running, sizes)

        def value(level: int) -> Fraction:
            return ranked.value(ranked.ranks[order[sizes[level]]])

        return AxisCounts(value, sizes, f_counts, self.weighing)

    def has_candidates(self) -> bool:
        (order, _), size = self._lanes, self.counts.total
        return any(
            axis.ranks[order[i * size]] < axis.ranks[order[(i + 1) * size - 1]]
            for i, axis in enumerate(self._data.axes)
        )

    def best_candidates(self, criterion: TwoClassCriterion) -> Iterator[Candidate]:
        profiles = map(self.profile, range(len(self._data.axes)))
        sweeps = (Sweep(x.f_counts, x.sizes, x.levels[1:]) for x in profiles)
        places = criterion.scan_of(*self.counts).best(sweeps)
        profile = cache(self.profile)  # All the axes' at once would take far more memory.
        for axis, first_right in places:
            level = first_right - 1
            yield Candidate(axis, profile(axis).value(level), profile(axis).up_to(level))

    def divide(self, split: Split) -> list[ListedSample]:
        samples, rest = [], self
        for rows in self._rows_by_region(split)[:-1]:
            inside, rest = rest._separate(rows)
            samples.append(inside)
        return [*samples, rest]

    @staticmethod
    def _run_ends(ranked: ListedAxis, order: Sequence[int]) -> Sequence[int]:
        """0, and the position after each run of equal values."""
        if not ranked.has_ties or not order:
            return range(len(order) + 1)
        rank_of = ranked.ranks.__getitem__
        if (rank_of(order[-1]) - rank_of(order[0])) * _LONG_RUN < len(order):
            ends = [0]
            while (start := ends[-1]) < len(order):
                ends.append(bisect_right(order, rank_of(order[start]), start, key=rank_of))
            return ends
        ranks = gather(ranked.ranks, order)
        changes = map(ne, ranks, islice(ranks, 1, None))
        return [0, *compress(range(1, len(order)), changes), len(order)]

    def _rows_by_region(self, split: Split) -> list[list[int]]:
        regions: list[list[int]] = [[] for _ in range(split.region_count)]
        undecided, _ = self._lane(split.axis)
        for asked, (axis, faces, answers, _) in enumerate(split.questions):
            ranked = self._data.axes[axis]
            rank_of = ranked.ranks.__getitem__
            rows = sorted(undecided, key=rank_of) if asked else undecided
            ends = (bisect_left(rows, ranked.ranks_left_of(face), key=rank_of) for face in faces)
            for region, (start, stop) in zip(answers, pairwise([0, *ends, len(rows)]), strict=True):
                if region is None:
                    undecided = rows[start:stop]
                else:
                    regions[region] += rows[start:stop]
        return regions

    def _separate(self, rows: Sequence[int]) -> tuple[ListedSample, ListedSample]:
        """These rows and the others."""
        data, (order, _) = self._data, self._lanes
        marks = bytearray(data.is_f)
        for row in rows:
            marks[row] += 2
        marked = cache(lambda: flags_of(order, marks))

        def lanes(is_kept: bytes, dropped: bytes) -> tuple[Order, bytes]:
            return kept(order, marked().translate(is_kept)), marked().translate(_IS_F, dropped)

        f = sum(gather(data.is_f, rows))
        g = len(rows) - f
        others = Counts(self.counts.f - f, self.counts.g - g)
        return (
            ListedSample(data, Counts(f, g), lambda: lanes(_IS_CHOSEN, bytes([0, 1]))),
            ListedSample(data, others, lambda: lanes(_IS_OTHER, bytes([2, 3]))),
        )
