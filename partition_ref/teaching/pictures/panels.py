"""Lay out one or more stages of a partition in the same view, with their axes and key."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from partition_ref.data.short_text import notation_notes
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Point
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.boundary import Spot
from partition_ref.teaching.pictures.canvas import Picture
from partition_ref.teaching.pictures.lettering import PLAIN, inches, wrap
from partition_ref.teaching.pictures.names import write_names
from partition_ref.teaching.pictures.plane import Dot, Drawing, Tile
from partition_ref.teaching.pictures.scale import Scale
from partition_ref.teaching.pictures.scene import Data, Stage
from partition_ref.teaching.pictures.view import AxisName, Slice, View

if TYPE_CHECKING:
    from matplotlib.artist import Artist

# On a line the classes stand in two rows, so that neither hides the other.
_ROWS = {"F": Fraction(1, 3), "G": Fraction(-1, 3), None: Fraction(0)}


def draw_stages(
    picture: Picture,
    stages: Sequence[Stage],
    data: Data,
    axes: Iterable[AxisName] | None,
    at: Slice,
    to_scale: bool | None,
) -> Picture:
    finest = max(stages, key=lambda stage: len(stage.boxes))
    view = View.of(finest.boxes, data.names, axes, at, data.points, data.readings)
    sides = [(x.across, x.up) for stage in stages for box in stage.boxes for x in view.pieces(box)]
    if not sides:
        raise InputError(f"the {view.caption} misses every box")
    visible = [
        (view.projection(x), vote)
        for x, vote in zip(data.points, data.votes, strict=True)
        if not view.fixed or finest.owner(x) == finest.owner(view.projection(x))
    ]
    scales = [
        Scale.showing(
            [x[axis] for x, _ in visible],
            [(pair[i].start.value, pair[i].stop.value) for pair in sides],
            to_scale,
        )
        for i, axis in enumerate(view.axes)
    ]
    across, up = (*scales, Scale.showing([Fraction(0)]))[:2]
    drawn: dict[str, Artist] = {}
    planes = []
    for panel, stage in zip(picture.panels, stages, strict=True):
        plane = Drawing(panel, across, up, drawn)
        tiles, strays = _tiles(stage, view, visible)
        planes.append((plane, tiles, plane.draw(tiles, strays, apart=len(stage.boxes) > 1)))
        _label(plane, view, tiles, picture.is_own)
        style.title(panel, stage.title)
    notes = [view.caption] if view.caption else []
    if len(visible) < len(data.points):
        notes.append(
            f"{len(visible):,} of {len(data.points):,} points drawn: those over their own box"
        )
    texts = [name for stage in stages for name in stage.names] + notes
    for panel in picture.panels:
        texts += [label.get_text() for label in panel.get_xticklabels() + panel.get_yticklabels()]
    _caption(picture, stages[0].title, notes + notation_notes(" ".join(texts)))
    entries = plane.key() + [(drawn[kind], words) for kind, words in data.key if kind in drawn]
    style.legend(picture, entries)
    picture.lay_out()
    for plane, tiles, _ in planes:
        _label(plane, view, tiles, picture.is_own)  # Now the room for the ticks is known.
    picture.settled()
    for plane, _, names in planes:
        write_names(plane.ax, names)
    return picture


def _tiles(
    stage: Stage, view: View, points: Iterable[tuple[Point, str | None]]
) -> tuple[list[Tile], list[Dot]]:
    """The boxes that meet the plane, with their points; and the points in no box."""
    dots: dict[int | None, list[Dot]] = defaultdict(list)
    for x, vote in points:
        spot: Spot = x[view.axes[0]], x[view.axes[1]] if view.axes[1:] else _ROWS[vote]
        dots[stage.owner(x)].append((spot, vote))
    tiles = [
        Tile(pieces, stage.names[i], stage.votes[i], dots[i])
        for i, box in enumerate(stage.boxes)
        if (pieces := view.pieces(box))
    ]
    return tiles, dots[None]


def _label(plane: Drawing, view: View, tiles: Sequence[Tile], is_own: bool) -> None:
    ax, names = plane.ax, ["", ""]
    ax.set_yticks([])
    sides = [(piece.across, piece.up) for tile in tiles for piece in tile.pieces]
    for i, (axis, scale) in enumerate(zip(view.axes, (plane.across, plane.up), strict=False)):
        ends = (edge.value for pair in sides for edge in pair[i])
        wanted = dict.fromkeys(end for end in ends if isinstance(end, Fraction))
        ticks = scale.ticks(wanted, inches(ax)[i], is_upright=bool(i))
        (ax.yaxis if i else ax.xaxis).set_ticks(*ticks, **PLAIN)
        names[i] = style.name_label(view.names[axis]) + " (not to scale)" * scale.is_stretched
    if is_own and (cell := ax.get_subplotspec()):  # The panels share their axes' names.
        names = [names[0] * cell.is_last_row(), names[1] * cell.is_first_col()]
    style.label_axes(ax, *names)
    # A frame could be taken for the edge of a box that has none.
    ax.spines[:].set_visible(False)


def _caption(picture: Picture, heading: str, notes: Sequence[str]) -> None:
    if notes and picture.is_own and len(picture.panels) > 1:
        caption = picture.figure.suptitle("\n".join(notes), size="medium", **PLAIN)
        wrap(caption, 0.95 * picture.figure.get_figwidth())
    else:
        style.title(picture.ax, "\n".join([heading, *notes]))
