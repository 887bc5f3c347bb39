"""Hypergeometric series at any precision. The proofs are in proofs_notes/12-proved-digits.md."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, repeat
from operator import mul

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.planning import BOUND_BITS, least_enough
from partition_ref.exact.real import Real
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.exact.sums import TOO_MANY_TERMS
from partition_ref.limits import MAX_SERIES_TERMS


@dataclass(frozen=True)
class Hypergeometric:
    """Σ xᵏ/k! · Π (a/2)ₖ/(b/2)ₖ over `pairs` (a, b) of positive integers, by its term ratio.

    Here (c)ₖ = c(c + 1)···(c + k − 1). This one is (eˣ − 1)/x:

    >>> Hypergeometric(((2, 4),), Real(1)).total().decimal(places=5)
    Decimal('1.71828')
    """

    pairs: tuple[tuple[int, int], ...]
    x: Real

    @pickled_as_call
    def total(self) -> Real:
        """The whole sum."""
        if self.x.exact == 0:
            return Real(1)
        return Real.enclosed_by(lambda bits: Ball.of(self.enclose(*self.plan(bits)), bits))

    def enclose(self, terms: int, bits: int) -> Ball:
        """The whole sum, from at least so many terms, to this many bits of the largest.

        Horner's rule runs on a power of x, so that most terms cost only a short division.
        """
        x, block = self.x.ball(bits), math.isqrt(terms) // 2 + 1
        terms = -(-terms // block) * block
        total = self._rest(x, terms)
        twos = max(0, 1 - x.magnitude)  # A small x is scaled up, and each ratio down.
        powers = list(accumulate(repeat(x.scaled(twos), block), mul, initial=Ball.of(1, bits)))
        size = max(abs(self.x.estimate()), 1e-300)
        heights = [int(_log2_term(self.pairs, size, k)) for k in range(0, terms + 1, block)]
        for start in reversed(range(0, terms, block)):
            # The smaller the terms of a block are, the fewer bits it needs.
            fine = bits + max(heights[start // block : start // block + 2]) - max(heights)
            value, error = (
                total * Ball.of(powers[block], max(16, total.mid.bit_length() + 8))
            ).fixed(-fine)
            for k in reversed(range(start, start + block)):
                top, bottom = 1, k + 1 << twos
                for a, b in self.pairs:
                    top, bottom = top * (a + 2 * k), bottom * (b + 2 * k)
                mid, radius = powers[k - start].fixed(-fine)
                value, error = value * top // bottom + mid, error * top // bottom + radius + 2
            total = Ball(value, error, -fine, bits)
        return total

    def _rest(self, x: Ball, terms: int) -> Ball:
        """The sum of the terms that are left out, over the first of them."""
        # Each (a + 2k)/(b + 2k) moves toward 1, so no later ratio of terms is larger than this.
        ratio = abs(Ball.of(x, BOUND_BITS)) / (terms + 1)
        for a, b in self._rising():
            ratio *= Fraction(a + 2 * terms, b + 2 * terms)
        if min(map(min, self.pairs)) < 1 or (room := 1 - ratio).sign <= 0:
            raise TooWide
        return Ball.of(0, x.bits).widened(1 / room)

    def plan(self, bits: int) -> tuple[int, int]:
        """The terms and the precision for `bits` good bits. If x < 0 the terms cancel to near 1."""
        x = self.x.estimate()
        size = max(abs(x), 1e-300)
        lost = _peak(self._rising(), size)[1] if x < 0 else 0
        terms = _terms(self._rising(), size, bits + lost + 10)
        return terms, bits + lost + 2 * terms.bit_length()

    def peak_bits(self) -> int:
        """About the bits that the largest term has before the point, or more."""
        return _peak(self._rising(), max(abs(self.x.estimate()), 1e-300))[1]

    def _rising(self) -> tuple[tuple[int, int], ...]:
        return tuple((a, b) for a, b in self.pairs if a > b)


def _log2_term(pairs: tuple[tuple[int, int], ...], size: float, k: int) -> float:
    total = k * math.log(size) - math.lgamma(k + 1)
    for a, b in pairs:
        total += math.lgamma(a / 2 + k) - math.lgamma(a / 2)
        total -= math.lgamma(b / 2 + k) - math.lgamma(b / 2)
    return total / math.log(2)


@lru_cache(maxsize=64)
def _peak(pairs: tuple[tuple[int, int], ...], size: float) -> tuple[int, int]:
    """Where the terms begin to fall, and their bits there."""
    k = _count(lambda k: size * math.prod((a + 2 * k) / (b + 2 * k) for a, b in pairs) < k + 1, 0)
    return k, max(0, int(_log2_term(pairs, size, k)))


@lru_cache(maxsize=64)
def _terms(pairs: tuple[tuple[int, int], ...], size: float, depth: int) -> int:
    """How many terms it takes to fall `depth` bits below the peak."""
    peak, height = _peak(pairs, size)
    return _count(lambda k: _log2_term(pairs, size, k) < height - depth, peak + 1)


def _count(enough: Callable[[int], bool], start: int) -> int:
    terms = least_enough(enough, start, MAX_SERIES_TERMS)
    if terms is None:
        raise WorkLimitError(TOO_MANY_TERMS)
    return terms
