"""What the nodes before ONNX's tree operators do to a column, as onnxruntime runs them."""

import math
from collections.abc import Mapping, Sequence, Sized
from typing import Any, NamedTuple

from partition_ref.errors import InputError, shown
from partition_ref.models.categories import NAN_TEXT
from partition_ref.models.doubles import NAN, key_of
from partition_ref.models.model import checked_dimension
from partition_ref.models.readers.preprocessing import Preprocessing
from partition_ref.models.steps import Feature, Lookup, Monotone, Operation, points
from partition_ref.models.understood import unreadable

DTYPES = {1: "float32", 11: "float64", 6: "int32", 7: "int64", 8: "object", 9: "bool"}
"""NumPy's names for ONNX's element types."""

_ARITHMETIC: dict[str, Operation] = {"Add": "+", "Sub": "+", "Mul": "*", "Div": "/"}
_LOOKUP_TYPES = {"floats": "float32", "int64s": "int64", "strings": "object"}
_LOOKUP_DEFAULTS = {"floats": 0.0, "int64s": -1, "strings": b"_Unused"}
_LEAST_INT64 = -(2.0**63)


class Constant(NamedTuple):
    values: list[Any]
    rank: int


class GraphColumns(NamedTuple):
    """A tensor of features of one type. Its shape is [rows, features], or [rows, 1, features]."""

    features: tuple[Feature, ...]
    rank: int = 2

    @property
    def dtype(self) -> str:
        return self.features[0].dtype


class GraphReading(Preprocessing):
    def __init__(self, dimension: int, version: int) -> None:
        """`version` is that of the graph's `ai.onnx.ml`."""
        super().__init__(dimension)
        self.version = version


def on_features(
    operator: str, inputs: Sequence[Any], given: Mapping[str, Any], reading: GraphReading
) -> list[Any] | None:
    """The results of a node that comes before the trees, or None if it is not such a node."""
    match operator, inputs:
        case "LabelEncoder", [Constant([int(key)], 1)] if given.get("keys_int64s") == [key]:
            return [Constant(given["values_strings"], 1)] if "values_strings" in given else None
        case "Split", [GraphColumns(features, rank), Constant([first, second], 1)]:
            if given.get("axis") in (-1, rank - 1) and 0 < first == len(features) - second:
                return [GraphColumns(x, rank) for x in (features[:first], features[first:])]
        case _, [GraphColumns(features, rank) as columns, *others]:
            result = _rearranged(operator, columns, others, given)
            result = result or _computed(operator, columns, others, given)
            result = result or _looked_up(operator, columns, others, given, reading)
            if result:
                checked_dimension(len(result))
                rank = {"Reshape": 2, "OneHotEncoder": 3}.get(operator, rank)
                return [GraphColumns(tuple(result), rank)]
    return None


def check_made(last: int, features: Sized, use: str) -> None:
    """Refuse a graph that uses a feature which it does not have."""
    if last >= len(features):
        raise InputError(
            f"{use} feature {last} (from 0), but the nodes before it make only {len(features)}. "
            "skl2onnx writes such a graph for an imputer with add_indicator"
        )


def _rearranged(
    operator: str, columns: GraphColumns, others: Sequence[Any], given: Mapping[str, Any]
) -> Sequence[Feature] | None:
    features, rank = columns
    is_across = given.get("axis") in (-1, rank - 1)
    match operator, others:
        case "Gather", [Constant(chosen, 1)] if is_across:
            check_made(max(chosen, default=0), features, "a node picks")
            return [features[i] for i in chosen]
        case "ArrayFeatureExtractor", [Constant(chosen, 0 | 1)] if min(chosen) >= 0:
            check_made(max(chosen), features, "a node picks")
            return [features[i] for i in chosen]
        case "Reshape", [Constant([-1, count], 1)] if count == len(features):
            return features
        case "Concat", _ if is_across and all(isinstance(x, GraphColumns) for x in others):
            if all((x.rank, x.dtype) == (rank, columns.dtype) for x in others):
                return [feature for x in (columns, *others) for feature in x.features]
    return None


def _computed(
    operator: str, columns: GraphColumns, others: Sequence[Any], given: Mapping[str, Any]
) -> Sequence[Feature] | None:
    features, dtype, to = columns.features, columns.dtype, DTYPES.get(given.get("to", 0))
    is_float, is_whole = dtype.startswith("float"), dtype.startswith("int")

    def apply(operation: Operation, constants: Sequence[float], sign: int = 1) -> list[Feature]:
        pairs = zip(features, _for_each(features, constants), strict=True)
        return [x.computed(operation, sign * constant) for x, constant in pairs]

    match operator, others:
        case "Cast", [] if to == dtype:
            return features
        case "Cast", [] if to in ("float32", "float64") and (is_float or is_whole):
            return [x.cast(to) for x in features]
        case "Cast", [] if to == "int64" and (is_float or is_whole):
            return list(map(_as_int64, features))
        case "Cast", [] if to == "bool" and is_whole:  # Only Where takes these.
            return [x._replace(dtype=to) for x in features]
        case "Add" | "Sub" | "Mul" | "Div", [Constant(values, 0 | 1)] if is_float:
            return apply(_ARITHMETIC[operator], values, -1 if operator == "Sub" else 1)
        case "Clip", [Constant([low], 0), Constant([high], 0)] if is_float and low <= high:
            return [x.computed("max", low).computed("min", high) for x in features]
        case "Scaler", [] if (is_float or is_whole) and columns.rank == 2:
            features = tuple(x if is_float else x.cast("float32") for x in features)
            features = tuple(apply("+", given["offset"], -1))
            return [x.cast("float32") for x in apply("*", given["scale"])]
    return None


