"""A split of another library's tree, as the library states it, and the doubles that go each way."""

import math
import sys
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.data.columns import Numbers, nearest_double
from partition_ref.errors import InputError, shown
from partition_ref.gordon_olshen.scores.definitions import Side
from partition_ref.gordon_olshen.trees.split import Exact, Face, FaceRelation, Question, Split
from partition_ref.models import doubles
from partition_ref.models.doubles import (
    END,
    FIRST,
    INFINITY,
    NAN,
    SINGLE_STEP,
    Doubles,
    double_of,
    key_of,
)
from partition_ref.models.precision import Precision

ForkRelation: TypeAlias = Literal["<", "<=", "in", "floor in", "trunc in", "within"]
FORK_RELATIONS: tuple[ForkRelation, ...] = ("<", "<=", "in", "floor in", "trunc in", "within")

SIDES: tuple[Side, Side] = ("left", "right")

_SINGLE = Precision("float32")


class Band(NamedTuple):
    """The doubles from `low` to `high` go to `side`, whatever the relation says."""

    low: float
    high: float
    side: Side


class Fork(NamedTuple):
    """A split that sends a row `left` if x[axis], cast to `numbers`, is in `relation` to `values`.

    < and <= have one value, the threshold, which may be an infinity or NaN. "within" has the two
    ends of each of some closed intervals. For the other relations the values are categories, and
    the split looks up x itself, x rounded down, or x rounded toward 0. `left` and `right` are the
    positions of the children, and NaN goes to the side `missing`.
    """

    axis: int
    relation: ForkRelation
    values: tuple[Exact, ...]
    left: int
    right: int
    missing: Side | None
    numbers: Numbers
    band: Band | None = None

    @property
    def is_cut(self) -> bool:
        return self.relation in ("<", "<=")

    def sides(self) -> tuple[Doubles, Doubles]:
        """The doubles that go left, and those that go right.

        NaN is in neither if `missing` is None.
        """
        _, relation, values, _, _, missing, numbers, band = self
        if relation == "<" or relation == "<=":
            edge = first_failing(relation, values[0], numbers)
            if FIRST < edge < NAN and missing and not band:  # A shortcut for the usual case.
                if missing == "left":
                    return (FIRST, edge, NAN, END), (edge, NAN)
                return (FIRST, edge), (edge, END)
            left: Doubles = (FIRST, edge) if edge > FIRST else ()
        elif relation == "within":
            if numbers != "float64":
                raise InputError("a split by intervals must have the `numbers` 'float64'")
            left = doubles.intervals(list(map(float, values)))
        else:
            left = doubles.joined(map(self._category, values))
        if band:
            inside = doubles.between(band.low, band.high)
            outside = doubles.intersection(left, doubles.complement(inside))
            left = doubles.union(outside, inside) if band.side == "left" else outside
        if missing == "left":
            left = (*left[:-1], END) if left[-1:] == (NAN,) else left + doubles.ONLY_NAN
        right = doubles.complement(left)
        return left, right if missing else doubles.intersection(right, doubles.NUMBERS)

    def _category(self, value: Exact) -> tuple[int, int]:
        """The run of keys that the split treats as this category."""

        def edge(relation: FaceRelation, threshold: Exact) -> int:
            return first_failing(relation, threshold, self.numbers)

        if self.relation == "in":
            return edge("<", value), edge("<=", value)
        if not 0 <= value < 2**31 or value % 1:
            raise InputError(f"the category {shown(value)} is no whole number from 0 to 2³¹ - 1")
        is_wide = value == 0 and self.relation == "trunc in"
        return edge("<=", -1.0) if is_wide else edge("<", value), edge("<", value + 1)

    def split(self) -> Split:
        """The equivalent exact `Split`, with any cast folded into its faces.

        Region 0 is the left.
        """
        missing = None if self.missing is None else SIDES.index(self.missing)
        if (self.relation == "<" or self.relation == "<=") and not self.band:
            if -math.inf < (threshold := self.values[0]) < math.inf:
                face = Precision(self.numbers).face(self.relation, threshold)
            else:
                face = _face(first_failing(self.relation, threshold, self.numbers))
            return Split.cut(self.axis, face.value, face.relation, missing)
        left = self.sides()[0]
        faces = tuple([_face(edge) for edge in left if FIRST < edge < NAN])
        regions = (0, 1) if left[:1] == (FIRST,) else (1, 0)
        alternating = (regions * (len(faces) + 1))[: len(faces) + 1]
        return Split((Question(self.axis, faces, alternating, missing),))

    def text(self, name: str) -> str:
        """The question, as in `float32(age) <= 0.5`."""
        x = f"float32({name})" if self.numbers == "float32" else name
        if self.is_cut:
            return f"{x} {self.relation} {self.values[0]}"
        if self.relation == "within":
            return (
                f"{x} within {shown(list(zip(self.values[::2], self.values[1::2], strict=True)))}"
            )
        rounding = self.relation.removesuffix("in").strip()
        return f"{f'{rounding}({x})' if rounding else x} in {shown(list(self.values))}"


def first_failing(relation: FaceRelation, threshold: Exact, numbers: Numbers) -> int:
    """The key of the least double that, cast to `numbers`, is not in `relation` to `threshold`."""
    if isinstance(threshold, float) and doubles.has_evenly_spaced_singles(key := key_of(threshold)):
        last = key - (relation == "<")
        if numbers != "float32":
            return last + 1
        # The fast path of `Precision.face`: the midpoint to the next float32, with ties to even.
        single = last // SINGLE_STEP
        return single * SINGLE_STEP + SINGLE_STEP // 2 + 1 - single % 2
    if threshold != threshold:
        return FIRST
    if (relation, threshold) in (("<=", math.inf), ("<", -math.inf)):
        return NAN if relation == "<=" else FIRST
    face = _SINGLE.face(relation, threshold) if numbers == "float32" else Face(relation, threshold)
    near = nearest_double(face.value)
    return key_of(near) + face.is_left(near)


def _face(edge: int) -> Face:
    """A face between the keys `edge` - 1 and `edge`, placed on the double whose last bit is 0."""
    if FIRST + 1 < edge < INFINITY:
        return Face("<=", double_of(edge - 1)) if edge % 2 else Face("<", double_of(edge))
    return Face("<=", sys.float_info.max) if edge > 0 else Face("<", -sys.float_info.max)
