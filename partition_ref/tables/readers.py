"""A saved table in any of the five formats as named columns of text, told apart by its content."""

import re
from collections import Counter
from collections.abc import Iterator

from partition_ref.data.json_text import check_version, parse_json
from partition_ref.data.sheet import Sheet, parse_sheet
from partition_ref.data.whole import PathLike, read_text
from partition_ref.errors import InputError, located, shown
from partition_ref.tables.latex_reader import BEGIN, Lines, latex_tables
from partition_ref.tables.writers import JSON_LINES_VERSION

_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|:\s]+")


def read_panels(path: PathLike, encoding: str = "utf-8") -> list[Sheet]:
    """Read CSV or TSV, JSON Lines, Markdown, LaTeX, or columns with spaces between.

    The file holds one table. Each of its panels is a sheet, and only LaTeX can have several.
    """
    text = read_text(path, encoding)
    lines = list(enumerate((line.strip() for line in text.splitlines()), 1))
    filled = [(number, line) for number, line in lines if line]
    if text.lstrip().startswith("{"):
        tables = [[_json_lines(str(path), filled)]]
    elif BEGIN.search(text):
        with located(str(path)):
            tables = [list(map(_padded, panels)) for panels in latex_tables(lines)]
    elif any(_MARKDOWN_RULE.fullmatch(line) for _, line in filled):
        tables = [[_padded(rows)] for rows in _markdown_tables(lines)]
    else:
        return [parse_sheet(text, str(path))]
    if len(tables) != 1:
        raise InputError(f"{path} holds {len(tables)} tables: give one to a file")
    return [_sheet(str(path), rows) for rows in tables[0]]


def _json_lines(path: str, lines: list[tuple[int, str]]) -> Lines:
    rows: Lines = []
    for number, line in lines:
        place = f"{path}, line {number}"
        members = parse_json(line, place)
        if not isinstance(members, dict):
            raise InputError(f"{place} is not a JSON object", "bad-json")
        with located(place):
            check_version(members.pop("version", JSON_LINES_VERSION), JSON_LINES_VERSION)
        rows = rows or [(number, list(members))]
        if members.keys() != set(header := rows[0][1]):
            raise InputError(f"{place} does not have the keys of the first line, {shown(header)}")
        rows.append((number, ["" if members[key] is None else str(members[key]) for key in header]))
    return rows


def _markdown_tables(lines: list[tuple[int, str]]) -> Iterator[Lines]:
    for rule, (_, line) in enumerate(lines):
        if rule and _MARKDOWN_RULE.fullmatch(line):
            end = next((i for i in range(rule, len(lines)) if "|" not in lines[i][1]), len(lines))
            yield [(n, _between_bars(row)) for n, row in [lines[rule - 1], *lines[rule + 1 : end]]]


def _between_bars(line: str) -> list[str]:
    return [cell.strip(" \t*`$") for cell in line.removeprefix("|").removesuffix("|").split("|")]


def _padded(rows: Lines) -> Lines:
    """Markdown and LaTeX let a row end early, which says what a dash would."""
    return [(line, cells + ["-"] * (len(rows[0][1]) - len(cells))) for line, cells in rows]


def _sheet(path: str, rows: Lines) -> Sheet:
    if len(rows) < 2:
        raise InputError(f"{path} has no rows below a header")
    (first, header), *body = rows
    for line, cells in body:
        if len(cells) != len(header):
            raise InputError(
                f"{path}, line {line} has {len(cells)} cells, but the header on line {first} "
                f"has {len(header)}"
            )
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{path} has two columns named {shown(twice[0])}")
    columns = {name: [cells[i] for _, cells in body] for i, name in enumerate(header) if name}
    return Sheet(path, ",", dict(columns), [line for line, _ in body], ())
