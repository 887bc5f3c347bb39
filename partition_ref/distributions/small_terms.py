"""The terms of a long form whose |az| is at most ¼, taken together as one power series.

Integers are in units of 2**−bits. The proofs are in proofs_notes/15-quadratic-forms.md.
"""

from collections.abc import Iterable

from partition_ref.exact.fixed_point import Disc


class LogSeries:
    """Σ log(1 − az) over some numbers a, for |z| ≤ 2**`twos`, where every |az| is at most ¼."""

    def __init__(self, numbers: Iterable[int], twos: int, bits: int) -> None:
        bases = powers = sorted((a << twos for a in numbers), key=abs, reverse=True)
        self._shift, self._coefficients = bits + twos, list[int]()
        while powers:
            self._coefficients.append(-sum(powers) // (len(self._coefficients) + 1))
            powers = [power * base >> bits for power, base in zip(powers, bases, strict=False)]
            while powers and abs(powers[-1]) <= 1:
                powers.pop()
        # Each power is within 2, and a number's later powers add up to less than 4.
        self._error = (len(bases) + 2) * (2 * len(self._coefficients) + 4)

    def at(self, x: int, y: int) -> Disc:
        real, imag, shift = 0, 0, self._shift
        for coefficient in reversed(self._coefficients):
            real += coefficient
            real, imag = real * x - imag * y >> shift, real * y + imag * x >> shift
        return real, imag, self._error
