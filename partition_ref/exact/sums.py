"""Infinite sums, to any proved tolerance. The proofs are in proofs_notes/12-proved-digits.md."""

from collections.abc import Callable

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball
from partition_ref.exact.planning import BOUND_BITS
from partition_ref.exact.real import Real
from partition_ref.exact.rebuilding import pickled_as_call
from partition_ref.limits import MAX_SERIES_TERMS

TOO_MANY_TERMS = f"a series needs over {MAX_SERIES_TERMS:,} terms here"


def infinite_sum(term: Callable[[int], Real], tail_bound: Callable[[int], Real | None]) -> Real:
    """term(0) + term(1) + ···, where the terms from n on add up to at most tail_bound(n) in size.

    The bound may be None where its proof does not yet apply.

    >>> infinite_sum(lambda k: Real(3) ** -k, lambda n: 2 * Real(3) ** -n).decimal(places=4)
    Decimal('1.5000')
    """

    def enclose(bits: int) -> Ball:
        fine = bits + MAX_SERIES_TERMS.bit_length()  # Each term brings one rounding.
        total = term(0).ball(fine)
        negligible = total.magnitude - bits
        for n in range(1, MAX_SERIES_TERMS):
            value = term(n).ball(fine)
            if _is_below(value, negligible) and (bound := tail_bound(n)) is not None:
                tail = bound.ball(BOUND_BITS)
                if _is_below(tail, negligible):
                    return Ball.of(total.widened(tail), bits)
            total += value
            negligible = max(negligible, total.magnitude - bits)
        raise WorkLimitError(TOO_MANY_TERMS)

    return Real.enclosed_by(enclose)


def _is_below(ball: Ball, magnitude: int) -> bool:
    return ball.magnitude <= magnitude or not (ball.mid or ball.radius)


def geometric_tail(first: Real, ratio: Real) -> Real | None:
    """first · (1 + ratio + ratio² + ···), or None unless the ratio is plainly below 1."""
    room = 1 - ratio
    return first / room if room.ball(BOUND_BITS).sign > 0 else None


@pickled_as_call
def with_extra_bits(value: Real, lost: int) -> Real:
    """The same number, for an expression that is known to lose so many bits by cancellation."""
    if not lost:
        return value
    return Real.enclosed_by(lambda bits: Ball.of(value.ball(bits + lost), bits))
