"""The normal law, which is also Student's t with infinite degrees of freedom."""

from __future__ import annotations

from dataclasses import dataclass

from partition_ref.distributions.law import Law
from partition_ref.distributions.named import ChiSquare
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import log, normal_cdf, normal_density, pi
from partition_ref.exact.numbers import INF
from partition_ref.exact.real import Real

_ZERO, _ONE = Real(0), Real(1)


@dataclass(eq=False, repr=False)
class Normal(Law):
    """The mean is named `nc`, since with sd = 1 it is the noncentrality of a t law."""

    nc: Real
    sd: Real
    support = (-INF, INF)

    def __repr__(self) -> str:
        return f"normal(mean={self.nc}, sd={self.sd})"

    @property
    def square(self) -> ChiSquare:
        """The law of (X/sd)²."""
        return ChiSquare(_ONE, (self.nc / self.sd) ** 2)

    def mean(self) -> Real:
        return self.nc

    def var(self) -> Real:
        return self.sd**2

    def tail_at(self, x: Real, side: int) -> Real:
        return normal_cdf((self.nc - x if side > 0 else x - self.nc) / self.sd)

    def density_at(self, x: Real) -> Real:
        return normal_density((x - self.nc) / self.sd) / self.sd

    def log_density_at(self, x: Real) -> Real:
        return -(((x - self.nc) / self.sd) ** 2 + log(2 * pi() * self.sd**2)) / 2

    def quantile_at(self, level: Real, side: int) -> Real:
        """The two tails of Z make the upper tail of Z², which is χ² with one degree."""
        sign = (1 - 2 * level).sign()
        if not sign:
            return self.nc
        both = 2 * (level if sign > 0 else 1 - level)
        square = ChiSquare(_ONE, _ZERO).quantile_at(both, 1)
        return self.nc + side * sign * self.sd * Real.image_under(Ball.sqrt, square)
