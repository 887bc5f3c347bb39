"""Check someone else's table, cell by cell, by the digits that it prints."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.errors import InputError, InputTypeError, WorkLimitError, shown
from partition_ref.exact.infinity import End
from partition_ref.exact.numbers import Number, extended
from partition_ref.exact.rounding import ROUNDINGS, Grid, Rounding, decimal_grid, decimal_text
from partition_ref.exact.text import number_text
from partition_ref.files.sheet_numbers import DecimalMark
from partition_ref.files.whole import PathLike
from partition_ref.john.quantities import QUANTITIES
from partition_ref.john.quantities import quantity as named_quantity
from partition_ref.progress import Progress
from partition_ref.tables.axis import AXES, checked
from partition_ref.tables.batches import Workers, checked_workers, finished_batches
from partition_ref.tables.cells import ENDS, NOT_FINITE, Cell, cell_text, mark_for, value_of
from partition_ref.tables.claims import Claim, claims_in
from partition_ref.tables.headings import headings_of
from partition_ref.tables.judging import Judge
from partition_ref.tables.page import Page
from partition_ref.tables.readers import read_table
from partition_ref.tables.table import MAX_CELLS

Verdict: TypeAlias = Literal["right", "wrong", "work-limit"]


@dataclass(frozen=True)
class Finding:
    """The verdict on one cell. `reference` is the truth, to two more digits than were printed."""

    line: int
    parameters: dict[str, End]
    quantity: str
    printed: Decimal
    reference: Cell
    correct_digits: int
    verdict: Verdict


@dataclass(frozen=True)
class Comparison:
    """A finding for each cell in the file's order, and notes on whatever was not judged."""

    findings: Sequence[Finding]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether every cell is proved right."""
        return all(finding.verdict == "right" for finding in self.findings)

    def __bool__(self) -> bool:
        return self.ok


class _Standard(NamedTuple):
    rounding: str
    demand: Grid | None
    finest: dict[str, int]  # The last place that any cell of each quantity prints.


def compare(
    path: PathLike,
    *,
    rounding: Rounding | Literal["either"] = "nearest",
    digits: Number | None = None,
    places: Number | None = None,
    quantity: str | None = None,
    encoding: str = "utf-8",
    decimal: DecimalMark | None = None,
    workers: Workers = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **parameters: Number,
) -> Comparison:
    """Judge a saved table, long or pivoted.

    A cell is right if it is the truth rounded at the cell's own last digit. With `digits` or
    `places`, it is right if its error is no more than that of a rounding there instead.
    `quantity` is for cells that name none, and `parameters`, such as `p=2`, for absent columns.
    """
    if rounding not in (*ROUNDINGS, "either"):
        raise InputError(f"rounding is {shown(rounding)}, but must be nearest, down, up or either")
    if strange := [name for name in parameters if name not in AXES]:
        raise InputTypeError(f"{shown(strange[0])} is not one of {', '.join(AXES)}")
    demand = None if digits is places is None else decimal_grid(digits, places)
    workers = checked_workers(workers)
    given = {name: checked(name, extended(value, name)) for name, value in parameters.items()}
    claims, notes = _read(path, given, quantity, encoding, decimal)
    function = partial(_finding, _Standard(rounding, demand, _finest_places(claims)))
    found: dict[int, Finding] = {}
    work = finished_batches(function, enumerate(claims), len(claims), workers, executor)
    with closing(work):
        for batch in work:
            found.update(batch)
            if progress is not None:
                progress(len(found), len(claims))
    return Comparison([found[number] for number in range(len(claims))], notes)


def report_page(findings: Sequence[Finding]) -> Page:
    """The findings, a line to each."""
    present = {name for finding in findings for name in finding.parameters}
    stubs = [name for name in AXES if name in present]
    lines = (
        [
            str(found.line),
            *(number_text(found.parameters[s]) if s in found.parameters else "-" for s in stubs),
            found.quantity,
            "NaN" if found.printed.is_nan() else decimal_text(found.printed),
            cell_text(found.reference),
            str(found.correct_digits),
            found.verdict,
        ]
        for found in findings
    )
    header = ["line", *stubs, "quantity", "printed", "reference", "correct_digits", "verdict"]
    return Page(header, lines, len(findings), len(stubs) + 1)


def _read(
    path: PathLike,
    given: dict[str, End],
    quantity: str | None,
    encoding: str,
    decimal: DecimalMark | None,
) -> tuple[list[Claim], tuple[str, ...]]:
    unnamed = named_quantity(quantity or "probability").name
    sheet = read_table(path, encoding)
    headings = headings_of(sheet, given)
    if (cells := len(sheet.lines) * len(headings.values)) > MAX_CELLS:
        raise InputError(f"{path} is past the limit of {MAX_CELLS:,} cells", "past-limit")
    if quantity is not None and (all(headings.values.values()) or "quantity" in headings.stubs):
        raise InputError(f"{path} names its own quantities, so give none")
    claims = list(claims_in(sheet, headings, given, unnamed, decimal))
    if not claims:
        raise InputError(f"{path} has no number to judge")
    notes = list(sheet.notes)
    if headings.unknown:
        notes.append(f"not judged, as their headings name no quantity: {shown(headings.unknown)}")
    if blank := cells - len(claims):
        notes.append(f"{blank:,} cell(s) hold no number, and are not judged")
    return claims, tuple(notes)


def _finest_places(claims: Iterable[Claim]) -> dict[str, int]:
    finest: dict[str, int] = {}
    for claim in claims:
        if claim.printed.is_finite():
            place = int(claim.printed.as_tuple().exponent)
            finest[claim.quantity] = min(place, finest.get(claim.quantity, 0))
    return finest


def _finding(standard: _Standard, claim: Claim) -> Finding:
    name = claim.quantity + "".join(end for end, way in ENDS.items() if way == claim.end)
    found = partial(Finding, claim.line, claim.parameters, name, claim.printed)
    try:
        truth = value_of(claim.quantity, claim.parameters)
        if claim.printed.is_nan():
            return found(Judge(truth, Decimal(0)).reference, 0, "wrong")
        judge = Judge(truth, claim.printed)
        right, correct = _judged(judge, standard, claim)
        return found(judge.reference, correct, "right" if right else "wrong")
    except (WorkLimitError, InputError) as error:
        mark = mark_for(error)
        if mark.code == NOT_FINITE:
            return found(mark, 0, "right" if claim.printed.is_nan() else "wrong")
        return found(mark, 0, "work-limit")


def _judged(judge: Judge, standard: _Standard, claim: Claim) -> tuple[bool, int]:
    """Whether the cell is right, and its correct digits."""
    ways = [claim.end or claim.rounding or standard.rounding]
    if (outward := QUANTITIES[claim.quantity].outward) and not claim.end:
        ways.append(outward)

    def holds(place: int) -> bool:
        return any(judge.is_rounding(way, place) for way in ways)

    # A zero has no digits of its own, and "0" would pass for any probability.
    last = int(claim.printed.as_tuple().exponent)
    right = holds(last if claim.printed else standard.finest[claim.quantity])
    most = judge.printed_digits
    correct = most if right else min(judge.correct_digits(), max(most - 1, 0))
    if (demand := standard.demand) is None:
        return right, correct
    if demand.digits is None:
        return holds(demand.finest or 0), correct
    if judge.lead is None:
        return not claim.printed, correct
    return holds(judge.lead - demand.digits + 1), correct
