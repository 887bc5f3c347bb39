"""The vectors of real-valued functions as CSV files of doubles, for tests that run no Python."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from partition_ref.data.columns import nearest_double
from partition_ref.data.json_text import json_document
from partition_ref.data.whole import PathLike, refuse_overwriting, write_together
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Infinity, extended
from partition_ref.exact.planning import Progress
from partition_ref.oracle.cases import Case, matching_operations, operation_of
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.run import Selection
from partition_ref.oracle.vectors import checksum

_FORMAT = "partition-ref-doubles"
_LICENCE = {
    "license": "BSD-3-Clause",
    "copyright": "Copyright (c) 2026, The partition-ref contributors",
}
_FLAT_KINDS = {"integer", "number", "numbers", "rows"}


def write_doubles(
    folder: PathLike, selection: Selection, progress: Progress | None = None
) -> tuple[int, Counter[str]]:
    """Write a file for each operation. Gives the number of rows, and why cases were left out."""
    folder, names = Path(folder), _flat_operations(selection)
    _prepare(folder, names)
    rows: dict[str, list[dict[str, str]]] = defaultdict(list)
    left_out: Counter[str] = Counter()
    chosen = replace(selection, operations=names).cases(names) if names else []
    for done, case in enumerate(chosen, 1):
        if reason := _reason_to_leave_out(case):
            left_out[reason] += 1
        else:
            rows[f"{case.operation.name}.csv"].append(_row(case))
        if progress:
            progress(done, len(chosen))
    if not rows:
        raise InputError("no selected case is a legal input of doubles, so there is no row")
    texts = {name: _csv(found) for name, found in rows.items()}
    files = [
        {"name": name, "rows": len(rows[name]), "sha256": checksum(text)}
        for name, text in texts.items()
    ]
    about = {"format": _FORMAT, "version": 1, **_LICENCE, "selection": vars(selection)}
    texts["manifest.json"] = json_document({**about, "left_out": left_out, "files": files})
    write_together(folder, texts)
    return sum(map(len, rows.values())), left_out


def _flat_operations(selection: Selection) -> list[str]:
    """The selected operations that have a CSV form. Asking for any other by name is an error."""
    flat = [
        name
        for name, op in OPERATIONS.items()
        if op.output == "real" and set(op.inputs.values()) <= _FLAT_KINDS
    ]
    for name in (*selection.operations, *map(operation_of, selection.ids)):
        if name in OPERATIONS and name not in flat:
            raise InputError(f"{name} is no real-valued function of numbers, so it has no CSV form")
    return [name for name in matching_operations(selection.operations) if name in flat]


def _prepare(folder: Path, names: Sequence[str]) -> None:
    """Make the folder, and refuse to overwrite any file that an earlier export did not write."""
    folder.mkdir(parents=True, exist_ok=True)
    marks = {"manifest.json": _FORMAT} | {f"{name}.csv": ",expected_hex," for name in names}
    for name, mark in marks.items():
        refuse_overwriting(path := folder / name)
        if path.exists() and mark.encode() not in path.read_bytes():
            raise InputError(f"{path} is not of this export: choose another folder")


def _reason_to_leave_out(case: Case) -> str | None:
    # Rounded to a double, it would be another input, with another answer.
    if not case.doubles:
        return "an input is not exactly a double"
    return "the input is illegal" if case.answer.error else None


def _row(case: Case) -> dict[str, str]:
    """A case's cells. The hexadecimal columns come first, since a test needs no others."""
    given = {key: _flattened(case.input[key]) for key in case.operation.inputs}
    return {
        "id": case.id,
        **{f"{key}_hex": " ".join(map(_hex, map(_double, xs))) for key, xs in given.items()},
        "expected_hex": _hex(nearest_double(case.answer.outputs[0])),
        **{key: " ".join(xs) for key, xs in given.items()},
        "expected": case.answer.reply_json()["output"],
        "flags": " ".join(case.flags),
    }


def _flattened(value: Any) -> list[str]:
    return [x for part in value for x in _flattened(part)] if type(value) is list else [str(value)]


def _double(text: str) -> float:
    return float(text if isinstance(exact := extended(text), Infinity) else exact)


def _hex(x: float) -> str:
    """A subnormal keeps the exponent −1022, since R reads 0x1p-1074 as 0."""
    return re.sub(r"\.?0*p", "p", x.hex())


def _csv(rows: Sequence[dict[str, str]]) -> str:
    """The rows as CSV. No cell needs quoting: none holds a user's text, a comma or a quote."""
    return "".join(",".join(cells) + "\n" for cells in (rows[0], *(row.values() for row in rows)))
