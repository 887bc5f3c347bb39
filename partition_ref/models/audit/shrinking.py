"""Shrinks a failing input to a small and simple one that still fails."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from partition_ref.data.columns import Rows, read_columns
from partition_ref.data.labels import Weights, read_outputs, read_weights

_MOST_SHRINKING_TRIALS = 1000

RowList = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Example:
    """A sample in plain Python numbers, with any further points at which to query a model."""

    X: RowList
    y: Sequence[Any]
    sample_weight: Sequence[Any] | None = None
    queries: RowList = ()

    @staticmethod
    def of(X: Rows, y: Any, sample_weight: Weights = None, queries: Rows = None) -> Example:
        columns = read_columns(X, missing=True)
        outputs = read_outputs(y, len(columns))
        responses = list(map(list, zip(*outputs, strict=True))) if outputs[1:] else outputs[0]
        weights = None if sample_weight is None else read_weights(sample_weight, len(columns))
        shape = columns.names, len(columns.columns)
        return Example(
            _table(columns),
            responses,
            weights and list(map(simplest, weights)),
            () if queries is None else _table(read_columns(queries, missing=True).select(*shape)),
        )

    def fitted(self, fit: Callable[..., Any]) -> Any:
        """Call `fit` on fresh lists, and pass `sample_weight` only if there is one."""
        X, y = [list(row) for row in self.X], list(self.y)
        if self.sample_weight is None:
            return fit(X, y)
        return fit(X, y, sample_weight=list(self.sample_weight))

    def with_rows(self, rows: Sequence[int]) -> Example:
        X, y, weights = self.X, self.y, self.sample_weight
        kept = weights and [weights[i] for i in rows]
        return Example([X[i] for i in rows], [y[i] for i in rows], kept, self.queries)

    def with_values(self, change: Callable[[int, Any], Any]) -> Example:
        """Each value that is not missing replaced by `change(axis, value)`."""
        return self._each_row(
            lambda row: [change(i, x) if x == x else x for i, x in enumerate(row)]
        )

    def with_columns(self, axes: Sequence[int]) -> Example:
        return self._each_row(lambda row: [row[axis] for axis in axes])

    def with_queries(self, kept: Sequence[int]) -> Example:
        return replace(self, queries=[self.queries[i] for i in kept])

    def levels(self) -> list[list[Any]]:
        """Each column's distinct values, in increasing order."""
        return [
            sorted({x for x in column if x == x})
            for column in zip(*self.X, *self.queries, strict=True)
        ]

    def ranked(self) -> Example:
        ranks = [{x: rank for rank, x in enumerate(level)} for level in self.levels()]
        return self.with_values(lambda axis, x: ranks[axis][x])

    def source(self, suffix: str = "") -> str:
        """Assignments that can be pasted into a test."""
        parts = {name: value for name, value in vars(self).items() if value}
        text = "\n".join(f"{name}{suffix} = {value!r}" for name, value in parts.items())
        has_gaps = any(x != x for row in (*self.X, *self.queries) for x in row)
        imports = "from fractions import Fraction\n" * ("Fraction(" in text)
        return imports + "from math import nan\n" * has_gaps + text

    def _each_row(self, change: Callable[[Sequence[Any]], Sequence[Any]]) -> Example:
        return replace(self, X=list(map(change, self.X)), queries=list(map(change, self.queries)))


def simplest(value: Fraction) -> int | float | Fraction:
    """The same number as an int, or else as a float if it is one."""
    if value.denominator == 1:
        return value.numerator
    return float(value) if abs(value) < 2**53 and float(value) == value else value


def shrunk(case: Example, fails: Callable[[Example], object]) -> Example:
    """Drop rows, queries and columns, then shorten numbers, until no such step still fails."""
    trials = 0

    def still_fails(trial: Example) -> bool:
        nonlocal trials
        trials += 1
        try:
            return trials <= _MOST_SHRINKING_TRIALS and bool(fails(trial))
        except Exception:  # A library may refuse a smaller sample, such as one with a single class.
            return False

    while trials < _MOST_SHRINKING_TRIALS:
        before = case
        case = _with_runs_dropped(case, lambda c: len(c.X), Example.with_rows, still_fails)
        case = _with_runs_dropped(case, lambda c: len(c.queries), Example.with_queries, still_fails)
        case = _with_runs_dropped(case, lambda c: len(c.X[0]), Example.with_columns, still_fails)
        case = next(filter(still_fails, _simpler_variants(case)), case)
        if case is before:
            break
    return case


def _with_runs_dropped(
    case: Example,
    count: Callable[[Example], int],
    keeping: Callable[[Example, Sequence[int]], Example],
    still_fails: Callable[[Example], bool],
) -> Example:
    """Drop consecutive rows, queries or columns while the case still fails, longest runs first."""
    run = count(case) // 2
    while run:
        start = 0
        while start < count(case):
            kept = [*range(start), *range(start + run, count(case))]
            if kept and still_fails(trial := keeping(case, kept)):
                case = trial
            else:
                start += run
        run //= 2
    return case


def _simpler_variants(case: Example) -> Iterator[Example]:
    def rounded(digits: int) -> Example:
        return case.with_values(lambda _, x: float(f"{x:.{digits}g}") if type(x) is float else x)

    trials = [replace(case, sample_weight=None), case.ranked(), *map(rounded, (1, 2, 3, 4, 6, 9))]
    if isinstance(case.y[0], list):
        trials += [replace(case, y=output) for output in map(list, zip(*case.y, strict=True))]
    elif all(type(y) is float and abs(y) < 2**53 for y in case.y):
        trials.append(replace(case, y=list(map(round, case.y))))
    return (trial for trial in trials if len(trial.source()) < len(case.source()))


def _table(X: Rows) -> RowList:
    """X as lists, with NaN for a missing value. Floats stay floats, as the library got them."""
    columns = (
        [
            math.nan if x is None else x if isinstance(x, (int, float)) else Fraction(x)
            for x in column.values
        ]
        for column in X.columns
    )
    return [list(row) for row in zip(*columns, strict=True)]
