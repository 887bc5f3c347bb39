"""Runs the real libraries on rows, so that a verdict does not rest on our reading alone.

A reader attaches a `Program` to its model: one of the functions here, bound to the model's source.
Calling it loads the source and returns a `Runner`, or raises `NotInstalled`. NumPy may be used
here, since every one of the libraries requires it.
"""

import importlib
import math
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.containers import Names
from partition_ref.errors import InputError
from partition_ref.models.understood import UNSUPPORTED

_WARNINGS_LOCK = threading.RLock()
_TITLES = {"sklearn": "scikit-learn", "xgboost": "XGBoost", "lightgbm": "LightGBM"}
_ONNX_INPUTS = {"tensor(float)": "float32", "tensor(double)": "float64"}


class NotInstalled(Exception):
    """A library cannot be imported. The argument is its name."""


class Runner(NamedTuple):
    """A model loaded in its library. Each function returns (values, labels); either may be None."""

    name: str
    """The library, with its version."""
    on_matrix: Callable[[Any], tuple[Any, Any]]
    """Predicts from a matrix of doubles, in which categories are given by their codes."""
    on_users_rows: Callable[[Any], tuple[Any, Any]] | None
    """Predicts from the user's own array, frame or sparse matrix. None for an ONNX graph."""
    names: Names = None


Program: TypeAlias = Callable[[], Runner]


class RunnableOnly(InputError):
    """The error for a model that we cannot read, but that its `program` can still run."""

    program: Program


@contextmanager
def runnable_by(program: Program) -> Iterator[None]:
    """Turn an "unsupported-model" error in the block into a `RunnableOnly` with this program."""
    try:
        yield
    except InputError as error:
        if error.code != UNSUPPORTED:
            raise
        refusal = RunnableOnly(str(error), error.code)
        refusal.program = program
        raise refusal from None


@contextmanager
def library_call(failure: str) -> Iterator[None]:
    """Turn a library's errors into `InputError`s, and hide the warnings that our probes provoke."""
    with _WARNINGS_LOCK, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except (NotInstalled, InputError):
            raise
        except Exception as error:  # Each library has errors of its own.
            reason = " ".join(str(error).partition("Stack trace")[0].split())
            raise InputError(f"{failure}: {reason:.400}", "does-not-run") from None


