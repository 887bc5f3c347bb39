"""What the commands share that take their functions from the catalogue: options and printing."""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from partition_ref.catalogue.family import Family
from partition_ref.cli.options import add_precision_options
from partition_ref.exact.numbers import Infinity, integer, number_text
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import ROUNDINGS, Rounding, checked_precision, decimal_text
from partition_ref.john.probability import LeastSize
from partition_ref.john.simulation import Simulation
from partition_ref.lda.planning import LeastSizes
from partition_ref.progress import progress_bar

JSON_VERSION = 1

Printed: TypeAlias = dict[str, str | None]
"""Each answer's name and its text, or None if it has no value."""


def parameter_help(families: Iterable[Family]) -> dict[str, str]:
    """Each parameter of these families with its help, by family where it has several meanings."""
    meanings: dict[str, dict[str, str]] = defaultdict(dict)
    for family in families:
        for parameter in family.parameters:
            meanings[parameter.name].setdefault(parameter.help, family.name)
    return {
        name: "; ".join(
            f"{owner}: {text}" if len(texts) > 1 else text for text, owner in texts.items()
        )
        for name, texts in meanings.items()
    }


def add_parameters(add: Callable[..., object], helps: Mapping[str, str], **options: Any) -> None:
    for name, text in helps.items():
        add("--" + name.replace("_", "-"), help=text, **options)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add_precision_options(parser)
    parser.add_argument(
        "--rounding",
        choices=ROUNDINGS,
        default="nearest",
        help="default nearest; a bound is always rounded outward",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_simulation_options(
    parser: argparse.ArgumentParser, add_task: Callable[..., object]
) -> None:
    add_task("--simulate", metavar="TRIALS", help="estimate the error from random draws")
    parser.add_argument("--seed", help="for --simulate (default 0)")


class Printer:
    """Rounds and prints as the options of `add_output_options` say."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._digits, self._places = checked_precision(arguments.digits, arguments.places)
        self._rounding, self._is_json = arguments.rounding, arguments.json

    def text(self, value: Real | Infinity, outward: Rounding | None = None) -> str:
        if isinstance(value, Infinity):
            return str(value)
        rounding = outward or self._rounding
        return decimal_text(value.decimal(self._digits, places=self._places, rounding=rounding))

    def least_size(self, found: LeastSize) -> Printed:
        if found.size is None:
            return {"least_size": None, "reason": found.reason}
        answers: Printed = {"least_size": str(found.size)}
        if not isinstance(found, LeastSizes):
            return answers | {"probability": self.text(found.error)}
        answers |= {
            "second_size": str(found.second_size),
            "mean_probability": self.text(found.error),
        }
        return answers | ({"caveat": found.reason} if found.reason else {})

    def print(
        self,
        request: Mapping[str, object],
        answers: Printed,
        reasons: Mapping[str, str] = {},
        labelled: bool = False,
    ) -> None:
        """One answer stands alone unless `labelled`. Only JSON repeats the `request`."""
        if self._is_json:
            print_json({**request, **answers, **({"reasons": reasons} if reasons else {})})
        elif len(answers) == 1 and not labelled:
            print(*answers.values())
        else:
            width = max(map(len, answers))
            for name, text in answers.items():
                reason = f": {reasons[name]}" if name in reasons else ""
                print(f"{name:<{width}}  {text or 'none'}{reason}")


def print_json(members: Mapping[str, object]) -> None:
    print(json.dumps({"version": JSON_VERSION, **members}, indent=2))


def simulated(
    simulate: Callable[..., Simulation], arguments: argparse.Namespace, prefix: str = ""
) -> Printed:
    """Run the simulation that the options ask for. `prefix` goes before the names of its counts."""
    seed = integer(arguments.seed or 0, "seed")
    with progress_bar("trials") as progress:
        outcome = simulate(trials=arguments.simulate, seed=seed, progress=progress)
    return {
        f"{prefix}trials": str(outcome.trials),
        f"{prefix}errors": str(outcome.errors),
        "confidence": number_text(outcome.confidence),
        "interval_low": number_text(outcome.interval[0]),
        "interval_high": number_text(outcome.interval[1]),
    }
