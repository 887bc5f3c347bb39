"""The search for rows on which two whole models differ by more than any rounding explains."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, cycle, islice, tee
from random import Random
from typing import Any

from partition_ref.data.labels import Label
from partition_ref.limits import MAX_WITNESS_TRIALS
from partition_ref.models import doubles
from partition_ref.models.compare.alignment import class_labels, is_read_alike
from partition_ref.models.compare.causes import WitnessKind, cause
from partition_ref.models.compare.pairing import Pairing
from partition_ref.models.compare.tree_pair import NodePair, TreePair
from partition_ref.models.domain import Subdomain
from partition_ref.models.fork import Fork
from partition_ref.models.model import Evaluation, Model
from partition_ref.models.rows import PastableRow
from partition_ref.models.sampling import round_robin

_ENOUGH_TRIALS = 36
_STARTS = 12
_MOST_WITNESSES = 10


@dataclass(frozen=True)
class Witness:
    """A row, each model's exact raw outputs there, and why they differ."""

    row: list[Any]
    """The row, with categories as labels where a model knows them."""
    coded_row: list[float]
    """The row, with categories as codes, as an array or an ONNX graph takes them."""
    a: tuple[Fraction, ...]
    b: tuple[Fraction, ...]
    """Either `a` or `b` is empty if that model could not be read, or refuses the row."""
    kind: WitnessKind
    cause: str
    classes: tuple[Label, ...] | None = None
    """What the two predict, if they predict different classes."""
    predictions: tuple[tuple[float, ...], ...] = ((), ())
    """What each real library gave, if it was run."""

    @staticmethod
    def at(model: Model, row: Sequence[float], *details: Any) -> "Witness":
        return Witness(PastableRow(model.labelled(row)), PastableRow(row), *details)

    @property
    def gap(self) -> Fraction:
        """The largest difference of the raw outputs.

        If one model could not be read, it is the largest difference of the finite predictions.
        """
        if self.a and self.b:
            return max(abs(x - y) for x, y in zip(self.a, self.b, strict=True))
        pairs = zip(*(values[::-1] for values in self.predictions), strict=False)
        gaps = (abs(Fraction(x) - Fraction(y)) for x, y in pairs if math.isfinite(x - y))
        return max(gaps, default=Fraction(0))


