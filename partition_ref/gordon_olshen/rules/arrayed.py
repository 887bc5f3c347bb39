"""The ranked points of a box in NumPy's arrays. Each box is a `Level` of one node."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.box_sample import AxisCounts, Candidate
from partition_ref.gordon_olshen.rules.ranked import RankedAxis, RankedData, RankedSample
from partition_ref.gordon_olshen.scores.arrays import (
    Array,
    Level,
    RankedColumn,
    distances,
    variance_falls,
)
from partition_ref.gordon_olshen.scores.costs import Weighing
from partition_ref.gordon_olshen.scores.criterion import TwoClassCriterion
from partition_ref.gordon_olshen.scores.presorted import Levels
from partition_ref.gordon_olshen.scores.scan import DistanceScan, Scan, Sweep
from partition_ref.gordon_olshen.trees.split import Split

_FEW_POSITIONS = 100  # With fewer, it is quicker to score every cut exactly than to screen them.


class ArrayedData(RankedData):
    def __init__(self, levels: Sequence[Levels], is_f: bytes, weighing: Weighing) -> None:
        orders, ranks, distinct = zip(*map(RankedColumn.of, levels), strict=True)
        super().__init__(list(map(RankedAxis, distinct)), weighing)
        self.is_f = np.frombuffer(is_f, bool)
        self._whole = Level(np.stack(orders), np.stack(ranks), [len(is_f)])
        self._profiles: dict[int, AxisCounts] = {}

    def root(self) -> ArrayedSample:
        return ArrayedSample(self, self.weighing.sizes, lambda: self._whole)

    def counts_below(self, axis: int, rank: int) -> Counts:
        if axis not in self._profiles:
            self._profiles[axis] = self.root().profile(axis)
        return self._profiles[axis].up_to(rank - 1)


class ArrayedSample(RankedSample):
    """`find_level` gives the box's lanes. It is called only when they are needed."""

    _data: ArrayedData

    def __init__(self, data: ArrayedData, counts: Counts, find_level: Callable[[], Level]) -> None:
        self._data, self.counts, self.weighing = data, counts, data.weighing
        self._find_level = find_level

    @cached_property
    def _level(self) -> Level:
        level = self._find_level()
        del self._find_level  # It holds the parent's lanes.
        return level

    @cached_property
    def _gaps(self) -> Array:
        return self._level.gaps()

    def profile(self, axis: int) -> AxisCounts:
        ranked, ranks = self._data.axes[axis], self._level.ranks[axis]
        sizes = np.concatenate([[0], self._gaps[axis].nonzero()[0] + 1, [len(ranks)]])
        f_counts = np.concatenate([[0], self._f_counts(axis)])[sizes]
        return AxisCounts(
            lambda level: ranked.value(ranks[sizes[level]]),
            sizes.data,
            f_counts.data,
            self.weighing,
        )

    def has_candidates(self) -> bool:
        return bool(self._gaps.any())

    def best_candidates(self, criterion: TwoClassCriterion) -> Iterator[Candidate]:
        level, scan = self._level, criterion.scan_of(*self.counts)
        is_hopeful = self._gaps if level.rows.size < _FEW_POSITIONS else self._screened(scan)
        axes, sizes = is_hopeful.any(axis=1).nonzero()[0].tolist(), range(1, self.counts.total + 1)
        sweeps = [
            Sweep(self._f_counts(axis).data, sizes, is_hopeful[axis].nonzero()[0].tolist())
            for axis in axes
        ]
        for which, place in scan.best(sweeps):
            axis, f = axes[which], sweeps[which].f_weights[place]
            threshold = self._data.axes[axis].value(level.ranks[axis, place])
            yield Candidate(axis, threshold, Counts(f, sizes[place] - f))

    def divide(self, split: Split) -> list[ArrayedSample]:
        level, data = self._level, self._data
        regions = np.empty(len(data.is_f), np.min_scalar_type(split.region_count))
        for axis, faces, answers, _ in reversed(split.questions):  # The first to answer decides.
            ends = level.ranks[axis].searchsorted([data.axes[axis].ranks_left_of(x) for x in faces])
            spans = pairwise([0, *ends.tolist(), None])
            for region, (start, stop) in zip(answers, spans, strict=True):
                if region is not None:
                    regions[level.rows[axis, start:stop]] = region
        in_lanes = regions.take(level.rows)
        own, is_f = in_lanes[0], data.is_f[level.members]

        def part(region: int) -> ArrayedSample:
            is_inside = own == region
            size, f = (int(np.count_nonzero(x)) for x in (is_inside, is_inside & is_f))
            return ArrayedSample(
                data, Counts(f, size - f), lambda: level.kept([in_lanes == region], [size])
            )

        return list(map(part, range(split.region_count)))

    def _screened(self, scan: Scan) -> Array:
        level = self._level
        weights, is_f = np.ones(self.counts.total), self._data.is_f[level.members]
        if isinstance(scan, DistanceScan):
            return level.contenders(distances(level, weights, is_f, scan.f_cost), self._gaps)
        return level.contenders(variance_falls(level, weights, [is_f]), self._gaps)

    def _f_counts(self, axis: int) -> Array:
        """How many F's there are up to each position of a lane."""
        return self._data.is_f[self._level.rows[axis]].cumsum()
