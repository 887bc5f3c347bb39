"""The set of rows that a comparison covers, and a generator of typical rows within it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Any, TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import integer, items
from partition_ref.models import doubles
from partition_ref.models.categories import are_renumbered, are_truncated, coded
from partition_ref.models.doubles import Doubles
from partition_ref.models.model import Model
from partition_ref.models.precision import Width, check_numbers, float_from

Ranges: TypeAlias = Mapping[str | int, Sequence[Any] | Set[Any]]
Subdomain: TypeAlias = dict[int, Doubles]
"""A part of a domain. It maps each restricted axis to the values that remain on it."""

_ORDINARY = 1e30  # A larger threshold only separates the missing values from the rest.


@dataclass(frozen=True)
class Domain:
    """A set of doubles for each column. With `singles`, only the float32s in them count."""

    columns: tuple[Doubles, ...]
    singles: bool = False

    def __post_init__(self) -> None:
        if not all(self.columns):
            raise InputError(f"no value of column {self.columns.index(())} is left to compare")

    @cached_property
    def whole(self) -> Subdomain:
        return dict(enumerate(self.columns))

    def without_nan(self) -> "Domain":
        return Domain(
            tuple(doubles.intersection(x, doubles.NUMBERS) for x in self.columns), self.singles
        )

    def on_singles(self) -> "Domain":
        return Domain(tuple(map(cache(doubles.on_singles), self.columns)), singles=True)

    def holds(self, keys: Sequence[int]) -> bool:
        return all(map(doubles.holds, self.columns, keys))

    def held(self, x: float) -> float:
        """x rounded to float32 if the domain has only float32s, and otherwise x itself."""
        return nearest_single(x) if self.singles else x

    def nearest(self, axis: int, x: float) -> float:
        """The column's nearest value to x. If the column excludes NaN, then NaN is treated as 0."""
        if doubles.holds(self.columns[axis], doubles.key_of(x := self.held(x))):
            return x
        return doubles.nearest(self.columns[axis], x if x == x else 0.0, self.singles)

    def moved_into(self, row: Sequence[float], subdomain: Subdomain) -> list[float]:
        """A copy of the row, moved into the subdomain.

        Changed values are float32s where possible.
        """
        row = list(row)
        for axis, members in subdomain.items():
            if self.singles or not doubles.holds(members, doubles.key_of(row[axis])):
                start = 0.0 if math.isnan(row[axis]) else row[axis]
                near = doubles.nearest(members, nearest_single(start), singles=True)
                is_usable = self.singles or math.isfinite(near)
                row[axis] = near if is_usable else doubles.nearest(members, start)
        return row

    def ordinary_rows(self, models: Sequence[Model]) -> Iterator[list[float]]:
        """An endless, seeded stream of typical rows.

        The values have few significant bits, and are distributed like the models' thresholds and
        categories.
        """
        cuts: list[list[Any]] = [[] for _ in self.columns]
        categories: list[list[Any]] = [[] for _ in self.columns]
        for tree in (tree for model in models for tree in model.trees):
            for fork in tree.forks:
                (cuts if fork.is_cut else categories)[fork.axis] += fork.values
        cuts, categories = (
            [[x for x in xs if abs(x) < _ORDINARY] for xs in pool] for pool in (cuts, categories)
        )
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
    models: Sequence[Model], numbers: Width, missing: bool, ranges: Ranges | None
) -> Domain:
    """The domain that the user asked for, less unknown categories and what a library rejects."""
    check_numbers(numbers)
    if not isinstance(ranges or {}, Mapping):
        raise InputError(f"`ranges` is {shown(ranges)}, but must map each column to its range")
    columns = [
        doubles.intersection(one.members(), other.members())
        for one, other in zip(models[0].accepts, models[-1].accepts, strict=True)
    ]
    labels = models[0].category_labels
    for axis, own in labels.items():
        columns[axis] = doubles.intersection(
            columns[axis], doubles.union(_codes(range(len(own))), doubles.ONLY_NAN)
        )
    for column, ends in (ranges or {}).items():
        axis, name = _axis(column, models), f"the range of {shown(column)}"
        if _may_hold_codes(axis, models):
            raise InputError(
                f"{name} may be of categories, but the model does not record which columns its "
                f"labels {shown(models[0].codes)} belong to"
            )
        members = (
            _labelled_range(name, ends, labels[axis]) if axis in labels else _range(name, ends)
        )
        columns[axis] = doubles.intersection(
            columns[axis], doubles.union(members, doubles.ONLY_NAN)
        )
        held = doubles.on_singles(columns[axis]) if numbers == "float32" else columns[axis]
        if not doubles.intersection(held, doubles.NUMBERS):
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


