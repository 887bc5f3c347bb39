"""How a library holds its numbers, and the exact face that a split then has."""

import struct
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.samples.columns import Numbers, nearest_single
from partition_ref.trees.split import Exact, Face, FaceRelation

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


def next_single(x: float, direction: int) -> float:
    """The float32 next above a float32, or with direction −1 next below."""
    if x == 0:
        return direction * 2.0**-149
    (bits,) = struct.unpack("I", struct.pack("f", x))
    step = direction if x > 0 else -direction
    neighbour: float = struct.unpack("f", struct.pack("I", bits + step))[0]
    return neighbour
