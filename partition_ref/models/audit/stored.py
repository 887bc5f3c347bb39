"""Checks the numbers that a node stores: its count, weight, value and impurity.

A stored number is right if it is the exact number, rounded to the library's type. An impurity takes
several operations to compute, so it may also be off by the rounding error bound of its formula.
"""

import math
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.columns import nearest_double
from partition_ref.errors import InputError
from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.audit.rounding import UNIT_ROUNDOFF
from partition_ref.models.audit.verdicts import Cause, NumberKind, NumberVerdict
from partition_ref.models.audit.walk import Visit, Walk
from partition_ref.models.criteria import cart
from partition_ref.models.criteria.amounts import Amount, Quotient
from partition_ref.models.criteria.responses import Part
from partition_ref.models.fork import Fork

Range: TypeAlias = tuple[Quotient, Quotient]
"""The least and the greatest right value."""

_HALF = Fraction(1, 2)


class LeafSteps(NamedTuple):
    """The values that boosting's line search stores in a tree in place of the means."""

    of_leaf: Callable[[Part, bool], Range]
    """A leaf's right values. If the flag is set, the range is widened by the rounding error bound.
    """
    clears_forks: bool
    """Whether the value of every internal node is set to 0, as in scikit-learn from 1.10."""


class StoredNumbers:
    """Collects `findings` over the visits to a tree's nodes."""

    def __init__(self, walk: Walk, leaf_steps: LeafSteps | None) -> None:
        self._walk, self._criterion, self._leaf_steps = walk, walk.criterion, leaf_steps
        tree, sample = walk.tree, walk.sample
        self._stored, self._is_exact = tree.stored, walk.rounding is None
        self._weight_unit = sample.weights.unit.as_integer_ratio()
        self._unit = sample.responses.unit.as_integer_ratio()
        self._classes = [
            (output, numbers[label])
            for output, numbers in enumerate(sample.class_numbers)
            for label in tree.outputs[output].classes
        ]
        # Then a node's weight is a count, which the library's type holds exactly.
        self._counts_weight = sample.weights.unit == 1 and walk.whole.weight <= 2**53
        self._has_medians = isinstance(self._criterion, cart.AbsoluteError)
        self._has_rounded_ranges = self._has_medians or leaf_steps is not None
        # The full limit on a variance is slow to find, so a quick one is tried first.
        is_variance = isinstance(self._criterion, cart.SquaredError) and not walk.constraints
        self._small_share = walk.yardstick.least_impurity_share if is_variance else 0.0
        self.findings: list[NumberVerdict] = []
        if sample.classes and not self._classes and any(x.value for x in tree.stored):
            raise InputError("a node's 'value' holds shares, so the tree must list its 'classes'")

    def judge(self, visit: Visit) -> None:
        entry, part = self._walk.tree.entries[visit.index], visit.part
        if isinstance(entry, Fork) and entry.values[0] != entry.values[0]:
            self._report(visit, "nan-threshold", "search", entry.values[0], None)
        if not self._stored:
            return
        value, impurity, rows, weight = self._stored[visit.index]
        if rows is not None and rows != len(part.rows):
            self._report(visit, "wrong-count", "search", rows, (Quotient(len(part.rows), 1),) * 2)
        if not part.rows:
            return
        if weight is not None and not (self._counts_weight and weight == part.weight):
            right = self.weight(part.weight)
            if weight != (held := self._held(right)):
                error = self._walk.error_bounds(visit).weights
                cause = _cause(abs(weight - held), error and error * held)
                self._report(visit, "wrong-weight", cause, weight, (right, right))
        if value:
            self._judge_values(visit, value)
        if impurity is not None:
            self._judge_impurity(visit, impurity)

    def _judge_values(self, visit: Visit, values: Sequence[Exact]) -> None:
        held = self._held
        for position, (low, high) in enumerate(self._ranges(visit, False)):
            if (value := values[position]) == (least := held(low)):
                continue
            most = least if high is low else held(high)
            if least <= value <= most:
                continue
            if self._has_rounded_ranges:
                least, most = map(held, self._ranges(visit, True)[position])
            error = 0.0 if self._is_exact else self._value_error(visit)
            output = 0 if self._classes else position
            cause = _cause(miss := max(least - value, value - most), error)
            may_matter = cause == "rounding" and miss > self._walk.yardstick.least_value
            if may_matter and _exceeds(miss, self._walk.harmless_in_value(visit, output)):
                cause = "precision"
            place = position if len(values) > 1 else None
            self._report(visit, "wrong-value", cause, value, (low, high), place)

    def _value_error(self, visit: Visit) -> float:
        if self._leaf_steps and not visit.children:
            return 0.0
        error = self._walk.error_bounds(visit).values + visit.bounds.error
        # Under constraints, one share is worked out as 1 less the other.
        return error + (2 * UNIT_ROUNDOFF if self._walk.constraints and self._classes else 0)

    def _ranges(self, visit: Visit, is_lenient: bool) -> list[Range]:
        """The right range of each value. If lenient, it has any median that rounding may choose."""
        part, (numerator, denominator) = visit.part, self._unit
        if self._leaf_steps and not visit.children:
            return [self._leaf_steps.of_leaf(part, is_lenient)]
        if self._leaf_steps and self._leaf_steps.clears_forks:
            return [(Quotient(0, 1),) * 2]
        if self._has_medians:
            error = is_lenient and Fraction(2 * self._walk.error_bounds(visit).weights)
            levels = (_HALF - error, _HALF + error) if error else (_HALF, _HALF)
            weights, ranges = gather(part.responses.weights, part.rows), []
            for values in part.responses.outputs:
                ends = cart.quantiles(gather(values, part.rows), weights, *levels)
                low, high = (Quotient(end * numerator, denominator) for end in ends)
                ranges.append((low, high))
        else:
            ranges = [(mean, mean) for mean in self.means(part)]
        return self._clipped(visit, ranges) if self._walk.constraints else ranges

    def weight(self, count: int) -> Quotient:
        """A part's weight, on the library's scale."""
        return Quotient(count * self._weight_unit[0], self._weight_unit[1])

    def means(self, part: Part) -> list[Quotient]:
        """The share of each class that the tree lists, or the mean of each output."""
        if part.responses.has_classes:
            return [Quotient(part.sums[i].get(c, 0), part.weight) for i, c in self._classes]
        numerator, denominator = self._unit
        return [Quotient(s * numerator, part.weight * denominator) for s in part.sums]

    def _clipped(self, visit: Visit, ranges: Sequence[Range]) -> list[Range]:
        low, high = (visit.bounds.clipped(end.number) for end in ranges[-1])
        ends = [(1 - high, 1 - low), (low, high)][-len(ranges) :]
        return [(Quotient.of(a), Quotient.of(b)) for a, b in ends]

    def _judge_impurity(self, visit: Visit, impurity: Exact) -> None:
        if not isinstance(self._criterion, cart.ImpurityCriterion):
            return
        if isinstance(self._criterion, cart.SquaredError) and visit.extent:
            right: Amount = self._criterion.variance(visit.part, visit.extent[0])
        else:
            right = self._criterion.impurity(visit.part)
        cause = self._impurity_cause(visit, impurity, right)
        if self._walk.constraints and isinstance(self._criterion, cart.SquaredError):
            # A clipped value is further from the responses than their mean is.
            mean = self._walk.constraints.prediction(visit.part.rows)
            if shift := visit.bounds.clipped(mean) - mean:
                assert isinstance(right, Quotient)
                right, cause_about_mean = Quotient.of(right.number + shift * shift), cause
                cause = self._impurity_cause(visit, impurity, right)
                if cause and cause_about_mean != "search":
                    cause = "convention"
        if cause:
            self._report(visit, "wrong-impurity", cause, impurity, (right, right))

    def _impurity_cause(self, visit: Visit, impurity: Exact, right: Amount) -> Cause | None:
        """Why a stored impurity is wrong, or None if it is right."""
        if impurity == (held := self._held(right)):
            return None
        (error_bounds, whole), part, rounding = visit.above, visit.part, self._walk.rounding
        if (
            impurity == math.inf
            and isinstance(self._criterion, cart.Poisson)
            and not all(part.sums)
        ):
            return None  # By convention, this marks responses that sum to 0.
        if not rounding:
            is_irrational = not isinstance(right, Quotient) and right.number.exact is None
            return None if is_irrational and nearest_double(impurity) == held else "search"
        if (miss := abs(impurity - held)) <= sys.float_info.min:
            return None
        if not miss <= error_bounds.formula:
            cause: Cause | None = _cause(miss, error_bounds.of_side(part.weight, whole))
        else:
            is_exact = not error_bounds.sums and rounding.is_impurity_exact(part, right)
            cause = "search" if is_exact else None
        may_matter = cause != "search" and not miss <= self._small_share * held
        return "precision" if may_matter and self._matters(visit, miss) else cause

    def _matters(self, visit: Visit, miss: Exact) -> bool:
        """Whether an error in a stored impurity is too large to excuse."""
        negligible = self._walk.yardstick.negligible(visit.large)
        return negligible is not None and _exceeds(miss, negligible.loss, visit.part.weight)

    def _held(self, amount: Amount) -> Any:
        """The number as the library would store it: a double, or a rational if it is exact."""
        if self._is_exact:
            number = amount.number
            return (
                number if isinstance(number, Fraction) else number.exact or nearest_double(number)
            )
        try:
            return amount.estimate()
        except (OverflowError, ValueError):
            return nearest_double(amount.number)

    def _report(
        self,
        visit: Visit,
        kind: NumberKind,
        cause: Cause,
        stored: Exact,
        right: tuple[Amount, Amount] | None,
        position: int | None = None,
    ) -> None:
        rows = len(visit.part.rows)
        self.findings.append(NumberVerdict(visit.index, kind, rows, cause, stored, right, position))


def _exceeds(miss: Exact, most: Exact, weight: int = 1) -> bool:
    """Whether a finite `miss` times `weight` is above `most`, without the cost of a Fraction."""
    if isinstance(most, float):  # Then it is infinite.
        return False
    (a, b), (c, d) = miss.as_integer_ratio(), most.as_integer_ratio()
    return a * weight * d > c * b


def _cause(miss: Exact, error: Exact) -> Cause:
    return "rounding" if miss <= error < math.inf else "search"
