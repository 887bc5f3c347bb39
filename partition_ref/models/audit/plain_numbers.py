"""Judges with NumPy the stored numbers that are right, or are plainly off only by rounding.

It finds what `StoredNumbers` would find, and leaves to that class each node that may have a fault.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from math import ceil
from operator import attrgetter
from sys import float_info
from typing import NamedTuple

import numpy as np

from partition_ref.gordon_olshen.scores.arrays import Array
from partition_ref.models.audit.node_totals import NodeTotals
from partition_ref.models.audit.rounding import ErrorBounds
from partition_ref.models.audit.stored import StoredNumbers
from partition_ref.models.audit.verdicts import NumberKind, NumberVerdict
from partition_ref.models.audit.walk import Walk
from partition_ref.models.criteria.amounts import Amount, Quotient
from partition_ref.models.criteria.cart import ImpurityCriterion, SquaredError
from partition_ref.models.imported import NodeStatistics
from partition_ref.models.packed import records

_EVERY_NODE = slice(None)


class _Number(NamedTuple):
    """One of the numbers that every node stores, such as its weight."""

    kind: NumberKind
    stored: Array
    doubles: Array
    """What each node should store."""
    exact_at: Callable[[Array], Iterable[Amount]]
    position: int | None = None

    @staticmethod
    def of_quotients(
        kind: NumberKind,
        stored: Array,
        right_at: Callable[[Array], Array],
        nonzero: Array = _EVERY_NODE,
    ) -> "_Number":
        """`right_at` takes some nodes, and gives their exact numbers as a `Quotient` of arrays."""
        doubles = np.zeros(len(stored))
        doubles[nonzero] = right_at(nonzero).estimate()
        return _Number(kind, stored, doubles, lambda nodes: records(Quotient, *right_at(nodes)))

    def misses(self, nodes: Array) -> Array:
        """By how much it is off at these nodes. That is NaN where it is not stored."""
        return abs(self.stored[nodes].astype(float) - self.doubles[nodes])


class PlainNumbers:
    """`parents` has each node's parent, and `is_pure` says whether its responses are all equal."""

    def __init__(
        self, walk: Walk, totals: NodeTotals, numbers: StoredNumbers, parents: Array, is_pure: Array
    ) -> None:
        self._walk, self._totals, self._numbers = walk, totals, numbers
        self._parents, self._is_pure = parents, is_pure

    def cleared(self, is_clear: Array) -> Array:
        """Which of the marked nodes need no visit. Their findings go to the `StoredNumbers`."""
        walk, stored = self._walk, self._walk.tree.stored
        criterion, unit = walk.criterion, walk.sample.weights.unit
        # No node may overflow. The bound on the formula is greatest at the root, or 0 if one could.
        fits = walk.root_error_bounds.formula and walk.whole.weight * ceil(unit) < 2**1000
        if not (stored and fits and walk.rounding and isinstance(criterion, ImpurityCriterion)):
            return is_clear & (not stored)
        self._criterion, self._rounding = criterion, walk.rounding
        values, impurities, rows, weights = (
            np.fromiter(map(attrgetter(name), stored), object) for name in NodeStatistics._fields
        )
        is_clear = is_clear & (rows == self._totals.sizes)
        numbers = [_Number.of_quotients("wrong-weight", weights, self._weights)]
        if criterion.has_classes:
            is_clear &= values == self._shares()
        else:
            numbers += self._means(values)
        with np.errstate(all="ignore"):
            return self._excused(numbers, self._impurity(impurities), is_clear)

    def _excused(self, others: list[_Number], impurity: _Number, is_clear: Array) -> Array:
        numbers = *others, impurity
        inexact = [np.flatnonzero(is_clear & (x.stored != x.doubles)) for x in numbers]
        parents = self._parents[inexact[-1]]  # A library computes an impurity at the parent.
        bounds = self._bounds(np.concatenate([*inexact[:-1], parents]))
        for number, nodes in zip(numbers, inexact, strict=True):
            if len(nodes):
                is_clear[nodes] &= number.misses(nodes) <= self._allowances(number, nodes, bounds)
        # An impurity that is within the rounding of its own formula is no finding.
        right_up_to = np.maximum(bounds.formula[parents], float_info.min)
        inexact[-1] = inexact[-1][impurity.misses(inexact[-1]) > right_up_to]
        for number, nodes in zip(numbers, inexact, strict=True):
            self._report(number, nodes[is_clear[nodes]])
        return is_clear

    def _weights(self, nodes: Array) -> Quotient:
        numerator, denominator = self._walk.sample.weights.unit.as_integer_ratio()
        weights = self._totals.weights[nodes]
        return Quotient(weights * numerator, np.full_like(weights, denominator))

    def _shares(self) -> Array:
        means = self._numbers.means
        return self._totals.mapped(lambda x: tuple(map(Quotient.estimate, means(x))), _EVERY_NODE)

    def _means(self, values: Array) -> Iterator[_Number]:
        def mean_at(output: int, nodes: Array) -> Quotient:
            part = self._totals.stacked(nodes)
            return self._numbers.means(part._replace(sums=[part.sums[output]]))[0]

        for output in range(count := len(self._totals.sums)):
            stored = np.fromiter((x[output] if x else None for x in values), object)
            mean = _Number.of_quotients("wrong-value", stored, partial(mean_at, output))
            yield mean._replace(position=output) if count > 1 else mean

    def _impurity(self, stored: Array) -> _Number:
        if not self._criterion.has_classes:
            return _Number.of_quotients("wrong-impurity", stored, self._variances, ~self._is_pure)
        mapped, impurity = self._totals.mapped, self._criterion.impurity
        doubles = mapped(lambda x: impurity(x).estimate(), _EVERY_NODE).astype(float)
        return _Number("wrong-impurity", stored, doubles, partial(mapped, impurity))

    def _variances(self, nodes: Array) -> Quotient:
        return SquaredError().variance(self._totals.stacked(nodes), self._totals.extents[0][nodes])

    def _bounds(self, needed: Array) -> Array:
        """`ErrorBounds` of arrays over all the nodes. They are 0 except at the `needed` ones."""
        totals, nodes = self._totals, np.flatnonzero(np.bincount(needed))
        of_nodes: Array = np.take(totals.sizes, nodes), totals.weights[nodes], totals.extent(nodes)
        found = self._rounding.without_overflow(*of_nodes)
        table = np.zeros((len(found), len(totals.sizes)))
        table[:, nodes] = np.broadcast_arrays(*found)
        return ErrorBounds(*table)

    def _allowances(self, number: _Number, nodes: Array, bounds: Array) -> Array:
        """Errors that are within the bounds, and surely too small to matter (Lemma 18.11)."""
        yardstick = self._walk.yardstick
        if number.kind == "wrong-weight":
            return bounds.weights[nodes] * number.doubles[nodes]
        if number.kind == "wrong-value":
            return np.minimum(bounds.values[nodes], yardstick.least_value)
        parents, weights = self._parents[nodes], self._totals.weights
        scales = np.where(self._is_pure[nodes], parents, nodes)
        ratios = (weights[scales] / weights[nodes]).astype(float)
        harmless = number.doubles[scales] * ratios * yardstick.least_impurity_share
        # The bound for a side is least if that side has all its parent's weight.
        allowances = np.minimum(bounds.of_side(1, 1)[parents], harmless)
        of_exact_sums = np.flatnonzero(bounds.sums[parents] == 0)
        allowances[of_exact_sums[self._may_be_exact(nodes[of_exact_sums])]] = -1
        return allowances

    def _may_be_exact(self, nodes: Array) -> Array:
        """True wherever `RoundingBounds.is_impurity_exact` is."""
        if not self._criterion.has_classes:  # Only a variance over a power of two is a double.
            top, bottom = self._variances(nodes)
            return top * (bottom & -bottom) % bottom == 0
        is_exact, impurity = self._rounding.is_impurity_exact, self._criterion.impurity
        return self._totals.mapped(lambda x: is_exact(x, impurity(x)), nodes).astype(bool)

    def _report(self, number: _Number, nodes: Array) -> None:
        rights, rows = list(number.exact_at(nodes)), np.take(self._totals.sizes, nodes).tolist()
        fields = nodes.tolist(), repeat(number.kind), rows, repeat("rounding"), number.stored[nodes]
        ranges = zip(rights, rights, strict=True)
        self._numbers.findings += records(NumberVerdict, *fields, ranges, repeat(number.position))
