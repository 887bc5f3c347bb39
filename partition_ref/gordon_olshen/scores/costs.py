"""Priors and losses (Section 5), and the vote (4.02), (5.01)."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number, point, point_text
from partition_ref.gordon_olshen.measures.discrete import Counts, prior

Vote: TypeAlias = Literal["F", "G"]

VOTES: tuple[Vote, Vote] = ("F", "G")
EVEN_PRIOR = Fraction(1, 2)
UNIT_LOSSES = (1, 1)


@dataclass(frozen=True)
class Costs:
    """The prior π_F, and the losses l_F and l_G for misclassifying an F and a G."""

    prior_f: Fraction
    loss_f: Fraction
    loss_g: Fraction

    @staticmethod
    def of(
        prior_f: Number = EVEN_PRIOR,
        losses: Iterable[Number] = UNIT_LOSSES,
        sizes: Counts | None = None,
    ) -> "Costs":
        """From a user's numbers. Given the sizes of a sample, "sample" means its share of F's."""
        if isinstance(prior_f, str) and prior_f == "sample" and sizes:
            prior_f = Fraction(sizes.f, sizes.total)
        loss_f, loss_g = point(losses, "losses", dimension=2)
        if min(loss_f, loss_g) <= 0:
            raise InputError(
                f"the losses are {point_text((loss_f, loss_g))}, but must be positive",
                "out-of-range",
            )
        return Costs(prior(prior_f), loss_f, loss_g)

    @cached_property
    def f(self) -> Fraction:
        """π_F l_F."""
        return self.prior_f * self.loss_f

    @cached_property
    def g(self) -> Fraction:
        """π_G l_G."""
        return (1 - self.prior_f) * self.loss_g


@dataclass(frozen=True)
class Weighing:
    """What a set of training points weighs and how it votes, in a sample of these sizes.

    >>> weighing = Weighing(Costs.of(), sizes=Counts(f=1, g=6))
    >>> weighing.mass(Counts(1, 3)), weighing.vote(Counts(1, 3)), weighing.vote(Counts(1, 6))
    (Fraction(3, 4), 'F', 'G')
    """

    costs: Costs
    sizes: Counts

    @cached_property
    def units(self) -> tuple[int, int]:
        """Integers in the ratio of an F point's mass to a G point's."""
        ratio = self.costs.prior_f * self.sizes.g / ((1 - self.costs.prior_f) * self.sizes.f)
        return ratio.numerator, ratio.denominator

    def weight(self, counts: Counts) -> int:
        """The mass, in those units."""
        return self.units[0] * counts.f + self.units[1] * counts.g

    def mass(self, counts: Counts) -> Fraction:
        """Ĥₙ = π_F F̂ₙ + π_G Ĝₙ (2.22)."""
        return Fraction(self.weight(counts), self.weight(self.sizes))

    def sides(self, counts: Counts) -> tuple[Fraction, Fraction]:
        """π_F l_F F̂ₙ and π_G l_G Ĝₙ, the two sides of (5.01)."""
        return self.costs.f * counts.f / self.sizes.f, self.costs.g * counts.g / self.sizes.g

    def margin(self, counts: Counts) -> Fraction:
        """The left side less the right."""
        for_f, for_g = self.sides(counts)
        return for_f - for_g

    def vote(self, counts: Counts) -> Vote:
        """(5.01), which is (4.02) at equal costs. A tie, and so an empty box, goes to G."""
        return "F" if self.margin(counts) > 0 else "G"
