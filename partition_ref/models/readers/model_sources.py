"""Imports a model from a fitted object, a dictionary or a file."""

import codecs
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from partition_ref.data.json_text import parse_json
from partition_ref.data.whole import PathLike
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.limits import MAX_MODEL_BYTES
from partition_ref.models.imported import ImportedTree
from partition_ref.models.model import Model
from partition_ref.models.precision import Width
from partition_ref.models.programs import Estimator, RunnableOnly, refuse_to_load, runnable_by
from partition_ref.models.readers import json_form
from partition_ref.models.readers.from_lightgbm import lightgbm_model, lightgbm_object
from partition_ref.models.readers.from_xgboost import (
    ITERATIONS,
    Iterations,
    xgboost_model,
    xgboost_object,
)
from partition_ref.models.readers.model_json import model_from
from partition_ref.models.readers.onnx_graph import onnx_model
from partition_ref.models.readers.sklearn_ensembles import kind_of, sklearn_model
from partition_ref.models.readers.sklearn_pipelines import WRAPPERS, in_sequence, pipeline_model
from partition_ref.models.readers.ubjson import is_ubjson, parse_ubjson

_PICKLES = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))  # How such files start.
_ONNX = b"\x08"
# The booster's name, after its 8-byte length.
_OLD_XGBOOST = re.compile(rb"\0{7}(gbtree|gblinear|dart)")
_XGBOOST_DUMP = re.compile(r'(booster\[0\]:\s*)?0:(\[|leaf=)|\[?\s*\{\s*"nodeid"')


def import_model(
    source: Any, *, iterations: Iterations | None = None, numbers: Width | None = None
) -> Model:
    """Read a model of scikit-learn, XGBoost, LightGBM or ONNX, or the JSON form of any other.

    `source` is a fitted object, a path, a file's bytes, or JSON as a dictionary. `iterations` says
    whether an XGBoost model that was stopped early means its "best" iteration or "all". A pipeline
    computes in the type of its input, which is "float64" unless `numbers` says "float32".

    >>> from partition_ref import import_model
    >>> fork = {"axis": 0, "relation": "<", "threshold": 1, "left": 1, "right": 2}
    >>> model = import_model({
    ...     "format": "partition-ref-model", "version": 1, "features": 1, "numbers": "float64",
    ...     "missing": False, "base": [10],
    ...     "trees": [{"nodes": [fork, {"value": [0.5]}, {"value": [2]}]}],
    ... })
    >>> model.apply([[0], [1]]), model.raw([[0]])
    ([(1,), (2,)], [(Fraction(21, 2),)])
    """
    if isinstance(model := tree_or_model(source, iterations), Model):
        return model if numbers is None else model.given_as(numbers)
    raise InputError(
        "this is one tree as the audit takes it, which has no outputs: write the model with "
        "export_model, not export_tree"
    )


