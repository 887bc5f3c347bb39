"""What each of scikit-learn's transformers does to a column, in releases 1.6 to 1.10."""

import math
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from partition_ref.data.columns import nearest_single
from partition_ref.data.containers import is_sparse, plain
from partition_ref.errors import InputError, shown
from partition_ref.models.categories import OTHER_TEXT
from partition_ref.models.programs import library_call, release
from partition_ref.models.readers.preprocessing import Preprocessing
from partition_ref.models.readers.sklearn_ensembles import kind_of
from partition_ref.models.readers.sklearn_nodes import check_understood, depends_on_type
from partition_ref.models.rows import Accepts
from partition_ref.models.steps import Feature, Lookup, Operation, points
from partition_ref.models.understood import check_parameters, unreadable

_SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
_ENCODERS = ("OneHotEncoder", "OrdinalEncoder")
_CHANGING = (*_SCALERS, *_ENCODERS, "SimpleImputer")
# An imputer may fill a column of numbers with a text. No encoder can be fitted on both, so that
# text is always an unknown category, and this number stands for it.
_NO_CATEGORY = sys.float_info.max
_PARAMETERS = """
    with_mean with_std feature_range clip with_centering with_scaling quantile_range
    unit_variance missing_values strategy fill_value add_indicator keep_empty_features categories
    drop sparse_output dtype handle_unknown min_frequency max_categories feature_name_combiner
    unknown_value encoded_missing_value
"""


