"""The JSON Schema of a vector's line, made from the registry."""

from collections.abc import Mapping
from typing import Any

from partition_ref.oracle.registry import OPERATIONS
from partition_ref.oracle.vectors.case import FLAGS, VECTOR_VERSION

Schema = dict[str, Any]


def line_schema() -> Schema:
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
    gap = {"score": "rational", "axis": "integer", "last_left": "number", "first_right": "number"}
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
        "samples": _list("rows"),
        "labels": _list({"type": "string"}),
        "box": _object(
            {"a": "numbers", "b": "numbers", "r": _list("integer"), "subsides?": "boxes"}
        ),
        "boxes": _list("box"),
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
