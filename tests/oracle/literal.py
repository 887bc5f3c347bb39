"""A case's answer worked out anew, a tree's with none of the fast path; and its frozen record."""

import hashlib
from fractions import Fraction

from partition_ref.data.json_text import json_line
from partition_ref.errors import InputError
from partition_ref.gordon_olshen.rules.box_sample import PlainSample
from partition_ref.gordon_olshen.rules.catalogue import named_rule
from partition_ref.gordon_olshen.rules.growing import GrowingNode
from partition_ref.gordon_olshen.rules.growth import grow
from partition_ref.oracle.cases import Case
from partition_ref.oracle.operation import Answer, Copied
from partition_ref.oracle.operations.splits import costs_from


def literal_answer(case):
    if case.operation.output != "tree":
        return Case(case.operation, case.input).answer
    given = case.input
    rule = named_rule(case.operation.name.removeprefix("tree_"), given["parameters"])
    points, queries = ([tuple(map(Fraction, x)) for x in given[k]] for k in ("points", "queries"))
    sample = PlainSample.root(points, [x == "F" for x in given["labels"]], costs_from(given))
    dimension = len(points[0])
    root = GrowingNode.root(rule.parameters(len(points), dimension), sample, dimension)
    try:
        records, _ = grow(rule, root)
    except InputError as error:
        return Answer(error=error.code)

    def node(record):
        if not record.action:
            return {"says": sample.weighing.vote(record.counts)}
        planes = [{"axis": i, "threshold": Copied(t)} for i, t in record.action[0].planes]
        return {"relation": record.action[0].relation, "planes": planes}

    leaves = [record for record in records if not record.action]
    predictions = [node(leaf)["says"] for x in queries for leaf in leaves if leaf.box.holds(x)]
    return Answer([{"nodes": list(map(node, records)), "predictions": predictions}])


def frozen_entry(case):
    """What an edition's record holds of a case: its id's hash, and its line's."""
    digest = hashlib.sha256(json_line(case.line()).encode()).hexdigest()
    return f"{case.id.rpartition('-')[2]}:{digest[:8]}"
