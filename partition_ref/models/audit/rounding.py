"""Bounds on the rounding errors that a library makes at a node when it computes in doubles.

The lemmas and theorems cited are in proofs_notes/18-rounding-in-trees.md.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from operator import add, mul, or_
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.audit.sample import TrainingSample
from partition_ref.models.criteria import cart
from partition_ref.models.criteria.amounts import Amount, Quotient
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.criteria.responses import Part, combined

UNIT_ROUNDOFF = 2.0**-53
_EXACT_UP_TO = 2**53
_LARGEST_FORMULA_ERROR = 2.0**1000 * UNIT_ROUNDOFF  # Fu. Past it, a library is near overflow.

Extent: TypeAlias = tuple[int, ...]
"""What the bounds need of a node's rows. For numeric responses: Σ w y², Σ w |y|, the largest |y|,
and the bitwise or of the |y|. Then, unless all weights are 1, the bitwise or of the weights. The
lowest bit of a bitwise or is the greatest power of two that divides all its numbers."""

Reduction: TypeAlias = Literal["add", "maximum", "bitwise_or"]
_REDUCTIONS: dict[Reduction, Callable[[Sequence[int]], int]] = {
    "add": sum,
    "maximum": max,
    "bitwise_or": partial(reduce, or_),
}


class ErrorBounds(NamedTuple):
    """Rounding error bounds at one node. The first three are 0 where the sums are exact."""

    weights: float = 0.0
    """The error of any sum of the node's weights, relative to their total."""
    values: float = 0.0
    """The error of the node's mean, or of a class's share."""
    sums: float = 0.0
    """Zε: the error from inexact sums in a side's weight × impurity, over the node's weight."""
    formula: float = 0.0
    """Fu: the error that the impurity formula adds to a side's impurity, after the sums."""
    mean_formula: float = 0.0
    """The weighted mean of the `formula` error over both sides."""

    @property
    def shortfall(self) -> float:
        """The most by which the library's choice of cut can miss the best gain (Theorem 18.4)."""
        return 4 * self.sums + 2 * self.mean_formula

    def of_side(self, weight: int, whole: int) -> float:
        """A bound on the error in the impurity of a side of this weight (Theorem 18.3)."""
        return self.formula + 4 * self.sums * _ratio(whole, weight)

    def of_side_value(self, weight: int, whole: int) -> float:
        """A bound on the error that inexact sums cause in a side's mean or share (Lemma 18.6)."""
        return self.values and self.values * _ratio(whole, weight)

    def of_decrease(self, whole: int) -> Fraction:
        """A bound on the error in weight × best gain, at this node or below (Theorem 18.5)."""
        return Fraction(16 * (self.sums + self.mean_formula)) * whole


NO_ERROR = ErrorBounds()


def sum_error(terms: int) -> float:
    """ε of Lemma 18.1: a bound on a sum's error, relative to the sum of its absolute terms."""
    return 4 * (terms + 4) * UNIT_ROUNDOFF


