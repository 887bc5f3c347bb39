"""A sample's rows in the order of each axis: sorted once, and kept in order down a tree.

A lane is a node's rows by rising value on one axis. A node's lanes lie end to end in one flat
sequence, so that one call in C can pass over them all.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress, filterfalse
from operator import itemgetter
from typing import Any, TypeAlias

Levels: TypeAlias = Sequence[Any]
"""A column's values, in types that compare exactly."""

Order: TypeAlias = Sequence[int]
"""One or more lanes of a node."""

ROWS_FOR_NUMPY = 1000
SHORT_ORDER = 400  # An order with fewer positions is a list, which costs least to set up.
_CHUNK = 2**16  # To gather a long order at once would hold an object for each position.
_NEGATED = bytes([1, 0]).ljust(256)  # A table for bytes.translate.


class Presorted:
    """Sorts and divides the nodes of one sample. With `numpy`, long orders are its arrays."""

    def __init__(self, levels: Sequence[Levels]) -> None:
        self.levels = levels
        self.numpy: Any = None
        if len(levels[0]) >= ROWS_FOR_NUMPY:
            with suppress(ImportError):
                import numpy

                self.numpy = numpy

    def sorted(self, rows: Sequence[int], axes: Sequence[int]) -> Order:
        """The lanes of these rows on these axes."""
        if len(rows) < SHORT_ORDER:
            return list(chain.from_iterable(self._lane(rows, axis) for axis in axes))
        order, np = array("I"), self.numpy
        chosen = np and np.array(rows, np.uintc)
        for axis in axes:
            if np and isinstance(values := self.levels[axis], array):
                order.frombytes(chosen[np.asarray(values)[chosen].argsort()].tobytes())
            else:
                order.fromlist(self._lane(rows, axis))
        return order

    def flags(self, order: Order, by_row: bytes | bytearray) -> bytes:
        """The byte of the row at each position."""
        if self.numpy and not isinstance(order, list):
            return bytes(self.numpy.frombuffer(by_row, "B").take(order))
        starts = range(0, len(order), _CHUNK)
        return b"".join([bytes(gather(by_row, order[i : i + _CHUNK])) for i in starts])

    def divided(
        self, order: Order, left: Sequence[int], wants_left: bool = True, wants_right: bool = True
    ) -> tuple[Order, Order]:
        """The lanes of the rows in `left`, and of the others. An unwanted side is empty."""
        if len(order) < SHORT_ORDER:
            is_left = set(left).__contains__
            return (
                list(filter(is_left, order)) if wants_left else [],
                list(filterfalse(is_left, order)) if wants_right else [],
            )
        marks = bytearray(len(self.levels[0]))
        if self.numpy:
            self.numpy.frombuffer(marks, "B")[self.numpy.asarray(left, int)] = 1
        else:
            for row in left:
                marks[row] = 1
        mask = self.flags(order, marks)
        return (
            self.kept(order, mask) if wants_left else [],
            self.kept(order, mask.translate(_NEGATED)) if wants_right else [],
        )

    def kept(self, order: Order, mask: bytes) -> Order:
        """The positions at which the mask is 1."""
        if np := self.numpy:
            kept = array(
                "I", np.asarray(order, np.uintc).compress(np.frombuffer(mask, bool)).tobytes()
            )
        else:
            kept = array("I", compress(order, mask))
        return kept if len(kept) >= SHORT_ORDER else kept.tolist()

    def _lane(self, rows: Iterable[int], axis: int) -> list[int]:
        return sorted(rows, key=self.levels[axis].__getitem__)


def gather(table: Sequence[Any] | Mapping[int, Any], positions: Sequence[int]) -> Sequence[Any]:
    """`[table[i] for i in positions]`, with the loop in C."""
    if len(positions) < 2:
        return [table[i] for i in positions]
    gathered: Sequence[Any] = itemgetter(*positions)(table)
    return gathered
