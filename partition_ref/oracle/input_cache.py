"""Keeps the long inputs of the published cases on disk, so that only a first run rebuilds them."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from partition_ref.oracle import prepared
from partition_ref.oracle.cases import Case, StoredCase, id_for


def cached_input_line(case: Case) -> str:
    """The case's `input_line`. No other input than a published one is ever written.

    A file is used only if it has the hash in its case's id, so a damaged or half-written one is
    just rebuilt. If the cache cannot be written, the run goes on without it.
    """
    if not isinstance(case, StoredCase) or case.size < prepared.LONG_INPUT:
        return case.input_line
    with suppress(OSError, RuntimeError, zlib.error):
        kept = zlib.decompressobj().decompress((_folder() / case.id).read_bytes(), case.size)
        if id_for(case.operation.name, kept) == case.id:
            return kept.decode()
    line = case.input_line
    with suppress(OSError, RuntimeError):
        _folder().mkdir(parents=True, exist_ok=True)
        (_folder() / case.id).write_bytes(zlib.compress(line.encode(), 1))
    return line


def _folder() -> Path:
    """Raises RuntimeError if the user has no home folder."""
    given = Path(os.environ.get("XDG_CACHE_HOME", ""))  # The standard ignores a relative path.
    return (given if given.is_absolute() else Path.home() / ".cache") / "partition-ref"
