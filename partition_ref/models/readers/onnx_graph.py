"""Reads an ONNX graph by evaluating it symbolically, from its inputs to its outputs.

Each tensor is represented by a class of `onnx_steps.py` or by one below. Each `on_...` function
returns a node's result, or None if it does not apply. A node to which none applies is refused.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

from partition_ref.data.labels import Label
from partition_ref.errors import InputError, missing_extra, shown
from partition_ref.exact.functions import log
from partition_ref.models import doubles
from partition_ref.models.links import Link, LinkName
from partition_ref.models.model import ONNX_IN_PARTS, Model, checked_dimension
from partition_ref.models.precision import Width
from partition_ref.models.programs import Graph, runnable_by
from partition_ref.models.readers.onnx_steps import (
    DTYPES,
    Constant,
    GraphColumns,
    GraphReading,
    on_features,
)
from partition_ref.models.readers.onnx_trees import (
    OPERATORS,
    listed_classes,
    operator_model,
)
from partition_ref.models.rows import Accepts
from partition_ref.models.steps import Feature, Monotone
from partition_ref.models.understood import check_known, unreadable

_WIDTHS: dict[int, Width] = {1: "float32", 11: "float64"}
_LISTS = {6: "floats", 7: "ints", 8: "strings"}
_LABEL_TYPES = {int: 7, str: 8}
_INTEGER_ENDS = {"int32": (-(2.0**31), 2.0**31 - 1), "int64": (-(2.0**63), 2.0**63 - 1024)}
"""The least and the greatest double that each type holds."""
_LINKS: dict[str, LinkName] = {"Exp": "exp", "Sigmoid": "logistic"}
_CUTOFFS = {
    ("identity", "0 -"): Fraction(0),
    ("identity", "1 -"): Fraction(1, 2),
    ("logistic", "1 -"): Fraction(0),
    ("step", "1 -"): Fraction(0),
}
_ML_OPERATORS = (
    *(*OPERATORS, "ZipMap", "ArrayFeatureExtractor"),
    *("Scaler", "Imputer", "OneHotEncoder", "LabelEncoder"),
)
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
    "ReduceSum": "keepdims",
    "Split": "axis",
    "Softmax": "axis",
    "TopK": "axis largest",
    "Scaler": "offset scale",
    "Imputer": "imputed_value_floats imputed_value_int64s replaced_value_float "
    "replaced_value_int64",
    "OneHotEncoder": "cats_int64s cats_strings zeros",
    "LabelEncoder": "keys_floats keys_int64s keys_strings values_floats values_int64s "
    "values_strings default_float default_int64 default_string",
}


class _Scores(NamedTuple):
    """A model's predictions, one row per input row. `is_scaled` is set by a Mul or Div node."""

    model: Model
    is_scaled: bool = False
    labels: tuple[Label, ...] = ()
    """The keys, if a ZipMap has turned the predictions into a mapping."""


class _Derived(NamedTuple):
    """A function of a model's predictions that is only a part of a link, such as "Abs" or "1 -"."""

    model: Model
    function: str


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
    program = Graph(source if isinstance(source, bytes) else source.SerializeToString())
    if isinstance(source, bytes):
        try:
            source = onnx.load_model_from_string(source)
        except Exception:  # protobuf has an error of its own.
            raise InputError("it is cut short, or is no ONNX model") from None
    for tensor in source.graph.initializer:
        _refuse_external_data(tensor)
    with runnable_by(program):
        model = _read(source)
    has_argmax = any(node.op_type == "ArgMax" for node in source.graph.node)
    named = tuple(_named_columns(source.graph).items())
    kinds = {entry.type.tensor_type.elem_type for entry in source.graph.output}
    has_scores = not kinds <= set(_LABEL_TYPES.values())
    program = replace(
        program,
        labels=model.category_labels,
        has_argmax=has_argmax,
        has_scores=has_scores,
        named=named,
    )
    names = tuple(name for _, name in named) if len(named) == model.dimension else None
    return replace(model, names=names, program=program)


