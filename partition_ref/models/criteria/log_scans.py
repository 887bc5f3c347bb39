"""The scans of entropy and Poisson's deviance. Floats screen the cuts (Lemma 18.8)."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, compress, count, repeat
from math import inf, log
from operator import ge

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.criteria.amounts import Logarithms
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.node_scans import NO_SLACK, NodeScan, Sieve, summed
from partition_ref.models.criteria.responses import Part


class LogScan(NodeScan):
    """A cut gains Σ a log(a W/(t L)), over its sides and the node's totals t, times `factor`.

    Here L is a side's weight, and a is its part of the total t. Each of the `estimates` is within
    `margin` of that sum divided by `size`, apart from a constant that all cuts share.
    """

    __slots__ = ("_estimates", "_factor", "_in_bits", "_margin", "_size")

    _estimates: list[float]
    _factor: Fraction
    _in_bits: bool
    _margin: float
    _size: int

    @abstractmethod
    def _shares(self, left: Part) -> Iterable[tuple[int, int]]:
        """Each total t, and how much of it is on the left."""

    def gain(self, position: int) -> Logarithms:
        node = self.lanes.part
        left = node.responses.part(self.lanes.divided(position)[0])
        numerator, whole = self._factor.numerator, node.weight
        terms = [
            (numerator * a, a * whole, total * weight)
            for total, share in self._shares(left)
            for a, weight in ((share, left.weight), (total - share, whole - left.weight))
            if a
        ]
        return Logarithms(tuple(sorted(terms)), self._factor.denominator, self._in_bits)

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

    def __init__(self, lanes: Lanes) -> None:
        node, outputs = lanes.part, len(lanes.part.sums)
        self.lanes, self._size, self._in_bits = lanes, node.weight, True
        self._factor = Fraction(1, node.weight * outputs)
        self._margin = outputs * (lanes.size + 32 + outputs) * (1 + log(node.weight)) * 2.0**-47
        each = map(self._output_estimates, node.responses.outputs, node.sums)
        self._estimates = summed(each)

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

    def _shares(self, left: Part) -> Iterator[tuple[int, int]]:
        for totals, shares in zip(self.lanes.part.sums, left.sums, strict=True):
            yield from ((total, shares.get(label, 0)) for label, total in totals.items())


class PoissonScan(LogScan):
    """The estimate is of Σ a log(a/L) / Σ t. No side may have responses that sum to 0."""

    __slots__ = ("_zero_sides",)

    def __init__(self, lanes: Lanes, unit: Fraction) -> None:
        node, outputs = lanes.part, len(lanes.part.sums)
        self.lanes, self._size, self._in_bits = lanes, sum(node.sums) or 1, False
        self._factor = Fraction(unit.numerator, unit.denominator * node.weight * outputs)
        self._margin = (32 + outputs) * (1 + log(self._size) + log(node.weight)) * 2.0**-48
        self._zero_sides: set[int] = set()
        each = map(self._output_estimates, node.responses.products, node.sums)
        self._estimates = summed(each)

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

    def best(self, sieve: Sieve, own: int | None = None) -> list[int]:
        return super().best(lambda found: list(filter(self.is_scored, sieve(found))), own)

    def _shares(self, left: Part) -> Iterable[tuple[int, int]]:
        return zip(self.lanes.part.sums, left.sums, strict=True)
