"""How close a port's number must be to the true one. Every comparison is in rationals."""

import math
import sys
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.errors import InputError
from partition_ref.exact.numbers import integer
from partition_ref.exact.real import Real
from partition_ref.samples.columns import nearest_double

MAX_LEVEL_DIGITS = 1000


@dataclass(frozen=True)
class Level:
    """Within `ulps` units of a double's last place, or one unit of the `digits`-th digit.

    With neither, the number's nearest double must be the true value's.
    """

    ulps: int | None = None
    digits: int | None = None

    def __post_init__(self) -> None:
        if self.ulps is not None and self.digits is not None:
            raise InputError("give a level in ulps or in digits, not both")
        if self.ulps is not None:
            object.__setattr__(self, "ulps", integer(self.ulps, "ulps", least=1, most=2**53))
        if self.digits is not None:
            object.__setattr__(self, "digits", integer(self.digits, "digits", 1, MAX_LEVEL_DIGITS))

    def accepts(self, given: Fraction, true: Real, is_double: bool) -> bool:
        if self.digits is None and self.ulps is None:
            return nearest_double(given) == float(true)
        if is_double and given == float(true) and abs(given) < sys.float_info.min:
            return True  # So far down, no double has the digits.
        if self.digits is None:
            tolerance = (self.ulps or 0) * ulp(true)
        elif true.exact == 0:
            tolerance = Fraction(0)
        else:
            leading = abs(true).decimal(1, rounding="down").adjusted()
            tolerance = Fraction(10) ** (leading + 1 - self.digits)
        return given - tolerance <= true <= given + tolerance

    def __str__(self) -> str:
        if self.digits is None:
            return "correctly rounded" if self.ulps is None else f"{self.ulps} ulps"
        return f"{self.digits} digits"


def ulp(true: Real) -> Fraction:
    """The gap between the two doubles on either side of a value."""
    return Fraction(math.ulp(abs(true).double(rounding="down")))


def ulps_off(given: Fraction, true: Real) -> Fraction:
    """An upper bound, close enough to report."""
    return max(abs(given - end) for end in true.enclosure(25)) / ulp(true)
