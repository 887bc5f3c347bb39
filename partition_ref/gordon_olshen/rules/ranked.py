"""The points in a box as integer ranks, sorted once: the fast path, held to `PlainSample`."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, chain, compress, islice, pairwise
from operator import ne
from typing import Any

from partition_ref.data.columns import Column
from partition_ref.exact.numbers import End, Infinity
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.box_sample import AxisCounts, BoxSample, Candidate
from partition_ref.gordon_olshen.scores.costs import Weighing
from partition_ref.gordon_olshen.scores.criterion import TwoClassCriterion
from partition_ref.gordon_olshen.scores.scan import gather
from partition_ref.gordon_olshen.trees.split import Face, Split


class RankedAxis:
    """`order` lists the rows by rising value; `ranks[row]` numbers its value among the distinct."""

    def __init__(self, column: Column) -> None:
        values = column.sortable()
        self._holds_doubles = column.numbers != "exact"
        order = sorted(range(len(values)), key=list(values).__getitem__)
        rising = gather(values, order)
        is_new = bytes(map(ne, islice(rising, 1, None), rising))
        distinct = compress(rising, chain([1], is_new))
        self._distinct: Sequence[Any] = (
            array("d", distinct) if self._holds_doubles else list(distinct)
        )
        self.order = array("I", order)
        self.ranks = ranks = array("I", self.order)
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
_CHOSEN = bytes([0, 0, 1, 1]).ljust(256), bytes([0, 1])
_OTHERS = bytes([1, 1, 0, 0]).ljust(256), bytes([2, 3])


class RankedData:
    """What all the boxes of one tree share."""

    def __init__(self, axes: Sequence[RankedAxis], is_f: bytes, weighing: Weighing) -> None:
        self.axes, self.is_f, self.weighing = axes, is_f, weighing
        self.flags = [bytes(gather(is_f, axis.order)) for axis in axes]
        self._f_counts: dict[int, Sequence[int]] = {}

    def root(self) -> RankedSample:
        return RankedSample(self, [axis.order for axis in self.axes], self.flags)

    def marginal(self, axis: int, threshold: End) -> Fraction:
        ranked = self.axes[axis]
        size = bisect_left(
            ranked.order, ranked.ranks_up_to(threshold), key=ranked.ranks.__getitem__
        )
        if axis not in self._f_counts:
            self._f_counts[axis] = array("I", accumulate(self.flags[axis], initial=0))
        f = self._f_counts[axis][size]
        return self.weighing.mass(Counts(f, size - f))


class RankedSample(BoxSample):
    """`orders[i]` lists the box's rows by rising xᵢ, and `flags[i]` marks the F's among them."""

    def __init__(
        self, data: RankedData, orders: Sequence[Sequence[int]], flags: Sequence[bytes]
    ) -> None:
        self._data, self._orders, self._flags = data, orders, flags
        self.weighing = data.weighing
        self.counts = Counts(flags[0].count(1), flags[0].count(0))

    def profile(self, axis: int) -> AxisCounts:
        ranked, order, flags = self._data.axes[axis], self._orders[axis], self._flags[axis]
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
        by_axis = zip(self._data.axes, self._orders, strict=True)
        return any(axis.ranks[order[0]] < axis.ranks[order[-1]] for axis, order in by_axis)

    def best_candidates(self, criterion: TwoClassCriterion) -> Iterator[Candidate]:
        profiles = map(self.profile, range(len(self._orders)))
        sweeps = ((x.f_counts, x.sizes, x.levels[1:]) for x in profiles)
        _, places = criterion.scan_of(*self.counts).best(sweeps)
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
        undecided = self._orders[split.axis]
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
        """These rows and the others, each still in every axis's order."""
        marks = bytearray(self._data.is_f)
        for row in rows:
            marks[row] += 2
        marked = [bytes(gather(marks, order)) for order in self._orders]
        return self._part(marked, *_CHOSEN), self._part(marked, *_OTHERS)

    def _part(self, marked: Sequence[bytes], keep: bytes, unwanted: bytes) -> RankedSample:
        masks = (marks.translate(keep) for marks in marked)
        orders = [array("I", kept) for kept in map(compress, self._orders, masks)]
        flags = [marks.translate(_IS_F, unwanted) for marks in marked]
        return RankedSample(self._data, orders, flags)
