"""The limits of the χ² and F laws: no degrees of freedom, or infinitely many in the numerator.

The proofs are in proofs_notes/16-noncentral-laws.md.
"""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from partition_ref.distributions.law import EnclosedLaw, Law, finite
from partition_ref.distributions.moments import inverse_moment
from partition_ref.distributions.named import ChiSquare, MeanSquare
from partition_ref.exact.functions import log
from partition_ref.exact.guesses import roughly
from partition_ref.exact.numbers import INF, Infinity
from partition_ref.exact.real import Real

_ZERO, _TWO = Real(0), Real(2)


@dataclass(eq=False, repr=False)
class NoDegrees(EnclosedLaw):
    """χ²(0, nc), which is 0 with the chance exp(−nc/2). Its sf(x) is Pr(χ²(2, x) ≤ nc)."""

    nc: Real
    support = (0, INF)

    def __repr__(self) -> str:
        return f"chi2(df=0, nc={self.nc})"

    def mean(self) -> Real:
        return self.nc

    def var(self) -> Real:
        return 4 * self.nc

    def tail_at(self, x: Real, side: int) -> Real:
        return super().tail_at(x, side) if x else ChiSquare(_TWO, x).tail_at(self.nc, -side)

    def log_tail_at(self, x: Real, side: int) -> Real | Infinity:
        return super().log_tail_at(x, side) if x or side > 0 else -self.nc / 2

    def quantile_at(self, level: Real, side: int) -> Real:
        is_in_atom = side * (level - self.tail_at(_ZERO, side)).sign() >= 0
        return _ZERO if is_in_atom else super().quantile_at(level, side)

    def smaller_tail(self, x: Real) -> tuple[int, Real]:
        side, tail = ChiSquare(_TWO, x).smaller_tail(self.nc)
        return -side, tail

    def rational_sf(self, x: Real) -> None:
        return None

    def _density(self, x: Real) -> Real | Infinity:
        return self.nc / x * finite(ChiSquare(Real(4), self.nc).density_at(x)) if x else INF

    def _middle(self) -> tuple[Decimal, Decimal]:
        middle = roughly(self.nc) + 1
        return middle, 2 * middle.sqrt()


@dataclass(eq=False, repr=False)
class InverseMeanSquare(Law):
    """dfd/χ²(dfd, nc2), which is F with an infinite numerator."""

    dfd: Real
    nc2: Real
    support = (0, INF)

    def __repr__(self) -> str:
        return f"f(dfn=inf, dfd={self.dfd}, nc2={self.nc2})"

    @property
    def _inverse(self) -> MeanSquare:
        return MeanSquare(self.dfd, self.nc2)

    def mean(self) -> Real | Infinity:
        return inverse_moment(self.dfd, self.nc2, 1)

    def var(self) -> Real | Infinity:
        second = inverse_moment(self.dfd, self.nc2, 2)
        return second if isinstance(second, Infinity) else second - finite(self.mean()) ** 2

    def tail_at(self, x: Real, side: int) -> Real:
        return self._inverse.tail_at(1 / x, -side) if x > 0 else Real(int(side > 0))

    def log_tail_at(self, x: Real, side: int) -> Real | Infinity:
        return self._inverse.log_tail_at(1 / x, -side) if x > 0 else super().log_tail_at(x, side)

    def density_at(self, x: Real) -> Real:
        return finite(self._inverse.density_at(1 / x)) / x**2 if x > 0 else _ZERO

    def log_density_at(self, x: Real) -> Real | Infinity:
        return self._inverse.log_density_at(1 / x) - 2 * log(x) if x > 0 else -INF

    def quantile_at(self, level: Real, side: int) -> Real:
        return 1 / self._inverse.quantile_at(level, -side)


@dataclass(eq=False, repr=False)
class Constant(Law):
    """The law of one value: 0 for χ²(0, 0), and 1 for F with both degrees of freedom infinite."""

    value: int

    def __post_init__(self) -> None:
        self.support = self.value, self.value

    def __repr__(self) -> str:
        return "f(dfn=inf, dfd=inf)" if self.value else "chi2(df=0, nc=0)"

    def mean(self) -> Real:
        return Real(self.value)

    def var(self) -> Real:
        return _ZERO

    def tail_at(self, x: Real, side: int) -> Real:
        return Real(int((x < self.value) == (side > 0)))

    def density_at(self, x: Real) -> Real | Infinity:
        return INF if x == self.value else _ZERO

    def quantile_at(self, level: Real, side: int) -> Real:
        return Real(self.value)
