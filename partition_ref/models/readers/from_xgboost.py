"""XGBoost's models, from the document that it saves as JSON or UBJSON."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any, Literal, TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.errors import InputError, shown
from partition_ref.exact.functions import log
from partition_ref.gordon_olshen.scores.definitions import Side
from partition_ref.models.categories import truncated_labels
from partition_ref.models.doubles import double_of
from partition_ref.models.fork import Band, Fork, first_failing
from partition_ref.models.links import Link, LinkName
from partition_ref.models.model import ROUNDOFF, Model, checked_dimension, checked_outputs
from partition_ref.models.precision import single_of
from partition_ref.models.programs import (
    Estimator,
    NotInstalled,
    release,
    run_xgboost,
    runnable_by,
)
from partition_ref.models.readers.tree_builder import SourceNode, TreeBuilder
from partition_ref.models.readers.ubjson import parse_ubjson
from partition_ref.models.rows import Accepts
from partition_ref.models.understood import check_known, check_parameters, unreadable

Iterations: TypeAlias = Literal["best", "all"]
"""Of a booster that was stopped early: the iterations up to its best, or all of them."""
ITERATIONS: tuple[Iterations, Iterations] = ("best", "all")

_OBJECTIVES: dict[LinkName, str] = {
    "identity": "reg:squarederror reg:linear reg:squaredlogerror reg:pseudohubererror "
    "reg:absoluteerror reg:quantileerror reg:expectileerror binary:logitraw rank:pairwise "
    "rank:ndcg rank:map",
    "logistic": "binary:logistic reg:logistic",
    "softmax": "multi:softprob multi:softmax",
    "exp": "count:poisson reg:gamma reg:tweedie survival:cox survival:aft",
    "step": "binary:hinge",
}
_LINKS = {name: link for link, names in _OBJECTIVES.items() for name in names.split()}
_SORTS_QUANTILES = _COUNTS_BYTES = (3, 4)
_READS_LABELS = (3, 1)
_UNSIGNED_BITS = {12: 16, 14: 32}
_PARAMETERS = """
    base_score booster callbacks colsample_bylevel colsample_bynode colsample_bytree device
    early_stopping_rounds enable_categorical eval_metric feature_types feature_weights gamma
    grow_policy importance_type interaction_constraints learning_rate max_bin max_cat_threshold
    max_cat_to_onehot max_delta_step max_depth max_leaves min_child_weight missing
    monotone_constraints multi_strategy n_estimators n_jobs num_parallel_tree objective random_state
    reg_alpha reg_lambda sampling_method scale_pos_weight subsample tree_method validate_parameters
    verbosity
"""
_KEYS = """
    version learner attributes feature_names feature_types learner_model_param base_score
    boost_from_average num_class num_feature num_target gradient_booster name gbtree weight_drop
    model gbtree_model_param num_parallel_tree num_trees iteration_indptr tree_info trees cats enc
    feature_segments sorted_idx offsets values type
    id tree_param num_deleted num_nodes size_leaf_vector base_weights categories categories_nodes
    categories_segments categories_sizes default_left leaf_child_counts leaf_weights left_children
    loss_changes parents right_children split_conditions split_indices split_type sum_hessian
    objective reg_loss_param scale_pos_weight quantile_loss_param quantile_alpha pseudo_huber_param
    pseduo_huber_param huber_slope poisson_regression_param max_delta_step tweedie_regression_param
    tweedie_variance_power softmax_multiclass_param aft_loss_param aft_loss_distribution
    expectile_loss_param expectile_alpha
    aft_loss_distribution_scale lambda_rank_param fix_list_weight num_pairsample lambdarank_param
    lambdarank_bias_norm lambdarank_normalization lambdarank_num_pair_per_sample
    lambdarank_pair_method lambdarank_score_normalization lambdarank_unbiased ndcg_exp_gain ti+ tj-
