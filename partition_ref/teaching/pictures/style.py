"""Colours and words that all pictures share. Colour is never the only sign: each works in grey."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from partition_ref.exact.numbers import fraction_text, number_text, printable
from partition_ref.models.imported import ImportedTree
from partition_ref.rules.tree import Tree
from partition_ref.samples.columns import nearest_double
from partition_ref.samples.labels import Classes, in_order
from partition_ref.trees.tree import DecisionTree, Node

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    from partition_ref.teaching.pictures.canvas import Picture

INK, GREY, BLUE, RED, ORANGE = "#111111", "#707070", "#0b5394", "#a83200", "#f0b060"
# F is near white and G a middle grey, once the colour is gone.
FILLS: dict[str | None, str] = {"F": "#e6f1fc", "G": "#f3c38c", None: "#e6e6e6"}

FONT_SIZE = 9
INCHES_PER_CHARACTER = 0.072
# Every text is given these, so that a name such as $x$ is never read as mathematics.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
TEXT: dict[str, Any] = {"fontsize": FONT_SIZE, "color": INK, **PLAIN}

_LONGEST_NAME = 28
_SHORT_NUMBER = 18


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
    return name_label(", ".join(number_label(Fraction(x)) for x in node.value))


def number_label(value: Fraction) -> str:
    """A short exact form. fl(0.1) is the double nearest to 0.1."""
    if len(text := number_text(value)) <= _SHORT_NUMBER:
        return text
    forms = [text, fraction_text(value)]
    if "/" not in text:
        mantissa, exponent = f"{Decimal(text):e}".split("e")
        forms.append(
            f"{mantissa.rstrip('0').rstrip('.') if '.' in mantissa else mantissa}e{int(exponent)}"
        )
    if (double := nearest_double(value)) == value:
        forms.append(f"fl({double!r})")
    return min(forms, key=len)


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize=FONT_SIZE + 1, color=INK, **PLAIN)


def label_axes(ax: Axes, across: str, up: str) -> None:
    ax.set_xlabel(across, **TEXT)
    ax.set_ylabel(up, **TEXT)
    ax.tick_params(labelsize=FONT_SIZE - 1)
    ax.spines[["top", "right"]].set_visible(False)


def legend(picture: Picture, entries: Sequence[tuple[Artist, str]]) -> None:
    """A key: under a new figure, where it hides nothing, or within a caller's last axes."""
    if not entries:
        return
    # Older matplotlib drops a label that starts with an underscore, so the words go in after.
    handles, blanks = [handle for handle, _ in entries], ["."] * len(entries)
    look: dict[str, Any] = {"frameon": False, "fontsize": FONT_SIZE, "handlelength": 2.6}
    if picture.is_own:
        widest = 0.6 + INCHES_PER_CHARACTER * max(len(words) for _, words in entries)
        columns = max(1, int(picture.figure.get_figwidth() / widest))
        key = picture.figure.legend(
            handles, blanks, loc="outside lower center", ncols=columns, **look
        )
    else:
        inside = {"frameon": True, "fontsize": FONT_SIZE - 2}
        key = picture.panels[-1].legend(handles, blanks, loc="best", **look | inside)
    for text, (_, words) in zip(key.get_texts(), entries, strict=True):
        text.set(text=words, **PLAIN)
