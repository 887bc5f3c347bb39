"""`partition-ref check`."""

import argparse
import shlex
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from partition_ref.cli import new_cases
from partition_ref.cli.options import add_seed_options, given_options, output_to
from partition_ref.data.whole import read_text, refuse_overwriting
from partition_ref.errors import InputError
from partition_ref.exact.numbers import rational
from partition_ref.limits import MAX_REPLY_SECONDS
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.ports import AnswerFile, ProcessPort
from partition_ref.oracle.report import WRITERS
from partition_ref.oracle.run import Selection, check
from partition_ref.progress import progress_bar

_REPEATED = ("ulps", "digits", "trees", "timeout", "seed", "count", "answers")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("command", nargs="*", metavar="-- COMMAND", help="the port, which is run without a shell")
    add("--answers", metavar="FILE", help="judge a file of replies instead")
    add("--ulps", metavar="N", help="allow reals N ulps of error (default: correctly rounded)")
    add("--digits", metavar="N", help="ask reals for N significant digits")
    add("--trees", choices=["canonical", "allowed"], help="default: canonical")
    add("--known-failures", metavar="FILE", help="ids that must fail, one to a line")
    add("--timeout", metavar="SECONDS", help="for each reply (default: 10)")
    add("--format", choices=WRITERS, default="text", help="of the report (default: text)")
    add("-o", "--output", metavar="FILE", help="write the report here")
    add = parser.add_argument_group("selecting cases (each may be repeated)").add_argument
    add("--op", action="append", default=[], help="an operation, or a pattern such as 'tree_*'")
    add("--flag", action="append", default=[])
    add("--id", action="append", default=[])
    add("--edition", metavar="N", help="leave out the cases of later editions")
    add_seed_options(parser)
    new_cases.configure(parser)


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.command) == bool(arguments.answers):
        raise InputError("give either -- COMMAND or --answers FILE")
    inputs = [arguments.answers, arguments.known_failures, *arguments.command]
    refuse_overwriting(arguments.output, *filter(None, inputs))
    selection = Selection(
        arguments.op,
        arguments.flag,
        arguments.id,
        arguments.seed,
        arguments.count,
        arguments.edition,
    )
    standard = Standard(Level(arguments.ulps, arguments.digits), arguments.trees or "canonical")
    if new_cases.are_asked_for(arguments):
        return new_cases.run(arguments, Examiner(partial(_port, arguments), standard))
    known = _known_failures(arguments.known_failures)
    with progress_bar("cases") as progress, _port(arguments) as port:
        found = check(port, selection, standard, known, progress)
    with output_to(arguments.output) as out:
        out.write(WRITERS[arguments.format](found, partial(_repeat, arguments)))
    if arguments.output:
        print(f"{'PASS' if found.ok else 'FAIL'}: the report is in {arguments.output}")
    return 0 if found.ok else 1


def _known_failures(path: str | None) -> set[str]:
    lines = read_text(path).splitlines() if path else []
    return {case_id for line in lines if (case_id := line.partition("#")[0].strip())}


def _port(arguments: argparse.Namespace) -> AbstractContextManager[AnswerFile | ProcessPort]:
    if arguments.answers:
        return nullcontext(AnswerFile(arguments.answers))
    if not 0 < (seconds := rational(arguments.timeout or 10, "--timeout")) <= MAX_REPLY_SECONDS:
        raise InputError(f"--timeout must be above 0, and at most {MAX_REPLY_SECONDS:,} seconds")
    return ProcessPort(arguments.command, float(seconds))


def _repeat(arguments: argparse.Namespace, case_id: str) -> str:
    given = given_options(arguments, *_REPEATED)
    options = [f"--{name}={value}" for name, value in given.items()]
    command = ["--", *arguments.command] if arguments.command else []
    return shlex.join(["partition-ref", "check", *options, f"--id={case_id}", *command])
