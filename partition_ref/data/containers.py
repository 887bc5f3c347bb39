"""The one place that knows the arrays, series and data frames of other libraries.

NumPy, pandas, polars and pyarrow are known by their methods, and not imported to read them.
Values come out as Python's own, and are not checked here.
"""

import math
import re
import sys
from array import array
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from typing import Any

from partition_ref.errors import InputError, InputTypeError
from partition_ref.exact.numbers import items

Names = tuple[str, ...] | None

_PLAIN = {float, int, bool, str, Decimal, Fraction, list, tuple}
_TIME = re.compile("date|time|duration|period", re.IGNORECASE)
_FLOAT32 = re.compile(r"float32|\bfloat\b", re.IGNORECASE)  # pyarrow's name for it is "float".
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_NOT_IN_MEMORY = {"toarray": "sparse", "todense": "sparse", "collect": "lazy", "compute": "lazy"}

CELLS_FOR_ARRAYS = 1000
_CELLS_FOR_IMPORT = 30_000


def are_arrays_faster(cells: int) -> bool:
    """Whether NumPy is installed, and a sample large enough to repay its import and its calls."""
    least = CELLS_FOR_ARRAYS if "numpy" in sys.modules else _CELLS_FOR_IMPORT
    return cells >= least and has_numpy()


def has_numpy() -> bool:
    with suppress(ImportError):
        return bool(import_module("numpy"))
    return False


def plain(value: Any) -> Any:
    """An array or a series as a list, a library's scalar as Python's, anything else unchanged."""
    if type(value) in _PLAIN:
        return value
    if _TIME.match(_element_type(value)):
        # Converted, NumPy's times would be bare counts of a unit that differs between arrays.
        return value if row_count(value) is None else list(value)
    for method in ("tolist", "to_pylist", "to_list", "as_py"):
        if _has(value, method):
            return getattr(value, method)()
    return plain(value.__array__()) if _has(value, "__array__") else value


def finite_doubles(column: Any) -> "array[float] | None":
    """A column of NumPy's or pandas' finite floats, copied whole. None for any other column."""
    if _element_type(column) not in ("float64", "float32"):
        return None
    floats = column.to_numpy() if _has(column, "iloc") else column
    # A subclass, such as a masked array, may mean more than its buffer holds.
    if type(floats).__name__ != "ndarray" or floats.ndim != 1 or not len(floats):
        return None
    doubles = floats.astype("float64")
    are_finite = math.isfinite(doubles.min()) and math.isfinite(doubles.max())
    return array("d", doubles.tobytes()) if are_finite else None


def read_vector(values: Any, name: str) -> list[Any]:
    """The values of a sequence, a series, or a table of one column, such as y or the weights."""
    if is_frame(values):
        _, columns = table_columns(values, name)
        if len(columns) != 1:
            raise InputError(f"{name} has {len(columns)} columns, not one", "dimension-mismatch")
        values = columns[0]
    cells = items(plain(values), name)
    if all(isinstance(cell, list) and len(cell) == 1 for cell in cells):
        cells = [cell[0] for cell in cells]
    return cells if set(map(type, cells)) <= _PLAIN else list(map(plain, cells))


def table_columns(table: Any, name: str) -> tuple[Names, Sequence[Any]]:
    """The names of a table's columns, if all are text, and each column in its library's form."""
    for method, kind in _NOT_IN_MEMORY.items():
        if _has(table, method):
            raise InputTypeError(f"{name} is {kind}: pass {name}.{method}()")
    if (labels := _column_labels(table)) is not None:
        if len(set(labels)) < len(labels):
            raise InputError(f"two columns of {name} have the same name")
        # Arrow and Parquet store the row numbers of a pandas frame as one more column.
        labels = [label for label in labels if not _PANDAS_INDEX.fullmatch(str(label))]
        return _as_names(labels), [table[label] for label in labels]
    if _has(table, "getA") or (_has(table, "__array__") and not _has(table, "tolist")):
        table = table.__array__()  # A column of a NumPy matrix would still be a matrix.
    if getattr(table, "ndim", None) == 2:
        return None, [table[:, axis] for axis in range(table.shape[1])]
    return None, list(zip(*_even_rows(table, name), strict=True))


