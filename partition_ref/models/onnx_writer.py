"""Writes a model as an ONNX graph: one tree operator with exact faces, and then the link.

Only the regressor of `ai.onnx.ml` 3 and its test `x <= t` are used. Releases of onnxruntime
disagree about the classifier's labels and about chains of equality tests, but not about these.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

from partition_ref.data.columns import nearest_double
from partition_ref.errors import shown
from partition_ref.models import doubles
from partition_ref.models.categories import NAN_TEXT, is_text
from partition_ref.models.doubles import FIRST, NAN, Doubles
from partition_ref.models.imported import ImportedTree
from partition_ref.models.model import ROUNDOFF, Model
from partition_ref.models.precision import Width, next_single
from partition_ref.version import VERSION

_TYPES = {"float32": 1, "float64": 11, "int64": 7, "object": 8}
_ML, _OPSETS, _IR_VERSION = "ai.onnx.ml", {"": 17, "ai.onnx.ml": 3}, 8


def obstacle(model: Model) -> str | None:
    """What keeps a model from being written as a graph, if anything does."""
    if not model.trees:
        return "it has no trees"
    if "" in model.axis_names and any(map(is_text, model.codes)):
        return "each column would be an input, and the name of one is empty"
    for text in map(str, chain(model.classes, model.axis_names, *filter(None, model.codes))):
        if text.encode(errors="ignore").decode() != text:
            return f"the text {shown(text)} cannot be encoded as UTF-8"
    is_whole = all(
        isinstance(x, (int, float)) and abs(x) < 2**63 and x % 1 == 0 for x in model.classes
    )
    if not (is_whole or all(isinstance(x, str) for x in model.classes)):
        classes = shown(model.classes)
        return f"its classes {classes} are neither all text nor all whole numbers below 2⁶³"
    cutoffs = (0, Fraction(1, 2)) if model.link.name == "identity" else (0,)
    links = ("identity", "logistic", "step" if len(model.base) == 1 else "softmax")
    if model.classes and (
        model.cutoff * model.link.slope not in cutoffs or model.link.name not in links
    ):
        return f"it is a classifier with the link {model.link} and the cutoff {model.cutoff}"
    return None


def rounds_within(model: Model, tolerances: Sequence[Fraction]) -> bool:
    """Whether the rounding of the model and of its graph is safely within the tolerances."""
    outputs = zip(model.terms, model.output_ranges, model.roundings, tolerances, strict=True)
    return all(
        own + 2 * (len(terms) + 9) * ROUNDOFF["float32"] * ends.size <= tolerance
        for terms, ends, own, tolerance in outputs
    )


def onnx_graph(model: Model, numbers: Width) -> Any:
    """The `ModelProto` of a model with no `obstacle`, for rows of the type `numbers`."""
    from onnx import helper

    graph = _GraphBuilder(model.axis_names, numbers)
    rows, axes = _inputs(graph, model)
    attributes = _operator(model.with_slope(Fraction(1)), axes, numbers)
    raw = graph.node("TreeEnsembleRegressor", rows, domain=_ML, **attributes)
    scores = _link(graph, model, graph.node("Cast", raw, to=_TYPES[numbers]))
    if model.classes:
        if len(model.base) == 1:
            total = graph.constant(int(model.link.name != "identity" or model.cutoff != 0))
            scores = graph.node("Concat", graph.node("Sub", total, scores), scores, axis=1)
        dtype = "object" if isinstance(model.classes[0], str) else "int64"
        labels, best = graph.constant(model.classes, dtype), graph.node("ArgMax", scores, axis=1)
        label = graph.node("ArrayFeatureExtractor", labels, best, domain=_ML)
        graph.output("label", graph.node("Reshape", label, graph.constant([-1], "int64")), dtype)
    count = len(model.classes or model.base)
    graph.output("probabilities" if model.classes else "prediction", scores, numbers, count)
    return helper.make_model(
        helper.make_graph(graph.nodes, "model", graph.inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*x) for x in _OPSETS.items()],
        ir_version=_IR_VERSION,
        producer_name="partition-ref",
        producer_version=VERSION,
    )


class _GraphBuilder:
    def __init__(self, taken: Sequence[str], numbers: Width) -> None:
        self.numbers, self._taken = numbers, set(taken)
        self.nodes: list[Any] = []
        self.inputs: list[Any] = []
        self.outputs: list[Any] = []
        self.constants: list[Any] = []

    def _fresh(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def input(self, name: str, dtype: str, width: int) -> str:
        from onnx.helper import make_tensor_value_info

        self.inputs.append(make_tensor_value_info(name, _TYPES[dtype], [None, width]))
        return name

    def output(self, name: str, source: str, dtype: str, *width: int) -> None:
        from onnx.helper import make_node, make_tensor_value_info

        self.nodes.append(make_node("Identity", [source], [name := self._fresh(name)]))
        self.outputs.append(make_tensor_value_info(name, _TYPES[dtype], [None, *width]))

    def constant(self, values: Any, dtype: str | None = None) -> str:
        name = self._fresh(f"constant_{len(self.constants)}")
        self.constants.append(_tensor(values, dtype or self.numbers, name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        from onnx.helper import make_node

        stems = [operator, "indices"] if operator == "TopK" else [operator]
        names = [self._fresh(f"{stem}_{len(self.nodes)}") for stem in stems]
        self.nodes.append(make_node(operator, inputs, names, **attributes))
        return names[0]


def _tensor(values: Any, dtype: str, name: str | None = None) -> Any:
    import numpy
    from onnx.numpy_helper import from_array

    with numpy.errstate(over="ignore"):  # The comparison refuses a leaf that overflows.
        return from_array(numpy.array(values, dtype), name)


def _inputs(graph: _GraphBuilder, model: Model) -> tuple[str, list[int]]:
    """The matrix that the trees read, and the model's axis for each of its columns."""
    axes = list(range(model.dimension))
    texts = {axis: x[:-1] for axis, x in model.category_labels.items() if is_text(x)}
    if not texts:
        return graph.input("X", graph.numbers, model.dimension), axes
    if model.names and len(used := [x for x in axes if x not in model.dropped]) > 1:
        axes = used
    columns = []
    for axis in axes:
        column = graph.input(
            model.axis_names[axis], "object" if axis in texts else graph.numbers, 1
        )
        if axis in texts:
            codes = {NAN_TEXT: math.nan} | {str(x): float(i) for i, x in enumerate(texts[axis])}
            table = {"keys_strings": [*codes], "values_floats": [*codes.values()]}
            other = float(len(texts[axis]))
            column = graph.node("LabelEncoder", column, domain=_ML, default_float=other, **table)
            column = graph.node("Cast", column, to=_TYPES[graph.numbers])
        columns.append(column)
    return graph.node("Concat", *columns, axis=1), axes


