"""Many rows through a model, as a ratio to the CPU time of its own library, on one thread.

python benchmarks/compare_rows.py apply [TREES] [ROWS]    `Model.apply` and `raw`
python benchmarks/compare_rows.py data [TREES] [ROWS]     `compare(data=...)`, with a stock graph
python benchmarks/compare_rows.py probes                  probes, as the number of trees doubles
"""

import sys
import time

import numpy as np
from converters import converted, predicted, run
from lightgbm import LGBMRegressor
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from xgboost import XGBClassifier, XGBRegressor

import partition_ref as pr
from partition_ref.testing import assert_same_predictions, probes

random = np.random.default_rng(0)
X = random.normal(size=(3000, 20))
y = X[:, 0] * X[:, 1] + X[:, 2:].sum(axis=1) + random.normal(size=len(X))


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - start, result


def fitted(trees):
    size = {"n_estimators": trees, "max_depth": 6, "random_state": 0, "n_jobs": 1}
    boosted = size | {"learning_rate": 10 / trees}
    for estimator in (
        RandomForestRegressor(max_features=2, **size),
        RandomForestClassifier(max_features=2, **size),
        XGBRegressor(**boosted),
        XGBClassifier(**boosted),
        LGBMRegressor(num_leaves=64, min_child_samples=2, verbose=-1, **boosted),
    ):
        yield estimator.fit(X, (y > 0) * 1 if is_classifier(estimator) else y)


def show(*cells):
    print("| " + " | ".join(f"{x:.2f}" if type(x) is float else str(x) for x in cells) + " |")


def apply(trees=300, count=50_000):
    rows = random.normal(size=(count, 20))
    show("Model", "Its apply, s", "Ratio", "Its predict, s", "Ratio of raw")
    for estimator in fitted(trees):
        leaves = getattr(estimator, "apply", lambda x, e=estimator: e.predict(x, pred_leaf=True))
        cells = []
        for theirs, ours in (leaves, pr.Model.apply), (estimator.predict, pr.Model.raw):
            own = timed(theirs, rows)[0]
            cells += own, timed(ours, pr.import_model(estimator), rows)[0] / own
        show(type(estimator).__name__, *cells)


def data(trees=1000, count=100_000):
    rows = random.normal(size=(count, 20))
    show("Model", "Verdict", "Both predict, s", "Ratio without data", "Ratio with data")
    for estimator in fitted(trees):
        graph = converted(estimator)
        both = timed(predicted, estimator, rows)[0] + timed(run, graph, rows)[0]
        alone = timed(pr.compare, estimator, graph)[0]
        seconds, result = timed(pr.compare, estimator, graph, data=rows)
        show(type(estimator).__name__, str(result)[:4], both, alone / both, seconds / both)


def doubling():
    show("Model", "Trees", "Rows", "probes, s", "assert_same_predictions, s")
    for trees in 250, 500, 1000:
        for estimator in fitted(trees):
            model = pr.import_model(estimator)
            seconds, rows = timed(probes, model)
            port = getattr(estimator, "predict_proba", estimator.predict)
            testing = timed(assert_same_predictions, model, port)[0]
            show(type(estimator).__name__, trees, len(rows), seconds, testing)


if __name__ == "__main__":
    {"apply": apply, "data": data, "probes": doubling}[sys.argv[1]](*map(int, sys.argv[2:]))
