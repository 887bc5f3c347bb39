"""The modes of `partition-ref check` that make their own cases: --data, --hunt and --input."""

import argparse
import json
from dataclasses import fields
from fractions import Fraction
from functools import partial
from typing import Any
from unicodedata import normalize

from partition_ref.cli.options import (
    add_sample_options,
    csv_options,
    print_notes,
    sample_in,
)
from partition_ref.data.columns import Columns
from partition_ref.data.json_text import json_document, json_line, parse_json
from partition_ref.data.labels import in_order, read_weights
from partition_ref.data.sample_csv import CsvOptions
from partition_ref.data.sheet_numbers import CellReader
from partition_ref.data.spelling import matching_label
from partition_ref.data.whole import read_text
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Infinity, extended, number_text, printable, rational
from partition_ref.limits import MAX_REPLY_SECONDS
from partition_ref.oracle.cases import Case
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.hunting import hunt, worst_results
from partition_ref.oracle.nearby import NUMBER_KINDS
from partition_ref.oracle.operations import DUE_ERRORS, operation
from partition_ref.oracle.own_data import OwnSample, check_sample
from partition_ref.oracle.ports import PortError
from partition_ref.oracle.report import WRITERS, Repeat, summary
from partition_ref.oracle.run import Run
from partition_ref.progress import progress_bar

_OF_THE_VECTORS = ("answers", "known_failures", "flag", "id", "count", "edition")
_OF_A_FILE = ("label", "weight", "f_class", *(field.name for field in fields(CsvOptions)))


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("other cases, in place of the vectors")
    add = group.add_mutually_exclusive_group().add_argument
    add("--data", metavar="FILE", help="judge the splits and trees on this CSV or TSV file")
    add("--hunt", metavar="SECONDS", help="search so long for the input with the worst error")
    add("--input", metavar="JSON", help="judge one --op on this input, or on that in this file")
    add = group.add_argument
    add("--label", metavar="COLUMN", help="the column of --data with the labels or responses")
    add("--weight", metavar="COLUMN", help="the column of --data with the sample weights")
    add(
        "--f-class",
        type=partial(normalize, "NFC"),
        metavar="VALUE",
        help="the label of F, against the rest (default: the lower half of the labels)",
    )
    add_sample_options(parser)


def are_asked_for(arguments: argparse.Namespace) -> bool:
    """Whether --data, --hunt or --input is given. An option that would be ignored is refused."""
    way = next((x for x in ("data", "hunt", "input") if getattr(arguments, x) is not None), None)
    given = {name for name, x in vars(arguments).items() if x is not None and x is not False}
    given -= {name for name in given if getattr(arguments, name) in ([], "utf-8")}
    if way != "data" and (idle := given.intersection(_OF_A_FILE)):
        raise InputError(f"`{min(idle)}` belongs to --data")
    if way and (idle := given.intersection(_OF_THE_VECTORS + ("seed",) * (way != "hunt"))):
        raise InputError(f"`{min(idle)}` cannot go with --{way}")
    return way is not None


def run(arguments: argparse.Namespace, examiner: Examiner) -> Run:
    try:
        return _run(arguments, examiner)
    except PortError as error:
        return Run(examiner.standard, problems=[str(error)])


def seconds(given: object, flag: str) -> float:
    if not 0 < (value := rational(given, flag)) <= MAX_REPLY_SECONDS:
        raise InputError(f"{flag} must be above 0, and at most {MAX_REPLY_SECONDS:,} seconds")
    return float(value)


def report(arguments: argparse.Namespace, run: Run, repeat: Repeat) -> str:
    """The usual report. That of a hunt also gives each operation's worst input."""
    if arguments.hunt is None or arguments.format == "junit":
        return WRITERS[arguments.format](run, repeat)
    found = summary(run, repeat)
    errors = {op["name"]: op["worst_ulps"] for op in found["operations"]}
    worst = [
        {"id": x.id, "ulps": errors[x.operation.name], "input": x.input, "repeat": repeat(x)}
        for x, *_ in worst_results(run)
    ]
    if arguments.format == "json":
        return json_document({**found, "worst": worst})
    lines = (
        f"Worst error: {x['id']}, {x['ulps']} ulps\n"
        f"  input:  {json_line(x['input'])}\n  repeat: {printable(x['repeat'])}\n\n"
        for x in worst
    )
    return "".join(lines) + WRITERS["text"](run, repeat)


