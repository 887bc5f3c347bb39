"""Rule 3 (4.07): Anderson's statistically equivalent blocks, cut along the coordinates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import integer, point
from partition_ref.gordon_olshen.rules.growing import Choice, GrowingNode, Turn
from partition_ref.gordon_olshen.rules.quantile_cuts import median_cut, rank_cut
from partition_ref.gordon_olshen.rules.rule import Rule

Schedule: TypeAlias = Callable[[tuple[Turn, ...], int], tuple[int, int] | None]


@dataclass(frozen=True, kw_only=True)
class Rule3(Rule):
    """Cuts at order statistics that are fixed without seeing the data (4.07). Needs no ties.

    `schedule(path, size)` gives an axis and how many points go left, or None for a leaf. The
    path holds an (axis, region) per step so far. By default the axes are halved in turn.

    >>> from partition_ref import Rule3, fit
    >>> one_off = Rule3(k=2, schedule=lambda path, size: (0, 1))
    >>> [leaf.depth for leaf in fit([[1], [2], [3], [4]], "FGFG", one_off).leaves]
    [1, 2, 3, 3]
    """

    name = "3"
    title = "Rule 3 (4.07)"

    schedule: Schedule | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.schedule is None or callable(self.schedule)):
            raise InputTypeError(f"schedule is {shown(self.schedule)}, but must be a function")

    def choices(self, node: GrowingNode) -> Iterator[Choice]:
        if self.schedule is None:
            yield Choice(median_cut(node, node.depth % len(node.box.axes)), "schedule")
        elif (planned := self.schedule(node.path, node.size)) is not None:
            axis, rank = point(planned, "the schedule's answer", dimension=2)
            left = integer(rank, "the schedule's rank", least=1, most=node.size - 1)
            yield Choice(rank_cut(node, node.box.checked_axis(axis), left), "schedule")

    def __eq__(self, other: object) -> bool:
        """A function cannot be saved or compared, so any two schedules of a user's count as one."""
        return isinstance(other, Rule3) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[object, ...]:
        return self.k, self.p, self.exponent, self.schedule is None


def unsaved_schedule(path: tuple[Turn, ...], size: int) -> None:
    """What a loaded tree has in place of its user's schedule."""
    raise InputError("a tree's file does not hold its schedule: pass verify the Rule3 that has it")
