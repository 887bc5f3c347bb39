"""A plane through a space of any dimension: two axes, and a value on each of the others."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median_low
from typing import TypeAlias

from partition_ref.data.columns import read_columns
from partition_ref.data.short_text import short_text
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Number, Point, items, rational
from partition_ref.gordon_olshen.boxes.basic_box import Region
from partition_ref.gordon_olshen.boxes.interval import FIRST_EDGE, LAST_EDGE, Interval
from partition_ref.gordon_olshen.rules.features import ColumnReading
from partition_ref.gordon_olshen.trees.tree import axis_of
from partition_ref.teaching.pictures.boundary import Rectangle
from partition_ref.teaching.pictures.style import name_label

AxisName: TypeAlias = int | str
"""An axis by its position, from 0, or by its column's name."""
Slice: TypeAlias = Mapping[AxisName, Number] | None
"""For each axis that is not drawn, the value at which the picture slices it."""

_MOST_NAMED = 4


@dataclass(frozen=True)
class View:
    names: Sequence[str]
    axes: tuple[int, ...]
    """The axis across the page and the one up it. A space of one dimension has only the first."""
    fixed: Mapping[int, Fraction]
    """The slice: a value for each other axis on which some box has an end."""

    @staticmethod
    def of(
        boxes: Sequence[Region],
        names: Sequence[str],
        axes: Iterable[AxisName] | None,
        at: Slice,
        points: Sequence[Point],
        readings: Sequence[ColumnReading] = (),
    ) -> "View":
        """By default, the two axes with the most ends, and a slice through the data's medians."""
        ends = Counter(
            i
            for box in boxes
            for piece in box.pieces
            for i, side in enumerate(zip(piece.a, piece.b, strict=True))
            for end in side
            if isinstance(end, Fraction)
        )
        if not (at is None or isinstance(at, Mapping)):
            raise InputTypeError(
                f"at is {shown(at)}, but must map axes to values, as {{2: 0}} does"
            )
        given = {axis_of(axis, names): value for axis, value in (at or {}).items()}
        if axes is not None:
            chosen = [axis_of(axis, names) for axis in items(axes, "axes")]
        else:
            free = (i for i in range(len(names)) if i not in given)
            chosen = sorted(sorted(free, key=lambda i: -ends[i])[:2])
        if not len(chosen) == len(set(chosen) - set(given)) == min(2, len(names)):
            raise InputError(
                f"a picture needs {min(2, len(names))} different axes that the slice leaves free, "
                f"and has {shown([names[i] for i in chosen])}"
            )
        fixed = {i: _middle(boxes, i, points) for i in ends if i not in chosen}
        fixed |= {i: _read(value, readings[i : i + 1]) for i, value in given.items()}
        return View(names, tuple(chosen), dict(sorted(fixed.items())))

    @property
    def caption(self) -> str:
        values = [f"{name_label(self.names[i])} = {_value_label(t)}" for i, t in self.fixed.items()]
        if len(values) > _MOST_NAMED:
            values[_MOST_NAMED:] = [f"and {len(values) - _MOST_NAMED} more"]
        return "slice at " + ", ".join(values) if values else ""

    def pieces(self, box: Region) -> list[Rectangle]:
        """Those of a box's pieces that meet the plane."""
        line = Interval(FIRST_EDGE, LAST_EDGE)
        return [
            Rectangle(
                piece.side(self.axes[0]), piece.side(self.axes[1]) if self.axes[1:] else line, not i
            )
            for i, piece in enumerate(box.pieces)
            if all(piece.side(axis).holds(t) for axis, t in self.fixed.items())
        ]

    def projection(self, x: Point) -> Point:
        """The point of the plane at which x is drawn."""
        return tuple(self.fixed.get(i, value) for i, value in enumerate(x))


def _value_label(value: Fraction) -> str:
    label = short_text(value)
    return label if len(label) <= 40 else "a number too long to show"


def _middle(boxes: Sequence[Region], axis: int, points: Sequence[Point]) -> Fraction:
    if points and len(boxes) > 1:
        return median_low(x[axis] for x in points)
    return median_low(box.pieces[0].side(axis).member() for box in boxes)


def _read(value: Number, readings: Sequence[ColumnReading]) -> Fraction:
    """A value as the tree would read it in that column, so 0.1 and "0.1" give one slice."""
    exact = rational(value, "the slice's value")
    typed = read_columns([[value]]).columns[0].values[0]
    return next((x for reading in readings for x in reading.meanings(typed)), exact)
