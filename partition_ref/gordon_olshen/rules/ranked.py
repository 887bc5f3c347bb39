"""The points in a box as integer ranks, sorted once: the fast path, held to `PlainSample`."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate, chain, compress, islice, pairwise
from operator import ne
from typing import Any

from partition_ref.data.columns import Column
from partition_ref.exact.numbers import End, Infinity
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.cuts.cases import is_balanced
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.box_sample import AxisCounts, BoxSample, Candidate
from partition_ref.gordon_olshen.scores.costs import Weighing
from partition_ref.gordon_olshen.scores.criterion import TwoClassCriterion
from partition_ref.gordon_olshen.scores.presorted import Levels, Order, Presorted, gather
from partition_ref.gordon_olshen.scores.scan import Sweep
from partition_ref.gordon_olshen.trees.split import Face, Split


class RankedAxis:
    """`order` lists the rows by rising value; `ranks[row]` numbers its value among the distinct."""

    def __init__(self, values: Levels, order: Order) -> None:
        self._holds_doubles = isinstance(values, array) and values.typecode in "fd"
        rising = gather(values, order)
        is_new = bytes(map(ne, islice(rising, 1, None), rising))
        distinct = compress(rising, chain([1], is_new))
        self._distinct: Sequence[Any] = (
            array("d", distinct) if self._holds_doubles else list(distinct)
        )
        self.order = order
        self.ranks = ranks = array("I", order)
        for row, rank in zip(order, accumulate(is_new, initial=0), strict=True):
            ranks[row] = rank
        self.size = len(self._distinct)

    @property
    def has_ties(self) -> bool:
        return self.size < len(self.order)

    def value(self, rank: int) -> Fraction:
        return Fraction(self._distinct[rank])

    def ranks_up_to(self, threshold: End) -> int:
        """How many distinct values are at or below an infinite end or a value of this column."""
        if isinstance(threshold, Infinity):
            return self.size if threshold.sign > 0 else 0
        return bisect_right(self._distinct, float(threshold) if self._holds_doubles else threshold)

    def ranks_left_of(self, face: Face) -> int:
        """How many distinct values are on the left of a face at a value of this column."""
        return self.ranks_up_to(Fraction(face.value)) - (face.relation == "<")


# Bisecting for the end of each run of ties beats reading every rank once runs are this long.
_LONG_RUN = 24
# A row's mark is 1 if it is an F, plus 2 if it is chosen. These are tables for bytes.translate.
_IS_F = bytes([0, 1, 0, 1]).ljust(256)
_IS_CHOSEN, _IS_OTHER = bytes([0, 0, 1, 1]).ljust(256), bytes([1, 1, 0, 0]).ljust(256)


class RankedData:
    """What all the boxes of one tree share."""

    def __init__(self, columns: Sequence[Column], is_f: bytes, weighing: Weighing) -> None:
        self.is_f, self.weighing = is_f, weighing
        self.presorted = Presorted([column.sortable() for column in columns])
        size, axes = len(is_f), range(len(columns))
        order = self.presorted.sorted(list(range(size)), axes)
        self._lanes = order, self.presorted.flags(order, is_f)
        lanes = (order[i * size : (i + 1) * size] for i in axes)
        self.axes = list(map(RankedAxis, self.presorted.levels, lanes))
        self._f_counts: dict[int, Sequence[int]] = {}
        self._marginals: dict[tuple[int, int], Fraction] = {}

    def root(self) -> RankedSample:
        counts = Counts(self.is_f.count(1), self.is_f.count(0))
        return RankedSample(self, counts, lambda: self._lanes)

    def marginal(self, axis: int, threshold: End) -> Fraction:
        ranked = self.axes[axis]
        rank = ranked.ranks_up_to(threshold)
        if (axis, rank) not in self._marginals:
            size = bisect_left(ranked.order, rank, key=ranked.ranks.__getitem__)
            if axis not in self._f_counts:
                flags = self.presorted.flags(ranked.order, self.is_f)
                self._f_counts[axis] = array("I", accumulate(flags, initial=0))
            f = self._f_counts[axis][size]
            self._marginals[axis, rank] = self.weighing.mass(Counts(f, size - f))
        return self._marginals[axis, rank]


class RankedSample(BoxSample):
    """`find_lanes` gives the box's lanes, and a byte for each position that is 1 at an F.

    It is called only when they are needed, as a leaf's never are.
    """

    def __init__(
        self, data: RankedData, counts: Counts, find_lanes: Callable[[], tuple[Order, bytes]]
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

    def marginal(self, axis: int, threshold: End) -> Fraction:
        return self._data.marginal(axis, threshold)

    def has_candidates(self) -> bool:
        (order, _), size = self._lanes, self.counts.total
        return any(
            axis.ranks[order[i * size]] < axis.ranks[order[(i + 1) * size - 1]]
            for i, axis in enumerate(self._data.axes)
        )

    def is_quantile_cut(self, box: Box, cut: Candidate, p: Fraction) -> bool:
        """(3.03e) or (3.04e′) on whole weights. A basic box's cut meets the other conditions."""
        left, whole = self.weighing.weight(cut.left), self.weighing.weight(self.counts)
        if is_balanced(left, whole - left, p.numerator * whole // p.denominator):
            return True
        ends = box.a[cut.axis], cut.threshold, box.b[cut.axis]
        at_a, at_threshold, at_b = (self._data.marginal(cut.axis, end) for end in ends)
        # The heavier daughter is the narrower if these two differences do not have the same sign.
        return (2 * left - whole) * ((at_threshold - at_a) - (at_b - at_threshold)) <= 0

    def best_candidates(self, criterion: TwoClassCriterion) -> Iterator[Candidate]:
        profiles = map(self.profile, range(len(self._data.axes)))
        sweeps = (Sweep(x.f_counts, x.sizes, x.levels[1:]) for x in profiles)
        places = criterion.scan_of(*self.counts).best(sweeps)
        profile = cache(self.profile)  # All the axes' at once would take far more memory.
        for axis, first_right in places:
            level = first_right - 1
            yield Candidate(axis, profile(axis).value(level), profile(axis).up_to(level))

    def divide(self, split: Split) -> list[RankedSample]:
        samples, rest = [], self
        for rows in self._rows_by_region(split)[:-1]:
            inside, rest = rest._separate(rows)
            samples.append(inside)
        return [*samples, rest]

    @staticmethod
    def _run_ends(ranked: RankedAxis, order: Sequence[int]) -> Sequence[int]:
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

    def _separate(self, rows: Sequence[int]) -> tuple[RankedSample, RankedSample]:
        """These rows and the others."""
        data, (order, _) = self._data, self._lanes
        marks = bytearray(data.is_f)
        for row in rows:
            marks[row] += 2
        marked = cache(lambda: data.presorted.flags(order, marks))

        def lanes(is_kept: bytes, dropped: bytes) -> tuple[Order, bytes]:
            kept = data.presorted.kept(order, marked().translate(is_kept))
            return kept, marked().translate(_IS_F, dropped)

        f = sum(gather(data.is_f, rows))
        g = len(rows) - f
        others = Counts(self.counts.f - f, self.counts.g - g)
        return (
            RankedSample(data, Counts(f, g), lambda: lanes(_IS_CHOSEN, bytes([0, 1]))),
            RankedSample(data, others, lambda: lanes(_IS_OTHER, bytes([2, 3]))),
        )
