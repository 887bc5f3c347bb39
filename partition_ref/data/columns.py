"""The points of a sample, held column by column in whichever exact type sorts fastest."""

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from partition_ref.data.cells import CellFault, UnusableCell, is_too_long, read_cells
from partition_ref.data.cells import Value as Value
from partition_ref.data.containers import (
    Names,
    finite_doubles,
    holds_float32,
    holds_machine_integers,
    named_values,
    plain,
    read_vector,
    row_count,
    table_columns,
)
from partition_ref.data.sheet_numbers import plain_decimals
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Point
from partition_ref.limits import MAX_AXES

if TYPE_CHECKING:
    from partition_ref.exact.real import Real

Numbers: TypeAlias = Literal["exact", "float64", "float32"]
"""How the data are read: exactly, or as floats of that width would hold them."""
Rows: TypeAlias = Any
"""A sequence of rows, a two-dimensional or structured array, a data frame, or `Columns`."""
Categories: TypeAlias = tuple[str, ...]
"""The names of a column's ordered categories, from the lowest up. A column of numbers has none."""

NUMBERS: tuple[Numbers, ...] = ("exact", "float64", "float32")


@dataclass(frozen=True)
class Column:
    """One column of finite values. `numbers` says whether all came as floats of one width."""

    values: Sequence[Any]
    """Each is a `Value`, or None for a missing value if it was read with `missing=True`."""
    numbers: Numbers = "exact"
    categories: Categories = ()
    """If there are any, each value is a position among them."""
    is_checked: bool = field(default=False, compare=False, repr=False)
    """Whether its reader has already seen that it `is_usable`, and that no value is a float."""

    @cached_property
    def is_usable(self) -> bool:
        """Whether no value is missing, and none is past the limit on digits."""
        if self.numbers != "exact":  # No float is too long.
            return isinstance(self.values, array) or None not in self.values
        return self.is_checked or not any(x is None or is_too_long(x) for x in self.values)

    def sortable(self) -> Sequence[Any]:
        """The values, in types that compare exactly and leave the decimal context alone."""
        if self.numbers == "exact" and not self.is_checked and float in set(map(type, self.values)):
            return self.fractions()
        return self.values

    def fractions(self) -> list[Fraction]:
        return [x if type(x) is Fraction else Fraction(*x.as_integer_ratio()) for x in self.values]

    def read_as(self, numbers: Numbers, name: str) -> "Column":
        """Each value as it is, or as a program that works in these floats would hold it."""
        if numbers not in NUMBERS:
            raise InputError(f"numbers is {shown(numbers)}, but must be one of {NUMBERS}")
        if self.categories:
            return self
        if not isinstance(self.values, array) and any(x is None for x in self.values):
            filled = Column([x or 0 for x in self.values]).read_as(numbers, name).values
            pairs = zip(self.values, filled, strict=True)
            return Column([None if old is None else new for old, new in pairs], numbers)
        if numbers == "exact":
            return Column(self.fractions())
        rounded = nearest_floats(self.values, numbers)
        if not all(map(math.isfinite, rounded)):
            row = list(map(math.isfinite, rounded)).index(False)
            raise InputError(f"{name}, row {row} (from 0), is too large for a {numbers}")
        return Column(rounded, numbers)


@dataclass(frozen=True)
class Columns:
    """A sample's coordinates, with the columns' names if it has any."""

    columns: tuple[Column, ...]
    names: Names = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def points(self) -> list[Point]:
        return list(zip(*(column.fractions() for column in self.columns), strict=True))

    def with_rows(self, rows: Sequence[int]) -> "Columns":
        """The same columns, with only the rows at these positions."""
        taken = (replace(x, values=list(map(x.values.__getitem__, rows))) for x in self.columns)
        return Columns(tuple(taken), self.names)

    def place(self, axis: int) -> str:
        return f"column {shown(self.names[axis]) if self.names else axis}"

    def select(self, names: Sequence[str] | None, dimension: int) -> "Columns":
        """The columns that a tree was fitted on: by name if both have names, else by position."""
        if names and self.names:
            if missing := [name for name in names if name not in self.names]:
                raise InputError(f"X lacks the columns {shown(missing)}, which the tree needs")
            return Columns(tuple(self.columns[self.names.index(n)] for n in names), tuple(names))
        if len(self.columns) != dimension:
            raise InputError(
                f"X has {len(self.columns)} columns, but the tree has {dimension}",
                "dimension-mismatch",
            )
        return self


