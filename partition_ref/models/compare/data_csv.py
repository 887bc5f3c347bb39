"""Reads a model's rows from a CSV file. Unlike a training sample, they may have NaN and ±inf."""

import math
from collections.abc import Sequence
from typing import Any

from partition_ref.data.columns import Column, Columns, nearest_double
from partition_ref.data.sample_csv import CsvOptions, feature_names, number_columns, read_sheet
from partition_ref.data.sheet import spelled_as_wanted
from partition_ref.data.sheet_numbers import MISSING
from partition_ref.data.whole import PathLike
from partition_ref.errors import InputError, shown
from partition_ref.models.categories import coded
from partition_ref.models.rows import Inputs

_NO_NUMBER = dict.fromkeys(MISSING, math.nan) | {
    sign + word: float(sign + "inf")
    for sign in ("", "+", "-")
    for word in ("inf", "Inf", "Infinity")
}


def read_data(path: PathLike, options: CsvOptions, inputs: Inputs) -> tuple[Columns, list[str]]:
    """The model's columns in its order, as doubles, and notes for the user on how they were read.

    A category column has labels in the file, and their codes in the result.
    """
    names: Sequence[str] | None = inputs.names
    if any(inputs.codes) and not inputs.coded_columns:
        raise InputError(
            f"the model does not record which columns its labels {shown(inputs.codes)} belong to. "
            "In Python, give the data as a frame with those category columns"
        )
    sheet = read_sheet(path, options, names or ())
    dropped = spelled_as_wanted(list(options.drop), list(sheet.columns))
    # LightGBM stores a space in a name as an underscore.
    spelled = {name.replace(" ", "_"): name for name in sheet.columns}
    names = names and [x if x in sheet.columns else spelled.get(x, x) for x in names]
    features = feature_names(sheet, dropped, names, inputs.dimension, options.no_header)
    labels = {features[axis]: own for axis, own in inputs.category_labels.items()}
    cells: dict[str, list[Any]] = {name: list(sheet.column(name)) for name in features}
    cells |= {features[axis]: [0.0] * len(sheet.lines) for axis in inputs.dropped}
    present = {
        name: [i for i, x in enumerate(cells[name]) if x not in _NO_NUMBER]
        for axis, name in enumerate(features)
        if axis not in inputs.dropped and not (name in labels and isinstance(labels[name][0], str))
    }
    numbers = number_columns(sheet, present, options.decimal, {}).columns
    for name, column in zip(present, numbers, strict=True):
        values = map(nearest_double, column.values)
        cells[name] = [_NO_NUMBER[x] if x in _NO_NUMBER else next(values) for x in cells[name]]
    for name, own in labels.items():
        # A label such as "NA" is not a missing value. The CSV reader strips spaces from cells.
        meant = dict.fromkeys(MISSING) | {str(x).strip(): x for x in own} | {x: x for x in own}
        place = f"column {shown(name)} of {path}"
        cells[name] = coded([meant.get(x, x) for x in cells[name]], own, place)
    empty = [f"left out {len(sheet.empty_lines):,} empty row(s)"] if sheet.empty_lines else []
    is_by_place = not (names or options.no_header or tuple(features) == inputs.axis_names)
    order = [f"the models name no columns, so these are taken in order: {shown(features)}"]
    return Columns(tuple(map(Column, cells.values()))), [*sheet.notes, *empty, *order * is_by_place]
