"""A sequence of records that takes little memory, for the millions of nodes of a large forest."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain, compress, repeat
from operator import is_, mul, ne
from typing import Any, TypeVar

Record = TypeVar("Record", bound=tuple[Any, ...])


def records(kind: Any, *fields: Iterable[Any]) -> Iterator[Any]:
    """`map(kind, *fields)` for a named tuple, in a third of the time."""
    defaults = (repeat(kind._field_defaults[name]) for name in kind._fields[len(fields) :])
    return map(tuple.__new__, repeat(kind), zip(*fields, *defaults, strict=False))


def narrowest(integers: Sequence[int]) -> Sequence[int]:
    """The integers in an array of the smallest type that holds them, if there is one."""
    for code in "bhiq":
        with suppress(OverflowError):
            return array(code, integers)
    return integers


class Packed(Sequence[Record]):
    """Named tuples, stored field by field. It is equal to the tuple of the same records.

    A record is built each time that it is asked for.
    """

    def __init__(self, records: Sequence[Record], blank: Record) -> None:
        """The records that are equal to `blank` take no room. The others must be of one type."""
        self._blank = blank
        is_own = list(map(ne, records, repeat(blank)))
        own = list(compress(records, is_own))
        # The place of a record in `own` counts from 1, and that of a blank is 0.
        self._places = narrowest(list(map(mul, accumulate(is_own), is_own)))
        self._kind = type(own[0] if own else blank)
        self._fields = [_compact(field) for field in zip(*own, strict=True)]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        if (place := self._places[index] - 1) < 0:
            return self._blank
        return tuple.__new__(self._kind, [field[place] for field in self._fields])

    def __iter__(self) -> Iterator[Record]:
        own = records(self._kind, *self._fields) if self._fields else ()
        return map([self._blank, *own].__getitem__, self._places)

    def field(self, number: int) -> Iterator[Any]:
        """One field of every record."""
        own = [self._blank[number], *(self._fields[number] if self._fields else ())]
        return map(own.__getitem__, self._places)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (tuple, Packed)) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


class _Vectors:
    """Tuples of doubles, all of one length, in one array."""

    def __init__(self, flat: Sequence[float], width: int) -> None:
        self._flat, self._width = array("d", flat), width

    def __getitem__(self, place: int) -> tuple[float, ...]:
        return tuple(self._flat[place * self._width : (place + 1) * self._width])

    def __iter__(self) -> Iterator[tuple[float, ...]]:
        return zip(*[iter(self._flat)] * self._width, strict=True)


class _Repeated:
    """One value, for a field that is the same in every record."""

    def __init__(self, value: object, count: int) -> None:
        self._value, self._count = value, count

    def __getitem__(self, place: int) -> object:
        return self._value

    def __iter__(self) -> Iterator[object]:
        return repeat(self._value, self._count)


def _compact(field: tuple[Any, ...]) -> Any:
    """One field in less room, if it is constant or has only integers or tuples of doubles."""
    if all(map(is_, field, repeat(field[0]))):
        return _Repeated(field[0], len(field))
    if (types := set(map(type, field))) == {int}:
        return narrowest(field)
    if types == {tuple} and len(set(map(len, field))) == 1:
        flat = list(chain.from_iterable(field))
        if set(map(type, flat)) == {float} and not any(map(math.isnan, flat)):
            return _Vectors(flat, len(field[0]))
    return field
