"""The verdict on one cell of someone's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Literal, TypeAlias

from partition_ref.catalogue.family import Family, ParameterValue
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import Infinity
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import ROUNDINGS, Grid
from partition_ref.tables.cells import ENDS, NOT_FINITE, WORK_LIMIT, Cell, Mark, mark_for
from partition_ref.tables.claims import Claim
from partition_ref.tables.judging import DigitJudge, last_place

CellToJudge: TypeAlias = tuple[Claim, int | None]
"""A cell, and the power of ten at which to judge it."""


@dataclass(frozen=True)
class Finding:
    """The verdict on one cell. `reference` is the truth, to two more digits than were printed.

    A cell that holds no number is "missing", and its `printed` is None.

    >>> from decimal import Decimal
    >>> from partition_ref.tables import Finding
    >>> Finding(2, {"p": 1}, "half_bound", Decimal("0.4"), Decimal("0.5"), 0, "wrong").verdict
    'wrong'
    """

    line: int
    parameters: dict[str, ParameterValue]
    quantity: str
    printed: Decimal | None
    reference: Cell
    correct_digits: int
    verdict: Literal["right", "wrong", "missing", "work-limit"]


def judge_cell(family: Family, rounding: str, demand: Grid | None, job: CellToJudge) -> Finding:
    (line, _, point, (quantity, end), printed, stated, _, marked_infinite, is_double, _), place = (
        job
    )
    name = quantity + "".join(ending for ending, way in ENDS.items() if way == end)
    shortest = Decimal(repr(float(printed))) if is_double and printed is not None else printed
    found = partial(Finding, line, point, name, shortest)
    ways = (
        [end] if end else [stated or rounding, *filter(None, [family.quantity(quantity).outward])]
    )
    try:
        truth = family.extended_value(quantity, point)
        if isinstance(truth, Infinity):
            agrees = printed is None or marked_infinite or printed == Decimal(str(truth))
            infinite = Mark(NOT_FINITE, f"the value is {truth}")
            return found(infinite, 0, "right" if agrees else "wrong")
        if printed is None or not printed.is_finite():
            verdict: Literal["missing", "wrong"] = "missing" if printed is None else "wrong"
            return found(DigitJudge(truth, Decimal(0)).reference, 0, verdict)
        if is_double and shortest is not None:
            return found(*_judged_as_double(truth, printed, shortest, ways, demand))
        judge = DigitJudge(truth, printed, last_place(printed) - place if printed and place else 0)
        place = place if demand is None else _demanded_place(judge, demand)
        holds = partial(judge.holds, ways)
        is_right, correct, own = holds(place), judge.printed_digits, last_place(printed)
        if correct and not (is_right if place == own else holds(own)):
            correct = min(judge.correct_digits(), correct - 1)
        return found(judge.reference, correct, "right" if is_right else "wrong")
    except (WorkLimitError, InputError) as error:
        if (mark := mark_for(error)).code == WORK_LIMIT:
            return found(mark, 0, "work-limit")
        return found(mark, 0, "wrong" if printed is not None and printed.is_finite() else "right")


def _demanded_place(judge: DigitJudge, demand: Grid) -> int | None:
    if demand.digits is None:
        return demand.finest
    return None if judge.lead is None else judge.lead - demand.digits + 1


def _judged_as_double(
    truth: Real, double: Decimal, shortest: Decimal, ways: Sequence[str], demand: Grid | None
) -> tuple[Decimal, int, Literal["right", "wrong"]]:
    """It must be the truth rounded to a double, unless digits or places are demanded."""
    judge, shown_digits = DigitJudge(truth, double), DigitJudge(truth, shortest)
    if demand is not None:
        is_right = judge.holds(ways, _demanded_place(judge, demand))
    else:
        roundings = (x for x in ROUNDINGS if x in ways or "either" in ways)
        is_right = any(truth.double(rounding) == double for rounding in roundings)
    return shown_digits.reference, shown_digits.correct_digits(), "right" if is_right else "wrong"
