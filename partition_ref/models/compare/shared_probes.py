"""Probes that test many splits in one row, so that a large model needs few rows.

A split asks about one column, and its path restricts a few others. Splits whose paths are
compatible can therefore be tested together, each in its own column.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from partition_ref.models.domain import Domain, Subdomain
from partition_ref.models.doubles import FIRST, NAN, double_of, holds, intersection, key_of
from partition_ref.models.imported import ImportedTree
from partition_ref.models.sampling import round_robin

_PAIRS_TRIED = 32


class _Test(NamedTuple):
    """Two values to try in one column, in a row that is otherwise anywhere in the subdomain."""

    axis: int
    keys: tuple[int, int]
    subdomain: Subdomain


class _RowPair:
    """Two rows that are being filled. A tested column has one of its two values in each."""

    def __init__(self) -> None:
        self.tested: dict[int, tuple[int, int]] = {}
        self.subdomain: Subdomain = {}

    def takes(self, test: _Test) -> bool:
        """Add the test, and say so, if that spoils none of the earlier ones."""
        axis, keys, subdomain = test
        if self.tested.get(axis, keys) != keys:
            return False
        if (own := self.subdomain.get(axis)) and not (holds(own, keys[0]) and holds(own, keys[1])):
            return False
        narrowed = {}
        for other, members in subdomain.items():
            if fixed := self.tested.get(other):
                if not (holds(members, fixed[0]) and holds(members, fixed[1])):
                    return False
                continue
            own = self.subdomain.get(other)
            narrowed[other] = shared = intersection(own, members) if own else members
            if not shared:
                return False
        self.tested[axis] = keys
        self.subdomain |= narrowed
        return True


def shared_probes(trees: Iterable[ImportedTree], domain: Domain) -> Iterator[tuple[float, ...]]:
    """Rows that reach each split with the nearest value on each side of each face, and with NaN."""
    pairs: list[_RowPair] = []
    alike: dict[object, deque[_RowPair]] = defaultdict(partial(deque, maxlen=_PAIRS_TRIED))
    # The trees take turns, since two splits of one tree are seldom compatible.
    for test in round_robin(_tests(tree, domain) for tree in trees):
        same_values = alike[test[:2]]
        if any(pair.takes(test) for pair in same_values):
            continue
        if not (pair := next((x for x in pairs[-_PAIRS_TRIED:] if x.takes(test)), None)):
            pairs.append(pair := _RowPair())
            pair.takes(test)
        same_values.appendleft(pair)
    plain = [domain.nearest(axis, 0.0) for axis in domain.whole]
    nearest = cache(domain.nearest)
    for pair in pairs:
        row = plain.copy()
        for axis in pair.subdomain.keys() - pair.tested.keys():
            row[axis] = nearest(axis, 0.0, pair.subdomain[axis])
        for side in 0, 1:
            for axis, keys in pair.tested.items():
                row[axis] = double_of(keys[side])
            yield tuple(row)


def _tests(tree: ImportedTree, domain: Domain) -> Iterator[_Test]:
    waiting: list[tuple[int, Subdomain]] = [(0, {})]
    while waiting:
        index, subdomain = waiting.pop()
        if not (routing := tree.routings[index]):
            continue
        axis, left, right, first, second = routing
        members = subdomain.get(axis) or domain.columns[axis]
        for edge in left:
            if FIRST < edge < NAN and (values := domain.astride(axis, members, edge)):
                yield _Test(axis, (key_of(values[0]), key_of(values[-1])), subdomain)
        if holds(members, NAN):
            yield _Test(axis, (NAN, NAN), subdomain)
        for child, side in (first, left), (second, right):
            if part := intersection(members, domain.on_grid(axis, side)):
                waiting.append((child, {**subdomain, axis: part}))
