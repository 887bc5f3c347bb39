"""Draw boxes in a plane: their areas, edges, corners, points and names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import hypot, nan
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from partition_ref.exact.numbers import End
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.boundary import Boundary, Rectangle, Spot, boundary
from partition_ref.teaching.pictures.canvas import inches
from partition_ref.teaching.pictures.scale import Scale

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

PagePoint: TypeAlias = tuple[float, float]

_MOST_AVOIDED = 300  # A name keeps clear of at most so many points.


class Extent(NamedTuple):
    """A box's extent on one axis, with what it holds squeezed between `start` and `stop`."""

    scale: Scale
    low: End
    high: End
    start: float
    stop: float
    inches_per_unit: float

    @staticmethod
    def of(scale: Scale, ends: Sequence[End], panel_inches: float, inset_inches: float) -> Extent:
        low, high, per_unit = min(ends), max(ends), panel_inches / scale.length
        inset = min(inset_inches / per_unit, (scale(high) - scale(low)) / 4)
        start = scale(low) + inset * isinstance(low, Fraction)
        stop = scale(high) - inset * isinstance(high, Fraction)
        return Extent(scale, low, high, start, stop, per_unit)

    @property
    def inches(self) -> float:
        return (self.stop - self.start) * self.inches_per_unit

    def place(self, value: End) -> float:
        low, high = self.scale(self.low), self.scale(self.high)
        share = (self.scale(value) - low) / (high - low) if low < high else 0
        return self.start + share * (self.stop - self.start)

    def centres(self, inches: float) -> list[float]:
        """Places for the middle of something so long, the side's own middle first."""
        spare = max(self.inches - inches, 0) / self.inches_per_unit
        return [(self.start + self.stop) / 2 + spare * i / 7 for i in (0, -1, 1, -2, 2, -3, 3)]


class Frame(NamedTuple):
    across: Extent
    up: Extent

    def place(self, spot: Spot) -> PagePoint:
        return self.across.place(spot[0]), self.up.place(spot[1])

    def fits(self, width: float, height: float) -> bool:
        return width <= self.across.inches and height <= self.up.inches

    def clearest(self, width: float, height: float, dots: Sequence[PagePoint]) -> PagePoint:
        """Where a label of this size, in inches, keeps furthest from the dots."""

        def clearance(centre: PagePoint) -> float:
            gaps = (
                hypot(
                    (x - centre[0]) * self.across.inches_per_unit / width,
                    (y - centre[1]) * self.up.inches_per_unit / height,
                )
                for x, y in dots[:_MOST_AVOIDED]
            )
            return min([1.1, *gaps])

        return max(product(self.across.centres(width), self.up.centres(height)), key=clearance)


Dot = tuple[Spot, str | None]
"""A point of the data, and its class."""

