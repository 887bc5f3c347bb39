"""The four numbers that John's error depends on, and ρ, δ, η and ζ from them (Section 2)."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol, TypeAlias

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.functions import sqrt
from partition_ref.exact.numbers import INF, Infinity, Number, extended, integer, rational
from partition_ref.exact.real import Real
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.john.covariance import Covariance
from partition_ref.limits import MAX_JOHN_DIMENSION, MAX_MAHALANOBIS_DISTANCE, MAX_TRAINING_SIZE

Size: TypeAlias = int | Infinity


HALF = Fraction(1, 2)
# With Δ > 0, the error lies strictly between these.
ERROR_RANGE = (Fraction(0), HALF)


@dataclass(frozen=True, init=False)
class Setting:
    """The dimension p, the training sizes N₁ and N₂, and the squared Mahalanobis distance Δ².

    `n` gives both sizes at once. An infinite size means that the population's mean is known.

    >>> from partition_ref.john import Setting
    >>> setting = Setting(p=2, n1=10, n2=10, distance=2)
    >>> setting.rho, setting.eta**2, setting.zeta
    (Real(10/11), Real(20), Real(≈0.97590007294853317935))
    """

    p: int
    n1: Size
    n2: Size
    distance_squared: Fraction

    def __init__(
        self,
        p: Number,
        n1: Number | None = None,
        n2: Number | None = None,
        *,
        n: Number | None = None,
        distance: Number | None = None,
        distance_squared: Number | None = None,
    ) -> None:
        if (n is None) == (n1 is None) or (n1 is None) != (n2 is None):
            raise InputTypeError("give both `n1` and `n2`, or else `n` alone")
        object.__setattr__(self, "p", integer(p, "p", 1, MAX_JOHN_DIMENSION))
        object.__setattr__(self, "n1", sample_size(n1, "n1") if n is None else sample_size(n, "n"))
        object.__setattr__(self, "n2", sample_size(n2, "n2") if n is None else self.n1)
        object.__setattr__(self, "distance_squared", _squared(distance, distance_squared))

    def __getstate__(self) -> dict[str, object]:
        """The four numbers alone, without the Reals that are cached beside them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @staticmethod
    def from_means(
        mean1: object,
        mean2: object,
        covariance: object,
        *,
        n1: Number | None = None,
        n2: Number | None = None,
        n: Number | None = None,
    ) -> Setting:
        """The setting of two populations with these means and a common dispersion matrix Σ.

        >>> from partition_ref.john import Setting
        >>> Setting.from_means((0, 0), (1, 1), [[2, 1], [1, 2]], n1=5, n2=8).distance_squared
        Fraction(2, 3)
        """
        sigma = Covariance.of(covariance)
        p = sigma.dimension
        squared = sigma.squared_distance(sigma.point(mean1, "mean1"), sigma.point(mean2, "mean2"))
        return Setting(p, n1, n2, n=n, distance_squared=squared)

    def swapped(self) -> Setting:
        """The setting for an x from the second population: N₁ and N₂ change places (2.1)."""
        return Setting(self.p, self.n2, self.n1, distance_squared=self.distance_squared)

    @property
    def means_known(self) -> bool:
        """Whether both sizes are infinite, so that ρ = 1 and the rule is Bayes's."""
        return isinstance(self.n1, Infinity) and isinstance(self.n2, Infinity)

    def p_with_angle(self, formula: str) -> int:
        """p, for a formula in the angle t of (2.21), which at p = 1 has no density."""
        if self.p == 1:
            raise InputError(f"p is 1, but {formula} exists only for p ≥ 2", "out-of-range")
        return self.p

    @property
    def distance(self) -> Real:
        """Δ, the Mahalanobis distance between the two means."""
        return sqrt(self.distance_squared)

    @cached_property
    def rho(self) -> Real:
        """ρ, the correlation of the two standardised differences (2.8)."""
        return sqrt(shrinkage(self.n1) * shrinkage(self.n2))  # shrinkage(N) = N/(N+1)

    @cached_property
    def delta(self) -> Real:
        """δ, the length of the mean of the second standardised difference (2.14)."""
        return sqrt(shrinkage(self.n2) * self.distance_squared)  # shrinkage(N) = N/(N+1)

    @cached_property
    def eta(self) -> Real:
        """η, the mean of u₁ (2.18)."""
        if self.means_known:
            return sqrt(2 * self.w)  # Here ρ = 1, so η is 0 at distance 0 and otherwise refused.
        return self.delta / sqrt(2 * (1 - self.rho))

    @cached_property
    def zeta(self) -> Real:
        """ζ, the mean of v₁ (2.19)."""
        return self.delta / sqrt(2 * (1 + self.rho))

    @cached_property
    def rho_squared(self) -> Fraction:
        """ρ², which is rational."""
        return shrinkage(self.n1) * shrinkage(self.n2)

    @cached_property
    def delta_squared(self) -> Fraction:
        """δ², which is rational."""
        return shrinkage(self.n2) * self.distance_squared

    @cached_property
    def w(self) -> Real:
        """w = η²/2, written so that nothing cancels when ρ is near 1."""
        return self.sum_of_squares * (1 + self.rho) / 4

    @cached_property
    def sum_of_squares(self) -> Fraction:
        """A = η² + ζ² = δ²/(1−ρ²), which is rational."""
        if not self.distance_squared:
            return Fraction(0)
        if self.means_known:
            raise InputError("η (2.18) is infinite when both sizes are", "not-finite")
        return self.delta_squared / (1 - self.rho_squared)

    @cached_property
    def product_of_squares(self) -> Fraction:
        """B² = η²ζ² = Aδ²/4, which is rational."""
        return self.sum_of_squares * self.delta_squared / 4


