"""A sample from a CSV file: exact numbers, labels, and a note of every row left out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from partition_ref.errors import InputError, shown
from partition_ref.files.sheet import Sheet, read_sheet
from partition_ref.files.sheet_numbers import MISSING, CellReader, DecimalMark
from partition_ref.files.whole import PathLike
from partition_ref.samples.columns import (
    Column,
    Columns,
    Numbers,
    Value,
    numbered_names,
    read_columns,
)


@dataclass(frozen=True)
class CsvSample:
    """`X` and `y` are ready for `fit`. `rows` are their positions among the file's rows."""

    X: Columns
    y: list[str]
    rows: Sequence[int]
    notes: tuple[str, ...]


def read_csv(
    path: PathLike,
    label: str | None = None,
    *,
    drop: Collection[str] = (),
    drop_incomplete: bool = False,
    numbers: Numbers | None = None,
    decimal: DecimalMark | None = None,
    encoding: str = "utf-8",
) -> CsvSample:
    """Read a CSV or TSV file. Every named column but the label and those dropped is a feature.

    Decimals are exact, unless `numbers` reads them as another program's floats would.
    """
    sheet = read_sheet(path, [] if label is None else [label], encoding)
    features = feature_names(sheet, [*drop] if label is None else [label, *drop])
    return sample_from(
        sheet, features, label, drop_incomplete=drop_incomplete, numbers=numbers, decimal=decimal
    )


def feature_names(sheet: Sheet, excluded: Collection[str]) -> list[str]:
    for name in excluded:
        sheet.column(name)
    return [name for name in sheet.columns if name not in excluded]


def tree_columns(
    sheet: Sheet, names: Sequence[str] | None, dimension: int, excluded: Collection[str]
) -> Sequence[str]:
    """The columns that a tree reads: by name, or for a tree without names, in the file's order."""
    present = feature_names(sheet, excluded)
    if names:
        if needed := [name for name in names if name in excluded]:
            raise InputError(f"the tree needs the column {shown(needed[0])}")
        return names
    numbered = numbered_names(dimension)
    if set(numbered) <= set(present):
        return numbered
    if len(present) != dimension:
        raise InputError(
            f"the tree has {dimension} unnamed columns, but {sheet.path} has {len(present)}, "
            f"{shown(present)}: leave out the others with --drop",
            "dimension-mismatch",
        )
    return present


def sample_from(
    sheet: Sheet,
    features: Sequence[str],
    label: str | None,
    *,
    drop_incomplete: bool = False,
    numbers: Numbers | None = None,
    decimal: DecimalMark | None = None,
    real_labels: Collection[str] = (),
) -> CsvSample:
    """Some columns of a sheet as a sample. `real_labels` only look like missing values."""
    if not features:
        raise InputError(f"{sheet.path} has no column left to be a feature")
    missing = dict.fromkeys(features, MISSING)
    if label is not None:
        missing[label] = MISSING.difference(real_labels)
    rows = _complete_rows(sheet, missing, drop_incomplete)
    cells = {name: list(map(sheet.column(name).__getitem__, rows)) for name in missing}
    read = CellReader(chain(*map(cells.__getitem__, features)), sheet.delimiter, decimal)
    advice = ". Correct it, or leave the column out with --drop"
    columns = tuple(read_column(sheet, name, rows, read, advice) for name in features)
    X = read_columns(Columns(columns, tuple(features)), None if numbers == "exact" else numbers)
    notes = sheet.notes
    if dropped := len(sheet.lines) - len(rows):
        notes += (f"left out {dropped:,} of {len(sheet.lines):,} rows, which have missing values",)
    return CsvSample(X, [] if label is None else cells[label], rows, notes)


def _complete_rows(
    sheet: Sheet, missing: dict[str, frozenset[str]], drop_incomplete: bool
) -> list[int]:
    gaps = [
        (row, name)
        for name, marks in missing.items()
        for row, cell in enumerate(sheet.column(name))
        if cell in marks
    ]
    incomplete = {row for row, _ in gaps}
    if gaps and not drop_incomplete:
        row, name = min(gaps)
        raise InputError(
            f"{sheet.place(row, name)}: the value is missing ({shown(sheet.column(name)[row])}). "
            f"Leave out the {len(incomplete):,} incomplete row(s) with --drop-incomplete, or a "
            "column with --drop",
            "missing-value",
        )
    if len(incomplete) == len(sheet.lines):
        raise InputError(f"every row of {sheet.path} has a missing value", "missing-value")
    return [row for row in range(len(sheet.lines)) if row not in incomplete]


def read_column(
    sheet: Sheet, name: str, rows: Sequence[int], read: CellReader, advice: str = ""
) -> Column:
    """Some rows of a column as numbers. `advice` ends the message about a cell that is none."""
    values: list[Value] = []
    try:
        values += map(cache(read), map(sheet.column(name).__getitem__, rows))
    except InputError as error:
        message = f"{sheet.place(rows[len(values)], name)}: {error}"
        raise InputError(message + advice * (error.code == "not-a-number"), error.code) from None
    return Column(values)
