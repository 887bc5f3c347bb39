"""Settles most rows of the user's data at once, with NumPy, from what the pairing has proved.

A row that it leaves open is judged exactly, as every row is without NumPy. Chapter 19 shows that
the counts are the same either way.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from partition_ref.data.columns import nearest_double
from partition_ref.models import doubles
from partition_ref.models.arrays import Adder, Matrix, Router, are_held, keys_of
from partition_ref.models.compare.row_checker import RowChecker, labels_differ
from partition_ref.models.compare.ties import leads
from partition_ref.models.compare.tree_pair import Summand
from partition_ref.models.domain import Domain, Subdomain
from partition_ref.models.library_check import LibraryAnswer
from partition_ref.models.links import Link
from partition_ref.models.model import ROUNDOFF


def on_singles(rows: Matrix, axes: list[int]) -> tuple[Matrix, bool]:
    """The rows rounded to float32 in some columns, and whether that changes any."""
    held = Matrix(rows.values)
    with np.errstate(over="ignore"):
        held.values[:, axes] = rows.values[:, axes].astype(np.float32) + 0
    return held, not np.array_equal(held.values, rows.values, equal_nan=True)


def are_inside(domain: Domain, rows: Matrix) -> Any:
    """`Domain.holds` for each row."""
    whole = rows.values[:, list(domain.integers)]
    return _are_within(domain.whole, keys_of(rows.values.T)) & ~(np.floor(whole) < whole).any(1)


def _are_within(subdomain: Subdomain, keys: Any) -> Any:
    """Whether each row is in the subdomain. `keys` has a line for each column."""
    are_within = np.ones(keys.shape[1], bool)
    for axis, members in subdomain.items():
        are_within &= are_held(members, keys[axis])
    return are_within


class Screen:
    """Finds rows on which the models surely agree or surely differ, with one sure class."""

    def __init__(self, checker: RowChecker) -> None:
        self._checker, self._judge = checker, checker.judge
        self._pairing, self._a, self._b = checker.judge.pairing, *checker.models

    @property
    def is_usable(self) -> bool:
        """Whether a row can be settled without working out its predictions through the link."""
        a, (one, other) = self._a, self._checker.libraries
        is_one_against_all = bool(a.classes) and len(a.base) > 1 and a.link.name == "logistic"
        is_run_alone = bool(one.runner) != bool(other.runner)
        return self._judge.is_read_alike and not (is_one_against_all or is_run_alone)

    def __call__(
        self, ones: Matrix, others: Matrix, answers: Sequence[tuple[LibraryAnswer, LibraryAnswer]]
    ) -> tuple[list[int], list[int]]:
        """The rows that are left open, and the settled rows whose outputs differ."""
        keys = keys_of(np.ascontiguousarray(ones.values.T))
        is_covered = are_inside(self._pairing.domain, ones)
        if others is not ones:
            is_covered &= (keys == keys_of(others.values.T)).all(axis=0)
        is_covered &= ~np.fromiter(map(labels_differ, answers), bool)
        agrees = is_covered & self._leaves_match(keys)
        differs = np.zeros_like(agrees)
        # At each row, the most that each raw output differs, over the common denominator.
        gaps = np.tile(self._numerators(self._pairing.storing_bounds()), len(ones))
        if len(rest := np.flatnonzero(is_covered & ~agrees)):
            least, gaps[:, rest] = self._gaps(Matrix(ones.values[rest]))
            agrees[rest], differs[rest] = self._judged(least, gaps[:, rest])
        is_settled = differs | (agrees & self._runs_are_close(answers))
        if self._a.classes and self._b.classes:
            needed = 2 * gaps.max(axis=0) + self._margin
            if len(rest := np.flatnonzero(is_settled & ~self._runs_lead_by(needed, answers))):
                is_settled[rest] = self._leads(Matrix(ones.values[rest])) > needed[rest]
        return np.flatnonzero(~is_settled).tolist(), np.flatnonzero(is_settled & differs).tolist()

    def _numerators(self, values: Sequence[Fraction]) -> Any:
        """A column of the numbers times the pairing's denominator, rounded up."""
        return np.array([[math.ceil(x * self._pairing.denominator)] for x in values], object)

    def _leaves_match(self, keys: Any) -> Any:
        """Whether each row is known to be in no subdomain where a pair of leaves may not match."""
        matches = np.full(keys.shape[1], self._mismatches is not None)
        for subdomain in self._mismatches or ():
            matches &= ~_are_within(subdomain, keys)
        return matches

    @cached_property
    def _mismatches(self) -> list[Subdomain] | None:
        """A few subdomains that cover all the rows with a mismatch, or None if there are no such.

        Where two splits send rows opposite ways, it is usually for very few values of one column.
        """
        crossings: dict[int, set[doubles.Doubles]] = defaultdict(set)
        others = []
        for pair, difference in self._pairing.unproved():
            for nodes in difference.mismatched:
                if nodes.parents:
                    axis = pair.a.routings().axes[nodes.parents[0]]
                    crossings[axis].add(nodes.subdomain[axis])
                else:
                    others.append(nodes.subdomain)
        if not self._pairing.bases_match() or len(others) > len(self._a.trees):
            return None
        for axis, sets in crossings.items():
            others.append({axis: doubles.joined(run for x in sets for run in doubles.runs(x))})
        return others

    def _gaps(self, rows: Matrix) -> tuple[Any, Any]:
        """For each output and row, the least and the most that |a − b| can be, as numerators.

        Only the pairs that differ are evaluated. The others are within their proved bounds.
        """
        pairing = self._pairing
        ones, others = (sums(rows) for sums in self._unproved)
        proved = [[x for _, x in pairs if not x.mismatched] for pairs in pairing.pairs]
        bases = self._numerators([x - y for x, y in zip(self._a.base, self._b.base, strict=True)])
        middle = ones - others + bases
        low = middle + np.array([[sum(x.low for x in own) - 1] for own in proved], object)
        high = middle + np.array([[sum(x.high for x in own)] for own in proved], object)
        return np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)

    @cached_property
    def _unproved(self) -> list["_Sums"]:
        pairs = [[pair for pair, x in own if x.mismatched] for own in self._pairing.pairs]
        return [_Sums([[getattr(x, side) for x in own] for own in pairs]) for side in "ab"]

    def _judged(self, least: Any, most: Any) -> tuple[Any, Any]:
        """For each row, whether `RowJudge.gap_matters` is surely false, and whether surely true."""
        judge, tolerance = self._judge, self._judge.tolerance or Fraction(0)
        sizes = ([x.size for x in model.output_ranges] for model in (self._a, self._b))
        limits = self._numerators([max(tolerance, x) for x in judge.storing_gaps(*sizes)])
        tolerated = math.floor(tolerance * self._pairing.denominator)
        return (most <= tolerated).all(axis=0), (least > limits).any(axis=0)

    def _runs_are_close(self, answers: Sequence[tuple[LibraryAnswer, LibraryAnswer]]) -> Any:
        """For each row, whether `RowChecker.is_rounding_too_large` is surely false."""
        one, other = (np.array([x[side].values for x in answers])[:, ::-1] for side in (0, 1))
        width, ranges = min(one.shape[1], other.shape[1]), self._a.output_ranges
        # Each link's allowance is least at one end of the range, or at 0.
        points = [x.low for x in ranges], [x.high for x in ranges], [Fraction(0)] * len(ranges)
        limits = [x for raw in points for x in self._checker.rounding_limits(raw)]
        limit = nearest_double(min(limits) / 2) if limits else math.inf
        with np.errstate(all="ignore"):
            gaps = abs(one[:, :width] - other[:, :width])
        return ((gaps < limit) | (gaps == 0)).all(axis=1)

    @cached_property
    def _margin(self) -> int:
        """A class that leads in a by more than this and twice the gap is both models' choice."""
        a, b = self._a, self._b
        margin = max(2 * x.rounding + x.tie_width for x in (a, b)) + abs(a.cutoff - b.cutoff)
        return math.ceil(margin * self._pairing.denominator) + 1

    def _runs_lead_by(
        self, needed: Any, answers: Sequence[tuple[LibraryAnswer, LibraryAnswer]]
    ) -> Any:
        """For each row, whether the values that a's library gave show a lead of more than this."""
        a, scores = self._a, np.array([one.values for one, _ in answers])
        crosses_at_cutoff = a.link.name in ("logistic", "softmax") and not a.cutoff
        if not (scores.size and (crosses_at_cutoff or a.link == Link())):
            return np.zeros(len(needed), bool)
        lost = a.link.slope * (a.rounding + a.tie_width) + (16 + len(a.base)) * ROUNDOFF[a.sums]
        # Rows on which the trees differ need a far greater lead, and are left to the exact sums.
        least = min(needed)
        enough = nearest_double(lost + a.link.slope * least / self._pairing.denominator)
        return (needed == least) & (leads(a, scores) > 4 * enough)

    def _leads(self, rows: Matrix) -> Any:
        """For each row, by how much a's best class leads, as a numerator."""
        scores = self._whole(rows) + self._numerators(self._a.base)
        if len(scores) == 1:
            return abs(scores[0] - self._numerators([self._a.cutoff])[0, 0])
        scores.sort(axis=0)
        return scores[-1] - scores[-2]

    @cached_property
    def _whole(self) -> "_Sums":
        return _Sums([[pair.a for pair, _ in own] for own in self._pairing.pairs])


class _Sums:
    """Gives, for each output and row, the sum of some of that output's summands."""

    def __init__(self, summands: Sequence[Sequence[Summand]]) -> None:
        trees = {x.number: x.routings() for own in summands for x in own if x.tree}
        lines = {number: line for line, number in enumerate(trees)}
        self._router = Router(list(trees.values())) if trees else None
        terms = ([(lines[x.number], x.values) for x in own if x.tree] for own in summands)
        self._adders = [Adder(own, absolute=False) for own in terms]

    def __call__(self, rows: Matrix) -> Any:
        if not self._router:
            return np.zeros((len(self._adders), len(rows)), object)
        blocks = ([add(leaves) for add in self._adders] for leaves in self._router.leaves(rows))
        return np.concatenate(list(blocks), axis=1)
