"""Converts a user's rows to the doubles that a model's library would see, NaN and ±inf included."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from types import NoneType
from typing import Any, Literal, NamedTuple, TypeAlias

from partition_ref.data.columns import (
    Column,
    Columns,
    Rows,
    nearest_single,
    numbered_names,
    read_column,
)
from partition_ref.data.containers import (
    Names,
    categories_listed,
    has_numpy,
    holds_categories,
    is_frame,
    is_sparse,
    plain,
    table_columns,
    unmasked,
)
from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown
from partition_ref.models import doubles
from partition_ref.models.categories import (
    OTHER_TEXT,
    Codes,
    are_renumbered,
    are_truncated,
    checked_texts,
    coded,
    is_text,
)
from partition_ref.models.doubles import Doubles
from partition_ref.models.precision import Width, single_of

Absent: TypeAlias = Literal["zero", "missing"]
ABSENT: tuple[Absent, Absent] = ("zero", "missing")

_DENSE_CELLS = 10**6  # A sparse matrix is made dense in blocks of about this many cells.
CELLS_FOR_NUMPY = 1000
_OTHER_GAPS = ". If it is None or pandas.NA, which a graph takes for text, give NaN instead"
_WIDE = 2**31  # No encoder lists so many consecutive categories.


class PastableRow(list[Any]):
    """A row whose repr is valid Python, even if it has NaN or an infinity."""

    def __repr__(self) -> str:
        texts = (
            repr(x) if x == x and x not in (math.inf, -math.inf) else f"float('{x}')" for x in self
        )
        return f"[{', '.join(texts)}]"


class Accepts(NamedTuple):
    """What a library accepts in one column: magnitudes up to `largest`, and perhaps NaN."""

    largest: float = math.inf
    missing: bool = True
    only: Doubles = doubles.NUMBERS
    """A further limit on the numbers, such as an encoder's categories."""
    is_whole: bool = False
    """Whether the column's type holds only whole numbers."""

    @staticmethod
    def of(members: Doubles) -> "Accepts":
        missing, ends = doubles.holds(members, doubles.NAN), doubles.ends_of(members)
        if len(ends) == 2 and -ends[0] == ends[1] >= _WIDE:
            return Accepts(ends[1], missing)
        return Accepts(math.inf, missing, doubles.intervals(ends))

    @property
    def lists_categories(self) -> bool:
        """Whether `only` comes from an encoder, and is not just a wide limit on the size."""
        ends = doubles.ends_of(self.only)
        return len(ends) != 2 or ends[1] - ends[0] < _WIDE

    def intersection(self, other: "Accepts") -> "Accepts":
        return Accepts(
            min(self.largest, other.largest),
            self.missing and other.missing,
            doubles.intersection(self.only, other.only),
            self.is_whole or other.is_whole,
        )

    def members(self) -> Doubles:
        numbers = doubles.intersection(doubles.between(-self.largest, self.largest), self.only)
        return doubles.union(numbers, doubles.ONLY_NAN) if self.missing else numbers


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """A model's input columns, and how its library converts arrays, frames and sparse matrices."""

    accepts: tuple[Accepts, ...]
    names: Names = None
    codes: Codes = ()
    coded_columns: tuple[int, ...] = ()
    """The column that each entry of `codes` belongs to. Empty if the source does not say."""
    absent: Absent | None = None
    """What an absent entry of a sparse matrix means. None if the library takes no such matrix."""
    integers: Width = "float64"
    """The format that an array of integers, or a list with None, is cast to before any split."""
    objects: Width = field(default="float64", compare=False)
    """The format that an array of Python objects is cast to."""
    preprocess: Callable[[Rows], Any] | None = field(default=None, compare=False)
    """A pipeline's steps before its model. Set only if that model's cast depends on the dtype."""
    dropped: frozenset[int] = field(default=frozenset(), compare=False)
    """The columns that a pipeline leaves out. They may hold text, which is read as 0."""
    float32_columns: frozenset[int] | None = None
    """For a pipeline that computes in its input's type, the columns that it is given as float32."""
    needs_floats: frozenset[int] = field(default=frozenset(), compare=False)
    """The columns in which a pipeline is another function if it is given an integer type."""
    passes_codes: frozenset[int] = field(default=frozenset(), compare=False)
    """The columns that a pipeline passes unchanged to a booster, which takes them as codes."""
    unwraps_categories: bool = field(default=False, compare=False)
    """Whether a frame's category column with no known labels gives its values, not its codes."""
    borrows_codes: bool = field(default=False, compare=False)
    """Whether its `codes` are another model's, which its own library would not apply."""

    @property
    def dimension(self) -> int:
        return len(self.accepts)

    @cached_property
    def axis_names(self) -> tuple[str, ...]:
        return self.names or numbered_names(self.dimension)

    @property
    def casts_every_value(self) -> bool:
        """Whether every split looks at a float32, so that an integer need not become a double."""
        return False

    @property
    def casts_by_column(self) -> bool:
        """Whether the library casts each column of a frame alone, and a list as an array."""
        return False

    @property
    def matches_labels_in_order(self) -> bool:
        """Whether the library gives its lists of labels to a frame's category columns in turn."""
        return False

    @property
    def misreads_byte_order(self) -> bool:
        """Whether the library misreads or rounds an array in the other byte order."""
        return False

    @property
    def is_graph(self) -> bool:
        return False

    @cached_property
    def category_labels(self) -> dict[int, tuple[Label, ...]]:
        """For each column that is known to hold codes, the labels that they stand for."""
        return {axis: x for axis, x in zip(self.coded_columns, self.codes, strict=False) if x}

    def labelled(self, row: Sequence[float]) -> list[Any]:
        """The row with labels in place of its codes, except where XGBoost truncated the labels."""
        cells: list[Any] = list(row)
        for axis, labels in self.category_labels.items():
            if row[axis] in range(len(labels)) and not are_truncated(labels):
                cells[axis] = labels[int(row[axis])]
        return cells

    def keys(self, X: Rows) -> Iterator[list[int]]:
        """Each row as the keys of its doubles. Raises on a value that the library would reject."""
        return (list(map(doubles.key_of, row)) for rows in self.blocks(X) for row in rows)

    def blocks(self, X: Rows) -> Iterator[Sequence[Sequence[float]]]:
        """The `accepted_rows` of each of the table's `row_blocks`."""
        done = 0
        for block in row_blocks(X):
            yield (rows := self.accepted_rows(block, done))
            done += len(rows)

    def accepted_rows(self, X: Rows, first: int) -> Sequence[Sequence[float]]:
        """Like `rows`, but it raises on a value that the library would reject.

        `first` is the number of the first row in messages. Many rows are returned as a `Matrix`,
        if NumPy is installed.
        """
        if not getattr(getattr(X, "dtype", None), "isnative", True) and self.misreads_byte_order:
            raise InputError(
                f"X has the type {X.dtype.str}, whose byte order not every library understands. "
                f'Give X.astype("{X.dtype.name}"), here and to the libraries'
            )
        rows: Sequence[Sequence[float]] = X if self._needs_no_reading(X) else self.rows(X)
        suspects: Sequence[int] = range(len(rows))
        accepted = [own.members() for own in self.accepts]
        if len(rows) * self.dimension >= CELLS_FOR_NUMPY and has_numpy():
            from partition_ref.models.arrays import Matrix

            rows = Matrix(rows)
            suspects = rows.outside(accepted)
        else:
            rows = [[x + 0.0 for x in row] for row in plain(rows)]  # This turns −0 into 0.
        for number in suspects:
            for axis, (x, own) in enumerate(zip(rows[number], accepted, strict=True)):
                if not doubles.holds(own, doubles.key_of(x)):
                    cell, name = self.labelled(rows[number])[axis], self.axis_names[axis]
                    advice = _OTHER_GAPS if cell == OTHER_TEXT else ""
                    raise InputError(
                        f"row {first + number} (from 0) has {shown(cell)} in column {shown(name)}, "
                        f"where the model's own library raises an error{advice}"
                    )
        return rows

    def _needs_no_reading(self, X: Rows) -> bool:
        """Whether X is a NumPy matrix of floats, which every library takes as they are."""
        if type(X) is not getattr(sys.modules.get("numpy"), "ndarray", None) or self.preprocess:
            return False
        return X.dtype.char in "fd" and X.shape[1:] == (self.dimension,) and X.size > 0

    def rows(self, X: Rows) -> list[tuple[float, ...]]:
        """The rows as doubles, with labels replaced by their codes.

        Columns are matched by name if both the model and X have names.
        """
        table = self._table(X.toarray() if is_sparse(X) else unmasked(X))
        sources = [column.values for column in table.columns]
        cells = list(map(plain, sources))
        for axis, labels in self._labelled_columns(table, cells, is_frame(X)).items():
            declared = categories_listed(sources[axis])
            if is_text(labels):
                cells[axis] = checked_texts(cells[axis], labels, table.place(axis), self.is_graph)
            cells[axis] = coded(cells[axis], labels, table.place(axis), declared)
        kinds = [set(map(type, column)) for column in cells]
        is_narrowed = self._width_of(X, kinds) == "float32"
        skips_doubles = self.casts_every_value and self._keeps_integers(X, kinds)
        for axis, kind in enumerate(kinds):
            if kind != {float} or is_narrowed:
                near = _as_doubles(cells[axis], axis, table.names)
                if kind == {int} and (is_narrowed or (skips_doubles and near != cells[axis])):
                    # Rounding to a double first could round twice.
                    near = list(map(single_of, cells[axis]))
                cells[axis] = list(map(nearest_single, near)) if is_narrowed else near
        rows = list(zip(*cells, strict=True))
        return self._with_absent(X, rows) if is_sparse(X) else rows

    def _keeps_integers(self, X: Rows, kinds: Sequence[set[type]]) -> bool:
        """Whether a table's integers are still integers when the library casts them."""
        is_whole = all(kind <= {int, bool} for kind in kinds)
        if is_frame(X):
            return is_whole or self.casts_by_column
        kind = getattr(getattr(X, "dtype", None), "kind", None)
        return kind in "iu" if kind else is_whole and self.casts_by_column

    def _width_of(self, X: Rows, kinds: Sequence[set[type]]) -> Width:
        """What the library casts a table to, given the types in each of its columns."""
        is_whole = all(kind <= {int, bool} for kind in kinds) and not is_frame(X)
        if self.preprocess:
            with suppress(Exception):  # We read more kinds of table than any one library.
                X = self.preprocess(with_columns_ordered(X, self.names))
                kind = getattr(getattr(X, "dtype", None), "kind", None)
                is_whole = kind in "iub" if kind else is_whole
        if str(getattr(X, "dtype", None)) == "object":
            return self.objects
        has_none = isinstance(X, (list, tuple)) and any(NoneType in kind for kind in kinds)
        return self.integers if is_whole or has_none else "float64"

    def _table(self, X: Rows) -> Columns:
        if isinstance(X, Columns):
            names, sources = X.names, [column.values for column in X.columns]
        else:
            names, sources = table_columns(X, "X")  # type: ignore[assignment]
        if self.names and names:  # LightGBM stores a space in a name as an underscore.
            names = tuple(x if x in self.names else x.replace(" ", "_") for x in names)
        table = Columns(tuple(map(Column, sources)), names).select(self.names, self.dimension)
        columns = list(table.columns)
        for axis in self.dropped:
            if not set(map(type, plain(columns[axis].values))) <= {int, float}:
                columns[axis] = Column([0] * len(table))
        return Columns(tuple(columns), table.names)

    def _places(self, typed: tuple[int, ...]) -> tuple[int, ...]:
        """The column of each entry of `codes`, in a table with these category columns."""
        is_open = self.matches_labels_in_order or not self.coded_columns
        return typed if is_open and len(typed) == len(self.codes) else self.coded_columns

    def coded_columns_in(self, X: Rows) -> tuple[int, ...]:
        """The `coded_columns`, as a frame shows them if the source does not."""
        if not (self.codes and is_frame(X)):
            return self.coded_columns
        return self._places(_category_columns(self._table(X)))

    def unwrapped_columns_in(self, X: Rows) -> list[str]:
        """The names of a frame's category columns that the library takes as plain numbers."""
        typed = _category_columns(self._table(X)) if self.unwraps_categories and is_frame(X) else ()
        return [self.axis_names[axis] for axis in typed if axis not in self._places(typed)]

    def _labelled_columns(
        self, table: Columns, cells: Sequence[Sequence[Any]], is_frame: bool
    ) -> dict[int, tuple[Label, ...]]:
        """The columns of the table that hold labels and not codes, each with the model's labels.

        Category columns and text hold labels. Numbers in an array are codes, as in the libraries.
        """
        typed = _category_columns(table)
        axes = self._places(typed)
        taken_as_codes = set(typed) & self.passes_codes if self.unwraps_categories else set(typed)
        if not taken_as_codes <= set(axes):
            raise InputError(
                f"X has {len(typed)} category columns, but the model knows the labels of "
                f"{len(set(typed) & set(axes))} of them: give the numbers that it takes instead"
            )
        labelled = {}
        for axis, labels in zip(axes, self.codes, strict=False):
            if not labels:
                continue
            kinds = set(map(type, cells[axis]))
            if (
                axis in typed
                or str in kinds
                or (is_text(labels) and (is_frame or NoneType in kinds))
            ):
                labelled[axis] = labels
            elif is_frame and are_renumbered(labels):
                raise InputError(
                    f"the numbers in {table.place(axis)} may be labels or their codes. Make it a "
                    "category column if they are labels, and give an array if they are codes"
                )
        return labelled

    def _with_absent(self, X: Rows, rows: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
        if self.absent is None:
            raise InputError(
                "X is sparse, and this model does not say what an absent entry means. Give an "
                "array, with 0 or with NaN in those places"
            )
        if self.absent == "zero":
            return rows
        matrix = X.tocsr()
        present = (set(matrix.indices[i:j].tolist()) for i, j in pairwise(matrix.indptr.tolist()))
        return [
            tuple(x if axis in stored else math.nan for axis, x in enumerate(row))
            for row, stored in zip(rows, present, strict=True)
        ]


def with_columns_ordered(block: Rows, names: Sequence[str] | None) -> Rows:
    """The table with its columns in the order of `names`, or None if a library cannot take it.

    Some libraries ignore a frame's names, and go by position.
    """
    if isinstance(block, Columns):
        return None
    if not (names and is_frame(block) and (own := table_columns(block, "X")[0])):
        return block
    spelled = {name.replace(" ", "_"): name for name in own}
    wanted = [name if name in own else spelled[name.replace(" ", "_")] for name in names]
    with suppress(LookupError, TypeError):  # Not every kind of frame can be indexed by a list.
        return block if wanted == list(own) else block[wanted]
    return None


def row_blocks(X: Rows) -> Iterator[Rows]:
    """A dense table as one block, or a sparse matrix in blocks small enough to be made dense."""
    if not is_sparse(X) or len(X.shape) != 2:
        yield X
        return
    matrix, size = X.tocsr(), _DENSE_CELLS // (X.shape[1] or 1) + 1
    yield from (matrix[start : start + size] for start in range(0, X.shape[0] or 1, size))


def _category_columns(table: Columns) -> tuple[int, ...]:
    return tuple(axis for axis, x in enumerate(table.columns) if holds_categories(x.values))


def _as_doubles(cells: Sequence[Any], axis: int, names: Names) -> list[float]:
    """One column's cells as doubles. Infinities bypass `read_column`, which rejects them."""

    def is_infinite(x: object) -> bool:
        return isinstance(x := plain(x), float) and math.isinf(x)

    finite = [0.0 if is_infinite(x) else x for x in cells]
    pairs = zip(cells, read_column(finite, axis, names).values, strict=True)
    return [float(x) if is_infinite(x) else math.nan if y is None else y for x, y in pairs]
