"""A tree as JSON. Its nodes are a flat list, depth first, so that no depth is too great."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, get_args

from partition_ref.data.categories import checked_categories
from partition_ref.data.columns import NUMBERS, nearest_double
from partition_ref.data.json_text import choice_member, member, number_json, number_member
from partition_ref.data.labels import Classes, Label
from partition_ref.errors import InputError, located
from partition_ref.exact.numbers import Infinity, extended, integer, point
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.catalogue import named_rule
from partition_ref.gordon_olshen.rules.features import ColumnReading, Features, FictitiousNeed
from partition_ref.gordon_olshen.rules.fictitious import Linear, checked_coordinates
from partition_ref.gordon_olshen.rules.growing import REASONS
from partition_ref.gordon_olshen.rules.node import GrownNode, NodeRecord, build_nodes
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.rules.rule3 import unsaved_schedule
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.scores.costs import Costs, Weighing
from partition_ref.gordon_olshen.trees.split import Plane, Split
from partition_ref.limits import MAX_COUNT


def tree_json(tree: Tree) -> dict[str, Any]:
    features, classes = tree.features, tree.classes
    linear = [f for f in features.fictitious if isinstance(f, Linear)]
    if len(linear) < len(features.fictitious):
        raise InputError("only Linear fictitious coordinates can be saved: a function cannot")
    names = features.names or [None] * len(features.readings)
    return {
        "rule": rule_json(tree.rule),
        "prior_f": number_json(tree.costs.prior_f),
        "losses": [number_json(tree.costs.loss_f), number_json(tree.costs.loss_g)],
        "classes": {
            "f": _label_json(classes.f),
            "g": _label_json(classes.g),
            "g_is_rest": classes.g_is_rest,
        },
        "columns": list(map(_column_json, names, features.readings)),
        "fictitious": [list(map(number_json, f.coefficients)) for f in linear],
        "merged": tree.is_merged,
        "nodes": [node_json(node, tree.marginals) for node in tree.nodes],
        "norms": list(map(number_json, tree.norms)),
    }


def tree_from(document: object) -> Tree:
    """Rebuild a tree from its splits and counts. The file's other entries must agree with it."""
    columns, nodes = member(document, "columns", list), member(document, "nodes", list)
    linear = map(Linear, member(document, "fictitious", list))
    fictitious = checked_coordinates(linear, len(columns))
    records, marginals = records_from(nodes, len(columns) + len(fictitious))
    sizes = records[0].counts
    rule = rule_from(member(document, "rule", dict))
    parameters = rule.parameters(sizes.total, len(records[0].box.axes))
    costs = Costs.of(number_member(document, "prior_f"), member(document, "losses", list))
    classes = member(document, "classes", dict)
    f, g = (_label_from(member(classes, side, object)) for side in "fg")
    readings = tuple(_reading_from(column, i, marginals) for i, column in enumerate(columns))
    named = any(member(column, "name", str, None) is not None for column in columns)
    names = tuple(member(column, "name", str) for column in columns) if named else None
    tree = Tree(
        rule=rule.filled(parameters),
        costs=costs,
        classes=Classes(f, g, member(classes, "g_is_rest", bool)),
        features=Features(names, readings, fictitious),
        nodes=build_nodes(records, marginals, Weighing(costs, sizes), parameters.p),
        marginals=marginals,
        is_merged=member(document, "merged", bool),
    )
    for node, stored in zip(tree.nodes, nodes, strict=True):
        rebuilt = node_json(node, marginals)
        for key in ("parent", "says", "children", "shape", "cases"):
            if stored.get(key) != rebuilt.get(key):
                raise InputError(f"node {node.index}'s {key!r} does not follow from the rest")
    if point(member(document, "norms", list), "norms") != tree.norms:
        raise InputError("the norms do not follow from the nodes")
    return tree


def rule_json(rule: Rule) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return number_json(value) if isinstance(value, Fraction) else value

    settings = {name: value for name, value in rule.settings.items() if value is not None}
    own_schedule = {"schedule": "own"} if "schedule" in settings else {}
    return {"name": rule.name, **{k: plain(value) for k, value in settings.items()}, **own_schedule}


def rule_from(value: Mapping[str, Any]) -> Rule:
    settings = {name: setting for name, setting in value.items() if name != "name"}
    if settings.get("schedule") == "own":
        settings["schedule"] = unsaved_schedule
    return named_rule(member(value, "name", str), settings)


def _column_json(name: str | None, reading: ColumnReading) -> dict[str, Any]:
    if reading.categories:
        # A release without categories refuses this `numbers`, and so cannot take ranks for values.
        return {"name": name, "numbers": "ranks", "categories": list(reading.categories)}
    return {
        "name": name,
        "numbers": reading.numbers,
        "twins": list(map(number_json, reading.twins)),
        "fictitious_need": reading.fictitious_need,
    }


