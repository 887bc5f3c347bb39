"""Shrinks a case that a port fails to a small and plain one that it fails in the same way."""

import time
from contextlib import suppress

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.real import Real
from partition_ref.oracle.cases import Case
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.nearby import is_fair, plainest
from partition_ref.oracle.operations import DUE_ERRORS
from partition_ref.oracle.operations.shapes import needs_no_search
from partition_ref.oracle.operations.trees import default_parameters
from partition_ref.oracle.ports import PortError
from partition_ref.oracle.run import Result, Run, smallest_failures
from partition_ref.oracle.smaller import Entries, entries_of, simpler

SHRINKING_SECONDS = 20
_PLAINER_TRIALS = 300
_LONGEST_LEFT_ALONE = 200


def shrink_failures(examiner: Examiner, run: Run) -> None:
    """Add to a run the shrunk form of each operation's smallest failure, unless that is short."""
    long = [x for x in smallest_failures(run.results) if x.case.size > _LONGEST_LEFT_ALONE]
    if not long:
        return
    deadline = time.monotonic() + SHRINKING_SECONDS
    with suppress(PortError), examiner:
        for done, (case, *_) in enumerate(long):
            seconds = (deadline - time.monotonic()) / (len(long) - done)
            # A port whose fault depends on its earlier requests may now pass.
            if seconds > 0 and (failure := examiner.result(case)).status == "failed":
                result = shrunk(examiner, failure, seconds)
                if result is not failure:
                    run.shrunk[case.id] = result


def shrunk(examiner: Examiner, failure: Result, seconds: float) -> Result:
    """Drop rows, axes, atoms and subsides, and then simplify numbers, until the time is up."""
    deadline, kind, best = time.monotonic() + seconds, _failure_kind(failure), failure
    op = failure.case.operation

    def fails(case: Case) -> bool:
        nonlocal best
        if time.monotonic() > deadline or not _can_be_asked(case, examiner):
            return False
        result = examiner.result(case)
        best = result if _failure_kind(result) == kind else best
        return best is result

    def drop_runs(entries: Entries) -> None:
        run = (entries.size(best.case.input) + 1) // 2
        while run:
            start = 0
            while start < (size := entries.size(best.case.input)) and time.monotonic() < deadline:
                kept = [*range(start), *range(start + run, size)]
                if not (kept and fails(Case(op, entries.keeping(best.case.input, kept)))):
                    start += run
            run //= 2

    before = None
    while best is not before and time.monotonic() < deadline:
        before = best
        if any(fails(Case(op, given)) for given in simpler(best.case.input)):
            continue  # These steps are few, so they all come before the many drops.
        for entries in entries_of(best.case.input):
            drop_runs(entries)
    with suppress(InputError):  # The input holds a NaN.
        plainest(best.case, fails, examiner.held, _PLAINER_TRIALS)
    return _with_wrong_default(examiner, best)


def _can_be_asked(case: Case, examiner: Examiner) -> bool:
    """Whether docs/porting.md lets a port be sent this input."""
    with suppress(WorkLimitError):
        if case.answer.error:
            return case.answer.error in DUE_ERRORS.get(case.operation.name, ())
        is_promised = case.operation.name != "quantile_cut" or needs_no_search(case.input)
        return is_promised and is_fair(case, examiner.held)
    return False


def _failure_kind(result: Result) -> object:
    """What shrinking must preserve, lest a wrong cut or a crash become a mere rounding error."""
    note, answer = result.note or "", result.case.answer
    is_zero = note.startswith("output.score ") and Real.of(answer.outputs[0]["score"]).exact == 0
    is_in_number = result.ulps is not None and note.endswith(("digits)", "ulps)", "rounded)"))
    size = (is_zero, (result.ulps or 0) > 2**16) if is_in_number else None
    return result.status, note.startswith("the port"), answer.error, size


def _with_wrong_default(examiner: Examiner, failure: Result) -> Result:
    """Name a parameter that the port gets wrong only when it is left to its default."""
    case = failure.case
    for name, value in default_parameters(case.operation, case.input).items():
        parameters = {**case.input.get("parameters", {}), name: value}
        spelled = Case(case.operation, {**case.input, "parameters": parameters})
        if examiner.result(spelled).status == "passed":
            advice = f"it passes if {name} = {value} is given, so its default {name} is wrong"
            return failure._replace(note=f"{failure.note}; {advice}")
    return failure
