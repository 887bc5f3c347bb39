"""What the audit says of each node and of the tree, and that in words and as JSON."""

from collections import Counter
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from partition_ref.criteria.scores import Gap
from partition_ref.exact.numbers import fraction_text, number_text, printable
from partition_ref.samples.columns import Numbers, Value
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


_MOST_FAULTS_SHOWN = 20

_MOST_CUTS_SHOWN = 3
_LONGEST_FRACTION = 24


@dataclass(frozen=True, repr=False)
class Audit:
    """A verdict for each of a tree's nodes. It is true if there is no fault."""

    criterion: str
    nodes: tuple[NodeVerdict, ...]
    names: tuple[str, ...]
    numbers: tuple[Numbers, ...]
    """How each column was given."""

    @property
    def faults(self) -> tuple[NodeVerdict, ...]:
        return tuple(verdict for verdict in self.nodes if verdict.is_fault)

    @property
    def ok(self) -> bool:
        """Whether the tree is right for the data as given. Lost precision is a fault too."""
        return not self.faults

    @property
    def counts(self) -> Counter[VerdictKind]:
        return Counter(verdict.kind for verdict in self.nodes)

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in sorted(self.counts.items()))
        faults = len(self.faults)
        found = {0: "No fault", 1: "1 fault"}.get(faults, f"{faults:,} faults")
        size = "1 node" if len(self.nodes) == 1 else f"{len(self.nodes):,} nodes"
        return f"{found} in {size}, by {self.criterion}: {counts}."

    def describe(self, node: int) -> str:
        """One node's verdict in words."""
        verdict = self.nodes[node]
        parts = [self._finding(verdict)]
        if verdict.is_vote_wrong or verdict.kind == "tied-vote":
            winners = " and ".join(map(printable, verdict.winners))
            outcome = f"{winners} tie" if len(verdict.winners) > 1 else f"{winners} wins"
            parts.append(f"It says {printable(verdict.says)}; {outcome}.")
        if verdict.cause == "search":
            parts.append("It is wrong on the data as the library sees it, too.")
        elif verdict.cause:
            parts.append(f"Precision was lost: {self._loss(verdict)}.")
        rows = "1 row" if verdict.rows == 1 else f"{verdict.rows:,} rows"
        return " ".join([f"node {node} ({rows}), {verdict.kind}:", *filter(None, parts)])

    def _finding(self, verdict: NodeVerdict) -> str:
        own = self._cuts((verdict.cut,)) if verdict.cut else ""
        scores = verdict.score, verdict.best_score, verdict.shortfall
        score, best, shortfall = ("" if x is None else short_text(x) for x in scores)
        others = self._cuts(verdict.others)
        return {
            "best": f"{own} scores {score}, and no other cut does as well.",
            "tied-best": f"{own} scores {score}, as does {others}.",
            "not-best": f"{own} scores {score}, short by {shortfall} of {others}, with {best}.",
            "pure-split": f"its rows all have the same response, yet it cuts {own}.",
            "empty-child": "all its rows go the same way.",
            "forbidden-split": f"it breaks {verdict.broken}.",
            "should-split": f"it is a leaf, but {others} scores {best}.",
            "leaf": "no split is owed.",
            "unreached": "no row reaches it.",
        }.get(verdict.kind, "")

    def _loss(self, verdict: NodeVerdict) -> str:
        if not verdict.collapsed:
            return "it is right within the library's own rounding and tolerances"
        pairs = (" and ".join(self._ends(gap)) for gap in verdict.collapsed[:_MOST_CUTS_SHOWN])
        return f"the library does not tell apart {', nor '.join(pairs)}"

    def _cuts(self, gaps: tuple[Gap, ...]) -> str:
        texts = [
            f"{printable(self.names[gap.axis])} at {' | '.join(self._ends(gap))}"
            for gap in gaps[:_MOST_CUTS_SHOWN]
        ]
        more = len(gaps) - len(texts)
        return " or ".join([*texts, f"{more:,} more"] if more else texts)

    def _ends(self, gap: Gap) -> list[str]:
        """A double is shown by the shortest digits that give it back."""
        is_exact = self.numbers[gap.axis] == "exact"
        return [number_text(x) if is_exact else repr(float(x)) for x in gap[1:]]

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        faults = self.faults
        lines = [self.describe(fault.node) for fault in faults[:_MOST_FAULTS_SHOWN]]
        if more := len(faults) - len(lines):
            lines.append(f"... and {more:,} more")
        return "\n".join([*lines, self.summary])

    def __repr__(self) -> str:
        return f"<Audit: {self.summary}>"


def short_text(value: Fraction) -> str:
    """A fraction, or if it is long, six correctly rounded digits marked as such."""
    if len(exact := fraction_text(value)) <= _LONGEST_FRACTION:
        return exact
    context = Context(prec=6, rounding=ROUND_HALF_EVEN, Emin=-(10**9), Emax=10**9, traps=[])
    return f"~{context.divide(Decimal(value.numerator), Decimal(value.denominator)):g}"


def audit_json(result: Audit) -> dict[str, Any]:
    """Every verdict, with exact numbers. What does not apply to a node is left out."""
    return {"criterion": result.criterion, "nodes": list(map(_verdict_json, result.nodes))}


def _verdict_json(verdict: NodeVerdict) -> dict[str, Any]:
    def gap(cut: Gap) -> dict[str, Any]:
        return {key: x if key == "axis" else fraction_text(x) for key, x in cut._asdict().items()}

    scores = {key: getattr(verdict, key) for key in ("score", "best_score", "shortfall")}
    members = {
        "node": verdict.node,
        "kind": verdict.kind,
        "rows": verdict.rows,
        "cut": verdict.cut and gap(verdict.cut),
        **{key: None if x is None else fraction_text(x) for key, x in scores.items()},
        "others": list(map(gap, verdict.others)) or None,
        "broken": verdict.broken,
        "says": verdict.says,
        "winners": list(verdict.winners) or None,
        "cause": verdict.cause,
        "collapsed": list(map(gap, verdict.collapsed)) or None,
    }
    return {key: value for key, value in members.items() if value is not None}
