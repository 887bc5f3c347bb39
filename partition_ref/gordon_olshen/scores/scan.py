"""The scan of the paper's criteria, in integers: the fast path, held to `definitions`.

Let L and R be the weights on a cut's two sides, W = L + R, and f the weight of F on the left. Each
criterion improves as a ratio of integers rises, which we call the cut's merit. So cuts are compared
by cross-multiplying, and a block of cuts is skipped if a bound shows that none of them can win.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias

from partition_ref.gordon_olshen.scores.presorted import gather

Merit: TypeAlias = tuple[int, int]
"""A fraction, as (numerator, denominator)."""

_FEW_CUTS = 32


class Sweep(NamedTuple):
    """The running totals f and L along one axis, and the positions in both that are cuts."""

    f_weights: Sequence[int]
    weights: Sequence[int]
    cuts: Sequence[int]


class Scan:
    """A criterion at one node that has both classes.

    With s = a f − b L − c, where 0 < b < a, a cut's merit is |s|, or s²/(L R) if `is_squared`.
    """

    a: int
    b: int
    c = 0
    is_squared = False
    weight: int

    def merits(self, sweep: Sweep, cuts: Iterable[int]) -> list[Merit]:
        a, b, c, whole, (f, left, _) = self.a, self.b, self.c, self.weight, sweep
        if self.is_squared:
            return [((a * f[i] - b * (x := left[i]) - c) ** 2, x * (whole - x)) for i in cuts]
        return [(abs(a * f[i] - b * left[i] - c), 1) for i in cuts]

    def best(self, sweeps: Iterable[Sweep]) -> list[tuple[int, int]]:
        """Every cut of the greatest merit, as the number of its sweep and its position there."""
        record, best = (0, 1), list[tuple[int, int]]()
        for axis, sweep in enumerate(sweeps):
            cuts = sweep.cuts
            if len(cuts) > _FEW_CUTS:  # The blocks' ends set a high bar for what is between them.
                cuts = self.hopeful(sweep, self._greatest(sweep, _block_ends(cuts), record)[0])
            merit, found = self._greatest(sweep, cuts, record)
            best = [*(best if merit is record else ()), *((axis, cut) for cut in found)]
            record = merit
        return best

    def hopeful(self, sweep: Sweep, bar: Merit) -> list[int]:
        """The cuts, less each block of them in which no merit can reach the bar."""
        (numerator, denominator), ends = bar, _block_ends(sweep.cuts)
        peaks = self._peaks(sweep, ends)
        if self.is_squared:
            # L R is concave in L, so in a block it is least at one of the ends.
            needs = [numerator * x * (self.weight - x) for x in gather(sweep.weights, ends)]
            reach = enumerate(peak * peak * denominator for peak in peaks)
            kept = [i for i, ours in reach if ours >= needs[i] or ours >= needs[i + 1]]
        else:
            kept = [i for i, peak in enumerate(peaks) if peak >= numerator]
        inner, size = sweep.cuts[:-1], _block_size(sweep.cuts)
        return [*chain.from_iterable(inner[i * size : (i + 1) * size] for i in kept), ends[-1]]

    def _greatest(
        self, sweep: Sweep, cuts: Sequence[int], record: Merit
    ) -> tuple[Merit, list[int]]:
        """The record, if no merit beats it, or else the greatest; and the cuts that equal that."""
        found: list[int] = []
        for cut, merit in zip(cuts, self.merits(sweep, cuts), strict=True):
            if (excess := merit[0] * record[1] - record[0] * merit[1]) > 0:
                record, found = merit, [cut]
            elif not excess:
                found.append(cut)
        return record, found

    def _peaks(self, sweep: Sweep, ends: list[int]) -> list[int]:
        """A bound on |s| in each block. s is a term for F less a term for G, and both only rise."""
        rise, b, c, (f_weights, weights, _) = self.a - self.b, self.b, self.c, sweep
        terms = [(rise * (f := f_weights[end]) - c, b * (weights[end] - f)) for end in ends]
        return [
            high if (high := next_f - g) > (low := next_g - f) else low
            for (f, g), (next_f, next_g) in pairwise(terms)
        ]


def _block_size(cuts: Sequence[int]) -> int:
    return 14 + int(len(cuts) ** (1 / 3))


def _block_ends(cuts: Sequence[int]) -> list[int]:
    return [*cuts[: -1 : _block_size(cuts)], cuts[-1]]


class DistanceScan(Scan):
    """|c_F A − c_G C − (c_F − c_G)/2|, where A and C are the shares of F and G on the left.

    At costs of 1 that is (1.03b). The risk (5.02) is (c_F + c_G)/2 minus this.
    """

    def __init__(self, f: int, g: int, cost_f: Fraction, cost_g: Fraction) -> None:
        ratio = cost_f / cost_g
        # In units of `unit`, a unit of F's or G's weight moves c_F A − c_G C by these steps.
        f_step, g_step = 2 * ratio.numerator * g, 2 * ratio.denominator * f
        self.a, self.b, self.c = f_step + g_step, g_step, (f_step * f - g_step * g) // 2
        self.weight, self.unit, self._ratio = f + g, cost_f / (f_step * f), ratio

    @property
    def f_cost(self) -> Fraction:
        """c_F, if the two costs are scaled to add up to 1."""
        return self._ratio / (1 + self._ratio)


class IndicatorScan(Scan):
    """(1.06) is s²/(W L R), where s = W Σ w (y − mean) on the left, and y indicates F."""

    is_squared = True

    def __init__(self, f: int, g: int) -> None:
        self.a, self.b, self.weight = f + g, f, f + g
