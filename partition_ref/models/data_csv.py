"""The rows of a CSV file for a model, which unlike a sample may have gaps and infinities."""

import math
from collections.abc import Sequence

from partition_ref.errors import shown
from partition_ref.files.sample_csv import CsvOptions, feature_names, number_columns, read_sheet
from partition_ref.files.sheet import spelled_as_wanted
from partition_ref.files.sheet_numbers import MISSING
from partition_ref.files.whole import PathLike
from partition_ref.samples.columns import Column, Columns, nearest_double, numbered_names

_NO_NUMBER = dict.fromkeys(MISSING, math.nan) | {
    sign + word: float(sign + "inf")
    for sign in ("", "+", "-")
    for word in ("inf", "Inf", "Infinity")
}


def read_data(
    path: PathLike, options: CsvOptions, names: Sequence[str] | None, dimension: int
) -> tuple[Columns, list[str]]:
    """The model's columns in its order, as doubles, and notes on what was passed over."""
    sheet = read_sheet(path, options, names or ())
    dropped = spelled_as_wanted(list(options.drop), list(sheet.columns))
    # LightGBM stores a space in a name as an underscore.
    spelled = {name.replace(" ", "_"): name for name in sheet.columns}
    names = names and [x if x in sheet.columns else spelled.get(x, x) for x in names]
    features = feature_names(sheet, dropped, names, dimension, options.no_header)
    cells = {name: sheet.column(name) for name in features}
    present = {
        name: [i for i, x in enumerate(cells[name]) if x not in _NO_NUMBER] for name in cells
    }
    numbers = number_columns(sheet, present, options.decimal, {}).columns
    columns = []
    for texts, column in zip(cells.values(), numbers, strict=True):
        values = map(nearest_double, column.values)
        columns.append(Column([_NO_NUMBER[x] if x in _NO_NUMBER else next(values) for x in texts]))
    empty = [f"left out {len(sheet.empty_lines):,} empty row(s)"] if sheet.empty_lines else []
    is_by_place = not (names or options.no_header or tuple(features) == numbered_names(dimension))
    order = [f"the models name no columns, so these are taken in order: {shown(features)}"]
    return Columns(tuple(columns)), [*sheet.notes, *empty, *order * is_by_place]
