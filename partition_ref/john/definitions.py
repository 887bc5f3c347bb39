"""John's numbered formulas, each as the paper has it. ρ, δ, η and ζ belong to the `Setting`.

The infinite sums here are slow, and are the judges of series.py and bounds.py. Their tail bounds
are proved in proofs_notes/08 to 10. An angle is in radians, and w = η²/2.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import factorial

from partition_ref.errors import InputError, shown
from partition_ref.exact.functions import cos, exp, gamma, gamma_ratio, normal_cdf, pi, sin, sqrt
from partition_ref.exact.numbers import Number, Point, integer
from partition_ref.exact.real import Operand, Real, real_sum
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.exact.sums import geometric_tail, infinite_sum
from partition_ref.john.setting import HALF, Setting, Size, shrinkage
from partition_ref.limits import MAX_JOHN_DIMENSION, MAX_TERM_INDEX

_MOST_EXACT_DIMENSION = 10_000


def score(x: Point, mean: Point, size: Size, sigma_inverse: Sequence[Point]) -> Fraction:
    """zᵢ = Nᵢ/(Nᵢ+1) · (x̄ᵢ − x) Σ⁻¹ (x̄ᵢ − x)′, each side of (1.1)."""
    d = [a - b for a, b in zip(mean, x, strict=True)]
    axes = range(len(d))
    return shrinkage(size) * sum(d[i] * sigma_inverse[i][j] * d[j] for i in axes for j in axes)


def assigned(scores: Sequence[Fraction]) -> tuple[int, ...]:
    """The populations whose zᵢ is least (5.1)."""
    return tuple(i for i, z in enumerate(scores) if z == min(scores))


def inverse(sigma: Sequence[Point]) -> list[Point]:
    """Σ⁻¹, by Gauss–Jordan elimination. A positive definite Σ has no pivot of 0."""
    p = len(sigma)
    rows = [[*row, *(Fraction(i == j) for j in range(p))] for i, row in enumerate(sigma)]
    for k in range(p):
        rows[k] = [entry / rows[k][k] for entry in rows[k]]
        for i in set(range(p)) - {k}:
            rows[i] = [a - rows[i][k] * b for a, b in zip(rows[i], rows[k], strict=True)]
    return [tuple(row[p:]) for row in rows]


def half_gamma(n: int) -> Real:
    """Γ(n/2)."""
    return gamma(Fraction(n, 2))


def half_gamma_ratio(m: int, n: int) -> Real:
    """Γ(m/2)/Γ(n/2), which can be had where each alone is too large."""
    return gamma_ratio(Fraction(m, 2), Fraction(n, 2))


def first_pair_density(a: Operand, b: Operand, setting: Setting) -> Real:
    """f(a, b) of (2.12): the density of the first coordinates of w⁽¹⁾ and w⁽²⁾.

    `a` is the coordinate of w⁽¹⁾, and `b` that of w⁽²⁾.

    >>> from partition_ref.john import Setting, first_pair_density
    >>> first_pair_density(0, 1, Setting(p=2, n=1, distance_squared=2)).decimal(6)
    Decimal('0.183776')
    """
    a, b, rho, delta = Real.of(a, "a"), Real.of(b, "b"), _rho_below_1(setting), setting.delta
    square = a**2 - 2 * rho * a * (b - delta) + (b - delta) ** 2
    return exp(-square / (2 * (1 - rho**2))) / (2 * pi() * sqrt(1 - rho**2))


def other_pair_density(a: Operand, b: Operand, setting: Setting) -> Real:
    """g(a, b) of (2.13): the density of each later pair of coordinates.

    `a` is the coordinate of w⁽¹⁾, and `b` that of w⁽²⁾.

    >>> from partition_ref.john import Setting, other_pair_density
    >>> other_pair_density(0, 0, Setting(p=2, n=1, distance=1)).decimal(6)
    Decimal('0.183776')
    """
    a, b, rho = Real.of(a, "a"), Real.of(b, "b"), _rho_below_1(setting)
    square = a**2 - 2 * rho * a * b + b**2
    return exp(-square / (2 * (1 - rho**2))) / (2 * pi() * sqrt(1 - rho**2))


def conditional_error(t: Operand, setting: Setting) -> Real:
    """Pr(u·v < 0 | u) = Φ(−ζ cos t), where cos t = u₁/‖u‖ (2.20), (2.22).

    >>> from partition_ref import reals
    >>> from partition_ref.john import Setting, conditional_error
    >>> conditional_error(reals.pi() / 2, Setting(p=2, n=10, distance=2))
    Real(1/2)
    """
    return normal_cdf(-setting.zeta * cos(checked_angle(t)))


def component_density(u1: Operand, chi_squared: Operand, setting: Setting) -> Real:
    """The joint density (3.1) of u₁ and χ² = u₂² + … + uₚ², for χ² > 0.

    It is taken at `u1` and `chi_squared`.

    >>> from partition_ref.john import Setting, component_density
    >>> component_density(0, 2, Setting(p=3, n=1, distance=0)).decimal(6)
    Decimal('0.0733813')
    """
    p, eta = setting.p_with_angle("the density (3.1)"), setting.eta
    u1, chi_squared = Real.of(u1, "u1"), _positive(chi_squared, "chi_squared", or_zero=p > 2)
    constant = sqrt(2) ** -(p - 1) / half_gamma(p - 1)
    normal = exp(-((u1 - eta) ** 2) / 2) / sqrt(2 * pi())
    return constant * sqrt(chi_squared) ** (p - 3) * exp(-chi_squared / 2) * normal


def polar_density(r: Operand, t: Operand, setting: Setting) -> Real:
    """The joint density (3.3) of the length r of u and its angle t with the first axis.

    It is taken at the length `r` and the angle `t`.

    >>> from partition_ref.john import Setting, polar_density
    >>> polar_density(1, 1, Setting(p=2, n=1, distance=0)).decimal(6)
    Decimal('0.193065')
    """
    p, eta, w = setting.p_with_angle("the density (3.3)"), setting.eta, setting.w
    r, t = _positive(r, "r", or_zero=True), checked_angle(t)
    constant = sqrt(2) ** -(p - 2) / (sqrt(pi()) * half_gamma(p - 1))
    return constant * exp(-w - r**2 / 2 + eta * r * cos(t)) * r ** (p - 1) * sin(t) ** (p - 2)


@pickled_as_call
def angle_density(t: Real, p: int, eta: Real) -> Real:
    """φ(t), by the series (3.4)."""

    def term(s: int) -> Real:
        return half_gamma(p + s) / factorial(s) * sqrt(2 * eta**2) ** s * cos(t) ** s

    def tail_bound(s: int) -> Real | None:
        ratio = (eta * cos(t)) ** 2 * (p + s) / ((s + 1) * (s + 2))  # Of term s + 2 to term s.
        return geometric_tail(abs(term(s)) + abs(term(s + 1)), ratio)

    front = exp(-(eta**2) / 2) * sin(t) ** (p - 2) / (sqrt(pi()) * half_gamma(p - 1))
    return front * infinite_sum(term, tail_bound)


@pickled_as_call
def series_probability(p: int, eta: Real, zeta: Real) -> Real:
    """P, by the series (3.5)."""
    front = exp(-(eta**2) / 2) / (sqrt(pi()) * half_gamma(p - 1))

    def term(s: int) -> Real:
        return front * half_gamma(p + s) / factorial(s) * sqrt(2 * eta**2) ** s * h(s, p, zeta)

    return infinite_sum(term, tail_bound=lambda s: series_tail(eta**2 / 2, s, s + 1))


@pickled_as_call
def h(s: int, p: int, zeta: Real) -> Real:
    """hₛ(ζ), by the expansion (3.8)."""
    if s % 2 == 0:
        return half_gamma(p - 1) * half_gamma(s + 1) / half_gamma(p + s) / 2

    def term(k: int) -> Real:
        power = (-HALF) ** k * zeta ** (2 * k + 1) / (factorial(k) * (2 * k + 1))
        return power * half_gamma(p - 1) * half_gamma(2 * k + s + 2) / half_gamma(2 * k + p + s + 1)

    # The remainder is no larger than the first term left out.
    return -infinite_sum(term, tail_bound=lambda k: abs(term(k))) / sqrt(2 * pi())


def h_lower_bound(s: Number, setting: Setting) -> Real:
    """The lower bound (4.2) on hₛ for odd s. The upper bound (4.4) is 0.

    >>> from partition_ref.john import Setting, h_lower_bound
    >>> h_lower_bound(1, Setting(p=3, n=10, distance=2)).decimal(4, rounding="down")
    Decimal('-0.2424')
    """
    s, p, zeta = _odd_index(s), setting.p_with_angle("hₛ (3.6)"), setting.zeta
    gammas = half_gamma(s + 1) * half_gamma_ratio(p - 1, p + s)
    return -gammas * (normal_cdf(zeta * mean_cosine(s, p)) - HALF)


def mean_cosine(s: Number, p: Number) -> Real:
    """a(s) of (4.3): the mean of cos t on (0, π/2) under the weight sin^(p−2)t cosˢt.

    >>> from partition_ref.john import mean_cosine
    >>> mean_cosine(1, p=3), mean_cosine(1, p=1)
    (Real(2/3), Real(1))
    """
    s, p = checked_index(s), integer(p, "p", 1, MAX_JOHN_DIMENSION)
    if p % 2 and p <= _MOST_EXACT_DIMENSION:  # Paired so, the gammas cancel to a rational.
        return half_gamma_ratio(p + s, s + 1) / half_gamma_ratio(p + s + 1, s + 2)
    return half_gamma_ratio(s + 2, s + 1) * half_gamma_ratio(p + s, p + s + 1)


@pickled_as_call
def concavity_bound(p: int, w: Real, zeta: Real) -> Real:
    """The lower bound (4.6)."""

    def term(s: int) -> Real:
        integral = normal_cdf(zeta * mean_cosine(2 * s + 1, p)) - HALF
        return exp(-w) * sqrt(w) ** (2 * s + 1) / gamma(s + 3 * HALF) * integral

    return HALF - infinite_sum(term, tail_bound=lambda s: series_tail(w, 2 * s + 1))


@pickled_as_call
def simple_bound(w: Real, zeta: Real) -> Real:
    """The lower bound (4.7)."""

    def term(s: int) -> Real:
        return exp(-w) * (normal_cdf(zeta) - HALF) * sqrt(w) ** (2 * s + 1) / gamma(s + 3 * HALF)

    return HALF - infinite_sum(term, tail_bound=lambda s: series_tail(w, 2 * s + 1))


@pickled_as_call
def rao_bound(p: int, w: Real, scanned: bool = False) -> Real:
    """The lower bound (4.8). Our scan lacks the factor 1/(2s+1), perhaps by its own fault."""

    def term(s: int) -> Real:
        power = sqrt(w) ** (2 * s + 1) / factorial(s) / (1 if scanned else 2 * s + 1)
        return power * half_gamma(2 * s + p + 1) / half_gamma(2 * s + p)

    # From term s on, each is at most w/(s + ½) times the one before.
    total = infinite_sum(term, tail_bound=lambda s: geometric_tail(term(s), w / (s + HALF)))
    return HALF - exp(-w) * total


@pickled_as_call
def odd_series_probability(p: int, eta: Real, zeta: Real) -> Real:
    """P, by the series (4.9)."""
    front = exp(-(eta**2) / 2) / (sqrt(pi()) * half_gamma(p - 1))

    def term(s: int) -> Real:
        power = sqrt(2 * eta**2) ** (2 * s + 1) / factorial(2 * s + 1)
        return front * half_gamma(2 * s + p + 1) * power * h(2 * s + 1, p, zeta)

    return HALF + infinite_sum(term, tail_bound=lambda s: series_tail(eta**2 / 2, 2 * s + 1))


def series_tail(w: Real, *starts: int) -> Real:
    """A bound on the terms s, s + 2, s + 4, … of (3.5), in all, for each s in `starts`."""
    # |term s| ≤ ½ e^(−w) w^(s/2)/Γ(s/2 + 1), and every second one of these adds up to at most ½.
    first = exp(-w) * real_sum(sqrt(w) ** s / half_gamma(s + 2) for s in starts) / 2
    tail = geometric_tail(first, w / (HALF * min(starts) + 1))
    return Real(HALF * len(starts)) if tail is None else tail


def checked_index(s: Number, name: str = "s") -> int:
    """The index of a term."""
    return integer(s, name, 0, MAX_TERM_INDEX)


def checked_angle(t: Operand) -> Real:
    """The angle t of (2.21)."""
    angle = Real.of(t, "t")
    if angle < 0 or angle > pi():
        raise InputError(f"t is {shown(t)}, but the angle of (2.21) is from 0 to π", "out-of-range")
    return angle


def _odd_index(s: Number) -> int:
    if (index := checked_index(s)) % 2 == 0:
        raise InputError(f"s is {index}, but (4.2) is for odd s", "out-of-range")
    return index


def _positive(x: Operand, name: str, or_zero: bool) -> Real:
    if (value := Real.of(x, name)).sign() < (0 if or_zero else 1):
        wanted = "not be negative" if or_zero else "be positive"
        raise InputError(f"{name} is {shown(x)}, but must {wanted}", "out-of-range")
    return value


def _rho_below_1(setting: Setting) -> Real:
    if setting.means_known:
        raise InputError("ρ is 1 when both sizes are infinite: (2.13) has no density", "not-finite")
    return setting.rho
