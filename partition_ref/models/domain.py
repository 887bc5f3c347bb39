"""The set of rows that a comparison covers, and a generator of typical rows within it."""

import math
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from random import Random
from typing import Any, TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.data.containers import plain
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import integer, items
from partition_ref.models import doubles
from partition_ref.models.categories import (
    are_renumbered,
    are_truncated,
    coded,
    is_text,
)
from partition_ref.models.doubles import Doubles
from partition_ref.models.model import Model
from partition_ref.models.precision import Width, check_numbers, float_from

Ranges: TypeAlias = Mapping[str | int, Sequence[Any] | Set[Any]]
Subdomain: TypeAlias = dict[int, Doubles]
"""A part of a domain. It maps each restricted axis to the values that remain on it."""

ORDINARY = 1e30  # A larger threshold only separates the missing values from the rest.


@dataclass(frozen=True)
class Domain:
    """A set of doubles for each column.

    In the columns of `singles`, only the float32s count. In those of `integers`, only whole numbers
    and NaN do. The values that count are a column's *grid*, and its runs start on the grid.
    """

    columns: tuple[Doubles, ...]
    singles: frozenset[int] = frozenset()
    integers: frozenset[int] = frozenset()

    def __post_init__(self) -> None:
        if not all(self.columns):
            raise InputError(f"no value of column {self.columns.index(())} is left to compare")

    @cached_property
    def whole(self) -> Subdomain:
        return dict(enumerate(self.columns))

    @cached_property
    def has_nan(self) -> bool:
        return any(doubles.holds(members, doubles.NAN) for members in self.columns)

    def without_nan(self) -> "Domain":
        columns = tuple(doubles.intersection(x, doubles.NUMBERS) for x in self.columns)
        return replace(self, columns=columns)

    def on_singles(self, axes: Iterable[int] | None = None) -> "Domain":
        """The domain with only float32s in these columns, or by default in all."""
        singles, moved = frozenset(self.whole if axes is None else axes), cache(doubles.on_singles)
        columns = tuple(moved(x) if axis in singles else x for axis, x in self.whole.items())
        return replace(self, columns=columns, singles=self.singles | singles)

    def first_from(self, axis: int, key: int) -> int:
        """The least key on the column's grid that is at least this one."""
        key = doubles.whole_from(key) if axis in self.integers else key
        return doubles.single_from(key) if axis in self.singles else key

    def on_grid(self, axis: int, members: Doubles) -> Doubles:
        """A set with the same members on the column's grid, which is empty if it has none."""
        if axis in self.singles or axis in self.integers:
            return doubles.moved_up(members, partial(self.first_from, axis))
        return members

    def holds(self, keys: Sequence[int]) -> bool:
        """Whether the domain has a row, which must already be `held`."""
        are_whole = all(doubles.whole_from(keys[axis]) == keys[axis] for axis in self.integers)
        return are_whole and all(map(doubles.holds, self.columns, keys))

    def held(self, row: Sequence[float]) -> list[float]:
        """The row, rounded to float32 in the columns that have only float32s."""
        return [nearest_single(x) if axis in self.singles else x for axis, x in enumerate(row)]

    def rounded(self, axis: int, x: float) -> float:
        """x rounded to the column's grid."""
        x = float(round(x)) if axis in self.integers and math.isfinite(x) else x
        return nearest_single(x) if axis in self.singles else x

    def nearest(self, axis: int, x: float, members: Doubles | None = None) -> float:
        """The value nearest to x among the `members`, by default the column's, on its grid.

        If they exclude NaN, then NaN is treated as 0.
        """
        members = self.columns[axis] if members is None else members
        if doubles.holds(members, doubles.key_of(x := self.rounded(axis, x))):
            return x
        grid = axis in self.singles, axis in self.integers
        return doubles.nearest(members, x if x == x else 0.0, *grid)

    def astride(self, axis: int, members: Doubles, edge: int) -> list[float]:
        """The greatest number of the `members` below a key, and the least from it on, if any."""
        below = doubles.intersection(members, (doubles.FIRST, edge))
        above = doubles.intersection(members, (edge, doubles.NAN))
        pairs = (below, math.inf), (above, -math.inf)
        return [x for part, end in pairs if (x := self.nearest(axis, end, part)) == x]

    def moved_into(self, row: Sequence[float], subdomain: Subdomain) -> list[float]:
        """A copy of the row, moved into the subdomain.

        Changed values are float32s where possible.
        """
        row = list(row)
        for axis, members in subdomain.items():
            if is_whole := axis in self.integers:
                row[axis] = self.rounded(axis, row[axis])
            if axis in self.singles or not doubles.holds(members, doubles.key_of(row[axis])):
                start = 0.0 if math.isnan(row[axis]) else row[axis]
                near = doubles.nearest(members, nearest_single(start), True, is_whole)
                is_usable = axis in self.singles or math.isfinite(near)
                row[axis] = near if is_usable else doubles.nearest(members, start, False, is_whole)
        return row

    def ordinary_rows(self, models: Sequence[Model]) -> Iterator[list[float]]:
        """An endless, seeded stream of typical rows.

        The values have few significant bits, and are distributed like the models' thresholds and
        categories.
        """
        cuts, categories = ([array("d") for _ in self.columns] for _ in range(2))
        for tree in (tree for model in models for tree in model.trees):
            for fork in tree.forks:
                pool = (cuts if fork.is_cut else categories)[fork.axis]
                for x in fork.values:
                    if -ORDINARY < x < ORDINARY:
                        pool.append(float(x))
        draw = Random(0).random

        def value(cuts: Sequence[float], categories: Sequence[float]) -> float:
            if categories and (not cuts or draw() < 0.5):
                return float(categories[int(draw() * len(categories))])
            x, y = (cuts[int(draw() * len(cuts))] for _ in "xy") if cuts else (0.0, 0.0)
            spread = abs(x - y) or abs(x) or 1.0
            step = max(math.ulp(spread) * 2**46, 2.0**-149)
            return nearest_single(round((x + (draw() - 0.5) * spread) / step) * step) if cuts else x

        while True:
            yield self.moved_into(list(map(value, cuts, categories)), self.whole)


