"""Round a rational, or a whole ball, to a grid of decimal or binary numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

from partition_ref.errors import InputError, WorkLimitError, shown
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.numbers import integer
from partition_ref.limits import MAX_DECIMAL_EXPONENT, MAX_DIGITS

Rounding: TypeAlias = Literal["nearest", "down", "up"]
"""To the nearest, with ties to even; "down", toward −∞; or "up", toward +∞."""
# The number significand · base**exponent.
Rounded: TypeAlias = tuple[int, int]
# Two rationals that a number is proved to lie strictly between.
OpenInterval: TypeAlias = tuple[Fraction, Fraction]

DEFAULT_DIGITS = 20
ROUNDINGS: tuple[Rounding, ...] = ("nearest", "down", "up")
_PLAIN_BITS = 40_000
_LOG10_TWO = math.log10(2)
_LONGEST_WHOLE_BITS = 400_000  # Before the point, when rounding to a number of places.


@dataclass(frozen=True)
class Grid:
    """The numbers with at most `digits` digits in `base` and none below base**finest.

    "down" is toward −∞, "up" toward +∞, and "nearest" takes the even neighbour in a tie.

    >>> Grid(10, digits=2).round(Fraction(1, 8))
    (12, -2)
    >>> Grid(10, finest=-1, rounding="down").round(Fraction(-1, 8))
    (-2, -1)
    """

    base: int
    digits: int | None = None
    finest: int | None = None
    rounding: Rounding = "nearest"

    def __post_init__(self) -> None:
        if self.rounding not in ROUNDINGS:
            raise InputError(f"rounding is {shown(self.rounding)}, but must be nearest, down or up")

    @cached_property
    def bits(self) -> int:
        """About the relative precision that rounding a number near 1 takes."""
        digits = self.digits or max(0, -(self.finest or 0))
        return digits if self.base == 2 else digits * 3322 // 1000 + 1

    def round(self, value: Fraction, nudge: int = 0) -> Rounded:
        """Round the value, or with a nudge of ±1 the numbers just to that side of it."""
        numerator, denominator = value.as_integer_ratio()
        exponent = self._last_place(numerator, denominator, nudge)
        if exponent < 0:
            numerator *= self.base**-exponent
        else:
            denominator *= self.base**exponent
        # In quarters of a step: even on the grid and at the ties, odd strictly between them.
        halves, rest = divmod(2 * numerator, denominator)
        quarters = 2 * halves + (1 if rest else nudge)
        steps, beyond = divmod(quarters, 4)
        if self.rounding == "nearest":
            steps += beyond > 2 or (beyond == 2 and steps % 2 == 1)
        elif self.rounding == "up":
            steps += beyond > 0
        if self.digits and abs(steps) == self.base**self.digits:
            return steps // self.base, exponent + 1
        return steps, exponent

    def round_plainly(self, ball: Ball) -> Rounded | None:
        """The fast path of `round_ends`, for an ordinary ball that is clear of every boundary."""
        digits, exponent = self.digits, ball.exponent
        size, radius = abs(ball.mid), ball.radius
        if size <= radius or not -_PLAIN_BITS < exponent < 0:
            return None
        if self.base == 2:
            return self._round_to_bits(ball)
        if digits is None:
            place = self.finest or 0
        elif self.finest is None:
            place = math.floor(math.log10(size) + exponent * _LOG10_TWO) - digits + 1
        else:
            return None
        if place > 0:
            return None
        # In halves of a step, the ball lies strictly between `halves` and the next integer.
        scale = _power_of_ten(-place)
        halves = (size - radius) * scale * 2 - 1 >> -exponent
        if halves != (size + radius) * scale * 2 >> -exponent:
            return None
        steps = self._steps(halves, ball)
        # Next to a power of 10, the estimate of the place may be wrong, or the digits may carry.
        if digits and not _power_of_ten(digits - 1) < abs(steps) < _power_of_ten(digits) - 1:
            return None
        return steps, place

    def _round_to_bits(self, ball: Ball) -> Rounded | None:
        """`round_plainly` in base 2, where the steps are the leading bits of the midpoint."""
        size, digits = abs(ball.mid), self.digits or 0
        shift = size.bit_length() - digits - 1
        place = ball.exponent + shift + 1
        if not digits or shift < 0 or (self.finest is not None and place < self.finest):
            return None
        # In halves of a step, the ball lies strictly between `halves` and the next integer.
        halves = size - ball.radius - 1 >> shift
        if halves != size + ball.radius >> shift:
            return None
        steps = self._steps(halves, ball)
        return None if abs(steps) >> digits else (steps, place)

    def _steps(self, halves: int, ball: Ball) -> int:
        """The rounding of a ball whose size is between so many halves of a step and one more."""
        is_away = self.rounding == ("up" if ball.mid > 0 else "down")
        steps = halves + (1 if self.rounding == "nearest" else 2 * is_away) >> 1
        return steps if ball.mid > 0 else -steps

    def round_ends(
        self, ball: Ball, between: OpenInterval | None
    ) -> tuple[Rounded, Rounded] | None:
        """Round both ends of a ball, cut to `between`. If the two agree, every member agrees."""
        if self.finest is not None:
            return self._round_ends(self._clamped(ball, self.finest), between)
        if not ball.sign:
            return None if ball.radius else ((0, 0), (0, 0))
        if abs(ball.magnitude) < 4096:
            return self._round_ends(ball, between)
        # Far from 1, the exact ends would be long fractions: take out a power of the base first.
        shift = ball.magnitude
        if self.base == 2:
            ball = ball.scaled(-shift)
        else:
            shift = shift * 30102999566398119521 // 10**20
            _check_exponent(shift)
            ball = ball * Ball.of(10, ball.bits + 64) ** -shift
        (low, low_place), (high, high_place) = self._round_ends(ball, None)
        return (low, low_place + shift), (high, high_place + shift)

    def _round_ends(self, ball: Ball, between: OpenInterval | None) -> tuple[Rounded, Rounded]:
        low, high = ball.ends()
        return (
            self.round(between[0], 1) if between and low <= between[0] else self.round(low),
            self.round(between[1], -1) if between and high >= between[1] else self.round(high),
        )

    def _clamped(self, ball: Ball, finest: int) -> Ball:
        """The ball, or a less tiny one that rounds alike: within a quarter step, signs decide."""
        if ball.magnitude > _LONGEST_WHOLE_BITS and ball.sign:
            raise WorkLimitError(f"a number is past 2^{_LONGEST_WHOLE_BITS:,}: round it to digits")
        if ball.magnitude > _LONGEST_WHOLE_BITS:
            raise TooWide
        return ball.scaled(max(0, 4 * min(0, finest) - 2 - ball.magnitude))

    def _last_place(self, numerator: int, denominator: int, nudge: int) -> int:
        if self.digits is None or not numerator:
            return self.finest or 0
        base, lead = self.base, numerator.bit_length() - denominator.bit_length()
        if base == 10:
            lead = lead * 30103 // 100000
        # The size of the value over base**lead is size/unit.
        size, unit = abs(numerator) * base ** max(0, -lead), denominator * base ** max(0, lead)
        while unit * base <= size:
            lead, unit = lead + 1, unit * base
        while unit > size or (unit == size and nudge * numerator < 0):
            lead, size = lead - 1, size * base
        place = lead - self.digits + 1
        return place if self.finest is None else max(place, self.finest)


def decimal_grid(digits: object, places: object, rounding: Rounding = "nearest") -> Grid:
    """The grid of so many significant digits, or else of so many places after the point."""
    if (digits is None) == (places is None):
        raise InputError("give either digits or places, and not both")
    grid = _shared_grid if rounding in ROUNDINGS else Grid
    if places is None:
        return grid(10, integer(digits, "digits", 1, MAX_DIGITS), None, rounding)
    return grid(10, None, -integer(places, "places", 0, MAX_DIGITS), rounding)


_shared_grid = lru_cache(maxsize=64)(Grid)


@lru_cache(maxsize=512)
def _power_of_ten(exponent: int) -> int:
    power: int = 10**exponent
    return power


def checked_precision(digits: object, places: object) -> tuple[int | None, int | None]:
    """The digits and the places, of which one is None. With neither, the default digits."""
    grid = decimal_grid(DEFAULT_DIGITS if digits is places is None else digits, places)
    return grid.digits, None if grid.finest is None else -grid.finest


def as_decimal(rounded: Rounded) -> Decimal:
    """A point of a decimal grid, with its trailing zeros. No decimal context takes part."""
    significand, exponent = rounded
    _check_exponent(exponent)
    if significand.bit_length() < 2000:  # Python may refuse to print a longer integer.
        return Decimal(f"{significand}e{exponent}")
    sign, digits, _ = Decimal(significand).as_tuple()
    return Decimal((sign, digits, exponent))


def decimal_text(value: Decimal) -> str:
    """Every digit of a decimal, with an exponent only if it is tiny or ends before the point.

    >>> decimal_text(Decimal("0.00120")), decimal_text(Decimal("2.87E-7"))
    ('0.00120', '2.87e-7')
    """
    plain = int(value.as_tuple().exponent) <= 0 and (not value or value.adjusted() >= -6)
    return format(value, "f" if plain else "e")


def _check_exponent(exponent: int) -> None:
    if abs(exponent) > MAX_DECIMAL_EXPONENT:
        raise WorkLimitError("a number's decimal exponent is past ±10^17: round it to places")
