"""Partitions into boxes (2.08), and their refinement (2.09)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from operator import or_
from typing import TypeAlias

from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number, Point, items, point, point_text
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, Region
from partition_ref.gordon_olshen.boxes.box import Box, as_box
from partition_ref.gordon_olshen.boxes.interval import Interval

_Block: TypeAlias = tuple[range, ...]


class NotAPartitionError(InputError):
    """Some boxes break (2.08) at the point `witness`.

    >>> from partition_ref import BasicBox, Partition
    >>> Partition([BasicBox(["-inf"], [0], [0]), BasicBox([0], ["inf"], [0])])
    Traceback (most recent call last):
    partition_ref.gordon_olshen.boxes.partition.NotAPartitionError: no box holds the point (0), ...
    """

    def __init__(self, message: str, code: str | None = None, witness: Point = ()) -> None:
        super().__init__(message, code)
        self.witness = witness


@dataclass(frozen=True, init=False)
class Partition:
    """Disjoint boxes whose union is the domain, which is ℝᵈ unless given (2.08).

    `domain` and each of `boxes` is a `BasicBox` or a `Box`.

    >>> from partition_ref import BasicBox, Partition
    >>> unit = BasicBox.unit_cube(1)
    >>> left, right = BasicBox([0], ["1/2"], [1]), BasicBox(["1/2"], [1], [3])
    >>> print(Partition([left, right], domain=unit).box_of(["1/2"]))
    [0.5, 1]
    """

    boxes: tuple[Box, ...]
    domain: Box

    def __init__(self, boxes: Iterable[Region], domain: Region | None = None) -> None:
        members = tuple(as_box(box, f"box {i}") for i, box in enumerate(items(boxes, "boxes")))
        if domain is None:
            if not members:
                raise InputError("a partition (2.08) needs at least one box")
            domain = BasicBox.whole_space(len(members[0].axes))
        whole = as_box(domain, "domain")
        _check_partition(members, whole)
        self.__dict__.update(boxes=members, domain=whole)

    def __iter__(self) -> Iterator[Box]:
        return iter(self.boxes)

    def __len__(self) -> int:
        return len(self.boxes)

    def box_of(self, x: Iterable[Number]) -> Box:
        """B(x), the one box that holds x (2.08)."""
        exact = point(x, dimension=len(self.domain.axes))
        for box in self.boxes:
            if box.holds(exact):
                return box
        raise InputError(
            f"the point {point_text(exact)} is outside the domain {self.domain}", "outside-domain"
        )

    def refines(self, coarser: Partition) -> bool:
        """Whether both divide the same domain, and each box here lies in one there (2.09).

        >>> from partition_ref import BasicBox, Partition
        >>> halves = Partition([BasicBox(["-inf"], [0], [2]), BasicBox([0], ["inf"], [0])])
        >>> whole = Partition([BasicBox.whole_space(1)])
        >>> halves.refines(whole), whole.refines(halves)
        (True, False)
        """
        # Only the coarser box that holds one point of a box can hold all of it.
        return self.domain.same_set(coarser.domain) and all(
            box.is_subset_of(coarser.box_of(box.core.member())) for box in self.boxes
        )

    def refined(self, daughters: Mapping[int, Iterable[Region]]) -> Partition:
        """The refinement (2.09) in which the box at each given position is divided as given.

        >>> from partition_ref import BasicBox, Partition
        >>> whole = Partition([BasicBox.whole_space(1)])
        >>> print(*whole.refined({0: [BasicBox(["-inf"], [0], [2]), BasicBox([0], ["inf"], [0])]}))
        (-inf, 0] (0, inf)
        """
        if not set(daughters) <= set(range(len(self))):
            raise InputError(f"a box to divide must have a position from 0 to {len(self) - 1}")
        boxes: list[Box] = []
        for position, box in enumerate(self.boxes):
            boxes += Partition(daughters[position], box) if position in daughters else [box]
        # Partitions of the parts are a partition of the whole, with no further check.
        finer = object.__new__(Partition)
        finer.__dict__.update(boxes=tuple(boxes), domain=self.domain)
        return finer


def _check_partition(boxes: Sequence[Box], domain: Box) -> None:
    """The fast path of `is_partition`, which also names a point at fault."""
    for i, box in enumerate(boxes):
        if x := domain.comparable(box, f"box {i}").point_outside(domain):
            raise _fault(f"box {i} leaves the domain at", x, "outside-domain")
    owned = [(i, piece) for i, box in enumerate(boxes) for piece in box.disjoint_pieces()]
    pieces, regions = [piece for _, piece in owned], domain.disjoint_pieces()
    grid = _Grid(pieces + regions)
    if pair := grid.first_overlap(pieces):
        i, j = (owned[position][0] for position in pair)
        raise _fault(f"boxes {i} and {j} share", boxes[i].common_point(boxes[j]) or (), "overlap")
    for region in regions:
        if x := grid.gap(region, pieces):
            raise _fault("no box holds", x, "gap")


def _fault(what: str, x: Point, code: str) -> NotAPartitionError:
    message = f"{what} the point {point_text(x)}, so this is no partition (2.08)"
    return NotAPartitionError(message, code, x)


class _Grid:
    """The cells marked out by the ends of some non-empty basic boxes, each a block of whole cells.

    Disjoint blocks inside a domain cover it just when they have as many cells as it has.
    """

    def __init__(self, pieces: Sequence[BasicBox]) -> None:
        self._edges = [
            sorted({edge for piece in pieces for edge in piece.side(i)}) for i in pieces[0].axes
        ]
        self._ranks = [{edge: rank for rank, edge in enumerate(edges)} for edges in self._edges]

    def first_overlap(self, pieces: Sequence[BasicBox]) -> tuple[int, int] | None:
        """The positions of two pieces that share a point, if any do."""
        blocks = [self._block(piece) for piece in pieces]
        # Bit j of meets[i] stays set while piece j, an earlier one, meets piece i on every axis.
        meets = [(1 << i) - 1 for i in range(len(blocks))]
        for axis, edges in enumerate(self._edges):
            starting, stopping = [0] * len(edges), [0] * len(edges)
            for i, block in enumerate(blocks):
                starting[block[axis].start] |= 1 << i
                stopping[block[axis].stop] |= 1 << i
            started, stopped = list(accumulate(starting, or_)), list(accumulate(stopping, or_))
            for i, block in enumerate(blocks):
                meets[i] &= started[block[axis].stop - 1] & ~stopped[block[axis].start]
        return next(((mask.bit_length() - 1, i) for i, mask in enumerate(meets) if mask), None)

    def gap(self, domain: BasicBox, disjoint: Sequence[BasicBox]) -> Point | None:
        """A point of the domain in none of the disjoint pieces, if there is one."""
        blocks = [self._block(piece) for piece in disjoint]
        suspect = self._block(domain)
        if _is_covered(suspect, blocks):
            return None
        for axis in domain.axes:
            while len(span := suspect[axis]) > 1:
                lower, upper = (
                    (*suspect[:axis], half, *suspect[axis + 1 :])
                    for half in (span[: len(span) // 2], span[len(span) // 2 :])
                )
                suspect = upper if _is_covered(lower, blocks) else lower
        return tuple(
            Interval(edges[span.start], edges[span.stop]).member()
            for edges, span in zip(self._edges, suspect, strict=True)
        )

    def _block(self, piece: BasicBox) -> _Block:
        return tuple(
            range(*(ranks[edge] for edge in piece.side(i))) for i, ranks in enumerate(self._ranks)
        )


def _is_covered(target: _Block, disjoint: Iterable[_Block]) -> bool:
    def cells_shared(block: _Block) -> int:
        spans = zip(target, block, strict=True)
        return prod(max(0, min(x.stop, y.stop) - max(x.start, y.start)) for x, y in spans)

    return sum(map(cells_shared, disjoint)) == cells_shared(target)
