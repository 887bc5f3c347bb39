"""`partition-ref vectors`."""

import argparse

from partition_ref.cli.options import given_options, print_notes
from partition_ref.errors import InputError
from partition_ref.oracle.flat_files import write_doubles
from partition_ref.oracle.run import Selection
from partition_ref.oracle.vectors import write_vectors
from partition_ref.progress import progress_bar


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("selecting cases (each may be repeated)").add_argument
    add("--op", action="append", default=[], help="an operation, or a pattern such as 'tree_*'")
    add("--flag", action="append", default=[], help="only cases with this flag")
    add("--id", action="append", default=[], help="only this case")
    add("--edition", metavar="N", help="leave out the cases of later editions")
    add = parser.add_argument_group("fresh cases, in place of the published ones").add_argument
    add("--seed", type=int)
    add("--count", type=int, help="how many for each operation")


def selection_from(arguments: argparse.Namespace) -> Selection:
    options = given_options(arguments, "seed", "count", "edition")
    return Selection(arguments.op, arguments.flag, arguments.id, **options)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    add("--large", action="store_true", help="include the inputs of over 100 kB")
    add("--csv", action="store_true", help="write real-valued functions of doubles as flat files")
    add_selection_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.csv:
        return _write_csv(arguments)
    chosen = vars(selection_from(arguments))
    with progress_bar("operations") as progress:
        total = write_vectors(arguments.output, **chosen, large=arguments.large, progress=progress)
    print(f"Wrote {total} cases to {arguments.output}")
    return 0


def _write_csv(arguments: argparse.Namespace) -> int:
    if arguments.large:
        raise InputError("--large cannot go with --csv, which leaves out no case for its size")
    with progress_bar("cases") as progress:
        total, left_out = write_doubles(arguments.output, selection_from(arguments), progress)
    print_notes(f"left out {count}: {reason}" for reason, count in left_out.items())
    print(f"Wrote {total} rows to {arguments.output}")
    return 0
