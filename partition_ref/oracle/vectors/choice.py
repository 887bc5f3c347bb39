"""Which cases there are: of many drafts, the few that differ most in what they can catch."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain, islice, zip_longest

from partition_ref.errors import InputError, shown
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import integer
from partition_ref.oracle.operations.operation import Operation
from partition_ref.oracle.registry import OPERATIONS, operation
from partition_ref.oracle.vectors.case import FLAGS, Case

MAX_FRESH_CASES = 10_000

_DRAFTS_PER_CASE = 4


def cases(
    operations: Iterable[str] = (),
    *,
    flags: Collection[str] = (),
    ids: Collection[str] = (),
    seed: int | None = None,
    count: int | None = None,
) -> list[Case]:
    """The published cases, or with `seed` or `count` (per operation) fresh ones.

    Each of `operations` (names or patterns such as "tree_*"), `flags` and `ids` keeps the cases
    that match any of its entries.

    >>> case = cases(["subside"], flags=["one-condition"])[0]
    >>> sorted(case.input), case.answer.outputs
    (['base', 'candidate'], [False])
    """
    flags, ids = _several(flags), _several(ids)
    if unknown := set(flags) - set(FLAGS):
        raise InputError(f"there is no flag {shown(min(unknown))}; there are {', '.join(FLAGS)}")
    named = {operation_of(case_id) for case_id in ids}
    chosen = [name for name in matching_operations(operations) if not ids or name in named]
    found = [case for name in chosen for case in cases_of(name, seed, count)]
    if ids and (absent := set(ids) - {case.id for case in found}):
        raise InputError(
            f"there is no case {shown(min(absent))} with this seed and count in these operations"
        )
    return [
        case
        for case in found
        if (not ids or case.id in ids) and (not flags or set(flags) & set(case.flags))
    ]


def matching_operations(patterns: Iterable[str]) -> list[str]:
    wanted = _several(patterns) or ["*"]
    for pattern in wanted:
        if not any(fnmatchcase(name, pattern) for name in OPERATIONS):
            operation(pattern)
    return [name for name in OPERATIONS if any(fnmatchcase(name, pattern) for pattern in wanted)]


def operation_of(case_id: str) -> str:
    return case_id.rpartition("-")[0]


@lru_cache(maxsize=len(OPERATIONS))
def cases_of(name: str, seed: int | None, count: int | None) -> tuple[Case, ...]:
    op = operation(name)
    if seed is None and count is None:
        set_pieces = [Case.of(op, draft) for draft in op.set_pieces]
        drawn = _drawn(op, Draws(0, f"published {name}"), op.quota)
        return tuple({case.id: case for case in (*set_pieces, *drawn)}.values())
    quota = op.quota if count is None else integer(count, "count", least=1, most=MAX_FRESH_CASES)
    return tuple(_drawn(op, Draws(seed or 0, f"fresh {name}"), quota))


def _drawn(op: Operation, draws: Draws, quota: int) -> list[Case]:
    """Sort drafts by their flags and outcome, then take one of each kind in turn."""
    kinds: dict[object, list[Case]] = defaultdict(list)
    seen = set()
    for _ in range(_DRAFTS_PER_CASE * quota):
        draft = op.draft(draws)
        case = Case.of(op, draft)
        if case.id not in seen:
            seen.add(case.id)
            kinds[case.input_flags, draft.outcome].append(case)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*kinds.values()))), quota))


def _several(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
