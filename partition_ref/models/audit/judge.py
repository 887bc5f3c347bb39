"""Judges one node: whether its split is a best allowed cut, or whether it is rightly a leaf.

A cut is "allowed" if the parameters let the library make it, and "owed" if they require it. A
"fork" is an internal node.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from math import ceil, inf
from typing import Literal, TypeAlias

from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.audit.monotonic import Leeway
from partition_ref.models.audit.rounding import UNIT_ROUNDOFF, ErrorBounds
from partition_ref.models.audit.stopping import StoppingLimits
from partition_ref.models.audit.verdicts import NodeVerdict, VerdictKind
from partition_ref.models.audit.walk import Visit, Walk
from partition_ref.models.criteria.amounts import NOTHING, Amount
from partition_ref.models.criteria.cart import FriedmanMSE, Gini, ImpurityCriterion
from partition_ref.models.criteria.lanes import Lanes, RawCut
from partition_ref.models.criteria.node_scans import NodeScan, Sieve
from partition_ref.models.criteria.responses import Part
from partition_ref.models.imported import Leaf

Excuses: TypeAlias = Literal["nothing", "rounding", "precision"]
"""What a judge excuses. Each level includes those before it. "rounding" excuses rounding errors
that are too small to matter. "precision" excuses all that the error bounds allow, and also missed
cuts between values that the library treats as equal."""


class Judge:
    """Called with a `Visit`, it returns that node's verdict at one level of `Excuses`."""

    def __init__(self, walk: Walk, excuses: Excuses) -> None:
        self.walk, self.criterion = walk, walk.criterion
        tree, weights, whole = walk.tree, walk.sample.weights, walk.whole.weight
        self._splitter, self._precision = tree.splitter, tree.precision
        self.is_lenient, self._excuses_all = excuses != "nothing", excuses == "precision"
        self._pure_up_to = Fraction(tree.precision.impurity_tolerance if self.is_lenient else 0)
        # Friedman's improvement is not divided by the whole weight.
        scale = 1 / weights.unit if isinstance(self.criterion, FriedmanMSE) else Fraction(whole)
        self.limits = limits = StoppingLimits.of(tree.stopping, len(weights.counts), whole, scale)
        side, self._decrease = limits.side_weight, limits.decrease
        self._owed_side = self._owed_side_at_fork = ceil(side.owed)
        if self.is_lenient and walk.rounding:
            error = 2 * walk.root_error_bounds.weights
            side = side.widened(error + 2 * UNIT_ROUNDOFF, Fraction(error) * whole)
            self._owed_side_at_fork = ceil(side.owed) if error else self._owed_side
            self._decrease = self._decrease.widened(error + 4 * UNIT_ROUNDOFF)
        self._allowed_side = ceil(side.allowed)
        self._has_least_decrease = self._decrease.allowed > 0
        self._decrease_tolerance = Fraction(tree.precision.decrease_tolerance) * scale
        # The survey knows of no limit on the cuts but that on a side's rows.
        self._has_other_limits = bool(side.owed or self._excuses_all or walk.constraints)
        self.is_plain = not (self._has_other_limits or self._has_least_decrease)
        """Whether the only parameters that can forbid a cut are those on depth and on rows."""
        self._has_sieve = limits.side_rows > 1 or self._has_other_limits

    def __call__(self, visit: Visit) -> NodeVerdict:
        if not visit.part.rows:
            return NodeVerdict(visit.index, "unreached", 0)
        entry = self.walk.tree.entries[visit.index]
        return (
            self._leaf(visit, entry) if isinstance(entry, Leaf) else self._fork(visit, entry.axis)
        )

    def _fork(self, visit: Visit, axis: int) -> NodeVerdict:
        index, part, criterion = visit.index, visit.part, self.criterion
        rows, left, right = len(part.rows), visit.children[0].part, visit.children[1].part
        if not (left.rows and right.rows):
            return NodeVerdict(index, "empty-child", rows)
        kind: VerdictKind = "allowed"
        gain: Amount = NOTHING
        broken, is_pure = self._broken_parameter(visit, axis, left, right), part.is_pure()
        if not is_pure:
            gain = criterion.gain(part, left, right)
            broken = broken or (None if criterion.is_scored(left, right) else criterion.name)
        elif not self._may_seem_impure(visit):
            kind = "pure-split"
        is_searched = not (is_pure or self._splitter.is_random)
        cut, cuts, better_gain = self._own_and_best_cuts(visit, is_searched)
        best_gain = better_gain or gain
        if better_gain:
            kind = "allowed" if self._is_near(visit, gain, best_gain) else "not-best"
        elif is_searched:
            kind = self.kind_of_best(cuts)
        if not broken and self._has_least_decrease and not self._may_gain_enough(visit, best_gain):
            broken = "min_impurity_decrease"
        kind, score_for = "forbidden-split" if broken else kind, criterion.score_for
        if kind in ("pure-split", "allowed"):
            return NodeVerdict(index, kind, rows, score_for(gain), None, cut)
        return NodeVerdict(
            index, kind, rows, score_for(gain), score_for(best_gain), cut, cuts, broken
        )

    def kind_of_best(self, cuts: Sequence[RawCut]) -> VerdictKind:
        """The verdict on a split that is among these best cuts."""
        if self._splitter.max_features:
            return "best-on-axis"
        return "best" if len(cuts) == 1 else "tied-best"

    def _own_and_best_cuts(
        self, visit: Visit, is_searched: bool
    ) -> tuple[RawCut, tuple[RawCut, ...], Amount | None]:
        """A node's own cut, the best cuts, and their gain if its own is not among them."""
        survey = None if is_searched and self._has_other_limits else self.walk.survey
        if survey and (cut := survey.own_cuts[visit.index]):
            return cut, survey.best_cuts[visit.index] if is_searched else (cut,), None
        lanes, own, _, _ = self.walk.own_cut(visit)
        if not is_searched:
            (cut,) = lanes.cuts([own])
            return cut, (cut,), None
        # A third of a regression tree's splits have two rows, and all their cuts tie.
        is_pair = lanes.size == 2 and not self._has_sieve
        if is_pair and self.criterion.is_scored(visit.children[0].part, visit.children[1].part):
            cuts = tuple(lanes.cuts(best := lanes.in_gaps(range(0, len(lanes.rows), 2))))
            return cuts[best.index(own)], cuts, None
        scan = self.walk.scan(lanes)
        cuts = tuple(lanes.cuts(best := scan.best(self._sieve(visit, lanes), own)))
        if own in best:
            return cuts[best.index(own)], cuts, None
        return lanes.cuts([own])[0], cuts, scan.gain(best[0])

    def _broken_parameter(self, visit: Visit, axis: int, left: Part, right: Part) -> str | None:
        """The parameter that forbids an internal node's cut, whatever the cut gains."""
        if broken := self.limits.stopping_node(visit.depth, len(visit.part.rows)):
            return broken
        if len(left.rows) < self.limits.side_rows or len(right.rows) < self.limits.side_rows:
            return "min_samples_leaf"
        if left.weight < self._allowed_side or right.weight < self._allowed_side:
            return "min_weight_fraction_leaf"
        rules = self.walk.constraints
        if rules and not rules.allows(visit.bounds, axis, (left, right), self._leeway(visit)):
            return "monotonic_cst"
        return None

    def _leaf(self, visit: Visit, leaf: Leaf) -> NodeVerdict:
        verdict = self._vote(visit, leaf)
        if not (scan := self.search(visit)) or not (best := self.best_at_leaf(visit, scan)):
            return verdict
        gain = scan.gain(best[0])
        is_owed = self.is_owed(visit, gain) and (
            not self._may_miss_every_cut(visit) or self._seems_pure(visit)
        )
        return verdict._replace(
            kind="should-split" if is_owed else verdict.kind,
            raw_score=self.criterion.score_for(NOTHING),
            raw_best_score=self.criterion.score_for(gain),
            raw_best_cuts=tuple(scan.lanes.cuts(best)),
        )

    def search(self, visit: Visit) -> NodeScan | None:
        """A scan of a leaf's cuts, or None if purity or a stopping parameter makes it a leaf."""
        part = visit.part
        if part.is_pure() or self.limits.stopping_node(visit.depth, len(part.rows)):
            return None
        if self._pure_up_to:
            measure = self.criterion if isinstance(self.criterion, ImpurityCriterion) else Gini()
            bound = self._pure_up_to + Fraction(self._impurity_error(visit))
            if measure.impurity(part).number <= self.allowance(visit, bound, 1):
                return None
        return self.walk.scan(self.walk.lanes(visit, self.walk.axes))

    def best_at_leaf(self, visit: Visit, scan: NodeScan) -> list[int]:
        return scan.best(self._sieve(visit, scan.lanes))

    def choices(self, visit: Visit, scan: NodeScan) -> list[int]:
        """Every cut that this judge would accept here, or none if no cut has to be considered."""
        if not (best := self.best_at_leaf(visit, scan)):
            return []
        slack = self._shortfall(visit)
        least = scan.gain(best[0]).number - slack
        allowed = self._cuts(visit, scan.lanes, False, scan.rivals(best[0], slack))
        return [at for at in allowed if scan.is_scored(at) and scan.gain(at).number >= least]

    def is_owed(self, visit: Visit, gain: Amount) -> bool:
        """Whether a leaf must be split for this gain. Only regression allows for rounding."""
        decrease, limit = gain.number * visit.part.weight, self.limits.decrease
        if self.is_lenient and not self.criterion.has_classes:
            decrease, limit = decrease - self._decrease_error(visit), self._decrease
        return decrease > 0 and decrease >= limit.owed

    def _may_miss_every_cut(self, visit: Visit) -> bool:
        """Whether some draw of axes and thresholds would find no cut that is owed."""
        if self._splitter.tries_every_cut:
            return False
        drawn = self._splitter.max_features or len(self.walk.axes)
        fruitless, has_nonconstant_axis = 0, False
        for axis in self.walk.axes:
            lanes = self.walk.lanes(visit, [axis])
            cuts = lanes.in_gaps(range(len(lanes.rows)))
            if not cuts or not self._always_finds_a_split(visit, lanes, cuts):
                fruitless, has_nonconstant_axis = fruitless + 1, has_nonconstant_axis or bool(cuts)
            if has_nonconstant_axis and fruitless >= drawn:
                return True
        return False

    def _seems_pure(self, visit: Visit) -> bool:
        """Whether the library took the node for pure, and so drew no axis or threshold."""
        criterion, tolerance = self.criterion, self._precision.impurity_tolerance
        if not (tolerance and isinstance(criterion, ImpurityCriterion)):
            return False
        stored = self._stored_impurity(visit)
        return (criterion.impurity(visit.part).number if stored is None else stored) <= tolerance

    def _stored_impurity(self, visit: Visit) -> Exact | None:
        stored = self.walk.tree.stored
        return stored[visit.index].impurity if stored else None

    def _always_finds_a_split(self, visit: Visit, lanes: Lanes, cuts: list[int]) -> bool:
        """Whether the library finds a cut that is owed, if it draws this axis."""
        scan = self.walk.scan(lanes)
        if not self._splitter.is_random:
            cuts = self.best_at_leaf(visit, scan)[:1]
        elif self._sieve(visit, lanes)(cuts) != cuts or (lanes.sides and len(cuts) == 1):
            return False  # With one distinct value, the missing rows may be sent to its side.
        return bool(cuts) and all(
            scan.is_scored(cut) and self.is_owed(visit, scan.gain(cut)) for cut in cuts
        )

    def _vote(self, visit: Visit, leaf: Leaf) -> NodeVerdict:
        sample, part = self.walk.sample, visit.part
        if leaf.says is None or not sample.classes:
            return NodeVerdict(visit.index, "leaf", len(part.rows))
        tally = {c: w * sample.vote_factors.get(c, 1) for c, w in part.sums[0].items()}
        if (constraints := self.walk.constraints) and len(sample.classes[0]) == 2:
            weight = visit.bounds.clipped(constraints.prediction(part.rows)) * part.weight
            tally = {constraints.rising: weight, 1 - constraints.rising: part.weight - weight}
        most = max(tally.values())
        winners = tuple([sample.classes[0][c] for c in sorted(tally) if tally[c] == most])
        short = most - tally.get(sample.class_numbers[0][leaf.says], 0)
        if short and (leeway := self._leeway(visit)):
            doubt = min(2 * (leeway.error_bounds.values + visit.bounds.error), leeway.most)
            short = short > Fraction(doubt) * sum(tally.values())
        kind: VerdictKind = "wrong-vote" if short else "tied-vote" if winners[1:] else "leaf"
        return NodeVerdict(
            visit.index,
            kind,
            len(part.rows),
            says=leaf.says,
            winners=winners,
            is_vote_wrong=bool(short),
        )

    def _sieve(self, visit: Visit, lanes: Lanes) -> Sieve:
        return partial(self._cuts, visit, lanes, True) if self._has_sieve else lanes.in_gaps

    def _cuts(self, visit: Visit, lanes: Lanes, must: bool, positions: Sequence[int]) -> list[int]:
        """The cuts that the library may consider, or with `must`, those that it has to."""
        size, whole, rows = lanes.size, lanes.part.weight, self.limits.side_rows
        cuts = lanes.in_gaps([at for at in positions if rows <= at % size + 1 <= size - rows])
        owed = self._owed_side_at_fork if visit.children else self._owed_side
        if (weight := owed if must else self._allowed_side) > 1:
            cuts = [at for at in cuts if weight <= lanes.left_weight(at) <= whole - weight]
        if self._excuses_all:
            seen = zip(cuts, lanes.cuts(cuts), strict=True)
            cuts = [at for at, cut in seen if not self.has_collapsed(cut)]
        if constraints := self.walk.constraints:
            is_class_leaf = self.criterion.has_classes and not visit.children
            leeway = None if must and is_class_leaf else self._leeway(visit)
            cuts = list(constraints.kept(visit.bounds, lanes, cuts, leeway, must))
        return cuts

    def has_collapsed(self, cut: RawCut) -> bool:
        """Whether the library treats the two values on either side of a cut as equal."""
        held = self._precision.held
        return bool(held(cut[2]) <= self._precision.reach(held(cut[1])))

    def _losses(self, visit: Visit) -> ErrorBounds | None:
        return self.walk.error_bounds(visit) if self.is_lenient and self.walk.rounding else None

    def _leeway(self, visit: Visit) -> Leeway | None:
        if not (error_bounds := self._losses(visit)):
            return None
        return Leeway(
            error_bounds, inf if self._excuses_all else self.walk.harmless_in_value(visit)
        )

    def _impurity_error(self, visit: Visit) -> float:
        error_bounds, whole = visit.above
        return error_bounds.of_side(visit.part.weight, whole)

    def _is_near(self, visit: Visit, gain: Amount, best_gain: Amount) -> bool:
        return self.is_lenient and best_gain.number - gain.number <= self._shortfall(visit)

    def _shortfall(self, visit: Visit) -> Fraction:
        """By how much a cut may miss the best gain (Theorem 18.4)."""
        error_bounds = self._losses(visit)
        return self.allowance(visit, Fraction(error_bounds.shortfall if error_bounds else 0), 1)

    def _decrease_error(self, visit: Visit) -> Fraction:
        """A bound on the error in the node's weight times its gain (Theorem 18.5)."""
        return self.allowance(visit, ErrorBounds.of_decrease(*visit.above), visit.part.weight)

    def allowance(self, visit: Visit, bound: Fraction, weight: int) -> Fraction:
        """How much of `bound`, an error bound on `weight` times a gain, this judge excuses."""
        negligible = bound and not self._excuses_all and self.walk.yardstick.negligible(visit.large)
        return min(bound, negligible.gain * weight) if negligible else bound

    def _may_seem_impure(self, visit: Visit) -> bool:
        """Whether inexact sums may have given a pure node an impurity above the tolerance."""
        seen = self._stored_impurity(visit)
        seen = self._impurity_error(visit) if seen is None else seen
        return (
            self.is_lenient
            and bool(visit.above[0].sums)
            and seen > self._precision.impurity_tolerance
        )

    def _may_gain_enough(self, visit: Visit, gain: Amount) -> bool:
        """Whether a cut meets `min_impurity_decrease`, or may seem to."""
        decrease = gain.number * visit.part.weight
        if self.is_lenient:
            decrease += self._decrease_error(visit) + self._decrease_tolerance
        return decrease >= self._decrease.allowed
