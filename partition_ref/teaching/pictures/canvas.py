"""Where a picture is drawn and how it is saved. Drawing leaves pyplot and rcParams alone."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from partition_ref.data.whole import PathLike, write_whole
from partition_ref.errors import InputError, InputTypeError, counted, missing_extra, shown
from partition_ref.limits import MAX_PICTURE_PANELS
from partition_ref.teaching.pictures.lettering import enlargement, fit_words, thin_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Target: TypeAlias = "Axes | Iterable[Axes] | None"
"""A caller's own axes, one for each panel; or None for a new figure."""

DOTS_PER_INCH = 150

# No date and no version, so that the same picture is the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "png": dict.fromkeys(["Software"]),
    "pdf": dict.fromkeys(["CreationDate", "Creator", "Producer"]),
}


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing, with matplotlib's `Axes` for each panel. A notebook shows it.

    >>> from partition_ref import BasicBox, plot
    >>> plot.box(BasicBox.unit_cube(2)).render("png")[:4]
    b'\\x89PNG'
    """

    panels: tuple[Axes, ...]
    is_own: bool
    """False if it was drawn on a caller's axes."""

    @property
    def ax(self) -> Axes:
        """The first panel."""
        return self.panels[0]

    @property
    def figure(self) -> Figure:
        return self.ax.figure.figure  # The axes may be in a subfigure.

    def save(self, path: PathLike) -> None:
        """Write an SVG, PNG or PDF file, as its name says, whole or not at all."""
        content = self.render(format_of(path))
        with write_whole(path, binary=True) as file:
            file.write(content)

    def render(self, format: str) -> bytes:
        """The bytes of an "svg", "png" or "pdf" file, the same each time."""
        if format not in _METADATA:
            raise InputError(f"format is {shown(format)}, but must be svg, png or pdf")
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format=format, dpi=DOTS_PER_INCH, metadata=_METADATA[format])
        return _renumbered(buffer.getvalue()) if format == "svg" else buffer.getvalue()

    def lay_out(self) -> None:
        """Give the panels their sizes, and wrap their words to them."""
        engine = self.figure.get_layout_engine()
        if engine is not None:
            engine.execute(self.figure)
        for panel in self.panels:
            fit_words(panel)

    def settled(self) -> Picture:
        """Fix the layout, which matplotlib would otherwise shift at every save.

        The lines of an enlarged figure are thickened with it.
        """
        from matplotlib.lines import Line2D

        for line in self.figure.findobj(Line2D) if self.is_own else ():
            line.set_linewidth(line.get_linewidth() * enlargement())
            line.set_markersize(line.get_markersize() * enlargement())
            line.set_markeredgewidth(line.get_markeredgewidth() * enlargement())
        self.lay_out()
        self.lay_out()  # Wrapped words take room from the panels.
        for panel in self.panels:
            thin_ticks(panel.xaxis)
            thin_ticks(panel.yaxis)
        if self.is_own:
            self.figure.draw_without_rendering()
            self.figure.set_layout_engine("none")
        return self

    def __repr__(self) -> str:
        return f"<Picture with {counted(len(self.panels), 'panel')}>"

    def _repr_svg_(self) -> str | None:
        return self.render("svg").decode() if self.is_own else None


def canvas(ax: Target, size: tuple[float, float], panels: int = 1, across: int = 3) -> Picture:
    """A blank picture: the caller's axes, or a new figure.

    Its panels have this size in inches, or more where the font is large.
    """
    require_matplotlib()
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    if ax is not None:
        given = axes_given(ax)
        if not all(isinstance(panel, Axes) for panel in given):
            raise InputTypeError(f"ax is {shown(ax)}, but must be matplotlib's Axes")
        if len(given) != panels:
            raise InputError(f"this picture has {panels} panel(s), but ax gives {len(given)}")
        return Picture(given, is_own=False)
    columns = min(panels, across)
    rows = -(-panels // columns)
    figure = Figure(
        (size[0] * columns * enlargement(), size[1] * rows * enlargement()), layout="constrained"
    )
    FigureCanvasAgg(figure)
    grid = figure.add_gridspec(rows, columns)
    return Picture(tuple(figure.add_subplot(grid[i]) for i in range(panels)), is_own=True)


def check_panels(count: int, subjects: str) -> None:
    """Refuse a picture with no panel, or with too many to read."""
    if not 0 < count <= MAX_PICTURE_PANELS:
        raise InputError(
            f"a picture shows 1 to {MAX_PICTURE_PANELS} {subjects}, not {count}", "past-limit"
        )


def axes_given(ax: Any) -> tuple[Any, ...]:
    """A caller's axes as a tuple, from one `Axes`, a list, or the array that `subplots` returns."""
    return tuple(getattr(ax, "flat", ax)) if isinstance(ax, Iterable) else (ax,)


def format_of(path: PathLike) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _METADATA:
        raise InputError(f"cannot tell the format of {path}: end its name in .svg, .png or .pdf")
    return suffix


@contextmanager
def standard_style(name: str = "default", font_size: int | None = None) -> Iterator[None]:
    """A style that ignores any matplotlibrc, so output is reproducible. SVG text stays text."""
    require_matplotlib()
    from matplotlib import style

    if name not in (names := ["default", *style.available]):
        raise InputError(f"`style` is {shown(name)}, but must be one of {', '.join(names)}")
    size = {} if font_size is None else {"font.size": font_size}
    with style.context(["default", name, {"svg.fonttype": "none", **size}]):
        yield


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise missing_extra("plot", "drawing a picture") from None


def _renumbered(svg: bytes) -> bytes:
    """Replace matplotlib's random ids by serial numbers, inside tags only."""
    serials: dict[bytes, int] = {}

    def serial(match: re.Match[bytes]) -> bytes:
        return b"%b%d" % (match[1], serials.setdefault(match[2], len(serials)))

    def tag(match: re.Match[bytes]) -> bytes:
        return re.sub(
            rb'((?:id="|href="#|url\(#)(?:[hmp]|C\w+_))([0-9a-f]{10})\b', serial, match[0]
        )

    return re.sub(rb"<\w[^<>]*>", tag, svg)
