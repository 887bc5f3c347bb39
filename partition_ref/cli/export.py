"""`partition-ref export`."""

import argparse

from partition_ref.cli.compare import add_model_options
from partition_ref.data.whole import refuse_overwriting
from partition_ref.models.exporting import export_model


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a model of XGBoost, LightGBM or ONNX, or one in the JSON form")
    add("output", help="the file to write: ONNX if its name ends in .onnx, and otherwise JSON")
    add_model_options(parser)
    add("--tolerance", help="on the raw outputs (default: a thousandth of the model's spread)")
    add("--no-missing", action="store_true", help="the graph need not be right on rows with NaN")
    parser.set_defaults(numbers=None)


def run(arguments: argparse.Namespace) -> int:
    refuse_overwriting(arguments.output, arguments.model)
    result = export_model(
        arguments.model,
        arguments.output,
        numbers=arguments.numbers,
        missing=not arguments.no_missing,
        tolerance=arguments.tolerance,
        iterations=arguments.iterations,
    )
    if result:
        print(result)
    return 0
