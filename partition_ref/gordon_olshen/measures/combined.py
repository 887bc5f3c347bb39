"""Measures made of others: mixtures (2.22), and products of independent blocks."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import Number, Point, items, rational
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.measures.measure import (
    Chooser,
    Mass,
    Measure,
    as_measure,
    check_probabilities,
    pairs_in,
)


class Mixture(Measure):
    """A weighted mean of measures on one space, from (weight, measure) pairs.

    >>> from partition_ref import DiscreteMeasure, Mixture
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


class Product(Measure):
    """The factors' coordinates side by side, each block independent of the others.

    >>> from partition_ref import BasicBox, Cantor, DiscreteMeasure, Product
    >>> law = Product([Cantor(), DiscreteMeasure({(0,): "1/4", (1,): "3/4"})])
    >>> law(BasicBox(a=(0, 1), b=("1/3", 1), r=(3, 3)))
    Fraction(3, 8)
    """

    def __init__(self, factors: Iterable[Measure]) -> None:
        self.factors = tuple(as_measure(factor, "a factor") for factor in items(factors, "factors"))
        if not self.factors:
            raise InputError("a product needs at least one factor")
        self._owners = [(f, axis) for f in self.factors for axis in range(f.dimension)]
        self.dimension = len(self._owners)

    @property
    def is_rational(self) -> bool:
        return all(factor.is_rational for factor in self.factors)

    def basic_mass(self, piece: BasicBox) -> Mass:
        mass, start = self._zero + 1, 0
        for factor in self.factors:
            block = slice(start, start := start + factor.dimension)
            mass *= factor.basic_mass(BasicBox(piece.a[block], piece.b[block], piece.r[block]))
        return mass

    def marginal_atoms(self, axis: int) -> Sequence[Fraction]:
        factor, own_axis = self._owners[self.space.checked_axis(axis)]
        return factor.marginal_atoms(own_axis)

    def draw(self, draws: Draws) -> Point:
        return tuple(x for factor in self.factors for x in factor.draw(draws))

    def __repr__(self) -> str:
        return f"Product({list(self.factors)})"
