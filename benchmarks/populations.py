"""The time of the error among three populations, and a sweep of random settings.

python benchmarks/populations.py [SETTINGS]

In the sweep, each error is set beside a simulation of the rule itself, and its ball at a few
bits must meet its ball at more.
"""

import random
import sys
import time

import numpy as np

from partition_ref import john

INF = "inf"
TIMED = [(2, [10] * 3), (4, [50] * 3), (10, [10] * 3), (1, [10] * 3), (2, [10, INF, INF])]


def model(p, sizes, second, third):
    return [[*mean, *[0] * p][:p] for mean in [(), second, third]], sizes, np.eye(p)


def simulated(means, sizes, count, rng):
    variances = np.array([0 if n == INF else 1 / n for n in sizes])
    noise = rng.standard_normal((count, 4, len(means[0])))
    gaps = means + noise[:, :3] * np.sqrt(variances)[:, None] - noise[:, 3:]
    return np.mean(((gaps**2).sum(axis=2) / (1 + variances)).argmin(axis=1) != 0)


def sweep(count):
    draws, rng, worst = random.Random(0), np.random.default_rng(0), 0
    for _ in range(count):
        sizes = [draws.choice([1, 2, 5, 20, 300, 10**6, INF]) for _ in range(3)]
        a, b, c = (draws.choice([0, 1, 1]) * draws.randrange(-12, 13) / 4 for _ in range(3))
        means, _, sigma = model(draws.choice([1, 2, 3, 8, 40]), sizes, [a or 0.5], [b or a or 1, c])
        error = john.population_error(means, sizes, sigma)
        (low, high), (near_low, near_high) = (error.ball(bits).ends() for bits in (12, 28))
        assert low <= near_high, (means, sizes)
        assert near_low <= high, (means, sizes)
        spread = float(near_low * (1 - near_low) / 10**5) ** 0.5
        worst = max(worst, abs(simulated(means, sizes, 10**5, rng) - near_low) / spread)
    print(f"{count} settings; the worst is {worst:.1f} standard errors from its simulation")


def main():
    if len(sys.argv) > 1:
        return sweep(int(sys.argv[1]))
    for p, sizes in TIMED:
        seconds = []
        for precision in {"places": 6}, {"digits": 20}:
            start = time.process_time()
            john.population_error(*model(p, sizes, [2], [1, 1.75])).decimal(**precision)
            seconds.append(f"{time.process_time() - start:.1f}")
        print(f"p = {p}, sizes {sizes}: {' s and '.join(seconds)} s", flush=True)


if __name__ == "__main__":
    main()
