"""Numbers c · √r · π^(k/2), whose products and ratios can be seen to be rational.

Tightening never settles a value that lies on a rounding boundary, so such values are found here.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

from partition_ref.exact.ball import Ball
from partition_ref.exact.constants import pi


@dataclass(frozen=True)
class ClosedForm:
    """coefficient · √radicand · √π**pi_halves. The radicand is 1, or positive and not a square.

    >>> (square_root(Fraction(2)) * square_root(Fraction(8))).rational
    Fraction(4, 1)
    """

    coefficient: Fraction
    radicand: Fraction = Fraction(1)
    pi_halves: int = 0

    @property
    def rational(self) -> Fraction | None:
        """The value, if it is rational. As π is transcendental, no case is missed."""
        plain = not self.coefficient or (self.radicand == 1 and not self.pi_halves)
        return self.coefficient if plain else None

    @property
    def square(self) -> Fraction | None:
        """The square of the value, if that is rational."""
        return None if self.pi_halves else self.coefficient**2 * self.radicand

    def __mul__(self, other: ClosedForm) -> ClosedForm:
        coefficient = self.coefficient * other.coefficient
        radicand = self.radicand if other.radicand == 1 else other.radicand
        if self.radicand != 1 != other.radicand:
            root = square_root(self.radicand * other.radicand)
            coefficient, radicand = coefficient * root.coefficient, root.radicand
        return ClosedForm(coefficient, radicand, self.pi_halves + other.pi_halves)

    def inverse(self) -> ClosedForm:
        """One over the value, which must not be 0."""
        return ClosedForm(1 / self.coefficient, 1 / self.radicand, -self.pi_halves)

    def plus(self, other: ClosedForm) -> ClosedForm | None:
        """The sum, if it is again of this form."""
        if self.pi_halves != other.pi_halves:
            return None
        if self.radicand == other.radicand:
            total = self.coefficient + other.coefficient
        elif (ratio := square_root(other.radicand / self.radicand).rational) is not None:
            total = self.coefficient + other.coefficient * ratio
        else:
            return None
        return ClosedForm(total, self.radicand, self.pi_halves)

    def sqrt(self) -> ClosedForm | None:
        """The square root of a value that is not negative, if it is again of this form."""
        if self.radicand != 1 or self.pi_halves % 2:
            return None
        root = square_root(self.coefficient)
        return ClosedForm(root.coefficient, root.radicand, self.pi_halves // 2)

    def ball(self, bits: int) -> Ball:
        """An enclosure of the value."""
        value = Ball.of(self.coefficient, bits)
        if self.radicand != 1:
            value *= Ball.of(self.radicand, bits).sqrt()
        if self.pi_halves:
            whole, half = divmod(self.pi_halves, 2)
            value *= pi(bits) ** whole * (pi(bits).sqrt() if half else 1)
        return value


def square_root(value: Fraction) -> ClosedForm:
    """The square root of a rational that is not negative."""
    top, bottom = isqrt(value.numerator), isqrt(value.denominator)
    if top * top == value.numerator and bottom * bottom == value.denominator:
        return ClosedForm(Fraction(top, bottom))
    return ClosedForm(Fraction(1), value)
