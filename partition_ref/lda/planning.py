"""Planning a study: the least sample size, and the best number of features."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate

from partition_ref.distributions.studies import group_sizes
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.functions import log
from partition_ref.exact.numbers import INF, Number, items, rational
from partition_ref.exact.real import Real
from partition_ref.john.probability import LeastSize, bayes_error, checked_chance, least_size_for
from partition_ref.john.setting import HALF, Setting
from partition_ref.lda.design import COVARIANCES, one_of
from partition_ref.lda.probability import overall_error
from partition_ref.limits import (
    MAX_PLANNED_FEATURES,
    MAX_SIZE_RATIO,
    MAX_TRIED_SIZES,
    MAX_TRIED_SIZES_WITH_CUTOFF,
)


@dataclass(frozen=True)
class LeastSizes(LeastSize):
    """As `LeastSize`, where `size` is N₁ and `second_size` is N₂.

    If a size comes with a `reason`, that says what is not proved of it.

    >>> from partition_ref.lda import least_size
    >>> least_size(p=2, distance=2, target="0.2", ratio="1/2").second_size
    4
    """

    second_size: int | None = None


def least_size(
    *,
    p: Number,
    target: Number | None = None,
    margin: Number | None = None,
    ratio: Number = 1,
    prior: Number = HALF,
    rule: str = "linear",
    covariance: str = "estimated",
    distance: Number | None = None,
    distance_squared: Number | None = None,
) -> LeastSize:
    """The least N₁ whose overall error is at most `target`, or within `margin` of the Bayes risk.

    N₂ is the nearest size to `ratio` · N₁. With equal sizes and priors the error never rises once
    2N − 2 ≥ p (Section 6 of proofs_notes/17-lda.md), and bisection serves. Otherwise the result is
    a `LeastSizes`, and each size below the one that bisection finds is tried, up to a limit.

    >>> from partition_ref.lda import least_size
    >>> least_size(p=20, distance=2, target="0.2")
    LeastSize(size=59, error=Real(≈0.199...), reason=None)
    >>> least_size(p=5, distance=2, target="0.2", ratio=3)
    LeastSizes(size=9, error=Real(≈0.19...), reason=None, second_size=27)
    """
    start = Setting(p, 1, 1, distance=distance, distance_squared=distance_squared)
    one_of(covariance, "covariance", COVARIANCES)
    share, weight = rational(ratio, "ratio"), checked_chance(prior, "prior")
    if not Fraction(1, MAX_SIZE_RATIO) <= share <= MAX_SIZE_RATIO:
        raise InputError(
            f"`ratio` is {shown(ratio)}, but must be from 1/{MAX_SIZE_RATIO} to {MAX_SIZE_RATIO}",
            "out-of-range",
        )

    sizes = partial(group_sizes, (Fraction(1), share))

    @cache
    def error(n: int) -> Real:
        setting = Setting(p, *sizes(n), distance_squared=start.distance_squared)
        return overall_error(setting, rule=rule, covariance=covariance, prior=weight)

    def first_with(degrees: int) -> int:
        """The least N₁ for which N₁ + N₂ − 2 is at least this."""
        return bisect_left(range(degrees + 2), degrees + 2, lo=1, key=lambda n: sum(sizes(n)))

    regular = 1 if covariance == "known" else first_with(start.p)
    error(regular)  # So that a rule that does not exist is refused, whatever the target.
    limit = bayes_error(start, prior=weight)
    goal = _goal(limit, target, margin)
    is_limit = goal is limit or (goal.exact is not None and goal.exact == limit.exact)
    if limit > goal or (is_limit and limit.exact != HALF):
        reason = f"at every size the error is above the target: the Bayes risk is {limit}"
        return LeastSize(None, limit, reason)
    if covariance == "pseudo-inverse":
        _check_count(start.p, "p is")
    # The error with a singular estimate can rise with the size, so each of those sizes is tried.
    singular = range(first_with(1), regular) if covariance == "pseudo-inverse" else ()
    size = _first_to_meet(goal, error, singular)
    if rule != "linear" and not (size or is_limit):
        # Its cutoff need not be the prior's, and then its error does not tend to the Bayes risk.
        known = Setting(1, n=INF, distance_squared=start.distance_squared)
        limit = overall_error(known, prior=weight, cutoff=0 if rule == "john" else log(share))
        tried = range(regular, regular + MAX_TRIED_SIZES_WITH_CUTOFF)
        if limit > goal and not (size := _first_to_meet(goal, error, tried)):
            reason = f"no size below {tried.stop} meets the target, and larger ones were not tried"
            return LeastSize(None, limit, f"{reason}: this rule's error tends to {limit}")
    size = size or least_size_for(goal, error, regular).size or regular
    if share == 1 and weight == HALF:
        return LeastSize(size, error(size))
    has_cutoff = (weight != HALF and rule == "linear") or (share != 1 and rule == "scikit-learn")
    if size - regular > (MAX_TRIED_SIZES_WITH_CUTOFF if has_cutoff else MAX_TRIED_SIZES):
        reason = "one size less misses the target, but the sizes below that were not all tried"
        return LeastSizes(size, error(size), reason, sizes(size)[1])
    size = _first_to_meet(goal, error, range(regular, size)) or size
    return LeastSizes(size, error(size), None, sizes(size)[1])


def _goal(bayes_risk: Real, target: Number | None, margin: Number | None) -> Real:
    if margin is not None and target is None:
        return bayes_risk + checked_chance(margin, "margin")
    if target is not None and margin is None:
        return Real(checked_chance(target, "target"))
    raise InputTypeError("give either `target` or `margin`, and not both")


def _first_to_meet(goal: Real, error: Callable[[int], Real], sizes: Iterable[int]) -> int | None:
    return next((n for n in sizes if error(n) <= goal), None)


@dataclass(frozen=True)
class BestFeatures:
    """The best `count` of features and its `error`. `errors[i]` is that with the first i + 1.

    >>> from partition_ref.lda import best_features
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

    >>> from partition_ref.lda import best_features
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
