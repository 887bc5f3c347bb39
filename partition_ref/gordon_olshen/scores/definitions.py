"""What each of the paper's criteria makes of one cut, and the plain search for the best cuts.

A score reads the weights of F and G: at or below the threshold, and in the whole box.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from operator import add
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from partition_ref.exact.numbers import Point
from partition_ref.gordon_olshen.scores.costs import Costs

Sums: TypeAlias = Sequence[Fraction | int]
Scorer: TypeAlias = Callable[[Sums, Sums], Fraction]
Side: TypeAlias = Literal["left", "right"]


class Gap(NamedTuple):
    """The space between two neighbouring samples. Any threshold in it cuts them the same way."""

    axis: int
    last_left: Fraction
    first_right: Fraction

    @property
    def missing(self) -> None:
        """No row here lacks a value on this axis."""


class MissingGap(NamedTuple):
    """A gap on an axis where some rows lack a value, and the side to which those go.

    With no `first_right`, it parts the present values from the missing.
    """

    axis: int
    last_left: Fraction
    first_right: Fraction | None
    missing: Side


AnyScore = TypeVar("AnyScore", covariant=True)
AnyGap = TypeVar("AnyGap", covariant=True)


@dataclass(frozen=True)
class BestCuts(Generic[AnyScore, AnyGap]):
    """The best score, and every cut that has it, by axis and then by place."""

    score: AnyScore
    cuts: tuple[AnyGap, ...]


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


def scored_gaps(
    points: Sequence[Point], terms: Sequence[Sums], score: Scorer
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
    points: Sequence[Point], terms: Sequence[Sums], score: Scorer, least: bool = False
) -> BestCuts[Fraction, Gap] | None:
    """The cuts with the greatest score, or the least. None if the points all coincide."""
    best: Fraction | None = None
    cuts: list[Gap] = []
    for gap, value in scored_gaps(points, terms, score):
        if best is None or (value < best if least else value > best):
            best, cuts = value, [gap]
        elif value == best:
            cuts.append(gap)
    return None if best is None else BestCuts(best, tuple(cuts))
