"""Reading, running and comparing two models, as a ratio to the time that their converter takes.

python benchmarks/compare_speed.py [TREES]
"""

import sys
import time

import numpy as np
from converters import converted
from lightgbm import LGBMRegressor
from sklearn.base import is_classifier
from sklearn.ensemble import (
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from xgboost import XGBClassifier, XGBRegressor

import partition_ref as pr
from partition_ref.progress import progress_bar

TREES = int(sys.argv[1]) if sys.argv[1:] else 500
random = np.random.default_rng(0)
X = random.normal(size=(3000, 20))
y = X[:, 0] * X[:, 1] + X[:, 2:].sum(axis=1) + random.normal(size=len(X))
SIZE = {"n_estimators": TREES, "max_depth": 6, "random_state": 0}
BOOSTED = SIZE | {"learning_rate": 10 / TREES}


def least_time(function, *arguments, **options):
    """The best of three runs, so that neither side pays for its imports; and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = function(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times), result


MODELS = [
    RandomForestRegressor(max_features=2, **SIZE),
    RandomForestClassifier(max_features=2, **SIZE),
    GradientBoostingRegressor(max_features=2, **BOOSTED),
    XGBRegressor(n_jobs=1, **BOOSTED),
    XGBClassifier(n_jobs=1, **BOOSTED),
    LGBMRegressor(num_leaves=64, min_child_samples=2, n_jobs=1, verbose=-1, **BOOSTED),
]

print("| Model | Nodes | Verdict | Convert, s | Compare, s | Ratio | Without NaN |")
print("|---|---|---|---|---|---|---|")
for estimator in MODELS:
    estimator.fit(X, (y > 0) * 1 if is_classifier(estimator) else y)
    converting, graph = least_time(converted, estimator)
    with progress_bar("trees") as progress:
        comparing, result = least_time(pr.compare, estimator, graph, progress=progress)
    plain = least_time(pr.compare, estimator, graph, missing=False)[0]
    nodes = sum(len(tree.ids) for tree in result.models[0].trees)
    verdict = {True: "same", False: "different", None: "undecided"}[result.same]
    print(
        f"| {type(estimator).__name__} | {nodes:,} | {verdict} | {converting:.2f} "
        f"| {comparing:.2f} | {comparing / converting:.1f} | {plain / converting:.1f} |",
        flush=True,
    )
    del result