def _link(graph: _GraphBuilder, model: Model, raw: str) -> str:
    match model.link.name:
        case "identity":
            return raw
        case "logistic":
            return graph.node("Sigmoid", raw)
        case "softmax":
            return graph.node("Softmax", raw, axis=1)
        case "exp":
            return graph.node("Exp", raw)
        case "signed square":
            return graph.node("Mul", raw, graph.node("Abs", raw))
        case "step":
            return graph.node("Relu", graph.node("Sign", raw))
        case "sorted":
            count = graph.constant([len(model.base)], "int64")
            return graph.node("TopK", raw, count, axis=1, largest=0)


def _operator(model: Model, axes: Sequence[int], numbers: Width) -> dict[str, Any]:
    """The attributes of the tree operator."""
    # A forest's votes are added as they are and divided once, so that a tie stays a tie.
    is_mean = model.scale == Fraction(1, len(model.trees))
    columns = {axis: i for i, axis in enumerate(axes)}
    nodes: list[tuple[Any, ...]] = []
    targets: list[tuple[Any, ...]] = []
    for number, tree in enumerate(model.trees):
        times = nearest_double(Fraction(tree.factor) * (1 if is_mean else model.scale))
        nodes += [(number, *x) for x in _nodes(tree, columns, numbers == "float32")]
        for leaf, values in tree.leaf_values.items():
            targets += [
                (number, leaf, k, times * x) for k, x in enumerate(values, tree.first_output)
            ]
    keys = "treeids nodeids modes featureids values truenodeids falsenodeids"
    names = [f"nodes_{x}" for x in (*keys.split(), "missing_value_tracks_true")]
    names += [f"target_{x}" for x in ("treeids", "nodeids", "ids", "weights")]
    lists = (*zip(*nodes, strict=True), *zip(*targets, strict=True))
    attributes: dict[str, Any] = dict(zip(names, lists, strict=True))
    attributes["base_values"] = [nearest_double(x) for x in model.base]
    for name in ("nodes_values", "target_weights", "base_values") if numbers == "float64" else ():
        attributes[f"{name}_as_tensor"] = _tensor(attributes.pop(name), numbers)
    aggregate = "AVERAGE" if is_mean else "SUM"
    return attributes | {"n_targets": len(model.base), "aggregate_function": aggregate}


def _nodes(tree: ImportedTree, columns: dict[int, int], singles: bool) -> Iterator[tuple[Any, ...]]:
    """Each node's number, mode, column, threshold, true and false children, and flag for NaN.

    A split whose answer changes at several places becomes a chain with a test for each place.
    """
    spare = len(tree.entries)
    for index, routing in enumerate(map(tree.routings.__getitem__, range(spare))):
        if not routing:
            yield index, "LEAF", 0, 0.0, 0, 0, 0
            continue
        axis, left, _, *children = routing
        of_nan = children[not doubles.holds(left, NAN)]
        child, other = children if doubles.holds(left, FIRST) else children[::-1]
        thresholds = _thresholds(left, singles)
        for place, threshold in enumerate(thresholds, 1):
            false, spare = (other, spare) if place == len(thresholds) else (spare, spare + 1)
            yield index, "BRANCH_LEQ", columns[axis], threshold, child, false, int(child == of_nan)
            index, child, other = false, other, child


def _thresholds(members: Doubles, singles: bool) -> list[float]:
    """The last value before each place where membership changes, or +inf if it never does."""
    members = doubles.on_singles(members) if singles else members
    edges = [edge for edge in members if FIRST < edge < NAN]
    if not singles:
        return [doubles.double_of(edge - 1) for edge in edges] or [math.inf]
    return [next_single(doubles.double_of(edge), -1) for edge in edges] or [math.inf]
