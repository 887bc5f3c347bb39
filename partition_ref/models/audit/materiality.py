"""Which errors are too small to matter. The audit excuses no larger one as rounding.

The thresholds are a choice, not a theorem. docs/audit.md lists them.
"""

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
"""A node is large if it holds at least 1 / LARGE_NODE of the tree's weight."""

# A gain is negligible up to this share of an impurity, and an error in a value, of a range.
_SHARE = Fraction(1, 1000)
# A stored impurity changes no prediction, so it may be off by a larger share.
_STORED_SHARE = Fraction(1, 10)
# A node's core is its rows without the highest and the lowest twentieth of the responses.
_TRIM_ONE_IN = 20
# Responses count as equal if they differ by at most this share of the range of the root's core,
# unless that range exceeds both 1 and their own size, as it does beside a fill value;
_OF_CORE = Fraction(1, 10**6)
# or by at most this share of both their own size and the range of the whole sample.
_OF_SIZE = Fraction(1, 10**11)


class Negligible(NamedTuple):
    """The largest errors that do not matter."""

    gain: Fraction
    values: tuple[Fraction, ...]
    """One for each numeric output, or a single one for all class shares."""
    impurity: Fraction
    """For the stored impurity of the large node itself."""
    loss: Fraction
    """That times its weight: the limit on any node's weight times the error in its impurity."""


class Yardstick:
    """Sets the scale of what is negligible at a node.

    The scale comes from the deepest large node on the path from the root whose responses are not
    all equal. The root alone would not do: a few outliers make its impurity so great that every
    other split seems negligible. Later stages of boosting use the scale of the `first` stage.
    """

    def __init__(self, criterion: Criterion, root: Part, first: Negligible | None = None) -> None:
        self._criterion = criterion if isinstance(criterion, ImpurityCriterion) else Gini()
        self._root, self._first = root, first and first._replace(loss=first.impurity * root.weight)
        self._known: dict[int, tuple[Part, Negligible | None]] = {}
        self._last: tuple[Sequence[Part], Negligible | None] = (), None

    def negligible(self, large: Sequence[Part]) -> Negligible | None:
        """`large` has the large nodes on a node's path. The result is None if all are pure."""
        if self._first:
            return self._first
        if large is not self._last[0]:  # Most nodes share their parent's.
            self._last = large, next(filter(None, map(self._known_at, reversed(large))), None)
        return self._last[1]

    @cached_property
    def least_value(self) -> float:
        """An error in a value that is negligible at every node, by Lemma 18.11."""
        if self._first or self._root.responses.has_classes:
            return 0.0
        of_core = self._root_ranges[0] * self._root.responses.unit
        return float(_OF_CORE * min(of_core, Fraction(1)) / 2)

    @property
    def least_impurity_share(self) -> float:
        """A share of any node's own impurity that is negligible in it, by Lemma 18.11."""
        return 0.0 if self._first else float(_STORED_SHARE / 4)

    def _known_at(self, part: Part) -> Negligible | None:
        if id(part) not in self._known:  # Keeping the part stops its id from being reused.
            self._known[id(part)] = part, self._negligible_at(part)
        return self._known[id(part)][1]

    def _negligible_at(self, part: Part) -> Negligible | None:
        if part.is_pure():
            return None
        impurity = self._impurity(part)
        stored = _STORED_SHARE * impurity, _STORED_SHARE * impurity * part.weight
        if part.responses.has_classes:
            return Negligible(_SHARE * impurity, (_SHARE,), *stored)
        for core in self._cores(part):
            ends = _extremes(core)
            sizes = [(high - low, self._resolution(low, high)) for low, high in ends]
            if varied := [(span, resolution) for span, resolution in sizes if span > resolution]:
                span, resolution = max(varied)
                share = resolution / span
                gain = max(_SHARE, share**2) * self._impurity(core)
                widest = max(_SHARE, share) * span
                values = (
                    min(widest, max(_SHARE * (high - low), _OF_SIZE * max(-low, high), own))
                    for (low, high), (_, own) in zip(ends, sizes, strict=True)
                )
                return Negligible(gain, tuple(x * part.responses.unit for x in values), *stored)
        return None

    def _cores(self, part: Part) -> Iterator[Part]:
        """Candidate sets of rows for a node's scale. The first with unequal responses is used."""
        yield (core := self._root_core if part is self._root else _core(part))
        # Most rows share one response, such as 0. Try the spread of the other rows, and then
        # their distance from that response.
        bounds = [
            (y, low - self._resolution(low, high), high + self._resolution(low, high))
            for y, (low, high) in zip(part.responses.outputs, _extremes(core), strict=True)
        ]
        if others := [
            i for i in part.rows if any(not low <= y[i] <= high for y, low, high in bounds)
        ]:
            yield (rest := _core(part.responses.part(others)))
            yield part.responses.part([*core.rows, *rest.rows])

    def _resolution(self, low: int, high: int) -> Fraction:
        """The tolerance within which one output's responses, from low to high, count as equal."""
        size, (of_core, of_whole) = max(-low, high), self._root_ranges
        cap = max(Fraction(size), 1 / self._root.responses.unit)
        return max(_OF_CORE * min(Fraction(of_core), cap), _OF_SIZE * min(size, of_whole))

    @cached_property
    def _root_core(self) -> Part:
        return _core(self._root)

    @cached_property
    def _root_ranges(self) -> tuple[int, int]:
        return _range(self._root_core), _range(self._root)

    def _impurity(self, part: Part) -> Fraction:
        """A rational lower bound on the impurity."""
        if isinstance(self._criterion, Poisson):  # Exact logarithms would take too long.
            largest = max(high for _, high in _extremes(part)) * part.responses.unit
            return rational(SquaredError().impurity(part).number) / (2 * largest)
        return Real.of(self._criterion.impurity(part).number).enclosure(3)[0]


def _core(part: Part) -> Part:
    """The rows that are not among the extremes of any output."""
    rows = sorted(part.rows)  # So that the choice among equal responses is always the same.
    for values in part.responses.outputs:
        trimmed = -(-len(rows) // _TRIM_ONE_IN) if len(rows) > 4 else 0
        rows = sorted(rows, key=values.__getitem__)[trimmed : len(rows) - trimmed]
    return part.responses.part(sorted(rows))  # In order, their numbers are near in memory.


def _extremes(part: Part) -> list[tuple[int, int]]:
    """For each output, the least and the greatest response, in the responses' unit."""
    return [(min(x), max(x)) for x in (gather(y, part.rows) for y in part.responses.outputs)]


def _range(part: Part) -> int:
    return max(high - low for low, high in _extremes(part))
