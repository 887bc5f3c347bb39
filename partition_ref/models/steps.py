"""The steps that come before a model's trees, and how a split is pulled back through them.

Each step maps one column's doubles to doubles. The rows that a split sends left are therefore the
*preimage* of a set of doubles, which is found exactly (chapter 19). The readers of scikit-learn and
of ONNX only say which steps their library takes.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.data.columns import nearest_single
from partition_ref.models import doubles
from partition_ref.models.doubles import FIRST, NAN, Doubles, double_of, key_of
from partition_ref.models.fork import Band, Fork, first_failing
from partition_ref.models.precision import Width
from partition_ref.models.understood import unreadable

Operation: TypeAlias = Literal["+", "*", "/", "max", "min", "trunc", "float32"]
_Function: TypeAlias = Callable[[float, float], float]

_EDGES_LISTED = 8
_whole_from = lru_cache(maxsize=2**14)(doubles.whole_from)

# Each operation on x and a constant c, and a guess at the least x for which it reaches y.
_OPERATIONS: dict[Operation, tuple[_Function, _Function]] = {
    "+": (operator.add, lambda y, c: y - c - (y - math.nextafter(y, -math.inf)) / 2),
    "*": (operator.mul, operator.truediv),
    "/": (operator.truediv, operator.mul),
    "max": (max, lambda y, _: y),
    "min": (min, lambda y, _: y),
    "trunc": (lambda x, _: math.modf(x)[1], lambda y, _: -(-y // 1) - (y <= 0)),
    "float32": (
        lambda x, _: nearest_single(x),
        lambda y, _: double_of(first_failing("<", y, "float32")),
    ),
}


class Monotone(NamedTuple):
    """One operation in doubles that never decreases, and that leaves NaN as it is."""

    operation: Operation
    constant: float = 0.0

    def __call__(self, x: float) -> float:
        return _OPERATIONS[self.operation][0](x, self.constant) if x == x else x

    def preimage(self, members: Doubles) -> Doubles:
        edges = tuple([self._first_reaching(x) if FIRST < x < NAN else x for x in members])
        return doubles.joined(doubles.runs(edges))

    def _first_reaching(self, edge: int) -> int:
        """The least key whose image is at least `edge`, by bisection. A poor guess only costs time.

        The result is `NAN` if no number has such an image.
        """
        (function, guess), y, c = _OPERATIONS[self.operation], double_of(edge), self.constant

        def reaches(key: int) -> bool:
            return key >= NAN or (key >= FIRST and function(double_of(key), c) >= y)

        high, stride = key_of(guess(y, c)), 1
        if reaches(low := high):
            while reaches(low := high - stride):
                high, stride = low, 2 * stride
        else:
            while not reaches(high := low + stride):
                low, stride = high, 2 * stride
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if reaches(middle) else (middle, high)
        return high


@dataclass(frozen=True, eq=False)
class Lookup:
    """Replaces each value whose key is in `table`, and every other value by `default`.

    An encoder has a default. An imputer has none, and leaves the other values as they are.
    """

    table: Mapping[int, float]
    default: float | None = None

    def __call__(self, x: float) -> float:
        return self.table.get(key_of(x), x if self.default is None else self.default)

    def preimage(self, members: Doubles) -> Doubles:
        if self.default is None:
            others = doubles.intersection(members, self._unlisted)
        else:
            others = self._unlisted if doubles.holds(members, key_of(self.default)) else ()
        inside = [(key, key + 1) for key, y in self._keys if doubles.holds(members, y)]
        return doubles.joined([*inside, *doubles.runs(others)])

    @cached_property
    def _keys(self) -> list[tuple[int, int]]:
        return [(key, key_of(y)) for key, y in self.table.items()]

    @cached_property
    def _unlisted(self) -> Doubles:
        return doubles.complement(points(self.table))


Step: TypeAlias = Monotone | Lookup
TO_SINGLE = Monotone("float32")


def points(keys: Iterable[int]) -> Doubles:
    return doubles.joined((key, key + 1) for key in keys)


class Feature(NamedTuple):
    """A column on its way to the trees: the input's column `axis`, after these `steps`."""

    axis: int
    dtype: str
    """The type in which the library now holds it, as NumPy names it. Text is "object"."""
    steps: tuple[Step, ...] = ()
    sparse_from: int | None = None
    """If it is in a sparse matrix, how many of the steps came before its zeros were left out."""

    def __call__(self, x: float) -> float:
        for step in self.steps:
            x = step(x)
        return x

    def preimage(self, members: Doubles) -> Doubles:
        for step in reversed(self.steps):
            members = step.preimage(members)
        return members

    def then(self, *steps: Step) -> "Feature":
        return self._replace(steps=(*self.steps, *steps))

    def cast(self, dtype: str) -> "Feature":
        is_rounded = dtype == "float32" != self.dtype
        return (self.then(TO_SINGLE) if is_rounded else self)._replace(dtype=dtype)

    def computed(self, operation: Operation, constant: float) -> "Feature":
        """The feature after one operation of its own type, which is float32 or float64."""
        if constant != constant:  # A scaler that was fitted on a column of NaN.
            return self.then(Lookup({}, constant))
        if math.isinf(constant) or (operation in ("*", "/") and constant <= 0):
            raise unreadable(f"a step that computes x {operation} {constant}")
        result = self.then(Monotone(operation, constant))
        return result.then(TO_SINGLE) if self.dtype == "float32" else result

    @property
    def is_encoded(self) -> bool:
        return any(isinstance(x, Lookup) and x.default is not None for x in self.steps)

    @property
    def plain_width(self) -> Width | None:
        """The format that the input is cast to, if nothing else is done to it."""
        if any(step != TO_SINGLE for step in self.steps):
            return None
        return "float32" if self.steps else "float64"

    def pulled_back(self, fork: Fork, holds_codes: bool = False) -> Fork:
        """The split of the input that sends each row where `fork` sends this feature of it.

        If the input `holds_codes`, only whole numbers count, and many codes may become one run.
        """
        can_cast = not fork.band and fork.relation != "within"
        if (width := self.plain_width) and (can_cast or width == "float64"):
            return fork._replace(axis=self.axis, numbers=min(width, fork.numbers))
        members = self.preimage(fork.sides()[0])
        if holds_codes and len(members) > _EDGES_LISTED:
            members = doubles.moved_up(members, _whole_from)
        return fork_of(self.axis, members, fork.left, fork.right)


