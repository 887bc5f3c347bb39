"""ONNX's tree operators, in versions 1, 3 and 5, as onnxruntime runs them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown
from partition_ref.gordon_olshen.scores.definitions import Side
from partition_ref.models import doubles
from partition_ref.models.fork import Fork, ForkRelation
from partition_ref.models.links import Link, LinkName
from partition_ref.models.model import Model, checked_outputs
from partition_ref.models.precision import Width
from partition_ref.models.readers.onnx_steps import GraphColumns, check_made
from partition_ref.models.readers.preprocessing import Preprocessing
from partition_ref.models.readers.tree_builder import SourceNode, TreeBuilder
from partition_ref.models.rows import Accepts
from partition_ref.models.steps import fork_of
from partition_ref.models.understood import unreadable

OPERATORS = ("TreeEnsembleRegressor", "TreeEnsembleClassifier", "TreeEnsemble")

# Each mode's relation, and whether its true branch is the right child. Version 5 numbers the modes
# in this order.
_MODES: dict[bytes, tuple[ForkRelation, bool]] = {
    b"BRANCH_LEQ": ("<=", False),
    b"BRANCH_LT": ("<", False),
    b"BRANCH_GTE": ("<", True),
    b"BRANCH_GT": ("<=", True),
    b"BRANCH_EQ": ("in", False),
    b"BRANCH_NEQ": ("in", True),
    b"BRANCH_MEMBER": ("in", False),
}
_AT_MOST, *_, _EQUAL, _UNEQUAL, _MEMBER = _MODES
_AGGREGATES = (b"AVERAGE", b"SUM", b"MIN", b"MAX")
_TRANSFORMS = (b"NONE", b"SOFTMAX", b"LOGISTIC", b"SOFTMAX_ZERO", b"PROBIT")
_LINKS: dict[bytes, LinkName] = {
    b"NONE": "identity",
    b"SOFTMAX": "softmax",
    b"LOGISTIC": "logistic",
}
_EXACT_MEMBERS = frozenset(range(31))


_Branch: TypeAlias = tuple[bytes, int, tuple[float, ...], bool, int, int]
"""A node's mode, column and values, whether NaN counts as true, and its true and false children."""


class _Tree(NamedTuple):
    root: int
    forks: Mapping[int, _Branch]
    leaves: Mapping[int, dict[int, float]]
    """For each leaf, its weight for each output that it names."""


