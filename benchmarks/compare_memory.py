"""The memory of comparing a large forest with its graph, as a ratio to that of the conversion.

python benchmarks/compare_memory.py [TREES]

The default forest has 1.3 million nodes. Each step runs in a new process, on Linux, and its figure
is how far it raises that process's peak resident memory.
"""

import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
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


def compare(model, path):
    pr.compare(model, path)


def compare_without_nan(model, path):
    assert pr.compare(model, path, missing=False).same


def measured(step, trees, path):
    step(forest(1), path.with_name("small.onnx"))  # So that the imports are not counted.
    model = forest(trees)
    before, start = megabytes("VmRSS"), time.process_time()
    step(model, path)
    nodes = sum(tree.tree_.node_count for tree in model.estimators_)
    return nodes, megabytes("VmHWM") - before, time.process_time() - start


def main(trees=343):
    print("| Step | Nodes | MB | Ratio | Seconds |\n|---|---|---|---|---|")
    converting = None
    with tempfile.TemporaryDirectory() as folder:
        for step in convert, compare, compare_without_nan:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                job = pool.submit(measured, step, trees, Path(folder, "forest.onnx"))
                nodes, memory, seconds = job.result()
            converting = converting or memory
            print(
                f"| {step.__name__} | {nodes:,} | {memory:.0f} | {memory / converting:.2f} "
                f"| {seconds:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
