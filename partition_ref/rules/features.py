"""From a user's rows to the exact points that a tree's boxes are made of."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import prod

from partition_ref.errors import InputError
from partition_ref.exact.numbers import Point
from partition_ref.rules.fictitious import Coordinate, coordinate_name, lifted
from partition_ref.rules.reading import Reading
from partition_ref.samples.columns import Columns, Numbers, Rows, numbered_names, read_columns
from partition_ref.samples.containers import row_count

MAX_MEANINGS = 4096

Meanings = Sequence[Sequence[Fraction]]


class AmbiguousRowError(InputError):
    """A row's leaf depends on whether it is read as exact values or as doubles."""

    code = "ambiguous-row"

    def __init__(self, message: str, code: str | None = None, row: int = 0) -> None:
        super().__init__(message, code)
        self.row = row


@dataclass(frozen=True)
class Features:
    """The raw columns' names and readings, and the fictitious coordinates made from them."""

    names: tuple[str, ...] | None
    readings: tuple[Reading, ...]
    fictitious: tuple[Coordinate, ...] = ()

    @property
    def raw_names(self) -> tuple[str, ...]:
        return self.names or numbered_names(len(self.readings))

    @property
    def axis_names(self) -> tuple[str, ...]:
        return self.raw_names + tuple(coordinate_name(f, self.raw_names) for f in self.fictitious)

    def points(self, X: Rows, numbers: Numbers | None = None) -> list[Point]:
        """Each row as the point that it most likely stands for, on every axis."""
        rows = self._meanings(self._columns(X, numbers), numbers)
        return [lifted(tuple(cell[0] for cell in row), self.fictitious) for row in rows]

    def route(
        self, X: Rows, finder_for: Callable[[int], Callable[[Point], int]], numbers: Numbers | None
    ) -> list[int]:
        """The one leaf that each row reaches under every meaning of its values.

        `finder_for(count)` gives the function that finds the leaves of so many points.
        """
        if row_count(X) == 0:
            return []
        columns = self._columns(X, numbers)
        leaf_at = finder_for(len(columns))
        leaves: list[int] = []
        for position, row in enumerate(self._meanings(columns, numbers)):
            reached = {leaf_at(lifted(x, self.fictitious)) for x in _alternatives(row)}
            if len(reached) != 1:
                doubtful = (columns.place(axis) for axis, cell in enumerate(row) if len(cell) > 1)
                raise _ambiguous(position, ", ".join(doubtful))
            leaves += reached
        return leaves

    def _columns(self, X: Rows, numbers: Numbers | None) -> Columns:
        return read_columns(read_columns(X).select(self.names, len(self.readings)), numbers)

    def _meanings(self, columns: Columns, numbers: Numbers | None) -> Iterator[Meanings]:
        readings = [Reading("exact")] * len(self.readings) if numbers == "exact" else self.readings
        # Real columns repeat their values. The cache is typed, as 0.5 is not read like "0.5".
        readers = [lru_cache(4096, typed=True)(reading.meanings) for reading in readings]
        by_column = map(map, readers, (column.values for column in columns.columns))
        for position, row in enumerate(zip(*by_column, strict=True)):
            if not all(row):
                raise _ambiguous(position, columns.place(row.index([])))
            yield row


def _alternatives(row: Meanings) -> Iterator[Point]:
    """Every point that a row may be; none if they are too many to try."""
    return product(*row) if prod(map(len, row)) <= MAX_MEANINGS else iter(())


def _ambiguous(position: int, place: str) -> AmbiguousRowError:
    return AmbiguousRowError(
        f"cannot tell the leaf of row {position} (from 0): in {place}, values that the tree keeps "
        "apart have the same nearest double. Give the exact text of the training data, or say how "
        'to read it: `numbers="exact"` or `numbers="float64"`',
        row=position,
    )
