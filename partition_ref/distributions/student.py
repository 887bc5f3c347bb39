"""Student's t, by its series, or from the F law of its square and its opposite tail."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from partition_ref.distributions.law import finite, simplest_in
from partition_ref.distributions.mixture import half_of
from partition_ref.distributions.named import F
from partition_ref.distributions.opposite_tail import OppositeTail
from partition_ref.distributions.rational_values import rational_beta_slope, rational_upper_beta
from partition_ref.distributions.series import SeriesLaw
from partition_ref.distributions.student_series import StudentSeries
from partition_ref.errors import InputError
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import (
    exp,
    gamma_ratio,
    log_gamma,
    normal_cdf,
    normal_density,
    sqrt,
)
from partition_ref.exact.guesses import roughly
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.numbers import INF, Infinity
from partition_ref.exact.real import Real
from partition_ref.exact.rebuilding import pickled_as_call


@dataclass(eq=False, repr=False)
class Student(SeriesLaw):
    """The general method uses that the tails beyond x and −x add up to that of T² beyond x²."""

    df: Real
    nc: Real
    support = (-INF, INF)

    def __repr__(self) -> str:
        return f"t(df={self.df}, nc={self.nc})"

    @property
    def square(self) -> F:
        """The law of T²."""
        return F(Real(1), self.df, self.nc**2, Real(0))

    def mean(self) -> Real:
        if self.df <= 1:
            raise InputError(f"{self} has no mean and no variance, as df ≤ 1", "out-of-range")
        return self.nc * sqrt(self.df / 2) / _gamma_step((self.df - 1) / 2)

    def var(self) -> Real | Infinity:
        mean = self.mean()
        return INF if self.df <= 2 else (1 + self.nc**2) * self.df / (self.df - 2) - mean**2

    def _series(self, sign: int) -> StudentSeries | None:
        b, agreement = half_of(self.df), sign * self.nc.sign()
        mean = half_of(self.nc**2) if agreement else (0, 1)
        return b and mean and StudentSeries(b, mean, agreement)

    def _argument(self, numerator: Any, denominator: int) -> tuple[Any, Any]:
        p, q = (self.df.exact or 0).as_integer_ratio()
        return numerator**2 * q, denominator**2 * p

    def _log_rate(self, numerator: int, denominator: int) -> Ratio:
        return 2 * denominator, abs(numerator)

    def _size_at(self, y: Ball) -> Ball:
        return (y * self.df.ball(y.bits)).sqrt()

    def _rational_slope(self, y: Ratio) -> Fraction | None:
        b = None if self.nc else half_of(self.df)
        both = b and rational_beta_slope((1, 2), b, y)
        return both and both / 2

    def _general_tail(self, x: Real) -> tuple[int, Real]:
        outward, shift = x.sign(), abs(self.nc)
        if not outward:
            return -self.nc.sign() or 1, normal_cdf(-shift)
        if not shift:
            return outward, self.square.enclosed_tail(x**2, 1) / 2
        opposite = Real.enclosed_by(
            OppositeTail(self.df, shift, abs(x), False).enclose, is_costly=True
        )
        if outward != self.nc.sign():
            return outward, opposite.strictly_between(Fraction(0), Fraction(1, 2))
        side, tail = self.square.smaller_tail(x**2)
        value = _with_small_part(tail, -side * opposite, normal_cdf(-shift))
        return side * outward, value.strictly_between(Fraction(0), Fraction(1))

    def rational_sf(self, x: Real) -> Fraction | None:
        if self.nc:
            return None
        if not x:
            return Fraction(1, 2)
        if not (b := half_of(self.df)) or isinstance(y := self.argument(x), Real):
            return None
        both = rational_upper_beta((1, 2), b, y)
        return both and (both / 2 if x > 0 else 1 - both / 2)

    def _general_density(self, x: Real) -> Real:
        if not x:
            return normal_density(self.nc) * sqrt(2 / self.df) * _gamma_step(self.df / 2)
        both = 2 * abs(x) * finite(self.square.pdf(x**2))
        if not self.nc:
            return both / 2
        opposite = Real.enclosed_by(
            OppositeTail(self.df, abs(self.nc), abs(x), True).enclose, is_costly=True
        )
        if x.sign() != self.nc.sign():
            return opposite
        return _with_small_part(both, -opposite, normal_density(self.nc))

    def _simplest_point(self, ball: Ball) -> Real | None:
        """The tails depend on x², so it is the square that may be rational."""
        square = simplest_in(ball * ball)
        return None if square is None else ball.sign * sqrt(square)

    def _middle(self) -> tuple[Decimal, Decimal]:
        df, nc = roughly(self.df), roughly(self.nc)
        return nc, (1 + (1 + nc * nc) / (2 * df)).sqrt()

    def _rational_degree(self) -> Fraction | None:
        df = self.df.exact
        return df if df and df.denominator == 1 and not self.nc else None


@pickled_as_call
def _with_small_part(main: Real, part: Real, bound: Real) -> Real:
    """main + part, where |part| ≤ bound. The part is worked out only as far as it matters."""

    def enclose(bits: int, value: Ball) -> Ball:
        limit = bound.tight_ball(8)
        useful = bits + 2 - max(0, value.magnitude - limit.magnitude)
        return value + part.ball(max(useful, 16)) if useful > 0 else value.widened(limit)

    return Real.enclosed_by(enclose, main)


def _gamma_step(a: Real) -> Real:
    """Γ(a + ½)/Γ(a)."""
    if a.exact and a.exact.denominator <= 2:
        return gamma_ratio(a.exact + Fraction(1, 2), a.exact)
    return exp(log_gamma(a + Fraction(1, 2)) - log_gamma(a))
