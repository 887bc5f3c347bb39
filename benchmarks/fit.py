"""Rule 1 beside scikit-learn's tree, on the same doubles in the same run; and then the other
things that a user does with a sample, each beside its nearest peer.

python benchmarks/fit.py [ROWS]
"""

import resource
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid
from sklearn.tree import DecisionTreeClassifier

import partition_ref as pr
from partition_ref import john, lda

COLUMNS = 10


def samples(rows: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Two normal classes whose means differ by 0.5 on each axis, and labels that are pure noise."""
    generator = np.random.default_rng(0)
    y = generator.integers(0, 2, rows)
    noise = generator.normal(size=(rows, COLUMNS))
    X = noise + y[:, None] / 2
    return {"continuous": (X, y), "one decimal": (X.round(1), y), "no signal": (noise, y)}


def least_time(repeats: int, function, *arguments) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def report(name: str, repeats: int, ours, peer, *arguments) -> None:
    own, theirs = (least_time(repeats, function, *arguments) for function in (ours, peer))
    print(f"{name}: {own:.3f} s, the peer {theirs:.3f} s, ratio {own / theirs:.2f}", flush=True)


def other_uses(X: np.ndarray, y: np.ndarray, peer: DecisionTreeClassifier) -> None:
    report("predict", 3, pr.fit(X, y).predict, peer.fit(X, y).predict, X)
    groups = X[y == 0], X[y == 1]
    rule = john.Classifier([x.mean(axis=0) for x in groups], list(map(len, groups)), np.cov(X.T))
    report("John's predict", 3, rule.predict, LinearDiscriminantAnalysis().fit(X, y).predict, X)
    by_sizes = lda.LinearDiscriminant(groups, priors="sizes", divisor="rows")
    report("LDA's predict", 3, by_sizes.predict, LinearDiscriminantAnalysis().fit(X, y).predict, X)
    centroids = lda.NearestCentroid(groups)
    report("the centroid's predict", 3, centroids.predict, NearestCentroid().fit(X, y).predict, X)
    report("an imported tree's predict", 3, pr.import_tree(peer).predict, peer.predict, X)
    with TemporaryDirectory() as folder:
        path = Path(folder, "sample.csv")
        pd.DataFrame(X).add_prefix("x").to_csv(path, index=False)
        report("read_csv, beside pandas", 2, pr.read_csv, pd.read_csv, path)
    few = X[:2000], y[:2000]
    report("verify on 2,000 rows, beside fit", 2, partial(pr.verify, pr.fit(*few)), pr.fit, *few)


def main(rows: int) -> None:
    k = pr.Rule1().parameters(rows, COLUMNS).k
    peer, drawn = DecisionTreeClassifier(min_samples_split=k), samples(rows)
    for name, sample in drawn.items():
        report(name, 3 if rows <= 10**5 else 1, pr.fit, peer.fit, *sample)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"n = {rows:,}, k = {k}; peak memory so far {peak:.2f} GiB")
    if rows <= 10**5:
        other_uses(*drawn["continuous"], peer)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10**5)
