"""The input of a case, from Python objects to JSON and back."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from partition_ref.data.json_text import member
from partition_ref.exact.numbers import Infinity, extended, number_text, rational
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, Region
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.files.box_json import (
    basic_box_from,
    box_from,
    box_json,
    measure_from,
    measure_json,
)
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.oracle.operation import Input, Operation


def input_json(value: Any) -> Any:
    """Boxes, measures and numbers as JSON. A double is written as its exact decimal."""
    match value:
        case Region():
            return input_json(box_json(value))
        case DiscreteMeasure():
            return input_json(measure_json(value))
        case Fraction() | Infinity():
            return number_text(value)
        case float():
            return number_text(extended(value))
        case str() if re.fullmatch(r"-?[0-9]+/[1-9][0-9]*", value):
            return number_text(rational(value))
        case dict():
            return {key: input_json(entry) for key, entry in value.items()}
        case list() | tuple():
            return [input_json(entry) for entry in value]
    return value


def arguments_of(operation: Operation, given: Input) -> dict[str, Any]:
    """Each member of the input, read by its type in the schema. Illegal input may raise."""
    kinds = operation.input_types
    return {key: _READERS.get(kinds[key], _numbers)(value) for key, value in given.items()}


def _numbers(value: Any) -> Any:
    if isinstance(value, list):
        return [_numbers(entry) for entry in value]
    return None if value is None else extended(value)


def region_from(value: object) -> Box | BasicBox:
    """A box, or else a triple (2.01) that stands for the empty set."""
    core = basic_box_from(value)
    return core if core.is_empty and not member(value, "subsides", list, []) else box_from(value)


def _parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: extended(x) if key in ("p", "v") else x for key, x in given.items()}


_READERS: dict[str, Callable[[Any], Any]] = {
    "integer": int,
    "labels": list,
    "label_rows": lambda rows: [list(row) for row in rows],
    "parameters": _parameters,
    "box": box_from,
    "region": region_from,
    "boxes": lambda boxes: [box_from(box) for box in boxes],
    "leaves": lambda leaves: [(box_from(leaf["box"]), leaf["says"]) for leaf in leaves],
    "measure": measure_from,
}