def operator_model(
    operator: str,
    given: Mapping[str, Any],
    has_doubles: bool,
    columns: GraphColumns,
    reading: Preprocessing,
) -> Model:
    """Read one tree operator.

    `given` has its attributes, and `has_doubles` says that its weights are doubles.
    """
    is_classifier, is_new = operator == "TreeEnsembleClassifier", operator == "TreeEnsemble"
    if is_new:
        trees = _new_trees(given)
        aggregate = dict(enumerate(_AGGREGATES))[given.get("aggregate_function", 1)]
        transform = dict(enumerate(_TRANSFORMS))[given.get("post_transform", 0)]
    else:
        trees = _old_trees(given, "class" if is_classifier else "target")
        aggregate = given.get("aggregate_function", b"SUM")
        transform = given.get("post_transform", b"NONE")
    if aggregate not in _AGGREGATES[:2]:
        raise unreadable(f"the aggregate {shown(aggregate.decode())}")
    if transform not in _LINKS:
        raise unreadable(f"the transform {shown(transform.decode())}")
    classes = listed_classes(given) if is_classifier else ()
    outputs = checked_outputs(1 if len(classes) == 2 else len(classes) or given["n_targets"])
    base = given.get("base_values") or []
    cutoff = _checked_cutoff(len(classes), given) if classes else Fraction(0)
    if len(base) not in (0, outputs):
        raise unreadable(f"a list of {len(base)} base values for {outputs} outputs")
    # Against the standard, onnxruntime swaps these two transforms.
    if is_new and outputs > 1 and transform != b"NONE":
        raise unreadable("SOFTMAX or LOGISTIC in version 5, which runtimes treat differently,")
    builder = TreeBuilder(reading.dimension)
    # onnxruntime compares an integer with a threshold in float32.
    width: Width = "float64" if columns.dtype == "float64" else "float32"
    features = [x.cast(width) for x in columns.features]
    pulled_back = reading.puller(features)
    plain = {i: (x.axis, x.plain_width) for i, x in enumerate(features)}
    always_scored: set[int] = set()  # The outputs that have a weight at every leaf of some tree.
    listed = []  # How many leaves the graph lists for each tree.
    for tree in trees:
        listed.append(len(tree.leaves))
        patterns = set(map(frozenset, tree.leaves.values()))
        if classes and not all(patterns):
            raise unreadable("a classifier with a leaf that has no weight")
        named = set().union(*patterns) or {0}
        always_scored |= named.intersection(*patterns)
        if not 0 <= min(named) <= max(named) < outputs:
            raise InputError(
                f"the leaves of tree {len(builder.trees)} do not fit {outputs} outputs"
            )
        read = _reader(tree, range(min(named), max(named) + 1), plain, pulled_back)
        builder.add(read, tree.root, output=min(named), name=lambda i: max(i, ~i))
    _check_stray_leaves(builder, listed, is_one_target=not classes and outputs == 1)
    if len(always_scored) < outputs > 1:
        _check_unscored(base, given["class_weights"] if classes else None)
    return Model(
        library="ONNX",
        trees=tuple(builder.trees),
        accepts=(Accepts(),) * reading.dimension,
        base=tuple(map(Fraction, base or [0] * outputs)),
        scale=Fraction(1, len(builder.trees) if aggregate == b"AVERAGE" else 1),
        # onnxruntime ignores these transforms in a regressor with one target.
        link=Link(_LINKS[transform] if classes or outputs > 1 else "identity"),
        classes=classes,
        cutoff=cutoff,
        absent="zero",
        leaves="float64" if has_doubles else "float32",
        sums=width if is_new else "float32",
        partial_sums=width,
    )


def listed_classes(given: Mapping[str, Any]) -> tuple[Label, ...]:
    texts = [label.decode() for label in given.get("classlabels_strings", ())]
    return tuple(texts or given["classlabels_int64s"])


def _check_stray_leaves(builder: TreeBuilder, listed: list[int], is_one_target: bool) -> None:
    """onnxruntime gives its first node the weights of a leaf that it merges away or cannot reach.

    They count if that node is a leaf, except with one target, where a leaf has only one weight.
    """
    if listed[:1] == [1] and not is_one_target:
        pairs = zip(builder.trees, listed, strict=True)
        if any(len(tree.leaf_values) < count for tree, count in pairs):
            raise unreadable("a first tree of one leaf, to which onnxruntime may add other leaves,")


def _check_unscored(base: Sequence[float], class_weights: Sequence[float] | None) -> None:
    """onnxruntime skips an output for which none of the row's leaves has a weight."""
    if class_weights and not base and min(class_weights) <= 0:
        raise unreadable("a classifier that may leave a class without a score")
    if any(base) and not class_weights:
        raise unreadable("a base for a target with no weight, which runtimes treat differently,")


def _checked_cutoff(classes: int, given: Mapping[str, Any]) -> Fraction:
    """The classifier's cutoff. Refuses one whose label does not simply follow from its scores."""
    if classes == 1:
        raise unreadable("a classifier with one class")
    if classes > 2:
        return Fraction(0)
    is_softmax = given.get("post_transform") == b"SOFTMAX"
    if len(given.get("base_values", ())) > 1 or is_softmax or any(given["class_ids"]):
        raise unreadable("a classifier of two classes that is not one sum on class id 0")
    return Fraction(min(given["class_weights"]) >= 0, 2)


