"""The one scan for the best cuts, in integers: the fast path, held to `criteria.scores`.

Let L and R be the weights on a cut's two sides, and W = L + R. Each criterion keeps one running
sum along an axis, and its gain rises with a ratio of integers, the cut's merit. So cuts are
compared by cross-multiplying, and a block of cuts is skipped if a bound shows that none can win.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, chain, pairwise
from math import isqrt
from operator import itemgetter, mul
from typing import Any, TypeAlias

Order: TypeAlias = Sequence[int]
"""A node's rows, by rising value on one axis."""

Merit: TypeAlias = tuple[int, int]
"""A top and a bottom."""

Sweep: TypeAlias = tuple[Sequence[int], Sequence[int], Sequence[int]]
"""One axis: the running sums, the running weights L, and the positions in both that are cuts."""

Place: TypeAlias = tuple[int, int]
"""A cut: its axis, and its position there."""

RunningSums: TypeAlias = Callable[[Order], list[int]]
"""A criterion's sum over the first 0, 1, 2, … rows."""

_FEW_CUTS = 32


class Scan(ABC):
    """A criterion at one node that is not pure.

    With s = a · sum − b · L − c, the top of a cut's merit is |s| or s², and the bottom 1 or L R.
    """

    a, b, c = 1, 0, 0
    squares = False
    divides_by_sides = True
    weight: int

    @abstractmethod
    def gain(self, merit: Merit) -> Fraction:
        """How much better a cut is than no cut."""

    def merit(self, total: int, left: int) -> Merit:
        """Of a cut whose left side has this sum and this weight."""
        s = self.a * total - self.b * left - self.c
        bottom = left * (self.weight - left) if self.divides_by_sides else 1
        return s * s if self.squares else abs(s), bottom

    def best(self, sweeps: Iterable[Sweep], bar: Merit = (0, 1)) -> tuple[Merit, list[Place]]:
        """The best merit, and every cut that has it. If none reaches `bar`: that, and no cut."""
        a, b, c, whole = self.a, self.b, self.c, self.weight
        squares, divides = self.squares, self.divides_by_sides
        best_top, best_bottom = bar
        # No bottom is below W − 1, so an |s| below this cannot reach the bar.
        too_small = best_top * (whole - 1 if divides else 1) // best_bottom
        too_small = isqrt(too_small) if squares else too_small
        places: list[Place] = []
        for axis, (sums, lefts, cuts) in enumerate(sweeps):
            if len(cuts) > _FEW_CUTS:
                cuts = self._hopeful((sums, lefts, cuts), (best_top, best_bottom), not bar[0])
            for cut in cuts:
                left = lefts[cut]
                s = a * sums[cut] - b * left - c if b else sums[cut]  # `merit`, without the call
                if -too_small < s < too_small:
                    continue
                top = s * s if squares else abs(s)
                bottom = left * (whole - left) if divides else 1
                ours, theirs = top * best_bottom, best_top * bottom
                if ours >= theirs:
                    if ours > theirs:
                        best_top, best_bottom, places = top, bottom, []
                    places.append((axis, cut))
        return (best_top, best_bottom), places

    def _hopeful(self, sweep: Sweep, record: Merit, seeks_record: bool) -> list[int]:
        """The cuts, less each block of them in which none can reach the record.

        A caller's bar is seldom beaten. With none, a sample of the cuts first raises the record.
        """
        sums, lefts, cuts = sweep
        block, whole = 14 + int(len(cuts) ** (1 / 3)), self.weight
        posts = [*cuts[:-1:block], cuts[-1]]
        top, bottom = self.best([(sums, lefts, posts)], record)[0] if seeks_record else record
        peaks = self._peaks(sums, lefts, posts)
        ceilings = [peak * peak for peak in peaks] if self.squares else peaks
        if self.divides_by_sides:
            # L R is concave in L, so in a block it is least at one of the ends.
            needs = [top * left * (whole - left) for left in gather(lefts, posts)]
            reach = enumerate(ceiling * bottom for ceiling in ceilings)
            kept = [i for i, ours in reach if ours >= needs[i] or ours >= needs[i + 1]]
        else:
            kept = [i for i, ceiling in enumerate(ceilings) if ceiling >= top]
        inner = cuts[:-1]
        return [*chain.from_iterable(inner[i * block : (i + 1) * block] for i in kept), cuts[-1]]

    def _peaks(self, sums: Sequence[int], lefts: Sequence[int], posts: list[int]) -> list[int]:
        """A bound on |s| from each post to the next. This one is for s = sum."""
        blocks = (sums[start:stop] for start, stop in pairwise(posts))
        return [max(max(block), -min(block)) for block in blocks]


class TwoClassScan(Scan):
    """The sum is the weight of the first class, and 0 < b < a."""

    def _peaks(self, sums: Sequence[int], lefts: Sequence[int], posts: list[int]) -> list[int]:
        # s is the first class's part less the second's, and both parts only rise.
        rise, b, c = self.a - self.b, self.b, self.c
        parts = [(rise * (f := sums[post]) - c, b * (lefts[post] - f)) for post in posts]
        return [
            high if (high := next_f - g) > (low := next_g - f) else low
            for (f, g), (next_f, next_g) in pairwise(parts)
        ]


