"""The paper's split criteria, each as one object: its definition, and its scan."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar

from partition_ref.exact.numbers import Point
from partition_ref.gordon_olshen.scores import definitions
from partition_ref.gordon_olshen.scores.costs import Costs
from partition_ref.gordon_olshen.scores.definitions import BestCuts, Gap, Sums
from partition_ref.gordon_olshen.scores.scan import DistanceScan, IndicatorScan, Scan


class TwoClassCriterion(ABC):
    """One of the paper's criteria, which take F and G alone."""

    name: ClassVar[str]
    seeks: ClassVar[str]
    """What the best cut has, in words."""
    less_is_better: ClassVar[bool] = False

    @abstractmethod
    def score(self, left: Sums, whole: Sums) -> Fraction:
        """The definition, from the sums over the left side and over the whole node."""

    @abstractmethod
    def scan_of(self, f: int, g: int) -> Scan:
        """The fast path, at a node whose classes have these weights."""

    def best_cuts(
        self, points: Sequence[Point], terms: Sequence[Sums]
    ) -> BestCuts[Fraction, Gap] | None:
        """By the definition, where each point adds its `terms` to the sums."""
        return definitions.best_cuts(points, terms, self.score, self.less_is_better)

    def with_costs(self, costs: Costs) -> TwoClassCriterion:
        return self


class KolmogorovSmirnov(TwoClassCriterion):
    name = "ks"
    seeks = "the greatest Kolmogorov–Smirnov distance (1.03b)"
    score = staticmethod(definitions.ks_distance)

    def scan_of(self, f: int, g: int) -> DistanceScan:
        return DistanceScan(f, g, Fraction(1), Fraction(1))


@dataclass(frozen=True)
class Stoller(TwoClassCriterion):
    name = "stoller"
    seeks = "the least risk (5.02)"
    less_is_better = True

    costs: Costs = field(default_factory=Costs.of)

    def score(self, left: Sums, whole: Sums) -> Fraction:
        return definitions.stoller_risk(self.costs, left, whole)

    def scan_of(self, f: int, g: int) -> DistanceScan:
        return DistanceScan(f, g, self.costs.f, self.costs.g)

    def with_costs(self, costs: Costs) -> Stoller:
        return Stoller(costs)


class AID(TwoClassCriterion):
    name = "aid"
    seeks = "the greatest fall in the sum of squares (1.06)"
    score = staticmethod(definitions.aid_gain)

    def scan_of(self, f: int, g: int) -> Scan:
        return IndicatorScan(f, g)


RULE_CRITERIA: dict[str, TwoClassCriterion] = {c.name: c for c in (Stoller(), KolmogorovSmirnov())}
"""What a rule's `criterion` may name."""
