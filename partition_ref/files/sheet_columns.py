"""A sheet's columns as numbers, or one error that names every column that cannot be."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import chain

from partition_ref.errors import InputError, shown
from partition_ref.files.sheet import Sheet
from partition_ref.files.sheet_numbers import CellReader, DecimalMark
from partition_ref.samples.columns import Column, Columns, Value


class UnusableColumnsError(InputError):
    """Columns hold text or lack values. `drop` and `drop_incomplete` would leave those out."""

    drop: Sequence[str] = ()
    drop_incomplete = False

    def with_remedy(self, remedy: str) -> str:
        advice = f"\nCorrect the file, or leave these out by adding: {remedy}" if remedy else ""
        return f"{self.args[0]}{advice}"

    def __str__(self) -> str:
        remedy = [f"`drop={list(self.drop)}`"] if self.drop else []
        return self.with_remedy(
            ", ".join(remedy + ["`drop_incomplete=True`"] * self.drop_incomplete)
        )


def number_columns(
    sheet: Sheet,
    rows: Mapping[str, Sequence[int]],
    decimal: DecimalMark | None,
    gaps: Mapping[str, Sequence[int]],
    optional: Collection[str] = (),
) -> Columns:
    """Read these `rows` of each column, all with one decimal mark.

    Any `gaps`, the rows in which a column lacks its value, are faults too. The remedy drops only
    columns that are `optional`.
    """
    cells = {name: list(map(sheet.column(name).__getitem__, rows[name])) for name in rows}
    reader = CellReader(chain(*cells.values()), sheet.delimiter, decimal)
    faults: dict[str, tuple[int, InputError]] = {}
    for name, (row, *others) in gaps.items():
        more = f", as in {len(others):,} more row(s)" if others else ""
        message = f"the value is missing ({shown(sheet.column(name)[row])}){more}"
        faults[name] = row, InputError(message, "missing-value")
    values: dict[str, list[Value]] = {name: [] for name in rows}
    for name in rows:
        try:
            values[name] += map(cache(reader.value), cells[name])
        except InputError as fault:
            faults[name] = rows[name][len(values[name])], fault
    if not faults:
        return Columns(tuple(map(Column, values.values())), tuple(rows))
    faults = {name: faults[name] for name in sheet.columns if name in faults}
    lines = [f"{sheet.place(row, name)}: {fault}" for name, (row, fault) in faults.items()]
    # A column that is mostly missing is a smaller loss than its incomplete rows.
    hopeless = {name for name in gaps if 2 * len(gaps[name]) > len(sheet.lines)}
    hopeless |= {name for name, (_, fault) in faults.items() if fault.code == "not-a-number"}
    drop = [name for name in optional if name in hopeless]
    incomplete = {row for name in gaps if name not in drop for row in gaps[name]}
    if len(incomplete) == len(sheet.lines):
        lines.append("every row has a missing value")
    error = UnusableColumnsError("\n".join(lines), next(iter(faults.values()))[1].code)
    error.drop, error.drop_incomplete = drop, 0 < len(incomplete) < len(sheet.lines)
    raise error
