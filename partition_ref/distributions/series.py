"""Poisson mixtures of incomplete gamma or beta functions: the fast path for moderate parameters.

The proofs are in proofs_notes/16-noncentral-laws.md.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from partition_ref.distributions.form import Form
from partition_ref.exact.ball import Ball
from partition_ref.exact.elementary import exp, log
from partition_ref.exact.real import Real
from partition_ref.exact.special import log_gamma, normal_tail

_ZERO = Fraction(0)
_GUARD_BITS = 28


def by_series(form: Form, x: Real, side: int, density: bool, bits: int) -> Ball | None:
    """As `by_contour`, or None if the form is no such mixture or the series would be slower."""
    terms = [(w.exact, k.exact, nc.exact) for w, k, nc in form.terms[:3]]
    exact = [(w, k / 2, nc / 2) for w, k, nc in terms if w and k and nc is not None]
    if form.sd or x.exact is None or len(exact) != len(terms):
        return None
    exact.sort(key=lambda term: -term[2])
    w, a, mean = exact[0]
    if len(exact) == 1:
        mixture, scale = PoissonMixture(a, None, x.exact / (2 * w), mean), 2 * abs(w)
    elif len(exact) == 2 and not x and not exact[1][2]:
        other, b, _ = exact[1]
        mixture, scale = PoissonMixture(a, b, other / (other - w), mean), 2 * abs(w - other)
    else:
        return None
    if density:
        value = mixture.density(bits)
        return value and value / scale
    if side * w > 0:
        return mixture.upper(bits)
    if value := mixture.lower(bits):
        return value
    other_tail = mixture.upper(bits + 32)
    return 1 - other_tail if other_tail and (1 - other_tail).magnitude > -32 else None


class _TermRatio(NamedTuple):
    """Term n + 1 over term n of a positive series, (top + slope·n)/(bottom + n). It is monotone."""

    top: Fraction
    slope: Fraction
    bottom: Fraction

    def greatest_from(self, n: int) -> Fraction:
        return max(self.slope, (self.top + self.slope * n) / (self.bottom + n))

    def whole_numbers(self) -> tuple[int, int, int, int]:
        scale = math.lcm(*(part.denominator for part in self))
        top, slope, bottom = (part.numerator * (scale // part.denominator) for part in self)
        return top, slope, bottom, scale


@dataclass(frozen=True)
class PoissonMixture:
    """Σ pⱼ Iₓ(a + j, b) with Poisson weights pⱼ of this mean. If b is None, P(a + j, x) for Iₓ.

    Each step of j lowers the incomplete function by Dⱼ, whose ratios are rational.
    """

    a: Fraction
    b: Fraction | None
    x: Fraction
    mean: Fraction

    def lower(self, bits: int) -> Ball | None:
        """The mixture itself: Σᵢ Dᵢ (p₀ + ··· + pᵢ)."""
        total = _nested_sum(self._steps(), self._poisson(_ZERO), bits)
        return total and total * self._first_step(bits) * _exp(-self.mean, bits)

    def upper(self, bits: int, halves: bool = False) -> Ball | None:
        """Σ pⱼ (1 − Iₓ(a + j, b)). With `halves`, pⱼ is Poisson's formula at j + ½ instead of j."""
        start = Fraction(2 + halves, 2)
        total = _nested_sum(self._poisson(start), self._steps(), bits) if self.mean else None
        central = self._central_upper(bits) if total or not self.mean else None
        if not (total and central):
            return central
        fine = bits + int(self.mean).bit_length() + 16
        mean = Ball.of(self.mean, fine)
        second_weight = exp(log(mean) * start - mean - _log_gamma(start + 1, fine))
        if halves:
            central *= 1 - 2 * normal_tail(2 * self.mean, bits + max(0, -mean.magnitude))
        return central + total * second_weight * self._first_step(bits)

    def density(self, bits: int) -> Ball | None:
        """Σ pⱼ Dⱼ₋₁/(1 − x), which for the gamma law is Σ pⱼ Dⱼ₋₁."""
        a, b, x = self.a, self.b, self.x
        before = replace(self, a=a - 1)._steps()
        total = _nested_sum(before, self._poisson(_ZERO), bits, diagonal=True)
        ratio = a / x if b is None else a / (x * (1 - x) * (a + b - 1))
        return total and total * self._first_step(bits) * _exp(-self.mean, bits) * ratio

    def _central_upper(self, bits: int) -> Ball | None:
        a, b, x = self.a, self.b, self.x
        central = replace(self, mean=_ZERO)
        past_the_middle = self._steps().top > a + 1 if b is None else x * (a + b + 2) > a + 1
        if b and past_the_middle and (swapped := PoissonMixture(b, a, 1 - x, _ZERO).lower(bits)):
            return swapped
        if not _is_short(self._steps(), central._poisson(_ZERO), bits):
            return None
        lost = max(0, -self._first_step(8).magnitude) if past_the_middle else 0
        value = central.lower(bits + lost + 16) if lost <= 4 * bits else None
        return value and 1 - value

    def _steps(self) -> _TermRatio:
        if self.b is None:
            return _TermRatio(self.x, _ZERO, self.a + 1)
        return _TermRatio(self.x * (self.a + self.b), self.x, self.a + 1)

    def _poisson(self, start: Fraction) -> _TermRatio:
        return _TermRatio(self.mean, _ZERO, start + 1)

    def _first_step(self, bits: int) -> Ball:
        """D₀, which is xᵃe⁻ˣ/Γ(a + 1), or xᵃ(1 − x)ᵇ Γ(a + b)/(Γ(a + 1)Γ(b))."""
        a, b, x = self.a, self.b, self.x
        fine = bits + int(a + x + (b or 0)).bit_length() + 24
        total = log(Ball.of(x, fine)) * a - _log_gamma(a + 1, fine)
        if b is None:
            return exp(total - x)
        total += _log_gamma(a + b, fine) - _log_gamma(b, fine)
        return exp(total + log(Ball.of(1 - x, fine)) * b)


