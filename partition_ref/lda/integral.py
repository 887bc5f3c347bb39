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
from partition_ref.lda.angles import check_work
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
        check_work(self.cost(0))
        depth = bits + min(32, self._leading_zeros)
        return Ball.of(self.enclose(depth, depth), bits)

    def cost(self, bits: int) -> float:
        """About the microseconds that this many significant bits would take."""
        depth = min(bits + self._leading_zeros, 10**6)
        return depth * depth / 50 * _node_cost(depth)

    def enclose(self, step_bits: int, bits: int) -> Ball:
        """The error to so many bits after the point. Any choice of the two gives a true ball."""
        power = Real(min(self.p - 1, self.n - self.p + 2))
        step, error = step_and_error(power, step_bits + 2, self.form.zeta**2 / 4)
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

    @cached_property
    def _leading_zeros(self) -> int:
        """About those of the error, in bits."""
        return max(0, -self.given_turn(exp(2 * self._peak)).ball(16).magnitude)

    def _nodes(self, step: Fraction, bits: int) -> tuple[list[Fraction], Ball]:
        """The values of log tan α that matter, and a bound on what all the others add."""
        nodes, left_out = [self._peak], Ball.of(0, BOUND_BITS)
        for way in step, -step:
            bounds = self._bounds(way)
            before = next(bounds)
            for k, bound in enumerate(bounds, 1):
                check_work(len(nodes) * _node_cost(bits))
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


def _node_cost(bits: int) -> float:
    return 5000 + math.pow(bits, 2.2) / 8
