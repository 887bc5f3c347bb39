"""A sample's weights and responses as whole numbers, and their totals over some of its rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from math import gcd, lcm
from operator import add, mul
from typing import Any, NamedTuple, TypeVar

from partition_ref.errors import InputError
from partition_ref.exact.numbers import point
from partition_ref.gordon_olshen.scores.presorted import gather

_FEW_ROWS = 20
_Term = TypeVar("_Term", int, float)


def combined(lists: Iterable[list[_Term]], how: Callable[[_Term, _Term], _Term]) -> list[_Term]:
    """The outputs' lists made into one, position by position."""
    return reduce(lambda total, terms: list(map(how, total, terms)), lists)


class Multiples(NamedTuple):
    """Numbers as whole multiples of one unit."""

    counts: Sequence[int]
    unit: Fraction

    @staticmethod
    def of(values: Sequence[Any], name: str, most_bits: int | None = None) -> Multiples:
        """`most_bits` limits the length of each numerator, over their common denominator."""
        are_floats = _are_finite_floats(values)
        if are_floats and len(distinct := list(dict.fromkeys(values))) < len(values):
            # Equal values then share one long integer, and sums over them stay in the CPU's cache.
            counts, unit = Multiples.of(distinct, name, most_bits)
            return Multiples(list(gather(dict(zip(distinct, counts, strict=True)), values)), unit)
        are_plain = are_floats or set(map(type, values)) <= {int, Fraction}
        ratios = [x.as_integer_ratio() for x in (values if are_plain else point(values, name))]
        scale, longest = 1, max(numerator.bit_length() for numerator, _ in ratios)
        for denominator in {denominator for _, denominator in ratios}:
            scale = lcm(scale, denominator)
            if most_bits and scale.bit_length() + longest > most_bits:
                raise InputError(
                    f"over a common denominator, {name} would take over {most_bits:,} bits",
                    "past-limit",
                )
        return Multiples(
            [numerator * (scale // denominator) for numerator, denominator in ratios],
            Fraction(1, scale),
        ).reduced()

    def times(self, other: Multiples) -> Multiples:
        """The products, row by row."""
        return Multiples(
            list(map(mul, self.counts, other.counts)), self.unit * other.unit
        ).reduced()

    def reduced(self) -> Multiples:
        shared = gcd(*self.counts)
        if shared < 2:
            return self
        return Multiples([count // shared for count in self.counts], self.unit * shared)


def _are_finite_floats(values: Sequence[Any]) -> bool:
    return all(type(x) is float and x - x == 0 for x in values)


@dataclass(frozen=True)
class Responses:
    """Each row's weight, and for each output its response. Rows of weight 0 take no part."""

    weights: Sequence[int]
    outputs: Sequence[Sequence[int]]
    has_classes: bool
    """Whether each response is the number of a class, and not a quantity."""
    unit: Fraction = Fraction(1)
    """What a numeric response of 1 stands for."""

    @cached_property
    def squared_unit(self) -> tuple[int, int]:
        return (self.unit**2).as_integer_ratio()

    @cached_property
    def products(self) -> Sequence[Sequence[int]]:
        """For each output, w y at each row that takes part."""
        if self.is_unweighted:
            return self.outputs
        return [list(map(mul, self.weights, values)) for values in self.outputs]

    @cached_property
    def squares(self) -> list[int]:
        """w y², summed over the outputs."""
        each = (map(mul, *pair) for pair in zip(self.products, self.outputs, strict=True))
        return combined(map(list, each), add)

    @cached_property
    def is_unweighted(self) -> bool:
        return max(self.weights) == 1

    def part(self, rows: Sequence[int]) -> Part:
        weight = len(rows) if self.is_unweighted else sum(gather(self.weights, rows))
        sums: list[Any]
        if self.has_classes:
            sums = [self._class_weights(values, rows) for values in self.outputs]
        elif len(products := self.products) == 1:  # The usual case, without the loops' calls.
            sums = [products[0][rows[0]] if len(rows) == 1 else sum(gather(products[0], rows))]
        else:
            sums = [sum(gather(each, rows)) for each in products]
        return Part(self, rows, weight, sums)

    def _class_weights(self, classes: Sequence[int], rows: Sequence[int]) -> dict[int, int]:
        if self.is_unweighted and len(rows) > _FEW_ROWS:
            return Counter(gather(classes, rows))
        totals: dict[int, int] = {}
        for row in rows:
            totals[classes[row]] = totals.get(classes[row], 0) + self.weights[row]
        return totals


class Part(NamedTuple):
    """Some rows of positive weight, such as a node's."""

    responses: Responses
    rows: Sequence[int]
    weight: int
    sums: Sequence[Any]
    """For each output, Σ w y; or the weight of each class that is among the rows."""

    def divided(self, left: Sequence[int], right: Sequence[int]) -> tuple[Part, Part]:
        """Two parts that make up this one. A large one's totals are found by subtraction."""
        part = self.responses.part
        if len(self.rows) <= _FEW_ROWS:
            return part(left), part(right)
        if len(left) < len(right):
            return (smaller := part(left)), self._without(smaller, right)
        return self._without(smaller := part(right), left), smaller

    def _without(self, other: Part, rows: Sequence[int]) -> Part:
        pairs = zip(self.sums, other.sums, strict=True)
        if self.responses.has_classes:
            sums = [{c: n for c, t in a.items() if (n := t - b.get(c, 0))} for a, b in pairs]
        else:
            sums = [a - b for a, b in pairs]
        return Part(self.responses, rows, self.weight - other.weight, sums)

    def is_pure(self) -> bool:
        responses, rows, _, sums = self
        if responses.has_classes:
            return sum(map(len, sums)) <= len(sums)
        for values in responses.outputs if len(rows) > 1 else ():
            if values[rows[0]] != values[rows[-1]] or len(set(gather(values, rows))) > 1:
                return False
        return True
