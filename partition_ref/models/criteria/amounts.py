"""Gains and impurities as plain integers. A large tree has a million, and few are looked at."""

import math
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from partition_ref.exact.log_sum import log_sum
from partition_ref.exact.real import Real

Score: TypeAlias = Fraction | Real


class Quotient(NamedTuple):
    top: int
    bottom: int

    @staticmethod
    def of(number: Fraction) -> "Quotient":
        return Quotient(*number.as_integer_ratio())

    @property
    def number(self) -> Fraction:
        return Fraction(self.top, self.bottom)

    def estimate(self) -> float:
        """The nearest double. Past the largest it raises OverflowError."""
        return self.top / self.bottom


class Logarithms(NamedTuple):
    """Σ c log(a/b) over the terms (c, a, b), over `bottom`."""

    terms: tuple[tuple[int, int, int], ...]
    bottom: int
    in_bits: bool

    @property
    def number(self) -> Real:
        pairs = ((Fraction(c, self.bottom), Fraction(a, b)) for c, a, b in self.terms)
        return log_sum(pairs, self.in_bits)

    def estimate(self) -> float:
        """The sum worked in doubles. Past their range it raises OverflowError or ValueError."""
        log, bottom = math.log2 if self.in_bits else math.log, self.bottom
        return math.fsum([c / bottom * log(a / b) for c, a, b in self.terms])


Amount: TypeAlias = Quotient | Logarithms

NOTHING = Quotient(0, 1)
