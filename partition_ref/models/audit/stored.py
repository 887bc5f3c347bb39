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
        is_one_mean = isinstance(self._criterion, cart.SquaredError) and len(tree.outputs) == 1
        self._has_fast_path = is_one_mean and not (self._is_exact or walk.constraints or leaf_steps)
        self.findings: list[NumberVerdict] = []
        if sample.classes and not self._classes and any(x.value for x in tree.stored):
            raise InputError("a node's 'value' holds shares, so the tree must list its 'classes'")

    def judge(self, visit: Visit) -> None:
        entry, part = self._walk.tree.entries[visit.index], visit.part
        if isinstance(entry, Fork) and entry.values[0] != entry.values[0]:
            self._report(visit, "nan-threshold", "search", entry.values[0], None)
        if not self._stored or (self._has_fast_path and self._passes_fast_check(visit)):
            return
        value, impurity, rows, weight = self._stored[visit.index]
        if rows is not None and rows != len(part.rows):
            self._report(visit, "wrong-count", "search", rows, (Quotient(len(part.rows), 1),) * 2)
        if not part.rows:
            return
        if weight is not None:
            right = Quotient(part.weight * self._weight_unit[0], self._weight_unit[1])
            if weight != (held := self._held(right)):
                error = self._walk.error_bounds(visit).weights
                cause = _cause(abs(weight - held), error and error * held)
                self._report(visit, "wrong-weight", cause, weight, (right, right))
        if value:
            self._judge_values(visit, value)
        if impurity is not None and isinstance(self._criterion, cart.ImpurityCriterion):
            self._judge_impurity(visit, impurity, self._criterion.impurity(part))

    def _passes_fast_check(self, visit: Visit) -> bool:
        """A fast check that passes most nodes of a one-output squared-error tree.

        Speed matters here because a fully grown tree has two nodes for each row.
        """
        responses, rows, weight, (total,) = visit.part
        values, impurity, count, stored_weight = self._stored[visit.index]
        (numerator, denominator), (error_bounds, _) = self._unit, visit.above
        # The bound is 0 where the numbers could overflow, so past this test they cannot.
        if not (
            error_bounds.formula and values and impurity is not None and count == len(rows) > 0
        ):
            return False
        spread = count > 1 and weight * sum(gather(responses.squares, rows)) - total * total
        miss = abs(impurity - spread * numerator * numerator / (weight * denominator) ** 2)
        return (
            (
                not miss
                or (
                    error_bounds.sums > 0
                    and miss <= error_bounds.formula
                    and not self._matters(visit, miss)
                )
            )
            and values[0] == total * numerator / (weight * denominator)
            and stored_weight
            == self._held(Quotient(weight * self._weight_unit[0], self._weight_unit[1]))
        )

    def _judge_values(self, visit: Visit, values: Sequence[Exact]) -> None:
        held = self._held
        for position, (low, high) in enumerate(self._ranges(visit, False)):
            value = values[position]
            if value == held(low) or held(low) <= value <= held(high):
                continue
            least, most = self._ranges(visit, True)[position]
            error = 0.0 if self._is_exact else self._value_error(visit)
            output = 0 if self._classes else position
            cause = _cause(miss := max(held(least) - value, value - held(most)), error)
            if cause == "rounding" and miss > self._walk.harmless_in_value(visit, output):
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
        if self._classes:
            shares = [Quotient(part.sums[i].get(c, 0), part.weight) for i, c in self._classes]
            ranges = [(share, share) for share in shares]
        elif isinstance(self._criterion, cart.AbsoluteError):
            level_error = Fraction(2 * self._walk.error_bounds(visit).weights) if is_lenient else 0
            weights, ranges = gather(part.responses.weights, part.rows), []
            for values in part.responses.outputs:
                ends = cart.quantiles(
                    gather(values, part.rows), weights, _HALF - level_error, _HALF + level_error
                )
                low, high = (Quotient(end * numerator, denominator) for end in ends)
                ranges.append((low, high))
        else:
            means = [Quotient(s * numerator, part.weight * denominator) for s in part.sums]
            ranges = [(mean, mean) for mean in means]
        return self._clipped(visit, ranges) if self._walk.constraints else ranges

    def _clipped(self, visit: Visit, ranges: Sequence[Range]) -> list[Range]:
        low, high = (visit.bounds.clipped(end.number) for end in ranges[-1])
        ends = [(1 - high, 1 - low), (low, high)][-len(ranges) :]
        return [(Quotient.of(a), Quotient.of(b)) for a, b in ends]

    def _judge_impurity(self, visit: Visit, impurity: Exact, right: Amount) -> None:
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
        return "precision" if cause != "search" and self._matters(visit, miss) else cause

    def _matters(self, visit: Visit, miss: float) -> bool:
        """Whether an error in a stored impurity is too large to excuse."""
        if not (negligible := self._walk.yardstick.negligible(visit.large)):
            return False
        (numerator, denominator), most = miss.as_integer_ratio(), negligible.impurity
        loss, most_loss = numerator * visit.part.weight, most.numerator * negligible.weight
        return loss * most.denominator > most_loss * denominator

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


def _cause(miss: Exact, error: Exact) -> Cause:
    return "rounding" if miss <= error < math.inf else "search"
