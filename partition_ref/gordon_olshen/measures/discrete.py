"""Measures with finitely many atoms, and those of a training sample (2.22), (2.23)."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from types import MappingProxyType
from typing import Any, NamedTuple

from partition_ref.data.columns import Rows, read_columns, read_points
from partition_ref.data.containers import is_frame
from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import (
    Number,
    Point,
    extended,
    fraction_text,
    items,
    number_text,
    point,
    rational,
)
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, Region
from partition_ref.gordon_olshen.measures.measure import (
    Chooser,
    Measure,
    check_probabilities,
    pairs_in,
    rational_mass,
)


class DiscreteMeasure(Measure):
    """Masses at points, as a mapping or as pairs. Masses at the same point add up.

    >>> from partition_ref import BasicBox, DiscreteMeasure
    >>> H = DiscreteMeasure({("1/4", "1/2"): "1/3", ("3/4", "1/2"): "2/3"})
    >>> H(BasicBox(a=(0, 0), b=("3/4", 1), r=(1, 1))), H.marginal(0, "3/4")
    (Fraction(1, 3), Fraction(1, 1))
    """

    def __init__(self, masses: Mapping[Any, Number] | Iterable[tuple[Any, Number]]) -> None:
        listed = list(masses.items()) if isinstance(masses, Mapping) else masses
        pairs = pairs_in(listed, "masses", "(point, mass)")
        weighted = [(point(x, "an atom"), rational(mass, "a mass")) for x, mass in pairs]
        check_probabilities((mass for _, mass in weighted), "masses")
        self.dimension = len(weighted[0][0])
        atoms: dict[Point, Fraction] = defaultdict(Fraction)
        for x, mass in weighted:
            atoms[point(x, "an atom", len(self.space.axes))] += mass
        self._atoms = {x: mass for x, mass in sorted(atoms.items()) if mass}
        self._marginals: dict[int, tuple[list[Fraction], list[Fraction]]] = {}

    @property
    def atoms(self) -> Mapping[Point, Fraction]:
        """The points of positive mass, rising, with their masses."""
        return MappingProxyType(self._atoms)

    def basic_mass(self, piece: BasicBox) -> Fraction:
        return sum((mass for x, mass in self._atoms.items() if piece.holds(x)), Fraction(0))

    def __call__(self, box: Region) -> Fraction:
        return rational_mass(super().__call__(box))

    def marginal(self, axis: int, threshold: Number) -> Fraction:
        values, running_mass = self._marginal_steps(axis)
        return running_mass[bisect_right(values, extended(threshold, "threshold"))]

    def marginal_atoms(self, axis: int) -> Sequence[Fraction]:
        return tuple(self._marginal_steps(axis)[0])

    def draw(self, draws: Draws) -> Point:
        points, choose = self._sampler
        return points[choose(draws)]

    def _marginal_steps(self, axis: int) -> tuple[list[Fraction], list[Fraction]]:
        axis = self.space.checked_axis(axis)
        if axis not in self._marginals:
            jumps: dict[Fraction, Fraction] = defaultdict(Fraction)
            for x, mass in self._atoms.items():
                jumps[x[axis]] += mass
            values = sorted(jumps)
            running_mass = accumulate((jumps[t] for t in values), initial=Fraction(0))
            self._marginals[axis] = values, list(running_mass)
        return self._marginals[axis]

    @cached_property
    def _sampler(self) -> tuple[list[Point], Chooser]:
        return list(self._atoms), Chooser(list(self._atoms.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DiscreteMeasure) and self._atoms == other._atoms

    def __hash__(self) -> int:
        return hash(tuple(self._atoms.items()))

    def __repr__(self) -> str:
        atoms = {tuple(map(fraction_text, x)): fraction_text(m) for x, m in self._atoms.items()}
        return f"DiscreteMeasure({atoms})"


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

    >>> from partition_ref import EmpiricalMeasure
    >>> EmpiricalMeasure([[0], [1], [1]]).marginal(0, 0)
    Fraction(1, 3)
    """

    def __init__(self, points: Rows) -> None:
        if is_frame(points):
            points = read_columns(points, name="points").points()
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

    `f_points` and `g_points` are the samples of the two classes.

    >>> from partition_ref import BasicBox, EmpiricalMixture
    >>> H = EmpiricalMixture(f_points=[[0]], g_points=[[0], [1], [2]])
    >>> unit = BasicBox.unit_cube(1)
    >>> H(unit), H.counts(unit), H.count(unit)
    (Fraction(5, 6), Counts(f=1, g=2), 3)
    """

    def __init__(self, f_points: Rows, g_points: Rows, prior_f: Number = Fraction(1, 2)) -> None:
        if is_frame(f_points):  # G's columns are matched to F's by name.
            f = read_columns(f_points, name="f_points")
            g_points, _ = read_points(g_points, "g_points", len(f.columns), f.names)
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
