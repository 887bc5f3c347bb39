"""A run as text, JSON or JUnit XML, all from one summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, get_args
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from partition_ref.data.json_text import json_document
from partition_ref.exact.numbers import printable, rational
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import decimal_text
from partition_ref.oracle.cases import Case, input_text
from partition_ref.oracle.operations.trees import default_parameters
from partition_ref.oracle.run import Result, Run, Status, smallest_failures

Repeat = Callable[[Case], str]
"""The command that runs just this case."""

_STATUSES: tuple[Status, ...] = get_args(Status)
_TAGS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def summary(run: Run, repeat: Repeat) -> dict[str, Any]:
    failures = run.having("failed")
    flags = Counter(flag for result in failures for flag in result.case.flags or ["(none)"])
    judged = (x for x in run.results if x.status != "skipped") if failures else ()
    tried = Counter(flag for result in judged for flag in result.case.flags or ["(none)"])
    return {
        "format": "partition-ref-report",
        "version": 1,
        "ok": run.ok,
        "level": str(run.standard.level),
        "numbers": run.standard.numbers,
        "trees": run.standard.trees,
        **{status: len(run.having(status)) for status in _STATUSES},
        "problems": run.problems,
        "advice": _advice(run),
        "operations": [_operation_summary(x, xs, run, repeat) for x, xs in _by_operation(run)],
        "flags": [
            {"flag": flag, "failed": n, "run": tried[flag]} for flag, n in flags.most_common()
        ],
        "failures": [{"id": result.case.id, "fault": result.note} for result in failures],
    }


def as_json(run: Run, repeat: Repeat) -> str:
    return json_document(summary(run, repeat))


def as_text(run: Run, repeat: Repeat) -> str:
    found = summary(run, repeat)
    lines = [f"Reals: {found['level']}. Trees: {found['trees']}. Port: {found['numbers']}.", ""]
    lines.append(f"{'operation':26}{''.join(f'{s:>8}' for s in _STATUSES)}  worst error")
    for op in found["operations"]:
        worst = f"  {op['worst_ulps']} ulps" if op["worst_ulps"] else ""
        if worst and rational(op["worst_ulps"]) >= 2**53:
            worst = "  no digit is right"
        lines.append(f"{op['name']:26}{''.join(f'{op[s]:8}' for s in _STATUSES)}{worst}")
    if found["flags"]:
        lines += ["", "Failures by flag:"]
        lines += (f"  {x['flag']}: {x['failed']} of {x['run']}" for x in found["flags"])
    for smallest in filter(None, (op["smallest_failure"] for op in found["operations"])):
        lines += ["", *_failure_lines(smallest)]
    lines += (f"\nProblem: {problem}" for problem in run.problems)
    lines += (f"\n{advice}" for advice in found["advice"])
    skipped = Counter(result.note for result in run.having("skipped"))
    lines += ["", *(f"Skipped {count}: {why}." for why, count in skipped.items())]
    counts = ", ".join(f"{found[status]} {status}" for status in _STATUSES)
    return "\n".join([*lines, f"{'PASS' if run.ok else 'FAIL'}: {counts}"]) + "\n"


def as_junit(run: Run, repeat: Repeat) -> str:
    """A wrong answer is a `failure`, and a problem of the whole run is an `error`."""
    root = Element("testsuites", name="partition-ref")
    for name, results in _by_operation(run):
        suite = SubElement(root, "testsuite", name=name)
        if worst := _worst(results):
            SubElement(SubElement(suite, "properties"), "property", name="worst_ulps", value=worst)
        for result in results:
            test = SubElement(suite, "testcase", classname=name, name=result.case.id)
            if result.status == "failed":
                text = "\n".join(_failure_lines(_failure(result, run, repeat))[1:])
                SubElement(test, "failure", message=printable(result.note)).text = text
            elif result.status != "passed":
                SubElement(test, "skipped", message=printable(result.note))
    if run.problems:
        suite = SubElement(root, "testsuite", name="run")
        for number, problem in enumerate(run.problems, 1):
            test = SubElement(suite, "testcase", classname="run", name=f"problem {number}")
            SubElement(test, "error", message=printable(problem))
    for element in (root, *root):
        for count, tag in _TAGS.items():
            element.set(count, str(len(list(element.iter(tag)))))
    del root.attrib["skipped"]  # Jenkins's schema has it on a suite alone.
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode") + "\n"


WRITERS = {"text": as_text, "json": as_json, "junit": as_junit}


def _advice(run: Run) -> list[str]:
    """What to change in the handshake or the command, if failures may come from those alone."""
    failures, standard, advice = run.having("failed"), run.standard, []
    if failures and standard.numbers == "exact":
        advice.append('A port that works in doubles must say "numbers":"float64" in its handshake.')
    if close := sum(result.is_close for result in failures):
        advice.append(
            f"{close} of the {len(failures)} failures are right to {standard.advised}. The default "
            "level is correct rounding, which takes more precision than floats have: for a port "
            f"in floats, ask for --digits {standard.advised.digits}."
        )
    return advice


def _by_operation(run: Run) -> Iterator[tuple[str, list[Result]]]:
    groups = groupby(run.results, key=lambda result: result.case.operation.name)
    return ((name, list(results)) for name, results in groups)


def _operation_summary(
    name: str, results: Sequence[Result], run: Run, repeat: Repeat
) -> dict[str, Any]:
    smallest = next(iter(smallest_failures(results)), None)
    return {
        "name": name,
        **{status: sum(result.status == status for result in results) for status in _STATUSES},
        "worst_ulps": _worst(results),
        "smallest_failure": smallest and _failure(smallest, run, repeat),
    }


def _worst(results: Sequence[Result]) -> str | None:
    """The largest error in ulps, rounded up to two places, or from 1000 on to three digits."""
    errors = [result.ulps for result in results if result.ulps is not None]
    if not errors:
        return None
    worst = Real(max(errors))
    digits, places = (None, 2) if worst < 1000 else (3, None)
    return decimal_text(worst.decimal(digits, places=places, rounding="up"))


def _failure(result: Result, run: Run, repeat: Repeat) -> dict[str, Any]:
    case, shrunk = result.case, run.shrunk.get(result.case.id)
    return {
        "id": case.id,
        "flags": list(case.flags),
        "input": case.input,
        "defaults": default_parameters(case.operation, case.input),
        "fault": result.note,
        "repeat": repeat(case),
        "shrunk": shrunk and _failure(shrunk, replace(run, shrunk={}), repeat),
    }


def _failure_lines(failure: dict[str, Any]) -> list[str]:
    flags, shrunk = ", ".join(failure["flags"]) or "(none)", failure["shrunk"]
    lines = [f"Smallest failure: {failure['id']}", f"  flags:  {flags}", *_details(failure)]
    return [*lines, "Shrunk, it still fails:", *_details(shrunk)] if shrunk else lines


def _details(failure: dict[str, Any]) -> list[str]:
    defaults = ", ".join(f"{name} = {value}" for name, value in failure["defaults"].items())
    return [
        f"  input:  {input_text(failure['input'])}",
        *([f"  with:   {defaults}, by default"] if defaults else []),
        f"  fault:  {printable(failure['fault'])}",
        f"  repeat: {printable(failure['repeat'])}",
    ]
