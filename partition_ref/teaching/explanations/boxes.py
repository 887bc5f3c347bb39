"""Why a set is a subside, what a box is made of, and which box holds a point (Section 2)."""

from collections.abc import Iterable, Iterator

from partition_ref.boxes.basic_box import BasicBox, Region
from partition_ref.boxes.box import Box
from partition_ref.boxes.partition import Partition
from partition_ref.boxes.subside import SubsideVerdict
from partition_ref.exact import numbers
from partition_ref.exact.numbers import Number, Point
from partition_ref.teaching.explanations.document import Block, Phrase, Table
from partition_ref.teaching.explanations.notation import counted, interval, number, region, vector

_ENDS_HELD = ("neither end", "the lower end", "the upper end", "both ends")


def subside(verdict: SubsideVerdict[BasicBox]) -> Iterator[Block]:
    answer = " is no subside of " if verdict.broken else " is a subside of "
    yield region(verdict.candidate), answer, region(verdict.base), "."
    rows = [
        (f"(2.05{label})", "holds" if holds else "fails", verdict.reason(label))
        for label, holds in verdict.conditions.items()
    ]
    yield Table(("condition", "verdict", "why"), rows)


def basic_box(
    box: BasicBox, *, point: Iterable[Number] | None = None, subside_of: BasicBox | None = None
) -> Iterator[Block]:
    if subside_of is not None:
        yield from subside(box.subside_verdict(subside_of))
    if point is not None:
        yield from _membership(box, numbers.point(point, dimension=len(box.axes)))
    if point is None and subside_of is None:
        size = "empty" if box.is_empty else f"of dimension {box.dimension} (2.04)"
        yield region(box), f" is a basic box (2.01), {size}."
        rows = ((i, interval(box.side(i)), r, _ends_held(box, i)) for i, r in enumerate(box.r))
        yield Table(("axis", "side", "r", "it holds"), rows, len(box.axes))


def box(whole: Box, *, point: Iterable[Number] | None = None) -> Iterator[Block]:
    if point is not None:
        yield from _membership(whole, numbers.point(point, dimension=len(whole.axes)))
        return
    yield region(whole), f" is a box (2.06) with {counted(len(whole.subsides), 'subside')}."
    rows = (
        (_piece_name(i), region(piece), _place_of(piece, whole))
        for i, piece in enumerate(whole.pieces)
    )
    yield Table(("piece", "set", "place"), rows, len(whole.pieces))
    yield "Its closure (2.07) is ", region(whole.closure()), "."
    witness = whole.convexity_witness()
    yield f"It is not convex: {witness}." if witness else "It is convex."


def partition(parts: Partition, *, point: Iterable[Number] | None = None) -> Iterator[Block]:
    if point is not None:
        x = numbers.point(point, dimension=len(parts.domain.axes))
        owner = parts.box_of(x)
        yield f"Box {parts.boxes.index(owner)} is the one that holds ", vector(x), " (2.08)."
        yield from _membership(owner, x)
        return
    boxes = counted(len(parts), "box", "boxes")
    yield "A partition (2.08) of ", region(parts.domain), f" into {boxes}."
    rows = ((i, region(member), member.dimension) for i, member in enumerate(parts))
    yield Table(("box", "set", "dimension"), rows, len(parts))


def _membership(whole: Region, x: Point) -> Iterator[Block]:
    yield vector(x), " is in " if x in whole else " is not in ", region(whole), "."
    rows = ((_piece_name(i), region(p), _why_held(p, x)) for i, p in enumerate(whole.pieces))
    yield Table(("piece", "set", "(2.02)"), rows, len(whole.pieces))


def _why_held(piece: BasicBox, x: Point) -> Phrase:
    for i in piece.axes:
        if not piece.side(i).holds(x[i]):
            return f"no: on axis {i}, ", number(x[i]), " is not in ", interval(piece.side(i))
    return "yes: each coordinate is in its side"


def _ends_held(box: BasicBox, axis: int) -> str:
    side = box.side(axis)
    return "nothing" if side.is_empty else _ENDS_HELD[side.code]


def _piece_name(position: int) -> str:
    return f"subside {position}" if position else "core"


def _place_of(piece: BasicBox, whole: Box) -> str:
    if piece == whole.core:
        return f"it has dimension {piece.dimension}"
    return piece.subside_verdict(whole.core).reason("i")
