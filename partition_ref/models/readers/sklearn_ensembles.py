"""scikit-learn's fitted trees and ensembles."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from partition_ref.data.containers import plain
from partition_ref.errors import InputError
from partition_ref.models.links import Link
from partition_ref.models.model import Model
from partition_ref.models.programs import Estimator, names_of
from partition_ref.models.readers.sklearn_nodes import (
    Categories,
    categories_of,
    check_understood,
    depends_on_type,
    fitted_categories,
    histogram_nodes,
    tree_nodes,
)
from partition_ref.models.readers.tree_builder import SourceNode, TreeBuilder
from partition_ref.models.rows import Accepts
from partition_ref.models.understood import unreadable

_LIBRARY = "scikit-learn"
_LARGEST = math.nextafter(2.0**128 - 2.0**103, 0)  # The largest double with a finite float32.
_FINITE = Accepts(sys.float_info.max)
# Two class shares may miss a sum of 1 by this much. It counts as rounding, and more is refused.
_MOST_SHARE_ERROR = 1e-9
_TREES = ("DecisionTree", "ExtraTree")
_LINKS = {
    "IdentityLink": Link(),
    "LogLink": Link("exp"),
    "LogitLink": Link("logistic"),
    "HalfLogitLink": Link("logistic", Fraction(2)),
    "MultinomialLogit": Link("softmax"),
}


def kind_of(estimator: Any) -> str:
    """The class name without its suffix, as in "RandomForest".

    It is empty for a class from outside scikit-learn, since even a subclass may predict
    differently.
    """
    kind = type(estimator)
    name = kind.__name__.removesuffix("Classifier").removesuffix("Regressor")
    return name if kind.__module__.startswith("sklearn.") else ""


def sklearn_model(estimator: Any, singles: frozenset[int] = frozenset()) -> Model:
    """`singles` has the columns that the estimator is given as float32."""
    kind, name = kind_of(estimator), type(estimator).__name__
    boosters = {"GradientBoosting": _boosting, "HistGradientBoosting": _histogram_boosting}
    if kind not in (*_TREES, "RandomForest", "ExtraTrees", "Bagging", *boosters):
        raise unreadable(f"a model of the kind {name}")
    if not hasattr(estimator, "n_features_in_"):
        raise InputError(f"this {name} has not been fitted")
    check_understood(estimator)
    if hasattr(estimator, "classes_") and getattr(estimator, "n_outputs_", 1) > 1:
        raise unreadable("a classifier with several outputs")
    classes = tuple(plain(estimator.classes_)) if hasattr(estimator, "classes_") else ()
    if len(classes) == 1:
        raise unreadable("a classifier of one class")
    parts = boosters.get(kind, _average)(estimator, TreeBuilder(estimator.n_features_in_))
    # Bagging adds its trees in one group for each job, so the number of jobs changes its rounding.
    jobs = estimator.n_jobs if kind.startswith("Bagging") else None
    library = _LIBRARY if jobs in (None, 1) else f"{_LIBRARY} with n_jobs={jobs}"
    names = names_of(estimator)
    model = Model(library=library, names=names, classes=classes, unwraps_categories=True, **parts)
    if kind in ("RandomForest", "ExtraTrees") and estimator.n_jobs not in (None, 1):
        # Threads add the trees as they finish. Only whole votes have one sum in every order.
        leaves = (x for tree in model.trees for own in tree.leaf_values.values() for x in own)
        model = replace(model, rounds_one_way=all(x in (0, 1) for x in leaves))
    categories, _ = categories_of(estimator)
    if sum(depends_on_type(labels, axis in singles) for axis, labels in categories.items()):
        model = replace(model, float32_columns=singles, retyped=partial(sklearn_model, estimator))
    objects = frozenset(i for i, x in fitted_categories(estimator).items() if x.dtype == object)
    program = Estimator(estimator, model.category_labels, singles=singles, objects=objects)
    return replace(model, program=program)


def _add_tree(
    builder: TreeBuilder,
    tree: Any,
    columns: Sequence[int],
    categories: Categories,
    places: Sequence[int | None] | None = None,
    **role: Any,
) -> None:
    """Add one tree.

    `places` has each output's index in a leaf, or None for a class the tree lacks.
    """
    forks, values = tree_nodes(tree, columns, categories)

    def read(i: int) -> SourceNode:
        if forks[i] or places is None:
            return forks[i] or values[i]
        return [0.0 if k is None else values[i][k] for k in places]

    builder.add(read, **role)


def _average(estimator: Any, builder: TreeBuilder) -> dict[str, Any]:
    """The fields of a `Model` that is the mean of its trees: a tree, a forest or bagging."""
    trees, every = getattr(estimator, "estimators_", [estimator]), range(builder.dimension)
    subsets = getattr(estimator, "estimators_features_", None)
    if subsets is not None and estimator.n_estimators != len(trees):
        raise unreadable(f"bagging that divides {len(trees)} trees by another n_estimators")
    count = len(getattr(estimator, "classes_", ()))
    scored = range(count == 2, count)
    accepts, base_error = [Accepts()] * builder.dimension, 0.0
    takes_nan = bool(trees[0]._support_missing_values([[math.nan]])) if _is_tree(trees[0]) else True
    categories, codes = categories_of(estimator)
    for number, tree in enumerate(trees):
        if not _is_tree(tree) or hasattr(tree, "classes_") != bool(count):
            raise unreadable(
                f"a {type(estimator).__name__} that is an ensemble of {type(tree).__name__}"
            )
        columns = every if subsets is None else subsets[number].tolist()
        if subsets is not None:  # Each tree of bagging finds its own categories.
            categories, labels = categories_of(tree)
            if any(labels):
                raise unreadable("bagging of trees whose categories are text")
        # Class shares go by position. A bagged tree may lack classes, and `classes_` has the
        # indices of the rest.
        met = tree.classes_.tolist() if count and tree.n_classes_ != count else range(count)
        if len(met) != count and subsets is None:
            raise unreadable("a forest whose trees have different numbers of classes")
        # Only the second share is kept, so record how far the first is from 1 minus it.
        if count == 2:
            base_error = max(base_error, float(abs(tree.tree_.value.sum(axis=2) - 1).max()))
        places = [met.index(c) if c in met else None for c in scored]
        _add_tree(builder, tree, columns, categories, places if count else None)
        for own, axis in enumerate(columns if subsets is not None or not number else ()):
            largest = _FINITE.largest if own in categories else _LARGEST
            accepts[axis] = accepts[axis].intersection(Accepts(largest, takes_nan))
    check_understood(trees[0])
    if not base_error <= _MOST_SHARE_ERROR:
        raise unreadable("a tree whose shares of the two classes do not add up to 1")
    return {
        "trees": tuple(builder.trees),
        "accepts": tuple(accepts),
        "base": (Fraction(0),) * (len(scored) or trees[0].n_outputs_),
        "base_error": Fraction(base_error),
        "scale": Fraction(1, len(trees)),
        "cutoff": Fraction(count == 2, 2),
        "codes": codes,
        "coded_columns": tuple(categories) if codes else (),
        "absent": None if categories else "zero",
    }


def _is_tree(estimator: Any) -> bool:
    return kind_of(estimator) in _TREES


def _boosting(estimator: Any, builder: TreeBuilder) -> dict[str, Any]:
    import numpy

    start = estimator.init_
    is_constant = kind_of(start) == "Dummy" and start.strategy not in ("stratified", "uniform")
    if not (is_constant or isinstance(start, str)):
        raise unreadable(f"boosting that starts from a {type(start).__name__} (init)")
    every, rate = range(builder.dimension), float(estimator.learning_rate)
    for stage in estimator.estimators_:
        for output, tree in enumerate(stage):
            _add_tree(builder, tree, every, {}, output=output, factor=rate)
    base = estimator._raw_predict_init(numpy.zeros((1, builder.dimension)))
    return {
        "trees": tuple(builder.trees),
        "accepts": (Accepts(_LARGEST, missing=False),) * builder.dimension,
        "base": tuple(map(Fraction, base[0].tolist())),
        "absent": "zero",
        "link": _link(estimator),
    }


def _link(estimator: Any) -> Link:
    if (name := type(estimator._loss.link).__name__) not in _LINKS:
        raise unreadable(f"the link {name}")
    return _LINKS[name]


def _histogram_boosting(estimator: Any, builder: TreeBuilder) -> dict[str, Any]:
    every, (categories, codes) = range(builder.dimension), categories_of(estimator)
    columns = [*categories, *(axis for axis in every if axis not in categories)]
    for stage in estimator._predictors:
        for output, predictor in enumerate(stage):
            builder.add(histogram_nodes(predictor, columns, categories).__getitem__, output=output)
    return {
        "trees": tuple(builder.trees),
        "accepts": tuple(_FINITE if axis in categories else Accepts() for axis in every),
        "base": tuple(map(Fraction, estimator._baseline_prediction.ravel().tolist())),
        "link": _link(estimator),
        "codes": codes,
        "coded_columns": tuple(categories),
    }
