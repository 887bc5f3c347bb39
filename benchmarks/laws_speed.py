"""The named laws beside what a user would call in their place, in CPU time.

Every call has fresh random parameters, and our time includes building the law and rounding. Each
side's constants are cached by precision, and are warmed up on other parameters first.

    pip install statsmodels
    python benchmarks/laws_speed.py [central] [noncentral] [inverse] [planning]
"""

import math
import random
import statistics
import sys
import time

import flint
import mpmath
from flint import arb
from mpmath import mpf

from partition_ref import distributions, reals, tables
from partition_ref.distributions.planning import _remembered_quantile

DIGITS = (17, 40, 100)
CASES = 900
draw = random.Random(25)


def size(low, high):
    return math.exp(draw.uniform(math.log(low), math.log(high)))


def degrees():
    """Half are whole numbers, as in a test."""
    df = size(1, 200)
    return round(df) if draw.random() < 0.5 else df


def chi2_point(df, nc=0):
    """From the middle out to tails of about 1e-6."""
    spread = math.sqrt(2 * (df + 2 * nc)) / (df + nc)
    z = draw.uniform(-4, 4)
    return (df + nc) * (1 + abs(z) * spread / 2) ** math.copysign(2, z)


def case(law, is_central):
    """A law's parameters, and a point."""
    m, n, nc = degrees(), degrees(), 0 if is_central else size(0.5, 500)
    more = () if is_central else (nc,)
    if law == "chi2":
        return (m, *more), chi2_point(m, nc)
    if law == "t":
        return (n, *map(math.sqrt, more)), (math.sqrt(nc) + draw.uniform(-4, 4)) * (1 + 1 / n)
    odds = chi2_point(m, nc) / n
    if law == "f":
        return (m, n, *more), odds * n / m
    return (m / 2, n / 2, *more), odds / (1 + odds)


