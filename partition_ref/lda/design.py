"""Which rule is run, how it comes by Σ, and the standard form of its statistic.

The reduction is Section 1 of proofs_notes/17-lda.md.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from partition_ref.errors import InputError, shown
from partition_ref.exact.functions import log, sqrt
from partition_ref.exact.numbers import Infinity
from partition_ref.exact.real import Operand, Real
from partition_ref.john.setting import Setting, Size

RULES = ("linear", "john", "scikit-learn")
COVARIANCES = ("estimated", "known", "pseudo-inverse")


class StandardForm(NamedTuple):
    """The statistic as scale · u S⁻¹ (κu + v)′, for independent normal u and v of variance I.

    Their means have one direction, and the lengths η and ζ.
    """

    eta: Real
    zeta: Real
    kappa: Real
    scale: Real


@dataclass(frozen=True)
class Design:
    """A rule, a way to come by Σ and a cutoff that suit a setting. `Design.of` checks them."""

    setting: Setting
    rule: str
    covariance: str
    cutoff: Real

    @staticmethod
    def of(setting: Setting, rule: str, covariance: str, cutoff: Operand = 0) -> Design:
        design = Design(
            setting,
            one_of(rule, "rule", RULES),
            one_of(covariance, "covariance", COVARIANCES),
            Real.of(cutoff, "cutoff"),
        )
        if rule != "linear" and design.has_cutoff:
            whose = "John's" if rule == "john" else "scikit-learn's"
            raise InputError(f'{whose} rule has no `cutoff`: it is for `rule="linear"`')
        if design.degrees == 0:
            raise InputError("two samples of one point each give no estimate of Σ", "out-of-range")
        if covariance == "estimated" and design.degrees and design.degrees < setting.p:
            raise InputError(
                f"the estimate of Σ is singular, since N₁ + N₂ − 2 = {design.degrees:,} is below "
                f'p = {setting.p:,}: take larger samples, or `covariance="pseudo-inverse"`',
                "out-of-range",
            )
        return design._as_scikit_learn() if rule == "scikit-learn" else design

    def _as_scikit_learn(self) -> Design:
        """Its priors are the sizes, and it divides the pooled sums by N₁ + N₂ in place of n."""
        n = self.degrees
        if n is None or self.covariance != "estimated":
            raise InputError("scikit-learn's rule needs finite sizes and an estimated `covariance`")
        ratio = reciprocal(self.setting.n1) / reciprocal(self.setting.n2)
        return replace(self, rule="linear", cutoff=log(ratio) * Fraction(n, n + 2))

    @property
    def has_cutoff(self) -> bool:
        return self.cutoff.exact != 0

    @property
    def degrees(self) -> int | None:
        """n = N₁ + N₂ − 2, or None if Σ is known, as it is from an infinite sample."""
        n1, n2 = self.setting.n1, self.setting.n2
        if self.covariance == "known" or isinstance(n1, Infinity) or isinstance(n2, Infinity):
            return None
        return n1 + n2 - 2

    def swapped(self) -> Design:
        """The design for an x from the second population."""
        return Design(self.setting.swapped(), self.rule, self.covariance, -self.cutoff)

    def standard_form(self) -> StandardForm:
        """For means that are not both known."""
        setting = self.setting
        if self.rule == "john":
            # Only the sign of his statistic matters.
            return StandardForm(sqrt(2 * setting.w), setting.zeta, Real(0), Real(1))
        first, second = reciprocal(setting.n1), reciprocal(setting.n2)
        eta = sqrt(setting.distance_squared / (first + second))
        scale = sqrt(first + second + first * second)
        return StandardForm(eta, eta * first / scale, (second - first) / 2 / scale, scale)


def reciprocal(size: Size) -> Fraction:
    """1/N: the variance of a sample's mean, in units of Σ."""
    return Fraction(0) if isinstance(size, Infinity) else Fraction(1, size)


def one_of(value: object, name: str, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"`{name}` is {shown(value)}, but must be one of {', '.join(choices)}")
    return value
