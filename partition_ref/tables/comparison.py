"""Check someone else's table, cell by cell, by the digits that it prints."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from typing import Literal

from partition_ref.batches import Workers, checked_workers, finished_batches
from partition_ref.catalogue import DEFAULT_FAMILY, named_family
from partition_ref.catalogue.family import Family, value_text
from partition_ref.data.sheet import Sheet
from partition_ref.data.sheet_numbers import DecimalMark
from partition_ref.data.whole import PathLike
from partition_ref.errors import InputError, located, shown
from partition_ref.exact.numbers import Number
from partition_ref.exact.planning import Progress
from partition_ref.exact.rounding import ROUNDINGS, Rounding, decimal_grid
from partition_ref.limits import MAX_TABLE_CELLS
from partition_ref.tables.cells import cell_text
from partition_ref.tables.claims import Claim, claims_in
from partition_ref.tables.findings import CellToJudge, Finding, judge_cell
from partition_ref.tables.headings import Headings, Meaning
from partition_ref.tables.judging import ColumnPrecision
from partition_ref.tables.page import Page
from partition_ref.tables.readers import read_panels

_CELLS_TRIED = 4


@dataclass(frozen=True)
class Comparison:
    """What `compare` gives: a finding for each cell in the file's order, and notes on the rest.

    It is true if there are findings, and every one is "right".

    >>> from partition_ref.tables import Comparison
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
    `path` names the file, and `decimal` its decimal mark. `family` and `rounding` are as for a
    `Table`.

    >>> import pathlib, tempfile
    >>> from partition_ref.tables import compare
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
    panels = [(sheet, Headings(sheet, function, given)) for sheet in read_panels(path, encoding)]
    cells = sum(len(sheet.lines) * len(headings.values) for sheet, headings in panels)
    if cells > MAX_TABLE_CELLS:
        raise InputError(f"{path} is past the limit of {MAX_TABLE_CELLS:,} cells", "past-limit")
    if quantity is not None and all(
        all(headings.values.values()) or "quantity" in headings.keys for _, headings in panels
    ):
        raise InputError(f"{path} names its own quantities, so give no `quantity`")
    unnamed = quantity and function.quantity(quantity).name
    claims = [claim for panel in panels for claim in claims_in(*panel, given, unnamed, decimal)]
    with located(str(path)):
        for names in {tuple(claim.parameters) for claim in claims}:
            function.chosen(sorted({claim.meaning.quantity for claim in claims}), names)
    claims = [claim for claim in claims if not (skip_blanks and claim.printed is None)]
    if all(claim.printed is None for claim in claims):
        raise InputError(f"{path} has no number to judge")

    jobs = list(zip(claims, _places_shown(claims), strict=True))
    judged = partial(judge_cell, function, rounding, demand)
    found: dict[int, Finding] = {}
    with closing(
        finished_batches(judged, enumerate(jobs), len(claims), workers, executor)
    ) as batches:
        for batch in batches:
            found.update(batch)
            if progress is not None:
                progress(len(found), len(claims))
    findings = [found[number] for number in range(len(claims))]
    with located(str(path)):
        _refuse_misguessed(function, judged, list(zip(jobs, findings, strict=True)))

    skipped = cells - len(claims)
    short = 0 if demand else sum(map(_is_only_short, findings))
    return Comparison(findings, tuple(_notes(panels, skipped, short)))


def _notes(panels: Sequence[tuple[Sheet, Headings]], skipped: int, short: int) -> Iterator[str]:
    for sheet, headings in panels:
        yield from sheet.notes
        if headings.unknown:
            yield f"not judged, as their headings name no quantity: {shown(headings.unknown)}"
    if skipped:
        yield f"{skipped:,} cell(s) hold no number, and are not judged"
    if short:
        yield (
            f"{short:,} wrong cell(s) may only be short: each is judged at the precision that its "
            "column shows, and a column of bare zeros as exact. Or state the digits or places"
        )


def _refuse_misguessed(
    family: Family,
    judged: Callable[[CellToJudge], Finding],
    results: Sequence[tuple[CellToJudge, Finding]],
) -> None:
    """A table is not wrong for holding another quantity than the one that we guessed."""
    columns: dict[str, dict[str, list[CellToJudge]]] = defaultdict(lambda: defaultdict(list))
    for job, finding in results:
        if job[0].is_guessed and job[0].printed:
            columns["" if "=" in job[0].heading else job[0].heading][finding.verdict].append(job)
    for cells in (cells for cells in columns.values() if cells["wrong"]):
        tried = cells["wrong"][:_CELLS_TRIED] + cells["right"][:_CELLS_TRIED]
        first = tried[0][0]
        for quantity, setting in family.rivals(first.parameters):
            if not setting and quantity in {claim.meaning.quantity for claim, _ in tried}:
                continue
            changed = (
                (
                    claim._replace(
                        meaning=Meaning(quantity), parameters=claim.parameters | setting
                    ),
                    place,
                )
                for claim, place in tried
            )
            # Doubles that are printed in full are seldom right to their last digit.
            fits = sum(x.verdict == "right" or x.correct_digits > 9 for x in map(judged, changed))
            if 4 * fits >= 3 * len(tried) and fits > len(cells["right"][:_CELLS_TRIED]):
                options = [
                    f'`{name}="{x}"`' for name, x in {"quantity": quantity, **setting}.items()
                ]
                raise InputError(
                    f"the heading {shown(first.heading)} does not say what the cells are. They are "
                    f"wrong as {first.meaning.quantity}, but fit {' with '.join(options)}: give "
                    "that, or the `quantity` that is meant",
                    "unknown-quantity",
                )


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
    return Page(family, header, lines, len(findings), len(keys) + 2)


def _printed_text(printed: Decimal | None) -> str:
    if printed is None:
        return "NA"
    return cell_text(printed) if printed.is_finite() else str(printed)


def _places_shown(claims: Sequence[Claim]) -> Iterator[int | None]:
    """Where to judge each cell. A column of one value goes by all the cells of its quantity."""
    columns: dict[object, set[Decimal]] = defaultdict(set)
    for claim in claims:
        if claim.printed and claim.printed.is_finite() and not claim.is_double:
            columns[claim.heading, claim.meaning].add(claim.printed)
            columns[claim.meaning].add(claim.printed)
    precision = cache(lambda column: ColumnPrecision(columns[column]))
    for claim in claims:
        own = claim.heading, claim.meaning
        column = own if len(columns[own]) > 1 else claim.meaning
        if claim.printed is None or claim.exactly_zero or claim.is_double:
            yield None
        else:
            yield precision(column).place_of(claim.printed)


def _is_only_short(found: Finding) -> bool:
    """Whether a wrong cell has no wrong digit of its own."""
    if found.verdict != "wrong" or found.printed is None or not found.printed.is_finite():
        return False
    return not found.printed or found.correct_digits == len(found.printed.as_tuple().digits)
