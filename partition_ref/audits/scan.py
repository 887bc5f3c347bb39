"""Every criterion on one weighted scan, in integers: the fast path, held to `criteria.scores`.

With L and R the weights of a cut's two sides and W = L + R, each criterion's gain rises with a
ratio of integers, top/bottom, so cuts are compared by cross-multiplying.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import mul
from typing import TypeAlias

from partition_ref.audits.sample import Sample
from partition_ref.criteria.costs import Costs
from partition_ref.models.stopping import Limits

Order: TypeAlias = list[int]
"""A node's rows, by rising value on one axis."""
Ratio: TypeAlias = tuple[int, int]
Place: TypeAlias = tuple[int, int]
"""A cut: its axis, and how many rows are on its left."""
IsGap: TypeAlias = Callable[[int, int, int], bool]
"""Whether a cut on an axis can pass between two neighbouring rows."""


_BLOCK = 32


class Scan(ABC):
    """A criterion on the rows of one node, which is not pure."""

    squares_sums = False
    """Whether a cut's top is the square of its sum, or the sum's absolute value."""
    divides_by_sides = True
    """Whether its bottom is L R, or 1."""

    def __init__(self, sample: Sample, rows: Order) -> None:
        self._sample, self._rows = sample, rows
        self.weight = sum(map(sample.weights.__getitem__, rows))

    @abstractmethod
    def sums(self, order: Order) -> list[int]:
        """The criterion's sum over the first 0, 1, 2, … rows."""

    @abstractmethod
    def gain(self, ratio: Ratio) -> Fraction:
        """How much better a cut is than no cut."""

    def score(self, gain: Fraction) -> Fraction:
        """The value that `criteria.scores` gives to a cut with this gain."""
        return gain

    def ratio(self, total: int, left: int) -> Ratio:
        """Of a cut whose left side has this sum and this weight."""
        top = total * total if self.squares_sums else abs(total)
        return top, left * (self.weight - left) if self.divides_by_sides else 1

    def best(
        self, orders: Sequence[Order], limits: Limits, is_gap: IsGap, bar: Ratio
    ) -> tuple[Ratio, list[Place]]:
        """The best of the cuts that the limits leave and that reach `bar`; else `bar` and none."""
        best_top, best_bottom = bar
        places: list[Place] = []
        whole, squares, divides = self.weight, self.squares_sums, self.divides_by_sides
        # With every weight 1, the sides' weights are the same on every axis.
        shared = self._sides(self._rows, limits) if whole == len(self._rows) else None
        for axis, order in enumerate(orders):
            (lefts, sizes), sums = shared or self._sides(order, limits), self.sums(order)
            is_long = len(sizes) > _BLOCK
            for size in self._hopeful(sizes, sums, lefts, bar) if is_long else sizes:
                total, left = sums[size], lefts[size]
                top = total * total if squares else abs(total)  # `ratio`, without the call
                bottom = left * (whole - left) if divides else 1
                ours, theirs = top * best_bottom, best_top * bottom
                if ours >= theirs and is_gap(axis, order[size - 1], order[size]):
                    if ours > theirs:
                        best_top, best_bottom, places = top, bottom, []
                    places.append((axis, size))
        return (best_top, best_bottom), places

    def _sides(self, order: Order, limits: Limits) -> tuple[list[int], range]:
        """The weight of the first 0, 1, 2, … rows, and the left sizes that the limits leave."""
        lefts = list(accumulate(map(self._sample.weights.__getitem__, order), initial=0))
        rows, weight = limits.side_rows, limits.owed_side_weight
        start = max(rows, bisect_left(lefts, weight))
        return lefts, range(
            start, min(len(lefts) - rows, bisect_right(lefts, self.weight - weight))
        )

    def _hopeful(self, sizes: range, sums: list[int], lefts: list[int], bar: Ratio) -> list[int]:
        """The sizes, less each block of them in which no cut can reach the bar."""
        kept: list[int] = []
        for start in sizes[::_BLOCK]:
            stop = min(start + _BLOCK, sizes.stop)
            block = sums[start:stop]
            # L R rises with the lighter side, which in a block is lightest at one of the ends.
            lightest = min(lefts[start], self.weight - lefts[stop - 1])
            top, bottom = self.ratio(max(max(block), -min(block)), lightest)
            if top * bar[1] >= bar[0] * bottom:
                kept += range(start, stop)
        return kept