def stated_domain(
    models: Sequence[Model],
    numbers: Width,
    missing: bool,
    ranges: Ranges | None,
    integers: Iterable[str | int] = (),
) -> Domain:
    """The domain that the user asked for, less unknown categories and what a library rejects."""
    check_numbers(numbers)
    if not (ranges is None or isinstance(ranges, Mapping)):
        raise InputError(f"`ranges` is {shown(ranges)}, but must map each column to its range")
    columns = [
        doubles.intersection(one.members(), other.members())
        for one, other in zip(models[0].accepts, models[-1].accepts, strict=True)
    ]
    columns, labels = with_known_codes(models[0], columns), models[0].category_labels
    listed = integers if isinstance(integers, Set) else items(integers, "`integers`")
    whole = frozenset(_axis(column, models, "`integers`") for column in listed)
    whole |= {axis for model in models for axis, x in enumerate(model.accepts) if x.is_whole}
    # On the grid of whole numbers, the codes of a thousand texts are one run.
    whole |= {axis for axis, own in labels.items() if is_text(own)}
    for axis in whole:
        finite = doubles.intersection(columns[axis], doubles.FINITE + doubles.ONLY_NAN)
        columns[axis] = doubles.moved_up(finite, doubles.whole_from)
    # A column that is given to a pipeline as float32 holds no other values for either model.
    typed = frozenset().union(*(model.float32_columns or () for model in models))
    for column, ends in (ranges or {}).items():
        axis, name = _axis(column, models, "a range"), f"the range of {shown(column)}"
        are_unplaced = any(models[0].codes) and not models[0].coded_columns
        if are_unplaced and (isinstance(ends, Set) or _may_hold_codes(axis, models)):
            raise InputError(
                f"{name} may be of categories, but the model does not record which columns its "
                f"labels {shown(models[0].codes)} belong to"
            )
        if axis in labels:
            members = _labelled_range(name, ends, labels[axis])
        else:
            members = _range(name, ends, numbers == "float32" or axis in typed)
        members = doubles.moved_up(members, doubles.whole_from) if axis in whole else members
        columns[axis] = doubles.intersection(
            columns[axis], doubles.union(members, doubles.ONLY_NAN)
        )
        held = doubles.on_singles(columns[axis]) if numbers == "float32" else columns[axis]
        if not doubles.intersection(held, doubles.NUMBERS):
            raise InputError(f"the range of {shown(column)} holds no value that can be compared")
    domain = Domain(tuple(columns), integers=whole)
    domain = domain if missing else domain.without_nan()
    return domain.on_singles(None if numbers == "float32" else typed)


