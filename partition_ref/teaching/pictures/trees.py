"""A tree, growing to the right so that every branch has room for its label."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from partition_ref.data.short_text import notation_notes, short_text
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import integer
from partition_ref.gordon_olshen.rules.node import GrownNode
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.trees.split import Plane
from partition_ref.gordon_olshen.trees.tree import DecisionTree, Node
from partition_ref.limits import MAX_PICTURE_LEVELS, MAX_PICTURE_TIPS
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import Picture, Target, canvas, require_matplotlib
from partition_ref.teaching.pictures.lettering import PLAIN, enlargement, inches, points, width
from partition_ref.teaching.pictures.palette import mixed, palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Unless a depth is given, a tree is cut short before it passes either of these.
LEGIBLE_TIPS, LEGIBLE_LEVELS = 32, 6

_LINE_LENGTH = 44
_RELATIONS = {"<=": "≤", ">=": "≥"}


def tree(
    fitted: DecisionTree[Any], *, node: Node | int = 0, depth: int | None = None, ax: Target = None
) -> Picture:
    """A tree, grown or imported, with the condition above each branch.

    It starts from `node`, and goes `depth` levels down: by default, as far as can be read.
    `fitted` is the tree.

    >>> from partition_ref import fit, iris, plot
    >>> picture = plot.tree(fit(*iris()), depth=2)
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

    # All lengths are in ems of the font, down and to the right.
    spans = [
        max(_ems(f"{branches[x.index]}\n{_tally(x)}") for x in level) + 2.2 for level in levels
    ]
    knot = _ems(f"#{max(drawn)}") + 1
    stops = [stop - knot for stop in accumulate(span + knot for span in spans)]
    step = 2.1 + 1.3 * max(text.count("\n") + 1 for text in branches.values())
    heights = {x.index: step * (row + 0.6) for row, x in enumerate(tips)}
    for x in reversed(nodes):
        if x.index not in heights:
            heights[x.index] = (heights[x.children[0]] + heights[x.children[-1]]) / 2
    title = _title(fitted, is_cut_short=any(x.children for x in tips))
    title = "\n".join([title, *notation_notes(" ".join([*branches.values(), *names.values()]))])
    right = max(stops[x.depth - top.depth] + _ems(names[x.index]) for x in tips) + 1.2
    em, title_em = points() / 72, points("axes.titlesize") / 72
    size = max(right, 1.05 * _ems(title) * title_em / em), step * len(tips) + 0.8

    # The words alone decide how large a tree is.
    page = size[0] * em + 0.1, size[1] * em + 0.15 + 1.3 * title_em * (title.count("\n") + 1)
    picture = canvas(ax, (page[0] / enlargement(), page[1] / enlargement()))
    panel = picture.ax
    panel.set(xlim=(0, size[0]), ylim=(size[1], 0))
    panel.set_axis_off()
    style.title(panel, title)
    picture.settled()
    shrink = min(1, *(room / need / em for room, need in zip(inches(panel), size, strict=True)))
    text: dict[str, Any] = {"fontsize": points() * shrink, **PLAIN}
    classes, colours = style.classes_of(fitted), palette()
    quiet = mixed(colours.ink, colours.paper, 0.25)
    for x in nodes:
        level, height = x.depth - top.depth, heights[x.index]
        start = stops[level - 1] + knot / 2 - 0.3 if level else 0
        above = heights[x.parent] if level and x.parent is not None else height
        panel.plot(
            [start, start, stops[level]],
            [above, height, height],
            color=colours.grey,
            lw=enlargement(),
        )
        left = stops[level] - spans[level] + 0.8
        panel.text(left, height - 0.2, branches[x.index], va="bottom", **text)
        panel.text(left, height + 0.4, _tally(x), va="top", color=quiet, **text)
        fill = None if x.children else colours.fill(style.vote_of(fitted, x, classes))
        _draw_name(panel, fill, (stops[level], height), names[x.index], text)
    return picture


def _draw_name(
    ax: Axes, fill: str | None, place: tuple[float, float], name: str, text: dict[str, Any]
) -> None:
    colours = palette()
    frame = {
        "boxstyle": "square,pad=0.3" if fill else "round,pad=0.3",
        "facecolor": fill or colours.paper,
        "edgecolor": colours.ink if fill else colours.grey,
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
            lines.append(joiner + _condition(tree, plane, relation))
    if split.questions[0].missing == node.region:
        lines.append("or missing")
    return "\n".join(lines if len(lines) <= 4 else [*lines[:3], "and …"])


def _condition(tree: DecisionTree[Any], plane: Plane, relation: str) -> str:
    """A threshold is never rounded: a long one is wrapped, and a very long one left out."""
    start = f"{style.name_label(tree.axis_names[plane.axis])} {_RELATIONS.get(relation, relation)}"
    if categories := tree.categories(plane.axis):
        return f"{start} {style.name_label(categories[int(plane.threshold)])}"
    number = short_text(plane.threshold)
    if len(number) > 3 * _LINE_LENGTH:
        return f"{start} a number of {len(number):,} characters"
    if len(number) > _LINE_LENGTH // 2 + 4:
        return "\n".join([start, *textwrap.wrap(number, _LINE_LENGTH)])
    return f"{start} {number}"


def _ems(text: str) -> float:
    return width(text, points()) / (points() / 72)
