"""Whether a union of basic boxes is convex. The argument is in proofs_notes/01-boxes.md."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from partition_ref.exact.numbers import End, Infinity, Point, point_text
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.interval import Edge, Interval, ends_and_midpoints


class ConvexityWitness(NamedTuple):
    """Two points of a set, and a point outside it on the segment between them."""

    first: Point
    second: Point
    outside: Point

    def __str__(self) -> str:
        first, second, outside = map(point_text, self)
        return f"it holds {first} and {second}, but not {outside}"


def convexity_witness(
    pieces: Sequence[BasicBox], holes: Sequence[BasicBox]
) -> ConvexityWitness | None:
    """Search the segments between two pieces for one through a hole in their union's closure."""
    for (first, second), hole in product(combinations(pieces, 2), holes):
        sides = [(first.side(i), second.side(i), hole.side(i)) for i in hole.axes]
        for share in _critical_shares(sides):
            met = [_blend(x, y, share) & target for x, y, target in sides]
            if not any(side.is_empty for side in met):
                outside = tuple(side.member() for side in met)
                ends = [_ends(x, y, share, z) for (x, y, _), z in zip(sides, outside, strict=True)]
                start, finish = zip(*ends, strict=True)
                return ConvexityWitness(start, finish, outside)
    return None


def _critical_shares(sides: Sequence[tuple[Interval, Interval, Interval]]) -> list[Fraction]:
    """The s in (0, 1) where an end of (1 − s)X + sY passes an end of the hole, and one between."""
    shares = {Fraction(0), Fraction(1)}
    for x_side, y_side, target in sides:
        for ((x, _), (y, _)), (z, _) in product(zip(x_side, y_side, strict=True), target):
            if isinstance(x, Infinity) or isinstance(y, Infinity) or isinstance(z, Infinity):
                continue
            if min(x, y) < z < max(x, y):
                shares.add((z - x) / (y - x))
    return ends_and_midpoints(shares)[1:-1]


def _blend(x: Interval, y: Interval, share: Fraction) -> Interval:
    """The set (1 − s)X + sY, which holds an end only where both X and Y hold theirs."""

    def blended(u: End, v: End) -> End:
        if isinstance(u, Infinity):
            return u
        return v if isinstance(v, Infinity) else (1 - share) * u + share * v

    return Interval(
        Edge(blended(x.start.value, y.start.value), x.start.after or y.start.after),
        Edge(blended(x.stop.value, y.stop.value), x.stop.after and y.stop.after),
    )


def _ends(x: Interval, y: Interval, share: Fraction, z: Fraction) -> tuple[Fraction, Fraction]:
    """A u in X and a v in Y with (1 − s)u + sv = z."""

    def mirrored(edge: Edge) -> Edge:
        v = edge.value
        u = -v if isinstance(v, Infinity) else (z - share * v) / (1 - share)
        return Edge(u, not edge.after)

    u = (x & Interval(mirrored(y.stop), mirrored(y.start))).member()
    return u, (z - (1 - share) * u) / share
