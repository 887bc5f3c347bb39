"""John's rule for k populations, (1.1) and (5.1), in exact arithmetic."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from partition_ref.errors import InputError
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import exp, gamma, normal_cdf, sqrt
from partition_ref.exact.numbers import Number, Point, integer, items, point, rational
from partition_ref.exact.real import Real
from partition_ref.john.covariance import Covariance
from partition_ref.john.setting import Size, sample_size, shrinkage
from partition_ref.samples.columns import table_rows

MAX_DEGREES_OF_FREEDOM = 100_000


@dataclass(frozen=True)
class Classification:
    """The statistics zᵢ of one point (5.1), and what they decide. Populations count from 0."""

    scores: tuple[Fraction, ...]
    p: int

    @property
    def best(self) -> tuple[int, ...]:
        """Every population with the least zᵢ."""
        least = min(self.scores)
        return tuple(i for i, score in enumerate(self.scores) if score == least)

    @property
    def population(self) -> int:
        """The population assigned. The paper is silent on ties, and the first is taken."""
        return self.best[0]

    @property
    def tied(self) -> bool:
        """Whether several populations share the least zᵢ."""
        return len(self.best) > 1

    @property
    def significance_levels(self) -> tuple[Real, ...]:
        """The level αᵢ at which each population is rejected as the point's source (Section 1)."""
        return tuple(significance_level(score, self.p) for score in self.scores)


@dataclass(frozen=True, init=False)
class Classifier:
    """The rule that assigns x to the population with the least zᵢ (1.1), (5.1).

    >>> rule = Classifier.from_samples([[(0, 0), (2, 0)], [(4, 3)]], [[1, 0], [0, 1]])
    >>> verdict = rule.classify((2, 1))
    >>> verdict.scores, verdict.population, verdict.tied
    ((Fraction(4, 3), Fraction(4, 1)), 0, False)
    """

    means: tuple[Point, ...]
    sizes: tuple[Size, ...]
    covariance: Covariance

    def __init__(self, means: object, sizes: object, covariance: object) -> None:
        sigma = Covariance.of(covariance)
        rows, counts = table_rows(means, "means"), items(sizes, "sizes")
        if len(rows) < 2:
            raise InputError(
                f"(5.1) needs two or more populations, not {len(rows)}", "out-of-range"
            )
        if len(counts) != len(rows):
            raise InputError(
                f"there are {len(rows)} means but {len(counts)} sizes", "dimension-mismatch"
            )
        points = tuple(point(row, f"means[{i}]", sigma.dimension) for i, row in enumerate(rows))
        checked = tuple(sample_size(count, f"sizes[{i}]") for i, count in enumerate(counts))
        object.__setattr__(self, "means", points)
        object.__setattr__(self, "sizes", checked)
        object.__setattr__(self, "covariance", sigma)

    @staticmethod
    def from_samples(samples: object, covariance: object) -> Classifier:
        """The rule trained on one table of rows for each population, with Σ known."""
        sigma = Covariance.of(covariance)
        means, sizes = [], []
        for i, sample in enumerate(items(samples, "samples")):
            given = table_rows(sample, f"samples[{i}]")
            if not given:
                raise InputError(f"samples[{i}] has no rows, so it has no mean", "out-of-range")
            rows = [point(x, f"samples[{i}][{j}]", sigma.dimension) for j, x in enumerate(given)]
            means.append([sum(column) / Fraction(len(rows)) for column in zip(*rows, strict=True)])
            sizes.append(len(rows))
        return Classifier(means, sizes, sigma)

    def classify(self, x: object) -> Classification:
        """zᵢ = Nᵢ/(Nᵢ+1) · (x̄ᵢ − x) Σ⁻¹ (x̄ᵢ − x)′ for each population (2.2), (2.3), (5.1)."""
        where = point(x, "x", self.covariance.dimension)
        scores = tuple(
            shrinkage(size) * self.covariance.squared_distance(mean, where)
            for mean, size in zip(self.means, self.sizes, strict=True)
        )
        return Classification(scores, self.covariance.dimension)

    def predict(self, rows: object) -> list[int]:
        """The population assigned to each row."""
        p = self.covariance.dimension
        points = [point(x, f"rows[{i}]", p) for i, x in enumerate(table_rows(rows, "rows"))]
        return [self.classify(x).population for x in points]


def significance_level(score: Number, p: Number) -> Real:
    """Pr(χ²ₚ > z), the level of the test of Section 1. Integration by parts makes it a finite sum.

    >>> significance_level("5.991", 2).decimal(places=4)
    Decimal('0.0500')
    """
    z, degrees = rational(score, "score"), integer(p, "p", 1, MAX_DEGREES_OF_FREEDOM)
    if z <= 0:
        return Real(1)
    odd = degrees % 2

    def enclose(bits: int, total: Ball, term: Ball) -> Ball:
        for n in range(odd, degrees, 2):
            total += term
            term = term * z / (n + 2)
        return total

    first = exp(-z / 2) * (sqrt(z / 2) / gamma("3/2") if odd else 1)
    start = 2 * odd * normal_cdf(-sqrt(z))
    return Real.enclosed_by(enclose, start, first, between=(Fraction(0), Fraction(1)))
