"""The points in a box as integer ranks, sorted once: the fast path, held to `PlainSample`.

`arrayed.py` keeps the ranks in NumPy's arrays, and `listed.py` does without. This file has what
they share.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction

from partition_ref.exact.numbers import End, Infinity
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.cuts.cases import is_balanced
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.box_sample import BoxSample, Candidate
from partition_ref.gordon_olshen.scores.costs import Weighing
from partition_ref.gordon_olshen.scores.presorted import Levels
from partition_ref.gordon_olshen.trees.split import Face


class RankedAxis:
    """A column's distinct values, rising. A value's rank is its position among them."""

    def __init__(self, distinct: Levels) -> None:
        self._distinct, self.size = distinct, len(distinct)
        self._holds_doubles = isinstance(distinct[0], float)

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


class RankedData(ABC):
    """What all the boxes of one tree share."""

    def __init__(self, axes: Sequence[RankedAxis], weighing: Weighing) -> None:
        self.axes, self.weighing = axes, weighing
        self._marginals: dict[tuple[int, int], Fraction] = {}

    @abstractmethod
    def root(self) -> RankedSample: ...

    @abstractmethod
    def counts_below(self, axis: int, rank: int) -> Counts:
        """The points of the whole sample that have a lower rank."""

    def marginal(self, axis: int, threshold: End) -> Fraction:
        rank = self.axes[axis].ranks_up_to(threshold)
        if (axis, rank) not in self._marginals:
            self._marginals[axis, rank] = self.weighing.mass(self.counts_below(axis, rank))
        return self._marginals[axis, rank]


class RankedSample(BoxSample):
    _data: RankedData

    def marginal(self, axis: int, threshold: End) -> Fraction:
        return self._data.marginal(axis, threshold)

    def is_quantile_cut(self, box: Box, cut: Candidate, p: Fraction) -> bool:
        """(3.03e) or (3.04e′) on whole weights. A basic box's cut meets the other conditions."""
        left, whole = self.weighing.weight(cut.left), self.weighing.weight(self.counts)
        if is_balanced(left, whole - left, p.numerator * whole // p.denominator):
            return True
        ends = box.a[cut.axis], cut.threshold, box.b[cut.axis]
        at_a, at_threshold, at_b = (self._data.marginal(cut.axis, end) for end in ends)
        # The heavier daughter is the narrower if these two differences do not have the same sign.
        return (2 * left - whole) * ((at_threshold - at_a) - (at_b - at_threshold)) <= 0
