"""Tests a port that cannot be read, such as generated C or SQL, against a model's exact outputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from numbers import Number
from typing import Any, Literal

from partition_ref.errors import InputError, shown
from partition_ref.exact import numbers as exact_numbers
from partition_ref.models.compare.probes import call_on_rows, flattened, probes
from partition_ref.models.library_check import (
    allowed_values,
    by_class,
    checked_against_library,
    is_allowed,
    midpoints,
)
from partition_ref.models.links import Link
from partition_ref.models.model import Evaluation, Model, checked_tolerance
from partition_ref.models.precision import WIDTHS, Width
from partition_ref.models.readers.model_sources import import_model
from partition_ref.models.rows import PastableRow

_OUTPUTS = ("prediction", "raw", "class")


def assert_same_predictions(
    model: Any,
    predict: Callable[[list[list[float]]], Any],
    *,
    output: Literal["prediction", "raw", "class"] = "prediction",
    missing: bool = False,
    numbers: Width = "float64",
    sums: Width | None = None,
    tolerance: exact_numbers.Number | None = None,
    thorough: bool = False,
) -> None:
    """Fail unless `predict(rows)` agrees with the model on every probe, up to rounding.

    `output` says what `predict` gives for each row: the "prediction" (values or probabilities), the
    "raw" outputs or the "class". `sums` is the format in which the port stores and adds the leaves,
    if that is not the model's own. Rounding is allowed up to `tolerance` on the raw outputs, by
    default a thousandth of their range. `thorough` is as for `probes`.
    The probes are those of `model`, and are float32 if `numbers` says so.

    >>> from partition_ref.testing import assert_same_predictions
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> tree = DecisionTreeRegressor().fit([[0], [1]], [10, 20])
    >>> assert_same_predictions(tree, tree.predict)
    >>> assert_same_predictions(tree, lambda rows: [10 if x <= 0.5 else 20 for (x,) in rows])
    Traceback (most recent call last):
    AssertionError: 3 of 15 probes differ. This one should give [10.0], but predict gives [20]: ...
    """
    __tracebackhide__ = True
    if output not in _OUTPUTS or sums not in (None, *WIDTHS):
        raise InputError(f"`output` must be one of {_OUTPUTS}, and `sums` one of {WIDTHS}")
    exact = checked_against_library(
        import_model(model, numbers=numbers if numbers == "float32" else None)
    )
    if output == "class" and not exact.classes:
        raise InputError("this model predicts no classes")
    link = Link() if output == "raw" else exact.link
    exact = replace(exact, sums=sums or exact.sums, link=link, library="a port")
    tolerances = exact.tolerances(checked_tolerance(tolerance))
    rows = probes(exact, missing=missing, numbers=numbers, thorough=thorough)
    theirs, wrong = call_on_rows(predict, rows, "predict", "answers"), []
    evaluations = [evaluation._replace(leaves=()) for evaluation in exact.evaluate(rows)]
    if output == "class" and all(
        len(exact.contenders(x)) == len(exact.classes) for x in evaluations
    ):
        raise InputError("the classes are tied on every probe, so nothing would be tested")
    expected_if_wrong = cache(
        partial(_expected_class, exact)
        if output == "class"
        else partial(_expected_values, exact, tolerances)
    )
    for row, evaluation, answer in zip(rows, evaluations, theirs, strict=True):
        given = flattened(
            by_class(exact.classes, answer) if isinstance(answer, Mapping) else answer
        )
        if expected := expected_if_wrong(evaluation, tuple(given)):
            wrong.append((row, expected, given))
    if wrong:
        row, expected, given = wrong[0]
        raise AssertionError(
            f"{len(wrong)} of {len(rows)} probes differ. This one should give {expected}, but "
            f"predict gives {given}:\nX = [{PastableRow(row)}]"
        )


def _expected_class(model: Model, evaluation: Evaluation, given: Sequence[Any]) -> list[Any] | None:
    """The classes that are allowed, if the given one is not among them. Otherwise None."""
    allowed = [model.classes[i] for i in model.contenders(evaluation)]
    return None if len(given) == 1 and given[0] in allowed else allowed


def _expected_values(
    model: Model, tolerances: Sequence[Fraction], evaluation: Evaluation, given: Sequence[Any]
) -> list[Any] | None:
    allowed = allowed_values(model, evaluation, len(given), tolerances)
    if len(given) != len(allowed) or not all(isinstance(x, Number) for x in given):
        raise InputError(
            f"predict gave {shown(list(given))} for a row, but must give {len(allowed)} "
            'number(s). If it gives labels, say `output="class"`'
        )
    if all(map(partial(is_allowed, model), given, allowed)):
        return None
    return midpoints(allowed)
