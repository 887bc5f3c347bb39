"""What each tree of gradient boosting was fitted on, and what its leaves should hold.

The stages are replayed in scikit-learn's own doubles. Each tree is then judged exactly, on the
gradients that the library gave it.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any

from partition_ref.data.columns import Column, Columns, nearest_double, read_columns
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
from partition_ref.models.programs import release

_HALF = Fraction(1, 2)
_FLAT = Fraction(1e-150)  # With less curvature than this, the library takes no step.
_SEEDS = 2**31 - 1  # Each tree draws one of so many from the model's generator.


def boosting_members(
    model: Any, columns: Columns, outputs: Sequence[Sequence[Any]], weights: RowWeights
) -> Iterator[Member]:
    """A class is given by its number."""
    import numpy as np
    from sklearn.ensemble._gb import set_huber_delta

    rows = _training_rows(model, outputs[0])
    taken = (
        Column(list(gather(column.values, rows)), column.numbers) for column in columns.columns
    )
    columns = Columns(tuple(taken), columns.names)
    counts, unit = Multiples(gather(weights.counts, rows), weights.unit).reduced()
    weights = weights._replace(counts=counts, unit=unit)
    X = np.array([x.values for x in read_columns(columns, "float32").columns], np.float32).T.copy()
    y = np.array(list(map(nearest_double, point(gather(outputs[0], rows), "y"))))
    doubles = np.array([nearest_double(count * weights.unit) for count in weights.counts])
    loss, raw = deepcopy(model._loss), model._raw_predict_init(X)
    firsts: dict[int, Negligible | None] = {}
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
            yield Member(tree, columns, [responses], weights.times(bag), value, firsts.get(k))
            if not stage:
                firsts[k] = _negligible(responses, weights)
            raw[:, k] += model.learning_rate * tree.tree_.value[tree.tree_.apply(X), 0, 0]
        if not np.isfinite(raw).all() and stage + 1 < len(model.estimators_):
            raise cannot_judge(
                [f"the stages after stage {stage}, whose predictions are not finite"]
            )


def _negligible(gradients: list[float], weights: RowWeights) -> Negligible | None:
    criterion = SquaredError()
    responses = numeric_responses(criterion, weights.counts, [gradients], MAX_AUDIT_WEIGHT_BITS)
    root = responses.part([row for row, weight in enumerate(weights.counts) if weight])
    return Yardstick(criterion, root).negligible([root])


def _training_rows(model: Any, y: Sequence[Any]) -> list[int]:
    """Early stopping holds some rows back."""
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
    """For each stage, 1 for each row that it was given."""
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
        raise cannot_judge(["subsample: its draws, made again for these rows, are not the model's"])
    return bags


def _seed(model: Any, parameter: str) -> Any:
    if not isinstance(model.random_state, Integral):
        raise cannot_judge([f"{parameter} without an integer random_state, to draw its rows again"])
    return model.random_state


def _leaf_steps(
    model: Any, loss: Any, y: Any, raw: Any, gradient: Any, unit: Fraction
) -> LeafSteps | None:
    """Friedman's (2001) line search. Under squared error it leaves the tree's own mean."""
    if model.loss == "squared_error":
        return None
    if model.loss in ("log_loss", "exponential"):
        chance, classes = y - gradient, model.n_trees_per_iteration_
        curvature = chance * (1 - chance) if model.loss == "log_loss" else abs(gradient)
        factor = Fraction(classes - 1, classes) or Fraction(1)
        is_summed = release("sklearn") >= (1, 10)  # It takes sums for means, and clears the forks.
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
    """With the `unit` of the weights, it is the sum of the curvatures that must not be flat."""
    responses, rows, weight, (slope,) = part
    bend = sum(responses.weights[row] * curvature.counts[row] for row in rows) * curvature.unit
    if bend * unit <= _FLAT if unit else bend < _FLAT * weight:
        return _range(Fraction(0), Fraction(0))
    sizes = sum(map(abs, gather(responses.products[0], rows)))
    error = Fraction(4 * sum_error(len(rows))) * sizes if is_lenient else 0
    scale = factor * responses.unit / bend
    return _range((slope - error) * scale, (slope + error) * scale)


def _quantile_step(
    level: Fraction, delta: Fraction, residuals: Multiples, part: Part, is_lenient: bool
) -> Range:
    """A quantile m of the residuals, plus Huber's mean of r − m clipped to ±δ. It rises with m."""
    values, weights = gather(residuals.counts, part.rows), gather(part.responses.weights, part.rows)
    blur, reach = Fraction(2 * sum_error(len(values)) if is_lenient else 0), delta / residuals.unit

    def step(middle: int) -> Fraction:
        pairs = zip(values, weights, strict=True) if delta else ()
        return middle + Fraction(
            sum(w * max(-reach, min(r - middle, reach)) for r, w in pairs), part.weight
        )

    low, high = map(step, quantiles(values, weights, level - blur, level + blur))
    error = 4 * blur * (max(-low, high) + 2 * reach)
    return _range((low - error) * residuals.unit, (high + error) * residuals.unit)


def _range(low: Fraction, high: Fraction) -> Range:
    return Quotient.of(low), Quotient.of(high)
