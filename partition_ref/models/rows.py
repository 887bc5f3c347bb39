"""A user's rows as the doubles that a library would hold, with NaN and the infinities."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from partition_ref.errors import InputError, located, shown
from partition_ref.samples.columns import Column, Columns, Rows, read_columns
from partition_ref.samples.containers import Names, is_null, plain, table_columns
from partition_ref.samples.labels import Label

Codes: TypeAlias = tuple[tuple[Label, ...] | None, ...]
"""For each category column of a frame, the labels that its codes stand for, if it uses codes."""


def read_rows(rows: Rows, names: Names, dimension: int, codes: Codes) -> list[tuple[float, ...]]:
    """Columns go by name where both sides have names. A frame's categories become their codes."""
    if isinstance(rows, Columns):
        own_names, sources = rows.names, [column.values for column in rows.columns]
    else:
        own_names, sources = table_columns(rows, "X")  # type: ignore[assignment]
    if names and own_names:  # LightGBM stores a space in a name as an underscore.
        own_names = tuple(x if x in names else x.replace(" ", "_") for x in own_names)
    table = Columns(tuple(map(Column, sources)), own_names).select(names, dimension)
    columns: list[Any] = [column.values for column in table.columns]
    kinds = [str(getattr(column, "dtype", "")).lower() for column in columns]
    coded = [axis for axis, kind in enumerate(kinds) if kind.startswith(("categor", "enum"))]
    if coded:
        if len(coded) != len(codes):
            raise InputError(
                f"X has {len(coded)} category columns, but the model knows the labels of "
                f"{len(codes)}: give the numbers that it takes in their place"
            )
        for axis, labels in zip(coded, codes, strict=True):
            if labels is not None:
                columns[axis] = _coded(plain(columns[axis]), labels, table.place(axis))
    cells = [plain(column) for column in columns]
    if not all(cells) or any(set(map(type, column)) != {float} for column in cells):
        cells = _as_doubles(cells, table.names)
    return list(zip(*cells, strict=True))


def _coded(cells: Sequence[Any], labels: Sequence[Label], place: str) -> list[float]:
    code = {label: float(i) for i, label in enumerate(labels)}
    if unknown := [x for x in cells if not is_null(x) and x == x and x not in code]:
        raise InputError(f"{place} has the category {shown(unknown[0])}, which the model lacks")
    return [code.get(x, math.nan) for x in cells]


def _as_doubles(cells: Sequence[Sequence[Any]], names: Names) -> list[list[float]]:
    """The package's reader takes every kind of number, but no infinity: those go around it."""

    def is_infinite(x: object) -> bool:
        return isinstance(x := plain(x), float) and math.isinf(x)

    def read(column: Sequence[Any]) -> Column:
        finite = [[0.0 if is_infinite(x) else x] for x in column]
        return read_columns(finite, "float64", missing=True).columns[0]

    columns = []
    for axis, column in enumerate(cells):
        with located(f"column {shown(names[axis]) if names else axis}"):
            pairs = zip(column, read(column).values, strict=True)
        columns.append(
            [float(x) if is_infinite(x) else math.nan if y is None else y for x, y in pairs]
        )
    return columns
