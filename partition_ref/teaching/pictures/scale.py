"""From exact coordinates to places on the page. Floats begin here, and decide nothing."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise

from partition_ref.data.short_text import short_text
from partition_ref.exact.numbers import End, Infinity
from partition_ref.teaching.pictures.lettering import points, width

# As fractions of the axis: the margin around what is shown, and the narrowest side that can be
# seen.
MARGIN = Fraction(1, 14)
NARROWEST = Fraction(1, 30)

_LONGEST_TICK = 12
_FLOAT_RANGE = Fraction(10**30)


@dataclass(frozen=True)
class Scale:
    """An increasing, piecewise linear map from coordinates to the page: `knots` go to `places`."""

    knots: Sequence[Fraction]
    places: Sequence[Fraction]
    is_stretched: bool = False

    @staticmethod
    def showing(
        values: Iterable[Fraction],
        sides: Iterable[tuple[End, End]] = (),
        to_scale: bool | None = None,
    ) -> Scale:
        """A scale over the values and the sides' ends, normalised if floats cannot hold them.

        By default, narrow gaps are widened if one of the sides would be too thin to see.
        """
        sides = list(sides)
        ends = sorted({end for side in sides for end in side if isinstance(end, Fraction)})
        everything = [*values, *ends] or [Fraction(0)]
        low, high = min(everything), max(everything)
        # An unbounded side needs room of its own beyond the last end.
        has_open_side = any(isinstance(end, Infinity) for side in sides for end in side)
        room = (high - low) * MARGIN * (2 if has_open_side and {low, high} & set(ends) else 1)
        knots = [low - (room or 1), *ends, high + (room or 1)]
        span = knots[-1] - knots[0]
        widths = (b - a for a, b in sides if isinstance(a, Fraction) and isinstance(b, Fraction))
        if to_scale is None:
            to_scale = not any(0 < x < NARROWEST * span for x in widths)
        if not to_scale:
            least = min(2 * float(NARROWEST), 1 / len(knots))
            steps = (max(float((b - a) / span), least) for a, b in pairwise(knots))
            return Scale(knots, list(accumulate(map(Fraction, steps), initial=Fraction(0))), True)
        if 1 / _FLOAT_RANGE < span < _FLOAT_RANGE and abs(low) < span * 10**9:
            return Scale(knots, knots)
        return Scale(knots, [(knot - knots[0]) / span for knot in knots])

    @property
    def limits(self) -> tuple[float, float]:
        return float(self.places[0]), float(self.places[-1])

    @property
    def length(self) -> float:
        return float(self.places[-1] - self.places[0])

    def __call__(self, value: End) -> float:
        """A value's place. An infinite end is at the edge of the panel."""
        if isinstance(value, Infinity):
            return self.limits[value.sign > 0]
        i = min(max(bisect_right(self.knots, value), 1), len(self.knots) - 1)
        (a, b), (start, stop) = self.knots[i - 1 : i + 1], self.places[i - 1 : i + 1]
        return float(start + (stop - start) * (value - a) / (b - a))

    def ticks(
        self, wanted: Iterable[Fraction], inches: float, is_upright: bool = False
    ) -> tuple[list[float], list[str]]:
        """Exact ticks that do not overlap: those `wanted`, and round numbers if too few fit."""
        size = points("ytick.labelsize" if is_upright else "xtick.labelsize")
        kept: dict[float, tuple[str, float]] = {}

        def offer(values: Iterable[Fraction], longest: int) -> None:
            for value in values:
                place, label = self(value), short_text(value)
                if len(label) <= longest:
                    length = 1.3 * size / 72 if is_upright else width(f"{label}0", size)
                    reach = length / 2 * self.length / inches
                    if all(abs(place - x) >= reach + other for x, (_, other) in kept.items()):
                        kept[place] = label, reach

        offer(wanted, _LONGEST_TICK)
        if len(kept) < 2:
            offer(_round_numbers(self.knots[0], self.knots[-1]), 2 * _LONGEST_TICK)
        return sorted(kept), [kept[place][0] for place in sorted(kept)]


def _round_numbers(low: Fraction, high: Fraction) -> list[Fraction]:
    """Up to eight multiples of 1, 2 or 5 times a power of ten."""
    span = high - low
    unit = Fraction(10) ** math.floor(math.log10(span.numerator) - math.log10(span.denominator) - 1)
    step = next(unit * times for times in (1, 2, 5, 10, 20) if span < 8 * times * unit)
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
