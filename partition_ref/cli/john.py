"""`partition-ref john`: the error, its bounds, the least sample size, or a simulation."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

from partition_ref.catalogue import FAMILIES
from partition_ref.catalogue.john import setting_at
from partition_ref.cli.options import given_options
from partition_ref.cli.values import (
    Printed,
    Printer,
    add_output_options,
    add_parameters,
    add_simulation_options,
    parameter_help,
    simulated,
)
from partition_ref.errors import InputError, PartitionRefError, WorkLimitError
from partition_ref.exact.numbers import fraction_text, rational
from partition_ref.john.probability import least_size
from partition_ref.john.setting import Setting
from partition_ref.john.simulation import simulate

_FAMILY = FAMILIES["john"]
_PARAMETERS = parameter_help([_FAMILY])


def configure(parser: argparse.ArgumentParser) -> None:
    add_parameters(parser.add_argument, _PARAMETERS)
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--quantity",
        action="append",
        metavar="NAMES",
        help="what to print, by name or clause, with commas between; 'bounds' is the error among "
        "its bounds, and 'terms' or 'odd_terms' open a series at --s. "
        f" The names: {', '.join(x.name for x in _FAMILY.quantities)}",
    )
    add("--target", help="find the least N1 = N2 whose error is at most this")
    add_simulation_options(parser, add)
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> int:
    printer, given = Printer(arguments), given_options(arguments, *_PARAMETERS)
    if arguments.seed is not None and arguments.simulate is None:
        raise InputError("--seed is for --simulate")
    optional = [name for name in given if _FAMILY.parameter(name).optional]
    if optional and given_options(arguments, "target", "simulate"):
        option = optional[0].replace("_", "-")
        raise InputError(f"--{option} is for --quantity, and not for --target or --simulate")
    if arguments.target is not None:
        return _print_least_size(arguments.target, given, printer)

    _FAMILY.check_names(given)
    asked = _FAMILY.quantity_names(arguments.quantity) if arguments.quantity else []
    names = _FAMILY.chosen(asked, given)
    setting = setting_at(given)
    shown = [x.name for x in fields(setting)] if len(given) > len(optional) + 1 else ["p"]
    request = {name: fraction_text(getattr(setting, name)) for name in shown}
    for name in optional:
        _FAMILY.parameter(name).check(given[name], name)
        request[name] = fraction_text(rational(given[name], name))
    answers, failures = _values(names, given, printer)
    if arguments.simulate is not None:
        answers |= simulated(partial(simulate, setting), arguments)
    reasons = {name: str(error) for name, error in failures.items()}
    printer.print(request, answers, reasons, labelled=bool(optional) and not asked)
    for name, failure in failures.items():
        # That a bound does not apply is an answer. Anything else sets the exit status.
        if isinstance(failure, WorkLimitError) or not _FAMILY.quantity(name).outward:
            raise type(failure)(f"{name}: {failure}", failure.code)
    return 0


def _values(
    names: Sequence[str], given: Mapping[str, Any], printer: Printer
) -> tuple[Printed, dict[str, PartitionRefError]]:
    """Each quantity, rounded. Of several, one that fails does not stop the others."""
    answers: Printed = {}
    failures = {}
    for name in names:
        try:
            answers[name] = printer.text(_FAMILY.value(name, given), _FAMILY.quantity(name).outward)
        except PartitionRefError as error:
            if len(names) == 1:
                raise
            answers[name], failures[name] = None, error
    return answers, failures


def _print_least_size(target: str, given: Mapping[str, Any], printer: Printer) -> int:
    if given.keys() & {"n", "n1", "n2"}:
        raise InputError("--target finds the sizes, so give no --n, --n1 or --n2")
    _FAMILY.check_names([*given, "n"])
    setting = Setting(n=1, **given)
    request = {name: fraction_text(getattr(setting, name)) for name in ("p", "distance_squared")}
    printer.print(request, printer.least_size(least_size(target=target, **given)))
    return 0
