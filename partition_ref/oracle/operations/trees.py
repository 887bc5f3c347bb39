"""Operations that grow each rule's tree, and the judge of a tree that is not the canonical one."""

from fractions import Fraction
from functools import partial
from typing import Any

from partition_ref.data.columns import read_columns
from partition_ref.data.json_text import member
from partition_ref.data.labels import Classes, read_labels
from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import Point, point, point_text
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.files.tree_json import split_from
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.catalogue import RULES, named_rule
from partition_ref.gordon_olshen.rules.growing import GrowingNode
from partition_ref.gordon_olshen.rules.growth import fit, ranked_data
from partition_ref.gordon_olshen.rules.replay import allowed_choices, allows_leaf
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.scores.costs import VOTES, Vote, Weighing
from partition_ref.gordon_olshen.trees.split import Plane, Split
from partition_ref.oracle.arguments import input_json
from partition_ref.oracle.floats import Floats
from partition_ref.oracle.operation import Answer, Batch, Copied, Draft, Input, Operation
from partition_ref.oracle.operations import splits

BY_RANK = ("3", "1.05", "1.07")
_KEYS = {"points": "rows", "labels": "labels", "parameters?": "parameters"}
_KEYS |= {**splits.COST_KEYS, "queries?": "rows"}
# A node can have a choice for each of its coordinates, and for each pair of axes.
_MOST_POINTS_WITH_CHOICES, _MOST_AXES_WITH_CHOICES = 200, 16
_CLAUSES = {"1": "4.03", "2": "4.04", "3": "4.07", "4": "4.08"}


def canonical_tree(rule_name: str, given: Input) -> dict[str, Any]:
    rule = named_rule(rule_name, member(given, "parameters", dict, {}))
    points, labels = member(given, "points", list), splits.labels_from(given)
    grown = fit(points, labels, rule, **splits.cost_options(given))
    nodes = [_split_output(x.step.split) if x.step else {"says": x.says} for x in grown.nodes]
    predictions = [grown.leaf_at(x).says for x in _queries(given, grown.root.box)]
    return {"nodes": nodes, "predictions": predictions}


def _tree(rule_name: str, given: Input) -> Answer:
    tree = canonical_tree(rule_name, given)
    points = given["points"]
    if len(points) > _MOST_POINTS_WITH_CHOICES or len(points[0]) > _MOST_AXES_WITH_CHOICES:
        return Answer([tree])
    rule, root = _rule_and_root(rule_name, given)
    choices, waiting = [], [root]
    while waiting:
        allowed = list(allowed_choices(rule, growing := waiting.pop()))
        choices.append([_split_output(x) for x in dict.fromkeys(c.split for c in allowed)])
        waiting += reversed(growing.daughters(allowed[0])) if allowed else []
    return Answer([tree], choices=choices)


def _rule_and_root(rule_name: str, given: Input) -> tuple[Rule, GrowingNode]:
    """The rule, and the root from which it grows."""
    rule = named_rule(rule_name, member(given, "parameters", dict, {}))
    sample = read_columns(member(given, "points", list))
    labels = read_labels(splits.labels_from(given), len(sample))
    is_f = Classes.among(labels, None).flags(labels)
    weighing = Weighing(splits.costs_from(given), Counts(is_f.count(1), is_f.count(0)))
    axes = sample.columns
    parameters = rule.parameters(len(sample), len(axes))
    return rule, GrowingNode.root(parameters, ranked_data(axes, is_f, weighing).root(), len(axes))


def default_parameters(op: Operation, given: Input) -> dict[str, int | str]:
    """The k, p, m and v that a tree's input leaves to its rule, as an input would give them."""
    if op.output != "tree":
        return {}
    chosen = member(given, "parameters", dict, {})
    rule, points = named_rule(op.name.removeprefix("tree_"), chosen), given["points"]
    values = rule.parameters(len(points), len(points[0]))._asdict()
    return {x: input_json(values[x]) for x in values if x in rule.settings and x not in chosen}


def _queries(given: Input, space: Box) -> list[Point]:
    return [point(x, "a query", len(space.axes)) for x in member(given, "queries", list, [])]


def _split_output(split: Split) -> dict[str, Any]:
    planes = [{"axis": axis, "threshold": Copied(t)} for axis, t in split.planes]
    return {"relation": split.relation, "planes": planes}


def tree_fault(rule_name: str, given: Input, output: Any, floats: Floats | None) -> str | None:
    """The first thing in a port's tree that its rule does not allow, node by node."""
    rule, root = _rule_and_root(rule_name, given)
    try:
        leaves = _leaves(rule, root, member(output, "nodes", list), floats)
        queries, predictions = _queries(given, root.box), member(output, "predictions", list)
    except InputError as error:
        return str(error)
    if len(predictions) != len(queries):
        return f"there are {len(predictions)} predictions for {len(queries)} queries"
    for x, said in zip(queries, predictions, strict=True):
        if [said] != [says for box, says in leaves if box.holds(x)]:
            return f"the prediction at {point_text(x)} is not the vote of its own leaf"
    return None


def _leaves(
    rule: Rule, root: GrowingNode, nodes: list[Any], floats: Floats | None
) -> list[tuple[Box, Vote]]:
    # A rule may allow one split for two reasons, which leave different axes due for a cut. So each
    # node has a list of possible states.
    waiting, leaves = [[root]], []
    for index, node in enumerate(nodes):
        if not waiting:
            raise InputError(f"the tree is complete before node {index}")
        states = waiting.pop()
        if member(node, "planes", list, None) is None:
            sample = states[0].sample
            if not all(allows_leaf(rule, growing) for growing in states):
                raise InputError(f"node {index} is a leaf, but {rule.title} cuts it")
            if node.get("says") != (vote := sample.weighing.vote(sample.counts)):
                raise InputError(f"node {index} must say {vote} (5.01)")
            leaves.append((states[0].box, vote))
            continue
        split = split_from(node, len(root.box.axes))
        if floats:
            planes = [Plane(axis, floats.nearest(t)) for axis, t in split.planes]
            split = Split.of(split.relation, planes)
        allowed = (
            (growing, choice) for growing in states for choice in allowed_choices(rule, growing)
        )
        families = [
            growing.daughters(choice) for growing, choice in allowed if choice.split == split
        ]
        if not families:
            raise InputError(f"{rule.title} does not allow the split at node {index}")
        distinct = {family[0].waiting: family for family in families}.values()
        waiting += reversed([list(sisters) for sisters in zip(*distinct, strict=True)])
    if waiting:
        raise InputError("the list of nodes ends before the tree does")
    return leaves


def _draft(rule_name: str, draws: Draws) -> Draft:
    dimension, size = draws.choice([1, 2, 2, 3]), draws.between(3, 16)
    is_tied = not draws.below(12) if rule_name in BY_RANK else bool(draws.below(8))
    points = splits.draw_points(draws, size, dimension, is_tied, is_close=False)
    labels = draws.shuffled([*VOTES, *(draws.choice(VOTES) for _ in points[2:])])
    uses_defaults = not draws.below(10)
    parameters = {} if uses_defaults else _parameters(rule_name, draws)
    costs = splits.draw_costs(draws)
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


OPERATIONS = [
    Operation(
        f"tree_{name}", _CLAUSES.get(name, name), rule.title, _KEYS, "tree",
        partial(_tree, name), [Batch(partial(_draft, name), size)], partial(tree_fault, name),
    )
    for name, rule in RULES.items()
    for size in [100 if name in ("1", "2", "4") else 40]
]  # fmt: skip