def with_known_codes(model: Model, columns: Sequence[Doubles]) -> list[Doubles]:
    """The columns' values, less those that are neither NaN nor a code where there are labels."""
    columns = list(columns)
    for axis, labels in model.category_labels.items():
        known = doubles.union(_codes(range(len(labels))), doubles.ONLY_NAN)
        columns[axis] = doubles.intersection(columns[axis], known)
    return columns


def _axis(column: str | int, models: Sequence[Model], noun: str) -> int:
    if isinstance(plain(column), bool):  # A mask would pass for the columns 0 and 1.
        raise InputError(f"the column of {noun} is {column}, but must be a name or a number")
    if not isinstance(column, str):
        return integer(column, f"the column of {noun}", 0, models[0].dimension - 1)
    names = [model.names for model in models if model.names] or [models[0].axis_names]
    for known in names:
        if column in known:
            return known.index(column)
    raise InputError(f"{noun} is for the column {shown(column)}, not one of {shown(names[0])}")


def _may_hold_codes(axis: int, models: Sequence[Model]) -> bool:
    """Whether a column's splits suggest codes, if the model does not say which columns have any."""
    if not any(map(are_renumbered, models[0].codes)):
        return False
    most = max(len(labels or ()) for labels in models[0].codes)
    forks = [x for model in models for tree in model.trees for x in tree.forks if x.axis == axis]
    fits = all(-1 < x < most or x == math.inf for fork in forks for x in fork.values)
    return fits and bool(forks)


def _range(name: str, ends: Any, is_single: bool = False) -> Doubles:
    """In a column of float32s, an end such as 0.2 is included as the float32 that stands for it."""
    if isinstance(ends, (str, Set)) or len(ends := items(ends, name)) != 2:
        raise InputError(f"{name} is {shown(ends)}, but must be a least and a greatest value")
    low, high = ends
    low, high = ("-inf" if low is None else low), ("inf" if high is None else high)
    low, high = float_from(low, name), float_from(high, name)
    if is_single and low <= high:
        low, high = min(low, nearest_single(low)), max(high, nearest_single(high))
    return doubles.between(low, high)


def _labelled_range(name: str, ends: Any, labels: Sequence[Any]) -> Doubles:
    """The codes of the labels in a set, or of the numeric labels between two ends."""
    if are_truncated(labels):
        raise InputError(f"{name} is of labels that XGBoost before 3.4 has cut to {shown(labels)}")
    if isinstance(ends, Set):
        typed = {str(label): label for label in labels}  # A command gives every label as text.
        codes = coded([typed.get(x, x) for x in ends], labels, name)
        return _codes(int(code) for code in codes if code == code)
    if isinstance(labels[0], str):  # Two texts could be the ends of a range, or all that it holds.
        raise InputError(
            f"{name} is {shown(ends)}, but its labels are text: give a set of them, such as "
            f"{{{labels[0]!r}}}, or in the command --category for each"
        )
    members = _range(name, ends)
    return _codes(
        i for i, x in enumerate(labels) if doubles.holds(members, doubles.key_of(float(x)))
    )


def _codes(codes: Iterable[int]) -> Doubles:
    return doubles.joined((key, key + 1) for key in map(doubles.key_of, map(float, codes)))
