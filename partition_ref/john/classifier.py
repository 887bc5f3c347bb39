"""John's rule for k populations, (1.1) and (5.1). `definitions` has it as he states it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from partition_ref.data.columns import Column, Columns, read_matrix, read_point, read_points
from partition_ref.data.containers import Names, are_arrays_faster, read_vector
from partition_ref.errors import InputError
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import exp, gamma, normal_cdf, sqrt
from partition_ref.exact.numbers import Number, Point, integer, items, rational
from partition_ref.exact.real import ANY_CHANCE, Real, real_sum
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.john.covariance import Covariance
from partition_ref.john.distance import SquaredDistance, Whitened
from partition_ref.john.setting import Size, sample_size, shrinkage
from partition_ref.limits import MAX_SIGNIFICANCE_DEGREES

_CELLS_PER_ROW = 20  # To classify a row exactly takes as long as a tree takes over so many cells.


@dataclass(frozen=True)
class Classification:
    """The statistics zᵢ of one point, and every population that is `best`, counting from 0.

    For John's rule the zᵢ are those of (5.1). For the rules of `lda` they are the squared distances
    from the means. `statistics` has each as a `Real`, which is quick to round and compare. `scores`
    has them as fractions, which for a large Σ of floats run to thousands of digits.

    >>> from partition_ref.john import Classifier
    >>> verdict = Classifier([(0,), (3,)], [1, 2], [[1]]).classify([1])
    >>> verdict.best, verdict.scores, verdict.statistics[1].decimal(places=2)
    ((0,), (Fraction(1, 2), Fraction(8, 3)), Decimal('2.67'))
    """

    statistics: tuple[Real, ...]
    best: tuple[int, ...]
    p: int | None = None
    """The degrees of freedom of each zᵢ, which is χ² only under John's rule."""
    weights: tuple[Real, ...] | None = field(default=None, repr=False, compare=False)
    """The wᵢ such that the posterior probabilities are in proportion to wᵢ exp(−zᵢ/2)."""

    @property
    def scores(self) -> tuple[Fraction, ...]:
        """Each zᵢ exactly, worked out when first asked for."""
        return tuple(map(_fraction, self.statistics))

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
        if self.p is None:
            raise InputError("only the statistics of John's rule have significance levels")
        # exp(−z/2) needs every bit of z before the point, so a huge z goes in exactly.
        scores = (z if z.ball(64).magnitude < 1000 else _fraction(z) for z in self.statistics)
        return tuple(significance_level(z, self.p) for z in scores)

    @property
    def posteriors(self) -> tuple[Real, ...]:
        """The chance of each population, given the point, if Σ is as the rule takes it.

        LDA takes the sample means for the true ones. John's rule has equal priors, and allows for
        the error in each mean, so with unequal sizes it may not pick the likeliest population.

        >>> from partition_ref.john import Classifier
        >>> Classifier([(0,), (2,)], [5, 5], [[1]]).classify([1]).posteriors
        (Real(1/2), Real(1/2))
        """
        if self.weights is None:
            raise InputError("the nearest centroid has no Σ, and so no posterior probabilities")
        least = self.statistics[self.population]
        terms = [
            weight * (1 if z == least else exp((least - z) / 2))
            for weight, z in zip(self.weights, self.statistics, strict=True)
        ]
        total = real_sum(terms)
        return tuple((term / total).strictly_between(*ANY_CHANCE) for term in terms)

    def __hash__(self) -> int:
        return hash(self.scores)


def least_of(statistics: Sequence[Any]) -> tuple[int, ...]:
    """Every population with the least zᵢ (5.1)."""
    least = min(statistics)
    return tuple(i for i, z in enumerate(statistics) if z is least or z == least)


def _fraction(z: Real) -> Fraction:
    return z.fraction if isinstance(z, SquaredDistance) else rational(z)


