"""A tree's nodes as a flat JSON list, depth first, so that no depth is too great."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.boxes.box import Box
from partition_ref.errors import InputError, located
from partition_ref.exact.numbers import integer, point
from partition_ref.files.json_text import choice_member, member, number_json, number_member
from partition_ref.limits import MAX_COUNT
from partition_ref.measures.empirical import Counts
from partition_ref.rules.node import GrownNode, Record
from partition_ref.rules.site import REASONS
from partition_ref.trees.split import Plane, Split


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
) -> tuple[list[Record], dict[Plane, Fraction]]:
    """The nodes with their boxes, and the marginal at each threshold."""
    records: list[Record] = []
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
        records.append(Record(parent, region, box, counts, action))
    if waiting:
        raise InputError("the list of nodes ends before the tree does")
    _check_counts(records)
    _check_marginals(marginals)
    return records, marginals


def _check_counts(records: Sequence[Record]) -> None:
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
