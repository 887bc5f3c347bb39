"""The fast path of John's series (3.4), (3.5), (3.8) and (4.9): each term from the one before.

The proofs are in proofs_notes/08-john-angle.md and 09-john-series.md.
"""

import math
from dataclasses import dataclass

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import cos, exp, pi, sin, sqrt
from partition_ref.exact.numbers import Number, integer
from partition_ref.exact.planning import least_enough, log_poisson, work
from partition_ref.exact.real import Operand, Real, real_sum
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.exact.sums import Hypergeometric, infinite_sum, with_extra_bits
from partition_ref.john.definitions import (
    checked_angle,
    checked_index,
    half_gamma,
    half_gamma_ratio,
    series_tail,
)
from partition_ref.john.setting import ERROR_RANGE, HALF, Setting, with_keywords
from partition_ref.limits import MAX_SERIES_WORK, MAX_TERM_INDEX


def angle_density(t: Operand, setting: Setting) -> Real:
    """φ(t) of (3.4): the density of the angle between u and the first axis.

    >>> angle_density(pi() / 6, Setting(p=3, n=1, distance=0))
    Real(1/4)
    """
    p, t = setting.p_with_angle("the density (3.4)"), checked_angle(t)
    x = sqrt(2) * setting.eta * cos(t)
    even, odd = (Hypergeometric(((p + s, 2 * s + 1),), x * x / 4) for s in (0, 1))
    # If x < 0, the larger the two halves, the smaller their sum.
    lost = 2 * even.peak_bits() + 24 if x.estimate() < 0 else 0
    if work(*even.plan(lost)) > MAX_SERIES_WORK:
        raise WorkLimitError(f"the series (3.4) cancels by {lost:,} bits here, which is too many")
    total = with_extra_bits(even.total() + half_gamma_ratio(p + 1, p) * x * odd.total(), lost)
    return half_gamma_ratio(p, p - 1) / sqrt(pi()) * sin(t) ** (p - 2) * exp(-setting.w) * total


def h(s: Number, setting: Setting) -> Real:
    """hₛ(ζ) = ∫₀^π sin^(p−2)t cosˢt Φ(−ζ cos t) dt (3.6), by the expansion (3.8).

    >>> setting = Setting(p=3, n=10, distance=2)
    >>> h(2, setting), h(1, setting).decimal(places=6)
    (Real(1/3), Decimal('-0.237148'))
    """
    s, p = checked_index(s), setting.p_with_angle("hₛ (3.6)")
    return half_gamma_ratio(p - 1, p + s) * _reduced_h(s, setting)


def _reduced_h(s: int, setting: Setting) -> Real:
    """hₛ without Γ((p−1)/2)/Γ((p+s)/2), which cancels in (3.5). This exists at p = 1 too."""
    if s % 2 == 0:
        return half_gamma(s + 1) / 2
    gammas = half_gamma(s + 2) * half_gamma_ratio(setting.p + s, setting.p + s + 1)
    return -gammas / sqrt(2 * pi()) * setting.zeta * _expansion(s, setting).total()


def _expansion(s: int, setting: Setting) -> Hypergeometric:
    """The sum over k in (3.8), divided by its first term."""
    return Hypergeometric(((1, 3), (s + 2, setting.p + s + 1)), setting.zeta**2 * -HALF)


@dataclass(frozen=True)
class Series:
    """The series (3.5), or with `odd_only` the series (4.9), open term by term.

    >>> series = Series(Setting(p=2, n=1, distance=1), odd_only=True)
    >>> [str(series.partial_sum(n).decimal(places=4)) for n in range(4)]
    ['0.5000', '0.4449', '0.4346', '0.4336']
    >>> series.tail_bound(3).decimal(digits=2, rounding="up")
    Decimal('0.00028')
    """

    setting: Setting
    odd_only: bool = False

    def term(self, n: Number) -> Real:
        """Term n, counting from 0. In (4.9) it is term s = 2n + 1 of (3.5)."""
        return self._term(self._checked(n), exp(-self.setting.w))

    def partial_sum(self, n: Number) -> Real:
        """The sum of the first n terms, with the leading ½ in (4.9)."""
        return real_sum(map(self.term, range(self._checked(n)))) + HALF * self.odd_only

    def tail_bound(self, n: Number) -> Real:
        """A bound on the distance between `partial_sum(n)` and the error."""
        return self._tail_bound(self._checked(n))

    @pickled_as_call
    def total(self) -> Real:
        """The whole series, which is John's error. If it is too long, this says so at once."""
        if not self.setting.distance_squared:
            return Real(HALF)
        if self.setting.means_known:
            raise too_long("John's series never ends when both sizes are infinite")
        lost, damping = lost_bits(self.setting), exp(-self.setting.w)
        total = infinite_sum(lambda n: self._term(n, damping), self._tail_bound)
        self._check_reach(lost)

        def enclose(bits: int) -> Ball:
            self._check_reach(bits + lost)
            return Ball.of(total.ball(bits + lost) + HALF * self.odd_only, bits)

        return Real.enclosed_by(enclose, between=ERROR_RANGE)

    def _checked(self, n: Number) -> int:
        return integer(n, "n", 0, MAX_TERM_INDEX // 2 if self.odd_only else MAX_TERM_INDEX)

    def _term(self, n: int, damping: Real) -> Real:
        s, w = 2 * n + 1 if self.odd_only else n, self.setting.w
        power = (4 * w) ** (s // 2) * (sqrt(4 * w) if s % 2 else 1)  # (2η²)^(s/2)
        return _reduced_h(s, self.setting) / (sqrt(pi()) * math.factorial(s)) * power * damping

    def _tail_bound(self, n: int) -> Real:
        return series_tail(self.setting.w, *([2 * n + 1] if self.odd_only else [n, n + 1]))

    def _check_reach(self, bits: int) -> None:
        w = max(self.setting.w.estimate(), 1e-300)
        odd_terms = least_enough(
            lambda j: log_poisson(j, w) < -bits * math.log(2), int(w) + 1, MAX_TERM_INDEX // 2
        )
        if odd_terms is None:
            raise too_long(f"John's series needs over {MAX_TERM_INDEX:,} terms here")
        terms, fine = _expansion(1, self.setting).plan(bits)
        if work(odd_terms * terms, fine) > MAX_SERIES_WORK:
            raise too_long(f"(3.8) needs {odd_terms * terms:,} terms of {fine:,} bits here")


@with_keywords
def series_probability(setting: Setting) -> Real:
    """John's error from the series (3.5), with hₛ from (3.8).

    >>> series_probability(p=2, n=10, distance=2).decimal(digits=20)
    Decimal('0.17111803237397156598')
    """
    return Series(setting).total()


@with_keywords
def odd_series_probability(setting: Setting) -> Real:
    """John's error from the series (4.9), in which the even terms of (3.5) have summed to ½.

    >>> odd_series_probability(p=3, n1=5, n2=20, distance=1).decimal(digits=20)
    Decimal('0.34751243882322997700')
    """
    return Series(setting, odd_only=True).total()


def lost_bits(setting: Setting) -> int:
    """About the leading zeros of P and of the bound (4.6): both are over Φ(−ζ)."""
    return int(0.73 * setting.zeta.estimate() ** 2) + 12


def too_long(reason: str) -> WorkLimitError:
    """The error for a formula of the paper that is out of reach, which names the fast route."""
    return WorkLimitError(
        f"{reason}; error_probability (the quantity 'probability') gives the error itself at once"
    )
