"""exp, log and log Γ of real numbers in plain integers, with tables that are kept by precision.

Every number is an integer in units of 2**−bits, and so is every error. The proofs are in
proofs_notes/12-proved-digits.md.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, count, repeat
from math import factorial, prod

from partition_ref.exact import gamma_series
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import log_two, pi
from partition_ref.exact.fixed_point import Disc, exponential, logarithm

# With more bits, a table's entry would save too few terms to repay its making.
MOST_BITS_FOR_TABLES = 1018


class Kernel:
    """The functions at one precision. `kernel` gives the shared one."""

    def __init__(self, bits: int) -> None:
        if bits < 18:
            raise TooWide
        self.bits = bits
        self.log_two = log_two(bits + 8).fixed(-bits)[0]  # It is within 2 units.
        self._has_tables = bits <= MOST_BITS_FOR_TABLES
        self._log_table: dict[int, int] = {}
        self._angle_table: dict[int, int] = {}
        # From here up, the terms of Stirling's series fall below one unit before they grow.
        self._stirling_start = bits // 6 + max(0, bits - 500) ** 2 // 4000
        if self._has_tables:
            terms = next(n for n in count(1) if factorial(n) << 8 * n >> bits)
            # A later term needs fewer bits, so its unit is 2⁶ or 2¹⁸ times that of the one before.
            self._exp_series = [(1 << bits - 6 * n) // factorial(n) for n in range(terms)][::-1]
            self._log_series = [(2 << bits - 18 * n) // (2 * n + 1) for n in range(bits // 20 + 1)]
            self._log_series.reverse()
            self._exp_table = _falling_exponentials(bits)

    def exp(self, x: int, error: int, precision: int) -> Ball:
        """exp of every number within `error` of x, as 2ᵏ exp y with −log 2 ≤ y < 0."""
        bits = self.bits
        k = x // self.log_two + 1
        y, error = x - k * self.log_two, error + 2 * abs(k)
        if error >> bits:
            raise TooWide
        if self._has_tables:
            index, rest = divmod(y, 1 << bits - 8)
            value, shift = 0, bits - 6
            for coefficient in self._exp_series:
                value = (value * rest >> shift) + coefficient
            value = value * self._exp_table[-index] >> bits
        else:
            value = exponential(y, 0, bits)[0]
        # The value is within 8 of exp y, and |eᵈ − 1| ≤ 2|d| for |d| ≤ 1.
        return Ball(value, 8 + 2 * error, k - bits, precision)

    def log(self, numerator: int, denominator: int, twos: int = 0) -> tuple[int, int]:
        """log(2**twos · numerator/denominator) and its error, as k log 2 + log y with 1 ≤ y < 2."""
        bits = self.bits
        k = numerator.bit_length() - denominator.bit_length()
        y = (numerator << bits - k if k < bits else numerator >> k - bits) // denominator
        if not y >> bits:
            y, k = 2 * y, k - 1
        k += twos
        if not self._has_tables:
            return self._slow_log(y, 0)[0] + k * self.log_two, 9 + 2 * abs(k)
        index = y >> bits - 8
        centre = 2 * index + 1 << bits - 9
        # log(y/centre) = 2 artanh z, and |z| ≤ 2⁻¹⁰.
        value = self._odd_series((y - centre << bits) // (y + centre), 1)
        if index not in self._log_table:
            self._log_table[index] = self._slow_log(centre, 0)[0]
        return value + self._log_table[index] + k * self.log_two, 9 + 2 * abs(k)

    def angle(self, x: int, y: int) -> int:
        """The angle of x + iy within 7 units, for x ≥ 0, at a precision that has tables."""
        if y < 0:
            return -self.angle(x, -y)
        if y > x:
            return self._half_pi - self.angle(y, x)
        tangent = 2 * ((y << 9) // x) + 1  # In 1024ths. It leaves arctan z, and |z| ≤ 2⁻¹⁰.
        z = ((y << 10) - tangent * x << self.bits) // ((x << 10) + tangent * y)
        if tangent not in self._angle_table:
            self._angle_table[tangent] = self._slow_log(1 << self.bits, tangent << self.bits - 10)[
                1
            ]
        return (self._odd_series(z, -1) >> 1) + self._angle_table[tangent]

    def log_gamma(self, n: int, d: int) -> tuple[int, int]:
        """log Γ(n/d) and its error, by way of n/d plus a whole number if need be."""
        start = self._stirling_start
        if d <= 2 and n // d < self.bits + start:
            return self._log_gamma_of_halves(2 * n // d)
        if n // d >= start or not self._taylor_series:
            by_series, shift = self._by_stirling, start - n // d
        else:
            by_series, shift = self._by_taylor, 1 - n // d
        if shift <= 0:
            return by_series(n, d)
        value, error = by_series(n + shift * d, d)
        rising, rising_error = self._log_rising(n, d, shift)
        return value - rising, error + rising_error

    def _by_taylor(self, n: int, d: int) -> tuple[int, int]:
        """log Γ(n/d) and its error, from the nearest odd multiple of ½."""
        m, fine = n // d * 2 + 1, self.bits + gamma_series.GUARD_BITS
        s = (m * d - 2 * n << fine) // d
        zeros = (s & -s or 1).bit_length() - 1  # For a double, s is a short number.
        s, shift, value = s >> zeros, fine - zeros, 0
        for coefficient in self._taylor_series[m // 2]:
            value = (value + coefficient) * s >> shift
        centre, error = log_gamma_in(self, m, 2)
        # Stirling's series is within 1 for each term and 1 more, here and at the centre.
        error += 2 * len(self._stirling_series) + 15
        return centre + (value >> gamma_series.GUARD_BITS), error

    def _by_stirling(self, n: int, d: int) -> tuple[int, int]:
        """log Γ(n/d) and its error, from the start of Stirling's series up."""
        bits, start = self.bits, self._stirling_start
        log_z, log_error = self.log(n, d)
        scaled = (start * d << bits) // n
        square, series = scaled * scaled >> bits, 0
        for coefficient in self._stirling_series:
            series = (series * square >> bits) + coefficient
        main = ((2 * n - d) * log_z - (n << bits + 1)) // (2 * d) + self._log_root_two_pi
        # The series is within 3 for each term and 3 more, and the constant and the floor within 6.
        error = (n // d + 1) * log_error + 3 * len(self._stirling_series) + 9
        return main + (series * scaled >> bits), error

    def _log_rising(self, n: int, d: int, factors: int) -> tuple[int, int]:
        """log x(x + 1)···(x + factors − 1) at x = n/d, and its error."""
        fine, stop = self.bits + factors.bit_length() + 2, n + factors * d
        stride = ((2000 + 4 * fine) // stop.bit_length() + 1) * d
        zeros = (d & -d).bit_length() - 1  # The denominator of a double is a power of 2.
        product, twos = n << fine, -fine - zeros * (factors - 1)
        for first in range(n + d, stop, stride):
            block = range(first, min(first + stride, stop), d)
            product = product * prod(block) // (d >> zeros) ** len(block)
            if (excess := product.bit_length() - fine - 1) > 0:
                product, twos = product >> excess, twos + excess
        # The product stays above 2**fine, so all its floors move its logarithm by under 1 unit.
        value, error = self.log(product, d, twos)
        return value, error + 1

    def _log_gamma_of_halves(self, n: int) -> tuple[int, int]:
        """Γ(n/2) is a factorial, or 1·3···(n − 2) √(2π)/2**(n/2)."""
        if n % 2 == 0:
            return self.log(factorial(n // 2 - 1), 1)
        value, error = self.log(prod(range(1, n, 2)), 1, -(n // 2))
        return value + self._log_root_two_pi - self.log_two // 2, error + 7

    def _odd_series(self, z: int, sign: int) -> int:
        """2 artanh z, or with the sign −1 then 2 arctan z, within 2 units, for |z| ≤ 2⁻¹⁰."""
        bits = self.bits
        square, value, shift = sign * z * z >> bits, 0, bits - 18
        for coefficient in self._log_series:
            value = (value * square >> shift) + coefficient
        return value * z >> bits

    def _slow_log(self, x: int, y: int) -> tuple[int, int]:
        """The two parts of log(x + iy), each within 2 units."""
        size, angle, error = logarithm(x << 16, y << 16, self.bits + 16)
        if error >> 16:
            raise TooWide
        return size >> 16, angle >> 16

    @cached_property
    def _half_pi(self) -> int:
        """π/2, within 2 units."""
        return pi(self.bits + 8).fixed(1 - self.bits)[0]

    @cached_property
    def _log_root_two_pi(self) -> int:
        """log √(2π), within 5 units."""
        return self._slow_log(self._half_pi, 0)[0] // 2 + self.log_two

    @cached_property
    def _taylor_series(self) -> dict[int, list[int]]:
        """It is empty at a precision for which they are not proved."""
        stirling, start = self._stirling_series[::-1], self._stirling_start
        if self.bits > gamma_series.MOST_BITS or len(stirling) > start + 1:
            return {}
        return gamma_series.taylor_series(stirling, start, self.log(2 * start + 1, 2)[0], self.bits)

    @cached_property
    def _stirling_series(self) -> list[int]:
        """The terms of Stirling's series at its start that reach one unit, the last first."""
        terms, start = list[int](), self._stirling_start
        for k, tangent in enumerate(_tangent_numbers(), 1):
            size = (tangent << self.bits >> 2 * k) // (
                (2 * k - 1) * (4**k - 1) * start ** (2 * k - 1)
            )
            if not size:
                return terms[::-1]
            if terms and size >= abs(terms[-1]):
                break
            terms.append(size if k % 2 else -size)
        raise TooWide


@lru_cache(maxsize=256)
def kernel(bits: int) -> Kernel:
    """The kernel with at least this many bits. Nearby precisions share one, and so its tables."""
    step = 30 << max(0, bits.bit_length() - 10)  # Python's integers have digits of 30 bits.
    return _kernel(-(-max(30, bits + 2) // step) * step - 2)


_kernel = lru_cache(maxsize=64)(Kernel)

log_gamma_in = lru_cache(maxsize=1024)(Kernel.log_gamma)
"""`Kernel.log_gamma`, remembered: a table or a search asks for the same degrees many times."""


def complex_log(x: int, y: int, bits: int) -> Disc:
    """`fixed_point.logarithm`, by the tables where there are any."""
    if bits > MOST_BITS_FOR_TABLES or x < 0 or max(x, abs(y)).bit_length() != bits + 1:
        return logarithm(x, y, bits)  # It refuses an argument that is out of its range.
    unit = kernel(bits)
    spare = unit.bits - bits
    return unit.log(x * x + y * y, 1, -2 * bits)[0] >> spare + 1, unit.angle(x, y) >> spare, 16


def _falling_exponentials(bits: int) -> list[int]:
    """exp(−i/256) within 2 units, until i/256 is past log 2."""
    fine = bits + 10
    factor = exponential(-1 << fine - 8, 0, fine)[0]
    powers = accumulate(repeat(factor, 178), lambda x, y: x * y >> fine, initial=1 << fine)
    return [power >> 10 for power in powers]


def _tangent_numbers() -> Iterator[int]:
    """1, 2, 16, 272, ..., the odd derivatives of tan at 0, by Seidel's triangle."""
    row = [0, 1]
    while True:
        yield row[-1]
        for _ in range(2):
            row = list(accumulate(reversed(row), initial=0))
