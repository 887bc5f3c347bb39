"""The cuts that the rules force: at an order statistic, by Rule 1's way, and by Rule 2's.

proofs_notes/05-rules.md calls the last two Q1 and Q2. Each gives every split that the paper
allows, with the most even first, and the lowest among those.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby
from typing import TypeVar

from partition_ref.errors import InputError
from partition_ref.exact.numbers import number_text
from partition_ref.gordon_olshen.rules.box_sample import AxisCounts, Candidate
from partition_ref.gordon_olshen.rules.growing import GrowingNode
from partition_ref.gordon_olshen.trees.split import Plane, Split

Option = TypeVar("Option")


class TiedRankError(InputError):
    """A rule that assumes no ties has met one."""

    code = "tied-rank"


def first_possible(*ways: Iterable[Option]) -> Iterator[Option]:
    """All that the first way offers; if that is nothing, all that the next offers; and so on."""
    for way in map(iter, ways):
        for first in way:
            yield first
            yield from way
            return


def rank_cut(node: GrowingNode, axis: int, rank: int) -> Split:
    """The cut with exactly `rank` of the box's points on its left, which needs no ties (1.02)."""
    profile = node.sample.profile(axis)
    level = bisect_left(profile.sizes, rank) - 1
    if profile.sizes[level + 1] != rank:
        raise TiedRankError(
            f"this rule assumes no ties (1.02), but its cut on axis {axis} falls among points "
            f"tied at {number_text(profile.value(level))}. Rules 1, 2 and 4 handle ties"
        )
    return Split.cut(axis, profile.value(level))


def median_cut(node: GrowingNode, axis: int) -> Split:
    return rank_cut(node, axis, node.size // 2)


def global_cuts(node: GrowingNode, axis: int) -> Iterator[Split]:
    """Rule 1's (4.03d): a quantile cut with k/2 points on each side, or else isolate the median.

    It is not local, because the widths in (3.04) are those of the whole sample's marginal.
    """
    profile, (k, p, _, _) = node.sample.profile(axis), node.parameters
    return first_possible(
        (
            cut.split
            for cut in _cuts_by_evenness(axis, profile, least_side=-(-k // 2))
            if node.sample.is_quantile_cut(node.box, cut, p)
        ),
        [Split.slice(Plane(axis, profile.median))],
    )


def _cuts_by_evenness(axis: int, profile: AxisCounts, least_side: int) -> Iterator[Candidate]:
    """Every cut at a point's coordinate that leaves so many points on each side."""
    sizes = profile.sizes
    levels = range(bisect_left(sizes, least_side), bisect_right(sizes, sizes[-1] - least_side))
    for j in profile.by_evenness(levels, profile.weight_below(len(profile.levels))):
        # These two leave the same points on the left, but give the daughters other widths.
        yield Candidate(axis, profile.value(j - 1), profile.up_to(j - 1))
        yield Candidate(axis, profile.value(j), profile.up_to(j - 1), "<")


def local_cuts(node: GrowingNode, axis: int) -> Iterator[Split]:
    """Rule 2's (4.04), which reads only the box's own points."""
    profile = node.sample.profile(axis)
    return first_possible(
        # A cut with at most p of the mass on each side.
        (Split.cut(axis, t) for t in _balanced_thresholds(node, profile)),
        # Otherwise the slab at the median is heavy. Share it out along another axis.
        _slab_cuts(node, axis, profile),
        # Otherwise, by Lemma (4.05), one point has half the mass. It gets a box to itself.
        _isolation(node, axis),
    )


def _slab_cuts(node: GrowingNode, axis: int, profile: AxisCounts) -> Iterator[Split]:
    """Along the axis that has been cut most often, of those that can balance the two sides."""
    median, below = Plane(axis, profile.median), profile.weight_below(profile.median_level)
    _, slab, _ = node.sample.divide(Split.slice(median))

    def along(axes: Iterable[int]) -> Iterator[Split]:
        for j in axes:
            for s in _balanced_thresholds(node, slab.profile(j), below):
                is_free = _slab_is_free(node, median)
                yield Split.slab(median, Plane(j, s)) if is_free else Split.slice(median)

    others = sorted((j for j in node.live_axes if j != axis), key=lambda j: -node.cut_counts[j])
    yield from first_possible(
        *(along([*axes]) for _, axes in groupby(others, node.cut_counts.__getitem__))
    )


def _isolation(node: GrowingNode, axis: int) -> Iterator[Split]:
    axes = [axis, *(j for j in node.live_axes if j != axis)]
    yield Split.slice(*(Plane(j, node.sample.profile(j).median) for j in axes))


def _balanced_thresholds(
    node: GrowingNode, profile: AxisCounts, below: int = 0
) -> Iterator[Fraction]:
    """Each t at which (3.03e) holds, if the points up to t go left with a weight of `below`."""
    for level in profile.by_evenness(range(1, len(profile.sizes)), node.weight, below):
        if not node.is_balanced(below + profile.weight_below(level)):
            return  # Every later one is less even still.
        yield profile.value(level - 1)


def _slab_is_free(node: GrowingNode, median: Plane) -> bool:
    """Whether the slab's two parts can become subsides. The paper lacks this guard.

    Without it a daughter need not be a box: see proofs_notes/13-errata.md.
    """
    axis, t = median
    box = node.box
    return box.a[axis] < t < box.b[axis] and not any(s.side(axis).holds(t) for s in box.subsides)
