"""Two textbook approximations to the error of LDA with cutoff 0. Neither has an error bound."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from partition_ref.errors import InputError
from partition_ref.exact.functions import normal_cdf, normal_density, sqrt
from partition_ref.exact.real import Real
from partition_ref.john.setting import Setting, setting_from
from partition_ref.lda.design import Design, one_of, reciprocal


def _okamoto(setting: Setting) -> Real:
    """Okamoto (1963), to first order. At a fixed p it is off by O(1/N²)."""
    first, second = reciprocal(setting.n1), reciprocal(setting.n2)
    n = Design.of(setting, "linear", "estimated").degrees
    others, square = setting.p - 1, setting.distance_squared
    means = first * (square + 12 * others) + second * (square - 4 * others)
    estimate = 4 * others * square / n if n else 0
    half = setting.distance / 2
    return normal_cdf(-half) + normal_density(half) * (means + estimate) / (32 * half)


def _deev_raudys(setting: Setting) -> Real:
    """The limit of Deev (1970) and Raudys (1972). At a fixed p/N it is off by O(1/N)."""
    first, second = (setting.p * reciprocal(size) for size in (setting.n1, setting.n2))
    n = Design.of(setting, "linear", "estimated").degrees
    left = 1 - Fraction(setting.p, n + 2) if n else 1
    square = setting.distance_squared
    return normal_cdf(-(square + second - first) / 2 * sqrt(left / (square + first + second)))


METHODS = {"okamoto": _okamoto, "deev-raudys": _deev_raudys}


@dataclass(frozen=True)
class Approximation:
    """What a formula gives, as a float. It is not the error, and is not proved to be near it.

    >>> from partition_ref.lda import approximation
    >>> round(float(approximation("okamoto", p=20, n=15, distance=2)), 2)
    0.32
    """

    method: str
    value: float

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.value:.6g} (an approximation: {self.method})"

    __repr__ = __str__


def approximation(method: str, setting: Setting | None = None, **keywords: Any) -> Approximation:
    """The error of LDA for an x from the first population. `method` is "okamoto" or "deev-raudys".

    >>> from partition_ref.lda import approximation
    >>> approximation("deev-raudys", p=20, n=15, distance=2)
    0.327... (an approximation: deev-raudys)
    """
    formula = METHODS[one_of(method, "method", tuple(METHODS))]
    setting = setting_from(setting, keywords)
    if not setting.distance_squared:
        raise InputError("the approximations need a distance above 0", "out-of-range")
    try:
        return Approximation(method, float(formula(setting)))
    except OverflowError:
        raise InputError(f"{method} is past every float here", "not-finite") from None
