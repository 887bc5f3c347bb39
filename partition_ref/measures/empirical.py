"""Empirical measures of a training sample (2.22), and its counts (2.23)."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from partition_ref.boxes.basic_box import Region
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number, items, rational
from partition_ref.exact.text import number_text
from partition_ref.measures.discrete import DiscreteMeasure


class Counts(NamedTuple):
    """How many training points of each class are in a set."""

    f: int
    g: int

    @property
    def total(self) -> int:
        """#ₙ (2.23)."""
        return self.f + self.g


class EmpiricalMeasure(DiscreteMeasure):
    """The same mass at each point of a sample: F̂ₙ or Ĝₙ (2.22).

    >>> EmpiricalMeasure([[0], [1], [1]]).marginal(0, 0)
    Fraction(1, 3)
    """

    def __init__(self, points: Iterable[Iterable[Number]]) -> None:
        sample = items(points, "points")
        if not sample:
            raise InputError("an empirical measure (2.22) needs at least one point")
        self.size = len(sample)
        super().__init__([(x, Fraction(1, self.size)) for x in sample])

    def count(self, box: Region) -> int:
        """How many points of the sample are in the box."""
        return int(self.size * self(box))


class EmpiricalMixture(DiscreteMeasure):
    """Ĥₙ = π_F F̂ₙ + π_G Ĝₙ (2.22), with its two parts as `f` and `g`.

    >>> from partition_ref import BasicBox
    >>> H = EmpiricalMixture(f_points=[[0]], g_points=[[0], [1], [2]])
    >>> unit = BasicBox.unit_cube(1)
    >>> H(unit), H.counts(unit), H.count(unit)
    (Fraction(5, 6), Counts(f=1, g=2), 3)
    """

    def __init__(
        self,
        f_points: Iterable[Iterable[Number]],
        g_points: Iterable[Iterable[Number]],
        prior_f: Number = Fraction(1, 2),
    ) -> None:
        self.f, self.g = EmpiricalMeasure(f_points), EmpiricalMeasure(g_points)
        self.prior_f = prior(prior_f)
        parts = (self.prior_f, self.f), (1 - self.prior_f, self.g)
        super().__init__([(x, share * m) for share, part in parts for x, m in part.atoms.items()])

    def counts(self, box: Region) -> Counts:
        return Counts(self.f.count(box), self.g.count(box))

    def count(self, box: Region) -> int:
        """#ₙ(A) = #_F F̂ₙ(A) + #_G Ĝₙ(A) (2.23)."""
        return self.counts(box).total


def prior(value: Number) -> Fraction:
    """π_F, which (2.22) needs strictly between 0 and 1."""
    prior_f = rational(value, "prior_f")
    if not 0 < prior_f < 1:
        raise InputError(
            f"prior_f is {number_text(prior_f)}, but (2.22) needs it strictly between 0 and 1",
            "out-of-range",
        )
    return prior_f
