"""Basic boxes (2.01)–(2.04), and their unions as sets of points."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import (
    INF,
    End,
    Number,
    Point,
    extended,
    fraction_text,
    integer,
    items,
    number_text,
    point,
    rational,
)
from partition_ref.gordon_olshen.boxes.interval import FIRST_EDGE, LAST_EDGE, Interval, Relation
from partition_ref.gordon_olshen.boxes.subside import SubsideVerdict
from partition_ref.limits import MAX_AXES

_WHOLE_LINE = Interval(FIRST_EDGE, LAST_EDGE)


def is_member(x: Point, box: BasicBox) -> bool:
    """Whether x is in the set (2.02) that a triple (a, b, r) stands for."""
    return all(
        (r_i == 0 and a_i < x_i < b_i)
        or (r_i == 1 and a_i <= x_i < b_i)
        or (r_i == 2 and a_i < x_i <= b_i)
        or (r_i == 3 and a_i <= x_i <= b_i)
        for x_i, a_i, b_i, r_i in zip(x, box.a, box.b, box.r, strict=True)
    )


class Region(ABC):
    """A union of basic boxes in ℝᵈ: a `BasicBox` or a `Box`. Its methods compare points.

    >>> closed, opened = BasicBox([0], [1], [3]), BasicBox([0], [1], [0])
    >>> opened.is_subset_of(closed), opened.same_set(closed), opened.is_disjoint_from(closed)
    (True, False, False)
    >>> closed.point_outside(opened), closed.common_point(opened)
    ((Fraction(0, 1),), (Fraction(1, 2),))
    """

    @property
    @abstractmethod
    def pieces(self) -> tuple[BasicBox, ...]:
        """The basic boxes whose union this is, the core first. They may overlap."""

    @property
    def axes(self) -> range:
        """The axes of the space that this lies in."""
        return range(len(self.pieces[0].a))

    def __contains__(self, x: Iterable[Number]) -> bool:
        exact = point(x, dimension=len(self.axes))
        return any(is_member(exact, piece) for piece in self.pieces)

    def holds(self, x: Point) -> bool:
        """The fast path of `in`, for a point that is already exact."""
        return any(piece.holds(x) for piece in self.pieces)

    def disjoint_pieces(self) -> list[BasicBox]:
        """The same set as non-empty basic boxes that do not overlap."""
        pieces = self.pieces
        return [part for i, piece in enumerate(pieces) for part in piece.without(pieces[:i])]

    def point_outside(self, *others: Region) -> Point | None:
        """A point of this set that is in none of the others, if there is one."""
        covering = [piece for other in others for piece in self.comparable(other).pieces]
        return next((part.member() for part in subtract(self.pieces, covering)), None)

    @abstractmethod
    def intersect(self, axis: Region | int) -> Region | None:
        """The part in another box, or None if there is none."""

    def parts_in(
        self, axis: Region | int, relation: Relation | None = None, threshold: Number | None = None
    ) -> list[BasicBox]:
        """The intersection as non-empty basic boxes, for the arguments that `intersect` takes."""
        if relation is None and threshold is None:
            theirs = self.comparable(axis).pieces
            return [part for x in self.pieces for y in theirs if (part := x.overlap(y))]
        axis, t = self.checked_axis(axis), rational(threshold, "threshold")
        parts = narrow(self.pieces, axis, Interval.where(relation, t))
        return [part for part in parts if not part.is_empty]

    def common_point(self, other: Region) -> Point | None:
        """A point of both sets, if there is one."""
        return next((part.member() for part in self.parts_in(other)), None)

    def is_subset_of(self, other: Region) -> bool:
        """Whether each point of this set is in the other."""
        return self.point_outside(other) is None

    def is_disjoint_from(self, other: Region) -> bool:
        """Whether no point is in both."""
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


@dataclass(frozen=True, init=False, repr=False)
class BasicBox(Region):
    """A triple (a, b, r) (2.01), and the set that it stands for (2.02).

    On each axis r says which ends belong: 0 neither, 1 the lower, 2 the upper, 3 both.
    An end may be infinite, and the set may be empty.
    `a` is the lower corner, `b` the upper, and `r` has a code for each axis.

    >>> from partition_ref import BasicBox
    >>> box = BasicBox(a=(0, 0), b=(1, "1/2"), r=(1, 2))
    >>> print(box)
    [0, 1) × (0, 0.5]
    >>> (0, "1/2") in box, (1, "1/2") in box
    (True, False)
    """

    a: tuple[End, ...]
    b: tuple[End, ...]
    r: tuple[int, ...]

    def __init__(self, a: Iterable[Number], b: Iterable[Number], r: Iterable[int]) -> None:
        lower = tuple(extended(end, f"a[{i}]") for i, end in enumerate(items(a, "a")))
        upper = tuple(extended(end, f"b[{i}]") for i, end in enumerate(items(b, "b")))
        codes = tuple(integer(code, f"r[{i}]") for i, code in enumerate(items(r, "r")))
        if not 0 < len(lower) == len(upper) == len(codes) <= MAX_AXES:
            raise InputError(
                f"a, b and r have {len(lower)}, {len(upper)} and {len(codes)} entries, but (2.01) "
                f"needs one of each per axis, on 1 to {MAX_AXES:,} axes",
                "dimension-mismatch",
            )
        for i, (low, high, code) in enumerate(zip(lower, upper, codes, strict=True)):
            if code not in (0, 1, 2, 3):
                raise InputError(
                    f"r[{i}] is {number_text(code)}, but (2.01) allows 0, 1, 2 or 3", "not-a-triple"
                )
            if low > high:
                raise InputError(
                    f"a[{i}] = {number_text(low)} is above b[{i}] = {number_text(high)}, but a is "
                    "the lower vertex (2.01), (2.03)",
                    "not-a-triple",
                )
        self.__dict__.update(a=lower, b=upper, r=codes)

    @staticmethod
    def whole_space(dimension: int) -> BasicBox:
        """ℝᵈ, where every rule starts (4.03a)."""
        d = integer(dimension, "dimension", least=1, most=MAX_AXES)
        return BasicBox([-INF] * d, [INF] * d, [0] * d)

    @staticmethod
    def unit_cube(dimension: int) -> BasicBox:
        """U = [0, 1]ᵈ (2.07)."""
        d = integer(dimension, "dimension", least=1, most=MAX_AXES)
        return BasicBox([0] * d, [1] * d, [3] * d)

    @staticmethod
    def of_sides(sides: Iterable[Interval]) -> BasicBox:
        """The product of these intervals."""
        return BasicBox(*zip(*((s.start.value, s.stop.value, s.code) for s in sides), strict=True))

    @property
    def pieces(self) -> tuple[BasicBox, ...]:
        return (self,)

    def side(self, axis: int) -> Interval:
        """The interval that the box spans on one axis."""
        return Interval.coded(self.a[axis], self.b[axis], self.r[axis])

    @cached_property
    def _bounded_sides(self) -> list[tuple[int, Interval]]:
        return [(i, side) for i in self.axes if (side := self.side(i)) != _WHOLE_LINE]

    def holds(self, x: Point) -> bool:
        """The fast path of `is_member`: a tree's box is unbounded on most axes."""
        return all(side.holds(x[i]) for i, side in self._bounded_sides)

    @cached_property
    def is_empty(self) -> bool:
        return any(side.is_empty for _, side in self._bounded_sides)

    def vertices(self) -> Iterator[tuple[End, ...]]:
        """Each v with vᵢ = aᵢ or vᵢ = bᵢ on every axis, once (2.03). It need not be in the box.

        >>> from partition_ref import BasicBox
        >>> len(list(BasicBox(a=(0, 0, 0), b=(1, 1, 0), r=(0, 0, 3)).vertices()))
        4
        """
        return product(*(sorted({a, b}) for a, b in zip(self.a, self.b, strict=True)))

    @property
    def dimension(self) -> int:
        """The number of axes with aᵢ < bᵢ (2.04).

        >>> from partition_ref import BasicBox
        >>> BasicBox(a=(0, 0, 0), b=(1, 1, 0), r=(0, 0, 3)).dimension
        2
        """
        return sum(a < b for a, b in zip(self.a, self.b, strict=True))

    def subside_verdict(self, base: BasicBox) -> SubsideVerdict[BasicBox]:
        """Each condition of (2.05), for this basic box as a subside of `base`.

        >>> from partition_ref import BasicBox
        >>> square = BasicBox(a=(0, 0), b=(1, 1), r=(0, 0))
        >>> BasicBox(a=(0, "1/4"), b=(0, "1/2"), r=(3, 3)).subside_verdict(square).conditions
        {'i': True, 'ii': True, 'iii': False}
        >>> BasicBox(a=(0, 0), b=(0, "1/2"), r=(3, 3)).is_subside_of(square)
        True
        """
        if not isinstance(self.comparable(base, "the base"), BasicBox):
            raise InputError("(2.05) defines subsides of a basic box: use the box's core")
        return SubsideVerdict(self, base)

    def is_subside_of(self, base: BasicBox) -> bool:
        """Whether all three conditions of (2.05) hold."""
        return not self.subside_verdict(base).broken

    def closure(self) -> BasicBox:
        """The box with all its finite faces (2.07). The empty set is its own closure."""
        closed = (Interval.coded(a, b, 3) for a, b in zip(self.a, self.b, strict=True))
        return self if self.is_empty else BasicBox.of_sides(closed)

    def intersect(
        self, axis: Region | int, relation: Relation | None = None, threshold: Number | None = None
    ) -> Region | None:
        """The part in another box, or in a half-space or hyperplane; None if that is empty.

        It is a `BasicBox`, unless the other is a `Box`: then see `Box.intersect`.

        >>> from partition_ref import BasicBox
        >>> side = BasicBox([0], [2], [1])
        >>> print(side.intersect(BasicBox([1], [3], [3])), side.intersect(0, "<=", 0))
        [1, 2) {0}
        """
        parts = self.parts_in(axis, relation, threshold)
        if isinstance(axis, Region) and not isinstance(axis, BasicBox):
            return axis.intersect(self)
        return parts[0] if parts else None

    def member(self) -> Point:
        """One point of a non-empty box."""
        return tuple(self.side(i).member() for i in self.axes)

    def narrowed(self, axis: int, interval: Interval) -> BasicBox | None:
        """The points whose coordinate on `axis` is in the interval, or None if there are none."""
        side = self.side(axis) & interval
        if side.is_empty:
            return None
        a, b, r = list(self.a), list(self.b), list(self.r)
        a[axis], b[axis], r[axis] = side.start.value, side.stop.value, side.code
        # A part of a legal triple is legal, and trees make very many of them.
        narrower = object.__new__(BasicBox)
        narrower.__dict__.update(a=tuple(a), b=tuple(b), r=tuple(r), is_empty=self.is_empty)
        return narrower

    def overlap(self, other: BasicBox) -> BasicBox | None:
        """The intersection, or None if it is empty."""
        shared = None if self.is_empty else self
        for axis, side in other._bounded_sides:
            shared = shared and shared.narrowed(axis, side)
        return shared

    def without(self, others: Iterable[BasicBox]) -> list[BasicBox]:
        """What is left once the others are taken away, as disjoint non-empty basic boxes."""
        left = [] if self.is_empty else [self]
        for other in others:
            left = [part for piece in left for part in piece._without_one(other)]
        return left

    def _without_one(self, other: BasicBox) -> list[BasicBox]:
        if self.overlap(other) is None:
            return [self]
        parts, rest = [], self
        for axis, side in other._bounded_sides:
            parts.append(rest.narrowed(axis, Interval(FIRST_EDGE, side.start)))
            parts.append(rest.narrowed(axis, Interval(side.stop, LAST_EDGE)))
            rest = rest.narrowed(axis, side) or rest
        return [part for part in parts if part is not None]

    def __str__(self) -> str:
        return " × ".join(str(self.side(i)) for i in self.axes)

    def __repr__(self) -> str:
        a, b = (tuple(map(fraction_text, ends)) for ends in (self.a, self.b))
        return f"BasicBox(a={a}, b={b}, r={self.r})"


def narrow(parts: Iterable[BasicBox], axis: int, interval: Interval) -> list[BasicBox]:
    """What is left of some basic boxes when the coordinate on `axis` must be in the interval."""
    return [rest for part in parts if (rest := part.narrowed(axis, interval))]


def subtract(parts: Iterable[BasicBox], others: Sequence[BasicBox]) -> list[BasicBox]:
    """What is left of some basic boxes when the others are taken away."""
    return [rest for part in parts for rest in part.without(others)]
