"""What the audit needs of a split criterion, and the two of the paper's that it can judge by."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from math import ceil

from partition_ref.gordon_olshen.scores.costs import Costs
from partition_ref.gordon_olshen.scores.criterion import KolmogorovSmirnov, Stoller
from partition_ref.gordon_olshen.scores.presorted import gather
from partition_ref.gordon_olshen.scores.scan import DistanceScan, Sweep
from partition_ref.models.criteria.amounts import Amount, Quotient
from partition_ref.models.criteria.lanes import Lanes
from partition_ref.models.criteria.node_scans import NO_SLACK, NodeScan
from partition_ref.models.criteria.responses import Part


class Criterion(ABC):
    """A way to score the cuts of a node. Those of CART are in `cart.py`."""

    name: str
    has_classes = True

    @abstractmethod
    def scan(self, lanes: Lanes) -> NodeScan:
        """The fast path, for a node that is not pure."""

    @abstractmethod
    def gain(self, node: Part, left: Part, right: Part) -> Amount:
        """How much better one cut is than no cut, as the scan would give it."""

    def is_scored(self, left: Part, right: Part) -> bool:
        """Whether the criterion itself allows a cut."""
        return True

    def score_for(self, gain: Amount) -> Amount:
        """The score of a cut that is this much better than no cut."""
        return gain

    def with_costs(self, costs: Costs) -> Criterion:
        return self


@dataclass
class DistanceCriterion(Criterion):
    """The Kolmogorov–Smirnov distance (1.03b) or Stoller's risk (5.02). F is class 0."""

    paper: KolmogorovSmirnov | Stoller

    def __post_init__(self) -> None:
        self.name = self.paper.name

    def scan(self, lanes: Lanes) -> NodeScan:
        (totals,) = lanes.part.sums
        return _DistanceNodeScan(lanes, self.paper.scan_of(totals[0], totals[1]))

    def gain(self, node: Part, left: Part, right: Part) -> Quotient:
        (totals,), (shares,) = node.sums, left.sums
        scan = self.paper.scan_of(totals[0], totals[1])
        ((merit, _),) = scan.merits(Sweep([shares.get(0, 0)], [left.weight], [0]), [0])
        return Quotient.of((merit - abs(scan.c)) * scan.unit)

    def score_for(self, gain: Amount) -> Amount:
        if not isinstance(self.paper, Stoller):
            return gain
        assert isinstance(gain, Quotient)
        return Quotient.of(min(self.paper.costs.f, self.paper.costs.g) - gain.number)

    def with_costs(self, costs: Costs) -> Criterion:
        return DistanceCriterion(Stoller(costs)) if isinstance(self.paper, Stoller) else self


class _DistanceNodeScan(NodeScan):
    """The rules' own scan, on the audit's lanes."""

    def __init__(self, lanes: Lanes, scan: DistanceScan) -> None:
        self.lanes, self._scan, self._sweeps = lanes, scan, []
        weights, (classes,) = lanes.part.responses.weights, lanes.part.responses.outputs
        of_f = {row: 0 if classes[row] else weights[row] for row in lanes.part.rows}
        for lane in map(lanes.lane, range(len(lanes.axes))):
            totals = (list(accumulate(gather(terms, lane))) for terms in (of_f, weights))
            self._sweeps.append(Sweep(next(totals), next(totals), range(lanes.size)))

    def gain(self, position: int) -> Quotient:
        return Quotient.of((self.promise(position) - abs(self._scan.c)) * self._scan.unit)

    def promise(self, position: int) -> int:
        lane, cut = divmod(position, self.lanes.size)
        return self._scan.merits(self._sweeps[lane], [cut])[0][0]

    def rivals(self, position: int, slack: Fraction = NO_SLACK) -> list[int]:
        bar, found = self.promise(position) - ceil(slack / self._scan.unit), list[int]()
        for lane, sweep in enumerate(self._sweeps):
            cuts = self._scan.hopeful(sweep, (bar, 1))
            merits = zip(cuts, self._scan.merits(sweep, cuts), strict=True)
            found += (lane * self.lanes.size + cut for cut, (merit, _) in merits if merit >= bar)
        return found
