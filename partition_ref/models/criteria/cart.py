"""The criteria of CART, each as one object. With several outputs, each is the mean over them."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import add
from typing import Any, TypeAlias

from partition_ref.errors import InputError
from partition_ref.gordon_olshen.scores.criterion import KolmogorovSmirnov, Stoller
from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.criteria.amounts import Amount, Logarithms, Quotient
from partition_ref.models.criteria.criterion import Criterion, DistanceCriterion
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.log_scans import EntropyScan, PoissonScan
from partition_ref.models.criteria.node_scans import (
    NodeScan,
    WholeScan,
    deviation_falls,
    least_distances,
)
from partition_ref.models.criteria.responses import Multiples, Part, Responses, combined
from partition_ref.models.criteria.square_scans import (
    SquaresScan,
    centred_terms,
    class_squares,
    squares,
)

Shares: TypeAlias = Iterable[tuple[int, int]]
"""Each of a node's totals, with how much of it is on a cut's left."""


class ImpurityCriterion(Criterion):
    """A cut's score is the fall in one of the `impurities`."""

    @abstractmethod
    def impurity(self, part: Part) -> Amount: ...


class Gini(ImpurityCriterion):
    name = "gini"

    def impurity(self, part: Part) -> Quotient:
        whole = len(part.sums) * part.weight**2
        return Quotient(
            whole - sum([t * t for totals in part.sums for t in totals.values()]), whole
        )

    def gain(self, node: Part, left: Part, right: Part) -> Quotient:
        return _fall_in_squares(_class_shares(node, left), node, left)

    def scan(self, lanes: Lanes) -> NodeScan:
        responses, rows, whole, sums = lanes.part
        if len(sums) == 1 and len(sums[0]) == 2:
            # With two classes the impurity is twice the variance of either one's indicator.
            (first, f), (second, g) = sums[0].items()
            weights, (classes,), steps = (
                responses.weights,
                responses.outputs,
                {first: g, second: -f},
            )
            terms = {row: weights[row] * steps[classes[row]] for row in rows}
            return SquaresScan(lanes, squares(lanes, terms), (2, whole * whole))
        numerators = [
            class_squares(lanes, *pair) for pair in zip(responses.outputs, sums, strict=True)
        ]
        return SquaresScan(lanes, combined(numerators, add), (1, len(sums) * whole * whole))


class Entropy(ImpurityCriterion):
    name = "entropy"

    def impurity(self, part: Part) -> Logarithms:
        terms = [(t, part.weight, t) for totals in part.sums for t in totals.values()]
        return Logarithms(tuple(sorted(terms)), len(part.sums) * part.weight, True)

    def gain(self, node: Part, left: Part, right: Part) -> Logarithms:
        return _fall_in_logarithms(_class_shares(node, left), node, left, True)

    def scan(self, lanes: Lanes) -> NodeScan:
        return EntropyScan(lanes, self.gain)


class LogLoss(Entropy):
    name = "log_loss"


class SquaredError(ImpurityCriterion):
    name = "squared_error"
    has_classes = False

    def impurity(self, part: Part) -> Quotient:
        return self.variance(part, sum(gather(part.responses.squares, part.rows)))

    def variance(self, part: Part, sum_of_squares: int) -> Quotient:
        """The impurity, given Σ w y² over the rows and outputs."""
        responses, _, whole, sums = part
        spread = whole * sum_of_squares - sum([s * s for s in sums])
        numerator, denominator = responses.squared_unit
        return Quotient(spread * numerator, len(sums) * whole * whole * denominator)

    def gain(self, node: Part, left: Part, right: Part) -> Quotient:
        return _fall_in_squares(zip(node.sums, left.sums, strict=True), node, left)

    def scan(self, lanes: Lanes) -> NodeScan:
        part, outputs = lanes.part, len(lanes.part.sums)
        numerator, denominator = part.responses.squared_unit
        factor = numerator, outputs * part.weight**2 * denominator
        if outputs == 1:
            return SquaresScan(lanes, squares(lanes, centred_terms(part, 0)), factor)
        numerators = [squares(lanes, centred_terms(part, output)) for output in range(outputs)]
        return SquaresScan(lanes, combined(numerators, add), factor)


class FriedmanMSE(SquaredError):
    """Friedman's (2001) improvement (35) is the fall in variance times the node's weight."""

    name = "friedman_mse"


class AbsoluteError(ImpurityCriterion):
    name = "absolute_error"
    has_classes = False

    def impurity(self, part: Part) -> Quotient:
        responses, _, whole, sums = part
        numerator, denominator = responses.unit.as_integer_ratio()
        return Quotient(_least_distance(part) * numerator, len(sums) * whole * denominator)

    def gain(self, node: Part, left: Part, right: Part) -> Quotient:
        fall = _least_distance(node) - _least_distance(left) - _least_distance(right)
        factor = node.responses.unit / (len(node.sums) * node.weight)
        return Quotient(fall * factor.numerator, factor.denominator)

    def scan(self, lanes: Lanes) -> NodeScan:
        responses, _, whole, sums = lanes.part
        falls = combined([deviation_falls(lanes, values) for values in responses.outputs], add)
        return WholeScan(lanes, falls, responses.unit / (len(sums) * whole))


