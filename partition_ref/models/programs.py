"""Runs the real libraries on rows, so that a verdict does not rest on our reading alone.

A reader attaches a `Program` to its model: one of the callables here, bound to the model's source.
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
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.containers import Names, holds_float32, plain, table_columns
from partition_ref.errors import InputError
from partition_ref.models.categories import NAN_TEXT, OTHER_TEXT, is_text
from partition_ref.models.understood import UNSUPPORTED

_WARNINGS_LOCK = threading.RLock()
_TITLES = {"sklearn": "scikit-learn", "xgboost": "XGBoost", "lightgbm": "LightGBM"}
_FLOAT_INPUTS = {"tensor(float)": "float32", "tensor(double)": "float64"}
_OTHER_INPUTS = {"tensor(int32)": "int32", "tensor(int64)": "int64", "tensor(string)": "object"}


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


@dataclass(frozen=True, repr=False, eq=False)
class Estimator:
    """The program of anything with scikit-learn's interface."""

    estimator: Any
    labels: Mapping[int, Sequence[Any]] = field(default_factory=dict)
    """The columns in which it takes text and not codes."""
    final: Any = None
    """A pipeline's last step."""
    singles: frozenset[int] = frozenset()
    """The columns that it is given as float32."""
    objects: frozenset[int] = frozenset()
    """The columns that it is given as Python objects, even if they hold no text."""
    gives_frames: bool = False
    """A pipeline that passes frames on is also fed one, because it then rejects fewer values."""
    needs_sparse: bool = False
    names: Names = None
    """A pipeline's columns, which it does not report itself if it begins with "passthrough"."""

    def __call__(self) -> Runner:
        parts = (x for x in (self.estimator, self.final) if x is not None)
        name = " and ".join(map(library_version, dict.fromkeys(map(_library_of, parts))))
        return Runner(name, lambda x: self._predict(self.table(x)), self._on_own_rows, self._names)

    def _on_own_rows(self, rows: Any) -> tuple[Any, Any]:
        if self.singles and not any(map(holds_float32, table_columns(rows, "X")[1])):
            raise TypeError("the pipeline was read for float32 columns")
        return self._predict(rows)

    @property
    def _names(self) -> Names:
        names = self.names or names_of(self.estimator)
        is_lightgbm = _library_of(self.estimator) == "lightgbm"
        return lightgbm_names(names) if names and is_lightgbm else names

    def _predict(self, rows: Any) -> tuple[Any, Any]:
        def call(method: str) -> Any:  # A step with copy=False overwrites its input.
            given = deepcopy(rows) if hasattr(self.estimator, "steps") else rows
            return getattr(self.estimator, method)(given)

        has_scores = hasattr(self.estimator, "predict_proba")
        if not (has_scores or hasattr(self.estimator, "classes_")):
            return call("predict"), None
        return call("predict_proba") if has_scores else None, call("predict")

    def table(self, matrix: Any) -> Any:
        """A matrix of doubles and codes, as the estimator takes it."""
        if self.needs_sparse:
            return installed("scipy.sparse").csr_matrix(matrix)
        if len(self.singles) == matrix.shape[1]:
            matrix = matrix.astype("float32")
        objects = {*self.labels, *self.objects}
        cells = matrix.astype(object) if objects else matrix
        for axis in self.singles & objects:
            cells[:, axis] = matrix[:, axis].astype("float32").tolist()
        for axis, labels in self.labels.items():
            cells[:, axis] = _texts(matrix[:, axis], labels, math.nan)
        is_mixed = 0 < len(self.singles) < matrix.shape[1]
        # XGBoost and LightGBM need no names, and take codes only in an array.
        is_booster = _library_of(self.estimator) in ("xgboost", "lightgbm")
        if not is_booster and (self._names or self.gives_frames or is_mixed):
            with suppress(NotInstalled):
                frame = installed("pandas").DataFrame(cells, columns=self._names, dtype=cells.dtype)
                dtypes = {
                    name: "float32" if axis in self.singles else "float64"
                    for axis, name in enumerate(frame.columns)
                    if axis not in objects
                }
                return frame.astype(dtypes) if objects or is_mixed else frame
        return cells


def names_of(estimator: Any) -> Names:
    names = getattr(estimator, "feature_names_in_", None)
    return None if names is None else tuple(plain(names))


def _library_of(estimator: Any) -> str:
    return type(estimator).__module__.partition(".")[0]


def _texts(codes: Any, labels: Sequence[Any], missing: Any) -> list[Any]:
    text_of, other = dict(enumerate(labels)), OTHER_TEXT if is_text(labels) else missing
    return [text_of.get(x, other) if x == x else missing for x in codes.tolist()]


