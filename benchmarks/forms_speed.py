"""The laws beside Arb's integrator at 40 digits, in CPU time; growth with the weights; quantiles.

Our time includes reading the parameters, planning and rounding, and nothing is kept between cases.

    python benchmarks/forms_speed.py
"""

import json
import random
import statistics
from collections import defaultdict
from fractions import Fraction
from functools import partial
from pathlib import Path

from john_peer import cpu_time
from laws_peer import integrated_tail

from partition_ref import distributions

GRID = Path(__file__).parent.parent / "tests" / "fixtures" / "quadform-grid.jsonl"
DIGITS, BITS = 40, 150


def law_and_point(case: dict) -> tuple[distributions.Law, Fraction]:
    """A case as a user would ask for it: by its name, if it has one."""
    weights, df, nc = (list(map(Fraction, case[key])) for key in ("weights", "df", "noncentrality"))
    if case["kind"] == "chi-square":
        return distributions.chi2(*df, *nc), Fraction(case["x"])
    if case["kind"] == "f":
        return distributions.f(*df, *nc), -weights[1] * df[1] / (weights[0] * df[0])
    return distributions.QuadraticForm(weights, df, nc, case["sd"]), Fraction(case["x"])


def ours(case: dict, function: str, argument: Fraction | None = None) -> object:
    law, x = law_and_point(case)
    return getattr(law, function)(argument or x).decimal(DIGITS)


def theirs(case: dict) -> None:
    columns = (map(Fraction, case[key]) for key in ("weights", "df", "noncentrality"))
    terms, side = list(zip(*columns, strict=True)), 1 if case["tail"] == "sf" else -1
    value = integrated_tail(terms, Fraction(case["sd"]), Fraction(case["x"]), side, BITS)
    if value.rel_accuracy_bits() < 133:
        raise SystemExit(f"Arb did not reach {DIGITS} digits at {case}")


def report(name: str, ratios: list[float]) -> None:
    mean = statistics.geometric_mean(ratios)
    print(f"{name}, {len(ratios)} cases: geometric mean {mean:.3g}, maximum {max(ratios):.3g}")


def main() -> None:
    cases = [json.loads(line) for line in GRID.read_text().splitlines()]
    speeds, quantiles = defaultdict(list), []
    for case in (case for case in cases if case["kind"] != "spectrum"):
        value = cpu_time(partial(ours, case, case["tail"]))
        group = "general sums" if case["kind"] == "sum" else "named laws"
        speeds[group].append(value / cpu_time(partial(theirs, case), 2))
        level = Fraction(f"{case['value'][:5]}e{case['value'].partition('e')[2] or 0}")
        inverse = "isf" if case["tail"] == "sf" else "ppf"
        quantiles.append(cpu_time(partial(ours, case, inverse, level or case["value"]), 1) / value)
    for group, ratios in speeds.items():
        report(f"{group} over Arb", ratios)
    report("a quantile over a value", quantiles)
    draw, times = random.Random(1), []
    for count in (100, 1000, 10_000):
        # A spectrum that decays, with a third of it rounding noise of either sign.
        weights = [draw.uniform(0.5, 1) / (1 + j) for j in range(count * 2 // 3)]
        weights += [draw.gauss(0, 1e-17) for _ in range(count - len(weights))]
        law = partial(distributions.QuadraticForm, weights)
        times.append(cpu_time(lambda law=law: law().sf(40).decimal(DIGITS)))
        growth = f", {times[-1] / times[-2]:.1f} times the last" if len(times) > 1 else ""
        print(f"{count:,} weights: {times[-1]:.2f} s{growth}")


if __name__ == "__main__":
    main()
