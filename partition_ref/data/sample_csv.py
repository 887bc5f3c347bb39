"""A sample from a CSV file: exact numbers, labels, and a note of every row left out."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import TypeVar
from unicodedata import normalize

from partition_ref.data.categories import checked_categories, unknown_category
from partition_ref.data.cells import UnusableCell
from partition_ref.data.columns import (
    Categories,
    Column,
    Columns,
    Numbers,
    Value,
    numbered_names,
    read_columns,
)
from partition_ref.data.sheet import DELIMITERS, ROW_NAMES, Sheet, parse_sheet, spelled_as_wanted
from partition_ref.data.sheet_numbers import MISSING, CellReader, DecimalMark, plain_decimals
from partition_ref.data.spelling import label_column
from partition_ref.data.whole import PathLike, read_text
from partition_ref.errors import InputError, located, shown
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.numbers import items

RowAnswer = TypeVar("RowAnswer")


@dataclass(frozen=True)
class CsvOptions:
    """How to read a file. `read_csv` says what each option means."""

    drop: Collection[str]
    drop_incomplete: bool
    numbers: Numbers | None
    decimal: DecimalMark | None
    encoding: str
    no_header: bool
    numeric_header: bool

    def rounded(self, X: Columns) -> Columns:
        """X in the floats that `numbers` names, if it names any."""
        return read_columns(X, None if self.numbers == "exact" else self.numbers, missing=True)


@dataclass(frozen=True)
class CsvSample:
    """A sample read from a file. `X` and `y` are ready for `fit`.

    `rows` has the position of each of their rows among all the rows of the file.
    """

    X: Columns
    y: list[str]
    rows: Sequence[int]
    notes: tuple[str, ...]
    path: str
    lines: Sequence[int]
    """The line number of each of the file's rows, including those left out."""

    def place(self, i: int) -> str:
        """Where row i of `X` is in the file."""
        return f"{self.path}, row {self.rows[i] + 1} (line {self.lines[self.rows[i]]})"

    def lined_up(self, answers: Iterable[RowAnswer], gap: RowAnswer) -> list[RowAnswer]:
        """The answers for the rows of `X`, with `gap` put in for each row that was left out."""
        by_row = dict(zip(self.rows, answers, strict=True))
        return [by_row.get(row, gap) for row in range(len(self.lines))]


def read_csv(
    path: PathLike,
    label: str | int | None = None,
    *,
    drop: Collection[str | int] = (),
    drop_incomplete: bool = False,
    numbers: Numbers | None = None,
    decimal: DecimalMark | None = None,
    encoding: str = "utf-8",
    no_header: bool = False,
    numeric_header: bool = False,
    ordered: Mapping[str, Iterable[object]] | None = None,
) -> CsvSample:
    """Read a CSV or TSV file. Every column but row names, `label` and `drop` is a feature.

    Decimals are exact, unless `numbers` reads them as another program's floats would; `decimal`
    names their mark. A missing value is refused, unless `drop_incomplete` leaves out its row.
    `no_header` numbers the columns from 1, and `numeric_header` takes a data-like header.
    `ordered` lists, by column, ordered categories from the lowest up.
    `path` names the file.

    >>> from partition_ref import read_csv
    >>> from importlib.resources import files
    >>> sample = read_csv(files("partition_ref.teaching") / "iris.csv", "species")
    >>> sample.X.names[0], sample.X.points()[0][0], sample.y[0]
    ('sepal length', Fraction(51, 10), 'setosa')
    """
    names = [drop] if isinstance(drop, str) else list(map(str, drop))
    options = CsvOptions(
        names, drop_incomplete, numbers, decimal, encoding, no_header, numeric_header
    )
    return read_sample(path, options, None if label is None else str(label), ordered=ordered or {})


