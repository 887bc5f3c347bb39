"""The finished rows of one table, kept on disk so that an interrupted run can resume.

The first line names the format and the request. Each other line is one row, after a checksum that
covers the first line too. A torn line, or one from another table, fails it and is passed over.
"""

import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path

from partition_ref.errors import InputError
from partition_ref.exact.text import fraction_text
from partition_ref.files.json_text import json_line, parse_json
from partition_ref.files.whole import PathLike, is_device, write_whole
from partition_ref.tables.cells import Cell, Mark
from partition_ref.tables.table import Table

JOURNAL_VERSION = 1

_APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)


def fingerprint(table: Table) -> str:
    """A digest of all that decides which cells a table's rows hold, and in what order."""
    axes = [
        [axis.name, [[fraction_text(number) for number in run] for run in axis.runs]]
        for axis in table.axes
    ]
    request = json_line([axes, table.columns, table.digits, table.places])
    return hashlib.sha256(request.encode()).hexdigest()


def journal_beside(output: PathLike, table: Table) -> Path | None:
    """Where a run that writes this file keeps its journal. A device or a pipe has none."""
    if is_device(output):
        return None
    target = Path(os.path.realpath(output))
    # Named after the request, so that another one neither reads nor destroys it.
    return target.with_name(f"{target.name[:50]}.{fingerprint(table)[:12]}.resume")


class Journal:
    """A table's journal, which is begun if the file is not there."""

    def __init__(self, path: PathLike, table: Table) -> None:
        self._path = Path(path)
        header = {"format": "table-journal", "version": JOURNAL_VERSION}
        first_line = json_line({**header, "request": fingerprint(table)}).encode() + b"\n"
        self._seed = zlib.crc32(first_line)
        if not self._path.exists():
            with write_whole(path, binary=True) as draft:
                draft.write(first_line)
        if not self._path.is_file() or self._start(len(first_line)) != first_line:
            raise InputError(
                f"{path} is not a version {JOURNAL_VERSION} journal of this table. It is left as "
                "it is: remove it, or name another journal",
                "foreign-journal",
            )

    def replay(self) -> Iterator[tuple[int, list[Cell]]]:
        """Every sound row with its number, in the order in which they were finished."""
        line = b"\n"
        with open(self._path, "rb") as file:
            for line in file:
                checksum, _, record = line.rstrip(b"\n").partition(b" ")
                if record and checksum == self._checksum(record):
                    row, *cells = parse_json(record.decode(), str(self._path))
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

    def _start(self, length: int) -> bytes:
        with open(self._path, "rb") as file:
            return file.read(length)

    def _checksum(self, record: bytes) -> bytes:
        return b"%08x" % zlib.crc32(record, self._seed)

    def _append(self, lines: bytes) -> None:
        try:
            # Never created here: without its first line it would be no journal.
            with open(os.open(self._path, _APPEND), "ab") as file:
                file.write(lines)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from error
