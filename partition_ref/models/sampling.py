"""A bounded, seeded sample of *probes*: rows on or next to the models' thresholds.

The rows that are most likely to expose a wrong reading come first.
"""

import math
import sys
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, cycle, islice
from random import Random
from typing import TypeVar

from partition_ref.data.columns import nearest_double, nearest_single
from partition_ref.models import doubles
from partition_ref.models.domain import Domain, Subdomain
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree
from partition_ref.models.model import Model
from partition_ref.models.precision import next_single

Item = TypeVar("Item")

_EXTREMES = (math.nan, math.inf, -math.inf, 0.0, 1e-40, -1e-40, -0.5, 2.0**31)
_ORDINARY_ROWS = 24
_MOST_CELLS = 10**6


def sampled_probes(
    models: Sequence[Model], domain: Domain, ordinary: Iterator[list[float]], count: int
) -> list[list[float]]:
    """At most `count` rows of the domain, taken from each kind of split in turn.

    If we misread a library, we misread every split of some kind, so a few rows of each kind will
    show it.
    """
    draw, whole = Random(0), domain.whole
    starts = [domain.moved_into(row, whole) for row in islice(ordinary, _ORDINARY_ROWS)]
    trees = [(side, tree) for side, model in enumerate(models) for tree in model.trees]
    # A split is listed as one integer, from its tree's number and its position, to save memory.
    groups: dict[Hashable, array[int]] = defaultdict(lambda: array("q"))
    for number, (side, tree) in enumerate(trees):
        for place, x in enumerate(tree.entries, number << 32):
            if isinstance(x, Fork):
                is_plain = bool(x.values) and 1e-30 < abs(float(x.values[0])) < 1e30
                groups[side, x.relation, x.missing, not x.band, is_plain].append(place)
    paths, bases = Paths(domain), cycle(starts)

    def at_splits(splits: Sequence[int], is_thorough: bool) -> Iterator[list[float]]:
        for place in draw.sample(splits, min(len(splits), count)):
            tree, index = trees[place >> 32][1], place % 2**32
            if (subdomain := paths.subdomain(tree, index)) is None:
                continue
            fork, row = tree.entries[index], domain.moved_into(next(bases), subdomain)
            assert isinstance(fork, Fork)
            values = [*values_near(fork)] if is_thorough else [*_edges(fork, domain), math.nan]
            members = subdomain.get(fork.axis) or domain.columns[fork.axis]
            for x in draw.sample(values, min(len(values), 3)):
                if doubles.holds(members, doubles.key_of(x := domain.rounded(fork.axis, x))):
                    yield [*row[: fork.axis], x, *row[fork.axis + 1 :]]

    extremes = ([domain.nearest(axis, x) for axis in whole] for x in _EXTREMES)
    on_faces = round_robin(at_splits(splits, False) for splits in groups.values())
    nearby = round_robin(at_splits(splits, True) for splits in groups.values())
    rows = chain(extremes, round_robin([on_faces, iter(starts), on_faces, nearby]))
    limit = min(count, max(_ORDINARY_ROWS, _MOST_CELLS // len(whole)))
    return [list(row) for row in dict.fromkeys(map(tuple, islice(rows, limit)))]


class Paths:
    """Finds the part of a domain that reaches a node."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._parents: dict[int, array[int]] = {}

    def subdomain(self, tree: ImportedTree, index: int) -> Subdomain | None:
        """The part of the domain that reaches the node at `index`, or None if no row does."""
        if id(tree) not in self._parents:
            self._parents[id(tree)] = tree.routings.parents()
        subdomain: Subdomain = {}
        while index:
            routing = tree.routings[parent := self._parents[id(tree)][index]]
            assert routing
            axis, left, right, first, _ = routing
            side = self._domain.on_grid(axis, left if index == first else right)
            subdomain[axis] = doubles.intersection(
                subdomain.get(axis) or self._domain.columns[axis], side
            )
            if not subdomain[axis]:
                return None
            index = parent
        return subdomain


def _edges(fork: Fork, domain: Domain) -> Iterator[float]:
    """The two neighbouring values at each place where the split changes its answer."""
    for edge in domain.on_grid(fork.axis, fork.sides()[0]):
        if doubles.FIRST < edge < doubles.NAN:
            yield from domain.astride(fork.axis, doubles.NUMBERS, edge)[::-1]


def values_near(fork: Fork) -> Iterator[float]:
    """Values that test a split, each with its two neighbouring doubles.

    They are its faces, its thresholds or categories, and the float32s next to those.
    """
    largest = sys.float_info.max
    faces = (face.value for face in fork.split().questions[0].faces)
    stated = [max(-largest, min(nearest_double(x), largest)) for x in fork.values]
    centres = [*map(nearest_double, faces), *stated]
    for near in filter(math.isfinite, map(nearest_single, stated)):
        centres += next_single(near, -1), near, next_single(near, 1)
    for centre in centres:
        yield from (math.nextafter(centre, -math.inf), centre, math.nextafter(centre, math.inf))
    if not fork.is_cut:  # Ports often mistake these values for a category.
        yield from (-1.0, -0.5, 0.0, 2.0**31, 2.0**32, *(x + 0.5 for x in stated))


def round_robin(sources: Iterable[Iterator[Item]]) -> Iterator[Item]:
    """The first of each source, then the second of each, and so on."""
    while True:
        unfinished = []
        for source in sources:
            if (item := next(source, None)) is not None:
                unfinished.append(source)
                yield item
        if not (sources := unfinished):
            return
