"""The best cuts in integers alone: the fast path, held to `criteria.scores`."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

from partition_ref.criteria.costs import Costs
from partition_ref.rules.cell import Criterion, Profile

Scan: TypeAlias = tuple[Fraction | int, list[int]]
"""A merit, never negative, that rises with the score; and the levels that reach it."""

_BLOCK = 16


def best_levels(
    profiles: Iterable[Profile], criterion: Criterion, costs: Costs
) -> Iterator[tuple[int, Profile, int]]:
    """The axis, its profile and the level of every best cut."""
    cost_ratio = costs.f / costs.g if criterion == "stoller" else Fraction(1)
    record: Fraction | int = 0
    best: list[tuple[int, Profile, list[int]]] = []
    for axis, profile in enumerate(profiles):
        merit, levels = (
            _aid(profile) if criterion == "aid" else _stoller(profile, cost_ratio, record)
        )
        if merit > record:
            record, best = merit, []
        if merit == record:
            best.append((axis, profile, levels))
    return ((axis, profile, level) for axis, profile, levels in best for level in levels)


def _stoller(profile: Profile, cost_ratio: Fraction, record: Fraction | int) -> Scan:
    """(5.02) is (c_F + c_G)/2 − |c_F A − c_G C − (c_F − c_G)/2|, so make that distance largest.

    Levels that cannot reach the record of the earlier axes may be left out.
    """
    f_counts, sizes, end = profile.f_counts, profile.sizes, len(profile.levels)
    f_total, g_total = profile.up_to(end - 1)
    # Scaled to integers, what stands between the bars is f_step f − g_step g − offset.
    f_step, g_step = 2 * cost_ratio.numerator * g_total, 2 * cost_ratio.denominator * f_total
    offset = (f_step * f_total - g_step * g_total) // 2
    posts = [
        (j, f_step * f_counts[j] - offset, g_step * (sizes[j] - f_counts[j]))
        for j in (*range(1, end, _BLOCK), end)
    ]
    record = max([record, *(abs(f - g) for _, f, g in posts[:-1])])
    # f and g only rise, so within a block f − g lies between f − next_g and next_f − g.
    hopeful = [
        j
        for (start, f, g), (stop, next_f, next_g) in pairwise(posts)
        if next_f - g >= record or next_g - f >= record
        for j in range(start, stop)
    ]
    both = f_step + g_step
    merits = [abs(both * f_counts[j] - g_step * sizes[j] - offset) for j in hopeful]
    merit = max(merits, default=0)
    return merit, [j - 1 for j, value in zip(hopeful, merits, strict=True) if value == merit]


def _aid(profile: Profile) -> Scan:
    """(1.06) without its constant factor, compared by cross-multiplying."""
    f_total, size = profile.f_counts[-1], profile.sizes[-1]
    best_top, best_bottom = 0, 1
    levels: list[int] = []
    counts = zip(profile.f_counts[1:-1], profile.sizes[1:-1], strict=True)
    for level, (f, n) in enumerate(counts):
        top, bottom = (f * size - f_total * n) ** 2, n * (size - n)
        lead = top * best_bottom - best_top * bottom
        if lead > 0:
            best_top, best_bottom, levels = top, bottom, [level]
        elif lead == 0:
            levels.append(level)
    return Fraction(best_top, best_bottom), levels
