"""Check someone else's table, cell by cell, by the digits that it prints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from typing import Literal

from partition_ref.errors import InputError, WorkLimitError, shown
from partition_ref.exact.numbers import Infinity, Number
from partition_ref.exact.planning import Progress
from partition_ref.exact.rounding import ROUNDINGS, Grid, Rounding, decimal_grid
from partition_ref.files.sheet_numbers import DecimalMark
from partition_ref.files.whole import PathLike
from partition_ref.limits import MAX_TABLE_CELLS
from partition_ref.tables.batches import Workers, checked_workers, finished_batches
from partition_ref.tables.cells import ENDS, NOT_FINITE, WORK_LIMIT, Cell, Mark, cell_text, mark_for
from partition_ref.tables.claims import Claim, claims_in
from partition_ref.tables.families import DEFAULT_FAMILY, named_family
from partition_ref.tables.family import Family, ParameterValue, value_text
from partition_ref.tables.headings import Headings
from partition_ref.tables.judging import ColumnPrecision, DigitJudge, last_place
from partition_ref.tables.readers import read_table
from partition_ref.tables.writers import Page


@dataclass(frozen=True)
class Finding:
    """The verdict on one cell. `reference` is the truth, to two more digits than were printed.

    A cell that holds no number is "missing", and its `printed` is None.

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


@dataclass(frozen=True)
class Comparison:
    """What `compare` gives: a finding for each cell in the file's order, and notes on the rest.

    It is true if there are findings, and every one is "right".

    >>> bool(Comparison(findings=[], notes=()))
    False
    """

    findings: Sequence[Finding]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return {finding.verdict for finding in self.findings} == {"right"}

    def __bool__(self) -> bool:
        return self.ok


def compare(
    path: PathLike,
    *,
    family: str = DEFAULT_FAMILY.name,
    rounding: Rounding | Literal["either"] = "nearest",
    digits: Number | None = None,
    places: Number | None = None,
    quantity: str | None = None,
    skip_blanks: bool = False,
    encoding: str = "utf-8",
    decimal: DecimalMark | None = None,
    workers: Workers = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **parameters: Number,
) -> Comparison:
    """Judge a saved table, long or pivoted.

    A cell is right if it is the truth rounded at the precision that its column shows. With `digits`
    or `places`, it is right if its error is no more than that of a rounding there instead. A blank
    is missing, unless `skip_blanks`. `quantity` is for cells that name none, and `parameters`,
    such as `p=2`, for absent columns.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "theirs.csv")
    ...     _ = path.write_text("distance,P\\n2,0.171118\\n0.1,0.5\\n1,")
    ...     comparison = compare(path, p=2, n=10)
    >>> comparison.ok, [finding.verdict for finding in comparison.findings]
    (False, ['right', 'wrong', 'missing'])
    """
    if rounding not in (*ROUNDINGS, "either"):
        raise InputError(
            f"`rounding` is {shown(rounding)}, but must be nearest, down, up or either"
        )
    function, workers = named_family(family), checked_workers(workers)
    given = {name: function.parameter(name).read(value) for name, value in parameters.items()}
    demand = None if digits is places is None else decimal_grid(digits, places)
    sheet = read_table(path, encoding)
    headings = Headings(sheet, function, given)
    if (cells := len(sheet.lines) * len(headings.values)) > MAX_TABLE_CELLS:
        raise InputError(f"{path} is past the limit of {MAX_TABLE_CELLS:,} cells", "past-limit")
    if quantity is not None and (all(headings.values.values()) or "quantity" in headings.keys):
        raise InputError(f"{path} names its own quantities, so give no `quantity`")
    unnamed = function.quantity(quantity or function.chosen([], [*given, *headings.keys])[0]).name
    claims = list(claims_in(sheet, headings, given, unnamed, decimal))
    claims = [claim for claim in claims if not (skip_blanks and claim.printed is None)]
    if all(claim.printed is None for claim in claims):
        raise InputError(f"{path} has no number to judge")

    jobs = enumerate(zip(claims, _places_shown(claims), strict=True))
    judged = partial(_finding, function, rounding, demand)
    found: dict[int, Finding] = {}
    with closing(finished_batches(judged, jobs, len(claims), workers, executor)) as batches:
        for batch in batches:
            found.update(batch)
            if progress is not None:
                progress(len(found), len(claims))
    findings = [found[number] for number in range(len(claims))]

    notes = list(sheet.notes)
    if headings.unknown:
        notes.append(f"not judged, as their headings name no quantity: {shown(headings.unknown)}")
    if skipped := cells - len(claims):
        notes.append(f"{skipped:,} cell(s) hold no number, and are not judged")
    if demand is None and (short := sum(map(_is_only_short, findings))):
        notes.append(
            f"{short:,} wrong cell(s) may only be short: each is judged at the precision that its "
            "column shows, and a column of bare zeros as exact. Or state the digits or places"
        )
    return Comparison(findings, tuple(notes))


