"""Rule 1 beside scikit-learn's tree, on the same doubles in the same run.

python benchmarks/fit.py [ROWS]
"""

import resource
import sys
import time

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import partition_ref as pr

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


def main(rows: int) -> None:
    k = pr.Rule1().parameters(rows, COLUMNS).k
    repeats = 3 if rows <= 10**5 else 1
    for name, sample in samples(rows).items():
        ours = least_time(repeats, pr.fit, *sample)
        peer = least_time(repeats, DecisionTreeClassifier(min_samples_split=k).fit, *sample)
        print(f"{name}: {ours:.2f} s, scikit-learn {peer:.2f} s, ratio {ours / peer:.1f}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"n = {rows:,}, k = {k}; peak memory of the whole run {peak:.2f} GiB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10**5)
