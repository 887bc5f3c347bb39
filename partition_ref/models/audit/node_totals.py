"""The totals of every node's rows, added up exactly from the leaves with NumPy."""

from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any, Literal

import numpy as np

from partition_ref.gordon_olshen.scores.arrays import Array
from partition_ref.models.audit.rounding import Extent, Reduction
from partition_ref.models.audit.survey import Survey
from partition_ref.models.criteria.responses import Part, Responses

_FEW_CLASSES = 32  # In all the outputs. With more, it is better to count them at each node.


class NodeTotals:
    """What `Responses.part` and `RoundingBounds.extent` would find at each node of a survey."""

    def __init__(
        self,
        survey: Survey,
        responses: Responses,
        extent_terms: Sequence[tuple[Sequence[int], Reduction]],
    ) -> None:
        self._survey, self._responses = survey, responses
        # Each node takes a slice of the rows, and an array is quicker to slice than a list.
        self._rows = array("I", survey.order.astype(np.uintc).tobytes())
        self._starts = survey.starts.tolist()
        self.sizes: Array = survey.sizes.astype(object)
        weights = self.sizes if responses.is_unweighted else self.of(responses.weights)
        self.weights = weights.astype(object)
        self.extents = [self.of(*terms).astype(object) for terms in extent_terms]
        """For each number of an `Extent`, its value at every node."""
        self.sums: list[Array] = []
        """For each output, each node's entry in `Part.sums`. It is empty with many classes."""
        if not responses.has_classes:
            self.sums = [self.of(products).astype(object) for products in responses.products]
        elif sum(max(y) + 1 for y in responses.outputs) <= _FEW_CLASSES:
            self._add_up_classes()

    def part(self, node: int) -> Part:
        start = self._starts[node]
        rows = self._rows[start : start + self.sizes[node]]
        if not self.sums:
            return self._responses.part(rows)
        return Part(self._responses, rows, self.weights[node], [x[node] for x in self.sums])

    def extent(self, nodes: int | Array) -> Extent:
        """One node's extent, or for many nodes an extent whose numbers are arrays."""
        return tuple([x[nodes] for x in self.extents])

    def for_bounds(self, nodes: int | Array) -> tuple[int, int, Extent]:
        """The rows, weight and extent that `RoundingBounds` takes, of one node or of many."""
        return self.sizes[nodes], self.weights[nodes], self.extent(nodes)

    def stacked(self, nodes: Array) -> Part:
        """For numeric responses: one part without rows, whose weight and sums are arrays.

        A formula that only adds and multiplies a part's totals then serves all the nodes at once.
        """
        return Part(self._responses, (), self.weights[nodes], [x[nodes] for x in self.sums])

    def mapped(self, function: Callable[..., Any], *nodes: Array) -> Array:
        """For classes: `function` of each node's part, or of those of each fork and its children.

        It is called only once for each combination of the classes' weights, since most recur.
        """
        kinds = [self._kinds[each] for each in nodes]
        # The weights of a fork and of one child determine those of the other.
        keys = kinds[0].astype(np.int64) * len(self._examples) + kinds[-1]
        _, new, same = np.unique(keys, return_index=True, return_inverse=True)
        return np.fromiter(map(function, *(self._examples[x[new]] for x in kinds)), object)[same]

    def of(self, by_row: Array, reduction: Reduction | Literal["minimum"] = "add") -> Array:
        """For each node, its rows' integers combined, or 0."""
        survey, leaves, terms = self._survey, self._survey.leaves, _as_summable(by_row)
        ufunc, totals = getattr(np, reduction), np.zeros(len(self.sizes), terms.dtype)
        totals[leaves] = ufunc.reduceat(terms[survey.order], survey.starts[leaves])
        for forks in reversed(survey.forks_by_level):
            totals[forks] = ufunc(totals[survey.left[forks]], totals[survey.right[forks]])
        return totals

    def _add_up_classes(self) -> None:
        """Nodes that have the same weight in every class are alike, and share their `sums`."""
        weights = _as_summable(self._responses.weights)
        outputs = [
            [self.of(np.where(labels == c, weights, 0)).tolist() for c in range(labels.max() + 1)]
            for labels in map(np.array, self._responses.outputs)
        ]
        firsts: dict[tuple[int, ...], int] = {}
        keys = zip(*chain.from_iterable(outputs), strict=True)
        first_alike = np.fromiter(map(firsts.setdefault, keys, count()), np.intp)
        self._kinds = np.searchsorted(list(firsts.values()), first_alike)
        """For each node, the place in `_examples` of a part that is like its own."""
        for classes in outputs:
            sums = ({c: x[i] for c, x in enumerate(classes) if x[i]} for i in firsts.values())
            self.sums.append(np.fromiter(sums, object)[self._kinds])
        self._examples = np.fromiter(map(self.part, firsts.values()), object)


def _as_summable(integers: Array) -> Array:
    """The integers in 64 bits if no sum of them can overflow, and otherwise as Python's own."""
    with suppress(OverflowError):
        terms = np.asarray(integers, np.int64)
        if max(int(terms.max()), -int(terms.min())) * len(terms) < 2**63:
            return terms
    return np.asarray(integers, object)
