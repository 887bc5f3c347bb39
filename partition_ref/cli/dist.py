"""`partition-ref dist`: a tail, density or quantile of a law; a power; or a sample size."""

import argparse
from typing import Any

from partition_ref import distributions
from partition_ref.catalogue import FAMILIES
from partition_ref.catalogue.family import list_members
from partition_ref.catalogue.laws import FUNCTIONS, LawFamily, check_target
from partition_ref.cli.options import add_file_options, given_options, read_decimal_commas
from partition_ref.cli.values import (
    Printer,
    add_output_options,
    add_parameters,
    parameter_help,
    print_json,
)
from partition_ref.data.weights_csv import read_terms
from partition_ref.data.whole import refuse_overwriting
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Infinity
from partition_ref.exact.real import Real
from partition_ref.progress import progress_bar

_FAMILIES = {name: family for name, family in FAMILIES.items() if family.command == "dist"}
_PARAMETERS = parameter_help(_FAMILIES.values())
_TEST = ("alpha", "target", "alternative")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "law", choices=_FAMILIES, help="'form' is any weighted sum of χ² and a normal"
    )
    add = parser.add_argument_group("the law", "A form's lists have commas between.").add_argument
    add_parameters(add, {x: _PARAMETERS[x] for x in sorted(_PARAMETERS.keys() - set(_TEST))})
    add("--weights-file", metavar="FILE", help="weights alone, or columns weight, df and nc")
    group = parser.add_argument_group("what to find", "X and Q may each be several values.")
    task = group.add_mutually_exclusive_group()
    for name, (argument, summary) in FUNCTIONS.items():
        task.add_argument(
            f"--{name}", action="extend", nargs="+", metavar=argument.upper(), help=summary
        )
    group.add_argument("--log", action="store_true", help="the logarithm of cdf, sf or pdf")
    task.add_argument("--power", action="store_true", help="the power of the test")
    task.add_argument("--target", help="the noncentrality, or the sample size, with this power")
    task.add_argument("--plot", metavar="FILE", help="draw the law, as .svg, .png or .pdf")
    add = parser.add_argument_group("tests and sample sizes").add_argument
    add("--alpha", help="the level (default 0.05)")
    add("--alternative", help="of a t test: two-sided (the default), greater or less")
    add("--effect", help="Cohen's d for t, or f for F: find the least sample size")
    add("--groups", help="how many equal groups (for t: 1, or by default 2)")
    add("--coefficients", help="of the full model, for F with --dfn (default dfn + 1)")
    add_output_options(parser)
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> int:
    printer = Printer(arguments)
    read_decimal_commas(arguments, [*_PARAMETERS, *FUNCTIONS, "effect"], arguments.weights_file)
    given = given_options(arguments, *_PARAMETERS, "effect", "groups", "coefficients")
    if arguments.log and not (arguments.cdf or arguments.sf or arguments.pdf):
        raise InputError("--log is for --cdf, --sf and --pdf")
    if arguments.weights_file is not None:
        terms = read_terms(arguments.weights_file, arguments.encoding, arguments.decimal)
        if twice := terms.keys() & given.keys():
            raise InputError(f"--{min(twice)} is given, and is in {arguments.weights_file} too")
        given |= terms
    if arguments.plot is not None:
        return _plot(arguments, given)

    quantity, answers = _answers(arguments, given, printer)
    if arguments.json:
        rows = [{**place, quantity: answer} for place, answer in answers]
        print_json({"law": arguments.law, "values": rows})
    else:
        for _, answer in answers:
            print(f"{answer} {quantity.replace('_', ' ')}" if "effect" in given else answer)
    return 0


def _answers(
    arguments: argparse.Namespace, given: dict[str, Any], printer: Printer
) -> tuple[str, list[tuple[dict[str, str], str]]]:
    """The quantity that is asked for, and its digits at each point."""
    with progress_bar("values", ticks=True) as progress:
        if "effect" in given:
            quantity, size = _sample_size(arguments.law, given)
            return quantity, [({}, str(size))]
        quantity, values = _values(arguments, given)
        answers: list[tuple[dict[str, str], str]] = []
        for place, value in values:
            if progress:
                progress(len(answers), len(values))
            answers.append((place, printer.text(value)))
        return quantity, answers


