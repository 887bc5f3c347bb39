"""Mixtures of measures, such as H = φF + (1 − φ)G (2.22)."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import Number, Point, rational
from partition_ref.measures.measure import (
    Chooser,
    Mass,
    Measure,
    as_measure,
    check_probabilities,
    pairs_in,
)


class Mixture(Measure):
    """A weighted mean of measures on one space, from (weight, measure) pairs.

    >>> from partition_ref import DiscreteMeasure
    >>> F, G = DiscreteMeasure({(0,): 1}), DiscreteMeasure({(1,): 1})
    >>> Mixture([("1/4", F), ("3/4", G)]).marginal(0, 0)
    Fraction(1, 4)
    """

    def __init__(self, components: Iterable[tuple[Number, Measure]]) -> None:
        weighted = [
            (rational(weight, "a mixture's weight"), as_measure(measure, "a mixture's component"))
            for weight, measure in pairs_in(components, "components", "(weight, measure)")
        ]
        check_probabilities((weight for weight, _ in weighted), "weights")
        self.dimension = weighted[0][1].dimension
        for _, measure in weighted:
            self.space.comparable(measure.space, "a mixture's component")
        self.components = tuple((weight, measure) for weight, measure in weighted if weight)
        self._choose = Chooser([weight for weight, _ in self.components])

    @property
    def is_rational(self) -> bool:
        return all(measure.is_rational for _, measure in self.components)

    def basic_mass(self, piece: BasicBox) -> Mass:
        masses = (weight * measure.basic_mass(piece) for weight, measure in self.components)
        return sum(masses, self._zero)

    def marginal_atoms(self, axis: int) -> Sequence[Fraction]:
        return sorted({t for _, measure in self.components for t in measure.marginal_atoms(axis)})

    def draw(self, draws: Draws) -> Point:
        return self.components[self._choose(draws)][1].draw(draws)

    def __repr__(self) -> str:
        return f"Mixture({list(self.components)})"
