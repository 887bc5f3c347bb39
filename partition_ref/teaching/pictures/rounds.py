"""A tree's norms (3.06) round by round, under the bound of Lemma (3.09) for one finite tree."""

from collections import Counter
from collections.abc import Iterable

from partition_ref.data.short_text import short_text
from partition_ref.exact.numbers import integer, items
from partition_ref.gordon_olshen.rules.certificate import certificate
from partition_ref.gordon_olshen.rules.tree import Tree, as_tree
from partition_ref.gordon_olshen.trees.tree import axis_of
from partition_ref.limits import MAX_PICTURE_ROUNDS
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import Picture, Target, axes_given, canvas, check_panels
from partition_ref.teaching.pictures.palette import palette
from partition_ref.teaching.pictures.view import AxisName

DEFAULT_ROUNDS = 30
DEFAULT_PANELS = 4


def norms(
    tree: Tree,
    *,
    axes: Iterable[AxisName] | None = None,
    depth: int | None = None,
    ax: Target = None,
) -> Picture:
    """The norm after each round, under the least of pᵐ + Ĥ(boxes with under m contracting steps).

    Each of `axes` has a panel: by default the four most cut, or as many as `ax` gives. The
    picture stops after `depth` rounds, 30 by default.

    >>> from partition_ref import fit, iris, plot
    >>> picture = plot.norms(fit(*iris()), axes=[3])
    """
    wanted = DEFAULT_ROUNDS if depth is None else integer(depth, "depth", 0, MAX_PICTURE_ROUNDS)
    last = min(as_tree(tree).depth, wanted)
    if axes is None:
        steps = Counter(node.step.axis for node in tree.nodes if node.step)
        count = DEFAULT_PANELS if ax is None else len(axes_given(ax))
        axes = sorted(sorted(tree.axes, key=lambda i: -steps[i])[:count])
    chosen = [axis_of(axis, tree.axis_names) for axis in items(axes, "axes")]
    check_panels(len(chosen), "axes")
    size = (3.7, 2.9 if chosen[2:] else 3.4) if chosen[1:] else (6, 4)
    picture = canvas(ax, size, len(chosen), across=2 if len(chosen) <= 4 else 3)
    from matplotlib.ticker import MaxNLocator

    colours = palette()
    rounds = [certificate(_first_rounds(tree, j)).axes for j in range(last + 1)]
    for panel, axis in zip(picture.panels, chosen, strict=True):
        bounds = [float(shown[axis].best_bounds.finite) for shown in rounds]
        values = [float(shown[axis].norm) for shown in rounds]
        (bound,) = panel.plot(
            bounds, "s--", color=colours.second, markersize=6, markerfacecolor=colours.paper
        )
        (norm,) = panel.plot(values, "o-", color=colours.first, markersize=3.5)
        panel.set_ylim(0, 1.06)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        of = f" (the first {last} of {tree.depth:,})" * (last < tree.depth)
        style.label_axes(panel, f"round{of}", "norm")
        style.title(panel, style.name_label(tree.axis_names[axis]))
    p = short_text(tree.parameters.p)
    entries = [(norm, "norm (3.06)"), (bound, f"its bound from Lemma (3.09), p = {p}")]
    style.legend(picture, entries)
    return picture.settled()


def _first_rounds(tree: Tree, depth: int) -> Tree:
    """The tree as it stood after so many rounds."""
    return tree.pruned(lambda node: node.depth < depth)
