"""The error among k populations (Section 5): exact for three, and between bounds for more.

Populations count from 0. The proofs are in proofs_notes/20-three-populations.md.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any

from partition_ref.errors import InputError
from partition_ref.exact.ball import Ball
from partition_ref.exact.numbers import Number, integer, rational
from partition_ref.exact.real import Real, real_max, real_sum
from partition_ref.john.classifier import Classifier
from partition_ref.john.probability import error_probability
from partition_ref.john.setting import Setting, shrinkage
from partition_ref.john.triples.integral import quadrant_chance
from partition_ref.john.triples.transform import Centre, Triple, saddle
from partition_ref.limits import MAX_BOUNDED_POPULATIONS

# A caller asks for 16 bits more than it needs, and the integral's cost is a fourth power of them.
_BITS_FORGONE = 10


def pairwise_errors(
    means: object, sizes: object, covariance: object, population: Number = 0
) -> dict[int, Real]:
    """Pr(zᵢ < zⱼ) for each other population i, when x is from population j.

    The means are the true ones, and the sizes are those of the training samples.

    >>> from partition_ref.john import pairwise_errors
    >>> pairwise_errors([(0,), (0,), (2,)], [5, 5, 5], [[1]])
    {1: Real(1/2), 2: Real(≈0.17069417549777510605)}
    """
    return _Rivals(means, sizes, covariance, population).errors


def union_bound(means: object, sizes: object, covariance: object, population: Number = 0) -> Real:
    """The upper bound (5.2): the sum of the pairwise errors. It can exceed 1.

    >>> from partition_ref.john import union_bound
    >>> union_bound([(0,), (-2,), (2,)], [5, 5, 5], [[1]]).decimal(places=4, rounding="up")
    Decimal('0.3414')
    """
    return real_sum(pairwise_errors(means, sizes, covariance, population).values())


def pairwise_bound(
    means: object, sizes: object, covariance: object, population: Number = 0
) -> Real:
    """A lower bound: the largest pairwise error, since to lose to any one rival is an error.

    >>> from partition_ref.john import pairwise_bound
    >>> pairwise_bound([(0,), (-2,), (2,)], [5, 5, 5], [[1]]).decimal(places=4, rounding="down")
    Decimal('0.1706')
    """
    return real_max(pairwise_errors(means, sizes, covariance, population).values())


def population_error(
    means: object, sizes: object, covariance: object, population: Number = 0
) -> Real:
    """The chance that (5.1) misassigns an x from this population, among two or three.

    The means are the true ones, and the sizes are those of the training samples.

    >>> from partition_ref.john import population_error
    >>> population_error([(0,), (-2,), (2,)], [5, 5, 5], [[1]]).decimal(places=4)
    Decimal('0.3409')
    """
    rivals = _Rivals(means, sizes, covariance, population)
    if len(rivals.errors) > 2:
        raise InputError(
            f"the error is exact for two or three populations, and there are "
            f"{len(rivals.errors) + 1:,}: use `second_order_bounds`",
            "no-exact-form",
        )
    return rivals.either(*rivals.errors)


def second_order_bounds(
    means: object, sizes: object, covariance: object, population: Number = 0
) -> tuple[Real, Real]:
    """A lower and an upper bound on the error among any number of populations.

    They rest on the exact chance of losing to each pair of rivals, so they lie between
    `pairwise_bound` and `union_bound`. For two or three populations both are the error.

    >>> from partition_ref.john import second_order_bounds
    >>> square = [(0, 0), (2, 0), (0, 2), (2, 2)], [10] * 4, [[1, 0], [0, 1]]
    >>> low, high = second_order_bounds(*square)
    >>> low.decimal(places=3, rounding="down"), high.decimal(places=3, rounding="up")
    (Decimal('0.307'), Decimal('0.314'))
    """
    rivals = _Rivals(means, sizes, covariance, population)
    errors = rivals.errors
    if len(errors) >= MAX_BOUNDED_POPULATIONS:
        raise InputError(
            f"{len(errors) + 1:,} populations are past the limit of {MAX_BOUNDED_POPULATIONS} for "
            "these bounds: use `pairwise_bound` and `union_bound`",
            "past-limit",
        )
    if len(errors) <= 2:
        return (error := rivals.either(*errors)), error
    either = {pair: rivals.either(*pair) for pair in combinations(errors, 2)}
    both = {(i, j): errors[i] + errors[j] - error for (i, j), error in either.items()}
    lower = real_max([_kuai_alajaji_takahara(errors, both), *either.values()])
    return lower, real_sum(errors.values()) - _heaviest_tree(both)


def _kuai_alajaji_takahara(
    errors: Mapping[int, Real], both: Mapping[tuple[int, int], Real]
) -> Real:
    """Their lower bound on a union, which is at least de Caen's and Dawson and Sankoff's."""
    shares = []
    for i, error in errors.items():
        overlap = real_sum(chance for pair, chance in both.items() if i in pair)
        lines = ((2 * k * error - overlap) / (k * (k + 1)) for k in range(1, len(errors)))
        shares.append(real_max(lines))
    return real_sum(shares)


def _heaviest_tree(both: Mapping[tuple[int, int], Real]) -> Real:
    """The greatest sum over a tree that joins all the rivals, for Hunter's upper bound."""

    def heaviest(weights: list[Any]) -> Any:
        total, groups = 0, {i: {i} for pair in both for i in pair}
        for weight, (i, j) in sorted(zip(weights, both, strict=True), reverse=True):
            if j not in groups[i]:
                total += weight
                groups |= dict.fromkeys(joined := groups[i] | groups[j], joined)
        return total

    def enclose(bits: int, *balls: Ball) -> Ball:
        # The sum rises with each weight, so equal weights need not be told apart.
        exponent = max(ball.magnitude for ball in balls) - bits
        fixed = [ball.fixed(exponent) for ball in balls]
        low, high = (heaviest([mid + side * radius for mid, radius in fixed]) for side in (-1, 1))
        return Ball(low + high, high - low, exponent - 1, bits)

    if all(x.exact is not None for x in both.values()):
        return Real(heaviest([rational(x) for x in both.values()]))
    return Real.enclosed_by(enclose, *both.values())


