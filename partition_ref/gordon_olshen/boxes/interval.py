"""One side of a basic box: an interval whose ends are each open or closed."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import INF, End, Infinity, number_text

Relation: TypeAlias = Literal["<", "<=", "=", ">=", ">"]


class Edge(NamedTuple):
    """The place just before a value, or just after it. Edges sort as tuples do."""

    value: End
    after: bool


FIRST_EDGE, LAST_EDGE = Edge(-INF, after=True), Edge(INF, after=False)


class Interval(NamedTuple):
    """The real numbers between two edges. Open and closed ends then need no separate cases.

    >>> print(Interval.coded(Fraction(0), Fraction(2), 3) & Interval.where(">", Fraction(1)))
    (1, 2]
    """

    start: Edge
    stop: Edge

    @staticmethod
    def coded(a: End, b: End, r: int) -> Interval:
        """The factor of (2.02): r is 0 for (a, b), 1 for [a, b), 2 for (a, b], 3 for [a, b]."""
        # No real number is infinite, so an infinite end is open whatever r says.
        holds_a = r in (1, 3) and not isinstance(a, Infinity)
        holds_b = r in (2, 3) and not isinstance(b, Infinity)
        return Interval(Edge(a, after=not holds_a), Edge(b, after=holds_b))

    @staticmethod
    def where(relation: Relation | None, threshold: Fraction) -> Interval:
        """The x that stand in this relation to the threshold."""
        before, after = Edge(threshold, after=False), Edge(threshold, after=True)
        match relation:
            case "<":
                return Interval(FIRST_EDGE, before)
            case "<=":
                return Interval(FIRST_EDGE, after)
            case "=":
                return Interval(before, after)
            case ">=":
                return Interval(before, LAST_EDGE)
            case ">":
                return Interval(after, LAST_EDGE)
        raise InputError(f"the relation is {shown(relation)}, but must be <, <=, =, >= or >")

    @property
    def code(self) -> int:
        """The r of (2.01)."""
        return (not self.start.after) + 2 * self.stop.after

    @property
    def is_empty(self) -> bool:
        return self.start >= self.stop

    def holds(self, x: Fraction) -> bool:
        (a, open_at_a), (b, closed_at_b) = self
        return (a < x if open_at_a else a <= x) and (x <= b if closed_at_b else x < b)

    def member(self) -> Fraction:
        """One number in a non-empty interval."""
        return between(self.start.value, self.stop.value)

    def is_within(self, other: Interval) -> bool:
        return other.start <= self.start and self.stop <= other.stop

    def hull(self, other: Interval) -> Interval:
        """The least interval that holds both."""
        return Interval(min(self.start, other.start), max(self.stop, other.stop))

    def __and__(self, other: Interval) -> Interval:
        return Interval(max(self.start, other.start), min(self.stop, other.stop))

    def __str__(self) -> str:
        a, b = number_text(self.start.value), number_text(self.stop.value)
        if a == b and not self.is_empty:
            return f"{{{a}}}"
        return f"{'(' if self.start.after else '['}{a}, {b}{']' if self.stop.after else ')'}"


def between(low: End, high: End) -> Fraction:
    """The midpoint, or a number 1 inside the finite end, or 0."""
    if isinstance(low, Infinity):
        return Fraction(0) if isinstance(high, Infinity) else high - 1
    return low + 1 if isinstance(high, Infinity) else (low + high) / 2


def ends_and_midpoints(ends: Iterable[End]) -> list[Fraction]:
    """Every finite end and a number between each two, rising: one of each kind of place."""
    distinct = sorted(set(ends))
    inner = [between(low, high) for low, high in pairwise(distinct)]
    return sorted(inner + [end for end in distinct if isinstance(end, Fraction)])
