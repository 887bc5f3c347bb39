"""Boxes, partitions and discrete measures as JSON values."""

from typing import Any

from partition_ref.data.json_text import member, number_json, number_member
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, Region
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure


def box_json(box: Region) -> dict[str, Any]:
    """The core's a, b and r, with `subsides` if there are any."""
    core, *subsides = box.pieces
    a, b = (list(map(number_json, ends)) for ends in (core.a, core.b))
    added = {"subsides": list(map(box_json, subsides))} if subsides else {}
    return {"a": a, "b": b, "r": list(core.r), **added}


def basic_box_from(value: object) -> BasicBox:
    return BasicBox(*(member(value, vector, list) for vector in "abr"))


def box_from(value: object) -> Box:
    return Box(basic_box_from(value), map(basic_box_from, member(value, "subsides", list, [])))


def partition_json(partition: Partition) -> dict[str, Any]:
    return {"domain": box_json(partition.domain), "boxes": list(map(box_json, partition))}


def partition_from(value: object) -> Partition:
    boxes = map(box_from, member(value, "boxes", list))
    return Partition(boxes, box_from(member(value, "domain", dict)))


def measure_json(measure: DiscreteMeasure) -> dict[str, Any]:
    atoms = measure.atoms.items()
    return {"atoms": [{"at": list(map(number_json, x)), "mass": number_json(m)} for x, m in atoms]}


def measure_from(value: object) -> DiscreteMeasure:
    atoms = member(value, "atoms", list)
    return DiscreteMeasure([(member(x, "at", list), number_member(x, "mass")) for x in atoms])
