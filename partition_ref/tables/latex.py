"""A page as a booktabs table, and the plain cells of a LaTeX table."""

import re
from collections.abc import Iterable, Iterator

from partition_ref.tables.page import Page

MAX_TABULAR_LINES = 30  # A longer table is a longtable, which breaks across pages.

_SYMBOLS = {
    "p": "p",
    "n": "N",
    "n1": "N_1",
    "n2": "N_2",
    "distance": r"\Delta",
    "distance_squared": r"\Delta^2",
    "rho": r"\rho",
    "delta": r"\delta",
    "eta": r"\eta",
    "zeta": r"\zeta",
    "inf": r"\infty",
}
_NUMBER = re.compile(r"(-?[0-9][0-9./]*)(?:e\+?(-?[0-9]+))?")
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_BEGIN = re.compile(rf"\\begin\{{(?:tabular|longtable)\}}\s*(?:\[[^][]*\])?\s*{_GROUP}")
_SPAN = re.compile(rf"\\multicolumn\{{([0-9]{{1,4}})\}}{_GROUP}")
_RULES = re.compile(
    r"\\(?:(?:top|mid|bottom)rule|hline|addlinespace|endhead)(?:\[[^][]*\])?"
    r"|\\c(?:midrule|line)(?:\([lr]*\))?\{[0-9-]*\}"
)
_MARKUP = re.compile(r"\\(?:num|text(?:bf|it|rm)?|math(?:rm|bf)|[,;! ()])|[${}~]|\\(?=[_%])")


def latex_lines(page: Page) -> Iterator[str]:
    """A fragment for `\\input`. A pivoted table has its axis named once, above the values."""
    environment = "longtable" if page.length > MAX_TABULAR_LINES else "tabular"
    packages = "booktabs,longtable" if environment == "longtable" else "booktabs"
    stubs, width = page.stubs, len(page.header)
    yield f"% Needs \\usepackage{{{packages}}}\n"
    yield f"\\begin{{{environment}}}{{{'r' * stubs}{'l' * (width - stubs)}}}\n\\toprule\n"
    if across := page.header[-1].rpartition("=")[0]:
        span = f"\\multicolumn{{{width - stubs}}}{{c}}{{{_cell(across)}}}"
        yield f"{'& ' * stubs}{span} \\\\\n\\cmidrule(l){{{stubs + 1}-{width}}}\n"
    yield _line(name.rpartition("=")[2] for name in page.header)
    yield "\\midrule\n" + "\\endhead\n" * (environment == "longtable")
    group, members = "", 0
    for cells in page.lines:
        if cells[0] != group:
            yield "\\addlinespace\n" * (members > 1)
            group, members = cells[0], 0
        members += 1
        yield _line(cells)
    yield f"\\bottomrule\n\\end{{{environment}}}\n"


def is_latex(text: str) -> bool:
    return _BEGIN.search(text) is not None


def latex_tables(text: str) -> Iterator[list[tuple[int, list[str]]]]:
    """The rows of each table, with their lines in the file, as `latex_lines` was given them."""
    text = re.sub(r"(?<!\\)%.*", "", text)
    for begin in _BEGIN.finditer(text):
        body = text[begin.end() :].partition("\\end{")[0]
        line = text.count("\n", 0, begin.end()) + 1
        rows: list[tuple[int, list[str]]] = []
        across = ""
        for source in re.split(r"\\\\(?:\[[^][]*\])?", body):
            start = line + source.rstrip().count("\n")
            line += source.count("\n")
            cells = [_plain(cell) for cell in _RULES.sub("", source).split("&")]
            if any(int(columns) > 1 for columns in _SPAN.findall(source)) or _heads(source, cells):
                across = cells[-1]
            elif any(cells):
                if across and not rows:
                    cells = [f"{across}={c}" if re.match("[0-9.]|inf$", c) else c for c in cells]
                rows.append((start, cells))
        yield rows


def _heads(source: str, cells: list[str]) -> bool:
    """Whether a row has only a heading, over a single column."""
    return "\\multicolumn" in source and not any(cells[:-1])


def _line(cells: Iterable[str]) -> str:
    return " & ".join(map(_cell, cells)) + " \\\\\n"


def _cell(text: str) -> str:
    if text in _SYMBOLS:
        return f"${_SYMBOLS[text]}$"
    if number := _NUMBER.fullmatch(text):
        return f"${number[1]}\\times10^{{{number[2]}}}$" if number[2] else f"${text}$"
    return text.replace("_", " ")


def _plain(cell: str) -> str:
    text = _MARKUP.sub("", _SPAN.sub("", cell)).replace("\\infty", "inf")
    return re.sub(r"\s*\\(?:times|cdot)\s*", "×", text).strip()
