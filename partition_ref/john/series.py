"""John's own series for the error: hₛ (3.8), the full series (3.5), and its odd part (4.9).

The tail bounds are proved in proofs_notes/09-john-series.md.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import exp, gamma, gamma_ratio, pi, sqrt
from partition_ref.exact.numbers import Number, integer
from partition_ref.exact.real import Real, real_sum
from partition_ref.john.real_integral import BOUND_BITS, least_enough
from partition_ref.john.setting import ERROR_LIMITS, HALF, Setting, with_keywords

MAX_INDEX = 10_000
# Terms of (3.8) in all, each counted as 1 + (bits/1000)².
MAX_SERIES_WORK = 5_000_000


def h(s: Number, setting: Setting) -> Real:
    """hₛ(ζ) = ∫₀^π sin^(p−2)t cosˢt Φ(−ζ cos t) dt (3.6), by the expansion (3.8).

    >>> setting = Setting(p=3, n1=10, n2=10, distance=2)
    >>> h(2, setting), h(1, setting).decimal(places=6)
    (Real(1/3), Decimal('-0.237148'))
    """
    index = integer(s, "s", 0, MAX_INDEX)
    return gamma_factor(index, setting) * reduced_h(index, setting)


def gamma_factor(s: int, setting: Setting) -> Real:
    """Γ((p−1)/2)/Γ((p+s)/2), which is common to every form of hₛ."""
    require_angle(setting, "hₛ (3.6)")
    return gamma_ratio(Fraction(setting.p - 1, 2), Fraction(setting.p + s, 2))


def reduced_h(s: int, setting: Setting) -> Real:
    """hₛ of (3.8) without its gamma factor, which cancels in (3.5). This exists at p = 1 too."""
    if s % 2 == 0:
        return gamma(Fraction(s + 1, 2)) / 2
    p, zeta = setting.p, setting.zeta
    gammas = gamma(Fraction(s + 2, 2)) * gamma_ratio(Fraction(p + s, 2), Fraction(p + s + 1, 2))

    def enclose(bits: int) -> Ball:
        terms, fine = _inner_plan(setting, bits)
        _check_work(terms, fine)
        return Ball.of(alternating_sum(s, p, (zeta.ball(fine) ** 2).scaled(-1), terms), bits)

    return -gammas / sqrt(2 * pi()) * zeta * Real.enclosed_by(enclose)


def alternating_sum(s: int, p: int, x: Ball, terms: int) -> Ball:
    """The sum over k in (3.8), over its first term. Here x = ζ²/2."""
    total, term = Ball.of(0, x.bits), Ball.of(1, x.bits)
    for k in range(terms):
        total += term
        top = -(2 * k + 1) * (2 * k + s + 2)
        term = term * x * top / ((k + 1) * (2 * k + 3) * (2 * k + p + s + 1))
    # The remainder is no larger than the first term left out.
    return total.widened(term)


@dataclass(frozen=True)
class Series:
    """The series (3.5), or with `odd_only` the series (4.9), open term by term.

    >>> series = Series(Setting(p=2, n1=1, n2=1, distance=1), odd_only=True)
    >>> [str(series.partial_sum(n).decimal(places=4)) for n in range(4)]
    ['0.5000', '0.4449', '0.4346', '0.4336']
    >>> series.tail_bound(3).decimal(digits=2, rounding="up")
    Decimal('0.00028')
    """

    setting: Setting
    odd_only: bool = False

    def term(self, n: Number) -> Real:
        """Term n, counting from 0. In (4.9) it is term s = 2n + 1 of (3.5)."""
        s, w = self._index(n), self.setting.w
        power = (4 * w) ** (s // 2) * (sqrt(4 * w) if s % 2 else 1)  # (2η²)^(s/2)
        return reduced_h(s, self.setting) / (sqrt(pi()) * math.factorial(s)) * power * exp(-w)

    def partial_sum(self, n: Number) -> Real:
        """The sum of the first n terms, with the leading ½ in (4.9)."""
        self._index(n)
        terms = real_sum(map(self.term, range(integer(n, "n"))))
        return terms + HALF if self.odd_only else terms

    def tail_bound(self, n: Number) -> Real:
        """A bound on the distance between `partial_sum(n)` and the error."""
        s, w = self._index(n), self.setting.w
        if w >= Fraction(s + 2, 2):
            return Real(HALF if self.odd_only else 1)
        # |term s| ≤ ½ e^(−w) w^(s/2)/Γ(s/2 + 1), which falls by w/(s/2 + 1) in two steps.
        first = sum(
            sqrt(w) ** i / (2 * gamma(Fraction(i + 2, 2)))
            for i in ([s] if self.odd_only else [s, s + 1])
        )
        return exp(-w) * first / (1 - w / Fraction(s + 2, 2))

    def total(self) -> Real:
        """The whole series, which is John's error. If it is too long, this says so at once."""
        if not self.setting.distance_squared:
            return Real(HALF)
        self._plan(1)
        return Real.enclosed_by(
            lambda bits: Ball.of(self.enclose(*self._plan(bits)), bits), between=ERROR_LIMITS
        )

    def enclose(self, terms: int, bits: int) -> Ball:
        """The error, from so many terms at this precision."""
        tail = self.tail_bound(terms).ball(BOUND_BITS)
        return self.partial_sum(terms).ball(bits).widened(tail)

    def _index(self, n: Number) -> int:
        if self.odd_only:
            return 2 * integer(n, "n", 0, MAX_INDEX // 2) + 1
        return integer(n, "n", 0, MAX_INDEX)

    def _plan(self, bits: int) -> tuple[int, int]:
        """The terms and the precision. The sum cancels down to P, which is over Φ(−ζ)."""
        if self.setting.means_known:
            raise too_long("John's series never ends when both sizes are infinite")
        w = max(float(self.setting.w), 1e-300)
        fine = bits + int(0.73 * float(self.setting.zeta) ** 2) + 24

        def enough(j: int) -> bool:
            return j * math.log(w) - w - math.lgamma(j + 1) < -fine * math.log(2)

        pairs = least_enough(enough, int(w) + 1, MAX_INDEX // 2)
        if pairs is None:
            raise too_long(f"John's series needs over {MAX_INDEX:,} terms here")
        inner, inner_bits = _inner_plan(self.setting, fine)
        _check_work(pairs * inner, inner_bits)
        return (pairs if self.odd_only else 2 * pairs), fine


@with_keywords
def series_probability(setting: Setting) -> Real:
    """John's error from the series (3.5), with hₛ from (3.8).

    >>> series_probability(p=2, n1=10, n2=10, distance=2).decimal(digits=20)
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


def require_angle(setting: Setting, what: str) -> None:
    """Refuse p = 1, where the angle t of (2.21) is 0 or π and has no density."""
    if setting.p == 1:
        raise InputError(f"p is 1, but {what} exists only for p ≥ 2", "out-of-range")


def too_long(reason: str) -> WorkLimitError:
    """The error for a literal formula that is out of reach, which names the fast route."""
    return WorkLimitError(
        f"{reason}; error_probability (the quantity 'probability') gives the error itself at once"
    )


def _inner_plan(setting: Setting, bits: int) -> tuple[int, int]:
    """The terms and the precision for (3.8), whose terms grow to exp(ζ²/2) before they fall."""
    x = max(float(setting.zeta) ** 2 / 2, 1e-300)

    def enough(k: int) -> bool:
        return k * math.log(x) - math.lgamma(k + 1) < -(bits + 10) * math.log(2)

    terms = least_enough(enough, int(x) + 1, MAX_SERIES_WORK) or MAX_SERIES_WORK
    return terms, bits + int(1.45 * x) + 2 * terms.bit_length()


def _check_work(terms: int, bits: int) -> None:
    if terms * (1 + (bits / 1000) ** 2) > MAX_SERIES_WORK:
        raise too_long(f"the expansion (3.8) needs {terms:,} terms of {bits:,} bits here")