def _reading_from(column: object, axis: int, marginals: Mapping[Plane, Fraction]) -> ColumnReading:
    thresholds = tuple(sorted(t for i, t in marginals if i == axis))
    if member(column, "numbers", str) == "ranks":
        names = member(column, "categories", list)
        if set(map(type, names)) != {str} or not set(thresholds) <= set(range(len(names))):
            raise InputError(f"column {axis} must list its categories as text, and be cut at ranks")
        return ColumnReading("exact", thresholds, categories=checked_categories(names))
    return ColumnReading(
        numbers=choice_member(column, "numbers", NUMBERS),
        thresholds=thresholds,
        twins=point(member(column, "twins", list), "twins"),
        fictitious_need=choice_member(column, "fictitious_need", get_args(FictitiousNeed)),
    )


def _label_json(label: Label) -> Any:
    """Text and booleans are themselves; a number says which kind it is."""
    if isinstance(label, (str, bool)):
        return label
    return {"int" if isinstance(label, int) else "float": number_json(extended(label))}


def _label_from(value: object) -> Label:
    if isinstance(value, (str, bool)):
        return value
    if member(value, "int", str, None) is not None:
        return integer(member(value, "int", str), "a label")
    exact = extended(member(value, "float", str), "a label")
    return exact.sign * math.inf if isinstance(exact, Infinity) else nearest_double(exact)


def split_json(split: Split) -> dict[str, Any]:
    planes = [{"axis": axis, "threshold": number_json(t)} for axis, t in split.planes]
    return {"relation": split.relation, "planes": planes}


def split_from(value: object, dimension: int) -> Split:
    def plane(entry: object) -> Plane:
        axis = integer(member(entry, "axis", int), "axis", least=0, most=dimension - 1)
        return Plane(axis, number_member(entry, "threshold"))

    relation = choice_member(value, "relation", ("<=", "<", "slice"))
    return Split.of(relation, list(map(plane, member(value, "planes", list))))


def node_json(node: GrownNode, marginals: Mapping[Plane, Fraction]) -> dict[str, Any]:
    entry = {"parent": node.parent, "f": node.counts.f, "g": node.counts.g, "says": node.says}
    if (step := node.step) is None:
        return entry
    return {
        **entry,
        "children": list(node.children),
        **split_json(step.split),
        "marginals": [number_json(marginals[plane]) for plane in step.split.planes],
        "reason": step.reason,
        "shape": step.shape,
        "cases": sorted(step.cases),
    }


def records_from(
    nodes: Sequence[object], dimension: int
) -> tuple[list[NodeRecord], dict[Plane, Fraction]]:
    """The nodes with their boxes, and the marginal at each threshold."""
    records: list[NodeRecord] = []
    marginals: dict[Plane, Fraction] = {}
    waiting: list[tuple[int | None, int, Box]] = [(None, 0, Box(BasicBox.whole_space(dimension)))]
    for index, node in enumerate(nodes):
        if not waiting:
            raise InputError(f"the tree is complete before node {index}")
        parent, region, box = waiting.pop()
        with located(f"node {index}"):
            counts = Counts(*(integer(member(node, c, int), c, 0, MAX_COUNT) for c in "fg"))
            action = None
            if member(node, "planes", list, None) is not None:
                split = split_from(node, dimension)
                action = split, choice_member(node, "reason", tuple(REASONS))
                values = point(member(node, "marginals", list), "marginals", len(split.planes))
                for plane, value in zip(split.planes, values, strict=True):
                    if marginals.setdefault(plane, value) != value:
                        raise InputError("its marginal differs from an earlier node's")
                daughters = split.daughters(box)
                if len(daughters) < 2 or not counts.total:
                    raise InputError("its split divides nothing")
                waiting += ((index, *daughter) for daughter in reversed(daughters.items()))
        records.append(NodeRecord(parent, region, box, counts, action))
    if waiting:
        raise InputError("the list of nodes ends before the tree does")
    _check_counts(records)
    _check_marginals(marginals)
    return records, marginals


def _check_counts(records: Sequence[NodeRecord]) -> None:
    if not min(records[0].counts):
        raise InputError("the root must hold points of both classes")
    unclaimed = [record.counts if record.action else Counts(0, 0) for record in records]
    for parent, _, _, (f, g), _ in records:
        if parent is not None:
            unclaimed[parent] = Counts(unclaimed[parent].f - f, unclaimed[parent].g - g)
    for index, counts in enumerate(unclaimed):
        if any(counts):
            raise InputError(f"node {index}'s counts are not the sums of its daughters'")


def _check_marginals(marginals: Mapping[Plane, Fraction]) -> None:
    neighbours = pairwise(sorted(marginals.items()))
    rising = all(low <= high for (x, low), (y, high) in neighbours if x.axis == y.axis)
    if not rising or not all(0 <= value <= 1 for value in marginals.values()):
        raise InputError("the marginals are not those of a distribution function")
