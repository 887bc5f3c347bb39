"""`partition-ref explain`."""

import argparse

from partition_ref.teaching.clauses import clause_list, explain_clause


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="*",
        help="a clause or a term, such as 2.05, john:4.6 or quantile cut; without one, the list",
    )


def run(arguments: argparse.Namespace) -> int:
    print(explain_clause(" ".join(arguments.name)) if arguments.name else clause_list())
    return 0
