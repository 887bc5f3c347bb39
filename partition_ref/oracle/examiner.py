"""A running port that is asked one case at a time, for searches that learn from each answer."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from typing import Any

from partition_ref.data.columns import Column
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.oracle.arguments import input_json
from partition_ref.oracle.cases import Case, matching_operations
from partition_ref.oracle.judge import Standard
from partition_ref.oracle.operation import Operation
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.ports import PortError, ProcessPort
from partition_ref.oracle.run import Result, Run, greet, judged, reason_to_skip


class Examiner(ExitStack):
    """Judges each case as `check` does. A port that hangs or exits fails, and is restarted."""

    def __init__(self, start: Callable[[], ProcessPort], standard: Standard):
        super().__init__()
        self._start, self.standard = start, standard
        self.last_reply: Mapping[str, Any] = {}  # Empty if the port gave none.

    def __enter__(self) -> "Examiner":
        self._restart()
        return self

    @property
    def longest_input(self) -> int:
        """The most bytes that an input may take, leaving room for the rest of the request."""
        return self.handshake.longest_request - 1000

    def held(self, value: Fraction) -> Fraction:
        """The nearest number that the port can hold."""
        numbers = self.standard.numbers
        try:
            return Column([value]).read_as(numbers, "").fractions()[0]
        except InputError:
            raise InputError(f"{shown(value)} is too large for a {numbers} port") from None

    def operations(self, patterns: Sequence[str], outputs: Collection[str] = ()) -> list[Operation]:
        """The port's operations that match the patterns, and have one of the `outputs` if given."""
        names = [x for x in matching_operations(patterns) if x in self.handshake.operations]
        return [OPERATIONS[x] for x in names if not outputs or OPERATIONS[x].output in outputs]

    def result(self, case: Case) -> Result:
        self.last_reply = {}
        if reason := reason_to_skip(case, self.handshake):
            return Result(case, "skipped", reason)
        try:
            self.last_reply = self._port.reply(case)
        except PortError as error:
            self._restart()
            return Result(case, "failed", " ".join(str(error).split()))
        result = judged(self.standard, case, self.last_reply)
        if result.status == "failed" and self._is_near_tie(case):
            return Result(case, "skipped", "the level cannot tell the port's cut from the best")
        return result

    def run_of(self, results: Sequence[Result], asked: Sequence[Operation]) -> Run:
        """The results as a run, which fails unless each operation was put to the test."""
        tested = {result.case.operation.name for result in results if result.status != "skipped"}
        problems = [f"no case of {op.name} was run" for op in asked if op.name not in tested]
        if not asked:
            problems.append("no case was run: the port has none of the operations that apply")
        order = list(OPERATIONS)
        ordered = sorted(results, key=lambda result: order.index(result.case.operation.name))
        return Run(self.standard, ordered, problems)

    def _restart(self) -> None:
        self.close()
        with ExitStack() as started:
            self._port = started.enter_context(self._start())
            self.handshake, self.standard = greet(self._port, self.standard)
            self.push(started.pop_all())

    def _is_near_tie(self, case: Case) -> bool:
        """Whether the port chose a worse cut whose score the level cannot tell from the best.

        Measured data have such near-ties, and a port that works in floats is not at fault for them.
        """
        if self.standard.numbers == "exact" or case.operation.output != "split":
            return False
        cut, best = self.last_reply.get("output"), case.answer.outputs[0]
        if not (best and isinstance(cut, dict) and type(axis := cut.get("axis")) is int):
            return False
        try:
            low, high = (self.held(rational(cut.get(end))) for end in ("last_left", "first_right"))
            column = [x and rational(x) for x in (row[axis] for row in case.input["points"])]
        except (InputError, IndexError):
            return False
        if axis < 0 or not {low, high} <= set(column):
            return False
        # Clamping the column to the two values beside the port's cut leaves only that cut, with its
        # score unchanged.
        side = low if cut.get("missing") == "left" else high
        pressed = input_json([[side if x is None else min(max(x, low), high)] for x in column])
        own = replace(case, input={**case.input, "points": pressed}).answer.outputs[0]
        if not own or not _differ(own["score"], best["score"]):
            return False
        rights = ({**own, "axis": axis}, {"score": best["score"]})
        return not any(self.standard.compare(cut, right).fault for right in rights)


def _differ(first: Fraction | Real, second: Fraction | Real) -> bool:
    """Whether two numbers differ within 100 digits. Exact equality of reals cannot be decided."""
    (a, b), (c, d) = (Real.of(x).enclosure(100) for x in (first, second))
    return b < c or d < a
