"""Lost precision that the verdict on each node alone would miss, or would take for a bug."""

from dataclasses import replace

from partition_ref.audits.judge import Judge
from partition_ref.audits.leaf_budget import spare_leaves
from partition_ref.audits.pruning import Regrowth
from partition_ref.audits.report import Audit
from partition_ref.audits.verdicts import SOUND, NodeVerdict, Verdicts
from partition_ref.audits.walk import Visit, Walk
from partition_ref.criteria.cart import ImpurityCriterion

# A node works these out from its own rows, or without sums, so a light row cannot spoil them.
_NOT_OF_SIDES = (
    *("wrong-value", "wrong-weight", "wrong-count"),
    *("nan-threshold", "empty-child", "forbidden-split"),
)


def with_lost_branch(exact: Judge, visit: Visit, verdict: NodeVerdict) -> NodeVerdict:
    """Rounding may excuse a missed cut that gains little, but not the splits that lay beyond it."""
    if verdict.cause != "rounding" or verdict.kind not in ("should-split", "over-pruned"):
        return verdict
    negligible, limits = exact.walk.yardstick.negligible(visit.large), exact.limits
    # At a limit on the decrease or the leaves, the cut is a near tie, and either side is as good.
    is_at_limit = limits.decrease.owed or spare_leaves(exact.walk.tree) <= 0
    if is_at_limit or not (negligible and isinstance(exact.criterion, ImpurityCriterion)):
        return verdict
    cost = limits.leaf_cost.owed + negligible.gain * visit.part.weight
    is_lost = Regrowth(exact, cost).below(visit).splits
    return verdict._replace(cause="precision") if is_lost else verdict


def with_blind_spots(exact: Judge, as_seen: Judge, verdicts: Verdicts) -> Verdicts:
    """Draws or pruning excuse a missed cut, but not one that the library could never have made.

    The root is searched on every axis, and so is each leaf whose best cuts have collapsed.
    """
    suspects = {0} | {
        node
        for node, verdict in verdicts.items()
        if not verdict.raw_cut and any(map(exact.has_collapsed, verdict.raw_best_cuts))
    }
    suspects = {node for node in suspects if verdicts[node].kind in SOUND}
    verdicts, visits = dict(verdicts), iter(exact.walk)
    while suspects:
        if (visit := next(visits)).index in suspects:
            suspects.remove(visit.index)
            verdicts[visit.index] = _judged_for_blindness(
                exact, as_seen, visit, verdicts[visit.index]
            )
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
    seen, negligible = (
        as_seen.best_at_leaf(visit, scan),
        exact.walk.yardstick.negligible(visit.large),
    )
    if (
        (seen and 2 * scan.gain(seen[0]).number >= gain.number)
        or (negligible and gain.number <= negligible.gain)
        or gain.number * visit.part.weight <= exact.limits.leaf_cost.owed
    ):
        return verdict
    return verdict._replace(
        kind="not-best" if visit.children else "should-split",
        raw_best_score=exact.criterion.score_for(gain),
        raw_best_cuts=cuts,
        cause="precision",
        raw_collapsed=cuts,
    )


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
