"""Writes a model to a file: as an ONNX graph that is proved right first, or in the JSON form."""

import os
from importlib.util import find_spec
from typing import Any

from partition_ref.data.json_text import json_document
from partition_ref.data.whole import PathLike, write_whole
from partition_ref.errors import InputError, missing_extra, shown
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.numbers import Number
from partition_ref.models.compare.comparison import compare
from partition_ref.models.compare.verdict import ModelComparison
from partition_ref.models.library_check import checked_against_library
from partition_ref.models.onnx_writer import obstacle, onnx_graph
from partition_ref.models.precision import Width
from partition_ref.models.readers.from_xgboost import Iterations
from partition_ref.models.readers.model_json import model_json
from partition_ref.models.readers.model_sources import import_model


@collector_paused()
def export_model(
    source: Any,
    path: PathLike,
    *,
    numbers: Width | None = None,
    missing: bool = True,
    tolerance: Number | None = None,
    iterations: Iterations | None = None,
) -> ModelComparison | None:
    """Write whatever `import_model` takes: as ONNX if `path` ends in .onnx, and otherwise as JSON.

    A graph takes doubles, or float32 if `numbers` says so. It is written only if `compare` passes
    it, with `missing` and `tolerance` and without ties, and that comparison is returned. No library
    can run the JSON form, so its reading is first checked against the model's own library.
    `source` is the model, and `iterations` is as for `compare`.

    >>> from partition_ref import export_model, import_model
    >>> from sklearn.ensemble import ExtraTreesClassifier
    >>> forest = ExtraTreesClassifier(3).fit([[0], [1]], ["a", "b"])
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     export_model(forest, f"{folder}/forest.json")
    ...     import_model(f"{folder}/forest.json") == import_model(forest)
    True
    """
    model = import_model(source, iterations=iterations, numbers=numbers)
    if not all(isinstance(x, (str, int, float)) for x in model.classes):
        raise InputError(
            f"only classes that are text or numbers can be written: {shown(model.classes)}"
        )
    if not os.fspath(path).lower().endswith(".onnx"):
        text = json_document(model_json(checked_against_library(model)))
        with write_whole(path) as file:
            file.write(text)
        return None
    numbers = numbers or "float64"
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        raise missing_extra("onnx", "Writing ONNX")
    if reason := obstacle(model):
        raise InputError(f"the model cannot be written as ONNX, since {reason}", "not-proved")
    data = onnx_graph(model, numbers).SerializeToString()
    result = compare(model, data, numbers=numbers, missing=missing, tolerance=tolerance, ties=False)
    if not result.same:
        raise InputError(
            f"nothing was written, since the graph, b, was not proved right:\n{result}",
            "not-proved",
        )
    with write_whole(path, binary=True) as file:
        file.write(data)
    return result