def _old_trees(given: Mapping[str, Any], prefix: str) -> Iterator[_Tree]:
    """The trees of an operator of version 1 or 3, made one at a time to save memory."""
    keys = ("treeids", "nodeids", "modes", "featureids", "values", "truenodeids", "falsenodeids")
    node_lists = [*(given[f"nodes_{key}"] for key in keys), _flags(given)]
    weight_lists = [given[f"{prefix}_{key}"] for key in ("treeids", "nodeids", "ids", "weights")]
    weight_spans = _spans(weight_lists)
    for number, (span, *more) in _spans(node_lists).items():
        weights: dict[int, dict[int, float]] = defaultdict(dict)
        for own in weight_spans[number]:
            for node, output, weight in zip(*(x[own] for x in weight_lists[1:]), strict=True):
                if output in weights[node]:
                    raise unreadable("a leaf with two weights for one output")
                weights[node][output] = weight
        nodes = list(zip(*(x[span] for x in node_lists[1:]), strict=True))
        forks = {
            node: (mode, column, (value,), flag == 1, true, false)
            for node, mode, column, value, true, false, flag in nodes
            if mode != b"LEAF"
        }
        leaves = {row[0]: weights[row[0]] for row in nodes if row[1] == b"LEAF"}
        if more or len(forks.keys() | leaves.keys()) < len(nodes):
            raise InputError(f"the nodes of tree {number} are scattered, or one is listed twice")
        # With one target, onnxruntime uses the `nodes_values` entry of such a leaf as its weight.
        if any(row[3] and not leaves[row[0]] for row in nodes if row[1] == b"LEAF"):
            raise unreadable("a leaf that has a value in nodes_values but no weight")
        modes = {fork[0] for fork in forks.values()}
        if _MEMBER in modes:
            raise unreadable("BRANCH_MEMBER before version 5")
        # When onnxruntime merges such tests, it reads another leaf's weight there, or aborts.
        if _EQUAL in modes and not all(leaves.values()):
            raise unreadable("a tree with BRANCH_EQ and a leaf that has no weight")
        yield _Tree(nodes[0][0], forks, leaves)


def _spans(lists: Sequence[Sequence[Any]]) -> dict[int, list[slice]]:
    """Where each tree's entries are in some parallel lists. The first has the trees' numbers."""
    if len(set(map(len, lists))) > 1:
        raise ValueError("the lists of a tree operator differ in length")
    spans, start = defaultdict(list), 0
    for number, group in groupby(lists[0]):
        spans[number].append(slice(start, start := start + len(list(group))))
    return spans


def _flags(given: Mapping[str, Any]) -> Sequence[int]:
    return given.get("nodes_missing_value_tracks_true") or [0] * len(given["nodes_modes"])


def _new_trees(given: Mapping[str, Any]) -> Iterator[_Tree]:
    """The trees of version 5.

    It numbers leaves separately from splits, so leaf k becomes node ~k.
    """
    members = iter(given.get("membership_values", ()))
    keys = (
        "modes",
        "featureids",
        "splits",
        "truenodeids",
        "trueleafs",
        "falsenodeids",
        "falseleafs",
    )
    rows = zip(*(given[f"nodes_{key}"] for key in keys), _flags(given), strict=True)
    modes, forks = dict(enumerate(_MODES)), {}
    for node, (mode, column, value, true, true_leaf, false, false_leaf, flag) in enumerate(rows):
        values = _next_set(members) if modes[mode] == _MEMBER else (value,)
        if min(true, false) < 0:
            raise IndexError(min(true, false))
        children = ~true if true_leaf else true, ~false if false_leaf else false
        forks[node] = modes[mode], column, values, flag == 1, *children
    weights = list(zip(given["leaf_targetids"], given["leaf_weights"], strict=True))
    for root in given["tree_roots"]:
        own, leaves, waiting = {}, {}, [root]
        for node in waiting:
            if node < 0:
                leaves[node] = dict([weights[~node]])
            elif node not in own:
                own[node] = fork = forks.pop(node)
                waiting += fork[4:]
        yield _Tree(root, own, leaves)


def _next_set(members: Any) -> tuple[float, ...]:
    values = []
    while not math.isnan(value := next(members, math.nan)):
        values.append(value)
    if not values or not _EXACT_MEMBERS.issuperset(values):
        # For some other sets onnxruntime truncates the input, against the standard.
        raise unreadable(f"BRANCH_MEMBER with {shown(values)}, not whole numbers from 0 to 30,")
    return tuple(values)


