"""How much is too little to matter. Rounding excuses no more than that (chapter 18)."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.models.criteria.cart import Gini, ImpurityCriterion, Poisson, SquaredError
from partition_ref.models.criteria.criterion import Criterion
from partition_ref.models.criteria.responses import Part

LARGE_NODE = 10
"""A node is large if it holds at least one part in so many of the tree's weight."""

_SHARE = Fraction(1, 1000)  # Of an impurity in a gain, and of a range in a value.
_STORED_SHARE = Fraction(1, 10)  # Of a loss in a stored impurity, which changes no prediction.
_TRIMMED = 20  # A node's core lacks one row in so many at each end of its responses.
# Responses count as equal within this share of the range of the root's core,
_OF_CORE = Fraction(1, 10**6)
# or within this share both of their own size and of the range of the whole sample.
_OF_SIZE = Fraction(1, 10**11)


class Negligible(NamedTuple):
    """The largest errors that do not matter."""

    gain: Fraction
    values: tuple[Fraction, ...]
    """For each output of numbers, or one for all shares of classes."""
    impurity: Fraction
    """In what a node of this `weight` stores. A lighter one may be further off, in proportion."""
    weight: int


class Yardstick:
    """Measures a node by the last large node, on the way to it, whose responses are not equal.

    The root alone would not do: a few responses far from the rest make its impurity so great
    that every other split seems negligible. A stage of boosting is measured by the `first` one.
    """

    def __init__(self, criterion: Criterion, root: Part, first: Negligible | None = None) -> None:
        self._criterion = criterion if isinstance(criterion, ImpurityCriterion) else Gini()
        self._root, self._first = root, first and first._replace(weight=root.weight)
        self._known: dict[int, tuple[Part, Negligible | None]] = {}

    def negligible(self, large: Sequence[Part]) -> Negligible | None:
        """For a node with these large nodes on its way. None if the whole sample is pure."""
        if self._first:
            return self._first
        for part in reversed(large):
            if id(part) not in self._known:  # The part is kept, so that its id stays its own.
                self._known[id(part)] = part, self._measured(part)
            if found := self._known[id(part)][1]:
                return found
        return None

    def _measured(self, part: Part) -> Negligible | None:
        if part.is_pure():
            return None
        impurity = self._impurity(part)
        stored = _STORED_SHARE * impurity, part.weight
        if part.responses.has_classes:
            return Negligible(_SHARE * impurity, (_SHARE,), *stored)
        for core in self._cores(part):
            if (span := _range(core)) > (resolution := self._resolution(core)):
                blur = resolution / span
                gain, widest = max(_SHARE, blur**2) * self._impurity(core), max(_SHARE, blur) * span
                values = (
                    min(widest, max(_SHARE * (high - low), _OF_SIZE * max(-low, high), resolution))
                    for low, high in _ends(core)
                )
                return Negligible(gain, tuple(x * part.responses.unit for x in values), *stored)
        return None

    def _cores(self, part: Part) -> Iterator[Part]:
        """Rows to measure a node by, of which the first with unequal responses is taken."""
        yield (core := _core(part))
        # Most rows share one response, such as 0. The others have a spread, or else a distance.
        blur, outputs = self._resolution(core), part.responses.outputs
        bounds = [
            (y, low - blur, high + blur)
            for y, (low, high) in zip(outputs, _ends(core), strict=True)
        ]
        if others := [
            i for i in part.rows if any(not low <= y[i] <= high for y, low, high in bounds)
        ]:
            yield (rest := _core(part.responses.part(others)))
            yield part.responses.part([*core.rows, *rest.rows])

    def _resolution(self, part: Part) -> Fraction:
        """Within this, the responses of these rows count as equal."""
        size = max(max(-low, high) for low, high in _ends(part))
        of_core, of_whole = self._root_ranges
        return max(_OF_CORE * of_core, _OF_SIZE * min(size, of_whole))

    @cached_property
    def _root_ranges(self) -> tuple[int, int]:
        return _range(_core(self._root)), _range(self._root)

    def _impurity(self, part: Part) -> Fraction:
        """A rational that is no greater."""
        if isinstance(self._criterion, Poisson):  # Its own logarithms would take too long.
            largest = max(high for _, high in _ends(part)) * part.responses.unit
            return rational(SquaredError().impurity(part).number) / (2 * largest)
        return Real.of(self._criterion.impurity(part).number).enclosure(3)[0]


def _core(part: Part) -> Part:
    """The rows that are not among the extremes of any output."""
    rows = part.rows
    for values in part.responses.outputs:
        trimmed = -(-len(rows) // _TRIMMED) if len(rows) > 4 else 0
        rows = sorted(rows, key=values.__getitem__)[trimmed : len(rows) - trimmed]
    return part.responses.part(rows)


def _ends(part: Part) -> list[tuple[int, int]]:
    """For each output, the least and the greatest response, in the responses' unit."""
    return [(min(x), max(x)) for x in (gather(y, part.rows) for y in part.responses.outputs)]


def _range(part: Part) -> int:
    return max(high - low for low, high in _ends(part))
