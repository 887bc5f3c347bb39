"""Where one box lies on the page. Neighbours stand a little apart, so each edge has one owner."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import hypot
from typing import NamedTuple, TypeAlias

from partition_ref.exact.infinity import End
from partition_ref.teaching.pictures.boundary import Spot
from partition_ref.teaching.pictures.scale import Scale

Place: TypeAlias = tuple[float, float]

_MOST_AVOIDED = 300


class Side(NamedTuple):
    """A box's extent on one axis, with what it holds squeezed between `start` and `stop`."""

    scale: Scale
    low: End
    high: End
    start: float
    stop: float
    inches_per_unit: float

    @staticmethod
    def of(scale: Scale, ends: Sequence[End], panel_inches: float, inset_inches: float) -> "Side":
        low, high, per_unit = min(ends), max(ends), panel_inches / scale.length
        inset = min(inset_inches / per_unit, (scale(high) - scale(low)) / 4)
        start = scale(low) + inset * isinstance(low, Fraction)
        stop = scale(high) - inset * isinstance(high, Fraction)
        return Side(scale, low, high, start, stop, per_unit)

    @property
    def inches(self) -> float:
        return (self.stop - self.start) * self.inches_per_unit

    def place(self, value: End) -> float:
        low, high = self.scale(self.low), self.scale(self.high)
        share = (self.scale(value) - low) / (high - low) if low < high else 0
        return self.start + share * (self.stop - self.start)

    def centres(self, inches: float) -> list[float]:
        """Places for the middle of something so long, the side's own middle first."""
        spare = max(self.inches - inches, 0) / self.inches_per_unit
        return [(self.start + self.stop) / 2 + spare * i / 7 for i in (0, -1, 1, -2, 2, -3, 3)]


class Frame(NamedTuple):
    across: Side
    up: Side

    def place(self, spot: Spot) -> Place:
        return self.across.place(spot[0]), self.up.place(spot[1])

    def fits(self, width: float, height: float) -> bool:
        return width <= self.across.inches and height <= self.up.inches

    def clearest(self, width: float, height: float, dots: Sequence[Place]) -> Place:
        """Where a label of this size, in inches, keeps furthest from the dots."""

        def clearance(centre: Place) -> float:
            gaps = (
                hypot(
                    (x - centre[0]) * self.across.inches_per_unit / width,
                    (y - centre[1]) * self.up.inches_per_unit / height,
                )
                for x, y in dots[:_MOST_AVOIDED]
            )
            return min([1.1, *gaps])

        return max(product(self.across.centres(width), self.up.centres(height)), key=clearance)