def _reader(
    tree: _Tree,
    outputs: range,
    plain: Mapping[int, tuple[int, Width | None]],
    pulled_back: Callable[[Fork], Fork],
) -> Callable[[int], SourceNode]:
    """`plain` has each feature's column of the input, and its format if it was only cast."""
    forks, leaves = tree.forks, tree.leaves
    check_made(max((fork[1] for fork in forks.values()), default=0), plain, "a tree splits on")
    shared: set[int] = set()
    if len(leaves) <= len(forks):
        parents = Counter(child for fork in forks.values() for child in fork[4:])
        shared = {child for child, count in parents.items() if count > 1}

    def read(node: int) -> SourceNode:
        if node in leaves:
            weights = leaves[node]
            return [weights.get(output, 0.0) for output in outputs]
        mode, column, values, tracks_true, true, false = forks[node]
        if true in shared and mode == _AT_MOST and (fork := _ladder(tree, node, shared)):
            return pulled_back(fork)
        if mode in (_EQUAL, _MEMBER):
            values, false = _chain(tree, forks[node])
        relation, is_reversed = _MODES[mode]
        missing: Side = "left" if (tracks_true or mode == _UNEQUAL) != is_reversed else "right"
        axis, width = plain[column]
        left, right = (false, true) if is_reversed else (true, false)
        if width:
            return Fork(axis, relation, values, left, right, missing, width)
        return pulled_back(Fork(column, relation, values, left, right, missing, "float64"))

    return read


def _ladder(tree: _Tree, node: int, shared: set[int]) -> Fork | None:
    """Merge a chain of tests `x <= t` on one column, if it leads to just two nodes.

    `export_model` writes a split on categories in this way.
    """
    _, column, _, _, first, _ = tree.forks[node]
    reaching: dict[int, list[tuple[int, int]]] = defaultdict(list)
    start, of_nan = doubles.FIRST, None  # The least key that is left, and where NaN has gone.
    for _node in tree.forks:
        _, _, (threshold,), tracks_true, true, node = tree.forks[node]
        if threshold != threshold:
            return None
        reaching[true].append((start, start := max(start, doubles.key_of(threshold) + 1)))
        of_nan = true if tracks_true and of_nan is None else of_nan
        if node in shared or tree.forks.get(node, ())[:2] != (_AT_MOST, column):
            break
    reaching[node].append((start, doubles.NAN))
    reaching[node if of_nan is None else of_nan].append((doubles.NAN, doubles.END))
    members, others = doubles.joined(reaching[first]), reaching.keys() - {first}
    return fork_of(column, members, first, others.pop()) if len(others) == 1 else None


def _chain(tree: _Tree, first: _Branch) -> tuple[tuple[float, ...], int]:
    """Merge a chain of equality tests whose true branches are equal, as onnxruntime does.

    Returns all the values tested, and the node that is reached if none of them matches.
    """
    _, column, values, tracks_true, true, false = first
    for _node in tree.forks:
        if false not in tree.forks:
            break
        mode, later_column, more, later_tracks, later_true, later_false = tree.forks[false]
        if mode not in (_EQUAL, _MEMBER) or later_column != column:
            break
        look_equal, are_equal = _likeness(tree, true, later_true)
        if not look_equal:
            break
        if not are_equal or (later_tracks and not tracks_true):
            raise unreadable("a chain of BRANCH_EQ that onnxruntime may merge wrongly")
        values, false = values + more, later_false
    return values, false


def _likeness(tree: _Tree, one: int, other: int) -> tuple[bool, bool]:
    """Whether onnxruntime may treat two subtrees as equal, and whether they really are.

    onnxruntime ignores the flags for NaN, and all but the first weight of a leaf.
    """
    are_equal, waiting = True, [(one, other)]
    met: dict[int, int] = {}
    for x, y in waiting:
        if x == y or x in met:
            are_equal &= y in (x, met.get(x))
            continue
        met[x] = y
        if x in tree.leaves and y in tree.leaves:
            if list(tree.leaves[x].values())[:1] != list(tree.leaves[y].values())[:1]:
                return False, False
            are_equal &= tree.leaves[x] == tree.leaves[y]
            continue
        s, t = tree.forks.get(x), tree.forks.get(y)
        if not (s and t and s[1:3] == t[1:3]):
            return False, False
        are_equal &= s[:4] == t[:4]
        waiting += zip(s[4:], t[4:], strict=True)
    return True, are_equal
