"""Inputs for the operations that weigh boxes."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.boxes.box import Box, NotABoxError
from partition_ref.criteria.costs import VOTES
from partition_ref.cuts.cases import quantile_cut_verdict
from partition_ref.exact.draws import Draws
from partition_ref.measures.discrete import DiscreteMeasure
from partition_ref.oracle.operations.operation import Draft
from partition_ref.oracle.vectors.sample_drafts import draw_costs
from partition_ref.oracle.vectors.scene import Scene, is_on_face, shape_flags
from partition_ref.trees.split import Plane, Split

ILLEGAL_MASSES = [
    Draft(
        {
            "box": BasicBox.unit_cube(1),
            "measure": {"atoms": [{"at": [str(x)], "mass": m} for x, m in enumerate(masses)]},
        },
        {},
    )
    for masses in (["0.5", "0.25"], ["1.5", "-0.5"])
]


def mass(draws: Draws) -> Draft:
    scene = Scene(draws)
    box = scene.box()
    measure = scene.measure_near([box])
    overlapping = sum(map(measure, box.pieces)) > measure(box)
    outcome = overlapping, measure(box) > measure(box.core)
    return Draft({"box": box, "measure": measure}, _flags(measure, [box]), outcome)


def normal_mass(draws: Draws) -> Draft:
    scene = Scene(draws)
    box = Box(scene.basic_box())
    far = scene.one_in(2)
    means = [Fraction(draws.between(-4, 4) * (4 if far else 1), 2) for _ in scene.axes]
    variances = [Fraction(draws.choice([1, 2, 4, 12]), 4) for _ in scene.axes]
    return Draft({"box": box, "means": means, "variances": variances}, shape_flags(box))


def cut_cases(draws: Draws) -> Draft:
    scene = Scene(draws)
    parent, axis = (
        scene.box() if scene.one_in(3) else Box(scene.basic_box()),
        draws.choice(scene.axes),
    )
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


def norm(draws: Draws) -> Draft:
    scene = Scene(draws)
    domain = Box(BasicBox.whole_space(len(scene.axes)))
    if scene.one_in(3):
        domain = scene.box()
    boxes = scene.partition(domain)
    measure = scene.measure_near(boxes)
    given = {"boxes": boxes, "domain": domain, "axis": draws.choice(scene.axes), "measure": measure}
    return Draft(given, _flags(measure, boxes), len(scene.axes))


def risk(draws: Draws) -> Draft:
    scene = Scene(draws)
    boxes = scene.partition(Box(BasicBox.whole_space(len(scene.axes))))
    leaves = [{"box": box, "says": draws.choice(VOTES)} for box in boxes]
    F, G, costs = scene.measure_near(boxes), scene.measure_near(boxes), draw_costs(draws)
    flags = {**_flags(F, boxes), "unequal-costs": costs}
    return Draft({"leaves": leaves, "f": F, "g": G, **costs}, flags)


def _daughters(scene: Scene, parent: Box, axis: int) -> Sequence[Box]:
    """A cut across the axis, or a near miss: across another, or with an end or a code changed."""
    draws, kind = scene.draws, scene.draws.below(8)
    other = draws.choice(scene.axes)
    if kind == 0 and other != axis:
        planes = (Plane(i, parent.core.side(i).member()) for i in (axis, other))
        with suppress(NotABoxError):
            return list(Split("<=", tuple(planes)).daughters(parent).values())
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
