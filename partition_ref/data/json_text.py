"""JSON in and out. Numbers are read exactly, and nothing malformed gets past."""

import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeVar

from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import End, fraction_text, parse_number, rational
from partition_ref.limits import MAX_JSON_NESTING, MAX_NUMBER_LENGTH

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?', re.DOTALL)
_KINDS = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "an integer",
    bool: "true or false",
}
_REQUIRED = object()
AnyMember = TypeVar("AnyMember")


def parse_json(text: str, name: str) -> Any:
    """One JSON value. A number with a point becomes a `Decimal`; NaN and Infinity become text."""
    brackets = re.findall(r"[][{}]", _STRING.sub("", text))
    if max(accumulate(1 if b in "[{" else -1 for b in brackets), default=0) > MAX_JSON_NESTING:
        raise InputError(f"{name} nests deeper than {MAX_JSON_NESTING} levels", "past-limit")

    def number(literal: str) -> Decimal | End:
        return parse_number(literal, f"a number in {name}")

    def whole_number(literal: str) -> int:
        # Python refuses to read a very long int from text, and `rational` is slow for short ones.
        return int(literal if len(literal) < 99 else rational(literal, name))

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise InputError(f"an object in {name} has the same key twice", "bad-json")
        return found

    try:
        return json.loads(
            text,
            parse_int=whole_number,
            parse_float=number,
            parse_constant=str,
            object_pairs_hook=members,
        )
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not JSON: {error}", "bad-json") from None


def member(parent: object, key: str, kind: type[AnyMember], default: Any = _REQUIRED) -> AnyMember:
    """One member of a JSON object, of the kind that it must be. `object` allows any kind."""
    if not isinstance(parent, Mapping):
        raise InputError(f"{shown(parent)} should be an object with the key {key!r}")
    value = parent.get(key)
    if value is None and default is _REQUIRED:
        raise InputError(f"the key {key!r} is missing from {shown(parent)}")
    if value is not None and kind not in (object, type(value)):
        raise InputError(f"{key!r} is {shown(value)}, but must be {_KINDS[kind]}")
    found: AnyMember = default if value is None else value
    return found


def choice_member(parent: object, key: str, allowed: Sequence[AnyMember]) -> AnyMember:
    if (value := member(parent, key, str)) not in allowed:
        raise InputError(f"{key!r} is {shown(value)}, but must be one of {list(allowed)}")
    return allowed[allowed.index(value)]


def check_version(found: object, known: int) -> None:
    """Refuse a file of another release's format."""
    if found != known:
        raise InputError(
            f"its format version is {shown(found)}, and this release reads version {known}",
            "unknown-version",
        )


def number_member(parent: object, key: str) -> Fraction:
    return rational(member(parent, key, object), key)


def number_json(value: End | int) -> str:
    """A number as the string that stands for it in JSON. One too long to read back is refused."""
    if len(text := fraction_text(value)) > MAX_NUMBER_LENGTH:
        raise InputError(
            f"a number takes over {MAX_NUMBER_LENGTH:,} characters, so it could not be read back",
            "past-limit",
        )
    return text


def json_line(value: Any) -> str:
    """One line of ASCII."""
    return json.dumps(value, separators=(",", ":"), check_circular=False)


def json_document(document: Mapping[str, Any]) -> str:
    """JSON with each member, and each object of a list, on its own line, to keep diffs small."""

    def spread(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"    {json.dumps(entry)}" for entry in value) + "\n  ]"
        return json.dumps(value)

    lines = (f"  {json.dumps(key)}: {spread(value)}" for key, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"
