"""The input of a case as Python objects, for a function under test."""

from collections.abc import Callable, Mapping
from typing import Any

from partition_ref.exact.numbers import extended
from partition_ref.gordon_olshen.files.box_json import box_from, measure_from
from partition_ref.oracle.operation import Input, Operation


def arguments_of(operation: Operation, given: Input) -> dict[str, Any]:
    """Each member of the input, read by its type in the schema. Illegal input may raise."""
    kinds = operation.input_types
    return {key: _READERS.get(kinds[key], _numbers)(value) for key, value in given.items()}


def _numbers(value: Any) -> Any:
    if isinstance(value, list):
        return [_numbers(entry) for entry in value]
    return None if value is None else extended(value)


def _parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: extended(x) if key in ("p", "v") else x for key, x in given.items()}


_READERS: dict[str, Callable[[Any], Any]] = {
    "integer": int,
    "labels": list,
    "label_rows": lambda rows: [list(row) for row in rows],
    "parameters": _parameters,
    "box": box_from,
    "boxes": lambda boxes: [box_from(box) for box in boxes],
    "leaves": lambda leaves: [(box_from(leaf["box"]), leaf["says"]) for leaf in leaves],
    "measure": measure_from,
}
