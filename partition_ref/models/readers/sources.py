"""Imports a lone tree from an estimator, a dictionary or a file, and exports it as JSON."""

import os
from collections.abc import Mapping
from typing import Any

from partition_ref.data.json_text import json_document, parse_json
from partition_ref.data.whole import PathLike, read_text, write_whole
from partition_ref.errors import InputError, located
from partition_ref.gordon_olshen.files.store import from_document
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.models.imported import ImportedTree
from partition_ref.models.readers.from_sklearn import from_sklearn
from partition_ref.models.readers.json_form import imported_from, imported_json


def import_tree(source: Any) -> ImportedTree:
    """Read a fitted scikit-learn tree, or the JSON form as a dictionary or a path.

    The result sends every double to the leaf that the library sends it to.

    >>> from partition_ref import import_tree
    >>> fork = {"axis": 0, "relation": "<", "threshold": "1/2", "left": 1, "right": 2}
    >>> tree = import_tree({
    ...     "format": "partition-ref-imported-tree", "version": 1, "features": 1,
    ...     "numbers": "exact", "nodes": [fork, {"says": "a"}, {"says": "b"}],
    ... })
    >>> tree.predict([["0.49"], ["0.5"]])
    ['a', 'b']
    """
    if isinstance(tree := any_tree(source), Tree):
        raise InputError("this is one of partition-ref's own trees, which needs no import")
    return tree


def export_tree(source: Any, path: PathLike) -> None:
    """Write whatever `import_tree` takes in the JSON form, for `partition-ref audit`.

    `source` is the tree, and `path` the file to write.

    >>> from partition_ref import export_tree, import_tree
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model = DecisionTreeClassifier().fit([[0], [1]], ["a", "b"])
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     export_tree(model, f"{folder}/tree.json")
    ...     import_tree(f"{folder}/tree.json") == import_tree(model)
    True
    """
    text = json_document(imported_json(import_tree(source)))
    with write_whole(path) as file:
        file.write(text)


def any_tree(source: Any) -> ImportedTree | Tree:
    """Another library's tree, imported, or one of our own."""
    if isinstance(source, (ImportedTree, Tree)):
        return source
    if isinstance(wrapped := getattr(source, "tree_", None), Tree):
        return wrapped
    if isinstance(getattr(source, "trees_", None), tuple):
        raise InputError("this classifier has a tree for each class: give one of its trees_")
    if isinstance(source, (str, os.PathLike)):
        return _from_json(parse_json(read_text(source), str(source)), str(source))
    return _from_json(source, "the tree") if isinstance(source, Mapping) else from_sklearn(source)


def _from_json(document: object, name: str) -> ImportedTree | Tree:
    if isinstance(document, Mapping) and document.get("format") == "partition-ref-tree":
        own = from_document(document, name)
        assert isinstance(own, Tree)
        return own
    with located(f"cannot load {name}"):
        return imported_from(document)
