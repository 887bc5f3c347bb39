"""The known dispersion matrix Σ from a file: under a header of names, or as bare numbers."""

from collections.abc import Sequence
from operator import eq

from partition_ref.data.sample_csv import CsvOptions, number_columns
from partition_ref.data.sheet import parse_numbers, parse_sheet
from partition_ref.data.sheet_numbers import is_number
from partition_ref.data.whole import PathLike, read_text
from partition_ref.errors import InputError, located, shown
from partition_ref.john.covariance import Covariance

# How pandas, R and polars name the columns of a matrix without names: a stem and a first number.
_PLACEHOLDERS = (("", 0), ("V", 1), ("X", 1), ("column_", 0))


def read_covariance(path: PathLike, features: Sequence[str], options: CsvOptions) -> Covariance:
    """Σ for these features in this order: matched by name, or without names taken as it stands.

    A named matrix may cover other variables too, since a block of Σ is that block's own Σ.
    """
    text = read_text(path, options.encoding)
    bare = parse_numbers(text, str(path), eq, options.decimal)
    if bare and len(bare.lines) != len(bare.columns):
        bare = None  # Its first row may be a header of numbers, as from pandas.
    sheet = bare or parse_sheet(text, str(path), features)
    names = list(sheet.columns)
    if not (bare or _are_placeholders(names)) and any(map(is_number, set(names) - set(features))):
        raise InputError(
            f"{path} has no header of names, so it must be a square of finite numbers and nothing "
            "else: look for a title, a gap, a word or a thousands mark"
        )
    if len(names) == len(sheet.lines) + 1 and not any(map(is_number, sheet.column(names[0]))):
        del names[0]  # The rows' names, under a heading.
    if len(names) != len(sheet.lines):
        raise InputError(
            f"{path} has {len(sheet.lines)} row(s) of {len(names)} column(s), but Σ must be square",
            "dimension-mismatch",
        )
    # Placeholders count as names only if the sample's own header has them.
    is_matched = set(features) <= set(names) and not options.no_header
    is_unnamed = bare is not None or (_are_placeholders(names) and not is_matched)
    order = _positions(str(path), names, features, is_unnamed)
    every_row = dict.fromkeys(names, range(len(names)))
    rows = options.rounded(number_columns(sheet, every_row, options.decimal, gaps={}))
    # The rows' names need no reading: no other order of the rows of a symmetric positive definite
    # matrix gives one, since the polar decomposition is unique.
    with located(f"{path}, counting rows and columns from 0"):
        whole = Covariance(rows)
    if order == list(range(len(names))):
        return whole
    return Covariance([[whole.rows[i][j] for j in order] for i in order])


def _are_placeholders(names: list[str]) -> bool:
    counts = range(len(names))
    return any(names == [f"{stem}{first + i}" for i in counts] for stem, first in _PLACEHOLDERS)


def _positions(path: str, names: list[str], features: Sequence[str], is_unnamed: bool) -> list[int]:
    if is_unnamed and len(names) != len(features):
        raise InputError(
            f"{path} is {len(names)} × {len(names)} without names, but the sample has "
            f"{len(features)} column(s), {shown(list(features))}: leave out any other with `drop`",
            "dimension-mismatch",
        )
    if not is_unnamed and (lacking := [name for name in features if name not in names]):
        raise InputError(
            f"{path} has no column {', '.join(map(shown, lacking))}; it has {shown(names)}. Give Σ "
            "every variable of the sample, or leave some out with `drop`",
            "dimension-mismatch",
        )
    return list(range(len(names))) if is_unnamed else list(map(names.index, features))
