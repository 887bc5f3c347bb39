"""The known dispersion matrix Σ of (1.1), and squared distances under it.

The proofs are in proofs_notes/14-classifier-enclosures.md.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import chain, combinations
from math import gcd, lcm
from operator import mul

from partition_ref.data.columns import Column, Columns, read_columns, read_point
from partition_ref.data.containers import Names, row_count
from partition_ref.errors import InputError, WorkLimitError, shown
from partition_ref.exact.numbers import Point
from partition_ref.john.distance import SquaredDistance, Whitened
from partition_ref.john.whitening import Integers, Whitening
from partition_ref.limits import MAX_COVARIANCE_DIMENSION, MAX_COVARIANCE_ROW_BITS

_FIRST_PRECISION = 150
# How far rounding can part two mirror entries, in units of √(σᵢᵢσⱼⱼ): 16 unit roundoffs.
_FLOAT64_GAP, _FLOAT32_GAP = Fraction(16, 2**53), Fraction(16, 2**24)


@dataclass(frozen=True, init=False)
class Covariance:
    """A symmetric positive definite matrix, given by its rows. Any other is refused.

    A program that works in floats can round σᵢⱼ and σⱼᵢ differently. So where both are floats or
    decimals, and differ by at most 2⁻⁴⁹ √(σᵢᵢσⱼⱼ), or 2⁻²⁰ √(σᵢᵢσⱼⱼ) in float32, both stand for
    their exact mean. `rows` is the Σ that results, and every answer is exact for it.

    >>> from partition_ref.john import Covariance
    >>> Covariance([[2, 1], [1, 2]]).squared_distance((0, 0), (1, 1))
    Fraction(2, 3)
    """

    rows: tuple[Point, ...]
    names: Names = field(repr=False, compare=False)
    # The whitening is of the integers A = scale · SΣS, where S has 2**shifts on its diagonal.
    _scale: Fraction = field(repr=False, compare=False)
    _shifts: Integers = field(repr=False, compare=False)
    _whitening: Whitening = field(repr=False, compare=False)

    def __init__(self, rows: object) -> None:
        table = _square(rows)
        sigma = _symmetric(table.columns)
        matrix, scale, shifts = _balanced_integers(sigma)
        object.__setattr__(self, "rows", sigma)
        object.__setattr__(self, "names", table.names)
        object.__setattr__(self, "_scale", scale)
        object.__setattr__(self, "_shifts", shifts)
        object.__setattr__(self, "_whitening", _whitening(matrix))

    @staticmethod
    def of(value: object) -> Covariance:
        """A Covariance as it is, or the one with these rows."""
        return value if isinstance(value, Covariance) else Covariance(value)

    @property
    def dimension(self) -> int:
        """p, the number of measurements."""
        return len(self.rows)

    def point(self, values: object, name: str) -> Point:
        """A vector of p measurements, matched by name where both it and Σ have names."""
        return read_point(values, name, self.dimension, self.names)

    def squared_distance(self, x: object, y: object) -> Fraction:
        """(x − y) Σ⁻¹ (x − y)′, the squared Mahalanobis distance, exactly."""
        difference = self.whitened(self.point(x, "x")) - self.whitened(self.point(y, "y"))
        return self.squared_length(difference).fraction

    def whitened(self, x: Point) -> Whitened:
        """A point, made ready for `squared_length`. This takes p² steps, and a difference p."""
        whole, denominator = _over_common_denominator(x, "a point", MAX_COVARIANCE_ROW_BITS)
        b = [entry << shift for entry, shift in zip(whole, self._shifts, strict=True)]
        return Whitened(b, self._whitening.image(b), denominator)

    def whitening_rows(self) -> tuple[list[list[Fraction]], int, Fraction]:
        """The rows of a triangular M, a number of bits, and a scale c near 1.

        For every v, v Σ⁻¹ v′ is c |M v′|², to within a factor of 1 ± 2 · 2**−bits.
        """
        (rows, bits), (a, b) = self._whitening.exact_rows(), self._scale.as_integer_ratio()
        half = (a.bit_length() - b.bit_length()) // 2
        factors = [Fraction(2) ** (shift + half) for shift in self._shifts]
        return (
            [list(map(mul, row, factors)) for row in rows],
            bits,
            self._scale / Fraction(4) ** half,
        )

    def squared_length(self, v: Whitened, factor: Fraction | int = 1) -> SquaredDistance:
        """`factor` · v Σ⁻¹ v′ for a positive factor, as a `Real` that is quick to round."""
        return SquaredDistance(self._whitening, v, factor * self._scale)


def _square(rows: object) -> Columns:
    _check_dimension(row_count(rows))  # Before a large table is read.
    table = read_columns(rows, name="covariance")
    _check_dimension(len(table))
    if len(table.columns) != len(table):
        raise InputError(
            f"covariance has {len(table)} rows of {len(table.columns)} values, but must be square",
            "dimension-mismatch",
        )
    return table


def _check_dimension(p: int | None) -> None:
    if p is not None and not 1 <= p <= MAX_COVARIANCE_DIMENSION:
        raise InputError(
            f"covariance has {p:,} rows, but must have from 1 to {MAX_COVARIANCE_DIMENSION}",
            "out-of-range",
        )


def _symmetric(columns: Sequence[Column]) -> tuple[Point, ...]:
    sigma = [column.fractions() for column in columns]
    for i, j in combinations(range(len(columns)), 2):
        if sigma[i][j] == sigma[j][i]:
            continue
        lower, upper = columns[i].values[j], columns[j].values[i]
        is_rounded = isinstance(lower, (float, Decimal)) and isinstance(upper, (float, Decimal))
        is_float32 = columns[i].numbers == columns[j].numbers == "float32"
        gap = (sigma[i][j] - sigma[j][i]) / (_FLOAT32_GAP if is_float32 else _FLOAT64_GAP)
        if not is_rounded or gap**2 > abs(sigma[i][i] * sigma[j][j]):
            raise InputError(
                f"covariance[{j}][{i}] is {shown(lower)} and covariance[{i}][{j}] is "
                f"{shown(upper)}, but Σ in (1.1) must be symmetric. If only rounding parts them, "
                "give (covariance + covariance.T) / 2",
                "not-symmetric",
            )
        sigma[i][j] = sigma[j][i] = (sigma[i][j] + sigma[j][i]) / 2
    return tuple(map(tuple, sigma))


def _balanced_integers(sigma: Sequence[Point]) -> tuple[list[Integers], Fraction, Integers]:
    """A, scale and shifts. The shifts level the diagonal, so that units cost no precision."""
    p = len(sigma)
    most_bits = MAX_COVARIANCE_ROW_BITS // p
    whole, denominator = _over_common_denominator(list(chain(*sigma)), "covariance", most_bits)
    lengths = [entry.bit_length() for entry in whole[:: p + 1]]
    shifts = [(max(lengths) - length) // 2 for length in lengths]
    matrix = [[whole[i * p + j] << (shifts[i] + shifts[j]) for j in range(p)] for i in range(p)]
    shared = gcd(*chain(*matrix)) or 1
    return [[x // shared for x in row] for row in matrix], Fraction(denominator, shared), shifts


def _over_common_denominator(
    values: Sequence[Fraction], name: str, most_bits: int
) -> tuple[Integers, int]:
    longest = max(x.numerator.bit_length() - x.denominator.bit_length() for x in values)
    common = 1
    for denominator in {x.denominator for x in values}:
        common = lcm(common, denominator)
        if common.bit_length() + max(longest, 0) > most_bits:
            raise InputError(
                f"over a common denominator, the values of {name} would take over {most_bits:,} "
                "bits each: round them, or change their units",
                "past-limit",
            )
    return [x.numerator * (common // x.denominator) for x in values], common


def _whitening(matrix: Sequence[Integers]) -> Whitening:
    """The whitening of all of A, which proves it positive definite; or else a refusal."""
    precision = _FIRST_PRECISION
    while precision * len(matrix) <= MAX_COVARIANCE_ROW_BITS:
        whitening = Whitening(matrix, precision)
        if whitening.size == len(matrix):
            return whitening
        # By Sylvester's criterion, every leading block must have a positive determinant.
        if (sign := whitening.next_minor_sign(matrix[whitening.size])) <= 0:
            side = whitening.size + 1
            raise InputError(
                f"the leading {side} × {side} block of covariance has a "
                f"{'negative' if sign else 'zero'} determinant, but Σ in (1.1) must be positive "
                "definite. A sample's is not if it has too few rows, or a column that follows "
                "from the others",
                "not-positive-definite",
            )
        precision *= 2
    raise WorkLimitError(
        f"covariance is too nearly singular to be settled with {precision // 2:,} bits"
    )
