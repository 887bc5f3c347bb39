"""The known dispersion matrix Σ of (1.1), and squared distances under it."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from math import lcm

from partition_ref.errors import InputError
from partition_ref.exact.numbers import Point, point
from partition_ref.exact.text import number_text
from partition_ref.samples.columns import table_rows

MAX_DIMENSION = 200


@dataclass(frozen=True, init=False)
class Covariance:
    """A symmetric positive definite matrix, given by its rows. Any other is refused.

    >>> Covariance([[2, 1], [1, 2]]).squared_distance((0, 0), (1, 1))
    Fraction(2, 3)
    """

    rows: tuple[Point, ...]
    # Σ⁻¹ is this matrix of integers times this factor.
    _adjugate: list[list[int]] = field(repr=False, compare=False)
    _factor: Fraction = field(repr=False, compare=False)

    def __init__(self, rows: object) -> None:
        given = table_rows(rows, "covariance")
        if not 1 <= len(given) <= MAX_DIMENSION:
            raise InputError(
                f"covariance has {len(given):,} rows, but must have from 1 to {MAX_DIMENSION}",
                "out-of-range",
            )
        matrix = tuple(point(row, f"covariance[{i}]", len(given)) for i, row in enumerate(given))
        _check_symmetric(matrix)
        scale = lcm(*(entry.denominator for row in matrix for entry in row))
        adjugate, determinant = _invert([[int(entry * scale) for entry in row] for row in matrix])
        object.__setattr__(self, "rows", matrix)
        object.__setattr__(self, "_adjugate", adjugate)
        object.__setattr__(self, "_factor", Fraction(scale, determinant))

    @staticmethod
    def of(value: object) -> Covariance:
        """A Covariance as it is, or the one with these rows."""
        return value if isinstance(value, Covariance) else Covariance(value)

    @property
    def dimension(self) -> int:
        """p, the number of measurements."""
        return len(self.rows)

    def squared_distance(self, x: object, y: object) -> Fraction:
        """(x − y) Σ⁻¹ (x − y)′, the squared Mahalanobis distance."""
        pairs = zip(point(x, "x", self.dimension), point(y, "y", self.dimension), strict=True)
        difference = [a - b for a, b in pairs]
        scale = lcm(*(entry.denominator for entry in difference))
        whole = [int(entry * scale) for entry in difference]
        form = _dot(whole, [_dot(row, whole) for row in self._adjugate])
        return self._factor * Fraction(form, scale * scale)


def _dot(first: list[int], second: list[int]) -> int:
    return sum(a * b for a, b in zip(first, second, strict=True))


def _check_symmetric(matrix: tuple[Point, ...]) -> None:
    for i, row in enumerate(matrix):
        for j in range(i):
            if row[j] != matrix[j][i]:
                raise InputError(
                    f"covariance[{i}][{j}] is {number_text(row[j])} and covariance[{j}][{i}] is "
                    f"{number_text(matrix[j][i])}, but Σ in (1.1) must be symmetric",
                    "not-symmetric",
                )


def _invert(matrix: list[list[int]]) -> tuple[list[list[int]], int]:
    """The adjugate and the determinant, by Bareiss's elimination, whose divisions are exact.

    Its pivots are the leading minors, which are all positive just when the matrix is positive
    definite (Sylvester's criterion).
    """
    size = len(matrix)
    rows = [row + [int(i == j) for j in range(size)] for i, row in enumerate(matrix)]
    previous = 1
    for k in range(size):
        pivot_row, pivot = rows[k], rows[k][k]
        if pivot <= 0:
            raise InputError(
                f"the leading {k + 1} × {k + 1} block of covariance has a "
                f"{'negative' if pivot else 'zero'} determinant, "
                "but Σ in (1.1) must be positive definite",
                "not-positive-definite",
            )
        for i, row in enumerate(rows):
            if i != k:
                pairs = zip(row, pivot_row, strict=True)
                rows[i] = [(pivot * a - row[k] * b) // previous for a, b in pairs]
        previous = pivot
    return [row[size:] for row in rows], previous
