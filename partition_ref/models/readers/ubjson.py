"""Universal Binary JSON, in which XGBoost saves a model by default."""

import struct
from typing import Any

from partition_ref.errors import InputError
from partition_ref.limits import MAX_JSON_NESTING

_INTEGERS = {b"i": "b", b"U": "B", b"I": "h", b"l": "i", b"L": "q"}
_NUMBERS = {**_INTEGERS, b"d": "f", b"D": "d"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def is_ubjson(data: bytes) -> bool:
    """Whether an object starts here with the length of a key, where JSON would have a quote."""
    return data[:1] == b"{" and data[1:2] in _INTEGERS


def parse_ubjson(data: bytes) -> Any:
    reader = _Reader(data)
    value = reader.value(0)
    if reader.place < len(data):
        raise InputError(f"its UBJSON ends at byte {reader.place:,}, but the file goes on")
    return value


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.place = data, 0

    def take(self, count: int) -> bytes:
        if self.place + count > len(self.data):
            raise InputError("its UBJSON is cut short")
        self.place += count
        return self.data[self.place - count : self.place]

    def skips(self, marker: bytes) -> bool:
        found = self.data.startswith(marker, self.place)
        self.place += found
        return found

    def numbers(self, marker: bytes, count: int) -> list[Any]:
        if marker not in _NUMBERS:
            raise InputError(f"its UBJSON has the unknown type {marker!r} near byte {self.place:,}")
        data = self.take(count * struct.calcsize(">" + _NUMBERS[marker]))
        return list(struct.unpack(f">{count}{_NUMBERS[marker]}", data))

    def length(self) -> int:
        (length,) = self.numbers(self.take(1), 1)
        if not isinstance(length, int) or length < 0:
            raise InputError(f"its UBJSON has the length {length} near byte {self.place:,}")
        return length

    def text(self) -> str:
        return self.take(self.length()).decode()

    def value(self, depth: int) -> Any:
        if depth > MAX_JSON_NESTING:
            raise InputError(f"it nests deeper than {MAX_JSON_NESTING} levels", "past-limit")
        marker = self.take(1)
        if marker == b"{":
            members = {}
            while not self.skips(b"}"):
                key = self.text()
                members[key] = self.value(depth + 1)
            return members
        if marker == b"[":
            return self.array(depth + 1)
        if marker == b"S":
            return self.text()
        return _CONSTANTS[marker] if marker in _CONSTANTS else self.numbers(marker, 1)[0]

    def array(self, depth: int) -> list[Any]:
        kind = self.take(1) if self.skips(b"$") else None
        if self.skips(b"#"):
            count = self.length()
            return self.numbers(kind, count) if kind else [self.value(depth) for _ in range(count)]
        values = []
        while not self.skips(b"]"):
            values.append(self.value(depth))
        return values
