"""The law of the first two coordinates of G in example (1.04)."""

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.exact.draws import Draws
from partition_ref.exact.functions import cos_pi, pi, sin_pi
from partition_ref.exact.numbers import Point, point
from partition_ref.exact.real import Real
from partition_ref.measures.measure import Measure
from partition_ref.measures.polynomial import uniform_draw


class CosineLaw(Measure):
    """The density 1 + cos 2π(x₀ + x₁) on the unit square. Both its marginals are uniform.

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
