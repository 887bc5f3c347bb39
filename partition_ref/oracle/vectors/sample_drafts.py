"""Inputs for the best splits and the trees."""

from fractions import Fraction
from typing import Any

from partition_ref.criteria.costs import VOTES
from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.oracle.operations.operation import Draft
from partition_ref.oracle.operations.samples import best_split
from partition_ref.rules.catalogue import RULES, named_rule
from partition_ref.rules.growth import fit

_BY_RANK = ("3", "1.05", "1.07")
# An origin and a step. The last three merge neighbouring values in single precision.
_PLAIN_SCALES: list[tuple[int, Fraction | int]] = [
    (0, 1),
    (-1, Fraction(1, 2)),
    (0, 1),
    (-2, 1),
    (0, Fraction(1, 10)),
]
_CLOSE_SCALES: list[tuple[int, Fraction | int]] = [
    (1_700_000_000, 20),
    (1, Fraction(1, 2**40)),
    (0, Fraction(1, 2**30)),
]


def draw_costs(draws: Draws) -> dict[str, Any]:
    if draws.below(2):
        return {}
    losses = draws.choice([(1, 1), (2, 1), (1, 3), (5, 1)])
    return {
        "prior_f": Fraction(draws.choice([1, 2, 6, 7]), 8),
        "losses": list(map(Fraction, losses)),
    }


def split(criterion: str, draws: Draws) -> Draft:
    is_close, is_tied = not draws.below(6), bool(draws.below(3))
    points = _points(draws, draws.between(2, 10), draws.between(1, 3), is_tied, is_close)
    given: dict[str, Any] = {"points": points}
    if criterion == "squared_error":
        origin = draws.choice([0, 0, 2**30])
        given["responses"] = [origin + Fraction(draws.below(4), 2) for _ in points]
    else:
        names = "abc" if criterion == "gini" else "FG"
        given["labels"] = [draws.choice(names) for _ in points]
    if not draws.below(3):
        given["weights"] = [Fraction(draws.between(i == 0, 4), 4) for i in range(len(points))]
    costs = draw_costs(draws) if criterion == "stoller" else {}
    best = best_split(criterion, given | costs).outputs
    flags = {
        "tie": len(best) > 1,
        "atom": is_tied,
        "close-values": is_close,
        "weights": "weights" in given,
        "unequal-costs": costs,
    }
    return Draft(given | costs, flags, (best == [None], 0 in given.get("weights", [])))


def tree(rule_name: str, draws: Draws) -> Draft:
    dimension, size = draws.choice([1, 2, 2, 3]), draws.between(3, 16)
    is_tied = not draws.below(12) if rule_name in _BY_RANK else bool(draws.below(8))
    points = _points(draws, size, dimension, is_tied, is_close=False)
    labels = draws.shuffled([*VOTES, *(draws.choice(VOTES) for _ in points[2:])])
    uses_defaults = not draws.below(10)
    parameters = {} if uses_defaults else _parameters(rule_name, draws)
    costs = draw_costs(draws)
    # The training points lie on the faces; the others are in gaps and at corners.
    columns = [sorted(set(column)) for column in zip(*points, strict=True)]
    others = [[(draws.choice(c) + draws.choice(c)) / 2 for c in columns] for _ in range(5)]
    given = {"points": points, "labels": labels, "parameters": parameters, **costs}
    given["queries"] = draws.shuffled(points)[:5] + others
    flags = {"atom": is_tied, "defaults": uses_defaults, "unequal-costs": bool(costs)}
    try:
        grown = fit(points, labels, named_rule(rule_name, parameters), **costs)
    except InputError:
        return Draft(given, {"atom": is_tied}, "refused")
    steps = [node.step for node in grown.nodes if node.step]
    by_width = [
        {grown.width(grown.nodes[child], node.step.axis) for child in node.children}
        for node in grown.nodes
        if node.step and node.step.cases == {"3.04"} and node.step.reason != "best"
    ]
    flags |= {
        "on-face": bool(steps),
        "subside": any(leaf.box.subsides for leaf in grown.leaves),
        "empty-leaf": any(leaf.is_empty for leaf in grown.leaves),
        "tie": any(leaf.is_tied and not leaf.is_empty for leaf in grown.leaves),
        "global-width": bool(by_width),
        "equal-widths": any(len(widths) == 1 for widths in by_width),
    }
    return Draft(given, flags, tuple(sorted({step.shape for step in steps})))


def _points(
    draws: Draws, size: int, dimension: int, is_tied: bool, is_close: bool
) -> list[list[Fraction]]:
    origin, step = draws.choice(_CLOSE_SCALES if is_close else _PLAIN_SCALES)
    columns = []
    for _ in range(dimension):
        levels = draws.between(1, 5)
        ranks = (
            [draws.below(levels) for _ in range(size)] if is_tied else draws.shuffled(range(size))
        )
        columns.append([Fraction(origin + step * rank) for rank in ranks])
    return [list(row) for row in zip(*columns, strict=True)]


def _parameters(rule_name: str, draws: Draws) -> dict[str, Any]:
    known = RULES[rule_name]().settings
    chosen: dict[str, Any] = {"k": draws.choice([2, 2, 3, 4, 5])}
    if "m" in known:
        chosen["m"] = draws.choice([0, 1, 2, 6])
    if "v" in known:
        chosen["v"] = Fraction(1, draws.choice([4, 16, 64]))
    if "q2" in known:
        chosen["q2"] = not draws.below(2)
    if "criterion" in known and not draws.below(5):
        chosen["criterion"] = "ks"
    if rule_name in ("1", "2", "4", "1.05"):
        uses_subsides = named_rule(rule_name, chosen).uses_subsides
        chosen["p"] = Fraction(15 if uses_subsides else draws.choice([8, 8, 10, 12, 14]), 16)
    return chosen
