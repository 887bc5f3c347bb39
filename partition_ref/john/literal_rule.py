"""John's rule as he states it, (1.1) and (5.1), in fractions. `Classifier` is held to it."""

from collections.abc import Sequence
from fractions import Fraction

from partition_ref.exact.numbers import Point
from partition_ref.john.setting import Size, shrinkage


def score(x: Point, mean: Point, size: Size, sigma_inverse: Sequence[Point]) -> Fraction:
    """zᵢ = Nᵢ/(Nᵢ+1) · (x̄ᵢ − x) Σ⁻¹ (x̄ᵢ − x)′, each side of (1.1)."""
    d = [a - b for a, b in zip(mean, x, strict=True)]
    axes = range(len(d))
    return shrinkage(size) * sum(d[i] * sigma_inverse[i][j] * d[j] for i in axes for j in axes)


def assigned(scores: Sequence[Fraction]) -> tuple[int, ...]:
    """The populations whose zᵢ is least (5.1)."""
    return tuple(i for i, z in enumerate(scores) if z == min(scores))


def inverse(sigma: Sequence[Point]) -> list[Point]:
    """Σ⁻¹, by Gauss–Jordan elimination. A positive definite Σ has no pivot of 0."""
    p = len(sigma)
    rows = [[*row, *(Fraction(i == j) for j in range(p))] for i, row in enumerate(sigma)]
    for k in range(p):
        rows[k] = [entry / rows[k][k] for entry in rows[k]]
        for i in set(range(p)) - {k}:
            rows[i] = [a - rows[i][k] * b for a, b in zip(rows[i], rows[k], strict=True)]
    return [tuple(row[p:]) for row in rows]
