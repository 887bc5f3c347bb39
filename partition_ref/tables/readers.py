"""A saved table in any of the five formats as named columns of text, told apart by its content."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from partition_ref.data.json_text import check_version, parse_json
from partition_ref.data.sheet import Sheet, parse_sheet
from partition_ref.data.whole import PathLike, read_text
from partition_ref.errors import InputError, located, shown
from partition_ref.tables.writers import JSON_LINES_VERSION

Lines: TypeAlias = list[tuple[int, list[str]]]
"""Rows of cells, each after its line in the file. The first is the header."""

_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|:\s]+")
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_BEGIN = re.compile(rf"\\begin\{{(?:tabular|longtable)\}}\s*(?:\[[^][]*\])?\s*{_GROUP}")
_SPAN = re.compile(rf"\\multicolumn\{{([0-9]{{1,4}})\}}{_GROUP}")
_RULES = re.compile(
    r"\\(?:(?:top|mid|bottom)rule|hline|addlinespace|endhead)(?:\[[^][]*\])?"
    r"|\\c(?:midrule|line)(?:\([lr]*\))?\{[0-9-]*\}"
    rf"|\\caption{_GROUP}"
)
_MARKUP = re.compile(r"\\(?:num|text(?:bf|it|rm)?|math(?:rm|bf)|[,;! ()])|[${}~]|\\(?=[_%])")


def read_table(path: PathLike, encoding: str = "utf-8") -> Sheet:
    """Read CSV or TSV, JSON Lines, Markdown, LaTeX, or columns with spaces between."""
    text = read_text(path, encoding)
    lines = list(enumerate((line.strip() for line in text.splitlines()), 1))
    filled = [(number, line) for number, line in lines if line]
    if text.lstrip().startswith("{"):
        tables = [_json_lines(str(path), filled)]
    elif _BEGIN.search(text):
        tables = list(map(_padded, _latex_tables("\n".join(line for _, line in lines))))
    elif any(_MARKDOWN_RULE.fullmatch(line) for _, line in filled):
        tables = list(map(_padded, _markdown_tables(lines)))
    else:
        return parse_sheet(text, str(path))
    if len(tables) != 1:
        raise InputError(f"{path} holds {len(tables)} tables: give one to a file")
    return _sheet(str(path), tables[0])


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


def _latex_tables(text: str) -> Iterator[Lines]:
    """The plain cells of each table. A heading over several numbers is put before each."""
    text = re.sub(r"(?<!\\)%.*", "", text)
    for begin in _BEGIN.finditer(text):
        body = text[begin.end() :].partition("\\end{")[0]
        line = text.count("\n", 0, begin.end()) + 1
        rows: Lines = []
        across = ""
        for source in re.split(r"\\\\(?:\[[^][]*\])?", body):
            start = line + source.rstrip().count("\n")
            line += source.count("\n")
            cells = [_plain(cell) for cell in _RULES.sub("", source).split("&")]
            spans = [int(columns) for columns in _SPAN.findall(source)]
            if spans and (max(spans) > 1 or not any(cells[:-1])):
                across = cells[-1]
            elif any(cells):
                if across and not rows:
                    cells = [
                        f"{across}={c}" if re.match(r"\[|-?[0-9.]|-?inf$", c) else c for c in cells
                    ]
                rows.append((start, cells))
        yield rows


def _plain(cell: str) -> str:
    text = _MARKUP.sub("", _SPAN.sub("", cell)).replace("\\infty", "inf")
    return re.sub(r"\s*\\(?:times|cdot)\s*", "×", text).strip()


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
