"""Rule 2's quantile cut (4.04), called Q2. It is local: it reads only the box's own points."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from partition_ref.rules.site import Site
from partition_ref.trees.split import Plane, Split


def local_cuts(site: Site, axis: int) -> Iterator[Split]:
    """The balanced cuts; failing those, splits of the median slab; failing those, one point."""
    profile = site.cell.profile(axis)
    if levels := _balanced(site, profile.weights[1:]):
        yield from (Split.cut(axis, profile.value(level)) for level in levels)
        return
    median = Plane(axis, profile.median)
    below = profile.weights[profile.median_level]
    slab = site.cell.divide(Split.slice(*median))[1]
    others = [j for j in site.live_axes if j != axis]
    most_cuts = None
    for j in sorted(others, key=lambda j: -site.cuts[j]):
        if most_cuts is not None and site.cuts[j] < most_cuts:
            return
        across = slab.profile(j)
        for level in _balanced(site, [below + weight for weight in across.weights[1:]]):
            most_cuts = site.cuts[j]
            planes = median, Plane(j, across.value(level))
            yield Split("<=", planes) if _slab_is_free(site, median) else Split.slice(*median)
    if most_cuts is None:
        # By Lemma (4.05), the point of all the medians holds over half the box's mass.
        yield Split("slice", (median, *(Plane(j, site.cell.profile(j).median) for j in others)))


def _balanced(site: Site, left_weights: Sequence[int]) -> list[int]:
    """The positions of the balanced splits, the most even and then the lowest first."""
    whole = site.cell.weighing.weight(site.cell.counts)
    by_evenness = sorted(range(len(left_weights)), key=lambda i: abs(2 * left_weights[i] - whole))
    unbalanced = bisect_left(by_evenness, True, key=lambda i: not site.is_balanced(left_weights[i]))
    return by_evenness[:unbalanced]


def _slab_is_free(site: Site, median: Plane) -> bool:
    """Whether the slab's two parts can become subsides. The paper lacks this guard.

    Without it a daughter need not be a box: see proofs_notes/13-errata.md.
    """
    axis, t = median
    box = site.box
    return box.a[axis] < t < box.b[axis] and not any(s.side(axis).holds(t) for s in box.subsides)
