"""A fitted scikit-learn tree, with the parameters by which it was grown."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from numbers import Integral
from typing import Any

from partition_ref.data.columns import nearest_single
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.fork import Fork
from partition_ref.models.imported import (
    ClassWeight,
    ImportedTree,
    Leaf,
    NodeStatistics,
    Splitter,
    Stopping,
    TargetColumn,
    depth_first_order,
)
from partition_ref.models.packed import records
from partition_ref.models.precision import Precision
from partition_ref.models.programs import names_of
from partition_ref.models.readers.sklearn_nodes import categories_of, check_understood, tree_nodes
from partition_ref.models.understood import unreadable

CATEGORY_SPLITS = "categorical_features: it does not search the subsets of categories"


def from_sklearn(estimator: Any) -> ImportedTree:
    """Import a fitted tree. What the audit cannot judge is noted in the result, and is no error."""
    _check_is_one_tree(estimator)
    check_understood(estimator)
    tree, outputs = estimator.tree_, outputs_of(estimator)
    criterion, splitter = estimator.criterion, estimator.splitter
    categories, codes = categories_of(estimator)
    if any(codes):
        raise unreadable("without import_model, a tree whose categories are text")
    forks, values = tree_nodes(estimator, range(tree.n_features), categories)
    entries, stored = _nodes(tree, forks, values, outputs)
    depth_first_order(entries)
    refusals = ["a custom splitter"] * (splitter not in ("best", "random"))
    return ImportedTree(
        entries=entries,
        stored=stored,
        dimension=int(tree.n_features),
        names=names_of(estimator),
        criterion=criterion if isinstance(criterion, str) else type(criterion).__name__,
        precision=Precision("float32", _feature_tolerance(), *[sys.float_info.epsilon] * 2),
        stopping=_stopping(estimator),
        splitter=Splitter(
            int(estimator.max_features_) if estimator.max_features_ < tree.n_features else None,
            splitter == "random",
            () if estimator.monotonic_cst is None else tuple(map(int, estimator.monotonic_cst)),
        ),
        outputs=outputs,
        cannot_judge=(*refusals, *[CATEGORY_SPLITS] * bool(categories)),
    )


def outputs_of(estimator: Any) -> tuple[TargetColumn, ...]:
    """The classes and class weights of each output of a tree or an ensemble."""
    is_bagging = hasattr(estimator, "estimators_features_")
    count = getattr(estimator.estimators_[0] if is_bagging else estimator, "n_outputs_", 1)
    if not hasattr(estimator, "classes_"):
        return (TargetColumn(),) * count
    classes = [estimator.classes_] if count == 1 else estimator.classes_
    given = getattr(estimator, "class_weight", None)
    weights = given if isinstance(given, list) else [given] * count
    return tuple(
        TargetColumn(tuple(labels.tolist()), _class_weight(weight, labels))
        for labels, weight in zip(classes, weights, strict=True)
    )


def _check_is_one_tree(estimator: Any) -> None:
    name = type(estimator).__name__
    if hasattr(estimator, "estimators_"):
        raise InputError(f"this {name} is an ensemble, not one tree: import_model reads it")
    if not hasattr(estimator, "splitter"):
        raise InputTypeError(
            f"the tree is {shown(estimator)}, but must be a fitted scikit-learn decision tree, or "
            "a tree's JSON form as a dictionary or a path"
        )
    if not hasattr(estimator, "tree_"):
        raise InputError(f"this {name} has not been fitted")


def _nodes(
    tree: Any,
    forks: Sequence[Fork | None],
    values: list[list[float]],
    outputs: Sequence[TargetColumn],
) -> tuple[tuple[Fork | Leaf, ...], tuple[NodeStatistics, ...]]:
    # scikit-learn pads each output to the largest number of classes.
    starts = range(0, len(values[0]), tree.max_n_classes)
    places = [
        i + j for i, x in zip(starts, outputs, strict=True) for j in range(len(x.classes) or 1)
    ]
    if len(places) < len(values[0]):
        values = [[value[i] for i in places] for value in values]
    classes, silent = outputs[0].classes if len(outputs) == 1 else (), Leaf()
    voting = list(map(Leaf, classes))
    entries = [
        fork or (voting[value.index(max(value))] if classes else silent)
        for fork, value in zip(forks, values, strict=True)
    ]
    others = tree.impurity, tree.n_node_samples, tree.weighted_n_node_samples
    stored = records(NodeStatistics, map(tuple, values), *(x.tolist() for x in others))
    return tuple(entries), tuple(stored)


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
        ccp_alpha=float(estimator.ccp_alpha),
        **sizes,
    )


def _class_weight(given: Any, classes: Any) -> ClassWeight:
    if not given:
        return ()
    if isinstance(given, str):
        return "balanced"
    if not any(isinstance(x, str) and any(map(str.isdigit, x)) for x in classes.tolist()):
        return tuple((x, float(given.get(x, 1))) for x in classes.tolist())
    # Releases differ in how they look up a label such as "01", so ask the one that is installed.
    from sklearn.utils.class_weight import compute_class_weight

    weights = compute_class_weight(given, classes=classes, y=classes)
    return tuple(zip(classes.tolist(), weights.tolist(), strict=True))


@cache
def _feature_tolerance() -> Exact:
    """Measure scikit-learn's FEATURE_THRESHOLD. Its source says 1e-7, but some releases use 0."""
    from sklearn.tree import DecisionTreeRegressor

    trial = DecisionTreeRegressor(random_state=0).fit([[0], [2.0**-25]], [0, 1])
    return nearest_single(1e-7) if trial.tree_.node_count == 1 else Fraction(0)