class Sources(NamedTuple):
    """A table taken apart, but not yet read. Each column is a `Column` or in its library's form."""

    names: Names
    columns: Sequence[Any]


def read_columns(
    rows: Rows, numbers: Numbers | None = None, *, missing: bool = False, name: str = "X"
) -> Columns:
    """A table of numbers as exact columns. One error names every column that cannot be used.

    `numbers` reads the values as a program that works in those floats would hold them.
    With `missing`, a NaN, a null or a masked value becomes None; without, it is refused.

    >>> [column.values for column in read_columns([[1, None], [2, "3/4"]], missing=True).columns]
    [[1, 2], [None, Fraction(3, 4)]]
    """
    names, sources = sources_of(rows, name)
    if not sources or not row_count(x.values if isinstance(x := sources[0], Column) else x):
        raise InputError(f"{name} must have at least one row, and 1 to {MAX_AXES:,} columns")
    read = _read_table(names, sources, missing, name)
    if numbers is None:
        return read
    converted = (column.read_as(numbers, read.place(i)) for i, column in enumerate(read.columns))
    return Columns(tuple(converted), read.names)


def read_column(cells: Sequence[Any], axis: int, names: Names) -> Column:
    """One column of a table X as doubles, with None for a missing value."""
    try:
        column = _read_column(cells, missing=True)
    except UnusableCell as found:
        complaint = next(_complaints({found.fault: {axis: found}}, names, "X"))
        raise found.fault.error(complaint, found.fault.code) from None
    return column.read_as("float64", Columns((), names).place(axis))


def read_points(
    rows: Rows, name: str, dimension: int | None, names: Names = None
) -> tuple[list[Point], Names]:
    """The rows of a matrix, which may have none, and the names of their coordinates.

    If the table has any of `names`, its columns are taken by those names, and else by place.
    """
    table = read_matrix(rows, name, dimension, names)
    return table.points(), table.names or names


def read_matrix(rows: Rows, name: str, dimension: int | None, names: Names = None) -> Columns:
    """The columns of the points that `read_points` gives."""
    own_names, sources = sources_of(rows, name)
    if own_names:
        matched = _matched(dict(zip(own_names, sources, strict=True)), names, name)
        own_names, sources = tuple(matched), list(matched.values())
    if dimension not in (None, len(sources)) and (sources or row_count(rows)):
        raise InputError(
            f"{name} has {len(sources)} columns, but must have {dimension}", "dimension-mismatch"
        )
    return _read_table(own_names, sources, False, name)


def read_point(values: Any, name: str, dimension: int, names: Names = None) -> Point:
    """A vector of exact numbers, such as a mean. `names` is as in `read_points`."""
    # The order of a dict's entries means nothing, so `read_vector` is left to refuse it.
    row = None if isinstance(values, Mapping) else named_values(values)
    cells = list(_matched(row, names, name).values()) if row else read_vector(values, name)
    if len(cells) != dimension:
        raise InputError(
            f"{name} has {len(cells)} values, but must have {dimension}", "dimension-mismatch"
        )
    try:
        return tuple(_read_column(cells, missing=False).fractions())
    except UnusableCell as found:
        message = found.message(f"{name}[{found.row}]")
        raise found.fault.error(message, found.fault.code) from None


