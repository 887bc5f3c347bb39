"""What a pilot study says of Δ. The proof is in Section 9 of proofs_notes/17-lda.md."""

from fractions import Fraction

from partition_ref.distributions import f, noncentrality_interval
from partition_ref.errors import InputError
from partition_ref.exact.functions import sqrt
from partition_ref.exact.real import Operand, Real
from partition_ref.lda.classifier import LinearDiscriminant


class Pilot:
    """The rows of two groups, taken to be from normal populations with a common Σ.

    `p` is the number of features, and `n1` and `n2` are the sizes. `distance` is the Mahalanobis
    distance between the sample means under the pooled Σ, and `distance_squared` is its square.

    >>> from partition_ref.lda import Pilot
    >>> pilot = Pilot([[(0,), (1,), (2,)], [(4,), (5,), (6,)]])
    >>> pilot.distance, [end.decimal(places=2) for end in pilot.interval()]
    (Real(4), [Decimal('0.85'), Decimal('7.06')])
    """

    def __init__(self, samples: object) -> None:
        rule = LinearDiscriminant(samples)
        if len(rule.sizes) != 2:
            raise InputError(f"a pilot has two groups, not {len(rule.sizes):,}", "out-of-range")
        self.p, (self.n1, self.n2) = rule.covariance.dimension, rule.sizes
        self.distance_squared = rule.covariance.squared_distance(*rule.means)
        self.distance = sqrt(self.distance_squared)

    def interval(self, level: Operand = "0.95") -> tuple[Real, Real]:
        """The exact confidence interval for Δ, from Hotelling's T², which is a noncentral F."""
        n, size = self.n1 + self.n2 - 2, Fraction(self.n1 * self.n2, self.n1 + self.n2)
        statistic = size * self.distance_squared * (n - self.p + 1) / (n * self.p)
        low, high = noncentrality_interval(f(self.p, n - self.p + 1), statistic, level)
        return sqrt(low / size), sqrt(high / size)
