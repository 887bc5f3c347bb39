"""Walks down a tree, with the training rows that reach each node and the bounds it inherits."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import compress, count, repeat
from operator import le, sub
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from partition_ref.data.columns import Columns
from partition_ref.data.containers import are_arrays_faster
from partition_ref.errors import InputError
from partition_ref.gordon_olshen.scores.presorted import (
    SHORT_ORDER,
    divided,
    gather,
    sorted_lanes,
)
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.audit.materiality import LARGE_NODE, Negligible, Yardstick
from partition_ref.models.audit.monotonic import Constraints, PredictionRange
from partition_ref.models.audit.rounding import (
    NO_ERROR,
    ErrorBounds,
    Extent,
    RoundingBounds,
    sum_error,
)
from partition_ref.models.audit.sample import TrainingSample
from partition_ref.models.audit.stopping import StoppingLimits
from partition_ref.models.criteria.cart import Poisson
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

if TYPE_CHECKING:
    from partition_ref.models.audit.node_totals import NodeTotals
    from partition_ref.models.audit.survey import Survey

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
    extent: Extent | None = None
    error_bounds: ErrorBounds | None = None
    """Its own bounds, which `Walk.error_bounds` computes when they are first needed."""
    order: Sequence[int] | None = None
    """Its rows sorted on every axis, if the walk keeps them so."""
    own_cut: OwnCut | None = None
    children: Sequence[Visit] = ()


class OwnCut(NamedTuple):
    """The lanes of the axes that an internal node had to try, and its own cut's position there."""

    lanes: Lanes
    position: int
    left: Sequence[int]
    right: Sequence[int]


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
        self.survey, self.totals = self._surveyed(rows)
        if not self.survey:
            # If rows of equal value came sorted by label, many positions between them would pass a
            # screen, although they are not cuts.
            Random(0).shuffle(rows)
        self.whole = sample.responses.part(rows)
        self.yardstick = Yardstick(criterion, self.whole, first_stage)
        self.large_weight = -(-self.whole.weight // LARGE_NODE)
        self.root_error_bounds = self.rounding.at(self.whole) if self.rounding else NO_ERROR

    def _surveyed(self, rows: Sequence[int]) -> tuple[Survey | None, NodeTotals | None]:
        tree, gappy = self.tree, self._gappy
        if not are_arrays_faster(len(rows) * tree.dimension) or (
            gappy and any(x.axis in gappy and x.missing is None for x in tree.forks)
        ):
            return None, None
        from partition_ref.models.audit.node_totals import NodeTotals
        from partition_ref.models.audit.survey import Survey
        from partition_ref.models.criteria.arrays import Screen

        limits = StoppingLimits.of(tree.stopping, len(self.levels[0]), 1, Fraction(1))
        responses, terms = self.sample.responses, self.rounding and self.rounding.extent_terms
        screen = Screen(responses, self.criterion)
        survey = Survey(tree, self.levels, gappy, rows, screen, limits.side_rows)
        return survey, NodeTotals(survey, responses, terms or ())

    @cached_property
    def _held(self) -> list[Callable[[int], Any]]:
        """For each axis, a function that gives a row's value after the library's cast.

        A survey usually leaves few values to look up, so then no whole column is cast.
        """
        precision = self.tree.precision
        if self.survey:
            return [partial(lambda x, row: precision.held(x[row]), x) for x in self.levels]
        return [precision.all_held(x).__getitem__ for x in self.levels]

    def __iter__(self) -> Iterator[Visit]:
        entries, whole, totals = self.tree.entries, self.whole, self.totals
        root = Visit(whole, 0, PredictionRange(), (self.root_error_bounds, whole.weight), (whole,))
        root.error_bounds = self.root_error_bounds
        if self.tree.splitter.tries_every_cut and not totals:  # Each column is sorted only once.
            root.order = sorted_lanes(self.levels, whole.rows, self.axes)
        waiting = [root]
        while waiting:
            visit = waiting.pop()
            if isinstance(fork := entries[visit.index], Fork):
                if totals:
                    sides = totals.part(fork.left), totals.part(fork.right)
                    left, right = self._visits(visit, fork.axis, sides)
                    left.extent, right.extent = totals.extent(fork.left), totals.extent(fork.right)
                else:
                    left, right = self._divide(visit, fork)
                left.index, right.index, visit.children = fork.left, fork.right, (left, right)
                waiting += right, left
            yield visit

    def lanes(self, visit: Visit, axes: Sequence[int]) -> Lanes:
        order, rows = visit.order if axes is self.axes else None, visit.part.rows
        if order is None and self.survey and len(rows) * len(axes) >= SHORT_ORDER:
            order = self.survey.sorted_lanes(rows, axes)
        elif order is None:
            order = sorted_lanes(self.levels, rows, axes)
        return Lanes(visit.part, self.levels, axes, order, self._gappy)

    def scan(self, lanes: Lanes) -> NodeScan:
        if self.survey and len(lanes.rows) >= SHORT_ORDER:
            return self.survey.screen.scan(lanes)
        return self.criterion.scan(lanes)

    def error_bounds(self, visit: Visit) -> ErrorBounds:
        if visit.error_bounds is None:
            visit.error_bounds = NO_ERROR
            if self.rounding and visit.part.rows:
                visit.extent = visit.extent or self.rounding.extent(visit.part)
                visit.error_bounds = self.rounding.at(visit.part, visit.extent)
        return visit.error_bounds

    def has_blurred_axis(self) -> bool:
        """Whether on some axis the library may treat four values, or heavy ones, as equal."""
        precision = self.tree.precision
        reach = 2 * precision.feature_tolerance or 0  # A float is slow to compare with a Fraction.
        for axis, levels in enumerate(self.levels):
            survey = self.survey
            present = survey.present[axis] if survey else sorted(set(levels) - {MISSING})
            held = survey.held[axis] if survey else precision.all_held(present)
            if self.rounding is None:  # Exact levels may be of several types.
                held = list(map(Fraction, present))
            close = list(compress(count(), map(le, map(sub, held[1:], held), repeat(reach))))
            if any(held[i + 3] - held[i] <= reach for i in close if i + 3 < len(held)):
                return True
            blurred = {present[j] for i in close for j in (i, i + 1)}
            weights = compress(self.sample.weights.counts, map(blurred.__contains__, levels))
            if blurred and 2 * sum(weights) >= self.large_weight:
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
        return self._visits(visit, axis, visit.part.divided(left, right))

    def own_cut(self, visit: Visit) -> OwnCut:
        """Divide a node's rows by the library's own test. It is monotone, so bisection serves."""
        if visit.own_cut:
            return visit.own_cut
        fork = self.tree.entries[visit.index]
        assert isinstance(fork, Fork)
        axis, relation, (threshold,), _, _, missing_side, _, _ = fork
        axes, lane = (self.axes, axis) if self.tree.splitter.tries_every_cut else ((axis,), 0)
        lanes = self.lanes(visit, axes)
        order, levels = lanes.lane(lane), self.levels[axis]
        present = size = lanes.size
        if axis in self._gappy:
            present = bisect_left(order, MISSING, key=levels.__getitem__)
        bisect = bisect_right if relation == "<=" else bisect_left
        below = 0
        if threshold == threshold:
            below = bisect(order, threshold, 0, present, key=self._held[axis])
        if present == size or missing_side == "right":
            return OwnCut(lanes, lane * size + below - 1, order[:below], order[below:])
        if missing_side is None:
            raise InputError(
                f"X[{min(order[present:])}][{axis}] is missing, but node {visit.index} does not "
                "say which side a missing value takes",
                "missing-value",
            )
        if below:
            position = lanes.axes.index(axis, len(axes)) * size + size - present + below - 1
        else:  # Only the missing rows go left. That is the same cut as when only they go right.
            position = lane * size + present - 1
        return OwnCut(lanes, position, [*order[present:], *order[:below]], order[below:present])

    def _divide(self, visit: Visit, fork: Fork) -> tuple[Visit, Visit]:
        """Without a survey: a fork's children, each with its share of the sorted rows."""
        visit.own_cut = own = self.own_cut(visit)
        left, right = self.children(visit, fork.axis, own.left, own.right)
        if visit.order is not None:
            entries = self.tree.entries
            wanted = isinstance(entries[fork.left], Fork), isinstance(entries[fork.right], Fork)
            sides = divided(visit.order, own.left, len(self.levels[0]), *wanted)
            left.order, right.order = sides[0] or None, sides[1] or None
        return left, right

    def _visits(self, visit: Visit, axis: int, sides: tuple[Part, Part]) -> tuple[Visit, Visit]:
        error_bounds, (left, right), large = self.error_bounds(visit), sides, visit.large
        depth, above = visit.depth + 1, (error_bounds, visit.part.weight)
        lower = upper = visit.bounds
        if self.constraints:
            lower, upper = self.constraints.below(visit.bounds, axis, sides, error_bounds)
        least = self.large_weight
        return (
            Visit(left, depth, lower, above, (*large, left) if left.weight >= least else large),
            Visit(right, depth, upper, above, (*large, right) if right.weight >= least else large),
        )
