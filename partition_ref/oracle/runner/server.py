"""The oracle as a port: a line out for each line in, whatever that line holds."""

from collections.abc import Iterator
from typing import IO, Any

from partition_ref.errors import PartitionRefError
from partition_ref.exact.numbers import integer
from partition_ref.files.json_text import member
from partition_ref.oracle.operations.answer import ENCLOSURE_DIGITS
from partition_ref.oracle.registry import OPERATIONS, operation
from partition_ref.oracle.runner.protocol import MAX_LINE_BYTES, PROTOCOL_VERSION, message_from

MAX_SERVED_DIGITS = 10_000


def replies(requests: IO[bytes]) -> Iterator[dict[str, Any]]:
    """Reals get the `digits` of the request, or else of the handshake, which is optional."""
    usual_digits = ENCLOSURE_DIGITS
    for line in _lines(requests):
        case_id = None
        try:
            request = message_from(line)
            case_id = _id_of(request)
            digits = integer(request.get("digits", usual_digits), "digits", 1, MAX_SERVED_DIGITS)
            if "protocol" in request:
                usual_digits = digits
                yield {
                    "protocol": PROTOCOL_VERSION,
                    "operations": list(OPERATIONS),
                    "numbers": "exact",
                }
                continue
            answer = operation(request.get("op")).answer(member(request, "input", dict))
            yield {
                "id": case_id,
                **answer.reply_json(digits),
                "expected": answer.expected_json(digits),
            }
        except PartitionRefError as error:
            yield {"id": case_id, "error": error.code, "message": str(error)}


def _id_of(request: dict[str, Any]) -> str | int | None:
    case_id = request.get("id")
    if case_id is None or isinstance(case_id, str):
        return case_id
    return integer(case_id, "an id that is not text", least=-(2**63), most=2**64)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Of a line that is too long, only the start is kept."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LINE_BYTES + 1)
        yield line
