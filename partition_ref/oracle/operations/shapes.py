"""Operations whose outputs are points or boxes.

A set can be written in many ways, and a box has many quantile cuts. So each operation here has a
judge that holds a port's output to the definition, and not to the canonical answer.
"""

from collections import Counter
from fractions import Fraction
from typing import Any

from partition_ref.data.json_text import member
from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import End, Infinity, extended, items, number_text, point_text
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, subtract
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.interval import Relation
from partition_ref.gordon_olshen.cuts.cases import CASES, quantile_cut_verdict
from partition_ref.gordon_olshen.cuts.construction import QuantileCut
from partition_ref.gordon_olshen.cuts.search import NoQuantileCutError, quantile_cut
from partition_ref.gordon_olshen.files.box_json import box_from, measure_from
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.oracle.arguments import input_json, region_from
from partition_ref.oracle.floats import Floats
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation
from partition_ref.oracle.operations.scene import Scene, shape_flags

_MOST_AXES_WITH_VERTICES = 12


def _vertices(given: Input) -> Answer:
    return Answer([input_json(list(_listed_vertices(given)))])


def _listed_vertices(given: Input) -> Counter[tuple[End, ...]]:
    if (box := region_from(given["box"])).dimension > _MOST_AXES_WITH_VERTICES:
        raise InputError(f"the box has 2**{box.dimension} vertices, too many to list", "past-limit")
    return Counter(box.vertices())


def _vertices_fault(given: Input, output: Any, floats: Floats | None) -> str | None:
    right = _listed_vertices(given)
    listed = Counter(_read_vector(x, floats) for x in items(output, "the output"))
    for x in (right - listed) + (listed - right):
        vertex = ", ".join(map(number_text, x))
        return f"output lists ({vertex}) {listed[x]} time(s), not {right[x]} (2.03)"
    return None


def _closure(given: Input) -> Answer:
    closure = region_from(given["box"]).closure()
    return Answer([None if closure.is_empty else input_json(closure)])


def _closure_fault(given: Input, output: Any, floats: Floats | None) -> str | None:
    closure = region_from(given["box"]).closure()
    pieces = [] if output is None else list(_read_box(output, closure, floats).pieces)
    if len(pieces) > 1:
        return "output has subsides, but a closure is a basic box (2.07)"
    return _set_fault(pieces, [closure], "closure")


def _shared_parts(given: Input) -> list[BasicBox]:
    return list(dict.fromkeys(box_from(given["first"]).parts_in(box_from(given["second"]))))


def _intersection(given: Input) -> Answer:
    return Answer([input_json(_shared_parts(given))])


def _intersection_fault(given: Input, output: Any, floats: Floats | None) -> str | None:
    like = box_from(given["first"]).core
    boxes = [_read_box(box, like, floats) for box in items(output, "the output")]
    pieces = [piece for box in boxes for piece in box.pieces]
    return _set_fault(pieces, _shared_parts(given), "intersection")


def _set_fault(pieces: list[BasicBox], right: list[BasicBox], name: str) -> str | None:
    for part in subtract(right, pieces):
        return f"output lacks {point_text(part.member())}, which is in the {name}"
    for part in subtract(pieces, right):
        return f"output holds {point_text(part.member())}, which is not in the {name}"
    return None


def _cut_terms(given: Input) -> dict[str, Any]:
    return {"axis": given["axis"], "p": given["p"], "measure": measure_from(given["measure"])}


def _cut(given: Input) -> QuantileCut | None:
    try:
        return quantile_cut(box_from(given["box"]), **_cut_terms(given))
    except NoQuantileCutError:
        return None


def _quantile_cut(given: Input) -> Answer:
    cut = _cut(given)
    return Answer([cut and input_json(cut.daughters)])


def _quantile_cut_fault(given: Input, output: Any, floats: Floats | None) -> str | None:
    if output is None:
        if cut := _cut(given):
            return "output is null, but {} and {} are a quantile cut".format(*cut.daughters)
        return None
    parent = box_from(given["box"])
    daughters = [_read_box(box, parent.core, floats) for box in items(output, "the output")]
    if len(daughters) != 2:
        return f"output has {len(daughters)} boxes, not 2"
    verdict = quantile_cut_verdict(parent, daughters[0], daughters[1], **_cut_terms(given))
    if verdict.cases:
        return None
    holds = verdict.conditions
    broken = dict.fromkeys(next(x for x in needs if not holds[x]) for needs in CASES.values())
    reasons = "; ".join(f"({label}) {verdict.reason(label)}" for label in broken)
    return f"{daughters[0]} and {daughters[1]} are no quantile cut: {reasons}"


