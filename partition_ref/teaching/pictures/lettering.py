"""How much room words take at matplotlib's font sizes, and how they are kept apart."""

from __future__ import annotations

import re
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.text import Text

# Every text is given these, so that a name such as $x$ is never read as mathematics.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}

_BREAK = re.compile(r"(?<![=≈]) (?![=≈])")  # An equation stays on one line.
_SOFT_BREAK = " \n"  # The space marks a break made by wrapping, so that it can be undone.
_USUAL_POINTS = 10
_MOST_CROWDING = 1.4


def points(setting: Any = "font.size") -> float:
    """The size in points of a font setting of matplotlib, which may be a word such as "large"."""
    from matplotlib import rcParams
    from matplotlib.font_manager import FontProperties

    return FontProperties(size=rcParams[setting]).get_size_in_points()


def enlargement() -> float:
    """The factor by which a new figure grows with its font.

    It is 1 up to 14 points, so that text takes a larger share of the figure, as a slide needs.
    """
    return max(1, max(points(), points("axes.labelsize")) / _USUAL_POINTS / _MOST_CROWDING)


def width(text: str, size: float) -> float:
    """The inches that the longest line takes, at a size in points."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=size)
    sizes = (text_to_path.get_text_width_height_descent(x, font, False) for x in text.split("\n"))
    return max(across for across, _, _ in sizes) / 72


def inches(ax: Axes) -> tuple[float, float]:
    """The width and height of a panel."""
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def wrapped(text: str, size: float, room: float) -> str:
    """The text in lines of at most `room` inches, as far as its spaces allow."""
    lines = []
    for line in text.replace(_SOFT_BREAK, " ").split("\n"):
        first, *rest = _BREAK.split(line)
        lines.append(first)
        for word in rest:
            if width(f"{lines[-1]} {word}", size) <= 0.96 * room:  # Hinting widens words.
                lines[-1] += f" {word}"
            else:
                lines[-1] += " "
                lines.append(word)
    return "\n".join(lines)


def wrap(text: Text, room: float) -> None:
    text.set_text(wrapped(text.get_text(), text.get_fontproperties().get_size_in_points(), room))


def fit_words(ax: Axes) -> None:
    """Wrap a panel's title and the names of its axes to its size."""
    across, up = inches(ax)
    wrap(ax.set_title(ax.get_title("left"), loc="left", **PLAIN), across)
    wrap(ax.xaxis.label, across)
    wrap(ax.yaxis.label, up)


def thin_ticks(axis: Axis) -> None:
    """If the numbers along an axis touch, keep every second one, or third, until none do."""
    from matplotlib.ticker import ScalarFormatter

    low, high = sorted(axis.get_view_interval())
    ticks = [
        (place, label)
        for place, label in zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        if low <= place <= high and label.get_text()
    ]
    boxes = [label.get_window_extent().expanded(1.15, 1) for _, label in ticks]
    step = next(k for k in count(1) if not any(a.overlaps(b) for a, b in pairwise(boxes[::k])))
    if step > 1:
        places, labels = zip(*ticks[::step], strict=True)
        # matplotlib rewrites its own labels, with their offset. Any others must be given again.
        is_automatic = isinstance(axis.get_major_formatter(), ScalarFormatter)
        axis.set_ticks(places, None if is_automatic else [label.get_text() for label in labels])