def _may_hold_codes(axis: int, models: Sequence[Model]) -> bool:
    """Whether a column's splits suggest codes, if the model does not say which columns have any."""
    if models[0].coded_columns or not any(map(are_renumbered, models[0].codes)):
        return False
    most = max(len(labels or ()) for labels in models[0].codes)
    forks = [x for model in models for tree in model.trees for x in tree.forks if x.axis == axis]
    fits = all(-1 < x < most or x == math.inf for fork in forks for x in fork.values)
    return fits and bool(forks)


def _ends(name: str, ends: Any) -> list[Any]:
    if isinstance(ends, (str, Set)) or len(ends := items(ends, name)) != 2:
        raise InputError(f"{name} is {shown(ends)}, but must be a least and a greatest value")
    return list(ends)


def _range(name: str, ends: Any) -> Doubles:
    low, high = _ends(name, ends)
    low, high = ("-inf" if low is None else low), ("inf" if high is None else high)
    return doubles.between(float_from(low, name), float_from(high, name))


def _labelled_range(name: str, ends: Any, labels: Sequence[Any]) -> Doubles:
    """The codes of the labels in a set, or of those between two ends in numeric or text order."""
    if are_truncated(labels):
        raise InputError(f"{name} is of labels that XGBoost before 3.4 has cut to {shown(labels)}")
    if isinstance(ends, Set):
        return _codes(map(int, coded(list(ends), labels, name)))
    if not isinstance(labels[0], str):
        members = _range(name, ends)
        return _codes(
            i for i, x in enumerate(labels) if doubles.holds(members, doubles.key_of(float(x)))
        )
    low, high = _ends(name, ends)
    coded([low, high], labels, name)  # Each end must be a label.
    return _codes(
        i for i, x in enumerate(labels) if (low or x) <= x <= (x if high is None else high)
    )


def _codes(codes: Iterable[int]) -> Doubles:
    return doubles.joined((key, key + 1) for key in map(doubles.key_of, map(float, codes)))


def scope(models: Sequence[Model], domain: Domain, missing: bool, has_ranges: bool) -> str:
    """The domain in words, for the report."""
    takes_nan = [doubles.holds(members, doubles.NAN) for members in domain.columns]
    nan = "with NaN" if all(takes_nan) else "without NaN"
    if missing and not all(takes_nan):
        nan = "with NaN where both take it" if any(takes_nan) else "without NaN, which one refuses"
    words = [f"all {'float32 values' if domain.singles else 'doubles'}"]
    words += ["in the stated ranges"] * has_ranges
    if any(x.largest < math.inf for model in models for x in model.accepts):
        words.append("of a size that both take")
    text, labels = f"{' '.join(words)}, {nan}", models[0].category_labels
    if not labels:
        return text + ", categories as codes" * any(models[0].codes)
    names = shown([(models[0].names or models[-1].axis_names)[axis] for axis in labels])
    text += f", and in {names} the known categories, which an array or a graph takes as codes"
    return text + " (so does a row below, where XGBoost cut the labels)" * any(
        map(are_truncated, labels.values())
    )
