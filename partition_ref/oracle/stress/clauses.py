"""Recipes for small scenes that tell a clause of Sections 2 and 3 from its misreadings.

The size of each is the least number of axes.
"""

from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from itertools import pairwise

from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import rational
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.files.box_json import box_from, box_json, measure_from
from partition_ref.oracle.arguments import input_json
from partition_ref.oracle.operation import Draft
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.operations.scene import Scene
from partition_ref.oracle.stress.boxes import Json, objects_in, scaled
from partition_ref.oracle.stress.splits import draw_costs
from partition_ref.oracle.stress.values import CaseDraws, text, two_to


def _pieces(scene: Scene, name: str) -> Json:
    """A box and one more subside, of which one piece is often changed in a single end."""
    box = scene.box()
    core, added = box.core, scene.piece_near(box.core, lawful=True)
    nudged = added if scene.one_in(2) else scene.nudged(added)
    if name == "subside":
        return {"candidate": added if nudged.is_empty else nudged, "base": core}
    if scene.one_in(8):
        core = scene.nudged(core)
    subsides = [*box.subsides, nudged] + [nudged] * scene.one_in(8)
    return {"box": {**box_json(core), "subsides": scene.draws.shuffled(subsides)}}


def _cut(scene: Scene, values: CaseDraws) -> Json:
    """A box and two daughters, which often miss a cut by one face or by the axis."""
    parent, axis = scene.box(), values.choice(scene.axes)
    if scene.one_in(3):  # Often flat on the axis, for (3.05).
        with suppress(InputError):
            parent = parent.intersect(axis, "=", values.choice(scene.marks)) or parent
    halves = scene.halves(parent, values.choice(scene.axes) if scene.one_in(4) else axis)
    boxes = [parent, *values.draws.shuffled([halves[0], halves[-1]])]
    if scene.one_in(2):
        which = values.between(0, 2)
        boxes[which] = values.choice([scene.spoiled, scene.rewritten])(boxes[which])
    given = dict(zip(("parent", "first", "second"), boxes, strict=True))
    p = Fraction(values.between(4, 7), 8)
    return {**given, "axis": axis, "p": p, "measure": _measure(scene, [*boxes, scene.box()])}


def _partition(scene: Scene, name: str, values: CaseDraws) -> Json:
    """Boxes that share their faces through subsides. For "partition" they often have a fault."""
    is_whole = name == "risk" or scene.one_in(6)
    domain = Box(BasicBox.whole_space(len(scene.axes))) if is_whole else scene.box()
    boxes = scene.refined([domain], values.between(1, 4))
    if name == "risk":
        leaves = [{"box": box, "says": values.choice("FG")} for box in boxes]
        f, g = _measure(scene, boxes), _measure(scene, boxes)
        return {"leaves": leaves, "f": f, "g": g, **draw_costs(values)}
    if name == "norm":
        weighed = {"axis": values.choice(scene.axes), "measure": _measure(scene, boxes)}
        return {"boxes": boxes, "domain": domain, **weighed}
    for _ in range(values.choice([0, 1, 1, 1, 2])):
        if scene.one_in(6):
            domain = scene.spoiled(domain)
        else:
            boxes.append(scene.spoiled(boxes.pop(0)))
    return {"boxes": values.draws.shuffled(boxes), "domain": domain}


def _measure(scene: Scene, boxes: list[Box]) -> Json:
    """Sixteenths on the faces of the boxes. Two atoms may be at one place, and one may weigh 0."""
    posts = sorted([0, 16, *(scene.draws.below(17) for _ in range(scene.draws.below(7)))])
    masses = [Fraction(high - low, 16) for low, high in pairwise(posts)]
    return {
        "atoms": [{"at": scene.point_near(scene.draws.choice(boxes)), "mass": m} for m in masses]
    }


def _scene(name: str, dimension: int, values: CaseDraws) -> Json:
    scene = Scene(values.draws, dimension)
    box = scene.rewritten(scene.box())
    match name:
        case "membership":
            given = {"box": box, "point": scene.point_near(scene.spoiled(box))}
        case "subside" | "box":
            given = _pieces(scene, name)
        case "mass":
            given = {"box": box, "measure": _measure(scene, [box, scene.spoiled(box)])}
        case "partition" | "norm" | "risk":
            given = _partition(scene, name, values)
        case "cut_cases":
            given = _cut(scene, values)
        case _:
            given = dict(OPERATIONS[name].batches[0].draft(values.draws).input)
    as_json: Json = input_json(given)
    if name == "quantile_cut" and values.one_in(3):  # Its heaviest atom is listed in two halves.
        atoms = as_json["measure"]["atoms"]
        atom = max(atoms, key=lambda x: rational(x["mass"]))
        atom["mass"] = text(rational(atom["mass"]) / 2)
        atoms.append(deepcopy(atom))
    found = list(objects_in(as_json))
    values.flags["subside"] = any(x.get("subsides") for x in found)
    values.flags["atom"] = any("atoms" in x for x in found)
    return as_json