class Poisson(ImpurityCriterion):
    name = "poisson"
    has_classes = False

    def impurity(self, part: Part) -> Logarithms:
        responses, rows, whole, sums = part
        numerator, denominator = responses.unit.as_integer_ratio()
        terms = [
            (products[row] * numerator, values[row] * whole, total)
            for values, products, total in zip(
                responses.outputs, responses.products, sums, strict=True
            )
            for row in rows
            if values[row]
        ]
        return Logarithms(tuple(terms), len(sums) * whole * denominator, False)

    def gain(self, node: Part, left: Part, right: Part) -> Logarithms:
        return _fall_in_logarithms(zip(node.sums, left.sums, strict=True), node, left, False)

    def is_scored(self, left: Part, right: Part) -> bool:
        return all(left.sums) and all(right.sums)

    def scan(self, lanes: Lanes) -> NodeScan:
        return PoissonScan(lanes, self.gain)


def _class_shares(node: Part, left: Part) -> Shares:
    sums = zip(node.sums, left.sums, strict=True)
    return [(t, shares.get(c, 0)) for totals, shares in sums for c, t in totals.items()]


def _fall_in_squares(shares: Shares, node: Part, left: Part) -> Quotient:
    """Σ s²/(W² L R), as in `square_scans`, over the number of outputs."""
    (responses, _, whole, sums), weight, total_of_squares = node, left.weight, 0
    for total, share in shares:
        s = whole * share - total * weight
        total_of_squares += s * s
    numerator, denominator = responses.squared_unit
    sides = weight * (whole - weight) * len(sums) * whole * whole
    return Quotient(total_of_squares * numerator, sides * denominator)


def _fall_in_logarithms(shares: Shares, node: Part, left: Part, in_bits: bool) -> Logarithms:
    """Σ a log(a W/(t L))/W, where a side of weight L has a of the total t; over the outputs."""
    (numerator, denominator), whole = node.responses.unit.as_integer_ratio(), node.weight
    terms = [
        (numerator * a, a * whole, total * weight)
        for total, share in shares
        for a, weight in ((share, left.weight), (total - share, whole - left.weight))
        if a
    ]
    return Logarithms(tuple(sorted(terms)), denominator * whole * len(node.sums), in_bits)


def _least_distance(part: Part) -> int:
    """The least Σ w |y − m|, summed over the outputs."""
    responses, rows, _, _ = part
    if not responses.is_unweighted:
        weights = gather(responses.weights, rows)
        return sum([least_distances(gather(y, rows), weights)[-1] for y in responses.outputs])
    half, each = len(rows) // 2, (sorted(gather(y, rows)) for y in responses.outputs)
    return half and sum([sum(y[-half:]) - sum(y[:half]) for y in each])


def numeric_responses(
    criterion: Criterion,
    weights: Sequence[int],
    outputs: Sequence[Sequence[Any]],
    most_bits: int | None = None,
) -> Responses:
    """The responses as whole multiples of one unit, which all the outputs share."""
    counts, unit = Multiples.of([y for output in outputs for y in output], "y", most_bits)
    if isinstance(criterion, Poisson) and min(counts) < 0:
        row = counts.index(min(counts)) % len(weights)
        raise InputError(f"y[{row}] is negative, which poisson does not allow", "out-of-range")
    starts = range(0, len(counts), len(weights))
    return Responses(weights, [counts[i : i + len(weights)] for i in starts], False, unit)


def quantiles(
    values: Sequence[int], weights: Sequence[int], low: Fraction, high: Fraction
) -> tuple[int, int]:
    """The least weighted quantile of the level `low`, and the greatest of the level `high`."""
    order = sorted(range(len(values)), key=values.__getitem__)

    def first_with(numerator: int, denominator: int, order: Sequence[int]) -> int:
        running = list(accumulate(gather(weights, order)))
        need = -(-numerator * running[-1] // denominator)
        return values[order[bisect_left(running, need, hi=len(order) - 1)]]

    numerator, denominator = high.as_integer_ratio()
    greatest = first_with(denominator - numerator, denominator, order[::-1])
    return first_with(*low.as_integer_ratio(), order), greatest


CRITERIA: dict[str, Criterion] = {
    criterion.name: criterion
    for criterion in (
        *(Gini(), Entropy(), LogLoss(), SquaredError(), FriedmanMSE(), AbsoluteError(), Poisson()),
        *(DistanceCriterion(KolmogorovSmirnov()), DistanceCriterion(Stoller())),
    )
}
"""What an imported tree's criterion may name."""
