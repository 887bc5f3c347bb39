"""The request for a table: its axes, its columns and their precision, checked before any work."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod
from typing import Literal

from partition_ref.catalogue import DEFAULT_FAMILY, named_family
from partition_ref.catalogue.family import Family, ParameterValue
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Number
from partition_ref.exact.rounding import ROUNDINGS, Rounding, checked_precision
from partition_ref.limits import MAX_PIVOT_COLUMNS, MAX_TABLE_CELLS
from partition_ref.tables.axis import Axis, Values
from partition_ref.tables.cells import ENDS, TableColumn


@dataclass(frozen=True, init=False)
class Table:
    """Some quantities at every combination of the parameters' values.

    The parameters are those of the `family`. John's are `p`; `n`, or `n1` and `n2`; `distance` or
    `distance_squared`; and an optional `prior`.

    Its length is the number of combinations. The last axis varies fastest, and `pivot` names one
    to put last and to spread across the page. With `rounding="enclosure"` a quantity takes two
    columns, rounded down and up. Otherwise a bound is rounded outward, so that it stays a bound.
    `parameters` are keywords with each one's values, and `quantities` name the columns. A cell has
    significant `digits`, or `places` after the point.

    >>> from partition_ref.tables import Table
    >>> table = Table(p="1:10", n=[10, 20], distance="0.5:3:0.5", rounding="enclosure")
    >>> len(table), [column.name for column in table.columns]
    (120, ['probability_low', 'probability_high'])
    """

    family: Family
    axes: tuple[Axis, ...]
    columns: tuple[TableColumn, ...]
    digits: int | None
    places: int | None
    rounding: str
    pivot: str | None

    def __init__(
        self,
        *,
        family: str = DEFAULT_FAMILY.name,
        quantities: str | Iterable[str] | None = None,
        digits: Number | None = None,
        places: Number | None = None,
        rounding: Rounding | Literal["enclosure"] = "nearest",
        pivot: str | None = None,
        **parameters: Values | None,
    ) -> None:
        function = named_family(family)
        given = {
            name: Axis.of(name, x, function) for name, x in parameters.items() if x is not None
        }
        axes = {p.name: given[p.name] for p in function.parameters if p.name in given}
        function.check_names(axes)
        asked = [] if quantities is None else function.quantity_names(quantities)
        columns = _columns(function, function.chosen(asked, axes), rounding)
        if prod(axis.size for axis in axes.values()) * len(columns) > MAX_TABLE_CELLS:
            sizes = ", ".join(f"{shown(axis.size)} of {name}" for name, axis in axes.items())
            raise InputError(
                f"the values ({sizes}) and {len(columns)} column(s) are past the limit of "
                f"{MAX_TABLE_CELLS:,} cells",
                "past-limit",
            )
        if pivot is not None:
            pivot = _checked_pivot(pivot, axes)
            axes[pivot] = axes.pop(pivot)
        digits, places = checked_precision(digits, places)
        self.__dict__.update(
            family=function,
            axes=tuple(axes.values()),
            columns=columns,
            digits=digits,
            places=places,
            rounding=rounding,
            pivot=pivot,
        )

    def __len__(self) -> int:
        return prod(axis.size for axis in self.axes)

    def parameters(self, row: int) -> dict[str, ParameterValue]:
        """The value of each axis in one row, counted from 0."""
        values = {}
        for axis in reversed(self.axes):
            row, index = divmod(row, axis.size)
            values[axis.name] = axis[index]
        return values


def _columns(
    family: Family, names: Iterable[str], rounding: Rounding | Literal["enclosure"]
) -> tuple[TableColumn, ...]:
    if rounding == "enclosure":
        return tuple(
            TableColumn(name + end, name, way) for name in names for end, way in ENDS.items()
        )
    if rounding not in ROUNDINGS:
        raise InputError(
            f"`rounding` is {shown(rounding)}, but must be nearest, down, up or enclosure"
        )
    return tuple(
        TableColumn(name, name, family.quantity(name).outward or rounding) for name in names
    )


def _checked_pivot(pivot: str, axes: dict[str, Axis]) -> str:
    name = str(pivot).replace("-", "_")
    if name not in axes:
        raise InputError(f"`pivot` is {shown(pivot)}, but must be one of {', '.join(axes)}")
    if axes[name].size > MAX_PIVOT_COLUMNS:
        raise InputError(
            f"{name} has {axes[name].size:,} values, past the limit of {MAX_PIVOT_COLUMNS:,} "
            "columns across a page",
            "past-limit",
        )
    if len(set(axes[name])) < axes[name].size:
        raise InputError(f"{name} has a value twice, so two columns would have one heading")
    return name
