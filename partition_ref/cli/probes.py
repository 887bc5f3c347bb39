"""`partition-ref probes`."""

import argparse
from typing import Any

from partition_ref.cli.compare import add_model_options
from partition_ref.cli.options import output_to
from partition_ref.data.columns import nearest_double
from partition_ref.data.whole import csv_line, refuse_overwriting
from partition_ref.errors import InputError, shown
from partition_ref.exact.real import Real
from partition_ref.models.compare.probes import probes
from partition_ref.models.library_check import checked_against_library
from partition_ref.models.links import Link
from partition_ref.models.model import Evaluation, Model
from partition_ref.models.readers.model_sources import import_model
from partition_ref.progress import progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a model of XGBoost, LightGBM or ONNX, or one in the JSON form")
    add("-o", "--output", metavar="FILE", help="write the CSV here")
    add("--missing", action="store_true", help="also write rows with NaN")
    add("--thorough", action="store_true", help="give every tree of a large model its own rows")
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    refuse_overwriting(arguments.output, arguments.model)
    model = checked_against_library(import_model(arguments.model, iterations=arguments.iterations))
    rows = probes(
        model, missing=arguments.missing, numbers=arguments.numbers, thorough=arguments.thorough
    )
    labels = model.category_labels
    # A category column is written as labels, so drop the rows whose code has no label.
    rows = [x for x in rows if all(x[i] != x[i] or x[i] in range(len(labels[i])) for i in labels)]
    with output_to(arguments.output) as out, progress_bar("rows") as progress:
        out.write(csv_line([*model.axis_names, *_headings(model)]))
        outcomes = model.evaluate(rows)
        for done, (row, outcome) in enumerate(zip(rows, outcomes, strict=True), 1):
            out.write(
                csv_line(
                    [*model.labelled(row), *_expected(model, outcome), *(row[i] for i in labels)]
                )
            )
            if progress:
                progress(done, len(rows))
    return 0


def _headings(model: Model) -> list[str]:
    ends = [f"_{output}" for output in range(len(model.base))] if len(model.base) > 1 else [""]
    stems = ["expected_raw", *["expected_prediction"] * (model.link != Link())]
    headings = [stem + end for stem in stems for end in ends]
    headings += ["raw_tolerance", *["expected_class"] * bool(model.classes)]
    headings += [f"code_of_{model.axis_names[axis]}" for axis in model.category_labels]
    if clashes := [name for name in model.axis_names if name in headings]:
        raise InputError(f"the model's column {shown(clashes[0])} has the name of an output")
    return headings


def _expected(model: Model, outcome: Evaluation) -> list[object]:
    """Each output as its nearest double. The class is empty where rounding could change it."""
    linked: list[Any] = model.link.of(outcome.raw) if model.link != Link() else []
    cells: list[object] = [nearest_double(x) for x in (*outcome.raw, *linked)]
    cells.append(Real(max(model.errors(outcome.sizes))).decimal(2, rounding="up"))
    if contenders := model.contenders(outcome):
        cells.append("" if contenders[1:] else model.classes[contenders[0]])
    return cells