class DistanceScan(TwoClassScan):
    """|c_F A − c_G C − (c_F − c_G)/2|, where A and C are the shares of F and G on the left.

    At costs of 1 that is (1.03b). The risk (5.02) is (c_F + c_G)/2 less it.
    """

    divides_by_sides = False

    def __init__(self, f: int, g: int, cost_f: Fraction, cost_g: Fraction) -> None:
        ratio = cost_f / cost_g
        # In units of `_unit`, a unit of F's or G's weight moves c_F A − c_G C by these steps.
        f_step, g_step = 2 * ratio.numerator * g, 2 * ratio.denominator * f
        self.a, self.b, self.c = f_step + g_step, g_step, (f_step * f - g_step * g) // 2
        self.weight, self._unit = f + g, cost_f / (f_step * f)

    def gain(self, merit: Merit) -> Fraction:
        return (merit[0] - abs(self.c)) * self._unit


class VarianceScan(Scan):
    """`factor` times the fall in variance, s²/(W² L R), where s = W Σ w (y − mean) on the left."""

    squares = True

    def __init__(self, weight: int, factor: Fraction | int) -> None:
        self.weight, self._factor = weight, factor

    def gain(self, merit: Merit) -> Fraction:
        top, bottom = merit[0] * self._factor.numerator, merit[1] * self._factor.denominator
        return Fraction(top, self.weight**2 * bottom)


class IndicatorScan(TwoClassScan, VarianceScan):
    """The same where y is 1 for the first class and 0 for the second."""

    def __init__(self, f: int, g: int, factor: int) -> None:
        super().__init__(f + g, factor)
        self.a, self.b = f + g, f


class GiniScan(VarianceScan):
    """The sum of that fall over the indicators of all the classes. The running sum is Σ s²."""

    squares = False


@dataclass(frozen=True)
class Responses:
    """Each row's weight and response, as whole numbers. A class is given by its number."""

    weights: Sequence[int]
    values: Sequence[int]
    squared_unit: Fraction = Fraction(1)
    """The square of what a numeric response of 1 stands for."""

    def is_pure(self, rows: Order) -> bool:
        return len(rows) < 2 or len(set(gather(self.values, rows))) < 2

    def class_weights(self, rows: Order) -> dict[int, int]:
        """The weight of each class that is among these rows."""
        totals: dict[int, int] = {}
        for label, weight in zip(
            gather(self.values, rows), gather(self.weights, rows), strict=True
        ):
            totals[label] = totals.get(label, 0) + weight
        return totals

    def class_sums(self, rows: Order, label: int) -> RunningSums:
        """For a `TwoClassScan`."""
        weights, labels = self.weights, self.values
        return _running({row: weights[row] if labels[row] == label else 0 for row in rows})

    def centred_sums(self, rows: Order) -> tuple[int, RunningSums]:
        """For a `VarianceScan`: W, and the sums."""
        weights = gather(self.weights, rows)
        products = list(map(mul, weights, gather(self.values, rows)))
        whole, total = sum(weights), sum(products)
        terms = [whole * wy - total * w for w, wy in zip(weights, products, strict=True)]
        return whole, _running(dict(zip(rows, terms, strict=True)))

    def gini_sums(self, totals: dict[int, int], order: Order) -> list[int]:
        """For a `GiniScan`. A class of weight t, of which c is on the left, has s = W c − t L.

        So Σ s² = W² Σ c² − 2 W L Σ c t + L² Σ t², and a row changes one term of each sum.
        """
        weights, classes = self.weights, self.values
        whole, total_squares = sum(totals.values()), sum(t * t for t in totals.values())
        whole_squared, twice_whole = whole * whole, 2 * whole
        on_left = dict.fromkeys(totals, 0)
        left = squares = crossed = 0
        sums = [0]
        for row in order:
            weight, label = weights[row], classes[row]
            before = on_left[label]
            on_left[label] = after = before + weight
            left += weight
            squares += weight * (before + after)
            crossed += weight * totals[label]
            rest = left * (left * total_squares - twice_whole * crossed)
            sums.append(whole_squared * squares + rest)
        return sums


def _running(terms: dict[int, int]) -> RunningSums:
    def sums(order: Order) -> list[int]:
        # `gather`, without the call. An `itemgetter` of one row gives no tuple.
        return [0, *accumulate(itemgetter(*order)(terms))] if order[1:2] else [0, terms[order[0]]]

    return sums


def gather(table: Sequence[Any] | Mapping[int, Any], positions: Sequence[int]) -> Sequence[Any]:
    """`[table[i] for i in positions]`, with the loop in C."""
    if len(positions) < 2:
        return [table[i] for i in positions]
    gathered: Sequence[Any] = itemgetter(*positions)(table)
    return gathered