class _Rivals:
    """The other populations, as an x from one of them meets them."""

    def __init__(
        self, means: object, sizes: object, covariance: object, population: Number
    ) -> None:
        model = self._model = Classifier(means, sizes, covariance)
        j = self._own = integer(population, "population", 0, len(model.means) - 1)
        self._squares = {i: self._square(j, i) for i in range(len(model.means)) if i != j}
        self.errors: dict[int, Real] = {}
        for i, square in self._squares.items():
            p, own_size = model.covariance.dimension, model.sizes[j]
            setting = Setting(p, own_size, model.sizes[i], distance_squared=square)
            if setting.means_known and not square:
                raise InputError(
                    f"populations {j} and {i} have the same known mean, so (5.1) always ties"
                )
            self.errors[i] = error_probability(setting)

    def either(self, i: int, j: int | None = None) -> Real:
        """The chance of losing to rival i, or to rival j if there is one."""
        if j is None:
            return self.errors[i]
        own, second, third = (shrinkage(self._model.sizes[k]) for k in (self._own, i, j))
        squares = self._squares[i], self._squares[j], self._square(i, j)
        triple = Triple(self._model.covariance.dimension, (own, second, third), squares)
        return triple_error(triple, self.errors[i], self.errors[j])

    def _square(self, i: int, j: int) -> Fraction:
        return self._model.covariance.squared_distance(self._model.means[i], self._model.means[j])


def triple_error(triple: Triple, second: Real, third: Real) -> Real:
    """The error among three, given the pairwise errors against the second and the third."""
    if not any(triple.squares) and len(set(triple.shrinkages)) == 1:
        return Real(Fraction(2, 3))  # The three statistics are exchangeable.
    variance = Centre(triple, (Fraction(0), Fraction(0))).derivatives[1]
    if not variance.determinant:
        # One difference fixes the other, so the two ways to lose are nested, or else disjoint.
        return real_max([second, third]) if variance.mixed > 0 else second + third
    enclose = partial(_enclose_error, saddle(triple))
    # The error is strictly above each pairwise one, and that is ½ if the two means coincide.
    between = second.exact or third.exact or Fraction(0), Fraction(1)
    return Real.enclosed_by(enclose, second, third, between=between, is_costly=True)


def _enclose_error(centre: Centre, bits: int, second: Ball, third: Ball) -> Ball:
    height = centre.height.tight_ball(bits)
    goal = bits - _BITS_FORGONE + height.magnitude - max(second.magnitude, third.magnitude)
    chance = height * (quadrant_chance(centre, goal) if goal > 0 else Ball(1, 1, -1, bits))
    beats_second, beats_third = (c > 0 for c in centre.point)
    if beats_second == beats_third:
        return (1 if beats_second else second + third) - chance
    # x loses to one rival, or else it beats that one and loses to the other.
    return chance + (second if beats_second else third)
