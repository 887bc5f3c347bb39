"""The two kinds of port: a running program, and a file of its answers."""

import os
import queue
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any, cast

from partition_ref.data.json_text import json_line, member
from partition_ref.data.whole import PathLike, read_text
from partition_ref.errors import InputError, PartitionRefError, located, shown
from partition_ref.exact.numbers import printable
from partition_ref.limits import MAX_PROTOCOL_LINE_BYTES
from partition_ref.oracle.cases import LARGE_BYTES, Case, operation_of
from partition_ref.oracle.input_cache import cached_input_line
from partition_ref.oracle.operations import operation
from partition_ref.oracle.protocol import PROTOCOL_VERSION, Handshake, message_from

_STDERR_TAIL = 1000
_GRACE_SECONDS = 1


class PortError(PartitionRefError):
    """A port hung, crashed or broke the protocol, so the run cannot go on."""


class AnswerFile:
    """What a port would have printed: its handshake, if any, and its replies in any order."""

    def __init__(self, path: PathLike) -> None:
        self.replies: dict[str, Mapping[str, Any]] = {}
        self._handshake: Handshake | None = None
        for number, line in enumerate(read_text(path).split("\n"), 1):
            with located(f"{path}, line {number}"):
                if line.strip():
                    self._take(message_from(line.encode()))

    def handshake(self, digits: int) -> Handshake:
        return self._handshake or Handshake(tuple(dict.fromkeys(map(operation_of, self.replies))))

    def reply(self, case: Case) -> Mapping[str, Any] | None:
        """None if the file has no answer to this case."""
        return self.replies.get(case.id)

    def _take(self, message: Mapping[str, Any]) -> None:
        if "protocol" in message and not self.replies:
            self._handshake = Handshake.from_json(message)
        elif (case_id := member(message, "id", str)) in self.replies:
            raise InputError(f"{shown(case_id)} is answered twice")
        else:
            operation(operation_of(case_id))
            self.replies[case_id] = message


def request_for(case: Case, uses_cache: bool = False) -> str:
    given = cached_input_line(case) if uses_cache else case.input_line
    return f'{{"id":"{case.id}","op":"{case.operation.name}","input":{given}}}'


class ProcessPort:
    """A port as a child process, run without a shell. Leaving the `with` block kills it."""

    def __init__(self, command: Sequence[str], timeout: float, uses_cache: bool = False) -> None:
        pipe = subprocess.PIPE
        # In a session of its own, so that whatever it starts can be stopped with it.
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise InputError(
                f"cannot start {shown(command[0])}: {error.strerror}. There is no shell, so give "
                "the program or its interpreter first, and each argument as a word of its own"
            ) from None
        self._stdin, self._stdout, self._stderr = (
            cast(IO[bytes], stream)
            for stream in (self._process.stdin, self._process.stdout, self._process.stderr)
        )
        self._timeout, self._uses_cache, self._stderr_tail = timeout, uses_cache, b""
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._keep_stderr_tail, daemon=True)
        self._listener.start()
        threading.Thread(target=self._trade_lines, daemon=True).start()

    def __enter__(self) -> "ProcessPort":
        return self

    def __exit__(self, *exception: object) -> None:
        self._requests.put(b"")
        try:
            self._wait()
        finally:
            if hasattr(os, "killpg"):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()

    def handshake(self, digits: int) -> Handshake:
        try:
            hello = json_line({"protocol": PROTOCOL_VERSION, "digits": digits})
            return Handshake.from_json(self._ask(hello))
        except InputError as error:
            raise self._failure(f"gave a bad handshake: {error}") from None

    def reply(self, case: Case) -> dict[str, Any]:
        reply = self._ask(request_for(case, self._uses_cache))
        if reply.get("id") != case.id:
            raise self._failure(f"did not copy the request's id into its reply {shown(reply)}")
        return reply

    def exchange(self, request: str) -> bytes:
        """Send a line, and give the port's next line."""
        self._requests.put(request.encode() + b"\n")
        seconds = self._timeout * (1 + len(request) // LARGE_BYTES)
        try:
            line = self._replies.get(timeout=seconds)
        except queue.Empty:
            advice = "It must reply and flush before the input ends; --timeout allows longer"
            raise self._failure(f"gave no reply in {seconds:g} s. {advice}") from None
        if not line:
            status = self._wait()
            self._listener.join(_GRACE_SECONDS)
            raise self._failure(
                "closed its output" if status is None else f"exited with status {status}"
            )
        return line

    def _ask(self, request: str) -> dict[str, Any]:
        try:
            return message_from(self.exchange(request))
        except InputError as error:
            raise self._failure(
                f"broke the protocol (logs belong on standard error): {error}"
            ) from None

    def _wait(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(_GRACE_SECONDS)
        return None

    def _failure(self, what: str) -> PortError:
        said = "\n    ".join(
            map(printable, self._stderr_tail.decode(errors="replace").splitlines())
        )
        return PortError(
            f"the port {what}" + (f"\n  Its standard error ends:\n    {said}" if said else "")
        )

    def _trade_lines(self) -> None:
        """Send each request and read its reply. This runs in a thread, since either can block."""
        with suppress(OSError), self._stdout, self._stdin:
            while request := self._requests.get():
                with suppress(OSError):  # A port that has gone may have left a last line.
                    self._stdin.write(request)
                    self._stdin.flush()
                self._replies.put(self._stdout.readline(MAX_PROTOCOL_LINE_BYTES + 1))

    def _keep_stderr_tail(self) -> None:
        with self._stderr:
            while chunk := os.read(self._stderr.fileno(), 1 << 16):
                self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_TAIL:]
