"""`partition-ref lda`: the error of LDA or the nearest centroid, and the plan of a study."""

import argparse
import json
from typing import Any

from partition_ref import lda
from partition_ref.cli.options import add_precision_options, given_options
from partition_ref.errors import InputError
from partition_ref.exact.numbers import integer, number_text
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import ROUNDINGS, decimal_text
from partition_ref.john.setting import Setting
from partition_ref.lda.approximations import METHODS
from partition_ref.lda.design import COVARIANCES, RULES, Design
from partition_ref.lda.probability import chosen_cutoff, error_of
from partition_ref.progress import progress_bar
from partition_ref.tables.table import checked_precision

JSON_VERSION = 1

Answers = dict[str, Real | str | None]

_SIZES, _DISTANCES = ("n1", "n2", "n"), ("distance", "distance_squared")
_SETTING = ("p", *_SIZES, *_DISTANCES)
_DESIGN = (*_SETTING, "rule", "covariance", "cutoff", "prior")
# The options that each task takes. With no task, the error is printed.
_TASKS = {
    "target": ("p", *_DISTANCES, "rule", "covariance"),
    "margin": ("p", *_DISTANCES, "rule", "covariance"),
    "gains": (*_SIZES, "rule", "covariance"),
    "simulate": (*_DESIGN, "seed"),
    "approximations": _SETTING,
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--p", help="the number of features")
    add("--n1", help="the size of the sample from x's own population, or inf")
    add("--n2", help="the size of the other sample, or inf")
    add("--n", help="both sizes at once")
    add("--distance", help="the Mahalanobis distance between the means")
    add("--distance-squared", metavar="SQUARE", help="its square, such as 49/75")
    add("--rule", choices=RULES, help="default: linear")
    add("--covariance", choices=COVARIANCES, help="default: estimated, as in LDA")
    add("--cutoff", help="of the linear rule (default: 0, or the one that --prior implies)")
    add("--prior", help="the chance of population 1: print the overall error and the Bayes risk")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--target", help="find the least N1 = N2 whose error is at most this")
    add("--margin", help="find the least N1 = N2 whose error is within this of the Bayes risk")
    add(
        "--gains", metavar="G,G,...", help="find the best number of features, which add these to Δ²"
    )
    add("--simulate", metavar="TRIALS", help="estimate the error, with an interval")
    add("--approximations", action="store_const", const=True, help="print the textbooks' too")
    parser.add_argument("--seed", help="for --simulate (default 0)")
    add_precision_options(parser)
    parser.add_argument("--rounding", choices=ROUNDINGS, default="nearest", help="default nearest")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    digits, places = checked_precision(arguments.digits, arguments.places)
    task = next(iter(given_options(arguments, *_TASKS)), "")
    given, taken = given_options(arguments, *_DESIGN, "seed"), _TASKS.get(task, _DESIGN)
    if extra := [name for name in given if name not in taken]:
        raise InputError(f"--{task} takes no `{extra[0]}`" if task else "--seed is for --simulate")
    if task != "gains" and "p" not in given:
        raise InputError("give --p, the number of features")
    if task != "gains" and len(given.keys() & _DISTANCES) != 1:
        raise InputError("give either --distance or --distance-squared, and not both")

    def text(value: Real | str | None) -> str | None:
        if not isinstance(value, Real):
            return value
        return decimal_text(value.decimal(digits, places=places, rounding=arguments.rounding))

    answers = {name: text(value) for name, value in _answers(task, arguments, given).items()}
    if arguments.json:
        asked = given | given_options(arguments, "target", "margin", "gains")
        print(json.dumps({"version": JSON_VERSION, "given": asked, **answers}, indent=2))
    elif len(answers) == 1:
        print(*answers.values())
    else:
        width = max(map(len, answers))
        for name, value in answers.items():
            print(f"{name:<{width}}  {value or 'none'}")
    return 0


def _answers(task: str, arguments: argparse.Namespace, given: dict[str, Any]) -> Answers:
    if task in ("target", "margin"):
        planned = {name: given[name] for name in given if name != "rule"}  # The rules are one.
        found = lda.least_size(target=arguments.target, margin=arguments.margin, **planned)
        if found.size is None:
            return {"least_size": None, "reason": found.reason}
        return {"least_size": str(found.size), "probability": found.error}
    if task == "gains":
        best = lda.best_features(arguments.gains.split(","), **given)
        return {"best_features": str(best.count), "mean_probability": best.error}
    if task == "simulate":
        return _simulation(arguments.simulate, given)
    if task == "approximations":
        rough = {f"{name}_approximation": lda.approximation(name, **given) for name in METHODS}
        return _errors(given) | {name: f"{float(value):.6g}" for name, value in rough.items()}
    return _errors(given)


def _errors(given: dict[str, Any]) -> Answers:
    if "prior" not in given:
        return {"probability": lda.error_probability(**given)}
    setting = Setting(**{name: given[name] for name in _SETTING if name in given})
    rule, prior = given.get("rule", "linear"), given["prior"]
    cutoff = chosen_cutoff(rule, prior, given.get("cutoff"))
    design = Design.of(setting, rule, given.get("covariance", "estimated"), cutoff)
    return {
        "cutoff": design.cutoff,
        "probability": error_of(design),
        "reverse_probability": error_of(design.swapped()),
        "mean_probability": lda.overall_error(**given),
        "bayes_error": lda.bayes_risk(distance_squared=setting.distance_squared, prior=prior),
    }


def _simulation(trials: str, given: dict[str, Any]) -> Answers:
    seeded: dict[str, Any] = given | {"seed": integer(given.get("seed", 0), "seed")}
    with progress_bar("trials") as progress:
        outcome = lda.simulate(trials=trials, progress=progress, **seeded)
    return {
        "simulated_trials": str(outcome.trials),
        "simulated_errors": str(outcome.errors),
        "confidence": number_text(outcome.confidence),
        "interval_low": number_text(outcome.interval[0]),
        "interval_high": number_text(outcome.interval[1]),
    }
