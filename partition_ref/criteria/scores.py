"""What each split criterion makes of one cut, and the plain search for the best cuts.

A score reads sums over the rows: those at or below the threshold, and those of the whole box.
For a classification each sum is the weight of one class, F first.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from operator import add, sub
from typing import NamedTuple, TypeAlias

from partition_ref.criteria.costs import Costs
from partition_ref.exact.numbers import Point

Sums: TypeAlias = Sequence[Fraction | int]
Score: TypeAlias = Callable[[Sums, Sums], Fraction]


class Gap(NamedTuple):
    """The space between two neighbouring samples. Any threshold in it cuts them the same way."""

    axis: int
    last_left: Fraction
    first_right: Fraction


@dataclass(frozen=True)
class BestCuts:
    """The best score, and every cut that has it, by axis and then by place."""

    score: Fraction
    cuts: tuple[Gap, ...]


def ks_distance(left: Sums, whole: Sums) -> Fraction:
    """|A − C|, with A and C the shares of the box's F and G on the left (1.03b)."""
    return abs(Fraction(left[0], whole[0]) - Fraction(left[1], whole[1]))


def stoller_risk(costs: Costs, left: Sums, whole: Sums) -> Fraction:
    """The risk of the better of the two ways to label the sides (5.02). Less is better."""
    a, c = Fraction(left[0], whole[0]), Fraction(left[1], whole[1])
    return min(costs.f * a + costs.g * (1 - c), costs.g * c + costs.f * (1 - a))


def aid_gain(left: Sums, whole: Sums) -> Fraction:
    """The fall in the sum of squares of the indicator of F (1.06)."""
    n_left, n = sum(left), sum(whole)
    return Fraction((left[0] * n - whole[0] * n_left) ** 2, n * n_left * (n - n_left))


def gini_gain(left: Sums, whole: Sums) -> Fraction:
    """The box's impurity, 1 − Σ share², less the weighted mean of its two sides'."""

    def impurity(sums: Sums) -> Fraction:
        return 1 - sum((Fraction(weight, sum(sums)) ** 2 for weight in sums), Fraction(0))

    right, share = list(map(sub, whole, left)), Fraction(sum(left), sum(whole))
    return impurity(whole) - share * impurity(left) - (1 - share) * impurity(right)


def variance_gain(left: Sums, whole: Sums) -> Fraction:
    """The box's variance less the weighted mean of its sides'. The sums are Σw and Σwy."""
    share = Fraction(left[0], whole[0])
    mean_left = Fraction(left[1], left[0])
    mean_right = Fraction(whole[1] - left[1], whole[0] - left[0])
    return share * (1 - share) * (mean_left - mean_right) ** 2


def scored_gaps(
    points: Sequence[Point], terms: Sequence[Sums], score: Score
) -> Iterator[tuple[Gap, Fraction]]:
    """Every proper cut with its score, where each point adds its `terms` to the sums."""
    whole: Sums = [sum(column) for column in zip(*terms, strict=True)]
    for axis, coordinates in enumerate(zip(*points, strict=True)):
        left: Sums = [0] * len(whole)
        for row, following in pairwise(sorted(range(len(points)), key=coordinates.__getitem__)):
            left = list(map(add, left, terms[row]))
            if coordinates[row] < coordinates[following]:
                yield Gap(axis, coordinates[row], coordinates[following]), score(left, whole)


def best_cuts(
    points: Sequence[Point], terms: Sequence[Sums], score: Score, least: bool = False
) -> BestCuts | None:
    """The cuts with the greatest score, or the least. None if the points all coincide."""
    best: Fraction | None = None
    cuts: list[Gap] = []
    for gap, value in scored_gaps(points, terms, score):
        if best is None or (value < best if least else value > best):
            best, cuts = value, [gap]
        elif value == best:
            cuts.append(gap)
    return None if best is None else BestCuts(best, tuple(cuts))
