"""`partition-ref dist`: a value of a law or a special function, an interval, or a study's plan."""

import argparse
from collections.abc import Sequence
from typing import Any, TypeAlias

from partition_ref.catalogue import FAMILIES
from partition_ref.catalogue.family import Family, list_members
from partition_ref.catalogue.laws import FUNCTIONS, INTERVAL, MOMENTS, LawFamily
from partition_ref.catalogue.studies import PlanFamily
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
from partition_ref.progress import progress_bar

_FAMILIES = {name: family for name, family in FAMILIES.items() if family.command == "dist"}
_PARAMETERS = parameter_help(_FAMILIES.values())
_TEST = ("alpha", "target", "alternative")
_STUDY = ("alpha", "alternative", "level", "effect", "size", "groups", "ratio", "coefficients")

_Row: TypeAlias = dict[str, Any]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "law", choices=_FAMILIES, help="'form' is any weighted sum of χ² and a normal"
    )
    add = parser.add_argument_group("the law", "A form's lists have commas between.").add_argument
    add_parameters(
        add, {x: _PARAMETERS[x] for x in sorted(_PARAMETERS.keys() - {*_STUDY, "target"})}
    )
    add("--weights-file", metavar="FILE", help="weights alone, or columns weight, df and nc")
    group = parser.add_argument_group("what to find", "X and Q may each be several values.")
    task = group.add_mutually_exclusive_group()
    for name, (argument, summary) in FUNCTIONS.items():
        task.add_argument(
            f"--{name}", action="extend", nargs="+", metavar=argument.upper(), help=summary
        )
    group.add_argument("--log", action="store_true", help="the logarithm of cdf, sf or pdf")
    task.add_argument("--moments", action="store_true", help="the mean and the variance")
    task.add_argument(
        "--interval", action="extend", nargs="+", metavar="X", help="for nc, given the statistic"
    )
    task.add_argument("--quantity", metavar="NAMES", help="any columns of the family's table")
    task.add_argument("--power", action="store_true", help="the power of the test")
    task.add_argument("--target", help="the noncentrality, effect or size with this power")
    task.add_argument("--plot", metavar="FILE", help="draw the law, as .svg, .png or .pdf")
    studies = parser.add_argument_group(
        "tests and studies",
        "Two of --effect, --size and --target give the third. By default alpha is 0.05, and the "
        "level 0.95.",
    )
    add_parameters(studies.add_argument, {x: _PARAMETERS[x] for x in _STUDY})
    add_output_options(parser)
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> int:
    printer = Printer(arguments)
    read_decimal_commas(arguments, [*_PARAMETERS, *FUNCTIONS, "interval"], arguments.weights_file)
    given = given_options(arguments, *_PARAMETERS)
    if arguments.log and not (arguments.cdf or arguments.sf or arguments.pdf):
        raise InputError("--log is for --cdf, --sf and --pdf")
    if arguments.weights_file is not None:
        terms = read_terms(arguments.weights_file, arguments.encoding, arguments.decimal)
        if twice := terms.keys() & given.keys():
            raise InputError(f"--{min(twice)} is given, and is in {arguments.weights_file} too")
        given |= terms
    if arguments.plot is not None:
        return _plot(arguments, given)

    family = _FAMILIES[arguments.law]
    if given.keys() & {"effect", "size"} and isinstance(family, LawFamily):
        if f"{family.name}_plan" not in _FAMILIES:
            raise InputError("--effect and --size are for t, f and chi2")
        family = _FAMILIES[f"{family.name}_plan"]
    quantities, places = _question(arguments, family, given)
    lines, rows = [], list[_Row]()
    with progress_bar("values", ticks=True) as progress:
        for place in places:
            if progress:
                progress(len(rows), len(places))
            line, row = _answer(family, quantities, given | place, printer)
            lines.append(line)
            rows.append(place | row)
    if arguments.json:
        print_json({"law": arguments.law, "values": rows})
    else:
        print(*lines, sep="\n")
    return 0