def _values(
    arguments: argparse.Namespace, given: dict[str, Any]
) -> tuple[str, list[tuple[dict[str, str], Real | Infinity]]]:
    """The quantity that is asked for, and its value at each point."""
    family = _FAMILIES[arguments.law]
    places: list[dict[str, str]] = [{}]
    asked = next((name for name in FUNCTIONS if getattr(arguments, name)), None)
    if not isinstance(family, LawFamily):
        if asked or arguments.power:
            options = ", ".join(f"`{parameter.name}`" for parameter in family.parameters)
            raise InputError(f"{family.name} takes just {options}")
        _check(arguments.law, given)
        (quantity,) = family.chosen([], given)
        point = {name: family.parameter(name).read(value) for name, value in given.items()}
        return quantity, [({}, family.extended_value(quantity, point))]
    if points := given.keys() & {"x", "q"}:
        raise InputError(f"a law takes no --{min(points)}: give the value after its function")
    if asked:
        quantity = "log" * arguments.log + asked
        places = [{FUNCTIONS[asked][0]: x} for x in list_members(getattr(arguments, asked))]
    elif arguments.power or "target" in given:
        if all(parameter.name != "alpha" for parameter in family.parameters):
            raise InputError("--power and --target are for chi2, f and t")
        quantity, given = "power" if arguments.power else "noncentrality", {"alpha": "0.05"} | given
    else:
        raise InputError(f"say what to find: --{', --'.join(FUNCTIONS)}, --power or --target")
    if asked and (test := given.keys() & set(_TEST)):
        raise InputError(f"--{min(test)} is for --power or --target")
    _check(arguments.law, given | places[0])
    return quantity, [(place, family.extended_value(quantity, given | place)) for place in places]


def _check(law: str, given: dict[str, Any]) -> None:
    family = _FAMILIES[law]
    _refuse_others(law, given, *(parameter.name for parameter in family.parameters))
    family.check_names(given)


def _refuse_others(task: str, given: dict[str, Any], *names: str) -> None:
    if others := given.keys() - set(names):
        raise InputError(f"{task} takes no --{min(others)}")


def _sample_size(law: str, given: dict[str, Any]) -> tuple[str, int]:
    """What is counted, and the least count that has the power."""
    if law not in ("t", "f") or "target" not in given:
        raise InputError("--effect is for t or f, with the power as --target")
    check_target(given["target"], given.get("alpha", "0.05"))
    options = {"power" if name == "target" else name: value for name, value in given.items()}
    usual = "effect", "power", "alpha"
    if law == "t":
        _refuse_others("a sample size", options, *usual, "groups", "alternative")
        return "in_each_group", distributions.t_sample_size(**options)
    if "groups" in given:
        _refuse_others("a sample size with --groups", options, *usual, "groups")
        return "in_each_group", distributions.anova_sample_size(**options)
    if "dfn" not in given:
        raise InputError("give --groups for a one-way ANOVA, or --dfn for any other F test")
    _refuse_others("a sample size", options, *usual, "dfn", "coefficients")
    return "in_all", distributions.f_sample_size(**options)


def _plot(arguments: argparse.Namespace, given: dict[str, Any]) -> int:
    from partition_ref.teaching import pictures
    from partition_ref.teaching.pictures.canvas import format_of, standard_style

    family = _FAMILIES[arguments.law]
    if not isinstance(family, LawFamily):
        raise InputError(f"--plot is for a law, and {family.name} is not one")
    if arguments.json:
        raise InputError("--plot prints nothing, so it takes no --json")
    format_of(arguments.plot)
    refuse_overwriting(arguments.plot, *filter(None, [arguments.weights_file]))
    _refuse_others("--plot", given, *_PARAMETERS.keys() - set(_TEST))
    _check(arguments.law, given | {"x": 0})
    with standard_style(), progress_bar("pictures", ticks=True):
        pictures.law(family.law(**given)).save(arguments.plot)
    return 0
