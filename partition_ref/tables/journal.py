"""The finished rows of one table, kept on disk so that an interrupted run can resume.

The first line names the format and the request. Each other line is one row, after a checksum that
covers the first line too. A torn line, or one from another table, fails it and is passed over.

Runs of one table may share a journal. Each only appends, and holds the file open, so it is not
disturbed when another finishes and removes it.
"""

import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import IO

from partition_ref.data.json_text import json_line, parse_json
from partition_ref.data.whole import PathLike, is_device
from partition_ref.errors import InputError
from partition_ref.exact.numbers import fraction_text
from partition_ref.tables.cells import Cell, Mark
from partition_ref.tables.table import Table

JOURNAL_VERSION = 1

_OPEN_FLAGS = os.O_RDWR | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)


def fingerprint(table: Table) -> str:
    """A digest of all that decides which cells a table's rows hold, and in what order."""
    axes = [
        [axis.name, [[x if isinstance(x, str) else fraction_text(x) for x in r] for r in axis.runs]]
        for axis in table.axes
    ]
    request = [axes, table.columns, table.digits, table.places]
    revision = table.family.revision([c.quantity for c in table.columns], table.parameters(0))
    return hashlib.sha256(json_line([*request, *filter(None, [revision])]).encode()).hexdigest()


def journal_beside(output: PathLike, table: Table) -> Path | None:
    """Where a run that writes this file keeps its journal. A device or a pipe has none."""
    if is_device(output):
        return None
    target = Path(os.path.realpath(output))
    # Named after the request, so that another one neither reads nor destroys it.
    return target.with_name(f"{target.name[:50]}.{fingerprint(table)[:12]}.resume")


class Journal:
    """A table's journal, which is begun if the file is absent or empty. It must be closed."""

    def __init__(self, path: PathLike, table: Table) -> None:
        header = {"format": "table-journal", "version": JOURNAL_VERSION}
        first_line = json_line({**header, "request": fingerprint(table)}).encode() + b"\n"
        self._path, self._seed = str(path), zlib.crc32(first_line)
        foreign = InputError(
            f"{path} is not a version {JOURNAL_VERSION} journal of this table. It is left as it "
            "is: remove it, or name another `journal`",
            "foreign-journal",
        )
        if is_device(path):
            raise foreign
        self._descriptor = os.open(path, _OPEN_FLAGS, 0o666)
        start = os.read(self._descriptor, len(first_line))
        if not start:
            self._append(first_line)
        elif start != first_line:
            self.close()
            raise foreign

    def close(self) -> None:
        os.close(self._descriptor)

    def replay(self) -> Iterator[tuple[int, list[Cell]]]:
        """Every sound row with its number, in the order in which they were finished."""
        line = b"\n"
        with self._file("rb") as file:
            file.seek(0)
            for line in file:
                checksum, _, record = line.rstrip(b"\n").partition(b" ")
                if record and checksum == self._checksum(record):
                    row, *cells = parse_json(record.decode(), self._path)
                    yield row, [Mark(**c) if isinstance(c, dict) else Decimal(c) for c in cells]
        if not line.endswith(b"\n"):
            self._append(b"\n")  # Else the next row would be lost with the torn one.

    def record(self, rows: Iterable[tuple[int, list[Cell]]]) -> None:
        """Hand rows to the system at once, so that they outlive this process."""
        records = (
            json_line([row, *(asdict(c) if isinstance(c, Mark) else f"{c:e}" for c in cells)])
            for row, cells in rows
        )
        lines = (b"%s %s\n" % (self._checksum(r), r) for r in map(str.encode, records))
        self._append(b"".join(lines))

    def _checksum(self, record: bytes) -> bytes:
        return b"%08x" % zlib.crc32(record, self._seed)

    def _append(self, lines: bytes) -> None:
        with self._file("ab") as file:
            file.write(lines)

    @contextmanager
    def _file(self, mode: str) -> Iterator[IO[bytes]]:
        try:
            with open(self._descriptor, mode, closefd=False) as file:
                yield file
        except OSError as error:
            raise OSError(error.errno, error.strerror, self._path) from error
