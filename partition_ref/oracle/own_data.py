"""Check a port's splits and trees on a user's own sample, and shrink what fails."""

import math
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, TypeAlias

from partition_ref.data.columns import Columns, read_columns
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import rational
from partition_ref.exact.planning import Progress
from partition_ref.gordon_olshen.rules.catalogue import named_rule
from partition_ref.limits import MAX_CHECKED_VALUES
from partition_ref.models.audit.shrinking import Example
from partition_ref.oracle.arguments import input_json
from partition_ref.oracle.cases import Case
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.operation import Operation
from partition_ref.oracle.run import Run
from partition_ref.oracle.shrinking import SHRINKING_SECONDS, shrunk

_Spelled: TypeAlias = Callable[[Any], str | None]
"""Gives the JSON of a value as the port holds it."""

_TWO_CLASS_SPLITS = ("split_kolmogorov_smirnov", "split_stoller", "split_aid")
_NODES = 30
_QUERIES = 50
_UNEQUAL_COSTS = {"prior_f": Fraction(3, 8), "losses": [Fraction(3), Fraction(1)]}


@dataclass(frozen=True)
class OwnSample:
    """Points, with what each kind of operation takes for y. Classes are numbered, not named."""

    X: Columns
    classes: Sequence[int]
    f_classes: Collection[int]
    responses: Sequence[Fraction]
    weights: Sequence[Fraction] | None

    def example(self, op: Operation, rows: Sequence[Sequence[Any]]) -> Example:
        """The sample as this operation takes it: only the complete rows, unless it allows NaN."""
        example = Example(rows, self._y(op), self.weights if "weights?" in op.inputs else None)
        if op.inputs["points"] != "rows_with_nulls":
            example = example.with_rows([i for i, x in enumerate(rows) if math.nan not in x])
        return _with_queries(example) if op.output == "tree" else example

    def _y(self, op: Operation) -> Sequence[Any]:
        y: Sequence[Any] = [f"c{i}" for i in self.classes]
        if op.output == "tree" or op.name in _TWO_CLASS_SPLITS:
            y = ["F" if i in self.f_classes else "G" for i in self.classes]
        elif "responses" in op.inputs:
            shift = min(Fraction(0), *self.responses) if "poisson" in op.name else 0
            y = [x - shift for x in self.responses]
        return list(zip(y, reversed(y), strict=True)) if op.name.endswith("_outputs") else y


