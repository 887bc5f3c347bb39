"""Finds lost precision that a node's own verdict would miss, or would blame on the search."""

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

_NOISE = Fraction(1, 10**11)  # Values that agree to this share of their size are meant to be equal.
_NEAR_TIE = Fraction(1001, 1000)
# These faults depend on a node's own sums or on none, so a very light row cannot cause them.
_NOT_FROM_LIGHT_ROWS = (
    *("wrong-value", "wrong-weight", "wrong-count"),
    *("nan-threshold", "empty-child", "forbidden-split"),
)


def with_true_cost(exact: Judge, visit: Visit, verdict: NodeVerdict) -> NodeVerdict:
    """Change the cause from "rounding" to "precision" if the missed gain matters."""
    if verdict.cause != "rounding" or not (limit := exact.walk.yardstick.negligible(visit.large)):
        return verdict
    if verdict.kind == "not-best":
        matters = verdict.shortfall is not None and verdict.shortfall > limit.gain
    else:  # A tree that has reached `max_leaf_nodes` has lost only a near tie for its last leaf.
        matters = (
            verdict.kind in ("should-split", "over-pruned")
            and spare_leaves(exact.walk.tree) > 0
            and _branch_gains_more_than(exact, visit, limit.gain * visit.part.weight)
        )
    return verdict._replace(cause="precision") if matters else verdict


def _branch_gains_more_than(exact: Judge, leaf: Visit, limit: Fraction) -> bool:
    """Whether a greedy branch grown from a leaf lowers the loss by over `limit`, net of pruning."""
    criterion, limits = exact.criterion, exact.limits
    if not isinstance(criterion, ImpurityCriterion):
        return False
    if criterion.impurity(leaf.part).number * leaf.part.weight <= limit:
        return False
    profit: Score = Fraction(0)
    for visit in (waiting := [leaf]):
        if not (scan := exact.search(visit)) or not (best := exact.best_at_leaf(visit, scan)):
            continue
        # The library may fairly skip a cut that only just meets `min_impurity_decrease`.
        decrease = scan.gain(best[0]).number * visit.part.weight
        if limits.decrease.owed and decrease <= limits.decrease.owed * _NEAR_TIE:
            continue
        if (profit := profit + decrease - limits.leaf_cost.owed) > limit:
            return True
        axis = scan.lanes.axes[best[0] // scan.lanes.size]
        waiting += exact.walk.children(visit, axis, *scan.lanes.divided(best[0]))
    return False


def with_blind_spots(exact: Judge, lenient: Judge, verdicts: Verdicts) -> Verdicts:
    """Report large nodes whose best cut lies between values that the library treats as equal.

    Random draws and pruning excuse a missed cut, but not one that the library could never make.
    """
    walk, verdicts = exact.walk, dict(verdicts)
    for visit in list(walk) if walk.has_blurred_axis() else ():
        is_owed = visit.children or not visit.index or spare_leaves(walk.tree) > 0
        verdict = verdicts[visit.index]
        if is_owed and visit.large[-1] is visit.part and verdict.cause in (None, "rounding"):
            verdicts[visit.index] = _with_invisible_cut(exact, lenient, visit, verdict)
    return verdicts


def _with_invisible_cut(
    exact: Judge, lenient: Judge, visit: Visit, verdict: NodeVerdict
) -> NodeVerdict:
    """The verdict, made a fault if every cut that the library sees gains under half the best."""
    if not (scan := exact.search(visit)) or not (best := exact.best_at_leaf(visit, scan)):
        return verdict
    cuts, gain = tuple(scan.lanes.cuts(best)), scan.gain(best[0])
    if not (all(map(exact.has_collapsed, cuts)) and exact.is_owed(visit, gain)):
        return verdict
    if _differ_only_by_noise(exact, visit, cuts[0]):
        return verdict
    seen = lenient.best_at_leaf(visit, scan)
    negligible = exact.walk.yardstick.negligible(visit.large)
    if (
        (seen and 2 * scan.gain(seen[0]).number >= gain.number)
        or (negligible and gain.number <= negligible.gain)
        or (decrease := gain.number * visit.part.weight) <= exact.limits.leaf_cost.owed
        or _random_splitter_can_cut(exact, visit, cuts[0], decrease)
    ):
        return verdict
    return verdict._replace(
        kind="not-best" if visit.children else "should-split",
        raw_best_score=exact.criterion.score_for(gain),
        raw_best_cuts=cuts,
        cause="precision",
        raw_collapsed=cuts,
    )


def _random_splitter_can_cut(exact: Judge, visit: Visit, cut: RawCut, decrease: Score) -> bool:
    """Whether a random splitter can cut between these close values after all.

    It applies its tolerance to a node's whole range, not to a gap, so it fails only in descendants
    whose range is that narrow. Together these must have missed under a tenth of the cut's
    `decrease`.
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


def _differ_only_by_noise(exact: Judge, visit: Visit, cut: RawCut) -> bool:
    """Whether the values that the library merges at a cut differ only as 0.3 and 0.1 + 0.2 do."""
    axis, low, high, side = cut
    levels = exact.walk.levels[axis]
    values = set(gather(levels, visit.part.rows)) - {MISSING}
    merged = [x for x in values if exact.has_collapsed((axis, min(x, low), max(x, low), side))]
    size = max(abs(low), abs(high), median_low(abs(x) for x in levels if x is not MISSING))
    return Fraction(max(merged)) - Fraction(min(merged)) <= _NOISE * Fraction(size)


def with_light_rows(walk: Walk, result: Audit) -> Audit:
    """Change the cause to "precision" where a row is light enough to vanish in the sums."""
    faults = [
        x for x in result.findings if x.cause == "search" and x.kind not in _NOT_FROM_LIGHT_ROWS
    ]
    if not (faults and (walk.root_error_bounds.weights or walk.root_error_bounds.values)):
        return result
    light: set[int] = set()
    for visit in walk:  # The library computes a child's impurity from its parent's sums.
        if walk.has_light_rows(visit):
            light |= {visit.index, *(child.index for child in visit.children)}
    lost = {id(x) for x in faults if x.node in light}
    return replace(
        result,
        nodes=tuple(x._replace(cause="precision") if id(x) in lost else x for x in result.nodes),
        stored=tuple(x._replace(cause="precision") if id(x) in lost else x for x in result.stored),
    )
