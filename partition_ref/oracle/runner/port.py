"""What the runner needs of an implementation, and a file of answers that stands in for one."""

from collections.abc import Mapping
from typing import Any, Protocol

from partition_ref.errors import InputError, PartitionRefError, shown
from partition_ref.files.json_text import member
from partition_ref.files.place import located
from partition_ref.files.whole import PathLike, read_text
from partition_ref.oracle.registry import operation
from partition_ref.oracle.runner.protocol import Support, message_from
from partition_ref.oracle.vectors.case import Case
from partition_ref.oracle.vectors.choice import operation_of


class PortError(PartitionRefError):
    """A port hung, crashed or broke the protocol, so the run cannot go on."""


class Port(Protocol):
    def handshake(self, digits: int) -> Support: ...

    def reply(self, case: Case) -> Mapping[str, Any] | None:
        """None if it has no answer to this case."""


class AnswerFile:
    """What a port would have printed: its handshake, if any, and its replies in any order."""

    def __init__(self, path: PathLike) -> None:
        self.replies: dict[str, Mapping[str, Any]] = {}
        self._support: Support | None = None
        for number, line in enumerate(read_text(path).split("\n"), 1):
            with located(f"{path}, line {number}"):
                if line.strip():
                    self._take(message_from(line.encode()))

    def handshake(self, digits: int) -> Support:
        return self._support or Support(tuple(dict.fromkeys(map(operation_of, self.replies))))

    def reply(self, case: Case) -> Mapping[str, Any] | None:
        return self.replies.get(case.id)

    def _take(self, message: Mapping[str, Any]) -> None:
        if "protocol" in message and not self.replies:
            self._support = Support.from_json(message)
        elif (case_id := member(message, "id", str)) in self.replies:
            raise InputError(f"{shown(case_id)} is answered twice")
        else:
            operation(operation_of(case_id))
            self.replies[case_id] = message
