"""Judge every node on the data as given, and each fault again as the library sees the data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from partition_ref.audits.judge import Judge, NodeJudgement
from partition_ref.audits.leaf_budget import is_spent, within_budget
from partition_ref.audits.report import Audit, NodeVerdict
from partition_ref.audits.sample import read_features, read_sample
from partition_ref.audits.walk import Gaps, Walk
from partition_ref.criteria.criterion import CRITERIA, Criterion, TwoClassCriterion
from partition_ref.criteria.scores import Gap
from partition_ref.errors import InputError, shown
from partition_ref.exact.planning import Progress
from partition_ref.models.imported import ImportedTree, cannot_judge
from partition_ref.models.sources import any_tree
from partition_ref.rules.tree import Tree
from partition_ref.rules.verifier import Verification, verify
from partition_ref.samples.columns import Column, Numbers, Rows, read_columns
from partition_ref.samples.containers import read_vector
from partition_ref.samples.labels import Weights


def audit(
    tree: Any,
    X: Rows,
    y: Any,
    sample_weight: Weights = None,
    *,
    criterion: str | None = None,
    numbers: Numbers | None = None,
    progress: Progress | None = None,
) -> Audit | Verification:
    """Judge each node of a tree on the sample that it was fitted on, in exact arithmetic.

    `tree` is whatever `import_tree` takes. One of our own trees goes to `verify` instead.
    `criterion` stands in for the tree's own, and `numbers` first rounds the data to floats.

    >>> fork = {"axis": 0, "relation": "<=", "threshold": 1, "left": 1, "right": 2}
    >>> stump = {
    ...     "format": "partition-ref-imported-tree", "version": 1, "features": 1,
    ...     "numbers": "exact", "criterion": "gini", "stopping": {"max_depth": 1},
    ...     "nodes": [fork, {"says": "a"}, {"says": "b"}],
    ... }
    >>> X = [[1], [2], [3], [4]]
    >>> audit(stump, X, "abbb").ok
    True
    >>> fault = audit(stump, X, "aabb").faults[0]
    >>> fault.node, fault.kind, fault.shortfall
    (0, 'not-best', Fraction(1, 3))
    """
    tree = any_tree(tree)
    if isinstance(tree, Tree):
        if sample_weight is not None or criterion is not None:
            raise InputError("a tree from fit is held to its rule: give no weights or criterion")
        return verify(tree, X, y, numbers=numbers, progress=progress)
    judges = _Judges(tree, X, y, sample_weight, judged_criterion(tree, criterion), numbers)
    given: dict[int, NodeJudgement] = {}
    seen: dict[int, NodeJudgement] = {}
    has_spent = is_spent(tree)
    for visit in judges.walk:
        given[visit.node.index] = judged = judges.as_given(visit)
        if has_spent or judged.verdict.is_fault:
            seen[visit.node.index] = judges.as_seen(visit)
        if progress:
            progress(len(given), len(tree.nodes))
    on_given, on_seen = (
        within_budget(tree, found) if has_spent else {i: f.verdict for i, f in found.items()}
        for found in (given, seen)
    )
    verdicts = (
        judges.explained(verdict, on_seen[node]) if verdict.is_fault else verdict
        for node, verdict in sorted(on_given.items())
    )
    columns = judges.columns
    return Audit(
        judges.as_given.criterion.name,
        tuple(verdicts),
        columns.names or tree.axis_names,
        tuple(column.numbers for column in columns.columns),
    )


def judged_criterion(tree: ImportedTree, criterion: str | None) -> Criterion:
    """The criterion to judge by, unless something about the tree has to be refused."""
    criterion = criterion or tree.criterion
    if criterion is None:
        raise InputError(f"the tree names no criterion: give one of {', '.join(CRITERIA)}")
    reasons = list(tree.cannot_judge)
    for name in dict.fromkeys([tree.criterion or criterion, criterion]):
        if name not in CRITERIA:
            reasons.append(f"the criterion {shown(name)}: it knows {', '.join(CRITERIA)}")
    if isinstance(CRITERIA.get(criterion), TwoClassCriterion):
        for parameter in ("min_impurity_decrease", "max_leaf_nodes"):
            if getattr(tree.stopping, parameter):
                reasons.append(f"{parameter} under the criterion {criterion}, which is no impurity")
    if reasons:
        raise cannot_judge(reasons)
    return CRITERIA[criterion]


class _Judges:
    """One judge of the data as given, and if needed, one of the data as the library sees it."""

    def __init__(
        self,
        tree: ImportedTree,
        X: Rows,
        y: Any,
        sample_weight: Weights,
        criterion: Criterion,
        numbers: Numbers | None,
    ) -> None:
        self._tree, self._precision = tree, tree.precision
        self.columns = read_features(tree, X, numbers)
        # Both judges read these, and an iterator can be read only once.
        self._y = y if isinstance(y, str) else read_vector(y, "y")
        self._weights = (
            None if sample_weight is None else read_vector(sample_weight, "sample_weight")
        )
        rounds = numbers not in (None, "exact")
        sample = read_sample(tree, len(self.columns), self._y, self._weights, criterion, rounds)
        self.walk = Walk(tree, self.columns, sample.weights)
        gaps = Gaps(self.walk, self.walk.values, self.walk.values)
        self.as_given = Judge(tree.stopping, sample.costed(criterion), sample, self.walk, gaps)

    @cached_property
    def as_seen(self) -> Judge:
        precision, judge = self._precision, self.as_given
        held: Sequence[Sequence[Any]] = [
            column.values for column in read_columns(self.columns, precision.numbers).columns
        ]
        gaps = Gaps(self.walk, held, [list(map(precision.reach, values)) for values in held])
        if precision.numbers != "exact":
            rows = len(self.columns)
            sample = read_sample(self._tree, rows, self._y, self._weights, judge.criterion, True)
            judge = replace(judge, sample=sample, criterion=sample.costed(judge.criterion))
        return replace(judge, gaps=gaps, impurity_tolerance=precision.impurity_tolerance)

    def explained(self, fault: NodeVerdict, as_seen: NodeVerdict) -> NodeVerdict:
        if as_seen.is_fault:
            return replace(fault, cause="search")
        collapsed = filter(self._has_collapsed, fault.others)
        return replace(fault, cause="precision", collapsed=tuple(collapsed))

    def _has_collapsed(self, gap: Gap) -> bool:
        held: Sequence[Any] = Column(gap[1:]).read_as(self._precision.numbers, "X").values
        return bool(held[1] <= self._precision.reach(held[0]))
