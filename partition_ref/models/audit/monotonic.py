"""`monotonic_cst`: the bounds that a node inherits, and the cuts that keep within them.

A cut on a constrained axis must leave both sides' predictions within the node's bounds, and in the
right order. Their midpoint is then an upper bound in one subtree and a lower bound in the other.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, groupby
from typing import NamedTuple

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.audit.rounding import UNIT_ROUNDOFF, ErrorBounds
from partition_ref.models.audit.sample import TrainingSample
from partition_ref.models.criteria.cart import AbsoluteError
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.node_scans import running_medians
from partition_ref.models.criteria.responses import Part


class PredictionRange(NamedTuple):
    """The interval to which a node's prediction is clipped."""

    low: Exact = -math.inf
    high: Exact = math.inf
    error: float = 0.0
    """A bound on the rounding error in the library's `low` and `high`."""

    def clipped(self, value: Fraction) -> Fraction:
        return Fraction(min(max(value, self.low), self.high))


class Leeway(NamedTuple):
    """The rounding error bounds at a node, and the largest error excused in its prediction."""

    error_bounds: ErrorBounds
    most: Exact


class Constraints:
    """The monotonic constraints of one tree, with a sign for each axis.

    A node's prediction is its mean, the midpoint of its medians, or the share of class `rising`.
    """

    def __init__(
        self, signs: Sequence[int], sample: TrainingSample, criterion: Criterion, rising: int
    ) -> None:
        self.signs, self.rising, responses = signs, rising, sample.responses
        self._weights, self._unit, (values,) = responses.weights, responses.unit, responses.outputs
        self._values = [int(x == rising) for x in values] if responses.has_classes else values
        self._has_classes = responses.has_classes
        self._takes_medians = isinstance(criterion, AbsoluteError)

    def prediction(self, rows: Sequence[int]) -> Fraction:
        return Fraction(*self._running(rows)[-1]) * self._unit

    def below(
        self, bounds: PredictionRange, axis: int, sides: Sequence[Part], error_bounds: ErrorBounds
    ) -> list[PredictionRange]:
        """The bounds of a cut's two sides."""
        if not (sign := self.signs[axis]) or not all(side.rows for side in sides):
            return [bounds, bounds]
        values = [self.prediction(side.rows) for side in sides]
        middle, weights = (values[0] + values[1]) / 2, [side.weight for side in sides]
        error = max(bounds.error, self._error(values, min(weights), sum(weights), error_bounds))
        return [
            PredictionRange(bounds.low, middle, error),
            PredictionRange(middle, bounds.high, error),
        ][::sign]

    def allows(
        self, bounds: PredictionRange, axis: int, sides: Sequence[Part], leeway: Leeway | None
    ) -> bool:
        """Whether a cut meets the constraints, or with `leeway`, may do so after rounding."""
        if not self.signs[axis]:
            return True
        values, weights = [self.prediction(x.rows) for x in sides], [x.weight for x in sides]
        tolerance = self._tolerance(bounds, values, min(weights), sum(weights), leeway)
        return self._margin(bounds, axis, values) >= -tolerance

    def kept(
        self,
        bounds: PredictionRange,
        lanes: Lanes,
        positions: Sequence[int],
        leeway: Leeway | None,
        surely: bool,
    ) -> Iterator[int]:
        """The cuts that `allows` accepts, or with `surely`, those that no rounding can reject.

        A cut whose two sides are not strictly in the right order is always left out.
        """
        size, whole = lanes.size, lanes.part.weight
        for lane, cuts in groupby(positions, key=lambda position: position // size):
            if not self.signs[axis := lanes.axes[lane]]:
                yield from cuts
                continue
            lefts, rights = self._running(lanes.lane(lane)), self._running(lanes.lane(lane)[::-1])
            for position in cuts:
                sides = lefts[position % size], rights[size - 2 - position % size]
                (a, b), (c, d) = sides[:: self.signs[axis]]
                if a * d >= c * b:
                    continue
                values, left = (
                    [Fraction(*x) * self._unit for x in sides],
                    lanes.left_weight(position),
                )
                tolerance = self._tolerance(bounds, values, min(left, whole - left), whole, leeway)
                margin = self._margin(bounds, axis, values)
                if margin > tolerance if surely else margin >= -tolerance:
                    yield position

    def _tolerance(
        self,
        bounds: PredictionRange,
        values: Sequence[Fraction],
        lighter: int,
        whole: int,
        leeway: Leeway | None,
    ) -> Exact:
        """The margin within which rounding may decide a constraint either way."""
        if not leeway:
            return 0.0
        error = bounds.error + self._error(values, lighter, whole, leeway.error_bounds)
        return min(2 * error, leeway.most)

    def _error(
        self, values: Sequence[Fraction], lighter: int, whole: int, error_bounds: ErrorBounds
    ) -> float:
        """A bound on the error in each side's prediction, and in their midpoint (Lemma 18.6)."""
        largest = 1 if self._has_classes else float(min(max(map(abs, values)), Fraction(2**1000)))
        return error_bounds.of_side_value(lighter, whole) + 4 * UNIT_ROUNDOFF * largest

    def _margin(self, bounds: PredictionRange, axis: int, values: Sequence[Fraction]) -> Exact:
        """The margin by which the tightest condition is met. It is negative if one is broken."""
        lower, upper = values[:: self.signs[axis]]
        return min(lower - bounds.low, upper - lower, bounds.high - upper)

    def _running(self, rows: Sequence[int]) -> list[tuple[int, int]]:
        """The prediction after each row, as (numerator, denominator)."""
        weights = gather(self._weights, rows)
        pairs = zip(gather(self._values, rows), weights, strict=True)
        if self._takes_medians:
            return [(ends, 2) for _, ends in running_medians(pairs)]
        return list(zip(accumulate(y * w for y, w in pairs), accumulate(weights), strict=True))
