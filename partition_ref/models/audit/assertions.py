"""For a library's test suite: assert that a tree is optimal, or invariant (4.01d).

`fit` is an estimator, or a function of X and y as lists. It returns a model with `apply`,
`predict` or both, or a tree's JSON form. Two models agree if they put the same rows together in
leaves and, unless they are regression trees, predict the same for each.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from partition_ref.data.columns import Rows, read_columns
from partition_ref.data.containers import read_vector
from partition_ref.data.labels import Weights
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import Number, items, rational
from partition_ref.models.audit.ensembles import is_ensemble
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.report import AuditResult
from partition_ref.models.audit.sample import read_features
from partition_ref.models.audit.shrinking import Example, RowList, shrunk, simplest
from partition_ref.models.audit.verdicts import NodeVerdict
from partition_ref.models.imported import ImportedTree
from partition_ref.models.readers.sources import any_tree


def assert_optimal(
    tree: Any,
    X: Rows,
    y: Any,
    sample_weight: Weights = None,
    *,
    strict: bool = False,
    criterion: str | None = None,
) -> None:
    """Fail if `audit` finds a fault. `tree` may also be an unfitted estimator, or `fit(X, y)`.

    Where the tree can be grown again, the sample is shrunk while that kind of fault remains.
    Otherwise the message has the rows of the smallest faulty node.
    `criterion` stands in for the tree's own.

    >>> from partition_ref.testing import assert_optimal
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> assert_optimal(DecisionTreeClassifier(), [[1], [2], [3]], "aab")
    """
    __tracebackhide__ = True
    is_fitted = hasattr(tree, "n_features_in_") or not (callable(tree) or hasattr(tree, "fit"))
    model = (tree if is_ensemble(tree) else any_tree(tree)) if is_fitted else None
    X = read_columns(X, missing=True)
    if isinstance(model, ImportedTree):
        X = read_features(model, X, None)
    elif hasattr(model, "feature_names_in_"):
        X = X.select(tree.feature_names_in_.tolist(), tree.n_features_in_)
    case, judged = (
        Example.of(X, y, sample_weight),
        partial(audit, strict=strict, criterion=criterion),
    )
    model = model if is_fitted else case.fitted(fitting_function(tree))
    result: Any = judged(model, X, case.y, case.sample_weight)
    if result.ok:
        return

    def audited(trial: Example) -> Any:
        return judged(trial.fitted(fitting_function(tree)), trial.X, trial.y, trial.sample_weight)

    def fails_alike(trial: Example) -> bool:
        return bool(fault_kinds(result) & fault_kinds(audited(trial)))

    can_regrow = not is_fitted
    if is_fitted and hasattr(tree, "fit"):
        with suppress(InputError):
            can_regrow = fails_alike(case)
    if can_regrow:
        case = shrunk(case, fails_alike)
        raise AssertionError(f"the tree is not optimal on\n{case.source()}\n{audited(case)}")
    if not isinstance(model, ImportedTree):
        failure = "is not optimal" if is_ensemble(model) else "does not follow its rule"
        raise AssertionError(f"the model {failure}\n{result}")
    # A wrong split says more than the wrong numbers that follow from it.
    faults = [fault for fault in result.faults if isinstance(fault, NodeVerdict)] or result.faults
    node = model.nodes[min(faults, key=lambda fault: fault.rows or len(case.X)).node]
    leaves = model.apply(X)
    below = {leaf for leaf in set(leaves) if node in model.lineage(model.nodes[leaf])}
    rows = [row for row, leaf in enumerate(leaves) if leaf in below]
    raise AssertionError(
        f"the tree is not optimal. These rows reach node {node.index}:\n"
        f"{case.with_rows(rows).source()}\n{result.describe(node.index)}\n{result.summary}"
    )


def fitting_function(fit: Any) -> Callable[..., Any]:
    """`fit` itself if it is a function. For an estimator, a function that fits a fresh copy."""
    if hasattr(fit, "fit"):
        return lambda X, y, **weights: deepcopy(fit).fit(X, y, **weights)
    function: Callable[..., Any] = fit
    return function


def fault_kinds(result: Any) -> set[object]:
    """The kinds of fault in an audit or a verification. A shrunk sample must keep one of them."""
    if isinstance(result, AuditResult):
        return {(fault.kind, fault.cause) for fault in result.faults}
    return {fault.check for fault in result.faults}


Variants = Callable[[Example], Iterable[tuple[Example, RowList]]]
"""Yields each changed sample, with the original rows and queries as that change maps them."""

_SHUFFLES = 3


def assert_invariant_under_increasing_maps(
    fit: Any,
    X: Rows,
    y: Any,
    sample_weight: Weights = None,
    *,
    maps: Iterable[Callable[[Any], Any]] | None = None,
    queries: Rows = None,
) -> None:
    """Fail if mapping every value changes the model at the sample's rows or at the `queries`.

    By default the values are replaced by their ranks, and by a convex and a concave map of those.
    `maps` are increasing functions to use in their place.

    >>> from partition_ref import fit
    >>> from partition_ref.testing import assert_invariant_under_increasing_maps
    >>> assert_invariant_under_increasing_maps(fit, [[1], [2], [4]], "aab")
    """
    __tracebackhide__ = True
    given = None if maps is None else _nonempty(maps, "maps")

    def variants(case: Example) -> Iterator[tuple[Example, RowList]]:
        size = len(case.X) + len(case.queries)
        of_ranks = [lambda rank: rank, lambda rank: rank**3, lambda rank: (rank - size) ** 3]
        base = case if given else case.ranked()
        for change in given or of_ranks:
            mapped = _mapped(base, change)
            yield mapped, [*mapped.X, *mapped.queries]

    _assert_invariant(fit, Example.of(X, y, sample_weight, queries), variants, "an increasing map")


def assert_invariant_under_row_order(
    fit: Any, X: Rows, y: Any, sample_weight: Weights = None, *, queries: Rows = None, seed: int = 0
) -> None:
    """Fail if reversing the rows, or one of a few seeded shuffles, changes the model.

    >>> from partition_ref import fit
    >>> from partition_ref.testing import assert_invariant_under_row_order
    >>> assert_invariant_under_row_order(fit, [[1], [2], [4]], "aab")
    """
    __tracebackhide__ = True

    def variants(case: Example) -> Iterator[tuple[Example, RowList]]:
        rows, draws = range(len(case.X)), Draws(seed, "row order")
        for order in [rows[::-1], *(draws.shuffled(rows) for _ in range(_SHUFFLES))]:
            yield case.with_rows(order), [*case.X, *case.queries]

    _assert_invariant(fit, Example.of(X, y, sample_weight, queries), variants, "the rows' order")


def assert_invariant_under_weight_scale(
    fit: Any,
    X: Rows,
    y: Any,
    sample_weight: Weights = None,
    *,
    scales: Iterable[Number] = (2, 3, 0.1),
    queries: Rows = None,
) -> None:
    """Fail if multiplying every weight by one of the `scales` changes the model.

    A product that floats would round is passed as a `Fraction`, so the ratios stay as they were.

    >>> from partition_ref.testing import assert_invariant_under_weight_scale
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> assert_invariant_under_weight_scale(DecisionTreeClassifier(), [[1], [2]], "ab")
    """
    __tracebackhide__ = True
    factors = [rational(scale, "a scale") for scale in _nonempty(scales, "scales")]
    if min(factors) <= 0:
        raise InputError("every scale must be positive", "out-of-range")

    def variants(case: Example) -> Iterator[tuple[Example, RowList]]:
        weights = case.sample_weight or [1] * len(case.X)
        for factor in factors:
            scaled = [simplest(Fraction(weight) * factor) for weight in weights]
            yield replace(case, sample_weight=scaled), [*case.X, *case.queries]

    _assert_invariant(fit, Example.of(X, y, sample_weight, queries), variants, "the weights' scale")


def _assert_invariant(fit: Any, case: Example, variants: Variants, change: str) -> None:
    __tracebackhide__ = True
    difference = partial(_difference, fitting_function(fit), variants)
    if difference(case):
        case = shrunk(case, difference)
        raise AssertionError(f"{change} changes the model:\n{case.source()}\n{difference(case)}")


def _difference(fit: Callable[..., Any], variants: Variants, case: Example) -> str | None:
    before = _behaviour(case.fitted(fit), [*case.X, *case.queries])
    for variant, points in variants(case):
        after = _behaviour(variant.fitted(fit), points)
        for what, answers in before.items():
            if answers != after[what]:
                return (
                    f"{variant.source('_changed')}\n"
                    f"In the original row order, the {what} are {answers} before and "
                    f"{after[what]} after."
                )
    return None


def _behaviour(model: Any, points: RowList) -> dict[str, list[Any]]:
    if isinstance(model, Mapping):
        model = any_tree(model)
    rows, answers = [list(point) for point in points], {}
    if hasattr(model, "apply"):
        # Leaves are renumbered by first appearance, since a library's numbering is arbitrary.
        numbers: dict[Any, int] = {}
        answers["leaves"] = [numbers.setdefault(x, len(numbers)) for x in _list(model.apply(rows))]
    is_regression_tree = answers and hasattr(model, "fit") and not hasattr(model, "classes_")
    if hasattr(model, "predict") and not is_regression_tree:
        answers["predictions"] = _list(model.predict(rows))
    if not answers:
        raise InputTypeError(f"fit returned {shown(model)}, which has neither apply nor predict")
    return answers


def _list(answers: Any) -> list[Any]:
    """A model's answers as hashable items. An ensemble's `apply` gives a row for each point."""
    listed = read_vector(answers, "a model's answer")
    return [tuple(x) if isinstance(x, list) else x for x in listed]


def _mapped(case: Example, change: Callable[[Any], Any]) -> Example:
    for level in case.levels():
        for low, high in pairwise(level):
            if not change(low) < change(high):
                raise InputError(f"a map is not increasing from {shown(low)} to {shown(high)}")
    mapped = case.with_values(lambda _, x: change(x))
    return Example.of(mapped.X, mapped.y, mapped.sample_weight, mapped.queries or None)


def _nonempty(values: Iterable[Any], name: str) -> Sequence[Any]:
    if not (listed := items(values, name)):
        raise InputError(f"{name} is empty, so nothing would be tested")
    return listed
