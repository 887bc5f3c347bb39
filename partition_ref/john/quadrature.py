"""The integrals (2.23) and (3.6) by mpmath: second opinions, whose digits are not proved."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from partition_ref.exact.numbers import Number, integer
from partition_ref.john.definitions import checked_index
from partition_ref.john.series import too_long
from partition_ref.john.setting import Setting
from partition_ref.limits import MAX_QUADRATURE_DIGITS

# Past these the integrand's peak is too narrow for the search that finds it.
_MOST_QUADRATURE_DIMENSION = 200
_MOST_QUADRATURE_ETA_SQUARED = 4000
_SEARCH_POINTS = 200


@dataclass(frozen=True)
class Unproved:
    """An mpmath number from quadrature, with mpmath's own guess at its error.

    >>> from partition_ref.john import Setting, probability_by_quadrature
    >>> round(float(probability_by_quadrature(Setting(p=2, n=10, distance=2), digits=5)), 3)
    0.171
    """

    value: Any
    estimated_error: Any
    digits: int

    def __str__(self) -> str:
        import mpmath

        return f"{mpmath.nstr(self.value, self.digits)} (by quadrature, not proved)"

    __repr__ = __str__

    def __float__(self) -> float:
        return float(self.value)


def probability_by_quadrature(setting: Setting, digits: Number = 15) -> Unproved:
    """∫₀^π Φ(−ζ cos t) φ(t) dt (2.23), with φ as a parabolic cylinder function.

    mpmath aims at this many `digits`, which are not proved.

    >>> from partition_ref.john import Setting, probability_by_quadrature
    >>> probability_by_quadrature(Setting(p=2, n1=10, n2=10, distance=2), digits=10)
    0.1711180324 (by quadrature, not proved)
    """
    mp, wanted = _context(setting, digits, "the integral (2.23)")
    if setting.means_known or 2 * setting.w > _MOST_QUADRATURE_ETA_SQUARED:
        raise too_long(f"quadrature is offered up to η² = {_MOST_QUADRATURE_ETA_SQUARED:,}")
    p = setting.p
    eta, zeta = (mp.mpf(x.mpf(bits=mp.prec)) for x in (setting.eta, setting.zeta))
    constant = mp.gamma(p) / (mp.sqrt(mp.pi * 2 ** (p - 2)) * mp.gamma(mp.mpf(p - 1) / 2))

    def integrand(t: Any) -> Any:
        x = eta * mp.cos(t)
        density = mp.exp(x * x / 4 - eta * eta / 2) * mp.pcfd(-p, -x) * mp.sin(t) ** (p - 2)
        return constant * density * mp.ncdf(-zeta * mp.cos(t))

    return _integrate(mp, integrand, mp.pi, wanted)


def h_by_quadrature(s: Number, setting: Setting, digits: Number = 15) -> Unproved:
    """hₛ(ζ) = ∫₀^π sin^(p−2)t cosˢt Φ(−ζ cos t) dt (3.6), with t and π − t taken together.

    mpmath aims at this many `digits`, which are not proved.

    >>> from partition_ref.john import Setting, h_by_quadrature
    >>> h_by_quadrature(2, Setting(p=3, n1=10, n2=10, distance=2), digits=10)
    0.3333333333 (by quadrature, not proved)
    """
    index = checked_index(s)
    mp, wanted = _context(setting, digits, "hₛ (3.6)")
    zeta = mp.mpf(setting.zeta.mpf(bits=mp.prec))

    def integrand(t: Any) -> Any:
        both = -mp.erf(zeta * mp.cos(t) / mp.sqrt(2)) if index % 2 else 1
        return mp.sin(t) ** (setting.p - 2) * mp.cos(t) ** index * both

    return _integrate(mp, integrand, mp.pi / 2, wanted)


def _context(setting: Setting, digits: Number, what: str) -> tuple[Any, int]:
    """A private mpmath context, so that the caller's precision is left alone."""
    import mpmath

    wanted = integer(digits, "digits", 1, MAX_QUADRATURE_DIGITS)
    if setting.p_with_angle(what) > _MOST_QUADRATURE_DIMENSION:
        raise too_long(f"quadrature is offered up to p = {_MOST_QUADRATURE_DIMENSION}")
    context = mpmath.MPContext()
    context.dps = wanted + 10
    return context, wanted


def _integrate(mp: Any, integrand: Callable[[Any], Any], end: Any, digits: int) -> Unproved:
    """mpmath misses narrow peaks and stops at an absolute error: so cut at the peak, and scale."""
    import mpmath

    step = end / _SEARCH_POINTS
    height, peak = max((abs(integrand((k + 0.5) * step)), k) for k in range(_SEARCH_POINTS))
    cuts = {
        min(_SEARCH_POINTS, max(0, peak + k)) for k in (-_SEARCH_POINTS, -12, 0, 12, _SEARCH_POINTS)
    }
    scale = height or 1
    parts = mp.quad(lambda t: integrand(t) / scale, [k * step for k in sorted(cuts)], error=True)
    value, error = (mpmath.mp.make_mpf(mp.mpf(part * scale)._mpf_) for part in parts)
    return Unproved(value, error, digits)
