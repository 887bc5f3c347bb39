"""The points in a box, straight from the definitions. The verifier uses this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, compress

from partition_ref.boxes.region import Region
from partition_ref.criteria.costs import Costs, Weighing
from partition_ref.criteria.criterion import TwoClassCriterion
from partition_ref.criteria.scores import Sums
from partition_ref.exact.infinity import End
from partition_ref.exact.numbers import Point
from partition_ref.measures.empirical import Counts, EmpiricalMixture
from partition_ref.rules.cell import Candidate, Cell, Profile
from partition_ref.trees.split import Split


class PlainCell(Cell):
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
    def root(points: Sequence[Point], is_f: Sequence[int], costs: Costs) -> PlainCell:
        is_g = [not flag for flag in is_f]
        measure = EmpiricalMixture(compress(points, is_f), compress(points, is_g), costs.prior_f)
        return PlainCell(points, is_f, measure, Weighing(costs, Counts(sum(is_f), sum(is_g))))

    def profile(self, axis: int) -> Profile:
        everyone = Counter(x[axis] for x in self.points)
        f_only = Counter(x[axis] for x in compress(self.points, self.is_f))
        values = sorted(everyone)
        sizes, f_counts = (
            list(accumulate((tally[t] for t in values), initial=0)) for tally in (everyone, f_only)
        )
        return Profile(values.__getitem__, sizes, f_counts, self.weighing)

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

    def divide(self, split: Split) -> list[PlainCell]:
        regions = [split.region(x) for x in self.points]
        return [self._subset([r == i for r in regions]) for i in range(split.region_count)]

    def within(self, box: Region) -> PlainCell:
        """Those of the points that a box holds."""
        return self._subset([box.holds(x) for x in self.points])

    def _subset(self, chosen: Sequence[bool]) -> PlainCell:
        points, is_f = list(compress(self.points, chosen)), list(compress(self.is_f, chosen))
        return PlainCell(points, is_f, self.measure, self.weighing)
