"""The impurities of CART (Breiman, Friedman, Olshen and Stone, 1984), as they are defined.

Each takes the rows of a node, as pairs of a positive weight and a response. Property tests hold
the scans of `cart.py` to these definitions.
"""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from partition_ref.exact.log_sum import log_sum
from partition_ref.exact.real import Real

Weighted: TypeAlias = Sequence[tuple[Fraction, Any]]
Impurity: TypeAlias = Callable[[Weighted], Fraction | Real]


def gini_impurity(rows: Weighted) -> Fraction:
    """1 − Σ share²."""
    return Fraction(1 - sum(share**2 for share in _shares(rows)))


def entropy(rows: Weighted) -> Real:
    """−Σ share · log₂ share."""
    return log_sum([(-share, share) for share in _shares(rows)], in_bits=True)


def variance(rows: Weighted) -> Fraction:
    """The mean of (y − mean)²."""
    mean = _mean(rows)
    return _mean([(w, (y - mean) ** 2) for w, y in rows])


def half_poisson_deviance(rows: Weighted) -> Real:
    """The mean of y log(y/mean), for y ≥ 0, where 0 log 0 is 0."""
    mean, whole = _mean(rows), _weight(rows)
    return log_sum([(w * y / whole, y / mean) for w, y in rows if y])


def absolute_deviation(rows: Weighted) -> Fraction:
    """The least mean of |y − m|. Every weighted median m gives it, and some y is one."""
    return min(_mean([(w, abs(y - m)) for w, y in rows]) for _, m in rows)


def fall(impurity: Impurity, left: Weighted, right: Weighted) -> Fraction | Real:
    """A cut's score: the node's impurity less the weighted mean of its two sides'.

    >>> one = Fraction(1)
    >>> fall(variance, [(one, 0), (one, 0)], [(one, 1), (one, 1)])
    Fraction(1, 4)
    """
    share = _weight(left) / _weight([*left, *right])
    return impurity([*left, *right]) - share * impurity(left) - (1 - share) * impurity(right)


def _weight(rows: Weighted) -> Fraction:
    return Fraction(sum(w for w, _ in rows))


def _mean(rows: Weighted) -> Fraction:
    return Fraction(sum(w * y for w, y in rows)) / _weight(rows)


def _shares(rows: Weighted) -> list[Fraction]:
    classes: set[Hashable] = {y for _, y in rows}
    return [_mean([(w, y == label) for w, y in rows]) for label in classes]