def fork_of(axis: int, members: Doubles, inside: int, outside: int) -> Fork:
    """The plainest split that sends `members` to the child `inside`, and the rest to `outside`."""
    edges = [edge for edge in members if FIRST < edge < NAN]
    is_list = len(edges) % 2 == 0 and all(i + 1 == j for i, j in doubles.runs(tuple(edges)))
    is_cut = not is_list and len(edges) in (1, 3)
    # The left side of a cut has -inf, and that of any other split does not.
    if doubles.holds(members, FIRST) != is_cut:
        members, inside, outside = doubles.complement(members), outside, inside
    missing: Literal["left", "right"] = "left" if doubles.holds(members, NAN) else "right"
    if is_list:
        listed = tuple(map(double_of, edges[::2]))
        return Fork(axis, "in", listed, inside, outside, missing, "float64")
    if not is_cut:
        return Fork(axis, "within", doubles.ends_of(members), inside, outside, missing, "float64")
    cut, band = edges[0], None
    if len(edges) == 3:  # The shorter of the two bounded runs is an exception to the cut.
        first, second, third = edges
        if second - first < third - second:
            cut, band = third, Band(double_of(first), double_of(second - 1), "right")
        else:
            band = Band(double_of(second), double_of(third - 1), "left")
    return Fork(axis, "<=", (double_of(cut - 1),), inside, outside, missing, "float64", band)
