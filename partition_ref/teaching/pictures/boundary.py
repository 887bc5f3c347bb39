"""Which edges and corners a box holds in a plane, found exactly and before any drawing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.exact.numbers import INF, End
from partition_ref.gordon_olshen.boxes.interval import Interval, between

Spot: TypeAlias = tuple[End, End]
Holder: TypeAlias = Literal["core", "subside", "none"]


class Rectangle(NamedTuple):
    """A piece of a box, where it meets the plane."""

    across: Interval
    up: Interval
    is_core: bool


@dataclass(frozen=True)
class Boundary:
    """The areas, edges and corners of a box. An edge or area goes from one spot to another."""

    areas: list[tuple[Spot, Spot]]
    edges: list[tuple[Spot, Spot, Holder]]
    corners: list[tuple[Spot, Holder]]


class _Stretch(NamedTuple):
    """A cell on one axis: a single value if low equals high, and else the open interval between."""

    low: End
    high: End

    @property
    def member(self) -> Fraction:
        return between(self.low, self.high)


def boundary(pieces: Sequence[Rectangle]) -> Boundary:
    """The outline of a box. Its pieces' ends cut the plane into cells, each wholly in it or not."""
    columns = list(_stretches([piece.across for piece in pieces]))
    rows = list(_stretches([piece.up for piece in pieces]))
    cells = list(product(range(len(columns)), range(len(rows))))
    holders = {(i, j): _holder(pieces, columns[i].member, rows[j].member) for i, j in cells}
    found = Boundary([], [], [])
    for i, j in cells:
        start, stop = (columns[i].low, rows[j].low), (columns[i].high, rows[j].high)
        # A cell that is a single value has an odd index. It is on the boundary only if a neighbour
        # across it has another holder.
        near = list(product(range(i - i % 2, i + i % 2 + 1), range(j - j % 2, j + j % 2 + 1)))
        turns_across = any(holders[x, y] != holders[i, y] for x, y in near)
        turns_up = any(holders[x, y] != holders[x, j] for x, y in near)
        if i % 2 and j % 2:
            if turns_across and turns_up:
                found.corners.append((start, holders[i, j]))
        elif turns_across or turns_up:
            found.edges.append((start, stop, holders[i, j]))
        elif not (i % 2 or j % 2) and holders[i, j] != "none":
            found.areas.append((start, stop))
    return found


def _stretches(sides: Sequence[Interval]) -> Iterator[_Stretch]:
    for low, high in pairwise(sorted({-INF, INF, *(edge.value for x in sides for edge in x)})):
        if low != -INF:
            yield _Stretch(low, low)
        yield _Stretch(low, high)


def _holder(pieces: Sequence[Rectangle], x: Fraction, y: Fraction) -> Holder:
    holding = [piece.is_core for piece in pieces if piece.across.holds(x) and piece.up.holds(y)]
    return "core" if any(holding) else "subside" if holding else "none"