class RoundingBounds:
    """Computes the `ErrorBounds` at any node, for one sample and one criterion."""

    def __init__(self, sample: TrainingSample, criterion: Criterion) -> None:
        self._responses = responses = sample.responses
        self._outputs, self._criterion = len(responses.outputs), criterion
        self._roundings = sample.weights.roundings
        self._classes = max(map(len, sample.classes), default=0)
        self._weight_odd_part = 0 if sample.weights.roundings else _odd_part(sample.weights.unit)
        self._odd_part, self._unit = _odd_part(responses.unit), responses.unit.as_integer_ratio()
        self._known: dict[tuple[int, int, Extent], ErrorBounds] = {}  # Tied data repeat totals.
        # For each number of an `Extent`: what each row brings to it, and how those combine.
        self.extent_terms: list[tuple[Sequence[int], Reduction]] = []
        if not responses.has_classes:
            sizes = [list(map(abs, values)) for values in responses.outputs]
            self.extent_terms += [
                (responses.squares, "add"),
                (list(map(mul, responses.weights, combined(sizes, add))), "add"),
                (combined(sizes, max), "maximum"),
                (combined(sizes, or_), "bitwise_or"),
            ]
        if not responses.is_unweighted:
            self.extent_terms.append((responses.weights, "bitwise_or"))

    def extent(self, part: Part) -> Extent:
        rows = part.rows
        return tuple([_REDUCTIONS[how](gather(terms, rows)) for terms, how in self.extent_terms])

    def at(self, part: Part, extent: Extent | None = None) -> ErrorBounds:
        extent = self.extent(part) if extent is None else extent
        return self.of_totals(len(part.rows), part.weight, extent)

    def of_totals(self, rows: int, weight: int, extent: Extent) -> ErrorBounds:
        """The bounds at any node that has this many rows, and this weight and extent."""
        if (key := (rows, weight, extent)) not in self._known:
            self._known[key] = self._computed(*key)
        return self._known[key]

    def _computed(self, rows: int, weight: int, extent: Extent) -> ErrorBounds:
        """Where the library's numbers would overflow, only the error in the weights is allowed."""
        with suppress(OverflowError):
            bounds = self.assuming_no_overflow(rows, weight, extent)
            if bounds.formula < _LARGEST_FORMULA_ERROR:
                return bounds
        return ErrorBounds(self._of_weights(rows, weight, extent))

    def assuming_no_overflow(self, rows: int, weight: int, extent: Extent) -> ErrorBounds:
        """The bounds at a node whose numbers do not overflow.

        For classes and for squared error, the totals may also be arrays, each of many nodes.
        That is why the conditions below use `&`, `|` and products, and not `and`, `or` and `if`.
        """
        of_weights = self._of_weights(rows, weight, extent)
        if not self._responses.has_classes:
            return self._of_numbers(rows, weight, extent, of_weights)
        sums_factor, formula_factor = self._class_factors()
        formula = formula_factor * UNIT_ROUNDOFF
        return ErrorBounds(of_weights, 5 * of_weights, sums_factor * of_weights, formula, formula)

    def _of_weights(self, rows: int, weight: int, extent: Extent) -> float:
        is_inexact = _is_inexact(weight, self._weight_step(extent), self._weight_odd_part)
        return self._epsilon(rows) * is_inexact

    def _epsilon(self, rows: int) -> float:
        return sum_error(rows * self._outputs + self._roundings)

    def _weight_step(self, extent: Extent) -> int:
        return 1 if self._responses.is_unweighted else extent[-1] & -extent[-1]

    def _class_factors(self) -> tuple[float, float]:
        """Z and F of Lemma 18.2."""
        terms = self._outputs * self._classes
        if isinstance(self._criterion, cart.Entropy):
            return 256, 2 * (terms + 12) * (2 + math.log2(self._classes))
        return 16, self._classes + self._outputs + 8

    def _of_numbers(self, rows: int, weight: int, extent: Extent, of_weights: float) -> ErrorBounds:
        squares, total, peak, bits = extent[:4]
        (numerator, denominator), name, outputs = self._unit, self._criterion.name, self._outputs
        largest, mean = peak * numerator / denominator, total * numerator / (weight * denominator)
        typical = _either((of_weights == 0) & (mean < largest), mean, largest)
        # Each product w y is a multiple of `step`, in a unit whose odd part is `odd_part`.
        step = (value_step := bits & -bits) * self._weight_step(extent)
        odd_part = self._weight_odd_part * self._odd_part
        are_values_inexact = are_losses_inexact = _is_inexact(total, step, odd_part)
        if name == "absolute_error":
            are_losses_inexact = _is_inexact(8 * outputs * weight * peak, step, odd_part)
            sums_factor, formula_factor = 32 * largest, 2 * (outputs + 4) * largest
            mean_formula_factor = formula_factor
        elif name == "poisson":
            scale = largest and largest * (1 + abs(math.log(largest)))
            sums_factor, formula_factor = 80 * scale, (rows * outputs + 24) * scale
            mean_formula_factor = formula_factor
        else:
            are_losses_inexact = _is_inexact(squares, step * value_step, odd_part * self._odd_part)
            per_size = (outputs + (6 if name == "squared_error" else 12)) * largest
            sums_factor = 16 * largest * typical
            formula_factor, mean_formula_factor = per_size * largest, per_size * typical
        epsilon, are_weights_inexact = self._epsilon(rows), of_weights > 0
        return ErrorBounds(
            of_weights,
            5 * epsilon * (are_weights_inexact | are_values_inexact) * typical,
            epsilon * (are_weights_inexact | are_losses_inexact) * sums_factor,
            formula_factor * UNIT_ROUNDOFF,
            mean_formula_factor * UNIT_ROUNDOFF,
        )

    def is_impurity_exact(self, part: Part, right: Amount) -> bool:
        """Whether the impurity formula rounds nothing on its way to `right`, given exact sums."""
        if part.is_pure() and self._outputs == 1:
            return True
        if self._outputs > 1 or not isinstance(right, Quotient):
            return False
        if not _is_double(*right):
            return False
        if isinstance(self._criterion, cart.AbsoluteError):
            return True
        if isinstance(self._criterion, cart.Gini):
            return (part.weight * self._weight_odd_part) ** 2 <= _EXACT_UP_TO
        mean = part.sums[0] * self._responses.unit / part.weight
        steps = mean, mean * mean, right.number + mean * mean
        return all(_is_double(*x.as_integer_ratio()) for x in steps)


def _is_inexact(total: int, step: int, odd_part: int) -> bool:
    """Whether doubles may round a sum whose absolute terms add up to `total` units (Lemma 18.1).

    `step` is a power of two that divides every term, and `odd_part` is the unit's `_odd_part`.
    """
    return (odd_part == 0) | (total * odd_part > step * _EXACT_UP_TO)


def _either(condition: bool, if_true: float, if_false: float) -> float:
    """A choice between finite numbers that, unlike `if`, also works on arrays."""
    return condition * if_true + (1 - condition) * if_false


def _odd_part(unit: Fraction) -> int:
    """The odd m for which `unit` is m times a power of two, or 0 if there is none."""
    numerator = unit.numerator
    return numerator // (numerator & -numerator) * (unit.denominator.bit_count() == 1)


def _is_double(numerator: int, denominator: int) -> bool:
    try:
        top, bottom = (numerator / denominator).as_integer_ratio()
    except OverflowError:
        return False
    return top * denominator == bottom * numerator


def _ratio(whole: int, weight: int) -> float:
    """whole / weight, capped at 2⁵³: a lighter side vanishes in the sums, so no bound holds."""
    return min(whole, weight << 53) / weight
