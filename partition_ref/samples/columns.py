"""The points of a sample, held column by column in whichever exact type sorts fastest."""

import math
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, TypeAlias

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Point, items, parse_number, rational
from partition_ref.limits import MAX_AXES

Numbers: TypeAlias = Literal["exact", "float64", "float32"]
Value: TypeAlias = float | int | Decimal | Fraction
Rows: TypeAlias = Any
"""A sequence of rows, a two-dimensional array, a data frame, or `Columns`."""

NUMBERS: tuple[Numbers, ...] = ("exact", "float64", "float32")


@dataclass(frozen=True)
class Column:
    """Finite values, and how they came: all as binary floats of one width, or not."""

    values: Sequence[Value]
    numbers: Numbers = "exact"

    def sortable(self) -> Sequence[Any]:
        """The values, in types that compare exactly and leave the decimal context alone."""
        if self.numbers == "exact" and float in set(map(type, self.values)):
            return self.fractions()
        return self.values

    def fractions(self) -> list[Fraction]:
        return [Fraction(value) for value in self.values]

    def read_as(self, numbers: Numbers, name: str) -> "Column":
        """Each value as it is, or as a program that works in these floats would hold it."""
        if numbers not in NUMBERS:
            raise InputError(f"numbers is {shown(numbers)}, but must be one of {NUMBERS}")
        if numbers == "exact":
            return Column(self.fractions())
        rounded = array("d" if numbers == "float64" else "f", map(nearest_double, self.values))
        for row, value in enumerate(rounded):
            if not math.isfinite(value):
                raise InputError(f"{name}, row {row} (from 0), is too large for a {numbers}")
        return Column(rounded, numbers)


@dataclass(frozen=True)
class Columns:
    """A sample's coordinates, with the columns' names if it has any."""

    columns: tuple[Column, ...]
    names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def points(self) -> list[Point]:
        return list(zip(*(column.fractions() for column in self.columns), strict=True))

    def place(self, axis: int) -> str:
        return f"column {shown(self.names[axis]) if self.names else axis}"

    def select(self, names: Sequence[str] | None, dimension: int) -> "Columns":
        """The columns that a tree was fitted on: by name where both have names, else by place."""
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


def read_columns(rows: Rows, numbers: Numbers | None = None) -> Columns:
    """Rows of numbers as columns. Arrays and frames are known by their methods, not imported."""
    read = rows if isinstance(rows, Columns) else _columns_of(rows)
    if numbers is None:
        return read
    converted = (column.read_as(numbers, read.place(i)) for i, column in enumerate(read.columns))
    return Columns(tuple(converted), read.names)


def nearest_double(value: Value) -> float:
    """The correctly rounded double, or an infinity past the largest one."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def nearest_single(x: float) -> float:
    """The nearest float32, or an infinity past the largest one."""
    return array("f", [x])[0]


def numbered_names(dimension: int) -> tuple[str, ...]:
    """What columns without names are called."""
    return tuple(f"x{axis}" for axis in range(dimension))


def _columns_of(rows: Rows) -> Columns:
    names = None
    sources: Iterable[Any]
    if hasattr(rows, "toarray"):
        raise InputTypeError("X is a sparse matrix: pass X.toarray()")
    if hasattr(rows, "columns"):
        labels = list(rows.columns)
        if len(set(labels)) < len(labels):
            raise InputError("two columns of X have the same name")
        names = tuple(labels) if all(isinstance(label, str) for label in labels) else None
        sources = (rows[label] for label in labels)
    elif getattr(rows, "ndim", None) == 2:
        sources = (rows[:, axis] for axis in range(rows.shape[1]))
    else:
        sources = zip(*_even_rows(rows), strict=True)
    columns = tuple(_column(source, axis) for axis, source in enumerate(sources))
    if not columns or not columns[0].values or len(columns) > MAX_AXES:
        raise InputError(f"X must have at least one row, and 1 to {MAX_AXES:,} columns")
    return Columns(columns, names)


def _even_rows(rows: Rows) -> list[Sequence[Any]]:
    table = items(rows, "X")
    for i, row in enumerate(table):
        if not isinstance(row, (list, tuple)):
            table[i] = row = items(row, f"row {i} of X")
        if len(row) != len(table[0]):
            raise InputError(
                f"row {i} of X has {len(row)} values, but row 0 has {len(table[0])}",
                "dimension-mismatch",
            )
    return table


def _column(source: Any, axis: int) -> Column:
    single = str(getattr(source, "dtype", "")).lower() == "float32"
    cells = source.tolist() if hasattr(source, "tolist") else source
    kinds = set(map(type, cells))
    if kinds == {int}:
        return Column(list(cells))
    if kinds == {float} and all(map(math.isfinite, cells)):
        return Column(array("d", cells), "float32" if single else "float64")
    values = [_value(cell, f"X[{row}][{axis}]") for row, cell in enumerate(cells)]
    # Whole numbers typed among floats, as in [1, 2.5], are floats too.
    kinds = set(map(type, values))
    if float in kinds and kinds <= {float, int} and all(nearest_double(x) == x for x in values):
        return Column(array("d", map(float, values)), "float64")
    return Column(values)


def _value(cell: object, place: str) -> Value:
    """A cell's exact value. Its type tells `predict` a float from text from a rational."""
    if isinstance(cell, str):
        cell = parse_number(cell, place)
    exact = rational(cell, place)
    if isinstance(cell, Decimal):
        return cell
    if isinstance(cell, float) or type(cell).__name__ in ("float32", "float16"):
        return float(exact)
    return exact.numerator if exact.denominator == 1 else exact


def without_missing(X: Rows) -> tuple[Columns, set[tuple[int, int]]]:
    """X with 0 for each NaN, and the row and column of each."""
    if isinstance(X, Columns) or hasattr(X, "toarray"):
        return read_columns(X), set()
    is_frame = hasattr(X, "columns")
    rows = X.to_numpy(dtype=object) if is_frame else X
    table = [items(row, f"row {i} of X") for i, row in enumerate(items(rows, "X"))]
    missing = {
        (i, j)
        for i, row in enumerate(table)
        for j, cell in enumerate(row)
        if isinstance(cell, Real) and cell != cell
    }
    for i, j in missing:
        table[i][j] = 0
    is_named = is_frame and all(isinstance(label, str) for label in X.columns)
    return Columns(read_columns(table).columns, tuple(X.columns) if is_named else None), missing


def table_rows(table: object, name: str) -> list[object]:
    """The rows of a table. Iterating a data frame would give its column names instead."""
    if hasattr(table, "itertuples"):
        return list(table.itertuples(index=False, name=None))
    return items(table, name)
