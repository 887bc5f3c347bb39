"""Boxes (2.06), (2.07), and what it means for some of them to be a partition (2.08)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import End, Number, number_text, rational
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, Region, as_region
from partition_ref.gordon_olshen.boxes.convexity import ConvexityWitness, convexity_witness
from partition_ref.gordon_olshen.boxes.interval import Relation
from partition_ref.gordon_olshen.boxes.search import BoxSearch, hull
from partition_ref.gordon_olshen.boxes.subside import BoxFace


class NotABoxError(InputError):
    """Some pieces break (2.05) or (2.06), or a set cannot be written as a box at all.

    >>> from partition_ref import BasicBox, Box
    >>> Box(BasicBox([0], [2], [0]), [BasicBox([1], [1], [3])])
    Traceback (most recent call last):
    partition_ref.gordon_olshen.boxes.box.NotABoxError: {1} is no subside of (0, 2): ...
    """

    code = "not-a-box"


def is_box(core: BasicBox, subsides: Sequence[BasicBox]) -> bool:
    """(2.06): these are subsides of the core, and at most one of them lies in each of its faces.

    We read it to ask, too, that no piece is empty, and to speak of the axes with aᵢ < bᵢ.
    """
    faces = ((i, end) for i in core.axes if core.a[i] < core.b[i] for end in (core.a[i], core.b[i]))
    return (
        not any(piece.is_empty for piece in (core, *subsides))
        and all(subside.is_subside_of(core) for subside in subsides)
        and (
            len(subsides) < 2
            or all(sum(s.a[i] == s.b[i] == end for s in subsides) <= 1 for i, end in faces)
        )
    )


@dataclass(frozen=True, init=False, repr=False)
class Box(Region):
    """A non-empty basic box, the core, with at most one subside in each face (2.06).

    So it has at most 2d + 1 pieces. `==` compares them, in any order; `same_set` compares points.
    `core` and each of `subsides` is a `BasicBox`.

    >>> from partition_ref import BasicBox, Box
    >>> square = BasicBox(a=(0, 0), b=(1, 1), r=(0, 0))
    >>> box = Box(square, [BasicBox(a=(0, 0), b=(0, "1/2"), r=(3, 3))])
    >>> print(box)
    (0, 1) × (0, 1) ∪ {0} × [0, 0.5]
    >>> (0, "1/4") in box, (0, "3/4") in box
    (True, False)
    """

    core: BasicBox
    subsides: tuple[BasicBox, ...]

    def __init__(self, core: BasicBox, subsides: Iterable[BasicBox] = ()) -> None:
        if not isinstance(subsides, Iterable):
            raise InputTypeError(f"subsides is {shown(subsides)}, but must be a list of BasicBox")
        added = list(subsides)
        for piece in (core, *added):
            if not isinstance(piece, BasicBox):
                raise InputTypeError(f"a piece of a box is {shown(piece)}, but must be a BasicBox")
        ordered = tuple(sorted(set(added), key=lambda piece: (piece.a, piece.b, piece.r)))
        if not is_box(core, ordered):
            raise next(_faults(core, ordered))
        self.__dict__.update(core=core, subsides=ordered)

    @property
    def pieces(self) -> tuple[BasicBox, ...]:
        return (self.core, *self.subsides)

    def closure(self) -> BasicBox:
        """The closure, a basic box (2.07). Subsides lie within the core's, by (2.05ii).

        >>> from partition_ref import BasicBox, Box
        >>> print(Box(BasicBox(a=(0, "-inf"), b=(1, 2), r=(0, 0))).closure())
        [0, 1] × (-inf, 2]
        """
        return self.core.closure()

    @property
    def a(self) -> tuple[End, ...]:
        """The lower vertex a(B), which is that of the closure (2.07)."""
        return self.core.a

    @property
    def b(self) -> tuple[End, ...]:
        """The upper vertex b(B) (2.07)."""
        return self.core.b

    @property
    def r(self) -> tuple[int, ...]:
        """The r(B) of (3.03d), read as that of the core."""
        return self.core.r

    @property
    def dimension(self) -> int:
        """The dimension (2.04) of the core."""
        return self.core.dimension

    def vertices(self) -> Iterator[tuple[End, ...]]:
        """The vertices (2.03) of the closure (2.07). A subside adds none."""
        return self.core.vertices()

    def intersect(
        self, axis: Region | int, relation: Relation | None = None, threshold: Number | None = None
    ) -> Box | None:
        """The part in another box, or in a half-space or hyperplane; None if that is empty.

        Give the other box alone, or an axis, a relation and a threshold, as for x₀ ≤ t.
        Each piece is cut on its own. If what is left breaks (2.06), the same points are written
        with other pieces. `NotABoxError` means that no way of writing them is a box.

        >>> from partition_ref import BasicBox, Box
        >>> square = Box(BasicBox.unit_cube(2))
        >>> print(square.intersect(0, ">", "1/4"))
        (0.25, 1] × [0, 1]
        >>> print(square.intersect(BasicBox(a=(1, "1/2"), b=(2, 2), r=(1, 0))))
        {1} × (0.5, 1]
        """
        if not (parts := self.parts_in(axis, relation, threshold)):
            return None
        with suppress(NotABoxError):
            return box_of_pieces(parts)
        if pieces := BoxSearch().exactly(parts):
            return Box(pieces[0], pieces[1:])
        where = f"in {axis}"
        if relation:
            where = f"with x{axis} {relation} {number_text(rational(threshold))}"
        raise NotABoxError(
            f"the part of {self} {where} is no box: no core and subsides that meet (2.06) have "
            f"the union {' ∪ '.join(map(str, parts))}"
        )

    def convexity_witness(self) -> ConvexityWitness | None:
        """Two points of the box and one between them that it lacks; None if it is convex.

        The paper says after (2.06) that every box is convex. This one is not:

        >>> from partition_ref import BasicBox, Box
        >>> sides = [BasicBox(a=(x, 0), b=(x, 1), r=(3, 3)) for x in (0, 1)]
        >>> print(Box(BasicBox(a=(0, 0), b=(1, 1), r=(0, 0)), sides).convexity_witness())
        it holds (0, 0) and (1, 0), but not (0.5, 0)
        """
        return convexity_witness(self.pieces, self.closure().without(self.pieces))

    @property
    def is_convex(self) -> bool:
        """Whether there is no `convexity_witness`."""
        return self.convexity_witness() is None

    def __str__(self) -> str:
        return " ∪ ".join(map(str, self.pieces))

    def __repr__(self) -> str:
        subsides = f", {list(self.subsides)}" if self.subsides else ""
        return f"Box({self.core!r}{subsides})"


def as_box(value: object, name: str = "box") -> Box:
    """A box as it is, or a basic box as the box with no subsides."""
    return value if isinstance(value, Box) else Box(as_region(value, name).pieces[0])


def _faults(core: BasicBox, subsides: Sequence[BasicBox]) -> Iterator[NotABoxError]:
    """The reasons for which `is_box` fails."""
    for piece in (core, *subsides):
        if piece.is_empty:
            yield NotABoxError(f"{piece} is empty, so it is no piece (2.06)", "empty-piece")
    verdicts = [(subside, subside.subside_verdict(core)) for subside in subsides]
    for subside, verdict in verdicts:
        if verdict.broken:
            faults = "; ".join(f"(2.05{label}) {verdict.reason(label)}" for label in verdict.broken)
            yield NotABoxError(f"{subside} is no subside of {core}: {faults}", "not-a-subside")
    owners: dict[BoxFace, BasicBox] = {}
    for subside, verdict in verdicts:
        for face in verdict.faces:
            if owners.setdefault(face, subside) != subside:
                yield NotABoxError(
                    f"{owners[face]} and {subside} both lie in the {face.end} face on axis "
                    f"{face.axis}, but (2.06) allows one subside there",
                    "shared-face",
                )


def box_of_pieces(parts: Sequence[BasicBox]) -> Box:
    """The box with these pieces, the largest as its core. A refusal says nothing of their union.

    While they break (2.06), two of them are joined where together they are one basic box.
    """
    pieces = list(parts)
    while True:
        core = max(pieces, key=lambda piece: piece.dimension)
        try:
            return Box(core, [piece for piece in pieces if piece != core])
        except NotABoxError:
            joinable = (two for two in combinations(pieces, 2) if not hull(two).without(two))
            if (pair := next(joinable, None)) is None:
                raise
            pieces.remove(pair[1])
            pieces[pieces.index(pair[0])] = hull(pair)


def is_partition(boxes: Sequence[Region], domain: Region) -> bool:
    """(2.08): each point of the domain, and no other, is in just one of the boxes."""
    return (
        all(box.is_subset_of(domain) for box in boxes)
        and all(first.is_disjoint_from(second) for first, second in combinations(boxes, 2))
        and domain.point_outside(*boxes) is None
    )
