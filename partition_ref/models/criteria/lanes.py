"""Every way to cut a node, as positions in one flat list of its rows.

A lane is the node's rows by rising value on one axis, as in `presorted`, with missing values last.
An axis that has missing values gets a second lane, with them first. The cut at a position sends
that row and the earlier rows of its lane to the left.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeAlias

from partition_ref.data.columns import Column, Columns
from partition_ref.gordon_olshen.scores.definitions import Gap, MissingGap, Side
from partition_ref.gordon_olshen.scores.presorted import Levels, gather
from partition_ref.models.criteria.responses import Part

MISSING = math.inf

RawCut: TypeAlias = tuple[int, Any, Any, Side | None]
"""A cut's axis, the levels on its two sides, and where it sends the missing values, if any."""


def levels_of(column: Column) -> Levels:
    """The values, with `MISSING` for each one that is missing."""
    if column.is_usable:
        return column.sortable()
    exact = Fraction if column.numbers == "exact" else float
    return [MISSING if x is None else exact(x) for x in column.values]


def gappy_axes(columns: Columns) -> set[int]:
    return {axis for axis, column in enumerate(columns.columns) if not column.is_usable}


def gaps_of(cuts: Sequence[RawCut]) -> tuple[Gap | MissingGap, ...]:
    """The cuts as the gaps that users see, sorted by axis and then by value."""
    return tuple(
        Gap(axis, Fraction(low), Fraction(high))
        if side is None
        else MissingGap(axis, Fraction(low), None if high == MISSING else Fraction(high), side)
        for axis, low, high, side in sorted(cuts)
    )


class Lanes:
    """`rows` has the first lane of each of the `axes`. Only `gappy` axes have missing values."""

    __slots__ = ("_lefts", "axes", "levels", "part", "rows", "sides", "size")

    def __init__(
        self,
        part: Part,
        levels: Sequence[Levels],
        axes: Sequence[int],
        rows: Sequence[int],
        gappy: Collection[int],
    ) -> None:
        self.part, self.levels, self.size = part, levels, len(part.rows)
        self.axes, self.rows = axes, rows
        self.sides: dict[int, Side] = {}
        self._lefts: dict[int, list[int]] = {}
        if gappy:
            self._add_second_lanes(gappy)

    def _add_second_lanes(self, gappy: Collection[int]) -> None:
        axes, rows = list(self.axes), list(self.rows)
        for lane, axis in enumerate(self.axes):
            if axis not in gappy:
                continue
            order = self.lane(lane)
            present = bisect_left(order, MISSING, key=self.levels[axis].__getitem__)
            if 0 < present < self.size:
                self.sides |= {lane: "right", len(axes): "left"}
                axes.append(axis)
                rows += [*order[present:], *order[:present]]
        if self.sides:
            self.axes, self.rows = axes, rows

    def lane(self, lane: int) -> Sequence[int]:
        return self.rows[lane * self.size : (lane + 1) * self.size]

    def divided(self, position: int) -> tuple[Sequence[int], Sequence[int]]:
        """The rows on a cut's left and right."""
        start = position - position % self.size
        return self.rows[start : position + 1], self.rows[position + 1 : start + self.size]

    def left_weight(self, position: int) -> int:
        if self.part.weight == self.size:
            return position % self.size + 1
        lane, place = divmod(position, self.size)
        if lane not in self._lefts:
            self._lefts[lane] = list(
                accumulate(gather(self.part.responses.weights, self.lane(lane)))
            )
        return self._lefts[lane][place]

    def in_gaps(self, positions: Sequence[int]) -> list[int]:
        """The positions that are cuts: those neither between equal values nor at the end of a lane.

        The cut that separates present from missing values counts once, with the missing right.
        """
        size, axes, levels, rows = self.size, self.axes, self.levels, self.rows
        return [
            at
            for at in positions
            if (at + 1) % size
            and (values := levels[axes[at // size]])[rows[at]] < values[rows[at + 1]]
        ]

    def cuts(self, positions: Sequence[int]) -> list[RawCut]:
        size, axes, levels, rows, side = (
            self.size,
            self.axes,
            self.levels,
            self.rows,
            self.sides.get,
        )
        return [
            (
                axis := axes[at // size],
                levels[axis][rows[at]],
                levels[axis][rows[at + 1]],
                side(at // size),
            )
            for at in positions
        ]
