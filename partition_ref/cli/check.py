"""`partition-ref check`."""

import argparse
import shlex
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from partition_ref.cli import new_cases
from partition_ref.cli.options import given_options, output_to
from partition_ref.cli.vectors import add_selection_options, selection_from
from partition_ref.data.json_text import json_line
from partition_ref.data.whole import read_text, refuse_overwriting
from partition_ref.errors import InputError
from partition_ref.oracle.cases import Case
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.ports import AnswerFile, ProcessPort
from partition_ref.oracle.report import WRITERS
from partition_ref.oracle.run import Run, check
from partition_ref.oracle.shrinking import shrink_failures
from partition_ref.progress import progress_bar

_LONGEST_PASTED_INPUT = 20_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("command", nargs="*", metavar="-- COMMAND", help="the port, which is run without a shell")
    add("--answers", metavar="FILE", help="judge a file of replies instead")
    add("--ulps", metavar="N", help="allow reals N ulps of error (default: correctly rounded)")
    add(
        "--digits",
        metavar="N",
        help="ask reals for N significant digits; 9 suits a port in doubles",
    )
    add("--trees", choices=["canonical", "allowed"], help="default: canonical")
    add("--known-failures", metavar="FILE", help="ids that must fail, one to a line")
    add("--timeout", metavar="SECONDS", help="for each reply (default: 10)")
    add("--no-cache", action="store_true", help="neither read nor write the cache of long inputs")
    add("--format", choices=WRITERS, default="text", help="of the report (default: text)")
    add("-o", "--output", metavar="FILE", help="write the report here")
    add_selection_options(parser)
    new_cases.configure(parser)


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.command) == bool(arguments.answers):
        raise InputError("give either -- COMMAND or --answers FILE")
    inputs = [arguments.answers, arguments.known_failures, arguments.data, arguments.input]
    refuse_overwriting(arguments.output, *filter(None, [*inputs, *arguments.command]))
    standard = Standard(Level(arguments.ulps, arguments.digits), arguments.trees or "canonical")
    examiner = Examiner(partial(_started, arguments), standard)
    if new_cases.are_asked_for(arguments):
        found = new_cases.run(arguments, examiner)
        report = new_cases.report(arguments, found, partial(_repeat_by_input, arguments))
    else:
        known = _known_failures(arguments.known_failures)
        with progress_bar("cases") as progress, _port(arguments) as port:
            found = check(port, selection_from(arguments), standard, known, progress)
        if arguments.command:
            shrink_failures(examiner, found)
        report = WRITERS[arguments.format](found, partial(_repeat, arguments, found))
    with output_to(arguments.output) as out:
        out.write(report)
    if arguments.output:
        print(f"{'PASS' if found.ok else 'FAIL'}: the report is in {arguments.output}")
    return 0 if found.ok else 1


def _known_failures(path: str | None) -> set[str]:
    lines = read_text(path).splitlines() if path else []
    return {case_id for line in lines if (case_id := line.partition("#")[0].strip())}


def _port(arguments: argparse.Namespace) -> AbstractContextManager[AnswerFile | ProcessPort]:
    return nullcontext(AnswerFile(arguments.answers)) if arguments.answers else _started(arguments)


def _started(arguments: argparse.Namespace) -> ProcessPort:
    timeout = new_cases.seconds(arguments.timeout or 10, "--timeout")
    return ProcessPort(arguments.command, timeout, uses_cache=not arguments.no_cache)


def _repeat(arguments: argparse.Namespace, run: Run, case: Case) -> str:
    """A selected case is repeated by its id, and one that shrinking made by its input."""
    if case.id not in run.shrunk and any(case is x.case for x in run.shrunk.values()):
        return _repeat_by_input(arguments, case)
    source = given_options(arguments, "seed", "count", "answers")
    return _command_line(arguments, **source, id=case.id)


def _repeat_by_input(arguments: argparse.Namespace, case: Case) -> str:
    is_short = case.size <= _LONGEST_PASTED_INPUT
    given = json_line(case.input) if is_short else "input.json"
    line = _command_line(arguments, op=case.operation.name, input=given)
    return line if is_short else f"{line}  # Save the input under that name."


def _command_line(arguments: argparse.Namespace, **selecting: Any) -> str:
    """The command that judges the same port on the same terms, on the selected case alone."""
    given = given_options(arguments, "ulps", "digits", "trees", "timeout") | selecting
    options = [f"--{name}={value}" for name, value in given.items()]
    options += ["--no-cache"] * arguments.no_cache
    command = ["--", *arguments.command] if arguments.command else []
    return shlex.join(["partition-ref", "check", *options, *command])
