"""The random variable Q = Σ wⱼ χ²(kⱼ, λⱼ) + σZ, with independent terms, as checked data."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from partition_ref.exact.guesses import guessing, roughly
from partition_ref.exact.real import Real, real_sum


class Term(NamedTuple):
    """w χ²(k, λ), with w ≠ 0, k > 0 and λ ≥ 0."""

    weight: Real
    df: Real
    noncentrality: Real


@dataclass(frozen=True, eq=False)
class Form:
    """Its terms and σ ≥ 0. There is a term, or σ > 0."""

    terms: tuple[Term, ...]
    sd: Real

    @cached_property
    def signs(self) -> frozenset[int]:
        """The signs that Q can have."""
        return frozenset([-1, 1] if self.sd else [term.weight.sign() for term in self.terms])

    @cached_property
    def total_df(self) -> Real:
        """Σ kⱼ, which sets how the law behaves near 0."""
        return real_sum(term.df for term in self.terms)

    @cached_property
    def mean_and_variance(self) -> tuple[Decimal, Decimal]:
        """Both roughly, for guesses."""
        with guessing():
            terms = [tuple(map(roughly, term)) for term in self.terms]
            mean = sum((w * (k + nc) for w, k, nc in terms), Decimal(0))
            variance = sum(2 * w * w * (k + 2 * nc) for w, k, nc in terms) + roughly(self.sd) ** 2
        return mean, variance


def merged(terms: Iterable[Term]) -> tuple[Term, ...]:
    """The same sum without zero weights, and with one term for weights known to be equal."""
    by_weight: dict[Hashable, Term] = {}
    for term in terms:
        if term.weight:
            key = identity(term.weight)
            if same := by_weight.get(key):
                term = Term(term.weight, same.df + term.df, same.noncentrality + term.noncentrality)
            by_weight[key] = term
    return tuple(by_weight.values())


def identity(value: Real) -> Hashable:
    """A key that two numbers share only if they are equal. Finding it takes no tightening."""
    return value.form or id(value)
