"""Clears with NumPy, all at once, the nodes that are plainly right.

A node that is in any doubt is visited and judged, just as without NumPy.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import cast

import numpy as np

from partition_ref.gordon_olshen.scores.arrays import Array
from partition_ref.models.audit.judge import Judge
from partition_ref.models.audit.monotonic import PredictionRange
from partition_ref.models.audit.node_totals import NodeTotals
from partition_ref.models.audit.plain_numbers import PlainNumbers
from partition_ref.models.audit.rounding import NO_ERROR
from partition_ref.models.audit.routing import LibraryRouting
from partition_ref.models.audit.stored import StoredNumbers
from partition_ref.models.audit.survey import Survey
from partition_ref.models.audit.verdicts import NodeVerdict
from partition_ref.models.audit.walk import Visit
from partition_ref.models.criteria.amounts import Quotient
from partition_ref.models.criteria.responses import Part
from partition_ref.models.imported import Leaf
from partition_ref.models.packed import records

_UNBOUNDED = PredictionRange()


class PlainNodes:
    """Divides a tree's nodes into those that are cleared and the `doubtful` ones.

    The judge must be one that `is_plain`, and some row must reach every node.
    """

    def __init__(
        self,
        judge: Judge,
        survey: Survey,
        totals: NodeTotals,
        numbers: StoredNumbers | None,
        routing: LibraryRouting | None,
    ) -> None:
        self._judge, self._walk, walk = judge, judge.walk, judge.walk
        self._survey, self._totals = survey, totals
        self._trace_paths()
        outputs = walk.sample.responses.outputs
        is_pure = np.all([totals.of(y, "minimum") == totals.of(y, "maximum") for y in outputs], 0)

        # A fork needs the judge if `StoppingLimits.stopping_node` would forbid its split.
        limits = judge.limits
        may_split = (self._depths < limits.max_depth) & (survey.sizes >= limits.split_rows)
        forks = np.flatnonzero(survey.own_cuts.astype(bool) & may_split & ~is_pure)
        leaves = np.flatnonzero((survey.left == 0) & is_pure)
        self.verdicts = np.full(len(is_pure), None)
        """Each node's verdict, or None if it needs the judge. Its numbers may still be in doubt."""
        self.verdicts[forks] = np.fromiter(self._of_settled_forks(forks), object)
        self.verdicts[leaves] = np.fromiter(self._of_pure_leaves(leaves.tolist()), object)

        is_clear = self.verdicts.astype(bool)
        is_clear[0] = False  # So there is always a visit, after which progress is reported.
        if routing:
            reached = survey.leaves.repeat(survey.sizes[survey.leaves])
            is_clear[reached[reached != np.array(routing.leaves)[survey.order]]] = False
        if numbers:
            plain_numbers = PlainNumbers(walk, totals, numbers, self._parents, is_pure)
            is_clear = plain_numbers.cleared(is_clear & ~survey.has_nan_threshold)
        self.doubtful: list[int] = np.flatnonzero(~is_clear).tolist()

    def visits(self) -> Iterator[Visit]:
        """A visit to each `doubtful` node. Only one that needs the judge is given its children."""
        for visit in map(self._visit, self.doubtful):
            if not self.verdicts[node := visit.index] and self._survey.left[node]:
                sides = self._survey.left.item(node), self._survey.right.item(node)
                visit.children = tuple(map(self._visit, sides))
            yield visit

    def _of_settled_forks(self, forks: Array) -> Iterator[NodeVerdict]:
        survey, totals, criterion = self._survey, self._totals, self._judge.criterion
        families = forks, survey.left[forks], survey.right[forks]
        if criterion.has_classes:
            scores = totals.mapped(lambda *x: criterion.score_for(criterion.gain(*x)), *families)
        else:
            scores = list(records(Quotient, *criterion.gain(*map(totals.stacked, families))))
        nodes, rows = forks.tolist(), survey.sizes[forks].tolist()
        cuts, best = survey.own_cuts[forks], survey.best_cuts[forks]
        if self._walk.tree.splitter.is_random:
            return records(NodeVerdict, nodes, repeat("allowed"), rows, scores, repeat(None), cuts)
        kinds = map(self._judge.kind_of_best, best)
        return records(NodeVerdict, nodes, kinds, rows, scores, scores, cuts, best)

    def _of_pure_leaves(self, leaves: list[int]) -> Iterator[NodeVerdict | None]:
        if self._walk.sample.classes:
            return map(self._unanimous_vote, leaves)
        return records(NodeVerdict, leaves, repeat("leaf"), self._survey.sizes[leaves].tolist())

    def _unanimous_vote(self, leaf: int) -> NodeVerdict | None:
        sample, says = self._walk.sample, cast(Leaf, self._walk.tree.entries[leaf]).says
        (own,), rows = self._totals.sums[0][leaf], self._totals.sizes[leaf]
        if says is None:
            return NodeVerdict(leaf, "leaf", rows)
        if sample.class_numbers[0][says] != own:
            return None
        return NodeVerdict(leaf, "leaf", rows, says=says, winners=(sample.classes[0][own],))

    def _trace_paths(self) -> None:
        """Find what `Walk` would hand down to each node. The root counts as its own parent."""
        survey, totals = self._survey, self._totals
        self._parents, self._depths, self._last_large = np.zeros((3, len(totals.sizes)), np.intp)
        self._large: dict[int, tuple[Part, ...]] = {0: (self._walk.whole,)}
        is_large = totals.weights >= self._walk.large_weight
        for depth, forks in enumerate(survey.forks_by_level, 1):
            for side in survey.left[forks], survey.right[forks]:
                self._parents[side], self._depths[side] = forks, depth
                self._last_large[side] = np.where(is_large[side], side, self._last_large[forks])
                for node in side[is_large[side]].tolist():
                    self._large[node] = (*self._large[self._parents[node]], totals.part(node))

    def _visit(self, node: int) -> Visit:
        totals, parent, rounding = self._totals, self._parents.item(node), self._walk.rounding
        bounds = rounding.of_totals(*totals.for_bounds(parent)) if rounding else NO_ERROR
        above = bounds, totals.weights[parent]
        depth, large = self._depths.item(node), self._large[self._last_large.item(node)]
        return Visit(totals.part(node), depth, _UNBOUNDED, above, large, node, totals.extent(node))
