"""How a tree reads a new row, so that text and its nearest double reach the same leaf.

Thresholds are sample values, so rows lie exactly on them, where 0.1 and the double nearest to it
fall on different sides.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from partition_ref.rules.ranked_axis import RankedAxis
from partition_ref.samples.columns import Column, Numbers, Value, nearest_double, nearest_single

FictitiousNeed: TypeAlias = Literal["nothing", "double", "text"]


@dataclass(frozen=True)
class Reading:
    """One raw column of a tree, as it was read in training."""

    numbers: Numbers
    thresholds: tuple[Fraction, ...] = field(default=(), compare=False)
    twins: tuple[Fraction, ...] = ()
    """Training values next to a threshold that have the same nearest double."""
    fictitious_need: FictitiousNeed = "nothing"
    """What fictitious coordinates need of a value: its double gives it back if it is short."""

    @staticmethod
    def learned(
        column: Column, ranked: RankedAxis, thresholds: Iterable[Fraction], feeds_others: bool
    ) -> "Reading":
        cuts = tuple(sorted(thresholds))
        if column.numbers != "exact":
            return Reading(column.numbers, cuts)
        twins: set[Fraction] = set()
        for threshold in cuts:
            rank = ranked.ranks_up_to(threshold) - 1
            neighbours = (ranked.value(r) for r in (rank - 1, rank + 1) if 0 <= r < ranked.size)
            twins.update(x for x in neighbours if nearest_double(x) == nearest_double(threshold))
        need: FictitiousNeed = "nothing"
        if feeds_others:
            values = map(ranked.value, range(ranked.size))
            need = "double" if all(_shortest(x) == x for x in values) else "text"
        return Reading("exact", cuts, tuple(sorted(twins)), need)

    def meanings(self, value: Value) -> list[Fraction]:
        """What a value may stand for, the likeliest first. They must all reach one leaf.

        With none, it cannot be read at all.
        """
        if self.numbers != "exact":
            double = nearest_double(value)
            held = nearest_single(double) if self.numbers == "float32" else double
            return [Fraction(held if math.isfinite(held) else value)]
        if not isinstance(value, (float, Decimal)):
            return [Fraction(value)]
        known = self._known.get(nearest_double(value))
        if isinstance(value, float):
            return [] if self.fictitious_need == "text" else known or [_shortest(value)]
        # Text is exact, but it must not part ways with its own double.
        as_double = exact = Fraction(value)
        if known:
            as_double = min(max(exact, known[0]), known[-1])
        elif self.fictitious_need == "double":
            as_double = _shortest(value)
        return [exact] if as_double == exact else [exact, as_double]

    @cached_property
    def _known(self) -> dict[float, list[Fraction]]:
        """The thresholds and twins that each double is nearest to, rising."""
        known: dict[float, list[Fraction]] = {}
        for value in sorted({*self.thresholds, *self.twins}):
            if math.isfinite(double := nearest_double(value)):
                known.setdefault(double, []).append(value)
        return known


def _shortest(value: Value) -> Fraction:
    """The shortest decimal with the same nearest double: what a person would have typed."""
    double = nearest_double(value)
    return Fraction(Decimal(repr(double)) if math.isfinite(double) else value)
