"""The values of one parameter, as exact lists and ranges. A range is never spelled out."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from partition_ref.errors import InputError, shown
from partition_ref.exact.infinity import End
from partition_ref.exact.numbers import Number, extended, integer, items, rational
from partition_ref.exact.text import number_text
from partition_ref.john.probability import mean_error_probability
from partition_ref.john.setting import MAX_P, Setting, sample_size

Values: TypeAlias = Number | Iterable[Number]
"""A number, text such as "1:5,10,inf", a `range`, or a sequence of these."""
Parameters: TypeAlias = Mapping[str, End]
"""One value for each axis of a table."""

AXES = ("p", "n", "n1", "n2", "distance", "distance_squared", "prior")
MAX_PARAMETER_DIGITS = 1000  # Above and below the line of a fraction.

_TOO_LONG = 10**MAX_PARAMETER_DIGITS


class Run(NamedTuple):
    """Equally spaced values."""

    first: End
    step: Fraction = Fraction(0)
    size: int = 1

    def value(self, index: int) -> End:
        return self.first + index * self.step if isinstance(self.first, Fraction) else self.first


@dataclass(frozen=True)
class Axis:
    """A parameter's values in the order given. FIRST:LAST:STEP includes LAST if a step lands on it.

    >>> list(map(number_text, Axis.of("distance", "0:0.3:0.1, 1/3, 5:6")))
    ['0', '0.1', '0.2', '0.3', '1/3', '5', '6']
    """

    name: str
    runs: tuple[Run, ...]

    @staticmethod
    def of(name: str, values: object) -> Axis:
        """The axis with these values, all of which are in John's domain."""
        single = isinstance(values, (str, range)) or not isinstance(values, Iterable)
        members = [values] if single else items(values, name)
        runs = tuple(run for member in members for run in _runs(name, member))
        if not runs:
            raise InputError(f"{name} has no values", "bad-range")
        for run in runs:
            # The ends settle the bounds of a run, and the second value whether it is whole.
            for index in sorted({0, min(1, run.size - 1), run.size - 1}):
                checked(name, run.value(index))
        return Axis(name, runs)

    @property
    def size(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> End:
        position = bisect_right(self._starts, index) - 1
        return self.runs[position].value(index - self._starts[position])

    def __iter__(self) -> Iterator[End]:
        return (run.value(index) for run in self.runs for index in range(run.size))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((run.size for run in self.runs), initial=0))


def checked(name: str, value: End) -> End:
    """The value, if the parameter of that name can take it."""
    text = number_text(_short(name, value))
    if name == "p":
        integer(text, name, 1, MAX_P)
    elif name == "prior":
        mean_error_probability(Setting(1, 1, 1, distance=0), prior=text)
    elif name.startswith("distance"):
        Setting(1, 1, 1, **{name: text})
    else:
        sample_size(text, name)
    return value


def with_both_sizes(parameters: Parameters) -> dict[str, End]:
    """The parameters in their usual order, with n spelled out as n1 and n2."""
    sizes = dict.fromkeys(("n1", "n2"), parameters["n"]) if "n" in parameters else {}
    full = {**parameters, **sizes}
    return {name: full[name] for name in AXES if name in full and name != "n"}


def _runs(name: str, member: object) -> list[Run]:
    if isinstance(member, range):
        size = -((member.start - member.stop) // member.step)
        return [Run(Fraction(member.start), Fraction(member.step), size)] if size > 0 else []
    if isinstance(member, str):
        return [_run(name, part) for part in re.split("[,;]", member)]
    return [Run(extended(member, name))]


def _run(name: str, text: str) -> Run:
    parts = text.split(":")
    if len(parts) == 1:
        return Run(extended(text, name))
    place = f"the range {shown(text.strip())} of {name}"
    if len(parts) > 3:
        raise InputError(f"{place} must be FIRST:LAST or FIRST:LAST:STEP", "bad-range")
    first, last, step = (rational(part, f"a part of {place}") for part in [*parts, "1"][:3])
    for number in (first, last, step):
        _short(name, number)
    # A range that takes no step is a slip, most often FIRST:STEP:LAST as MATLAB has it.
    if (not step or (last - first) / step < 1) and (len(parts), first) != (2, last):
        raise InputError(
            f"{place} cannot take one step of {shown(number_text(step))} from its first value "
            "toward its last: write FIRST:LAST:STEP",
            "bad-range",
        )
    return Run(first, step, (last - first) // step + 1)


def _short(name: str, value: End) -> End:
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) >= _TOO_LONG:
        raise InputError(
            f"a value of {name} is past the limit of {MAX_PARAMETER_DIGITS:,} digits above or "
            "below the line of a fraction",
            "past-limit",
        )
    return value
