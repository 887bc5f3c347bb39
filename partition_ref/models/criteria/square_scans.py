"""The scans of Gini's impurity and the variance.

Let L and R be the weights on a cut's two sides, W = L + R, and s = W Σ w (y − mean) on the left,
which is 0 again at the end of each lane. The fall in variance is s²/(W² L R). Gini's impurity is
the sum of the variances of the classes' indicators.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, compress, count, cycle
from operator import ge, mul

from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.criteria.amounts import Quotient
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.node_scans import NO_SLACK, NodeScan
from partition_ref.models.criteria.responses import Part


class SquaresScan(NodeScan):
    """A cut's gain is `factor` times its merit, which is a sum of such s² divided by L R."""

    __slots__ = ("_factor", "_numerators")

    def __init__(self, lanes: Lanes, numerators: Sequence[int], factor: tuple[int, int]) -> None:
        self.lanes, self._numerators, self._factor = lanes, numerators, factor

    def gain(self, position: int) -> Quotient:
        numerator, denominator = self._merit(position)
        return Quotient(numerator * self._factor[0], denominator * self._factor[1])

    def promise(self, position: int) -> int:
        numerator, denominator = self._merit(position)
        return (numerator << 32) // denominator

    def rivals(self, position: int, slack: Fraction = NO_SLACK) -> list[int]:
        numerator, denominator = self._merit(position)
        if slack is not NO_SLACK:
            numerator, denominator = (
                Fraction(numerator, denominator) - slack / Fraction(*self._factor)
            ).as_integer_ratio()
        responses, rows, whole, _ = self.lanes.part
        if whole == len(rows):
            sides: Iterable[int] = map(mul, range(1, whole), range(whole - 1, 0, -1))
        else:
            # L lies between the weights of the lightest and heaviest rows, and L R is concave in L.
            lightest = accumulate(sorted(gather(responses.weights, rows)))
            ends = [left * (whole - left) for left in lightest][:-1]
            sides = map(min, ends, reversed(ends))
        needs = [-(-numerator * product // denominator) for product in sides]
        needs.append(1)  # At the end of a lane the numerator is 0.
        return list(compress(count(), map(ge, self._numerators, cycle(needs))))

    def _greatest(self, positions: Sequence[int]) -> list[int]:
        best_numerator, best_denominator, best = -1, 1, []
        for position in positions:
            numerator, denominator = self._merit(position)
            if (ours := numerator * best_denominator) > (theirs := best_numerator * denominator):
                best_numerator, best_denominator, best = numerator, denominator, [position]
            elif ours == theirs:
                best.append(position)
        return best

    def _merit(self, position: int) -> tuple[int, int]:
        """The merit, as (numerator, denominator)."""
        left = self.lanes.left_weight(position)
        return self._numerators[position], left * (self.lanes.part.weight - left)


def centred_terms(part: Part, output: int) -> dict[int, int]:
    """What each row adds to s."""
    responses, rows, whole, sums = part
    weights, values, total = responses.weights, responses.outputs[output], sums[output]
    if whole == len(rows):
        return {row: whole * values[row] - total for row in rows}
    return {row: weights[row] * (whole * values[row] - total) for row in rows}


def squares(lanes: Lanes, terms: Mapping[int, int]) -> list[int]:
    """s² at each position."""
    sums = list(accumulate(gather(terms, lanes.rows)))
    return list(map(mul, sums, sums))


def class_squares(lanes: Lanes, classes: Sequence[int], totals: dict[int, int]) -> list[int]:
    """The sum of s² over the indicators of all the classes.

    A class of weight t, of which c is on the left, has s = W c − t L. So
    Σ s² = W² Σ c² − 2 W L Σ c t + L² Σ t², and a row changes one term of each sum.
    """
    weights, whole = lanes.part.responses.weights, lanes.part.weight
    total_squares = sum(t * t for t in totals.values())
    whole_squared, twice_whole = whole * whole, 2 * whole
    numerators = []
    for lane in range(len(lanes.axes)):
        on_left = dict.fromkeys(totals, 0)
        left = squares = crossed = 0
        for row in lanes.lane(lane):
            weight, label = weights[row], classes[row]
            before = on_left[label]
            on_left[label] = after = before + weight
            left += weight
            squares += weight * (before + after)
            crossed += weight * totals[label]
            rest = left * (left * total_squares - twice_whole * crossed)
            numerators.append(whole_squared * squares + rest)
    return numerators
