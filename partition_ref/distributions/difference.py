"""The tail of a difference of two noncentral χ² variables, by a series, for moderate parameters.

G₁ and G₂ are half of each. The chance that G₁ is above c + γG₂ is Σ dₛ Pr(h₁ + J > s), where h₁ is
the shape of G₁, J is its Poisson count, and dₛ is the mean of the gamma function's step at c + γG₂.
The proofs are in proofs_notes/16-noncentral-laws.md.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from partition_ref.distributions.form import Term
from partition_ref.distributions.mixture import PoissonMixture, half_of
from partition_ref.exact.ball import Ball
from partition_ref.exact.elementary import exp, log
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.real import Real

_SPARE_BITS = 32  # A tail with no more leading zeros than this is found at the first attempt.
# Up to these, the series takes some seconds at most.
_MOST_BITS, _MOST_SIZE_TIMES_BITS = 12_000, 2**24


def difference_tail(terms: Sequence[Term], x: Real, side: int, bits: int) -> Ball | None:
    """Pr(side·Q > side·x), for two terms of opposite signs. None if the contour must do it.

    Unless x is 0, the term that has the sign of x must have even degrees of freedom.
    """
    sign, places = x.sign() or side, bits + _SPARE_BITS + 4 * bits.bit_length()
    first, second = terms if terms[0].weight.sign() == sign else terms[::-1]
    for _ in range(2):
        if bits > _MOST_BITS or not (outward := outward_tail(first, second, x, places)):
            break
        tail = outward if side == sign else 1 - outward
        if tail.radius << bits < tail.mid:
            return Ball.of(tail, bits)
        if not tail.sign:
            break
        places -= tail.magnitude
    return None


def outward_tail(first: Term, second: Term, x: Real, bits: int) -> Ball | None:
    """The chance that Q is beyond x, on the side of the first term, to about `bits` places.

    The series is summed at the midpoints of its parameters, and widened for their radii.
    """
    h1, h2 = half_of(first.df), half_of(second.df)
    if not (h1 and h2) or (x and h1[1] > 1):
        return None
    numbers = first.weight, second.weight, x, first.noncentrality, second.noncentrality
    w1, w2, point, *shifts = (number.tight_ball(bits) for number in numbers)
    halves = [ball.scaled(-1) for ball in (point / w1, *shifts)]
    size = halves[0] + halves[1] + halves[2] + h1[0] // h1[1] + h2[0] // h2[1]
    if size.magnitude > min(4 * bits, _MOST_SIZE_TIMES_BITS // (2 * bits)).bit_length():
        return None
    (q, dq), (c, dc), (m1, d1), (m2, d2) = (ball.fixed(-bits) for ball in (w2 / (w2 - w1), *halves))
    factors = [(q, dq), ((1 << bits) - q, dq), *[(c, dc)] * bool(x)]
    if any(middle <= radius for middle, radius in factors):
        return None
    value = Difference(h1, h2, q, c, max(0, m1), max(0, m2), bits).upper_tail()
    # The logarithm of c + γG₂ moves by at most this, and the tail by h₁ + m₁ times as much.
    moved = sum((radius << bits) // (middle - radius) + 1 for middle, radius in factors)
    drift = moved * (h1[0] // h1[1] + (m1 + d1 >> bits) + 2) + d1 + d2
    return value and value.widened(Ball(0, drift, -bits, bits))


class Difference(NamedTuple):
    """The shapes, and in units of 2**−bits the exact q = γ/(1 + γ), c and Poisson means."""

    h1: Ratio
    h2: Ratio
    q: int
    c: int
    m1: int
    m2: int
    bits: int

    def upper_tail(self) -> Ball | None:
        """Pr(G₁ > c + γG₂), to about `bits` places. The shape h₁ is whole, or else c is 0."""
        h1, bits = self.h1, self.bits
        chances = self._chances()
        # The chances are too high by at most the last, which also bounds the terms left out.
        error = 2 * chances.pop() + 2
        first, before = ((0, 1), h1[0]) if h1[1] == 1 else (h1, 0)
        chances[:0] = [1 << bits] * before
        if not (start := self._from_zero() if before else self._from_shape()):
            return None
        total, *steps = start
        # Each floor moves the sum by at most 1 + γ or s + 1 units.
        gamma = Fraction(self.q, (1 << bits) - self.q)
        error += len(chances) * (5 * int(gamma) + first[0] // first[1] + len(chances) + 10)
        x0, x1, x2 = self._weights(first, chances)
        total += (steps[0] * x0 + (steps[1] * x1 + steps[2] * x2) * gamma).scaled(-bits)
        return total.widened(Ball(0, error, -bits, bits))

    def _chances(self) -> list[int]:
        """Pr(J > n) for n = 0, 1, ..., until it is negligible. None is a whole unit too low."""
        mean, bits = self.m1, self.bits
        extra = (3 * mean >> bits + 1) + 1  # The first of Poisson's weights is about 2**−extra.
        middle, radius = exp(Ball(-mean, 0, -bits, bits + 32)).fixed(-bits - extra)
        term, rest, chances = max(0, middle - radius), 1 << bits + extra, []
        for n in count(1):
            rest -= term
            chances.append(rest >> extra)
            if n > mean >> bits and not term >> extra:
                break
            term = (term * mean >> bits) // n
        return chances

    def _from_zero(self) -> list[Ball]:
        """No sum so far, and d₀ at the shapes h₂, h₂ + 1 and h₂ + 2."""
        bits = self.bits
        q, c, m2 = (Ball(x, 0, -bits, bits + 32) for x in (self.q, self.c, self.m2))
        step = exp(log(w := 1 - q) * self.h2[0] / self.h2[1] - c - m2 * q)
        return [Ball.of(0, bits), step, step * w, step * w * w]

    def _from_shape(self) -> list[Ball] | None:
        """The sum at J = 0, and dₛ at s = h₁ for those three shapes. They are of a beta law."""
        (p, d), bits = self.h2, self.bits
        odds, mean = ((1 << bits) - self.q, self.q), (self.m2, 1 << bits)
        laws = [PoissonMixture((p + i * d, d), self.h1, mean) for i in range(3)]
        total, slopes = laws[0].tail(odds, -1, bits), [x.slope(odds, bits) for x in laws]
        steps = [x * self.h1[1] / self.h1[0] for x in slopes if x]
        return [total, *steps] if total and len(steps) == len(laws) else None

    def _weights(self, first: Ratio, chances: list[int]) -> tuple[int, int, int]:
        """Clenshaw's method: the weights in the sum of the first dₛ, and of γ times the others."""
        _, (above, below), q, c, _, m2, bits = self
        top, unit = first
        x0 = x1 = x2 = 0
        for n in range(len(chances), 0, -1):
            t = q * x2 >> bits
            y = q * (x1 + x2 - t) >> bits
            e = (x0 + y) * unit // (top + n * unit)
            x0 = chances[n - 1] + (c * e >> bits)
            x1, x2 = y + above * e // below, t + (m2 * e >> bits)
        return x0, x1, x2