"""


def xgboost_object(source: Any, iterations: Iterations | None) -> Model:
    """Read an estimator or a Booster.

    After early stopping, an estimator uses its best iteration by default, and a Booster uses all.
    """
    if not hasattr(source, "get_booster"):
        return xgboost_model(
            parse_ubjson(bytes(source.save_raw("ubj"))), source, iterations or "all"
        )
    if not source.__sklearn_is_fitted__():
        raise InputError(f"this {type(source).__name__} has not been fitted")
    booster, program = source.get_booster(), Estimator(source)
    missing = math.nan if source.missing is None else float(source.missing)
    with runnable_by(program):
        check_parameters(source, "xgboost", _PARAMETERS.split())
        document = parse_ubjson(bytes(booster.save_raw("ubj")))
        model = xgboost_model(document, booster, iterations or "best", missing)
        if is_classifier := hasattr(source, "classes_"):
            # XGBoost takes `multi:softprob` with two classes for a problem of several labels.
            objective = document["learner"]["objective"]["name"]
            marks_each_class = objective == "multi:softprob" and source.n_classes_ == 2
            predicts = "a 0 or 1 for each class" if marks_each_class else None
            model = replace(model.as_classifier(model.classes or (0, 1)), predicts=predicts)
        elif model.link.name == "logistic":  # A regressor predicts the probability, and no class.
            model = replace(model, classes=())
    # The estimator's methods give neither the later iterations nor a regressor's class scores, so
    # in those cases its Booster is run instead.
    is_own = iterations != "all" and (is_classifier or model.link.name != "softmax")
    return replace(model, program=program, rounds_one_way=True) if is_own else model


def xgboost_model(
    document: Any, source: Any, iterations: Iterations | None, missing: float = math.nan
) -> Model:
    """Read a saved document. `source` is the Booster, or the bytes that XGBoost would load.

    `missing` is the number that an estimator treats as NaN. No file records it.
    """
    learner = document["learner"]
    best = learner.get("attributes", {}).get("best_iteration")
    rounds = None if best is None or iterations == "all" else int(best) + 1
    gives_class = learner["objective"]["name"] == "multi:softmax"
    program = partial(run_xgboost, source, rounds, missing, gives_class)
    # An early-stopped file is ambiguous without `iterations`, so it must not be run either.
    with runnable_by(program) if rounds is None or iterations else nullcontext():
        return replace(_read(document, iterations, missing), program=program)


def _read(document: Any, iterations: Iterations | None, missing: float) -> Model:
    learner = document["learner"]
    booster, sizes = learner["gradient_booster"], learner["learner_model_param"]
    outputs = checked_outputs(max(int(sizes["num_class"]), int(sizes.get("num_target", 1))))
    # It may still be run, and XGBoost crashes if weights are missing.
    if booster["name"] == "gblinear":
        _part(booster["model"]["weights"], 0, outputs * (int(sizes["num_feature"]) + 1))
    if booster["name"] not in ("gbtree", "dart"):
        raise unreadable(f"the booster {shown(booster['name'])}")
    is_dart = booster["name"] == "dart"
    forest = (booster["gbtree"] if is_dart else booster)["model"]
    if int(forest["gbtree_model_param"]["num_trees"]) != len(forest["trees"]):
        raise InputError("it does not have the number of trees that it declares")
    factors = booster.get("weight_drop") or forest.get("weight_drop") or [1] * len(forest["trees"])
    entries = list(zip(forest["trees"], forest["tree_info"], map(single_of, factors), strict=True))
    if [tree["id"] for tree in forest["trees"]] != list(range(len(entries))):
        raise InputError("its trees are not numbered in order")
    builder = TreeBuilder(checked_dimension(int(sizes["num_feature"])))
    for tree, output, factor in entries[: _trees_used(learner, forest, outputs, iterations)]:
        builder.add(_reader(tree, missing), output=int(output), factor=factor)
    objective, version = learner["objective"]["name"], tuple(document.get("version", ()))
    link = _link(objective, outputs, version)
    check_known(_keys(document), set(_KEYS.split()), "the key")
    starts = [_margin(single_of(x), link) for x in sizes["base_score"].strip("[]").split(",")]
    if len(starts) not in (1, outputs):
        raise InputError(f"it has {len(starts)} base scores for {outputs} outputs")
    base_error = max(error for _, error in starts)
    if is_dart:  # Dart may add the base to each leaf and subtract it again (chapter 19).
        weights = sum(Fraction(abs(tree.factor)) for tree in builder.trees)
        base_error += ROUNDOFF["float32"] * weights * max(abs(margin) for margin, _ in starts)
    is_binary = objective in ("binary:logistic", "binary:hinge") and outputs == 1
    labels = _labels_by_column(forest, version)
    return Model(
        library="XGBoost",
        trees=tuple(builder.trees),
        accepts=(Accepts(),) * builder.dimension,
        base=tuple(margin for margin, _ in starts) * (outputs // len(starts)),
        base_error=base_error,
        rounds_one_way=not is_dart,  # A Booster's `predict` and `inplace_predict` then differ.
        link=Link(link),
        names=tuple(map(str, learner.get("feature_names", ()))) or None,
        classes=tuple(range(2 if is_binary else outputs * (link == "softmax"))),
        has_labels=False,
        predicts="only the class" if objective == "multi:softmax" else None,
        codes=tuple(labels.values()),
        coded_columns=tuple(labels),
        absent="missing",
        leaves="float32",
        sums="float32",
    )


def _link(objective: str, outputs: int, version: tuple[int, ...]) -> LinkName:
    if objective not in _LINKS:
        raise unreadable(f"the objective {shown(objective)}")
    if objective == "reg:expectileerror" and outputs > 1:  # XGBoost adds up their softplus.
        raise unreadable("a model of several expectiles")
    if objective == "reg:quantileerror" and outputs > 1 and _running(version) >= _SORTS_QUANTILES:
        return "sorted"
    return _LINKS[objective]


def _keys(document: Any) -> Iterator[str]:
    """Every key at any depth, except within `attributes`, which holds the user's own notes."""
    waiting = [document]
    for value in waiting:
        if isinstance(value, Mapping):
            yield from value
            waiting += (x for key, x in value.items() if key != "attributes")
        elif isinstance(value, list) and value and isinstance(value[0], Mapping):
            waiting += value