class _Variance(Scan):
    """With s = W Σ w (y − mean) over the left side, the variance falls by s²/(W² L R)."""

    squares_sums = True

    def __init__(self, sample: Sample, rows: Order, factor: Fraction) -> None:
        super().__init__(sample, rows)
        weights = list(map(sample.weights.__getitem__, rows))
        products = list(map(mul, weights, map(sample.responses.__getitem__, rows)))
        whole, total = self.weight, sum(products)
        terms = [whole * wy - total * w for w, wy in zip(weights, products, strict=True)]
        self._term = dict(zip(rows, terms, strict=True)).__getitem__
        self._factor = factor

    def sums(self, order: Order) -> list[int]:
        return list(accumulate(map(self._term, order), initial=0))

    def gain(self, ratio: Ratio) -> Fraction:
        top, bottom = ratio[0] * self._factor.numerator, ratio[1] * self._factor.denominator
        return Fraction(top, self.weight**2 * bottom)


class _Gini(Scan):
    """The sum of that fall over the classes' indicators.

    For a class of weight t, of which c is on the left, s = W c − t L. So the top, Σ s², is
    W² Σ c² − 2 W L Σ c t + L² Σ t², and a row changes only one term of each sum.
    """

    def __init__(self, sample: Sample, rows: Order, totals: dict[int, int]) -> None:
        super().__init__(sample, rows)
        self._totals = totals

    def sums(self, order: Order) -> list[int]:
        weights, classes, totals = self._sample.weights, self._sample.responses, self._totals
        whole, total_squares = self.weight, sum(t * t for t in totals.values())
        whole_squared, twice_whole = whole * whole, 2 * whole
        on_left = dict.fromkeys(totals, 0)
        left = squares = crossed = 0
        tops = [0]
        for row in order:
            weight, label = weights[row], classes[row]
            before = on_left[label]
            on_left[label] = after = before + weight
            left += weight
            squares += weight * (before + after)
            crossed += weight * totals[label]
            rest = left * (left * total_squares - twice_whole * crossed)
            tops.append(whole_squared * squares + rest)
        return tops

    def gain(self, ratio: Ratio) -> Fraction:
        return Fraction(ratio[0], self.weight**2 * ratio[1])


class _Contrast(Scan):
    """The distance |c_F A − c_G C − (c_F − c_G)/2|, which is |A − C| when both costs are 1."""

    divides_by_sides = False

    def __init__(self, sample: Sample, rows: Order, cost_f: Fraction, cost_g: Fraction) -> None:
        super().__init__(sample, rows)
        totals, ratio = sample.class_weights(rows), cost_f / cost_g
        # In units of `_unit`, a unit of F's or G's weight moves c_F A − c_G C by these steps.
        steps = 2 * ratio.numerator * totals[1], -2 * ratio.denominator * totals[0]
        self._unit = cost_f / (steps[0] * totals[0])
        terms = {row: steps[sample.responses[row]] * sample.weights[row] for row in rows}
        self._term, self._start = terms.__getitem__, -sum(terms.values()) // 2

    def sums(self, order: Order) -> list[int]:
        return list(accumulate(map(self._term, order), initial=self._start))

    def gain(self, ratio: Ratio) -> Fraction:
        return (ratio[0] - abs(self._start)) * self._unit


class _Stoller(_Contrast):
    """The risk (5.02) is (c_F + c_G)/2 less that distance. With no cut it is min(c_F, c_G)."""

    def __init__(self, sample: Sample, rows: Order, costs: Costs) -> None:
        super().__init__(sample, rows, costs.f, costs.g)
        self._uncut_risk = min(costs.f, costs.g)

    def score(self, gain: Fraction) -> Fraction:
        return self._uncut_risk - gain


def scan_of(criterion: str, sample: Sample, rows: Order) -> Scan | None:
    """None if the rows are pure: they all have the same response."""
    present = set(map(sample.responses.__getitem__, rows))
    if len(present) < 2:
        return None
    if criterion == "squared_error":
        return _Variance(sample, rows, sample.squared_unit)
    if criterion == "ks":
        return _Contrast(sample, rows, Fraction(1), Fraction(1))
    if criterion == "stoller":
        assert sample.costs
        return _Stoller(sample, rows, sample.costs)
    if len(present) == 2:  # Gini's impurity is twice the variance of either class's indicator.
        return _Variance(sample, rows, Fraction(2, (max(present) - min(present)) ** 2))
    return _Gini(sample, rows, sample.class_weights(rows))


def impurity(sample: Sample, rows: Order) -> Fraction:
    """Gini's impurity of some rows, or the variance of a numeric response."""
    weights = [sample.weights[row] for row in rows]
    whole = sum(weights)
    if sample.classes:
        return 1 - Fraction(sum(t * t for t in sample.class_weights(rows).values()), whole**2)
    values = [sample.responses[row] for row in rows]
    products = list(map(mul, weights, values))
    spread = whole * sum(map(mul, products, values)) - sum(products) ** 2
    return Fraction(spread, whole**2) * sample.squared_unit
