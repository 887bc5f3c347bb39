"""The rows that a tree was fitted on, with their weights and responses as whole numbers."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from partition_ref.data.columns import Column, Columns, Numbers, Rows, read_columns
from partition_ref.data.containers import holds_float32, is_sparse, unmasked
from partition_ref.data.labels import (
    Classes,
    Label,
    Weights,
    in_order,
    numbered,
    read_weights,
)
from partition_ref.data.spelling import matching_label
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import point
from partition_ref.gordon_olshen.scores.costs import Costs
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.limits import MAX_AUDIT_WEIGHT_BITS
from partition_ref.models.criteria.cart import CRITERIA, numeric_responses
from partition_ref.models.criteria.criterion import Criterion, DistanceCriterion
from partition_ref.models.criteria.responses import Multiples, Responses
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ClassWeight, ImportedTree, cannot_judge


class RowWeights(NamedTuple):
    """Each row's weight, as its integer in `counts` times `unit`."""

    counts: Sequence[int]
    unit: Fraction = Fraction(1)
    roundings: int = 0
    """The r of Lemma 18.1: not 0 if a factor of the weights may itself have been rounded."""
    are_given: bool = False
    are_float32: bool = False

    @staticmethod
    def of(sample_weight: Weights, rows: int, numbers: Numbers | None = None) -> RowWeights:
        if sample_weight is None:
            return RowWeights([1] * rows)
        if isinstance(sample_weight, (int, float)):  # As scikit-learn allows.
            sample_weight = [sample_weight] * rows
        weights = _as_doubles(read_weights(sample_weight, rows), "sample_weight", numbers)
        found = RowWeights([1] * rows, are_given=True).times(weights)
        return found._replace(are_float32=holds_float32(sample_weight))

    def times(self, factors: Sequence[Any]) -> RowWeights:
        """These weights, each multiplied by its row's factor."""
        other = Multiples.of(factors, "the weights", MAX_AUDIT_WEIGHT_BITS)
        roundings = self.roundings + (other.unit.denominator.bit_count() > 1)
        product = other.times(Multiples(self.counts, self.unit))
        return RowWeights(*product, roundings, self.are_given)

    def are_proportional_to(self, doubles: Sequence[float]) -> bool:
        """Whether the ratios agree to float32 precision. This decides refusals, never verdicts."""
        ours, theirs = sum(self.counts), math.fsum(doubles)
        pairs = zip(self.counts, doubles, strict=True)
        return all(_is_near(count / ours, double / theirs, 2**20) for count, double in pairs)

    def by_class(self, factors: Mapping[int, Exact], classes: Sequence[int]) -> RowWeights:
        return self.times([Fraction(factors.get(c, 1)) for c in classes]) if factors else self


@dataclass(frozen=True)
class TrainingSample:
    """A tree's responses and weights. Rows of weight 0 keep their index but are unused."""

    responses: Responses
    weights: RowWeights
    is_rescaled: bool = False
    """Whether the weights were given on another scale than the tree's."""
    classes: Sequence[tuple[Label, ...]] = ()
    """The labels of each output. Where there are `costs`, the class F comes first."""
    class_numbers: Sequence[dict[Label, int]] = ()
    """For each output, the position in `classes` of each label that the tree uses."""
    costs: Costs | None = None
    vote_factors: dict[int, Fraction] = field(default_factory=dict)
    """The factor on a class's weight in a leaf's vote, where it is not 1."""


def dense(X: Rows) -> Rows:
    """X as scikit-learn sees it: an absent entry is 0, and a mask hides nothing."""
    if is_sparse(X):
        return X.toarray()
    if hasattr(X, "isna") and X.isna().to_numpy().any() and X.to_numpy().dtype.kind in "iu":
        raise InputError(
            "X has a gap in a category column, and only integers otherwise. pandas gives "
            "scikit-learn such a gap as a meaningless integer: fit and audit on X.astype(float)"
        )
    return unmasked(X)


def read_features(tree: ImportedTree, X: Rows, numbers: Numbers | None) -> Columns:
    """The tree's columns of X, with None for a missing value."""
    columns = read_columns(X, missing=True).select(tree.names, tree.dimension)
    return read_columns(columns, numbers, missing=True)


def read_sample(
    tree: ImportedTree,
    outputs: Sequence[Sequence[Any]],
    weights: RowWeights,
    criterion: Criterion,
    numbers: Numbers | None,
) -> TrainingSample:
    """The responses and weights. A sample that the tree was clearly not fitted on is refused."""
    if len(outputs) != len(tree.outputs):
        raise InputError(
            f"y has {len(outputs)} column(s), but the tree has {len(tree.outputs)} output(s)",
            "dimension-mismatch",
        )
    if criterion.has_classes:
        sample = _classified(tree, outputs, weights, criterion)
    elif any(output.class_weight for output in tree.outputs):
        raise cannot_judge([f"class_weight under {criterion.name}, which has no classes"])
    else:
        values = [_as_doubles(output, "y", numbers) for output in outputs]
        responses = numeric_responses(criterion, weights.counts, values, MAX_AUDIT_WEIGHT_BITS)
        sample = TrainingSample(responses, weights)
    return _scaled_to_tree(tree, sample)


def class_factors(
    given: ClassWeight, classes: Sequence[Label], values: Sequence[int], counts: Sequence[int] = ()
) -> dict[int, Exact]:
    """The factor on each class's weights. "balanced" counts each row once, or `counts` times."""
    if given != "balanced":
        return {label_position(label, classes): weight for label, weight in given}
    totals = Counter[int]()
    for value, count in zip(values, counts or [1] * len(values), strict=True):
        totals[value] += count
    totals = +totals
    return {c: Fraction(totals.total(), len(totals) * total) for c, total in totals.items()}


