"""Subsides (2.05): the parts of a basic box's boundary that a box may add to it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from partition_ref.exact.text import number_text

if TYPE_CHECKING:
    from partition_ref.boxes.basic_box import BasicBox


class Face(NamedTuple):
    axis: int
    end: Literal["lower", "upper"]


@dataclass(frozen=True)
class SubsideVerdict:
    """The three conditions of (2.05), for `candidate` = (a′, b′, r′) and `base` = (a, b, r).

    >>> from partition_ref import BasicBox
    >>> square = BasicBox(a=(0, 0), b=(1, 1), r=(0, 0))
    >>> BasicBox(a=(0, "1/4"), b=(0, "1/2"), r=(3, 3)).subside_verdict(square).conditions
    {'i': True, 'ii': True, 'iii': False}
    """

    candidate: BasicBox
    base: BasicBox

    @property
    def faces(self) -> list[Face]:
        """(i) needs one: an axis with aᵢ < bᵢ, and a′ᵢ = b′ᵢ = aᵢ or a′ᵢ = b′ᵢ = bᵢ."""
        new, old = self.candidate, self.base
        flat = [i for i in old.axes if old.a[i] < old.b[i] and new.a[i] == new.b[i]]
        lower = [Face(i, "lower") for i in flat if new.a[i] == old.a[i]]
        return lower + [Face(i, "upper") for i in flat if new.a[i] == old.b[i]]

    @property
    def overhanging_axes(self) -> list[int]:
        """(ii) allows none: axes where aᵢ ≤ a′ᵢ ≤ b′ᵢ ≤ bᵢ fails."""
        new, old = self.candidate, self.base
        return [i for i in old.axes if not old.a[i] <= new.a[i] <= new.b[i] <= old.b[i]]

    @property
    def unanchored_axes(self) -> list[int]:
        """(iii) allows none: a shared vertex is a shared end on every axis."""
        new, old = self.candidate, self.base
        return [i for i in old.axes if not {new.a[i], new.b[i]} & {old.a[i], old.b[i]}]

    @property
    def conditions(self) -> dict[str, bool]:
        return {
            "i": bool(self.faces),
            "ii": not self.overhanging_axes,
            "iii": not self.unanchored_axes,
        }

    @property
    def broken(self) -> list[str]:
        return [label for label, holds in self.conditions.items() if not holds]

    def reason(self, label: str) -> str:
        """Why one condition holds or fails, with the numbers."""
        if label == "i":
            faces = " and ".join(f"the {end} face on axis {axis}" for axis, end in self.faces)
            return f"it lies in {faces or 'no face of the base'}"
        if label == "ii":
            if axes := self.overhanging_axes:
                return f"it reaches outside the base: {self._ends(axes[0])}"
            return "its ends are within the base's on every axis"
        if axes := self.unanchored_axes:
            return f"it shares no vertex with the base: {self._ends(axes[0])}"
        return "it shares a vertex with the base"

    def _ends(self, axis: int) -> str:
        new, old = (
            f"{number_text(box.a[axis])} and {number_text(box.b[axis])}"
            for box in (self.candidate, self.base)
        )
        return f"on axis {axis} its ends are {new}, and the base's are {old}"
