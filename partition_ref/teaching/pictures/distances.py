"""The two distribution functions at a node, whose greatest distance decides its cut (1.03b)."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from math import nan
from typing import TYPE_CHECKING, Any

from partition_ref.data.columns import Numbers, Rows
from partition_ref.data.short_text import notation_notes
from partition_ref.errors import InputError
from partition_ref.exact.numbers import fraction_text
from partition_ref.gordon_olshen.rules.box_sample import AxisCounts
from partition_ref.gordon_olshen.rules.node import GrownNode
from partition_ref.gordon_olshen.rules.replay import growing_root, plain_sample, sample_in_box
from partition_ref.gordon_olshen.rules.tree import Tree, as_tree
from partition_ref.gordon_olshen.scores.definitions import best_cuts, ks_distance
from partition_ref.gordon_olshen.trees.tree import axis_of
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import Picture, Target, canvas
from partition_ref.teaching.pictures.lettering import PLAIN, inches
from partition_ref.teaching.pictures.palette import palette
from partition_ref.teaching.pictures.scale import Scale
from partition_ref.teaching.pictures.view import AxisName

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


def distributions(
    tree: Tree,
    X: Rows,
    y: Any,
    *,
    node: GrownNode | int = 0,
    axis: AxisName | None = None,
    numbers: Numbers | None = None,
    ax: Target = None,
) -> Picture:
    """F's and G's distribution functions within a node, with every maximum of their distance.

    X and y are the training sample. By default the axis is the first with the greatest distance.
    `node` is the node's index in the tree, and `axis` the coordinate to draw.

    >>> from partition_ref import fit, iris, plot
    >>> picture = plot.distributions(fit(*iris()), *iris(), node=0)
    """
    chosen, names = as_tree(tree).node(node), tree.axis_names
    everyone = sample_in_box(tree.root, plain_sample(growing_root(tree, X, y, numbers, tree.rule)))
    sample = sample_in_box(chosen, everyone)
    overall = best_cuts(sample.points, sample.terms, ks_distance) if min(sample.counts) else None
    if overall is None:
        raise InputError(
            f"node #{chosen.index} has no distance (1.03b): it needs both classes, and two points "
            f"that differ, and it has {sample.counts.f} F and {sample.counts.g} G"
        )
    i = overall.cuts[0].axis if axis is None else axis_of(axis, names)
    best = best_cuts([x[i : i + 1] for x in sample.points], sample.terms, ks_distance)
    if best is None:
        raise InputError(f"the points of node #{chosen.index} all have one value on axis {i}")
    picture, profile = canvas(ax, (6.6, 4.2)), sample.profile(i)
    values = [profile.value(level) for level in profile.levels]
    scale, peaks = Scale.showing(values), [gap.last_left for gap in best.cuts]
    levels = {value: level for level, value in enumerate(values)}
    f, g, peak = _draw(picture.ax, profile, scale, [levels[t] for t in peaks])

    places, labels = scale.ticks([*peaks, values[0], values[-1]], inches(picture.ax)[0])
    picture.ax.set_xticks(places, labels, **PLAIN)
    style.label_axes(picture.ax, style.name_label(names[i]), "share at or below")
    count = "at one cut" if len(peaks) == 1 else f"at {len(peaks):,} tied cuts"
    heading = f"Node #{chosen.index}: the greatest distance is {fraction_text(best.score)}, {count}"
    rivals = [
        style.name_label(names[j]) for j in dict.fromkeys(x.axis for x in overall.cuts) if j != i
    ]
    if rivals:
        verb = (
            "It is tied" if best.score == overall.score else f"It is {fraction_text(overall.score)}"
        )
        heading += "\n" + textwrap.shorten(f"{verb} on {', '.join(rivals)}", 70, placeholder=" …")
    style.title(picture.ax, "\n".join([heading, *notation_notes(" ".join(labels))]))
    entries = [
        (f, f"{style.class_label(tree.classes, 'F')} ({sample.counts.f:,})"),
        (g, f"{style.class_label(tree.classes, 'G')} ({sample.counts.g:,})"),
        (peak, "greatest distance"),
    ]
    style.legend(picture, entries)
    return picture.settled()


def _draw(ax: Axes, profile: AxisCounts, scale: Scale, peaks: Sequence[int]) -> list[Artist]:
    from matplotlib.collections import PolyCollection

    colours = palette()
    counts = [profile.up_to(level) for level in profile.levels]
    places = [scale(profile.value(level)) for level in profile.levels]
    f, g = ([count[i] / counts[-1][i] for count in counts] for i in (0, 1))
    across = [scale.limits[0], *places, scale.limits[1]]
    artists: list[Artist] = [
        ax.step(across, [0, *shares, 1], where="post", color=colour, ls=line, lw=1.7)[0]
        for shares, colour, line in [(f, colours.first, "-"), (g, colours.second, (0, (2.5, 1.2)))]
    ]
    # Each maximum holds from one sample value up to the next.
    bands = [[(places[j + i], h[j]) for i, h in [(0, f), (1, f), (1, g), (0, g)]] for j in peaks]
    ax.add_collection(PolyCollection(bands, facecolor=colours.tint(colours.ink, 0.17)))
    middles = [(places[j] + places[j + 1]) / 2 for j in peaks]
    (bars,) = ax.plot(
        [x for middle in middles for x in (middle, middle, nan)],
        [y for j in peaks for y in (f[j], g[j], nan)],
        "o-",
        color=colours.ink,
        linewidth=1,
        markersize=3.5,
    )
    ax.set(xlim=scale.limits, ylim=(-0.04, 1.04))
    return [*artists, bars]
