"""Reads an ONNX graph by evaluating it symbolically, from its inputs to its outputs.

Each tensor is represented by `GraphColumns` or by one of the classes below. Each `_on_...` function
returns a node's result, or None if it does not apply. A node to which none applies is refused.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from partition_ref.data.labels import Label
from partition_ref.errors import InputError, missing_extra, shown
from partition_ref.exact.functions import log
from partition_ref.models.links import Link
from partition_ref.models.model import ONNX_IN_PARTS, Model, checked_dimension
from partition_ref.models.precision import Width
from partition_ref.models.programs import Graph, runnable_by
from partition_ref.models.readers.onnx_trees import (
    OPERATORS,
    GraphColumns,
    listed_classes,
    operator_model,
)
from partition_ref.models.understood import check_known, unreadable

_WIDTHS: dict[int, Width] = {1: "float32", 11: "float64"}
_LABEL_TYPES = {int: 7, str: 8}
_ML_OPERATORS = (*OPERATORS, "ZipMap", "ArrayFeatureExtractor")
_TREE_ATTRIBUTES = """
    aggregate_function post_transform n_targets base_values classlabels_int64s classlabels_strings
    nodes_treeids nodes_nodeids nodes_modes nodes_featureids nodes_values nodes_splits
    nodes_truenodeids nodes_falsenodeids nodes_trueleafs nodes_falseleafs nodes_hitrates
    nodes_missing_value_tracks_true tree_roots membership_values leaf_targetids leaf_weights
    target_treeids target_nodeids target_ids target_weights
    class_treeids class_nodeids class_ids class_weights
"""
_ATTRIBUTES = {
    "ZipMap": "classlabels_int64s classlabels_strings",
    "Constant": "value",
    "Cast": "to saturate round_mode",  # The last two are for formats that are refused.
    "Gather": "axis",
    "Concat": "axis",
    "Reshape": "allowzero",
    "ArgMax": "axis keepdims select_last_index",
    "ReduceMean": "axes keepdims noop_with_empty_axes",
}


class _Constant(NamedTuple):
    values: list[Any]
    rank: int


class _Scores(NamedTuple):
    """A model's predictions, one row per input row. `is_scaled` is set by a Mul or Div node."""

    model: Model
    is_scaled: bool = False
    labels: tuple[Label, ...] = ()
    """The keys, if a ZipMap has turned the predictions into a mapping."""


class _Stack(NamedTuple):
    """Several models' predictions, along a new first axis."""

    models: tuple[Model, ...]


class _PredictedClass(NamedTuple):
    """A classifier's predicted class: one of the `labels`, or its index if there are none."""

    model: Model
    labels: tuple[Label, ...] = ()


def onnx_model(source: Any) -> Model:
    """Read a `ModelProto` or its bytes. Tensors kept in other files are not opened."""
    try:
        import onnx
    except ImportError:
        raise missing_extra("onnx", "Reading ONNX") from None
    if isinstance(source, bytes):
        try:
            source = onnx.load_model_from_string(source)
        except Exception:  # protobuf has an error of its own.
            raise InputError("it is cut short, or is no ONNX model") from None
    for tensor in source.graph.initializer:
        _refuse_external_data(tensor)
    program = Graph(source.SerializeToString())
    with runnable_by(program):
        return replace(_read(source), program=program)


def _read(source: Any) -> Model:
    versions = [entry.version for entry in source.opset_import if entry.domain == "ai.onnx.ml"]
    if not source.opset_import or not source.graph.node:
        raise InputError("it is cut short, or has no graph")
    if not versions or not any(node.op_type in OPERATORS for node in source.graph.node):
        raise unreadable("a graph with none of ONNX's tree operators")
    if max(versions) > 5 or source.functions:
        raise unreadable("a graph with functions, or with ai.onnx.ml past version 5,")
    graph = source.graph
    values: dict[str, Any] = {tensor.name: _constant(tensor) for tensor in graph.initializer}
    inputs = [entry for entry in graph.input if entry.name not in values]
    dimension = 0
    for entry in inputs:
        values[entry.name] = features = _input(entry, dimension)
        dimension = checked_dimension(dimension + len(features.columns))
    for node in graph.node:
        results = _results(node, [values[name] for name in node.input if name], dimension)
        values.update(zip(node.output, results, strict=True))
    model = _only_model([values[entry.name] for entry in graph.output])
    is_named = len(inputs) == dimension > 1
    return replace(model, names=tuple(entry.name for entry in inputs)) if is_named else model


