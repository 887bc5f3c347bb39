"""The terms of a quadratic form from a file: bare weights, or columns named weight, df and nc."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

from partition_ref.data.sample_csv import number_columns
from partition_ref.data.sheet import DELIMITERS, Sheet, parse_numbers, parse_sheet
from partition_ref.data.sheet_numbers import MISSING, DecimalMark, is_number
from partition_ref.data.whole import PathLike, read_text
from partition_ref.errors import InputError, shown

_MEANINGS = {
    "weight": "weights",
    "weights": "weights",
    "df": "df",
    "nc": "nc",
    "noncentrality": "nc",
}


def read_terms(
    path: PathLike, encoding: str = "utf-8", decimal: DecimalMark | None = None
) -> dict[str, list[Fraction]]:
    """The "weights", and "df" and "nc" if the file has them."""
    text, delimiters = read_text(path, encoding), DELIMITERS.replace(decimal or ".", "")
    if bare := parse_numbers(text, str(path), lambda *shape: min(shape) == 1, decimal):
        if not (decimal or "." in text) and all(x.count(",") == 1 for x in text.split()):
            raise InputError(
                f'{path} may have decimal commas. Name its decimal mark with `decimal=","`, or '
                'with `decimal="."` if its commas divide numbers',
                "ambiguous-number",
            )
        if min(len(bare.columns), len(bare.lines)) > 1:
            raise InputError(
                f"{path} has several rows and columns but no header. Give one row or one column of "
                "weights, or head the columns weight, df and nc"
            )
        return {"weights": list(chain(*_numbers(bare, list(bare.columns), decimal)))}
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        raise InputError(f"{path} holds a list in brackets: save the numbers alone")
    sheet = parse_sheet(text, str(path), has_header=True, delimiters=delimiters)
    # A column of text is ignored. An unknown column of numbers is refused, as it may be a misspelt
    # df.
    names = [
        name
        for name, cells in sheet.columns.items()
        if name.lower() in _MEANINGS or any(map(is_number, cells))
    ]
    meanings = [_MEANINGS.get(name.lower(), "") for name in names]
    if meanings == [""] and _is_a_name(names[0]):
        meanings = ["weights"]
    if "" in meanings or "weights" not in meanings or len(set(meanings)) < len(names):
        raise InputError(
            f"{path} begins with {shown(list(sheet.columns))}. It must hold only numbers, in one "
            "row or column; or one named column; or a column weight, and perhaps df and nc"
        )
    return dict(zip(meanings, _numbers(sheet, names, decimal), strict=True))


def _is_a_name(heading: str) -> bool:
    """Whether a heading is a name (R's x, pandas' 0, NumPy's # w), not a mistyped weight."""
    heading = heading.removeprefix("# ")
    is_a_value = heading in MISSING or heading.lower() == "inf"
    has_a_number = any(map(is_number, heading.split()))
    return heading == "0" or (heading[0].isalpha() and not is_a_value and not has_a_number)


def _numbers(sheet: Sheet, names: Sequence[str], mark: DecimalMark | None) -> list[list[Fraction]]:
    gaps = [line for line in sheet.empty_lines if line < sheet.lines[-1]]
    if gaps and len(sheet.columns) == 1:
        raise InputError(
            f"{sheet.path}, line {gaps[0]} is empty, so a weight may be missing: fill it or "
            "delete it",
            "missing-value",
        )
    read = number_columns(sheet, dict.fromkeys(names, range(len(sheet.lines))), mark, gaps={})
    return [column.fractions() for column in read.columns]
