"""For a library's test suite: assert that a tree is optimal, or fail with a small input."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from partition_ref.audits.auditor import audit
from partition_ref.audits.report import Audit
from partition_ref.audits.sample import read_features
from partition_ref.audits.shrinking import Case, shrunk
from partition_ref.audits.walk import Walk
from partition_ref.errors import InputError
from partition_ref.models.imported import ImportedTree
from partition_ref.models.sources import any_tree
from partition_ref.samples.columns import Rows, read_columns
from partition_ref.samples.labels import Weights


def assert_optimal(
    tree: Any, X: Rows, y: Any, sample_weight: Weights = None, *, criterion: str | None = None
) -> None:
    """Fail if `audit` finds a fault. `tree` may also be an unfitted estimator, or `fit(X, y)`.

    Where the tree can be grown again, the sample is shrunk while that kind of fault remains.
    Otherwise the message has the rows of the smallest faulty node.
    """
    __tracebackhide__ = True
    is_fitted = hasattr(tree, "tree_") or not (callable(tree) or hasattr(tree, "fit"))
    model = any_tree(tree) if is_fitted else None
    X = read_features(model, X, None) if isinstance(model, ImportedTree) else read_columns(X)
    case = Case.of(X, y, sample_weight)
    model = model or any_tree(case.fitted(fitting_function(tree)))
    result: Any = audit(model, X, case.y, case.sample_weight, criterion=criterion)
    if result.ok:
        return

    def audited(trial: Case) -> Any:
        regrown = trial.fitted(fitting_function(tree))
        return audit(regrown, trial.X, trial.y, trial.sample_weight, criterion=criterion)

    def fails_alike(trial: Case) -> bool:
        return bool(_kinds(result) & _kinds(audited(trial)))

    can_regrow = not is_fitted
    if is_fitted and hasattr(tree, "fit"):
        with suppress(InputError):
            can_regrow = fails_alike(case)
    if can_regrow:
        case = shrunk(case, fails_alike)
        raise AssertionError(f"the tree is not optimal on\n{case.source()}\n{audited(case)}")
    if not isinstance(model, ImportedTree):
        raise AssertionError(f"the tree does not follow its rule\n{result}")
    node = min(result.faults, key=lambda fault: fault.rows).node
    walk = Walk(model, X, [1] * len(case.X))
    rows = sorted(next(visit.rows for visit in walk if visit.node.index == node))
    raise AssertionError(
        f"the tree is not optimal. These rows reach node {node}:\n"
        f"{case.with_rows(rows).source()}\n{result.describe(node)}\n{result.summary}"
    )


def fitting_function(fit: Any) -> Callable[..., Any]:
    """A function as it is. For an estimator, one that fits a fresh copy each time."""
    if hasattr(fit, "fit"):
        return lambda X, y, **weights: deepcopy(fit).fit(X, y, **weights)
    function: Callable[..., Any] = fit
    return function


def _kinds(result: Any) -> set[object]:
    if isinstance(result, Audit):
        return {(fault.kind, fault.cause) for fault in result.faults}
    return {fault.check for fault in result.faults}
