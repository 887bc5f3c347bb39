"""Independent normal coordinates."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from math import prod

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.functions import normal_cdf, sqrt
from partition_ref.exact.infinity import End, Infinity
from partition_ref.exact.normal_draws import normal_draw
from partition_ref.exact.numbers import Number, Point, point
from partition_ref.exact.real import Real
from partition_ref.exact.text import number_text, point_text
from partition_ref.measures.measure import Measure


class Normal(Measure):
    """Independent normal coordinates with these means and variances, which are 1 unless given.

    >>> Normal([0, 0], variances=[1, 4]).marginal(1, 2).decimal(places=6)
    Decimal('0.841345')
    """

    def __init__(self, means: Iterable[Number], variances: Iterable[Number] | None = None) -> None:
        self.means = point(means, "means")
        self.dimension = len(self.means)
        ones = [1] * len(self.space.axes)
        self.variances = point(ones if variances is None else variances, "variances", len(ones))
        if min(self.variances) <= 0:
            raise InputError(
                f"the variances are {point_text(self.variances)}, but must be positive",
                "out-of-range",
            )

    @property
    def is_rational(self) -> bool:
        return False

    def basic_mass(self, piece: BasicBox) -> Real:
        return prod(map(self._side_mass, piece.axes, piece.a, piece.b), start=Real(1))

    def draw(self, draws: Draws) -> Point:
        scales = zip(self.means, self._deviations, strict=True)
        return tuple(mean + deviation * normal_draw(draws) for mean, deviation in scales)

    def _side_mass(self, axis: int, a: End, b: End) -> Real:
        if a == b:
            return Real(0)
        # Use the nearer tail, so that a box far out is no difference of two numbers near 1.
        sign = -1 if a > self.means[axis] else 1

        def tail(end: End) -> Real:
            if isinstance(end, Infinity):
                return Real(end.sign == sign)
            return normal_cdf(sign * (end - self.means[axis]) / sqrt(self.variances[axis]))

        return sign * (tail(b) - tail(a))

    @cached_property
    def _deviations(self) -> list[Fraction]:
        """For draws alone: each standard deviation, to 30 digits where it is irrational."""
        return [root.exact or Fraction(root.decimal(30)) for root in map(sqrt, self.variances)]

    def __repr__(self) -> str:
        means, variances = (list(map(number_text, v)) for v in (self.means, self.variances))
        return f"Normal({means}, {variances})"


def distance_squared(F: Normal, G: Normal) -> Fraction:
    """Δ², for two normal laws with the same variances."""
    axes = zip(F.means, G.means, F.variances, strict=True)
    return sum(((x - y) ** 2 / variance for x, y, variance in axes), Fraction(0))
