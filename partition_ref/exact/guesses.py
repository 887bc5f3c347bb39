"""Decimals as floats of any size and precision, for guesses. No enclosure rests on them."""

from contextlib import AbstractContextManager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, getcontext, localcontext

from partition_ref.exact.ball import Ball
from partition_ref.exact.real import Real


def guessing(digits: int = 30) -> AbstractContextManager[Context]:
    """A block in which decimals have this precision, whatever the caller's context is."""
    return localcontext(Context(digits, "ROUND_HALF_EVEN", MIN_EMIN, MAX_EMAX, 1, 0, [], []))


def roughly(value: Real | Ball) -> Decimal:
    """The value, to about the precision of the block."""
    if isinstance(value, Real):
        exact = value.exact
        if (
            exact is not None
            and exact.numerator.bit_length() + exact.denominator.bit_length() < 400
        ):
            return Decimal(exact.numerator) / exact.denominator
        value = value.tight_ball(getcontext().prec * 10 // 3 + 8)
    return value.mid * Decimal(2) ** value.exponent


def bits_before_point(size: Decimal) -> int:
    """About log₂ of a size, and not below 0."""
    return max(0, (size.adjusted() + 1) * 10 // 3 + 1)
