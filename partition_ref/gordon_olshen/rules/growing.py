"""A node while it grows: all that a rule sees, and the choice that it hands back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import floor
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.cuts.cases import is_balanced
from partition_ref.gordon_olshen.rules.box_sample import BoxSample, Candidate
from partition_ref.gordon_olshen.rules.waiting import Waiting
from partition_ref.gordon_olshen.scores.criterion import TwoClassCriterion
from partition_ref.gordon_olshen.trees.split import Split

Reason: TypeAlias = Literal["best", "clamped", "small-side", "due", "absent", "weak", "schedule"]

REASONS: dict[Reason, str] = {
    "best": "the criterion's best cut",
    "clamped": "the best cut, moved within the quantiles 1 - p and p",
    "small-side": "the best cut would leave a side with under k points",
    "due": "the axis has waited m steps",
    "absent": "the box has one class, or its points coincide",
    "weak": "the best cut explains under v of the variance",
    "schedule": "the schedule's cut",
}


class Parameters(NamedTuple):
    """A rule's numbers, with the defaults for this sample filled in."""

    k: int
    p: Fraction
    m: int
    v: Fraction


class Choice(NamedTuple):
    """A step that the rule allows, and whether it ends the wait of its axis (see `Waiting`)."""

    split: Split
    reason: Reason
    ends_wait: bool = True


class Turn(NamedTuple):
    """One step on the way to a node: its axis, and the region taken, 0 being the lowest."""

    axis: int
    region: int


@dataclass(frozen=True)
class GrowingNode:
    """A box that a rule may yet divide, with its points and the steps that led to it."""

    parameters: Parameters
    box: Box
    sample: BoxSample
    path: tuple[Turn, ...]
    waiting: Waiting
    cut_counts: tuple[int, ...]
    """For each axis, how many of the steps above this node were on it."""

    @staticmethod
    def root(parameters: Parameters, sample: BoxSample, dimension: int) -> GrowingNode:
        """ℝᵈ (4.03a)."""
        zeros = (0,) * dimension
        return GrowingNode(
            parameters, Box(BasicBox.whole_space(dimension)), sample, (), Waiting(zeros), zeros
        )

    def daughters(self, choice: Choice) -> list[GrowingNode]:
        """The nodes that a step makes, the lowest first."""
        samples, boxes = self.sample.divide(choice.split), choice.split.daughters(self.box)
        return [
            self.daughter(choice, region, box, samples[region]) for region, box in boxes.items()
        ]

    def daughter(self, choice: Choice, region: int, box: Box, sample: BoxSample) -> GrowingNode:
        axis = choice.split.axis
        waiting, cuts = self.waiting.after(axis, choice.ends_wait), list(self.cut_counts)
        cuts[axis] += 1
        path = (*self.path, Turn(axis, region))
        return replace(
            self, box=box, sample=sample, path=path, waiting=waiting, cut_counts=tuple(cuts)
        )

    @property
    def depth(self) -> int:
        return len(self.path)

    @property
    def size(self) -> int:
        """#ₙ(B)."""
        return self.sample.counts.total

    @property
    def live_axes(self) -> list[int]:
        """The axes on which the box can still be cut."""
        return [i for i in self.box.axes if self.box.a[i] != self.box.b[i]]

    @property
    def must_stop(self) -> bool:
        """Under k points (4.03b), or a single point of space, which only (3.05) could cut."""
        return self.size < self.parameters.k or not self.live_axes

    @property
    def oldest_axes(self) -> list[int]:
        """The live axes that have waited longest."""
        return self.waiting.longest(self.live_axes)

    @property
    def has_criterion(self) -> bool:
        """A criterion needs both classes, and two points that differ."""
        return min(self.sample.counts) > 0 and self.sample.has_candidates()

    @property
    def forced_because(self) -> Reason | None:
        """Why the oldest axis must be cut now, if it must (1.05b), (4.03c)."""
        if self.waiting.is_due(self.live_axes, self.parameters.m):
            return "due"
        return None if self.has_criterion else "absent"

    def best_cuts(self, criterion: TwoClassCriterion) -> Iterable[Candidate]:
        """Every cut that is best by a criterion, at this sample's costs. None if it is absent."""
        costed = criterion.with_costs(self.sample.weighing.costs)
        return self.sample.best_candidates(costed) if self.has_criterion else ()

    @cached_property
    def weight(self) -> int:
        """The box's mass, in the whole units of `Weighing.weight`."""
        return self.sample.weighing.weight(self.sample.counts)

    def is_balanced(self, left_weight: int) -> bool:
        """(3.03e), for a split in two with this weight on one side."""
        return is_balanced(left_weight, self.weight - left_weight, self._most_on_a_side)

    @cached_property
    def _most_on_a_side(self) -> int:
        return floor(self.parameters.p * self.weight)
