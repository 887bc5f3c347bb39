"""Rule 1's quantile cut (4.03d), called Q1. It is not local: (3.04) reads the whole marginal."""

from collections.abc import Iterator
from fractions import Fraction

from partition_ref.cuts.cases import heavier_is_narrower
from partition_ref.rules.site import Site
from partition_ref.trees.split import Plane, Split


def global_cuts(site: Site, axis: int) -> Iterator[Split]:
    """The quantile cuts with k/2 points on each side, the most even and then the lowest first.

    If there is none, the points at the median get a box to themselves.
    """
    profile, k = site.cell.profile(axis), site.parameters.k
    excess = [2 * weight - profile.weights[-1] for weight in profile.weights]
    roomy = [j for j, size in enumerate(profile.sizes) if k <= 2 * size <= 2 * site.size - k]
    found = False
    for j in sorted(roomy, key=lambda j: abs(excess[j])):
        # These two leave the same points on the left, but give the daughters other widths.
        closed = Split("<=", (Plane(axis, profile.value(j - 1)),))
        strict = Split("<", (Plane(axis, profile.value(j)),))
        for split in closed, strict:
            if site.is_balanced(profile.weights[j]) or heavier_is_narrower(
                excess[j], _width_excess(site, split.planes[0])
            ):
                found = True
                yield split
    if not found:
        yield Split.slice(axis, profile.median)


def _width_excess(site: Site, plane: Plane) -> Fraction:
    """How much wider (3.06) the lower daughter is than the upper."""
    axis, threshold = plane
    ends = site.box.a[axis], threshold, site.box.b[axis]
    at_a, at_threshold, at_b = (site.cell.marginal(axis, end) for end in ends)
    return (at_threshold - at_a) - (at_b - at_threshold)
