"""The golden vectors as objects: what one case holds, and which cases there are."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, repeat, zip_longest
from typing import Any

from partition_ref.data.json_text import json_line
from partition_ref.errors import InputError, shown
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import integer
from partition_ref.exact.real import Real
from partition_ref.limits import MAX_FRESH_CASES
from partition_ref.oracle import prepared
from partition_ref.oracle.arguments import arguments_of, input_json
from partition_ref.oracle.floats import DOUBLE, SINGLE
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation
from partition_ref.oracle.operations import OPERATIONS, operation
from partition_ref.oracle.stress import store

VECTOR_VERSION = 1
LARGE_BYTES = 100_000
_DRAFTS_PER_CASE = 4
_LONGEST_SHOWN_INPUT = 5000

FLAGS = {
    "atom": "several points, or some mass, at one value",
    "close-values": "values that single precision or a tolerance would merge",
    "deep": "a tree of over 64 levels",
    "defaults": "the rule's default parameters",
    "empty-leaf": "a leaf with no training points",
    "equal-widths": "a cut that meets (3.04) only because its daughters are equally wide",
    "extreme": "numbers far from 1, or far apart in size",
    "far-tail": "a real below 10⁻⁶",
    "flat": "a box with aᵢ = bᵢ",
    "float32": "inputs that a `float32` port gets (marked from edition 3 on)",
    "global-width": "a cut that only (3.04) justifies, by the whole sample's marginal",
    "hard-to-round": "a real within 1/256 of a unit of halfway between two doubles",
    "illegal": "input that must get an error",
    "infinite": "an infinite end or size",
    "large": "an input of over 100 kB",
    "large-n": "a size of 1,000 or more",
    "large-p": "a dimension of 100 or more",
    "many-classes": "over 16 classes or populations",
    "missing": "missing coordinates",
    "near-half": "a distance below 0.01",
    "near-tie": "scores, masses or votes that are made to differ by very little",
    "on-face": "a point or a piece exactly on a face",
    "one-condition": "just one condition of (2.05) fails",
    "subside": "a box with subsides",
    "tie": "equal scores, masses, widths or votes",
    "unequal-costs": "priors or losses that differ",
    "unequal-sizes": "training sizes that differ",
    "weights": "sample weights, some of them 0",
}


@dataclass(frozen=True)
class Case:
    """An input in its JSON form. Its answer is worked out when it is first needed."""

    operation: Operation
    input: Input
    input_flags: frozenset[str] = frozenset()
    edition: int = 1
    _solved: prepared.Solved | None = field(default=None, init=False, compare=False)

    @staticmethod
    def of(operation: Operation, draft: Draft, edition: int) -> "Case":
        flags = frozenset(flag for flag, applies in draft.flags.items() if applies)
        return Case(operation, input_json(draft.input), flags, edition)

    @staticmethod
    def of_solved(operation: Operation, solved: prepared.Solved, edition: int) -> "Case":
        case = Case(operation, solved.input, frozenset(solved.flags), edition)
        vars(case).update(_solved=solved, doubles=solved.doubles)
        return case

    @property
    def input_line(self) -> str:
        """The input as one line of JSON."""
        return json_line(self.input)

    @cached_property
    def id(self) -> str:
        return id_for(self.operation.name, self.input_line.encode())

    @property
    def arguments(self) -> dict[str, Any]:
        """The input as Python objects: boxes, measures, and numbers as `Fraction` or `INF`.

        >>> cases(["membership"], flags=["on-face"])[0].arguments
        {'box': Box(...), 'point': [Fraction(...)]}
        """
        return arguments_of(self.operation, self.input)

    @cached_property
    def answer(self) -> Answer:
        if self._solved:
            return self._solved.answer(lambda: self.operation.answer(self.input))
        try:
            return self.operation.answer(self.input)
        except InputError as error:
            return Answer(error=error.code)

    @cached_property
    def flags(self) -> tuple[str, ...]:
        if self.answer.error:
            return tuple(sorted({*self.input_flags, "illegal"}))
        output = self.answer.outputs[0]
        found = _real_flags(output) if isinstance(output, Real) else []
        return tuple(sorted({*self.input_flags, *found}))

    @cached_property
    def doubles(self) -> bool:
        """Whether every number in the input is exactly a double. A rule's default p is not."""
        return "defaults" not in self.input_flags and DOUBLE.holds_all(self.input)

    @cached_property
    def singles(self) -> bool:
        """Whether every input is exactly a float32, and no real answer overflows a float32."""
        reals = (x for x in self.answer.outputs if isinstance(x, Real))
        return self.doubles and SINGLE.holds_all(self.input) and all(map(SINGLE.has_room, reals))

    @cached_property
    def size(self) -> int:
        """The length of the input's JSON, in bytes."""
        return len(self.input_line)

    def line(self) -> dict[str, Any]:
        if self._solved:  # The published ends of an enclosure are those that the solver gives.
            return replace(self).line()
        expected = self.answer.expected_json()  # First, so that the flags reuse its digits.
        return {
            "version": VECTOR_VERSION,
            "id": self.id,
            "op": self.operation.name,
            "clause": self.operation.clause,
            "flags": list(self.flags),
            "doubles": self.doubles,
            "input": self.input,
            "expected": expected,
        }

    def __repr__(self) -> str:
        return f"<Case {self.id}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """An operation holds local functions, so a case is pickled with its name."""
        return _named_case, (self.operation.name, self.input, self.input_flags, self.edition)


def id_for(operation_name: str, input_line: bytes) -> str:
    """The operation's name and a hash of the input, so an id always means the same case."""
    return f"{operation_name}-{hashlib.sha256(input_line).hexdigest()[:12]}"


