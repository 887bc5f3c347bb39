"""Operations on a training sample: the best splits, and each rule's tree."""

from collections.abc import Sequence
from typing import Any

from partition_ref.boxes.box import Box
from partition_ref.criteria import best_split as criteria
from partition_ref.criteria.costs import EVEN_PRIOR, UNIT_LOSSES, VOTES, Costs, Vote
from partition_ref.criteria.scores import BestCuts
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Point, point
from partition_ref.files.json_text import member
from partition_ref.oracle.operations.answer import Answer, Copied, Input
from partition_ref.rules.catalogue import named_rule
from partition_ref.rules.growth import fit
from partition_ref.rules.plain_cell import PlainCell
from partition_ref.rules.replay import allowed_choices
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Site
from partition_ref.samples.columns import read_columns
from partition_ref.samples.labels import Classes, read_labels
from partition_ref.trees.split import Split


def costs_from(given: Input) -> Costs:
    return Costs.of(given.get("prior_f", EVEN_PRIOR), given.get("losses", UNIT_LOSSES))


def best_split(criterion: str, given: Input) -> Answer:
    """Any of the best cuts is right, and the one on the lowest axis and threshold is canonical."""
    options: dict[str, Any] = {"sample_weight": given.get("weights")}
    if criterion == "stoller":
        options |= _cost_options(given)
    y = given["responses"] if criterion == "squared_error" else _labels(given, criterion != "gini")
    best: BestCuts | None = getattr(criteria, criterion)(
        member(given, "points", list), y, **options
    )
    if best is None:
        return Answer([None])
    return Answer(
        [
            {"score": best.score, "axis": i, "last_left": Copied(x), "first_right": Copied(next_x)}
            for i, x, next_x in best.cuts
        ]
    )


def tree(rule_name: str, given: Input) -> Answer:
    rule, root = problem_from(rule_name, given)
    grown = fit(given["points"], _labels(given), rule, **_cost_options(given))
    nodes, choices = [], []
    sites = {0: root}
    for node in grown.nodes:
        site = sites.pop(node.index)
        allowed = list(allowed_choices(rule, site))
        choices.append([_split_output(x) for x in dict.fromkeys(c.split for c in allowed)])
        nodes.append(_split_output(node.step.split) if node.step else {"says": node.says})
        if allowed:
            sites.update(zip(node.children, site.daughters(allowed[0]), strict=True))
    predictions = [grown.leaf_at(x).says for x in queries_from(given, root.box)]
    return Answer([{"nodes": nodes, "predictions": predictions}], choices=choices)


def problem_from(rule_name: str, given: Input) -> tuple[Rule, Site]:
    """The rule, and the root from which it grows."""
    rule = named_rule(rule_name, member(given, "parameters", dict, {}))
    points = read_columns(member(given, "points", list)).points()
    labels = read_labels(_labels(given), len(points))
    cell = PlainCell.root(points, Classes.among(labels, None).flags(labels), costs_from(given))
    return rule, Site.root(rule.parameters(len(points), len(points[0])), cell, len(points[0]))


def queries_from(given: Input, space: Box) -> list[Point]:
    return [point(x, "a query", len(space.axes)) for x in member(given, "queries", list, [])]


def _labels(given: Input, f_or_g: bool = True) -> Sequence[Vote]:
    labels = member(given, "labels", list)
    if f_or_g and (others := [label for label in labels if label not in VOTES]):
        raise InputError(f'a label is {shown(others[0])}, not "F" or "G"', "not-two-classes")
    return labels


def _cost_options(given: Input) -> dict[str, Any]:
    costs = costs_from(given)
    return {"prior_f": costs.prior_f, "losses": (costs.loss_f, costs.loss_g)}


def _split_output(split: Split) -> dict[str, Any]:
    planes = [{"axis": axis, "threshold": Copied(t)} for axis, t in split.planes]
    return {"relation": split.relation, "planes": planes}
