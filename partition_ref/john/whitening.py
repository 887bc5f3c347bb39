"""The fast path for b A⁻¹ b′, where A is a symmetric matrix of integers and b a vector of them.

A rounded Cholesky factor gives a matrix T that nearly whitens A: T A T′ is close to the identity.
How close is then found exactly, so the rounding can cost time and never truth. The proofs are in
proofs_notes/14-classifier-enclosures.md.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import isqrt, lcm, prod
from operator import mul
from typing import NamedTuple, TypeAlias

Integers: TypeAlias = Sequence[int]

# The bits of a factor that must be left once the condition of A has taken its share.
_ACCURATE_BITS = 100


class Enclosure(NamedTuple):
    """The numbers (mid ± radius) · 2**exponent."""

    mid: int
    radius: int
    exponent: int

    def is_narrower(self, power: int) -> bool:
        """Whether its whole width is below 2**power."""
        return not self.radius or self.radius.bit_length() + 1 + self.exponent <= power

    @property
    def centre(self) -> Fraction:
        return self.mid * Fraction(2) ** self.exponent


class Whitening:
    """T for as large a leading block of A as `precision` bits allow. Its side is `size`.

    That block is proved positive definite, and the methods take vectors of its size.
    """

    def __init__(self, matrix: Sequence[Integers], precision: int) -> None:
        # 4**half is about the size of the diagonal, and T = rows / 2**shift.
        self._half = max(row[i].bit_length() for i, row in enumerate(matrix)) // 2 + 1
        self._precision, self._shift = precision, precision + self._half
        self._rows = _inverse_factor(matrix, precision, self._half)
        self.size = len(self._rows)
        self._matrix = [row[: self.size] for row in matrix[: self.size]]
        # Each column of T from the bottom up, without the zeros above the diagonal.
        self._columns = [[row[j] for row in self._rows[j:]][::-1] for j in range(self.size)]
        self._accuracy = self._proved_accuracy()
        # Hadamard's inequality bounds det A, and each exact value reveals a divisor of it.
        self._determinant_bound = prod(row[i] for i, row in enumerate(self._matrix))
        self._determinant_divisor = 1

    def image(self, b: Integers) -> list[int]:
        """T b′, in units of the last bit of T. It is exact, and so linear in b."""
        return [_dot(row, b) for row in self._rows]

    def exact_rows(self) -> tuple[list[list[Fraction]], int]:
        """The rows of T up to the diagonal, and a number of bits with ‖T A T′ − I‖ ≤ 2**−bits."""
        return [[Fraction(x, 1 << self._shift) for x in row] for row in self._rows], self._accuracy

    def enclosures(self, b: Integers, image: Integers) -> Iterator[Enclosure]:
        """Ever narrower enclosures of b A⁻¹ b′, without end. `image` is that of b."""
        # Throughout, b A⁻¹ b′ = (known + r A⁻¹ r′) / 4**doublings.
        known, r, doublings = 0, b, 0
        while True:
            square = _dot(image, image)
            # |r A⁻¹ r′ − |Tr′|²| ≤ 2ε|Tr′|², where ε = 2**−accuracy.
            radius = -(-square >> (self._accuracy - 1))
            mid = (known << (2 * self._shift)) + square
            yield Enclosure(mid, radius, -2 * (self._shift + doublings))

            # Any x will do. This one is the leading bits of r T′T ≈ r A⁻¹, in units of 2**unit.
            cut = max(0, square.bit_length() // 2 - self._accuracy - 16)
            leading = [entry >> cut for entry in reversed(image)]
            x = [_dot(column, leading) >> self._precision for column in self._columns]
            unit = cut - self._shift - self._half
            if unit < 0:
                known, r = known << (-2 * unit), [entry << -unit for entry in r]
                doublings, unit = doublings - unit, 0
            # With s = r − xA, r A⁻¹ r′ = x(r + s)′ + s A⁻¹ s′.
            s = [entry - (_dot(row, x) << unit) for entry, row in zip(r, self._matrix, strict=True)]
            known += (_dot(x, r) + _dot(x, s)) << unit
            r, image = s, self.image(s)

    def exact(self, b: Integers, image: Integers) -> Fraction:
        """b A⁻¹ b′ itself, from an enclosure that has room for only one such fraction."""
        divisor = self._determinant_divisor
        # Times the divisor, its denominator is at most `bound`. Two such differ by 1/bound².
        bound = self._determinant_bound // divisor
        power = -2 * bound.bit_length() - divisor.bit_length()
        narrow = next(found for found in self.enclosures(b, image) if found.is_narrower(power))
        value = (narrow.centre * divisor).limit_denominator(bound) / divisor
        self._determinant_divisor = lcm(divisor, value.denominator)
        return value

    def next_minor_sign(self, row: Integers) -> int:
        """The sign of the determinant of the block that is one larger, whose last row this is."""
        b, corner = row[: self.size], row[self.size]
        # It is the sign of corner − b A⁻¹ b′, which is 0 or at least 1/det A in size.
        for found in self.enclosures(b, self.image(b)):
            gap = (corner << -found.exponent) - found.mid
            if abs(gap) > found.radius:
                return 1 if gap > 0 else -1
            if found.is_narrower(-self._determinant_bound.bit_length()):
                break
        return 0

    def _proved_accuracy(self) -> int:
        """A number of bits such that ‖T A T′ − I‖ ≤ 2**−bits, by Gershgorin's theorem."""
        one, largest = 4**self._shift, 0
        for i, row in enumerate(self._rows):
            product = [_dot(row, column) for column in self._matrix[: i + 1]]
            errors = [_dot(product, other) for other in self._rows[: i + 1]]
            errors[i] -= one
            largest = max(largest, *map(abs, errors))
        # The cap keeps a step of `enclosures` short when T is exact.
        bits = min(2 * self._shift - (self.size * largest).bit_length(), self._precision)
        if bits < 16:
            raise AssertionError("a factor that kept its accurate bits does not whiten the matrix")
        return bits


def _inverse_factor(matrix: Sequence[Integers], precision: int, half: int) -> list[list[int]]:
    """The rows of L⁻¹ in fixed point, where L L′ ≈ A / 4**half, as far as they are accurate."""
    factor: list[list[int]] = []
    below: list[list[int]] = []  # Each column of L under the diagonal, from the bottom up.
    rows: list[list[int]] = []
    for k, entries in enumerate(matrix):
        scaled = [(entry << (2 * precision)) >> (2 * half) for entry in entries[: k + 1]]
        new: list[int] = []
        for j, other in enumerate(factor):
            new.append((scaled[j] - _dot(new, other)) // other[j])
            below[j].insert(0, new[j])
        if (pivot := scaled[k] - _dot(new, new)) <= 0:
            break
        factor.append([*new, isqrt(pivot)])
        below.append([])
        backwards = [4**precision // factor[k][k]]
        for j in reversed(range(k)):
            backwards.append(-_dot(backwards, below[j]) // factor[j][j])
        # A row of length λ magnifies the factor's rounding by λ².
        if _dot(backwards, backwards).bit_length() - 2 * precision > precision - _ACCURATE_BITS:
            break
        rows.append(backwards[::-1])
    return rows


def _dot(first: Integers, second: Integers) -> int:
    """Over the length of the shorter, so that a triangular matrix needs no zeros."""
    return sum(map(mul, first, second))
