"""The rows that a comparison speaks of, and ordinary rows among them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, TypeAlias

from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import integer, items
from partition_ref.models import doubles
from partition_ref.models.doubles import Doubles
from partition_ref.models.model import WIDTHS, Model, Width
from partition_ref.models.precision import float_from
from partition_ref.samples.columns import nearest_single

Ranges: TypeAlias = Mapping[str | int, Sequence[Any]]
Region: TypeAlias = dict[int, Doubles]
"""A part of a domain: the values left on each axis that has been narrowed."""

_ORDINARY = 1e30  # A threshold past this size only parts the missing values from the rest.


@dataclass(frozen=True)
class Domain:
    """A set of doubles for each column. With `singles`, only the float32s in them count."""

    columns: tuple[Doubles, ...]
    singles: bool = False

    def __post_init__(self) -> None:
        if not all(self.columns):
            raise InputError(f"no value of column {self.columns.index(())} is left to compare")

    def without_nan(self) -> "Domain":
        return Domain(tuple(doubles.meet(x, doubles.NUMBERS) for x in self.columns), self.singles)

    def on_singles(self) -> "Domain":
        return Domain(tuple(map(cache(doubles.on_singles), self.columns)), singles=True)

    def holds(self, keys: Sequence[int]) -> bool:
        return all(map(doubles.holds, self.columns, keys))

    def moved(self, row: Sequence[float], region: Region) -> list[float]:
        """A row with only the values changed that the region forces: to float32s if it can."""
        row = list(row)
        for axis, members in region.items():
            if self.singles or not doubles.holds(members, doubles.key_of(row[axis])):
                start = 0.0 if math.isnan(row[axis]) else row[axis]
                near = doubles.nearest(members, nearest_single(start), singles=True)
                is_usable = self.singles or math.isfinite(near)
                row[axis] = near if is_usable else doubles.nearest(members, start)
        return row

    def ordinary_rows(self, models: Sequence[Model]) -> Iterator[list[float]]:
        """Endless rows of short numbers, spread as the thresholds and categories are. Seeded."""
        cuts: list[list[Any]] = [[] for _ in self.columns]
        categories: list[list[Any]] = [[] for _ in self.columns]
        for tree in (tree for model in models for tree in model.trees):
            for decision in filter(None, tree.decisions):
                pool = cuts if decision.is_cut else categories
                pool[decision.axis] += decision.values
        cuts, categories = (
            [[x for x in xs if abs(x) < _ORDINARY] for xs in pool] for pool in (cuts, categories)
        )
        draw, whole = Random(0).random, dict(enumerate(self.columns))

        def value(cuts: Sequence[float], categories: Sequence[float]) -> float:
            if categories and (not cuts or draw() < 0.5):
                return float(categories[int(draw() * len(categories))])
            x, y = (cuts[int(draw() * len(cuts))] for _ in "xy") if cuts else (0.0, 0.0)
            spread = abs(x - y) or abs(x) or 1.0
            step = max(math.ulp(spread) * 2**46, 2.0**-149)
            return nearest_single(round((x + (draw() - 0.5) * spread) / step) * step) if cuts else x

        while True:
            yield self.moved(list(map(value, cuts, categories)), whole)


def stated_domain(
    models: Sequence[Model], numbers: Width, missing: bool, ranges: Ranges | None
) -> Domain:
    """What the user asks about, less any value that one of the libraries refuses."""
    if numbers not in WIDTHS:
        raise InputError(f"`numbers` is {shown(numbers)}, but must be one of {WIDTHS}")
    columns = [
        doubles.meet(one.members(), other.members())
        for one, other in zip(models[0].accepts, models[-1].accepts, strict=True)
    ]
    for column, ends in (ranges or {}).items():
        axis, members = _axis(column, models), _range(column, ends)
        columns[axis] = doubles.meet(columns[axis], doubles.union(members, doubles.ONLY_NAN))
        held = doubles.on_singles(columns[axis]) if numbers == "float32" else columns[axis]
        if not doubles.meet(held, doubles.NUMBERS):
            raise InputError(f"the range of {shown(column)} holds no value that can be compared")
    domain = Domain(tuple(columns))
    domain = domain if missing else domain.without_nan()
    return domain.on_singles() if numbers == "float32" else domain


def _axis(column: str | int, models: Sequence[Model]) -> int:
    if not isinstance(column, str):
        return integer(column, "the column of a range", 0, models[0].dimension - 1)
    names = [model.names for model in models if model.names] or [models[0].axis_names]
    for known in names:
        if column in known:
            return known.index(column)
    raise InputError(f"a range is for the column {shown(column)}, not one of {shown(names[0])}")


def _range(column: str | int, ends: Sequence[Any]) -> Doubles:
    name = f"the range of {shown(column)}"
    if isinstance(ends, str) or len(ends := items(ends, name)) != 2:
        raise InputError(f"{name} is {shown(ends)}, but must be a least and a greatest value")
    low, high = ("-inf" if ends[0] is None else ends[0]), ("inf" if ends[1] is None else ends[1])
    return doubles.between(float_from(low, name), float_from(high, name))