def _named_case(name: str, given: Input, flags: frozenset[str], edition: int) -> Case:
    return Case(operation(name), given, flags, edition)


class StoredCase(Case):
    """A case whose answer is stored. Its input may be megabytes, so it is rebuilt and not kept."""

    _record: store.Record

    def __init__(self, operation: Operation, record: store.Record) -> None:
        flags = frozenset(record.flags)
        self.__dict__.update(
            operation=operation, input_flags=flags, edition=record.edition, _record=record,
            id=record.id, doubles=record.doubles, singles="float32" in flags, size=record.size,
        )  # fmt: skip

    def __reduce__(self) -> tuple[Any, ...]:
        return _stored_case, (self.operation.name, self._record)

    @property
    def input(self) -> Input:
        if line := prepared.inputs(self.operation.name).get(self.id):
            return dict(json.loads(line))
        return store.draft(self.operation.name, *self._record.recipe).input

    @property
    @collector_paused()
    def input_line(self) -> str:
        name, recipe = self.operation.name, self._record.recipe
        # This draft is not cached, so that it is freed before the collector can search it.
        return prepared.inputs(name).get(self.id) or json_line(store.built(name, *recipe).input)

    @cached_property
    def answer(self) -> Answer:
        return store.answer(self._record, lambda: self.operation.answer(self.input))


def _stored_case(name: str, record: store.Record) -> Case:
    return StoredCase(operation(name), record)


def input_text(given: Input) -> str:
    """An input for a report. A long one is cut short."""
    if len(text := json_line(given)) <= _LONGEST_SHOWN_INPUT:
        return text
    return f"{text[:200]}... ({len(text):,} bytes; `check --format json` has them all)"


def _real_flags(real: Real) -> list[str]:
    size = abs(real.enclosure(25)[0])
    unit = Fraction(math.ulp(float(size)))
    holds = {
        "far-tail": 0 < size < Fraction(1, 10**6),
        "hard-to-round": abs(size / unit % 1 - Fraction(1, 2)) < Fraction(1, 256),
    }
    return [flag for flag in holds if holds[flag]]


