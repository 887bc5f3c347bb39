"""Verdicts in words and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from partition_ref.data.columns import Numbers
from partition_ref.errors import counted
from partition_ref.exact.numbers import fraction_text, number_text, printable
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import decimal_text
from partition_ref.gordon_olshen.scores.definitions import Gap, MissingGap
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.audit.verdicts import AuditFinding, NodeVerdict, NumberVerdict
from partition_ref.models.criteria.amounts import Score

_MOST_CUTS_SHOWN = 3
_LONGEST_FRACTION = 24
_JSON_DIGITS = 30
_CAUSES = {
    "rounding": "Rounding in the library's arithmetic explains it.",
    "convention": "It is the variance about the unclipped mean, which is a convention.",
}


@dataclass(frozen=True)
class Wording:
    """Puts findings into words, given the name and the number type of each column."""

    names: Sequence[str]
    numbers: Sequence[Numbers]

    def __call__(self, finding: AuditFinding) -> str:
        parts = self._node(finding) if isinstance(finding, NodeVerdict) else [_number(finding)]
        if finding.cause == "precision":
            parts.append(f"Precision was lost: {self._loss(finding)}.")
        head = f"node {finding.node} ({counted(finding.rows, 'row')}), {finding.kind}:"
        return " ".join(filter(None, [head, *parts, _CAUSES.get(finding.cause or "")]))

    def _node(self, verdict: NodeVerdict) -> list[str]:
        parts = [self._split(verdict)]
        if verdict.is_vote_wrong or verdict.kind == "tied-vote":
            winners = " and ".join(map(printable, verdict.winners))
            outcome = f"{winners} tie" if len(verdict.winners) > 1 else f"{winners} wins"
            parts.append(f"It says {printable(verdict.says)}; {outcome}.")
        if verdict.cause == "search":
            parts.append("It is wrong on the data as the library sees it, too.")
        return parts

    def _split(self, verdict: NodeVerdict) -> str:
        own = self._cuts([verdict.cut]) if verdict.cut else ""
        scores = verdict.score, verdict.best_score, verdict.shortfall, verdict.alpha
        score, best, shortfall, alpha = ("" if x is None else short_text(x) for x in scores)
        others = self._cuts(verdict.others)
        return {
            "best": f"{own} scores {score}, and no other cut does as well.",
            "tied-best": f"{own} scores {score}, as does {others}.",
            "best-on-axis": f"{own} scores {score}, and no cut on that axis does better.",
            "allowed": f"{own} scores {score}, and breaks no parameter.",
            "not-best": f"{own} scores {score}, short by {shortfall} of {others}, with {best}.",
            "pure-split": f"its rows all have the same response, yet it cuts {own}.",
            "empty-child": "all its rows go the same way.",
            "forbidden-split": "the responses on one side sum to 0, which poisson forbids."
            if verdict.broken == "poisson"
            else f"it breaks {verdict.broken}.",
            "should-split": f"it is a leaf, but {others} scores {best}.",
            "should-prune": f"its branch gains {alpha} for each split, less than ccp_alpha.",
            "over-pruned": f"it is a leaf, but a branch from {others} gains {alpha} for each "
            "split, more than ccp_alpha.",
            "leaf": "no split is owed.",
            "unreached": "no row reaches it.",
        }.get(verdict.kind, "")

    def _loss(self, verdict: AuditFinding) -> str:
        if not (isinstance(verdict, NodeVerdict) and verdict.collapsed):
            return "the library's doubles, or its tolerances, are too coarse for these numbers"
        pairs = (" and ".join(self._ends(gap)) for gap in verdict.collapsed[:_MOST_CUTS_SHOWN])
        return f"the library does not tell apart {', nor '.join(pairs)}"

    def _cuts(self, gaps: Sequence[Gap | MissingGap]) -> str:
        texts = list(map(self._cut, gaps[:_MOST_CUTS_SHOWN]))
        more = len(gaps) - len(texts)
        return " or ".join([*texts, f"{more:,} more"] if more else texts)

    def _cut(self, gap: Gap | MissingGap) -> str:
        name = printable(self.names[gap.axis])
        if gap.first_right is None:
            return f"{name} at present | missing"
        side = f" with missing {gap.missing}" if gap.missing else ""
        return f"{name} at {' | '.join(self._ends(gap))}{side}"

    def _ends(self, gap: Gap | MissingGap) -> list[str]:
        """The values on either side of a cut. A double gets its shortest round-trip decimal."""
        is_exact = self.numbers[gap.axis] == "exact"
        ends = (x for x in (gap.last_left, gap.first_right) if x is not None)
        return [number_text(x) if is_exact else repr(float(x)) for x in ends]


def _number(verdict: NumberVerdict) -> str:
    if not (right := verdict.right):
        return "its threshold is NaN, so every comparison with it is false."
    low, high = (short_text(end, 17) for end in right)
    place = "" if verdict.position is None else f" in place {verdict.position}"
    due = low if verdict.raw_right and len(set(verdict.raw_right)) == 1 else f"from {low} to {high}"
    return f"it stores {_stored_text(verdict.stored)}{place}, but its rows give {due}."


def _stored_text(stored: Exact) -> str:
    return repr(stored) if isinstance(stored, float) else fraction_text(stored)


def short_text(value: Score, digits: int = 6) -> str:
    """A fraction, or if it is long or irrational, correctly rounded digits marked as such."""
    real = Real.of(value)
    if real.exact is not None and len(exact := fraction_text(real.exact)) <= _LONGEST_FRACTION:
        return exact
    return f"~{real.decimal(digits):g}"


def finding_json(finding: AuditFinding) -> dict[str, Any]:
    """A finding as a JSON object, without the keys that do not apply to it."""
    members: dict[str, Any] = {"node": finding.node, "kind": finding.kind, "rows": finding.rows}
    if isinstance(finding, NumberVerdict):
        members |= {
            "position": finding.position,
            "stored": _stored_text(finding.stored),
            "right": finding.right and list(map(_score_json, finding.right)),
            "cause": finding.cause,
        }
    else:
        scores = {
            key: getattr(finding, key) for key in ("score", "best_score", "shortfall", "alpha")
        }
        members |= {
            "cut": finding.cut and _gap_json(finding.cut),
            **{key: _score_json(x) for key, x in scores.items() if x is not None},
            "others": list(map(_gap_json, finding.others)) or None,
            "broken": finding.broken,
            "says": finding.says,
            "winners": list(finding.winners) or None,
            "cause": finding.cause,
            "collapsed": list(map(_gap_json, finding.collapsed)) or None,
        }
    return {key: value for key, value in members.items() if value is not None}


def _score_json(score: Score) -> str | dict[str, str]:
    """A rational as exact text, and any other number as a lower and an upper decimal bound."""
    if (real := Real.of(score)).exact is not None:
        return fraction_text(real.exact)
    low, high = (
        real.decimal(_JSON_DIGITS, rounding="down"),
        real.decimal(_JSON_DIGITS, rounding="up"),
    )
    return {"low": decimal_text(low), "high": decimal_text(high)}


def _gap_json(gap: Gap | MissingGap) -> dict[str, Any]:
    return {
        key: fraction_text(x) if isinstance(x, Fraction) else x for key, x in gap._asdict().items()
    }