class StepReader:
    """Follows features through fitted transformers, and tells `inputs` what those reject."""

    def __init__(self, inputs: Preprocessing, numeric: frozenset[int]) -> None:
        """The `numeric` columns hold only numbers, although an imputer may fill them with text."""
        self.inputs, self._numeric = inputs, numeric
        self.changes_values = False
        self.depends_on_type = False
        """Whether the steps may give other values for a float32 than for the same double."""
        self.needs_floats: set[int] = set()
        """The columns whose fill value would lose its fraction in an array of integers."""
        self.needs_objects: set[int] = set()
        """The columns that an encoder takes only as Python objects, such as flags with gaps."""

    def after(self, step: Any, features: list[Feature]) -> list[Feature]:
        if step is None or isinstance(step, str):
            return [] if step == "drop" else features
        if (kind := kind_of(step)) == "Pipeline":
            check_understood(step)
            for _, inner in step.steps:
                features = self.after(inner, features)
            return features
        if kind == "FunctionTransformer" and step.func is None and not step.validate:
            return features
        if dtype := _cast_type(step):
            self.changes_values = True
            return [self.inputs.as_number(x).cast(dtype) for x in features]
        _check_step(step, features)
        if kind == "ColumnTransformer":
            return self._side_by_side(step, features)
        if kind not in _CHANGING:
            return self._selected(step, features)
        self.changes_values = True
        if kind in _SCALERS:
            return self._scaled(step, features)
        return (self._encoded if kind in _ENCODERS else self._imputed)(step, features)

    def _require_finite(self, features: Sequence[Feature], missing: bool) -> None:
        """scikit-learn checks its input like this, but it sees no infinity among objects."""
        for feature in features:
            largest = math.inf if feature.dtype == "object" else sys.float_info.max
            self.inputs.require(feature, Accepts(largest, missing).members())

    def _selected(self, step: Any, features: list[Feature]) -> list[Feature]:
        from sklearn.utils import get_tags

        gives_frames = output_of(step) != "default"
        features = features if gives_frames else _in_one_array(features)
        # Before 1.10, a selector that gives frames does not check the values of a frame.
        is_checking = not gives_frames or release("sklearn") >= (1, 10)
        if is_checking and not get_tags(step).input_tags.allow_nan:
            self._require_finite(features, missing=False)
        return [features[i] for i in step.get_support(indices=True)]

    def _side_by_side(self, step: Any, features: list[Feature]) -> list[Feature]:
        check_understood(step)
        if step.transformer_weights:
            raise unreadable("a ColumnTransformer with transformer_weights")
        results = []
        for name, inner, _ in step.transformers_:
            if given := [features[i] for i in step._transformer_to_input_indices[name]]:
                results += self.after(inner, given)
        if step.sparse_output_:
            return list(map(_in_sparse_matrix, _in_one_array(results)))
        results = [x._replace(sparse_from=None) for x in results]
        return _in_one_array(results) if output_of(step) == "default" else results

    def _scaled(self, step: Any, features: list[Feature]) -> list[Feature]:
        self.depends_on_type = True
        self._require_finite(features := _in_one_array(features, as_floats=True), missing=True)
        features = list(map(self.inputs.as_number, features))
        dtype, is_dense = features[0].dtype, features[0].sparse_from is None
        for operation, constants in _operations(step, dtype, is_dense):
            pairs = zip(features, constants.tolist(), strict=True)
            features = [x.computed(operation, constant) for x, constant in pairs]
        return features

    def _imputed(self, step: Any, features: list[Feature]) -> list[Feature]:
        keeps_type = step.strategy in ("most_frequent", "constant")
        features = _in_one_array(features, as_floats=not keeps_type)
        if step._fit_dtype.kind == "O":
            features = [x.cast("object") for x in features]
        is_single, marker = features[0].dtype == "float32", plain(step.missing_values)
        marker = math.nan if type(marker).__name__ == "NAType" else marker
        if marker is None or (is_single and nearest_single(marker) != marker == marker):
            raise unreadable(f"a SimpleImputer whose missing_values is {shown(marker)}")
        self._require_finite(features, missing=marker != marker)
        fills, results = step.statistics_, []
        is_constant = step.strategy == "constant"
        keeps_all = step.keep_empty_features or (is_constant and release("sklearn") < (1, 8))
        for i, feature in enumerate(features):
            if fills[i] == fills[i] or keeps_all:
                # From 1.8, a fill value is first cast to the type that the imputer was fitted on.
                (fill,) = fills[i : i + 1].astype(getattr(step, "_fill_dtype", fills.dtype))
                self.depends_on_type |= not isinstance(fill, str)
                if isinstance(fill, str) and feature.axis in self._numeric:
                    fill = _NO_CATEGORY
                value = self.inputs.value(feature, plain(fill))
                if keeps_type and value % 1 and marker == marker:
                    self.needs_floats.add(feature.axis)
                table = {self.inputs.key(feature, marker): value}
                filled = feature.then(Lookup(table))._replace(dtype="float64")
                results.append(filled.cast(feature.dtype))
        for i in step.indicator_.features_ if step.add_indicator else ():
            results.append(features[i].then(Lookup({self.inputs.key(features[i], marker): 1}, 0)))
        return results

    def _encoded(self, step: Any, features: list[Feature]) -> list[Feature]:
        """The encoder is asked for its own table, which settles its many options at once."""
        self._require_finite(features, missing=True)
        categories = [list(map(plain, plain(x))) for x in step.categories_]
        keys = [
            [self.inputs.key(feature, label) for label in labels]
            for feature, labels in zip(features, categories, strict=True)
        ]
        for feature, labels, fitted in zip(features, categories, step.categories_, strict=True):
            self.depends_on_type |= depends_on_type(labels, feature.dtype == "float32")
            if fitted.dtype == object and feature.dtype != "object":
                self.needs_objects.add(feature.axis)
        if is_strict := step.handle_unknown == "error":
            for feature, own in zip(features, keys, strict=True):
                self.inputs.require(feature, points(own))
        table = _encoder_table(step, categories, is_strict)
        widths = getattr(step, "_n_features_outs", [1] * len(features))
        sources = [i for i, width in enumerate(widths) for _ in range(width)]
        results = []
        for i, (dtype, column) in zip(sources, table, strict=True):
            default = 0.0 if is_strict else column.get(len(keys[i]), 0.0)
            rows = range(len(keys[i])) if default else (x for x in column if x < len(keys[i]))
            lookup = Lookup({keys[i][row]: column.get(row, 0.0) for row in rows}, default)
            results.append(features[i].then(lookup)._replace(dtype=dtype))
        is_dense = not getattr(step, "sparse_output", False)
        return results if is_dense else list(map(_in_sparse_matrix, results))


def _check_step(step: Any, features: Sequence[Feature]) -> None:
    kind, name = kind_of(step), type(step).__name__
    if not (kind in (*_CHANGING, "ColumnTransformer") or (kind and hasattr(step, "get_support"))):
        raise unreadable(f"a pipeline with the step {name}, which mixes columns or is unknown,")
    if getattr(step, "n_features_in_", None) != len(features):
        raise InputError(f"the pipeline's {name} has not been fitted, or not on these columns")
    if output_of(step) == "polars" and any(x.dtype == "float32" for x in features):
        raise unreadable("a pipeline that passes float32 columns on in frames of polars")
    if kind in _CHANGING:
        if not getattr(step, "copy", True):
            raise unreadable(f"a {name} with copy=False, which may change another step's input,")
        if kind not in _SCALERS and features[0].sparse_from is not None:
            raise unreadable(f"a pipeline that gives a sparse matrix to its {name}")
        check_parameters(step, "sklearn", _PARAMETERS.split())


