"""Lost precision that the verdict on each node alone would miss, or would take for a bug."""

from dataclasses import replace
from fractions import Fraction
from statistics import median_low

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.audit.judge import Judge
from partition_ref.models.audit.leaf_budget import spare_leaves
from partition_ref.models.audit.report import Audit
from partition_ref.models.audit.verdicts import NodeVerdict, Verdicts
from partition_ref.models.audit.walk import Visit, Walk
from partition_ref.models.criteria.amounts import Score
from partition_ref.models.criteria.cart import ImpurityCriterion
from partition_ref.models.criteria.lanes import MISSING, RawCut

_NOISE = Fraction(1, 10**11)
_JUST_OVER = Fraction(1001, 1000)
# A node works these out from its own rows, or without sums, so a light row cannot spoil them.
_NOT_OF_SIDES = (
    *("wrong-value", "wrong-weight", "wrong-count"),
    *("nan-threshold", "empty-child", "forbidden-split"),
)


def with_true_cost(exact: Judge, visit: Visit, verdict: NodeVerdict) -> NodeVerdict:
    """Rounding may explain why a cut was missed, but it does not excuse a loss that matters."""
    if verdict.cause != "rounding" or not (most := exact.walk.yardstick.negligible(visit.large)):
        return verdict
    if verdict.kind == "not-best":
        matters = verdict.shortfall is not None and verdict.shortfall > most.gain
    else:  # With its leaves spent, a tree has lost no more than a near tie for the last of them.
        matters = (
            verdict.kind in ("should-split", "over-pruned")
            and spare_leaves(exact.walk.tree) > 0
            and _branch_earns(exact, visit, most.gain * visit.part.weight)
        )
    return verdict._replace(cause="precision") if matters else verdict


def _branch_earns(exact: Judge, leaf: Visit, most: Fraction) -> bool:
    """Whether the greedy branch below a leaf lowers the loss by more than this, net of pruning."""
    criterion, limits = exact.criterion, exact.limits
    if not isinstance(criterion, ImpurityCriterion):
        return False
    if criterion.impurity(leaf.part).number * leaf.part.weight <= most:
        return False
    profit: Score = Fraction(0)
    for visit in (waiting := [leaf]):
        if not (scan := exact.search(visit)) or not (best := exact.best_at_leaf(visit, scan)):
            continue
        # A cut that only just meets `min_impurity_decrease` is as well left out.
        decrease = scan.gain(best[0]).number * visit.part.weight
        if limits.decrease.owed and decrease <= limits.decrease.owed * _JUST_OVER:
            continue
        if (profit := profit + decrease - limits.leaf_cost.owed) > most:
            return True
        axis = scan.lanes.axes[best[0] // scan.lanes.size]
        waiting += exact.walk.children(visit, axis, *scan.lanes.divided(best[0]))
    return False


def with_blind_spots(exact: Judge, as_seen: Judge, verdicts: Verdicts) -> Verdicts:
    """Draws or pruning excuse a missed cut, but not one that the library could never have made."""
    walk, verdicts = exact.walk, dict(verdicts)
    for visit in list(walk) if walk.has_blurred_axis() else ():
        is_owed = visit.children or not visit.index or spare_leaves(walk.tree) > 0
        verdict = verdicts[visit.index]
        if is_owed and visit.large[-1] is visit.part and verdict.cause in (None, "rounding"):
            verdicts[visit.index] = _judged_for_blindness(exact, as_seen, visit, verdict)
    return verdicts


def _judged_for_blindness(
    exact: Judge, as_seen: Judge, visit: Visit, verdict: NodeVerdict
) -> NodeVerdict:
    """A fault if the cuts that the library can see gain under half as much as the best."""
    if not (scan := exact.search(visit)) or not (best := exact.best_at_leaf(visit, scan)):
        return verdict
    cuts, gain = tuple(scan.lanes.cuts(best)), scan.gain(best[0])
    if not (all(map(exact.has_collapsed, cuts)) and exact.is_owed(visit, gain)):
        return verdict
    if _are_meant_to_be_equal(exact, visit, cuts[0]):
        return verdict
    seen, negligible = (
        as_seen.best_at_leaf(visit, scan),
        exact.walk.yardstick.negligible(visit.large),
    )
    if (
        (seen and 2 * scan.gain(seen[0]).number >= gain.number)
        or (negligible and gain.number <= negligible.gain)
        or (decrease := gain.number * visit.part.weight) <= exact.limits.leaf_cost.owed
        or _may_be_drawn(exact, visit, cuts[0], decrease)
    ):
        return verdict
    return verdict._replace(
        kind="not-best" if visit.children else "should-split",
        raw_best_score=exact.criterion.score_for(gain),
        raw_best_cuts=cuts,
        cause="precision",
        raw_collapsed=cuts,
    )


def _may_be_drawn(exact: Judge, visit: Visit, cut: RawCut, decrease: Score) -> bool:
    """A random splitter applies its tolerance to a node's whole range, and not to a gap.

    So it is blind only in the nodes further down whose range is that narrow. They must not have
    lost a tenth of the cut's `decrease`.
    """
    (axis, low, high, side), walk = cut, exact.walk
    held = walk.tree.precision.held
    if not walk.tree.splitter.is_random or held(low) == held(high):
        return False
    lost: Score = Fraction(0)
    for node in (waiting := [visit]):
        values = set(gather(walk.levels[axis], node.part.rows)) - {MISSING}
        if len(values) < 2 or node.part.is_pure():
            continue
        if not exact.has_collapsed((axis, min(values), max(values), side)):
            waiting += node.children
        elif best := exact.best_at_leaf(node, scan := walk.scan(walk.lanes(node, [axis]))):
            lost += scan.gain(best[0]).number * node.part.weight
    return 10 * lost < decrease


def _are_meant_to_be_equal(exact: Judge, visit: Visit, cut: RawCut) -> bool:
    """Whether all the values that collapse at a cut differ only as 0.3 and 0.1 + 0.2 do."""
    axis, low, high, side = cut
    levels = exact.walk.levels[axis]
    values = set(gather(levels, visit.part.rows)) - {MISSING}
    merged = [x for x in values if exact.has_collapsed((axis, min(x, low), max(x, low), side))]
    size = max(abs(low), abs(high), median_low(abs(x) for x in levels if x is not MISSING))
    return Fraction(max(merged)) - Fraction(min(merged)) <= _NOISE * Fraction(size)


def with_light_rows(walk: Walk, result: Audit) -> Audit:
    """Where the library's sums can lose a row's weight altogether, a fault is of precision."""
    faults = [x for x in result.findings if x.cause == "search" and x.kind not in _NOT_OF_SIDES]
    if not (faults and (walk.root_losses.weights or walk.root_losses.values)):
        return result
    light: set[int] = set()
    for visit in walk:  # A node's numbers are worked out while it is a side of its parent.
        if walk.has_light_rows(visit):
            light |= {visit.index, *(child.index for child in visit.children)}
    lost = {id(x) for x in faults if x.node in light}
    return replace(
        result,
        nodes=tuple(x._replace(cause="precision") if id(x) in lost else x for x in result.nodes),
        stored=tuple(x._replace(cause="precision") if id(x) in lost else x for x in result.stored),
    )
