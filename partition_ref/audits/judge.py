"""The verdict on one node, for one reading of the data."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from partition_ref.audits.sample import Sample
from partition_ref.audits.scan import IsGap, Place, impurity, scan_of
from partition_ref.audits.verdict import Kind, NodeVerdict, RawCut
from partition_ref.audits.walk import Visit, Walk
from partition_ref.models.imported import Fork, ImportedTree, Leaf
from partition_ref.models.precision import Exact
from partition_ref.models.stopping import Limits

_NOTHING = Fraction(0)


class Finding(NamedTuple):
    verdict: NodeVerdict
    gain: Fraction = _NOTHING
    weight: int = 0

    @property
    def decrease(self) -> Fraction:
        """The best gain times the node's weight, by which best-first growth orders its splits."""
        return self.gain * self.weight


@dataclass(frozen=True)
class Judge:
    """`is_gap` and `impurity_tolerance` say which rival cuts there are to be seen."""

    tree: ImportedTree
    criterion: str
    sample: Sample
    walk: Walk
    is_gap: IsGap
    impurity_tolerance: Exact = _NOTHING

    @cached_property
    def limits(self) -> Limits:
        return Limits.of(self.tree.stopping, len(self.sample.weights), sum(self.sample.weights))

    def __call__(self, visit: Visit) -> Finding:
        if not visit.rows:
            return Finding(NodeVerdict(visit.node, "unreached", 0))
        node = self.tree.nodes[visit.node]
        return self._fork(visit, node) if isinstance(node, Fork) else self._leaf(visit, node)

    def _fork(self, visit: Visit, fork: Fork) -> Finding:
        order, size, rows = visit.orders[fork.axis], visit.left_size, len(visit.rows)
        if size in (0, rows):
            return Finding(NodeVerdict(visit.node, "empty-child", rows))
        place = fork.axis, size
        cut = self.walk.cut(visit, place)
        if (scan := scan_of(self.criterion, self.sample, visit.rows)) is None:
            return Finding(NodeVerdict(visit.node, "pure-split", rows, _cut=cut))
        left = sum(map(self.sample.weights.__getitem__, order[:size]))
        own = scan.ratio(scan.sums(order[:size])[-1], left)
        ratio, places = scan.best(visit.orders, self.limits, self.is_gap, bar=own)
        gain = best_gain = scan.gain(own)
        kind: Kind
        if ratio == own:
            places = places if place in places else sorted([*places, place])
            kind = "best" if len(places) == 1 else "tied-best"
        else:
            kind, best_gain = "not-best", scan.gain(ratio)
        broken = self.limits.stopping_node(visit.depth, rows) or self.limits.stopping_cut(
            min(size, rows - size), min(left, scan.weight - left)
        )
        least = self.limits.allowed_decrease
        if not broken and least and best_gain * scan.weight < least:
            broken = "min_impurity_decrease"
        kind = "forbidden-split" if broken else kind
        scores, best_cuts = (scan.score(gain), scan.score(best_gain)), self._cuts(visit, places)
        verdict = NodeVerdict(visit.node, kind, rows, *scores, cut, best_cuts, broken)
        return Finding(verdict, best_gain, scan.weight)

    def _leaf(self, visit: Visit, leaf: Leaf) -> Finding:
        verdict = self._vote(visit, leaf)
        if verdict.rows == 1 or self.limits.stopping_node(visit.depth, verdict.rows):
            return Finding(verdict)
        scan, tolerance = scan_of(self.criterion, self.sample, visit.rows), self.impurity_tolerance
        if scan is None or (tolerance and impurity(self.sample, visit.rows) <= tolerance):
            return Finding(verdict)
        ratio, places = scan.best(visit.orders, self.limits, self.is_gap, bar=(0, 1))
        if not places:
            return Finding(verdict)
        gain = scan.gain(ratio)
        verdict = replace(verdict, score=scan.score(_NOTHING), best_score=scan.score(gain))
        verdict = replace(verdict, _best_cuts=self._cuts(visit, places))
        if gain * scan.weight > self.limits.owed_above_decrease:
            verdict = replace(verdict, kind="should-split")
        return Finding(verdict, gain, scan.weight)

    def _vote(self, visit: Visit, leaf: Leaf) -> NodeVerdict:
        sample, rows = self.sample, len(visit.rows)
        if leaf.says is None or not sample.classes:
            return NodeVerdict(visit.node, "leaf", rows)
        tally = {c: w * sample.vote_factors[c] for c, w in sample.class_weights(visit.rows).items()}
        most = max(tally.values())
        winners = tuple(sample.classes[c] for c in sorted(tally) if tally[c] == most)
        is_wrong = tally.get(sample.votes[leaf.says]) != most
        kind = vote_kind(is_wrong, len(winners))
        return NodeVerdict(
            visit.node, kind, rows, says=leaf.says, winners=winners, is_vote_wrong=is_wrong
        )

    def _cuts(self, visit: Visit, places: list[Place]) -> tuple[RawCut, ...]:
        return tuple(self.walk.cut(visit, place) for place in places)


def vote_kind(is_wrong: bool, winners: int) -> Kind:
    """The verdict on a leaf that is rightly a leaf."""
    return "wrong-vote" if is_wrong else "tied-vote" if winners > 1 else "leaf"