def sample_size(value: object, name: str) -> Size:
    """A training size: a whole number from 1 to the limit, or infinite."""
    is_whole = type(value) is int or (type(value) is str and value.isdigit())
    if not is_whole and extended(value, name) == INF:
        return INF
    return integer(value, name, 1, MAX_TRAINING_SIZE)


def shrinkage(size: Size) -> Fraction:
    """N/(N+1): one over the variance of x̄ − x, in units of Σ."""
    return Fraction(1) if isinstance(size, Infinity) else Fraction(size, size + 1)


def _squared(distance: Number | None, distance_squared: Number | None) -> Fraction:
    if (distance is None) == (distance_squared is None):
        raise InputError("give either distance or distance_squared, and not both")
    name, given, power = "distance", distance, 1
    if distance is None:
        name, given, power = "distance_squared", distance_squared, 2
    n, d = (value := rational(given, name)).as_integer_ratio()
    if not 0 <= n <= d * MAX_MAHALANOBIS_DISTANCE**power:
        raise InputError(
            f"{name} is {shown(given)}, but must be from 0 to {MAX_MAHALANOBIS_DISTANCE**power:,}",
            "out-of-range",
        )
    return value if distance is None else Fraction(n * n, d * d)


class SettingFunction(Protocol):
    """A function of a `Setting`, which also takes the setting's own keywords."""

    def __call__(
        self,
        setting: Setting | None = None,
        *,
        p: Number | None = None,
        n1: Number | None = None,
        n2: Number | None = None,
        n: Number | None = None,
        distance: Number | None = None,
        distance_squared: Number | None = None,
    ) -> Real: ...


def setting_from(setting: Setting | None, keywords: dict[str, Any]) -> Setting:
    """The setting that a caller gave, either whole or by its keywords."""
    if isinstance(setting, Setting) and not keywords:
        return setting
    known = {"p", "n1", "n2", "n", "distance", "distance_squared"}
    if setting is not None or not {"p"} <= keywords.keys() <= known:
        raise InputTypeError(
            "give a Setting, or else the keywords p, n1 and n2 (or n), and distance "
            "(or distance_squared)"
        )
    return Setting(**keywords)


def with_keywords(function: Callable[[Setting], Real]) -> SettingFunction:
    """Let `function(setting)` also be called as `function(p=…, n1=…, n2=…, distance=…)`."""

    of_setting = pickled_as_call(function)

    @functools.wraps(function)
    def call(setting: Setting | None = None, **keywords: Any) -> Real:
        return of_setting(setting_from(setting, keywords))

    # So that help() shows the keywords.
    call.__dict__["__signature__"] = inspect.signature(
        functools.partial(SettingFunction.__call__, call)
    )
    return call
