"""How a library holds its numbers, and the exact face that a split then has."""

import math
import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from partition_ref.data.columns import Numbers, nearest_double, nearest_single
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Infinity, extended
from partition_ref.gordon_olshen.trees.split import Exact, Face, FaceRelation

Width: TypeAlias = Literal["float64", "float32"]
WIDTHS: tuple[Width, Width] = ("float64", "float32")

_SINGLE_OVERFLOW = 2.0**128


@dataclass(frozen=True)
class Precision:
    """What a library can tell apart.

    It holds X as `numbers`; unless that is exact, it holds weights and responses as doubles.
    """

    numbers: Numbers = "exact"
    feature_tolerance: Exact = Fraction(0)
    """Neighbouring values this close are not cut apart."""
    impurity_tolerance: Exact = Fraction(0)
    """A node with no more impurity than this counts as pure."""
    decrease_tolerance: Exact = Fraction(0)
    """This is added to a gain before it is held against `min_impurity_decrease`."""

    def held(self, x: Any) -> Any:
        """A value of X, as the library holds it."""
        if self.numbers == "exact":
            return x if isinstance(x, float) else Fraction(x)
        return nearest_double(x) if self.numbers == "float64" else nearest_single(nearest_double(x))

    def all_held(self, values: Sequence[Any]) -> Sequence[Any]:
        """`held`, for a column."""
        if self.numbers == "exact":
            return list(map(self.held, values))
        doubles = values if isinstance(values, array) else map(nearest_double, values)
        return array("d" if self.numbers == "float64" else "f", doubles)

    def face(self, relation: FaceRelation, threshold: Exact) -> Face:
        """Which doubles pass a test that the library makes after its cast.

        >>> Precision("float32").face("<=", 0.5)
        Face(relation='<=', value=0.5000000298023224)
        """
        stated = Face(relation, threshold)
        if self.numbers != "float32":
            return stated
        last = nearest_single(float(threshold))
        if not stated.is_left(last):
            last = next_single(last, -1)
        # The cast rounds to nearest, so the face is halfway to the next float32. That midpoint is
        # a double, and casting it shows where the tie goes.
        low, high = max(last, -_SINGLE_OVERFLOW), min(next_single(last, 1), _SINGLE_OVERFLOW)
        middle = (low + high) / 2
        return Face("<=" if nearest_single(middle) == last else "<", middle)

    def reach(self, x: Exact) -> Exact:
        """The largest value that it would not cut apart from x, given as it holds it."""
        reach = x + self.feature_tolerance
        return nearest_single(float(reach)) if self.numbers == "float32" else reach


def check_numbers(numbers: object) -> None:
    if numbers not in WIDTHS:
        raise InputError(f"`numbers` is {shown(numbers)}, but must be one of {WIDTHS}")


def next_single(x: float, direction: int) -> float:
    """The float32 next above a float32, or with direction −1 next below."""
    if x == 0:
        return direction * 2.0**-149
    (bits,) = struct.unpack("I", struct.pack("f", x))
    step = direction if x > 0 else -direction
    neighbour: float = struct.unpack("f", struct.pack("I", bits + step))[0]
    return neighbour


def single_of(number: float | str | Fraction) -> float:
    """The float32 nearest to a number or its digits, rounded once and not by way of a double."""
    double = float(number)
    near = nearest_single(double)
    other = 2 * double - near
    if near != double and math.isfinite(near) and nearest_single(other) == other:
        # The double is halfway between two float32s, where the number itself may not be.
        exact = Fraction(number)
        return min(near, other, key=lambda x: abs(Fraction(x) - exact))
    return near


def float_from(value: object, name: str, width: Numbers = "float64") -> float:
    """The float of this width that a user's number names. It may be an infinity."""
    exact = extended(value, name)
    if isinstance(exact, Infinity):
        return math.inf if exact > 0 else -math.inf
    near = nearest_double(exact)
    held = single_of(exact) if width == "float32" and math.isfinite(near) else near
    if math.isinf(held):
        raise InputError(f"{name} is {shown(value)}, which is too large for a {width}")
    return held