def _inputs(graph: Any) -> list[Any]:
    constants = {tensor.name for tensor in graph.initializer}
    return [entry for entry in graph.input if entry.name not in constants]


def _named_columns(graph: Any) -> dict[int, str]:
    inputs = _inputs(graph)
    widths = [entry.type.tensor_type.shape.dim[1].dim_value for entry in inputs]
    places = zip(accumulate(widths), widths, inputs, strict=True)
    return {end - width: entry.name for end, width, entry in places if len(inputs) > 1}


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
    given: list[Feature] = []
    for entry in _inputs(graph):
        values[entry.name] = columns = _input(entry, len(given))
        given += columns.features
        checked_dimension(len(given))
    reading = GraphReading(len(given), max(versions))
    for node in graph.node:
        results = _results(node, [values[name] for name in node.input if name], reading)
        values.update(zip(node.output, results, strict=True))
    model = _only_model([values[entry.name] for entry in graph.output])
    for axis, dtype, *_ in given:
        if ends := _INTEGER_ENDS.get(dtype):
            reading.accepts[axis] = reading.accepts[axis].intersection(
                Accepts(-ends[0], missing=False, only=doubles.between(*ends), is_whole=True)
            )
    return replace(model, **reading.fields())


def _refuse_external_data(tensor: Any) -> None:
    if tensor.data_location or tensor.external_data:
        raise InputError("a tensor that is kept in another file is not opened")


def _constant(tensor: Any) -> Constant:
    from onnx.numpy_helper import to_array

    _refuse_external_data(tensor)
    array = to_array(tensor)
    return Constant(array.ravel().tolist(), array.ndim)


def _input(entry: Any, first: int) -> GraphColumns:
    tensor = entry.type.tensor_type
    if (dtype := DTYPES.get(tensor.elem_type, "bool")) == "bool" or len(tensor.shape.dim) != 2:
        raise unreadable(f"the input {shown(entry.name)}, which is no matrix of numbers or text,")
    if not (count := tensor.shape.dim[1].dim_value):
        raise InputError(f"the input {shown(entry.name)} must declare its number of columns")
    # The caller casts each row to the type of the input.
    steps = (Monotone("trunc"),) * (dtype in _INTEGER_ENDS)
    axes = range(first, first + checked_dimension(count))
    return GraphColumns(tuple(Feature(axis, "float64", steps).cast(dtype) for axis in axes))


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
    return replace(model, classes=labels.pop(), has_labels=True) if labels else model


def _results(node: Any, inputs: Sequence[Any], reading: GraphReading) -> Sequence[Any]:
    from onnx.helper import get_attribute_value

    operator, given, has_doubles = node.op_type, {}, False
    for attribute in node.attribute:
        name, field = attribute.name.removesuffix("_as_tensor"), _LISTS.get(attribute.type, "")
        # A tree operator's lists may have millions of entries, so they are not copied.
        is_long = field and name.startswith(("nodes_", "target_", "class_"))
        value = getattr(attribute, field) if is_long else get_attribute_value(attribute)
        if attribute.type == attribute.TENSOR:
            has_doubles |= name.endswith("weights") and _WIDTHS.get(value.data_type) == "float64"
            value = _constant(value) if operator == "Constant" else _constant(value).values
        if name in given:
            raise InputError(f"the node {shown(operator)} has {shown(name)} twice")
        given[name] = value
    results = None
    if node.domain in (("ai.onnx.ml",) if operator in _ML_OPERATORS else ("", "ai.onnx")):
        match inputs:
            case [GraphColumns(_, 2) as columns] if operator in OPERATORS:
                check_known(given, _TREE_ATTRIBUTES.split(), f"the {operator} attribute")
                if columns.dtype not in ("object", "bool"):
                    model = operator_model(operator, given, has_doubles, columns, reading)
                    label = [_PredictedClass(model, model.classes)] * bool(model.classes)
                    return [*label, _Scores(model)]
            case [] if operator == "Constant" and "value" in given:
                results = [given["value"]]
            case [only] if operator == "Identity":
                results = [only]
            case _:
                steps = (_on_scores, _on_link, _on_several, _on_predicted_class)
                result = next(filter(None, (step(operator, inputs, given) for step in steps)), None)
                results = [result] if result else on_features(operator, inputs, given, reading)
    if results is None:
        raise unreadable(f"the ONNX node {shown(operator)}, as it is used here,")
    check_known(given, _ATTRIBUTES.get(operator, "").split(), f"the {operator} attribute")
    return [*results, None] if operator == "TopK" else results  # Its indices are not understood.