@collector_paused()
def read_sample(
    path: PathLike,
    options: CsvOptions,
    label: str | None = None,
    *,
    names: Sequence[str] | None = None,
    dimension: int | None = None,
    also: Sequence[str] = (),
    known: Collection[str] = (),
    missing: bool = False,
    ordered: Mapping[str, Iterable[object]] | None = None,
) -> CsvSample:
    """Read a sample. For a fitted rule, give its `dimension`, and its features' `names` if any.

    The numeric columns `also` follow the features in `X`. `known` labels are taken as they stand,
    even if they look like missing values or like each other. With `missing`, a feature's
    missing value is None, unless the options leave out its row. `ordered` has the categories of
    some features, by the fitted rule's names if there is one. It is None where none are allowed.
    """
    labelled = [] if label is None else [label]
    sheet = read_sheet(path, options, [*(names or ()), *also, *labelled])
    excluded = [*labelled, *also, *spelled_as_wanted(list(options.drop), list(sheet.columns))]
    features = feature_names(sheet, excluded, names, dimension, options.no_header)
    own_names = features if dimension is None else names or numbered_names(dimension)
    orders = _orders(ordered or {}, dict(zip(own_names, features, strict=True)))
    marks = dict.fromkeys([*features, *also], MISSING)
    # A category may be called NA, but an empty cell is always missing.
    marks |= {name: MISSING.difference(order) | {""} for name, order in orders.items()}
    marks |= dict.fromkeys(labelled, MISSING.difference(known))
    gaps = {
        name: [i for i, cell in enumerate(sheet.column(name)) if cell in marks[name]]
        for name in marks
        if not marks[name].isdisjoint(sheet.column(name))
    }
    keeps_gaps = missing and not options.drop_incomplete
    kept = {name: gaps.pop(name) for name in features if keeps_gaps and name in gaps}
    rows = _rows_without(sheet, *gaps.values())
    to_read = dict.fromkeys([*features, *also], rows)
    if options.drop_incomplete and rows:
        gaps = {}
    elif gaps:  # The file is refused, so look at every cell, to name all its faults at once.
        to_read = {name: _rows_without(sheet, gaps.get(name, ())) for name in to_read}
    to_read |= {name: _rows_without(sheet, lacking) for name, lacking in kept.items()}
    optional = () if dimension else features
    read = number_columns(
        sheet, to_read, options.decimal, gaps, optional, None if ordered is None else orders
    )
    columns = (
        Column(list(map(dict(zip(to_read[name], column.values, strict=True)).get, rows)))
        if name in kept
        else column
        for name, column in zip(to_read, read.columns, strict=True)
    )
    X = options.rounded(Columns(tuple(columns), (*(names or features), *also)))
    y, notes = label_column(sheet, label, rows, options.decimal, known) if label else ([], [])
    lines = sorted([*sheet.lines, *sheet.empty_lines])
    if sheet.empty_lines:
        notes.append(f"{len(sheet.empty_lines):,} row(s) are empty")
    if incomplete := len(sheet.lines) - len(rows):
        notes.append(f"left out {incomplete:,} of {len(lines):,} rows, which have missing values")
    positions = list(map(sheet.position, rows))
    return CsvSample(X, y, positions, (*sheet.notes, *notes), sheet.path, lines)


def _orders(
    ordered: Mapping[str, Iterable[object]], in_file: Mapping[str, str]
) -> dict[str, Categories]:
    """The categories of each ordered feature, under the name that it has in the file."""
    orders = {}
    for name, labels in ordered.items():
        with located(f"`ordered` lists the column {shown(name)}"):
            if str(name) not in in_file:
                raise InputError(f"name one of the features instead, {shown(list(in_file))}")
            orders[in_file[str(name)]] = checked_categories(items(labels, "its order"))
    return orders


def _rows_without(sheet: Sheet, *gaps: Sequence[int]) -> list[int]:
    return sorted(set(range(len(sheet.lines))).difference(*gaps))


def read_sheet(path: PathLike, options: CsvOptions, wanted: Sequence[str]) -> Sheet:
    text, delimiters = read_text(path, options.encoding), DELIMITERS
    if options.no_header and options.decimal == "," and '"' not in text:
        # Without a header or quotes, only `decimal` shows that 1,5 is one cell.
        delimiters = delimiters.replace(",", "")
    has_header = False if options.no_header else options.numeric_header or None
    return parse_sheet(text, str(path), wanted, has_header=has_header, delimiters=delimiters)


def feature_names(
    sheet: Sheet,
    excluded: Collection[str],
    names: Sequence[str] | None,
    dimension: int | None,
    no_header: bool,
) -> Sequence[str]:
    """The features' columns: by name where both sides have names, else in the file's order."""
    for name in excluded:
        if not ROW_NAMES.fullmatch(name):
            sheet.column(name)
    present = [name for name in sheet.columns if name not in excluded]
    if dimension is None:
        if not present:
            raise InputError(f"{sheet.path} has no column left to be a feature")
        return present
    if set(asked := names or numbered_names(dimension)) <= set(present):
        return asked
    if names and not no_header:
        if needed := [name for name in names if name in excluded]:
            raise InputError(f"the tree needs the column {shown(needed[0])}")
        return names
    if len(present) != dimension:
        raise InputError(
            f"{dimension} column(s) are to be taken in order, but {sheet.path} has {len(present)}, "
            f"{shown(present)}" + ": leave out the others with `drop`" * (len(present) > dimension),
            "dimension-mismatch",
        )
    return present


