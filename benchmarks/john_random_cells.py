"""Check random cells of John's domain against python-flint, or a second method where Arb stalls.

A check counts only if the other enclosure is itself good to all the digits asked for.

    python benchmarks/john_random_cells.py [CELLS] [SEED]
"""

import random
import sys
from collections import Counter
from fractions import Fraction

from flint import acb, arb, ctx, fmpq
from john_peer import arb_ends, arb_error, random_cell

from partition_ref import john
from partition_ref.john.fast.contour import Contour
from partition_ref.john.fast.generating_function import FloatEstimate
from partition_ref.john.fast.sinc_series import SincSeries
from partition_ref.john.probability import cheapest_plan

Ends = tuple[Fraction, Fraction]


def by_real_integral(setting: john.Setting, bits: int) -> Ends | None:
    lost = -john.error_probability(setting).ball(30).magnitude
    if lost > 150 and not setting.means_known:
        return None
    value = arb_error(setting, bits + min(lost, 150) + 80, evaluations=20_000)
    return arb_ends(value) if value.rel_accuracy_bits() >= bits else None


def by_saddle_integral(setting: john.Setting, bits: int) -> Ends | None:
    """The far tail: Arb's own integrator, up the line Re t = c, which needs no trapezoid rule."""
    with ctx.workprec(bits + 110):
        p, a = setting.p, arb(fmpq(*setting.sum_of_squares.as_integer_ratio())) / 2
        b = arb(fmpq(*setting.product_of_squares.as_integer_ratio())).sqrt()
        c = arb(0)
        for _ in range(8):
            slope = 2 * a + p + c * (2 * b - 3 * p * c)
            c = (c - (b + c * (2 * a + p + c * (b - p * c))) / slope).mid()
        width = (1 / (2 * a + p).sqrt()).mid()

        def log_m(t: acb, analytic: bool = False) -> acb:
            gap = 1 - t * t
            return (a * t + b) * t / gap - p * gap.log(analytic=analytic) / 2

        peak = log_m(acb(c)).real

        def integrand(x: acb, analytic: bool) -> acb:
            t = acb(c) + acb(0, 1) * x * width
            return (log_m(t, analytic) - peak).exp() * width / -t

        # Beyond the height Y the integral is at most |M(c + iY)| (1 + 2/Y).
        for height in (16 << k for k in range(12)):
            rest = abs((log_m(acb(c, height * width)) - peak).exp()) * (1 + 2 / (height * width))
            if rest < arb(2) ** (-bits - 24):
                tolerance = arb(2) ** (-bits - 24)
                inner = acb.integral(integrand, 0, height, rel_tol=tolerance, abs_tol=tolerance)
                value = (inner.real + arb(0, rest.upper())) * peak.exp() / arb.pi()
                return arb_ends(value) if value.rel_accuracy_bits() >= bits else None
    return None


def by_another_method(setting: john.Setting, bits: int) -> Ends | None:
    chosen, estimate = cheapest_plan(setting, bits + 16), FloatEstimate.of(setting)
    methods = (m for m in (SincSeries, Contour) if not isinstance(chosen, m))
    plans = [plan for method in methods if (plan := method.plan(estimate, bits + 16))]
    return min(plans, key=lambda plan: plan.cost).enclose(setting).ends() if plans else None


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
    draw, tally = random.Random(int(sys.argv[2]) if len(sys.argv) > 2 else 1), Counter[str]()
    for _ in range(count):
        cell, digits = random_cell(draw), draw.choice([5, 15, 30, 50])
        setting, bits = john.Setting(**cell), digits * 10 // 3 + 10
        low, high = john.error_probability(setting).enclosure(digits)
        for check in (by_real_integral, by_saddle_integral, by_another_method):
            if ends := check(setting, bits):
                verdict = check.__name__ if low <= ends[1] and ends[0] <= high else "MISS"
                break
        else:
            verdict = "UNCHECKED"
        tally[verdict] += 1
        if verdict.isupper():
            print(verdict, cell, digits, flush=True)
    print(dict(tally))
    sys.exit(1 if tally["MISS"] or tally["UNCHECKED"] else 0)


if __name__ == "__main__":
    main()