def bordered_scene(name: str, dimension: int, draws: Draws) -> Draft:
    """A scene in which a single face or subside often decides the answer."""
    values = CaseDraws(draws, 1000)
    return scaled(values, _scene(name, dimension, values))


def tilted_scene(name: str, dimension: int, draws: Draws) -> Draft:
    """A scene of equal atoms, one of which has lost a hair of mass: a tie is now nearly one."""
    values = CaseDraws(draws, 1000)
    given, hair = _scene(name, dimension, values), two_to(draws.between(1, 8) - values.floats.bits)
    share = Fraction(1, count := values.choice([2, 2, 4]))
    masses = draws.shuffled([hair, share - hair] + [share] * (count - 1))
    places = [atom["at"] for atom in given["measure"]["atoms"]]
    atoms = [{"at": list(values.choice(places)), "mass": text(mass)} for mass in masses]
    given["measure"] = {"atoms": atoms}
    values.flags["near-tie"] = True
    return scaled(values, given)


def rounded_level(name: str, dimension: int, draws: Draws) -> Draft:
    """A cut whose p is a float beside a daughter's share, so that p H(B) rounds to its mass."""
    values = CaseDraws(draws, 1000)
    while True:
        given = _scene(name, dimension, values)
        H, box = measure_from(given["measure"]), box_from(given.get("parent") or given["box"])
        t = values.choice(H.marginal_atoms(given["axis"]))
        lower = box.core.intersect(given["axis"], "<=", t)
        part = box_from(given["first"]) if "first" in given else lower
        if part and 0 < H(part) < H(box) != 2 * H(part):
            break
    share = max(H(part), H(box) - H(part)) / H(box)
    step = values.choice([-1, 0, 0, 0, 1]) * two_to(-values.floats.bits)
    values.flags["near-tie"] = True
    return scaled(values, given | {"p": text(values.floats.nearest(share) + step)})


def faint_scene(name: str, dimension: int, draws: Draws) -> Draft:
    """A scene with a tiny share of the mass, so that products underflow and differences cancel."""
    values = CaseDraws(draws, 1000)
    given, floats, is_cut = _scene(name, dimension, values), values.floats, "cut" in name
    # A norm is about the square of the share, and is kept clear of the subnormal floats.
    depth = floats.top * values.choice([1, 2] if name == "norm" else [1, 2, 5, 6]) // 8
    # Sums in `cut_cases` must be exact in the floats, so there the rest is one mass and no float.
    depth, step = (max(depth, 60), 1000) if name == "cut_cases" else (depth, floats.bits)
    levels = [two_to(-min(i, depth)) for i in range(0, depth + step, step)]
    for atoms in [x["atoms"] for x in objects_in(given) if "atoms" in x]:
        for atom in atoms:
            atom["mass"] = text(rational(atom["mass"]) * levels[-1])
        home = atoms[0]["at"]
        place = [values.choice(["-9", "-9", "9"])] * len(home) if is_cut or draws.below(2) else home
        atoms += [{"at": list(place), "mass": text(x - y)} for x, y in pairwise(levels)]
        atoms[:] = draws.shuffled(atoms)
    if name == "risk" and values.one_in(2):
        given |= {"prior_f": text(levels[-1]), "losses": [text(3 / levels[-1]), "1"]}
        values.flags["unequal-costs"] = True
    values.flags["extreme"] = True
    return scaled(values, given)


def improper_scene(name: str, dimension: int, draws: Draws) -> Draft:
    """A scene whose masses miss 1 by a little, or reach it only with a negative one."""
    values = CaseDraws(draws, 1000)
    given, hair = _scene(name, dimension, values), values.hair()
    atoms = given["measure"]["atoms"]
    for mass in values.choice([[hair], [-hair, hair], [hair, hair, -hair]]):
        atoms.insert(values.place(len(atoms)), {"at": list(atoms[0]["at"]), "mass": text(mass)})
    if values.one_in(3):
        heaviest = max(atoms, key=lambda atom: rational(atom["mass"]))
        heaviest["mass"] = text(rational(heaviest["mass"]) - 2 * hair)
    return scaled(values, given)


RECIPES = [bordered_scene, tilted_scene, rounded_level, faint_scene, improper_scene]
