"""The memory of comparing a large forest with its graph, as a ratio to that of the conversion.

python benchmarks/compare_memory.py [TREES]

The default forest has 1.3 million nodes. Each step runs in a new process, on Linux, that already
holds the libraries and the forest. The figures are the process's peak resident memory, and how much
of that the step added.
"""

import multiprocessing
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from converters import converted
from sklearn.ensemble import RandomForestRegressor

import partition_ref as pr


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def forest(trees):
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 20))
    y = X[:, 0] * X[:, 1] + X[:, 2:].sum(axis=1) + random.normal(size=len(X))
    return RandomForestRegressor(trees, max_features=2, random_state=0).fit(X, y)


def convert(model, path):
    path.write_bytes(converted(model).SerializeToString())


def load_in_onnxruntime(_, path):
    """A comparison must do this too, since it runs the real libraries."""
    onnxruntime.InferenceSession(path.read_bytes())


def compare(model, path):
    pr.compare(model, path)


def measured(step, trees, path):
    step(forest(1), path.with_name("small.onnx"))  # So that the imports are not counted.
    model = forest(trees)
    before = megabytes("VmRSS")
    step(model, path)
    nodes = sum(tree.tree_.node_count for tree in model.estimators_)
    return nodes, megabytes("VmHWM"), before


def main(trees=343):
    print("| Step | Nodes | Peak, MB | Ratio | Added, MB | Ratio |\n|---|---|---|---|---|---|")
    converting = None
    with tempfile.TemporaryDirectory() as folder:
        for step in convert, load_in_onnxruntime, compare:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                job = pool.submit(measured, step, trees, Path(folder, "forest.onnx"))
                nodes, peak, before = job.result()
            converting = converting or (peak, peak - before)
            print(
                f"| {step.__name__} | {nodes:,} | {peak:.0f} | {peak / converting[0]:.2f} "
                f"| {peak - before:.0f} | {(peak - before) / converting[1]:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
