"""The audit of a fully grown scikit-learn tree, or of an ensemble, beside its fit in the same run.

python benchmarks/audit.py [ROWS] [CASE ...]

The fit and the audit take turns three times, and the best time of each counts.
"""

import sys
import time
from functools import partial

import numpy as np
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from partition_ref.models.audit.entry import audit

COLUMNS = 10


def cases(rows: int) -> dict[str, tuple]:
    """Normal columns, where each class's mean is 0.5 above the last; and columns of counts."""
    generator = np.random.default_rng(0)
    noise = generator.normal(size=(rows, COLUMNS))
    two, five = generator.integers(0, 2, rows), generator.integers(0, 5, rows)
    X = noise + two[:, None] / 2
    response = noise.sum(axis=1) + generator.normal(size=rows)
    drawn = np.random.default_rng(1).integers(0, 5, (rows, COLUMNS + 1))
    counts, total = drawn[:, :COLUMNS], drawn.sum(axis=1)
    return {
        "two-classes": (DecisionTreeClassifier, X, two, None),
        "one-decimal": (DecisionTreeClassifier, X.round(1), two, None),
        "no-signal": (DecisionTreeClassifier, noise, two, None),
        "five-classes": (DecisionTreeClassifier, noise + five[:, None] / 2, five, None),
        "weighted": (DecisionTreeClassifier, X, two, generator.uniform(0.5, 2, rows)),
        "missing": (
            DecisionTreeClassifier,
            np.where(generator.random(X.shape) < 0.1, np.nan, X),
            two,
            None,
        ),
        "regression": (DecisionTreeRegressor, noise, response, None),
        "tied-regression": (DecisionTreeRegressor, noise.round(1), response.round(1), None),
        "weighted-tied-regression": (
            DecisionTreeRegressor,
            noise.round(1),
            response.round(1),
            np.random.default_rng(2).uniform(0.5, 2, rows),
        ),
        "five-values-continuous": (DecisionTreeRegressor, counts, total + noise[:, 0], None),
        "five-values": (DecisionTreeClassifier, counts, total % 3, None),
        "five-values-regression": (DecisionTreeRegressor, counts, total, None),
        "entropy": (partial(DecisionTreeClassifier, criterion="entropy"), X, two, None),
        "tied-entropy": (
            partial(DecisionTreeClassifier, criterion="entropy"),
            X.round(1),
            two,
            None,
        ),
        "five-values-entropy": (
            partial(DecisionTreeClassifier, criterion="entropy"),
            counts,
            total % 3,
            None,
        ),
        "poisson": (
            partial(DecisionTreeRegressor, criterion="poisson"),
            noise,
            np.exp(response / 4),
            None,
        ),
        "absolute-error": (
            partial(DecisionTreeRegressor, criterion="absolute_error"),
            noise,
            response,
            None,
        ),
        "forest": (partial(RandomForestClassifier, 3), X, two, None),
        "regression-forest": (partial(RandomForestRegressor, 3), noise, response, None),
        "extra-trees": (partial(ExtraTreesClassifier, 3), X, two, None),
        "boosting": (partial(GradientBoostingRegressor, n_estimators=5), noise, response, None),
    }


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def trial(kind, sample):
    peer, tree = timed(kind(random_state=0).fit, *sample)
    own, result = timed(partial(audit, workers=1), tree, *sample)
    return peer, own, result.summary


def main(rows: int, chosen: list[str]) -> None:
    for name, (kind, *sample) in cases(rows).items():
        if name in chosen or not chosen:
            peers, ours, summaries = zip(*(trial(kind, sample) for _ in range(3)), strict=True)
            peer, own = min(peers), min(ours)
            print(f"{name}: {own:.1f} s, scikit-learn's fit {peer:.2f} s, ratio {own / peer:.1f}")
            print(f"  {summaries[0]}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10**5, sys.argv[2:])
