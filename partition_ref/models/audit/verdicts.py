"""What the audit says of a node's split, and of each number that the node stores."""

from typing import Literal, NamedTuple, TypeAlias

from partition_ref.data.labels import Label
from partition_ref.gordon_olshen.scores.definitions import Gap, MissingGap
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.criteria.amounts import Amount, Score
from partition_ref.models.criteria.lanes import RawCut, gaps_of

VerdictKind: TypeAlias = Literal[
    "best",
    "tied-best",
    "best-on-axis",
    "allowed",
    "leaf",
    "tied-vote",
    "unreached",
    "not-best",
    "pure-split",
    "empty-child",
    "forbidden-split",
    "should-split",
    "wrong-vote",
    "should-prune",
    "over-pruned",
]
NumberKind: TypeAlias = Literal[
    "wrong-value", "wrong-impurity", "wrong-count", "wrong-weight", "nan-threshold"
]
Cause: TypeAlias = Literal["search", "precision", "rounding", "convention"]

SOUND = {"best", "tied-best", "best-on-axis", "allowed", "leaf", "tied-vote", "unreached"}
"""The kinds that are not faults."""


class NodeVerdict(NamedTuple):
    """The verdict on one node's split or leaf, judged on its rows of positive weight.

    The `raw_` fields are cheap internal forms. The properties convert them when they are read.
    """

    node: int
    kind: VerdictKind
    rows: int
    raw_score: Amount | None = None
    raw_best_score: Amount | None = None
    raw_cut: RawCut | None = None
    raw_best_cuts: tuple[RawCut, ...] = ()
    broken: str | None = None
    """The parameter that a forbidden split breaks."""
    says: Label | None = None
    winners: tuple[Label, ...] = ()
    """The classes that win a leaf's vote, if it has one."""
    is_vote_wrong: bool = False
    cause: Cause | None = None
    raw_collapsed: tuple[RawCut, ...] = ()
    alpha: Score | None = None
    """For a pruning fault, the branch's mean gain per split, on the scale of `ccp_alpha`."""
    tree: int | None = None
    """In an ensemble, the index of the node's tree."""

    @property
    def score(self) -> Score | None:
        """The score of the node's own cut; at a leaf that was searched, that of making no cut."""
        return self.raw_score and self.raw_score.number

    @property
    def best_score(self) -> Score | None:
        return self.raw_best_score and self.raw_best_score.number

    @property
    def shortfall(self) -> Score | None:
        """How far the node's score is from the best."""
        if self.raw_score and self.raw_best_score:
            excess = self.raw_best_score.number - self.raw_score.number
            return excess if excess >= 0 else -excess
        return None

    @property
    def cut(self) -> Gap | MissingGap | None:
        """The gap in which the node's own threshold lies."""
        return self.raw_cut and gaps_of([self.raw_cut])[0]

    @property
    def best_cuts(self) -> tuple[Gap | MissingGap, ...]:
        """Every cut that has the best score, sorted by axis and then by value."""
        return gaps_of(self.raw_best_cuts)

    @property
    def others(self) -> tuple[Gap | MissingGap, ...]:
        """The best cuts other than the node's own."""
        return gaps_of([cut for cut in self.raw_best_cuts if cut != self.raw_cut])

    @property
    def collapsed(self) -> tuple[Gap | MissingGap, ...]:
        """The best cuts that lie between two values that the library treats as equal."""
        return gaps_of(self.raw_collapsed)

    def as_leaf(self) -> "NodeVerdict":
        """This verdict on a leaf, changed to say that the leaf need not be split."""
        is_tied = len(self.winners) > 1
        return self._replace(
            kind="wrong-vote" if self.is_vote_wrong else "tied-vote" if is_tied else "leaf"
        )


class NumberVerdict(NamedTuple):
    """A number that a node stores, and that is not the right one."""

    node: int
    kind: NumberKind
    rows: int
    cause: Cause
    stored: Exact
    raw_right: tuple[Amount, Amount] | None = None
    position: int | None = None
    """Which of the node's values it is, if it has several."""
    tree: int | None = None

    @property
    def right(self) -> tuple[Score, Score] | None:
        """The least and the greatest right number. They differ only for a median."""
        return self.raw_right and (self.raw_right[0].number, self.raw_right[1].number)


AuditFinding: TypeAlias = NodeVerdict | NumberVerdict
Verdicts: TypeAlias = dict[int, NodeVerdict]