class RowJudge:
    """Tells whether two models, as they were read, differ on a row."""

    def __init__(self, pairing: Pairing, tolerance: Fraction | None, counts_ties: bool) -> None:
        """`tolerance` is None unless the user gave one."""
        self.pairing, self.a, self.b = pairing, pairing.a, pairing.b
        self.labels = class_labels(self.a, self.b)
        self.is_read_alike = is_read_alike(self.a, self.b)
        self.tolerance, self.counts_ties = tolerance, counts_ties
        underflow = pairing.underflow * (len(self.a.trees) + 1)
        self._slack = underflow + self.a.base_error + self.b.base_error

    def gap_matters(self, one: Evaluation, other: Evaluation) -> bool:
        """Whether the raw outputs differ, and by more than the user tolerates."""
        gaps = (abs(x - y) for x, y in zip(one.raw, other.raw, strict=True))
        return (not self.tolerance or max(gaps) > self.tolerance) and self.sums_differ(one, other)

    def sums_differ(self, one: Evaluation, other: Evaluation) -> bool:
        """Whether the exact raw outputs are further apart than storing the leaves explains."""
        values = zip(one.raw, other.raw, self.storing_gaps(one.sizes, other.sizes), strict=True)
        return any(abs(x - y) > most for x, y, most in values)

    def storing_gaps(self, ones: Sequence[Fraction], others: Sequence[Fraction]) -> list[Fraction]:
        """For each output, the gap that storing the leaves explains, given each model's `sizes`."""
        sizes = zip(ones, others, strict=True)
        return [self.pairing.relative_error * (s + t) + self._slack for s, t in sizes]

    def predictions_differ(self, one: Evaluation, other: Evaluation) -> bool:
        """Whether the libraries' own predictions must differ, however they round."""
        if self.a.link == self.b.link and not self.gap_matters(one, other):
            return False
        pairs = zip(self.a.predictions(one), self.b.predictions(other), strict=True)
        # Compare enclosures, since comparing two equal `Real`s might never finish.
        ends = ((*x.enclosure(20), *y.enclosure(20), s + t) for (x, s), (y, t) in pairs)
        return any(max(a - d, c - b) > e.enclosure(5)[1] for a, b, c, d, e in ends)

    def classes(self, one: Evaluation, other: Evaluation) -> tuple[Label, Label] | None:
        """The two predicted classes, if both are beyond doubt and they differ."""
        match self.a.contenders(one), self.b.contenders(other):
            case [i], [j] if self.labels[0][i] != self.labels[1][j]:
                return self.labels[0][i], self.labels[1][j]
        return None

    def is_nearly_tied(self, one: Evaluation, other: Evaluation) -> bool:
        """Whether both predict classes, and rounding may decide the class of either."""
        return len(self.a.contenders(one)) * len(self.b.contenders(other)) > 1

    def is_tie(self, one: Evaluation, other: Evaluation) -> bool:
        """Whether the class may differ although the raw outputs agree to within what is allowed."""
        if not (self.is_read_alike and self.a.classes and self.b.classes):
            return False
        ones, others = self.a.contenders(one), self.b.contenders(other)
        return (ones != others or len(ones) > 1) and not self.gap_matters(one, other)

    def witness(
        self,
        row: Sequence[float],
        one: Evaluation,
        other: Evaluation,
        why: tuple[WitnessKind, str] | None = None,
    ) -> Witness | None:
        """The row as a witness, or None. `why` overrides the cause that the trees would give."""
        classes = self.classes(one, other)
        if classes and not self.counts_ties and self.is_tie(one, other):
            return None
        if not (classes or self.predictions_differ(one, other)):
            return None
        why = why or self._cause(list(map(doubles.key_of, row)), one, other)
        return Witness.at(self.a, row, one.raw, other.raw, *why, classes)

    def witnesses(self, rows: Iterable[Sequence[float]]) -> Iterator[Witness]:
        """Those of the rows that are witnesses."""
        rows, ones, others = tee(rows, 3)
        return filter(None, map(self.witness, rows, self.a.evaluate(ones), self.b.evaluate(others)))

    def _cause(
        self, keys: Sequence[int], one: Evaluation, other: Evaluation
    ) -> tuple[WitnessKind, str]:
        a, b, pairing = self.a, self.b, self.pairing
        if a.link != b.link:
            return "link", f"a's link is {a.link}, and b's is {b.link}"
        if not self.sums_differ(one, other):
            if self.labels[0] != self.labels[1]:
                return "class", f"a's classes are {self.labels[0]}, and b's are {self.labels[1]}"
            if self.is_read_alike:
                return "tie", "the scores are tied to within the storing of the leaves"
            return "class", f"a changes class at the raw output {a.cutoff}, and b at {b.cutoff}"
        output = max(range(len(one.raw)), key=lambda k: abs(one.raw[k] - other.raw[k]))
        sign = 1 if one.raw[output] > other.raw[output] else -1
        pairs = [pair for pair, difference in pairing.pairs[output] if difference.mismatched]
        gaps = [sign * (x.a.value_in(one) - x.b.value_in(other)) for x in pairs]
        of_bases = sign * (a.base[output] - b.base[output]) * pairing.denominator
        if not gaps or max(gaps) <= of_bases:
            return "base", f"a starts from {float(a.base[output])}, b from {float(b.base[output])}"
        return cause(pairs[gaps.index(max(gaps))], keys, a.names or b.axis_names)


