"""Seeded stock conversions under `compare`, with each verdict checked by the real libraries alone.

python benchmarks/compare_sweep.py [TRIALS] [FIRST_SEED]

A FAIL must have only witnesses on which the two programs differ. After a PASS they must agree on
the sample and on fresh rows that lie on its values. Each wrong verdict is printed.
"""

import random
import sys
import warnings
from collections import Counter

import lightgbm
import numpy as np
import xgboost
from converters import converted, predicted, run
from sklearn import datasets, ensemble, tree

import partition_ref as pr

OBJECTIVES = {
    "XGB": ["reg:squarederror", "reg:absoluteerror", "count:poisson", "reg:gamma", "reg:tweedie"],
    "LGBM": ["l2", "l1", "huber", "poisson", "quantile"],
}
KINDS = ["DecisionTree", "RandomForest", "ExtraTrees", "Bagging", "GradientBoosting", "Hist"]


def drawn_model(draw, has_classes):
    kind = draw.choice([*KINDS, "XGB", "XGB", "LGBM", "LGBM"])
    suffix, trees = "Classifier" if has_classes else "Regressor", draw.choice([1, 4, 20, 100])
    options = {"max_depth": draw.choice([1, 3, 6]), "random_state": 0}
    if kind == "DecisionTree":
        return getattr(tree, kind + suffix)(**options)
    if kind == "Hist":
        return getattr(ensemble, "HistGradientBoosting" + suffix)(max_iter=trees, **options)
    if kind == "Bagging":
        return getattr(ensemble, kind + suffix)(n_estimators=min(trees, 10), random_state=0)
    if kind in KINDS:
        options["max_depth"] = draw.choice([options["max_depth"], 9])
        return getattr(ensemble, kind + suffix)(n_estimators=trees, **options)
    options |= {} if has_classes else {"objective": draw.choice(OBJECTIVES[kind])}
    if kind == "XGB":
        options |= draw.choice([{}, {}, {"gamma": 1e9, "base_score": 0.3}, {"booster": "dart"}])
        return getattr(xgboost, kind + suffix)(n_estimators=trees, n_jobs=1, **options)
    forest = {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}
    options |= draw.choice([{}, {}, forest, {"zero_as_missing": True}, {"boosting_type": "dart"}])
    return getattr(lightgbm, kind + suffix)(n_estimators=trees, n_jobs=1, verbose=-1, **options)


def trial(seed):
    """A fitted model, its graph, its rows, and the options of the comparison."""
    draw = random.Random(seed)
    has_classes = draw.random() < 0.5
    name = draw.choice(["iris", "wine", "breast_cancer"] if has_classes else ["diabetes"])
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    if not has_classes:
        y = y * draw.choice([1, 1e-6, 1e3]) if draw.random() < 0.7 else y + draw.choice([2e3, 1e9])
    model = drawn_model(draw, has_classes).fit(X := X.astype("float32"), y)
    options = draw.choice([{}, {"numbers": "float32", "missing": False}])
    return model, converted(model), X, options | {"ties": draw.random() < 0.7}


def is_wrong(result, model, graph, X, has_ties):
    rows = [x.coded_row for x in result.witnesses]
    if result.same:
        mixed = np.random.default_rng(0).permuted(np.tile(X, (5, 1)), axis=0)
        rows = np.vstack([X, mixed])
    if not len(rows):
        return False
    (labels, scores), own = run(graph, rows), predicted(model, rows)
    gaps = abs(own - scores).max(axis=1)
    flips = model.predict(np.array(rows)) != labels if labels else np.zeros(len(rows), bool)
    if not result.same:
        return not (flips | (gaps > 0)).all()
    is_plain = result.models[0].link.name == "identity"
    most = float(result.tolerance) if is_plain else 1e-3 * abs(own).max()
    return gaps.max() > most or (has_ties and flips.any())


def main(trials=1000, first=0):
    warnings.simplefilter("ignore")
    tally = Counter()
    for seed in range(first, first + trials):
        try:
            model, graph, X, options = trial(seed)
        except Exception:  # The library or its converter does not take these settings.
            tally["not converted"] += 1
            continue
        try:
            result = pr.compare(model, graph, data=X, **options)
        except pr.InputError as refusal:
            tally["refused"] += 1
            print(f"seed {seed}, {type(model).__name__}: {refusal}", flush=True)
            continue
        tally[str(result).partition(":")[0] + " on ties" * (result.only_on == "ties")] += 1
        if is_wrong(result, model, graph, X, options["ties"]):
            tally["wrong"] += 1
            print(f"seed {seed}, {type(model).__name__} is judged wrongly:\n{result}", flush=True)
    print(dict(tally))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
