"""What a library's stopping parameters allow and demand on one sample."""

import math
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.models.imported import Stopping
from partition_ref.trees.split import Exact


@dataclass(frozen=True)
class StoppingLimits:
    """The stopping parameters on one sample, in its rows and its integer weights.

    A weight or a gain that is exactly on its limit is a tie: such a cut is allowed, but not owed.
    """

    max_depth: int | None
    split_rows: int
    side_rows: int
    allowed_side_weight: int
    owed_side_weight: int
    allowed_decrease: Fraction
    owed_above_decrease: Fraction
    """Both decreases are in gain times the node's weight."""

    @staticmethod
    def of(stopping: Stopping, rows: int, weight: int) -> "StoppingLimits":
        """`rows` counts those of weight 0 too. A float fraction is multiplied as a float."""
        least_share, most_share = _meant_by(stopping.min_weight_fraction_leaf)
        least_decrease, most_decrease = _meant_by(stopping.min_impurity_decrease)
        return StoppingLimits(
            stopping.max_depth,
            max(stopping.min_samples_split, math.ceil(stopping.min_samples_fraction_split * rows)),
            max(stopping.min_samples_leaf, math.ceil(stopping.min_samples_fraction_leaf * rows)),
            math.ceil(least_share * weight),
            math.floor(most_share * weight) + 1,
            least_decrease * weight,
            most_decrease * weight,
        )

    def stopping_node(self, depth: int, rows: int) -> str | None:
        """The parameter that forbids every split of a node, if one does."""
        if self.max_depth is not None and depth >= self.max_depth:
            return "max_depth"
        return "min_samples_split" if rows < self.split_rows else None

    def stopping_cut(self, fewer_rows: int, lesser_weight: int) -> str | None:
        """The parameter that forbids a cut with such a side, if one does."""
        if fewer_rows < self.side_rows:
            return "min_samples_leaf"
        return "min_weight_fraction_leaf" if lesser_weight < self.allowed_side_weight else None


def _meant_by(limit: Exact) -> tuple[Fraction, Fraction]:
    """The least and greatest number that a limit may stand for: 0.1 as a double stands for 1/10."""
    exact = Fraction(limit)
    if not isinstance(limit, float) or not limit:
        return exact, exact
    below = Fraction(math.nextafter(limit, 0))
    return (below + exact) / 2, exact + Fraction(math.ulp(limit)) / 2
