"""Friedman's algorithm (1.03), and its form with forced cuts (1.05)."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor
from typing import Literal

from partition_ref.rules.rank_cut import median_cut, rank_cut
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Choice, Site
from partition_ref.trees.split import Split


@dataclass(frozen=True, kw_only=True)
class Friedman(Rule):
    """Always make the Kolmogorov–Smirnov cut (1.03). The paper cannot prove this efficient.

    With unequal costs `criterion` chooses between (5.02) and keeping Kolmogorov–Smirnov.
    """

    name = "1.03"
    title = "Friedman's algorithm (1.03)"
    n_is_per_class = True

    criterion: Literal["stoller", "ks"] = "stoller"

    def choices(self, site: Site) -> Iterator[Choice]:
        if site.has_criterion:
            for best in site.cell.best_candidates(self.criterion):
                yield Choice(Split.cut(best.axis, best.threshold), "best")


@dataclass(frozen=True, kw_only=True)
class ForcedFriedman(Rule):
    """(1.03), with every axis cut in `m` steps and no cut too near a face (1.05). Needs no ties."""

    name = "1.05"
    title = "Friedman's algorithm with forced cuts (1.05)"
    n_is_per_class = True

    m: int | None = None
    criterion: Literal["stoller", "ks"] = "stoller"

    def choices(self, site: Site) -> Iterator[Choice]:
        if reason := site.forcing:
            yield from (Choice(median_cut(site, axis), reason) for axis in site.oldest_axes)
            return
        highest = max(floor(site.parameters.p * site.size), (site.size + 1) // 2)
        for best in site.cell.best_candidates(self.criterion):
            _, middle, _ = sorted([site.size - highest, highest, best.left.total])
            split = rank_cut(site, best.axis, middle)
            yield Choice(split, "best" if middle == best.left.total else "clamped")
