"""Search John's domain for the slowest cell at 50 digits: at random, then uphill from the worst.

python benchmarks/john_worst_cell.py [RANDOM_CELLS]
"""

import csv
import random
import statistics
import sys

from john_peer import cpu_time, random_cell
from john_speed import GRID, KEYS

from partition_ref import john

LIMITS = {"p": 10**12, "n1": 10**30, "n2": 10**30, "distance": 1000}


def cost(cell: dict[str, object], repeats: int = 1) -> float:
    return cpu_time(lambda: john.error_probability(**cell).decimal(50), repeats)


def neighbour(cell: dict[str, object], draw: random.Random) -> dict[str, object]:
    """The cell with one parameter scaled a little, which walks across the methods' borders."""
    key = draw.choice(KEYS)
    start = 1e6 if cell[key] == "inf" else float(str(cell[key]))
    value = start * 2 ** draw.gauss(0, draw.choice([0.1, 1]))
    if key == "distance":
        return cell | {key: f"{min(LIMITS[key], value):.6g}"}
    return cell | {key: max(1, min(LIMITS[key], round(value)))}


def climb(cell: dict[str, object], draw: random.Random) -> tuple[float, dict[str, object]]:
    worst = cost(cell, 3)
    for _ in range(100):
        other = neighbour(cell, draw)
        if (time := cost(other, 3)) > worst:
            worst, cell = time, other
    return cost(cell, 9), cell


def main() -> None:
    count, draw = int(sys.argv[1]) if len(sys.argv) > 1 else 5000, random.Random(1)
    with GRID.open(newline="") as file:
        grid = [{key: row[key] for key in KEYS} for row in csv.DictReader(file)]
    median = statistics.median(cost(cell, 3) for cell in grid)
    slowest = sorted((random_cell(draw) for _ in range(count)), key=cost)[-8:]
    found = sorted((climb(cell, draw) for cell in slowest), key=lambda pair: -pair[0])
    print(f"median of the grid: {median * 1e3:.2f} ms")
    for time, cell in found[:3]:
        print(f"{time * 1e3:.2f} ms, {time / median:.0f} times the median: {cell}")


if __name__ == "__main__":
    main()
