"""Fictitious coordinates (Section 5): exact functions of the raw ones, as further axes."""

import numbers
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import TypeAlias

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Number, Point, items, number_text, point, rational

Coordinate: TypeAlias = Callable[[Point], Number]
"""A fictitious coordinate: a function from a point to an exact number."""


@dataclass(frozen=True, init=False)
class Linear:
    """Σ cᵢxᵢ over the raw coordinates. Unlike other functions, it can be saved with a tree.

    >>> from partition_ref import Friedman, Linear, fit
    >>> X = [[0, 1], [1, 2], [1, 0], [2, 1]]
    >>> tree = fit(X, "FFGG", Friedman(k=2), fictitious=[Linear([1, -1])])
    >>> tree.axis_names[tree.root.step.axis]
    'x0 - x1'
    """

    coefficients: Point

    def __init__(self, coefficients: Iterable[Number]) -> None:
        object.__setattr__(self, "coefficients", point(coefficients, "coefficients"))

    def __call__(self, x: Point) -> Fraction:
        return sum(map(mul, self.coefficients, x), Fraction(0))

    def formula(self, names: Sequence[str]) -> str:
        terms = [
            ("- " if c < 0 else "+ ") + (name if abs(c) == 1 else f"{number_text(abs(c))}*{name}")
            for c, name in zip(self.coefficients, names, strict=True)
            if c
        ]
        return " ".join(terms).removeprefix("+ ") or "0"


def checked_coordinates(functions: Iterable[Coordinate], dimension: int) -> tuple[Coordinate, ...]:
    coordinates = tuple(items(functions, "fictitious"))
    for function in coordinates:
        if not callable(function):
            raise InputTypeError(f"a fictitious coordinate is {shown(function)}, not a function")
        if isinstance(function, Linear):
            point(function.coefficients, "a linear coordinate", dimension)
    return coordinates


def lifted(x: Point, coordinates: Sequence[Coordinate]) -> Point:
    """A raw point with its fictitious coordinates after it."""
    values = [function(x) for function in coordinates]
    for value in values:
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
            raise InputError(
                f"a fictitious coordinate gave the float {shown(value)}, which may be rounded. "
                "It is given Fractions and must stay exact"
            )
    return (*x, *(rational(value, "a fictitious coordinate") for value in values))


def coordinate_name(function: Coordinate, raw_names: Sequence[str]) -> str:
    if isinstance(function, Linear):
        return function.formula(raw_names)
    return str(getattr(function, "__name__", "function"))
