"""The best cuts of CART, by trying every one on the literal impurities."""

from fractions import Fraction
from itertools import pairwise

from partition_ref.gordon_olshen.scores.definitions import Gap, MissingGap
from partition_ref.models.criteria import impurities

IMPURITIES = {
    "gini": impurities.gini_impurity,
    "entropy": impurities.entropy,
    "log_loss": impurities.entropy,
    "squared_error": impurities.variance,
    "friedman_mse": impurities.variance,
    "absolute_error": impurities.absolute_deviation,
    "poisson": impurities.half_poisson_deviance,
}


def every_cut(X, rows):
    """Each cut of some rows, with the rows on its left. None is a missing value."""
    for axis in range(len(X[0])):
        missing = [i for i in rows if X[i][axis] is None]
        present = [i for i in rows if i not in missing]
        levels = sorted({X[i][axis] for i in present})
        for low, high in pairwise(levels):
            left = [i for i in present if X[i][axis] <= low]
            if missing:
                yield MissingGap(axis, low, high, "left"), left + missing
                yield MissingGap(axis, low, high, "right"), left
            else:
                yield Gap(axis, low, high), left
        if missing and present:
            yield MissingGap(axis, levels[-1], None, "right"), present


def scored_cuts(criterion, X, y, weights=None):
    """Each cut that the criterion allows, with its left rows and its score."""
    weights = weights or [1] * len(X)
    rows = [i for i, weight in enumerate(weights) if weight]
    outputs = list(zip(*y, strict=True)) if isinstance(y[0], list) else [y]
    for cut, left in every_cut(X, rows):
        sides = left, [i for i in rows if i not in left]
        pairs = [
            [[(Fraction(weights[i]), Fraction(values[i])) for i in side] for side in sides]
            for values in outputs
        ]
        if criterion != "poisson" or all(any(y for _, y in x) for pair in pairs for x in pair):
            falls = [impurities.fall(IMPURITIES[criterion], *pair) for pair in pairs]
            yield cut, left, sum(falls) / len(outputs)


def best_cuts(scored):
    """The best score and its cuts, or None."""
    if not (scored := list(scored)):
        return None
    best = max(score for *_, score in scored)
    return best, tuple(cut for cut, _, score in scored if score == best)