def _run(arguments: argparse.Namespace, examiner: Examiner) -> Run:
    if arguments.data is not None:
        sample = _sample(arguments)
        with examiner, progress_bar("operations") as progress:
            return check_sample(examiner, sample, arguments.op, progress)
    if arguments.hunt is not None:
        duration = seconds(arguments.hunt, "--hunt")
        with examiner, progress_bar("seconds") as progress:
            return hunt(examiner, arguments.op, duration, arguments.seed or 0, progress)
    with examiner:
        case = _typed_case(arguments, examiner)
        return examiner.run_of([examiner.result(case)], [case.operation])


def _sample(arguments: argparse.Namespace) -> OwnSample:
    label, weight, f_class = arguments.label, arguments.weight, arguments.f_class
    if label is None:
        raise InputError("--data needs --label, to name the column of labels or responses")
    if label == weight:
        raise InputError(f"the column {shown(label)} cannot be both --label and --weight")
    also, known = ([] if x is None else [x] for x in (weight, f_class))
    options = csv_options(arguments)
    read = sample_in(arguments.data, options, label, also=also, known=known, missing=True)
    X, weights = read.X, None
    if gaps := sum(None in row for row in zip(*(x.values for x in X.columns), strict=True)):
        print_notes([f"{gaps:,} row(s) have missing values, so only split_*_missing gets them"])
    if also:
        weights = read_weights(X.columns[-1].fractions(), len(X))
        X = Columns(X.columns[:-1], X.names and X.names[:-1])
    values = _responses(in_order(set(read.y)), arguments)
    if len(labels := sorted(values, key=values.__getitem__)) == 1:
        raise InputError(f"every label is {shown(labels[0])}, so there is nothing to split")
    classes: dict[object, int] = {name: i for i, name in enumerate(labels)}
    f_classes = set(range(len(labels) // 2))
    if known:
        if (f_label := matching_label(f_class, labels)) is None:
            raise InputError(f"no row has the label {shown(f_class)}; there are {shown(labels)}")
        f_classes = {classes[f_label]}
    y = read.y
    return OwnSample(X, [classes[x] for x in y], f_classes, [values[x] for x in y], weights)


def _responses(labels: list[Any], arguments: argparse.Namespace) -> dict[str, Fraction]:
    """Each label's value as a number, or its position if the labels are not all numbers."""
    reader = CellReader(labels, ",", arguments.decimal)
    try:
        return {label: Fraction(reader.value(label)) for label in labels}
    except InputError as error:
        if error.code != "not-a-number":
            raise
        if any(label[:1].isdigit() for label in labels):
            print_notes([f"the labels are taken as words, since {error}"])
        return {label: Fraction(i) for i, label in enumerate(labels)}


def _typed_case(arguments: argparse.Namespace, examiner: Examiner) -> Case:
    """The case given by --input, with each number rounded to the nearest that the port holds."""
    if len(arguments.op) != 1:
        raise InputError("--input needs one --op, to name its operation")
    op, text = operation(arguments.op[0]), arguments.input
    given = parse_json(text if text.lstrip().startswith("{") else read_text(text), "--input")
    if not isinstance(given, dict):
        raise InputError(f"--input is {shown(given)}, but must be a JSON object")
    op.check_keys(given)

    def held(value: Any) -> Any:
        if isinstance(value, list):
            return [None if x is None else held(x) for x in value]
        try:
            exact = extended(value)
        except InputError:
            return value  # Such as "nan", which may be the point of the case.
        return number_text(exact if isinstance(exact, Infinity) else examiner.held(exact))

    keys = {key for key, kind in op.input_types.items() if kind in NUMBER_KINDS}
    given = {key: held(x) if key in keys else x for key, x in given.items() if x is not None}
    case = Case(op, json.loads(json.dumps(given, default=str)))
    if case.answer.error and case.answer.error not in DUE_ERRORS.get(op.name, ()):
        op.answer(case.input)  # No port has to report this error, so raise it to the user.
    return case
