"""Choosing a method, and counting and reporting work. Floats serve: no enclosure rests on them."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias, TypeVar

Progress: TypeAlias = Callable[[int, int], None]
"""Called with how much is done, and the total."""


BOUND_BITS = 60  # An error bound needs few digits of its own.
_CHEAP = 800  # Microseconds.
_HOPELESS = 10**7  # Terms or nodes.


class Plan(Protocol):
    """A method, with its amount of work decided."""

    @property
    def cost(self) -> float:
        """In microseconds, roughly."""


AnyPlan = TypeVar("AnyPlan", bound=Plan)


def cheapest(plans: Iterable[AnyPlan | None]) -> AnyPlan | None:
    """The plan of least cost, or the first that is too cheap to repay planning the others."""
    best = None
    for plan in plans:
        if plan and (best is None or plan.cost < best.cost):
            best = plan
        if best and best.cost < _CHEAP:
            break
    return best


def least_enough(
    enough: Callable[[int], bool],
    start: int,
    limit: int = _HOPELESS,
    exactly: bool = False,
    near: int = 0,
) -> int | None:
    """The least count from `start` up that is enough, if every larger one is too.

    It is None past `limit`. A plan does not need it `exactly`, and gets it to within about 3%.
    The search begins `near` a guess, if there is one.
    """
    limit = limit if exactly else min(limit, _HOPELESS)
    low, high, stride = start - 1, max(start, min(near, limit)), 1
    while high > limit or not enough(high):
        if high >= limit:
            return None
        low, high, stride = high, min(limit, high + stride if exactly else 2 * high + 8), 4 * stride
    while high - stride > low == start - 1:
        low, high = (low, high - stride) if enough(high - stride) else (high - stride, high)
        stride *= 4
    while high - low > (1 if exactly else 1 + high // 32):
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def work(terms: int, bits: int) -> float:
    """The work of so many steps of a recurrence, in steps at low precision."""
    return terms * (1 + (bits / 1000) ** 2)


def bits_of(log_tolerance: float) -> int:
    """The bits after the point that an absolute tolerance takes."""
    return max(8, math.ceil(-log_tolerance / math.log(2)))


def log_poisson(count: int, mean: float) -> float:
    """The log of the chance of this count under Poisson's law."""
    return count * math.log(mean) - mean - math.lgamma(count + 1)