def _refuse_external_data(tensor: Any) -> None:
    if tensor.data_location or tensor.external_data:
        raise InputError("a tensor that is kept in another file is not opened")


def _constant(tensor: Any) -> _Constant:
    from onnx.numpy_helper import to_array

    _refuse_external_data(tensor)
    array = to_array(tensor)
    return _Constant(array.ravel().tolist(), array.ndim)


def _input(entry: Any, first: int) -> GraphColumns:
    tensor = entry.type.tensor_type
    if tensor.elem_type not in _WIDTHS or len(tensor.shape.dim) != 2:
        raise unreadable(f"the input {shown(entry.name)}, which is no matrix of floats or doubles,")
    if not (count := tensor.shape.dim[1].dim_value):
        raise InputError(f"the input {shown(entry.name)} must declare its number of columns")
    width = _WIDTHS[tensor.elem_type]
    return GraphColumns(tuple((first + i, width) for i in range(checked_dimension(count))), width)


def _only_model(outputs: Sequence[Any]) -> Model:
    """The model behind the graph's outputs, which must be its scores, its label, or both."""
    known = [
        x
        for x in outputs
        if isinstance(x, _Scores) or (isinstance(x, _PredictedClass) and x.labels)
    ]
    labels = {x.labels for x in known if x.labels}
    if len(known) < len(outputs) or len({id(x.model) for x in known}) != 1 or len(labels) > 1:
        raise unreadable("a graph whose outputs are not one model's scores and label")
    model: Model = known[0].model
    return replace(model, classes=labels.pop()) if labels else model


def _results(node: Any, inputs: Sequence[Any], dimension: int) -> Sequence[Any]:
    from onnx.helper import get_attribute_value

    operator, given, has_doubles = node.op_type, {}, False
    for attribute in node.attribute:
        name, value = attribute.name.removesuffix("_as_tensor"), get_attribute_value(attribute)
        if attribute.type == attribute.TENSOR:
            has_doubles |= name.endswith("weights") and _WIDTHS.get(value.data_type) == "float64"
            value = _constant(value) if operator == "Constant" else _constant(value).values
        if name in given:
            raise InputError(f"the node {shown(operator)} has {shown(name)} twice")
        given[name] = value
    result = None
    if node.domain in (("ai.onnx.ml",) if operator in _ML_OPERATORS else ("", "ai.onnx")):
        match inputs:
            case [GraphColumns() as features] if operator in OPERATORS:
                check_known(given, _TREE_ATTRIBUTES.split(), f"the {operator} attribute")
                model = operator_model(operator, given, has_doubles, features, dimension)
                return [_PredictedClass(model, model.classes)] * bool(model.classes) + [
                    _Scores(model)
                ]
            case [] if operator == "Constant":
                result = given.get("value")
            case [only] if operator == "Identity":
                result = only
            case _:
                steps = (_on_features, _on_scores, _on_several, _on_predicted_class)
                result = next(filter(None, (step(operator, inputs, given) for step in steps)), None)
    if result is None:
        raise unreadable(f"the ONNX node {shown(operator)}, as it is used here,")
    check_known(given, _ATTRIBUTES.get(operator, "").split(), f"the {operator} attribute")
    return [result]


def _on_features(operator: str, inputs: Sequence[Any], given: Mapping[str, Any]) -> Any:
    is_across = given.get("axis") in (1, -1)
    match operator, inputs:
        case "Cast", [GraphColumns(columns, _)] if given["to"] in _WIDTHS:
            width = _WIDTHS[given["to"]]
            return GraphColumns(tuple((axis, min(was, width)) for axis, was in columns), width)
        case "ArrayFeatureExtractor" | "Gather", [
            GraphColumns(columns, width),
            _Constant(chosen, 1),
        ]:
            if is_across if operator == "Gather" else min(chosen) >= 0:
                return GraphColumns(tuple(columns[i] for i in chosen), width)
        case "Concat", [GraphColumns(_, width), *_] if is_across:
            if all(isinstance(x, GraphColumns) for x in inputs):
                checked_dimension(sum(len(x.columns) for x in inputs))
                return GraphColumns(tuple(column for x in inputs for column in x.columns), width)
    return None


