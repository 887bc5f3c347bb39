"""The audit of a scikit-learn ensemble: each member on its own sample, over all the cores."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from copy import copy
from dataclasses import fields, replace
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

from partition_ref.batches import InOrder, checked_workers, finished_batches
from partition_ref.data.columns import Numbers, Rows, read_columns
from partition_ref.data.labels import Label, Weights, numbered, read_outputs
from partition_ref.errors import InputError, shown
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.planning import Progress
from partition_ref.models.audit.auditor import audit_tree, judged_criterion
from partition_ref.models.audit.boosting import boosting_members, has_fitted_start
from partition_ref.models.audit.forests import Member, forest_members
from partition_ref.models.audit.report import Audit, EnsembleAudit
from partition_ref.models.audit.sample import RowWeights, class_numbers, dense, read_sample
from partition_ref.models.audit.verdicts import NodeVerdict
from partition_ref.models.imported import Stopping, cannot_judge
from partition_ref.models.programs import release
from partition_ref.models.readers.from_sklearn import CATEGORY_SPLITS, from_sklearn, outputs_of
from partition_ref.models.readers.sklearn_nodes import check_understood
from partition_ref.progress import progress_bar

Members = Callable[..., Iterator[Member]]

_KINDS: dict[str, Members] = {
    "ForestClassifier": forest_members,
    "ForestRegressor": forest_members,
    "BaggingClassifier": forest_members,
    "BaggingRegressor": forest_members,
    "BaseGradientBoosting": boosting_members,
}
_RESTARTED = "this warm start: a tree's root is wrong, as when the sample or a setting has changed"
_OTHER_START = (
    "this `init` estimator: the first root is wrong, as when X is not laid out as it was in `fit`"
)


class _Plan(NamedTuple):
    """The labels and parameters that an ensemble gives to all its members."""

    labels: Sequence[tuple[Label, ...]]
    """The labels of each output. A member knows a label by its position here."""
    parameters: dict[str, Any]

    @staticmethod
    def of(model: Any) -> "_Plan":
        template = model.estimator_ if hasattr(model, "estimators_features_") else model
        names = [field.name for field in fields(Stopping)]
        parameters = {name: getattr(template, name) for name in names if hasattr(template, name)}
        parameters["monotonic_cst"] = getattr(template, "monotonic_cst", None)
        parameters["criterion"] = template.criterion
        if release("sklearn") >= (1, 9) and template.criterion in ("friedman_mse", "deprecated"):
            parameters["criterion"] = "squared_error"  # It is then the one name for both.
        is_bagging = template is not model
        axes = len(model.estimators_features_[0]) if is_bagging else model.n_features_in_
        parameters["max_features_"] = _axes_drawn(template.max_features, axes)
        # A forest multiplies its class weights into the rows' weights.
        parameters["class_weight"] = template.class_weight if is_bagging else None
        if is_bagging:
            _check_bagged_parameters(model)
        # After a warm start, the earlier trees may rightly have other parameters.
        return _Plan([x.classes for x in outputs_of(model)], {} if model.warm_start else parameters)


def _axes_drawn(max_features: Any, axes: int) -> int:
    """The integer 1 means one axis, and the float means all."""
    if max_features is None or isinstance(max_features, Integral):
        return int(max_features or axes)
    rules = {"sqrt": math.isqrt(axes), "log2": axes.bit_length() - 1}
    return max(1, rules[max_features] if max_features in rules else int(max_features * axes))


def _check_bagged_parameters(model: Any) -> None:
    """Bagging renumbers the classes and columns, but not the parameters that name them."""
    given, labels = model.estimator_.class_weight, list(outputs_of(model)[0].classes)
    named = given if isinstance(given, dict) and given.keys() & set(labels) else {}
    if any(named.get(label, 1) != named.get(i, 1) for i, label in enumerate(labels)):
        why = f"bagging numbers the labels {shown(labels)} from 0"
        raise cannot_judge([f"this class_weight: {why}, so its trees weighted other classes"])
    signs = model.estimator_.monotonic_cst
    if signs is not None and len(signs) == model.n_features_in_:
        drawn = chain.from_iterable(map(enumerate, model.estimators_features_))
        if any(signs[place] != signs[axis] for place, axis in drawn):
            raise cannot_judge(["this monotonic_cst: bagging's trees applied it to other columns"])


def is_ensemble(model: object) -> bool:
    return any(kind.__module__.startswith("sklearn.ensemble.") for kind in type(model).__mro__)


def audit_ensemble(
    model: Any,
    X: Rows,
    y: Any,
    sample_weight: Weights,
    criterion: str | None,
    numbers: Numbers | None,
    strict: bool,
    workers: int | None,
    progress: Progress | None,
) -> EnsembleAudit:
    is_boosting = (members_of := _kind_of(model)) is boosting_members
    if is_boosting:
        members_of = partial(boosting_members, given=X)
    names = getattr(model, "feature_names_in_", None)
    columns = read_columns(dense(X), missing=True).select(
        None if names is None else names.tolist(), model.n_features_in_
    )
    columns = read_columns(columns, numbers, missing=True)
    if (fitted := getattr(model, "_n_samples", len(columns))) != len(columns):
        message = f"the model was fitted on {fitted:,} rows, but here are {len(columns):,}"
        raise InputError(message, "other-sample")
    outputs = _as_members_know(model, read_outputs(y, len(columns)))
    members = members_of(
        model, columns, outputs, RowWeights.of(sample_weight, len(columns), numbers)
    )
    count = getattr(model.estimators_, "size", len(model.estimators_))
    audits: list[Audit] = []
    audited = partial(_audited, _Plan.of(model), criterion, numbers, strict)
    batches = finished_batches(
        audited, enumerate(members), count, checked_workers(workers) or "auto", None
    )
    with closing(batches), nullcontext(progress) if progress else progress_bar("trees") as report:
        for _, done in InOrder[Audit]().add(chain.from_iterable(batches)):
            if model.warm_start and any(fault.node == 0 for fault in done.faults):
                raise cannot_judge([_RESTARTED])
            if not audits and has_fitted_start(model) and any(x.node == 0 for x in done.faults):
                raise cannot_judge([_OTHER_START])
            audits.append(done)
            if report:
                report(len(audits), count)
    reasons = chain(*(done.unjudged for done in audits), _unjudged(model, is_boosting))
    return EnsembleAudit(
        audits[0].criterion, tuple(audits), strict, tuple(dict.fromkeys(reasons)), audits[0].library
    )


def _unjudged(model: Any, is_boosting: bool) -> Iterator[str]:
    """What the ensemble itself decides, and no audit of its trees can show to be right."""
    if is_boosting:
        yield "the first prediction and the gradients, which are the library's own"
    if hasattr(model, "estimators_features_"):
        yield "the draws of the rows and columns"
    elif getattr(model, "bootstrap", False) or getattr(model, "subsample", 1) < 1:
        yield "the draws of the rows"
    count, stops_early = len(model.estimators_), getattr(model, "n_iter_no_change", None)
    if stops_early or count != model.n_estimators:
        yield f"why it stopped at {count:,} of its n_estimators={model.n_estimators}"
    if model.warm_start:
        yield "whether each tree has the ensemble's parameters, which a warm start may change"


def refuse_categories(model: Any) -> None:
    if getattr(model, "is_categorical_", None) is not None:
        raise cannot_judge([CATEGORY_SPLITS])


def _kind_of(model: Any) -> Members:
    name = type(model).__name__
    kinds = [_KINDS[kind.__name__] for kind in type(model).__mro__ if kind.__name__ in _KINDS]
    if not kinds:
        raise cannot_judge([f"{name}: it knows forests, extra trees, bagging and GradientBoosting"])
    if not len(getattr(model, "estimators_", ())):
        raise InputError(f"this {name} has not been fitted")
    check_understood(model)
    refuse_categories(model)
    refuse_categories(getattr(model.estimators_, "flat", model.estimators_)[0])
    if kinds[0] is forest_members and not hasattr(first := model.estimators_[0], "tree_"):
        raise cannot_judge([f"a {name} of {type(first).__name__}, which is no tree"])
    return kinds[0]


def _as_members_know(model: Any, outputs: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    """The responses as the members saw them: an ensemble numbers its classes from 0."""
    if len(outputs) != len(known := outputs_of(model)):
        message = f"y has {len(outputs)} column(s), but the model has {len(known)} output(s)"
        raise InputError(message, "dimension-mismatch")
    if not known[0].classes:
        return list(outputs)
    renumbered: list[Sequence[Any]] = []
    for (labels, _), (classes, values) in zip(known, map(numbered, outputs), strict=True):
        theirs = {ours: i for i, ours in enumerate(class_numbers(labels, classes, labels).values())}
        renumbered.append([theirs[value] for value in values])
    return renumbered


@collector_paused()
def _audited(
    plan: _Plan, criterion: str | None, numbers: Numbers | None, strict: bool, member: Member
) -> Audit:
    estimator = copy(member.estimator)
    vars(estimator).update(plan.parameters)
    if hasattr(estimator, "classes_"):  # An ensemble adds its trees' shares by position.
        own = estimator.classes_
        estimator.classes_ = [*map(_rising, own)] if isinstance(own, list) else _rising(own)
    tree = from_sklearn(estimator)
    judged = judged_criterion(tree, criterion)
    try:
        sample = read_sample(tree, member.outputs, member.weights, judged, numbers)
    except InputError as error:
        is_warm_start = not plan.parameters  # Any other plan states its trees' parameters.
        if error.code == "other-sample" and is_warm_start:
            raise cannot_judge([_RESTARTED]) from None
        raise
    done = audit_tree(
        tree,
        member.columns,
        sample,
        judged,
        strict,
        leaf_steps=member.leaf_steps,
        first_stage=member.first_stage,
        estimator=estimator,
    )
    return replace(done, nodes=tuple(_in_labels(x, plan.labels[0]) for x in done.nodes))


def _rising(classes: Any) -> Any:
    return classes[classes.argsort()]


def _in_labels(verdict: NodeVerdict, labels: Sequence[Label]) -> NodeVerdict:
    if verdict.says is None:
        return verdict
    winners = tuple(labels[int(winner)] for winner in verdict.winners)
    return verdict._replace(says=labels[int(verdict.says)], winners=winners)