def _with_queries(example: Example) -> Example:
    return replace(example, queries=example.X[:: 1 + len(example.X) // _QUERIES])


@dataclass(frozen=True)
class _Subsample:
    """A part of the sample. If it `is_skewed`, its costs are unequal and its tree is deeper."""

    op: Operation
    example: Example
    origin: str
    is_skewed: bool = False

    def case(self, spelled: _Spelled) -> Case:
        X, y, weights = self.example.X, self.example.y, self.example.sample_weight

        def numbers(x: Any) -> Any:
            return list(map(numbers, x)) if isinstance(x, (list, tuple)) else spelled(x)

        given: dict[str, Any] = {"points": numbers(X)}
        given |= (
            {"responses": numbers(y)}
            if "responses" in self.op.inputs
            else {"labels": input_json(y)}
        )
        if weights:
            given["weights"] = numbers(weights)
        if self.is_skewed and "prior_f?" in self.op.inputs:
            given |= input_json(_UNEQUAL_COSTS)
        if self.op.output == "tree":
            given["parameters"] = input_json(self._parameters())
            given["queries"] = numbers(self.example.queries)
        return Case(self.op, given)

    def _parameters(self) -> dict[str, Any]:
        """The rule's defaults, with p and v moved to fractions that floats hold."""
        rule = named_rule(self.op.name.removeprefix("tree_"), {})
        k, p, m, v = rule.parameters(len(self.example.X), len(self.example.X[0]))
        k = max(2, k // 4) if self.is_skewed else k
        chosen = {"k": k, "p": 1 - _power_of_two_below(1 - p), "m": m, "v": _power_of_two_below(v)}
        return {name: x for name, x in chosen.items() if name in rule.settings}


def _power_of_two_below(x: Fraction) -> Fraction:
    return Fraction(1, 2 ** int(1 / x).bit_length())


def check_sample(
    examiner: Examiner, sample: OwnSample, patterns: Sequence[str], progress: Progress | None = None
) -> Run:
    """Put the sample and parts of it to each split and tree operation that the port has."""
    if len(sample.X) * len(sample.X.columns) > MAX_CHECKED_VALUES:
        raise InputError(
            f"there are over {MAX_CHECKED_VALUES:,} values: take fewer rows, or `drop` columns",
            "past-limit",
        )
    # For an exact port the values stay decimals, which are much quicker to look up than fractions.
    width = None if examiner.standard.numbers == "exact" else examiner.standard.numbers
    columns = read_columns(sample.X, width, missing=True).columns
    rows = list(
        zip(*([math.nan if x is None else x for x in c.values] for c in columns), strict=True)
    )
    asked, results = examiner.operations(patterns, ("split", "tree")), []
    spelled = cache(lambda x: input_json(examiner.held(Fraction(x))) if x == x else None)
    for done, op in enumerate(asked, 1):
        whole = _Subsample(op, sample.example(op, rows), "all columns")
        if not whole.example.X:
            continue
        failures = []
        for subsample, case in _subsamples(whole, sample.X.names or (), spelled, examiner):
            results.append(examiner.result(case))
            if results[-1].status == "failed":
                failures.append((case.size, len(results) - 1, subsample))
        if failures:
            _, index, subsample = min(failures)
            small = shrunk(examiner, results[index], SHRINKING_SECONDS)
            origin = f"shrunk from {len(subsample.example.X):,} rows of {subsample.origin}"
            results[index] = small._replace(note=f"{small.note}; {origin}")
        if progress:
            progress(done, len(asked))
    return examiner.run_of(results, asked)


def _subsamples(
    whole: _Subsample, names: Sequence[str], spelled: _Spelled, examiner: Examiner
) -> Iterator[tuple[_Subsample, Case]]:
    """The whole sample, each column alone, and the nodes below the best cut, each with its case.

    The best cut of the whole sample alone would test little.
    """
    alone = (
        replace(whole, example=whole.example.with_columns([axis]), origin=f"column {shown(name)}")
        for axis, name in enumerate(names)
    )
    seen = set()
    for part in (whole, replace(whole, is_skewed=True), *alone):
        for subsample, case in _blocks(part, spelled, examiner.longest_input):
            if case.id in seen:
                continue
            seen.add(case.id)
            if case.answer.error == "tied-rank":
                subsample = replace(subsample, example=_untied(subsample.example))
                case = subsample.case(spelled)
            if not case.answer.error:
                yield subsample, case
                if part is whole and whole.op.output == "split":
                    yield from islice(_nodes_below(subsample, case, spelled), _NODES)


def _blocks(
    subsample: _Subsample, spelled: _Spelled, longest: int
) -> Iterator[tuple[_Subsample, Case]]:
    """Divide a sample that is too long for one line of the protocol into stratified blocks."""
    case, size = subsample.case(spelled), len(subsample.example.X)
    count = 1 + case.size // longest
    if count == 1:
        yield subsample, case
    elif count > size:
        raise InputError("one row is too long for a line of the protocol: `drop` some columns")
    else:
        by_y = sorted(range(size), key=subsample.example.y.__getitem__)
        for first in range(count):
            block = subsample.example.with_rows(sorted(by_y[first::count]))
            block = replace(block, queries=block.queries[first::count])
            yield from _blocks(replace(subsample, example=block), spelled, longest)


def _untied(example: Example) -> Example:
    """Replace values by ranks, breaking ties by row, for the rules that refuse ties."""
    orders = (sorted(range(len(xs)), key=xs.__getitem__) for xs in zip(*example.X, strict=True))
    ranks = (sorted(range(len(order)), key=order.__getitem__) for order in orders)
    return _with_queries(replace(example, X=list(zip(*ranks, strict=True))))


def _nodes_below(
    root: _Subsample, case: Case, spelled: _Spelled
) -> Iterator[tuple[_Subsample, Case]]:
    """The samples on either side of each best cut, level by level, until they are pure."""
    waiting = deque([(root.example, case)])
    while waiting:
        example, case = waiting.popleft()
        if case.answer.error or not (cut := case.answer.outputs[0]):
            continue
        is_left = [
            cut.get("missing") == "left" if x is None else rational(x) <= cut["last_left"].value
            for x in (row[cut["axis"]] for row in case.input["points"])
        ]
        for side in (True, False):
            rows = [i for i, found in enumerate(is_left) if found == side]
            if len({example.y[i] for i in rows}) > 1:
                node = replace(root, example=example.with_rows(rows))
                waiting.append((node.example, below := node.case(spelled)))
                yield node, below
