"""Recipes for the operations on boxes and measures. Each is built in ranks, and then scaled."""

from collections.abc import Iterator
from copy import deepcopy
from fractions import Fraction
from itertools import pairwise
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import rational
from partition_ref.oracle.arguments import input_json
from partition_ref.oracle.operation import Draft
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.stress.splits import draw_costs, full_costs
from partition_ref.oracle.stress.values import CaseDraws, text, texts, two_to

Json = dict[str, Any]

_INFINITE = ("-inf", "inf")
_MEASURES = ("measure", "f", "g")


def objects_in(value: Any) -> Iterator[Json]:
    """Every object within a JSON value."""
    if isinstance(value, dict):
        yield value
    for entry in value.values() if isinstance(value, dict) else value:
        if isinstance(entry, dict) or (
            isinstance(entry, list) and entry and type(entry[0]) is dict
        ):
            yield from objects_in(entry)


def coordinates_in(
    given: Json, keys: tuple[str, ...] = ("a", "b", "at", "point")
) -> list[list[Any]]:
    return [found[key] for found in objects_in(given) for key in keys if key in found]


def scaled(values: CaseDraws, given: Json) -> Draft:
    """Replace the coordinates on each axis by awkward floats that are in the same order."""
    vectors = coordinates_in(given)
    for axis in range(len(vectors[0])):
        finite = [vector for vector in vectors if vector[axis] not in _INFINITE]
        exact = {
            x: x if type(x) is int else Fraction(x) for x in {vector[axis] for vector in finite}
        }
        rank_of = {x: i for i, x in enumerate(sorted(set(exact.values())))}
        rank = {x: rank_of[exact[x]] for x in exact}
        column = values.coordinates([rank[vector[axis]] for vector in finite]) if finite else []
        for vector, x in zip(finite, column, strict=True):
            vector[axis] = x
    sizes = {"large-n": len(vectors) >= 1000, "large-p": len(vectors[0]) >= 100}
    return Draft(given, values.flags | sizes)


def _scene(name: str, values: CaseDraws) -> Json:
    """One of the small scenes of the first edition, where every kind of face and tie occurs."""
    while True:
        given: Json = input_json(OPERATIONS[name].batches[0].draft(values.draws).input)
        if all(rational(x["mass"]).denominator % 3 for x in objects_in(given) if "mass" in x):
            return given


