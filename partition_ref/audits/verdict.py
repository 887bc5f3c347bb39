"""What the audit says of one node."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from partition_ref.criteria.scores import Gap
from partition_ref.samples.columns import Value
from partition_ref.samples.labels import Label

VerdictKind: TypeAlias = Literal[
    "best",
    "tied-best",
    "leaf",
    "tied-vote",
    "unreached",
    "not-best",
    "pure-split",
    "empty-child",
    "forbidden-split",
    "should-split",
    "wrong-vote",
]
RawCut: TypeAlias = tuple[int, Value, Value]
"""A `Gap` in its column's own type. A large tree has a million, and few are ever looked at."""

FAULTS = ("not-best", "pure-split", "empty-child", "forbidden-split", "should-split", "wrong-vote")


@dataclass(frozen=True, slots=True)
class NodeVerdict:
    """One node, judged on the rows of positive weight that reach it."""

    node: int
    kind: VerdictKind
    rows: int
    score: Fraction | None = None
    """The score of the node's own cut; at a leaf that was searched, that of making no cut."""
    best_score: Fraction | None = None
    _cut: RawCut | None = None
    _best_cuts: tuple[RawCut, ...] = ()
    broken: str | None = None
    """The stopping parameter that a forbidden split breaks."""
    says: Label | None = None
    winners: tuple[Label, ...] = ()
    """The classes that win a leaf's vote, if it has one."""
    is_vote_wrong: bool = False
    cause: Literal["precision", "search"] | None = None
    """A fault is one of precision if it vanishes on the data as the library sees it."""
    collapsed: tuple[Gap, ...] = ()
    """The best cuts whose two neighbours the library takes for equal."""

    @property
    def is_fault(self) -> bool:
        return self.kind in FAULTS

    @property
    def cut(self) -> Gap | None:
        """The gap in which the node's own threshold lies."""
        return self._cut and _gap(self._cut)

    @property
    def best_cuts(self) -> tuple[Gap, ...]:
        """Every cut that has the best score, by axis and then by place."""
        return tuple(map(_gap, self._best_cuts))

    @property
    def others(self) -> tuple[Gap, ...]:
        """The best cuts, but for the node's own."""
        return tuple(_gap(cut) for cut in self._best_cuts if cut != self._cut)

    @property
    def shortfall(self) -> Fraction | None:
        """How far the node's score is from the best."""
        if self.best_score is None or self.score is None:
            return None
        return abs(self.best_score - self.score)


def _gap(cut: RawCut) -> Gap:
    return Gap(cut[0], Fraction(cut[1]), Fraction(cut[2]))