def report_page(family: Family, findings: Sequence[Finding]) -> Page:
    """The findings, a line to each."""
    present = {name for finding in findings for name in finding.parameters}
    keys = [parameter.name for parameter in family.parameters if parameter.name in present]
    lines = (
        [
            str(found.line),
            *(value_text(found.parameters.get(key, "-")) for key in keys),
            found.quantity,
            _printed_text(found.printed),
            cell_text(found.reference),
            str(found.correct_digits),
            found.verdict,
        ]
        for found in findings
    )
    header = ["line", *keys, "quantity", "printed", "reference", "correct_digits", "verdict"]
    return Page(family, header, lines, len(findings), len(keys) + 1)


def _printed_text(printed: Decimal | None) -> str:
    if printed is None:
        return "NA"
    return cell_text(printed) if printed.is_finite() else str(printed)


def _places_shown(claims: Sequence[Claim]) -> Iterator[int | None]:
    """Where to judge each cell. A column of one value goes by all the cells of its quantity."""
    columns: dict[object, set[Decimal]] = defaultdict(set)
    for claim in claims:
        if claim.printed and claim.printed.is_finite():
            columns[claim.heading, claim.meaning].add(claim.printed)
            columns[claim.meaning].add(claim.printed)
    precision = cache(lambda column: ColumnPrecision(columns[column]))
    for claim in claims:
        own = claim.heading, claim.meaning
        column = own if len(columns[own]) > 1 else claim.meaning
        if claim.printed is None or claim.exactly_zero:
            yield None
        else:
            yield precision(column).place_of(claim.printed)


def _finding(
    family: Family, rounding: str, demand: Grid | None, job: tuple[Claim, int | None]
) -> Finding:
    (line, _, point, (quantity, end), printed, stated, _, marked_infinite), place = job
    name = quantity + "".join(ending for ending, way in ENDS.items() if way == end)
    found = partial(Finding, line, point, name, printed)
    ways = [end] if end else [stated or rounding, family.quantity(quantity).outward]
    try:
        truth = family.extended_value(quantity, point)
        if isinstance(truth, Infinity):
            agrees = printed is None or marked_infinite or printed == Decimal(str(truth))
            infinite = Mark(NOT_FINITE, f"the value is {truth}")
            return found(infinite, 0, "right" if agrees else "wrong")
        if printed is None or not printed.is_finite():
            verdict: Literal["missing", "wrong"] = "missing" if printed is None else "wrong"
            return found(DigitJudge(truth, Decimal(0)).reference, 0, verdict)
        judge = DigitJudge(truth, printed, last_place(printed) - place if printed and place else 0)

        def holds(place: int | None) -> bool:
            if place is None:
                return not printed and judge.lead is None
            return any(judge.is_rounding(way, place) for way in ways if way)

        if demand is not None and demand.digits is None:
            place = demand.finest
        elif demand is not None and demand.digits is not None:
            place = None if judge.lead is None else judge.lead - demand.digits + 1
        is_right, correct, own = holds(place), judge.printed_digits, last_place(printed)
        if correct and not (is_right if place == own else holds(own)):
            correct = min(judge.correct_digits(), correct - 1)
        return found(judge.reference, correct, "right" if is_right else "wrong")
    except (WorkLimitError, InputError) as error:
        if (mark := mark_for(error)).code == WORK_LIMIT:
            return found(mark, 0, "work-limit")
        return found(mark, 0, "wrong" if printed is not None and printed.is_finite() else "right")


def _is_only_short(found: Finding) -> bool:
    """Whether a wrong cell has no wrong digit of its own."""
    if found.verdict != "wrong" or found.printed is None or not found.printed.is_finite():
        return False
    return not found.printed or found.correct_digits == len(found.printed.as_tuple().digits)
