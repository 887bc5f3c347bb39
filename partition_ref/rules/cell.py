"""What a rule may ask about the training points in a box."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from partition_ref.criteria.costs import Weighing
from partition_ref.criteria.criterion import TwoClassCriterion
from partition_ref.exact.infinity import End
from partition_ref.measures.empirical import Counts
from partition_ref.trees.split import Split


class Candidate(NamedTuple):
    """The cut xᵢ ≤ t | xᵢ > t, with the points on its left."""

    axis: int
    threshold: Fraction
    left: Counts

    @property
    def split(self) -> Split:
        return Split.cut(self.axis, self.threshold)


@dataclass(frozen=True)
class Profile:
    """A box's points along one axis. Level j is their j-th distinct coordinate, from 0.

    Entry j of `sizes`, `f_counts` and `weights` is for the points below level j, so the first
    entry is 0 and the last is the whole box's.
    """

    value: Callable[[int], Fraction]
    sizes: Sequence[int]
    f_counts: Sequence[int]
    weighing: Weighing

    @property
    def levels(self) -> range:
        return range(len(self.sizes) - 1)

    @cached_property
    def weights(self) -> list[int]:
        f_unit, g_unit = self.weighing.units
        counts = zip(self.f_counts, self.sizes, strict=True)
        return [f_unit * f + g_unit * (n - f) for f, n in counts]

    def up_to(self, level: int) -> Counts:
        return Counts(self.f_counts[level + 1], self.sizes[level + 1] - self.f_counts[level + 1])

    def left_of(self, threshold: Fraction) -> Counts:
        """The points at or below one of the levels' values."""
        return self.up_to(bisect_left(self.levels, threshold, key=self.value))

    @property
    def median_level(self) -> int:
        """The least level with at least half the mass at or below it."""
        return bisect_left(self.weights, self.weights[-1], key=lambda weight: 2 * weight) - 1

    @property
    def median(self) -> Fraction:
        return self.value(self.median_level)


class Cell(ABC):
    """The training points in one box. `PlainCell` is the definition, `RankedCell` the fast path."""

    counts: Counts
    weighing: Weighing

    @abstractmethod
    def profile(self, axis: int) -> Profile: ...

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
    def divide(self, split: Split) -> Sequence[Cell]:
        """The points in each region of the split."""
