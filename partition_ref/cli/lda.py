"""`partition-ref lda`: the error of LDA or the nearest centroid, and the plan of a study."""

import argparse
from functools import partial
from typing import Any

from partition_ref import lda
from partition_ref.catalogue import FAMILIES
from partition_ref.cli.groups import add_data_options, read_groups
from partition_ref.cli.options import add_sample_options, given_options
from partition_ref.cli.values import (
    Printed,
    Printer,
    add_output_options,
    add_parameters,
    add_simulation_options,
    parameter_help,
    simulated,
)
from partition_ref.errors import InputError, shown
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Rounding
from partition_ref.lda.approximations import METHODS
from partition_ref.lda.probability import chosen_cutoff

_FAMILY = FAMILIES["lda"]
_PARAMETERS = parameter_help([_FAMILY])
_SIZES, _DISTANCES = ("n1", "n2", "n"), ("distance", "distance_squared")
_DIGITS_OF_DISTANCE = 30  # A setting needs a rational Δ.
_GOALS = ("target", "margin")
_RULE = ("rule", "covariance", "prior")
_SEARCH = ("p", *_DISTANCES, *_RULE, "ratio")
# The options that each task takes. With no task, the error is printed.
_TASKS = {
    "target": _SEARCH,
    "margin": _SEARCH,
    "gains": (*_SIZES, "rule", "covariance"),
    "simulate": (*_PARAMETERS, "seed"),
    "approximations": ("p", *_SIZES, *_DISTANCES),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_parameters(parser.add_argument, _PARAMETERS)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--target", help="find the least N1 whose overall error is at most this")
    add("--margin", help="find the least N1 whose overall error is within this of the Bayes risk")
    add(
        "--gains", metavar="G,G,...", help="find the best number of features, which add these to Δ²"
    )
    add("--approximations", action="store_const", const=True, help="print the textbooks' too")
    add_simulation_options(parser, add)
    parser.add_argument("--ratio", help="N2/N1, for --target and --margin (default 1)")
    add_data_options(parser, "estimate p and Δ from this CSV file of two groups")
    parser.add_argument("--level", help="of the confidence interval for Δ (default 0.95)")
    add_output_options(parser)
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    printer, task = Printer(arguments), next(iter(given_options(arguments, *_TASKS)), "")
    options = given_options(arguments, *_PARAMETERS, "seed", "ratio")
    if extra := [name for name in options if name not in _TASKS.get(task, _PARAMETERS)]:
        use = "--seed is for --simulate" if extra[0] == "seed" else "--ratio is for a --target"
        raise InputError(f"--{task} takes no `{extra[0]}`" if task else use)
    given = given_options(arguments, *_PARAMETERS, "ratio")
    if arguments.data is not None:
        answers = _from_pilot(task, arguments, given, printer)
    elif extra := [*given_options(arguments, "label", "level")]:
        raise InputError(f"`{extra[0]}` is for `data`")
    else:
        answers = _answers(task, arguments, given, printer)
    asked = given_options(arguments, "target", "margin", "gains", "data", "label")
    printer.print({"given": options | asked}, answers)
    return 0


def _from_pilot(
    task: str, arguments: argparse.Namespace, given: dict[str, Any], printer: Printer
) -> Printed:
    """Δ and its interval, and the error and any sample size at each of the three."""
    if extra := [x for x in (*given, task) if x in ("p", *_DISTANCES, *_TASKS) and x not in _GOALS]:
        raise InputError(f"`data` takes no `{extra[0]}`")
    groups = read_groups(arguments.data, arguments, most=2)[1]
    pilot, level = lda.Pilot([*groups.values()]), arguments.level or "0.95"
    low, high = pilot.interval(level)
    ends: dict[str, tuple[Real, Rounding | None]] = {
        "": (pilot.distance, None),
        "_at_low": (low, "down"),
        "_at_high": (high, "up"),
    }
    distances = {
        end: str(value.decimal(_DIGITS_OF_DISTANCE, rounding=outward or "nearest"))
        for end, (value, outward) in ends.items()
    }
    sizes = {} if given.keys() & set(_SIZES) else {"n1": pilot.n1, "n2": pilot.n2}
    answers: Printed = {
        "assumes": "normal populations with a common Σ",
        "groups": ", ".join(f"{shown(name)} ({len(rows):,} rows)" for name, rows in groups.items()),
        "p": str(pilot.p),
        "level": level,
        **{f"distance{end.replace('_at', '')}": printer.text(*x) for end, x in ends.items()},
    }
    cell: dict[str, Any] = {name: x for name, x in given.items() if name != "ratio"}
    cell |= sizes | {"p": pilot.p}
    for end, distance in distances.items():
        _FAMILY.check_names(point := cell | {"distance": distance})
        answers[f"mean_probability{end}"] = printer.text(_FAMILY.value("mean_probability", point))
    for end, distance in distances.items() if task else ():
        found = _answers(task, arguments, given | {"p": pilot.p, "distance": distance}, printer)
        answers |= {name + end: x for name, x in found.items() if "probability" not in name}
    return answers


def _answers(
    task: str, arguments: argparse.Namespace, given: dict[str, Any], printer: Printer
) -> Printed:
    if task == "gains":
        best = lda.best_features(arguments.gains.split(","), **given)
        return {"best_features": str(best.count), "mean_probability": printer.text(best.error)}
    if task in _GOALS:
        _FAMILY.check_names([*given, "n"])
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
