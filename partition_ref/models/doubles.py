"""Sets of doubles, exactly. Each double has a whole number, its key, and the keys rise with it.

The two zeros share the key 0, and NaN comes after +inf. A set is a rising tuple of keys: its
members run from the first up to but not including the second, from the third to the fourth, ...
"""

import math
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.models.precision import next_single

Doubles: TypeAlias = tuple[int, ...]

_DOUBLE, _BITS = struct.Struct("d"), struct.Struct("q")
INFINITY = 0x7FF << 52
FIRST, NAN, END = -INFINITY, INFINITY + 1, INFINITY + 2
NUMBERS: Doubles = (FIRST, NAN)
ONLY_NAN: Doubles = (NAN, END)
SINGLE_STEP = 2**29


def has_evenly_spaced_singles(key: int) -> bool:
    """Whether a size is from 2⁻¹²⁵ to 2¹²⁷, where a float32 comes at each `SINGLE_STEP` of keys."""
    return 898 << 52 <= abs(key) <= 1150 << 52


def key_of(x: float) -> int:
    if x != x:
        return NAN
    bits: int = _BITS.unpack(_DOUBLE.pack(abs(x)))[0]
    return bits if x > 0 else -bits


def double_of(key: int) -> float:
    if key == NAN:
        return math.nan
    size: float = _DOUBLE.unpack(_BITS.pack(abs(key)))[0]
    return size if key >= 0 else -size


def between(low: float, high: float) -> Doubles:
    """The doubles from `low` to `high`, with both."""
    return (key_of(low), key_of(high) + 1) if low <= high else ()


def holds(members: Doubles, key: int) -> bool:
    return bisect_right(members, key) % 2 == 1


def runs(members: Doubles) -> Iterator[tuple[int, int]]:
    return zip(members[::2], members[1::2], strict=True)


def joined(pieces: Iterable[tuple[int, int]]) -> Doubles:
    """The union of runs, which may be empty or overlap."""
    edges: list[int] = []
    for start, stop in sorted(pieces):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], stop)
        elif start < stop:
            edges += start, stop
    return tuple(edges)


def union(one: Doubles, other: Doubles) -> Doubles:
    return joined(runs(one + other))


def complement(members: Doubles) -> Doubles:
    members = members[1:] if members[:1] == (FIRST,) else (FIRST, *members)
    return members[:-1] if members[-1:] == (END,) else (*members, END)


def intersection(one: Doubles, other: Doubles) -> Doubles:
    """The intersection."""
    edges: Doubles = ()
    i = j = 0
    while i < len(one) and j < len(other):
        start = one[i] if one[i] > other[j] else other[j]
        if one[i + 1] < other[j + 1]:
            stop, i = one[i + 1], i + 2
        else:
            stop, j = other[j + 1], j + 2
        if start < stop:
            edges += (start, stop)
    return edges


def on_singles(members: Doubles) -> Doubles:
    """A set with the same float32s, whose runs start at float32s. It is empty if there is none."""
    return joined((_single_from(start), _single_from(stop)) for start, stop in runs(members))


def _single_from(key: int) -> int:
    """The least float32 that is not below a key."""
    if has_evenly_spaced_singles(key):
        return key + -key % SINGLE_STEP
    if key >= INFINITY or key == FIRST:
        return key
    near = nearest_single(x := double_of(key))
    return key_of(near if near >= x else next_single(near, 1))


def nearest(members: Doubles, x: float, singles: bool = False) -> float:
    """A member near x: NaN only if there is no other. With `singles`, x and it are float32s."""
    numbers = intersection(on_singles(members) if singles else members, NUMBERS)
    place = bisect_right(numbers, key_of(x))
    if place % 2 or not numbers:
        return x if numbers else math.nan
    above = [double_of(start) for start in numbers[place : place + 1]]
    below = [double_of(stop - 1) for stop in numbers[:place][-1:]]
    if singles:
        below = [y if (y := nearest_single(z)) <= z else next_single(y, -1) for z in below]
    return min(below + above, key=lambda y: abs(y - x))
