"""Recipes for scenes that random draws seldom give, such as two subsides that share a corner."""

import json
from collections.abc import Callable
from copy import deepcopy
from fractions import Fraction
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import Infinity, extended, number_text
from partition_ref.oracle.operation import Draft
from partition_ref.oracle.stress.boxes import Json, coordinates_in, objects_in
from partition_ref.oracle.stress.clauses import bordered_scene

_HUGE = 2**1021  # Eight times this overflows a double.
_CORNER = "{0} [0,1)", "[0,1] {0}"  # Two subsides that both hold the origin.


def _box(core: str, *subsides: str) -> Json:
    """A box from pieces such as "[0,1) {2}"."""
    sides = [(side[1:-1].split(","), side[0] in "[{", side[-1] in "]}") for side in core.split()]
    a, b = ([ends[k] for ends, _, _ in sides] for k in (0, -1))
    found = {"a": a, "b": b, "r": [lower + 2 * upper for _, lower, upper in sides]}
    return found | ({"subsides": [_box(piece) for piece in subsides]} if subsides else {})


def _atoms(*places: str) -> Json:
    """Equal masses at these points."""
    return {
        "atoms": [{"at": x.split(), "mass": number_text(Fraction(1, len(places)))} for x in places]
    }


def _cut(*places: str, **boxes: Json) -> Json:
    return {**boxes, "axis": 0, "p": "0.5", "measure": _atoms(*places)}


def _leaves(**by_vote: list[Json]) -> list[Json]:
    return [{"box": box, "says": vote} for vote, boxes in by_vote.items() for box in boxes]


_AT_INFINITY = [{"box": _box("{inf}")}, {"box": _box("[0,1] {inf}")}]
SCENES: dict[str, list[Json]] = {
    "membership": [
        {"box": _box("(-inf,1]"), "point": ["-inf"]},
        {"box": _box("[0,1]"), "point": ["1", "1"]},
        {"box": _box("[0,1]") | {"r": [-1]}, "point": ["1"]},
        {"box": _box("(0,1)") | {"subsides": [_box("{1}") | {"r": [7]}]}, "point": ["1"]},
    ],
    "subside": [{"candidate": _box("{1} [0,1]"), "base": _box("(0,1) (-inf,inf)")}],
    "box": [{"box": _box("(1,inf)", "{inf}")}, {"box": _box("[0,1)", "(0,1]", "(1,1]")}],
    "dimension": _AT_INFINITY,
    "vertices": _AT_INFINITY,
    "closure": [*_AT_INFINITY, {"box": _box("{1} [1,1)")}],
    "refinement": [
        {"boxes": [_box("[1,inf]")], "coarser": [_box("[1,inf)")], "domain": _box("[1,inf)")}
    ],
    "cut_cases": [
        _cut("1", parent=_box("[0,2]"), first=_box("[0,1)", "{1}"), second=_box("[1,2]")),
        _cut(
            "5 5",
            parent=_box("(0,2) (0,1)", "(0,2) {0}"),
            first=_box("(0,1] (0,1)", "(0,1] {0}"),
            second=_box("(1,2) (0,1)", "[1,2) {0}"),
        ),
        _cut(
            *("0 0", "1.5 0.5"),
            parent=_box("(0,2) (0,1)", *_CORNER),
            first=_box("(0,1] (0,1)", *_CORNER),
            second=_box("(1,2) (0,1)"),
        ),
    ],
    "quantile_cut": [
        _cut("1 0.5", box=_box("(0,1) (0,1)", "(0,1] {0}", "{1} (0,1)")),
        _cut("5 5", box=_box("(0,1) (0,1)", "(0,1) {0}", "(0,1) {0}")),
        _cut("0 0", "1 0", "1 0", "1 0", box=_box("(0,4] (0,4)", "{0} [0,3]")),
        _cut("0", box=_box(f"({6 * _HUGE},{7 * _HUGE})")),
        _cut(f"{7 * _HUGE}", box=_box(f"({-6 * _HUGE},{6 * _HUGE})")),
    ],
    "risk": [
        {
            "leaves": _leaves(
                G=[_box("(1,inf) (0,inf)", "{1} [0,inf)", "[1,inf) {0}")],
                F=[_box("(-inf,1) (-inf,inf)"), _box("[1,inf) (-inf,0)")],
            ),
            "f": _atoms("1 0"),
            "g": _atoms("2 1"),
        },
        {
            "leaves": _leaves(F=[_box("(-inf,inf)")]),
            "f": _atoms("1"),
            "g": _atoms("2"),
            "prior_f": number_text(1 - Fraction(1, 2**53)),
            "losses": ["1", "3"],
        },
    ],
}


def rare_scene(name: str, index: int, draws: Draws) -> Draft:
    """One of an operation's `SCENES`, shrunk a little and perhaps mirrored."""
    given = deepcopy(SCENES[name][index])
    factor = Fraction(draws.choice([-1, 1]) * draws.between(12, 16), 16)
    _move(given, lambda x: x * factor)
    for box in (x for x in objects_in(given) if "r" in x and factor < 0):
        box["a"], box["b"], box["r"] = (
            box["b"],
            box["a"],
            [{1: 2, 2: 1}.get(r, r) for r in box["r"]],
        )
    return Draft(given, {"subside": any("subsides" in x for x in objects_in(given))})


def huddled_scene(name: str, dimension: int, draws: Draws) -> Draft:
    """A scene for exact ports, in which all the finite coordinates have one nearest double."""
    drawn, flags, _ = bordered_scene(name, dimension, draws)
    given = json.loads(json.dumps(drawn))  # No two of its vectors are then one list.
    values = {extended(x) for vector in coordinates_in(given) for x in vector}
    ranks = {x: rank for rank, x in enumerate(sorted(values))}
    _move(given, lambda x: x if isinstance(x, Infinity) else 1 + Fraction(ranks[x], 10**20))
    return Draft(given, {"subside": flags.get("subside", False), "near-tie": True})


def _move(given: Any, change: Callable[[Any], Any]) -> None:
    """Change each coordinate, an infinite one too."""
    for vector in coordinates_in(given):
        vector[:] = [number_text(change(extended(x))) for x in vector]


RECIPES = [rare_scene, huddled_scene]
