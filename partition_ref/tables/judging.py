"""At which place a printed decimal is judged, and whether it is a rounding of a `Real` there."""

from bisect import bisect_left
from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_05UP, Context, Decimal

from partition_ref.errors import WorkLimitError
from partition_ref.exact.real import Real
from partition_ref.limits import MAX_DIGITS

_LEAST_DIGITS = 6
_SAMPLE_SIZE = 50
_DOUBLE_DIGITS = 15


def last_place(number: Decimal) -> int:
    """The power of ten of a finite decimal's last printed digit."""
    return int(number.as_tuple().exponent)


class ColumnPrecision:
    """The precision that a column shows, by its distinct numbers other than 0.

    A column may be rounded to places or to significant digits. So a cell is held to the coarser
    of the two, as if a spreadsheet had dropped its trailing zeros.

    >>> column = ColumnPrecision(map(Decimal, ["0.171118", "2.86654e-7"]))
    >>> column.place_of(Decimal("0.5")), column.place_of(Decimal("0.0716"))
    (-6, -7)
    """

    def __init__(self, numbers: Iterable[Decimal]) -> None:
        shapes = sorted((last_place(x), len(x.as_tuple().digits)) for x in numbers)
        self._shapes = shapes[:: len(shapes) // _SAMPLE_SIZE + 1]

    def place_of(self, cell: Decimal) -> int | None:
        """The power of ten at which to judge a cell; None if it must be exactly 0, or no number."""
        if not cell.is_finite():
            return None
        own = last_place(cell)
        if not cell:
            if not self._shapes:  # "0" or "0.0" alone would pass for any small number.
                return own if own < -1 else None
            return min(own, self._shapes[0][0])
        if len(cell.as_tuple().digits) >= _DOUBLE_DIGITS:
            return own  # Long enough to speak for itself.
        places = sorted(max(last, cell.adjusted() - digits + 1) for last, digits in self._shapes)
        return min(own, places[len(places) // 10])  # A few longer cells do not set the standard.


class DigitJudge:
    """Sets one printed number beside the truth, by comparisons that are all exact.

    It works in decimals, since a far tail's fraction would have a million digits.

    >>> judge = DigitJudge(Real("2/3"), Decimal("0.6666"))
    >>> judge.is_rounding("nearest", -4), judge.is_rounding("down", -4), judge.correct_digits()
    (False, True, 3)
    """

    def __init__(self, truth: Real, printed: Decimal, zeros: int = 0) -> None:
        """The reference has two more digits than were printed, with any dropped `zeros`."""
        self._truth, self._printed = truth, printed
        self.printed_digits = len(printed.as_tuple().digits) if printed else 0
        self._digits = min(max(self.printed_digits + zeros + 2, _LEAST_DIGITS), MAX_DIGITS)
        self.reference = truth.decimal(self._digits)
        # Where this context must round, the last digit is not 0 or 5. So the sum stays on its own
        # side of every shorter decimal, and the ends that it is compared with are all shorter.
        self._context = Context(3 * MAX_DIGITS, ROUND_05UP, MIN_EMIN, MAX_EMAX, traps=[])
        self._bracket()

    @property
    def lead(self) -> int | None:
        """The power of ten of the truth's first digit. 0 has none."""
        return min(self._low.adjusted(), self._high.adjusted()) if self.reference else None

    def is_rounding(self, rounding: str, place: int) -> bool:
        """Whether the error is one that this rounding can make, with a last unit of 10**place.

        "either" allows down or up. In an exact tie, both neighbours are nearest.
        """
        if rounding == "nearest":
            return self._excess(-5, place - 1) >= 0 >= self._excess(5, place - 1)
        if not self._excess(-1, place) > 0 > self._excess(1, place):
            return False
        return rounding == "either" or self._excess(0, place) != (-1 if rounding == "down" else 1)

    def holds(self, roundings: Iterable[str], place: int | None) -> bool:
        """Whether it is one of these roundings. With no `place`, it and the truth must be 0."""
        if place is None:
            return not self._printed and self.lead is None
        return any(self.is_rounding(rounding, place) for rounding in roundings)

    def correct_digits(self) -> int:
        """The most printed digits d with an error of at most half a unit in the truth's d-th."""
        if (lead := self.lead) is None:
            return 0
        counts = range(1, min(self.printed_digits, MAX_DIGITS) + 1)
        return bisect_left(
            counts, True, key=lambda d: not self.is_rounding("nearest", lead - d + 1)
        )

    def _excess(self, units: int, place: int) -> int:
        """The sign of truth − (printed + units · 10**place)."""
        mark = self._context.add(self._printed, Decimal((units < 0, (abs(units),), place)))
        while self._low < mark < self._high:
            if self._digits == MAX_DIGITS:
                raise WorkLimitError(f"judging this cell takes over {MAX_DIGITS:,} digits")
            self._digits = min(2 * self._digits, MAX_DIGITS)
            self._bracket()
        return (self._high > mark) - (self._low < mark)

    def _bracket(self) -> None:
        """Two decimals that both equal the truth, or else have it strictly between them."""
        low = self._truth.decimal(self._digits, rounding="down")
        high = self._truth.decimal(self._digits, rounding="up")
        if self._digits == MAX_DIGITS and self._truth.exact is None:
            # There is no finer rounding to ask for, but the nearest tells which half it is in.
            middle = self._context.divide(self._context.add(low, high), 2)
            low, high = sorted([middle, self._truth.decimal(self._digits)])
        self._low, self._high = low, high
