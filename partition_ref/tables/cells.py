"""What one cell holds: a correctly rounded decimal, or a mark that says why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import NamedTuple, TypeAlias

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Rounding, decimal_text
from partition_ref.john.probability import mean_error_probability
from partition_ref.john.quantities import QUANTITIES
from partition_ref.john.setting import Setting
from partition_ref.tables.axis import Parameters, with_both_sizes

WORK_LIMIT, NOT_FINITE = "work-limit", "not-finite"
# The two columns of an enclosure: the ending of each one's name, and its rounding.
ENDS: dict[str, Rounding] = {"_low": "down", "_high": "up"}


@dataclass(frozen=True)
class Mark:
    """Stands in a cell that has no number. `code` is "work-limit" or "not-finite"."""

    code: str
    reason: str


Cell: TypeAlias = Decimal | Mark


class Column(NamedTuple):
    """A quantity, and how it is rounded under this heading."""

    name: str
    quantity: str
    rounding: Rounding


def value_of(quantity: str, parameters: Parameters) -> Real:
    """A quantity at one point of a table."""
    given = with_both_sizes(parameters)
    prior = given.pop("prior", None)
    setting = Setting(**given)
    if quantity == "mean_probability" and prior is not None:
        return mean_error_probability(setting, prior=prior)
    return QUANTITIES[quantity].function(setting)


def cells_at(
    columns: Sequence[Column], digits: int | None, places: int | None, parameters: Parameters
) -> list[Cell]:
    """One row's cells. Each is by its own quantity's method, or else marked."""
    value = cache(lambda quantity: value_of(quantity, parameters))  # An enclosure's ends share one.
    cells: list[Cell] = []
    for _, quantity, rounding in columns:
        try:
            cells.append(value(quantity).decimal(digits, places=places, rounding=rounding))
        except (WorkLimitError, InputError) as error:
            cells.append(mark_for(error))
    return cells


def mark_for(error: WorkLimitError | InputError) -> Mark:
    """The mark of a cell whose work ended in this error. One that is not the cell's is raised."""
    if isinstance(error, WorkLimitError):
        return Mark(WORK_LIMIT, str(error))
    if error.code == NOT_FINITE:
        return Mark(NOT_FINITE, str(error))
    raise error


def cell_text(cell: Cell) -> str:
    return cell.code if isinstance(cell, Mark) else decimal_text(cell)
