"""Probability measures on ℝᵈ, known by what they give to boxes (3.01)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import lcm
from typing import Any, TypeAlias

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import INF, Number, Point, extended, integer, items, number_text
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, Region, narrow
from partition_ref.gordon_olshen.boxes.interval import Interval
from partition_ref.limits import MAX_DRAWN_POINTS

Mass: TypeAlias = Fraction | Real
"""A probability: a `Fraction`, or a `Real` under a law whose masses may be irrational."""


class Measure(ABC):
    """A probability measure. Call it on a box for that box's mass.

    A measure gives either `Fraction`s for all boxes or `Real`s for all: see `is_rational`.

    >>> from partition_ref import BasicBox, Uniform
    >>> H = Uniform(BasicBox([0], [4], [3]))
    >>> print(H(BasicBox([1], [2], [0])), H.marginal(0, 3), len(H.sample(5, seed=0)))
    1/4 3/4 5
    """

    dimension: int

    @property
    def is_rational(self) -> bool:
        return True

    @abstractmethod
    def basic_mass(self, piece: BasicBox) -> Mass:
        """The mass of a non-empty basic box in this measure's space."""

    @abstractmethod
    def draw(self, draws: Draws) -> Point:
        """One random point."""

    def marginal_atoms(self, axis: int) -> Sequence[Fraction]:
        """The values on one axis at which the marginal jumps, rising."""
        return ()

    def __call__(self, box: Region) -> Mass:
        """H(B). The pieces of a box may overlap, so it is their union that is weighed."""
        pieces = self.space.comparable(box, "the box").disjoint_pieces()
        return sum(map(self.basic_mass, pieces), self._zero)

    def marginal(self, axis: int, threshold: Number) -> Mass:
        """Hᵢ(t) = H{x : xᵢ ≤ t} (3.01), which is 0 at −∞ and 1 at ∞."""
        up_to_t = Interval.coded(-INF, extended(threshold, "threshold"), r=2)
        below = narrow([self.space], self.space.checked_axis(axis), up_to_t)
        return sum(map(self.basic_mass, below), self._zero)

    def sample(self, size: int, seed: int) -> list[Point]:
        """Pseudo-random rational points, the same for a given seed on every machine."""
        draws = Draws(seed, "sample")
        return [self.draw(draws) for _ in range(integer(size, "size", 0, MAX_DRAWN_POINTS))]

    @cached_property
    def space(self) -> BasicBox:
        return BasicBox.whole_space(self.dimension)

    @property
    def _zero(self) -> Mass:
        return Fraction(0) if self.is_rational else Real(0)


class Chooser:
    """Draws a position with exactly the probability that is listed there."""

    def __init__(self, probabilities: Sequence[Fraction]) -> None:
        self._scale = lcm(*(p.denominator for p in probabilities))
        self._limits = list(accumulate(int(p * self._scale) for p in probabilities))

    def __call__(self, draws: Draws) -> int:
        return bisect_right(self._limits, draws.below(self._scale))


def as_measure(value: object, name: str = "measure") -> Measure:
    if not isinstance(value, Measure):
        raise InputTypeError(f"{name} is {shown(value)}, but must be a Measure")
    return value


def pairs_in(values: object, name: str, shape: str) -> list[list[Any]]:
    """The members of a collection, once each is known to be a pair."""
    pairs = [items(pair, f"a {shape} pair") for pair in items(values, name)]
    for pair in pairs:
        if len(pair) != 2:
            raise InputError(f"one of the {name} is {shown(pair)}, but must be a {shape} pair")
    return pairs


def rational_mass(mass: Mass) -> Fraction:
    """A mass that has to be compared exactly, as those of a quantile cut are."""
    if not isinstance(mass, Fraction):
        raise InputError(
            "quantile cuts compare masses exactly, so they need a measure with rational masses",
            "irrational-measure",
        )
    return mass


def check_probabilities(weights: Iterable[Fraction], name: str) -> None:
    total = Fraction(0)
    for weight in weights:
        if weight < 0:
            raise InputError(
                f"one of the {name} is {number_text(weight)}, which is negative",
                "not-a-probability",
            )
        total += weight
    if total != 1:
        raise InputError(
            f"the {name} add up to {number_text(total)}, but (3.01) needs exactly 1. "
            'A float means its binary value: write "0.1" or "1/10" for a tenth',
            "not-a-probability",
        )
