"""A named law by way of a Poisson mixture, where its parameters are rational and moderate."""

from __future__ import annotations

import math
from abc import abstractmethod
from fractions import Fraction
from functools import partial
from typing import Any, Protocol

from partition_ref.distributions.estimates import normal_deviate, refined
from partition_ref.distributions.inversion import inverted
from partition_ref.distributions.law import EnclosedLaw
from partition_ref.distributions.mixture import Argument, PoissonMixture, rough_ratio
from partition_ref.exact.ball import Ball
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.newton import NewtonRoot, Tangent
from partition_ref.exact.numbers import Infinity
from partition_ref.exact.real import ANY_CHANCE, Real


class Series(Protocol):
    """The methods of `PoissonMixture`, which Student's law has too."""

    def side(self, y: Ratio) -> int: ...
    def tail(self, y: Argument, side: int, bits: int) -> Ball | None: ...
    def slope(self, y: Ratio, bits: int) -> Ball | None: ...
    def tangent(self, y: Ratio, side: int, bits: int, slope_bits: int) -> Tangent | None: ...
    def estimate(self, side: int, y: float) -> float: ...
    def guess(self, deviate: float) -> float: ...
    def central_shapes(self) -> tuple[Ratio, Ratio | None] | None: ...


class SeriesLaw(EnclosedLaw):
    """A law that tries its series first, and otherwise falls back on a general method.

    The series' argument y rises with |x|.
    """

    @abstractmethod
    def _series(self, sign: int) -> Series | None:
        """The series for the x of this sign, if the parameters are rational."""

    @abstractmethod
    def _argument(self, numerator: Any, denominator: int) -> tuple[Any, Any]:
        """y at x, each as a numerator and a denominator. The first may be a `Real`."""

    @abstractmethod
    def _size_at(self, y: Ball) -> Ball:
        """|x| at y, for a law that has a series."""

    @abstractmethod
    def _general_tail(self, x: Real) -> tuple[int, Real]: ...

    @abstractmethod
    def _general_density(self, x: Real) -> Real | Infinity: ...

    def _log_rate(self, numerator: int, denominator: int) -> Ratio:
        """The derivative of log y with respect to |x|."""
        return denominator, abs(numerator)

    def _rational_slope(self, y: Ratio) -> Fraction | None:
        """The value of `Series.slope`, if it is seen to be rational."""
        return None

    def smaller_tail(self, x: Real) -> tuple[int, Real]:
        sign = x.sign()
        if (
            sign
            and (series := self._series(sign))
            and (rough := rough_ratio(y := self.argument(x)))
        ):
            side = series.side(rough)
            enclose = partial(self._enclose_tail, series, x, y, sign, side)
            return sign * side, Real.enclosed_by(enclose, between=ANY_CHANCE, is_costly=True)
        return self._general_tail(x)

    def estimated_tail(self, x: Real, side: int) -> float:
        if not ((sign := x.sign()) and (series := self._series(sign))):
            return math.nan
        numerator, denominator = self._argument(x.estimate(), 1)
        return series.estimate(sign * side, numerator / denominator)

    def slope_in_nc(self, x: Real, bits: int) -> Ball | None:
        """The derivative of `sf` at x > 0 with respect to nc, if the law is one Poisson mixture."""
        if not isinstance(series := self._series(1), PoissonMixture):
            return None
        slope = series.slope_in_mean(self.argument(x), bits)
        return slope and slope.scaled(-1)

    def argument(self, x: Real) -> Argument:
        """y at x, for a law that has a series."""
        if x.exact is not None:
            return self._argument(*x.exact.as_integer_ratio())
        numerator, denominator = self._argument(x, 1)
        y: Real = numerator / denominator
        return y if y.exact is None else y.exact.as_integer_ratio()

    def _enclose_tail(
        self, series: Series, x: Real, y: Argument, sign: int, side: int, bits: int
    ) -> Ball:
        if ball := series.tail(y, side, bits):
            return ball
        found, tail = self._general_tail(x)
        return (tail if found == sign * side else 1 - tail).ball(bits)

    def _density(self, x: Real) -> Real | Infinity:
        if not (x.exact and (series := self._series(x.sign()))):
            return self._general_density(x)
        ratio = x.exact.as_integer_ratio()
        if not (y := self._argument(*ratio))[1]:  # The odds are infinite at the end of a beta law.
            return self._general_density(x)
        rate = self._log_rate(*ratio)
        if (slope := self._rational_slope(y)) is not None:
            return Real(slope * Fraction(*rate))
        return Real.enclosed_by(partial(self._enclose_density, series, x, y, rate), is_costly=True)

    def _enclose_density(self, series: Series, x: Real, y: Ratio, rate: Ratio, bits: int) -> Ball:
        if slope := series.slope(y, bits):
            return slope * rate[0] / rate[1]
        general = self._general_density(x)
        assert isinstance(general, Real)
        return general.ball(bits)

    def _root(self, level: Real, side: int, sign: int) -> Real:
        if not (series := self._series(sign)):
            return super()._root(level, side, sign)
        guess = series.guess(sign * side * normal_deviate(level))
        guess = refined(partial(series.estimate, sign * side), level, guess)
        tangent = partial(_tangent, series, sign * side)
        fallback = partial(EnclosedLaw._root, self, level, side, sign)
        invert = (shapes := series.central_shapes()) and partial(inverted, *shapes)
        root = NewtonRoot(tangent, level, guess, fallback, partial(self._point_at, sign), invert)
        return Real.enclosed_by(root, is_costly=True)

    def _point_at(self, sign: int, y: Ball) -> Ball:
        return self._size_at(y) * sign


def _tangent(series: Series, side: int, y: Ratio, bits: int, slope_bits: int) -> Tangent | None:
    return series.tangent(y, side, bits, slope_bits)
