"""Student's law on one side of 0, as two Poisson mixtures: the even and the odd powers of δ.

The argument is y = x²/ν, and the upper side is the one away from 0. The proofs are in
proofs_notes/16-noncentral-laws.md.
"""

import math
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import TypeVar, cast

from partition_ref.distributions.mixture import Argument, PoissonMixture, rough_ratio
from partition_ref.exact.ball import Ball
from partition_ref.exact.incomplete import Ratio
from partition_ref.exact.newton import Tangent
from partition_ref.exact.special import normal_tail

_Result = TypeVar("_Result")


class StudentSeries:
    """b is ν/2 and `mean` is δ²/2. `agreement` is the sign of xδ."""

    __slots__ = ("_agreement", "_b", "_mixtures")

    def __init__(self, b: Ratio, mean: Ratio, agreement: int) -> None:
        self._b, self._agreement = b, agreement
        self._mixtures = [PoissonMixture((1, 2), b, mean)]
        if agreement:
            self._mixtures.append(PoissonMixture((1, 1), b, mean, halves=True))

    def side(self, y: Ratio) -> int:
        return self._mixtures[0].side(y) if self._agreement > 0 else 1

    def tail(self, y: Argument, side: int, bits: int) -> Ball | None:
        fine = self._with_lost_bits(y, bits, False)
        tails = _of_each(self._mixtures, lambda part: part.tail(y, side, fine)) if fine else None
        return self._tail(tails, side, bits) if tails else None

    def slope(self, y: Ratio, bits: int) -> Ball | None:
        fine = self._with_lost_bits(y, bits, True)
        slopes = _of_each(self._mixtures, lambda part: part.slope(y, fine)) if fine else None
        return self._combined(slopes) if slopes else None

    def tangent(self, y: Ratio, side: int, bits: int, slope_bits: int) -> Tangent | None:
        fine = self._with_lost_bits(y, bits, False), self._with_lost_bits(y, slope_bits, True)
        if not all(fine) or not (
            parts := _of_each(self._mixtures, lambda part: part.tangent(y, side, *fine))
        ):
            return None
        values, slopes, steepnesses = zip(*parts, strict=True)
        slope = self._combined(slopes)
        # The second derivatives add in size, even where the slopes cancel.
        cancelled = max(0, (sum(slopes) / slope).magnitude) if self._agreement < 0 else 0
        return Tangent(self._tail(values, side, bits), slope, max(steepnesses) << cancelled)

    def central_shapes(self) -> tuple[Ratio, Ratio | None] | None:
        return self._mixtures[0].central_shapes()

    def estimate(self, side: int, y: float) -> float:
        even, *odd = (part.estimate(side, y) for part in self._mixtures)
        other_side = math.erfc(self._shift() / math.sqrt(2)) if side < 0 else 0
        return (even + self._agreement * sum(odd) + other_side) / 2

    def guess(self, deviate: float) -> float:
        """From the normal approximation to Z + δ − xS."""
        df, shift = 2 * self._b[0] / self._b[1], self._shift()
        if not self._agreement and df >= 1:  # Wallace's (1959) approximation, inverted.
            power = (deviate * (8 * df + 3) / (8 * df + 1)) ** 2 / df
            return power + math.log(-math.expm1(-power) + 1e-300)
        mean, variance = 1 - 1 / (4 * df + 1), 1 / (2 * df + 1)
        room = mean * mean - variance * deviate * deviate
        spread = math.sqrt(max(room, 0) + variance * shift * shift)
        x = (shift * mean + deviate * spread) / max(room, 0.1)
        if deviate * shift < 0 and room < 0.1:  # The same root, without the cancellation.
            x = (shift * shift - deviate * deviate) / (shift * mean - deviate * spread)
        return math.log(max(x, 0.05) ** 2 / df)

    def _combined(self, parts: Sequence[Ball]) -> Ball:
        """Half of the even part, with half of the odd part added or taken away."""
        return (parts[0] + parts[1] * self._agreement if self._agreement else parts[0]).scaled(-1)

    def _tail(self, parts: Sequence[Ball], side: int, bits: int) -> Ball:
        if side > 0:
            return self._combined(parts)
        beyond = normal_tail(self._mixtures[0].mean, bits)  # The far side of 0 is in this tail too.
        return self._combined(parts) + (beyond if self._agreement > 0 else 1 - beyond)

    def _shift(self) -> float:
        """About δ, as seen from the side of x."""
        numerator, denominator = self._mixtures[0].mean
        return self._agreement * math.sqrt(2 * numerator / denominator)

    def _with_lost_bits(self, y: Argument, bits: int, is_density: bool) -> int:
        """The bits for the two sums, which cancel if x and δ differ in sign; 0 if too many."""
        if self._agreement >= 0:
            return bits
        if not (rough := rough_ratio(y)):
            return 0
        x, shift = self._rough_x(rough), self._shift()
        other = self._depth(x, -shift) if is_density or x > -shift else 0
        lost = 1.45 * (self._depth(x, shift) - other) + 8
        return bits + max(0, int(lost)) if lost <= 8 * bits + 1000 else 0

    def _rough_x(self, y: Ratio) -> float:
        return math.sqrt(min(y[0], y[1] << 300) / y[1] * (2 * self._b[0] / self._b[1]))

    def _peak(self, x: float, shift: float) -> float:
        """The S at which the integrand of the density is greatest."""
        df = 2 * self._b[0] / self._b[1]
        root = math.sqrt((x * shift) ** 2 + 4 * (df + 1) * (df + x * x))
        return (
            (root + x * shift) / (2 * (df + x * x))
            if shift > 0
            else 2 * (df + 1) / (root - x * shift)
        )

    def _depth(self, x: float, shift: float) -> float:
        """About −log of the density at x."""
        df, peak = 2 * self._b[0] / self._b[1], self._peak(x, shift)
        return ((x * peak - shift) ** 2 + df * (peak * peak - 1)) / 2 - (df + 1) * math.log(peak)


def _of_each(
    mixtures: list[PoissonMixture], method: Callable[[PoissonMixture], _Result | None]
) -> list[_Result] | None:
    """The result for each mixture, if each has one."""
    results = list(takewhile(bool, map(method, mixtures)))
    return cast(list[_Result], results) if len(results) == len(mixtures) else None
