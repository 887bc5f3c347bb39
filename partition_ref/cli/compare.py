"""`partition-ref compare`."""

import argparse
from dataclasses import replace
from typing import Any

from partition_ref.cli.options import add_file_options, print_notes
from partition_ref.data.sample_csv import CsvOptions
from partition_ref.errors import InputError, shown
from partition_ref.models.compare.comparison import compare, read_or_refused, readable
from partition_ref.models.compare.data_csv import read_data
from partition_ref.models.precision import WIDTHS
from partition_ref.models.readers.from_xgboost import ITERATIONS
from partition_ref.progress import progress_bar

_STATUS = {True: 0, False: 1, None: 3}


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--numbers", choices=WIDTHS, default="float64", help="the values that a row may hold")
    add("--iterations", choices=ITERATIONS, help="of an XGBoost model that was stopped early")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("a", help="a model of XGBoost, LightGBM or ONNX, or one in the JSON form")
    add("b", help="another")
    add_model_options(parser)
    add("--tolerance", help="on the raw outputs (default: a thousandth of the model's spread)")
    add("--no-ties", action="store_true", help="leave out the rows whose class rests on a tie")
    add("--no-missing", action="store_true", help="leave out the rows with NaN")
    add(
        "--range",
        action="append",
        default=[],
        metavar="COLUMN=LOW:HIGH",
        help="only these values of a column, by name or by number from 0 (repeatable)",
    )
    add(
        "--category",
        action="append",
        default=[],
        metavar="COLUMN=LABEL",
        help="only the labels so given in a column of categories (repeatable)",
    )
    add(
        "--integers",
        action="append",
        default=[],
        metavar="COLUMN",
        help="only whole numbers in a column, by name or by number from 0 (repeatable)",
    )
    add("--data", metavar="FILE", help="count the rows of this CSV file on which they differ")
    add("--drop", action="append", default=[], metavar="COLUMN", help="of the data (repeatable)")
    add("--no-header", action="store_true", help="the data have none")
    add("--numeric-header", action="store_true", help="their header only looks like data")
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> int:
    a, b = (read_or_refused(x, arguments.iterations) for x in (arguments.a, arguments.b))
    models, data = readable([a, b], arguments.numbers), None
    names = models[0].names or models[-1].names
    if arguments.data:
        given = {key: x for key, x in vars(arguments).items() if key in CsvOptions.__annotations__}
        options = CsvOptions(**given, drop_incomplete=False)
        inputs = replace(models[0], names=names, dropped=models[0].dropped & models[-1].dropped)
        data, notes = read_data(arguments.data, options, inputs)
        print_notes(f"{arguments.data}: {note}" for note in notes)
    with progress_bar("trees") as progress:
        result = compare(
            a,
            b,
            tolerance=arguments.tolerance,
            ties=not arguments.no_ties,
            numbers=arguments.numbers,
            missing=not arguments.no_missing,
            ranges=_ranges(arguments.range, arguments.category, names or ()),
            integers=[_column(name, names or ()) for name in arguments.integers],
            data=data,
            progress=progress,
        )
    print(result)
    return _STATUS[result.same]


def _column(name: str, names: tuple[str, ...]) -> str | int:
    return int(name) if name.isdecimal() and len(name) < 9 and name not in names else name


def _ranges(texts: list[str], labels: list[str], names: tuple[str, ...]) -> dict[str | int, Any]:
    ranges: dict[str | int, Any] = {}
    for text in labels:
        name, sign, label = text.partition("=")
        if not (name and sign):
            raise InputError(f"`category` is {shown(text)}, but must be COLUMN=LABEL")
        ranges.setdefault(_column(name, names), set()).add(label)
    for text in texts:
        name, _, ends = text.rpartition("=")
        column = _column(name, names)
        if not name or ends.count(":") != 1 or column in ranges:
            raise InputError(
                f"`range` is {shown(text)}, but must be COLUMN=LOW:HIGH, once a column"
            )
        ranges[column] = [end.strip() or None for end in ends.split(":")]
    return ranges
