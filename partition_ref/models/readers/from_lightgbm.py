"""LightGBM's models, from the text that it saves."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import compress
from typing import Any

from partition_ref.data.columns import nearest_single
from partition_ref.data.containers import plain
from partition_ref.errors import InputError, shown
from partition_ref.gordon_olshen.scores.definitions import Side
from partition_ref.models.categories import Codes, are_renumbered
from partition_ref.models.fork import Band, Fork
from partition_ref.models.links import Link, LinkName
from partition_ref.models.model import Model, checked_dimension, checked_outputs
from partition_ref.models.programs import (
    Estimator,
    Program,
    library_call,
    lightgbm_names,
    refuse_to_load,
    run_lightgbm,
    runnable_by,
)
from partition_ref.models.readers.tree_builder import SourceNode, TreeBuilder
from partition_ref.models.rows import Accepts
from partition_ref.models.understood import check_known, check_parameters, unreadable

_ZERO = nearest_single(1e-35)  # LightGBM treats any value up to this magnitude as 0.
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2
_OBJECTIVES: dict[LinkName, str] = {
    "identity": "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg custom",
    "logistic": "binary multiclassova cross_entropy",
    "softmax": "multiclass",
    "exp": "poisson gamma tweedie",
}
_LINKS = {name: link for link, names in _OBJECTIVES.items() for name in names.split()}
_PARAMETERS = """
    boosting_type class_weight colsample_bytree importance_type learning_rate max_depth
    min_child_samples min_child_weight min_split_gain n_estimators n_jobs num_leaves objective
    random_state reg_alpha reg_lambda subsample subsample_for_bin subsample_freq
"""
_PREDICTING = (
    "pred_early_stop pred_early_stop_freq pred_early_stop_margin predict_disable_shape_check"
)
_HEADER_KEYS = """
    tree version num_class num_tree_per_iteration label_index max_feature_idx objective
    average_output feature_names monotone_constraints feature_infos tree_sizes
"""
_TREE_KEYS = """
    num_leaves num_cat split_feature split_gain threshold decision_type left_child right_child
    leaf_value leaf_weight leaf_count internal_value internal_weight internal_count cat_boundaries
    cat_threshold is_linear leaf_const num_features leaf_features leaf_coeff shrinkage