def _on_scores(operator: str, inputs: Sequence[Any], given: Mapping[str, Any]) -> Any:
    if not inputs or not isinstance(scores := inputs[0], _Scores):
        return None
    model = scores.model
    count = len(model.classes or model.base)
    keeps_order = count > 1 and model.link.name in ("identity", "logistic", "softmax")
    match operator, inputs[1:]:
        case "Cast", [] if given["to"] in _WIDTHS:
            is_narrower = _WIDTHS[given["to"]] < model.sums
            return scores._replace(model=replace(model, sums="float32")) if is_narrower else scores
        case "ZipMap", []:
            labels = listed_classes(given)
            return scores._replace(labels=labels) if len(labels) == len(model.classes) else None
        case "Exp" | "Sigmoid", [] if _is_sum(model):
            return _linked(model, _LINKS[operator])._replace(is_scaled=scores.is_scaled)
        case "Mul" | "Div", [Constant([number], rank)] if rank <= 2:
            return _scaled(scores, Fraction(number) ** (1 if operator == "Mul" else -1))
        case "Reshape", [Constant(shape, 1)] if shape in ([-1, count], [1, -1, count]):
            return scores if len(shape) == 2 else _Stack((model,))
        case "ArgMax", [] if given.get("axis") == 1 and (model.classes or keeps_order):
            # Two logistic scores cross at 0, even if the operator's own label changes elsewhere.
            if (model.link == Link() or not model.cutoff) and not given.get("select_last_index"):
                return _PredictedClass(model)
    return None


def _is_sum(model: Model) -> bool:
    return model.link == Link() and not model.classes


def _linked(model: Model, link: LinkName) -> _Scores:
    return _Scores(replace(model, link=Link(link)))


def _on_link(operator: str, inputs: Sequence[Any], given: Mapping[str, Any]) -> Any:
    """The further links, and the scores of two classes, as `export_model` writes them."""
    is_across = given.get("axis") == 1
    match operator, inputs:
        case "Softmax", [_Scores(model)] if _is_sum(model) and is_across and len(model.base) > 1:
            return _linked(model, "softmax")
        case "TopK", [_Scores(model), Constant([k], 1)] if _is_sum(model) and k == len(model.base):
            return _linked(model, "sorted") if is_across and given.get("largest") == 0 else None
        case "Abs" | "Sign", [_Scores(model)] if _is_sum(model):
            return _Derived(model, operator)
        case "Relu", [_Derived(model, "Sign")]:
            return _linked(model, "step")
        case "Mul", [_Scores(model), _Derived(same, "Abs")] if model is same:
            return _linked(model, "signed square")
        case "Sub", [Constant([0 | 1 as total], 0), _Scores(model)] if not model.classes:
            return _Derived(model, f"{total:.0f} -")
        case "Concat", [_Derived(model, function), _Scores(same)] if model is same:
            cutoff = _CUTOFFS.get((model.link.name, function))
            if is_across and len(model.base) == 1 and cutoff is not None:
                return _Scores(replace(model, classes=(0, 1), has_labels=False, cutoff=cutoff))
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
            if axes == [Constant([0], 1)] or given.get("axes") == [0]:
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
        case "ArrayFeatureExtractor", [Constant(labels, 1), _PredictedClass(model, ())]:
            if len(labels) == len(model.classes or model.base):
                return _PredictedClass(model, tuple(labels))
        case "Cast", [_PredictedClass(_, [label, *_]) as predicted]:
            return predicted if given["to"] == _LABEL_TYPES.get(type(label)) else None
        case "Reshape", [_PredictedClass() as predicted, Constant([-1] | [-1, 1], 1)]:
            return predicted
    return None
