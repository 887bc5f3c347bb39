"""Walks down a tree, with the training rows that reach each node and the bounds it inherits."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, pairwise
from random import Random

from partition_ref.data.columns import Columns
from partition_ref.errors import InputError
from partition_ref.gordon_olshen.scores.presorted import SHORT_ORDER, Presorted, gather
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.audit.materiality import LARGE_NODE, Negligible, Yardstick
from partition_ref.models.audit.monotonic import Constraints, PredictionRange
from partition_ref.models.audit.rounding import NO_ERROR, ErrorBounds, RoundingBounds, sum_error
from partition_ref.models.audit.sample import TrainingSample
from partition_ref.models.criteria.cart import Gini, Poisson, SquaredError
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.criteria.lanes import (
    MISSING,
    Lanes,
    gappy_axes,
    levels_of,
)
from partition_ref.models.criteria.node_scans import NodeScan
from partition_ref.models.criteria.responses import Part
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree

_POISSON_ZERO = Fraction(10, 2**52)  # scikit-learn takes a sum of responses up to this for 0.


@dataclass(slots=True)
class Visit:
    part: Part
    depth: int
    bounds: PredictionRange
    above: tuple[ErrorBounds, int]
    """The parent's error bounds and weight. A library computes a node's impurity at its parent."""
    large: tuple[Part, ...]
    """The large nodes on the path from the root, which set the scale of what is negligible here."""
    index: int = 0
    error_bounds: ErrorBounds | None = None
    """Its own bounds, which `Walk.error_bounds` computes when they are first needed."""
    order: Sequence[int] | None = None
    """Its rows sorted on every axis, if the walk keeps them so."""
    lanes: Lanes | None = None
    cut: int = 0
    """At an internal node, the position of its own cut in `lanes`."""
    children: Sequence[Visit] = ()


class Walk:
    """The visits to a tree's nodes, depth first. Only rows of positive weight take part."""

    def __init__(
        self,
        tree: ImportedTree,
        columns: Columns,
        sample: TrainingSample,
        criterion: Criterion,
        first_stage: Negligible | None = None,
    ) -> None:
        """`first_stage` is for a later stage of boosting: what was negligible at the first root."""
        self.tree, self.sample, self.criterion = tree, sample, criterion
        self.levels, self.axes = list(map(levels_of, columns.columns)), range(tree.dimension)
        self._held = list(map(tree.precision.all_held, self.levels))
        self._gappy = gappy_axes(columns)
        self.rounding = (
            None if tree.precision.numbers == "exact" else RoundingBounds(sample, criterion)
        )
        self.constraints = None
        if signs := tree.splitter.monotonic_cst:
            known = tree.outputs[0].classes if sample.classes else ()
            rising = sample.class_numbers[0][known[-1]] if known else 1
            self.constraints = Constraints(signs, sample, criterion, rising)
        rows = [row for row, weight in enumerate(sample.weights.counts) if weight]
        # If rows of equal value came sorted by label, many positions between them would pass a
        # screen, although they are not cuts.
        Random(0).shuffle(rows)
        self.whole = sample.responses.part(rows)
        self.yardstick = Yardstick(criterion, self.whole, first_stage)
        self._large_weight = -(-self.whole.weight // LARGE_NODE)
        self._presorted, self._arrays = Presorted(self.levels), None
        if tree.splitter.tries_every_cut and self._presorted.numpy:
            from partition_ref.models.criteria.arrays import Arrays

            self._arrays = Arrays(sample.responses)
        self.root_error_bounds = self.rounding.at(self.whole) if self.rounding else NO_ERROR

    def __iter__(self) -> Iterator[Visit]:
        entries, error_bounds = self.tree.entries, self.root_error_bounds
        waiting = [
            Visit(
                self.whole,
                0,
                PredictionRange(),
                (error_bounds, self.whole.weight),
                (self.whole,),
                0,
                error_bounds,
            )
        ]
        if self.tree.splitter.tries_every_cut:  # Then each column is sorted only once.
            waiting[0].order = self._presorted.sorted(self.whole.rows, self.axes)
        while waiting:
            visit = waiting.pop()
            if isinstance(fork := entries[visit.index], Fork):
                left, right = visit.children = self._divide(visit, fork)
                left.index, right.index = fork.left, fork.right
                if visit.order is not None:
                    sides = self._presorted.divided(
                        visit.order,
                        left.part.rows,
                        isinstance(entries[fork.left], Fork),
                        isinstance(entries[fork.right], Fork),
                    )
                    left.order, right.order = sides[0] or None, sides[1] or None
                waiting += right, left
            yield visit

    def lanes(self, visit: Visit, axes: Sequence[int]) -> Lanes:
        order = visit.order if axes is self.axes else None
        if order is None:
            order = self._presorted.sorted(visit.part.rows, axes)
        return Lanes(visit.part, self.levels, axes, order, self._gappy)

    def scan(self, lanes: Lanes) -> NodeScan:
        is_large = len(lanes.rows) >= SHORT_ORDER
        if is_large and self._arrays and isinstance(self.criterion, (Gini, SquaredError)):
            return self._arrays.scan(lanes, self.criterion.scan)
        return self.criterion.scan(lanes)

    def error_bounds(self, visit: Visit) -> ErrorBounds:
        if visit.error_bounds is None:
            rounding = self.rounding if visit.part.rows else None
            visit.error_bounds = rounding.at(visit.part) if rounding else NO_ERROR
        return visit.error_bounds

    def has_blurred_axis(self) -> bool:
        """Whether on some axis the library may treat four values, or heavy ones, as equal."""
        reach = 2 * self.tree.precision.feature_tolerance
        for levels, held in zip(self.levels, self._held, strict=True):
            seen = dict(zip(levels, held, strict=True))
            present = sorted(level for level in seen if level is not MISSING)
            if self.rounding is None:  # Exact levels may be of several types.
                seen = {level: Fraction(level) for level in present}
            pairs = pairwise(present)
            if any(seen[b] - seen[a] <= reach for a, b in zip(present, present[3:], strict=False)):
                return True
            blurred = {x for a, b in pairs if seen[b] - seen[a] <= reach for x in (a, b)}
            weights = compress(self.sample.weights.counts, map(blurred.__contains__, levels))
            if 2 * sum(weights) >= self._large_weight:
                return True
        return False

    def harmless_in_value(self, visit: Visit, output: int = 0) -> Exact:
        """The largest error in the node's prediction that does not matter."""
        negligible = self.yardstick.negligible(visit.large)
        return negligible.values[output] if negligible else math.inf

    def has_light_rows(self, visit: Visit) -> bool:
        """Whether a side of this node could be too light for the bounds on rounding to hold."""
        responses, rows, weight, sums = visit.part
        kinds = [(responses.weights, Fraction(self.error_bounds(visit).weights) * weight)]
        if isinstance(self.criterion, Poisson) and self.error_bounds(visit).values:
            error = Fraction(sum_error(len(rows) * len(sums)))
            least = _POISSON_ZERO / (responses.unit * self.sample.weights.unit) / 2
            errors = (max(error * total, least) for total in sums)
            kinds += zip(responses.products, errors, strict=True)
        return any(0 < x < 2 * error for terms, error in kinds for x in gather(terms, rows))

    def children(
        self, visit: Visit, axis: int, left: Sequence[int], right: Sequence[int]
    ) -> tuple[Visit, Visit]:
        """The two visits that a cut of this node would lead to."""
        part, error_bounds = self.sample.responses.part, self.error_bounds(visit)
        sides, depth, above = (
            (part(left), part(right)),
            visit.depth + 1,
            (error_bounds, visit.part.weight),
        )
        lower = upper = visit.bounds
        if self.constraints:
            lower, upper = self.constraints.below(visit.bounds, axis, sides, error_bounds)
        one, other = (
            (*visit.large, side) if side.weight >= self._large_weight else visit.large
            for side in sides
        )
        return Visit(sides[0], depth, lower, above, one), Visit(
            sides[1], depth, upper, above, other
        )

    def _divide(self, visit: Visit, fork: Fork) -> tuple[Visit, Visit]:
        """Divide a node's rows by the library's own test. It is monotone, so bisection serves."""
        axis, relation, (threshold,), _, _, missing_side, _, _ = fork
        axes, lane = ((axis,), 0) if visit.order is None else (self.axes, axis)
        visit.lanes = lanes = self.lanes(visit, axes)
        order, levels = lanes.lane(lane), self.levels[axis]
        present = size = lanes.size
        if axis in self._gappy:
            present = bisect_left(order, MISSING, key=levels.__getitem__)
        bisect = bisect_right if relation == "<=" else bisect_left
        below = 0
        if threshold == threshold:
            below = bisect(order, threshold, 0, present, key=self._held[axis].__getitem__)
        visit.cut = lane * size + below - 1
        if present == size or missing_side == "right":
            return self.children(visit, axis, order[:below], order[below:])
        if missing_side is None:
            raise InputError(
                f"X[{min(order[present:])}][{axis}] is missing, but node {visit.index} does not "
                "say which side a missing value takes",
                "missing-value",
            )
        if below:
            visit.cut = lanes.axes.index(axis, len(axes)) * size + size - present + below - 1
        else:  # Only the missing rows go left. That is the same cut as when only they go right.
            visit.cut = lane * size + present - 1
        return self.children(visit, axis, [*order[present:], *order[:below]], order[below:present])