def needs_no_search(given: Input) -> bool:
    """Whether the box has no quantile cut, or one that a plane makes by cutting each piece.

    No port is asked to find any other, since that takes a search among the ways to write a set.
    """
    box, cut = box_from(given["box"]), _cut(given)
    if cut is None or cut.relation == "=":
        return True
    sides: list[Relation] = ["<=", ">"] if cut.relation == "<=" else ["<", ">="]
    return all(
        set(daughter.pieces) == set(box.parts_in(cut.axis, side, cut.threshold))
        for daughter, side in zip(cut.daughters, sides, strict=True)
    )


def _read_vector(value: object, floats: Floats | None) -> tuple[End, ...]:
    """A port's numbers. A float is printed in its shortest form, which is not its exact value."""
    if any(isinstance(x, bool) for x in items(value, "a vector")):
        raise InputError("a vector holds a boolean")
    ends = (extended(x, "a coordinate") for x in items(value, "a vector"))
    return tuple(x if not floats or isinstance(x, Infinity) else floats.nearest(x) for x in ends)


def _read_box(value: object, like: BasicBox, floats: Floats | None) -> Box:
    """A box of a port's output, which must meet (2.06) and lie in the same space as `like`."""
    value = input_json(value)  # A port in Python may give a `Box`.
    subsides = member(value, "subsides", list, [])
    if any(member(piece, "subsides", list, []) for piece in subsides):
        raise InputError("a subside has subsides, but must be a basic box (2.05)")

    def piece(x: object) -> BasicBox:
        a, b = (_read_vector(member(x, end, list), floats) for end in "ab")
        return BasicBox(a, b, member(x, "r", list))

    like.comparable(core := piece(value), "a box")
    return Box(core, map(piece, subsides))


def draft_region(draws: Draws) -> Draft:
    """A box, or sometimes a triple that stands for the empty set."""
    scene = Scene(draws)
    box: Box | BasicBox = scene.box()
    if scene.one_in(4):
        box = BasicBox(box.a, box.b, [draws.below(4) for _ in box.r])
    return Draft({"box": box}, shape_flags(box), (box.dimension, box.pieces[0].is_empty))


def _draft_intersection(draws: Draws) -> Draft:
    """Two boxes that overlap, or are neighbours that may share some of a face."""
    scene = Scene(draws)
    first, second = scene.box(), scene.box()
    if not scene.one_in(3):
        halves = scene.refined([first], 1)
        first, second = scene.spoiled(halves[0]), scene.spoiled(halves[-1])
    outcome = min(3, len(first.parts_in(second))), first.core.is_disjoint_from(second.core)
    return Draft({"first": first, "second": second}, shape_flags(first, second), outcome)


def _draft_quantile_cut(draws: Draws) -> Draft:
    while True:
        scene = Scene(draws)
        box = scene.box()
        measure = scene.measure_near([box, box, scene.box()])
        if scene.one_in(3):  # A single atom leaves few cuts, and sometimes none.
            measure = DiscreteMeasure({scene.point_near(box): 1})
        p = Fraction(draws.choice([4, 4, 5, 6, 7]), 8)
        given = {"box": box, "axis": draws.choice(scene.axes), "p": p, "measure": measure}
        if needs_no_search(input_json(given)):
            return Draft(given, {"atom": True, **shape_flags(box)})


OPERATIONS = [
    Operation(
        "vertices", "2.03", "The vertices of the box", {"box": "region"}, "vertices", _vertices,
        [Batch(draft_region, 60, edition=None)], _vertices_fault,
    ),
    Operation(
        "closure", "2.07", "The closure of the box", {"box": "region"}, "piece", _closure,
        [Batch(draft_region, 60, edition=None)], _closure_fault,
    ),
    Operation(
        "intersection", "2.02", "The points that are in both boxes",
        {"first": "box", "second": "box"}, "boxes", _intersection,
        [Batch(_draft_intersection, 100, edition=None)], _intersection_fault,
    ),
    Operation(
        "quantile_cut", "3.02", "Any p-quantile cut of the box on the axis",
        {"box": "box", "axis": "integer", "p": "number", "measure": "measure"}, "daughters",
        _quantile_cut, [Batch(_draft_quantile_cut, 100, edition=None)], _quantile_cut_fault,
    ),
]  # fmt: skip
