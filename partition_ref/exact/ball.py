"""Ball arithmetic in integers: each result contains every value that its operands allow.

The proofs are in proofs_notes/12-proved-digits.md.
"""

from __future__ import annotations

from fractions import Fraction
from math import isqrt, log


class TooWide(ArithmeticError):
    """A step's proof does not apply, as when a divisor holds 0. More bits may cure it."""


class Ball:
    """The numbers (mid ± radius) · 2**exponent, kept to `bits` bits. It is never changed.

    >>> low, high = (Ball.of(1, 8) / 3).ends()
    >>> low < Fraction(1, 3) < high
    True
    """

    __slots__ = ("bits", "exponent", "mid", "radius")

    def __init__(self, mid: int, radius: int, exponent: int, bits: int) -> None:
        excess = (abs(mid) + radius).bit_length() - bits
        if excess > 0:
            # Each of the two floors loses less than one unit.
            mid, radius, exponent = mid >> excess, (radius >> excess) + 2, exponent + excess
        self.mid, self.radius, self.exponent, self.bits = mid, radius, exponent, bits

    @staticmethod
    def of(value: Ball | Fraction | int, bits: int) -> Ball:
        """A rational, or another ball, at this precision."""
        if isinstance(value, Ball):
            return Ball(value.mid, value.radius, value.exponent, bits)
        numerator, denominator = value.as_integer_ratio()
        if denominator == 1:
            return Ball(numerator, 0, 0, bits)
        shift = max(0, bits - 1 + denominator.bit_length() - numerator.bit_length())
        mid, rest = divmod(numerator << shift, denominator)
        return Ball(mid, 1 if rest else 0, -shift, bits)

    @property
    def magnitude(self) -> int:
        """An integer m such that every member is below 2**m in size."""
        return (abs(self.mid) + self.radius).bit_length() + self.exponent

    @property
    def sign(self) -> int:
        """The sign that all members share, or 0 if the ball holds 0."""
        return (self.mid > self.radius) - (self.mid < -self.radius)

    def ends(self) -> tuple[Fraction, Fraction]:
        """The least and the greatest member."""
        unit = Fraction(2) ** self.exponent
        return (self.mid - self.radius) * unit, (self.mid + self.radius) * unit

    def midpoint(self) -> Ball:
        """The ball of the midpoint alone."""
        return Ball(self.mid, 0, self.exponent, self.bits + 1)

    def ratio(self) -> tuple[int, int]:
        """The midpoint, as a numerator and a denominator."""
        return self.mid << max(0, self.exponent), 1 << max(0, -self.exponent)

    def rough_log(self) -> float:
        """The logarithm of the midpoint's size, for a guess or a picture. It does not underflow."""
        return log(abs(self.mid)) + self.exponent * log(2)

    def fixed(self, exponent: int) -> tuple[int, int]:
        """A midpoint and a radius in units of 2**exponent."""
        shift = exponent - self.exponent
        if shift <= 0:
            return self.mid << -shift, self.radius << -shift
        # Each of the two floors loses less than one unit.
        return self.mid >> shift, (self.radius >> shift) + 2

    def scaled(self, power: int) -> Ball:
        """This ball times 2**power."""
        return Ball(self.mid, self.radius, self.exponent + power, self.bits)

    def widened(self, error: Ball) -> Ball:
        """This ball plus anything that is no larger in size than some member of `error`."""
        return self + Ball(0, abs(error.mid) + error.radius, error.exponent, self.bits)

    def __neg__(self) -> Ball:
        return Ball(-self.mid, self.radius, self.exponent, self.bits)

    def __abs__(self) -> Ball:
        return -self if self.mid < 0 else self

    def __add__(self, other: Ball | Fraction | int) -> Ball:
        if not isinstance(other, Ball):
            other = Ball.of(other, self.bits)
        if not (other.mid or other.radius):
            return self
        if not (self.mid or self.radius):
            return Ball.of(other, self.bits)
        a, r, e = self.mid, self.radius, self.exponent
        b, s, f = other.mid, other.radius, other.exponent
        if 0 <= e - f <= 2 * self.bits:
            return Ball((a << e - f) + b, (r << e - f) + s, f, self.bits)
        if 0 <= f - e <= 2 * self.bits:
            return Ball(a + (b << f - e), r + (s << f - e), e, self.bits)
        # An exact sum would be far longer than its precision.
        exponent = max(min(e, f), max(self.magnitude, other.magnitude) - self.bits - 2)
        (a, r), (b, s) = self.fixed(exponent), other.fixed(exponent)
        return Ball(a + b, r + s, exponent, self.bits)

    def __sub__(self, other: Ball | Fraction | int) -> Ball:
        return self + -other

    def __rsub__(self, other: Fraction | int) -> Ball:
        if isinstance(other, int) and 0 <= -self.exponent <= 2 * self.bits:
            return Ball((other << -self.exponent) - self.mid, self.radius, self.exponent, self.bits)
        return -self + other

    def __mul__(self, other: Ball | Fraction | int) -> Ball:
        if isinstance(other, int):
            return Ball(self.mid * other, self.radius * abs(other), self.exponent, self.bits)
        if not isinstance(other, Ball):
            product = self * other.numerator
            return product if other.denominator == 1 else product / other.denominator
        a, r, b, s = self.mid, self.radius, other.mid, other.radius
        # |xy − ab| ≤ |a|s + |b|r + rs
        radius = abs(a) * s + abs(b) * r + r * s
        return Ball(a * b, radius, self.exponent + other.exponent, self.bits)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Ball | Fraction | int) -> Ball:
        if isinstance(other, int):
            b, s, exponent = other, 0, self.exponent
        elif isinstance(other, Ball):
            b, s, exponent = other.mid, other.radius, self.exponent - other.exponent
        else:
            return self * other.denominator / other.numerator
        if abs(b) <= s:
            raise TooWide
        if not (self.mid or self.radius):
            return self
        shift = max(0, self.bits + b.bit_length() - (abs(self.mid) + self.radius).bit_length())
        mid = (self.mid << shift) // b
        # |x/y − a/b| ≤ (r + |a/b|s)/(|b| − s), and each of the two floors loses less than 1.
        radius = ((self.radius << shift) + (abs(mid) + 1) * s) // (abs(b) - s) + 2
        return Ball(mid, radius, exponent - shift, self.bits)

    def __rtruediv__(self, other: Fraction | int) -> Ball:
        return Ball.of(other, self.bits) / self

    def __pow__(self, power: int) -> Ball:
        product = self if power else Ball.of(1, self.bits)
        for digit in f"{abs(power):b}"[1:]:
            product = product * product * self if digit == "1" else product * product
        return product if power >= 0 else 1 / product

    def sqrt(self) -> Ball:
        """The square roots of the members, which must all be positive."""
        if self.sign <= 0:
            raise TooWide
        half = self.magnitude // 2 - self.bits
        square, spread = self.fixed(2 * half)
        root = isqrt(square)
        # |√x − √a| ≤ |x − a|/√a, and each of the two floors loses less than 1.
        return Ball(root, spread // root + 2, half, self.bits)

    def __repr__(self) -> str:
        return f"Ball({self.mid:#x}, {self.radius:#x}, {self.exponent}, {self.bits})"
