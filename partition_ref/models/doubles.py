"""Exact sets of doubles.

Each double has an integer *key*, and consecutive doubles have consecutive keys.

The two zeros share the key 0, and NaN comes after +inf. A set is an increasing tuple of keys,
(start, stop, start, stop, ...), in which each pair is a half-open *run* of members. Throughout this
package, a *single* is a float32.
"""

import math
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.errors import InputError, shown
from partition_ref.models.precision import next_single

Doubles: TypeAlias = tuple[int, ...]

_DOUBLE, _BITS = struct.Struct("d"), struct.Struct("q")
INFINITY = 0x7FF << 52
FIRST, NAN, END = -INFINITY, INFINITY + 1, INFINITY + 2
NUMBERS: Doubles = (FIRST, NAN)
FINITE: Doubles = (FIRST + 1, INFINITY)
ONLY_NAN: Doubles = (NAN, END)
SINGLE_STEP = 2**29


def has_evenly_spaced_singles(key: int) -> bool:
    """Whether the magnitude is in [2⁻¹²⁵, 2¹²⁷], where every `SINGLE_STEP`-th key is a float32."""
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
    """The doubles from `low` to `high`, inclusive."""
    return (key_of(low), key_of(high) + 1) if low <= high else ()


def intervals(ends: Sequence[float]) -> Doubles:
    """The union of closed intervals, given the least and the greatest value of each in turn."""
    if len(ends) % 2 or not all(ends[i] <= ends[i + 1] for i in range(0, len(ends), 2)):
        raise InputError(f"{shown(ends)} must list the least and the greatest value of intervals")
    return joined((key_of(ends[i]), key_of(ends[i + 1]) + 1) for i in range(0, len(ends), 2))


def ends_of(members: Doubles) -> tuple[float, ...]:
    """The inverse of `intervals`, for the numbers in a set."""
    spans = runs(intersection(members, NUMBERS))
    return tuple(double_of(key) for start, stop in spans for key in (start, stop - 1))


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


def moved_up(members: Doubles, first_from: Callable[[int], int]) -> Doubles:
    """The set with each end of a run moved up to a grid, such as the float32s.

    `first_from` gives the grid's first key from a key on. The result has the same members on the
    grid, and is empty if it has none.
    """
    return joined((first_from(start), first_from(stop)) for start, stop in runs(members))


def on_singles(members: Doubles) -> Doubles:
    return moved_up(members, single_from)


def whole_from(key: int) -> int:
    """The key of the least whole number, infinity or NaN whose key is at least this one."""
    return key if abs(key) >= INFINITY else key_of(float(math.ceil(double_of(key))))


def single_from(key: int) -> int:
    """The key of the least float32 whose key is at least this one."""
    if has_evenly_spaced_singles(key):
        return key + -key % SINGLE_STEP
    if key >= INFINITY or key == FIRST:
        return key
    near = nearest_single(x := double_of(key))
    return key_of(near if near >= x else next_single(near, 1))


def nearest(members: Doubles, x: float, singles: bool = False, whole: bool = False) -> float:
    """The member nearest to x, or NaN if the set has no number.

    With `singles`, x must be a float32, and so is the result. With `whole`, the same holds of whole
    numbers. Either may be infinite.
    """
    members = moved_up(members, whole_from) if whole else members
    numbers = intersection(on_singles(members) if singles else members, NUMBERS)
    place = bisect_right(numbers, key_of(x))
    if place % 2 or not numbers:
        return x if numbers else math.nan
    above = [double_of(start) for start in numbers[place : place + 1]]
    below = [double_of(stop - 1) for stop in numbers[:place][-1:]]
    if whole:
        below = [float(math.floor(z)) if math.isfinite(z) else z for z in below]
    if singles:
        below = [y if (y := nearest_single(z)) <= z else next_single(y, -1) for z in below]
    return min(below + above, key=lambda y: abs(y - x))