def _exp(x: Fraction, bits: int) -> Ball:
    return exp(Ball.of(x, bits + int(x).bit_length() + 4)) if x else Ball.of(1, bits)


def _log_gamma(x: Fraction, bits: int) -> Ball:
    return log_gamma(Ball.of(x, bits))


def _room(outer: _TermRatio, inner: _TermRatio, n: int, diagonal: bool) -> Fraction:
    """One less the greatest ratio, from n on, of uₙwₙ and of uₙ."""
    greatest = outer.greatest_from(n)
    both = greatest * inner.greatest_from(n)
    return 1 - (both if diagonal else max(both, greatest))


def _is_short(outer: _TermRatio, inner: _TermRatio, bits: int, diagonal: bool = False) -> bool:
    """Whether the terms fall quickly by the time that they have cost what the contour would."""
    longest = 2500 + bits * bits // 8
    return _room(outer, inner, longest, diagonal) * longest >= bits


def _nested_sum(
    outer: _TermRatio, inner: _TermRatio, bits: int, diagonal: bool = False
) -> Ball | None:
    """Σ uₙ (w₀ + ··· + wₙ), or Σ uₙwₙ if `diagonal`, with u₀ = w₀ = 1. None if it is too long."""
    if not _is_short(outer, inner, bits, diagonal):
        return None
    p, q, r, s = outer.whole_numbers()
    e, f, g, h = inner.whole_numbers()
    fine, carried = bits + 2 * _GUARD_BITS, not diagonal
    # Each of uₙwₙ, the whole term and the sum is kept twice: rounded down, and negated for up.
    low_product = low_term = low = 1 << fine
    high_product = high_term = high = -low
    exponent = -fine
    for n in count(16, 16):
        for _ in range(16):
            top, bottom, carry = p * e, r * g, p * carried
            low_product, high_product = low_product * top // bottom, high_product * top // bottom
            low_term = low_term * carry // r + low_product
            high_term = high_term * carry // r + high_product
            low, high = low + low_term, high + high_term
            p, r, e, g = p + q, r + s, e + f, g + h
        if (
            -high_term <= low >> bits + _GUARD_BITS
            and (left := _room(outer, inner, n, diagonal)) > 0
        ):
            break
        if (excess := low.bit_length() - fine - 1) > 64:
            low_product, low_term, low = low_product >> excess, low_term >> excess, low >> excess
            high_product, high_term = high_product >> excess, high_term >> excess
            high, exponent = high >> excess, exponent + excess
    # The terms left out add up to at most 2·(the last term)/room².
    high = -high - math.floor(2 * high_term / left**2)
    return Ball(low + high, high - low, exponent - 1, bits + 8)
