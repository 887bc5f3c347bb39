"""Rule 1 (4.03), and Rule 2 (4.04), which differs only in its quantile cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from partition_ref.gordon_olshen.rules.growing import Choice, GrowingNode, Reason
from partition_ref.gordon_olshen.rules.quantile_cuts import global_cuts, local_cuts
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.scores.criterion import RULE_CRITERIA


@dataclass(frozen=True, kw_only=True)
class Rule1(Rule):
    """Kolmogorov–Smirnov cuts, with a quantile cut on any axis that has waited `m` steps (4.03).

    With unequal costs `criterion` chooses between (5.02) and keeping Kolmogorov–Smirnov.

    >>> from partition_ref import Rule1, fit
    >>> step = fit([[1], [2], [3], [4]], "FFFG", Rule1(k=4)).root.step
    >>> step.threshold, step.reason
    (Fraction(2, 1), 'small-side')
    """

    name = "1"
    title = "Rule 1 (4.03)"

    m: int | None = None
    criterion: Literal["stoller", "ks"] = "stoller"

    def choices(self, node: GrowingNode) -> Iterator[Choice]:
        if reason := node.forced_because:  # (4.03c)
            for axis in node.oldest_axes:
                yield from self._quantile_cuts(node, axis, reason)
            return
        for best in node.best_cuts(RULE_CRITERIA[self.criterion]):  # (4.03e)
            if min(best.left.total, node.size - best.left.total) >= node.parameters.k:
                is_balanced = node.is_balanced(node.sample.weighing.weight(best.left))
                yield Choice(best.split, "best", ends_wait=is_balanced)
            else:
                yield from self._quantile_cuts(node, best.axis, "small-side")

    def _quantile_cuts(self, node: GrowingNode, axis: int, reason: Reason) -> Iterator[Choice]:
        cuts = local_cuts if self.uses_subsides else global_cuts  # (4.04) or (4.03d)
        return (Choice(split, reason) for split in cuts(node, axis))


@dataclass(frozen=True, kw_only=True)
class Rule2(Rule1):
    """Rule 1 with quantile cuts that read only the box's own points, and make subsides (4.04).

    >>> from partition_ref import Rule2, fit
    >>> print(fit([[0, 1], [0, 2], [0, 3], [0, 4]], "FFGG", Rule2(k=4, m=0)).leaves[0].box)
    (-inf, 0) × (-inf, inf) ∪ {0} × (-inf, 2]
    """

    name = "2"
    title = "Rule 2 (4.04)"

    @property
    def uses_subsides(self) -> bool:
        return True
