"""Infinite sums, to any proved tolerance. The proofs are in proofs_notes/12-proved-digits.md."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count, islice

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.planning import BOUND_BITS, least_enough
from partition_ref.exact.real import Real
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.limits import MAX_SERIES_TERMS

_TOO_LONG = f"a series needs over {MAX_SERIES_TERMS:,} terms here"


def infinite_sum(term: Callable[[int], Real], tail_bound: Callable[[int], Real | None]) -> Real:
    """term(0) + term(1) + ···, where the terms from n on add up to at most tail_bound(n) in size.

    The bound may be None where its proof does not yet apply.

    >>> infinite_sum(lambda k: Real(3) ** -k, lambda n: 2 * Real(3) ** -n).decimal(places=4)
    Decimal('1.5000')
    """

    def enclose(bits: int) -> Ball:
        fine = bits + MAX_SERIES_TERMS.bit_length()  # Each term brings one rounding.
        total = term(0).ball(fine)
        negligible = total.magnitude - bits
        for n in range(1, MAX_SERIES_TERMS):
            value = term(n).ball(fine)
            if _is_below(value, negligible) and (bound := tail_bound(n)) is not None:
                tail = bound.ball(BOUND_BITS)
                if _is_below(tail, negligible):
                    return Ball.of(total.widened(tail), bits)
            total += value
            negligible = max(negligible, total.magnitude - bits)
        raise WorkLimitError(_TOO_LONG)

    return Real.enclosed_by(enclose)


def _is_below(ball: Ball, magnitude: int) -> bool:
    return ball.magnitude <= magnitude or not (ball.mid or ball.radius)


def geometric_tail(first: Real, ratio: Real) -> Real | None:
    """first · (1 + ratio + ratio² + ···), or None unless the ratio is plainly below 1."""
    room = 1 - ratio
    return first / room if room.ball(BOUND_BITS).sign > 0 else None


@pickled_as_call
def with_extra_bits(value: Real, lost: int) -> Real:
    """The same number, for an expression that is known to lose so many bits by cancellation."""
    if not lost:
        return value
    return Real.enclosed_by(lambda bits: Ball.of(value.ball(bits + lost), bits))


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
        """The whole sum, from so many terms at this precision."""
        if min(map(min, self.pairs)) < 1:
            raise TooWide
        x, total, term = self.x.ball(bits), Ball.of(0, bits), Ball.of(1, bits)
        tops = zip(*(count(a, 2) for a, _ in self.pairs), strict=False)
        bottoms = zip(count(1), *(count(b, 2) for _, b in self.pairs))
        for top, bottom in islice(zip(tops, bottoms, strict=False), terms):
            total += term
            term = term * x * math.prod(top) / math.prod(bottom)
        # Each (a + 2k)/(b + 2k) moves toward 1, so no later ratio of terms is larger than this.
        ratio = abs(Ball.of(x, BOUND_BITS)) / (terms + 1)
        for a, b in self._rising():
            ratio *= Fraction(a + 2 * terms, b + 2 * terms)
        if (room := 1 - ratio).sign <= 0:
            raise TooWide
        return total.widened(Ball.of(term, BOUND_BITS) / room)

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
        raise WorkLimitError(_TOO_LONG)
    return terms
