"""Some known populations: normal, Cantor's, and the cosine law of example (1.04)."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from math import prod

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.draws import Draws, normal_draw
from partition_ref.exact.functions import cos_pi, normal_cdf, pi, sin_pi, sqrt
from partition_ref.exact.numbers import End, Infinity, Number, Point, number_text, point, point_text
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.measures.measure import Measure
from partition_ref.gordon_olshen.measures.polynomial import uniform_draw


class Normal(Measure):
    """Independent normal coordinates with these `means` and `variances`, which are 1 unless given.

    >>> from partition_ref import Normal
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


_MOST_CANTOR_DIGITS = 20_000
_DRAWN_DIGITS = 64


class Cantor(Measure):
    """The law on [0, 1] whose ternary digits are 0 or 2, independently and evenly.

    >>> from partition_ref import Cantor
    >>> Cantor().marginal(0, "1/2"), Cantor().marginal(0, "1/4")
    (Fraction(1, 2), Fraction(1, 3))
    """

    dimension = 1

    def basic_mass(self, piece: BasicBox) -> Fraction:
        return _cantor_function(piece.b[0]) - _cantor_function(piece.a[0])

    def draw(self, draws: Draws) -> Point:
        """A point of the Cantor set with 64 random digits, and then 0202…"""
        digits = f"{draws.bits(_DRAWN_DIGITS):b}"
        return ((2 * int(digits, 3) + Fraction(1, 4)) / 3**_DRAWN_DIGITS,)

    def __repr__(self) -> str:
        return "Cantor()"


def _cantor_function(x: End) -> Fraction:
    """Read x's ternary digits as binary ones, up to the first 1 or until they repeat."""
    if isinstance(x, Infinity) or not 0 < x < 1:
        return Fraction(x > 0)
    remainder, bits = x.numerator, 0
    first_met: dict[int, int] = {}
    for length in range(_MOST_CANTOR_DIGITS):
        if (start := first_met.setdefault(remainder, length)) < length:
            # The same tail y follows both places: C 2^start = head + y, C 2^length = bits + y.
            return Fraction(bits - (bits >> (length - start)), 2**length - 2**start)
        digit, remainder = divmod(3 * remainder, x.denominator)
        bits = 2 * bits + (digit > 0)
        if digit == 1:
            return Fraction(bits, 2 ** (length + 1))
    raise WorkLimitError(
        f"an end of the box has no 1 and no repeat in {_MOST_CANTOR_DIGITS:,} ternary digits"
    )


class CosineLaw(Measure):
    """The density 1 + cos 2π(x₀ + x₁) on the unit square. Both its marginals are uniform.

    >>> from partition_ref import CosineLaw
    >>> CosineLaw().marginal(0, "1/3")
    Real(1/3)
    """

    dimension = 2

    @property
    def is_rational(self) -> bool:
        return False

    def basic_mass(self, piece: BasicBox) -> Real:
        if (part := piece.overlap(BasicBox.unit_cube(2))) is None:
            return Real(0)
        (a0, a1), (b0, b1) = point(part.a), point(part.b)
        # As a product, the integral of the cosine shows when it is exactly 0.
        wave = sin_pi(b0 - a0) * sin_pi(b1 - a1) * cos_pi(a0 + b0 + a1 + b1) / pi() ** 2
        return (b0 - a0) * (b1 - a1) + wave

    def draw(self, draws: Draws) -> Point:
        """By rejection: half the density is cos² π(x₀ + x₁)."""
        while True:
            x0, x1, height = (uniform_draw(draws) for _ in range(3))
            if cos_pi(x0 + x1) ** 2 > height:
                return x0, x1

    def __repr__(self) -> str:
        return "CosineLaw()"
