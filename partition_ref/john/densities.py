"""The densities of Sections 2 and 3, and the error given the angle t. An angle is in radians."""

import math
from fractions import Fraction

from partition_ref.errors import InputError, shown
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.functions import (
    cos,
    exp,
    gamma,
    gamma_ratio,
    normal_cdf,
    normal_density,
    pi,
    sin,
    sqrt,
)
from partition_ref.exact.real import Operand, Real
from partition_ref.exact.special import gamma_step
from partition_ref.john.real_integral import least_enough
from partition_ref.john.series import require_angle, too_long
from partition_ref.john.setting import Setting

MAX_DENSITY_TERMS = 20_000


def first_pair_density(a: Operand, b: Operand, setting: Setting) -> Real:
    """f(a, b) of (2.12): the density of the first coordinates of w⁽¹⁾ and w⁽²⁾.

    >>> first_pair_density(0, 1, Setting(p=2, n1=1, n2=1, distance_squared=2)).decimal(6)
    Decimal('0.183776')
    """
    return other_pair_density(a, Real.of(b, "b") - setting.delta, setting)


def other_pair_density(a: Operand, b: Operand, setting: Setting) -> Real:
    """g(a, b) of (2.13): the density of each later pair of coordinates.

    >>> other_pair_density(0, 0, Setting(p=2, n1=1, n2=1, distance=1)).decimal(6)
    Decimal('0.183776')
    """
    if setting.means_known:
        raise InputError("ρ is 1 when both sizes are infinite: (2.13) has no density", "not-finite")
    x, y, gap = Real.of(a, "a"), Real.of(b, "b"), 1 - setting.rho_squared
    return exp(-(x**2 - 2 * setting.rho * x * y + y**2) / (2 * gap)) / (2 * pi() * sqrt(gap))


def component_density(u1: Operand, chi_squared: Operand, setting: Setting) -> Real:
    """The joint density (3.1) of u₁ and χ² = u₂² + … + uₚ², for χ² > 0.

    >>> component_density(0, 2, Setting(p=3, n1=1, n2=1, distance=0)).decimal(6)
    Decimal('0.0733813')
    """
    require_angle(setting, "the density (3.1)")
    p, square = setting.p, Real.of(chi_squared, "chi_squared")
    if square < 0 or (p == 2 and square == 0):
        raise InputError(
            f"chi_squared is {shown(chi_squared)}, but must be positive", "out-of-range"
        )
    constant = gamma(Fraction(p - 1, 2)) * sqrt(2) ** (p - 1)
    spread = sqrt(square) ** (p - 3) * exp(-square / 2) / constant
    return spread * normal_density(Real.of(u1, "u1") - setting.eta)


def polar_density(r: Operand, t: Operand, setting: Setting) -> Real:
    """The joint density (3.3) of the length r of u and its angle t with the first axis.

    >>> polar_density(1, 1, Setting(p=2, n1=1, n2=1, distance=0)).decimal(6)
    Decimal('0.193065')
    """
    require_angle(setting, "the density (3.3)")
    p, length, angle = setting.p, Real.of(r, "r"), _angle(t)
    if length < 0:
        raise InputError(f"r is {shown(r)}, but must not be negative", "out-of-range")
    constant = gamma(Fraction(p - 1, 2)) * sqrt(pi()) * sqrt(2) ** (p - 2)
    exponent = -setting.w - length**2 / 2 + setting.eta * length * cos(angle)
    return exp(exponent) * length ** (p - 1) * sin(angle) ** (p - 2) / constant


def angle_density(t: Operand, setting: Setting) -> Real:
    """φ(t) of (3.4): the density of the angle between u and the first axis.

    >>> angle_density(pi() / 6, Setting(p=3, n1=1, n2=1, distance=0))
    Real(1/4)
    """
    require_angle(setting, "the density (3.4)")
    p, angle = setting.p, _angle(t)
    x = sqrt(2) * setting.eta * cos(angle)
    front = gamma_ratio(Fraction(p, 2), Fraction(p - 1, 2)) / sqrt(pi()) * sin(angle) ** (p - 2)
    if x.exact == 0:
        return front * exp(-setting.w)
    rough = float(x.enclosure(places=3)[0])  # Unlike a rounding, this is settled at a tie too.
    _density_plan(p, rough, 1)

    def enclose(bits: int) -> Ball:
        terms, fine = _density_plan(p, rough, bits)
        return Ball.of(density_sum(p, x.ball(fine), terms), bits)

    return front * exp(-setting.w) * Real.enclosed_by(enclose)


def density_sum(p: int, x: Ball, pairs: int) -> Ball:
    """Σ Γ((p+s)/2)/Γ(p/2) · xˢ/s!, from so many pairs of terms (proofs_notes/08-john-angle.md)."""
    total, even, odd = Ball.of(0, x.bits), Ball.of(1, x.bits), gamma_step(p, x.bits) * x
    square = x * x

    def ratio(s: int) -> Ball:
        return square * (p + s) / (2 * (s + 1) * (s + 2))

    for s in range(0, 2 * pairs, 2):
        total += even + odd
        even, odd = even * ratio(s), odd * ratio(s + 1)
    # The ratio of term s + 2 to term s falls with s, so a geometric series bounds the rest.
    room = 1 - ratio(2 * pairs)
    if room.sign <= 0:
        raise TooWide
    return total.widened((abs(even) + abs(odd)) / room)


def conditional_error(t: Operand, setting: Setting) -> Real:
    """Pr(u·v < 0 | u) = Φ(−ζ cos t), where cos t = u₁/‖u‖ (2.20), (2.22).

    >>> conditional_error(pi() / 2, Setting(p=2, n1=10, n2=10, distance=2))
    Real(1/2)
    """
    return normal_cdf(-setting.zeta * cos(_angle(t)))


def _angle(t: Operand) -> Real:
    angle = Real.of(t, "t")
    if angle < 0 or angle > pi():
        raise InputError(f"t is {shown(t)}, but the angle of (2.21) is from 0 to π", "out-of-range")
    return angle


def _density_plan(p: int, x: float, bits: int) -> tuple[int, int]:
    """The pairs of terms and the precision. For x < 0, the larger the terms, the less their sum."""
    size = abs(x) + 1e-3
    peak = size * (size + math.sqrt(size * size + 8 * p)) / 4

    def log_term(s: float) -> float:
        gammas = math.lgamma((p + s) / 2) - math.lgamma(p / 2) - math.lgamma(s + 1)
        return gammas + s * math.log(size)

    top = max(0.0, log_term(peak))
    floor = (-top if x < 0 else top) - (bits + 20) * math.log(2)
    pairs = least_enough(
        lambda n: log_term(2 * n) < floor, int(peak / 2) + 2, MAX_DENSITY_TERMS // 2
    )
    if pairs is None:
        raise too_long(f"the series (3.4) needs over {MAX_DENSITY_TERMS:,} terms here")
    return pairs, bits + 40 + (int(2.9 * top) if x < 0 else 0)
