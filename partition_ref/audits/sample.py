"""The rows that a tree was fitted on, with their weights and responses scaled to integers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from partition_ref.criteria.costs import Costs
from partition_ref.criteria.criterion import CRITERIA, Criterion, TwoClassCriterion
from partition_ref.criteria.scan import Responses
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import point
from partition_ref.files.spelling import matching_label
from partition_ref.limits import MAX_AUDIT_WEIGHT_BITS
from partition_ref.models.imported import ImportedTree, cannot_judge
from partition_ref.samples.columns import Column, Columns, Numbers, Rows, read_columns
from partition_ref.samples.containers import read_vector
from partition_ref.samples.labels import (
    Classes,
    Label,
    Weights,
    in_order,
    read_labels,
    read_weights,
)

# How far a recorded total weight may be from the exact one. It can only refuse, never judge.
_ROUNDING_OF_A_SUM = Fraction(1, 2**20)


@dataclass(frozen=True)
class TrainingSample(Responses):
    """Rows of weight 0 keep their places but take no part. A regression has no classes."""

    classes: tuple[Label, ...] = ()
    """F first, where there are `costs`."""
    costs: Costs | None = None
    class_numbers: dict[Label, int] = field(default_factory=dict)
    """For each label that the tree uses, its position in `classes`."""
    vote_factors: tuple[Fraction | int, ...] = ()
    """What a unit of each class's weight counts for in a vote."""

    def costed(self, criterion: Criterion) -> Criterion:
        return criterion.with_costs(self.costs) if self.costs else criterion


def read_features(tree: ImportedTree, X: Rows, numbers: Numbers | None) -> Columns:
    """The tree's columns of X."""
    columns = read_columns(X, missing=True).select(tree.names, tree.dimension)
    for axis, column in enumerate(columns.columns):
        if not column.is_usable:
            row = column.values.index(None)
            raise cannot_judge([f"missing values, as in X[{row}][{axis}]"])
    return read_columns(columns, numbers)


def read_sample(
    tree: ImportedTree,
    rows: int,
    y: Any,
    sample_weight: Weights,
    criterion: Criterion,
    as_doubles: bool,
) -> TrainingSample:
    """With `as_doubles`, weights and numeric responses are first rounded to doubles."""
    given = read_weights(sample_weight, rows)
    weights = (
        _doubles(given, "sample_weight") if as_doubles and sample_weight is not None else given
    )
    if not criterion.has_classes:
        if tree.class_weight:
            raise cannot_judge(["class_weight under squared_error, which has no classes"])
        values = point(read_vector(y, "y"), "y", rows)
        responses, unit = _integers(_doubles(values, "y") if as_doubles else values, "y")
        scaled = _scaled_weights(tree, weights, sample_weight is None)
        return TrainingSample(scaled, responses, unit**2)
    labels = read_labels(y, rows)
    classes = tuple(in_order(set(labels)))
    votes_by_costs = isinstance(CRITERIA.get(tree.criterion or criterion.name), TwoClassCriterion)
    if has_costs := votes_by_costs or isinstance(criterion, TwoClassCriterion):
        f_class = None if tree.f_class is None else classes[_position(tree.f_class, classes)]
        if len(classes) > 2:
            message = f"there are {len(classes)} labels, but (1.03b) and (5.02) take two"
            raise InputError(message, "not-two-classes")
        two = Classes.among(labels, f_class)
        classes = two.f, two.g
    responses = list(map({label: i for i, label in enumerate(classes)}.__getitem__, labels))
    if factors := _class_factors(tree, classes, responses):
        weights = [w * factors.get(c, 1) for w, c in zip(weights, responses, strict=True)]
    scaled = _scaled_weights(tree, weights, sample_weight is None)
    numbers = {label: _position(label, classes) for label in in_order(tree.labels)}
    if tree.classes and (
        unknown := [x for i, x in enumerate(classes) if i not in numbers.values()]
    ):
        raise InputError(
            f"y has the label {shown(unknown[0])}, but the tree was fitted on "
            f"{shown(list(tree.classes))}",
            "other-sample",
        )
    costs, vote_factors = None, tuple[Fraction | int, ...]([1] * len(classes))
    if has_costs:
        totals = Responses(scaled, responses).class_weights(range(rows))
        if not (totals[0] and totals[1]):
            raise InputError("one class weighs 0, but (2.22) needs two", "not-two-classes")
        share = Fraction(totals[0], totals[0] + totals[1])
        costs = Costs.of(share if tree.prior_f == "sample" else tree.prior_f, tree.losses)
        if votes_by_costs:  # (5.01)
            vote_factors = costs.f / totals[0], costs.g / totals[1]
    return TrainingSample(scaled, responses, Fraction(1), classes, costs, numbers, vote_factors)


def _class_factors(
    tree: ImportedTree, classes: Sequence[Label], responses: Sequence[int]
) -> dict[int, Fraction]:
    if tree.class_weight == "balanced":
        counts = Counter(responses)
        return {c: Fraction(len(responses), len(counts) * count) for c, count in counts.items()}
    return {_position(label, classes): Fraction(weight) for label, weight in tree.class_weight}


def _position(label: Label, classes: Sequence[Label]) -> int:
    if (match := matching_label(label, classes)) is None:
        raise InputError(
            f"the tree has the label {shown(label)}, but y has {shown(list(classes))}. "
            "Give the labels that it was fitted on: a forest numbers them from 0 for its members",
            "other-sample",
        )
    return classes.index(match)


def _doubles(values: Sequence[Fraction], name: str) -> list[Fraction]:
    return Column(values).read_as("float64", name).fractions()


def _scaled_weights(tree: ImportedTree, weights: Sequence[Fraction], is_default: bool) -> list[int]:
    """No verdict depends on the weights' scale. Refuses a sample that is plainly another."""
    scaled, unit = _integers(weights, "the weights")
    if not (rows := len(scaled) - scaled.count(0)):
        raise InputError("with the class weights, every row weighs 0", "out-of-range")
    if tree.rows not in (None, rows):
        raise InputError(
            f"the tree was fitted on {shown(tree.rows)} rows of positive weight, but here are "
            f"{rows}. For a bootstrap member of a forest, give its counts as `sample_weight`",
            "other-sample",
        )
    total = sum(scaled) * unit
    if is_default and tree.weight and abs(Fraction(tree.weight) / total - 1) > _ROUNDING_OF_A_SUM:
        raise InputError(
            "the tree was fitted with sample weights: give them as `sample_weight`",
            "other-sample",
        )
    return scaled


def _integers(values: Sequence[Fraction], name: str) -> tuple[list[int], Fraction]:
    """Numbers as whole multiples of one unit."""
    scale, longest = 1, max(value.numerator.bit_length() for value in values)
    for denominator in {value.denominator for value in values}:
        scale = lcm(scale, denominator)
        if scale.bit_length() + longest > MAX_AUDIT_WEIGHT_BITS:
            raise InputError(
                f"over a common denominator, {name} would take over {MAX_AUDIT_WEIGHT_BITS:,} bits",
                "past-limit",
            )
    whole = [value.numerator * (scale // value.denominator) for value in values]
    shared = gcd(*whole) or 1
    return [value // shared for value in whole], Fraction(shared, scale)
