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
from partition_ref.models.audit.rounding import ErrorBounds, RoundingBounds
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
    held: Array
    """Each node's right number, rounded to a double."""
    right_at: Callable[[Array], Iterable[Amount]]
    """Gives the right numbers of some nodes, exactly."""
    position: int | None = None

    @staticmethod
    def of_quotients(
        kind: NumberKind,
        stored: Array,
        quotients_at: Callable[[Array], Array],
        nonzero: Array = _EVERY_NODE,
    ) -> "_Number":
        """`quotients_at` gives the right numbers of some nodes, as one `Quotient` of two arrays.

        The right number is known to be 0 at each node that `nonzero` does not select.
        """
        held = np.zeros(len(stored))
        held[nonzero] = quotients_at(nonzero).estimate()
        return _Number(kind, stored, held, lambda nodes: records(Quotient, *quotients_at(nodes)))

    def misses(self, nodes: Array) -> Array:
        """By how much it is off at these nodes. That is NaN where it is not stored."""
        return abs(self.stored[nodes].astype(float) - self.held[nodes])


class PlainNumbers:
    """The check of one tree's stored numbers, for all its nodes at once.

    `parents` has each node's parent, and `is_pure` says whether its responses are all equal.
    """

    _criterion: ImpurityCriterion
    _rounding: RoundingBounds

    def __init__(
        self, walk: Walk, totals: NodeTotals, numbers: StoredNumbers, parents: Array, is_pure: Array
    ) -> None:
        self._walk, self._totals, self._numbers = walk, totals, numbers
        self._parents, self._is_pure = parents, is_pure

    def cleared(self, is_clear: Array) -> Array:
        """Which of the marked nodes need no visit. Their findings go to the `StoredNumbers`."""
        walk, stored = self._walk, self._walk.tree.stored
        if not stored:
            return is_clear
        # If any node's numbers could overflow, so could the root's, and then its `formula` is 0.
        is_weight_small = walk.whole.weight * ceil(walk.sample.weights.unit) < 2**1000
        is_in_range = is_weight_small and walk.root_error_bounds.formula
        if not (is_in_range and walk.rounding and isinstance(walk.criterion, ImpurityCriterion)):
            return np.zeros_like(is_clear)
        self._criterion, self._rounding = walk.criterion, walk.rounding
        values, impurities, rows, weights = (
            np.fromiter(map(attrgetter(name), stored), object) for name in NodeStatistics._fields
        )
        is_clear = is_clear & (rows == self._totals.sizes)
        numbers = [_Number.of_quotients("wrong-weight", weights, self._weights)]
        if self._criterion.has_classes:
            is_clear &= values == self._shares()  # A node with a rounded share is visited.
        else:
            numbers += self._means(values)
        with np.errstate(all="ignore"):
            self._judge(numbers, self._impurity(impurities), is_clear)
        return is_clear

    def _judge(self, others: list[_Number], impurity: _Number, is_clear: Array) -> None:
        """Unmark each node with an error beyond its allowance, and report those of the rest."""
        numbers = *others, impurity
        inexact = [np.flatnonzero(is_clear & (x.stored != x.held)) for x in numbers]
        *of_others, of_impurity = inexact
        parents = self._parents[of_impurity]  # A library computes an impurity at the parent.
        bounds = self._bounds(np.concatenate([*of_others, parents]))
        for number, nodes in zip(numbers, inexact, strict=True):
            if len(nodes):
                is_clear[nodes] &= number.misses(nodes) <= self._allowances(number, nodes, bounds)
        # An impurity that is within the rounding of its own formula is no finding.
        is_off = impurity.misses(of_impurity) > np.maximum(bounds.formula[parents], float_info.min)
        for number, nodes in zip(numbers, [*of_others, of_impurity[is_off]], strict=True):
            self._report(number, nodes[is_clear[nodes]])

    def _weights(self, nodes: Array) -> Quotient:
        weights: Array = self._totals.weights[nodes]
        numerators, denominator = self._numbers.weight(weights)
        return Quotient(numerators, np.full_like(weights, denominator))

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
        held = mapped(lambda x: impurity(x).estimate(), _EVERY_NODE).astype(float)
        return _Number("wrong-impurity", stored, held, partial(mapped, impurity))

    def _variances(self, nodes: Array) -> Quotient:
        return SquaredError().variance(self._totals.stacked(nodes), self._totals.extents[0][nodes])

    def _bounds(self, needed: Array) -> Array:
        """`ErrorBounds` of arrays over all the nodes. They are 0 except at the `needed` ones."""
        totals, nodes = self._totals, np.flatnonzero(np.bincount(needed))
        found = self._rounding.assuming_no_overflow(*totals.for_bounds(nodes))
        table = np.zeros((len(found), len(totals.sizes)))
        table[:, nodes] = np.broadcast_arrays(*found)
        return ErrorBounds(*table)

    def _allowances(self, number: _Number, nodes: Array, bounds: Array) -> Array:
        """Errors that are within the bounds, and surely too small to matter (Lemma 18.11)."""
        yardstick = self._walk.yardstick
        if number.kind == "wrong-weight":
            return bounds.weights[nodes] * number.held[nodes]
        if number.kind == "wrong-value":
            return np.minimum(bounds.values[nodes], yardstick.least_value)
        parents, weights = self._parents[nodes], self._totals.weights
        scales = np.where(self._is_pure[nodes], parents, nodes)
        ratios = (weights[scales] / weights[nodes]).astype(float)
        harmless = number.held[scales] * ratios * yardstick.least_impurity_share
        # A side's bound grows as its share of the weight falls, so take that for a share of 1.
        allowances = np.minimum(bounds.of_side(1, 1)[parents], harmless)
        # With exact sums and a formula that rounds nothing, no error is allowed.
        of_exact_sums = np.flatnonzero(bounds.sums[parents] == 0)
        allowances[of_exact_sums[self._may_be_exact(nodes[of_exact_sums])]] = -1
        return allowances

    def _may_be_exact(self, nodes: Array) -> Array:
        """True wherever `RoundingBounds.is_impurity_exact` is."""
        if not self._criterion.has_classes:
            # A quotient is a double only if its denominator's odd part divides its numerator.
            numerators, denominators = self._variances(nodes)
            return numerators % (denominators // (denominators & -denominators)) == 0
        is_exact, impurity = self._rounding.is_impurity_exact, self._criterion.impurity
        return self._totals.mapped(lambda x: is_exact(x, impurity(x)), nodes).astype(bool)

    def _report(self, number: _Number, nodes: Array) -> None:
        rights, rows = list(number.right_at(nodes)), self._totals.sizes[nodes]
        fields = nodes.tolist(), repeat(number.kind), rows, repeat("rounding"), number.stored[nodes]
        ranges = zip(rights, rights, strict=True)
        self._numbers.findings += records(NumberVerdict, *fields, ranges, repeat(number.position))