def _running(written_by: tuple[int, ...]) -> tuple[int, ...]:
    """The release that will run a model: the installed one, or else the one that wrote it."""
    try:
        return release("xgboost")
    except NotInstalled:
        return written_by


def _trees_used(learner: Any, forest: Any, outputs: int, iterations: Iterations | None) -> int:
    count, best = len(forest["trees"]), learner.get("attributes", {}).get("best_iteration")
    if best is None or iterations == "all":
        return count
    each = outputs * int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
    used = int((forest.get("iteration_indptr") or range(0, count + 1, each))[int(best) + 1])
    if used < count and iterations is None:
        raise InputError(
            f"it was stopped early, and stands for two functions. XGBoost's estimators use its "
            f"first {used} trees, and Booster.predict all {count}: "
            'choose `iterations="best"` or `iterations="all"`',
            "ambiguous-model",
        )
    return used


def _margin(score: float, link: LinkName) -> tuple[Fraction, Fraction]:
    """The base margin as XGBoost computes it in float32, and a bound on its error (chapter 19)."""
    if link not in ("logistic", "exp"):
        return Fraction(score), Fraction(0)
    if not (1e-6 <= score <= 1 - 1e-6 if link == "logistic" else 0 < score < math.inf):
        raise unreadable(f"the base score {score}, which is at the end of its range or past it,")
    if link == "exp":
        margin, magnified = float(log(score)), Fraction(1)
    else:
        margin = -float(log(nearest_single(nearest_single(1 / score) - 1)))
        magnified = 1 / (1 - Fraction(score))
    held = Fraction(nearest_single(margin))
    return held, 4 * ROUNDOFF["float32"] * (magnified + abs(held))


