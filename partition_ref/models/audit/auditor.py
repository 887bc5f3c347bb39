"""The audit of one tree: each node is judged exactly, then leniently to find a fault's cause."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from partition_ref.data.columns import Columns
from partition_ref.errors import InputError, shown
from partition_ref.exact.planning import Progress
from partition_ref.models.audit.judge import Excuses, Judge
from partition_ref.models.audit.leaf_budget import spare_leaves, within_budget
from partition_ref.models.audit.lost_precision import (
    with_blind_spots,
    with_light_rows,
    with_true_cost,
)
from partition_ref.models.audit.materiality import Negligible
from partition_ref.models.audit.pruning import pruned
from partition_ref.models.audit.report import Audit
from partition_ref.models.audit.rounding import UNIT_ROUNDOFF
from partition_ref.models.audit.routing import LibraryRouting
from partition_ref.models.audit.sample import TrainingSample, is_sum_of_children, other_weights
from partition_ref.models.audit.stored import LeafSteps, StoredNumbers
from partition_ref.models.audit.verdicts import SOUND, NodeVerdict, NumberVerdict, Verdicts
from partition_ref.models.audit.walk import Visit, Walk
from partition_ref.models.criteria.amounts import NOTHING
from partition_ref.models.criteria.cart import (
    CRITERIA,
    AbsoluteError,
    ImpurityCriterion,
    SquaredError,
)
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.imported import ImportedTree, Leaf, cannot_judge

if TYPE_CHECKING:
    from partition_ref.models.audit.plain_nodes import PlainNodes


def judged_criterion(tree: ImportedTree, criterion: str | None) -> Criterion:
    """The criterion to judge by. A tree that the audit cannot judge is refused here."""
    criterion = criterion or tree.criterion
    if criterion is None:
        raise InputError(f"the tree names no criterion: give one of {', '.join(CRITERIA)}")
    reasons = list(tree.cannot_judge)
    for name in dict.fromkeys([tree.criterion or criterion, criterion]):
        if name not in CRITERIA:
            reasons.append(f"the criterion {shown(name)}: it knows {', '.join(CRITERIA)}")
    if criterion in CRITERIA and not isinstance(CRITERIA[criterion], ImpurityCriterion):
        asked = {**vars(tree.stopping), "several outputs": len(tree.outputs) > 1}
        for what in ("min_impurity_decrease", "max_leaf_nodes", "ccp_alpha", "several outputs"):
            if asked[what]:
                reasons.append(f"{what} under the criterion {criterion}, which is not an impurity")
    numbers = tree.precision.numbers
    are_plain = all(x.is_cut and not x.band and x.numbers == numbers for x in tree.forks)
    if not (reasons or (are_plain and tree.factor == 1 and not tree.first_output)):
        reasons.append(
            "a split by categories, or with its own 'band' or 'numbers', "
            "or a tree with a 'factor' or a 'first_output'"
        )
    if tree.splitter.monotonic_cst and len(tree.outputs) > 1:
        reasons.append("monotonic_cst with several outputs")
    if reasons:
        raise cannot_judge(reasons)
    return CRITERIA[criterion]


def audit_tree(
    tree: ImportedTree,
    columns: Columns,
    sample: TrainingSample,
    criterion: Criterion,
    strict: bool,
    progress: Progress | None = None,
    leaf_steps: LeafSteps | None = None,
    first_stage: Negligible | None = None,
    estimator: Any = None,
) -> Audit:
    """Judge every node of one tree.

    `leaf_steps` is given for a stage of boosting, and `first_stage` for each stage after the first.
    `estimator` is the library's own tree, whose `apply` must send each row to the same leaf.
    """
    criterion = criterion.with_costs(sample.costs) if sample.costs else criterion
    walk = Walk(tree, columns, sample, criterion, first_stage)
    routing = None if estimator is None else LibraryRouting(estimator, columns)
    if walk.constraints and max(map(len, sample.classes), default=0) > 2:
        raise cannot_judge(["monotonic_cst with more than two classes"])
    # The stored numbers belong to the tree's own criterion, so no other can check them.
    is_own_criterion = tree.criterion in (None, criterion.name)
    numbers = StoredNumbers(walk, leaf_steps) if is_own_criterion else None

    judge = cache(lambda excuses: Judge(walk, excuses))
    are_nodes_coupled = spare_leaves(tree) <= 0 or tree.stopping.ccp_alpha
    plain = (
        None
        if are_nodes_coupled or leaf_steps
        else _plain_nodes(judge("nothing"), numbers, routing)
    )
    verdicts: Verdicts = dict(enumerate(plain.verdicts)) if plain else {}

    def visits() -> Iterator[Visit]:
        """Check each node's routing and numbers, and pass it on if it has no verdict yet."""
        cleared = len(tree.entries) - len(plain.doubtful) if plain else 0
        for done, visit in enumerate(plain.visits() if plain else walk, cleared + 1):
            if routing and isinstance(tree.entries[visit.index], Leaf):
                routing.check(visit.index, visit.part.rows)
            if numbers:
                numbers.judge(visit)
            if not verdicts.get(visit.index):
                yield visit
            if progress:
                progress(done, len(tree.entries))

    verdicts |= (_judged_as_a_whole if are_nodes_coupled else _judged_one_by_one)(judge, visits())
    if not tree.splitter.tries_every_cut or (
        tree.stopping.ccp_alpha and tree.stopping.max_leaf_nodes
    ):
        verdicts = with_blind_spots(judge("nothing"), judge("precision"), verdicts)
    findings = sorted(numbers.findings, key=lambda finding: finding.node) if numbers else []
    _check_weights(tree, sample, findings)
    result = Audit(
        criterion.name,
        tuple(map(verdicts.__getitem__, range(len(verdicts)))),
        tuple(findings),
        strict,
        tuple(_unjudged(tree, is_own_criterion, verdicts)),
        columns.names or tree.axis_names,
        tuple(column.numbers for column in columns.columns),
        routing.library if routing else None,
    )
    if isinstance(criterion, AbsoluteError) and any(tree.splitter.monotonic_cst):
        _check_medians(walk, result)
    return with_light_rows(walk, result)


