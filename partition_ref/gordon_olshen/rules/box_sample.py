"""What a rule may ask about the training points in a box, and the answers by definition."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from heapq import merge
from itertools import accumulate, compress
from typing import NamedTuple

from partition_ref.exact.numbers import End, Point
from partition_ref.gordon_olshen.boxes.basic_box import Region, is_member
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.cuts.cases import split_verdict
from partition_ref.gordon_olshen.cuts.norm import width
from partition_ref.gordon_olshen.measures.discrete import Counts, EmpiricalMixture
from partition_ref.gordon_olshen.measures.measure import rational_mass
from partition_ref.gordon_olshen.scores.costs import Costs, Weighing
from partition_ref.gordon_olshen.scores.criterion import TwoClassCriterion
from partition_ref.gordon_olshen.scores.definitions import Sums
from partition_ref.gordon_olshen.trees.split import FaceRelation, Split


class Candidate(NamedTuple):
    """The cut xᵢ ≤ t | xᵢ > t, or xᵢ < t | xᵢ ≥ t, with the points on its left."""

    axis: int
    threshold: Fraction
    left: Counts
    relation: FaceRelation = "<="

    @property
    def split(self) -> Split:
        return Split.cut(self.axis, self.threshold, self.relation)


@dataclass(frozen=True)
class AxisCounts:
    """A box's points along one axis. Level j is their j-th distinct coordinate, from 0.

    Entry j of `sizes` and `f_counts` is for the points below level j, so the first
    entry is 0 and the last is the whole box's.
    """

    value: Callable[[int], Fraction]
    sizes: Sequence[int]
    f_counts: Sequence[int]
    weighing: Weighing

    @property
    def levels(self) -> range:
        return range(len(self.sizes) - 1)

    def weight_below(self, level: int) -> int:
        (f_unit, g_unit), f = self.weighing.units, self.f_counts[level]
        return f_unit * f + g_unit * (self.sizes[level] - f)

    def by_evenness(self, levels: range, whole: int, extra: int = 0) -> Iterator[int]:
        """The levels, by how near to half of `whole` the weight below each is, with `extra` added.

        Of two that are equally near, the lower comes first.
        """

        def excess(level: int) -> int:
            return 2 * (extra + self.weight_below(level)) - whole

        middle = bisect_left(levels, 0, key=excess)  # The excess rises with the level.
        return merge(levels[:middle][::-1], levels[middle:], key=lambda level: abs(excess(level)))

    def up_to(self, level: int) -> Counts:
        return Counts(self.f_counts[level + 1], self.sizes[level + 1] - self.f_counts[level + 1])

    def left_of(self, threshold: Fraction) -> Counts:
        """The points at or below one of the levels' values."""
        return self.up_to(bisect_left(self.levels, threshold, key=self.value))

    @property
    def median_level(self) -> int:
        """The least level with at least half the mass at or below it."""
        whole = self.weight_below(len(self.levels))
        return bisect_left(self.levels, whole, key=lambda level: 2 * self.weight_below(level + 1))

    @property
    def median(self) -> Fraction:
        return self.value(self.median_level)


class BoxSample(ABC):
    """The training points in a box. `PlainSample` is the definition, `RankedSample` is fast."""

    counts: Counts
    weighing: Weighing

    @abstractmethod
    def profile(self, axis: int) -> AxisCounts: ...

    @abstractmethod
    def marginal(self, axis: int, threshold: End) -> Fraction:
        """Ĥᵢ(t) (3.01), over the whole sample and not just this box."""

    @abstractmethod
    def has_candidates(self) -> bool:
        """Whether any two of the points differ."""

    @abstractmethod
    def best_candidates(self, criterion: TwoClassCriterion) -> Iterator[Candidate]:
        """Every best cut of a box with both classes, by axis and then by threshold."""

    @abstractmethod
    def is_quantile_cut(self, box: Box, cut: Candidate, p: Fraction) -> bool:
        """Whether a cut of this sample's box, which is basic, is a p-quantile cut (3.02)."""

    @abstractmethod
    def divide(self, split: Split) -> Sequence[BoxSample]:
        """The points in each region of the split."""


class PlainSample(BoxSample):
    def __init__(
        self,
        points: Sequence[Point],
        is_f: Sequence[int],
        measure: EmpiricalMixture,
        weighing: Weighing,
    ) -> None:
        self.points, self.is_f, self.measure, self.weighing = points, is_f, measure, weighing
        self.counts = Counts(sum(is_f), len(is_f) - sum(is_f))

    @staticmethod
    def root(points: Sequence[Point], is_f: Sequence[int], costs: Costs) -> PlainSample:
        is_g = [not flag for flag in is_f]
        measure = EmpiricalMixture(compress(points, is_f), compress(points, is_g), costs.prior_f)
        return PlainSample(points, is_f, measure, Weighing(costs, Counts(sum(is_f), sum(is_g))))

    def profile(self, axis: int) -> AxisCounts:
        everyone = Counter(x[axis] for x in self.points)
        f_only = Counter(x[axis] for x in compress(self.points, self.is_f))
        values = sorted(everyone)
        sizes, f_counts = (
            list(accumulate((tally[t] for t in values), initial=0)) for tally in (everyone, f_only)
        )
        return AxisCounts(values.__getitem__, sizes, f_counts, self.weighing)

    def marginal(self, axis: int, threshold: End) -> Fraction:
        return self.measure.marginal(axis, threshold)

    def has_candidates(self) -> bool:
        return any(x != self.points[0] for x in self.points)

    @property
    def terms(self) -> list[Sums]:
        """What each point adds to the sums that a score reads."""
        return [(flag, 1 - flag) for flag in self.is_f]

    def best_candidates(self, criterion: TwoClassCriterion) -> Iterator[Candidate]:
        best = criterion.best_cuts(self.points, self.terms)
        profile = cache(self.profile)
        for axis, threshold, _ in best.cuts if best else ():
            yield Candidate(axis, threshold, profile(axis).left_of(threshold))

    def is_quantile_cut(self, box: Box, cut: Candidate, p: Fraction) -> bool:
        boxes = [box, *cut.split.daughters(box).values()]
        whole, left = self.weighing.mass(self.counts), self.weighing.mass(cut.left)
        widths = [rational_mass(width(each, cut.axis, self.measure)) for each in boxes]
        verdict = split_verdict(boxes, cut.axis, p, [whole, left, whole - left], widths)
        return bool(verdict and verdict.cases)

    def divide(self, split: Split) -> list[PlainSample]:
        regions = [split.region(x) for x in self.points]
        return [self._subset([r == i for r in regions]) for i in range(split.region_count)]

    def within(self, box: Region) -> PlainSample:
        """Those of the points that a box holds (2.02)."""
        return self._subset([any(is_member(x, piece) for piece in box.pieces) for x in self.points])

    def _subset(self, chosen: Sequence[bool]) -> PlainSample:
        points, is_f = list(compress(self.points, chosen)), list(compress(self.is_f, chosen))
        return PlainSample(points, is_f, self.measure, self.weighing)
