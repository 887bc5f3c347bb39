"""A tree as JSON: what it was grown from and with. Its nodes are in `node_json`."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, get_args

from partition_ref.criteria.costs import Costs, Weighing
from partition_ref.errors import InputError
from partition_ref.exact.infinity import Infinity
from partition_ref.exact.numbers import extended, integer, point
from partition_ref.files.json_text import choice_member, member, number_json, number_member
from partition_ref.files.node_json import node_json, records_from
from partition_ref.rules.catalogue import named_rule
from partition_ref.rules.features import Features
from partition_ref.rules.fictitious import Linear, checked_coordinates
from partition_ref.rules.node import build_nodes
from partition_ref.rules.reading import FictitiousNeed, Reading
from partition_ref.rules.rule import Rule
from partition_ref.rules.rule3 import unsaved_schedule
from partition_ref.rules.tree import Tree
from partition_ref.samples.columns import NUMBERS, nearest_double
from partition_ref.samples.labels import Classes, Label
from partition_ref.trees.split import Plane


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


def _column_json(name: str | None, reading: Reading) -> dict[str, Any]:
    return {
        "name": name,
        "numbers": reading.numbers,
        "twins": list(map(number_json, reading.twins)),
        "fictitious_need": reading.fictitious_need,
    }


def _reading_from(column: object, axis: int, marginals: Mapping[Plane, Fraction]) -> Reading:
    return Reading(
        numbers=choice_member(column, "numbers", NUMBERS),
        thresholds=tuple(sorted(t for i, t in marginals if i == axis)),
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
