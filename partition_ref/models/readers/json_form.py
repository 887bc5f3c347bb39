"""The JSON form in which any library can hand over a tree. docs/audit.md describes it."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from decimal import Decimal
from fractions import Fraction
from typing import Any

from partition_ref.data.columns import NUMBERS, Numbers
from partition_ref.data.json_text import check_version, choice_member, member
from partition_ref.data.labels import Label
from partition_ref.errors import InputError, located, shown
from partition_ref.exact.numbers import integer, rational
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR, UNIT_LOSSES, Costs
from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.limits import MAX_AXES, MAX_COUNT, MAX_MODEL_OUTPUTS
from partition_ref.models.fork import Fork
from partition_ref.models.imported import (
    ImportedTree,
    Leaf,
    NodeStatistics,
    Splitter,
    Stopping,
    TargetColumn,
    depth_first_order,
)
from partition_ref.models.precision import WIDTHS, Precision, float_from
from partition_ref.models.readers.node_json import (
    FORK_KEYS,
    check_keys,
    extended_from,
    fork_from,
    fork_json,
    number_from,
    number_text,
)

FORMAT = "partition-ref-imported-tree"
VERSION = 1

_TOLERANCES = ("feature_tolerance", "impurity_tolerance", "decrease_tolerance")
_KEYS = (
    *("format", "version", "features", "numbers", "thresholds", *_TOLERANCES, "criterion"),
    *("stopping", "classes", "class_weight", "f_class", "prior_f", "losses", "rows", "weight"),
    *("outputs", "max_features", "splitter", "monotonic_cst", "cannot_judge", "first_output"),
    *("factor", "nodes"),
)
_LEAST_COUNTS = {"max_depth": 0, "max_leaf_nodes": 1, "min_samples_split": 1, "min_samples_leaf": 1}


def imported_from(document: Any) -> ImportedTree:
    """Read a tree's JSON form. An unknown key is refused, since it might change the meaning."""
    choice_member(document, "format", [FORMAT])
    check_version(member(document, "version", int), VERSION)
    check_keys(document, _KEYS)
    numbers = choice_member(document, "numbers", NUMBERS)
    # The same digits round differently to float32 and to float64, so the tree must say which.
    says_which = numbers == "float32" or document.get("thresholds") is not None
    widths: Sequence[Numbers] = ("exact",) if numbers == "exact" else WIDTHS
    thresholds = choice_member(document, "thresholds", widths) if says_which else numbers
    dimension, names = features_from(member(document, "features", object))
    prior_f = member(document, "prior_f", object, EVEN_PRIOR)
    losses = member(document, "losses", list, UNIT_LOSSES)
    costs = Costs.of(EVEN_PRIOR if prior_f == "sample" else rational(prior_f, "prior_f"), losses)
    rows, weight = document.get("rows"), document.get("weight")
    tolerances = (_amount(member(document, key, object, 0), key, numbers) for key in _TOLERANCES)
    outputs, nodes = _outputs(document, numbers), member(document, "nodes", list)
    entries, stored = [], []
    for index, node in enumerate(nodes):
        with located(f"node {index}"):
            entries.append(_entry(node, dimension, len(nodes), numbers, thresholds))
            stored.append(_stored(node, outputs, numbers))
    depth_first_order(entries)
    ids = tuple(member(node, "id", int, index) for index, node in enumerate(nodes))
    return ImportedTree(
        entries=tuple(entries),
        stored=tuple(stored) if any(x != NodeStatistics() for x in stored) else (),
        ids=ids if any(node.get("id") is not None for node in nodes) else (),
        first_output=member(document, "first_output", int, 0),
        factor=float_from(member(document, "factor", object, 1), "factor"),
        dimension=dimension,
        names=names,
        criterion=member(document, "criterion", str, None),
        precision=Precision(numbers, *tolerances),
        stopping=_stopping(member(document, "stopping", dict, {}), numbers),
        splitter=_splitter(document, dimension),
        outputs=outputs,
        f_class=None if document.get("f_class") is None else label_from(document["f_class"]),
        prior_f="sample" if prior_f == "sample" else costs.prior_f,
        losses=(costs.loss_f, costs.loss_g),
        rows=None if rows is None else integer(rows, "rows", 1, MAX_COUNT),
        weight=None if weight is None else _amount(weight, "weight", numbers),
        cannot_judge=tuple(map(str, member(document, "cannot_judge", list, []))),
    )


