"""The words that all pictures share: names, titles, axes and keys."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from partition_ref.data.labels import Classes, in_order
from partition_ref.data.short_text import short_text
from partition_ref.exact.numbers import printable
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.trees.tree import DecisionTree, Node
from partition_ref.models.imported import ImportedTree
from partition_ref.teaching.pictures.lettering import PLAIN, inches, points, width, wrapped

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.legend import Legend

    from partition_ref.teaching.pictures.canvas import Picture

_LONGEST_NAME = 28


def name_label(name: object) -> str:
    """A user's name. A long one loses its middle, as names tend to differ at their ends."""
    text, half = printable(name), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"


def classes_of(tree: DecisionTree[Any]) -> Classes | None:
    """The two labels that take the colours of F and G, if the tree has just two."""
    if isinstance(tree, Tree):
        return tree.classes
    labels = in_order(tree.labels) if isinstance(tree, ImportedTree) else []
    return Classes(labels[0], labels[1]) if len(labels) == 2 else None


def vote_of(tree: DecisionTree[Any], node: Node, classes: Classes | None) -> str | None:
    """Which of the two colours a node has, if either."""
    if classes is None or node.says is None:
        return None
    return "F" if tree.label(node.says) == classes.f else "G"


def class_label(classes: Classes, vote: str) -> str:
    name = name_label(classes.f if vote == "F" else classes.g)
    return vote if name == vote else f"{vote}: {name}"


def outcome_label(tree: DecisionTree[Any], node: Node) -> str:
    """The label that a node says, or else the numbers that it holds."""
    if node.says is not None:
        return name_label(tree.label(node.says))
    numbers = [short_text(Fraction(x)) for x in node.value]
    return numbers[0] if len(numbers) == 1 else name_label(", ".join(numbers))


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", **PLAIN)


def label_axes(ax: Axes, across: str, up: str) -> None:
    ax.set_xlabel(across, **PLAIN)
    ax.set_ylabel(up, **PLAIN)
    # Fixed now, since a notebook shows the picture after the caller's style has ended.
    ax.tick_params("x", which="both", labelsize=points("xtick.labelsize"))
    ax.tick_params("y", which="both", labelsize=points("ytick.labelsize"))
    ax.spines[["top", "right"]].set_visible(False)


def legend(picture: Picture, entries: Sequence[tuple[Artist, str]]) -> None:
    """A key, where it hides nothing: under a new figure, or under a caller's last axes."""
    if not entries:
        return
    size, last = points("legend.fontsize"), picture.panels[-1]
    if not picture.is_own:
        picture.lay_out()
        size *= 0.8
    room = picture.figure.get_figwidth() - 0.2 if picture.is_own else inches(last)[0]
    handle = 4 * size / 72
    labels = [wrapped(words, size, room - handle) for _, words in entries]
    look: dict[str, Any] = {
        "handles": [artist for artist, _ in entries],
        # Older matplotlib drops a label that starts with an underscore, so the text is set later.
        "labels": ["."] * len(entries),
        "ncols": _columns([width(label, size) + handle for label in labels], room),
        "fontsize": size,
        "frameon": False,
        "handlelength": 2.2,
        "handletextpad": 0.6,
        "columnspacing": 1.2,
        "labelspacing": 0.3,
    }
    if picture.is_own:
        key = picture.figure.legend(loc="outside lower center", **look)
    else:
        key = last.legend(loc="upper center", borderaxespad=0, **look)
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set(text=label, **PLAIN)
    if not picture.is_own:
        _hang_under(picture, key)


def _columns(widths: Sequence[float], room: float) -> int:
    """The most legend columns that fit. Matplotlib gives the extra entries to the first columns."""

    def needed(columns: int) -> float:
        each, over = divmod(len(widths), columns)
        starts = [i * each + min(i, over) for i in range(columns + 1)]
        return sum(max(widths[start:stop]) for start, stop in pairwise(starts))

    return max((n for n in range(1, len(widths) + 1) if needed(n) <= room), default=1)


def _hang_under(picture: Picture, key: Legend) -> None:
    """Put the legend under the last panel. With no layout engine, shrink that row to make room."""
    from matplotlib.transforms import offset_copy

    last, figure = picture.panels[-1], picture.figure
    drop = last.bbox.y0 - (last.xaxis.get_tightbbox() or last.bbox).y0
    key.set_bbox_to_anchor((0.5, 0), offset_copy(last.transAxes, figure, y=-drop / figure.dpi))
    if figure.get_layout_engine() is None:
        top = (last.get_tightbbox() or last.bbox).y1
        above = min(0.2, max(0, top - figure.bbox.y1) / last.bbox.height)
        below = min(0.6, key.get_window_extent().height / last.bbox.height)
        for panel in [x for x in picture.panels if x.bbox.y0 == last.bbox.y0]:
            left, bottom, across, up = panel.get_position().bounds
            panel.set_position((left, bottom + below * up, across, (1 - below - above) * up))
            panel.set_in_layout(True)
