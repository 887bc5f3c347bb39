"""Subsides (2.05): the parts of a basic box's boundary that a box may add to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from partition_ref.exact.numbers import End, number_text


class BoxFace(NamedTuple):
    axis: int
    end: Literal["lower", "upper"]


class HasVertices(Protocol):
    """All that (2.05) asks of a basic box: its lower and upper vertex."""

    @property
    def a(self) -> tuple[End, ...]: ...
    @property
    def b(self) -> tuple[End, ...]: ...


Triple = TypeVar("Triple", bound=HasVertices)


def subside_conditions(ends: Sequence[tuple[End, End, End, End]]) -> dict[str, bool]:
    """(2.05), from aᵢ, a′ᵢ, b′ᵢ and bᵢ on each axis."""
    return {
        "i": any(a < b and (a_ == b_ == a or a_ == b_ == b) for a, a_, b_, b in ends),
        "ii": all(a <= a_ <= b_ <= b for a, a_, b_, b in ends),
        # A vertex takes either end on each axis (2.03), so a shared one is a shared end on each.
        "iii": all(a_ in (a, b) or b_ in (a, b) for a, a_, b_, b in ends),
    }


@dataclass(frozen=True)
class SubsideVerdict(Generic[Triple]):
    """The three conditions of (2.05), for `candidate` = (a′, b′, r′) and `base` = (a, b, r)."""

    candidate: Triple
    base: Triple

    @property
    def conditions(self) -> dict[str, bool]:
        return subside_conditions(self._ends())

    @property
    def broken(self) -> list[str]:
        return [label for label, holds in self.conditions.items() if not holds]

    @property
    def faces(self) -> list[BoxFace]:
        """The faces of the base that the candidate lies in. (i) asks for one."""
        flat = [(i, a, a_, b) for i, (a, a_, b_, b) in enumerate(self._ends()) if a_ == b_]
        lower = [BoxFace(i, "lower") for i, a, x, b in flat if a == x < b]
        return lower + [BoxFace(i, "upper") for i, a, x, b in flat if a < x == b]

    def reason(self, label: str) -> str:
        """Why one condition holds or fails, with the numbers."""
        if label == "i":
            faces = " and ".join(f"the {end} face on axis {axis}" for axis, end in self.faces)
            return f"it lies in {faces or 'no face of the base'}"
        holds, fails = {
            "ii": ("its ends are within the base's on every axis", "it reaches outside the base"),
            "iii": ("it shares a vertex with the base", "it shares no vertex with the base"),
        }[label]
        for i, ends in enumerate(self._ends()):
            if not subside_conditions([ends])[label]:
                a, a_, b_, b = map(number_text, ends)
                own = f"on axis {i} its ends are {a_} and {b_}"
                return f"{fails}: {own}, and the base's are {a} and {b}"
        return holds

    def _ends(self) -> list[tuple[End, End, End, End]]:
        return list(zip(self.base.a, self.candidate.a, self.candidate.b, self.base.b, strict=True))