def run_xgboost(source: Any, iterations: int | None, missing: float, gives_class: bool) -> Runner:
    """Load a Booster or its saved bytes, to predict with the first `iterations` rounds.

    `gives_class` is for `multi:softmax`, which predicts only a class. Its probabilities are
    computed here from the margins.
    """
    xgboost, numpy = installed("xgboost"), installed("numpy")
    booster = xgboost.Booster(model_file=bytearray(source)) if type(source) is bytes else source
    options = {"iteration_range": (0, iterations or 0), "validate_features": False}

    def output(rows: Any, is_margin: bool = False) -> Any:
        try:
            matrix = xgboost.DMatrix(rows, missing=missing, enable_categorical=True)
            return booster.predict(matrix, output_margin=is_margin, **options)
        except xgboost.core.XGBoostError:  # DMatrix rejects infinities, but this call does not.
            kind = "margin" if is_margin else "value"
            return booster.inplace_predict(rows, missing=missing, predict_type=kind, **options)

    def on_matrix(rows: Any) -> tuple[Any, Any]:
        """One infinity must not keep the other rows from `Booster.predict`."""
        is_infinite = numpy.isinf(rows.astype("float32")).any(axis=1)
        if is_infinite.all() or not is_infinite.any():
            return predict(rows)
        places = is_infinite.argsort(kind="stable").argsort()
        parts = zip(predict(rows[~is_infinite]), predict(rows[is_infinite]), strict=True)
        values, labels = (
            None if x is None else numpy.concatenate([x, y])[places] for x, y in parts
        )
        return values, labels

    def predict(rows: Any) -> tuple[Any, Any]:
        if not gives_class:
            return output(rows), None
        margins = output(rows, is_margin=True)
        powers = numpy.exp(margins - margins.max(axis=1, keepdims=True).astype(float))
        return powers / powers.sum(axis=1, keepdims=True), output(rows).astype(int)

    names = tuple(booster.feature_names or ()) or None
    return Runner(library_version("xgboost"), on_matrix, predict, names)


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
    labels: Mapping[int, Sequence[Any]] | None = None
    """The labels of the text columns. None for a graph that was not read: it is given floats."""
    columns: tuple[int, ...] | None = None
    """For each of the graph's columns, its place in a row, if that is not its own position."""
    has_argmax: bool = False
    """Whether its label follows from its scores, which breaks ties otherwise than a classifier."""
    has_scores: bool = True
    named: tuple[tuple[int, str], ...] = ()
    """The first column and the name of each input, if there are several inputs."""

    def check(self) -> None:
        installed("onnx").checker.check_model(self.data, full_check=True)

    def __call__(self) -> Runner:
        runtime, numpy = installed("onnxruntime"), installed("numpy")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # So the order of the sums is the same on every machine.
        options.log_severity_level = 4
        session = runtime.InferenceSession(self.data, options, providers=["CPUExecutionProvider"])
        dtypes = _FLOAT_INPUTS if self.labels is None else _FLOAT_INPUTS | _OTHER_INPUTS
        if strange := {x.type for x in session.get_inputs()} - dtypes.keys():
            raise InputError(f"it takes a {min(strange)}, and the probes are floats")
        inputs = [(x.name, dtypes[x.type], *x.shape) for x in session.get_inputs()]
        fixed = max(height if isinstance(height, int) else 0 for _, _, height, _ in inputs)

        def on_matrix(matrix: Any) -> tuple[Any, Any]:
            values: list[Any] = []
            labels: list[Any] = []
            size = fixed or len(matrix)  # A graph may have a fixed batch size.
            for start in range(0, len(matrix), size):
                rows = numpy.resize(matrix[start : start + size], (size, matrix.shape[1]))
                outputs = session.run(None, self._feed(inputs, rows))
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

    def _feed(self, inputs: Sequence[Any], rows: Any) -> dict[str, Any]:
        feed, axes = {}, list(self.columns or range(rows.shape[1]))
        for name, dtype, _, width in inputs:
            own, axes = axes[:width], axes[width:]
            feed[name] = rows[:, own].astype(dtype)
            for i, axis in enumerate(own if dtype == "object" else ()):
                feed[name][:, i] = _texts(
                    rows[:, axis], (self.labels or {}).get(axis, ()), NAN_TEXT
                )
        return feed


def library_version(module: str) -> str:
    version = getattr(sys.modules.get(module), "__version__", None)
    return f"{_TITLES.get(module, module)} {version}" if version else "its own predict"
