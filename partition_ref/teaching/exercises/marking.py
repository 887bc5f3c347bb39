"""What an exercise is, and how an answer that is one number gets its hint."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real


@dataclass(frozen=True)
class Exercise:
    question: str
    hint: Callable[[Any], str | None]
    """A hint on a wrong answer, which does not give the right one away; None for a right one."""


def numeric(
    question: str,
    solve: Callable[[], Fraction | Real | int],
    advice: str,
    slips: Mapping[str, str] | None = None,
    places: int | None = None,
) -> Exercise:
    """An exercise whose answer is `solve()`: exactly, or once both are rounded to `places`.

    `slips` has a hint for each wrong answer that is foreseen, and `advice` is for the rest.
    """

    def hint(answer: object) -> str | None:
        given, right = rational(answer, "your answer"), Real(solve())
        if places is not None:
            given, right = round(given, places), Real(right.decimal(places=places))
        if given == right:
            return None
        for slip, remark in (slips or {}).items():
            if given == Fraction(slip):
                return remark
        if given.denominator > 1 and abs(right - given) < abs(right) / 100:
            return f"That is close. {precision}"
        return advice

    precision = "Give it exactly." if places is None else f"Give it to {places} decimal places."
    return Exercise(question if places is None else f"{question} {precision}", hint)
