"""The inversion integral of a form, in the variable z of a frame.

With K(t) = σ²t²/2 + Σ (λwt/(1 − 2wt) − (k/2) log(1 − 2wt)), the tail on the side of the centre is
±(1/2πi) ∫ exp(K(t) − tx) dt/t, and the density is the same without the 1/t. In z either is a factor
times (1/2πi) ∫ exp Φ(z) dz, where 1/t has become one more term of Φ. The proofs are in
proofs_notes/15-quadratic-forms.md.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from math import prod

from partition_ref.distributions.exponent import Exponent, ScaledTerm
from partition_ref.distributions.form import Form, identity
from partition_ref.distributions.saddle import SaddleFrame
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import exp, log
from partition_ref.exact.real import Real

_ROUGH_BITS = 96
_PRODUCTS_PER_LOGARITHM = 24  # About what a complex logarithm costs.
_ONE, _TWO = Real(1), Real(2)


class Integrand:
    """Φ and the factor before the integral, at any precision."""

    def __init__(self, form: Form, x: Real, frame: SaddleFrame, density: bool) -> None:
        self.form, self.x, self.frame, self.density = form, x, frame, density
        self.is_algebraic = not (x or form.sd)  # Then v = ℓ = 0, and exp Φ falls like a power.
        self._dfs = [term.df for term in form.terms] + [_TWO] * (not density)
        self._groups = _groups(self._dfs)
        self._exponents: dict[int, Exponent] = {}
        self._rough = self._constants(_ROUGH_BITS)
        self.rough = self.exponent(_ROUGH_BITS)

    def exponent(self, bits: int) -> Exponent:
        """Φ in fixed point, with at least this many bits after the point."""
        bits = max(_ROUGH_BITS, -(-bits // 32) * 32)
        if bits not in self._exponents:
            constants = self._rough if bits == _ROUGH_BITS else self._constants(bits)
            fine = bits + self.frame.lost_bits
            groups = [(df.tight_ball(fine).scaled(-1), members) for df, members in self._groups]
            self._exponents[bits] = Exponent(*constants, groups, bits)
        return self._exponents[bits]

    def factor(self, bits: int) -> Ball:
        """exp(K(c) − cx) at the centre c, times the unit for a density, or unit/|c| for a tail."""
        fine = bits + self.frame.lost_bits
        c, terms = Ball.of(self.frame.centre, fine), self.form.terms
        total = (self.form.sd.tight_ball(fine) * c) ** 2 / 2 - c * self.x.tight_ball(fine)
        gaps = [1 - 2 * c * term.weight.tight_ball(fine) for term in terms]
        for term, gap in zip(terms, gaps, strict=True):
            if term.noncentrality:
                total += term.noncentrality.tight_ball(fine) * (1 / gap - 1) / 2
        for df, members in self._groups:
            if own := [gaps[j] for j in members if j < len(terms)]:
                total -= df.tight_ball(fine) * log(prod(own[1:], start=own[0])) / 2
        scale = Ball.of(self.frame.unit, fine)
        return exp(total) * (scale if self.density else scale / abs(c))

    def ray_length(self, reach: int) -> int:
        """An n such that the integral up from z is at most 2**n · exp(Re Φ(z) + rise).

        It holds if Im z ≥ 1 and |z| ≤ 2**reach.
        """
        v, drift, _ = self._rough
        lengths = []
        if self.form.sd:
            lengths.append((1 / v).magnitude)
        elif self.x:
            lengths.append((self.rough.size / drift).magnitude + 9)
        if self._nearest_terms:
            far, excess = self._nearest_terms
            lengths.append(max(reach, far) + 1 + excess)
        return min(lengths)

    @cached_property
    def power(self) -> Real:
        """Σκ − 1, with which an algebraic integrand falls along the path."""
        return self.form.total_df / 2 - self.density

    @cached_property
    def farthest(self) -> int:
        """An n such that every singularity has |z| ≤ 2**n."""
        return max((1 / term.a).magnitude for term in self._rough[2])

    @cached_property
    def _nearest_terms(self) -> tuple[int, int] | None:
        """For some terms with Σκ = K > 1, the bits of their greatest 1/|a| and of K/(K − 1)."""
        total, far = Ball.of(0, _ROUGH_BITS), 0
        for a, _, kappa in sorted(self._rough[2], key=lambda term: -term.a.magnitude):
            total, far = total + kappa, max(far, (1 / a).magnitude)
            if (total - Fraction(5, 4)).sign > 0:
                return far, 3
        if not self.is_algebraic:
            return None
        return self.farthest, (1 + 1 / self.power.tight_ball(16)).magnitude

    def _constants(self, bits: int) -> tuple[Ball, Ball, list[ScaledTerm]]:
        fine = bits + self.frame.lost_bits
        c, unit = Ball.of(self.frame.centre, fine), Ball.of(self.frame.unit, fine)
        terms, zero, two_c, two_units = [], Ball.of(0, fine), c.scaled(1), unit.scaled(1)
        for weight, df, noncentrality in self.form.terms:
            gap = 1 - two_c * (w := weight.tight_ball(fine))
            if gap.sign <= 0 or unit.sign <= 0:
                raise TooWide
            m = noncentrality.tight_ball(fine).scaled(-1) / gap if noncentrality else zero
            terms.append(ScaledTerm(w * two_units / gap, m, df.tight_ball(fine).scaled(-1)))
        if not self.density:
            terms.append(ScaledTerm(-unit / c, zero, Ball.of(1, fine)))
        variance = self.form.sd.tight_ball(fine) ** 2
        return variance * unit * unit, unit * (variance * c - self.x.tight_ball(fine)), terms


def _groups(dfs: Sequence[Real]) -> list[tuple[Real, list[int]]]:
    """The terms that share a logarithm. A few with small whole df join df = 1, each repeated."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for j, df in enumerate(dfs):
        alike[identity(df)].append(j)
    groups, repeated = [], []
    for members in alike.values():
        df = dfs[members[0]]
        whole = df.exact.numerator if df.exact and df.exact.denominator == 1 else 0
        if whole == 1 or 0 < whole * len(members) <= _PRODUCTS_PER_LOGARITHM:
            repeated += members * whole
        else:
            groups.append((df, members))
    return groups + [(_ONE, repeated)] * bool(repeated)
