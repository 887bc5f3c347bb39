"""An upper bound that falls with the error, where John has only ½."""

from fractions import Fraction

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.functions import exp
from partition_ref.exact.real import Real
from partition_ref.john.generating_function import FloatEstimate, generating_function
from partition_ref.john.setting import Setting, with_keywords


@with_keywords
def chernoff_bound(setting: Setting) -> Real:
    """The least value on (−1, 0] of M(t) = E exp(t u·v), which is at least P.

    It is 1 at distance 0, so for close populations John's ½ is the better bound.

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
