"""The nodes of scikit-learn's trees, as releases 1.6 to 1.10 store them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.data.containers import plain
from partition_ref.errors import shown
from partition_ref.models.categories import Codes
from partition_ref.models.fork import Fork
from partition_ref.models.programs import release
from partition_ref.models.readers.tree_builder import SourceNode
from partition_ref.models.understood import check_known, check_parameters, unreadable

Categories: TypeAlias = Mapping[int, Sequence[float]]
"""For each category column, the number that a row holds for each of the library's codes."""

_PARAMETERS = """
    alpha bootstrap bootstrap_features categorical_features ccp_alpha class_weight criterion
    early_stopping estimator init interaction_cst l2_regularization learning_rate loss max_bins
    max_depth max_features max_iter max_leaf_nodes max_samples min_impurity_decrease
    min_samples_leaf min_samples_split min_weight_fraction_leaf monotonic_cst n_estimators
    n_iter_no_change n_jobs oob_score quantile random_state scoring splitter subsample tol
    validation_fraction verbose warm_start estimator_params
    memory transform_input remainder sparse_threshold transformer_weights
    verbose_feature_names_out force_int_remainder_cols
"""
_TREE_FIELDS = ("feature", "threshold", "left_child", "right_child", "missing_go_to_left")
_OTHER_TREE_FIELDS = """
    impurity n_node_samples weighted_n_node_samples split_kind left_cat_bitset
"""
_HISTOGRAM_FIELDS = (
    *("is_leaf", "value", "feature_idx", "num_threshold", "missing_go_to_left", "left", "right"),
    *("is_categorical", "bitset_idx"),
)
_OTHER_HISTOGRAM_FIELDS = "count gain depth bin_threshold"
_BY_THRESHOLD, _BY_BITSET, _BY_HASH = range(3)


def check_understood(estimator: Any) -> None:
    check_parameters(estimator, "sklearn", _PARAMETERS.split())


def fitted_categories(estimator: Any) -> dict[int, Any]:
    """For each category column, the array of labels in the estimator's own encoder."""
    if (flags := getattr(estimator, "is_categorical_", None)) is None:
        return {}
    if getattr(estimator, "_preprocessor", None) is None:
        raise unreadable("one tree of a forest that keeps the labels of its categories")
    encoders = estimator._preprocessor.named_transformers_
    arrays = encoders["encoder" if "encoder" in encoders else "categorical"].categories_
    return dict(zip(flags.nonzero()[0].tolist(), arrays, strict=True))


def categories_of(estimator: Any) -> tuple[Categories, Codes]:
    """Each category column's values and labels.

    In a row, a numeric category appears as itself, and a text category as its code.
    """
    categories: dict[int, Sequence[float]] = {}
    codes: dict[int, tuple[str, ...]] = {}
    for axis, fitted in fitted_categories(estimator).items():
        labels = [x for x in plain(fitted) if x == x]
        if labels and all(isinstance(x, str) for x in labels):
            categories[axis], codes[axis] = range(len(labels)), tuple(labels)
        elif odd := [x for x in labels if not isinstance(x, (int, float)) or float(x) != x]:
            odd.sort(key=lambda x: isinstance(x, str))
            raise unreadable(f"the category {shown(odd[0])}, which is neither text nor a double,")
        else:
            categories[axis] = labels
    return categories, tuple(map(codes.get, categories))


def depends_on_type(labels: Iterable[object], is_single: bool) -> bool:
    """Whether a column with these categories can be read as doubles only. float32 is refused.

    NumPy 1 takes the float32 nearest to a category for that category in some batches, and not in
    others. scikit-learn then encodes it as the next one.
    """
    odd = [x for x in labels if isinstance(x, (int, float)) and nearest_single(x) != x == x]
    if not odd or release("numpy") >= (2,):
        return False
    if is_single:
        raise unreadable(f"under NumPy 1, a float32 column with the category {odd[0]}")
    return True


def tree_nodes(
    estimator: Any, columns: Sequence[int], categories: Categories
) -> tuple[list[Fork | None], list[list[float]]]:
    """Each node's split, or None at a leaf, and its values. The tree's axis i is `columns[i]`."""
    state = estimator.tree_.__getstate__()
    nodes = state["nodes"]
    rows = _fields(nodes, _TREE_FIELDS, _OTHER_TREE_FIELDS)
    forks = [
        Fork(columns[axis], "<=", (at,), left, right, "left" if nan_left else "right", "float32")
        if left >= 0
        else None
        for axis, at, left, right, nan_left in rows
    ]
    kinds = nodes["split_kind"].tolist() if "split_kind" in nodes.dtype.names else ()
    for index, kind in enumerate(kinds):
        if (fork := forks[index]) and (kind != _BY_THRESHOLD or categories):
            axis, words = int(nodes["feature"][index]), nodes["left_cat_bitset"][index].tolist()
            if kind not in ((_BY_BITSET, _BY_HASH) if axis in categories else (_BY_THRESHOLD,)):
                raise unreadable(f"a node whose split_kind is {kind}, on this kind of column,")
            if kind != _BY_THRESHOLD:
                goes_left = partial(_is_set if kind == _BY_BITSET else _hashes_left, words)
                forks[index] = _by_category(fork, categories[axis], goes_left)
    return forks, state["values"].reshape(len(forks), -1).tolist()


def histogram_nodes(
    predictor: Any, columns: Sequence[int], categories: Categories
) -> list[SourceNode]:
    """The nodes of one tree of histogram boosting, which does not cast a row."""
    nodes: list[SourceNode] = []
    rows = _fields(predictor.nodes, _HISTOGRAM_FIELDS, _OTHER_HISTOGRAM_FIELDS)
    for is_leaf, value, axis, at, nan_left, left, right, is_set, bitset in rows:
        if is_leaf:
            nodes.append([value])
            continue
        fork = Fork(
            columns[axis], "<=", (at,), left, right, "left" if nan_left else "right", "float64"
        )
        if is_set:
            goes_left = partial(_is_set, predictor.raw_left_cat_bitsets[bitset].tolist())
            fork = _by_category(fork, categories[fork.axis], goes_left)
        nodes.append(fork)
    return nodes


def _fields(nodes: Any, wanted: Sequence[str], others: str) -> Any:
    """Each node's `wanted` fields. A field that is in neither list must be 0 at every node."""
    known = (*wanted, *others.split())
    unknown = (name for name in nodes.dtype.names if name not in known and nodes[name].any())
    check_known(unknown, (), "the node field")
    return zip(*(nodes[name].tolist() for name in wanted), strict=True)


def _by_category(fork: Fork, values: Sequence[float], goes_left: Callable[[int], bool]) -> Fork:
    """A split on categories. Unknown values follow NaN, so it lists those that go the other way."""
    nan_left = fork.missing == "left"
    listed = tuple(float(x) for code, x in enumerate(values) if goes_left(code) != nan_left)
    left, right = (fork.right, fork.left) if nan_left else (fork.left, fork.right)
    return Fork(fork.axis, "in", listed, left, right, "right", "float64")


def _is_set(words: Sequence[int], code: int) -> bool:
    return bool(words[code // 32] >> code % 32 & 1)


def _hashes_left(words: Sequence[int], code: int) -> bool:
    """Whether a random split sends a code left: the last bit of Wellons's "lowbias32" hash of the
    seed XOR the code.
    """
    mixed = words[0] ^ code
    for shift, factor in (16, 0x7FEB352D), (15, 0x846CA68B), (16, 1):
        mixed = (mixed ^ mixed >> shift) * factor % 2**32
    return bool(mixed & 1)
