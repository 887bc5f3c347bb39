"""The error among k populations (Section 5), between two bounds. Populations count from 0."""

from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number, integer
from partition_ref.exact.real import Real, real_max, real_sum
from partition_ref.john.classifier import Classifier
from partition_ref.john.probability import error_probability
from partition_ref.john.setting import Setting


def pairwise_errors(
    means: object, sizes: object, covariance: object, population: Number = 0
) -> dict[int, Real]:
    """Pr(zᵢ < zⱼ) for each other population i, when x is from population j.

    The means are the true ones, and the sizes are those of the training samples.

    >>> pairwise_errors([(0,), (0,), (2,)], [5, 5, 5], [[1]])
    {1: Real(1/2), 2: Real(≈0.17069417549777510605)}
    """
    model = Classifier(means, sizes, covariance)
    j = integer(population, "population", 0, len(model.means) - 1)
    errors = {}
    for i, (mean, size) in enumerate(zip(model.means, model.sizes, strict=True)):
        if i != j:
            setting = Setting.from_means(
                model.means[j], mean, model.covariance, n1=model.sizes[j], n2=size
            )
            if setting.means_known and not setting.distance_squared:
                raise InputError(
                    f"populations {j} and {i} have the same known mean, so (5.1) always ties"
                )
            errors[i] = error_probability(setting)
    return errors


def union_bound(means: object, sizes: object, covariance: object, population: Number = 0) -> Real:
    """The upper bound (5.2): the sum of the pairwise errors. It can exceed 1.

    >>> union_bound([(0,), (-2,), (2,)], [5, 5, 5], [[1]]).decimal(places=4, rounding="up")
    Decimal('0.3414')
    """
    return real_sum(pairwise_errors(means, sizes, covariance, population).values())


def pairwise_bound(
    means: object, sizes: object, covariance: object, population: Number = 0
) -> Real:
    """A lower bound: the largest pairwise error, since to lose to any one rival is an error.

    >>> pairwise_bound([(0,), (-2,), (2,)], [5, 5, 5], [[1]]).decimal(places=4, rounding="down")
    Decimal('0.1706')
    """
    return real_max(pairwise_errors(means, sizes, covariance, population).values())
