"""Explains in words why two trees give a row different values."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.exact.numbers import printable
from partition_ref.models.compare.tree_pair import Summand, TreePair
from partition_ref.models.doubles import FIRST, double_of, holds
from partition_ref.models.fork import Fork
from partition_ref.models.precision import next_single

WitnessKind: TypeAlias = Literal[
    "nan",
    "zero",
    "category",
    "relation",
    "cast",
    "threshold",
    "shape",
    "leaf",
    "base",
    "link",
    "class",
    "tie",
    "sparse",
    "rounding",
    "library",
    "refusal",
]

_REASONS: dict[WitnessKind, str] = {
    "nan": "NaN goes different ways",
    "zero": "a value that counts as zero, or as missing, has a rule of its own in only one",
    "category": "they read this value as different categories, or list different ones",
    "relation": "one has < where the other has <=",
    "cast": "a cast to float32, of the value or of the threshold, moves the face",
    "threshold": "the thresholds differ",
}


def cause(pair: TreePair, keys: Sequence[int], names: Sequence[str]) -> tuple[WitnessKind, str]:
    """Follow the row down both trees, to the first nodes at which they disagree."""
    a, b = pair.a, pair.b
    if not (a.tree and b.tree):
        side, alone = ("a", a) if a.tree else ("b", b)
        return "shape", f"{side}'s tree {alone.number} has no partner in the other model"
    i = j = 0
    while True:
        one, other = a.tree.entries[i], b.tree.entries[j]
        where = f"a's {_node(a, i)} and b's {_node(b, j)}"
        if not (isinstance(one, Fork) or isinstance(other, Fork)):
            return "leaf", f"the leaves have different values: {where}"
        if not (isinstance(one, Fork) and isinstance(other, Fork) and one.axis == other.axis):
            return "shape", f"the trees ask different questions: {where}"
        key, name = keys[one.axis], printable(names[one.axis])
        turn_a, turn_b = _turn(a, i, key), _turn(b, j, key)
        if turn_a.goes_with_minus_infinity != turn_b.goes_with_minus_infinity:
            kind = _kind(one, other, x := double_of(key))
            return kind, (
                f"{_REASONS[kind]}. At {name} = {x}, a's {_node(a, i)} takes {one.text(name)} as "
                f"{turn_a.is_left}, and b's {_node(b, j)} takes {other.text(name)} as "
                f"{turn_b.is_left}"
            )
        i, j = turn_a.child, turn_b.child


def _node(summand: Summand, index: int) -> str:
    assert summand.tree
    noun = "node" if summand.tree.routings[index] else "leaf"
    return f"tree {summand.number}, {noun} {summand.tree.ids[index]}"


class _Turn(NamedTuple):
    """Where one split sends a row."""

    child: int
    is_left: bool
    goes_with_minus_infinity: bool
    """Whether -inf goes the same way. Libraries disagree on which side is the left one."""


def _turn(summand: Summand, index: int, key: int) -> _Turn:
    routing = summand.routings()[index]
    assert routing
    is_left = holds(routing[1], key)
    return _Turn(
        routing[3] if is_left else routing[4], is_left, is_left == holds(routing[1], FIRST)
    )


def _kind(one: Fork, other: Fork, x: float) -> WitnessKind:
    if math.isnan(x):
        return "nan"
    if one.band != other.band and any(b and b.low <= x <= b.high for b in (one.band, other.band)):
        return "zero"
    if not (one.is_cut and other.is_cut):
        return "category"
    s, t = sorted(float(fork.values[0]) for fork in (one, other))
    if s == t:
        held = {nearest_single(x) if d.numbers == "float32" else x for d in (one, other)}
        return "relation" if held == {s} else "cast"
    near_s, near_t = nearest_single(s), nearest_single(t)
    # Check whether one threshold is the other, rounded up or down to a float32.
    is_rounded = (near_s == s and math.isfinite(s) and t < next_single(s, 1)) or (
        near_t == t and math.isfinite(t) and s > next_single(t, -1)
    )
    return "cast" if is_rounded or near_s == near_t else "threshold"
