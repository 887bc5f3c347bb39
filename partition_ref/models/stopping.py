"""When a library stops splitting. The parameters have scikit-learn's names and meanings."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from partition_ref.models.precision import Exact, meant_by


@dataclass(frozen=True)
class Stopping:
    """By default a tree is grown until its leaves are pure. The root has depth 0."""

    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    """With this, the leaf whose split gains most is always split first."""
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_samples_fraction_split: Exact = Fraction(0)
    min_samples_fraction_leaf: Exact = Fraction(0)
    min_weight_fraction_leaf: Exact = Fraction(0)
    min_impurity_decrease: Exact = Fraction(0)
    """The least gain, times the node's share of all the weight."""


@dataclass(frozen=True)
class Limits:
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
    def of(stopping: Stopping, rows: int, weight: int) -> "Limits":
        """`rows` counts those of weight 0 too. A float fraction is multiplied as a float."""
        least_share, most_share = meant_by(stopping.min_weight_fraction_leaf)
        least_decrease, most_decrease = meant_by(stopping.min_impurity_decrease)
        return Limits(
            stopping.max_depth,
            max(stopping.min_samples_split, ceil(stopping.min_samples_fraction_split * rows)),
            max(stopping.min_samples_leaf, ceil(stopping.min_samples_fraction_leaf * rows)),
            ceil(least_share * weight),
            floor(most_share * weight) + 1,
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
