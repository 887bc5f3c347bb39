"""The fast path of John's series (3.4), (3.5), (3.8) and (4.9): each term from the one before.

The proofs are in proofs_notes/08-john-angle.md and 09-john-series.md.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.functions import cos, exp, pi, sin, sqrt
from partition_ref.exact.hypergeometric import Hypergeometric
from partition_ref.exact.numbers import Number
from partition_ref.exact.planning import least_enough, log_poisson
from partition_ref.exact.real import Operand, Real
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.exact.sums import with_extra_bits
from partition_ref.john.definitions import (
    checked_angle,
    checked_index,
    half_gamma,
    half_gamma_ratio,
    series_tail,
)
from partition_ref.john.setting import ERROR_RANGE, HALF, Setting, with_keywords
from partition_ref.limits import MAX_SERIES_WORK


def angle_density(t: Operand, setting: Setting) -> Real:
    """φ(t) of (3.4): the density of the angle between u and the first axis.

    >>> from partition_ref import reals
    >>> from partition_ref.john import Setting, angle_density
    >>> angle_density(reals.pi() / 6, Setting(p=3, n=1, distance=0))
    Real(1/4)
    """
    p, t = setting.p_with_angle("the density (3.4)"), checked_angle(t)
    x = sqrt(2) * setting.eta * cos(t)
    even, odd = (Hypergeometric(((p + s, 2 * s + 1),), x * x / 4) for s in (0, 1))
    # If x < 0, the larger the two halves, the smaller their sum.
    lost = 2 * even.peak_bits() + 24 if x.estimate() < 0 else 0
    even.plan(lost)  # What is out of reach is refused at once.
    total = with_extra_bits(even.total() + half_gamma_ratio(p + 1, p) * x * odd.total(), lost)
    return half_gamma_ratio(p, p - 1) / sqrt(pi()) * sin(t) ** (p - 2) * exp(-setting.w) * total


def h(s: Number, setting: Setting) -> Real:
    """hₛ(ζ) = ∫₀^π sin^(p−2)t cosˢt Φ(−ζ cos t) dt (3.6), by the expansion (3.8).

    >>> from partition_ref.john import Setting, h
    >>> setting = Setting(p=3, n=10, distance=2)
    >>> h(2, setting), h(1, setting).decimal(places=6)
    (Real(1/3), Decimal('-0.237148'))
    """
    s, p = checked_index(s), setting.p_with_angle("hₛ (3.6)")
    front = half_gamma_ratio(p - 1, p + s) * half_gamma(s + 1)
    return front * (-_mean_excess(s, setting) if s % 2 else HALF)


def _mean_excess(s: int, setting: Setting) -> Real:
    """Gₛ, the mean of Φ(ζ cos t) − ½ that (3.8) gives for an odd s. It exists at p = 1 too."""
    gammas = half_gamma_ratio(s + 2, s + 1) * half_gamma_ratio(setting.p + s, setting.p + s + 1)
    return gammas / sqrt(2 * pi()) * setting.zeta * _expansion(s, setting).total()


def _expansion(s: int, setting: Setting) -> Hypergeometric:
    """The sum over k in (3.8), divided by its first term."""
    return Hypergeometric(((1, 3), (s + 2, setting.p + s + 1)), setting.zeta**2 * -HALF)


def falling_excesses(top: int, setting: Setting, bits: int) -> Iterator[Ball]:
    """Gₛ for the odd s from `top` down to 1: three by (3.8), and the others by their recurrence."""
    p, zeta_squared = setting.p, _short(setting.zeta**2, bits)
    g, next_g, last_g = (_mean_excess(top + k, setting).ball(bits) for k in (0, 2, 4))
    # d is G at s + 2 less G at s. Neither d nor e is negative, so the steps lose nothing.
    d = next_g - g
    e = d - (last_g - next_g) * (top + 3) / (top + p)
    yield g
    for s in range(top - 2, 0, -2):
        e = (d * (p + 1) + e * zeta_squared) * (s + 3) / ((s + p) * (s + 2))
        d = d * (s + 3) / (s + p) + e
        g -= d
        yield g


def _short(value: Real, bits: int) -> Ball | Fraction:
    """A factor for many terms: a fraction if that is short, since it then multiplies faster."""
    exact = value.exact
    return exact if exact and exact.denominator.bit_length() < bits // 8 else value.ball(bits)


@dataclass(frozen=True)
class Series:
    """The series (3.5), or with `odd_only` the series (4.9), open term by term.

    >>> from partition_ref.john import Series, Setting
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
        s = self._index(n)
        return self._weight(s) * (-_mean_excess(s, self.setting) if s % 2 else HALF)

    def partial_sum(self, n: Number) -> Real:
        """The sum of the first n terms, with the leading ½ in (4.9)."""
        if (stop := self._index(n)) <= self.odd_only or not self.setting.distance_squared:
            return Real(HALF if stop else 0)
        if not self.odd_only:
            return self._sum(0, stop)
        return (self._sum(1, stop) + HALF).strictly_between(*ERROR_RANGE)  # Each term is negative.

    def remainder(self, n: Number) -> Real:
        """The sum of the terms from n on, which is the error less `partial_sum(n)`."""
        if (start := self._index(n)) and not self.setting.distance_squared:
            return Real(0)
        return self._sum(start, None) if start else self.total()

    def tail_bound(self, n: Number) -> Real:
        """A bound on the size of `remainder(n)`."""
        s = self._index(n)
        return series_tail(self.setting.w, *([s] if self.odd_only else [s, s + 1]))

    def total(self) -> Real:
        """The whole series, which is John's error. If it is too long, this says so at once."""
        if not self.setting.distance_squared:
            return Real(HALF)
        if self.setting.means_known:
            raise too_long("John's series never ends when both sizes are infinite")
        total = self._sum(int(self.odd_only), None)
        total = with_extra_bits(total + HALF, lost_bits(self.setting)) if self.odd_only else total
        return total.strictly_between(*ERROR_RANGE)

    def _index(self, n: Number) -> int:
        """The s of term n."""
        return (1 + self.odd_only) * checked_index(n, "n") + self.odd_only

    def _weight(self, s: int) -> Real:
        """e⁻ʷ w^(s/2)/Γ(s/2 + 1). Term s of (3.5) is this times ½, or for an odd s times −Gₛ."""
        w = self.setting.w
        return exp(-w) * w ** (s // 2) * (sqrt(w) if s % 2 else 1) / half_gamma(s + 2)

    @pickled_as_call
    def _sum(self, start: int, stop: int | None) -> Real:
        """The terms of this series whose s is from `start` up to `stop`, or else without end."""
        firsts = [start] if self.odd_only else [start, start + 1]

        def enclose(bits: int) -> Ball:
            end, fine = self._plan(start, stop, bits)
            parts = (self.every_second(s, end, stop is None, fine) for s in firsts if s < end)
            return Ball.of(sum(parts, Ball.of(0, fine)), bits)

        self._plan(start, stop, 1)
        return Real.enclosed_by(enclose)

    def every_second(self, first: int, end: int, has_rest: bool, bits: int) -> Ball:
        """The terms s = first, first + 2, … below `end`, and with `has_rest` all later ones."""
        indices, w = range(first, end, 2), _short(self.setting.w, bits)
        total = Ball.of(0, bits)
        if has_rest:  # Each factor is at most ½, and the weights fall at least this fast.
            if (room := 1 - Ball.of(w, bits) * 2 / (indices[-1] + 4)).sign <= 0:
                raise TooWide
            total = total.widened(HALF / room)
        half = Ball(1, 0, -1, bits)
        factors = falling_excesses(indices[-1], self.setting, bits) if first % 2 else repeat(half)
        for s, factor in zip(reversed(indices), factors, strict=False):
            total = (total * w).scaled(1) / (s + 2) + factor
        return total * self._weight(first).ball(bits) * (-1 if first % 2 else 1)

    def _plan(self, start: int, stop: int | None, bits: int) -> tuple[int, int]:
        """The s at which to stop, and the precision."""
        w, lost = max(self.setting.w.estimate(), 1e-300), lost_bits(self.setting)
        peak = max(int(w), start // 2)
        floor = log_poisson(peak, w) - (bits + lost + 8) * math.log(2)
        more = least_enough(lambda k: log_poisson(peak + k, w) < floor, 2) or MAX_SERIES_WORK
        end = stop or 2 * (peak + more)
        # The sum cancels down to about the error, and so do the differences of G.
        fine = bits + 2 * lost + 4 * end.bit_length() + int(w).bit_length()
        if series_work((end - start) // 2, fine) > MAX_SERIES_WORK:
            raise too_long(f"John's series needs {end - start:,} terms of {fine:,} bits here")
        try:
            if end > 1:
                _expansion(1, self.setting).plan(fine)
        except WorkLimitError as error:
            raise too_long(f"in (3.8), {error}") from None
        return end, fine


@with_keywords
def series_probability(setting: Setting) -> Real:
    """John's error from the series (3.5), with hₛ from (3.8).

    >>> from partition_ref.john import series_probability
    >>> series_probability(p=2, n=10, distance=2).decimal(digits=20)
    Decimal('0.17111803237397156598')
    """
    return Series(setting).total()


@with_keywords
def odd_series_probability(setting: Setting) -> Real:
    """John's error from the series (4.9), in which the even terms of (3.5) have summed to ½.

    >>> from partition_ref.john import odd_series_probability
    >>> odd_series_probability(p=3, n1=5, n2=20, distance=1).decimal(digits=20)
    Decimal('0.34751243882322997700')
    """
    return Series(setting, odd_only=True).total()


def series_work(terms: int, bits: int) -> float:
    """The work of so many terms of a series, each a few products, in terms at low precision."""
    return terms * (1 + math.pow(bits / 2500, 1.6))


def lost_bits(setting: Setting) -> int:
    """About the leading zeros of P and of the bound (4.6): both are over Φ(−ζ)."""
    return int(0.73 * setting.zeta.estimate() ** 2) + 12


def too_long(reason: str) -> WorkLimitError:
    """The error for a formula of the paper that is out of reach, which names the fast route."""
    return WorkLimitError(
        f"{reason}; error_probability (the quantity 'probability') gives the error itself at once"
    )