def _masses(values: CaseDraws, count: int, is_exact: bool) -> list[str]:
    """Floats that add up to 1. If `is_exact`, the sum of every subset is exactly a float too."""
    if is_exact or count > 300 or values.one_in(2):
        bits = values.between(
            count.bit_length() + 1, 20 if values.is_huge else values.floats.bits - 4
        )
        posts = [0, *sorted(values.below(2**bits, count - 1)), 2**bits]
        return texts([(high - low) / 2**bits for low, high in pairwise(posts)])
    values.flags["extreme"] = True
    step = max(1, min(values.floats.bits - 1, values.floats.top // (3 * count)))
    levels = [two_to(-min(i * step, values.floats.top // 3)) for i in range(count)]
    masses = [high - low for high, low in pairwise(levels)] + levels[-1:]
    return values.draws.shuffled(texts(masses))


def _reweigh(name: str, values: CaseDraws, atoms: list[Json]) -> None:
    if name not in ("cut_cases", "quantile_cut") and not values.one_in(3):
        for atom, mass in zip(atoms, _masses(values, len(atoms), False), strict=True):
            atom["mass"] = mass
    elif len(atoms) > 1 and not values.one_in(4):  # What was a tie is now nearly one.
        hair, (giver, taker, *_) = values.hair(), values.draws.shuffled(atoms)
        giver["mass"] = text(rational(giver["mass"]) - hair)
        if name != "mass" or not values.one_in(3):
            taker["mass"] = text(rational(taker["mass"]) + hair)


def lifted_scene(name: str, dimension: int, draws: Draws) -> Draft:
    """A small scene embedded in `dimension` axes. At most one added axis affects the answer."""
    values = CaseDraws(draws, 12 * dimension)
    given = _scene(name, values)
    for key in (key for key in _MEASURES if key in given):
        _reweigh(name, values, given[key]["atoms"])
    own = len(coordinates_in(given)[0])
    dimension = max(dimension, own)
    # Axes that are 32, 64 or 256 apart share a bit in a mask that is too narrow.
    stride = max(x for x in (1, 8, 32, 64, 256) if (own - 1) * x < dimension)
    places = [dimension - 1 - i * stride for i in range(own)]
    places = values.permutation(dimension)[:own] if values.one_in(3) else draws.shuffled(places)
    low, high = _INFINITE if name == "risk" or values.one_in(4) else (0, 2)
    code = 0 if low else values.between(0, 3)
    for key, filler in {"a": low, "b": high, "r": code, "at": 1, "point": 1}.items():
        for vector in coordinates_in(given, (key,)):
            at = dict(zip(places, vector, strict=True))
            vector[:] = [at.get(axis, filler) for axis in range(dimension)]
    if "axis" in given:
        given["axis"] = places[given["axis"]]
    if (spare := values.place(dimension)) not in places and not low and values.one_in(2):
        key = {"membership": "point", "mass": "at", "norm": "at"}.get(name, values.choice("ab"))
        values.choice(coordinates_in(given, (key,)))[spare] = {"a": 1, "b": 3}.get(key, 2)
    return scaled(values, given)


def crowded_scene(name: str, count: int, draws: Draws) -> Draft:
    """A small scene with `count` atoms, on its faces and between them."""
    values = CaseDraws(draws, 3 * count)
    given = _scene(name, values)
    vectors = coordinates_in(given)
    marks = [
        sorted({0, *(int(120 * Fraction(x)) for x in column if x not in _INFINITE)})
        for column in zip(*vectors, strict=True)
    ]
    for vector in vectors:
        vector[:] = [x if x in _INFINITE else int(120 * Fraction(x)) for x in vector]
    keys = [key for key in _MEASURES if key in given]
    for key in keys:
        size = count if key == keys[-1] or count < 10_000 else 300
        columns = []
        for own in marks:
            places = [*own * 20, *range(own[0] - 9, own[-1] + 9, 3)]
            columns.append([places[i] for i in values.below(len(places), size)])
        given[key] = _measure(values, columns, name == "cut_cases")
    return scaled(values, given)


def _measure(values: CaseDraws, columns: list[list[int]], is_exact: bool = False) -> Json:
    points = list(zip(*columns, strict=True))
    masses = _masses(values, len(points), is_exact)
    values.flags["atom"] = True
    order = values.order(columns[0])
    return {"atoms": [{"at": list(points[row]), "mass": masses[row]} for row in order]}


def many_faces(name: str, dimension: int, draws: Draws) -> Draft:
    """An open cube with a subside in nearly each face, and points on those faces."""
    values = CaseDraws(draws, 4 * dimension**2)

    def along(axis: int, entry: int, others: int) -> list[int]:
        return [entry if i == axis else others for i in range(dimension)]

    def subside(axis: int, end: int, reach: int = 4) -> Json:
        return {"a": along(axis, end, 0), "b": along(axis, end, reach), "r": along(axis, 3, 0)}

    faces = [(axis, end) for axis in range(dimension) for end in (0, 4)]
    bare = faces.pop(values.place(len(faces)))
    chosen = faces[values.place(len(faces))]
    box = {"a": [0] * dimension, "b": [4] * dimension, "r": [0] * dimension}
    subsides = [subside(*face) for face in faces]
    given: Json = {"box": box | {"subsides": subsides}}
    if name == "box":
        extras = [subside(*bare), subside(*chosen), subside(*chosen, 2), subside(bare[0], 2)]
        subsides.insert(values.place(len(subsides) + 1), values.choice(extras))
    elif name == "membership":
        given["point"] = along(*values.choice([bare, chosen, faces[-1]]), 1)
    else:
        points = [along(*face, 1) for face in (bare, chosen, *faces[-6:])]
        given["measure"] = _measure(values, list(map(list, zip(*points, strict=True))))
    values.flags |= {"subside": True, "on-face": True}
    return scaled(values, given)


def many_boxes(name: str, count: int, draws: Draws) -> Draft:
    """A partition into `count` boxes. For the operation "partition" it may have a fault."""
    values, dimension = CaseDraws(draws, 6 * count), draws.between(1, 3)
    side = 8 * count
    whole = {"a": [0] * dimension, "b": [side] * dimension, "r": [0] * dimension}
    boxes: list[Json] = [deepcopy(whole)]
    while len(boxes) < count:
        lower, axis = values.choice(boxes), draws.below(dimension)
        if (a := lower["a"][axis]) + 4 <= (b := lower["b"][axis]):
            boxes.append(upper := {key: ends.copy() for key, ends in lower.items()})
            lower["b"][axis] = upper["a"][axis] = values.between(a + 2, b - 2)
            owner = values.between(0, 1)
            lower["r"][axis] = lower["r"][axis] & 1 | 2 * owner
            upper["r"][axis] = upper["r"][axis] & 2 | 1 - owner
    boxes = [boxes[i] for i in values.order([box["a"] for box in boxes])]
    given: Json = {"boxes": boxes, "domain": whole}
    if name == "partition":
        _spoil(values, boxes, draws.below(dimension))
        return scaled(values, given)

    def measure() -> Json:
        size = values.choice([40, 150, 300])
        homes = [boxes[i] for i in (*range(-4, 4), *values.below(count, size))]
        columns = [
            [home["b"][i] - x for home, x in zip(homes, values.below(2, len(homes)), strict=True)]
            for i in range(dimension)
        ]
        return _measure(values, columns)

    if name == "norm":
        return scaled(values, given | {"axis": draws.below(dimension), "measure": measure()})
    votes = zip(boxes, values.below(2, count), strict=True)
    given = {"leaves": [{"box": box, "says": "FG"[x]} for box, x in votes]}
    given |= {"f": measure(), "g": measure(), **draw_costs(values)}
    for vector in coordinates_in(given, ("a", "b")):
        vector[:] = [{0: "-inf", side: "inf"}.get(x, x) for x in vector]
    return scaled(values, given)


def _spoil(values: CaseDraws, boxes: list[Json], axis: int) -> None:
    """Usually spoil one box: change a face, move it by one step, drop it or repeat it."""
    box = boxes[place := values.place(len(boxes))]
    match values.choice(["none", "none", "face", "face", "end", "slid", "dropped", "twice"]):
        case "face":
            box["r"][axis] ^= values.between(1, 2)
        case "end":
            box[values.choice("ab")][axis] += values.sign()
        case "slid":  # The volumes still add up.
            box["a"][axis] += 1
            box["b"][axis] += 1
        case "dropped":
            del boxes[place]
        case "twice":
            boxes.insert(values.place(len(boxes)), deepcopy(box))


def finely_priced_scene(name: str, dimension: int, draws: Draws) -> Draft:
    """A small scene, with costs that a narrower float would round."""
    given, flags, _ = lifted_scene(name, dimension, draws)
    return Draft({**given, **full_costs(CaseDraws(draws, 3))}, {**flags, "unequal-costs": True})


RECIPES = [finely_priced_scene, lifted_scene, crowded_scene, many_faces, many_boxes]
