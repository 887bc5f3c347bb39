"""The rules' scan for the best cuts, in integers: the fast path, held to `definitions`.

Let L and R be the weights on a cut's two sides, and W = L + R. Each criterion keeps one running
sum along an axis, and its gain rises with a ratio of integers, the cut's merit. So cuts are
compared by cross-multiplying, and a block of cuts is skipped if a bound shows that none can win.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any, TypeAlias

Order: TypeAlias = Sequence[int]
"""A node's rows, by rising value on one axis."""

Merit: TypeAlias = tuple[int, int]
"""A top and a bottom."""

Sweep: TypeAlias = tuple[Sequence[int], Sequence[int], Sequence[int]]
"""One axis: the running sums, the running weights L, and the positions in both that are cuts."""

CutPosition: TypeAlias = tuple[int, int]
"""A cut: its axis, and its position there."""


_FEW_CUTS = 32


class Scan:
    """A criterion at one node that is not pure.

    The sum is the weight of F on the left. With s = a · sum − b · L − c, where 0 < b < a, the top
    of a cut's merit is |s| or s², and the bottom 1 or L R.
    """

    a: int
    b: int
    c = 0
    squares = False
    divides_by_sides = True
    weight: int

    def best(self, sweeps: Iterable[Sweep], bar: Merit = (0, 1)) -> tuple[Merit, list[CutPosition]]:
        """The best merit, and every cut that has it. If none reaches `bar`: that, and no cut."""
        a, b, c, whole = self.a, self.b, self.c, self.weight
        squares, divides = self.squares, self.divides_by_sides
        best_top, best_bottom = bar
        places: list[CutPosition] = []
        for axis, (sums, lefts, cuts) in enumerate(sweeps):
            if len(cuts) > _FEW_CUTS:
                cuts = self._hopeful((sums, lefts, cuts), (best_top, best_bottom))
            for cut in cuts:
                left = lefts[cut]
                s = a * sums[cut] - b * left - c
                top = s * s if squares else abs(s)
                bottom = left * (whole - left) if divides else 1
                ours, theirs = top * best_bottom, best_top * bottom
                if ours >= theirs:
                    if ours > theirs:
                        best_top, best_bottom, places = top, bottom, []
                    places.append((axis, cut))
        return (best_top, best_bottom), places

    def _hopeful(self, sweep: Sweep, record: Merit) -> list[int]:
        """The cuts, less each block of them in which none can reach the record.

        A sample of the cuts first raises the record.
        """
        sums, lefts, cuts = sweep
        block, whole = 14 + int(len(cuts) ** (1 / 3)), self.weight
        posts = [*cuts[:-1:block], cuts[-1]]
        (top, bottom), _ = self.best([(sums, lefts, posts)], record)
        peaks = self._peaks(sums, lefts, posts)
        ceilings = [peak * peak for peak in peaks] if self.squares else peaks
        if self.divides_by_sides:
            # L R is concave in L, so in a block it is least at one of the ends.
            needs = [top * left * (whole - left) for left in gather(lefts, posts)]
            reach = enumerate(ceiling * bottom for ceiling in ceilings)
            kept = [i for i, ours in reach if ours >= needs[i] or ours >= needs[i + 1]]
        else:
            kept = [i for i, ceiling in enumerate(ceilings) if ceiling >= top]
        inner = cuts[:-1]
        return [*chain.from_iterable(inner[i * block : (i + 1) * block] for i in kept), cuts[-1]]

    def _peaks(self, sums: Sequence[int], lefts: Sequence[int], posts: list[int]) -> list[int]:
        """A bound on |s| from each post to the next. s is F's part less G's, and both only rise."""
        rise, b, c = self.a - self.b, self.b, self.c
        parts = [(rise * (f := sums[post]) - c, b * (lefts[post] - f)) for post in posts]
        return [
            high if (high := next_f - g) > (low := next_g - f) else low
            for (f, g), (next_f, next_g) in pairwise(parts)
        ]


class DistanceScan(Scan):
    """|c_F A − c_G C − (c_F − c_G)/2|, where A and C are the shares of F and G on the left.

    At costs of 1 that is (1.03b). The risk (5.02) is (c_F + c_G)/2 less it.
    """

    divides_by_sides = False

    def __init__(self, f: int, g: int, cost_f: Fraction, cost_g: Fraction) -> None:
        ratio = cost_f / cost_g
        # In units of `unit`, a unit of F's or G's weight moves c_F A − c_G C by these steps.
        f_step, g_step = 2 * ratio.numerator * g, 2 * ratio.denominator * f
        self.a, self.b, self.c = f_step + g_step, g_step, (f_step * f - g_step * g) // 2
        self.weight, self.unit = f + g, cost_f / (f_step * f)


class IndicatorScan(Scan):
    """(1.06) is s²/(W L R), where s = W Σ w (y − mean) on the left, and y indicates F."""

    squares = True

    def __init__(self, f: int, g: int) -> None:
        self.a, self.b, self.weight = f + g, f, f + g


def gather(table: Sequence[Any] | Mapping[int, Any], positions: Sequence[int]) -> Sequence[Any]:
    """`[table[i] for i in positions]`, with the loop in C."""
    if len(positions) < 2:
        return [table[i] for i in positions]
    gathered: Sequence[Any] = itemgetter(*positions)(table)
    return gathered