def _plain_nodes(
    judge: Judge, numbers: StoredNumbers | None, routing: LibraryRouting | None
) -> "PlainNodes | None":
    """The nodes that arrays can clear all at once, or None if each must be visited.

    Only criteria of classes and squared error are cleared, since their gains and impurities follow
    from a node's totals.
    """
    survey, totals, criterion = judge.walk.survey, judge.walk.totals, judge.criterion
    if not (survey and totals and totals.sums and survey.sizes.all() and judge.is_plain):
        return None
    if not (criterion.has_classes or isinstance(criterion, SquaredError)):
        return None
    from partition_ref.models.audit.plain_nodes import PlainNodes

    return PlainNodes(judge, survey, totals, numbers, routing)


Judges = Callable[[Excuses], Judge]


def _judged_one_by_one(judge: Judges, visits: Iterator[Visit]) -> Verdicts:
    exact, verdicts = judge("nothing"), {}
    for visit in visits:
        if (verdict := exact(visit)).kind not in SOUND:
            verdict = _with_cause(verdict, exact, lambda excuses: judge(excuses)(visit))  # noqa: B023
            verdict = with_true_cost(exact, visit, verdict)
        verdicts[visit.index] = verdict
    return verdicts


def _judged_as_a_whole(judge: Judges, visits: Iterator[Visit]) -> Verdicts:
    """Under `max_leaf_nodes` or `ccp_alpha`, whether a node is right depends on the others."""
    exact = judge("nothing")
    again = cache(lambda excuses: _whole_tree(judge(excuses), iter(exact.walk)))
    verdicts = _whole_tree(exact, visits)
    for node, verdict in verdicts.items():
        if verdict.kind not in SOUND:
            verdicts[node] = _with_cause(verdict, exact, lambda excuses: again(excuses)[node])  # noqa: B023
    if any(verdict.cause == "rounding" for verdict in verdicts.values()):
        verdicts = {x.index: with_true_cost(exact, x, verdicts[x.index]) for x in exact.walk}
    return verdicts


