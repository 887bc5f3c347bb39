"""Saving and loading. Every file names its format and that format's version."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.json_text import (
    check_version,
    choice_member,
    json_document,
    member,
    parse_json,
)
from partition_ref.data.whole import PathLike, read_text, write_whole
from partition_ref.errors import InputError, InputTypeError, located, shown
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.files import box_json
from partition_ref.gordon_olshen.files.tree_json import tree_from, tree_json
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.rules.tree import Tree

Stored: TypeAlias = Tree | Box | BasicBox | Partition | DiscreteMeasure
"""What `save` writes and `load` reads."""

VERSION = 1


class _Format(NamedTuple):
    kind: type
    write: Callable[[Any], dict[str, Any]]
    read: Callable[[object], Stored]


_FORMATS = {
    "partition-ref-tree": _Format(Tree, tree_json, tree_from),
    "partition-ref-box": _Format(Box, box_json.box_json, box_json.box_from),
    "partition-ref-basic-box": _Format(BasicBox, box_json.box_json, box_json.basic_box_from),
    "partition-ref-partition": _Format(Partition, box_json.partition_json, box_json.partition_from),
    "partition-ref-measure": _Format(DiscreteMeasure, box_json.measure_json, box_json.measure_from),
}


def save(value: Stored, path: PathLike) -> None:
    """Write a tree, box, partition or discrete measure as JSON, whole or not at all.

    `value` is what to save, and `path` the file to write.

    >>> import tempfile
    >>> from partition_ref import BasicBox, save
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(BasicBox.unit_cube(2), f"{folder}/cube.json")
    """
    text = json_document(document_of(value))
    with write_whole(path) as file:
        file.write(text)


def load(path: PathLike) -> Any:
    """Read back what `save` wrote. The result equals what was saved; a damaged file is refused.

    >>> import tempfile
    >>> from partition_ref import BasicBox, load, save
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(BasicBox.unit_cube(2), f"{folder}/square.json")
    ...     load(f"{folder}/square.json") == BasicBox.unit_cube(2)
    True
    """
    return from_document(parse_json(read_text(path), str(path)), str(path))


def load_tree(path: PathLike) -> Tree:
    if not isinstance(tree := load(path), Tree):
        raise InputError(f"{path} holds a {type(tree).__name__}, not a tree")
    return tree


def document_of(value: Stored) -> dict[str, Any]:
    for name, (kind, write, _) in _FORMATS.items():
        if isinstance(value, kind):
            return {"format": name, "version": VERSION, **write(value)}
    raise InputTypeError(
        f"{shown(value)} cannot be saved: a tree from fit, a box, a partition or a discrete "
        "measure can. Another library's tree is written by export_tree"
    )


def from_document(document: object, name: str) -> Stored:
    with located(f"cannot load {name}"):
        format_name = choice_member(document, "format", tuple(_FORMATS))
        check_version(member(document, "version", int), VERSION)
        return _FORMATS[format_name].read(document)