def _reader(tree: Any, missing: float) -> Callable[[int], SourceNode]:
    lefts, rights, numbers = tree["left_children"], tree["right_children"], tree["split_conditions"]
    axes, defaults, kinds = tree["split_indices"], tree["default_left"], tree.get("split_type")
    width = int(tree["tree_param"].get("size_leaf_vector", 1))
    if width > 1 and "leaf_weights" not in tree:
        _part(tree["base_weights"], 0, width * len(lefts))  # Report a damaged file as damaged.
        raise unreadable("a tree with vector leaves, as saved before XGBoost 3.2,")
    keys = ("categories_nodes", "categories_segments", "categories_sizes")
    slices = {i: (at, n) for i, at, n in zip(*(tree.get(key, ()) for key in keys), strict=True)}
    _check_nodes(tree)
    bands: dict[Side, Band] = {}
    if missing == missing:
        low, after = (first_failing(r, nearest_single(missing), "float32") for r in ("<", "<="))
        bands = {x: Band(double_of(low), double_of(after - 1), x) for x in ("left", "right")}

    def read(i: int) -> SourceNode:
        if i < 0:
            raise IndexError(i)
        if lefts[i] == -1:
            held = _part(tree["leaf_weights"], rights[i] * width, width) if width > 1 else None
            return list(map(single_of, held or [numbers[i]]))
        if rights[i] != lefts[i] + 1:
            raise InputError(
                f"node {i} of tree {tree['id']} has the children {lefts[i]} and {rights[i]}, but "
                "XGBoost takes the right child to be the node after the left one"
            )
        is_set = bool(kinds and kinds[i])
        # XGBoost sends the listed categories right, but a `Fork` sends them left.
        side: Side = "left" if bool(defaults[i]) != is_set else "right"
        if is_set:
            listed = tuple(_part(tree["categories"], *slices[i]))
            if max(listed, default=0) >= 2**24:
                raise unreadable("a category of 2²⁴ or more, which a float32 may not hold,")
            return Fork(
                axes[i], "floor in", listed, rights[i], lefts[i], side, "float32", bands.get(side)
            )
        threshold = (single_of(numbers[i]),)
        return Fork(axes[i], "<", threshold, lefts[i], rights[i], side, "float32", bands.get(side))

    return read


def _check_nodes(tree: Any) -> None:
    """Check what XGBoost assumes about a tree. Otherwise it could route differently, or crash."""
    kinds, listed = tree.get("split_type", ()), list(tree.get("categories_nodes", ()))
    if listed != sorted(set(listed)):
        raise InputError(f"the categories_nodes of tree {tree['id']} are not in order")
    if not all(0 <= parent < len(tree["left_children"]) for parent in tree["parents"][1:]):
        raise InputError(f"a node of tree {tree['id']} has a parent that is no node")
    if not {0, 1} >= {*tree["default_left"], *kinds}:
        raise unreadable("a split_type or a default_left other than 0 and 1")


def _part(values: list[Any], start: int, count: int) -> list[Any]:
    if not 0 <= start <= start + count <= len(values):
        raise IndexError(start)
    return values[start : start + count]


def _labels_by_column(forest: Any, version: tuple[int, ...]) -> dict[int, tuple[Any, ...]]:
    """The category labels, as the release that will run the model takes them."""
    running = _running(version)
    if version >= _READS_LABELS > running:  # It takes a frame's own codes.
        return {}
    columns = enumerate(forest.get("cats", {}).get("enc", ()))
    labels = {axis: own for axis, column in columns if (own := _labels(column, version))}
    texts = (str(label) for own in labels.values() for label in own)
    if version >= _COUNTS_BYTES > running and not all(map(str.isascii, texts)):
        raise InputError(
            "its category labels are not all ASCII, and the installed XGBoost misreads such "
            "labels: install 3.4 or later, which wrote it"
        )
    return labels


def _labels(column: Any, version: tuple[int, ...]) -> tuple[Any, ...]:
    if "offsets" not in column:  # UBJSON has no wide unsigned types, and stores their bits.
        bits = _UNSIGNED_BITS.get(column["type"])
        return tuple(x % 2**bits if bits else x for x in column["values"])
    stored = bytes(byte % 256 for byte in column["values"])
    if version >= _COUNTS_BYTES:
        with suppress(UnicodeDecodeError):  # An older model gets the new version as it is loaded.
            return tuple(stored[i:j].decode() for i, j in pairwise(column["offsets"]))
    return truncated_labels(stored, column["offsets"])
