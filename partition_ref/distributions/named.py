"""The χ², gamma, F and beta laws, each as the quadratic form that it is."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import gcd
from typing import Any

from partition_ref.distributions.form import Form, Term
from partition_ref.distributions.law import extended_log, finite
from partition_ref.distributions.mixture import PoissonMixture, half_of
from partition_ref.distributions.moments import beta_moments, inverse_moment
from partition_ref.distributions.quadratic_form import QuadraticForm, density, smaller_tail
from partition_ref.distributions.rational_values import (
    rational_beta_slope,
    rational_tail,
    rational_upper_beta,
)
from partition_ref.distributions.series import SeriesLaw
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import exp, log
from partition_ref.exact.guesses import roughly
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.numbers import INF, Infinity
from partition_ref.exact.real import Real
from partition_ref.limits import MAX_EXACT_PROBABILITY_BITS

_ZERO, _ONE = Real(0), Real(1)


@dataclass(eq=False, repr=False)
class ChiSquare(SeriesLaw, QuadraticForm):
    """A form of one term, with weight 1."""

    df: Real
    nc: Real
    support = (0, INF)

    def __repr__(self) -> str:
        return f"chi2(df={self.df}, nc={self.nc})"

    @property
    def form(self) -> Form:  # type: ignore[override]
        return Form((Term(self._weight, self.df, self.nc),), _ZERO)

    @property
    def _weight(self) -> Real:
        return _ONE

    def rational_sf(self, x: Real) -> None:
        return None

    def _series(self, sign: int) -> PoissonMixture | None:
        a, mean = half_of(self.df), half_of(self.nc)
        return a and mean and PoissonMixture(a, None, mean)

    def _argument(self, numerator: Any, denominator: int) -> tuple[Any, Any]:
        return numerator, 2 * denominator

    def _size_at(self, y: Ball) -> Ball:
        return y * 2 * (self._weight.exact or 1)

    def _general_tail(self, x: Real) -> tuple[int, Real]:
        return smaller_tail(self.form, x)

    def _general_density(self, x: Real) -> Real | Infinity:
        return density(self.form, x)


class MeanSquare(ChiSquare):
    """χ² over its degrees of freedom, which is F with an infinite denominator."""

    def __repr__(self) -> str:
        return f"f(dfn={self.df}, dfd=inf, nc={self.nc})"

    def _argument(self, numerator: Any, denominator: int) -> tuple[Any, Any]:
        p, q = half_of(self.df) or (0, 1)
        return numerator * p, denominator * q

    @property
    def _weight(self) -> Real:
        return 1 / self.df


@dataclass(eq=False, repr=False)
class Gamma(ChiSquare):
    """χ² with twice the shape as its degrees of freedom, times half the scale."""

    scale: Real

    def __repr__(self) -> str:
        return f"gamma(shape={self.df / 2}, scale={self.scale})"

    def _series(self, sign: int) -> PoissonMixture | None:
        return super()._series(sign) if self.scale.exact else None

    def _argument(self, numerator: Any, denominator: int) -> tuple[Any, Any]:
        p, q = (self.scale.exact or 1).as_integer_ratio()
        return numerator * q, denominator * p

    @property
    def _weight(self) -> Real:
        return self.scale / 2


@dataclass(eq=False, repr=False)
class _Ratio(SeriesLaw):
    """A law that rises with the odds A/B, for A = χ²(dfn, nc) and B = χ²(dfd, nc2)."""

    dfn: Real
    dfd: Real
    nc: Real
    nc2: Real

    def __post_init__(self) -> None:
        a, b, mean = half_of(self.dfn), half_of(self.dfd), half_of(self.nc)
        self.mixture = PoissonMixture(a, b, mean) if a and b and mean and not self.nc2 else None

    def rational_sf(self, x: Real) -> Fraction | None:
        mixture = self.mixture
        if mixture is None or mixture.b is None:
            return rational_tail(self._form(self._odds(x)))
        if mixture.mean[0] or isinstance(y := self.argument(x), Real):
            return None
        return rational_upper_beta(mixture.a, mixture.b, y)

    def _series(self, sign: int) -> PoissonMixture | None:
        return self.mixture

    def _rational_slope(self, y: Ratio) -> Fraction | None:
        mixture = self.mixture
        if mixture is None or mixture.b is None or mixture.mean[0]:
            return None
        return rational_beta_slope(mixture.a, mixture.b, y)

    def _general_tail(self, x: Real) -> tuple[int, Real]:
        return smaller_tail(self._form(self._odds(x)), _ZERO)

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

    def _log_odds_density_at_0(self, rate: Real) -> Real:
        """For dfn = 2, the logarithm of that density times a rate, which can be rational."""
        return log(rate * (self.dfd + self.nc2) / 2) - self.nc / 2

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
        if m == n:
            return max(Fraction(1), m - 1) if self.nc == self.nc2 else None
        # A rational that is not 1 has no rational root of an order above its length.
        if self.nc or self.nc2 or max(m.denominator, n.denominator) > MAX_EXACT_PROBABILITY_BITS:
            return None
        has_closed_form = m % 2 == 0 or n % 2 == 0 or m % 2 == n % 2 == 1
        return (m + n) / 2 - 1 if has_closed_form else None


class F(_Ratio):
    """The law of the odds times dfd/dfn."""

    support = (0, INF)

    def __repr__(self) -> str:
        return f"f(dfn={self.dfn}, dfd={self.dfd}, nc={self.nc}, nc2={self.nc2})"

    def mean(self) -> Real | Infinity:
        return (self.dfn + self.nc) / self.dfn * inverse_moment(self.dfd, self.nc2, 1)

    def var(self) -> Real | Infinity:
        square = ((self.dfn + self.nc) ** 2 + 2 * (self.dfn + 2 * self.nc)) / self.dfn**2
        second = inverse_moment(self.dfd, self.nc2, 2)
        return (
            second if isinstance(second, Infinity) else square * second - finite(self.mean()) ** 2
        )

    def log_density_at(self, x: Real) -> Real | Infinity:
        if self.dfn.exact == 2 and not x:
            return self._log_odds_density_at_0(2 / self.dfd)
        return extended_log(self.density_at(x))

    def _odds(self, x: Real) -> Real:
        return x * self.dfn / self.dfd

    def _argument(self, numerator: Any, denominator: int) -> tuple[Any, Any]:
        assert self.mixture
        assert self.mixture.b
        (p, q), (r, s) = self.mixture.a, self.mixture.b
        if not isinstance(numerator, int):
            return numerator * Fraction(p * s, q * r), denominator
        numerator, denominator = numerator * p * s, denominator * q * r
        shared = gcd(numerator, denominator)  # Shorter numbers make each term of a series quicker.
        return numerator // shared, denominator // shared

    def _size_at(self, y: Ball) -> Ball:
        numerator, denominator = self._argument(1, 1)
        return y * int(denominator) / int(numerator)

    def _general_density(self, x: Real) -> Real | Infinity:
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

    def mean(self) -> Real:
        return self._moments()[0]

    def var(self) -> Real:
        first, second = self._moments()
        return second - first**2

    def log_density_at(self, x: Real) -> Real | Infinity:
        if x.exact == 1:
            return self._reflected().log_density_at(_ZERO)
        if self.dfn.exact == 2 and not x:
            return self._log_odds_density_at_0(_ONE)
        return extended_log(self.density_at(x))

    def _moments(self) -> tuple[Real, Real]:
        return beta_moments(self.dfn / 2, self.dfd / 2, self.nc / 2, self.nc2 / 2)

    def _reflected(self) -> Beta:
        """The law of 1 − X."""
        return Beta(self.dfd, self.dfn, self.nc2, self.nc)

    def _odds(self, x: Real) -> Real:
        return x / (1 - x)

    def _argument(self, numerator: Any, denominator: int) -> tuple[Any, Any]:
        return numerator, denominator - numerator

    def _log_rate(self, numerator: int, denominator: int) -> Ratio:
        return denominator * denominator, numerator * (denominator - numerator)

    def _size_at(self, y: Ball) -> Ball:
        return y / (y + 1)

    def _general_density(self, x: Real) -> Real | Infinity:
        if x == 1:
            return self._reflected().density_at(_ZERO)
        value = self._odds_density(self._odds(x))
        return value if isinstance(value, Infinity) else value / (1 - x) ** 2

    def _middle(self) -> tuple[Decimal, Decimal]:
        return self._odds_middle()
