"""The floating-point formats that libraries use, and where a cast moves a split's threshold."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from partition_ref.data.columns import Numbers, nearest_double, nearest_floats, nearest_single
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Infinity, extended
from partition_ref.gordon_olshen.trees.split import Exact, Face, FaceRelation

Width: TypeAlias = Literal["float64", "float32"]
"""A format of binary floats."""
WIDTHS: tuple[Width, Width] = ("float64", "float32")

_SINGLE_OVERFLOW = 2.0**128


@dataclass(frozen=True)
class Precision:
    """A library's number format and tolerances.

    The library casts X to `numbers`. Unless that is "exact", it holds weights and responses as
    doubles.
    """

    numbers: Numbers = "exact"
    feature_tolerance: Exact = Fraction(0)
    """The library never splits between neighbouring values that are this close."""
    impurity_tolerance: Exact = Fraction(0)
    """A node with no more impurity than this counts as pure."""
    decrease_tolerance: Exact = Fraction(0)
    """This is added to a gain before it is compared with `min_impurity_decrease`."""

    def held(self, x: Any) -> Any:
        """A value of X after the library's cast."""
        if self.numbers == "exact":
            return x if isinstance(x, float) else Fraction(x)
        return nearest_double(x) if self.numbers == "float64" else nearest_single(nearest_double(x))

    def all_held(self, values: Sequence[Any]) -> Sequence[Any]:
        """`held`, for a column."""
        if self.numbers == "exact":
            return list(map(self.held, values))
        return nearest_floats(values, self.numbers)

    def face(self, relation: FaceRelation, threshold: Exact) -> Face:
        """The exact test on doubles that is equivalent to the library's test after its cast.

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
        """The largest value that the library would not split from x. x must already be cast."""
        reach = x + self.feature_tolerance
        return nearest_single(float(reach)) if self.numbers == "float32" else reach


def check_numbers(numbers: object) -> None:
    if numbers not in WIDTHS:
        raise InputError(f"`numbers` is {shown(numbers)}, but must be one of {WIDTHS}")


def next_single(x: float, direction: int) -> float:
    """The next float32 above the float32 x, or with `direction` −1 the next below."""
    if x == 0:
        return direction * 2.0**-149
    (bits,) = struct.unpack("I", struct.pack("f", x))
    step = direction if x > 0 else -direction
    neighbour: float = struct.unpack("f", struct.pack("I", bits + step))[0]
    return neighbour


def single_of(number: float | str | Fraction) -> float:
    """The float32 nearest to a number or to decimal text, without double rounding."""
    double = float(number)
    near = nearest_single(double)
    other = 2 * double - near
    if near != double and math.isfinite(near) and nearest_single(other) == other:
        # The double is halfway between two float32s, but the number itself may not be.
        exact = Fraction(number)
        return min(near, other, key=lambda x: abs(Fraction(x) - exact))
    return near


def float_from(value: object, name: str, width: Numbers = "float64") -> float:
    """A user's number, correctly rounded to `width`.

    An infinity is accepted, but overflow is not.
    """
    exact = extended(value, name)
    if isinstance(exact, Infinity):
        return math.inf if exact > 0 else -math.inf
    near = nearest_double(exact)
    held = single_of(exact) if width == "float32" and math.isfinite(near) else near
    if math.isinf(held):
        raise InputError(f"{name} is {shown(value)}, which is too large for a {width}")
    return held