def _whole_tree(judge: Judge, visits: Iterator[Visit]) -> Verdicts:
    walk, tree = judge.walk, judge.walk.tree
    verdicts, decreases, leaves = {}, {}, {}
    large = []
    for visit in visits:
        verdicts[visit.index] = verdict = judge(visit)
        if visit.large[-1] is visit.part:
            large.append(visit)
        gain = verdict.raw_score if visit.children else verdict.raw_best_score
        decreases[visit.index] = (gain or NOTHING).number * visit.part.weight
        if (
            not visit.children
            and tree.splitter.tries_every_cut
            and not tree.stopping.max_leaf_nodes
        ):
            leaves[visit.index] = visit
    slack = (
        2 * walk.root_error_bounds.of_decrease(walk.whole.weight)
        if judge.is_lenient
        else Fraction(0)
    )

    def excused(bound: Fraction) -> Fraction:
        return min(judge.allowance(visit, bound, visit.part.weight) for visit in large)

    if spare_leaves(tree) <= 0:
        verdicts = within_budget(tree, verdicts, decreases, excused(slack))
    if not tree.stopping.ccp_alpha:
        return verdicts
    if slack:  # The library adds up the impurities of a branch's leaves (Theorem 18.5).
        assert isinstance(judge.criterion, ImpurityCriterion)
        loss = Fraction(judge.criterion.impurity(walk.whole).estimate()) * walk.whole.weight
        slack += Fraction(8 * len(walk.whole.rows) * UNIT_ROUNDOFF) * loss
    return pruned(judge, verdicts, decreases, leaves, excused(slack))


def _with_cause(
    fault: NodeVerdict, judge: Judge, excusing: Callable[[Excuses], NodeVerdict]
) -> NodeVerdict:
    """The fault with its cause, found from the first level of excuses at which it disappears."""
    if (lenient := excusing("rounding")).kind in SOUND:
        return fault._replace(cause="rounding")
    if lenient.kind != fault.kind:  # Rounding explains the first fault, which hid this one.
        fault = lenient
    if excusing("precision").kind not in SOUND:
        return fault._replace(cause="search")
    collapsed = tuple(filter(judge.has_collapsed, fault.raw_best_cuts))
    return fault._replace(cause="precision", raw_collapsed=collapsed)


def _check_medians(walk: Walk, result: Audit) -> None:
    """Refuse a tree whose faults may all come from a median that rounding chose.

    Another median moves the monotonic bounds below it by far more than any rounding error.
    """
    bounded = {"not-best", "forbidden-split", "should-split", "over-pruned", "wrong-value"}
    kinds = {fault.kind for fault in result.faults if fault.cause == "search"}
    if walk.root_error_bounds.weights and kinds and kinds <= bounded:
        raise cannot_judge(
            ["monotonic_cst under absolute_error, where rounded sums of weights choose the medians"]
        )


def _check_weights(
    tree: ImportedTree, sample: TrainingSample, findings: list[NumberVerdict]
) -> None:
    """Refuse the given weights if the stored ones contradict them but are consistent themselves."""
    faults = [finding for finding in findings if finding.cause == "search"]
    kinds = {fault.kind for fault in faults}
    if "wrong-weight" not in kinds or "wrong-count" in kinds:
        return
    is_root_wrong = any(fault.node == 0 and fault.kind != "wrong-weight" for fault in faults)
    has_weights = sample.weights.are_given or not sample.responses.is_unweighted
    if has_weights and not (sample.is_rescaled or is_root_wrong):
        return  # The root confirms the weights, so the tree has sent rows the wrong way.
    rows = len(sample.weights.counts)
    if all(is_sum_of_children(tree, node, "weight", rows) for node in range(len(tree.entries))):
        raise other_weights(sample.weights)


def _unjudged(tree: ImportedTree, is_own_criterion: bool, verdicts: Verdicts) -> Iterator[str]:
    splitter, stopping = tree.splitter, tree.stopping
    if splitter.is_random:
        yield "which cut a node takes, since the splitter is random"
    elif splitter.max_features:
        yield "which axis a node cuts, since max_features draws them"
    least_share = stopping.min_samples_fraction_leaf or stopping.min_weight_fraction_leaf
    limits = stopping.min_samples_leaf > 1, least_share, stopping.min_impurity_decrease
    is_pruned = stopping.ccp_alpha or spare_leaves(tree) <= 0
    leaves = (x for x in verdicts.values() if x.kind in ("leaf", "tied-vote"))
    if not splitter.tries_every_cut and any((*limits, *splitter.monotonic_cst)):
        yield "whether a leaf's draw had a cut that the parameters allow"
    elif not (splitter.tries_every_cut or is_pruned) and any(x.best_score for x in leaves):
        yield "whether a leaf's draw had a cut that gains anything"
    if stopping.ccp_alpha and (stopping.max_leaf_nodes or not splitter.tries_every_cut):
        yield "whether a leaf should have been split or spared by ccp_alpha"
    elif spare_leaves(tree) <= 0 and not splitter.tries_every_cut:
        yield "which leaves max_leaf_nodes left unsplit"
    if tree.stored and not is_own_criterion:
        yield f"the stored numbers, which were computed by {tree.criterion}"
