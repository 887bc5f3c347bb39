"""The lines that the runner and a port trade, and the oracle's own replies to them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

from partition_ref.data.columns import NUMBERS, Numbers
from partition_ref.data.json_text import json_line, member, parse_json
from partition_ref.errors import InputError, PartitionRefError, shown
from partition_ref.exact.numbers import integer
from partition_ref.limits import MAX_DIGITS, MAX_LONG_REQUEST_BYTES, MAX_PROTOCOL_LINE_BYTES
from partition_ref.oracle.operation import ENCLOSURE_DIGITS
from partition_ref.oracle.operations import OPERATIONS, operation

PROTOCOL_VERSION = 1
_OWN_HANDSHAKE = {
    "protocol": PROTOCOL_VERSION,
    "operations": list(OPERATIONS),
    "numbers": "exact",
    "long_lines": True,
}


@dataclass(frozen=True)
class Handshake:
    """What a port says that it can do."""

    operations: tuple[str, ...]
    numbers: Numbers = "exact"
    checks_input: bool = True
    long_lines: bool = False

    @property
    def longest_request(self) -> int:
        """The longest request that the port accepts, in bytes."""
        return MAX_LONG_REQUEST_BYTES if self.long_lines else MAX_PROTOCOL_LINE_BYTES

    @staticmethod
    def from_json(hello: Mapping[str, Any]) -> "Handshake":
        if (version := member(hello, "protocol", int)) != PROTOCOL_VERSION:
            raise InputError(f"its protocol is {shown(version)}, not {PROTOCOL_VERSION}")
        if (numbers := member(hello, "numbers", str, "exact")) not in NUMBERS:
            raise InputError(f"its numbers are {shown(numbers)}, not one of {NUMBERS}")
        return Handshake(
            tuple(operation(name).name for name in member(hello, "operations", list)),
            numbers=numbers,
            checks_input=member(hello, "errors", bool, True),
            long_lines=member(hello, "long_lines", bool, False),
        )


def message_from(line: bytes, limit: int = MAX_PROTOCOL_LINE_BYTES) -> dict[str, Any]:
    """One line as a JSON object."""
    if len(line) > limit:
        raise InputError(f"a line is over the limit of {limit:,} bytes", "past-limit")
    text = line.decode("utf-8-sig", "replace").strip()
    if not isinstance(message := parse_json(text, f"the line {shown(text)}"), dict):
        raise InputError(f"the line {shown(text)} is no JSON object", "bad-json")
    return message


def replies(requests: IO[bytes]) -> Iterator[str]:
    """The oracle as a port: a line out for each line in, whatever that line holds.

    Reals get the `digits` of the request, or else of the handshake, which is optional. After a
    handshake, replies keep to the protocol's limit on a line.
    """
    usual_digits, is_greeted = ENCLOSURE_DIGITS, False
    for line in _lines(requests):
        case_id = None
        try:
            request = message_from(line, MAX_LONG_REQUEST_BYTES)
            case_id = _id_of(request)
            digits = integer(request.get("digits", usual_digits), "digits", 1, MAX_DIGITS)
            if "protocol" in request:
                usual_digits, is_greeted = digits, True
                yield json_line(_OWN_HANDSHAKE)
                continue
            answer = operation(request.get("op")).answer(member(request, "input", dict))
            expected = answer.expected_json(digits)
            reply = {"id": case_id, **answer.reply_json(digits)}
            full = json_line({**reply, "expected": expected})
            yield _first_that_fits(full, json_line(reply)) if is_greeted else full
        except PartitionRefError as error:
            yield json_line({"id": case_id, "error": error.code, "message": str(error)})


def _first_that_fits(*lines: str) -> str:
    for line in lines:
        if len(line.encode()) < MAX_PROTOCOL_LINE_BYTES:
            return line
    raise InputError(
        f"the reply is over the protocol's limit of {MAX_PROTOCOL_LINE_BYTES:,} bytes. "
        "Ask without a handshake",
        "past-limit",
    )


def _id_of(request: dict[str, Any]) -> str | int | None:
    case_id = request.get("id")
    if case_id is None or isinstance(case_id, str):
        return case_id
    return integer(case_id, "an id that is not text", least=-(2**63), most=2**64)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """The lines of a stream. One that is over the limit is truncated just past it."""
    while line := stream.readline(MAX_LONG_REQUEST_BYTES + 1):
        rest = line
        while len(rest) > MAX_LONG_REQUEST_BYTES and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LONG_REQUEST_BYTES + 1)
        yield line
