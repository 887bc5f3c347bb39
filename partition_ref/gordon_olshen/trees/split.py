"""How a node divides space: questions about single coordinates, each answered by exact faces."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.errors import InputError
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.interval import Relation

Exact: TypeAlias = float | Fraction
"""A finite number. A float stands for its binary value, and Python compares the two exactly."""

PartialPoint: TypeAlias = Sequence[Exact | None]
"""A point, with None for each missing value."""

FaceRelation: TypeAlias = Literal["<", "<="]
COMPARISONS: tuple[FaceRelation, ...] = ("<", "<=")


class Plane(NamedTuple):
    axis: int
    threshold: Fraction


Condition: TypeAlias = tuple[Plane, Relation]


class Face(NamedTuple):
    """A place on an axis, known by what is on its left: the x < value, or the x ≤ value."""

    relation: FaceRelation
    value: Exact

    def is_left(self, x: Exact) -> bool:
        return x <= self.value if self.relation == "<=" else x < self.value


class Question(NamedTuple):
    """What a node asks about one coordinate. Its n faces, rising, mark out n + 1 intervals."""

    axis: int
    faces: tuple[Face, ...]
    regions: tuple[int | None, ...]
    """The region of each interval. One of them may have None: the next question decides it."""
    missing: int | None = None
    """The region of a missing value, if it has one."""

    def interval_of(self, x: Exact) -> int:
        for interval, face in enumerate(self.faces):
            if face.is_left(x):
                return interval
        return len(self.faces)

    def conditions(self, interval: int) -> list[Condition]:
        """What puts a point in one of the intervals."""
        lower, upper = self.faces[:interval][-1:], self.faces[interval:][:1]
        if lower and upper and lower[0].value == upper[0].value:
            return [(self._plane(lower[0]), "=")]
        return [
            *((self._plane(face), ">=" if face.relation == "<" else ">") for face in lower),
            *((self._plane(face), face.relation) for face in upper),
        ]

    def _plane(self, face: Face) -> Plane:
        return Plane(self.axis, Fraction(face.value))


@dataclass(frozen=True, slots=True)
class Split:
    """A division of space into regions, numbered from 0. The first question to answer decides.

    >>> colours = Split.categories(axis=0, left=[1, 3], missing=1)
    >>> [colours.region([x]) for x in (0, 1, 2, 3, None)]
    [1, 0, 1, 0, 1]
    """

    questions: tuple[Question, ...]

    @staticmethod
    def cut(
        axis: int, threshold: Exact, relation: FaceRelation = "<=", missing: int | None = None
    ) -> Split:
        """xᵢ ≤ t | xᵢ > t, or xᵢ < t | xᵢ ≥ t."""
        return Split((Question(axis, (Face(relation, threshold),), (0, 1), missing),))

    @staticmethod
    def slice(*planes: Plane) -> Split:
        """xᵢ < t | xᵢ = t | xᵢ > t, with the middle part sliced again at each further plane."""
        n = len(planes)
        return Split(
            tuple(
                Question(axis, _around(t), (j, n if j == n - 1 else None, 2 * n - j))
                for j, (axis, t) in enumerate(planes)
            )
        )

    @staticmethod
    def slab(plane: Plane, across: Plane) -> Split:
        """xᵢ < t | xᵢ > t, with the slab xᵢ = t shared out by xⱼ ≤ s | xⱼ > s (4.04)."""
        first = Question(plane.axis, _around(plane.threshold), (0, None, 1))
        return Split((first, *Split.cut(*across).questions))

    @staticmethod
    def categories(axis: int, left: Iterable[Exact], missing: int | None = None) -> Split:
        """xᵢ is one of these values | it is any other."""
        faces = tuple(face for value in sorted(set(left)) for face in _around(value))
        return Split((Question(axis, faces, (1, 0) * (len(faces) // 2) + (1,), missing),))

    @staticmethod
    def of(relation: str, planes: Sequence[Plane]) -> Split:
        """A rule's split, from the `relation` and `planes` by which a file gives it."""
        if planes and len({axis for axis, _ in planes}) == len(planes):
            match relation, planes:
                case "slice", _:
                    return Split.slice(*planes)
                case "<=", [plane, across]:
                    return Split.slab(plane, across)
                case "<=" | "<" as comparison, [plane]:
                    return Split.cut(*plane, comparison)
        raise InputError(
            "a split is < with one plane, <= with one or two, or a slice with any number, "
            "each on its own axis"
        )

    @property
    def relation(self) -> Literal["<", "<=", "slice"]:
        """Of a rule's split: how its last question treats a point on its plane."""
        faces = self.questions[-1].faces
        return faces[0].relation if len(faces) == 1 else "slice"

    @property
    def planes(self) -> tuple[Plane, ...]:
        """Of a rule's split: the plane of each question."""
        return tuple(Plane(q.axis, Fraction(q.faces[0].value)) for q in self.questions)

    @property
    def axis(self) -> int:
        return self.questions[0].axis

    @property
    def region_count(self) -> int:
        return 1 + max(region or 0 for q in self.questions for region in (*q.regions, q.missing))

    def region(self, x: PartialPoint) -> int | None:
        """The region of a point. None if that depends on a missing value that has no region."""
        for question in self.questions:
            if (value := x[question.axis]) is None:
                return question.missing
            if (region := question.regions[question.interval_of(value)]) is not None:
                break
        return region

    def conditions(self, region: int) -> list[list[Condition]]:
        """A region of ℝᵈ, as a union of intersections of half-spaces and hyperplanes."""
        terms: list[list[Condition]] = []
        undecided: list[Condition] = []
        for question in self.questions:
            intervals = (i for i, other in enumerate(question.regions) if other == region)
            terms += (undecided + question.conditions(i) for i in intervals)
            if None in question.regions:
                undecided += question.conditions(question.regions.index(None))
        return terms

    def daughters(self, box: Box) -> dict[int, Box]:
        """The box's part in each region. An empty set is no daughter."""
        parts = {region: self._part(box, region) for region in range(self.region_count)}
        return {region: part for region, part in parts.items() if part}

    def _part(self, box: Box, region: int) -> Box | None:
        parts = []
        for term in self.conditions(region):
            part: Box | None = box
            for (axis, threshold), relation in term:
                part = part and part.intersect(axis, relation, threshold)
            parts += [part] if part else []
        if len(parts) < 2:
            return parts[0] if parts else None
        # A share of a slab becomes a subside. Scattered categories are no box, and are refused.
        core, *subsides = (piece for part in parts for piece in part.pieces)
        return Box(core, subsides)


def _around(value: Exact) -> tuple[Face, Face]:
    """The two faces that have only this value between them."""
    return Face("<", value), Face("<=", value)
