"""John's rule on many rows with NumPy: doubles decide the rows that are far from a boundary.

The bound is proved in proofs_notes/14-classifier-enclosures.md.
"""

from array import array
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from partition_ref.data.columns import Columns, nearest_double
from partition_ref.exact.numbers import Point
from partition_ref.john.covariance import Covariance

_FLOOR = 2.0**-200  # Added to each size, it covers whatever underflows.


def clear_winners(
    table: Columns, means: Sequence[Point], factors: Sequence[Fraction], sigma: Covariance
) -> list[int]:
    """For each row, the one i with the least factorᵢ (x − meanᵢ) Σ⁻¹ (x − meanᵢ)′, or −1 if unsure.

    Each factor is from 1/2 to 1.
    """
    (rows, bits), p = sigma.whitening_rows(), sigma.dimension
    matrix = np.array([_doubles(row + [0] * (p - len(row))) for row in rows])
    x = np.array([_doubles(column.values) for column in table.columns])
    relative = 2.0 ** (1 - min(bits, 50)) + (p + 8) * 2.0**-50
    lows, highs = [], []
    with np.errstate(all="ignore"):
        reach = (np.abs(matrix) + _FLOOR).sum(axis=0)
        size_of_x = reach @ (np.abs(x) + _FLOOR)
        for mean, factor in zip(map(_doubles, means), factors, strict=True):
            length = np.sqrt(float(factor) * np.square(matrix @ (x - mean[:, None])).sum(axis=0))
            error = relative * (length + size_of_x + reach @ np.abs(mean))
            lows.append(length - error)
            highs.append(length + error)
        # After an overflow, a lower end is NaN or −∞, and so stays in contention.
        is_beaten = np.array(lows) > np.min(highs, axis=0)
    is_clear = is_beaten.sum(axis=0) == len(means) - 1
    winners: list[int] = np.where(is_clear, is_beaten.argmin(axis=0), -1).tolist()
    return winners


def _doubles(values: Sequence[Any]) -> Any:
    return np.array(values if isinstance(values, array) else list(map(nearest_double, values)))
