"""The vectors as a folder: JSON Lines by operation, their schema, and a manifest of checksums."""

import hashlib
import json
from contextlib import ExitStack
from pathlib import Path

from partition_ref.errors import InputError
from partition_ref.files.json_text import json_document, json_line
from partition_ref.files.whole import PathLike, write_whole
from partition_ref.oracle.registry import OPERATIONS
from partition_ref.oracle.vectors.case import VECTOR_VERSION
from partition_ref.oracle.vectors.choice import cases_of
from partition_ref.oracle.vectors.schema import line_schema
from partition_ref.progress import Progress

_FORMAT = "partition-ref-vectors"


def write_vectors(
    folder: PathLike,
    *,
    seed: int | None = None,
    count: int | None = None,
    progress: Progress | None = None,
) -> int:
    """Write the published vectors, or fresh ones, and say how many there are."""
    folder = Path(folder)
    _refuse_others_files(folder)
    texts = {}
    for name in OPERATIONS:
        lines = (json_line(case.line()) + "\n" for case in cases_of(name, seed, count))
        texts[f"{name}.jsonl"] = "".join(lines)
        if progress:
            progress(len(texts), len(OPERATIONS))
    total = sum(text.count("\n") for text in texts.values())
    texts["schema.json"] = json.dumps(line_schema(), indent=1) + "\n"
    files = [{"name": name, "sha256": _checksum(text)} for name, text in texts.items()]
    manifest = {"format": _FORMAT, "version": VECTOR_VERSION, "seed": seed, "count": count}
    texts["manifest.json"] = json_document({**manifest, "cases": total, "files": files})
    folder.mkdir(parents=True, exist_ok=True)
    # No file is put in place until every draft is on the disk.
    with ExitStack() as drafts:
        for name, text in texts.items():
            file = drafts.enter_context(write_whole(folder / name))
            file.write(text)
            file.flush()
    return total


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _refuse_others_files(folder: Path) -> None:
    """A project's own schema.json or manifest.json must not be lost to a mistyped folder."""
    manifest = folder / "manifest.json"
    if not (manifest.is_file() and _FORMAT.encode() in manifest.read_bytes()):
        for name in ("manifest.json", "schema.json", *(f"{op}.jsonl" for op in OPERATIONS)):
            if (folder / name).exists():
                raise InputError(f"{folder / name} is not of these vectors: choose another folder")
