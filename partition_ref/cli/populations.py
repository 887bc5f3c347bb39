"""`partition-ref populations`: the error of John's rule (5.1) among three or more populations."""

import argparse
import sys

from partition_ref import john
from partition_ref.catalogue import FAMILIES
from partition_ref.cli.groups import add_data_options, read_groups
from partition_ref.cli.options import add_sample_options, given_options
from partition_ref.cli.values import (
    Printer,
    add_output_options,
    add_parameters,
    parameter_help,
    print_json,
)
from partition_ref.data.whole import csv_line
from partition_ref.errors import InputError
from partition_ref.john.classifier import mean_of
from partition_ref.john.setting import sample_size
from partition_ref.lda import pooled_covariance
from partition_ref.limits import MAX_BOUNDED_POPULATIONS
from partition_ref.progress import progress_bar

_FAMILY = FAMILIES["populations"]
_PARAMETERS = parameter_help([_FAMILY])


def configure(parser: argparse.ArgumentParser) -> None:
    add_parameters(parser.add_argument, _PARAMETERS)
    add_data_options(parser, "take this CSV file's group means and pooled Σ as the true ones")
    add_output_options(parser)
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    printer, given = Printer(arguments), given_options(arguments, *_PARAMETERS)
    if arguments.data is None:
        if arguments.label is not None:
            raise InputError("`label` is for `data`")
        _FAMILY.check_names(given)
        quantities = map(_FAMILY.quantity, _FAMILY.groups["bounds"])
        answers = {
            x.name: printer.text(_FAMILY.value(x.name, given), x.outward) for x in quantities
        }
        printer.print({"given": given}, dict(answers))
    elif extra := [name for name in given if name != "n"]:
        raise InputError(f"`data` takes no `{extra[0]}`")
    elif arguments.json:
        print_json({"populations": _rows(arguments, printer)})
    else:
        rows = _rows(arguments, printer)
        sys.stdout.writelines(map(csv_line, [[*rows[0]], *([*row.values()] for row in rows)]))
    return 0


def _rows(arguments: argparse.Namespace, printer: Printer) -> list[dict[str, str]]:
    """Each population's error, or its second-order bounds, between the first-order ones."""
    groups = read_groups(arguments.data, arguments, MAX_BOUNDED_POPULATIONS)[1]
    samples = [*groups.values()]
    sizes = [len(x) if arguments.n is None else sample_size(arguments.n, "n") for x in samples]
    model, rows = ([*map(mean_of, samples)], sizes, pooled_covariance(samples)), []
    with progress_bar("populations") as progress:
        for i, label in enumerate(groups):
            low, high = john.second_order_bounds(*model, i)
            row = {"population": label, "size": str(sizes[i])}
            row["pairwise_bound"] = printer.text(john.pairwise_bound(*model, i), "down")
            if low is high:
                row["probability"] = printer.text(low)
            else:
                row |= {"low": printer.text(low, "down"), "high": printer.text(high, "up")}
            rows.append(row | {"union_bound": printer.text(john.union_bound(*model, i), "up")})
            if progress:
                progress(i + 1, len(groups))
    return rows
