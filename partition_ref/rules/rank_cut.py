"""Cutting at an order statistic, as the rules for nonatomic marginals do (1.02), (4.07)."""

from bisect import bisect_left

from partition_ref.errors import InputError
from partition_ref.exact.text import number_text
from partition_ref.rules.site import Site
from partition_ref.trees.split import Split


class TiedRankError(InputError):
    """A rule that assumes no ties has met one."""

    code = "tied-rank"


def rank_cut(site: Site, axis: int, rank: int) -> Split:
    """The cut with exactly `rank` of the box's points on its left."""
    profile = site.cell.profile(axis)
    level = bisect_left(profile.sizes, rank) - 1
    if profile.sizes[level + 1] != rank:
        raise TiedRankError(
            f"this rule assumes no ties (1.02), but its cut on axis {axis} falls among points "
            f"tied at {number_text(profile.value(level))}. Rules 1, 2 and 4 handle ties"
        )
    return Split.cut(axis, profile.value(level))


def median_cut(site: Site, axis: int) -> Split:
    return rank_cut(site, axis, site.size // 2)
