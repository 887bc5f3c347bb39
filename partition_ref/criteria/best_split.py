"""The split criteria on a user's sample: the exact best score, and every cut that has it.

Each returns None where it is absent: the points all coincide, or, for the three criteria of the
paper, they are all of one class. A row of weight 0 is as if it were not there.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from partition_ref.criteria.costs import EVEN_PRIOR, UNIT_LOSSES, Costs
from partition_ref.criteria.criterion import AID, Gini, KolmogorovSmirnov, SquaredError, Stoller
from partition_ref.criteria.scores import BestCuts, Sums
from partition_ref.exact.numbers import Number, Point, point
from partition_ref.samples.columns import Rows, read_columns
from partition_ref.samples.containers import read_vector
from partition_ref.samples.labels import (
    Classes,
    Label,
    Weights,
    in_order,
    read_labels,
    read_weights,
)


def kolmogorov_smirnov(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts | None:
    """The greatest distance between the two classes' marginal distribution functions (1.03b).

    >>> best = kolmogorov_smirnov([[0], [1], [2], [3], [4], [5]], "FFGFGG")
    >>> print(best.score, [(int(gap.last_left), int(gap.first_right)) for gap in best.cuts])
    2/3 [(1, 2), (3, 4)]
    """
    sample = _two_classes(X, y, sample_weight, None)
    return sample and KolmogorovSmirnov().best_cuts(*sample)


def stoller(
    X: Rows,
    y: Any,
    *,
    prior_f: Number = EVEN_PRIOR,
    losses: Iterable[Number] = UNIT_LOSSES,
    f_class: Label | None = None,
    sample_weight: Weights = None,
) -> BestCuts | None:
    """The least risk of a single cut (5.02). At equal costs its cuts are Kolmogorov–Smirnov's.

    >>> print(stoller([[0], [1], [2], [3], [4], [5]], "FFGFGG", losses=(3, 1)).score)
    1/6
    """
    sample = _two_classes(X, y, sample_weight, f_class)
    if sample is None:
        return None
    if isinstance(prior_f, str) and prior_f == "sample":
        prior_f = Fraction(sum(f for f, _ in sample[1]), sum(map(sum, sample[1])))
    return Stoller(Costs.of(prior_f, losses)).best_cuts(*sample)


def aid(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts | None:
    """The greatest fall in the sum of squares of the class indicator (1.06).

    >>> print(aid([[0], [1], [2], [3]], "FFGG").score)
    1
    """
    sample = _two_classes(X, y, sample_weight, None)
    return sample and AID().best_cuts(*sample)


def gini(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts | None:
    """The greatest fall in Gini impurity, for any number of classes.

    >>> print(gini([[0], [1], [2]], "abc").score)
    1/3
    """
    points = read_columns(X).points()
    labels = read_labels(y, len(points))
    points, kept, weights = _weighted(points, labels, sample_weight)
    return Gini().best_cuts(points, _class_terms(kept, weights, in_order(set(kept))))


def squared_error(X: Rows, y: Any, *, sample_weight: Weights = None) -> BestCuts | None:
    """The greatest fall in the variance of a numeric response.

    >>> print(squared_error([[0], [1], [2], [3]], [0, 0, 1, 1]).score)
    1/4
    """
    points = read_columns(X).points()
    points, responses, weights = _weighted(
        points, point(read_vector(y, "y"), "y", len(points)), sample_weight
    )
    terms = [(weight, weight * value) for value, weight in zip(responses, weights, strict=True)]
    return SquaredError().best_cuts(points, terms)


def _weighted(
    points: Sequence[Point], responses: Sequence[Any], sample_weight: Weights
) -> tuple[list[Point], list[Any], list[Fraction]]:
    weights = read_weights(sample_weight, len(points))
    rows = [row for row, weight in enumerate(weights) if weight]
    return [points[i] for i in rows], [responses[i] for i in rows], [weights[i] for i in rows]


def _two_classes(
    X: Rows, y: Any, sample_weight: Weights, f_class: Label | None
) -> tuple[list[Point], list[Sums]] | None:
    points = read_columns(X).points()
    points, labels, weights = _weighted(points, read_labels(y, len(points)), sample_weight)
    if len(set(labels)) == 1:
        return None
    classes = Classes.among(labels, f_class)
    return points, _class_terms(labels, weights, [classes.f, classes.g])


def _class_terms(
    labels: Sequence[Label], weights: Sequence[Fraction], classes: Sequence[Label]
) -> list[Sums]:
    rows = zip(labels, weights, strict=True)
    return [[weight if label == name else 0 for name in classes] for label, weight in rows]
