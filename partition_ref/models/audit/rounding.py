"""What a library's doubles can lose at a node. See proofs_notes/18-rounding-in-trees.md."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.audit.sample import TrainingSample
from partition_ref.models.criteria import cart
from partition_ref.models.criteria.amounts import Amount, Quotient
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.criteria.responses import Part

UNIT_ROUNDOFF = 2.0**-53
_EXACT_UP_TO = 2**53


class Losses(NamedTuple):
    """Bounds at one node. Each of the first three is 0 if the sums that it rests on are exact."""

    weights: float = 0.0
    """On the error of any sum of its weights, as a share of their total."""
    values: float = 0.0
    """On the error of its mean, or of a class's share."""
    sums: float = 0.0
    """On what inexact sums do to a side's weight times its impurity, over the node's weight."""
    steps: float = 0.0
    """On what the few steps after the sums do to a side's impurity."""
    mean_steps: float = 0.0
    """On the mean of that over both sides, by weight."""

    @property
    def shortfall(self) -> float:
        """By how much the cut that looks best can miss the best gain (Theorem 18.4)."""
        return 4 * self.sums + 2 * self.mean_steps

    def of_side(self, weight: int, whole: int) -> float:
        """On the error of the impurity of a side of this weight (Theorem 18.3)."""
        return self.steps + (self.sums and 4 * self.sums * _ratio(whole, weight))

    def of_side_value(self, weight: int, whole: int) -> float:
        """On what inexact sums do to a side's mean or share."""
        return self.values and self.values * _ratio(whole, weight)

    def of_decrease(self, whole: int) -> Fraction:
        """On the error of a weight times the best gain, here or below (Theorem 18.5)."""
        return Fraction(16 * (self.sums + self.mean_steps)) * whole


NO_LOSSES = Losses()


def sum_error(terms: int) -> float:
    """ε: the error of a sum, over the sum of its terms' sizes (Lemma 18.1)."""
    return 4 * (terms + 4) * UNIT_ROUNDOFF


class RoundingBounds:
    """The bounds for one sample and one criterion."""

    def __init__(self, sample: TrainingSample, criterion: Criterion) -> None:
        self._responses = responses = sample.responses
        self._outputs, self._criterion = len(responses.outputs), criterion
        self._roundings = sample.weights.roundings
        self._classes = max(map(len, sample.classes), default=0)
        self._weight_grain = 0 if sample.weights.roundings else _grain(sample.weights.unit)
        self._grain, self._unit = _grain(responses.unit), responses.unit.as_integer_ratio()
        self._sizes = [list(map(abs, values)) for values in responses.outputs]
        products = (map(abs, each) for each in responses.products)
        self._weighted_sizes = list(map(sum, zip(*products, strict=True)))

    def at(self, part: Part) -> Losses:
        """There is no bound, and so no excuse, where the library's numbers would overflow."""
        responses, rows, weight, _ = part
        epsilon = sum_error(len(rows) * self._outputs + self._roundings)
        step = 1 if responses.is_unweighted else _power_of_two_in(gather(responses.weights, rows))
        of_weights = _error_of(weight // step * self._weight_grain, epsilon)
        if responses.has_classes:
            for_sums, for_steps = self._class_sizes()
            steps = for_steps * UNIT_ROUNDOFF
            return Losses(of_weights, 5 * of_weights, for_sums * of_weights, steps, steps)
        try:
            return self._of_numbers(part, epsilon, of_weights, step)
        except OverflowError:
            return Losses(of_weights)

    def _class_sizes(self) -> tuple[float, float]:
        """Z and F of Lemma 18.2."""
        terms = self._outputs * self._classes
        if isinstance(self._criterion, cart.Entropy):
            return 256, 2 * (terms + 12) * (2 + math.log2(self._classes))
        return 16, self._classes + self._outputs + 8

    def _of_numbers(
        self, part: Part, epsilon: float, of_weights: float, weight_step: int
    ) -> Losses:
        responses, rows, weight, _ = part
        sizes = gather(self._sizes[0], rows)
        for others in self._sizes[1:]:
            sizes = [*sizes, *gather(others, rows)]
        if not (peak := max(sizes)):
            return Losses(of_weights)
        (top, bottom), name, outputs = self._unit, self._criterion.name, self._outputs
        total, step = sum(gather(self._weighted_sizes, rows)), _power_of_two_in(sizes)
        largest = peak * top / bottom
        usual = largest if of_weights else min(largest, total * top / (weight * bottom))
        grain = 0 if of_weights else self._weight_grain * self._grain
        span = total // (weight_step * step) * grain
        of_values = _error_of(span, epsilon)
        if name == "absolute_error":
            span = 8 * outputs * (weight * peak // (weight_step * step)) * grain
            for_sums, for_steps = 32 * largest, 2 * (outputs + 4) * largest
            for_mean_steps = for_steps
        elif name == "poisson":
            scale = largest and largest * (1 + abs(math.log(largest)))
            for_sums, for_steps = 80 * scale, (len(rows) * outputs + 24) * scale
            for_mean_steps = for_steps
        else:
            squares = sum(gather(responses.squares, rows))
            span = squares // (weight_step * step * step) * grain * self._grain
            steps = (outputs + (6 if name == "squared_error" else 12)) * largest
            for_sums, for_steps, for_mean_steps = (
                16 * largest * usual,
                steps * largest,
                steps * usual,
            )
        if not for_sums + for_steps < 2.0**1000:
            return Losses(of_weights)
        return Losses(
            of_weights,
            5 * of_values * usual,
            for_sums * _error_of(span, epsilon),
            for_steps * UNIT_ROUNDOFF,
            for_mean_steps * UNIT_ROUNDOFF,
        )

    def is_impurity_exact(self, part: Part, right: Amount) -> bool:
        """Whether, given exact sums, every step to the impurity has a double for its result."""
        if part.is_pure() and self._outputs == 1:
            return True
        if self._outputs > 1 or not isinstance(right, Quotient):
            return False
        impurity = right.number
        if isinstance(self._criterion, cart.AbsoluteError):
            return _is_double(impurity)
        if isinstance(self._criterion, cart.Gini):
            return _is_double(impurity) and (part.weight * self._weight_grain) ** 2 <= _EXACT_UP_TO
        mean = part.sums[0] * self._responses.unit / part.weight
        return all(map(_is_double, (mean, mean * mean, impurity + mean * mean, impurity)))


def _error_of(span: int, epsilon: float) -> float:
    """For a sum that counts `span` of a power of two that divides its terms; 0 if there is none."""
    return 0.0 if 0 < span <= _EXACT_UP_TO else epsilon


def _grain(unit: Fraction) -> int:
    """The odd number that this is a power of two times, or 0 if there is none."""
    return (
        unit.numerator // _power_of_two_in([unit.numerator]) * (unit.denominator.bit_count() == 1)
    )


def _is_double(x: Fraction) -> bool:
    return not x or 0 < _grain(abs(x)) < _EXACT_UP_TO


def _power_of_two_in(numbers: Sequence[int]) -> int:
    shared = math.gcd(*numbers)
    return shared & -shared


def _ratio(whole: int, weight: int) -> float:
    """Past 2⁵³, the side's weight is lost in the sums, and the bounds say nothing more."""
    return min(whole, weight << 53) / weight
