"""A number known by its enclosures, and how they are tightened until a rounding is settled."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.numbers import integer
from partition_ref.exact.rounding import (
    Grid,
    OpenInterval,
    Rounded,
    Rounding,
    as_decimal,
    decimal_grid,
)
from partition_ref.limits import MAX_DIGITS, MAX_EXTRA_BITS

EXTRA_BITS = (16, 64, 256, 1024, 4096)
_ALL_EXTRA_BITS = (*EXTRA_BITS, None)  # The last try depends on the precision.
_LONGEST_FRACTION_DIGITS = 1_000_000
_ROUGH_BITS = 64
_DEEPEST_RECURSION = 20


class Enclosed:
    """The part of `Real` that evaluates and rounds; `Real` adds arithmetic and order."""

    __slots__ = ("_between", "_enclose", "_known", "_operands", "exact")

    exact: Fraction | None
    _enclose: Callable[..., Ball]  # Given the bits, and a ball for each operand.
    _operands: tuple[Enclosed, ...]
    _between: OpenInterval | None
    _known: tuple[int, Ball] | None

    def ball(self, bits: int, depth: int = 0) -> Ball:
        """One enclosure, worked out at this precision. It may raise `TooWide`."""
        if (known := self._known) and known[0] >= bits:
            return Ball.of(known[1], bits)
        if not self._operands:
            ball = self._enclose(bits)
        else:
            if depth > _DEEPEST_RECURSION:  # As in a long sum, which is taken from the bottom up.
                for number in self._steps()[:-1]:
                    number.ball(bits)
            ball = self._enclose(bits, *[x.ball(bits, depth + 1) for x in self._operands])
        self._known = bits, ball  # One assignment, so that threads see a true pair.
        return ball

    def tight_ball(self, bits: int) -> Ball:
        """An enclosure with about this many good bits, however much cancels on the way."""
        if self.exact is not None:
            return Ball.of(self.exact, bits)
        for ball in self._balls(bits):
            if ball.radius << bits <= abs(ball.mid):
                return Ball.of(ball, bits)
        raise unsettled("an enclosure")

    def decimal(
        self,
        digits: int | None = None,
        *,
        places: int | None = None,
        rounding: Rounding = "nearest",
    ) -> Decimal:
        """The value correctly rounded to significant digits, or to places after the point.

        "down" is toward −∞, "up" is toward +∞, and "nearest" breaks a tie to the even digit.

        >>> from partition_ref import reals
        >>> reals.pi().decimal(digits=4), reals.pi().decimal(places=4, rounding="down")
        (Decimal('3.142'), Decimal('3.1415'))
        """
        return as_decimal(self._rounded(decimal_grid(digits, places, rounding)))

    def enclosure(
        self, digits: int | None = None, *, places: int | None = None
    ) -> tuple[Fraction, Fraction]:
        """Two rationals around the value: itself if it is exact, else its roundings down and up.

        A value that cannot be told from a point of that grid gets the point's two neighbours.

        >>> from partition_ref import reals
        >>> reals.pi().enclosure(digits=2)
        (Fraction(31, 10), Fraction(16, 5))
        """
        down = decimal_grid(digits, places, "down")
        up = replace(down, rounding="up")
        if self.exact is not None:
            return self.exact, self.exact
        for ball in self._balls(down.bits, by_places=down.digits is None):
            with suppress(TooWide):
                lows, highs = (
                    down.round_ends(ball, self._between),
                    up.round_ends(ball, self._between),
                )
                if not (lows and highs):
                    continue
                low, high = _fraction(lows[0]), _fraction(highs[1])
                straddles = lows[1] == highs[0] and _is_narrow(ball, high - low)
                if straddles or (lows[0] == lows[1] and highs[0] == highs[1]):
                    return low, high
        raise unsettled("an enclosure")

    def __floor__(self) -> int:
        return self._rounded(Grid(10, None, 0, "down"))[0]

    def __ceil__(self) -> int:
        return self._rounded(Grid(10, None, 0, "up"))[0]

    def __trunc__(self) -> int:
        floor = math.floor(self)
        return floor if floor >= 0 else math.ceil(self)

    __int__ = __trunc__

    def __round__(self, places: int | None = None) -> int | Decimal:
        """The nearest int; or with `places`, which may be negative, the nearest Decimal."""
        finest = -integer(places or 0, "places", -MAX_DIGITS, MAX_DIGITS)
        rounded = self._rounded(Grid(10, None, finest))
        return rounded[0] if places is None else as_decimal(rounded)

    def estimate(self) -> float:
        """A float near the value, to plan work by. Unlike a rounding, it is had at a tie too."""
        if self.exact is not None and abs(self.exact.numerator).bit_length() < 1000:
            return self.exact.numerator / self.exact.denominator
        for ball in self._balls(48):
            if ball.radius << 16 <= abs(ball.mid) or ball.magnitude < -32:
                short = Ball.of(ball, _ROUGH_BITS)
                return math.ldexp(short.mid, short.exponent)
        raise unsettled("an enclosure")

    def __float__(self) -> float:
        """The nearest double, subnormals included."""
        return self.double()

    def double(self, rounding: Rounding = "nearest") -> float:
        """The value correctly rounded to a double. Past the largest it raises OverflowError.

        >>> from partition_ref import reals
        >>> reals.pi().double("down"), reals.pi().double("up")
        (3.141592653589793, 3.1415926535897936)
        """
        return math.ldexp(*self._rounded(Grid(2, 53, -1074, rounding)))

    def mpf(
        self, digits: int | None = None, *, bits: int | None = None, rounding: Rounding = "nearest"
    ) -> Any:
        """The value correctly rounded to an mpmath number; by default, at mpmath's precision.

        >>> from partition_ref import reals
        >>> reals.pi().mpf(bits=4)
        mpf('3.25')
        """
        import mpmath

        if digits is not None:
            if bits is not None:
                raise InputError("give either digits or bits, and not both")
            bits = mpmath.libmp.dps_to_prec(integer(digits, "digits", 1, MAX_DIGITS))
        bits = integer(mpmath.mp.prec if bits is None else bits, "bits", 1, 4 * MAX_DIGITS)
        rounded = self._rounded(Grid(2, bits, None, rounding))
        return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(*rounded))

    def __copy__(self) -> Enclosed:
        return self  # Its value never changes.

    def __deepcopy__(self, memo: object) -> Enclosed:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """The expression as a flat list, operands first, since pickle recurses on a deep one."""
        numbers, steps = self._steps(), []
        places = {id(number): place for place, number in enumerate(numbers)}
        for number in numbers:
            slots = (getattr(kind, "__slots__", ()) for kind in type(number).__mro__)
            state = {name: getattr(number, name) for names in slots for name in names}
            state["_operands"] = [places[id(x)] for x in number._operands]
            steps.append((type(number), state))
        return _rebuilt, (steps,)

    def _steps(self) -> list[Enclosed]:
        """Each number in the expression once, after its operands."""
        found: dict[int, Enclosed] = {}
        pending: list[Enclosed] = [self]
        while pending:
            number = pending.pop()
            if missing := [x for x in number._operands if id(x) not in found]:
                pending += [number, *missing]
            else:
                found.setdefault(id(number), number)
        return list(found.values())

    def _rounded(self, grid: Grid) -> Rounded:
        if self.exact is not None:
            return grid.round(self.exact)
        for ball in self._balls(grid.bits, by_places=grid.digits is None):
            if rounded := grid.round_plainly(ball):
                return rounded
            with suppress(TooWide):
                ends = grid.round_ends(ball, self._between)
                if ends and ends[0] == ends[1]:
                    return ends[0]
        raise unsettled("a rounding")

    def _balls(self, bits: int, by_places: bool = False) -> Iterator[Ball]:
        """Ever tighter enclosures, up to the work limit."""
        precision = bits
        if by_places and bits > 8 * _ROUGH_BITS:
            # The leading zeros of a tiny number fill places, and take no work.
            with suppress(TooWide):
                rough = self.ball(_ROUGH_BITS)
                if rough.sign:
                    precision = max(0, bits + min(0, rough.magnitude))
        for extra in _ALL_EXTRA_BITS:
            extra = extra or max(MAX_EXTRA_BITS, bits + 1024)
            try:
                ball = self.ball(precision + extra)
            except TooWide:
                continue
            yield ball
            if by_places and ball.sign:
                precision = max(precision, bits + ball.magnitude)


_Step: TypeAlias = tuple[type[Enclosed], dict[str, Any]]


def _rebuilt(steps: list[_Step]) -> Enclosed:
    numbers: list[Enclosed] = []
    for kind, state in steps:
        number = object.__new__(kind)
        for name, value in state.items():
            setattr(number, name, value)
        number._operands = tuple(numbers[i] for i in state["_operands"])
        numbers.append(number)
    return numbers[-1]


def unsettled(what: str, bits: int = MAX_EXTRA_BITS) -> WorkLimitError:
    """The error for a question that tightening did not answer."""
    return WorkLimitError(
        f"{what} is not settled with {bits:,} extra bits: "
        "the number may lie exactly on the boundary"
    )


def _fraction(rounded: Rounded) -> Fraction:
    significand, exponent = rounded
    if abs(exponent) > _LONGEST_FRACTION_DIGITS:
        raise WorkLimitError(
            f"a fraction would have over {_LONGEST_FRACTION_DIGITS:,} digits: ask for a decimal"
        )
    return significand * Fraction(10) ** exponent


def _is_narrow(ball: Ball, width: Fraction) -> bool:
    """Whether the ball is some 200 bits narrower than `width`."""
    scale = width.numerator.bit_length() - width.denominator.bit_length()
    return ball.radius.bit_length() + ball.exponent < scale - 200
