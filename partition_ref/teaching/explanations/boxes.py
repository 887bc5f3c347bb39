"""Boxes, subsides, partitions and quantile cuts, condition by condition."""

from collections.abc import Iterable, Iterator
from typing import Any

from partition_ref.errors import InputError, counted
from partition_ref.exact import numbers
from partition_ref.exact.numbers import Number, Point, number_text
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, Region
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.boxes.subside import SubsideVerdict
from partition_ref.gordon_olshen.cuts.cases import CASES, CutVerdict, quantile_cut_verdict
from partition_ref.gordon_olshen.cuts.construction import QuantileCut
from partition_ref.gordon_olshen.measures.measure import Measure, as_measure
from partition_ref.gordon_olshen.scores.definitions import BestCuts
from partition_ref.teaching.explanations import norms
from partition_ref.teaching.explanations.document import Block, Math, Phrase, TextTable
from partition_ref.teaching.explanations.notation import (
    clauses,
    interval,
    number,
    ratio,
    region,
    relation,
    rounded,
    vector,
)

_ENDS_HELD = ("neither end", "the lower end", "the upper end", "both ends")


def subside(verdict: SubsideVerdict[BasicBox]) -> Iterator[Block]:
    answer = " is no subside of " if verdict.broken else " is a subside of "
    yield region(verdict.candidate), answer, region(verdict.base), "."
    yield _condition_table(verdict, "2.05")


def _condition_table(verdict: SubsideVerdict[BasicBox] | CutVerdict, clause: str = "") -> TextTable:
    rows = [
        (f"({clause}{label})", "holds" if holds else "fails", verdict.reason(label))
        for label, holds in verdict.conditions.items()
    ]
    return TextTable(("condition", "verdict", "why"), rows)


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
        yield TextTable(("axis", "side", "r", "it holds"), rows, len(box.axes))


def box(whole: Box, *, point: Iterable[Number] | None = None) -> Iterator[Block]:
    if point is not None:
        yield from _membership(whole, numbers.point(point, dimension=len(whole.axes)))
        return
    yield region(whole), f" is a box (2.06) with {counted(len(whole.subsides), 'subside')}."
    rows = (
        (_piece_name(i), region(piece), _place_of(piece, whole))
        for i, piece in enumerate(whole.pieces)
    )
    yield TextTable(("piece", "set", "place"), rows, len(whole.pieces))
    yield "Its closure (2.07) is ", region(whole.closure()), "."
    witness = whole.convexity_witness()
    yield f"It is not convex: {witness}." if witness else "It is convex."


def partition(
    parts: Partition,
    *,
    point: Iterable[Number] | None = None,
    axis: int | None = None,
    measure: Measure | None = None,
    digits: int = 6,
) -> Iterator[Block]:
    if axis is not None or measure is not None:
        if measure is None or point is not None:
            raise InputError("to explain a norm (3.06), give its measure, and no point")
        axes = parts.domain.axes if axis is None else [parts.domain.checked_axis(axis)]
        yield from norms.of_partition(parts, axes, as_measure(measure), digits)
        return
    if point is not None:
        x = numbers.point(point, dimension=len(parts.domain.axes))
        owner = parts.box_of(x)
        yield f"Box {parts.boxes.index(owner)} is the one that holds ", vector(x), " (2.08)."
        yield from _membership(owner, x)
        return
    boxes = counted(len(parts), "box", "boxes")
    yield "A partition (2.08) of ", region(parts.domain), f" into {boxes}."
    rows = ((i, region(member), member.dimension) for i, member in enumerate(parts))
    yield TextTable(("box", "set", "dimension"), rows, len(parts))
    yield "Give measure= to see its norm (3.06), box by box."


def _membership(whole: Region, x: Point) -> Iterator[Block]:
    yield vector(x), " is in " if x in whole else " is not in ", region(whole), "."
    rows = ((_piece_name(i), region(p), _why_held(p, x)) for i, p in enumerate(whole.pieces))
    yield TextTable(("piece", "set", "(2.02)"), rows, len(whole.pieces))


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


_BOXES = [Math(f"B{i}", f"B_{i}") for i in (1, 2, 3)]


def cut_verdict(verdict: CutVerdict) -> Iterator[Block]:
    kind = f"{number_text(verdict.p)}-quantile cut on axis {verdict.axis}"
    cases = verdict.cases
    yield f"This is a {kind}, by {clauses(cases)}." if cases else f"This is no {kind} (3.02)."
    boxes = zip(_BOXES, verdict.boxes, verdict.masses, verdict.widths, strict=True)
    rows = [(name, region(box), number(mass), number(width)) for name, box, mass, width in boxes]
    yield TextTable(("box", "set", "mass", "width"), rows)
    yield from conditions(verdict)


def conditions(verdict: CutVerdict) -> Iterator[Block]:
    """Each lettered condition, and what follows for each of the three cases."""
    holds = verdict.conditions
    yield "Each condition:"
    yield _condition_table(verdict)
    for case, needs in CASES.items():
        broken = [label for label in needs if not holds[label]]
        yield f"Case ({case}) fails on {clauses(broken)}." if broken else f"Case ({case}) holds."


def quantile_cut(
    cut: QuantileCut,
    *,
    box: Region | None = None,
    p: Number | None = None,
    measure: Measure | None = None,
) -> Iterator[Block]:
    place = relation(f"x{cut.axis}", cut.relation or "=", number(cut.threshold))
    opening = "The cut at " if cut.relation else "The cut that divides the plane "
    yield opening, place, f" satisfies {clauses(cut.cases)}."
    if box is not None and p is not None and measure is not None:
        verdict = quantile_cut_verdict(box, *cut.daughters, axis=cut.axis, p=p, measure=measure)
        yield from cut_verdict(verdict)
    elif box is None and p is None and measure is None:
        lower, upper = map(region, cut.daughters)
        yield "Its daughters are ", lower, " and ", upper, "."
        yield "Give box=, p= and measure= to see each condition with its numbers."
    else:
        raise InputError("to judge a cut, give all of box, p and measure")


def best_cuts(best: BestCuts[Any, Any]) -> Iterator[Block]:
    score = rounded(best.score, 20) if isinstance(best.score, Real) else ratio(best.score)
    yield "The best score is ", score, f", at {counted(len(best.cuts), 'cut')}."
    rows = (
        (
            f"{gap.axis}, with the missing on the {gap.missing}" if gap.missing else gap.axis,
            number(gap.last_left),
            "missing" if gap.first_right is None else number(gap.first_right),
        )
        for gap in best.cuts
    )
    yield TextTable(("axis", "last on the left", "first on the right"), rows, len(best.cuts))
    if len(best.cuts) > 1:
        yield "The tie is exact. The rules take the first: the lowest axis, then the lowest value."