def row_count(table: Any) -> int | None:
    """How many rows a table has, or None if only reading it would tell."""
    is_in_memory = not any(_has(table, method) for method in _NOT_IN_MEMORY)
    is_sized = isinstance(table, Sized) and getattr(table, "ndim", 1) != 0
    return len(table) if is_in_memory and is_sized else None


def named_values(row: Any) -> dict[str, Any] | None:
    """One row by column name, if it has names: a dict, a row of a frame, or a one-row frame."""
    if is_frame(row):
        names, columns = table_columns(row, "the row")
        cells = [plain(column)[0] for column in columns] if row_count(row) == 1 else []
    elif _has(row, "keys"):
        names = _as_names(list(row.keys()))
        cells = list(row.values()) if isinstance(row, Mapping) else plain(row)
    else:
        return None
    return dict(zip(names, cells, strict=True)) if names and len(set(names)) == len(cells) else None


def is_frame(table: object) -> bool:
    return _has(table, "columns")


def is_sparse(table: object) -> bool:
    """Whether it is one of SciPy's sparse matrices or arrays."""
    return _has(table, "tocsr")


def unmasked(table: Any) -> Any:
    """The values of a masked array, as the tree libraries take them. Any other table unchanged."""
    return table.data if _has(table, "recordmask") else table


def holds_categories(column: Any) -> bool:
    kind = str(column.dtype) if _has(column, "dtype") else _element_type(column)
    return kind.lower().startswith(("categor", "enum", "dictionary"))


def categories_listed(column: Any) -> list[Any]:
    """The categories that a column of pandas or polars declares, in their order."""
    listed = plain(getattr(getattr(column, "dtype", None), "categories", None))
    return listed if isinstance(listed, list) else []


def category_orders(column: Any) -> list[list[Any]]:
    """A column's categories from the lowest up, or no list if it declares no order.

    An Arrow column has a list for each of its chunks.
    """
    kind = column.dtype if _has(column, "dtype") else None
    if type(kind).__name__ == "Enum" or getattr(kind, "ordered", False):
        return [categories_listed(column)]
    if type(kind).__name__ == "ArrowDtype":
        column = column.array.__arrow_array__()
    if not (_has(column, "type") and getattr(column.type, "ordered", False)):
        return []
    return [plain(chunk.dictionary.drop_null()) for chunk in getattr(column, "chunks", [column])]


def holds_float32(column: Any) -> bool:
    return _FLOAT32.search(_element_type(column)) is not None


def holds_machine_integers(column: Any) -> bool:
    return _element_type(column).lower().startswith(("int", "uint"))


def is_time(cell: object) -> bool:
    """Whether a value is a date, a time of day or a duration, of any library."""
    return _TIME.match(type(cell).__name__) is not None


def is_null(cell: object) -> bool:
    """Whether a value is None, or pandas' NA or NaT."""
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _has(value: object, attribute: str) -> bool:
    """Whether the value's type has the attribute. A pandas frame also has one for each column."""
    return hasattr(type(value), attribute)


def _element_type(value: Any) -> str:
    if _has(value, "dtype"):
        return str(getattr(value.dtype, "name", value.dtype))
    return str(value.type) if _has(value, "type") else ""


def _column_labels(table: Any) -> Sequence[Any] | None:
    if is_frame(table):
        return list(table.column_names if _has(table, "column_names") else table.columns)
    is_records = _has(table, "dtype") and getattr(table, "ndim", None) == 1
    return getattr(table.dtype, "names", None) if is_records else None


def _as_names(labels: Sequence[Any]) -> Names:
    return tuple(labels) if all(isinstance(label, str) for label in labels) else None


def _even_rows(table: Any, name: str) -> list[Sequence[Any]]:
    rows = items(table, name)
    for i, row in enumerate(rows):
        if not isinstance(row, (list, tuple)):
            rows[i] = row = items(plain(row), f"row {i} of {name}")
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {i} of {name} has {len(row)} values, but row 0 has {len(rows[0])}",
                "dimension-mismatch",
            )
    return rows
