"""Stock scikit-learn under the audit: its bundled data sets, with seeded criteria and parameters.

python benchmarks/audit_sweep.py [TRIALS] [FIRST_SEED] [--shrink]

Each model with a fault is printed, and with --shrink made as small as it can be.
"""

import random
import sys
import warnings
from collections import Counter
from functools import cache

import numpy as np
import sklearn
from sklearn import datasets, ensemble, tree

from partition_ref import InputError, audit
from partition_ref.testing import assert_optimal

CLASSIFIED, MEASURED = ["iris", "wine", "breast_cancer", "digits"], ["diabetes", "linnerud", "iris"]
PARAMETERS = {
    "max_depth": [2, 4, 7],
    "min_samples_split": [5, 0.1],
    "min_samples_leaf": [2, 5, 0.05],
    "min_weight_fraction_leaf": [0.01, 0.05, 0.1, 0.25],
    "max_leaf_nodes": [3, 8, 30],
    "max_features": ["sqrt", 1, 0.7],
    "min_impurity_decrease": [0.001, 0.01, 0.1],
    "ccp_alpha": [0.001, 0.01, 0.1],
}


@cache
def bundled(name):
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def drawn_sample(draw, has_classes, most_rows):
    name = draw.choice(CLASSIFIED if has_classes else MEASURED)
    X, y = bundled(name)
    if name == "iris" and not has_classes:
        X, y = X[:, :3], X[:, 3]
    elif not has_classes:
        least = np.quantile(y, draw.choice([0, 0.3]), axis=0, method="lower") * draw.choice([0, 1])
        y = np.maximum(y - least, 0) / draw.choice([1, 10, 7, 1000])
    rows = sorted(draw.sample(range(len(X)), min(len(X), most_rows)))
    generator, n = np.random.default_rng(draw.getrandbits(32)), len(rows)
    plain = [None, None, np.full(n, 0.1), generator.integers(0, 4, n), generator.uniform(0.1, 3, n)]
    weights = draw.choice([*plain, generator.integers(1, 10, n) / 10, generator.lognormal(0, 3, n)])
    return name, X[rows], y[rows], weights, generator


def drawn_model(draw, has_classes, X, y):
    """An estimator, and the y to fit it on."""
    options = {key: draw.choice(xs) for key, xs in PARAMETERS.items() if draw.random() < 0.17}
    suffix, seed = "Classifier" if has_classes else "Regressor", draw.randrange(100)
    kind = draw.choice(
        ["DecisionTree"] * 5
        + ["ExtraTree", "RandomForest", "ExtraTrees", "Bagging", "GradientBoosting"]
    )
    if kind == "GradientBoosting":
        losses = ["squared_error", "absolute_error", "huber", "quantile"]
        if has_classes:
            y, losses = y % 3, ["log_loss", "exponential"][: 1 + (y.max() == 1)]
        options |= {"loss": draw.choice(losses), "subsample": draw.choice([1.0, 1.0, 0.6])}
        options |= {"n_estimators": draw.choice([4, 12]), "learning_rate": draw.choice([0.1, 1.0])}
        options["n_iter_no_change"] = draw.choice([None, None, 3]) if len(y) > 40 else None
        model = getattr(ensemble, kind + suffix)(random_state=seed, **options)
        return model, y[:, 0] if y.ndim > 1 else y
    numeric = ["squared_error", "friedman_mse", "absolute_error", "poisson"]
    options["criterion"] = draw.choice(["gini", "entropy", "log_loss"] if has_classes else numeric)
    if kind == "Bagging" and y.ndim > 1:
        y = y[:, 0]
    elif y.ndim == 1 and draw.random() < 0.2:
        options["monotonic_cst"] = draw.choices([-1, 0, 1], k=X.shape[1])
        y = y % 2 if has_classes else y
    elif has_classes and kind != "Bagging" and draw.random() < 0.15:
        y = np.c_[y, X[:, 2] > np.median(X[:, 2])].astype(int)
    is_forest = kind in ("RandomForest", "ExtraTrees")
    if has_classes and draw.random() < 0.4:
        chosen = [{0: 0.3}] * (y.ndim == 1) + ["balanced"] + ["balanced_subsample"] * is_forest
        options["class_weight"] = draw.choice(chosen)
    if is_forest:
        options |= {"n_estimators": 3, "bootstrap": draw.random() < 0.7}
        options["max_samples"] = draw.choice([None, 0.6]) if options["bootstrap"] else None
        return getattr(ensemble, kind + suffix)(random_state=seed, **options), y
    model = getattr(tree, kind.replace("Bagging", "DecisionTree") + suffix)(**options)
    if kind == "Bagging":
        columns = 1.0 if "monotonic_cst" in options else draw.choice([1.0, 0.7])
        drawing = {key: draw.random() < 0.5 for key in ("bootstrap", "bootstrap_features")}
        drawing["bootstrap_features"] &= "monotonic_cst" not in options  # That would be refused.
        model = getattr(ensemble, kind + suffix)(
            model, 3, max_features=columns, max_samples=0.7, **drawing
        )
    return model.set_params(random_state=seed), y


def trial(seed, most_rows=300):
    """The name of a data set, a fitted model and its sample; or None if the library refuses it."""
    draw = random.Random(seed)
    has_classes = draw.random() < 0.5
    name, X, y, weights, generator = drawn_sample(draw, has_classes, most_rows)
    if draw.random() < 0.3:
        X = np.where(generator.random(X.shape) < draw.choice([0.03, 0.3]), np.nan, X)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model, y = drawn_model(draw, has_classes, X, y)
        try:
            return name, model.fit(X, y, sample_weight=weights), X, y, weights
        except ValueError:
            return None


def main(trials, first=0, shrinks=False):
    tally = Counter()
    for seed in range(first, first + trials):
        if not (fitted := trial(seed)):
            tally["not fitted"] += 1
            continue
        name, model, X, y, weights = fitted
        try:
            result = audit(model, X, y, weights)
        except InputError as error:
            tally["refused"] += 1
            print(f"seed {seed}, {name}: {error}")
            continue
        tally["audited"] += 1
        tally["nodes"] += result.counts.total()
        tally["with rounding in a split"] += any(hasattr(x, "score") for x in result.rounding)
        if not result.ok:
            tally["with a fault"] += 1
            gaps = ", with missing values" * bool(np.isnan(X).any())
            print(f"seed {seed}, {name}{gaps}: {' '.join(repr(model).split())}")
            print(f"  {result.in_words(result.faults[0])}", flush=True)
            if shrinks:
                try:
                    assert_optimal(model, X, y, weights)
                except AssertionError as report:
                    print(report)
    print(f"scikit-learn {sklearn.__version__}: {dict(tally)}")


if __name__ == "__main__":
    main(
        *map(int, [x for x in sys.argv[1:] if x != "--shrink"] or [3000]),
        shrinks="--shrink" in sys.argv,
    )
