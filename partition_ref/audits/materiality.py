"""How much of a gain is too little to matter. Rounding excuses no more (chapter 18)."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from partition_ref.criteria.cart import Gini, ImpurityCriterion
from partition_ref.criteria.criterion import Criterion
from partition_ref.criteria.responses import Part
from partition_ref.criteria.scan import gather
from partition_ref.exact.real import Real

LARGE_NODE = 10
"""A node is large if it holds at least one part in so many of the tree's weight."""
GAIN_SHARE = Fraction(1, 1000)
"""Of the impurity that a node is measured by, this share does not matter in a gain."""
STORED_SHARE = Fraction(1, 10)
"""Nor does this share of its loss in a stored impurity, which changes no prediction."""

_SIGNIFICANT_BITS = 46  # Responses that agree this far differ only in how they were rounded.


class Negligible(NamedTuple):
    gain: Fraction
    stored_loss: tuple[int, int]
    """An error in a stored impurity times its node's weight, as (numerator, denominator)."""


class Yardstick:
    """Measures a node by the impurity of the last large node, on the way to it, that has any.

    The root alone would not do: a few responses far from the rest make its impurity so great
    that every other split seems negligible. A stage of boosting is measured by the `first` one.
    """

    def __init__(self, criterion: Criterion, first: Fraction | None = None) -> None:
        self._criterion = criterion if isinstance(criterion, ImpurityCriterion) else Gini()
        self._first = first
        self._known: dict[int, tuple[Part, Negligible | None]] = {}

    def negligible(self, large: Sequence[Part]) -> Negligible | None:
        """For a node with these large nodes on its way. None if nothing can matter."""
        for part in reversed(large) if self._first is None else large[:1]:
            if id(part) not in self._known:  # The part is kept, so that its id stays its own.
                impurity = self.impurity(part) if self._first is None else self._first
                loss = (STORED_SHARE * impurity * part.weight).as_integer_ratio()
                self._known[id(part)] = (
                    part,
                    Negligible(GAIN_SHARE * impurity, loss) if impurity else None,
                )
            if found := self._known[id(part)][1]:
                return found
        return None

    def impurity(self, part: Part) -> Fraction:
        """Rounded down to a rational, and 0 if the responses are as good as equal."""
        if part.is_pure() or not (part.responses.has_classes or _are_varied(part)):
            return Fraction(0)
        return Real.of(self._criterion.impurity(part).number).enclosure(3)[0]


def _are_varied(part: Part) -> bool:
    ends = ((min(x), max(x)) for x in (gather(y, part.rows) for y in part.responses.outputs))
    return any(high - low << _SIGNIFICANT_BITS > max(high, -low) for low, high in ends)
