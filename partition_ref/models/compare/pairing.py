"""Pairs each tree of one model with a tree of the other. Any pairing is sound: see chapter 19."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import count, islice, starmap, zip_longest

from partition_ref.exact.planning import Progress
from partition_ref.models.compare.tree_pair import LeafTolerance, PairDifference, Summand, TreePair
from partition_ref.models.domain import Domain
from partition_ref.models.doubles import ONLY_NAN, key_of
from partition_ref.models.model import ROUNDOFF, UNDERFLOW, Model

_SIGNATURE_ROWS = 12
_PARTNERS_TRIED = 32
_NOTHING = Summand(None, None, {0: 0})


class Pairing:
    """For each output, the two models' trees in pairs, each with its `PairDifference`."""

    def __init__(self, a: Model, b: Model, domain: Domain, progress: Progress | None) -> None:
        self.denominator = math.lcm(a.denominator, b.denominator)
        """The common denominator of the two models. Leaves are compared as numerators over it."""
        if a.denominator != self.denominator:  # A copy has to work out its `terms` again.
            a = replace(a, common_denominator=self.denominator)
        if b.denominator != self.denominator:
            b = replace(b, common_denominator=self.denominator)
        self.a, self.b, self.domain = a, b, domain
        self.ordinary = domain.ordinary_rows([a, b])
        self._narrower = min(a.leaves, b.leaves)
        self.relative_error = ROUNDOFF[self._narrower] + 3 * ROUNDOFF["float64"]
        self.underflow = UNDERFLOW[self._narrower]
        """Matching leaves differ by at most `relative_error` × their size, or by about `underflow`.
        """
        total, done = sum(map(len, (*a.terms, *b.terms))), count(1)

        def finished(pair: TreePair, difference: PairDifference) -> tuple[TreePair, PairDifference]:
            for summand in pair.a, pair.b:
                if progress and summand.tree:
                    progress(next(done), total)
            return pair, difference

        self.pairs = [[finished(*x) for x in self._paired(k)] for k in range(len(a.base))]

    def bounds(self) -> list[Fraction]:
        """For each raw output, the most that it differs between the models, on the domain."""
        bounds = []
        for x, y, pairs in zip(self.a.base, self.b.base, self.pairs, strict=True):
            ends = sum(s.low for _, s in pairs), sum(s.high for _, s in pairs)
            bounds.append(max(abs(x - y + Fraction(end, self.denominator)) for end in ends))
        return bounds

    def storing_bounds(self) -> list[Fraction]:
        """Like `bounds`, but for the rows at which every pair of leaves matches."""
        a, b, underflow = self.a, self.b, self.underflow * (len(self.a.trees) + 1)
        outputs = zip(a.base, b.base, a.output_ranges, b.output_ranges, strict=True)
        return [
            abs(x - y) + self.relative_error * (s.size + t.size) + underflow
            for x, y, s, t in outputs
        ]

    def bases_match(self) -> bool:
        a, b = self.a, self.b
        relative_error = self.relative_error if (a.leaves, a.scale) != (b.leaves, b.scale) else 0
        # Models that compute the base in the same way get the same value, so equal errors cancel.
        computed = abs(a.base_error - b.base_error)
        pairs = zip(a.base, b.base, strict=True)
        return all(abs(x - y) <= relative_error * max(abs(x), abs(y)) + computed for x, y in pairs)

    def unproved(self) -> list[tuple[TreePair, PairDifference]]:
        return [
            (pair, difference)
            for x in self.pairs
            for pair, difference in x
            if difference.mismatched
        ]

    def matches_on(self, narrower: Domain) -> bool:
        """Whether the pairs that differ are proved to match on a smaller domain."""
        if narrower == self.domain:
            return False
        unproved, lacks_nan = self.unproved(), not narrower.has_nan
        if all(
            (lacks_nan and all(ONLY_NAN in x.subdomain.values() for x in difference.mismatched))
            or pair.proof(narrower)
            for pair, difference in unproved
        ):
            return True
        # Trees that differ and are out of order may have been given the wrong partners.
        is_shuffled = any(pair.a.number != pair.b.number for pair, _ in unproved)
        return is_shuffled and not Pairing(self.a, self.b, narrower, None).unproved()

    def _summands(self, model: Model, output: int) -> list[Summand]:
        return [Summand(n, model.trees[n], own) for n, own in model.terms[output]]

    def _pair(self, x: Summand, y: Summand) -> TreePair:
        sides = (self.a, x.tree), (self.b, y.tree)
        one, other = (
            int(Fraction(tree.factor) * model.scale * self.denominator)
            if tree and model.leaves == self._narrower
            else 0
            for model, tree in sides
        )
        # If both trees store their leaves in the same way, the leaves must be equal.
        return TreePair(
            x, y, LeafTolerance(self._narrower, (0, 0) if one == other else (one, other))
        )

    def _paired(self, output: int) -> Iterator[tuple[TreePair, PairDifference]]:
        """Pair the trees of one output.

        Matching partners are sought by position, then by shape, then by signature alone. The pairs
        that do not match come last.
        """
        ones, others = (dict.fromkeys(self._summands(x, output)) for x in (self.a, self.b))
        tried: set[tuple[Summand, Summand]] = set()

        def proved(x: Summand, y: Summand) -> Iterator[tuple[TreePair, PairDifference]]:
            if (x, y) not in tried and (proof := (pair := self._pair(x, y)).proof(self.domain)):
                del ones[x], others[y]
                yield pair, proof
            tried.add((x, y))

        for x, y in list(zip(ones, others, strict=False)):
            yield from proved(x, y)
        signatures = {x: self._signature(x) for x in (*ones, *others)}
        for shape in self._shape, lambda _: None:
            alike = _Lookalikes(others, signatures, shape)
            for x in list(ones):
                for y in alike.of(x):
                    if x in ones:
                        yield from proved(x, y)
        for pair in self._left_over(ones, others, alike):
            yield pair, pair.difference(self.domain)

    def _left_over(
        self, ones: Iterable[Summand], others: dict[Summand, None], alike: "_Lookalikes"
    ) -> Iterator[TreePair]:
        """Pair the remaining trees by signature where possible, and otherwise in their order."""
        rest = []
        for x in ones:
            if partner := min(alike.of(x), key=lambda y: _distance(x, y), default=None):
                del others[partner]
                yield self._pair(x, partner)
            else:
                rest.append(x)
        yield from starmap(self._pair, zip_longest(rest, others, fillvalue=_NOTHING))

    def _shape(self, summand: Summand) -> Hashable:
        return hash(tuple([routing and routing[:2] for routing in summand.routings(self.domain)]))

    @cached_property
    def _rows(self) -> list[list[int]]:
        return [list(map(key_of, row)) for row in islice(self.ordinary, _SIGNATURE_ROWS)]

    def _signature(self, summand: Summand) -> tuple[int, int]:
        """A weighted sum of the tree's values on a few rows, and how far a match's may differ."""
        values = [summand.at(keys) * (2**20 + 3**i % 65_537) for i, keys in enumerate(self._rows)]
        underflow = int(self.underflow * self.denominator) * _SIGNATURE_ROWS * 2**21
        return sum(values), int(2 * self.relative_error * sum(map(abs, values))) + underflow


class _Lookalikes:
    """Finds, among the trees still `free`, a few with a given tree's shape and signature."""

    def __init__(
        self,
        free: dict[Summand, None],
        signatures: dict[Summand, tuple[int, int]],
        shape: Callable[[Summand], Hashable],
    ) -> None:
        self._free, self._signatures, self._shape = free, signatures, shape
        self._groups: dict[Hashable, list[Summand]] = defaultdict(list)
        for summand in sorted(free, key=self._centre):
            self._groups[shape(summand)].append(summand)

    def _centre(self, summand: Summand) -> int:
        return self._signatures[summand][0]

    def of(self, summand: Summand) -> Sequence[Summand]:
        group, (centre, radius) = self._groups[self._shape(summand)], self._signatures[summand]
        first = bisect_left(group, centre - radius, key=self._centre)
        near = range(first, bisect_right(group, centre + radius, key=self._centre))
        return list(islice((group[i] for i in near if group[i] in self._free), _PARTNERS_TRIED))


def _distance(x: Summand, y: Summand) -> int:
    return abs((x.number or 0) - (y.number or 0))
