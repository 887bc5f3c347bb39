"""`partition-ref john`: the error, its bounds, the least sample size, or a simulation."""

import argparse
import json
from dataclasses import fields

from partition_ref.cli.options import add_precision_options
from partition_ref.errors import InputError, PartitionRefError, WorkLimitError
from partition_ref.exact.numbers import fraction_text, integer, number_text
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import ROUNDINGS, Rounding, decimal_text
from partition_ref.john.probability import checked_chance, least_size
from partition_ref.john.quantities import QUANTITIES, Quantity
from partition_ref.john.setting import Setting
from partition_ref.john.simulation import simulate
from partition_ref.progress import progress_bar
from partition_ref.tables.table import checked_precision, quantity_names

JSON_VERSION = 1

Answers = dict[str, str | None]

_SETTING_OPTIONS = ("p", "n1", "n2", "n", "distance", "distance_squared")
_WITH_PRIOR = " and ".join(name for name, entry in QUANTITIES.items() if entry.takes_prior)


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--p", required=True, help="the dimension")
    parser.add_argument("--n1", help="the size of the sample from x's own population, or inf")
    parser.add_argument("--n2", help="the size of the other sample, or inf")
    parser.add_argument("--n", help="both sizes at once")
    distance = parser.add_mutually_exclusive_group(required=True)
    distance.add_argument("--distance", help="the Mahalanobis distance between the means")
    distance.add_argument("--distance-squared", metavar="SQUARE", help="its square, such as 49/75")
    add_precision_options(parser)
    parser.add_argument(
        "--rounding",
        choices=ROUNDINGS,
        default="nearest",
        help="default nearest; a bound is always rounded outward",
    )
    task = parser.add_mutually_exclusive_group()
    task.add_argument(
        "--quantity",
        action="append",
        metavar="NAMES",
        help="what to print, by name or clause, with commas between; 'bounds' is the error among "
        f"its bounds. The names: {', '.join(QUANTITIES)}",
    )
    task.add_argument("--target", help="find the least N1 = N2 whose error is at most this")
    task.add_argument("--simulate", metavar="TRIALS", help="run the rule itself on normal draws")
    parser.add_argument("--prior", help=f"for {_WITH_PRIOR}: the chance of population 1")
    parser.add_argument("--seed", help="for --simulate (default 0)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    """Print the answer."""
    arguments.digits, arguments.places = checked_precision(arguments.digits, arguments.places)
    chosen = _quantities(arguments)
    if arguments.seed is not None and arguments.simulate is None:
        raise InputError("--seed is for --simulate")
    failures: dict[str, PartitionRefError] = {}
    if arguments.target is not None:
        given, answers = _least_size(arguments)
    else:
        setting = Setting(**{name: getattr(arguments, name) for name in _SETTING_OPTIONS})
        given = {x.name: fraction_text(getattr(setting, x.name)) for x in fields(setting)}
        if arguments.prior is not None:
            given["prior"] = fraction_text(checked_chance(arguments.prior, "prior"))
        answers, failures = _values(chosen, setting, arguments)
        if arguments.simulate is not None:
            answers |= _simulation(setting, arguments)
    _print(given, answers, {name: str(error) for name, error in failures.items()}, arguments)
    for name, failure in failures.items():
        # That a bound does not apply is an answer. Anything else sets the exit status.
        if isinstance(failure, WorkLimitError) or not QUANTITIES[name].outward:
            raise type(failure)(f"{name}: {failure}", failure.code)
    return 0


def _values(
    chosen: list[Quantity], setting: Setting, arguments: argparse.Namespace
) -> tuple[Answers, dict[str, PartitionRefError]]:
    """Each quantity, rounded. Of several, one that fails does not stop the others."""
    answers: Answers = {}
    failures = {}
    prior = {} if arguments.prior is None else {"prior": arguments.prior}
    for entry in chosen:
        try:
            value = entry.function(setting, **(prior if entry.takes_prior else {}))
            answers[entry.name] = _text(value, arguments, entry.outward)
        except PartitionRefError as error:
            if len(chosen) == 1:
                raise
            answers[entry.name], failures[entry.name] = None, error
    return answers, failures


def _print(
    given: dict[str, str], answers: Answers, reasons: dict[str, str], arguments: argparse.Namespace
) -> None:
    if arguments.json:
        marks = {"reasons": reasons} if reasons else {}
        print(json.dumps({"version": JSON_VERSION, **given, **answers, **marks}, indent=2))
    elif len(answers) == 1 and (arguments.quantity or arguments.prior is None):
        print(*answers.values())  # The user asked for just this.
    else:
        width = max(map(len, answers))
        for name, text in answers.items():
            reason = f": {reasons[name]}" if name in reasons else ""
            print(f"{name:<{width}}  {text or 'none'}{reason}")


def _quantities(arguments: argparse.Namespace) -> list[Quantity]:
    default = "probability" if arguments.prior is None else "mean_probability"
    chosen = [QUANTITIES[name] for name in quantity_names(arguments.quantity or default)]
    other_task = arguments.target is not None or arguments.simulate is not None
    if arguments.prior is not None and (other_task or not any(x.takes_prior for x in chosen)):
        raise InputError(f"--prior is for the quantities {_WITH_PRIOR}")
    return chosen


def _least_size(arguments: argparse.Namespace) -> tuple[dict[str, str], Answers]:
    if (arguments.n, arguments.n1, arguments.n2) != (None, None, None):
        raise InputError("--target finds the sizes, so give no --n, --n1 or --n2")
    distances = {"distance": arguments.distance, "distance_squared": arguments.distance_squared}
    found = least_size(p=arguments.p, target=arguments.target, **distances)
    setting = Setting(arguments.p, 1, 1, **distances)
    given = {name: fraction_text(getattr(setting, name)) for name in ("p", "distance_squared")}
    if found.size is None:
        return given, {"least_size": None, "reason": found.reason}
    return given, {"least_size": str(found.size), "probability": _text(found.error, arguments)}


def _simulation(setting: Setting, arguments: argparse.Namespace) -> Answers:
    seed = integer(arguments.seed or 0, "seed")
    with progress_bar("trials") as progress:
        outcome = simulate(setting, trials=arguments.simulate, seed=seed, progress=progress)
    return {
        "trials": str(outcome.trials),
        "errors": str(outcome.errors),
        "confidence": number_text(outcome.confidence),
        "interval_low": number_text(outcome.interval[0]),
        "interval_high": number_text(outcome.interval[1]),
    }


def _text(value: Real, arguments: argparse.Namespace, outward: Rounding | None = None) -> str:
    rounding = outward or arguments.rounding
    return decimal_text(value.decimal(arguments.digits, places=arguments.places, rounding=rounding))