def _on_scores(operator: str, inputs: Sequence[Any], given: Mapping[str, Any]) -> Any:
    if not inputs or not isinstance(scores := inputs[0], _Scores):
        return None
    model = scores.model
    is_sum, count = model.link == Link() and not model.classes, len(model.classes or model.base)
    match operator, inputs[1:]:
        case "Cast", [] if given["to"] in _WIDTHS:
            is_narrower = _WIDTHS[given["to"]] < model.sums
            return scores._replace(model=replace(model, sums="float32")) if is_narrower else scores
        case "ZipMap", []:
            labels = listed_classes(given)
            return scores._replace(labels=labels) if len(labels) == len(model.classes) else None
        case "Exp" | "Sigmoid", [] if is_sum:
            link = Link("exp" if operator == "Exp" else "logistic")
            return scores._replace(model=replace(model, link=link))
        case "Mul" | "Div", [_Constant([number], rank)] if rank <= 2:
            return _scaled(scores, Fraction(number) ** (1 if operator == "Mul" else -1))
        case "Reshape", [_Constant(shape, 1)] if shape in ([-1, count], [1, -1, count]):
            return scores if len(shape) == 2 else _Stack((model,))
        case "ArgMax", [] if given.get("axis") == 1 and model.classes:
            # Two logistic scores cross at 0, even if the operator's own label changes elsewhere.
            if (model.link == Link() or not model.cutoff) and not given.get("select_last_index"):
                return _PredictedClass(model)
    return None


def _scaled(scores: _Scores, times: Fraction) -> _Scores | None:
    model = scores.model
    if times == 1:
        return scores
    if scores.is_scaled or model.classes:
        return None
    if model.link == Link():
        base = tuple(times * x for x in model.base)
        return _Scores(replace(model, base=base, scale=times * model.scale), is_scaled=True)
    if model.link == Link("exp") and times > 0 and not any(model.base):
        # c·exp(s) = exp(log c + s). The base log c is irrational, so its error is recorded.
        start = float(log(times))
        base, base_error = (Fraction(start),) * len(model.base), Fraction(math.ulp(start))
        return _Scores(replace(model, base=base, base_error=base_error), is_scaled=True)
    return None


def _on_several(operator: str, inputs: Sequence[Any], given: Mapping[str, Any]) -> Any:
    """Merge tree operators. Converters write bagging as their mean, and a long sum in parts."""
    match operator, inputs:
        case "Concat", _ if given["axis"] == 0 and all(isinstance(x, _Stack) for x in inputs):
            models = tuple(model for stack in inputs for model in stack.models)
            return _Stack(models) if len(set(map(id, models))) == len(models) else None
        case "ReduceMean", [_Stack(models), *axes] if given.get("keepdims") == 0:
            if axes == [_Constant([0], 1)] or given.get("axes") == [0]:
                return _merged(models, Fraction(1, len(models)))
        case "Sum", _ if all(isinstance(x, _Scores) and not x.model.classes for x in inputs):
            return _merged([x.model for x in inputs], Fraction(1))
    return None


def _merged(models: Sequence[Model], scale: Fraction) -> _Scores | None:
    first, trees = models[0], tuple(tree for model in models for tree in model.trees)
    plain = (Link(), Fraction(1), first.classes, first.cutoff, first.leaves, len(first.base))
    if any((x.link, x.scale, x.classes, x.cutoff, x.leaves, len(x.base)) != plain for x in models):
        return None
    if any(any(x.base) for x in models) or len(set(map(id, trees))) < len(trees):
        return None
    library = first.library if len(models) == 1 else ONNX_IN_PARTS
    sums = min(x.sums for x in models)
    merged = replace(first, library=library, trees=trees, scale=scale, sums=sums)
    return _Scores(merged, is_scaled=scale != 1)


def _on_predicted_class(operator: str, inputs: Sequence[Any], given: Mapping[str, Any]) -> Any:
    match operator, inputs:
        case "ArrayFeatureExtractor", [_Constant(labels, 1), _PredictedClass(model, ())]:
            return (
                _PredictedClass(model, tuple(labels)) if len(labels) == len(model.classes) else None
            )
        case "Cast", [_PredictedClass(_, [label, *_]) as predicted]:
            return predicted if given["to"] == _LABEL_TYPES.get(type(label)) else None
        case "Reshape", [_PredictedClass() as predicted, _Constant([-1] | [-1, 1], 1)]:
            return predicted
    return None
