"""Morgan and Sonquist's AID with forced cuts: (1.07), and Rule 4 (4.08)."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.exact.numbers import Number
from partition_ref.gordon_olshen.rules.box_sample import Candidate
from partition_ref.gordon_olshen.rules.growing import Choice, GrowingNode, Reason
from partition_ref.gordon_olshen.rules.quantile_cuts import (
    first_possible,
    global_cuts,
    local_cuts,
    median_cut,
)
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.scores.criterion import AID
from partition_ref.gordon_olshen.scores.definitions import aid_gain
from partition_ref.gordon_olshen.trees.split import Split


@dataclass(frozen=True, kw_only=True)
class _AID(Rule):
    """Make the AID cut if it explains `v` of the whole variance; else cut the oldest axis."""

    v: Number | None = None

    @abstractmethod
    def forced_cuts(self, node: GrowingNode, axis: int) -> Iterable[Split]: ...

    @property
    def split_criterion(self) -> AID:
        return AID()

    def choices(self, node: GrowingNode) -> Iterator[Choice]:
        # (1.07b): the AID cut whenever possible; otherwise cut the least recently cut axis.
        mandated = (x for x in node.best_cuts(AID()) if _explained(node, x) >= node.parameters.v)
        forced = (split for axis in node.oldest_axes for split in self.forced_cuts(node, axis))
        reason: Reason = "weak" if node.has_criterion else "absent"
        return first_possible(
            (Choice(cut.split, "best") for cut in mandated),
            (Choice(split, reason) for split in forced),
        )


def _explained(node: GrowingNode, cut: Candidate) -> Fraction:
    """The share of the whole sample's sum of squares, n_F n_G/n, that a cut takes away (1.06)."""
    sample = node.sample.weighing.sizes
    return aid_gain(cut.left, node.sample.counts) / Fraction(sample.f * sample.g, sample.total)


@dataclass(frozen=True, kw_only=True)
class ForcedAID(_AID):
    """AID where its cut explains `v` of the variance, else a median (1.07). Needs no ties.

    >>> from partition_ref import ForcedAID, fit
    >>> X = [[1], [2], [3], [4]]
    >>> [fit(X, y, ForcedAID(k=4, v="1/2")).root.step.reason for y in ("FFGG", "FGFG")]
    ['best', 'weak']
    """

    name = "1.07"
    title = "AID with forced cuts (1.07)"
    n_is_per_class = True

    def forced_cuts(self, node: GrowingNode, axis: int) -> Iterable[Split]:
        return [median_cut(node, axis)]


@dataclass(frozen=True, kw_only=True)
class Rule4(_AID):
    """(1.07) with Rule 1's quantile cut for the median, or with `q2` Rule 2's (4.08).

    >>> from partition_ref import Rule4, fit
    >>> step = fit([[1], [1], [1], [2]], "FFGG", Rule4(k=4, v="1/2")).root.step
    >>> step.reason, step.shape
    ('weak', 'slice')
    """

    name = "4"
    title = "Rule 4 (4.08)"

    q2: bool = False

    @property
    def uses_subsides(self) -> bool:
        return self.q2

    def forced_cuts(self, node: GrowingNode, axis: int) -> Iterable[Split]:
        return local_cuts(node, axis) if self.q2 else global_cuts(node, axis)
