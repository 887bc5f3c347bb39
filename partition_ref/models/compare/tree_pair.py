"""Walks two trees together, to prove that their leaves match or to find where they do not."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import sub
from typing import NamedTuple

from partition_ref.errors import WorkLimitError
from partition_ref.limits import MAX_PAIR_STEPS
from partition_ref.models.domain import Domain, Subdomain
from partition_ref.models.doubles import FIRST, ONLY_NAN, intersection
from partition_ref.models.imported import ImportedTree, Leaf
from partition_ref.models.model import Evaluation
from partition_ref.models.precision import Width
from partition_ref.models.routings import Routings

_NO_SPLITS = Routings([Leaf()])
_ALWAYS_LISTED = 64


class LeafTolerance(NamedTuple):
    """How far two leaves may differ because one was rounded to `width`: half an ulp (chapter 19).

    `weights` has, for a and for b, the factor from a stored leaf to its numerator in the
    comparison. It is 0 for a side whose leaves cannot have been rounded from the other's.
    """

    width: Width
    weights: tuple[int, int]

    def matches(self, x: int, y: int) -> bool:
        if x == y:
            return True
        # A converter first multiplies a leaf by its weight, which rounds twice in doubles.
        excess = abs(x - y) - (3 * abs(x) >> 53)
        of_a, of_b = self.weights
        return self._is_rounding(excess, y, of_b) or self._is_rounding(excess, x, of_a)

    def _is_rounding(self, excess: int, value: int, weight: int) -> bool:
        if not weight:
            return False
        ulp = math.ulp(value / weight)  # The quotient is the leaf, and so is exact.
        if self.width == "float32":
            ulp = ulp * 2**29 if ulp > 2**-178 else 2**-149
        numerator, denominator = ulp.as_integer_ratio()
        return 2 * excess * denominator <= numerator * abs(weight)


class Summand:
    """What one tree adds to one output, as numerators over `Pairing.denominator`.

    A summand with no tree adds 0. It stands in as the partner of a tree that has none.
    """

    def __init__(
        self, number: int | None, tree: ImportedTree | None, values: dict[int, int]
    ) -> None:
        self.number, self.tree, self.values = number, tree, values
        self._on_grids: dict[tuple[frozenset[int], frozenset[int]], Routings] = {}

    def routings(self, domain: Domain | None = None) -> Routings:
        """The tree's routings, with each run moved up to the grid of the `domain`."""
        routings = self.tree.routings if self.tree else _NO_SPLITS
        if not (domain and any(grid := (domain.singles, domain.integers))):
            return routings
        if grid not in self._on_grids:
            self._on_grids[grid] = routings.moved_up(domain.first_from)
        return self._on_grids[grid]

    def at(self, keys: Sequence[int]) -> int:
        return self.values[self.tree.leaf_of(keys)] if self.tree else 0

    def value_in(self, evaluation: Evaluation) -> int:
        return 0 if self.number is None else self.values[evaluation.leaves[self.number]]

    @cached_property
    def extremes(self) -> tuple[list[int], list[int]]:
        """For each node, the least and the greatest leaf at or below it."""
        low = [self.values.get(index, 0) for index in range(len(self.routings().kinds))]
        high = low.copy()
        for index, i, j in reversed(list(self.routings().splits())):
            low[index] = low[i] if low[i] < low[j] else low[j]
            high[index] = high[i] if high[i] > high[j] else high[j]
        return low, high


class NodePair(NamedTuple):
    """A node of each tree, and a nonempty subdomain whose rows reach both."""

    a: int
    b: int
    subdomain: Subdomain
    parents: tuple[int, int] | None = None
    """The parents of the two nodes, if they sent these rows opposite ways."""


class PairDifference(NamedTuple):
    """On the whole domain, `low` ≤ a − b ≤ `high`. If nothing is `mismatched`, all leaves match."""

    low: int
    high: int
    mismatched: list[NodePair]


