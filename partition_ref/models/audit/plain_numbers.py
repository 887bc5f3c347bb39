"""Finds with NumPy the nodes at which `StoredNumbers` would surely have nothing to report."""

from collections.abc import Callable, Iterable
from math import ceil
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from partition_ref.gordon_olshen.scores.arrays import Array
from partition_ref.models.audit.node_totals import NodeTotals
from partition_ref.models.audit.rounding import RoundingBounds
from partition_ref.models.audit.stored import StoredNumbers
from partition_ref.models.audit.walk import Walk
from partition_ref.models.criteria.amounts import Quotient
from partition_ref.models.criteria.cart import ImpurityCriterion, SquaredError
from partition_ref.models.imported import NodeStatistics


class _Right(NamedTuple):
    """The doubles that each node should store."""

    values: Array
    impurities: Array
    may_be_exact: Callable[[Array], Array]
    """For some nodes: True wherever `RoundingBounds.is_impurity_exact` is."""


def has_right_numbers(
    walk: Walk, totals: NodeTotals, numbers: StoredNumbers, parents: Array, is_pure: Array
) -> Array:
    """For each node: True if all its numbers are right, and False if that is not plain."""
    stored, criterion, unit = walk.tree.stored, walk.criterion, walk.sample.weights.unit
    # Nothing below may overflow. Where a value or an impurity could, the formula's bound is 0.
    is_in_range = walk.root_error_bounds.formula and walk.whole.weight * ceil(unit) < 2**1000
    if not (stored and is_in_range and walk.rounding and isinstance(criterion, ImpurityCriterion)):
        return np.full(len(parents), not stored)
    if isinstance(criterion, SquaredError):
        right = _means_and_variances(criterion, totals, numbers)
    else:
        right = _shares_and_impurities(criterion, totals, numbers, walk.rounding)
    value, impurity, rows, weight = (_column(stored, name) for name in NodeStatistics._fields)
    weights = totals.weights * unit.numerator / unit.denominator
    is_right = (value == right.values) & (rows == totals.sizes) & (weight == weights)

    # An impurity may be off by the rounding of its formula, unless that rounds nothing.
    inexact = np.flatnonzero(is_right & (impurity != right.impurities))
    miss = abs(impurity[inexact].astype(float) - right.impurities[inexact])
    forks, places = np.unique(parents[inexact], return_inverse=True)
    above = list(map(walk.error_bounds_at, forks.tolist()))
    sums, formula = (_column(above, name).astype(float)[places] for name in ("sums", "formula"))
    is_excused = miss <= formula
    is_excused[sums == 0] &= ~right.may_be_exact(inexact[sums == 0])

    # The error must also be small beside the node's loss, or its parent's (Lemma 18.11).
    scales = np.where(is_pure[inexact], parents[inexact], inexact)
    ratios = (totals.weights[scales] / totals.weights[inexact]).astype(float)
    with np.errstate(all="ignore"):
        harmless = right.impurities[scales] * ratios * walk.yardstick.least_impurity_share
    is_right[inexact] = is_excused & (miss <= harmless)
    return is_right


def _means_and_variances(
    criterion: SquaredError, totals: NodeTotals, numbers: StoredNumbers
) -> _Right:
    every = totals.stacked(slice(None))
    means: list[Array] = [mean.estimate() for mean in numbers.means(every)]
    squares: Array = np.fromiter((extent[0] for extent in totals.extents), object)
    variances: Array = criterion.variance(every, squares)

    def is_over_a_power_of_two(nodes: Array) -> Array:
        top, bottom = variances.numerator[nodes], variances.denominator[nodes]
        return top * (bottom & -bottom) % bottom == 0

    values = np.fromiter(zip(*means, strict=True), object)
    return _Right(values, variances.estimate().astype(float), is_over_a_power_of_two)


def _shares_and_impurities(
    criterion: ImpurityCriterion,
    totals: NodeTotals,
    numbers: StoredNumbers,
    rounding: RoundingBounds,
) -> _Right:
    def is_exact(nodes: Array) -> Array:
        found = totals.mapped(lambda x: rounding.is_impurity_exact(x, criterion.impurity(x)), nodes)
        return found.astype(bool)

    every = slice(None)
    shares = totals.mapped(lambda x: tuple(map(Quotient.estimate, numbers.means(x))), every)
    impurities = totals.mapped(lambda x: criterion.impurity(x).estimate(), every)
    return _Right(shares, impurities.astype(float), is_exact)


def _column(records: Iterable[object], name: str) -> Array:
    return np.fromiter(map(attrgetter(name), records), object)