_CORNER = {"linestyle": "", "marker": "o", "color": style.INK, "markeredgewidth": 0.8}
# Each kind of mark, in the order of drawing.
_LOOKS: dict[str, dict[str, Any]] = {
    "none edge": {"color": style.GREY, "linewidth": 0.9, "linestyle": (0, (3, 2.5))},
    "core edge": {"color": style.INK, "linewidth": 1.6, "solid_capstyle": "butt"},
    "subside edge": {"color": "#bb8fd9", "linewidth": 3.8, "solid_capstyle": "butt"},
    "none corner": {**_CORNER, "markerfacecolor": "white"},
    "core corner": _CORNER,
    "point G": {"linestyle": "", "marker": "x", "color": style.RED, "markeredgewidth": 1.2},
    "point F": {"linestyle": "", "marker": "^", "color": style.BLUE, "fillstyle": "none"},
    "point None": {"linestyle": "", "marker": "+", "color": style.BLUE},
}
_WORDS = {
    "core edge": "edge in the box",
    "none edge": "edge not in it",
    "subside edge": "subside",
    "core corner": "corner in the box",
    "none corner": "corner not in it",
}
_LABEL_HEIGHT = 0.15
# Where a name must cover points, they show through faintly.
_VEIL = {"alpha": 0.75, "linewidth": 0, "pad": 0.3}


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

    def draw(self, tiles: Sequence[Tile], strays: Sequence[Dot], apart: bool) -> None:
        """A point is drawn within its box, so one on a threshold lies on its owner's edge."""
        self.ax.set(xlim=self.across.limits, ylim=self.up.limits)
        size = min(1, max(0.8, inches(self.ax)[0] / 5))
        outlines = [boundary(tile.pieces) for tile in tiles]
        # A box that is a line or a point stands in the gap, which must then be wider.
        inset = apart * size * (0.05 if all(found.areas for found in outlines) else 0.1)
        areas: dict[str | None, list[tuple[PagePoint, PagePoint]]] = defaultdict(list)
        marks: dict[str, list[PagePoint]] = defaultdict(list)
        for (x, y), vote in strays:
            marks[f"point {vote}"].append((self.across(x), self.up(y)))
        for tile, found in zip(tiles, outlines, strict=True):
            frame = self._frame(tile, inset)
            for start, stop in found.areas:
                areas[tile.vote].append((frame.place(start), frame.place(stop)))
            for kind, place in _marks(tile, found, frame):
                marks[kind].append(place)
            if tile.name:
                self._name(tile, frame, has_area=bool(found.areas))
        for vote, rectangles in areas.items():
            self._fill(vote, rectangles)
        for kind in filter(marks.get, _LOOKS):
            self._mark(kind, marks[kind], 7 if "corner" in kind and not apart else 4.6 * size)

    def key(self) -> list[tuple[Artist, str]]:
        """The kinds of edge and corner that were drawn, in words."""
        return [(self.drawn[kind], words) for kind, words in _WORDS.items() if kind in self.drawn]

    def _frame(self, tile: Tile, inset: float) -> Frame:
        width, height = inches(self.ax)
        across = [edge.value for piece in tile.pieces for edge in piece.across]
        up = [edge.value for piece in tile.pieces for edge in piece.up]
        return Frame(
            Extent.of(self.across, across, width, inset), Extent.of(self.up, up, height, inset)
        )

    def _mark(self, kind: str, places: Sequence[PagePoint], size: float) -> None:
        from matplotlib.patheffects import withStroke

        xs, ys = zip(*places, strict=True)
        (line,) = self.ax.plot(xs, ys, label=f"_{kind}", markersize=size, **_LOOKS[kind])
        if kind == "subside edge":  # A band, pale enough for points to show on it.
            line.set_path_effects([withStroke(linewidth=5.6, foreground="#5b1a80")])
        self.drawn[kind] = line

    def _fill(self, vote: str | None, rectangles: Sequence[tuple[PagePoint, PagePoint]]) -> None:
        from matplotlib.patches import PathPatch
        from matplotlib.path import Path

        rings = ([(a, c), (b, c), (b, d), (a, d), (a, c)] for (a, c), (b, d) in rectangles)
        path = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
        patch = PathPatch(path, facecolor=style.FILLS[vote], linewidth=0, label=f"_says {vote}")
        self.drawn[f"says {vote}"] = self.ax.add_patch(patch)

    def _name(self, tile: Tile, frame: Frame, has_area: bool) -> None:
        """Write a box's name along it or up it, if there is room."""
        dots = [frame.place(spot) for spot, _ in tile.dots]
        length = style.INCHES_PER_CHARACTER * (len(tile.name) + 0.5)
        for turn, size in (0, (length, _LABEL_HEIGHT)), (90, (_LABEL_HEIGHT, length)):
            if has_area and frame.fits(*size):
                x, y = frame.clearest(*size, dots)
                name = self.ax.text(x, y, tile.name, ha="center", va="center", **style.TEXT)
                name.set(rotation=turn, bbox={"fc": style.FILLS[tile.vote], **_VEIL})
                return
        if not has_area:  # A line or a point has no inside, so its name stands off it.
            self.ax.annotate(
                tile.name,
                frame.clearest(length, _LABEL_HEIGHT, dots),
                (15, 9),
                textcoords="offset points",
                bbox={"boxstyle": "round,pad=0.15", "fc": style.FILLS[tile.vote], "lw": 0.5},
                arrowprops={"arrowstyle": "-", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0},
                **style.TEXT,
            )


def _marks(tile: Tile, found: Boundary, frame: Frame) -> Iterator[tuple[str, PagePoint]]:
    for start, stop, holder in found.edges:
        for place in frame.place(start), frame.place(stop), (nan, nan):  # NaN lifts the pen.
            yield f"{holder} edge", place
    for spot, holder in found.corners:
        yield "none corner" if holder == "none" else "core corner", frame.place(spot)
    for spot, vote in dict.fromkeys(tile.dots):
        yield f"point {vote}", frame.place(spot)
