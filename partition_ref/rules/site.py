"""A node while it grows: all that a rule sees, and the choice that it hands back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import floor
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.boxes.box import Box
from partition_ref.criteria.criterion import TwoClassCriterion
from partition_ref.cuts.cases import is_balanced
from partition_ref.rules.cell import Candidate, Cell
from partition_ref.trees.split import Split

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
    """A step that the rule allows. One that `resets` makes its axis the latest to be cut."""

    split: Split
    reason: Reason
    resets: bool = True


class Turn(NamedTuple):
    """One step on the way to a node: its axis, and the region taken, 0 being the lowest."""

    axis: int
    region: int


@dataclass(frozen=True)
class Site:
    """A box, its points, and per axis the depth of the last reset and the number of steps."""

    parameters: Parameters
    box: Box
    cell: Cell
    path: tuple[Turn, ...]
    last: tuple[int, ...]
    cuts: tuple[int, ...]

    @staticmethod
    def root(parameters: Parameters, cell: Cell, dimension: int) -> Site:
        """ℝᵈ (4.03a)."""
        zeros = (0,) * dimension
        return Site(parameters, Box(BasicBox.whole_space(dimension)), cell, (), zeros, zeros)

    def daughters(self, choice: Choice) -> list[Site]:
        """The sites that a step makes, the lowest first."""
        cells, boxes = self.cell.divide(choice.split), choice.split.daughters(self.box)
        return [self.daughter(choice, region, box, cells[region]) for region, box in boxes.items()]

    def daughter(self, choice: Choice, region: int, box: Box, cell: Cell) -> Site:
        axis = choice.split.axis
        last, cuts = list(self.last), list(self.cuts)
        cuts[axis] += 1
        if choice.resets:
            last[axis] = self.depth + 1
        path = (*self.path, Turn(axis, region))
        return replace(self, box=box, cell=cell, path=path, last=tuple(last), cuts=tuple(cuts))

    @property
    def depth(self) -> int:
        return len(self.path)

    @property
    def size(self) -> int:
        """#ₙ(B)."""
        return self.cell.counts.total

    @property
    def live_axes(self) -> list[int]:
        """The axes on which the box can still be cut."""
        return [i for i in self.box.axes if self.box.a[i] != self.box.b[i]]

    @property
    def is_final(self) -> bool:
        """Under k points (4.03b), or a single point of space, which only (3.05) could cut."""
        return self.size < self.parameters.k or not self.live_axes

    @property
    def oldest_axes(self) -> list[int]:
        """The live axes that were cut least recently."""
        live = self.live_axes
        earliest = min(self.last[i] for i in live)
        return [i for i in live if self.last[i] == earliest]

    @property
    def has_criterion(self) -> bool:
        """A criterion needs both classes, and two points that differ."""
        return min(self.cell.counts) > 0 and self.cell.has_candidates()

    @property
    def forcing(self) -> Reason | None:
        """Why the oldest axis must be cut now, if it must (1.05b), (4.03c)."""
        if self.depth - self.last[self.oldest_axes[0]] >= self.parameters.m:
            return "due"
        return None if self.has_criterion else "absent"

    def best_cuts(self, criterion: TwoClassCriterion) -> Iterable[Candidate]:
        """Every cut that is best by a criterion, at this sample's costs. None if it is absent."""
        costed = criterion.with_costs(self.cell.weighing.costs)
        return self.cell.best_candidates(costed) if self.has_criterion else ()

    @cached_property
    def weight(self) -> int:
        """The box's mass, in the whole units of `Weighing.weight`."""
        return self.cell.weighing.weight(self.cell.counts)

    def is_balanced(self, left_weight: int) -> bool:
        """(3.03e), for a split in two with this weight on one side."""
        return is_balanced(left_weight, self.weight - left_weight, self._most_on_a_side)

    @cached_property
    def _most_on_a_side(self) -> int:
        return floor(self.parameters.p * self.weight)
