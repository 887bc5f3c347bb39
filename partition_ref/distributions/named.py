"""The χ², F and beta laws and Marcum's Q, each as the quadratic form that it is."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from partition_ref.distributions.form import Form, Term
from partition_ref.distributions.law import Law, finite, parameter
from partition_ref.distributions.quadratic_form import QuadraticForm, density, smaller_tail
from partition_ref.distributions.rational_values import rational_tail
from partition_ref.errors import InputError, shown
from partition_ref.exact.functions import exp
from partition_ref.exact.guesses import roughly
from partition_ref.exact.numbers import INF, Infinity, extended
from partition_ref.exact.real import Operand, Real

_ZERO, _ONE = Real(0), Real(1)


def chi2(df: Operand, nc: Operand = 0) -> Law:
    """The χ² law. `nc` is the sum of the squared means, as in SciPy's `ncx2` and R's `ncp`.

    >>> chi2(1).sf("1e6").decimal(digits=10)
    Decimal('4.581292293E-217151')
    """
    return ChiSquare(parameter(df, "df"), parameter(nc, "nc", zero=True))


def f(dfn: Operand, dfd: Operand, nc: Operand = 0, nc2: Operand = 0) -> Law:
    """The law of (χ²(dfn, nc)/dfn)/(χ²(dfd, nc2)/dfd). An infinite `dfd` makes the divisor 1.

    >>> f(5, 30, nc=28).cdf(18).decimal(digits=12), f(2, 4).sf(2)
    (Decimal('0.993005096050'), Real(1/4))
    """
    df, ncs = (
        parameter(dfn, "dfn"),
        (parameter(nc, "nc", zero=True), parameter(nc2, "nc2", zero=True)),
    )
    if not isinstance(dfd, Real) and extended(dfd, "dfd") == INF:
        return MeanSquare(df, ncs[0])
    return F(df, parameter(dfd, "dfd"), *ncs)


def beta(a: Operand, b: Operand, nc: Operand = 0, nc2: Operand = 0) -> Law:
    """The law of A/(A + B), for A = χ²(2a, nc) and B = χ²(2b, nc2).

    >>> beta(2, 3).cdf("1/2"), beta(2, 3).ppf("11/16")
    (Real(11/16), Real(1/2))
    """
    dfs = 2 * parameter(a, "a"), 2 * parameter(b, "b")
    return Beta(*dfs, parameter(nc, "nc", zero=True), parameter(nc2, "nc2", zero=True))


def marcum_q(m: Operand, a: Operand, b: Operand) -> Real:
    """Marcum's Qₘ(a, b), the chance that χ²(2m, a²) is above b². `1 - marcum_q(…)` loses nothing.

    >>> marcum_q(1, 0, 2).decimal(digits=6)  # exp(−2)
    Decimal('0.135335')
    """
    df, shift = 2 * parameter(m, "m"), parameter(a, "a", zero=True)
    threshold = Real.of(b, "b")
    if threshold.sign() < 0:
        raise InputError(f"b is {shown(b)}, but must not be negative", "out-of-range")
    return ChiSquare(df, shift**2).sf(threshold**2)


@dataclass(eq=False, repr=False)
class ChiSquare(QuadraticForm):
    """A form of one term, with weight 1."""

    df: Real
    nc: Real

    def __post_init__(self) -> None:
        self.form, self.support = Form((Term(_ONE, self.df, self.nc),), _ZERO), (0, INF)

    def __repr__(self) -> str:
        return f"chi2(df={self.df}, nc={self.nc})"


class MeanSquare(ChiSquare):
    """χ² over its degrees of freedom, which is F with an infinite denominator."""

    def __post_init__(self) -> None:
        self.form, self.support = Form((Term(1 / self.df, self.df, self.nc),), _ZERO), (0, INF)

    def __repr__(self) -> str:
        return f"f(dfn={self.df}, dfd=inf, nc={self.nc})"


@dataclass(frozen=True, eq=False, repr=False)
class _Ratio(Law):
    """A law that rises with the odds A/B, for A = χ²(dfn, nc) and B = χ²(dfd, nc2)."""

    dfn: Real
    dfd: Real
    nc: Real
    nc2: Real

    def smaller_tail(self, x: Real) -> tuple[int, Real]:
        return smaller_tail(self._form(self._odds(x)), _ZERO)

    def rational_sf(self, x: Real) -> Fraction | None:
        return rational_tail(self._form(self._odds(x)))

    @abstractmethod
    def _odds(self, x: Real) -> Real:
        """The value of A/B at which the law is at x."""

    def _form(self, odds: Real, more_df: int = 0) -> Form:
        """A − odds·B, which is positive just when A/B is above the odds."""
        terms = Term(_ONE, self.dfn, self.nc), Term(-odds, self.dfd + more_df, self.nc2)
        return Form(terms, _ZERO)

    def _odds_density(self, odds: Real) -> Real | Infinity:
        """The density of A/B. It is the mean of B times the density of A at odds·B."""
        if not odds:
            excess = (self.dfn - 2).sign()
            at_two = exp(-self.nc / 2) * (self.dfd + self.nc2) / 2
            return INF if excess < 0 else _ZERO if excess else at_two
        total = _ZERO
        for share, more_df in ((self.dfd, 2), (self.nc2, 4)):
            if share:
                total += share * finite(density(self._form(odds, more_df), _ZERO))
        return total

    def _odds_middle(self) -> tuple[Decimal, Decimal]:
        parts = [(roughly(k), roughly(nc)) for k, nc in ((self.dfn, self.nc), (self.dfd, self.nc2))]
        middle = sum(parts[0]) / Decimal(sum(parts[1]))
        return middle, middle * Decimal(
            sum(2 * (k + 2 * nc) / (k + nc) ** 2 for k, nc in parts)
        ).sqrt()

    def _rational_degree(self) -> Fraction | None:
        m, n = self.dfn.exact, self.dfd.exact
        if not (m and n) or None in (self.nc.exact, self.nc2.exact):
            return None
        has_closed_form = m % 2 == 0 or n % 2 == 0 or m % 2 == n % 2 == 1
        if (m == n and self.nc == self.nc2) or (has_closed_form and not (self.nc or self.nc2)):
            return (m + n) / 2 - 1 if m + n > 2 else Fraction(1)
        return None


class F(_Ratio):
    """The law of the odds times dfd/dfn."""

    support = (0, INF)

    def __repr__(self) -> str:
        return f"f(dfn={self.dfn}, dfd={self.dfd}, nc={self.nc}, nc2={self.nc2})"

    def _odds(self, x: Real) -> Real:
        return x * self.dfn / self.dfd

    def _density(self, x: Real) -> Real | Infinity:
        value = self._odds_density(self._odds(x))
        return value if isinstance(value, Infinity) else value * self.dfn / self.dfd

    def _middle(self) -> tuple[Decimal, Decimal]:
        middle, spread = self._odds_middle()
        scale = roughly(self.dfd / self.dfn)
        return middle * scale, spread * scale


class Beta(_Ratio):
    """The law of odds/(1 + odds)."""

    support = (0, 1)

    def __repr__(self) -> str:
        return f"beta(a={self.dfn / 2}, b={self.dfd / 2}, nc={self.nc}, nc2={self.nc2})"

    def _odds(self, x: Real) -> Real:
        return x / (1 - x)

    def _density(self, x: Real) -> Real | Infinity:
        if x == 1:
            return Beta(self.dfd, self.dfn, self.nc2, self.nc).pdf(0)
        value = self._odds_density(self._odds(x))
        return value if isinstance(value, Infinity) else value / (1 - x) ** 2

    def _middle(self) -> tuple[Decimal, Decimal]:
        return self._odds_middle()
