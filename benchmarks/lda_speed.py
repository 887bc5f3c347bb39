"""The cells of discriminants.csv at 40 digits, beside John's error by Arb's integrator.

python benchmarks/lda_speed.py
"""

import csv
from functools import partial
from pathlib import Path
from statistics import median

from john_peer import arb_error, cpu_time

from partition_ref import john, lda

CELLS = Path(__file__).parents[1] / "tests/fixtures/discriminants.csv"
DIGITS, BITS = 40, 150


def ours(cell: dict[str, str]) -> object:
    return lda.error_probability(**cell).decimal(DIGITS)


def main() -> None:
    times: dict[str, list[tuple[float, float]]] = {"all": []}
    for cell in csv.DictReader(CELLS.read_text().splitlines()):
        del cell["probability"]
        setting = john.Setting(cell["p"], cell["n1"], cell["n2"], distance=cell["distance"])
        # Arb gets no extra bits for a small error, so the ratios are not flattering.
        pair = cpu_time(partial(ours, cell)), cpu_time(partial(arb_error, setting, BITS))
        is_johns = cell["rule"] == "john" or (cell["n1"] == cell["n2"] and cell["cutoff"] == "0")
        for group in "all", cell["covariance"] + ("" if is_johns else ", not John's rule"):
            times.setdefault(group, []).append(pair)
    for group, pairs in times.items():
        ratios = [mine / theirs for mine, theirs in pairs]
        print(
            f"{group}, {len(pairs)} cells: the median takes {median(ratios):.2f} times Arb's time, "
            f"and the worst {max(ratios):.0f}"
        )


if __name__ == "__main__":
    main()
