"""Taylor's series of log Γ about 1½, 2½, 3½, ..., made from Stirling's series.

At x = (m − s)/2, for an odd m and |s| ≤ 1, each is a series in s. The proofs are in
proofs_notes/12-proved-digits.md.
"""

from collections.abc import Sequence

GUARD_BITS = 20
"""The coefficients have so many bits more than the kernel."""
MOST_BITS = 508
"""With more, the series would take too long to make, and their errors could pass the guard."""


def taylor_series(
    stirling: Sequence[int], start: int, log_centre: int, bits: int
) -> dict[int, list[int]]:
    """For the whole parts from 1 to `start`, the coefficients of s, s², ..., the last first.

    `stirling` has at most `start` + 1 terms of that series at `start`, the first first, and
    `log_centre` is log(start + ½).
    """
    one, m = 1 << bits + GUARD_BITS, 2 * start + 1
    series = [0, -log_centre << GUARD_BITS - 1]
    _add(series, m, -1, 2, one // (4 * m))  # These two are the rest of (x − ½) log x − x.
    _add(series, m, 0, 1, one // (2 * m))
    for power, term in zip(range(1, m + 1, 2), stirling, strict=False):
        _add(series, m, power, 0, (term << GUARD_BITS) * (m - 1) ** power // m**power)
    by_whole_part = {start: series[:0:-1]}
    for whole in range(start - 1, 0, -1):  # log Γ(x) = log Γ(x + 1) − log x.
        _add(series, 2 * whole + 1, 0, 1, one // (2 * whole + 1))
        by_whole_part[whole] = series[:0:-1]
    return by_whole_part


def _add(series: list[int], m: int, power: int, k: int, first: int) -> None:
    """Add a series that begins with `first` · sᵏ, and goes on as that of (1 − s/m)**−power does."""
    size, sign = abs(first), 1 if first > 0 else -1
    while size:
        series += [0] * (k + 1 - len(series))
        series[k] += sign * size
        size, k = size * (power + k) // ((k + 1) * m), k + 1
