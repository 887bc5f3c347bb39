"""What a library's stopping parameters allow and demand on one sample."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from partition_ref.gordon_olshen.trees.split import Exact
from partition_ref.models.imported import Stopping


class Limit(NamedTuple):
    """A cut may be made from `allowed` up, and must be from `owed` up."""

    allowed: Fraction
    owed: Fraction

    @staticmethod
    def of(limit: Exact, scale: Fraction | int) -> Limit:
        """A double is met by any number that rounds to it, and surely if its decimal is met too."""
        exact = Fraction(limit)
        if not isinstance(limit, float) or not limit:
            return Limit(exact * scale, exact * scale)
        least = (Fraction(math.nextafter(limit, 0)) + exact) / 2
        return Limit(least * scale, max(exact, Fraction(repr(limit))) * scale)

    def blurred(self, share: float, amount: Fraction | int = 0) -> Limit:
        """Where it may be off by this share of itself, and what it is held against by `amount`."""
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
    """On a node's weight times its gain."""
    leaf_cost: Limit
    """`ccp_alpha`, in the same measure."""

    @staticmethod
    def of(stopping: Stopping, rows: int, weight: int, decrease_scale: Fraction) -> StoppingLimits:
        """`rows` counts those of weight 0 too. A float fraction is multiplied as a float."""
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
