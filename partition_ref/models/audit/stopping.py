"""What a library's stopping parameters allow and demand on one sample."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.imported import Stopping


class Limit(NamedTuple):
    """A lower limit. A cut may be made at `allowed` or above, and must be at `owed` or above."""

    allowed: Fraction
    owed: Fraction

    @staticmethod
    def of(limit: Exact, scale: Fraction | int) -> Limit:
        """A parameter's limit, times `scale`.

        A double stands for any number that rounds to it, so all of those are allowed. A cut is owed
        only if it meets both the double and its shortest decimal.
        """
        exact = Fraction(limit)
        if not isinstance(limit, float) or not limit:
            return Limit(exact * scale, exact * scale)
        least = (Fraction(math.nextafter(limit, 0)) + exact) / 2
        return Limit(least * scale, max(exact, Fraction(repr(limit))) * scale)

    def widened(self, share: float, amount: Fraction | int = 0) -> Limit:
        """This limit, allowing for a relative error `share` and an absolute error `amount`."""
        error = self.owed and Fraction(share) * self.owed + amount
        return Limit(self.allowed - error, self.owed + error)


@dataclass(frozen=True)
class StoppingLimits:
    """The stopping parameters on one sample, in its rows and its whole-number weights."""

    max_depth: float
    split_rows: int
    side_rows: int
    side_weight: Limit
    decrease: Limit
    """`min_impurity_decrease`, as a limit on a node's weight times its gain."""
    leaf_cost: Limit
    """`ccp_alpha`, on the same scale."""

    @staticmethod
    def of(stopping: Stopping, rows: int, weight: int, decrease_scale: Fraction) -> StoppingLimits:
        """`rows` includes rows of weight 0. A float fraction is multiplied by it in floats."""
        return StoppingLimits(
            math.inf if stopping.max_depth is None else stopping.max_depth,
            max(stopping.min_samples_split, math.ceil(stopping.min_samples_fraction_split * rows)),
            max(stopping.min_samples_leaf, math.ceil(stopping.min_samples_fraction_leaf * rows)),
            Limit.of(stopping.min_weight_fraction_leaf, weight),
            Limit.of(stopping.min_impurity_decrease, decrease_scale),
            Limit.of(stopping.ccp_alpha, weight),
        )

    def stopping_node(self, depth: int, rows: int) -> str | None:
        """The parameter that forbids every split of a node, if one does."""
        if depth >= self.max_depth:
            return "max_depth"
        return "min_samples_split" if rows < self.split_rows else None
