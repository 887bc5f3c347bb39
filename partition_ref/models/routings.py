"""Which doubles go each way at each node of a tree, held in arrays to save memory."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import compress, count
from typing import TypeAlias

from partition_ref.models.doubles import END, FIRST, NAN, Doubles, holds, moved_up
from partition_ref.models.fork import Fork, first_failing
from partition_ref.models.packed import narrowest

Routing: TypeAlias = tuple[int, Doubles, Doubles, int, int]
"""A split's axis, the doubles that go left and right, and the positions of its two children."""

LEAF, NAN_RIGHT, NAN_LEFT, IRREGULAR = range(4)
"""The kinds of node. At the middle two, the numbers that go left are those below one key."""
_ALIKE = bytes.maketrans(bytes([NAN_LEFT]), bytes([NAN_RIGHT]))


class Routings:
    """Each node's `Routing` by its position, or None at a leaf.

    The `edges` are the least keys that go right. An irregular split has its two `sides` instead.
    """

    def __init__(self, entries: Iterable[object]) -> None:
        nodes: list[tuple[int, ...]] = []
        self.sides: dict[int, tuple[Doubles, Doubles]] = {}
        for entry in entries:
            if not isinstance(entry, Fork):
                nodes.append((LEAF, 0, FIRST, 0, 0))
                continue
            axis, relation, values, first, second, missing, numbers, band = entry
            edge = FIRST
            if missing and (relation == "<" or relation == "<="):
                edge = _only_edge(entry) if band else first_failing(relation, values[0], numbers)
            if FIRST < edge < NAN:
                nodes.append(
                    (NAN_LEFT if missing == "left" else NAN_RIGHT, axis, edge, first, second)
                )
            else:
                self.sides[len(nodes)] = entry.sides()
                nodes.append((IRREGULAR, axis, FIRST, first, second))
        kinds, *columns = zip(*nodes, strict=True)
        self.kinds = array("b", kinds)
        self.axes, self.edges, self.lefts, self.rights = map(narrowest, columns)

    def __getitem__(self, index: int) -> Routing | None:
        if not (kind := self.kinds[index]):
            return None
        edge = self.edges[index]
        left: Doubles
        right: Doubles
        if kind == NAN_RIGHT:
            left, right = (FIRST, edge), (edge, END)
        elif kind == NAN_LEFT:
            left, right = (FIRST, edge, NAN, END), (edge, NAN)
        else:
            left, right = self.sides[index]
        return self.axes[index], left, right, self.lefts[index], self.rights[index]

    def __iter__(self) -> Iterator[Routing | None]:
        return map(self.__getitem__, range(len(self.kinds)))

    def is_twin(self, other: "Routings", with_nan: bool) -> bool:
        """Whether at each position both trees send the same doubles to the same children."""
        kinds = [x.kinds.tobytes().translate(None if with_nan else _ALIKE) for x in (self, other)]
        one, another = ((x.axes, x.edges, x.lefts, x.rights, x.sides) for x in (self, other))
        return kinds[0] == kinds[1] and one == another

    def splits(self) -> Iterator[tuple[int, int, int]]:
        """The position of each split, with those of its two children."""
        return compress(zip(count(), self.lefts, self.rights), self.kinds)

    def parents(self) -> "array[int]":
        parents = array("i", [0]) * len(self.kinds)
        for index, left, right in self.splits():
            parents[left] = parents[right] = index
        return parents

    def leaf_of(self, keys: Sequence[int]) -> int:
        kinds, axes, edges, index = self.kinds, self.axes, self.edges, 0
        while kind := kinds[index]:
            if (key := keys[axes[index]]) < edges[index] or (
                holds(self.sides[index][0], key)
                if kind == IRREGULAR
                else key == NAN and kind == NAN_LEFT
            ):
                index = self.lefts[index]
            else:
                index = self.rights[index]
        return index

    def moved_up(self, first_from: Callable[[int, int], int]) -> "Routings":
        """A copy in which each end of a run, on each axis, is moved to `first_from(axis, key)`."""
        moved = copy(self)
        pairs = zip(self.axes, self.edges, strict=True)
        moved.edges = array("q", [x if x == FIRST else first_from(axis, x) for axis, x in pairs])

        def side(index: int, members: Doubles) -> Doubles:
            return moved_up(members, lambda key: first_from(self.axes[index], key))

        moved.sides = {i: (side(i, x), side(i, y)) for i, (x, y) in self.sides.items()}
        return moved


def _only_edge(fork: Fork) -> int:
    """The key from which on the numbers go right, or `FIRST` if a band leaves no such key."""
    right = fork.sides()[1]
    return right[0] if len(right) == 2 and right[1] >= NAN else FIRST
