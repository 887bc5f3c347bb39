"""A sample's rows in the order of each axis: sorted once, and kept in order down a tree.

A lane is a node's rows by rising value on one axis. A node's lanes lie end to end in one flat
sequence, so that one call in C can pass over them all.
"""

from array import array
from collections.abc import Mapping, Sequence
from itertools import chain, compress, filterfalse
from operator import itemgetter
from typing import Any, TypeAlias

Levels: TypeAlias = Sequence[Any]
"""A column's values, in types that compare exactly."""

Order: TypeAlias = Sequence[int]
"""One or more lanes of a node."""

SHORT_ORDER = 400  # An order with fewer positions is a list, which costs least to set up.
_CHUNK = 2**16  # To gather a long order at once would hold an object for each position.
_NEGATED = bytes([1, 0]).ljust(256)  # A table for bytes.translate.


def sorted_lanes(levels: Sequence[Levels], rows: Sequence[int], axes: Sequence[int]) -> Order:
    """The lanes of these rows on these axes."""
    lanes = (sorted(rows, key=levels[axis].__getitem__) for axis in axes)
    if len(rows) < SHORT_ORDER:
        return list(chain.from_iterable(lanes))
    order = array("I")
    for lane in lanes:
        order.fromlist(lane)
    return order


def flags_of(order: Order, by_row: bytes | bytearray) -> bytes:
    """The byte of the row at each position."""
    starts = range(0, len(order), _CHUNK)
    return b"".join([bytes(gather(by_row, order[i : i + _CHUNK])) for i in starts])


def divided(
    order: Order, left: Sequence[int], sample_size: int, wants_left: bool, wants_right: bool
) -> tuple[Order, Order]:
    """The lanes of the rows in `left`, and of the others. An unwanted side is empty."""
    if len(order) < SHORT_ORDER:
        is_left = set(left).__contains__
        return (
            list(filter(is_left, order)) if wants_left else [],
            list(filterfalse(is_left, order)) if wants_right else [],
        )
    marks = bytearray(sample_size)
    for row in left:
        marks[row] = 1
    mask = flags_of(order, marks)
    return (
        kept(order, mask) if wants_left else [],
        kept(order, mask.translate(_NEGATED)) if wants_right else [],
    )


def kept(order: Order, mask: bytes) -> Order:
    """The positions at which the mask is 1."""
    rows = array("I", compress(order, mask))
    return rows if len(rows) >= SHORT_ORDER else rows.tolist()


def gather(table: Sequence[Any] | Mapping[int, Any], positions: Sequence[int]) -> Sequence[Any]:
    """`[table[i] for i in positions]`, with the loop in C."""
    if len(positions) < 2:
        return [table[i] for i in positions]
    gathered: Sequence[Any] = itemgetter(*positions)(table)
    return gathered
