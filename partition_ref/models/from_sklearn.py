"""A fitted scikit-learn tree, read from its public arrays and parameters."""

import math
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from numbers import Integral
from typing import Any

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.models.imported import (
    Fork,
    ImportedTree,
    Leaf,
    Stopping,
    cannot_judge,
    linked_nodes,
)
from partition_ref.models.precision import Precision
from partition_ref.samples.columns import nearest_single
from partition_ref.trees.split import Exact


def from_sklearn(estimator: Any) -> ImportedTree:
    """Any single-output tree is imported, even one that the audit then refuses."""
    _check_is_one_tree(estimator)
    classes = tuple(estimator.classes_.tolist()) if hasattr(estimator, "classes_") else ()
    names = getattr(estimator, "feature_names_in_", None)
    criterion = estimator.criterion
    if not isinstance(criterion, str):
        criterion = type(criterion).__name__
    precision = Precision("float32", _feature_tolerance(), sys.float_info.epsilon)
    return ImportedTree(
        nodes=linked_nodes(list(_nodes(estimator.tree_, classes)), precision),
        dimension=int(estimator.tree_.n_features),
        names=None if names is None else tuple(names.tolist()),
        # Friedman's improvement is a constant multiple of the fall in the sum of squares.
        criterion="squared_error" if criterion == "friedman_mse" else criterion,
        precision=precision,
        stopping=_stopping(estimator),
        classes=classes,
        class_weight=_class_weight(estimator.class_weight, classes),
        rows=int(estimator.tree_.n_node_samples[0]),
        weight=float(estimator.tree_.weighted_n_node_samples[0]),
        cannot_judge=tuple(_beyond_judging(estimator)),
    )


def _check_is_one_tree(estimator: Any) -> None:
    name = type(estimator).__name__
    if hasattr(estimator, "estimators_"):
        raise cannot_judge([f"an ensemble ({name}): audit its estimators_ one by one"])
    if not hasattr(estimator, "splitter"):
        raise InputTypeError(
            f"the tree is {shown(estimator)}, but must be a fitted scikit-learn decision tree, or "
            "a tree's JSON form as a dictionary or a path"
        )
    if not hasattr(estimator, "tree_"):
        raise InputError(f"this {name} has not been fitted")
    if estimator.n_outputs_ > 1:
        raise cannot_judge([f"multiple outputs (n_outputs_={estimator.n_outputs_})"])


def node_arrays(tree: Any) -> list[list[Any]]:
    """The axes, thresholds, children, sides for NaN and values of an estimator's `tree_`."""
    arrays = (
        tree.feature,
        tree.threshold,
        tree.children_left,
        tree.children_right,
        tree.missing_go_to_left,
        tree.value.reshape(tree.node_count, -1),
    )
    return [array.tolist() for array in arrays]


def _nodes(tree: Any, classes: tuple[Any, ...]) -> Iterator[Fork | Leaf]:
    rows = zip(*node_arrays(tree), strict=True)
    for axis, threshold, left, right, missing_left, value in rows:
        if left < 0:
            yield Leaf(classes[value.index(max(value))] if classes else None, tuple(value))
        else:
            # An infinite threshold parts the missing values from all others, and so does this.
            finite = min(threshold, sys.float_info.max)
            yield Fork(axis, "<=", finite, left, right, "left" if missing_left else "right")


def _stopping(estimator: Any) -> Stopping:
    sizes: dict[str, Any] = {}
    for part in ("split", "leaf"):
        size = getattr(estimator, f"min_samples_{part}")
        if isinstance(size, Integral):
            sizes[f"min_samples_{part}"] = int(size)
        else:
            sizes[f"min_samples_fraction_{part}"] = float(size)
    return Stopping(
        max_depth=estimator.max_depth and int(estimator.max_depth),
        max_leaf_nodes=estimator.max_leaf_nodes and int(estimator.max_leaf_nodes),
        min_weight_fraction_leaf=float(estimator.min_weight_fraction_leaf),
        min_impurity_decrease=float(estimator.min_impurity_decrease),
        **sizes,
    )


def _class_weight(given: Any, classes: tuple[Any, ...]) -> Any:
    if not given or isinstance(given, str):
        return given or ()
    # It passes over keys that are no class, and may look up the label "1" as the number 1.
    keys = {str(key): weight for key, weight in given.items()}
    found = ((label, given.get(label, keys.get(str(label)))) for label in classes)
    return tuple((label, float(weight)) for label, weight in found if weight is not None)


def _beyond_judging(estimator: Any) -> Iterator[str]:
    if estimator.splitter != "best":
        yield f"a random or custom splitter (splitter={shown(estimator.splitter)})"
    if estimator.max_features_ < estimator.tree_.n_features:
        yield f"sampled features (max_features={shown(estimator.max_features)})"
    if estimator.monotonic_cst is not None and any(estimator.monotonic_cst):
        yield "monotonic constraints (monotonic_cst)"
    if estimator.ccp_alpha:
        yield "cost-complexity pruning (ccp_alpha), which hides the splits that it took away"
    if estimator.criterion == "friedman_mse" and estimator.min_impurity_decrease:
        yield "min_impurity_decrease with friedman_mse, whose scale differs between releases"
    if math.inf in estimator.tree_.threshold:
        yield "missing values, which this tree splits off"


@cache
def _feature_tolerance() -> Exact:
    """Its source says 1e-7, but in some releases that constant is never set. So ask it."""
    from sklearn.tree import DecisionTreeRegressor

    trial = DecisionTreeRegressor(random_state=0).fit([[0], [2.0**-25]], [0, 1])
    return nearest_single(1e-7) if trial.tree_.node_count == 1 else Fraction(0)
