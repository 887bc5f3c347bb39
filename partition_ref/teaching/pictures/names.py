"""Write the names of boxes where they cover no point and no other name, or else leave them out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from partition_ref.teaching.pictures.lettering import PLAIN, enlargement, points, width

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.transforms import Bbox

PagePoint: TypeAlias = tuple[float, float]

# Places for a name within a box, as fractions of the spare room on each axis, nearest the middle
# first.
_PLACES = sorted(
    product([i / 12 for i in range(13)], repeat=2), key=lambda x: abs(complex(*x) - 0.5 - 0.5j)
)
# Places beside a line or a point, in units of the name's width and height.
_OFFSETS = [(x, y) for y in (1.4, -1.4, 2.6, -2.6) for x in (0, 0.6, -0.6, 1.5, -1.5)]


class BoxName(NamedTuple):
    text: str
    fill: str
    corners: tuple[PagePoint, PagePoint]
    """The lower left and the upper right of its box."""
    has_area: bool
    dots: Sequence[PagePoint]


def write_names(ax: Axes, names: Sequence[BoxName]) -> None:
    """Write the names on a panel, which must already have its final size."""
    taken: list[Bbox] = []
    dots = [dot for name in names for dot in name.dots]
    for name in names:
        if name.text and not name.has_area:
            _write_beside(ax, name, dots, taken)
    for name in names:
        if name.text and name.has_area:
            _write_within(ax, name, taken)


def _write_within(ax: Axes, name: BoxName, taken: list[Bbox]) -> None:
    """Write a name inside its box. To fit, it may be turned, shrunk, or cut to its number."""
    from matplotlib.transforms import Bbox

    box, dots = Bbox(ax.transData.transform(name.corners)), _pixels(ax, name.dots)
    texts = dict.fromkeys([name.text, name.text.split()[0]])
    for text, size, turn, clearance in product(texts, (points(), 0.8 * points()), (0, 90), (3, 1)):
        across, up = _size(ax, text, size)[:: -1 if turn else 1]
        spare_across, spare_up = box.width - across, box.height - up
        for x, y in _PLACES if min(spare_across, spare_up) >= 0 else ():
            room = Bbox.from_bounds(box.x0 + x * spare_across, box.y0 + y * spare_up, across, up)
            if _is_clear(ax, room, dots, clearance) and not any(map(room.overlaps, taken)):
                look = {"ha": "center", "va": "center", "size": size, "rotation": turn, **PLAIN}
                ax.text(*_middle(ax, room), text, **look)
                return


def _write_beside(ax: Axes, name: BoxName, dots: Sequence[PagePoint], taken: list[Bbox]) -> None:
    """Write the name of a box that is a line or a point beside it, with a leader line."""
    from matplotlib import rcParams
    from matplotlib.transforms import Bbox

    (x0, y0), (x1, y1) = ax.transData.transform(name.corners)
    across, up = (1.2 * length for length in _size(ax, name.text, points()))
    pixels, ink = _pixels(ax, dots), rcParams["text.color"]
    for (i, j), along in product(_OFFSETS, (0.5, 0.25, 0.75)):
        x, y = x0 + along * (x1 - x0), y0 + along * (y1 - y0)
        room = Bbox.from_bounds(x + (i - 0.5) * across, y + (j - 0.5) * up, across, up)
        leader = [
            Bbox.from_bounds(x + i * across * k / 8, y + j * up * k / 8, 0, 0) for k in range(8)
        ]
        is_inside = ax.bbox.count_contains(room.get_points()) == 2
        is_free = not any(new.overlaps(old) for new in [room, *leader] for old in taken)
        if is_inside and is_free and _is_clear(ax, room, pixels, 1):
            ax.annotate(
                name.text,
                tuple(ax.transData.inverted().transform((x, y))),
                _middle(ax, room),
                ha="center",
                va="center",
                bbox={"boxstyle": "round,pad=0.15", "fc": name.fill, "ec": ink, "lw": 0.5},
                arrowprops={"arrowstyle": "-", "color": ink, "lw": 0.7, "shrinkA": 0, "shrinkB": 0},
                **PLAIN,
            )
            taken += [room, *leader]
            return


def _size(ax: Axes, text: str, size: float) -> tuple[float, float]:
    """The width and height in pixels that a name needs, with a small margin."""
    return (width(text, size) + 0.4 * size / 72) * ax.figure.dpi, 1.25 * size / 72 * ax.figure.dpi


def _pixels(ax: Axes, dots: Sequence[PagePoint]) -> Any:
    return ax.transData.transform(dots) if dots else []


def _is_clear(ax: Axes, room: Bbox, pixels: Any, clearance: int) -> bool:
    """Whether every point is more than `clearance` marker radii away from the rectangle."""
    return not room.padded(clearance * 2.6 * enlargement() / 72 * ax.figure.dpi).count_contains(
        pixels
    )


def _middle(ax: Axes, room: Bbox) -> PagePoint:
    x, y = ax.transData.inverted().transform(room.get_points().mean(axis=0))
    return x, y
