"""One run of a port over some cases."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.errors import shown
from partition_ref.oracle.operations.answer import ENCLOSURE_DIGITS
from partition_ref.oracle.registry import OPERATIONS
from partition_ref.oracle.runner.judge import Judgement, Standard
from partition_ref.oracle.runner.port import Port, PortError
from partition_ref.oracle.runner.protocol import Support
from partition_ref.oracle.vectors.case import Case
from partition_ref.oracle.vectors.choice import cases, cases_of, matching_operations, operation_of
from partition_ref.progress import Progress

Status: TypeAlias = Literal["passed", "failed", "known", "skipped"]


@dataclass(frozen=True)
class Selection:
    """The arguments of `cases`."""

    operations: Sequence[str] = ()
    flags: Collection[str] = ()
    ids: Collection[str] = ()
    seed: int | None = None
    count: int | None = None

    def cases(self, supported: Collection[str]) -> list[Case]:
        """Only the operations that a port has are worth drawing, unless others were asked for."""
        names = matching_operations(self.operations)
        if not self.operations and not self.ids:
            names = [name for name in names if name in supported]
        if not names:
            return []
        return cases(names, flags=self.flags, ids=self.ids, seed=self.seed, count=self.count)

    def stale(self, ids: Collection[str]) -> list[str]:
        """Those ids that no case has, selected or not."""
        names = {operation_of(case_id) for case_id in ids} & set(OPERATIONS)
        known = {case.id for name in names for case in cases_of(name, self.seed, self.count)}
        return sorted(set(ids) - known)


class Result(NamedTuple):
    case: Case
    status: Status
    note: str | None = None
    ulps: Fraction | None = None


@dataclass
class Run:
    """`problems` fail the run as a whole: a crash, a stale id, an unexpected pass, no cases."""

    standard: Standard
    results: list[Result] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def having(self, status: Status) -> list[Result]:
        return [result for result in self.results if result.status == status]

    @property
    def ok(self) -> bool:
        return not self.problems and not self.having("failed")


def check(
    port: Port,
    selection: Selection,
    standard: Standard,
    known_failures: Collection[str] = (),
    progress: Progress | None = None,
) -> Run:
    """Put each selected case that the port supports to it, and judge its reply."""
    run = Run(standard)
    run.problems += (
        f"no case has the known failure's id {shown(x)}" for x in selection.stale(known_failures)
    )
    try:
        support = port.handshake(max(ENCLOSURE_DIGITS, (standard.level.digits or 0) + 2))
    except PortError as error:
        run.problems.append(f"the run stopped at the handshake: {error}")
        return run
    run.standard = replace(standard, in_doubles=support.in_doubles)
    chosen = selection.cases(support.operations)
    for position, case in enumerate(chosen):
        try:
            run.results.append(_result(port, case, support, run, case.id in known_failures))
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


def _result(port: Port, case: Case, support: Support, run: Run, is_known: bool) -> Result:
    if case.operation.name not in support.operations:
        return Result(case, "skipped", "the port lacks the operation")
    if support.in_doubles and not case.doubles:
        return Result(case, "skipped", "the port works in doubles, and an input is not exactly one")
    # Without its errors, an operation that only checks legality could not fail.
    if case.answer.error and not support.checks_input and case.operation.output != "legal":
        return Result(case, "skipped", "the port does not check its input")
    reply = port.reply(case)
    fault, ulps = (
        Judgement("there is no answer") if reply is None else run.standard.judge(case, reply)
    )
    if fault:
        return Result(case, "known" if is_known else "failed", fault, ulps)
    if is_known:
        run.problems.append(f"{case.id} passes, but is listed as a known failure")
    return Result(case, "passed", None, ulps)
