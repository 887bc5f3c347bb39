"""Rule 1 (4.03), and Rule 2 (4.04), which differs only in its quantile cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from partition_ref.rules.global_cut import global_cuts
from partition_ref.rules.local_cut import local_cuts
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Choice, Reason, Site
from partition_ref.trees.split import Split


@dataclass(frozen=True, kw_only=True)
class Rule1(Rule):
    """Kolmogorov–Smirnov cuts, with a quantile cut on any axis that has waited `m` steps (4.03).

    With unequal costs `criterion` chooses between (5.02) and keeping Kolmogorov–Smirnov.
    """

    name = "1"
    title = "Rule 1 (4.03)"

    m: int | None = None
    criterion: Literal["stoller", "ks"] = "stoller"

    def choices(self, site: Site) -> Iterator[Choice]:
        if reason := site.forcing:  # (4.03c)
            for axis in site.oldest_axes:
                yield from self._quantile_cuts(site, axis, reason)
            return
        for best in site.cell.best_candidates(self.criterion):  # (4.03e)
            if min(best.left.total, site.size - best.left.total) >= site.parameters.k:
                # Only a balanced cut is sure to be a quantile cut, so only it ends the wait.
                resets = site.is_balanced(site.cell.weighing.weight(best.left))
                yield Choice(Split.cut(best.axis, best.threshold), "best", resets)
            else:
                yield from self._quantile_cuts(site, best.axis, "small-side")

    def _quantile_cuts(self, site: Site, axis: int, reason: Reason) -> Iterator[Choice]:
        cuts = local_cuts if self.uses_subsides else global_cuts  # (4.04) or (4.03d)
        return (Choice(split, reason) for split in cuts(site, axis))


@dataclass(frozen=True, kw_only=True)
class Rule2(Rule1):
    """Rule 1 with quantile cuts that read only the box's own points, and make subsides (4.04)."""

    name = "2"
    title = "Rule 2 (4.04)"

    @property
    def uses_subsides(self) -> bool:
        return True
