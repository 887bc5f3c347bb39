"""Partitions into boxes (2.08), and their refinement (2.09)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.boxes.box import Box, as_box
from partition_ref.boxes.grid import Grid
from partition_ref.boxes.region import Region
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number, Point, items, point
from partition_ref.exact.text import point_text


class NotAPartitionError(InputError):
    """Some boxes break (2.08) at the point `witness`."""

    def __init__(self, message: str, code: str | None = None, witness: Point = ()) -> None:
        super().__init__(message, code)
        self.witness = witness


@dataclass(frozen=True, init=False)
class Partition:
    """Disjoint boxes whose union is the domain, which is ℝᵈ unless given (2.08).

    >>> unit = BasicBox.unit_cube(1)
    >>> left, right = BasicBox([0], ["1/2"], [1]), BasicBox(["1/2"], [1], [3])
    >>> print(Partition([left, right], domain=unit).box_of(["1/2"]))
    [0.5, 1]
    >>> Partition([left, BasicBox(["1/2"], [1], [2])], domain=unit)
    Traceback (most recent call last):
    partition_ref.boxes.partition.NotAPartitionError: no box holds the point (0.5), ...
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

        >>> halves = Partition([BasicBox(["-inf"], [0], [2]), BasicBox([0], ["inf"], [0])])
        >>> whole = Partition([BasicBox.whole_space(1)])
        >>> halves.refines(whole), whole.refines(halves)
        (True, False)
        """
        return self.domain.same_set(coarser.domain) and all(
            box.is_subset_of(coarser.box_of(box.core.member())) for box in self.boxes
        )

    def refined(self, daughters: Mapping[int, Iterable[Region]]) -> Partition:
        """The refinement (2.09) in which the box at each given position is divided as given."""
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
    for i, box in enumerate(boxes):
        if x := domain.comparable(box, f"box {i}").point_outside(domain):
            raise _fault(f"box {i} leaves the domain at", x, "outside-domain")
    owned = [(i, piece) for i, box in enumerate(boxes) for piece in box.disjoint_pieces()]
    pieces, regions = [piece for _, piece in owned], domain.disjoint_pieces()
    grid = Grid(pieces + regions)
    if pair := grid.first_overlap(pieces):
        i, j = (owned[position][0] for position in pair)
        raise _fault(f"boxes {i} and {j} share", boxes[i].common_point(boxes[j]) or (), "overlap")
    for region in regions:
        if x := grid.gap(region, pieces):
            raise _fault("no box holds", x, "gap")


def _fault(what: str, x: Point, code: str) -> NotAPartitionError:
    message = f"{what} the point {point_text(x)}, so this is no partition (2.08)"
    return NotAPartitionError(message, code, x)
