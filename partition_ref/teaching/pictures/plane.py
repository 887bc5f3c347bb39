"""Draw boxes in a plane: their areas, edges, corners and points."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import nan
from typing import TYPE_CHECKING, Any, NamedTuple

from partition_ref.exact.numbers import End
from partition_ref.teaching.pictures.boundary import Boundary, Rectangle, Spot, boundary
from partition_ref.teaching.pictures.lettering import enlargement, inches
from partition_ref.teaching.pictures.names import BoxName, PagePoint
from partition_ref.teaching.pictures.palette import mixed, palette
from partition_ref.teaching.pictures.scale import Scale

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


class InsetSide(NamedTuple):
    """A box's side on one axis, from `low` to `high`, drawn inset from `start` to `stop`.

    The inset leaves a gap between neighbours, which shows the owner of each edge.
    """

    scale: Scale
    low: End
    high: End
    start: float
    stop: float

    @staticmethod
    def of(
        scale: Scale, ends: Sequence[End], panel_inches: float, inset_inches: float
    ) -> InsetSide:
        low, high, per_unit = min(ends), max(ends), panel_inches / scale.length
        inset = min(inset_inches / per_unit, (scale(high) - scale(low)) / 4)
        start = scale(low) + inset * isinstance(low, Fraction)
        stop = scale(high) - inset * isinstance(high, Fraction)
        return InsetSide(scale, low, high, start, stop)

    def place(self, value: End) -> float:
        low, high = self.scale(self.low), self.scale(self.high)
        share = (self.scale(value) - low) / (high - low) if low < high else 0
        return self.start + share * (self.stop - self.start)


class Frame(NamedTuple):
    across: InsetSide
    up: InsetSide

    def place(self, spot: Spot) -> PagePoint:
        return self.across.place(spot[0]), self.up.place(spot[1])

    @property
    def corners(self) -> tuple[PagePoint, PagePoint]:
        return (self.across.start, self.up.start), (self.across.stop, self.up.stop)


Dot = tuple[Spot, str | None]
"""A point of the data, and its class."""

_WORDS = {
    "core edge": "edge in the box",
    "none edge": "edge not in it",
    "subside edge": "subside",
    "core corner": "corner in the box",
    "none corner": "corner not in it",
}


class Tile(NamedTuple):
    """A box as it meets the plane, with its name, its vote if it has one, and its points."""

    pieces: Sequence[Rectangle]
    name: str
    vote: str | None
    dots: Sequence[Dot]


@dataclass(frozen=True)
class Drawing:
    """One panel. `drawn` gathers an artist for each kind of mark, for the key."""

    ax: Axes
    across: Scale
    up: Scale
    drawn: dict[str, Artist]

    def draw(self, tiles: Sequence[Tile], strays: Sequence[Dot], apart: bool) -> list[BoxName]:
        """Draw the boxes and points. A point on a threshold lies on its own box's edge.

        The boxes' names are returned, to be written once the panel has its final size.
        """
        self.ax.set(xlim=self.across.limits, ylim=self.up.limits)
        size = min(1, max(0.8, inches(self.ax)[0] / enlargement() / 5))
        outlines = [boundary(tile.pieces) for tile in tiles]
        # A box that is a line or a point stands in the gap, which must then be wider.
        inset = (
            apart * size * enlargement() * (0.05 if all(found.areas for found in outlines) else 0.1)
        )
        areas: dict[str | None, list[tuple[PagePoint, PagePoint]]] = defaultdict(list)
        marks: dict[str, list[PagePoint]] = defaultdict(list)
        names = []
        for (x, y), vote in strays:
            marks[f"point {vote}"].append((self.across(x), self.up(y)))
        for tile, found in zip(tiles, outlines, strict=True):
            frame = self._frame(tile, inset)
            for start, stop in found.areas:
                areas[tile.vote].append((frame.place(start), frame.place(stop)))
            for kind, place in _marks(tile, found, frame):
                marks[kind].append(place)
            dots, fill = [frame.place(spot) for spot, _ in tile.dots], palette().fill(tile.vote)
            names.append(BoxName(tile.name, fill, frame.corners, bool(found.areas), dots))
        for vote, rectangles in areas.items():
            self._fill(vote, rectangles)
        for kind, look in _looks().items():
            if marks[kind]:
                is_large = "corner" in kind and not apart
                self._mark(kind, marks[kind], markersize=size * (7 if is_large else 4.6), **look)
        return names

    def key(self) -> list[tuple[Artist, str]]:
        """The kinds of edge and corner that were drawn, in words."""
        return [(self.drawn[kind], words) for kind, words in _WORDS.items() if kind in self.drawn]

    def _frame(self, tile: Tile, inset: float) -> Frame:
        width, height = inches(self.ax)
        across = [edge.value for piece in tile.pieces for edge in piece.across]
        up = [edge.value for piece in tile.pieces for edge in piece.up]
        return Frame(
            InsetSide.of(self.across, across, width, inset),
            InsetSide.of(self.up, up, height, inset),
        )

    def _mark(self, kind: str, places: Sequence[PagePoint], **look: Any) -> None:
        (line,) = self.ax.plot(*zip(*places, strict=True), label=f"_{kind}", **look)
        self.drawn[kind] = line

    def _fill(self, vote: str | None, rectangles: Sequence[tuple[PagePoint, PagePoint]]) -> None:
        from matplotlib.patches import PathPatch
        from matplotlib.path import Path

        rings = ([(a, c), (b, c), (b, d), (a, d), (a, c)] for (a, c), (b, d) in rectangles)
        path = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
        patch = PathPatch(path, facecolor=palette().fill(vote), linewidth=0, label=f"_says {vote}")
        self.drawn[f"says {vote}"] = self.ax.add_patch(patch)


def _looks() -> dict[str, dict[str, Any]]:
    """Each kind of mark, in the order of drawing."""
    from matplotlib.patheffects import withStroke

    colours = palette()
    corner = {"linestyle": "", "marker": "o", "color": colours.ink, "markeredgewidth": 0.8}
    point = {"linestyle": "", "markeredgewidth": 1.2}
    return {
        "none edge": {"color": colours.grey, "linewidth": 1, "linestyle": (0, (3, 2.5))},
        "core edge": {"color": colours.ink, "linewidth": 1.6, "solid_capstyle": "butt"},
        # A band, pale enough for points to show on it.
        "subside edge": {
            "color": colours.tint(colours.third, 0.5),
            "linewidth": 3.8,
            "solid_capstyle": "butt",
            "path_effects": [
                withStroke(
                    linewidth=5.6 * enlargement(), foreground=mixed(colours.third, colours.ink, 0.4)
                )
            ],
        },
        "none corner": {**corner, "markerfacecolor": colours.paper},
        "core corner": corner,
        "point G": {**point, "marker": "x", "color": colours.point("G")},
        "point F": {**point, "marker": "^", "color": colours.point("F"), "fillstyle": "none"},
        "point None": {**point, "marker": "+", "color": colours.point(None)},
    }


def _marks(tile: Tile, found: Boundary, frame: Frame) -> Iterator[tuple[str, PagePoint]]:
    for start, stop, holder in found.edges:
        for place in frame.place(start), frame.place(stop), (nan, nan):  # NaN lifts the pen.
            yield f"{holder} edge", place
    for spot, holder in found.corners:
        yield "none corner" if holder == "none" else "core corner", frame.place(spot)
    for spot, vote in dict.fromkeys(tile.dots):
        yield f"point {vote}", frame.place(spot)
