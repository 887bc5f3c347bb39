"""The screen of a large node in floats, with NumPy. It is only faster: no verdict depends on it."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

from partition_ref.models.criteria.amounts import Amount, Quotient
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.node_scans import NO_SLACK, NodeScan
from partition_ref.models.criteria.responses import Responses

_MOST_SUMS = 12
_MOST_BITS = 150  # With longer numbers, a square in the screen could overflow.


class Arrays:
    """Screens the nodes of one sample."""

    def __init__(self, responses: Responses) -> None:
        self._responses = responses

    def scan(self, lanes: Lanes, exact: Callable[[Lanes], NodeScan]) -> NodeScan:
        """A scan for Gini's impurity or the variance. Where floats cannot serve, it is `exact`."""
        responses, _, whole, sums = lanes.part
        if not self._doubles or (responses.has_classes and sum(map(len, sums)) > _MOST_SUMS):
            return exact(lanes)
        order = np.asarray(lanes.rows, np.intp).reshape(-1, lanes.size)
        every_weight, *outputs = self._doubles
        weights: Any = 1.0 if responses.is_unweighted else every_weight.take(order)
        squares, reach = 0.0, 0.0
        for output, totals in zip(outputs, sums, strict=True):
            values = output.take(order)
            for label, total in totals.items() if responses.has_classes else [(None, totals)]:
                y, mean = values if label is None else values == label, total / whole
                squares += ((y - mean) * weights).cumsum(axis=1) ** 2
                reach += whole * (abs(mean) + float(abs(y[0]).max()))
        lefts = np.arange(1.0, whole + 1) if responses.is_unweighted else weights.cumsum(axis=1)
        return ArrayScan(lanes, exact, squares, (lefts * (2 / whole) - 1) ** 2, reach)

    @cached_property
    def _doubles(self) -> list[Any]:
        """The weights and each output as arrays of doubles. Empty if a number is too large."""
        columns = self._responses.weights, *self._responses.outputs
        if any(max(map(abs, column)) >> _MOST_BITS for column in columns):
            return []
        return [np.array(list(map(float, column))) for column in columns]


class ArrayScan(NodeScan):
    """A `SquaresScan` that is screened in floats (Lemma 18.7).

    At each position, `squares` has the sum of (s/W)², and `offsets` has (2L/W − 1)². `reach` bounds
    the sum of the absolute terms of every sum, before the mean is subtracted.
    """

    def __init__(
        self,
        lanes: Lanes,
        exact: Callable[[Lanes], NodeScan],
        squares: Any,
        offsets: Any,
        reach: float,
    ) -> None:
        self.lanes, self._make_exact = lanes, exact
        self._squares, self._offsets, self._reach = squares, offsets, reach
        responses, _, whole, sums = lanes.part
        numerator, denominator = responses.squared_unit
        self._factor = numerator, denominator * len(sums) * whole * whole
        self._gains: dict[int, Amount] = {}

    def gain(self, position: int) -> Amount:
        if position not in self._gains:
            # To add up one side is quicker than a whole exact scan, unless there are many ties.
            is_early = len(self._gains) < 2 * len(self.lanes.axes)
            self._gains[position] = (self._summed_gain if is_early else self._exact.gain)(position)
        return self._gains[position]

    def promise(self, position: int) -> float:
        return self._promises[position]

    def rivals(self, position: int, slack: Fraction = NO_SLACK) -> list[int]:
        gain = self.gain(position)
        assert isinstance(gain, Quotient)
        merit = (gain.number - slack) * self._factor[1] / self._factor[0]
        if merit * self.lanes.part.weight**2 < 1:  # Every cut with a gain has more merit.
            return list(range(len(self.lanes.rows)))
        scale = 4 / float(merit)
        radius = (
            1
            - (self.lanes.size + len(self.lanes.part.sums) + 32)
            * (2 + self._reach * sqrt(scale))
            * 2.0**-50
        )
        is_outside = self._squares * scale + self._offsets >= max(0.0, radius) ** 2
        is_outside[:, -1] = False
        found: list[int] = np.flatnonzero(is_outside).tolist()
        return found

    def _summed_gain(self, position: int) -> Quotient:
        responses, _, whole, sums = self.lanes.part
        _, _, left, shares = responses.part(min(self.lanes.divided(position), key=len))
        pairs: Any = zip(sums, shares, strict=True)
        if responses.has_classes:
            pairs = [(t, part.get(c, 0)) for totals, part in pairs for c, t in totals.items()]
        numerator = sum((whole * share - total * left) ** 2 for total, share in pairs)
        return Quotient(numerator * self._factor[0], left * (whole - left) * self._factor[1])

    @cached_property
    def _exact(self) -> NodeScan:
        return self._make_exact(self.lanes)

    @cached_property
    def _promises(self) -> list[float]:
        ratios = self._squares / np.maximum(1 - self._offsets, 2.0**-52)
        promises: list[float] = ratios.ravel().tolist()
        return promises