"""
_STATISTICS = {
    *("split_gain", "leaf_weight", "leaf_count", "shrinkage"),
    *("internal_value", "internal_weight", "internal_count"),
}


def lightgbm_object(source: Any) -> Model:
    """Read a Booster or an estimator, up to its best iteration, as `predict` does."""
    is_booster = hasattr(source, "model_to_string")
    if not (is_booster or source.__sklearn_is_fitted__()):
        raise InputError(f"this {type(source).__name__} has not been fitted")
    program = partial(run_lightgbm, source) if is_booster else Estimator(source)
    with runnable_by(program):
        return replace(
            _of_booster(source) if is_booster else _of_estimator(source), program=program
        )


def _of_booster(booster: Any) -> Model:
    # The text keeps six digits of `sigmoid`. A Booster is reloaded from that text after training,
    # unless it was kept for more training.
    slope = float(booster.params.get("sigmoid") or 1)
    if hasattr(booster, "train_set") and float(f"{slope:.6g}") != slope:
        raise unreadable("a Booster kept for training, whose sigmoid has over six digits,")
    with library_call("LightGBM cannot write this Booster as text"):
        text = booster.model_to_string()
    return lightgbm_model(text)


def _of_estimator(estimator: Any) -> Model:
    check_parameters(estimator, "lightgbm", _PARAMETERS.split())
    # Extra parameters are passed on to `predict`, which uses those with "pred" in their names.
    settings = {key: str(value).lower() for key, value in estimator.get_params().items()}
    if settings.get("pred_early_stop", "none") not in ("false", "-", "none"):
        raise unreadable("an estimator that may stop adding trees at any row (pred_early_stop)")
    check_known((key for key in settings if "pred" in key), _PREDICTING.split(), "the parameter")
    model = replace(lightgbm_model(estimator.booster_.model_to_string()), objects="float64")
    # With a custom objective function, a classifier predicts raw outputs.
    if hasattr(estimator, "classes_") and not callable(estimator.objective_):
        return model.as_classifier(plain(estimator.classes_))
    return replace(model, classes=())  # Under any objective, a regressor predicts no class.


def lightgbm_model(text: str, is_sparse: bool = False) -> Model:
    """Read a saved model, as a function of dense rows or of sparse ones."""
    text, has_returns = re.subn("\r\n?", "\n", text)
    body, end, tail = text.partition("\nend of trees")
    if not end and re.search("\n(feature.importances|parameters|pandas_categorical):", text):
        raise InputError(
            "it lacks the line 'end of trees', as the files of early releases do. Load it with "
            "LightGBM, and save it again"
        )
    # The Python package adds a last line with the categories' labels, which must not be lost.
    rest, has_codes, codes = tail.partition("\npandas_categorical:")
    if not (has_codes or rest.rstrip().endswith(("\nend of parameters", "\nend of parser"))):
        lacking = "the lines that LightGBM ends with" if end else "the line 'end of trees'"
        raise InputError(
            f"it lacks {lacking}. If it was not cut short, save it again with LightGBM"
        )
    blocks = body.split("\nTree=")
    header = _fields(blocks[0])
    sizes = [len(f"\nTree={block}".encode()) for block in blocks[1:]]
    declared = list(map(int, header["tree_sizes"].split())) if "tree_sizes" in header else sizes
    if len(declared) != len(sizes):
        raise InputError("it does not have the number of trees that it declares")
    if declared[:-1] != sizes[:-1]:
        raise InputError(
            "LightGBM finds its trees by their lengths in the line tree_sizes, and those are "
            "wrong. After editing a tree, delete that line"
        )
    labels = tuple(map(tuple, (json.loads(codes) if has_codes else None) or ()))
    if labels and "\n" in codes.removesuffix("\n"):
        raise InputError(
            "it has a blank line after its category labels, so LightGBM would load the file "
            "without them, and give a frame's categories other codes. Delete that line"
        )
    trees = [_fields(block.partition("\n")[2]) for block in blocks[1:]]
    program: Program = partial(run_lightgbm, text)
    if has_returns and "tree_sizes" in header:  # Carriage returns make those lengths wrong.
        program = partial(refuse_to_load, "lightgbm", "Windows line ends: convert them to LF")
    with runnable_by(program):
        return replace(_read(header, trees, labels, is_sparse), program=program)


def _read(
    header: dict[str, str], trees: Sequence[dict[str, str]], labels: Codes, is_sparse: bool
) -> Model:
    outputs = checked_outputs(int(header["num_tree_per_iteration"]))
    objective, *options = header.get("objective", "custom").split()
    stated = [x.partition(":")[2] for x in options if x.startswith("num_class:")]
    if len(trees) % outputs or {*map(int, stated), int(header["num_class"])} != {outputs}:
        raise InputError(f"its {len(trees)} trees and its classes do not fit {outputs} outputs")
    builder = TreeBuilder(checked_dimension(int(header["max_feature_idx"]) + 1))
    for number, tree in enumerate(trees):
        root = 0 if int(tree["num_leaves"]) > 1 else -1
        builder.add(
            _reader(tree, is_sparse), root, output=number % outputs, name=lambda i: max(i, ~i)
        )
    check_known(header, _HEADER_KEYS.split(), "the key")
    check_known(sorted(set().union(*trees)), _TREE_KEYS.split(), "the key")
    check_known([header["version"]], ("v2", "v3", "v4"), "the version")
    if any(int(tree.get("is_linear", 0)) for tree in trees):
        raise unreadable("a tree with linear leaves (linear_tree)")
    link = _link(objective, options)
    if "average_output" in header:  # A forest's raw score is the sum, and `predict` divides it.
        link = link._replace(slope=link.slope * outputs / len(trees))
    count = {"binary": 2, "multiclass": outputs, "multiclassova": outputs}.get(objective, 0)
    return Model(
        library="LightGBM",
        trees=tuple(builder.trees),
        accepts=(Accepts(),) * builder.dimension,
        base=(Fraction(0),) * outputs,
        link=link,
        names=lightgbm_names(tuple(header["feature_names"].strip(" ").split(" "))),
        classes=tuple(range(count)),
        has_labels=False,
        codes=labels,
        coded_columns=_coded_columns(header["feature_infos"].split(), labels) if labels else (),
        absent="zero",
        integers="float32",
        objects="float32",
    )


def _fields(block: str) -> dict[str, str]:
    lines = (line.partition("=") for line in block.split("\n") if line.strip())
    return {key.strip(): value for key, _, value in lines}


def _coded_columns(seen: Sequence[str], labels: Codes) -> tuple[int, ...]:
    """Infer which column each list of `labels` belongs to.

    The result is empty if that is ambiguous.

    The file lists the labels of a frame's category columns in order, but not their positions. It
    does record the values `seen` in each column: "0:2:1" for categories, and "[0:2]" for numbers
    and ordered categories.
    """

    is_category = [not x.startswith(("[", "none")) for x in seen]
    values = [[] if x == "none" else list(map(float, x.strip("[]").split(":"))) for x in seen]
    last_codes = set(map(max, compress(values, is_category)))

    def fits(axis: int, own: Sequence[Any]) -> bool:
        return all(x in range(-1, len(own)) for x in values[axis])

    def fits_as_category(axis: int, own: Sequence[Any]) -> bool:
        return is_category[axis] and fits(axis, own)

    def is_rival(axis: int, own: Sequence[Any]) -> bool:
        """Whether the labels may be of this column, if `categorical_feature` named plain numbers.

        Every flag and constant would fit. So a flag counts only if it alone suits two labels, or
        if a mistake would change the sense of a number. A frame of rows corrects such a mistake.
        """
        last = max(values[axis], default=-1)
        is_likely = last > 1 or (last == len(own) - 1 and last not in last_codes)
        return fits(axis, own) and (is_category[axis] or is_likely or are_renumbered(own))

    def first_fit(test: Callable[[int, Sequence[Any]], bool], order: int) -> list[int]:
        left = iter(range(len(seen))[::order])
        axes = [next((i for i in left if test(i, own or ())), -1) for own in labels[::order]]
        return axes[::order]

    test = fits if -1 in first_fit(fits_as_category, 1) else is_rival
    earliest = first_fit(test, 1)
    return tuple(earliest) if -1 not in earliest and earliest == first_fit(test, -1) else ()


def _link(objective: str, options: list[str]) -> Link:
    settings = {key: value for key, _, value in (option.partition(":") for option in options)}
    link = _LINKS.get(objective)
    known = {"identity": {"sqrt"}, "logistic": {"sigmoid", "num_class"}, "softmax": {"num_class"}}
    slope = Fraction(float(settings.get("sigmoid", 1)))
    if link is None or slope <= 0 or settings.keys() - known.get(link, set()):
        raise unreadable(f"the objective {shown(' '.join([objective, *options]))}")
    return Link("signed square" if "sqrt" in settings else link, slope)


def _reader(tree: dict[str, str], is_sparse: bool) -> Callable[[int], SourceNode]:
    """A function that reads a node by its number. Leaf k has the number ~k, which is negative."""
    count = int(tree["num_leaves"])

    def numbers(key: str, kind: Callable[[str], Any], length: int) -> list[Any]:
        if len(values := tree[key].split() if length else []) != length:
            raise InputError(f"a tree has {len(values)} values of {key}, but needs {length}")
        return list(map(kind, values))

    leaves, thresholds = numbers("leaf_value", float, count), numbers("threshold", float, count - 1)
    axes, kinds, lefts, rights = (
        numbers(key, int, count - 1)
        for key in ("split_feature", "decision_type", "left_child", "right_child")
    )
    # Predictions do not use these, but LightGBM aborts the process if it cannot parse them.
    for key in _STATISTICS.intersection(tree) if count > 1 else ():
        numbers(key, float, 1 if key == "shrinkage" else count - (not key.startswith("leaf")))
    if not set(range(12)).issuperset(kinds):
        raise unreadable("a decision_type other than 0 to 11")
    sets = int(tree.get("num_cat", 0))
    ends = numbers("cat_boundaries", int, sets and sets + 1)
    words = numbers("cat_threshold", int, sets and ends[-1])
    categories = {
        k: tuple(
            32 * place + bit
            for place, word in enumerate(words[ends[k] : ends[k + 1]])
            for bit in range(word.bit_length())
            if word >> bit & 1
        )
        for k in range(sets)
    }

    def read(i: int) -> SourceNode:
        if i < 0:
            return [leaves[~i]]
        if kinds[i] & _CATEGORICAL:
            listed = categories[thresholds[i]]
            return Fork(axes[i], "trunc in", listed, lefts[i], rights[i], "right", "float64")
        return _cut(axes[i], thresholds[i], kinds[i], lefts[i], rights[i], is_sparse)

    return read


def _cut(axis: int, threshold: float, kind: int, left: int, right: int, is_sparse: bool) -> Fork:
    missing_type = kind >> 2 & 3
    default: Side = "left" if kind & _DEFAULT_LEFT else "right"
    by_value: Side = "left" if threshold >= 0 else "right"
    zero = default if missing_type == _ZERO_IS_MISSING else by_value
    # A tiny value becomes 0 as a dense row is read. In a sparse one, only that setting makes it so.
    has_band = missing_type == _ZERO_IS_MISSING or not is_sparse
    has_band = has_band and (zero != by_value or abs(threshold) <= _ZERO)
    band = Band(-_ZERO, _ZERO, zero) if has_band else None
    missing = default if missing_type == _NAN_IS_MISSING else zero
    return Fork(axis, "<=", (threshold,), left, right, missing, "float64", band)
