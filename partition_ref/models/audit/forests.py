"""What each tree of scikit-learn's forests and bagging was fitted on."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from partition_ref.data.columns import Columns, nearest_single, numbered_names
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.audit.materiality import Negligible
from partition_ref.models.audit.sample import RowWeights, class_factors, other_weights
from partition_ref.models.audit.stored import LeafSteps
from partition_ref.models.imported import cannot_judge
from partition_ref.models.readers.from_sklearn import outputs_of


class Member(NamedTuple):
    """One tree of an ensemble, and its sample."""

    estimator: Any
    columns: Columns
    outputs: Sequence[Sequence[Any]]
    weights: RowWeights
    leaf_steps: LeafSteps | None = None
    first_stage: Negligible | None = None
    """In a later stage of boosting, the errors that were negligible at the first stage's root."""


def forest_members(
    model: Any, columns: Columns, outputs: Sequence[Sequence[Any]], weights: RowWeights
) -> Iterator[Member]:
    """Each tree with its sample. In `outputs`, classes are numbered from 0."""
    # Newer releases draw the rows by their weights. Older ones apply them after the draw.
    draws_by_weight = hasattr(model, "_sample_weight")
    if model.bootstrap and getattr(model, "_n_samples_bootstrap", 1) is None:
        raise cannot_judge(["a forest whose bootstrap was turned on after its fit"])
    is_bagging, samples = hasattr(model, "estimators_features_"), model.estimators_samples_
    if len(samples) != len(model.estimators_):
        raise cannot_judge(["warm_start in bagging, which forgets the rows of its earlier trees"])
    is_drawn = is_bagging or model.bootstrap
    balances_each = is_drawn and getattr(model, "class_weight", None) == "balanced_subsample"
    if not balances_each:
        weights = _with_class_weights(model, outputs, weights, draws_by_weight)
    if draws_by_weight:
        fitted = [1] * len(columns) if model._sample_weight is None else model._sample_weight
        if not weights.are_proportional_to(list(map(float, fitted))):
            raise other_weights(weights)
        weights = (RowWeights([1] * len(columns)) if is_drawn else weights)._replace(are_given=True)
    for i, drawn in enumerate(samples):
        times = Counter(drawn.tolist())
        counts = [times[row] for row in range(len(columns))]
        factors = [(class_factors("balanced", (), x, counts), x) for x in outputs if balances_each]
        own = _drawn_weights(weights, counts, factors)
        axes = model.estimators_features_[i].tolist() if is_bagging else range(len(columns.columns))
        names = columns.names or numbered_names(len(columns.columns))
        chosen = Columns(tuple(columns.columns[j] for j in axes), tuple(names[j] for j in axes))
        yield Member(model.estimators_[i], chosen, outputs, own)


def _drawn_weights(
    given: RowWeights,
    counts: Sequence[int],
    factors: Sequence[tuple[Mapping[int, Exact], Sequence[int]]],
) -> RowWeights:
    """The given weights, times each row's count in the draw and the factors of its classes."""
    drawn = given.times(counts)
    if not given.are_float32:
        for by_class, classes in factors:
            drawn = drawn.by_class(by_class, classes)
        return drawn
    # Older releases multiply in place: each product is taken in doubles, and stored as a float32.
    products = []
    for row, count in enumerate(drawn.counts):
        factor = math.prod(float(by_class.get(classes[row], 1)) for by_class, classes in factors)
        products.append(nearest_single(nearest_single(float(count * drawn.unit)) * factor))
    return RowWeights.of(products, len(counts))


def _with_class_weights(
    model: Any, outputs: Sequence[Sequence[int]], weights: RowWeights, balances_weights: bool
) -> RowWeights:
    counts = weights.counts if balances_weights else ()
    for (classes, given), values in zip(outputs_of(model), outputs, strict=True):
        weights = weights.by_class(class_factors(given, classes, values, counts), values)
        if given == "balanced" and balances_weights and weights.are_given:
            weights = weights._replace(roundings=weights.roundings + len(values))
    return weights
