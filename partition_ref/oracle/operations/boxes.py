"""Operations on boxes and partitions."""

from contextlib import suppress
from fractions import Fraction

from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, subtract
from partition_ref.gordon_olshen.boxes.box import Box, box_of_pieces
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.files.box_json import (
    basic_box_from,
    box_from,
    box_json,
    partition_from,
)
from partition_ref.oracle.arguments import region_from
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation
from partition_ref.oracle.operations.scene import Scene, is_on_face, shape_flags
from partition_ref.oracle.operations.shapes import draft_region

_ILLEGAL_MEMBERSHIPS = [
    Draft({"box": {"a": [a], "b": ["1"], "r": [r]}, "point": x}, {})
    for a, r, x in [
        ("0", 4, ["0"]),
        ("2", 3, ["0"]),
        ("0", 3, ["0", "0"]),
        ("0", 3, ["nan"]),
        ("0", 3, ["inf"]),
    ]
]


def _membership(given: Input) -> Answer:
    return Answer([given["point"] in box_from(given["box"])])


def _subside(given: Input) -> Answer:
    return Answer([basic_box_from(given["candidate"]).is_subside_of(basic_box_from(given["base"]))])


def _box(given: Input) -> Answer:
    box_from(given["box"])
    return Answer([True])


def _partition(given: Input) -> Answer:
    partition_from(given)
    return Answer([True])


def _dimension(given: Input) -> Answer:
    return Answer([region_from(given["box"]).dimension])


def _refinement(given: Input) -> Answer:
    coarser = partition_from({**given, "boxes": given["coarser"]})
    return Answer([partition_from(given).refines(coarser)])


def _draft_membership(draws: Draws) -> Draft:
    scene = Scene(draws)
    box = scene.box()
    x = scene.point_near(box)
    if beside := scene.one_in(6):
        x = (x[0] + Fraction(draws.choice([-1, 1]), 2 ** draws.choice([30, 50, 70])), *x[1:])
    flags = {"on-face": is_on_face(x, box), "close-values": beside, **shape_flags(box)}
    return Draft({"box": box, "point": x}, flags, (x in box, x in box.core))


def _draft_subside(draws: Draws) -> Draft:
    scene = Scene(draws)
    base = scene.basic_box()
    candidate = scene.piece_near(base, lawful=scene.one_in(4))
    broken = candidate.subside_verdict(base).broken
    flags = {"one-condition": len(broken) == 1, "on-face": "i" not in broken, **shape_flags(base)}
    return Draft({"candidate": candidate, "base": base}, flags, tuple(broken))


def _draft_box(draws: Draws) -> Draft:
    scene = Scene(draws, least_dimension=2)
    legal = scene.box()
    added = scene.piece_near(legal.core, lawful=not scene.one_in(3))
    if scene.one_in(10):
        added = BasicBox(added.a, added.b, [0] * len(added.a))
    pieces = list(dict.fromkeys(draws.shuffled([*legal.subsides, added])))
    flags = {**shape_flags(legal.core), "subside": True}
    given = {"box": {**box_json(legal.core), "subsides": pieces}}
    return Draft(given, flags, (_fault(Box, legal.core, pieces), len(pieces) > 1))


def _draft_partition(draws: Draws) -> Draft:
    """A partition, often spoiled so that one face belongs to two boxes or to none."""
    scene = Scene(draws)
    domain = scene.box()
    boxes = draws.shuffled(scene.partition(domain))
    core, axis = boxes[0].core, draws.choice(scene.axes)
    if changed := core.a[axis] < core.b[axis] and not scene.one_in(4):
        codes = [r ^ draws.between(1, 2) if i == axis else r for i, r in enumerate(core.r)]
        boxes[0] = Box(BasicBox(core.a, core.b, codes), boxes[0].subsides)
    elif scene.one_in(2):
        boxes[0] = Box(core)
    flags = {"on-face": changed, **shape_flags(*boxes)}
    return Draft({"boxes": boxes, "domain": domain}, flags, _fault(Partition, boxes, domain))


def _draft_refinement(draws: Draws) -> Draft:
    """A partition and a refinement of it, of which one is often spoiled or both are swapped."""
    scene = Scene(draws)
    domain = scene.box()
    coarser = scene.refined([domain], draws.between(1, 3))
    boxes = scene.refined(coarser, draws.between(0, 3))
    if scene.one_in(6):
        boxes, coarser = coarser, boxes
    elif not scene.one_in(3):
        coarser = _with_a_face_moved(scene, coarser, domain)
    given = {"boxes": boxes, "coarser": coarser, "domain": domain}
    outcome = Partition(boxes, domain).refines(Partition(coarser, domain))
    return Draft(given, shape_flags(*boxes, *coarser), outcome)


def _with_a_face_moved(scene: Scene, boxes: list[Box], domain: Box) -> list[Box]:
    """The partition with some points of a face handed from one box to another, if that is found."""
    for _ in range(20 * (len(boxes) > 1)):
        giver, taker, *others = scene.draws.shuffled(boxes)
        less = scene.spoiled(giver)
        if less.is_subset_of(giver) and (freed := subtract(giver.pieces, less.pieces)):
            with suppress(InputError):
                return list(
                    Partition([less, box_of_pieces([*taker.pieces, *freed]), *others], domain)
                )
    return boxes


def _fault(kind: type, *arguments: object) -> str | None:
    try:
        kind(*arguments)
    except InputError as error:
        return error.code
    return None


OPERATIONS = [
    Operation(
        "membership", "2.02", "Is the point in the box?", {"box": "box", "point": "numbers"},
        "boolean", _membership, [Batch(_draft_membership, 200, _ILLEGAL_MEMBERSHIPS)],
    ),
    Operation(
        "dimension", "2.04", "The dimension of the box", {"box": "region"}, "integer", _dimension,
        [Batch(draft_region, 60, edition=None)],
    ),
    Operation(
        "subside", "2.05", "Is the candidate a subside of the base?",
        {"candidate": "box", "base": "box"}, "boolean", _subside, [Batch(_draft_subside, 120)],
    ),
    Operation(
        "box", "2.06", "`true` if the pieces are a box; else an error",
        {"box": "box"}, "legal", _box, [Batch(_draft_box, 100)],
    ),
    Operation(
        "partition", "2.08", "`true` if the boxes partition the domain; else an error",
        {"boxes": "boxes", "domain": "box"}, "legal", _partition, [Batch(_draft_partition, 100)],
    ),
    Operation(
        "refinement", "2.09", "Do the boxes refine the coarser partition of the domain?",
        {"boxes": "boxes", "coarser": "boxes", "domain": "box"}, "boolean", _refinement,
        [Batch(_draft_refinement, 100, edition=None)],
    ),
]  # fmt: skip
