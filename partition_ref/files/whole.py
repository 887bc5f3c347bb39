"""Files that are written whole or not at all, and text that is read in one encoding."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from partition_ref.exact.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def write_whole(path: PathLike, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a draft that replaces `path` only if the block ends well. Text is UTF-8 with LF."""
    options: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": ""}
    suffix = "b" if binary else ""
    if Path(path).exists() and not Path(path).is_file():
        # A device or a pipe must be written to, not replaced.
        with open(path, "w" + suffix, **options) as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".partition-ref-{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "x" + suffix, **options) as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.filename in (None, str(draft)) and error.errno:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def read_text(path: PathLike, encoding: str = "utf-8", advice: str = "save it as UTF-8") -> str:
    """A file's text, without a byte-order mark."""
    try:
        return Path(path).read_bytes().decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text ({error}): {advice}") from None
    except LookupError:
        raise InputError(f"{encoding!r} is not the name of a text encoding") from None


def refuse_overwriting(output: PathLike | None, *inputs: PathLike) -> None:
    """Stop a command whose output would replace one of its own inputs."""
    if output is not None and os.path.isfile(output):
        for source in inputs:
            if os.path.exists(source) and os.path.samefile(output, source):
                raise InputError(f"the output {output} would replace the input {source}")
