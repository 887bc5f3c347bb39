"""Fisher's linear discriminant and the nearest centroid for k groups, exact on rational data."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, combinations_with_replacement, pairwise
from math import lcm
from operator import mul

from partition_ref.data.columns import Columns, read_matrix, read_point
from partition_ref.data.containers import Names, read_vector
from partition_ref.errors import InputError, located, shown
from partition_ref.exact.functions import log
from partition_ref.exact.numbers import INF, Point, rational
from partition_ref.exact.real import Real
from partition_ref.john.classifier import (
    Classification,
    Classifier,
    assigned,
    least_of,
    mean_of,
    read_samples,
)
from partition_ref.john.covariance import Covariance
from partition_ref.lda.design import one_of
from partition_ref.limits import MAX_COVARIANCE_DIMENSION

PRIORS = ("equal", "sizes")
DIVISORS = ("degrees", "rows")


class NearestCentroid:
    """Assign x to the group whose mean is nearest. It takes one table of rows for each group.

    >>> from partition_ref.lda import NearestCentroid
    >>> NearestCentroid([[(0, 0), (2, 0)], [(4, 3)]]).predict([(2, 1), (3, 3)])
    [0, 1]
    """

    def __init__(self, samples: object) -> None:
        self._train(*_read_groups(samples))

    def _train(self, groups: Sequence[Columns], names: Names) -> None:
        self.means, self.sizes = tuple(map(mean_of, groups)), tuple(map(len, groups))
        self._names = names

    def classify(self, x: object) -> Classification:
        """The distances of one point, and what they decide."""
        return self._classify(read_point(x, "x", len(self.means[0]), self._names))

    def predict(self, rows: object) -> list[int]:
        """The group assigned to each row."""
        table = read_matrix(rows, "rows", len(self.means[0]), self._names)
        return assigned(table, self._classify, self.means, None)

    def _classify(self, x: Point) -> Classification:
        squares = [sum((a - b) ** 2 for a, b in zip(x, mean, strict=True)) for mean in self.means]
        return Classification(tuple(map(Real, squares)), least_of(squares))


class LinearDiscriminant(NearestCentroid):
    """Assign x to the group with the least (x − x̄ᵢ) S⁻¹ (x − x̄ᵢ)′ − 2 log πᵢ.

    S is the pooled estimate with this `divisor`, unless a `covariance` is given. The `priors` πᵢ
    are "equal", or "sizes" for the groups' shares of the rows, or a positive weight for each group.
    scikit-learn's default rule has `priors="sizes"` and `divisor="rows"`.

    >>> from partition_ref.lda import LinearDiscriminant
    >>> rule = LinearDiscriminant([[(0, 0), (2, 0), (1, 3)], [(4, 3), (6, 3)]])
    >>> rule.classify((3, 2)).scores, rule.predict([(3, 2), (2, 2)])
    ((Fraction(7, 2), Fraction(7, 2)), [0, 0])
    """

    def __init__(
        self,
        samples: object,
        covariance: object = None,
        priors: object = "equal",
        divisor: str = "degrees",
    ) -> None:
        if covariance is None:
            groups, names = _read_groups(samples)
            self.covariance = _pooled(groups, divisor)
        elif divisor != "degrees":
            raise InputError("`divisor` is for an estimate of Σ, so give no `covariance`")
        else:
            self.covariance = Covariance.of(covariance)
            groups, names = _read_groups(samples, self.covariance.dimension, self.covariance.names)
        self._train(groups, names)
        self.priors = _priors(priors, self.sizes)
        # With the means taken as known, John's statistics are the plain distances.
        self._distances = Classifier(self.means, [INF] * len(groups), self.covariance)

    def predict(self, rows: object) -> list[int]:
        """The group assigned to each row."""
        table = read_matrix(rows, "rows", len(self.means[0]), self._names)
        return assigned(table, self._classify, self.means, self.covariance, priors=self.priors)

    def _classify(self, x: Point) -> Classification:
        squares, priors = self._distances.statistics(x), self.priors
        best = [0]
        for i in range(1, len(squares)):
            ours, theirs = squares[i], squares[best[0]]
            if priors[i] == priors[best[0]]:
                order = -1 if ours < theirs else int(ours != theirs)
            else:  # No tie, since the log of a rational other than 1 is irrational.
                order = (ours - theirs - 2 * log(priors[i] / priors[best[0]])).sign()
            if order <= 0:
                best = [i] if order else [*best, i]
        return Classification(squares, tuple(best), weights=tuple(map(Real, priors)))


def pooled_covariance(samples: object, divisor: str = "degrees") -> Covariance:
    """The sums of products about each group's own mean, over a `divisor`.

    With "degrees", the number of rows less the number of groups, the estimate is unbiased. With
    "rows" it is that of maximum likelihood.

    >>> from partition_ref.lda import pooled_covariance
    >>> pooled_covariance([[(0,), (2,)], [(4,), (5,), (9,)]]).rows
    ((Fraction(16, 3),),)
    """
    return _pooled(_read_groups(samples)[0], divisor)


def _pooled(groups: Sequence[Columns], divisor: str) -> Covariance:
    p, degrees = len(groups[0].columns), sum(map(len, groups)) - len(groups)
    count = degrees + len(groups) * (one_of(divisor, "divisor", DIVISORS) == "rows")
    if p > MAX_COVARIANCE_DIMENSION:
        raise InputError(
            f"Σ of {p:,} features is past the limit of {MAX_COVARIANCE_DIMENSION}", "past-limit"
        )
    if degrees < p:
        raise InputError(
            f"an estimate of Σ for {p} feature(s) in {len(groups):,} groups needs "
            f"{p + len(groups):,} rows, not {degrees + len(groups):,}",
            "not-positive-definite",
        )
    # Each column is put over one denominator, so that the long sums are of integers.
    whole, units = [], []
    for axis in range(p):
        ratios = [x.as_integer_ratio() for table in groups for x in table.columns[axis].values]
        units.append(unit := lcm(*{denominator for _, denominator in ratios}))
        whole.append([numerator * (unit // denominator) for numerator, denominator in ratios])
    spans = list(pairwise(accumulate(map(len, groups), initial=0)))
    totals = [
        (stop - start, [sum(column[start:stop]) for column in whole]) for start, stop in spans
    ]
    sigma = [[Fraction(0)] * p for _ in range(p)]
    for i, j in combinations_with_replacement(range(p), 2):
        between = sum(Fraction(total[i] * total[j], size) for size, total in totals)
        within = sum(map(mul, whole[i], whole[j])) - between
        sigma[i][j] = sigma[j][i] = Fraction(within, units[i] * units[j] * count)
    with located("the pooled estimate of Σ"):
        return Covariance(sigma)


def _read_groups(
    samples: object, dimension: int | None = None, names: Names = None
) -> tuple[list[Columns], Names]:
    groups, names = read_samples(samples, dimension, names)
    if len(groups) < 2:
        raise InputError(f"a rule needs two or more groups, not {len(groups)}", "out-of-range")
    return groups, names


def _priors(priors: object, sizes: Sequence[int]) -> tuple[Fraction, ...]:
    if isinstance(priors, str):
        by_size = one_of(priors, "priors", PRIORS) == "sizes"
        priors = sizes if by_size else [1] * len(sizes)
    weights = [rational(x, f"priors[{i}]") for i, x in enumerate(read_vector(priors, "priors"))]
    if len(weights) != len(sizes) or min(weights) <= 0:
        raise InputError(
            f"`priors` is {shown(priors)}, but must be {len(sizes):,} positive weights",
            "out-of-range",
        )
    return tuple(weight / sum(weights) for weight in weights)