def _for_each(features: Sequence[Feature], constants: Sequence[Any]) -> Sequence[Any]:
    if len(constants) not in (1, len(features)):
        raise unreadable(f"a node with {len(constants)} constants for {len(features)} columns")
    return list(constants) * (len(features) // len(constants))


def _as_int64(feature: Feature) -> Feature:
    """A cast rounds toward 0. On x86-64, NaN and any value out of range become the least int64."""
    if feature.dtype.startswith("float"):
        ends = Monotone("max", _LEAST_INT64), Monotone("min", -_LEAST_INT64)
        invalid = Lookup({NAN: _LEAST_INT64, key_of(-_LEAST_INT64): _LEAST_INT64})
        feature = feature.then(Monotone("trunc"), *ends, invalid)
    return feature._replace(dtype="int64")


def _looked_up(
    operator: str,
    columns: GraphColumns,
    others: Sequence[Any],
    given: Mapping[str, Any],
    reading: GraphReading,
) -> Sequence[Feature] | None:
    features, dtype = columns.features, columns.dtype
    match operator, others:
        case "Imputer", [] if dtype in ("float32", "int64") and columns.rank == 2:
            kind = "float" if dtype == "float32" else "int64"
            if len(given) == 2:
                marker, fills = given[f"replaced_value_{kind}"], given[f"imputed_value_{kind}s"]
                return [
                    x.then(Lookup({reading.key(x, marker): reading.value(x, fill)}))
                    for x, fill in zip(features, _for_each(features, fills), strict=True)
                ]
        case "OneHotEncoder", [] if len(features) == 1 and columns.rank == 2 and dtype != "bool":
            is_text = dtype == "object"
            feature = features[0] if is_text else _as_int64(features[0])
            keys = _keys(reading, feature, given["cats_strings" if is_text else "cats_int64s"])
            if not given.get("zeros", 1):
                reading.require(feature, points(keys))
            return [feature.then(Lookup({x: 1}, 0))._replace(dtype="float32") for x in keys]
        case "LabelEncoder", []:
            return _label_encoded(columns, given, reading)
        case "Where", [Constant([bytes(fill)], 0 | 1), GraphColumns([kept], 2)] if dtype == "bool":
            # This is how the converter imputes text: Where(x is a marker, fill, x).
            if (marked := _indicated(features, kept)) and columns.rank == 2 == len(features) + 1:
                value = reading.value(kept, _label(fill))
                return [kept.then(Lookup(dict.fromkeys(marked, value)))]
        case "ReduceSum", [Constant([-1], 1)] if given.get("keepdims", 1) and dtype == "float32":
            # This is how it merges the columns of infrequent categories.
            source = features[0]._replace(steps=features[0].steps[:-1])
            if marked := _indicated(features, source):
                return [source.then(Lookup(dict.fromkeys(marked, 1), 0))]
    return None


def _indicated(indicators: Sequence[Feature], source: Feature) -> list[int]:
    """If each feature is 1 on its own values of `source` and else 0, all those values' keys."""
    keys: list[int] = []
    for axis, _, steps, _ in indicators:
        if not (steps and (axis, steps[:-1]) == (source.axis, source.steps)):
            return []
        last = steps[-1]
        if not (isinstance(last, Lookup) and last.default == 0 and {*last.table.values()} == {1}):
            return []
        keys += last.table
    return keys if len(set(keys)) == len(keys) else []


def _label_encoded(
    columns: GraphColumns, given: Mapping[str, Any], reading: GraphReading
) -> list[Feature] | None:
    sources, targets = (
        [x for x in _LOOKUP_TYPES if f"{y}_{x}" in given] for y in ("keys", "values")
    )
    if [_LOOKUP_TYPES[x] for x in sources] != [columns.dtype] or len(targets) != 1:
        return None
    labels, values = given[f"keys_{sources[0]}"], given[f"values_{targets[0]}"]
    default = given.get(f"default_{targets[0][:-1]}", _LOOKUP_DEFAULTS[targets[0]])
    if targets == ["strings"]:
        return None
    results = []
    for feature in columns.features:
        encoded = feature.then(Lookup({}, 0))
        numbers = [reading.value(encoded, x) for x in (default, *values)]
        table = dict(zip(_keys(reading, feature, labels), numbers[1:], strict=True))
        if sources == ["floats"] and reading.version < 4:  # Until then, NaN matches no key.
            table.pop(NAN, None)
        results.append(feature.then(Lookup(table, numbers[0])))
    return [x._replace(dtype=_LOOKUP_TYPES[targets[0]]) for x in results]


def _keys(reading: Preprocessing, feature: Feature, labels: Sequence[Any]) -> list[int]:
    keys = [reading.key(feature, _label(x)) for x in labels]
    if len(set(keys)) < len(keys):
        raise unreadable(f"an encoder that lists one of {shown(labels)} twice")
    return keys


def _label(stored: Any) -> Any:
    label = stored.decode() if isinstance(stored, bytes) else stored
    return math.nan if label == NAN_TEXT else label
