"""The lines that the runner and a port trade."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from partition_ref.errors import InputError, shown
from partition_ref.files.json_text import member, parse_json
from partition_ref.oracle.registry import operation

PROTOCOL_VERSION = 1
MAX_LINE_BYTES = 1_000_000


@dataclass(frozen=True)
class Support:
    """A port's half of the handshake."""

    operations: tuple[str, ...]
    in_doubles: bool = False
    checks_input: bool = True

    @staticmethod
    def from_json(hello: Mapping[str, Any]) -> "Support":
        if (version := member(hello, "protocol", int)) != PROTOCOL_VERSION:
            raise InputError(f"its protocol is {shown(version)}, not {PROTOCOL_VERSION}")
        if (numbers := member(hello, "numbers", str, "exact")) not in ("exact", "float64"):
            raise InputError(f"its numbers are {shown(numbers)}, not 'exact' or 'float64'")
        names = tuple(operation(name).name for name in member(hello, "operations", list))
        return Support(names, numbers == "float64", member(hello, "errors", bool, True))


def message_from(line: bytes) -> dict[str, Any]:
    """One line as a JSON object."""
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"a line is over the limit of {MAX_LINE_BYTES:,} bytes", "past-limit")
    text = line.decode("utf-8-sig", "replace").strip()
    if not isinstance(message := parse_json(text, f"the line {shown(text)}"), dict):
        raise InputError(f"the line {shown(text)} is no JSON object", "bad-json")
    return message