def imported_json(tree: ImportedTree) -> dict[str, Any]:
    """The JSON form, which reads back as an equal tree. Defaults are left out."""
    numbers, splitter, is_single = tree.precision.numbers, tree.splitter, len(tree.outputs) == 1
    classes = [list(output.classes) for output in tree.outputs]
    weights = [
        given if given == "balanced" else [[label, number_text(w)] for label, w in given]
        for _, given in tree.outputs
    ]
    stopping = {k: v for k, v in asdict(tree.stopping).items() if v != getattr(Stopping(), k)}
    optional = {
        **{key: (x := getattr(tree.precision, key)) and number_text(x) for key in _TOLERANCES},
        "criterion": tree.criterion,
        "stopping": {k: v if k in _LEAST_COUNTS else number_text(v) for k, v in stopping.items()},
        "max_features": splitter.max_features,
        "splitter": splitter.is_random and "random",
        "monotonic_cst": list(splitter.monotonic_cst),
        "outputs": not is_single and len(tree.outputs),
        "classes": any(classes) and (classes[0] if is_single else classes),
        "class_weight": any(weights) and (weights[0] if is_single else weights),
        "prior_f": tree.prior_f != EVEN_PRIOR and number_text(tree.prior_f),
        "losses": set(tree.losses) != {1} and list(map(number_text, tree.losses)),
        "rows": tree.rows,
        "weight": tree.weight and number_text(tree.weight),
        "cannot_judge": list(tree.cannot_judge),
        "first_output": tree.first_output,
        "factor": tree.factor != 1 and number_text(tree.factor),
    }
    return {
        "format": FORMAT,
        "version": VERSION,
        "features": list(tree.names) if tree.names else tree.dimension,
        "numbers": numbers,
        **({"thresholds": "float64"} if numbers == "float32" else {}),
        **{key: value for key, value in optional.items() if value},
        **({} if tree.f_class is None else {"f_class": tree.f_class}),
        "nodes": [_node_json(tree, index) for index in range(len(tree.entries))],
    }


def _node_json(tree: ImportedTree, index: int) -> dict[str, Any]:
    entry = tree.entries[index]
    value, impurity, rows, weight = tree.stored[index] if tree.stored else NodeStatistics()
    members = {
        "id": tree.ids[index] if tree.ids else None,
        **(
            fork_json(entry, tree.precision.numbers) if isinstance(entry, Fork) else entry._asdict()
        ),
        "value": list(map(number_text, value)) or None,
        "impurity": None if impurity is None else number_text(impurity),
        "rows": rows,
        "weight": None if weight is None else number_text(weight),
    }
    return {key: x for key, x in members.items() if x is not None}


def features_from(features: object) -> tuple[int, tuple[str, ...] | None]:
    if not isinstance(features, list):
        return integer(features, "features", least=1, most=MAX_AXES), None
    if not all(isinstance(name, str) for name in features) or len(set(features)) < len(features):
        raise InputError(f"'features' is {shown(features)}, but must be a count or distinct names")
    return integer(len(features), "the number of features", least=1, most=MAX_AXES), tuple(features)


def _amount(value: object, name: str, numbers: Numbers) -> Exact:
    amount = number_from(value, name, "exact" if numbers == "exact" else "float64")
    if amount < 0 or (amount > 1 and "fraction" in name):
        allowed = "from 0 to 1" if "fraction" in name else "at least 0"
        raise InputError(f"{name} is {shown(value)}, but must be {allowed}", "out-of-range")
    return amount


