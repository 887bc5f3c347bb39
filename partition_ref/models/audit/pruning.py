"""`ccp_alpha`: whether a tree is what cost-complexity pruning leaves of some greedy tree.

Weakest-link pruning at α gives a subtree that minimizes the impurity plus α for each leaf
(Breiman, Friedman, Olshen and Stone, 1984, Theorem 10.10). So a branch stays if its splits gain
more than α each, and is pruned if less. See proofs_notes/18-rounding-in-trees.md.
"""

from collections.abc import Generator, Hashable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from partition_ref.errors import WorkLimitError
from partition_ref.limits import MAX_REGROWN_NODES
from partition_ref.models.audit.judge import Judge
from partition_ref.models.audit.verdicts import SOUND, Verdicts
from partition_ref.models.audit.walk import Visit
from partition_ref.models.criteria.amounts import Score
from partition_ref.models.criteria.cart import ImpurityCriterion
from partition_ref.models.fork import Fork


class Branch(NamedTuple):
    """The splits kept at and below a node: their number, and their sum of weight times gain."""

    splits: int = 0
    decrease: Score = Fraction(0)

    @staticmethod
    def joining(decrease: Score, left: "Branch", right: "Branch") -> "Branch":
        return Branch(1 + left.splits + right.splits, decrease + left.decrease + right.decrease)

    def alpha(self, whole: int) -> Score:
        """The mean gain per split on the scale of `ccp_alpha`, in a tree of this weight."""
        return self.decrease / (self.splits * whole)

    def profit(self, cost: Fraction) -> Score:
        return self.decrease - cost * self.splits


def pruned(
    judge: Judge,
    verdicts: Verdicts,
    decreases: Mapping[int, Score],
    leaves: Mapping[int, Visit],
    slack: Fraction,
) -> Verdicts:
    """Revise the nodes' verdicts, given in depth-first order, for a pruned tree.

    Below each of `leaves`, the pruned branch can be grown again and judged. `slack` bounds the
    error in each split's weight times its gain.
    """
    tree, whole = judge.walk.tree, judge.walk.whole.weight
    least_cost, most_cost = judge.limits.leaf_cost.widened(0, slack)
    verdicts, kept = dict(verdicts), dict[int, Branch]()
    for node, verdict in reversed(list(verdicts.items())):
        kept[node] = branch = Branch()
        if isinstance(fork := tree.entries[node], Fork):
            branch = Branch.joining(decreases[node], kept[fork.left], kept[fork.right])
            if branch.profit(least_cost) >= 0:
                kept[node] = branch
            elif verdict.kind in SOUND and verdict.rows:
                verdicts[node] = verdict._replace(kind="should-prune", alpha=branch.alpha(whole))
        elif verdict.kind == "should-split":
            verdicts[node] = verdict.as_leaf()
            if (
                node in leaves
                and (branch := _Regrowth(judge, most_cost).below(leaves[node])).splits
            ):
                verdicts[node] = verdict._replace(kind="over-pruned", alpha=branch.alpha(whole))
    return verdicts


class _Regrowth:
    """Finds the least profitable branch that growth and pruning can leave, over all ties."""

    def __init__(self, judge: Judge, cost: Fraction) -> None:
        self._judge, self._cost = judge, cost
        self._known: dict[Hashable, Branch] = {}

    def below(self, leaf: Visit) -> Branch:
        # Each generator asks for its children's branches, so nothing recurses on the depth.
        stack = [self._branch(leaf)]
        answer: Any = None
        while stack:
            try:
                stack.append(self._branch(stack[-1].send(answer)))
                answer = None
            except StopIteration as done:
                stack.pop()
                answer = done.value
            if len(self._known) > MAX_REGROWN_NODES:
                raise WorkLimitError(
                    f"over {MAX_REGROWN_NODES:,} nodes may have been pruned at node {leaf.index}"
                )
        assert isinstance(answer, Branch)
        return answer

    def _branch(self, visit: Visit) -> Generator[Visit, Branch, Branch]:
        key = frozenset(visit.part.rows), visit.depth, visit.bounds
        if key not in self._known:
            self._known[key] = yield from self._least_profitable(visit)
        return self._known[key]

    def _least_profitable(self, visit: Visit) -> Generator[Visit, Branch, Branch]:
        judge, walk, part = self._judge, self._judge.walk, visit.part
        assert isinstance(judge.criterion, ImpurityCriterion)
        # No branch gains more than the whole impurity.
        if judge.criterion.impurity(part).number * part.weight <= self._cost:
            return Branch()
        if not (scan := judge.search(visit)):
            return Branch()
        lanes, branches = scan.lanes, []
        for cut in judge.choices(visit, scan):
            if not judge.is_owed(visit, gain := scan.gain(cut)):
                return Branch()
            left, right = walk.children(visit, lanes.axes[cut // lanes.size], *lanes.divided(cut))
            branches.append(Branch.joining(gain.number * part.weight, (yield left), (yield right)))
            if branches[-1].profit(self._cost) <= 0:
                return Branch()
        return min(branches, key=lambda branch: branch.profit(self._cost), default=Branch())
