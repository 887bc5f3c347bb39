"""The laws by name, with their parameters checked, and the functions that are their tails."""

from partition_ref.distributions.law import Law, degrees, parameter, positive
from partition_ref.distributions.limiting import Constant, InverseMeanSquare, NoDegrees
from partition_ref.distributions.named import Beta, ChiSquare, F, Gamma, MeanSquare
from partition_ref.distributions.normal_law import Normal
from partition_ref.distributions.student import Student
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Infinity
from partition_ref.exact.real import Operand, Real


def normal(mean: Operand = 0, sd: Operand = 1) -> Law:
    """The normal law with this `mean` and the standard deviation `sd`.

    >>> from partition_ref.distributions import normal
    >>> normal().logsf(10**6).decimal(places=6), normal(100, 15).ppf("1/2")
    (Decimal('-500000000014.734449'), Real(100))
    """
    return Normal(Real.of(mean, "mean"), positive(sd, "sd"))


def gamma(shape: Operand, scale: Operand = 1) -> Law:
    """The gamma law, whose mean is `shape` · `scale`. The shape 1 gives the exponential law.

    >>> from partition_ref.distributions import gamma
    >>> gamma(1, scale=4).logsf(10), gamma("1/2", 3).var()
    (Real(-5/2), Real(9/2))
    """
    return Gamma(parameter(shape, "shape", times=2), Real(0), positive(scale, "scale"))


def chi2(df: Operand, nc: Operand = 0) -> Law:
    """The χ² law. `nc` is the sum of the squared means, as in SciPy's `ncx2` and R's `ncp`.

    With df = 0, it has an atom at 0.

    >>> from partition_ref.distributions import chi2
    >>> chi2(1).sf("1e6").decimal(digits=10), chi2(0, nc=3).logcdf(0)
    (Decimal('4.581292293E-217151'), Real(-3/2))
    """
    count, shift = degrees_or_zero(df, "df"), parameter(nc, "nc", zero=True)
    if count:
        return ChiSquare(count, shift)
    return NoDegrees(shift) if shift else Constant(0)


def f(dfn: Operand, dfd: Operand, nc: Operand = 0, nc2: Operand = 0) -> Law:
    """The law of (χ²(dfn, nc)/dfn)/(χ²(dfd, nc2)/dfd). Infinite degrees make their part 1.

    >>> from partition_ref.distributions import f
    >>> f(5, 30, nc=28).cdf(18).decimal(digits=12), f(2, 4).sf(2)
    (Decimal('0.993005096050'), Real(1/4))
    """
    above, below = degrees(dfn, "dfn"), degrees(dfd, "dfd")
    first, second = parameter(nc, "nc", zero=True), parameter(nc2, "nc2", zero=True)
    if isinstance(above, Infinity):
        return Constant(1) if isinstance(below, Infinity) else InverseMeanSquare(below, second)
    return (
        MeanSquare(above, first) if isinstance(below, Infinity) else F(above, below, first, second)
    )


def beta(a: Operand, b: Operand, nc: Operand = 0, nc2: Operand = 0) -> Law:
    """The law of A/(A + B), for A = χ²(2a, nc) and B = χ²(2b, nc2).

    >>> from partition_ref.distributions import beta
    >>> beta(2, 3).cdf("1/2"), beta(2, 3).ppf("11/16")
    (Real(11/16), Real(1/2))
    """
    dfs = parameter(a, "a", times=2), parameter(b, "b", times=2)
    return Beta(*dfs, parameter(nc, "nc", zero=True), parameter(nc2, "nc2", zero=True))


def t(df: Operand, nc: Operand = 0) -> Law:
    """The law of (Z + nc)/√(χ²(df)/df). `nc` may have either sign, and `df` may be infinite.

    >>> from partition_ref.distributions import t
    >>> t(900, nc=22).cdf("-1.5").decimal(digits=10), t(1).cdf(1), t("inf", nc=2)
    (Decimal('2.902122012E-122'), Real(3/4), normal(mean=2, sd=1))
    """
    count, shift = degrees(df, "df"), parameter(nc, "nc", signed=True)
    return Normal(shift, Real(1)) if isinstance(count, Infinity) else Student(count, shift)


def marcum_q(m: Operand, a: Operand, b: Operand) -> Real:
    """Marcum's Qₘ(a, b), the chance that χ²(2m, a²) is above b². `1 - marcum_q(…)` loses nothing.

    `m` is the order, `a` the root of the noncentrality, and `b` the root of the threshold.

    >>> from partition_ref.distributions import marcum_q
    >>> marcum_q(1, 0, 2).decimal(digits=6)  # exp(−2)
    Decimal('0.135335')
    """
    df, shift = parameter(m, "m", times=2), parameter(a, "a", zero=True)
    threshold = Real.of(b, "b")
    if threshold.sign() < 0:
        raise InputError(f"b is {shown(b)}, but must not be negative", "out-of-range")
    return ChiSquare(df, shift**2).sf(threshold**2)


def gammainc(a: Operand, x: Operand) -> Real:
    """The regularised incomplete gamma function P(a, x), which is `gamma(a).cdf(x)`.

    >>> from partition_ref.distributions import gammainc
    >>> gammainc(1000, 1).decimal(digits=6)
    Decimal('9.15157E-2569')
    """
    return gamma(parameter(a, "a")).cdf(x)


def gammaincc(a: Operand, x: Operand) -> Real:
    """Its complement Q(a, x), which is `gamma(a).sf(x)`.

    >>> from partition_ref.distributions import gammaincc
    >>> gammaincc(1, 2).decimal(digits=6)  # exp(−2)
    Decimal('0.135335')
    """
    return gamma(parameter(a, "a")).sf(x)


def betainc(a: Operand, b: Operand, x: Operand) -> Real:
    """The regularised incomplete beta function Iₓ(a, b), which is `beta(a, b).cdf(x)`.

    >>> from partition_ref.distributions import betainc
    >>> betainc(2, 3, "1/2")
    Real(11/16)
    """
    return beta(a, b).cdf(x)


def betaincc(a: Operand, b: Operand, x: Operand) -> Real:
    """Its complement, which is `beta(a, b).sf(x)`.

    >>> from partition_ref.distributions import betaincc
    >>> betaincc(2, 3, "1/2")
    Real(5/16)
    """
    return beta(a, b).sf(x)


def degrees_or_zero(value: Operand, name: str) -> Real:
    """The degrees of freedom of a χ² law."""
    if (type(value) is int or type(value) is float) and value > 0:  # Most need one check alone.
        return parameter(value, name)
    return parameter(value, name, zero=True) and parameter(value, name)
