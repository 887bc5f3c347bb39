"""The scans of entropy and Poisson's deviance. Floats screen the cuts (Lemma 18.10)."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, compress, count, repeat
from math import inf, log
from operator import add, ge
from typing import TypeAlias

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.criteria.amounts import Amount
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.node_scans import NO_SLACK, NodeScan
from partition_ref.models.criteria.responses import Part, combined

GainOf: TypeAlias = Callable[[Part, Part, Part], Amount]


class LogScan(NodeScan):
    """A scan whose `gain_of` a node and its two sides is a sum of logarithms, times `factor`.

    Each of the `estimates` is within `margin` of that sum divided by `size`, apart from a constant
    that all cuts share.
    """

    __slots__ = ("_estimates", "_factor", "_gain_of", "_margin", "_size")

    _estimates: list[float]
    _factor: Fraction
    _gain_of: GainOf
    _margin: float
    _size: int

    def gain(self, position: int) -> Amount:
        node = self.lanes.part
        return self._gain_of(node, *node.divided(*self.lanes.divided(position)))

    def promise(self, position: int) -> float:
        return self._estimates[position]

    def rivals(self, position: int, slack: Fraction = NO_SLACK) -> list[int]:
        # Each estimate may be off by one margin, and the third covers this subtraction. A slack in
        # bits is used as if in natural units, which only widens the screen.
        need = self._estimates[position] - 3 * self._margin
        if slack:
            need -= 2 * float(min(slack / (self._factor * self._size), Fraction(2**100)))
        return list(compress(count(), map(ge, self._estimates, repeat(need))))


class EntropyScan(LogScan):
    """With φ(x) = x log x, the estimate is of [Σ φ(a) − Σ φ(L)]/W."""

    __slots__ = ()

    def __init__(self, lanes: Lanes, gain_of: GainOf) -> None:
        node, outputs = lanes.part, len(lanes.part.sums)
        self.lanes, self._size, self._gain_of = lanes, node.weight, gain_of
        self._factor = Fraction(1, node.weight * outputs)
        self._margin = outputs * (lanes.size + 32 + outputs) * (1 + log(node.weight)) * 2.0**-47
        each = map(self._output_estimates, node.responses.outputs, node.sums)
        self._estimates = combined(each, add)

    def _output_estimates(self, classes: Sequence[int], totals: dict[int, int]) -> list[float]:
        weights, whole = self.lanes.part.responses.weights, self.lanes.part.weight
        at_start = {label: total / whole * log(total) for label, total in totals.items()}
        estimates, sides = [], list[float]()
        for lane in range(len(self.lanes.axes)):
            rows = self.lanes.lane(lane)[:-1]
            if (
                not sides or whole > self.lanes.size
            ):  # Equal weights give every lane the same sides.
                lefts = accumulate(gather(weights, rows))
                sides = [x / whole * log(x) + (whole - x) / whole * log(whole - x) for x in lefts]
            on_left, terms, change = dict.fromkeys(totals, 0), at_start.copy(), 0.0
            for row, both in zip(rows, sides, strict=True):
                label = classes[row]
                on_left[label] = a = on_left[label] + weights[row]
                b = totals[label] - a
                term = a / whole * log(a) + (b and b / whole * log(b))
                change += term - terms[label]
                terms[label] = term
                estimates.append(change - both)
            estimates.append(-inf)
        return estimates


class PoissonScan(LogScan):
    """The estimate is of Σ a log(a/L) / Σ t. No side may have responses that sum to 0."""

    __slots__ = ("_zero_sides",)

    may_refuse_cuts = True

    def __init__(self, lanes: Lanes, gain_of: GainOf) -> None:
        node, outputs, unit = lanes.part, len(lanes.part.sums), lanes.part.responses.unit
        self.lanes, self._size, self._gain_of = lanes, sum(node.sums) or 1, gain_of
        self._factor = Fraction(unit.numerator, unit.denominator * node.weight * outputs)
        self._margin = (32 + outputs) * (1 + log(self._size) + log(node.weight)) * 2.0**-48
        self._zero_sides: set[int] = set()
        each = map(self._output_estimates, node.responses.products, node.sums)
        self._estimates = combined(each, add)

    def _output_estimates(self, products: Sequence[int], total: int) -> list[float]:
        weights, whole, size = self.lanes.part.responses.weights, self.lanes.part.weight, self._size
        estimates = list[float]()
        for lane in range(len(self.lanes.axes)):
            a = left = 0
            for row in self.lanes.lane(lane)[:-1]:
                a += products[row]
                left += weights[row]
                b = total - a
                if not (a and b):
                    self._zero_sides.add(len(estimates))
                estimates.append(
                    (a and a / size * (log(a) - log(left)))
                    + (b and b / size * (log(b) - log(whole - left)))
                )
            estimates.append(-inf)
        return estimates

    def is_scored(self, position: int) -> bool:
        return position not in self._zero_sides
