"""Friedman's algorithm (1.03), and its form with forced cuts (1.05)."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor
from typing import Literal

from partition_ref.gordon_olshen.rules.growing import Choice, GrowingNode
from partition_ref.gordon_olshen.rules.quantile_cuts import median_cut, rank_cut
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.scores.criterion import RULE_CRITERIA


@dataclass(frozen=True, kw_only=True)
class Friedman(Rule):
    """Always make the Kolmogorov–Smirnov cut (1.03). The paper cannot prove this efficient.

    With unequal costs `criterion` chooses between (5.02) and keeping Kolmogorov–Smirnov.

    >>> from partition_ref import Friedman, fit
    >>> fit([[1], [2], [3], [4]], "FFFG", Friedman(k=4)).root.step.threshold
    Fraction(3, 1)
    """

    name = "1.03"
    title = "Friedman's algorithm (1.03)"
    n_is_per_class = True

    criterion: Literal["stoller", "ks"] = "stoller"

    def choices(self, node: GrowingNode) -> Iterator[Choice]:
        for best in node.best_cuts(RULE_CRITERIA[self.criterion]):
            yield Choice(best.split, "best")


@dataclass(frozen=True, kw_only=True)
class ForcedFriedman(Rule):
    """(1.03), with every axis cut in `m` steps and no cut too near a face (1.05). Needs no ties.

    >>> from partition_ref import ForcedFriedman, fit
    >>> step = fit([[1], [2], [3], [4]], "FFFG", ForcedFriedman(k=4, p="1/2")).root.step
    >>> step.threshold, step.reason
    (Fraction(2, 1), 'clamped')
    """

    name = "1.05"
    title = "Friedman's algorithm with forced cuts (1.05)"
    n_is_per_class = True

    m: int | None = None
    criterion: Literal["stoller", "ks"] = "stoller"

    def choices(self, node: GrowingNode) -> Iterator[Choice]:
        if reason := node.forced_because:
            yield from (Choice(median_cut(node, axis), reason) for axis in node.oldest_axes)
            return
        # (1.05b): the middle one of the quantiles 1 − p and p, and the Kolmogorov–Smirnov point.
        highest = max(floor(node.parameters.p * node.size), (node.size + 1) // 2)
        for best in node.best_cuts(RULE_CRITERIA[self.criterion]):
            _, middle, _ = sorted([node.size - highest, highest, best.left.total])
            split = rank_cut(node, best.axis, middle)
            yield Choice(split, "best" if middle == best.left.total else "clamped")
