"""The paper's split criteria, each as one object: its definition, and its part in the scans."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar

from partition_ref.exact.numbers import Point
from partition_ref.gordon_olshen.scores import definitions
from partition_ref.gordon_olshen.scores.amounts import Amount, Quotient
from partition_ref.gordon_olshen.scores.costs import Costs
from partition_ref.gordon_olshen.scores.definitions import BestCuts, Gap, Sums
from partition_ref.gordon_olshen.scores.lanes import Lanes
from partition_ref.gordon_olshen.scores.node_scans import NodeScan, distance_scan
from partition_ref.gordon_olshen.scores.scan import DistanceScan, IndicatorScan, Scan


class Criterion(ABC):
    """A way to score the cuts of a node. Those of CART are in `models.criteria.cart`."""

    name: ClassVar[str]
    has_classes: ClassVar[bool] = True

    @abstractmethod
    def scan(self, lanes: Lanes) -> NodeScan:
        """The fast path, for rows that are not pure."""

    def score_for(self, gain: Amount) -> Amount:
        """The score of a cut that is this much better than no cut."""
        return gain

    def with_costs(self, costs: Costs) -> Criterion:
        return self


class TwoClassCriterion(ABC):
    """One of the paper's criteria, which take F and G alone."""

    seeks: ClassVar[str]
    """What the best cut has, in words."""
    less_is_better: ClassVar[bool] = False

    @abstractmethod
    def score(self, left: Sums, whole: Sums) -> Fraction:
        """The definition, from the sums over the left side and over the whole node."""

    @abstractmethod
    def scan_of(self, f: int, g: int) -> Scan:
        """The rules' fast path, at a node whose classes have these weights."""

    def best_cuts(
        self, points: Sequence[Point], terms: Sequence[Sums]
    ) -> BestCuts[Fraction, Gap] | None:
        """By the definition, where each point adds its `terms` to the sums."""
        return definitions.best_cuts(points, terms, self.score, self.less_is_better)

    def with_costs(self, costs: Costs) -> TwoClassCriterion:
        return self


class DistanceCriterion(TwoClassCriterion, Criterion):
    """One of the two by which an imported tree may have been grown, too."""

    @abstractmethod
    def scan_of(self, f: int, g: int) -> DistanceScan: ...

    def scan(self, lanes: Lanes) -> NodeScan:
        (totals,) = lanes.part.sums
        return distance_scan(lanes, self.scan_of(totals[0], totals[1]))

    def with_costs(self, costs: Costs) -> DistanceCriterion:
        return self


class KolmogorovSmirnov(DistanceCriterion):
    name = "ks"
    seeks = "the greatest Kolmogorov–Smirnov distance (1.03b)"
    score = staticmethod(definitions.ks_distance)

    def scan_of(self, f: int, g: int) -> DistanceScan:
        return DistanceScan(f, g, Fraction(1), Fraction(1))


@dataclass(frozen=True)
class Stoller(DistanceCriterion):
    name = "stoller"
    seeks = "the least risk (5.02)"
    less_is_better = True

    costs: Costs = field(default_factory=Costs.of)

    def score(self, left: Sums, whole: Sums) -> Fraction:
        return definitions.stoller_risk(self.costs, left, whole)

    def scan_of(self, f: int, g: int) -> DistanceScan:
        return DistanceScan(f, g, self.costs.f, self.costs.g)

    def score_for(self, gain: Amount) -> Amount:
        assert isinstance(gain, Quotient)
        return Quotient.of(min(self.costs.f, self.costs.g) - gain.number)

    def with_costs(self, costs: Costs) -> Stoller:
        return Stoller(costs)


class AID(TwoClassCriterion):
    seeks = "the greatest fall in the sum of squares (1.06)"
    score = staticmethod(definitions.aid_gain)

    def scan_of(self, f: int, g: int) -> Scan:
        return IndicatorScan(f, g)


RULE_CRITERIA: dict[str, TwoClassCriterion] = {c.name: c for c in (Stoller(), KolmogorovSmirnov())}
"""What a rule's `criterion` may name."""
