"""Functions of numbers at small and large parameters: seconds of CPU at 17, 100 and 1,000 digits.

A row stops at the first precision that takes over a second.

    python benchmarks/functions_speed.py
"""

import time

from partition_ref import distributions, john, lda, reals
from partition_ref.teaching import pictures

NAMES = {**vars(distributions), "john": john, "lda": lda, "reals": reals, "pictures": pictures}
VALUES = """\
reals.normal_cdf(-40.5)
chi2(3).sf(7.1)
chi2(5).sf("1e9")
chi2(10**12).sf(10**12 + 3 * 10**6)
chi2(4, 1e6).sf(1004000)
chi2(7).isf("1e-1000")
chi2(3, reals.pi()).sf(2)
f(3, 10**6).sf(2.5)
f(3, 20, 1e5).cdf(3e4)
f(3, 20, 12, 7).sf(3.1)
beta(3000.5, 0.7).cdf(0.999)
beta(2.5, 7.1, 30).ppf(0.001)
t(23.6, 1.7).pdf(-2.9)
t(900, 22).cdf(-1.5)
t(17, -1.3).isf(0.025)
marcum_q(8, 300, 310)
power(t(30, 2.5))
noncentrality(f(3, 20), 0.8)
QuadraticForm([5, 1, 0.01]).sf(30)
QuadraticForm([1, -1]).pdf("1e-300")
QuadraticForm([1 / k for k in range(1, 10001)]).isf(0.01)
john.error_probability(p=3, n=10, distance=26)
john.error_probability(p=10**6, n=10, distance=100)
lda.error_probability(p=20, n=15, distance=2)
lda.error_probability(p=5, n1=10, n2=30, distance=2, covariance="known")"""
SEARCHES = """\
lda.best_features([0.5] * 300, n1=20, n2=400)
lda.least_size(p=2000, distance=3, target="0.2", covariance="pseudo-inverse")
pictures.law(QuadraticForm([1 / k for k in range(1, 101)]))"""


def seconds(call):
    start = time.process_time()
    eval(call, NAMES)
    return time.process_time() - start


def main():
    for call in VALUES.splitlines():
        times = []
        for digits in 17, 100, 1000:
            if max(times, default=0) < 1:
                times.append(seconds(f"{call}.decimal({digits})"))
        print(f"{call:78}", *(f"{x:8.4f}" for x in times), flush=True)
    for call in SEARCHES.splitlines():
        print(f"{call:78} {seconds(call):8.4f}", flush=True)


if __name__ == "__main__":
    main()
