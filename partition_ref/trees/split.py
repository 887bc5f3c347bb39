"""The ways in which one step divides a box."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.boxes.box import Box
from partition_ref.boxes.interval import Relation
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Point

Shape: TypeAlias = Literal["cut", "peel", "slab", "slice", "isolation"]
SplitRelation: TypeAlias = Literal["<=", "<", "slice"]

RELATIONS: tuple[SplitRelation, ...] = ("<=", "<", "slice")


class Plane(NamedTuple):
    axis: int
    threshold: Fraction


@dataclass(frozen=True)
class Split:
    """A division of space into numbered regions, the lowest first.

    A point is compared with each plane in turn, and the first plane that it is off decides.

    - `<=` and `<` give two regions, and say whether a point on every plane is in the lower. A
      second plane divides the slab that lies on the first, as Rule 2 does (4.04).
    - `slice` gives a region below and above each plane, and one for the points on all of them.
    """

    relation: SplitRelation
    planes: tuple[Plane, ...]

    def __post_init__(self) -> None:
        axes = {plane.axis for plane in self.planes}
        most = {"<": 1, "<=": 2, "slice": len(axes)}.get(self.relation, 0)
        if not 1 <= len(axes) == len(self.planes) <= most:
            raise InputError(
                "a split is < with one plane, <= with one or two, or a slice with any number, "
                "each on its own axis"
            )

    @staticmethod
    def cut(axis: int, threshold: Fraction) -> Split:
        """xᵢ ≤ t | xᵢ > t."""
        return Split("<=", (Plane(axis, threshold),))

    @staticmethod
    def slice(axis: int, threshold: Fraction) -> Split:
        """xᵢ < t | xᵢ = t | xᵢ > t."""
        return Split("slice", (Plane(axis, threshold),))

    @property
    def region_count(self) -> int:
        return 2 * len(self.planes) + 1 if self.relation == "slice" else 2

    def regions_beside(self, position: int) -> tuple[int, int]:
        """The regions below and above one plane, for a point that is on all the earlier ones."""
        return (position, self.region_count - 1 - position) if self.relation == "slice" else (0, 1)

    @property
    def region_on_planes(self) -> int:
        return {"<=": 0, "<": 1, "slice": len(self.planes)}[self.relation]

    def region(self, x: Point) -> int:
        for position, (axis, threshold) in enumerate(self.planes):
            if x[axis] != threshold:
                return self.regions_beside(position)[x[axis] > threshold]
        return self.region_on_planes

    def conditions(self, region: int) -> list[list[tuple[Plane, Relation]]]:
        """A region, as a union of intersections of half-spaces and hyperplanes."""
        *earlier, last = self.planes
        terms: list[list[tuple[Plane, Relation]]] = []
        for position, plane in enumerate(self.planes):
            closed = plane == last and region == self.region_on_planes
            on_earlier: list[tuple[Plane, Relation]] = [(p, "=") for p in earlier[:position]]
            below, above = self.regions_beside(position)
            if region == below:
                terms.append([*on_earlier, (plane, "<=" if closed else "<")])
            elif region == above:
                terms.append([*on_earlier, (plane, ">=" if closed else ">")])
        return terms or [[(plane, "=") for plane in self.planes]]

    def daughters(self, box: Box) -> dict[int, Box]:
        """The box's part in each region. An empty set is no daughter."""
        parts = {region: self._part(box, region) for region in range(self.region_count)}
        return {region: part for region, part in parts.items() if part}

    def shape(self, box: Box) -> Shape:
        """What this is to the box. A peel takes only subsides off it."""
        if self.relation == "slice":
            return "slice" if len(self.planes) == 1 else "isolation"
        if len(self.planes) == 2:
            return "slab"
        axis, threshold = self.planes[0]
        misses_core = box.subsides and not Box(box.core).intersect(axis, self.relation, threshold)
        return "peel" if misses_core else "cut"

    def _part(self, box: Box, region: int) -> Box | None:
        parts = []
        for term in self.conditions(region):
            part: Box | None = box
            for (axis, threshold), relation in term:
                part = part and part.intersect(axis, relation, threshold)
            parts += [part] if part else []
        if len(parts) < 2:
            return parts[0] if parts else None
        side, slab = parts
        return Box(side.core, side.subsides + slab.pieces)
