"""What one cell holds: a correctly rounded decimal, or a mark that says why there is none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from partition_ref.catalogue.family import Family, ParameterValue, UndefinedError
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Rounding, decimal_text

WORK_LIMIT, NOT_FINITE, UNDEFINED = "work-limit", "not-finite", "undefined"
# The two columns of an enclosure: the ending of each one's name, and its rounding.
ENDS: dict[str, Rounding] = {"_low": "down", "_high": "up"}


@dataclass(frozen=True)
class Mark:
    """Stands in a cell that has no number. `code` is "work-limit", "not-finite" or "undefined".

    >>> from partition_ref import tables
    >>> next(tables.rows(tables.Table(p=1, n="inf", distance=2, quantities="eta")))["eta"].code
    'not-finite'
    """

    code: str
    reason: str

    def __str__(self) -> str:
        return self.code


Cell: TypeAlias = Decimal | Mark


class TableColumn(NamedTuple):
    """A quantity, and how it is rounded under this heading."""

    name: str
    quantity: str
    rounding: Rounding


class Row(dict[str, ParameterValue | Cell]):
    """One line of a table by column, so that `pandas.DataFrame(tables.rows(table))` is the table.

    `parameters` and `cells` are its two halves.

    >>> from decimal import Decimal
    >>> from partition_ref.tables import Row
    >>> Row({"p": 2}, {"probability": Decimal("0.171")})
    {'p': 2, 'probability': Decimal('0.171')}
    """

    def __init__(self, parameters: dict[str, ParameterValue], cells: dict[str, Cell]) -> None:
        super().__init__({**parameters, **cells})
        self.parameters, self.cells = parameters, cells


def cells_at(
    family: Family,
    columns: Sequence[TableColumn],
    digits: int | None,
    places: int | None,
    point: Mapping[str, ParameterValue],
) -> list[Cell]:
    """One row's cells. Each is by its own quantity's method, or else marked."""
    values: dict[str, Real] = {}  # An enclosure's two ends share one.
    cells: list[Cell] = []
    for _, quantity, rounding in columns:
        most, after_point = (None, 0) if quantity in family.counts else (digits, places)
        try:
            if quantity not in values:
                values[quantity] = family.value(quantity, point)
            cells.append(values[quantity].decimal(most, places=after_point, rounding=rounding))
        except (WorkLimitError, InputError) as error:
            cells.append(mark_for(error))
    return cells


def mark_for(error: WorkLimitError | InputError) -> Mark:
    """The mark of a cell whose work ended in this error. One that is not the cell's is raised."""
    # Without an exact form there is still a number, so another's is not to be called wrong.
    if isinstance(error, WorkLimitError) or error.code == "no-exact-form":
        return Mark(WORK_LIMIT, str(error))
    if isinstance(error, UndefinedError):
        return Mark(UNDEFINED, str(error))
    if error.code == NOT_FINITE:
        return Mark(NOT_FINITE, str(error))
    raise error


def cell_text(cell: Cell) -> str:
    return cell.code if isinstance(cell, Mark) else decimal_text(cell)