def installed(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise NotInstalled(module) from None


def release(module: str) -> tuple[int, ...]:
    """The major and minor version of an installed library."""
    return tuple(map(int, installed(module).__version__.split(".")[:2]))


def refuse_to_load(module: str, cause: str) -> Runner:
    """The program of a file that we can read, but on which its library fails or crashes."""
    installed(module)
    raise InputError(f"{library_version(module)} cannot load a file with {cause}", "does-not-run")


def run_estimator(
    estimator: Any,
    labels: Mapping[int, Sequence[Any]],
    gives_frames: bool = False,
    needs_sparse: bool = False,
) -> Runner:
    """Load anything with scikit-learn's interface.

    In the columns of `labels`, the estimator takes text and not codes. A pipeline that
    `gives_frames` from step to step is fed a frame, because it then rejects fewer values.
    """
    final = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    libraries = dict.fromkeys(type(x).__module__.partition(".")[0] for x in (estimator, final))
    names = getattr(estimator, "feature_names_in_", None)
    names = None if names is None else lightgbm_names(tuple(names))

    def predict(rows: Any) -> tuple[Any, Any]:
        has_scores = hasattr(estimator, "predict_proba")
        if not (has_scores or hasattr(estimator, "classes_")):
            return estimator.predict(rows), None
        return estimator.predict_proba(rows) if has_scores else None, estimator.predict(rows)

    def on_matrix(matrix: Any) -> tuple[Any, Any]:
        if needs_sparse:  # Store every entry, so that no 0 is mistaken for a missing value.
            stored = installed("scipy.sparse").csr_matrix(installed("numpy").ones_like(matrix))
            stored.data = matrix.ravel()
            return predict(stored)
        cells = matrix.astype(object) if labels else matrix
        for axis, texts in labels.items():
            text_of = dict(enumerate(texts))
            cells[:, axis] = [text_of.get(x, math.nan) for x in matrix[:, axis].tolist()]
        # XGBoost and LightGBM need no names, and take codes only in an array.
        if next(iter(libraries)) not in ("xgboost", "lightgbm") and (names or gives_frames):
            with suppress(NotInstalled):
                cells = installed("pandas").DataFrame(cells, columns=names).infer_objects()
        return predict(cells)

    return Runner(" and ".join(map(library_version, libraries)), on_matrix, predict, names)


def run_xgboost(source: Any, iterations: int | None, missing: float, gives_class: bool) -> Runner:
    """Load a Booster or its saved bytes, to predict with the first `iterations` rounds.

    `gives_class` is for `multi:softmax`, which predicts only a class. Its probabilities are
    computed here from the margins.
    """
    xgboost, numpy = installed("xgboost"), installed("numpy")
    booster = xgboost.Booster(model_file=bytearray(source)) if type(source) is bytes else source
    options = {"iteration_range": (0, iterations or 0), "validate_features": False}

    def predict(rows: Any) -> tuple[Any, Any]:
        try:
            matrix = xgboost.DMatrix(rows, missing=missing, enable_categorical=True)
            values = booster.predict(matrix, output_margin=gives_class, **options)
        except xgboost.core.XGBoostError:  # DMatrix rejects infinities, but this call does not.
            kind = "margin" if gives_class else "value"
            values = booster.inplace_predict(rows, missing=missing, predict_type=kind, **options)
        if gives_class:
            powers = numpy.exp(values - values.max(axis=1, keepdims=True).astype(float))
            values = powers / powers.sum(axis=1, keepdims=True)
        return values, None

    names = tuple(booster.feature_names or ()) or None
    return Runner(library_version("xgboost"), predict, predict, names)


def run_lightgbm(source: Any) -> Runner:
    """Load a Booster, or the text that it saves."""
    lightgbm = installed("lightgbm")
    booster = lightgbm.Booster(model_str=source) if isinstance(source, str) else source

    def predict(rows: Any) -> tuple[Any, Any]:
        return booster.predict(rows), None

    names = tuple(booster.feature_name())
    return Runner(library_version("lightgbm"), predict, predict, lightgbm_names(names))


def lightgbm_names(names: tuple[str, ...]) -> Names:
    """The names, or None if they are LightGBM's placeholders Column_0, Column_1, ..."""
    return None if names == tuple(f"Column_{i}" for i in range(len(names))) else names


@dataclass(frozen=True, repr=False)
class Graph:
    """The program of an ONNX model, which is kept as its bytes."""

    data: bytes

    def check(self) -> None:
        installed("onnx").checker.check_model(self.data, full_check=True)

    def __call__(self) -> Runner:
        runtime, numpy = installed("onnxruntime"), installed("numpy")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # So the order of the sums is the same on every machine.
        options.log_severity_level = 4
        session = runtime.InferenceSession(self.data, options, providers=["CPUExecutionProvider"])
        if strange := {x.type for x in session.get_inputs()} - _ONNX_INPUTS.keys():
            raise InputError(f"it takes a {min(strange)}, and the probes are floats")
        inputs = [(x.name, _ONNX_INPUTS[x.type], *x.shape) for x in session.get_inputs()]
        fixed = max(height if isinstance(height, int) else 0 for _, _, height, _ in inputs)

        def on_matrix(matrix: Any) -> tuple[Any, Any]:
            values: list[Any] = []
            labels: list[Any] = []
            size = fixed or len(matrix)  # A graph may have a fixed batch size.
            for start in range(0, len(matrix), size):
                rows, feed = numpy.resize(matrix[start : start + size], (size, matrix.shape[1])), {}
                for name, dtype, _, width in inputs:
                    feed[name], rows = rows[:, :width].astype(dtype), rows[:, width:]
                outputs = session.run(None, feed)
                scores = [x for x in outputs if getattr(x, "dtype", matrix.dtype).kind == "f"]
                others = [x for x in outputs if getattr(x, "dtype", matrix.dtype).kind != "f"]
                if len(scores) > 1 and all(numpy.size(x) == size for x in scores):
                    scores = [numpy.column_stack(scores)]  # Each class has an output of its own.
                values += list(scores[0]) if scores else []
                labels += others[0].ravel().tolist() if others else []
            return values[: len(matrix)] or None, labels[: len(matrix)] or None

        names = tuple(name for name, _, _, width in inputs if width == 1)
        is_named = len(names) == len(inputs) > 1
        return Runner(library_version("onnxruntime"), on_matrix, None, names if is_named else None)


def library_version(module: str) -> str:
    version = getattr(sys.modules.get(module), "__version__", None)
    return f"{_TITLES.get(module, module)} {version}" if version else "its own predict"
