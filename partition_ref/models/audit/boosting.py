"""What each tree of gradient boosting was fitted on, and what its leaves should hold.

The stages are replayed in scikit-learn's own doubles. Each tree is then judged exactly, on the
gradients that the library gave it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any

from partition_ref.data.columns import Columns, Rows, nearest_double, read_columns
from partition_ref.exact.numbers import point
from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.limits import MAX_AUDIT_WEIGHT_BITS
from partition_ref.models.audit.forests import Member
from partition_ref.models.audit.materiality import Negligible, Yardstick
from partition_ref.models.audit.rounding import sum_error
from partition_ref.models.audit.sample import RowWeights
from partition_ref.models.audit.stored import LeafSteps, Range
from partition_ref.models.criteria.amounts import Quotient
from partition_ref.models.criteria.cart import SquaredError, numeric_responses, quantiles
from partition_ref.models.criteria.responses import Multiples, Part
from partition_ref.models.imported import cannot_judge
from partition_ref.models.programs import names_of, release
from partition_ref.models.rows import with_columns_ordered

_HALF = Fraction(1, 2)
_LEAST_CURVATURE = Fraction(1e-150)  # Below this, the library's Newton step is 0.
_SEEDS = 2**31 - 1  # Each tree draws a seed below this from the model's generator.


def boosting_members(
    model: Any, columns: Columns, outputs: Sequence[Sequence[Any]], weights: RowWeights, given: Rows
) -> Iterator[Member]:
    """Each tree with its sample, stage by stage.

    In `outputs`, classes are numbered from 0. `given` is the table that `columns` was read from.
    """
    import numpy as np
    from sklearn.ensemble._gb import set_huber_delta

    rows = _training_rows(model, outputs[0])
    columns = columns.with_rows(rows)
    counts, unit = Multiples(gather(weights.counts, rows), weights.unit).reduced()
    weights = weights._replace(counts=counts, unit=unit)
    X = np.array([x.values for x in read_columns(columns, "float32").columns], np.float32).T.copy()
    y = np.array(list(map(nearest_double, point(gather(outputs[0], rows), "y"))))
    doubles = np.array([nearest_double(count * weights.unit) for count in weights.counts])
    loss, raw = model._get_loss(sample_weight=None), _first_predictions(model, X, given, rows)
    # A classifier's gradients may be tiny from the start, so its classes set the scale.
    classes = range(len(getattr(model, "classes_", ())))[-model.n_trees_per_iteration_ :]
    of_classes = [_negligible((y == k).astype(float).tolist(), weights) for k in classes]
    first_stage = {k: x or next(filter(None, of_classes), None) for k, x in enumerate(of_classes)}
    for stage, (trees, bag) in enumerate(
        zip(model.estimators_, _bags(model, len(rows)), strict=True)
    ):
        if model.loss == "huber":
            set_huber_delta(loss, y, raw, doubles)
        gradients = -loss.gradient(y_true=y, raw_prediction=raw).reshape(raw.shape)
        for k, tree in enumerate(trees):
            target = y == k if len(trees) > 1 else y
            value = _leaf_steps(model, loss, target, raw[:, k], gradients[:, k], weights.unit)
            responses = gradients[:, k].tolist()
            scale = first_stage.get(k) if stage or has_fitted_start(model) else None
            yield Member(tree, columns, [responses], weights.times(bag), value, scale)
            if k not in first_stage:
                first_stage[k] = _negligible(responses, weights)
            with np.errstate(all="ignore"):
                raw[:, k] += model.learning_rate * tree.tree_.value[tree.tree_.apply(X), 0, 0]
        if not np.isfinite(raw).all() and stage + 1 < len(model.estimators_):
            raise cannot_judge(
                [f"the stages after stage {stage}, whose predictions are not finite"]
            )


def has_fitted_start(model: Any) -> bool:
    """Whether boosting starts from an estimator's predictions, which then depend on X."""
    return getattr(model, "init", None) not in (None, "zero")


def _first_predictions(model: Any, matrix: Any, given: Rows, rows: Sequence[int]) -> Any:
    """An `init` estimator's rounding depends on the layout of X, so it gets the user's own."""
    from sklearn.utils import check_array

    if has_fitted_start(model):
        with suppress(TypeError, ValueError):  # We read more kinds of table than the library.
            given = with_columns_ordered(given, names_of(model))
            own = check_array(given, dtype="float32", accept_sparse="csr")
            matrix = own[rows] if model.n_iter_no_change else own
    return model._raw_predict_init(matrix)


def _negligible(gradients: list[float], weights: RowWeights) -> Negligible | None:
    criterion = SquaredError()
    responses = numeric_responses(criterion, weights.counts, [gradients], MAX_AUDIT_WEIGHT_BITS)
    root = responses.part([row for row, weight in enumerate(weights.counts) if weight])
    return Yardstick(criterion, root).negligible([root])


