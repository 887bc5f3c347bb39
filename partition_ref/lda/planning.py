"""Planning a study: the least sample size, and the best number of features."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Number, items, rational
from partition_ref.exact.real import Real
from partition_ref.john.probability import LeastSize, bayes_error, checked_chance, least_size_for
from partition_ref.john.setting import Setting
from partition_ref.lda.design import COVARIANCES, one_of
from partition_ref.lda.probability import error_probability, overall_error
from partition_ref.limits import MAX_PLANNED_FEATURES


def least_size(
    *,
    p: Number,
    target: Number | None = None,
    margin: Number | None = None,
    covariance: str = "estimated",
    distance: Number | None = None,
    distance_squared: Number | None = None,
) -> LeastSize:
    """The least N₁ = N₂ whose error is at most `target`, or within `margin` of the Bayes risk.

    The cutoff is 0, so the two rules are one. Once 2N − 2 ≥ p the error never rises with N
    (Section 6 of proofs_notes/17-lda.md), and bisection serves. Below that only the
    pseudo-inverse has an error, which can rise, so each of those sizes is tried.

    >>> least_size(p=20, distance=2, target="0.2")
    LeastSize(size=59, error=Real(≈0.199...), reason=None)
    """
    start = Setting(p, 1, 1, distance=distance, distance_squared=distance_squared)
    one_of(covariance, "covariance", COVARIANCES)
    limit = bayes_error(start)
    if margin is not None and target is None:
        goal = limit + checked_chance(margin, "margin")
    elif target is not None and margin is None:
        goal = Real(checked_chance(target, "target"))
    else:
        raise InputTypeError("give either `target` or `margin`, and not both")
    if limit > goal or (goal is limit and start.distance_squared):
        reason = f"at every size the error is above the target: the Bayes risk is {limit}"
        return LeastSize(None, limit, reason)

    def error(n: int) -> Real:
        setting = Setting(p, n, n, distance_squared=start.distance_squared)
        return error_probability(setting, covariance=covariance)

    regular = 1 if covariance == "known" else (start.p + 3) // 2
    if covariance == "pseudo-inverse":
        _check_count(start.p, "p is")
        for n in range(2, regular):
            if (found := error(n)) <= goal:
                return LeastSize(n, found)
    return least_size_for(goal, error, regular)


@dataclass(frozen=True)
class BestFeatures:
    """The best `count` of features and its `error`. `errors[i]` is that with the first i + 1.

    >>> best_features([1, 1], n=10).errors
    (Real(≈0.3...), Real(≈0.2...))
    """

    count: int
    error: Real
    errors: tuple[Real, ...]


def best_features(
    gains: object,
    *,
    n1: Number | None = None,
    n2: Number | None = None,
    n: Number | None = None,
    rule: str = "linear",
    covariance: str = "estimated",
) -> BestFeatures:
    """How many features, taken in order, give the least overall error at even priors.

    Each of `gains` is what a feature adds to Δ². Every count is tried, and the first of equals is
    taken. With an "estimated" Σ the counts end at N₁ + N₂ − 2, past which there is no rule.

    >>> best_features([f"1/{i * i}" for i in range(1, 11)], n=20).count
    2
    """
    given = items(gains, "gains")
    _check_count(len(given), "the number of `gains` is")
    added = [_gain(value, f"gains[{i}]") for i, value in enumerate(given)]
    sizes = Setting(1, n1, n2, n=n, distance=0)
    if covariance == "estimated" and isinstance(sizes.n1, int) and isinstance(sizes.n2, int):
        added = added[: max(1, sizes.n1 + sizes.n2 - 2)]
    errors: list[Real] = []
    for p, square in enumerate(accumulate(added), 1):
        if errors and sizes.means_known and not added[p - 1]:
            errors.append(errors[-1])  # The same number, which no enclosures could show.
        else:
            setting = Setting(p, sizes.n1, sizes.n2, distance_squared=square)
            errors.append(overall_error(setting, rule=rule, covariance=covariance))
    best = min(range(len(errors)), key=errors.__getitem__)
    return BestFeatures(best + 1, errors[best], tuple(errors))


def _gain(value: object, name: str) -> Fraction:
    if (gain := rational(value, name)) < 0:
        raise InputError(f"{name} is {shown(value)}, but no feature lowers Δ²", "out-of-range")
    return gain


def _check_count(count: int, what: str) -> None:
    if not 1 <= count <= MAX_PLANNED_FEATURES:
        raise InputError(
            f"{what} {count:,}, but this search takes 1 to {MAX_PLANNED_FEATURES:,} features",
            "past-limit",
        )