def tree_or_model(source: Any, iterations: Iterations | None = None) -> Model | ImportedTree:
    """A model, or else a lone tree in the audit's form."""
    if iterations not in (None, *ITERATIONS):
        raise InputError(f"`iterations` is {shown(iterations)}, but must be 'best' or 'all'")
    if isinstance(source, (Model, ImportedTree)):
        return source
    if isinstance(source, (str, os.PathLike)):
        with _loading(str(source)):
            return _from_bytes(_contents(source), iterations)
    if isinstance(source, (bytes, bytearray)):
        with _loading("the model"):
            return _from_bytes(bytes(source), iterations)
    if isinstance(source, Mapping):
        with _loading("the model"):
            return _from_document(source, iterations)
    return _from_object(source, iterations)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Report any failure of a reader as a damaged file, so that readers need not check each key."""
    place = f"cannot load {name}"
    try:
        yield
    except RunnableOnly as refusal:
        refusal.args = (f"{place}: {refusal}",)
        raise
    except InputError as error:
        raise InputError(f"{place}: {error}", error.code) from None
    except LookupError as error:
        message = f"{place}: it is damaged: an entry that it needs is absent ({error!s:.60})"
        raise InputError(message, "damaged-model") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        message = f"{place}: it is damaged or cut short: {shown(str(error))}"
        raise InputError(message, "damaged-model") from None


def _contents(path: PathLike) -> bytes:
    with open(path, "rb") as file:
        is_huge = os.fstat(file.fileno()).st_size > MAX_MODEL_BYTES
        if is_huge or len(data := file.read(MAX_MODEL_BYTES + 1)) > MAX_MODEL_BYTES:
            raise InputError(f"it has over {MAX_MODEL_BYTES:,} bytes", "past-limit")
    return data


def _from_bytes(data: bytes, iterations: Iterations | None) -> Model | ImportedTree:
    if data.startswith(_PICKLES):
        raise InputError(
            "it is a pickle, which could run any code. Load it yourself if you trust it, and pass "
            "the object, or write it with export_model"
        )
    if _OLD_XGBOOST.search(data, 0, 300):
        raise InputError(
            "it is in XGBoost's old binary format. Load it with a release of XGBoost before 3.1, "
            'and call save_model("model.json")'
        )
    if data.startswith(_ONNX):
        return onnx_model(data)
    if is_ubjson(data):
        return xgboost_model(parse_ubjson(data), data, iterations)
    try:
        text = data.decode("utf-8-sig").lstrip()
    except UnicodeError:
        text = ""
    if text.startswith("tree"):
        return _as_saved(lightgbm_model(text), data)
    if _XGBOOST_DUMP.match(text):
        raise InputError(
            "it is XGBoost's dump_model, which leaves out the base score and the objective: give "
            "the file that save_model writes"
        )
    if not text.startswith("{"):
        raise InputError(
            "it is not ONNX, XGBoost's UBJSON, or UTF-8 text with XGBoost's JSON, LightGBM's model "
            "or the JSON form of a model"
        )
    # XGBoost's files are large, so a float is parsed only when it is needed.
    if '"learner_model_param"' in text:
        document = json.loads(text, parse_float=str)
        return _as_saved(xgboost_model(document, text.encode(), iterations), data)
    return _from_document(parse_json(text, "it"), iterations)


def _as_saved(model: Model, data: bytes) -> Model:
    """Mark a file as not runnable if its library would fail at its first bytes."""
    if data.startswith(codecs.BOM_UTF8):
        cause = "a byte-order mark: save it as plain UTF-8"
    elif data[:1].isspace() and model.library == "XGBoost":
        cause = "white space at its start: delete that"
    else:
        return model
    return replace(model, program=partial(refuse_to_load, model.library.lower(), cause))


def _from_document(document: Any, iterations: Iterations | None) -> Model | ImportedTree:
    if "learner" in document:
        return xgboost_model(document, json.dumps(document).encode(), iterations)
    if "tree_info" in document:
        raise InputError("it is LightGBM's dump_model: give the text that save_model writes")
    if document.get("format") == json_form.FORMAT:
        return json_form.imported_from(document)
    return model_from(document)


def _from_object(source: Any, iterations: Iterations | None) -> Model:
    library, name = type(source).__module__.partition(".")[0], type(source).__name__
    if library == "onnx" and name == "ModelProto":
        with _loading("the model"):
            return onnx_model(source)
    if library == "xgboost" and name.startswith(("XGB", "Booster")):
        return xgboost_object(source, iterations)
    if library == "lightgbm" and name.startswith(("LGBM", "Booster")):
        return lightgbm_object(source)
    if kind_of(source) in WRAPPERS:
        with runnable_by(Estimator(source)):
            *_, final = None, *in_sequence(source)
            last = _from_object(final, None)
            if iterations == "all" and len(_from_object(final, "all").trees) > len(last.trees):
                raise InputError(
                    f'`iterations` is "all", but this {kind_of(source)} predicts with the best '
                    "iteration of its last step, which was stopped early"
                )
            return pipeline_model(source, last)
    if hasattr(source, "predict"):
        with runnable_by(Estimator(source)):
            return sklearn_model(source)
    raise InputTypeError(
        f"the model is {shown(source)}, but must be a fitted tree model, a path or the JSON form"
    )
