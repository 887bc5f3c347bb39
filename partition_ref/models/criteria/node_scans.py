"""The best cuts of one node: the fast path, held to the definitions of the criteria.

A scan first screens the cuts, which discards those that are surely worse than a given one. It then
compares the rest exactly. Where a screen uses floats, its margin is proved in
proofs_notes/18-rounding-in-trees.md.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush, heappushpop, heapreplace
from itertools import compress, count, repeat
from math import ceil
from operator import add, ge, sub
from typing import TypeAlias

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.criteria.amounts import Amount, Quotient
from partition_ref.models.criteria.lanes import Lanes

Sieve: TypeAlias = Callable[[Sequence[int]], list[int]]
"""A filter that keeps the positions which are allowed cuts."""

NO_SLACK = Fraction(0)


class NodeScan(ABC):
    """A criterion at one node."""

    __slots__ = ("lanes",)

    lanes: Lanes
    may_refuse_cuts = False
    """Whether `is_scored` has to be asked."""

    @abstractmethod
    def gain(self, position: int) -> Amount:
        """How much better a cut is than no cut."""

    @abstractmethod
    def rivals(self, position: int, slack: Fraction = NO_SLACK) -> list[int]:
        """The screen. It keeps every cut whose gain is at least this one's minus `slack`."""

    @abstractmethod
    def promise(self, position: int) -> float:
        """An estimate that rises with the gain. A poor estimate only costs time."""

    def is_scored(self, position: int) -> bool:
        """Whether the criterion itself allows the cut."""
        return True

    def best(self, sieve: Sieve, own: int | None = None) -> list[int]:
        """Every best cut among those that the sieve keeps and the node's `own` cut."""
        lanes = self.lanes
        found = sieve(range(len(lanes.rows)) if own is None else self.rivals(own))
        if self.may_refuse_cuts:
            found = list(filter(self.is_scored, found))
        if own is not None and own not in found:
            found.append(own)
        if len(found) < 2:
            return found
        if len(found) > 2 * len(lanes.axes):
            found = sorted(set(found).intersection(self.rivals(max(found, key=self.promise))))
        return self._greatest(found)

    def _greatest(self, positions: Sequence[int]) -> list[int]:
        record, best = self.gain(positions[0]), [positions[0]]
        for position in positions[1:]:
            gain = self.gain(position)
            if gain == record or not (excess := gain.number - record.number):
                best.append(position)
            elif excess > 0:
                record, best = gain, [position]
        return best


class WholeScan(NodeScan):
    """A scan in which each cut's gain is `factor` times a whole number, its merit."""

    __slots__ = ("_factor", "_merits")

    def __init__(self, lanes: Lanes, merits: Sequence[int], factor: Fraction) -> None:
        self.lanes, self._merits, self._factor = lanes, merits, factor

    def gain(self, position: int) -> Quotient:
        return Quotient(self._merits[position] * self._factor.numerator, self._factor.denominator)

    def promise(self, position: int) -> int:
        return self._merits[position]

    def rivals(self, position: int, slack: Fraction = NO_SLACK) -> list[int]:
        need = self._merits[position] - (ceil(slack / self._factor) if slack else 0)
        return list(compress(count(), map(ge, self._merits, repeat(need))))


def deviation_falls(lanes: Lanes, values: Sequence[int]) -> list[int]:
    """At each position, the fall in the least Σ w |y − m|."""
    weights, falls = lanes.part.responses.weights, list[int]()
    for lane in range(len(lanes.axes)):
        order = lanes.lane(lane)
        ys, ws = gather(values, order), gather(weights, order)
        lefts, rights = least_distances(ys, ws), [0, *least_distances(ys[:0:-1], ws[:0:-1])]
        falls += map(sub, repeat(lefts[-1]), map(add, lefts, reversed(rights)))
    return falls


def least_distances(values: Sequence[int], weights: Sequence[int]) -> list[int]:
    """After each y, with its weight w: the least Σ w |y − m| so far."""
    if not values or weights.count(weight := weights[0]) < len(weights):
        return [loss for loss, _ in running_medians(zip(values, weights, strict=True))]
    # With equal weights, each y adds its distance from the median of an odd number of values:
    # of those before it, or of those with it. That median is kept out of the two heaps.
    lower: list[int] = []
    upper: list[int] = []
    median, loss, losses = values[0], 0, [0]
    for y in values[1:]:
        if len(losses) % 2:
            low, high = (y, median) if y < median else (median, y)
            heappush(lower, -low)
            heappush(upper, high)
        elif y > upper[0]:
            median = heapreplace(upper, y)
        else:
            median = -heappushpop(lower, -y)
        losses.append(loss := loss + abs(y - median))
    return losses if weight == 1 else [weight * loss for loss in losses]


def running_medians(pairs: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """After each pair (y, w): the least Σ w |y − m|, and the least plus the greatest such m."""
    lower: list[tuple[int, int]] = []  # A heap of negated y, which begins at the least median.
    upper: list[tuple[int, int]] = []
    balance = moment = 0  # Σ w in `lower` minus `upper`, and Σ w y in `upper` minus `lower`.
    for pair in pairs:
        y, w = pair
        if lower and y > -lower[0][0]:
            heappush(upper, pair)
            balance, moment = balance - w, moment + w * y
        else:
            heappush(lower, (-y, w))
            balance, moment = balance + w, moment - w * y
        while balance < 0:
            y, w = heappop(upper)
            heappush(lower, (-y, w))
            balance, moment = balance + 2 * w, moment - 2 * w * y
        while balance >= 2 * lower[0][1]:
            y, w = heappop(lower)
            heappush(upper, (-y, w))
            balance, moment = balance - 2 * w, moment - 2 * w * y
        least = -lower[0][0]
        yield moment + least * balance, least + (least if balance else upper[0][0])