def _training_rows(model: Any, y: Sequence[Any]) -> list[int]:
    """The rows that the trees were fitted on. Early stopping holds the rest out for validation."""
    if model.n_iter_no_change is None:
        return list(range(len(y)))
    from sklearn.model_selection import train_test_split

    rows: list[int] = train_test_split(
        list(range(len(y))),
        random_state=_seed(model, "n_iter_no_change"),
        test_size=model.validation_fraction,
        stratify=y if hasattr(model, "classes_") else None,
    )[0]
    return rows


def _bags(model: Any, rows: int) -> list[list[int]]:
    """For each stage, a mask with 1 for each row in its subsample."""
    if model.subsample == 1:
        return [[1] * rows] * len(model.estimators_)
    from numpy.random import RandomState
    from sklearn.ensemble._gradient_boosting import _random_sample_mask

    draws, bags = RandomState(_seed(model, "subsample")), []
    for trees in model.estimators_:
        bag = _random_sample_mask(rows, max(1, int(model.subsample * rows)), draws)
        bags.append(bag.astype(int).tolist())
        for _ in trees:
            draws.randint(0, _SEEDS)
    if draws.random_sample() != deepcopy(model._rng).random_sample():
        raise cannot_judge(
            ["subsample: replaying its draws for these rows does not match the model"]
        )
    return bags


def _seed(model: Any, parameter: str) -> Any:
    if not isinstance(model.random_state, Integral):
        raise cannot_judge([f"{parameter} without an integer random_state to replay its draws"])
    return model.random_state


def _leaf_steps(
    model: Any, loss: Any, y: Any, raw: Any, gradient: Any, unit: Fraction
) -> LeafSteps | None:
    """Friedman's (2001) line search. Under squared error it leaves the tree's own mean."""
    if model.loss == "squared_error":
        return None
    if model.loss in ("log_loss", "exponential"):
        probability, classes = y - gradient, model.n_trees_per_iteration_
        curvature = probability * (1 - probability) if model.loss == "log_loss" else abs(gradient)
        factor = Fraction(classes - 1, classes) or Fraction(1)
        # From 1.10 the step is a ratio of sums, not of means, and internal nodes are set to 0.
        is_summed = release("sklearn") >= (1, 10)
        curvatures = Multiples.of(curvature.tolist(), "a curvature")
        return LeafSteps(
            partial(_newton_step, factor, curvatures, unit if is_summed else None), is_summed
        )
    residuals = Multiples.of((y - raw).tolist(), "a residual")
    level = Fraction(model.alpha) if model.loss == "quantile" else _HALF
    delta = Fraction(loss.closs.delta) if model.loss == "huber" else Fraction(0)
    return LeafSteps(partial(_quantile_step, level, delta, residuals), False)


def _newton_step(
    factor: Fraction, curvature: Multiples, unit: Fraction | None, part: Part, is_lenient: bool
) -> Range:
    """A leaf's Newton step, `factor` × Σ w g / Σ w h, or 0 if the curvature h is too small.

    If the weights' `unit` is given, that test is on the sum Σ w h. Otherwise it is on the mean.
    """
    responses, rows, weight, (gradient_sum,) = part
    total = sum(responses.weights[row] * curvature.counts[row] for row in rows)
    denominator = total * curvature.unit
    if denominator * unit <= _LEAST_CURVATURE if unit else denominator < _LEAST_CURVATURE * weight:
        return _range(Fraction(0), Fraction(0))
    sizes = sum(map(abs, gather(responses.products[0], rows)))
    error = Fraction(4 * sum_error(len(rows))) * sizes if is_lenient else 0
    scale = factor * responses.unit / denominator
    return _range((gradient_sum - error) * scale, (gradient_sum + error) * scale)


def _quantile_step(
    level: Fraction, delta: Fraction, residuals: Multiples, part: Part, is_lenient: bool
) -> Range:
    """A quantile m of the residuals r, plus Huber's mean of r − m clipped to ±δ.

    The result never falls as m rises, so the least and the greatest quantile give its range.
    """
    values, weights = gather(residuals.counts, part.rows), gather(part.responses.weights, part.rows)
    level_error = Fraction(2 * sum_error(len(values)) if is_lenient else 0)
    clip = delta / residuals.unit

    def step(middle: int) -> Fraction:
        pairs = zip(values, weights, strict=True) if delta else ()
        return middle + Fraction(
            sum(w * max(-clip, min(r - middle, clip)) for r, w in pairs), part.weight
        )

    low, high = map(step, quantiles(values, weights, level - level_error, level + level_error))
    error = 4 * level_error * (max(-low, high) + 2 * clip)
    return _range((low - error) * residuals.unit, (high + error) * residuals.unit)


def _range(low: Fraction, high: Fraction) -> Range:
    return Quotient.of(low), Quotient.of(high)
