"""Each split criterion as one object: its definition, and its part in the fast scan."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from operator import mul
from typing import ClassVar

from partition_ref.criteria import scores
from partition_ref.criteria.costs import Costs
from partition_ref.criteria.scan import (
    DistanceScan,
    GiniScan,
    IndicatorScan,
    Order,
    Responses,
    RunningSums,
    Scan,
    VarianceScan,
)
from partition_ref.criteria.scores import BestCuts, Sums
from partition_ref.exact.numbers import Point


class Criterion(ABC):
    """A way to score the cuts of a node."""

    name: ClassVar[str]
    seeks: ClassVar[str]
    """What the best cut has, in words."""
    has_classes: ClassVar[bool] = True
    less_is_better: ClassVar[bool] = False

    @abstractmethod
    def score(self, left: Sums, whole: Sums) -> Fraction:
        """The definition, from the sums over the left side and over the whole node."""

    @abstractmethod
    def scan(self, responses: Responses, rows: Order) -> tuple[Scan, RunningSums]:
        """The fast path, for rows that are not pure."""

    def best_cuts(self, points: Sequence[Point], terms: Sequence[Sums]) -> BestCuts | None:
        """By the definition, where each point adds its `terms` to the sums."""
        return scores.best_cuts(points, terms, self.score, self.less_is_better)

    def score_for(self, gain: Fraction) -> Fraction:
        """The score of a cut that is this much better than no cut."""
        return gain

    def with_costs(self, costs: Costs) -> Criterion:
        return self

    def impurity(self, responses: Responses, rows: Order) -> Fraction:
        """How mixed some rows are. For classes it is Gini's impurity."""
        weights = responses.class_weights(rows).values()
        return 1 - Fraction(sum(weight * weight for weight in weights), sum(weights) ** 2)


class TwoClassCriterion(Criterion):
    """One of the paper's criteria, which take F and G alone."""

    @abstractmethod
    def scan_of(self, f: int, g: int) -> Scan:
        """The fast path, at a node whose classes have these weights."""

    def scan(self, responses: Responses, rows: Order) -> tuple[Scan, RunningSums]:
        totals = responses.class_weights(rows)
        return self.scan_of(totals[0], totals[1]), responses.class_sums(rows, 0)

    def with_costs(self, costs: Costs) -> TwoClassCriterion:
        return self


class KolmogorovSmirnov(TwoClassCriterion):
    name = "ks"
    seeks = "the greatest Kolmogorov–Smirnov distance (1.03b)"
    score = staticmethod(scores.ks_distance)

    def scan_of(self, f: int, g: int) -> Scan:
        return DistanceScan(f, g, Fraction(1), Fraction(1))


@dataclass(frozen=True)
class Stoller(TwoClassCriterion):
    name = "stoller"
    seeks = "the least risk (5.02)"
    less_is_better = True

    costs: Costs = field(default_factory=Costs.of)

    def score(self, left: Sums, whole: Sums) -> Fraction:
        return scores.stoller_risk(self.costs, left, whole)

    def scan_of(self, f: int, g: int) -> Scan:
        return DistanceScan(f, g, self.costs.f, self.costs.g)

    def score_for(self, gain: Fraction) -> Fraction:
        return min(self.costs.f, self.costs.g) - gain

    def with_costs(self, costs: Costs) -> Stoller:
        return Stoller(costs)


class AID(TwoClassCriterion):
    name = "aid"
    seeks = "the greatest fall in the sum of squares (1.06)"
    score = staticmethod(scores.aid_gain)

    def scan_of(self, f: int, g: int) -> Scan:
        return IndicatorScan(f, g, factor=f + g)


class Gini(Criterion):
    name = "gini"
    seeks = "the greatest fall in Gini impurity"
    score = staticmethod(scores.gini_gain)

    def scan(self, responses: Responses, rows: Order) -> tuple[Scan, RunningSums]:
        totals = responses.class_weights(rows)
        if len(totals) > 2:
            return GiniScan(sum(totals.values()), 1), partial(responses.gini_sums, totals)
        # With two classes the impurity is twice the variance of either one's indicator.
        (first, f), (_, g) = totals.items()
        return IndicatorScan(f, g, factor=2), responses.class_sums(rows, first)


class SquaredError(Criterion):
    name = "squared_error"
    seeks = "the greatest fall in variance"
    has_classes = False
    score = staticmethod(scores.variance_gain)

    def scan(self, responses: Responses, rows: Order) -> tuple[Scan, RunningSums]:
        weight, sums = responses.centred_sums(rows)
        return VarianceScan(weight, responses.squared_unit), sums

    def impurity(self, responses: Responses, rows: Order) -> Fraction:
        """The variance."""
        weights, values = ([x[row] for row in rows] for x in (responses.weights, responses.values))
        products, whole = list(map(mul, weights, values)), sum(weights)
        spread = whole * sum(map(mul, products, values)) - sum(products) ** 2
        return Fraction(spread, whole**2) * responses.squared_unit


RULE_CRITERIA: dict[str, TwoClassCriterion] = {c.name: c for c in (Stoller(), KolmogorovSmirnov())}
"""What a rule's `criterion` may name."""

CRITERIA: dict[str, Criterion] = {
    c.name: c for c in (Gini(), SquaredError(), KolmogorovSmirnov(), Stoller())
}
"""What an imported tree's may."""