class UnusableColumnsError(InputError):
    """Some columns hold text or row numbers, or have missing values.

    `drop` and `drop_incomplete` are the values of those options that would make the file readable.
    """

    drop: Sequence[str] = ()
    drop_incomplete = False

    def with_remedy(self, remedy: str) -> str:
        advice = f"\nCorrect the file, or leave these out by adding: {remedy}" if remedy else ""
        return f"{self.args[0]}{advice}"

    def __str__(self) -> str:
        remedy = [f"`drop={list(self.drop)}`"] if self.drop else []
        return self.with_remedy(
            ", ".join(remedy + ["`drop_incomplete=True`"] * self.drop_incomplete)
        )


def number_columns(
    sheet: Sheet,
    rows: Mapping[str, Sequence[int]],
    decimal: DecimalMark | None,
    gaps: Mapping[str, Sequence[int]],
    optional: Collection[str] = (),
    ordered: Mapping[str, Categories] | None = None,
) -> Columns:
    """Read these `rows` of each column as numbers, all with one decimal mark.

    `gaps` lists, by column, the rows with a missing value, which are reported with the other
    faults. The error suggests dropping only columns that are `optional`. An `ordered` column is
    read as ranks among its categories.
    """
    cells = {name: list(map(sheet.column(name).__getitem__, rows[name])) for name in rows}
    orders = {name: (ordered or {}).get(name, ()) for name in rows}
    numeric = (cells[name] for name in rows if not orders[name])
    reader = CellReader(chain(*numeric), sheet.delimiter, decimal)
    faults: dict[str, tuple[int, InputError]] = {}
    for name, (row, *others) in gaps.items():
        more = f", as in {len(others):,} more row(s)" if others else ""
        message = f"the value is missing ({shown(sheet.column(name)[row])}){more}"
        faults[name] = row, InputError(message, "missing-value")
    for name in filter(sheet.may_number_rows, optional if len(optional) > 1 else ()):
        message = "it only numbers the rows. If it is a feature all the same, rename it"
        faults[name] = 0, InputError(message, "row-numbers")
    values: dict[str, list[Value]] = {name: [] for name in rows}
    checked = set()
    for name in rows:
        value = partial(_rank, orders[name]) if orders[name] else reader.value
        plain = None if orders[name] else plain_decimals(cells[name], reader.mark)
        if plain:
            checked.add(name)
        try:
            values[name] += plain or map(cache(value), cells[name])
        except InputError as fault:
            faults[name] = rows[name][len(values[name])], fault
    if not faults:
        columns = (Column(values[name], "exact", orders[name], name in checked) for name in rows)
        return Columns(tuple(columns), tuple(rows))
    faults = {name: faults[name] for name in sheet.columns if name in faults}
    lines = [f"{sheet.place(row, name)}: {fault}" for name, (row, fault) in faults.items()]
    if any(faults[name][1].code == "not-a-number" for name in optional if name in faults):
        how = "number them in it" if ordered is None else "list them in it with `ordered`"
        lines.append(
            f"Give unordered categories as a column of 0s and 1s each. If they have an order, {how}"
        )
    # A column that is mostly missing is a smaller loss than its incomplete rows.
    hopeless = {name for name in gaps if 2 * len(gaps[name]) > len(sheet.lines)}
    hopeless |= {name for name in faults if faults[name][1].code in ("not-a-number", "row-numbers")}
    drop = [name for name in optional if name in hopeless]
    incomplete = {row for name in gaps if name not in drop for row in gaps[name]}
    if len(incomplete) == len(sheet.lines):
        lines.append("every row has a missing value")
    error = UnusableColumnsError("\n".join(lines), next(iter(faults.values()))[1].code)
    error.drop, error.drop_incomplete = drop, 0 < len(incomplete) < len(sheet.lines)
    raise error


def _rank(categories: Categories, cell: str) -> int:
    """A cell's place among the categories, whose names are first tidied as a sheet's cells are."""
    ranks = [i for i, name in enumerate(categories) if normalize("NFC", name.strip()) == cell]
    if len(ranks) > 1:
        alike = shown([categories[i] for i in ranks])
        raise InputError(f"a CSV file cannot tell the categories {alike} apart: rename one")
    if not ranks:
        fault = unknown_category(categories)
        raise InputError(UnusableCell(fault, 0, cell).message("the value"), fault.code)
    return ranks[0]