@dataclass(frozen=True, init=False)
class Classifier:
    """The rule that assigns x to the population with the least zᵢ (1.1), (5.1).

    It takes each population's sample mean and size, and their common Σ. A size of "inf" means that
    the mean is known. Data frames that share column names are matched by name.

    >>> from partition_ref.john import Classifier
    >>> rule = Classifier.from_samples([[(0, 0), (2, 0)], [(4, 3)]], [[1, 0], [0, 1]])
    >>> verdict = rule.classify((2, 1))
    >>> verdict.scores, verdict.population, verdict.tied
    ((Fraction(4, 3), Fraction(4, 1)), 0, False)
    """

    means: tuple[Point, ...]
    sizes: tuple[Size, ...]
    covariance: Covariance
    _names: Names = field(repr=False, compare=False)

    def __init__(self, means: object, sizes: object, covariance: object) -> None:
        sigma = Covariance.of(covariance)
        points, names = read_points(means, "means", sigma.dimension, sigma.names)
        counts = read_vector(sizes, "sizes")
        if len(points) < 2:
            raise InputError(
                f"(5.1) needs two or more populations, not {len(points)}", "out-of-range"
            )
        if len(counts) != len(points):
            raise InputError(
                f"there are {len(points)} means but {len(counts)} sizes", "dimension-mismatch"
            )
        checked = tuple(sample_size(count, f"sizes[{i}]") for i, count in enumerate(counts))
        object.__setattr__(self, "means", tuple(points))
        object.__setattr__(self, "sizes", checked)
        object.__setattr__(self, "covariance", sigma)
        object.__setattr__(self, "_names", names)

    @staticmethod
    def from_samples(samples: object, covariance: object) -> Classifier:
        """The rule trained on one table of rows for each population, with Σ known."""
        sigma = Covariance.of(covariance)
        groups, names = read_samples(samples, sigma.dimension, sigma.names)
        rule = Classifier(list(map(mean_of, groups)), list(map(len, groups)), sigma)
        object.__setattr__(rule, "_names", names)
        return rule

    def classify(self, x: object) -> Classification:
        """zᵢ = Nᵢ/(Nᵢ+1) · (x̄ᵢ − x) Σ⁻¹ (x̄ᵢ − x)′ for each population (2.2), (2.3), (5.1)."""
        return self._classify(read_point(x, "x", self.covariance.dimension, self._names))

    def predict(self, rows: object) -> list[int]:
        """The population assigned to each row."""
        table = read_matrix(rows, "rows", self.covariance.dimension, self._names)
        factors = list(map(shrinkage, self.sizes))
        return assigned(table, self._classify, self.means, self.covariance, factors=factors)

    def _classify(self, x: Point) -> Classification:
        statistics = self.statistics(x)
        p = self.covariance.dimension
        return Classification(statistics, least_of(statistics), p, self._weights)

    def statistics(self, x: Point) -> tuple[Real, ...]:
        """The zᵢ of a point that is already exact."""
        sigma = self.covariance
        whitened = sigma.whitened(x)
        return tuple(
            sigma.squared_length(mean - whitened, shrinkage(size))
            for mean, size in zip(self._whitened_means, self.sizes, strict=True)
        )

    @cached_property
    def _weights(self) -> tuple[Real, ...]:
        """With a flat prior on a mean, x is normal about the sample's, with variance (1 + 1/N)Σ."""
        return tuple(sqrt(shrinkage(size)) ** self.covariance.dimension for size in self.sizes)

    @cached_property
    def _whitened_means(self) -> tuple[Whitened, ...]:
        return tuple(map(self.covariance.whitened, self.means))


def assigned(
    table: Columns,
    classify: Callable[[Point], Classification],
    means: Sequence[Point],
    sigma: Covariance | None,
    **terms: Sequence[Fraction],
) -> list[int]:
    """The population that `classify` gives each row.

    `means`, `sigma` and the `terms` state the same rule for the fast path, `clear_winners`.
    """
    # Only a row of fractions can be past the limit on bits, which the screen does not check.
    exact = (x.values for x in table.columns if x.numbers == "exact")
    is_plain = table.columns and not any(Fraction in map(type, values) for values in exact)
    if not (is_plain and are_arrays_faster(len(table) * _CELLS_PER_ROW)):
        return [classify(x).population for x in table.points()]
    from partition_ref.john.screen import clear_winners

    return [
        classify(tuple(Fraction(x.values[row]) for x in table.columns)).population
        if winner < 0
        else winner
        for row, winner in enumerate(clear_winners(table, means, sigma, **terms))
    ]


def read_samples(
    samples: object, dimension: int | None, names: Names
) -> tuple[list[Columns], Names]:
    """Each population's table, with the same columns in all, and their names."""
    groups = []
    for i, sample in enumerate(items(samples, "samples")):
        table = read_matrix(sample, f"samples[{i}]", dimension, names)
        if not (table.columns and len(table)):
            raise InputError(f"samples[{i}] has no rows, so it has no mean", "out-of-range")
        groups.append(table)
        dimension, names = len(table.columns), table.names or names
    return groups, names


def mean_of(table: Columns) -> Point:
    def mean(column: Column) -> Fraction:
        numerators = defaultdict[int, int](int)  # Floats and decimals have few denominators.
        for x in column.values:
            numerator, denominator = x.as_integer_ratio()
            numerators[denominator] += numerator
        return sum(Fraction(a, b) for b, a in numerators.items()) / Fraction(len(table))

    return tuple(map(mean, table.columns))


@pickled_as_call
def significance_level(score: Real | Number, p: Number) -> Real:
    """Pr(χ²ₚ > z), the level of the test of Section 1. Integration by parts makes it a finite sum.

    `score` is z.

    >>> from partition_ref.john import significance_level
    >>> significance_level("5.991", 2).decimal(places=4)
    Decimal('0.0500')
    """
    z, degrees = Real.of(score, "score"), integer(p, "p", 1, MAX_SIGNIFICANCE_DEGREES)
    if z.sign() <= 0:
        return Real(1)
    odd = degrees % 2

    def enclose(bits: int, z: Ball, total: Ball, term: Ball) -> Ball:
        for n in range(odd, degrees, 2):
            total += term
            term = term * z / (n + 2)
        return total

    first = exp(-z / 2) * (sqrt(z / 2) / gamma("3/2") if odd else 1)
    start = 2 * odd * normal_cdf(-sqrt(z))
    return Real.enclosed_by(enclose, z, start, first, between=(Fraction(0), Fraction(1)))
