"""The vectors as a folder: JSON Lines by operation, their schema, and a manifest of checksums."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from partition_ref.data.json_text import json_document, json_line
from partition_ref.data.whole import PathLike, refuse_overwriting, write_together
from partition_ref.errors import InputError
from partition_ref.exact.planning import Progress
from partition_ref.oracle.cases import (
    FLAGS,
    VECTOR_VERSION,
    as_names,
    cases,
    checked_count,
    matching_operations,
)
from partition_ref.oracle.operations import OPERATIONS

_FORMAT = "partition-ref-vectors"

Schema = dict[str, Any]


def write_vectors(
    folder: PathLike,
    operations: Iterable[str] = (),
    *,
    flags: Collection[str] = (),
    ids: Collection[str] = (),
    seed: int | None = None,
    count: int | None = None,
    edition: int | None = None,
    large: bool = False,
    progress: Progress | None = None,
) -> int:
    """Write the published vectors, or fresh ones, and say how many there are.

    They are selected as by `cases`. Those with the flag "large" take hundreds of megabytes, and are
    left out unless `large` is set, or they are asked for by that flag or by id.
    The files go in `folder`.

    >>> import tempfile
    >>> from partition_ref.testing import write_vectors
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_vectors(folder, ["subside", "quantile_cut"], count=3)
    6
    """
    folder, count = Path(folder), checked_count(count)
    names, texts = matching_operations(operations), {}
    _prepare(folder)
    large = large or bool(ids) or "large" in as_names(flags)
    # Ids are looked up together; otherwise one operation's cases are drawn at a time.
    groups = [names] if ids else [[name] for name in names]
    for done, group in enumerate(groups, 1):
        found = cases(group, flags=flags, ids=ids, seed=seed, count=count, edition=edition)
        kept = [case for case in found if large or "large" not in case.input_flags]
        for name in group:
            lines = [json_line(x.line()) + "\n" for x in kept if x.operation.name == name]
            if lines or not (flags or ids):
                texts[f"{name}.jsonl"] = "".join(lines)
        if progress:
            progress(done, len(groups))
    total = sum(text.count("\n") for text in texts.values())
    if not total:
        raise InputError("no case is selected, so there is nothing to write")
    texts["schema.json"] = json.dumps(_line_schema(), indent=1) + "\n"
    files = [{"name": name, "sha256": checksum(text)} for name, text in texts.items()]
    manifest = {"format": _FORMAT, "version": VECTOR_VERSION, "seed": seed, "count": count}
    texts["manifest.json"] = json_document({**manifest, "cases": total, "files": files})
    write_together(folder, texts)
    return total


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _prepare(folder: Path) -> None:
    """Make the folder, and refuse to overwrite any file that is not from earlier vectors."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / "manifest.json"
    is_ours = manifest.is_file() and _FORMAT.encode() in manifest.read_bytes()
    for name in ("manifest.json", "schema.json", *(f"{op}.jsonl" for op in OPERATIONS)):
        if not is_ours and (folder / name).exists():
            raise InputError(f"{folder / name} is not of these vectors: choose another folder")
        refuse_overwriting(folder / name)


def _line_schema() -> Schema:
    line = _object(
        {
            "version": {"const": VECTOR_VERSION},
            "id": {"type": "string", "pattern": "^[a-z0-9_.]+-[0-9a-f]{12}$"},
            "op": {"enum": list(OPERATIONS)},
            "clause": {"type": "string"},
            "flags": _list({"enum": list(FLAGS)}),
            "doubles": "boolean",
            "input": {"type": "object"},
            "expected": {"type": "object"},
        }
    )
    by_operation = [
        {
            "if": {"properties": {"op": {"const": op.name}}},
            "then": {"properties": {"input": _object(op.inputs), "expected": _expected(op.output)}},
        }
        for op in OPERATIONS.values()
    ]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One partition-ref vector",
        **line,
        "allOf": by_operation,
        "$defs": _types(),
    }


def _types() -> dict[str, Schema]:
    vote = {"enum": ["F", "G"]}
    gap: dict[str, str | Schema] = {
        "score": {"oneOf": [_schema("rational"), _schema("real")]},
        "axis": "integer",
        "last_left": "number",
        "first_right": "number_or_null",
        "missing?": {"enum": ["left", "right"]},
    }
    step = {
        "relation": {"enum": ["<=", "<", "slice"]},
        "planes": _list(_object({"axis": "integer", "threshold": "number"})),
    }
    parameters: dict[str, str | Schema] = {
        "k?": "integer",
        "p?": "number",
        "m?": "integer",
        "v?": "number",
        "q2?": "boolean",
        "criterion?": {"enum": ["stoller", "ks"]},
    }
    node = {"oneOf": [_schema("step"), _object({"says": vote})]}
    return {
        "boolean": {"type": "boolean"},
        "legal": {"const": True},
        "integer": {"type": "integer"},
        "number": {"type": "string", "pattern": r"^(-?(inf|[0-9]+([./][0-9]+)?)|nan)$"},
        "numbers": _list("number"),
        "rows": _list("numbers"),
        "number_or_null": {"oneOf": [_schema("number"), {"type": "null"}]},
        "rows_with_nulls": _list(_list("number_or_null")),
        "samples": _list("rows"),
        "labels": _list({"type": "string"}),
        "label_rows": _list("labels"),
        "box": _object(
            {"a": "numbers", "b": "numbers", "r": _list("integer"), "subsides?": "boxes"}
        ),
        "region": _schema("box"),
        "boxes": _list("box"),
        "vertices": _schema("rows"),
        "piece": {"oneOf": [{"type": "null"}, _schema("box")]},
        "daughters": {"oneOf": [{"type": "null"}, _schema("boxes")]},
        "leaves": _list(_object({"box": "box", "says": vote})),
        "measure": _object({"atoms": _list(_object({"at": "numbers", "mass": "number"}))}),
        "parameters": _object(parameters),
        "rational": _schema("number"),
        "real": _object({key: {"type": "string"} for key in ("low", "high", "double")}),
        "cases": _list({"enum": ["3.03", "3.04", "3.05"]}),
        "split": {"oneOf": [{"type": "null"}, _object(gap)]},
        "step": _object(step),
        "tree": _object({"nodes": _list(node), "predictions": _list(vote)}),
        "classification": _object({"scores": _list("rational"), "population": "integer"}),
    }


def _expected(output: str) -> Schema:
    right = _object({"output": output, "allowed?": _list(output), "choices?": _list(_list("step"))})
    return {"oneOf": [right, _object({"error": {"type": "string"}})]}


def _object(members: Mapping[str, str | Schema]) -> Schema:
    return {
        "type": "object",
        "properties": {key.rstrip("?"): _schema(kind) for key, kind in members.items()},
        "required": [key for key in members if not key.endswith("?")],
        "additionalProperties": False,
    }


def _list(kind: str | Schema) -> Schema:
    return {"type": "array", "items": _schema(kind)}


def _schema(kind: str | Schema) -> Schema:
    return {"$ref": f"#/$defs/{kind}"} if isinstance(kind, str) else kind