def cases(
    operations: Iterable[str] = (),
    *,
    flags: Collection[str] = (),
    ids: Collection[str] = (),
    seed: int | None = None,
    count: int | None = None,
    edition: int | None = None,
) -> list[Case]:
    """The published cases, or with `seed` or `count` (per operation) fresh ones.

    Each of `operations` (names or patterns such as "tree_*"), `flags` and `ids` keeps the cases
    that match any of its entries. `edition` leaves out those that were published after it.

    >>> from partition_ref.testing import cases
    >>> case = cases(["subside"], flags=["one-condition"])[0]
    >>> sorted(case.input), case.answer.outputs
    (['base', 'candidate'], [False])
    """
    flags, ids = as_names(flags), as_names(ids)
    if unknown := set(flags) - set(FLAGS):
        raise InputError(f"there is no flag {shown(min(unknown))}; there are {', '.join(FLAGS)}")
    named = {operation_of(case_id) for case_id in ids}
    chosen = [name for name in matching_operations(operations) if not ids or name in named]
    found = [case for name in chosen for case in cases_of(name, seed, count)]
    if ids and (absent := set(ids) - {case.id for case in found}):
        raise InputError(
            f"there is no case {shown(min(absent))} with this seed and count in these operations"
        )
    newest = math.inf if edition is None else integer(edition, "`edition`", least=1)
    return [
        case
        for case in found
        if case.edition <= newest
        and (not ids or case.id in ids)
        and (not flags or set(flags) & set(case.flags))
    ]


def matching_operations(patterns: Iterable[str]) -> list[str]:
    wanted = as_names(patterns) or ["*"]
    for pattern in wanted:
        if not any(fnmatchcase(name, pattern) for name in OPERATIONS):
            operation(pattern)
    return [name for name in OPERATIONS if any(fnmatchcase(name, pattern) for pattern in wanted)]


def operation_of(case_id: str) -> str:
    return case_id.rpartition("-")[0]


@lru_cache(maxsize=len(OPERATIONS))
def cases_of(name: str, seed: int | None, count: int | None) -> tuple[Case, ...]:
    """The published cases of one operation, oldest first; or with `seed` or `count`, fresh ones."""
    op = operation(name)
    if seed is None and count is None:
        found: dict[str, Case] = {}
        for batch, solved in zip(
            op.batches, chain(prepared.batches(name), repeat([])), strict=False
        ):
            if batch.edition is None:
                continue
            ready = [Case.of_solved(op, x, batch.edition) for x in solved]
            for case in ready or published_batch(op, batch):
                found.setdefault(case.id, case)
        return (*found.values(), *(StoredCase(op, record) for record in store.records(name)))
    batch = op.batches[0]._replace(size=checked_count(count) or op.batches[0].size)
    return tuple(_drawn(op, batch, Draws(seed or 0, f"fresh {name}")))


def published_batch(op: Operation, batch: Batch) -> list[Case]:
    """A batch's cases, drawn as they were when it was published."""
    edition = batch.edition or 1
    stream = f"published {op.name}" + f" {edition}" * (edition > 1)
    by_hand = [Case.of(op, draft, edition) for draft in batch.by_hand]
    return by_hand + _drawn(op, batch, Draws(0, stream))


def checked_count(count: int | None) -> int | None:
    return None if count is None else integer(count, "`count`", 1, MAX_FRESH_CASES)


def _drawn(op: Operation, batch: Batch, draws: Draws) -> list[Case]:
    """Draw more cases than the batch needs, and keep a varied selection.

    The drafts are grouped by flags and outcome, and one is taken from each group in turn.
    """
    kinds: dict[object, list[Case]] = defaultdict(list)
    seen = set()
    for _ in range(_DRAFTS_PER_CASE * batch.size):
        draft = batch.draft(draws)
        case = Case.of(op, draft, batch.edition or 1)
        if case.id not in seen:
            seen.add(case.id)
            kinds[case.input_flags, draft.outcome].append(case)
    return [case for turn in zip_longest(*kinds.values()) for case in turn if case][: batch.size]


def as_names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
