"""Operations that weigh boxes: masses, quantile cuts, norms and risks."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from partition_ref.data.json_text import choice_member, member
from partition_ref.exact.draws import Draws
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box, NotABoxError
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.cuts.cases import quantile_cut_cases, quantile_cut_verdict
from partition_ref.gordon_olshen.cuts.norm import norm
from partition_ref.gordon_olshen.files.box_json import box_from, measure_from, partition_from
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.measures.populations import Normal
from partition_ref.gordon_olshen.risks.risk import risk_of_votes
from partition_ref.gordon_olshen.scores.costs import VOTES
from partition_ref.gordon_olshen.trees.split import Plane, Split
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation
from partition_ref.oracle.operations.scene import Scene, is_on_face, shape_flags
from partition_ref.oracle.operations.splits import COST_KEYS, costs_from, draw_costs

_ILLEGAL_MASSES = [
    Draft({"box": BasicBox.unit_cube(1), "measure": {"atoms": atoms}}, {})
    for masses in (["0.5", "0.25"], ["1.5", "-0.5"])
    for atoms in [[{"at": [str(x)], "mass": mass} for x, mass in enumerate(masses)]]
]


def _mass(given: Input) -> Answer:
    return Answer([measure_from(given["measure"])(box_from(given["box"]))])


def _normal_mass(given: Input) -> Answer:
    return Answer([Normal(given["means"], given["variances"])(box_from(given["box"]))])


def _cut_cases(given: Input) -> Answer:
    boxes = (box_from(given[key]) for key in ("parent", "first", "second"))
    measure = measure_from(given["measure"])
    return Answer([quantile_cut_cases(*boxes, axis=given["axis"], p=given["p"], measure=measure)])


def _norm(given: Input) -> Answer:
    boxes = partition_from(given)
    return Answer([norm(boxes, given["axis"], measure_from(given["measure"]))])


def _risk(given: Input) -> Answer:
    leaves = member(given, "leaves", list)
    boxes = Partition(box_from(member(leaf, "box", dict)) for leaf in leaves)
    votes = zip(boxes, (choice_member(leaf, "says", VOTES) for leaf in leaves), strict=True)
    F, G = measure_from(given["f"]), measure_from(given["g"])
    return Answer([risk_of_votes(votes, F, G, costs_from(given))])


def _draft_mass(draws: Draws) -> Draft:
    scene = Scene(draws)
    box = scene.box()
    measure = scene.measure_near([box])
    overlapping = sum(map(measure, box.pieces)) > measure(box)
    outcome = overlapping, measure(box) > measure(box.core)
    return Draft({"box": box, "measure": measure}, _flags(measure, [box]), outcome)


def _draft_normal_mass(draws: Draws) -> Draft:
    scene = Scene(draws)
    box = Box(scene.basic_box())
    far = scene.one_in(2)
    means = [Fraction(draws.between(-4, 4) * (4 if far else 1), 2) for _ in scene.axes]
    variances = [Fraction(draws.choice([1, 2, 4, 12]), 4) for _ in scene.axes]
    return Draft({"box": box, "means": means, "variances": variances}, shape_flags(box))


def _draft_cut_cases(draws: Draws) -> Draft:
    scene = Scene(draws)
    parent = scene.box() if scene.one_in(3) else Box(scene.basic_box())
    axis = draws.choice(scene.axes)
    daughters = draws.shuffled(_daughters(scene, parent, axis))
    first, second = daughters[0], daughters[-1]
    measure = scene.measure_near([parent, first, second, scene.box()])
    p = Fraction(draws.choice([4, 5, 6, 7]), 8)
    verdict = quantile_cut_verdict(parent, first, second, axis=axis, p=p, measure=measure)
    (whole, mass_2, mass_3), (_, width_2, width_3) = verdict.masses, verdict.widths
    is_tied = p * whole in (mass_2, mass_3) or mass_2 == mass_3 or width_2 == width_3
    failed = tuple(label for label, holds in verdict.conditions.items() if not holds)
    flags = {
        "tie": is_tied,
        "subside": bool(first.subsides or second.subsides),
        "flat": "3.05b" not in failed,
        "atom": True,
    }
    given = {"parent": parent, "first": first, "second": second, "axis": axis, "p": p}
    return Draft({**given, "measure": measure}, flags, (failed, mass_2 > mass_3))


def _draft_norm(draws: Draws) -> Draft:
    scene = Scene(draws)
    domain = Box(BasicBox.whole_space(len(scene.axes)))
    if scene.one_in(3):
        domain = scene.box()
    boxes = scene.partition(domain)
    measure = scene.measure_near(boxes)
    given = {"boxes": boxes, "domain": domain, "axis": draws.choice(scene.axes), "measure": measure}
    return Draft(given, _flags(measure, boxes), len(scene.axes))


def _draft_risk(draws: Draws) -> Draft:
    scene = Scene(draws)
    boxes = scene.partition(Box(BasicBox.whole_space(len(scene.axes))))
    leaves = [{"box": box, "says": draws.choice(VOTES)} for box in boxes]
    F, G, costs = scene.measure_near(boxes), scene.measure_near(boxes), draw_costs(draws)
    flags = {**_flags(F, boxes), "unequal-costs": costs}
    return Draft({"leaves": leaves, "f": F, "g": G, **costs}, flags)


def _daughters(scene: Scene, parent: Box, axis: int) -> Sequence[Box]:
    """The daughters of a cut on the axis, or of a near miss: another axis, or changed faces."""
    draws, kind = scene.draws, scene.draws.below(8)
    other = draws.choice(scene.axes)
    if kind == 0 and other != axis:
        planes = (Plane(i, parent.core.side(i).member()) for i in (axis, other))
        with suppress(NotABoxError):
            return list(Split.of("<=", tuple(planes)).daughters(parent).values())
    parts = scene.parts(parent, other if kind == 1 else axis, two_only=True)
    core = parts[0].core
    if kind == 2 and core.a[other] < core.b[other]:
        codes = [3 - r if i == other else r for i, r in enumerate(core.r)]
        parts[0] = Box(BasicBox(core.a, core.b, codes), parts[0].subsides)
    if kind == 3 and core.r[other] == 3 and not parts[0].subsides:
        # The same set with its two faces as subsides, so that only (3.03d) fails.
        faces = [
            parts[0].intersect(other, "=", x)
            for x in scene.marks
            if x in (core.a[other], core.b[other])
        ]
        codes = [0 if i == other else r for i, r in enumerate(core.r)]
        with suppress(NotABoxError):
            parts[0] = Box(BasicBox(core.a, core.b, codes), [face.core for face in faces if face])
    return parts


def _flags(measure: DiscreteMeasure, boxes: Sequence[Box]) -> dict[str, bool]:
    on_face = any(is_on_face(x, box) for x in measure.atoms for box in boxes)
    return {"atom": True, "on-face": on_face, **shape_flags(*boxes)}


OPERATIONS = [
    Operation(
        "mass", "3.01", "The mass of the box", {"box": "box", "measure": "measure"},
        "rational", _mass, [Batch(_draft_mass, 100, _ILLEGAL_MASSES)],
    ),
    Operation(
        "normal_mass", "3.01", "The mass of the box under independent normal coordinates",
        {"box": "box", "means": "numbers", "variances": "numbers"},
        "real", _normal_mass, [Batch(_draft_normal_mass, 40)],
    ),
    Operation(
        "cut_cases", "3.02", "Those of (3.03), (3.04) and (3.05) that hold",
        {"parent": "box", "first": "box", "second": "box"}
        | {"axis": "integer", "p": "number", "measure": "measure"},
        "cases", _cut_cases, [Batch(_draft_cut_cases, 200)],
    ),
    Operation(
        "norm", "3.06", "The norm of the partition on the axis",
        {"boxes": "boxes", "domain": "box", "axis": "integer", "measure": "measure"},
        "rational", _norm, [Batch(_draft_norm, 80)],
    ),
    Operation(
        "risk", "2.35", "The risk of the leaves' votes, for the populations f and g",
        {"leaves": "leaves", "f": "measure", "g": "measure", **COST_KEYS},
        "rational", _risk, [Batch(_draft_risk, 60)],
    ),
]  # fmt: skip
