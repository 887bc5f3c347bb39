"""The classifiers on many rows with NumPy: doubles decide the rows that are far from a boundary.

The bound is proved in proofs_notes/14-classifier-enclosures.md.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from partition_ref.data.columns import Columns, nearest_floats
from partition_ref.exact.functions import log
from partition_ref.exact.numbers import Point
from partition_ref.john.covariance import Covariance

_FLOOR = 2.0**-200  # Added to each size, it covers whatever underflows.


def clear_winners(
    table: Columns,
    means: Sequence[Point],
    sigma: Covariance | None,
    factors: Sequence[Fraction] = (),
    priors: Sequence[Fraction] = (),
) -> list[int]:
    """For each row, the one i with the least score, or −1 if doubles cannot tell.

    The score is factorᵢ (x − meanᵢ) Σ⁻¹ (x − meanᵢ)′ − 2 log priorᵢ. Each factor is from 1/2 to 1.
    By default the factors and the priors are 1. A `sigma` of None is the identity.
    """
    p, ones = len(table.columns), [Fraction(1)] * len(means)
    x = np.array([_doubles(column.values) for column in table.columns])
    centres = np.array(list(map(_doubles, means))).T
    # The identity is exact, so any number of bits is true of it.
    rows, bits, scale = sigma.whitening_rows() if sigma else ([], 50, Fraction(1))
    matrix = np.array([_doubles(row + [0] * (p - len(row))) for row in rows])
    relative = 2.0 ** (1 - min(bits, 50)) + (p + 8) * 2.0**-50
    penalties = [float(2 * log(max(priors) / prior) / scale) for prior in priors]
    with np.errstate(all="ignore"):
        reach = (np.abs(matrix) + _FLOOR).sum(axis=0) if sigma else np.ones(p)
        sizes = reach @ np.abs(x) + (reach @ np.abs(centres) + _FLOOR * reach.sum())[:, None]
        if sigma:
            x, centres = matrix @ x, matrix @ centres
        squares = [np.einsum("ij,ij->j", d, d) for d in (x - c[:, None] for c in centres.T)]
        lengths = np.sqrt(_doubles(factors or ones)[:, None] * squares)
        errors, added = relative * (lengths + sizes), _doubles(penalties or [0])[:, None]
        lows = np.maximum(lengths - errors, 0) ** 2 + added
        highs = (lengths + errors) ** 2 + added
        # After an overflow, an end is NaN or is still a true bound.
        is_beaten = lows > highs.min(axis=0) * (1 + 2.0**-48)
    is_clear = is_beaten.sum(axis=0) == len(means) - 1
    winners: list[int] = np.where(is_clear, is_beaten.argmin(axis=0), -1).tolist()
    return winners


def _doubles(values: Sequence[Any]) -> Any:
    return np.asarray(nearest_floats(values, "float64"))