def nearest_double(value: "Value | Real") -> float:
    """The correctly rounded double, or an infinity past the largest one."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def nearest_single(x: float) -> float:
    """The nearest float32, or an infinity past the largest one."""
    return array("f", [x])[0]


def nearest_floats(values: Sequence[Any], numbers: Numbers) -> "array[float]":
    """Each value's `nearest_double`, which is rounded again if `numbers` is "float32"."""
    code = "f" if numbers == "float32" else "d"
    try:
        return array(code, values)
    except OverflowError:
        return array(code, map(nearest_double, values))


def numbered_names(dimension: int) -> tuple[str, ...]:
    """The default names of columns: x0, x1 and so on."""
    return tuple(f"x{axis}" for axis in range(dimension))


def sources_of(rows: Rows, name: str) -> Sources:
    is_apart = isinstance(rows, (Columns, Sources))
    names, sources = (rows.names, rows.columns) if is_apart else table_columns(rows, name)
    if len(sources) > MAX_AXES:
        raise InputError(f"{name} has {len(sources):,} columns, past the limit of {MAX_AXES:,}")
    return Sources(names, sources)


def _matched(by_name: dict[str, Any], names: Names, name: str) -> dict[str, Any]:
    """The entries for `names`, in that order. With no name in common, all of them as they are."""
    if not names or by_name.keys().isdisjoint(names):
        return by_name
    if lacking := [label for label in names if label not in by_name]:
        raise InputError(f"{name} lacks the columns {shown(lacking)}", "dimension-mismatch")
    return {label: by_name[label] for label in names}


def _read_table(names: Names, sources: Sequence[Any], missing: bool, name: str) -> Columns:
    columns = []
    unusable: dict[CellFault, dict[int, UnusableCell]] = {}
    for axis, source in enumerate(sources):
        try:
            columns.append(_read_column(source, missing))
        except UnusableCell as found:
            unusable.setdefault(found.fault, {})[axis] = found
    if unusable:
        first = next(iter(unusable))
        raise first.error(". ".join(_complaints(unusable, names, name)), first.code)
    return Columns(tuple(columns), names)


def _complaints(
    unusable: dict[CellFault, dict[int, UnusableCell]], names: Names, name: str
) -> Iterator[str]:
    """For each kind of fault, every column that has it, and one cell as an example."""
    for by_axis in unusable.values():
        labels = ", ".join(shown(names[axis] if names else axis) for axis in by_axis)
        axis, found = next(iter(by_axis.items()))
        example = found.message(f"{name}[{found.row}][{axis}]")
        yield f"{'Columns' if len(by_axis) > 1 else 'Column'} {labels} cannot be used: {example}"


def _read_column(source: Any, missing: bool) -> Column:
    if isinstance(source, Column):
        if not (source.is_usable or (missing and source.numbers != "exact")):
            # Raises, unless the only fault is missing values and these are allowed.
            read_cells(source.values, missing)
        return source
    width: Numbers = "float32" if holds_float32(source) else "float64"
    if doubles := finite_doubles(source):
        return Column(doubles, width)
    cells = plain(source)
    kinds = set(map(type, cells))
    if kinds == {float} and math.isfinite(sum(cells)):
        return Column(array("d", cells), width)
    if kinds == {Fraction} and not any(map(is_too_long, cells)):
        return Column([x.numerator if x.denominator == 1 else x for x in cells])
    if kinds == {bool}:
        return Column(list(map(int, cells)), is_checked=True)
    if kinds == {int} and (holds_machine_integers(source) or not is_too_long(max(map(abs, cells)))):
        return Column(list(cells), is_checked=True)
    if kinds == {str} and (decimals := plain_decimals(cells)):
        return Column(decimals, is_checked=True)
    if missing and kinds <= {float, type(None)} and not {math.inf, -math.inf} & set(cells):
        return Column([x if x == x else None for x in cells], width)
    values = read_cells(cells, missing)
    present = [x for x in values if x is not None]
    # Whole numbers typed among floats, as in [1, 2.5], are floats too.
    are_floats = any(isinstance(x, float) for x in present) and all(
        isinstance(x, (float, int)) and nearest_double(x) == x for x in present
    )
    return Column(values).read_as(width, "X") if are_floats else Column(values)
