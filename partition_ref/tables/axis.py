"""The values of one parameter, as exact lists and ranges. A range is never spelled out."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from partition_ref.catalogue import DEFAULT_FAMILY
from partition_ref.catalogue.family import Family, Parameter, ParameterValue
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Number, items, number_text, rational

Values: TypeAlias = Number | Iterable[Number]
"""A number, text such as "1:5,10,inf", a `range`, or a sequence of these."""


class Progression(NamedTuple):
    """Equally spaced numbers, or a single value."""

    first: ParameterValue
    step: Fraction = Fraction(0)
    size: int = 1

    def value(self, index: int) -> ParameterValue:
        if not (index and isinstance(self.first, Fraction)):
            return self.first
        (a, b), (c, d) = self.first.as_integer_ratio(), self.step.as_integer_ratio()
        return Fraction(a * d + index * c * b, b * d)


@dataclass(frozen=True)
class Axis:
    """A parameter's values in the order given. FIRST:LAST:STEP includes LAST if a step lands on it.

    >>> list(map(number_text, Axis.of("distance", "0:0.3:0.1, 1/3, 5:6")))
    ['0', '0.1', '0.2', '0.3', '1/3', '5', '6']
    """

    name: str
    runs: tuple[Progression, ...]

    @staticmethod
    def of(name: str, values: object, family: Family = DEFAULT_FAMILY) -> Axis:
        """The axis with these values, all of which the family's parameter can take."""
        parameter = family.parameter(name)
        if parameter.is_list:
            return Axis(name, (Progression(parameter.read(values)),))
        single = isinstance(values, (str, range)) or not isinstance(values, Iterable)
        members = [values] if single else items(values, name)
        runs = tuple(run for member in members for run in _runs(parameter, member))
        if not runs:
            raise InputError(f"{name} has no values", "bad-range")
        for run in runs:
            # The ends settle the bounds of a run, and the second value whether it is whole.
            for index in sorted({0, min(1, run.size - 1), run.size - 1}):
                parameter.read(run.value(index))
        return Axis(name, runs)

    @property
    def size(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> ParameterValue:
        position = bisect_right(self._starts, index) - 1
        return self.runs[position].value(index - self._starts[position])

    def __iter__(self) -> Iterator[Any]:
        return (run.value(index) for run in self.runs for index in range(run.size))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((run.size for run in self.runs), initial=0))


def _runs(parameter: Parameter, member: object) -> list[Progression]:
    if isinstance(member, range):
        size = -((member.start - member.stop) // member.step)
        return (
            [Progression(Fraction(member.start), Fraction(member.step), size)] if size > 0 else []
        )
    if isinstance(member, str):
        return [_run(parameter, part) for part in re.split("[,;]", member)]
    return [Progression(parameter.read(member))]


def _run(parameter: Parameter, text: str) -> Progression:
    parts = text.split(":")
    if len(parts) == 1:
        return Progression(parameter.read(text))
    place = f"the range {shown(text.strip())} of {parameter.name}"
    if len(parts) > 3:
        raise InputError(f"{place} must be FIRST:LAST or FIRST:LAST:STEP", "bad-range")
    first, last, step = (rational(part, f"a part of {place}") for part in [*parts, "1"][:3])
    for number in (first, last, step):
        parameter.short(number)
    # A range that takes no step is a slip, most often FIRST:STEP:LAST as MATLAB has it.
    if (not step or (last - first) / step < 1) and (len(parts), first) != (2, last):
        raise InputError(
            f"{place} cannot take one step of {shown(number_text(step))} from its first value "
            "toward its last: write FIRST:LAST:STEP",
            "bad-range",
        )
    return Progression(first, step, (last - first) // step + 1)