def label_from(value: Any) -> Label:
    if isinstance(value, str):
        return value
    if not isinstance(value, (int, float, Decimal, Fraction)):
        raise InputError(f"the label {shown(value)} is neither text nor a number")
    double = float(number_from(value, "a label", "float64"))
    return value if isinstance(value, int) else double


def _stopping(given: dict[str, Any], numbers: Numbers) -> Stopping:
    check_keys(given, [field.name for field in fields(Stopping)])
    values: dict[str, Any] = {
        key: integer(x, key, _LEAST_COUNTS[key], MAX_COUNT)
        if key in _LEAST_COUNTS
        else _amount(x, key, numbers)
        for key, x in given.items()
        if x is not None
    }
    return Stopping(**values)


def _class_weight(given: Any, numbers: Numbers) -> Any:
    if given == "balanced":
        return given
    pairs = list(map(list, given.items())) if isinstance(given, dict) else given
    if not isinstance(pairs, list) or not all(isinstance(p, list) and len(p) == 2 for p in pairs):
        raise InputError(
            f"'class_weight' is {shown(given)}, but must be \"balanced\" or a weight per label"
        )
    return tuple((label_from(label), _amount(w, "a class weight", numbers)) for label, w in pairs)


def _splitter(document: Any, dimension: int) -> Splitter:
    drawn = integer(
        member(document, "max_features", object, dimension), "max_features", 1, dimension
    )
    kind = document.get("splitter") and choice_member(document, "splitter", ["best", "random"])
    signs = [
        integer(x, "monotonic_cst", -1, 1) for x in member(document, "monotonic_cst", list, [])
    ]
    if len(signs) not in (0, dimension):
        raise InputError(f"'monotonic_cst' has {len(signs)} values, but needs {dimension}")
    return Splitter(drawn if drawn < dimension else None, kind == "random", tuple(signs))


def _outputs(document: Any, numbers: Numbers) -> tuple[TargetColumn, ...]:
    count = integer(member(document, "outputs", object, 1), "outputs", 1, MAX_MODEL_OUTPUTS)
    each: list[dict[str, Any]] = [{} for _ in range(count)]
    for key in TargetColumn._fields:
        given = document.get(key)
        values = [given] * count if count == 1 or given in (None, "balanced") else given
        if not isinstance(values, list) or len(values) != count:
            raise InputError(f"{key!r} must be a list with an entry for each of {count} outputs")
        for output, value in zip(each, values, strict=True):
            output[key] = value
    return tuple(
        TargetColumn(
            tuple(map(label_from, member(output, "classes", list, []))),
            _class_weight(member(output, "class_weight", object, {}), numbers),
        )
        for output in each
    )


def _stored(node: Any, outputs: Sequence[TargetColumn], numbers: Numbers) -> NodeStatistics:
    width: Numbers = "exact" if numbers == "exact" else "float64"
    value, impurity, rows, weight = map(node.get, NodeStatistics._fields)
    values = [] if value is None else value if isinstance(value, list) else [value]
    if values and len(values) != (due := sum(len(classes) or 1 for classes, _ in outputs)):
        raise InputError(
            f"'value' has {len(values)} numbers, but needs {due}: one for each output, or a share "
            "for each of the tree's 'classes'"
        )
    if node.get("says") is not None and len(outputs) > 1:
        raise InputError("with several outputs, a leaf has its shares in 'value', and no 'says'")
    return NodeStatistics(
        tuple(extended_from(x, "value", width) for x in values),
        None if impurity is None else extended_from(impurity, "impurity", width),
        None if rows is None else integer(rows, "rows", 0, MAX_COUNT),
        None if weight is None else extended_from(weight, "weight", width),
    )


def _entry(
    entry: Any, dimension: int, count: int, numbers: Numbers, thresholds: Numbers
) -> Fork | Leaf:
    check_keys(entry, ("id", *FORK_KEYS, "says", *NodeStatistics._fields))
    if all(entry.get(key) is None for key in FORK_KEYS):
        return Leaf(None if entry.get("says") is None else label_from(entry["says"]))
    return fork_from(entry, dimension, count, numbers, thresholds)