def class_numbers(
    labels: Sequence[Label], classes: Sequence[Label], known: Any
) -> dict[Label, int]:
    """The position in y's `classes` of each of a model's `labels`.

    If the model lists all its classes, as `known`, then y may have no other label.
    """
    numbers = {label: label_position(label, classes) for label in labels}
    if known and (unknown := set(range(len(classes))) - set(numbers.values())):
        raise InputError(
            f"y has the label {shown(classes[min(unknown)])}, but the tree was fitted on "
            f"{shown(list(known))}",
            "other-sample",
        )
    return numbers


def label_position(label: Label, classes: Sequence[Label]) -> int:
    if (match := matching_label(label, classes)) is None:
        raise InputError(
            f"the tree has the label {shown(label)}, but y has {shown(list(classes))}. Give the "
            "labels that it was fitted on",
            "other-sample",
        )
    return classes.index(match)


def other_weights(weights: RowWeights) -> InputError:
    advice = "Give the same" if weights.are_given else "Give them"
    return InputError(
        f"the tree was fitted with {'other' if weights.are_given else 'sample'} weights. {advice} "
        "as `sample_weight`",
        "other-sample",
    )


def is_sum_of_children(tree: ImportedTree, index: int, what: str, rows: int) -> bool:
    """Whether a node's stored "rows" or "weight" is the sum of its children's, up to rounding."""
    if not isinstance(fork := tree.entries[index], Fork):
        return True
    whole, *parts = (getattr(tree.stored[i], what) for i in (index, fork.left, fork.right))
    return None in (whole, *parts) or _is_near(sum(parts), whole, 2**50 // rows)


def _classified(
    tree: ImportedTree, outputs: Sequence[Sequence[Any]], weights: RowWeights, criterion: Criterion
) -> TrainingSample:
    votes_by_costs = isinstance(CRITERIA.get(tree.criterion or criterion.name), DistanceCriterion)
    has_costs = votes_by_costs or isinstance(criterion, DistanceCriterion)
    read = [_f_first(tree, labels) if has_costs else numbered(labels) for labels in outputs]
    numbers = []
    for output, (classes, values) in zip(tree.outputs, read, strict=True):
        weights = weights.by_class(class_factors(output.class_weight, classes, values), values)
        labels = in_order(tree.labels) if len(outputs) == 1 else output.classes
        numbers.append(class_numbers(labels, classes, output.classes))
    responses = Responses(weights.counts, [values for _, values in read], True)
    sample = TrainingSample(responses, weights, False, [classes for classes, _ in read], numbers)
    if not has_costs:
        return sample
    (totals,) = responses.part([row for row, w in enumerate(weights.counts) if w]).sums
    if len(totals) < 2:
        raise InputError("one class weighs 0, but (2.22) needs two", "not-two-classes")
    share = Fraction(totals[0], totals[0] + totals[1])
    costs = Costs.of(share if tree.prior_f == "sample" else tree.prior_f, tree.losses)
    factors = {0: costs.f / totals[0], 1: costs.g / totals[1]}  # (5.01)
    return replace(sample, costs=costs, vote_factors=factors if votes_by_costs else {})


def _f_first(tree: ImportedTree, labels: Sequence[Any]) -> tuple[tuple[Label, ...], list[int]]:
    classes, values = numbered(labels)
    if len(classes) > 2:
        message = f"there are {len(classes)} labels, but (1.03b) and (5.02) take two"
        raise InputError(message, "not-two-classes")
    f_class = None if tree.f_class is None else classes[label_position(tree.f_class, classes)]
    two = Classes.among(classes, f_class)
    return (two.f, two.g), [int(classes[value] != two.f) for value in values]


def _as_doubles(values: Sequence[Any], name: str, numbers: Numbers | None) -> Sequence[Any]:
    if numbers in (None, "exact"):
        return values
    return list(Column(point(values, name)).read_as("float64", name).values)


def _scaled_to_tree(tree: ImportedTree, sample: TrainingSample) -> TrainingSample:
    """The sample, with its weights rescaled to the total that the tree records."""
    weights = sample.weights
    if not (rows := len(weights.counts) - weights.counts.count(0)):
        raise InputError("with the class weights, every row weighs 0", "out-of-range")
    if (fitted_rows := _recorded(tree, "rows", rows)) not in (None, rows):
        raise InputError(
            f"the tree was fitted on {shown(fitted_rows)} rows of positive weight, but here are "
            f"{rows}. Give the same rows and `sample_weight`",
            "other-sample",
        )
    whole, fitted = sum(weights.counts), _recorded(tree, "weight", rows)
    if fitted is None or not 0 < fitted < math.inf:
        return sample
    one_in = 2**49 // (rows + weights.roundings + 4) if weights.are_given else 2**20
    if _is_near(whole * weights.unit, Fraction(fitted), one_in):
        return sample
    if not weights.are_given:
        raise other_weights(weights)
    rescaled = weights._replace(unit=Fraction(fitted) / whole, roundings=weights.roundings + rows)
    return replace(sample, weights=rescaled, is_rescaled=True)


def _recorded(tree: ImportedTree, what: str, rows: int) -> Any:
    """The "rows" or "weight" of the sample as the tree records it, or None.

    The root's stored number stands in for it, but only if it is the sum of its children's.
    """
    if getattr(tree, what) is None and tree.stored and is_sum_of_children(tree, 0, what, rows):
        return getattr(tree.stored[0], what)
    return getattr(tree, what)


def _is_near(x: Any, y: Any, one_in: int) -> bool:
    """Whether x and y agree to a relative 1 / `one_in`. This decides refusals, never verdicts."""
    return bool(abs(x - y) * one_in <= abs(y) < math.inf)
