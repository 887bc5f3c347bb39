"""How large the two training samples must be for a given error."""

from dataclasses import dataclass

from partition_ref.errors import InputError, WorkLimitError, shown
from partition_ref.exact.numbers import Number, rational
from partition_ref.exact.real import Real
from partition_ref.john.probability import bayes_error, error_probability
from partition_ref.john.setting import MAX_SIZE, Setting


@dataclass(frozen=True)
class LeastSize:
    """The least N₁ = N₂ and its error; or else None, the error's limit, and the reason."""

    size: int | None
    error: Real
    reason: str | None = None


def least_size(
    *,
    p: Number,
    target: Number,
    distance: Number | None = None,
    distance_squared: Number | None = None,
) -> LeastSize:
    """The least N₁ = N₂ whose error is at most `target`.

    The error falls strictly with N toward Φ(−Δ/2) (proofs_notes/10-john-bounds.md), so
    bisection finds it.

    >>> least_size(p=2, distance=2, target="0.17").size
    11
    >>> least_size(p=2, distance=2, target="0.15").reason
    'at every size the error is above Φ(−Δ/2) ≈0.15865525393145705141, which is above the target'
    """
    start = Setting(p, 1, 1, distance=distance, distance_squared=distance_squared)
    goal = rational(target, "target")
    if not 0 <= goal <= 1:
        raise InputError(f"target is {shown(target)}, but must be from 0 to 1", "out-of-range")

    def error(n: int) -> Real:
        return error_probability(Setting(p, n, n, distance_squared=start.distance_squared))

    limit = bayes_error(start)
    if limit > goal:
        reason = f"at every size the error is above Φ(−Δ/2) {limit}, which is above the target"
        if not start.distance_squared:
            reason = "at distance 0 the error is 1/2 at every size, which is above the target"
        return LeastSize(None, limit, reason)
    too_few, enough = 0, 1
    while error(enough) > goal:
        if enough == MAX_SIZE:
            raise WorkLimitError("the target is reached only at a size past the limit of 10^30")
        too_few, enough = enough, min(MAX_SIZE, 4 * enough)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (middle, enough) if error(middle) > goal else (too_few, middle)
    return LeastSize(enough, error(enough))
