"""The fast path of the bounds of Section 4. Round a lower bound down, and an upper bound up.

Always (4.8) as scanned ≤ (4.8) ≤ (4.7) ≤ (4.6) ≤ P ≤ ½, and none is clipped at 0. The proofs
are in proofs_notes/10-john-bounds.md.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from partition_ref.errors import InputError
from partition_ref.exact import special
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.functions import exp, normal_cdf
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import OpenInterval
from partition_ref.john.fast.generating_function import FloatEstimate, generating_function
from partition_ref.john.poisson_mean import PoissonMean
from partition_ref.john.series import lost_bits
from partition_ref.john.setting import ERROR_RANGE, HALF, Setting, with_keywords

# A rational beside the value is of use only if it is short enough to be a rounding boundary.
_LONGEST_BOUNDARY_BITS = 100_000


@with_keywords
def half_bound(setting: Setting) -> Real:
    """John's upper bound in (4.5) and (4.6): the even terms of (3.5), which sum to ½.

    >>> from partition_ref.john import half_bound
    >>> half_bound(p=2, n1=10, n2=10, distance=2)
    Real(1/2)
    """
    return Real(HALF)


@with_keywords
def concavity_bound(setting: Setting) -> Real:
    """The lower bound (4.5) = (4.6): ½ − e^(−w) Σ w^(s+½)/Γ(s+3/2) · (Φ(ζ a(2s+1)) − ½).

    The weights sum to 1 − 2Φ(−η), so this is Φ(−η) plus a sum of positive terms.

    >>> from partition_ref.john import concavity_bound
    >>> concavity_bound(p=2, n1=10, n2=10, distance=2).decimal(digits=10, rounding="down")
    Decimal('0.1709584374')
    """
    if setting.p == 1 or setting.means_known or not setting.distance_squared:
        return simple_bound(setting)  # Then ζ a(s) = ζ wherever the weights lie.

    def values(first: int, bits: int, needed: Iterator[int]) -> Iterator[Ball]:
        top, p = special.gamma_step(2 * first + 2, bits), setting.p
        factor = setting.w.ball(bits).sqrt() / top
        x = -setting.zeta.ball(bits) * top / special.gamma_step(2 * first + p + 1, bits)
        for s, precision in enumerate(needed, first):  # x is −ζ a(2s+1).
            yield factor * special.normal_cdf(Ball.of(x, precision))
            factor = factor * (2 * s + 2) / (2 * s + 3)
            x = x * ((2 * s + 3) * (2 * s + p + 1)) / ((2 * s + 2) * (2 * s + p + 2))

    ceiling = int(setting.delta_squared / 3) + 1  # ζ² ≤ δ²/3, since ρ ≥ ½.
    mean = PoissonMean(setting.w, setting.p, values, growth=ceiling)
    lost = lost_bits(setting)
    mean.plan(1, lost)  # What is out of reach is refused at once.
    return Real.enclosed_by(
        lambda bits, tail: tail + mean.plan(bits, lost).enclose(),
        normal_cdf(-setting.eta),
        between=ERROR_RANGE,
    )


@with_keywords
def simple_bound(setting: Setting) -> Real:
    """The lower bound (4.7), whose series sums to Φ(η)Φ(−ζ) + Φ(−η)Φ(ζ): the error at p = 1.

    >>> from partition_ref.john import simple_bound
    >>> simple_bound(p=2, n1=10, n2=10, distance=2).decimal(digits=10, rounding="down")
    Decimal('0.1645595907')
    """
    second = normal_cdf(-setting.zeta)
    if setting.means_known or not setting.distance_squared:
        return second
    first = normal_cdf(-setting.eta)
    return Real.enclosed_by(
        lambda _, a, b: (1 - a) * b + a * (1 - b), first, second, between=ERROR_RANGE
    )


@with_keywords
def rao_bound(setting: Setting) -> Real:
    """The lower bound (4.8): ½ − e^(−w) Σ w^(s+½)/((2s+1) s!) · Γ(s+(p+1)/2)/Γ(s+p/2).

    This is what Rao's argument yields. As both sizes grow it tends to 0.

    >>> from partition_ref.john import rao_bound
    >>> rao_bound(p=2, n1=10, n2=10, distance=2).decimal(digits=10, rounding="down")
    Decimal('-0.01437232127')
    """
    if setting.means_known and setting.distance_squared:
        return Real(0)
    if setting.p > 1 or not setting.distance_squared:
        return _rao(setting, scanned=False)
    # At p = 1 the terms are half the weights of (4.6).
    return normal_cdf(-setting.eta).strictly_between(*ERROR_RANGE)


@with_keywords
def scanned_rao_bound(setting: Setting) -> Real:
    """The lower bound (4.8) as our scan seems to have it, without 1/(2s+1): true, far weaker.

    The fault may be the scan's, whose stray denominator s could be the rest of 2s + 1.

    >>> from partition_ref.john import scanned_rao_bound
    >>> scanned_rao_bound(p=2, n1=10, n2=10, distance=2).decimal(digits=10, rounding="down")
    Decimal('-9.753411114')
    """
    if setting.means_known and setting.distance_squared:
        raise InputError("(4.8) as scanned is −∞ when both sizes are infinite", "not-finite")
    return _rao(setting, scanned=True)


def _rao(setting: Setting, scanned: bool) -> Real:
    if not setting.distance_squared:
        return Real(HALF)

    def values(first: int, bits: int, _: Iterator[int]) -> Iterator[Ball]:
        value = setting.w.ball(bits).sqrt() * special.gamma_step(2 * first + setting.p, bits)
        for s in count(first):
            yield value / (1 if scanned else 2 * s + 1)
            value = value * (2 * s + setting.p + 1) / (2 * s + setting.p)

    mean = PoissonMean(setting.w, setting.p, values)
    # The sum is below √(w(w + p)) ≤ A + p.
    ends = (-setting.sum_of_squares - setting.p, HALF)
    if scanned:
        ends = _cut_at_nearby_rational(ends, setting)
    return Real.enclosed_by(
        lambda bits: Ball.of(HALF - mean.plan(bits + 8).enclose(), bits), between=ends
    )


def _cut_at_nearby_rational(ends: OpenInterval, setting: Setting) -> OpenInterval:
    """At p = 2k + 1 the scanned sum is within about e^(−w) of a rational R, on a known side.

    R is often a short decimal, and no tightening could tell the sum from it.
    """
    w, k = setting.w.exact, setting.p // 2
    if setting.p % 2 == 0 or w is None or w < 100:
        return ends
    if k * (k * w.numerator * w.denominator).bit_length() > _LONGEST_BOUNDARY_BITS:
        return ends
    total = Fraction(1)  # R/w = Σ C(k, j) ½(½ − 1)···(½ − j + 1)/wʲ, by Horner's rule.
    for j in reversed(range(k)):
        total = 1 + total * ((k - j) * (HALF - j) / ((j + 1) * w))
    # The sum is below R for odd k, and above it for even k.
    low, high = ends
    return (max(low, HALF - w * total), high) if k % 2 else (low, min(high, HALF - w * total))


@with_keywords
def chernoff_bound(setting: Setting) -> Real:
    """The least value on (−1, 0] of M(t) = E exp(t u·v), which is at least P.

    It is 1 at distance 0, so for close populations John's ½ is the better bound.

    >>> from partition_ref.john import chernoff_bound
    >>> chernoff_bound(p=3, n1=10, n2=10, distance=20).decimal(digits=3, rounding="up")
    Decimal('2.25E-21')
    """
    if not setting.distance_squared or setting.means_known:
        return exp(-setting.distance_squared / 8)
    return Real.enclosed_by(
        lambda bits: least_value(setting, _saddle(setting, bits + 24), bits),
        between=(Fraction(0), Fraction(1)),
    )


def least_value(setting: Setting, t: Fraction, bits: int) -> Ball:
    """The least value of M, from its value and slope at any t (proofs_notes/10-john-bounds.md)."""
    point = Ball.of(t, bits + 24)
    slope = _cubic(setting, point)[0] / (1 - point * point) ** 2
    value = generating_function(setting, t, bits)
    # (log M)″ ≥ p + A/8, so log M falls at most slope²/(2p + A/4) below its value at t.
    return value.widened(value * slope * slope / (2 * setting.p + setting.sum_of_squares / 4))


def _cubic(setting: Setting, t: Ball) -> tuple[Ball, Ball]:
    """(1 − t²)² times the slope of log M, and the derivative of that."""
    p, b = setting.p, Ball.of(setting.product_of_squares, t.bits).sqrt()
    linear = Ball.of(setting.sum_of_squares, t.bits) + p
    return b + t * (linear + t * (b - p * t)), linear + t * (2 * b - 3 * p * t)


def _saddle(setting: Setting, bits: int) -> Fraction:
    """Nearly where M is least, by Newton's method."""
    t = Ball.of(Fraction(FloatEstimate.of(setting).saddle), bits)
    for _ in range((bits // 32).bit_length()):
        value, slope = _cubic(setting, t)
        t -= value / slope
        t = Ball(t.mid, 0, t.exponent, bits)
    if t.magnitude > 0:
        raise TooWide
    return t.ends()[0]
