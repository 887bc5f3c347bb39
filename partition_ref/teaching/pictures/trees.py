"""A tree, growing to the right so that every branch has room for its label."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import integer
from partition_ref.limits import MAX_PICTURE_LEVELS, MAX_PICTURE_TIPS
from partition_ref.rules.node import GrownNode
from partition_ref.rules.tree import Tree
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import (
    Picture,
    Target,
    canvas,
    inches,
    require_matplotlib,
)
from partition_ref.trees.split import Plane
from partition_ref.trees.tree import DecisionTree, Node

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Unless a depth is given, a tree is cut short before it passes either of these.
LEGIBLE_TIPS, LEGIBLE_LEVELS = 32, 6

_LINE_LENGTH = 44
_LINE_INCHES = 0.16
_RELATIONS = {"<=": "≤", ">=": "≥"}


def tree(
    fitted: DecisionTree[Any], *, node: Node | int = 0, depth: int | None = None, ax: Target = None
) -> Picture:
    """A tree, grown or imported, with the condition above each branch.

    It starts from `node`, and goes `depth` levels down: by default, as far as can be read.

    >>> from partition_ref import fit, iris
    >>> picture = tree(fit(*iris()), depth=2)
    """
    if not isinstance(fitted, DecisionTree):
        raise InputTypeError(f"tree is {shown(fitted)}, but must come from fit or import_tree")
    top = fitted.node(node)
    levels = _levels(fitted, top, None if depth is None else integer(depth, "depth", least=0))
    require_matplotlib()
    drawn = {x.index for level in levels for x in level}
    nodes = [x for x in fitted.depth_first if x.index in drawn]
    tips = [x for x in nodes if not x.children or x.depth - top.depth == len(levels) - 1]
    leaves = _leaf_counts(fitted)
    branches = {x.index: _branch(fitted, x) for x in nodes}
    names = {x.index: f"#{x.index}" for x in nodes} | {
        x.index: _tip(fitted, x, leaves) for x in tips
    }

    # All lengths are in inches, down and to the right.
    spans = [
        max(_width(f"{branches[x.index]}\n{_tally(x)}") for x in level) + 0.3 for level in levels
    ]
    knot = _width(f"#{max(drawn)}") + 0.12
    stops = [stop - knot for stop in accumulate(span + knot for span in spans)]
    step = 0.32 + _LINE_INCHES * max(text.count("\n") + 1 for text in branches.values())
    heights = {x.index: step * (row + 0.6) for row, x in enumerate(tips)}
    for x in reversed(nodes):
        if x.index not in heights:
            heights[x.index] = (heights[x.children[0]] + heights[x.children[-1]]) / 2
    title = _title(fitted, is_cut_short=any(x.children for x in tips))
    if any(" fl(" in text or "\nfl(" in text for text in branches.values()):
        title += "\nfl(x) is the double nearest to x"
    right = max(stops[x.depth - top.depth] + _width(names[x.index]) for x in tips) + 0.15
    size = max(right, _width(title) * 1.12), step * len(tips) + 0.1

    picture = canvas(ax, (size[0] + 0.1, size[1] + 0.3 + 0.2 * title.count("\n")))
    panel = picture.ax
    panel.set(xlim=(0, size[0]), ylim=(size[1], 0))
    panel.set_axis_off()
    style.title(panel, title)
    picture.settled()
    shrink = min(1, *(room / need for room, need in zip(inches(panel), size, strict=True)))
    text: dict[str, Any] = style.TEXT | {"fontsize": style.FONT_SIZE * shrink}
    classes = style.classes_of(fitted)
    for x in nodes:
        level, height = x.depth - top.depth, heights[x.index]
        start = stops[level - 1] + knot / 2 - 0.04 if level else 0
        above = heights[x.parent] if level and x.parent is not None else height
        panel.plot(
            [start, start, stops[level]], [above, height, height], color=style.GREY, linewidth=1
        )
        left = stops[level] - spans[level] + 0.1
        panel.text(left, height - 0.03, branches[x.index], va="bottom", **text)
        panel.text(left, height + 0.05, _tally(x), va="top", **text).set_color("#505050")
        fill = None if x.children else style.FILLS[style.vote_of(fitted, x, classes)]
        _draw_name(panel, fill, (stops[level], height), names[x.index], text)
    return picture


def _draw_name(
    ax: Axes, fill: str | None, place: tuple[float, float], name: str, text: dict[str, Any]
) -> None:
    frame = {
        "boxstyle": "square,pad=0.3" if fill else "round,pad=0.3",
        "facecolor": fill or "white",
        "edgecolor": style.INK if fill else style.GREY,
        "linewidth": 0.8,
    }
    ax.text(*place, name, va="center", bbox=frame, **text)


def _levels(tree: DecisionTree[Any], top: Node, depth: int | None) -> list[list[Node]]:
    levels, tips = [[top]], 1
    while len(levels) <= (LEGIBLE_LEVELS if depth is None else depth):
        below = [tree.nodes[child] for node in levels[-1] for child in node.children]
        tips += len(below) - sum(bool(node.children) for node in levels[-1])
        if not below or (depth is None and tips > LEGIBLE_TIPS):
            break
        if tips > MAX_PICTURE_TIPS or len(levels) > MAX_PICTURE_LEVELS:
            raise InputError(
                f"depth is {depth}, but a picture shows at most {MAX_PICTURE_LEVELS} levels and "
                f"{MAX_PICTURE_TIPS} tips, which here is depth {len(levels) - 1}: start lower "
                "down for the rest",
                "past-limit",
            )
        levels.append(below)
    return levels


def _leaf_counts(tree: DecisionTree[Any]) -> dict[int, int]:
    counts: dict[int, int] = defaultdict(int)
    for node in reversed(tree.depth_first):
        counts[node.index] = sum(counts[child] for child in node.children) or 1
    return counts


def _title(tree: DecisionTree[Any], is_cut_short: bool) -> str:
    if not isinstance(tree, Tree):
        return tree.title + ", cut short" * is_cut_short
    heading = f"{tree.title} with k = {tree.parameters.k}"
    heading += ", merged" * tree.is_merged + ", cut short" * is_cut_short
    f, g = map(style.name_label, (tree.classes.f, tree.classes.g))
    return heading if (f, g) == ("F", "G") else f"{heading}\nF is {f}, G is {g}"


def _tip(tree: DecisionTree[Any], node: Node, leaves: dict[int, int]) -> str:
    if node.children:
        return f"#{node.index} … {leaves[node.index]:,} leaves"
    outcome = style.outcome_label(tree, node) + (
        node.tie_note if isinstance(node, GrownNode) else ""
    )
    return f"#{node.index} → {outcome}" if outcome else f"#{node.index}"


def _tally(node: Node) -> str:
    return node.tally if isinstance(node, GrownNode) else ""


def _branch(tree: DecisionTree[Any], node: Node) -> str:
    split = tree.split_above(node)
    if split is None:
        return "all"
    lines: list[str] = []
    for term in split.conditions(node.region):
        for position, (plane, relation) in enumerate(term):
            joiner = "and " if position else "or " if lines else ""
            lines.append(joiner + _condition(tree.axis_names, plane, relation))
    if split.questions[0].missing == node.region:
        lines.append("or missing")
    return "\n".join(lines if len(lines) <= 4 else [*lines[:3], "and …"])


def _condition(names: Sequence[str], plane: Plane, relation: str) -> str:
    """A threshold is never rounded: a long one is wrapped, and a very long one left out."""
    start = f"{style.name_label(names[plane.axis])} {_RELATIONS.get(relation, relation)}"
    number = style.number_label(plane.threshold)
    if len(number) > 3 * _LINE_LENGTH:
        return f"{start} a number of {len(number):,} characters"
    if len(number) > _LINE_LENGTH // 2 + 4:
        return "\n".join([start, *textwrap.wrap(number, _LINE_LENGTH)])
    return f"{start} {number}"


def _width(text: str) -> float:
    """The inches that the longest line takes."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=style.FONT_SIZE)
    sizes = (text_to_path.get_text_width_height_descent(x, font, False) for x in text.split("\n"))
    return max(width for width, _, _ in sizes) / 72
