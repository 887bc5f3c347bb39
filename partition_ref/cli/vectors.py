"""`partition-ref vectors`."""

import argparse

from partition_ref.cli.options import add_seed_options, print_notes
from partition_ref.errors import InputError
from partition_ref.oracle.flat_files import write_doubles
from partition_ref.oracle.run import Selection
from partition_ref.oracle.vectors import write_vectors
from partition_ref.progress import progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--edition", metavar="N", help="leave out the cases of later editions")
    parser.add_argument("--large", action="store_true", help="include the inputs of over 100 kB")
    add_seed_options(parser)
    add = parser.add_argument
    add("--csv", action="store_true", help="write real-valued functions of doubles as flat files")
    add("--op", action="append", default=[], help="an operation, or a pattern (repeatable)")
    add("--flag", action="append", default=[], help="only cases with this flag (repeatable)")
    add("--id", action="append", default=[], help="only this case (repeatable)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.csv:
        return _write_csv(arguments)
    with progress_bar("operations") as progress:
        total = write_vectors(
            arguments.output,
            arguments.op,
            flags=arguments.flag,
            ids=arguments.id,
            seed=arguments.seed,
            count=arguments.count,
            edition=arguments.edition,
            large=arguments.large,
            progress=progress,
        )
    print(f"Wrote {total} cases to {arguments.output}")
    return 0


def _write_csv(arguments: argparse.Namespace) -> int:
    if arguments.large:
        raise InputError("--large cannot go with --csv, which leaves out no case for its size")
    given = (arguments.seed, arguments.count, arguments.edition)
    selection = Selection(arguments.op, arguments.flag, arguments.id, *given)
    with progress_bar("cases") as progress:
        total, left_out = write_doubles(arguments.output, selection, progress)
    print_notes(f"left out {count}: {reason}" for reason, count in left_out.items())
    print(f"Wrote {total} rows to {arguments.output}")
    return 0
