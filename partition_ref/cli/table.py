"""`partition-ref table`: make a table with every digit proved, or check someone else's."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from partition_ref.batches import checked_workers
from partition_ref.catalogue import DEFAULT_FAMILY, FAMILIES
from partition_ref.cli.options import (
    add_file_options,
    add_precision_options,
    given_options,
    output_to,
    print_notes,
    read_decimal_commas,
)
from partition_ref.cli.values import add_parameters, parameter_help
from partition_ref.data.whole import refuse_overwriting
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.rounding import ROUNDINGS
from partition_ref.progress import progress_bar
from partition_ref.tables.cluster import dask_cluster
from partition_ref.tables.comparison import compare, report_page
from partition_ref.tables.journal import journal_beside
from partition_ref.tables.making import write
from partition_ref.tables.table import Table
from partition_ref.tables.writers import FORMATS, chosen_format


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "the parameters", "Each takes exact values and FIRST:LAST[:STEP] ranges, as in 1:5,10,20."
    ).add_argument
    add("--family", choices=FAMILIES, default=DEFAULT_FAMILY.name, help="default: %(default)s")
    add_parameters(
        add, parameter_help(FAMILIES.values()), action="extend", nargs="+", metavar="VALUES"
    )
    named = (x for f in FAMILIES.values() for x in (*(q.name for q in f.quantities), *f.groups))
    names = dict.fromkeys(named)
    cells = parser.add_argument_group("the cells")
    cells.add_argument(
        "--quantity",
        action="append",
        metavar="NAMES",
        help=f"the columns, by name or clause, with commas between: {', '.join(names)}",
    )
    add_precision_options(parser)
    cells.add_argument(
        "--rounding",
        choices=[*ROUNDINGS, "enclosure", "either"],
        default="nearest",
        help="default nearest; a bound is always rounded outward. 'enclosure' prints both "
        "neighbours, and with --compare 'either' accepts both",
    )
    add = parser.add_argument_group("the output").add_argument
    add("-o", "--output", metavar="FILE", help="write it here; an interrupted run then resumes")
    add("--format", choices=FORMATS, help="default: as the name of the output says, else text")
    add("--pivot", metavar="PARAMETER", help="spread this parameter across the page")
    add = parser.add_argument_group("the work").add_argument
    add("--workers", help="how many processes (default: every core, once that pays)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    add("--journal", metavar="FILE", help="keep finished rows here (default: beside the output)")
    add = parser.add_argument_group("checking a table").add_argument
    add(
        "--compare", metavar="FILE", help="judge it as its columns show, or to --digits or --places"
    )
    add("--skip-blanks", action="store_true", help="do not count a blank cell as missing")
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> int:
    names = parameter_help(FAMILIES.values())
    read_decimal_commas(arguments, names, arguments.compare)
    axes = {name: values for name in names if (values := getattr(arguments, name))}
    options = given_options(arguments, "family", "digits", "places", "rounding")
    arguments.format = chosen_format(arguments.format, arguments.output)
    refuse_overwriting(arguments.output, *filter(None, [arguments.compare]))
    if arguments.compare is not None:
        return _compare(arguments, {name: ",".join(axes[name]) for name in axes} | options)
    if arguments.skip_blanks:
        raise InputError("--skip-blanks is for --compare")
    # The shell splits "--n 10, 20" after the comma.
    options |= {name: [word.removesuffix(",") for word in axes[name]] for name in axes}
    return _make(arguments, Table(**options, quantities=arguments.quantity, pivot=arguments.pivot))


def _make(arguments: argparse.Namespace, table: Table) -> int:
    output = arguments.output
    journal = arguments.journal or (output and journal_beside(output, table))
    # A bar would be drawn through lines that reach the same terminal as they are made.
    streams = output is None and sys.stdout.isatty() and arguments.format in ("csv", "jsonl")
    with _resuming(journal), _work(arguments, None if streams else "rows") as work:
        target = sys.stdout if output is None else output
        summary = write(table, target, arguments.format, journal=arguments.journal, **work)
    if summary.unsettled:
        raise WorkLimitError(
            f"{summary.unsettled:,} cell(s) are marked work-limit. The first is {summary.reason}"
        )
    return 0


def _compare(arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    if arguments.pivot is not None or arguments.journal is not None:
        raise InputError("--pivot and --journal are for making a table, not for --compare")
    options |= given_options(arguments, "encoding", "decimal", "skip_blanks")
    quantity = arguments.quantity and ",".join(arguments.quantity)
    with _work(arguments, "cells") as work:
        comparison = compare(arguments.compare, quantity=quantity, **options, **work)
    print_notes(comparison.notes)
    page = report_page(FAMILIES[arguments.family], comparison.findings)
    with output_to(arguments.output) as out:
        out.writelines(FORMATS[arguments.format](page))
    tally = Counter(finding.verdict for finding in comparison.findings)
    verdict = f"{tally['right']:,} right, {tally['wrong']:,} wrong"
    if tally["missing"]:
        verdict += f", {tally['missing']:,} missing (--skip-blanks if they are meant)"
    if tally["work-limit"]:
        verdict += f", {tally['work-limit']:,} not judged within the work limit"
    is_for_a_program = arguments.output is None and arguments.format != "text"
    print(verdict, file=sys.stderr if is_for_a_program else sys.stdout)
    return 1 if tally["wrong"] or tally["missing"] else 3 if tally["work-limit"] else 0


@contextmanager
def _work(arguments: argparse.Namespace, unit: str | None) -> Iterator[dict[str, Any]]:
    """Where the work runs and how its progress is shown, as keywords."""
    workers = checked_workers(arguments.workers)
    with ExitStack() as stack:
        executor, threads = None, None
        if arguments.scheduler is not None:
            executor, threads = stack.enter_context(dask_cluster(arguments.scheduler))
        progress = stack.enter_context(progress_bar(unit)) if unit else None
        yield {"workers": workers or threads or "auto", "executor": executor, "progress": progress}


@contextmanager
def _resuming(journal: str | Path | None) -> Iterator[None]:
    """Say when a journal is taken up, and when one is left behind."""
    if journal and Path(journal).is_file():
        print_notes([f"resuming from {journal}"])
    try:
        yield
    except (KeyboardInterrupt, OSError, MemoryError, WorkLimitError):
        if journal and Path(journal).is_file():
            print_notes([f"finished rows are kept in {journal}: the same command resumes"])
        raise