class TreePair:
    def __init__(self, a: Summand, b: Summand, tolerance: LeafTolerance) -> None:
        self.a, self.b, self.tolerance = a, b, tolerance

    def proof(self, domain: Domain) -> PairDifference | None:
        """The difference, if the two leaves match on every row of the domain. Otherwise None."""
        difference = self.difference(domain, stop_at_mismatch=True)
        return None if difference.mismatched else difference

    def difference(self, domain: Domain, stop_at_mismatch: bool = False) -> PairDifference:
        """Bound a − b, and list the node pairs below which the leaves may not match.

        After the first mismatch, subtrees are bounded by their extreme leaves and not explored,
        since the number of pairs of leaves can be quadratic. In a large tree NaN may go different
        ways at most nodes, and then only some of them are listed, at least one for each column.
        """
        return self._of_twins(domain) or self._walked(domain, stop_at_mismatch)

    def _of_twins(self, domain: Domain) -> PairDifference | None:
        """The difference, if the trees have the same splits and matching leaves, node for node."""
        leaves = self.a.values.values(), self.b.values.values()
        are_twins = self.a.routings(domain).is_twin(self.b.routings(domain), domain.has_nan)
        if are_twins and all(map(self.tolerance.matches, *leaves)):
            return PairDifference(min(map(sub, *leaves)), max(map(sub, *leaves)), [])
        return None

    def _walked(self, domain: Domain, stop_at_mismatch: bool) -> PairDifference:
        values_a, values_b, matches = self.a.values, self.b.values, self.tolerance.matches
        gaps: list[int] = []
        mismatched: list[NodePair] = []
        nan_axes, axes = set[int](), self.a.routings().axes
        work = iter(range(MAX_PAIR_STEPS))
        for nodes in self._node_pairs(domain):
            if nodes.a in values_a and nodes.b in values_b:
                gaps.append(values_a[nodes.a] - values_b[nodes.b])
                if matches(values_a[nodes.a], values_b[nodes.b]):
                    continue
            elif not mismatched:
                for x, y, _ in self._value_pairs(nodes, domain, work):
                    gaps.append(x - y)
                    if not matches(x, y):
                        break
                else:
                    continue
            gaps += self._span(nodes.a, nodes.b)
            if nodes.parents and nodes.subdomain[axis := axes[nodes.parents[0]]] == ONLY_NAN:
                if axis in nan_axes and len(mismatched) >= _ALWAYS_LISTED:
                    continue
                nan_axes.add(axis)
            mismatched.append(nodes)
            if stop_at_mismatch:
                break
        return PairDifference(min(gaps), max(gaps), mismatched)

    def mismatches(self, nodes: NodePair, domain: Domain) -> Iterator[Subdomain]:
        """The subdomains below a node pair where the leaves do not match, roughly worst first."""
        pairs = self._value_pairs(nodes, domain, iter(range(MAX_PAIR_STEPS)))
        return (subdomain for x, y, subdomain in pairs if not self.tolerance.matches(x, y))

    def largest_gap(self, a: int, b: int) -> int:
        """The most that the leaves below two nodes can differ."""
        low, high = self._span(a, b)
        return max(-low, high)

    def _span(self, a: int, b: int) -> tuple[int, int]:
        (low_a, high_a), (low_b, high_b) = self.a.extremes, self.b.extremes
        return low_a[a] - high_b[b], high_a[a] - low_b[b]

    def _node_pairs(self, domain: Domain) -> Iterator[NodePair]:
        """Descend both trees together for as long as they split on the same column and agree.

        The resulting node pairs partition the domain. At each one, either a node is a leaf, or the
        nodes split on different columns, or their parents sent the rows opposite ways.
        """
        routings_a, routings_b = self.a.routings(domain), self.b.routings(domain)
        waiting: list[tuple[int, int, Subdomain]] = [(0, 0, {})]
        while waiting:
            a, b, subdomain = waiting.pop()
            one, other = routings_a[a], routings_b[b]
            if not (one and other and one[0] == other[0]):
                yield NodePair(a, b, subdomain)
                continue
            axis, left_a, right_a, first_a, second_a = one
            _, left_b, right_b, first_b, second_b = other
            if (left_a[:1] == (FIRST,)) != (left_b[:1] == (FIRST,)):
                left_b, right_b, first_b, second_b = right_b, left_b, second_b, first_b
            members = subdomain.get(axis) or domain.columns[axis]
            for side_a, child_a, side_b, child_b, far_side, far_child in (
                (left_a, first_a, left_b, first_b, right_b, second_b),
                (right_a, second_a, right_b, second_b, left_b, first_b),
            ):
                part = intersection(members, side_a)
                if side_a != side_b:
                    if crossing := intersection(part, far_side):
                        yield NodePair(child_a, far_child, {**subdomain, axis: crossing}, (a, b))
                    part = intersection(part, side_b)
                if part:
                    waiting.append((child_a, child_b, {**subdomain, axis: part}))

    def _value_pairs(
        self, nodes: NodePair, domain: Domain, work: Iterator[int]
    ) -> Iterator[tuple[int, int, Subdomain]]:
        """Partition a node pair's subdomain so that both trees are constant on each part.

        Yields a's value, b's value and the part. Each step consumes one item of `work`.
        """
        routings_a, routings_b = self.a.routings(domain), self.b.routings(domain)
        (low_a, high_a), (low_b, high_b) = self.a.extremes, self.b.extremes
        waiting = [(nodes.a, nodes.b, nodes.subdomain)]
        while waiting:
            if next(work, None) is None:
                raise WorkLimitError(
                    f"undecided: walking two trees together takes over {MAX_PAIR_STEPS:,} steps"
                )
            a, b, subdomain = waiting.pop()
            is_in_a = low_a[a] < high_a[a]
            routing = routings_a[a] if is_in_a else routings_b[b] if low_b[b] < high_b[b] else None
            if not routing:
                yield low_a[a], low_b[b], subdomain
                continue
            axis, left, right, first, second = routing
            members = subdomain.get(axis) or domain.columns[axis]
            below = [
                (child if is_in_a else a, b if is_in_a else child, {**subdomain, axis: part})
                for side, child in ((left, first), (right, second))
                if (part := intersection(members, side))
            ]
            waiting += (
                sorted(below, key=lambda x: self.largest_gap(x[0], x[1])) if below[1:] else below
            )