def output_of(step: Any) -> str:
    """The kind of table that a step gives: "default", "pandas" or "polars"."""
    from sklearn.utils._set_output import _get_output_config

    return str(_get_output_config("transform", step)["dense"])


def _cast_type(step: Any) -> str | None:
    """The type that a step casts to, if it is skl2onnx's cast or one of NumPy's two."""
    import numpy

    kind, dtype = type(step), None
    if (kind.__module__, kind.__name__) == ("skl2onnx.sklapi.cast_transformer", "CastTransformer"):
        dtype = numpy.dtype(step.dtype).name
    elif kind_of(step) == "FunctionTransformer" and not (step.validate or step.kw_args):
        dtype = step.func.__name__ if step.func in (numpy.float32, numpy.float64) else None
    if dtype not in (None, "float32", "float64"):
        raise unreadable(f"a pipeline with a cast to {dtype}")
    return dtype


def _in_one_array(features: list[Feature], as_floats: bool = False) -> list[Feature]:
    """The features in the one type that NumPy gives them, or that a step on floats then does."""
    import numpy

    dtype = numpy.result_type(*{x.dtype for x in features} or {"float64"}).name
    if dtype.startswith(("float", "long")) and dtype not in ("float32", "float64"):
        raise unreadable(f"a pipeline that computes in {dtype}")
    dtype = "float64" if as_floats and dtype != "float32" else dtype
    return [x._replace(dtype=dtype) for x in features]


def _in_sparse_matrix(feature: Feature) -> Feature:
    is_dense = feature.sparse_from is None
    return feature._replace(sparse_from=len(feature.steps)) if is_dense else feature


def _operations(scaler: Any, dtype: str, is_dense: bool) -> Iterator[tuple[Operation, Any]]:
    """What a scaler does to its matrix, in order, each with a constant for every column."""
    import numpy

    kind, ends = kind_of(scaler), getattr(scaler, "feature_range", (-1, 1))
    centre, scale = getattr(scaler, "center_", None), scaler.scale_
    if kind == "StandardScaler":
        centre = scaler.mean_ if scaler.with_mean else None
        if is_dense and dtype == "float32" and _standard_scaler_rounds_constants():
            centre, scale = (x if x is None else x.astype(dtype) for x in (centre, scale))
    if kind == "MinMaxScaler":
        yield from (("*", scale), ("+", scaler.min_))
    else:
        if centre is not None:
            yield "+", -centre
        if scale is not None:
            yield ("/", scale) if is_dense else ("*", 1 / scale)
    if getattr(scaler, "clip", False):
        yield "max", numpy.full(len(scale), ends[0], dtype)
        yield "min", numpy.full(len(scale), ends[1], dtype)


@cache
def _standard_scaler_rounds_constants() -> bool:
    """Whether it rounds its mean and scale to the type of its input, as recent releases do."""
    import numpy
    from sklearn.preprocessing import StandardScaler

    with library_call("StandardScaler raises an error"):
        scaler = StandardScaler(with_std=False).fit([[1 + 2**-30]])
        return not numpy.asarray(scaler.transform(numpy.ones((1, 1), "float32"))).any()


def _encoder_table(
    encoder: Any, categories: Sequence[Sequence[Any]], is_strict: bool
) -> list[tuple[str, dict[int, float]]]:
    """For each column that an encoder gives, its type and its values other than 0, by row.

    Row r has each input's category r. An input that has no more has an unknown one, if it may.
    """
    import numpy
    from scipy.sparse import csc_matrix

    rows = numpy.empty((max(map(len, categories)) + 1, len(categories)), object)
    for i, labels in enumerate(categories):
        is_text = any(isinstance(x, str) for x in labels)
        unknown = OTHER_TEXT if is_text else next(x for x in range(len(rows)) if x not in labels)
        rows[:, i] = [*labels, *[labels[0] if is_strict else unknown] * (len(rows) - len(labels))]
    with library_call(f"the pipeline's {type(encoder).__name__} raises an error"):
        table = encoder.transform(rows)
    table = table if is_sparse(table) else numpy.asarray(table)
    dtype, table = table.dtype.name, csc_matrix(table.astype(float))
    places, values = table.indices.tolist(), table.data.tolist()
    spans = pairwise(table.indptr.tolist())
    return [(dtype, dict(zip(places[i:j], values[i:j], strict=True))) for i, j in spans]
