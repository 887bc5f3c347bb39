"""The known dispersion matrix Σ from a file: under a header of names, or as bare numbers."""

import re
from collections.abc import Sequence
from itertools import chain

from partition_ref.errors import InputError, shown
from partition_ref.files.place import located
from partition_ref.files.sample_csv import read_column
from partition_ref.files.sheet import Sheet, read_sheet
from partition_ref.files.sheet_numbers import CellReader, DecimalMark, is_number
from partition_ref.files.whole import PathLike, read_text
from partition_ref.john.covariance import Covariance
from partition_ref.samples.columns import Columns, Numbers, read_columns

# What pandas, R and this module call the columns of a matrix that has no names.
_PLACEHOLDERS = (("", 0), ("V", 1), ("X", 1), ("#", 1))


def read_covariance(
    path: PathLike,
    features: Sequence[str],
    *,
    numbers: Numbers | None = None,
    decimal: DecimalMark | None = None,
    encoding: str = "utf-8",
) -> Covariance:
    """Σ for these features in this order: matched by name, or without names taken as it stands.

    A named matrix may cover other variables too, since a block of Σ is that block's own Σ.
    """
    text = read_text(path, encoding)
    sheet = _bare_matrix(str(path), text) or _headed_matrix(path, features, encoding)
    names = list(sheet.columns)
    if len(names) == len(sheet.lines) + 1 and not any(map(is_number, sheet.column(names[0]))):
        del names[0]  # The rows' names, under a heading.
    if len(names) != len(sheet.lines):
        raise InputError(
            f"{path} has {len(sheet.lines)} row(s) of {len(names)} column(s), but Σ must be square",
            "dimension-mismatch",
        )
    order = _positions(str(path), names, features)
    read = CellReader(chain(*map(sheet.column, names)), sheet.delimiter, decimal)
    every_row = range(len(sheet.lines))
    columns = Columns(tuple(read_column(sheet, x, every_row, read) for x in names), tuple(names))
    rows = read_columns(columns, None if numbers == "exact" else numbers).points()
    # The rows' names need no reading: no other order of the rows of a symmetric positive definite
    # matrix gives one, since the polar decomposition is unique.
    with located(f"{path}, counting rows and columns from 0"):
        whole = Covariance(rows)
    if order == list(range(len(names))):
        return whole
    return Covariance([[rows[i][j] for j in order] for i in order])


def _bare_matrix(path: str, text: str) -> Sheet | None:
    """A square of numbers and nothing else, as NumPy and MATLAB save one."""
    lines = {n: line for n, line in enumerate(text.splitlines(), 1) if line.strip(" \t,;")}
    for delimiter in "\t;, ":
        between = r"\s+" if delimiter == " " else delimiter
        rows = [re.split(between, line.rstrip(" \t,;").strip()) for line in lines.values()]
        cells = [[cell.strip(' "') for cell in row] for row in rows]
        if {len(row) for row in cells} == {len(cells)} and all(map(is_number, chain(*cells))):
            columns = {f"#{j}": column for j, column in enumerate(zip(*cells, strict=True), 1)}
            return Sheet(path, delimiter, dict(columns), list(lines), ())
    return None


def _headed_matrix(path: PathLike, features: Sequence[str], encoding: str) -> Sheet:
    sheet = read_sheet(path, features, encoding)
    names = list(sheet.columns)
    if any(map(is_number, set(names) - set(features))) and not _are_placeholders(names):
        raise InputError(
            f"{path} has no header of names, so it must be a square of finite numbers and nothing "
            "else: look for a title, a gap, a word or a thousands mark"
        )
    return sheet


def _are_placeholders(names: list[str]) -> bool:
    counts = range(len(names))
    return any(names == [f"{stem}{first + i}" for i in counts] for stem, first in _PLACEHOLDERS)


def _positions(path: str, names: list[str], features: Sequence[str]) -> list[int]:
    if set(features) <= set(names):
        return [names.index(feature) for feature in features]
    if not _are_placeholders(names):
        lacking = next(feature for feature in features if feature not in names)
        raise InputError(
            f"{path} has no column {shown(lacking)}; it has {shown(names)}. Give Σ that variable, "
            "or leave it out with --drop",
            "dimension-mismatch",
        )
    if len(names) != len(features):
        raise InputError(
            f"{path} is {len(names)} × {len(names)} without names, but the sample has "
            f"{len(features)} column(s), {shown(list(features))}: leave out any other with --drop",
            "dimension-mismatch",
        )
    return list(range(len(names)))
