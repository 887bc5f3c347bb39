"""Judging a port's tree node by node, as any tree that its rule allows."""

from typing import Any

from partition_ref.boxes.box import Box
from partition_ref.criteria.costs import Vote
from partition_ref.errors import InputError
from partition_ref.exact.numbers import rational
from partition_ref.exact.text import point_text
from partition_ref.files.json_text import member
from partition_ref.files.node_json import split_from
from partition_ref.oracle.operations.answer import Input
from partition_ref.oracle.operations.samples import problem_from, queries_from
from partition_ref.rules.replay import allowed_choices, allows_leaf
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import Site
from partition_ref.samples.columns import nearest_double
from partition_ref.trees.split import Plane, Split


def tree_fault(rule_name: str, given: Input, output: Any, in_doubles: bool) -> str | None:
    """The first thing in a port's tree that the rule does not allow, if there is one."""
    rule, root = problem_from(rule_name, given)
    try:
        leaves = _leaves(rule, root, member(output, "nodes", list), in_doubles)
        queries, predictions = queries_from(given, root.box), member(output, "predictions", list)
    except InputError as error:
        return str(error)
    if len(predictions) != len(queries):
        return f"there are {len(predictions)} predictions for {len(queries)} queries"
    for x, said in zip(queries, predictions, strict=True):
        if [said] != [says for box, says in leaves if box.holds(x)]:
            return f"the prediction at {point_text(x)} is not the vote of its own leaf"
    return None


def _leaves(rule: Rule, root: Site, nodes: list[Any], in_doubles: bool) -> list[tuple[Box, Vote]]:
    # One split can have two reasons that leave different axes waiting, so a node has several sites.
    waiting, leaves = [[root]], []
    for index, node in enumerate(nodes):
        if not waiting:
            raise InputError(f"the tree is complete before node {index}")
        sites = waiting.pop()
        if member(node, "planes", list, None) is None:
            cell = sites[0].cell
            if not all(allows_leaf(rule, site) for site in sites):
                raise InputError(f"node {index} is a leaf, but {rule.title} cuts it")
            if node.get("says") != (vote := cell.weighing.vote(cell.counts)):
                raise InputError(f"node {index} must say {vote} (5.01)")
            leaves.append((sites[0].box, vote))
            continue
        split = split_from(node, len(root.box.axes))
        split = _in_doubles(split) if in_doubles else split
        allowed = ((site, choice) for site in sites for choice in allowed_choices(rule, site))
        families = [site.daughters(choice) for site, choice in allowed if choice.split == split]
        if not families:
            raise InputError(f"{rule.title} does not allow the split at node {index}")
        distinct = {family[0].last: family for family in families}.values()
        waiting += reversed([list(sisters) for sisters in zip(*distinct, strict=True)])
    if waiting:
        raise InputError("the list of nodes ends before the tree does")
    return leaves


def _in_doubles(split: Split) -> Split:
    planes = (Plane(axis, rational(nearest_double(t), "a threshold")) for axis, t in split.planes)
    return Split(split.relation, tuple(planes))
