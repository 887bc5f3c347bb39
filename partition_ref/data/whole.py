"""Reading text, writing files completely or not at all, and writing CSV safe for spreadsheets."""

import errno
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from partition_ref.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
"""The name of a file."""

# A lone surrogate, which JSON can hold and UTF-8 cannot, is written as a backslash escape.
_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}


@contextmanager
def write_whole(path: PathLike, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a temporary file that replaces `path` if the block succeeds. Text is UTF-8 with LF."""
    options = {} if binary else _TEXT
    suffix = "b" if binary else ""
    if is_device(path):
        # Reopening one of our own descriptors would lose its file offset, so it is duplicated.
        link = _descriptor_link(path)
        own = link is not None and link.parent.samefile("/dev/fd")
        with open(os.dup(int(link.name)) if link and own else path, "a" + suffix, **options) as out:
            yield out
        return
    target = _replaceable(path)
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


def write_together(folder: Path, texts: Mapping[str, str]) -> None:
    """Write several files, by name. None is put in place until every draft is on the disk."""
    with ExitStack() as drafts:
        for name, text in texts.items():
            print(text, end="", file=drafts.enter_context(write_whole(folder / name)), flush=True)


def is_device(path: PathLike) -> bool:
    """Whether this is a device, a pipe or an open descriptor, to be appended to, not replaced."""
    file = Path(path)
    return bool(_descriptor_link(path)) or (file.exists() and not (file.is_file() or file.is_dir()))


def _descriptor_link(path: PathLike) -> Path | None:
    """The name such as /dev/fd/1 that a path leads through, as /dev/stdout does."""
    link = Path(path)
    while not re.fullmatch(r"/dev/fd|/proc/.+/fd", os.path.realpath(link.parent)):
        if not (link.is_symlink() and link.exists()):
            return None
        link = link.parent / link.readlink()
    return link if link.exists() else None


def _replaceable(path: PathLike) -> Path:
    """The path with links resolved. A read-only file is refused, as a rename would replace it."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError(errno.EISDIR, "Is a directory", os.fspath(path))
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise OSError(errno.EACCES, "The file is read-only", os.fspath(path))
    return target


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A file's text, without a byte-order mark. Omit `encoding` if the format is always UTF-8."""
    advice = "give its `encoding`, such as cp1252 or utf-16"
    if encoding is None:
        encoding, advice = "utf-8", "save it as UTF-8"
    try:
        return Path(path).read_bytes().decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text ({error}): {advice}") from None
    except LookupError:
        raise InputError(f"{encoding!r} is not the name of a text encoding") from None


def refuse_overwriting(output: PathLike | None, *inputs: PathLike) -> None:
    """Stop a command before its work if its output is one of its inputs, or cannot be written."""
    if output is None:
        return
    for source in inputs:
        if os.path.isfile(output) and os.path.exists(source) and os.path.samefile(output, source):
            raise InputError(f"the output {output} would replace the input {source}")
    if not is_device(output):
        try:
            tempfile.TemporaryFile(dir=_replaceable(output).parent).close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(output)) from None


# A spreadsheet does not run a plain number, or operators with no operands, as a formula.
_HARMLESS = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|[-+=@/ ]+")
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def csv_line(cells: Iterable[object]) -> str:
    """One row. A cell that a spreadsheet would run as a formula gets a leading apostrophe.

    >>> print(csv_line(["=1+1", "-1", "+", "a;b"]), end="")
    '=1+1,-1,+,"a;b"
    """
    return ",".join(_cell(str(cell)) for cell in cells) + "\n"


def _cell(text: str) -> str:
    if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    # Some locales split at semicolons or tabs, which the csv module would leave bare.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