def find_witnesses(judge: RowJudge, given: Sequence[Sequence[float]]) -> tuple[Witness, ...]:
    """Search for witnesses, worst first.

    The `given` rows are tried, and used as starting points.
    """
    domain, ordinary = judge.pairing.domain, judge.pairing.ordinary
    starts = [*given, *islice(ordinary, _STARTS)]
    found = list(judge.witnesses(starts))
    if judge.a.classes:  # A class changes most easily where it is nearly tied.
        starts = sorted(starts, key=lambda row: _lead(judge.a, row))[:4]
    rows = chain.from_iterable(zip(cycle(starts), ordinary, strict=False))
    subdomains = cycle(chain(_candidates(judge.pairing), [Subdomain()]))
    trials = map(domain.moved_into, rows, subdomains)
    found += judge.witnesses(islice(trials, _ENOUGH_TRIALS))
    if not found:
        both = chain.from_iterable(
            zip(trials, _random_walk(judge.pairing, starts[0]), strict=False)
        )
        found += islice(judge.witnesses(islice(both, MAX_WITNESS_TRIALS)), 1)
    return select_witnesses(found)


def _random_walk(pairing: Pairing, row: Sequence[float]) -> Iterator[list[float]]:
    """Endless rows, each made from the last by moving one value next to a threshold, or to NaN.

    Where trees cancel each other, the models may differ only at such rows.
    """
    domain, draw = pairing.domain, Random(0).random
    summands = (x for pair, _ in pairing.unproved() for x in (pair.a, pair.b))
    splits = (routing for x in summands for routing in x.routings(domain) if routing)
    keys = {(axis, key) for axis, left, *_ in splits for edge in left for key in (edge - 1, edge)}
    faces = sorted(keys | {(axis, doubles.NAN) for axis, _ in keys})
    row = list(row)
    while True:
        if faces:
            axis, key = faces[int(draw() * len(faces))]
            if doubles.holds(domain.columns[axis], key):
                below = domain.nearest(axis, math.inf, (doubles.FIRST, key + 1))
                row[axis] = math.nan if key == doubles.NAN else below
        yield list(row)


def _lead(model: Model, row: Sequence[float]) -> Fraction:
    raw = next(model.evaluate([row])).raw
    first, second = heapq.nlargest(2, raw if len(raw) > 1 else (*raw, model.cutoff))
    return first - second


def _candidates(pairing: Pairing) -> Iterator[Subdomain]:
    """Subdomains in which a pair of trees differs, taken from each group of mismatches in turn."""
    groups: dict[Hashable, list[tuple[TreePair, NodePair]]] = defaultdict(list)
    for pair, difference in pairing.unproved():
        for nodes in difference.mismatched:
            groups[_group(pair, nodes)].append((pair, nodes))

    def subdomains(mismatched: list[tuple[TreePair, NodePair]]) -> Iterator[Subdomain]:
        mismatched.sort(key=lambda x: -x[0].largest_gap(x[1].a, x[1].b))
        return round_robin(pair.mismatches(nodes, pairing.domain) for pair, nodes in mismatched)

    return round_robin(map(subdomains, groups.values()))


def _group(pair: TreePair, nodes: NodePair) -> Hashable:
    """A key that is equal for mismatches that probably have the same cause."""
    if not (nodes.parents and pair.a.tree and pair.b.tree):
        return None
    one, other = pair.a.tree.entries[nodes.parents[0]], pair.b.tree.entries[nodes.parents[1]]
    assert isinstance(one, Fork)
    assert isinstance(other, Fork)
    members = nodes.subdomain[one.axis]
    has_single = -members[0] % doubles.SINGLE_STEP < members[1] - members[0]
    return one.relation, other.relation, members == doubles.ONLY_NAN, has_single, not one.band


def select_witnesses(found: Iterable[Witness]) -> tuple[Witness, ...]:
    """The witnesses to report, worst first.

    The worst of each kind is kept, both with and without a change of class. Then the worst for each
    further cause is added, up to `_MOST_WITNESSES`.
    """
    ranked = sorted(found, key=lambda x: -x.gap)
    of_kinds = {(x.kind, not x.classes): x for x in reversed(ranked)}
    of_causes = {x.cause: x for x in reversed(ranked)}
    kept = {id(x) for x in of_kinds.values()}
    for witness in ranked:
        if len(kept) < _MOST_WITNESSES and of_causes[witness.cause] is witness:
            kept.add(id(witness))
    return tuple(x for x in ranked if id(x) in kept)
