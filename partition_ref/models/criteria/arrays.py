"""The criteria on NumPy's arrays: estimates that screen the cuts of a whole level of nodes."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from partition_ref.gordon_olshen.scores.arrays import (
    Array,
    Estimates,
    Level,
    distances,
    variance_falls,
)
from partition_ref.models.criteria.amounts import Amount
from partition_ref.models.criteria.cart import AbsoluteError, Entropy, Gini, Poisson
from partition_ref.models.criteria.criterion import Criterion, DistanceCriterion
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.node_scans import NO_SLACK, NodeScan
from partition_ref.models.criteria.responses import Responses

# The limits within which the margins are proved.
_MOST_SUMS = 64
_MOST_BITS = 300

_LONG_LANE = 10_000  # Such lanes are best taken one at a time, so that each stays in the cache.


class Screen:
    """One criterion on one sample. It has estimates only if it `is_usable`."""

    def __init__(self, responses: Responses, criterion: Criterion) -> None:
        self.criterion, columns = criterion, [responses.weights, *responses.outputs]
        # For each output, how many running sums it takes: one for each class, or just one.
        self._sums = [max(y) + 1 if responses.has_classes else 1 for y in responses.outputs]
        self.is_usable = not (
            isinstance(criterion, AbsoluteError)
            or sum(self._sums) > _MOST_SUMS
            or any(max(max(column), -min(column)) >> _MOST_BITS for column in columns)
        )
        if self.is_usable:
            self._weights, *self._outputs = (np.array(column, float) for column in columns)

    def scan(self, lanes: Lanes) -> NodeScan:
        return ArrayScan(lanes, self) if self.is_usable else self.criterion.scan(lanes)

    def estimates(self, level: Level) -> Estimates:
        """A cut that the criterion does not allow has the estimate −∞."""
        criterion, weights = self.criterion, self._weights[level.members]
        outputs = [y[level.members] for y in self._outputs]
        if isinstance(criterion, DistanceCriterion):
            return distances(level, weights, outputs[0] == 0, criterion.paper.scan_of(1, 1).f_cost)
        if isinstance(criterion, Poisson):
            return _deviance_falls(level, weights, outputs)
        if not criterion.has_classes:
            return variance_falls(level, weights, outputs)
        indicators = [y == c for y, k in zip(outputs, self._sums, strict=True) for c in range(k)]
        if isinstance(criterion, Entropy):
            return _entropy_falls(level, weights, indicators, len(outputs))
        assert isinstance(criterion, Gini)
        # The indicators of two classes have the same variance.
        return variance_falls(level, weights, indicators[:1] if self._sums == [2] else indicators)


def _entropy_falls(
    level: Level, weights: Array, indicators: Sequence[Array], outputs: int
) -> Estimates:
    """Σ x log x over the classes' shares on both sides, less that of the sides (Lemma 18.9)."""
    shares, left = level.shares(weights), level.left_shares(weights)
    falls = np.zeros(level.rows.shape)
    falls -= outputs * (_times_log(left) + _times_log(1 - left))
    for indicator in indicators:
        own = level.running_shares(shares * indicator)
        falls += _times_log(own)
        falls += _times_log(level.spread(level.totals(shares * indicator)) - own)
    whole = level.totals(weights)
    with np.errstate(all="ignore"):
        spacings = whole ** -(2 * outputs * whole + 1)
    return Estimates(falls, 100 * (len(indicators) + outputs) * level.error, spacings)


def _deviance_falls(level: Level, weights: Array, outputs: Sequence[Array]) -> Estimates:
    """Σ p log(p/l) over the sides, which have shares p of Σ w y and l of Σ w (Lemma 18.9)."""
    left, least = level.left_shares(weights), level.spread(level.error)
    log_left, log_right = (np.log(np.maximum(side, least)) for side in (left, 1 - left))
    totals = [level.totals(weights * y) for y in outputs]
    whole = np.maximum(sum(totals), 1)
    falls = np.zeros(level.rows.shape)
    for y, total in zip(outputs, totals, strict=True):
        own = level.running_shares(level.shares(weights * y))
        rest = 1 - own
        fall = _times_log(own) + _times_log(rest) - own * log_left - rest * log_right
        falls += fall * level.spread(total / whole)
        if not y.all():  # No side may have responses that sum to 0.
            is_positive = (y > 0).astype(np.int64)
            counts = level.running(is_positive)
            falls[(counts == 0) | (counts == level.spread(level.totals(is_positive)))] = -np.inf
    peak_over_mean = level.totals(sum(outputs), np.maximum) * level.totals(weights) / whole
    return Estimates(falls, (400 + 5 * peak_over_mean) * level.error)


def _times_log(shares: Array) -> Array:
    """x log x, for shares that rounding may have left at or just below 0."""
    positive = np.maximum(shares, 2.0**-100)
    for lane in np.atleast_2d(positive) if positive.shape[-1] > _LONG_LANE else [positive]:
        lane *= np.log(lane)
    return positive


class ArrayScan(NodeScan):
    """The scan of one large node, as a level of its own."""

    may_refuse_cuts = True

    def __init__(self, lanes: Lanes, screen: Screen) -> None:
        self.lanes, self._criterion = lanes, screen.criterion
        rows = np.array(lanes.rows, np.intp).reshape(-1, lanes.size)
        values, (self._margin,), _ = screen.estimates(Level(rows, None, [lanes.size]))
        self._estimates = values.ravel()
        self._gains: dict[int, Amount] = {}

    def gain(self, position: int) -> Amount:
        if position not in self._gains:
            # To add up one side is quicker than a whole exact scan, unless there are many ties.
            if len(self._gains) < 2 * len(self.lanes.axes):
                sides = self.lanes.part.divided(*self.lanes.divided(position))
                self._gains[position] = self._criterion.gain(self.lanes.part, *sides)
            else:
                self._gains[position] = self._exact.gain(position)
        return self._gains[position]

    def promise(self, position: int) -> float:
        estimate: float = self._estimates.item(position)
        return estimate

    def is_scored(self, position: int) -> bool:
        return self.promise(position) > -np.inf

    def rivals(self, position: int, slack: Fraction = NO_SLACK) -> list[int]:
        if slack:
            return self._exact.rivals(position, slack)
        # Each of two estimates may be off by one margin, and the third covers this subtraction.
        need = self.promise(position) - 3 * self._margin
        found: list[int] = np.flatnonzero(self._estimates >= need).tolist()
        return found

    @cached_property
    def _exact(self) -> NodeScan:
        return self._criterion.scan(self.lanes)
