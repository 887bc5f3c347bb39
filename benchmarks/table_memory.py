"""Peak memory of a table of 100,000 cells beside one of 10,000, each in a fresh process.

python benchmarks/table_memory.py [WORKERS [FORMAT ...]]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

# The same span of distances, so that the cells cost alike.
RANGES = {10_000: "0.005:5:0.005", 100_000: "0.0005:5:0.0005"}


def measure(distances: str, workers: str, format: str) -> tuple[float, float]:
    """The MiB of the largest process, workers included, and the CPU seconds of all."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--p", "1:5", "--n", "10,20", "--distance", distances, "--digits", "30"]
        options += ["--workers", workers, "--format", format, "-o", str(Path(folder, "table"))]
        process = subprocess.Popen([sys.executable, "-m", "partition_ref", "table", *options])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(process.returncode)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_maxrss / unit, usage.ru_utime + usage.ru_stime


def main(workers: str = "1", *formats: str) -> None:
    for format in formats or ("csv", "jsonl"):
        peaks = []
        for cells, distances in RANGES.items():
            peak, seconds = measure(distances, workers, format)
            peaks.append(peak)
            print(f"{format}, {cells:>7,} cells: {peak:.1f} MiB, {seconds:.1f} CPU s", flush=True)
        print(f"{format}, {workers} worker(s): ratio of peaks {peaks[1] / peaks[0]:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
