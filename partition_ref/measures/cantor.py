"""The Cantor law: continuous, and yet with no density."""

from fractions import Fraction

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.errors import WorkLimitError
from partition_ref.exact.draws import Draws
from partition_ref.exact.infinity import End, Infinity
from partition_ref.exact.numbers import Point
from partition_ref.measures.measure import Measure

MAX_CANTOR_DIGITS = 20_000
_DRAWN_DIGITS = 64


class Cantor(Measure):
    """The law on [0, 1] whose ternary digits are 0 or 2, independently and evenly.

    >>> Cantor().marginal(0, "1/2"), Cantor().marginal(0, "1/4")
    (Fraction(1, 2), Fraction(1, 3))
    """

    dimension = 1

    def basic_mass(self, piece: BasicBox) -> Fraction:
        return _cantor_function(piece.b[0]) - _cantor_function(piece.a[0])

    def draw(self, draws: Draws) -> Point:
        """A point of the Cantor set with 64 random digits, and then 0202…"""
        digits = f"{draws.bits(_DRAWN_DIGITS):b}"
        return ((2 * int(digits, 3) + Fraction(1, 4)) / 3**_DRAWN_DIGITS,)

    def __repr__(self) -> str:
        return "Cantor()"


def _cantor_function(x: End) -> Fraction:
    """Read x's ternary digits as binary ones, up to the first 1 or until they repeat."""
    if isinstance(x, Infinity) or not 0 < x < 1:
        return Fraction(x > 0)
    remainder, bits = x.numerator, 0
    first_met: dict[int, int] = {}
    for length in range(MAX_CANTOR_DIGITS):
        if (start := first_met.setdefault(remainder, length)) < length:
            # The same tail y follows both places: C 2^start = head + y, C 2^length = bits + y.
            return Fraction(bits - (bits >> (length - start)), 2**length - 2**start)
        digit, remainder = divmod(3 * remainder, x.denominator)
        bits = 2 * bits + (digit > 0)
        if digit == 1:
            return Fraction(bits, 2 ** (length + 1))
    raise WorkLimitError(
        f"an end of the box has no 1 and no repeat in {MAX_CANTOR_DIGITS:,} ternary digits"
    )