def _question(
    arguments: argparse.Namespace, family: Family, given: dict[str, Any]
) -> tuple[Sequence[str], list[dict[str, str]]]:
    """The quantities that are asked for, and the points. `given` gains any default."""
    asked = next((x for x in (*FUNCTIONS, "interval") if getattr(arguments, x)), None)
    named = family.quantity_names(arguments.quantity) if arguments.quantity else []
    if named or not isinstance(family, LawFamily):
        if asked or arguments.moments or (arguments.power and not isinstance(family, PlanFamily)):
            options = ", ".join(f"`{parameter.name}`" for parameter in family.parameters)
            raise InputError(f"{family.name} takes just {options}")
        _check(family, given)
        given |= {name: family.parameter(name).read(value) for name, value in given.items()}
        return family.chosen(named or ["power"] * arguments.power, given), [{}]
    if points := given.keys() & {"x", "q"}:
        raise InputError(f"a law takes no --{min(points)}: give the value after its function")
    if (asked or arguments.moments) and (test := given.keys() & set(_TEST)):
        raise InputError(f"--{min(test)} is for --power or --target")
    if "level" in given and asked != "interval":
        raise InputError("--level is for --interval; the level of a test is --alpha")
    places: list[dict[str, str]] = [{}]
    if asked:
        key = "x" if asked == "interval" else FUNCTIONS[asked][0]
        places = [{key: x} for x in list_members(getattr(arguments, asked))]
    if asked == "interval":
        named = list(INTERVAL)
        given.setdefault("level", "0.95")
    elif asked or arguments.moments:
        named = ["log" * arguments.log + asked] if asked else list(MOMENTS)
    elif arguments.power or "target" in given:
        named = ["power" if arguments.power else "noncentrality"]
        given.setdefault("alpha", "0.05")
    else:
        tasks = ", --".join([*FUNCTIONS, "moments", "interval", "power"])
        raise InputError(f"say what to find: --{tasks} or --target")
    _check_quantity(family, named[0])
    _check(family, given | places[0])
    return named, places


def _answer(
    family: Family, quantities: Sequence[str], point: dict[str, Any], printer: Printer
) -> tuple[str, _Row]:
    """The answers at one point, as a line and for JSON."""
    if isinstance(family, PlanFamily) and list(quantities) == ["least_size", "power"]:
        plan = family.plan(point)
        power, sizes = printer.text(plan.power), list(map(str, plan.sizes))
        if len(set(sizes)) > 1:
            line = f"{', '.join(sizes[:-1])} and {sizes[-1]} in the groups, with power {power}"
            return line, {"in_the_groups": sizes, "power": power}
        where = "in each group" if sizes[1:] or family.name == "t_plan" else "in all"
        row = {where.replace(" ", "_"): sizes[0], "power": power}
        return f"{sizes[0]} {where}, with power {power}", row
    values = {name: family.extended_value(name, point) for name in quantities}
    row = {k: str(x) if k in family.counts else printer.text(x) for k, x in values.items()}
    return " ".join(row.values()), row


def _check_quantity(family: Family, name: str) -> None:
    """Refuse a task that this law does not have, and say which laws do."""
    laws = [
        k
        for k, x in _FAMILIES.items()
        if isinstance(x, LawFamily) and name in (quantity.name for quantity in x.quantities)
    ]
    if family.name not in laws:
        tasks = {"mean": "--moments is", "nc_lower": "--interval is"}
        task = tasks.get(name, "--power and --target are")
        raise InputError(f"{task} for {', '.join(laws[:-1])} and {laws[-1]}")


def _check(family: Family, given: dict[str, Any]) -> None:
    _refuse_others(family.name, given, *(parameter.name for parameter in family.parameters))
    family.check_names(given)


def _refuse_others(task: str, given: dict[str, Any], *names: str) -> None:
    if others := given.keys() - set(names):
        raise InputError(f"{task} takes no --{min(others)}")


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
    _refuse_others("--plot", given, *_PARAMETERS.keys() - {*_STUDY, "target"})
    _check(family, given | {"x": 0})
    with standard_style(), progress_bar("pictures", ticks=True):
        pictures.law(family.law(**given)).save(arguments.plot)
    return 0
