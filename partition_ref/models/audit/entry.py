"""The public `audit`, which dispatches on the kind of model."""

from typing import Any

from partition_ref.data.columns import Numbers, Rows
from partition_ref.data.containers import is_sparse
from partition_ref.data.labels import Weights, read_outputs
from partition_ref.errors import InputError
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.planning import Progress
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.rules.verifier import Verification, verify
from partition_ref.models.audit.auditor import audit_tree, judged_criterion
from partition_ref.models.audit.ensembles import audit_ensemble, is_ensemble, refuse_categories
from partition_ref.models.audit.report import Audit, EnsembleAudit
from partition_ref.models.audit.sample import RowWeights, dense, read_features, read_sample
from partition_ref.models.readers.sources import any_tree


@collector_paused()
def audit(
    tree: Any,
    X: Rows,
    y: Any,
    sample_weight: Weights = None,
    *,
    strict: bool = False,
    criterion: str | None = None,
    numbers: Numbers | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Audit | EnsembleAudit | Verification:
    """Judge each node of a tree on the sample that it was fitted on, in exact arithmetic.

    `tree` is whatever `import_tree` takes, or a forest, bagging or gradient boosting of
    scikit-learn, whose trees are shared among `workers` processes. One of our own trees goes to
    `verify` instead. With `strict`, what the library's rounding explains is a fault too.
    `criterion` stands in for the tree's own, and `numbers` first rounds the data to floats.

    >>> from partition_ref import audit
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
    if is_ensemble(tree):
        return audit_ensemble(
            tree, X, y, sample_weight, criterion, numbers, strict, workers, progress
        )
    refuse_categories(tree)
    estimator, tree = tree if hasattr(tree, "tree_") else None, any_tree(tree)
    X = dense(X) if estimator or is_sparse(X) else X
    if isinstance(tree, Tree):
        if sample_weight is not None or criterion is not None:
            raise InputError("a tree from fit is checked by its rule: give no weights or criterion")
        return verify(tree, X, y, numbers=numbers, progress=progress)
    judged, columns = judged_criterion(tree, criterion), read_features(tree, X, numbers)
    weights = RowWeights.of(sample_weight, len(columns), numbers)
    try:
        sample = read_sample(tree, read_outputs(y, len(columns)), weights, judged, numbers)
        return audit_tree(tree, columns, sample, judged, strict, progress, estimator=estimator)
    except InputError as error:
        if error.code != "other-sample" or estimator is None:
            raise
        advice = "If it is a member of a forest, audit the whole forest"
        raise InputError(f"{error}. {advice}", error.code) from None
