"""`partition-ref lda`: the error of LDA or the nearest centroid, and the plan of a study."""

import argparse
from functools import partial
from typing import Any

from partition_ref import lda
from partition_ref.catalogue import FAMILIES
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
from partition_ref.errors import InputError
from partition_ref.exact.real import Real
from partition_ref.lda.approximations import METHODS
from partition_ref.lda.probability import chosen_cutoff

_FAMILY = FAMILIES["lda"]
_PARAMETERS = parameter_help([_FAMILY])
_SIZES, _DISTANCES = ("n1", "n2", "n"), ("distance", "distance_squared")
# The options that each task takes. With no task, the error is printed.
_TASKS = {
    "target": ("p", *_DISTANCES, "rule", "covariance"),
    "margin": ("p", *_DISTANCES, "rule", "covariance"),
    "gains": (*_SIZES, "rule", "covariance"),
    "simulate": (*_PARAMETERS, "seed"),
    "approximations": ("p", *_SIZES, *_DISTANCES),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_parameters(parser.add_argument, _PARAMETERS)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--target", help="find the least N1 = N2 whose error is at most this")
    add("--margin", help="find the least N1 = N2 whose error is within this of the Bayes risk")
    add(
        "--gains", metavar="G,G,...", help="find the best number of features, which add these to Δ²"
    )
    add("--approximations", action="store_const", const=True, help="print the textbooks' too")
    add_simulation_options(parser, add)
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> int:
    printer, task = Printer(arguments), next(iter(given_options(arguments, *_TASKS)), "")
    options = given_options(arguments, *_PARAMETERS, "seed")
    if extra := [name for name in options if name not in _TASKS.get(task, _PARAMETERS)]:
        raise InputError(f"--{task} takes no `{extra[0]}`" if task else "--seed is for --simulate")
    answers = _answers(task, arguments, given_options(arguments, *_PARAMETERS), printer)
    printer.print(
        {"given": options | given_options(arguments, "target", "margin", "gains")}, answers
    )
    return 0


def _answers(
    task: str, arguments: argparse.Namespace, given: dict[str, Any], printer: Printer
) -> Printed:
    if task == "gains":
        best = lda.best_features(arguments.gains.split(","), **given)
        return {"best_features": str(best.count), "mean_probability": printer.text(best.error)}
    if task in ("target", "margin"):
        _FAMILY.check_names([*given, "n"])
        _FAMILY.parameter("rule").read(given.pop("rule", "linear"))  # At equal sizes all agree.
        found = lda.least_size(target=arguments.target, margin=arguments.margin, **given)
        return printer.least_size(found)
    _FAMILY.check_names(given)
    if task == "simulate":
        return simulated(partial(lda.simulate, **given), arguments, "simulated_")
    values = {"probability": _FAMILY.value("probability", given)}
    if "prior" in given:
        cutoff = chosen_cutoff(given.get("rule", "linear"), given["prior"], given.get("cutoff"))
        values = {} if given.get("rule") == "scikit-learn" else {"cutoff": Real.of(cutoff)}
        values |= {x.name: _FAMILY.value(x.name, given) for x in _FAMILY.quantities}
    answers: Printed = {name: printer.text(value) for name, value in values.items()}
    for name in METHODS if task == "approximations" else ():
        answers[f"{name}_approximation"] = f"{float(lda.approximation(name, **given)):.6g}"
    return answers
