"""The best cuts in integers alone: the fast path, held to `cuts.scores`."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice

from partition_ref.cuts.costs import Costs
from partition_ref.rules.cell import Criterion, Profile

Scan = tuple[Fraction | int, Iterable[int]]
"""A merit that rises with the score, and the levels that reach it."""


def best_levels(
    profiles: Iterable[Profile], criterion: Criterion, costs: Costs
) -> Iterator[tuple[int, Profile, int]]:
    """The axis, its profile and the level of every best cut."""
    cost_ratio = costs.f / costs.g if criterion == "stoller" else Fraction(1)
    best_merit: Fraction | int | None = None
    best: list[tuple[int, Profile, Iterable[int]]] = []
    for axis, profile in enumerate(profiles):
        if len(profile.levels) > 1:
            merit, levels = _aid(profile) if criterion == "aid" else _stoller(profile, cost_ratio)
            if best_merit is None or merit > best_merit:
                best_merit, best = merit, []
            if merit == best_merit:
                best.append((axis, profile, levels))
    return ((axis, profile, level) for axis, profile, levels in best for level in levels)


def _stoller(profile: Profile, cost_ratio: Fraction) -> Scan:
    """(5.02) is (c_F + c_G)/2 − |c_F A − c_G C − (c_F − c_G)/2|, so make that distance largest."""
    f_total, g_total = profile.up_to(profile.levels[-1])
    # Scaled to integers, c_F A − c_G C is f_step f − g_step g, and c_F − c_G is its last value.
    f_step, g_step = cost_ratio.numerator * g_total, cost_ratio.denominator * f_total
    both = f_step + g_step
    counts = islice(zip(profile.f_counts, profile.sizes, strict=True), 1, None)
    contrasts = [both * f - g_step * n for f, n in counts]
    final = contrasts.pop()
    merit = max(2 * max(contrasts) - final, final - 2 * min(contrasts))
    return merit, (level for level, c in enumerate(contrasts) if abs(2 * c - final) == merit)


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
