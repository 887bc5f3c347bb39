"""What basic boxes and boxes share as sets of points: inclusion, equality, disjointness."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Number, Point, integer, point

if TYPE_CHECKING:
    from partition_ref.boxes.basic_box import BasicBox


class Region(ABC):
    """A union of basic boxes in ℝᵈ: a `BasicBox` or a `Box`."""

    @property
    @abstractmethod
    def pieces(self) -> tuple[BasicBox, ...]:
        """The basic boxes whose union this is, the core first. They may overlap."""

    @property
    def axes(self) -> range:
        """The axes of the space that this lies in."""
        return range(len(self.pieces[0].a))

    def __contains__(self, x: Iterable[Number]) -> bool:
        return self.holds(point(x, dimension=len(self.axes)))

    def holds(self, x: Point) -> bool:
        """Membership, for a point that is already exact. `in` takes any numbers."""
        return any(piece.holds(x) for piece in self.pieces)

    def disjoint_pieces(self) -> list[BasicBox]:
        """The same set as non-empty basic boxes that do not overlap."""
        pieces = self.pieces
        return [part for i, piece in enumerate(pieces) for part in piece.without(pieces[:i])]

    def point_outside(self, *others: Region) -> Point | None:
        """A point of this set that is in none of the others, if there is one."""
        covering = [piece for other in others for piece in self.comparable(other).pieces]
        parts = (part for piece in self.pieces for part in piece.without(covering))
        return next((part.member() for part in parts), None)

    def common_point(self, other: Region) -> Point | None:
        """A point of both sets, if there is one."""
        theirs = self.comparable(other).pieces
        shared = (mine.overlap(piece) for mine in self.pieces for piece in theirs)
        return next((part.member() for part in shared if part is not None), None)

    def is_subset_of(self, other: Region) -> bool:
        return self.point_outside(other) is None

    def is_disjoint_from(self, other: Region) -> bool:
        return self.common_point(other) is None

    def same_set(self, other: Region) -> bool:
        """Whether both hold the same points. `==` compares the pieces instead."""
        return self.is_subset_of(other) and other.is_subset_of(self)

    def comparable(self, other: object, name: str = "the other box") -> Region:
        """`other`, once it is known to be a box in the same space."""
        region = as_region(other, name)
        if region.axes != self.axes:
            raise InputError(
                f"{name} has {len(region.axes)} axes, but must have {len(self.axes)}",
                "dimension-mismatch",
            )
        return region

    def checked_axis(self, axis: object) -> int:
        """`axis`, once it is known to be one of this space's. Axes count from 0."""
        return integer(axis, "axis", least=0, most=len(self.axes) - 1)


def as_region(value: object, name: str) -> Region:
    if not isinstance(value, Region):
        raise InputTypeError(f"{name} is {shown(value)}, but must be a Box or a BasicBox")
    return value
