"""Files that are written whole or not at all, and text that is read in one encoding."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from partition_ref.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

# Half of a surrogate pair, which JSON can hold and UTF-8 cannot, is spelled out as on a terminal.
_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}


@contextmanager
def write_whole(path: PathLike, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a draft that replaces `path` only if the block ends well. Text is UTF-8 with LF."""
    options = {} if binary else _TEXT
    suffix = "b" if binary else ""
    if is_device(path):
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


def is_device(path: PathLike) -> bool:
    """Whether this is a device, a pipe or the like, which must be written to and not replaced."""
    return Path(path).exists() and not Path(path).is_file()


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A file's text, without a byte-order mark. A format with no choice of `encoding` is UTF-8."""
    advice = "name its encoding with --encoding, such as cp1252 or utf-16"
    if encoding is None:
        encoding, advice = "utf-8", "save it as UTF-8"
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
