"""Gains and impurities as unreduced integers. A large tree has a million, and few are ever read."""

import math
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from partition_ref.exact.log_sum import log_sum
from partition_ref.exact.real import Real

Score: TypeAlias = Fraction | Real


class Quotient(NamedTuple):
    numerator: int
    denominator: int

    @staticmethod
    def of(number: Fraction) -> "Quotient":
        return Quotient(*number.as_integer_ratio())

    @property
    def number(self) -> Fraction:
        return Fraction(self.numerator, self.denominator)

    def estimate(self) -> float:
        """The nearest double. Beyond the largest double it raises OverflowError."""
        return self.numerator / self.denominator


class Logarithms(NamedTuple):
    """Σ c log(a/b) over the terms (c, a, b), divided by `denominator`."""

    terms: tuple[tuple[int, int, int], ...]
    denominator: int
    in_bits: bool

    @property
    def number(self) -> Real:
        pairs = ((Fraction(c, self.denominator), Fraction(a, b)) for c, a, b in self.terms)
        return log_sum(pairs, self.in_bits)

    def estimate(self) -> float:
        """The sum worked in doubles. Past their range it raises OverflowError or ValueError."""
        log, denominator = math.log2 if self.in_bits else math.log, self.denominator
        return math.fsum([c / denominator * log(a / b) for c, a, b in self.terms])


Amount: TypeAlias = Quotient | Logarithms

NOTHING = Quotient(0, 1)
