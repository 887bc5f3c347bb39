"""John's error beside python-flint's `acb.integral`, in CPU time, with nothing kept between cells.

Arb is spared the search for a precision: it is timed at the least of a ladder that gives it
the digits. Our time includes reading the arguments, planning and rounding.

    python benchmarks/john_speed.py
"""

import csv
import math
import statistics
from functools import partial
from pathlib import Path

from john_peer import arb_error, cpu_time

from partition_ref import distributions, john

GRID = Path(__file__).parent.parent / "tests" / "fixtures" / "john-grid.csv"
KEYS = ("p", "n1", "n2", "distance")


def times(cell: dict[str, str], digits: int) -> tuple[float, float]:
    """Our time and Arb's."""
    ours = cpu_time(lambda: john.error_probability(**cell).decimal(digits))
    setting, wanted = john.Setting(**cell), math.ceil(digits * math.log2(10))
    lost = -john.error_probability(setting).ball(30).magnitude
    for extra in (8, 16, 32, 64, 128):
        bits = wanted + lost + extra
        if arb_error(setting, bits).rel_accuracy_bits() >= wanted:
            return ours, cpu_time(lambda bits=bits: arb_error(setting, bits))
    raise SystemExit(f"Arb did not reach {digits} digits at {cell}")


def as_f_tail(cell: dict[str, str]):
    """The error is also the chance that a doubly noncentral F is at most 1."""
    setting = john.Setting(**cell)
    first, second = ((setting.eta + sign * setting.zeta) ** 2 / 2 for sign in (1, -1))
    return distributions.f(setting.p, setting.p, first, second).cdf(1)


def main() -> None:
    with GRID.open(newline="") as file:
        cells = [{key: row[key] for key in KEYS} for row in csv.DictReader(file)]
    pairs = [times(cell, 40) for cell in cells]
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(
        f"grid of {len(cells)} cells, 40 digits: our time over Arb's has geometric mean "
        f"{statistics.geometric_mean(ratios):.3f} and maximum {max(ratios):.2f} "
        f"(medians {ours * 1e3:.2f} ms and {theirs * 1e3:.2f} ms)"
    )
    finite = [(x, t) for x, (t, _) in zip(cells, pairs, strict=True) if "inf" not in x.values()]
    by_f = [cpu_time(lambda x=x: as_f_tail(x).decimal(40)) / ours for x, ours in finite]
    print(f"as a tail of F, it takes {statistics.geometric_mean(by_f):.1f} times as long")
    for distance, digits in (("100", 40), ("1", 1000)):
        ours, theirs = times(dict(zip(KEYS, ("3", "10", "10", distance), strict=True)), digits)
        print(
            f"(3, 10, 10, {distance}), {digits} digits: {ours * 1e3:.2f} ms against Arb's "
            f"{theirs * 1e3:.0f} ms, {theirs / ours:.0f} times faster"
        )
    for cell in (1, 10, 10, 1000), (3, 10, 20, 1000), (3, 10, 10, 490):
        setting = dict(zip(KEYS, cell, strict=True))
        seconds = cpu_time(lambda x=setting: john.error_probability(**x).decimal(10_000))
        print(f"{cell}, 10000 digits: {seconds:.0f} s")
    for cell, digits in (
        ((4, 1667, 1667, 3), 1000),
        ((3, 11, 12, 36), 1000),
        ((4, 20, 20, 3), 10_000),
    ):
        setting = john.Setting(*cell[:3], distance=cell[3])
        for clause in "3.5", "4.6":
            seconds = cpu_time(partial(john.quantity(clause).decimal, setting, digits), 1)
            print(f"({clause}) at {cell}, {digits} digits: {seconds:.1f} s")


if __name__ == "__main__":
    main()