def seconds(*runs):
    """For each function with its cases, the time of each case after a warm-up on the first third.

    The functions take turns, 20 cases at a time, so that a change in the machine's load hits all.
    """
    times = [[] for _ in runs]
    for first in range(0, len(runs[0][1]), 20):
        for (function, cases), own in zip(runs, times, strict=True):
            for arguments in cases[first : first + 20]:
                start = time.thread_time()
                function(*arguments)
                own.append(time.thread_time() - start)
    return [own[len(own) // 3 :] for own in times]


def ratio(ours, theirs):
    """The geometric mean of the ratios, case by case."""
    return statistics.geometric_mean(x / y for x, y in zip(ours, theirs, strict=True))


def value(law, function, digits):
    make = getattr(distributions, law)
    return lambda parameters, x: getattr(make(*parameters), function)(x).decimal(digits)


def beta_arguments(law, parameters, x, number):
    """The a, b and y for which the lower tail is I_y(a, b), or for t, twice the smaller tail."""
    first, *rest = map(number, parameters)
    if law == "t":
        return first / 2, number(0.5), first / (first + number(x) ** 2)
    if law == "f":
        return first / 2, rest[0] / 2, first * x / (first * x + rest[0])
    return first, rest[0], number(x)


def central_peers(law):
    """mpmath's function and Arb's."""
    if law == "chi2":
        return (
            lambda p, x: mpmath.gammainc(mpf(p[0]) / 2, 0, mpf(x) / 2, regularized=True),
            lambda p, x: (arb(x) / 2).gamma_lower(arb(p[0]) / 2, regularized=1),
        )

    if law == "chi2 sf":
        return (
            lambda p, x: mpmath.gammainc(mpf(p[0]) / 2, mpf(x) / 2, regularized=True),
            lambda p, x: (arb(x) / 2).gamma_upper(arb(p[0]) / 2, regularized=1),
        )

    def by_mpmath(p, x):
        a, b, y = beta_arguments(law, p, x, mpf)
        return mpmath.betainc(a, b, 0, y, regularized=True)

    def by_arb(p, x):
        a, b, y = beta_arguments(law, p, x, arb)
        return y.beta_lower(a, b, regularized=1)

    return by_mpmath, by_arb


def central():
    print("central tails: µs; over mpmath; over Arb")
    for law in "chi2", "chi2 sf", "beta", "f", "t", "normal":
        cells = []
        for digits in DIGITS:
            mpmath.mp.dps = flint.ctx.dps = digits
            if law == "normal":
                cases = [(draw.uniform(-6, 6),) for _ in range(CASES)]
                functions = (
                    lambda x, digits=digits: reals.normal_cdf(x).decimal(digits),
                    mpmath.ncdf,
                    lambda x: (-arb(x) / arb(2).sqrt()).erfc() / 2,
                )
            else:
                name, function, *_ = *law.split(), "cdf"
                cases = [case(name, True) for _ in range(CASES)]
                functions = value(name, function, digits), *central_peers(law)
            ours, *peers = seconds(*((function, cases) for function in functions))
            first, second = (ratio(ours, theirs) for theirs in peers)
            cells.append(f"{statistics.median(ours) * 1e6:6.0f} {first:5.2f} {second:5.1f}")
        print(f"  {law:7}", *cells, sep="  |")


def poisson_mixture(mean, start, a, b, x, is_density):
    """Σ pⱼ I_x(a + j, b) over j = start, start + 1, ..., or with P(a + j, x) if b is None.

    This is the usual recurrence (Benton and Krishnamoorthy, 2003): one incomplete function at the
    mode, and then steps up and down until the terms are negligible.
    """
    mode = start + int(mean)
    weight = mpmath.exp(mode * mpmath.log(mean) - mean - mpmath.loggamma(mode + 1))
    top = a + mode
    step = top * mpmath.log(x) - mpmath.loggamma(top + 1)
    if b is None:
        step = mpmath.exp(step - x)
        tail = 0 if is_density else mpmath.gammainc(top, 0, x, regularized=True)
    else:
        step += b * mpmath.log1p(-x) + mpmath.loggamma(top + b) - mpmath.loggamma(b)
        step = mpmath.exp(step)
        tail = 0 if is_density else mpmath.betainc(top, b, 0, x, regularized=True)
    total = weight * (step * top if is_density else tail)
    for way in 1, -1:
        j, p, d, i = mode, weight, step, tail
        while j + way >= 0:
            if way > 0:
                i, d = i - d, d * (x if b is None else x * (a + b + j)) / (a + j + 1)
                j += 1
                p = p * mean / j
            else:
                d, p = d * (a + j) / (x if b is None else x * (a + b + j - 1)), p * j / mean
                j, i = j - 1, i + d
            term = p * (d * (a + j) if is_density else i)
            total += term
            if term < total * mpmath.eps:
                break
    return total / (x if b is None else x * (1 - x)) if is_density else total


def recurrence(law, is_density):
    def peer(parameters, x):
        nc = mpf(parameters[-1])
        if law == "chi2":
            a = mpf(parameters[0]) / 2
            return poisson_mixture(nc / 2, 0, a, None, mpf(x) / 2, is_density) / (1 + is_density)
        a, b, y = beta_arguments(law, parameters, x, mpf)
        if law != "t":
            return poisson_mixture(nc / 2, 0, a, b, y, is_density)
        even, odd = (poisson_mixture(nc**2 / 2, j, b, a, 1 - y, is_density) for j in (0, 0.5))
        return mpmath.ncdf(-nc) * (not is_density) + (odd + mpmath.sign(x) * even) / 2

    return peer


def noncentral():
    print("noncentral laws: µs; over the Poisson recurrence in mpmath")
    for function in "cdf", "pdf":
        for law in "chi2", "beta", "f", "t":
            cells = []
            for digits in DIGITS:
                mpmath.mp.dps = digits
                cases = [case(law, False) for _ in range(CASES // 3)]
                peer = recurrence(law, function == "pdf")
                ours, theirs = seconds((value(law, function, digits), cases), (peer, cases))
                cells.append(f"{statistics.median(ours) * 1e6:6.0f} {ratio(ours, theirs):5.2f}")
            print(f"  {law:4} {function}", *cells, sep="  |")
    for law in "chi2", "beta", "t":  # The peer must compute the same thing.
        parameters, x = case(law, False)
        ours = mpf(str(value(law, "cdf", 40)(parameters, x)))
        assert abs(recurrence(law, False)(parameters, x) - ours) < 1e-35


def inverse():
    print("quantiles and noncentralities, in values at the answer")
    for is_central in True, False:
        for law in "chi2", "beta", "f", "t":
            cells = []
            for digits in DIGITS:
                cases = [(case(law, is_central)[0], size(1e-6, 0.5)) for _ in range(CASES // 5)]
                function = draw.choice(["ppf", "isf"])
                points = [(p, float(value(law, function, 17)(p, q))) for p, q in cases]
                tail = value(law, "cdf" if function == "ppf" else "sf", digits)
                times = seconds((value(law, function, digits), cases), (tail, points))
                cells.append(f"{ratio(*times):5.1f}")
            print(f"  {'central' if is_central else 'noncentral':10} {law:4}", *cells, sep="  |")
    for law in "chi2", "f", "t":
        cells, make = [], getattr(distributions, law)
        for digits in DIGITS:

            def solved(parameters, power, alpha, digits=digits, make=make):
                return distributions.noncentrality(make(*parameters), power, alpha).decimal(digits)

            tests = (case(law, True)[0] for _ in range(CASES // 5))
            cases = [(p, draw.uniform(0.5, 0.99), size(0.001, 0.1)) for p in tests]
            points = [
                ((*p, float(solved(p, power, alpha))), float(make(*p).isf(alpha)))
                for p, power, alpha in cases
            ]
            _remembered_quantile.cache_clear()  # Finding the points has filled it.
            times = seconds((solved, cases), (value(law, "sf", digits), points))
            cells.append(f"{ratio(*times):5.1f}")
        print(f"  noncentrality   {law:4}", *cells, sep="  |")


def planning():
    for places, alpha in (4, 0.05), (40, 0.01):
        grid = {"alpha": alpha, "dfn": "1:5", "dfd": "6:60:6", "phi": "1:3:0.1"}
        table = tables.Table(family="f", **grid, places=places)
        start = time.thread_time()
        rows = list(tables.rows(table))
        cell = (time.thread_time() - start) / len(rows)
        points = [
            ((m, n, row["phi"] ** 2 * (m + 1)), float(distributions.f(m, n).isf(alpha)))
            for row in draw.sample(rows, CASES)
            for m, n in [(row["dfn"], row["dfd"])]
        ]
        tail = statistics.mean(*seconds((value("f", "sf", places), points)))
        print(f"a power table's cell, {places} places: {cell:.5f} s, {cell / tail:.1f} values")

    from statsmodels.stats.power import TTestIndPower

    cases = [(size(0.1, 1.5), draw.uniform(0.6, 0.95), size(0.005, 0.1)) for _ in range(60)]
    ours, theirs = seconds(
        (distributions.t_sample_size, cases),
        (lambda d, power, alpha: TTestIndPower().solve_power(d, None, alpha, power), cases),
    )
    median = statistics.median(ours)
    print(f"t_sample_size: {median:.4f} s, {ratio(ours, theirs):.1f} of statsmodels")


if __name__ == "__main__":
    for part in central, noncentral, inverse, planning:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
