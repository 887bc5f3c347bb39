"""The error with an estimated Σ and any cutoff, as a mean over α of the tail of a quadratic form.

α is the angle by which the estimate turns u. The proofs are Section 7 of proofs_notes/17-lda.md.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count

from partition_ref.distributions.form import Form, Term, merged
from partition_ref.distributions.quadratic_form import smaller_tail
from partition_ref.exact import elementary
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import exp, sqrt
from partition_ref.exact.planning import BOUND_BITS
from partition_ref.exact.real import Real
from partition_ref.exact.special import log_gamma
from partition_ref.exact.trapezoid import rest_after, step_and_error
from partition_ref.lda.angles import STEPS_PER_MICROSECOND, check_work
from partition_ref.lda.design import StandardForm

_ZERO = Real(0)


@dataclass(frozen=True)
class ErrorIntegral:
    """Pr(scale · u S⁻¹ (κu + v)′ < cutoff) in p dimensions. S has n ≥ p degrees of freedom."""

    p: int
    n: int
    form: StandardForm
    cutoff: Real

    def ball(self, bits: int) -> Ball:
        """The error. If it is tiny, the bits are in part those after the point."""
        if self.p == 1:
            return self.given_turn(_ZERO).ball(bits)
        # A first, shallow pass settles the places of a tiny error. Only its digits need a deep one.
        depth = bits + min(self._leading_zeros, max(32, 2 * bits - 100))
        check_work(STEPS_PER_MICROSECOND * self._cost_at(depth))
        return Ball.of(self.enclose(depth, depth), bits)

    def cost(self, bits: int) -> float:
        """About the microseconds that this many significant bits would take."""
        return self._cost_at(min(bits + self._leading_zeros, 10**6))

    def enclose(self, step_bits: int, bits: int) -> Ball:
        """The error to so many bits after the point. Any choice of the two gives a true ball."""
        step, error = self._step(step_bits)
        nodes, left_out = self._nodes(step, bits)
        fine = bits + len(nodes).bit_length() + 8
        total = unturned = Ball.of(self.given_turn(_ZERO).ball(fine), fine)
        for node in nodes:
            weight = self._density(node, fine) * step
            # A node with a small weight needs few bits.
            value = self.given_turn(exp(2 * node)).ball(max(8, fine - 4 + weight.magnitude))
            total += weight * (Ball.of(value, fine) - unturned)
        return total.widened(2 * error + left_out)

    def given_turn(self, tangent_squared: Real) -> Real:
        """The error if tan²α had this value."""
        eta, zeta, kappa, scale = self.form
        cosine = 1 / sqrt(1 + tangent_squared)
        terms = [Term(-self.cutoff / (scale * self.n) * cosine, Real(self.n - self.p + 1), _ZERO)]
        for sign in 1, -1:
            twice = kappa * cosine + sign * sqrt(1 + (kappa * cosine) ** 2)
            shift = (twice * eta + zeta * cosine) ** 2 + (zeta * cosine) ** 2 * tangent_squared
            terms.append(Term(twice / 2, Real(self.p), shift / (1 + twice**2)))
        side, tail = smaller_tail(Form(merged(terms), _ZERO), _ZERO)
        return tail if side < 0 else 1 - tail

    @property
    def _peak(self) -> Fraction:
        """About the likeliest log tan α."""
        return Fraction(math.log((self.p - 1) / (self.n - self.p + 2)) / 2)

    @property
    def _spread(self) -> float:
        """About the standard deviation of log tan α."""
        return math.sqrt((1 / (self.p - 1) + 1 / (self.n - self.p + 2)) / 2)

    @cached_property
    def _leading_zeros(self) -> int:
        """About those of the error, in bits. Most of a small error may come from rare turns."""
        at_peak, zeros, distance = self._density(self._peak, 16).magnitude, math.inf, 0.0
        while True:
            node = self._peak + Fraction(distance)
            rarity = at_peak - self._density(node, 16).magnitude
            if rarity >= min(zeros, 10**4):
                return max(0, int(zeros))
            zeros = min(zeros, rarity - self.given_turn(exp(2 * node)).ball(16).magnitude)
            distance += self._spread + distance / 4

    def _step(self, bits: int) -> tuple[Fraction, Ball]:
        power = Real(min(self.p - 1, self.n - self.p + 2))
        return step_and_error(power, bits + 2, self.form.zeta**2 / 4)

    def _cost_at(self, bits: int) -> float:
        """The nodes cover a normal shape, and then two tails that fall exponentially."""
        tails = 1 / (self.p + 1) + 1 / (self.n - self.p + 2)
        width = 2 * self._spread * math.sqrt(bits) + 0.5 * bits * tails
        return width / float(self._step(bits)[0]) * (3000 + math.pow(bits, 2.2) / 20)

    def _nodes(self, step: Fraction, bits: int) -> tuple[list[Fraction], Ball]:
        """The values of log tan α that matter, and a bound on what all the others add."""
        nodes, left_out = [self._peak], Ball.of(0, BOUND_BITS)
        for way in step, -step:
            bounds = self._bounds(way)
            before = next(bounds)
            for k, bound in enumerate(bounds, 1):
                rest = rest_after(before, bound)
                if rest and (rest := rest + bound).magnitude < -bits - 2:
                    left_out += rest
                    break
                nodes.append(self._peak + k * way)
                before = bound
        return nodes, left_out

    def _bounds(self, way: Fraction) -> Iterator[Ball]:
        """A log-concave sequence of bounds on what each node adds, from the peak on."""
        slope = (1 + self.form.zeta.ball(BOUND_BITS) ** 2).scaled(-3)
        for node in (self._peak + k * way for k in count()):
            # The turn changes the error by at most 1, and by at most tan²α · (1 + ζ²)/8.
            change = slope * elementary.exp(Ball.of(2 * node, BOUND_BITS))
            yield self._density(node, BOUND_BITS) * abs(way) * 2 * change / (1 + change)

    def _density(self, node: Fraction, bits: int) -> Ball:
        """The density of log tan α."""
        fine = bits + self.n.bit_length() + 12
        a, b = (Ball.of(Fraction(k, 2), fine) for k in (self.p - 1, self.n - self.p + 2))
        y = Ball.of(2 * node, fine)
        power = a * y - (a + b) * elementary.log(1 + elementary.exp(y))
        return Ball.of(
            2 * elementary.exp(power + log_gamma(a + b) - log_gamma(a) - log_gamma(b)), bits
        )
