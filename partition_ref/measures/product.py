"""Independent blocks of coordinates."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import Point, items
from partition_ref.measures.measure import Mass, Measure, as_measure


class Product(Measure):
    """The factors' coordinates side by side, each block independent of the others.

    >>> from partition_ref import Cantor, DiscreteMeasure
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
