"""A search for the input at which a port's error is worst."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import cycle

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.draws import Draws
from partition_ref.exact.planning import Progress
from partition_ref.limits import MAX_HUNTED_CASES
from partition_ref.oracle.cases import Case, cases_of
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.nearby import changed, is_fair, numbers_of, plainer_numbers
from partition_ref.oracle.operation import Operation
from partition_ref.oracle.run import Result, Run

_LEADERS = 6
_FRESH_AT_ONCE = 8
_CHANGES_PER_FRESH_CASE = 3


def hunt(
    examiner: Examiner,
    patterns: Sequence[str],
    seconds: float,
    seed: int = 0,
    progress: Progress | None = None,
) -> Run:
    """Search each operation in turn, until the time is up. Each first gets an opening case.

    The clock decides only when to stop, so with the same seed a longer hunt extends a shorter one.
    """
    asked, start = examiner.operations(patterns), time.monotonic()
    searches = [_ErrorSearch(examiner, op, seed) for op in asked]
    results = [result for search in searches for result in search.opening()]
    for search in cycle(searches):
        if (spent := time.monotonic() - start) >= seconds or len(results) >= MAX_HUNTED_CASES:
            break
        results += search.step()
        if progress:
            progress(int(spent), int(seconds))
    return examiner.run_of(results, asked)


def worst_results(run: Run) -> list[Result]:
    """For each operation with a measured error, the result with the largest."""
    measured = sorted((x for x in run.results if x.ulps is not None), key=_error)
    worst = {result.case.operation.name: result for result in measured}
    return [result for result in run.results if worst.get(result.case.operation.name) is result]


def _error(result: Result) -> Fraction:
    return result.ulps or Fraction(0)


class _ErrorSearch:
    """The search in one operation: fresh cases, alternating with changes to the worst so far."""

    def __init__(self, examiner: Examiner, op: Operation, seed: int) -> None:
        self._examiner, self._op = examiner, op
        self._draws = Draws(seed, f"hunt {op.name}")
        self._seen: set[str] = set()
        self._values: dict[str, list[Fraction]] = defaultdict(list)
        self._leaders: list[Result] = []
        self._smallest_failure: Case | None = None
        self._cases = self._proposals()

    def opening(self) -> Iterator[Result]:
        """Try fresh cases until one has been judged, or too many were unfair or skipped."""
        for _ in range(8 * _FRESH_AT_ONCE):
            if not self._leaders:
                yield from self.step()

    def step(self) -> list[Result]:
        """The result of the next case, or nothing if it was asked before or is not `is_fair`."""
        case = next(self._cases)
        if case.id in self._seen:
            return []
        self._seen.add(case.id)
        try:
            if not is_fair(case, self._examiner.held):
                return []
            result = self._examiner.result(case)
        except WorkLimitError:
            return []
        if result.status == "failed":
            failures = filter(None, (self._smallest_failure, case))
            self._smallest_failure = min(failures, key=lambda x: x.size)
        if result.status != "skipped":
            self._leaders = sorted([result, *self._leaders], key=_error, reverse=True)[:_LEADERS]
        return [result]

    def _proposals(self) -> Iterator[Case]:
        while True:
            for case in cases_of(self._op.name, self._draws.bits(63), _FRESH_AT_ONCE):
                yield case
                # Any other kind of answer may depend on an exact tie, which a change would turn
                # into an unfair near-tie.
                if self._op.output in ("real", "split") and self._leaders:
                    yield from self._changes(case)

    def _changes(self, fresh: Case) -> Iterator[Case]:
        draws = self._draws
        with suppress(InputError):  # The input holds a NaN, or a number too large for the port.
            for (key, *_), x in numbers_of(fresh).items():
                if x and x not in self._values[key]:
                    self._values[key].append(x)
            for _ in range(_CHANGES_PER_FRESH_CASE):
                leader = draws.choice(self._leaders).case
                place, x = draws.choice(list(numbers_of(leader).items()))
                yield changed(leader, place, self._examiner.held(self._moved(x, place[0])))
            if failure := self._smallest_failure:
                place, x = draws.choice(list(numbers_of(failure).items()))
                yield changed(failure, place, draws.choice(plainer_numbers(x) or [x]))

    def _moved(self, x: Fraction, key: str) -> Fraction:
        """A random change of x, within the range of the fresh cases to keep the oracle quick."""
        draws, others = self._draws, self._values[key] or [x]
        reach = Fraction(1, 2 ** draws.choice([1, 2, 3, 4, 5, 7, 12, 30]))
        nudged = x * (1 + reach * Fraction(draws.between(-1024, 1024), 1024))
        if all(other.denominator == 1 for other in others):
            nudged = Fraction(round(nudged))
        scaled = x * Fraction(2) ** draws.choice([-2, -1, 1, 2])
        moved = draws.choice([nudged, nudged, nudged, scaled, draws.choice(others)])
        return moved if min(map(abs, others)) <= abs(moved) <= max(map(abs, others)) else x
