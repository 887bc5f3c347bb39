"""One run of a port over some cases."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from partition_ref.errors import shown
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.planning import Progress
from partition_ref.limits import MAX_PROTOCOL_LINE_BYTES
from partition_ref.oracle.cases import Case, cases, cases_of, matching_operations, operation_of
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.operation import ENCLOSURE_DIGITS
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.ports import AnswerFile, PortError, ProcessPort
from partition_ref.oracle.protocol import Handshake

_REQUEST_FRAME_BYTES = 200  # More than a request's id, operation and keys take.

Status: TypeAlias = Literal["passed", "failed", "known", "skipped"]


@dataclass(frozen=True)
class Selection:
    """The arguments of `cases`."""

    operations: Sequence[str] = ()
    flags: Collection[str] = ()
    ids: Collection[str] = ()
    seed: int | None = None
    count: int | None = None
    edition: int | None = None

    def cases(self, supported: Collection[str]) -> list[Case]:
        """The selected cases: of `supported` operations only, unless others or ids are named."""
        names = matching_operations(self.operations)
        if not self.operations and not self.ids:
            names = [name for name in names if name in supported]
        return cases(**vars(replace(self, operations=names))) if names else []

    def find(self, ids: Collection[str]) -> dict[str, Case]:
        """The cases with these ids, whether selected or not. An unknown id is left out."""
        names = {operation_of(case_id) for case_id in ids} & set(OPERATIONS)
        found = (case for name in names for case in cases_of(name, self.seed, self.count))
        return {case.id: case for case in found if case.id in ids}


class Result(NamedTuple):
    case: Case
    status: Status
    note: str | None = None
    ulps: Fraction | None = None
    is_close: bool = False
    """Whether a reply that is not correctly rounded would pass at the advised level."""


def judged(standard: Standard, case: Case, reply: Mapping[str, Any] | None) -> Result:
    fault, ulps = standard.judge(case, reply)
    if not fault:
        return Result(case, "passed", None, ulps)
    kinder = replace(standard, level=standard.advised)
    is_close = standard.level == Level() and bool(ulps) and not kinder.judge(case, reply).fault
    return Result(case, "failed", fault, ulps, is_close)


def smallest_failures(results: Sequence[Result]) -> list[Result]:
    """For each operation that has a failure, the one with the shortest input."""
    smallest: dict[str, Result] = {}
    for result in sorted((x for x in results if x.status == "failed"), key=lambda x: x.case.size):
        smallest.setdefault(result.case.operation.name, result)
    return list(smallest.values())


@dataclass
class Run:
    """`problems` fail the run as a whole: a crash, a stale id, an unexpected pass, no cases."""

    standard: Standard
    results: list[Result] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    shrunk: dict[str, Result] = field(default_factory=dict)
    """Smaller cases that fail as some of the results do, by the ids of those."""

    def having(self, status: Status) -> list[Result]:
        return [result for result in self.results if result.status == status]

    def record(self, case: Case, reply: Mapping[str, Any] | None, is_known: bool) -> None:
        """Judge a reply and keep the result. `is_known` says that the case is a known failure."""
        result = judged(self.standard, case, reply)
        if is_known and result.status == "passed":
            self.problems.append(f"{case.id} passes, but is listed as a known failure")
        elif is_known:
            result = result._replace(status="known")
        self.results.append(result)

    @property
    def ok(self) -> bool:
        return not self.problems and not self.having("failed")


@collector_paused()
def check(
    port: AnswerFile | ProcessPort,
    selection: Selection,
    standard: Standard,
    known_failures: Collection[str] = (),
    progress: Progress | None = None,
) -> Run:
    """Put each selected case that the port supports to it, and judge its reply."""
    run = Run(standard)
    for stale in sorted(set(known_failures) - selection.find(known_failures).keys()):
        run.problems.append(f"no case has the known failure's id {shown(stale)}")
    newest, has_large = math.inf, True
    if isinstance(port, AnswerFile):
        # A file can hold no answer to a case that was published after it was made.
        answered = selection.find(port.replies)
        newest = max((case.edition for case in answered.values()), default=1)
        has_large = any("large" in case.input_flags for case in answered.values())
        if strange := sorted(port.replies.keys() - answered.keys()):
            run.problems.append(f"no case has the answered ids {shown(strange)}")
    try:
        handshake, run.standard = greet(port, standard)
    except PortError as error:
        run.problems.append(str(error))
        return run
    chosen = selection.cases(handshake.operations)
    for position, case in enumerate(chosen):
        try:
            if reason := reason_to_skip(case, handshake, newest, has_large):
                run.results.append(Result(case, "skipped", reason))
            else:
                run.record(case, port.reply(case), case.id in known_failures)
        except PortError as error:
            run.results.append(Result(case, "failed", "the run stopped here"))
            run.results += (Result(x, "skipped", "the run stopped") for x in chosen[position + 1 :])
            run.problems.append(f"the run stopped at {case.id}: {error}")
            break
        if progress:
            progress(position + 1, len(chosen))
    if len(run.having("skipped")) == len(run.results):
        run.problems.append("no case was run: the port supports none of those selected")
    return run


def greet(port: AnswerFile | ProcessPort, standard: Standard) -> tuple[Handshake, Standard]:
    """The port's handshake, and the standard adapted to the numbers that the port works in."""
    try:
        handshake = port.handshake(max(ENCLOSURE_DIGITS, (standard.level.digits or 0) + 2))
    except PortError as error:
        raise PortError(f"the run stopped at the handshake: {error}") from None
    return handshake, replace(standard, numbers=handshake.numbers)


def reason_to_skip(
    case: Case, handshake: Handshake, newest_edition: float = math.inf, has_large: bool = True
) -> str | None:
    if case.operation.name not in handshake.operations:
        return "the port lacks the operation"
    if case.edition > newest_edition:
        return "the file answers an older edition of the vectors"
    if "large" in case.input_flags and not has_large:
        return "the file answers none of the large cases"
    if case.size + _REQUEST_FRAME_BYTES > MAX_PROTOCOL_LINE_BYTES and not handshake.long_lines:
        return 'the request is over 1 MB, and the handshake lacks "long_lines":true'
    if handshake.numbers == "float32" and not case.singles:
        return "the port works in singles, which cannot hold the input or settle the answer"
    if handshake.numbers != "exact" and not case.doubles:
        return "the port works in doubles, which cannot hold the input or settle the answer"
    # An operation that only checks legality is never skipped: its errors are all that it tests.
    if case.answer.error and not handshake.checks_input and case.operation.output != "legal":
        return "the port does not check its input"
    return None
