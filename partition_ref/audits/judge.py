"""The verdict on one node, for one reading of the data."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from partition_ref.audits.report import NodeVerdict, RawCut, VerdictKind
from partition_ref.audits.sample import TrainingSample
from partition_ref.audits.stopping import StoppingLimits
from partition_ref.audits.walk import Gaps, Visit, Walk
from partition_ref.criteria.criterion import Criterion
from partition_ref.criteria.scan import Order, Place, RunningSums, Sweep, gather
from partition_ref.models.imported import Stopping
from partition_ref.trees.split import Exact

_NOTHING = Fraction(0)


class NodeJudgement(NamedTuple):
    verdict: NodeVerdict
    gain: Fraction = _NOTHING
    weight: int = 0

    @property
    def decrease(self) -> Fraction:
        """The best gain times the node's weight, by which best-first growth orders its splits."""
        return self.gain * self.weight


@dataclass(frozen=True)
class Judge:
    """`gaps` and `impurity_tolerance` say which rival cuts there are to be seen."""

    stopping: Stopping
    criterion: Criterion
    sample: TrainingSample
    walk: Walk
    gaps: Gaps
    impurity_tolerance: Exact = _NOTHING

    @cached_property
    def limits(self) -> StoppingLimits:
        return StoppingLimits.of(self.stopping, len(self.sample.weights), sum(self.sample.weights))

    def __call__(self, visit: Visit) -> NodeJudgement:
        if not visit.rows:
            return NodeJudgement(NodeVerdict(visit.node.index, "unreached", 0))
        return self._fork(visit, visit.node.split.axis) if visit.node.split else self._leaf(visit)

    def _fork(self, visit: Visit, axis: int) -> NodeJudgement:
        index, size, rows = visit.node.index, visit.left_size, len(visit.rows)
        if size in (0, rows):
            return NodeJudgement(NodeVerdict(index, "empty-child", rows))
        place, left_rows = (axis, size), visit.orders[axis][:size]
        cut = self.walk.cut(visit, place)
        if self.sample.is_pure(visit.rows):
            return NodeJudgement(NodeVerdict(index, "pure-split", rows, _cut=cut))
        scan, sums = self.criterion.scan(self.sample, visit.rows)
        left = sum(gather(self.sample.weights, left_rows))
        own = scan.merit(sums(left_rows)[-1], left)
        best, places = scan.best(self._sweeps(visit, sums, scan.weight), bar=own)
        gain = best_gain = scan.gain(own)
        kind: VerdictKind
        if best == own:
            places = places if place in places else sorted([*places, place])
            kind = "best" if len(places) == 1 else "tied-best"
        else:
            kind, best_gain = "not-best", scan.gain(best)
        broken = self.limits.stopping_node(visit.node.depth, rows) or self.limits.stopping_cut(
            min(size, rows - size), min(left, scan.weight - left)
        )
        least = self.limits.allowed_decrease
        if not broken and least and best_gain * scan.weight < least:
            broken = "min_impurity_decrease"
        kind = "forbidden-split" if broken else kind
        scores = self.criterion.score_for(gain), self.criterion.score_for(best_gain)
        best_cuts = (cut,) if kind == "best" else self._cuts(visit, places)
        verdict = NodeVerdict(index, kind, rows, *scores, cut, best_cuts, broken)
        return NodeJudgement(verdict, best_gain, scan.weight)

    def _leaf(self, visit: Visit) -> NodeJudgement:
        verdict, criterion, rows = self._vote(visit), self.criterion, visit.rows
        if self.sample.is_pure(rows) or self.limits.stopping_node(visit.node.depth, len(rows)):
            return NodeJudgement(verdict)
        tolerance = self.impurity_tolerance
        if tolerance and criterion.impurity(self.sample, rows) <= tolerance:
            return NodeJudgement(verdict)
        scan, sums = criterion.scan(self.sample, rows)
        best, places = scan.best(self._sweeps(visit, sums, scan.weight))
        if not places:
            return NodeJudgement(verdict)
        gain = scan.gain(best)
        is_owed = gain * scan.weight > self.limits.owed_above_decrease
        verdict = replace(
            verdict,
            kind="should-split" if is_owed else verdict.kind,
            score=criterion.score_for(_NOTHING),
            best_score=criterion.score_for(gain),
            _best_cuts=self._cuts(visit, places),
        )
        return NodeJudgement(verdict, gain, scan.weight)

    def _vote(self, visit: Visit) -> NodeVerdict:
        sample, index, says, rows = self.sample, visit.node.index, visit.node.says, len(visit.rows)
        if says is None or not sample.classes:
            return NodeVerdict(index, "leaf", rows)
        tally = {c: w * sample.vote_factors[c] for c, w in sample.class_weights(visit.rows).items()}
        most = max(tally.values())
        winners = tuple(sample.classes[c] for c in sorted(tally) if tally[c] == most)
        is_wrong = tally.get(sample.class_numbers[says]) != most
        kind = vote_kind(is_wrong, len(winners))
        return NodeVerdict(index, kind, rows, says=says, winners=winners, is_vote_wrong=is_wrong)

    def _sweeps(self, visit: Visit, sums: RunningSums, weight: int) -> Iterator[Sweep]:
        """Each axis, with the cuts that the limits and the ties leave on it."""
        # With every weight 1, the sides' weights are the same on every axis.
        shared = self._sides(visit.rows) if weight == len(visit.rows) else None
        tied_axes = self.gaps.tied_axes
        for axis, order in enumerate(visit.orders):
            lefts, sizes = shared or self._sides(order)
            cuts = self.gaps.among(axis, order, sizes) if axis in tied_axes else sizes
            yield sums(order) if cuts else (), lefts, cuts

    def _sides(self, order: Order) -> tuple[list[int], range]:
        """The weight of the first 0, 1, 2, … rows, and the left sizes that the limits leave."""
        lefts = [0, *accumulate(gather(self.sample.weights, order))]
        rows, weight = self.limits.side_rows, self.limits.owed_side_weight
        start = max(rows, bisect_left(lefts, weight))
        return lefts, range(start, min(len(lefts) - rows, bisect_right(lefts, lefts[-1] - weight)))

    def _cuts(self, visit: Visit, places: list[Place]) -> tuple[RawCut, ...]:
        return tuple([self.walk.cut(visit, place) for place in places])


def vote_kind(is_wrong: bool, winners: int) -> VerdictKind:
    """The verdict on a leaf that is rightly a leaf."""
    return "wrong-vote" if is_wrong else "tied-vote" if winners > 1 else "leaf"
