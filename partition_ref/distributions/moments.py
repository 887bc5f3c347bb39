"""The moments of the noncentral beta and F laws, which are means over a Poisson count.

The proofs are in proofs_notes/16-noncentral-laws.md.
"""

from partition_ref.exact.ball import Ball
from partition_ref.exact.numbers import INF, Infinity
from partition_ref.exact.real import Real


def reciprocal_mean(c: Real, mean: Real) -> Real:
    """The mean of 1/(c + N), for c > 0 and a Poisson count N with this mean."""
    return Real.enclosed_by(_enclose, c, mean) if mean else 1 / c


def _enclose(bits: int, c: Ball, mean: Ball) -> Ball:
    """By a continued fraction, whose depth doubles until it is narrow or rounding prevails."""
    depth = 4
    while (value := continued_fraction(c, mean, depth)).radius > 8 * depth and depth < 8 * bits:
        depth *= 2
    return value


def continued_fraction(c: Ball, mean: Ball, depth: int) -> Ball:
    """1/t₁, where tₖ = c + mean/(1 + k/tₖ₊₁) rises with tₖ₊₁, and lies between c and c + mean."""
    low, high = c, c + mean
    for k in range(depth, 0, -1):
        low, high = (c + mean / (k / t + 1) for t in (low, high))
    least = 1 / high
    return least.widened(1 / low - least)


def inverse_moment(df: Real, nc: Real, power: int) -> Real | Infinity:
    """The mean of df/χ²(df, nc), or with the power 2 that of its square."""
    b, mean = df / 2, nc / 2
    if b <= power:
        return INF
    first = reciprocal_mean(b - 1, mean)
    return b * first if power == 1 else b**2 * (reciprocal_mean(b - 2, mean) - first)


def beta_moments(a: Real, b: Real, first: Real, second: Real) -> tuple[Real, Real]:
    """The means of X and X², where X is beta with the shapes a + J and b + K.

    J and K are Poisson counts with the means `first` and `second`.
    """
    c, total = a + b, first + second
    share = first / total if total else total

    def rising(n: Real) -> Real:
        """The mean of (a + J)(a + J + 1), given that J + K is n."""
        return a * (a + 1) + 2 * (a + 1) * share * n + share**2 * n * (n - 1)

    here, beyond = reciprocal_mean(c, total), reciprocal_mean(c + 1, total)
    square = share**2 + rising(-c) * here - rising(-c - 1) * beyond
    return share + (a - share * c) * here, square
