"""A page as a booktabs fragment for `\\input`, in as many panels as its width needs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from partition_ref.catalogue.family import Family
from partition_ref.tables.cells import ENDS
from partition_ref.tables.page import Page, spooled
from partition_ref.tables.typesetting import Cell, Column, fitted

# These comments tell `latex_reader.py` what to join.
WRAPS, SAME_TABLE = "% wraps", "% same table"

_TABULAR_LINES = 30  # A table of more rows is a longtable, which breaks across pages.
_UNBROKEN_LINES = 10  # A page of a longtable may end inside a row only if it is taller than this.
_LONGEST_HEADING = 100
_SPACE = "\\addlinespace\n"


def latex(page: Page) -> Iterator[str]:
    """The fragment, in pieces. It needs no package but booktabs, and past 30 rows longtable."""
    if max(map(len, page.header)) > _LONGEST_HEADING:
        page = _unpivoted(page)
    symbols, is_long = _symbols(page.family), page.length > _TABULAR_LINES
    header = [Cell.of(name.rpartition("=")[2], symbols).unaligned() for name in page.header]
    across = Cell.of(page.header[-1].rpartition("=")[0], symbols)
    columns = [Column() for _ in header]
    for column in columns[page.keys :]:
        column.measure(across)  # A panel may have just one column below it.
    for column, heading in zip(columns, header, strict=True):
        column.measure(heading)
    with spooled(page.lines) as lines:
        for texts in lines():
            for column, text in zip(columns, texts, strict=True):
                column.measure(Cell.of(text, symbols))
        is_enclosure = page.header[-1].endswith(tuple(ENDS))
        size, groups, panels = fitted(columns, page.keys, 2 if is_enclosure else 1)
        # Keys that are short whole numbers or words are set flush right.
        right = {
            i
            for i, column in enumerate(columns[: page.keys])
            if not column.fraction and column.unaligned <= column.width(groups)
        }

        def row(cells: Iterable[tuple[int, Cell]]) -> list[str]:
            return _row(
                columns[i].lines(cell.unaligned() if i in right else cell, groups)
                for i, cell in cells
            )

        yield f"% Needs \\usepackage{{booktabs{',longtable' * is_long}}}\n"
        for number, panel in enumerate(panels):
            alignment = "".join("r" if i in right else "l" for i in panel)
            headings = row((i, header[i]) for i in panel)
            head = _head(headings, across.pieces[0], page.keys, len(panel))
            rows = _spaced((x[0], row((i, Cell.of(x[i], symbols)) for i in panel)) for x in lines())
            if is_long:
                yield from _longtable(alignment, head, rows, size.commands, page.caption, number)
                continue
            blocks = _blocks(rows, _TABULAR_LINES + 1 - len(headings))
            for index, block in enumerate(blocks):
                is_first = not (number or index)
                tabular = _begin("tabular", alignment, is_first) + head + block
                is_alone = len(panels) == len(blocks) == 1
                yield _placed(tabular, size.commands, page.caption if is_first else None, is_alone)


def _unpivoted(page: Page) -> Page:
    """The pivoted table with its axis in a column, as long headings would fill every page."""
    keys, values = page.keys, [name.rpartition("=")[2] for name in page.header[page.keys :]]
    name = "value" if "quantity" in page.header else page.family.quantities[0].name
    header = [*page.header[:keys], page.header[-1].rpartition("=")[0], name]
    lines = ([*x[:keys], *pair] for x in page.lines for pair in zip(values, x[keys:], strict=True))
    return page._replace(header=header, lines=lines, keys=keys + 1)


def _symbols(family: Family) -> dict[str, str]:
    # Only amsmath has \text.
    return {"inf": r"$\infty$"} | {
        entry.name + end: f"${entry.latex}$".replace(r"\text{", r"\textrm{") + end.replace("_", " ")
        for entries in (family.parameters, family.quantities)
        for entry in entries
        for end in ("", *ENDS)
        if entry.latex
    }


def _row(cells: Iterable[Sequence[str]]) -> list[str]:
    """The lines of one row, from those of each cell."""
    *upper, last = map(" & ".join, zip_longest(*cells, fillvalue=""))
    star = "*" * (len(upper) < _UNBROKEN_LINES)
    return [*(f"{line} \\\\{star} {WRAPS}\n" for line in upper), f"{last} \\\\\n"]


def _head(headings: Sequence[str], across: str, keys: int, width: int) -> str:
    """The headings between rules. A pivoted table names its axis once, above the values."""
    span = f"{'& ' * keys}\\multicolumn{{{width - keys}}}{{c}}{{{across}}} \\\\\n"
    span += f"\\cmidrule(l){{{keys + 1}-{width}}}\n"
    return f"\\toprule\n{span * bool(across)}{''.join(headings)}\\midrule\n"


def _spaced(rows: Iterable[tuple[str, list[str]]]) -> Iterator[list[str]]:
    """The rows, with a space after a wrapped one, and after several that share their first key."""
    group, lines_in_group, has_wrapped = "", 0, False
    for key, (first, *rest) in rows:
        is_apart = has_wrapped or (key != group and lines_in_group > 1)
        yield [_SPACE * is_apart + first, *rest]
        group, lines_in_group = key, lines_in_group + 1 if key == group else 1
        has_wrapped = bool(rest)


def _blocks(rows: Iterable[list[str]], most: int) -> list[str]:
    """The rows in blocks that each fit a page, since a tabular cannot break across pages."""
    blocks: list[str] = []
    left = 0.0
    for row in rows:
        for start in range(0, len(row), most):
            part = row[start : start + most]
            if len(part) > left:
                blocks.append("")
                left = most
            blocks[-1] += "".join(part)
            left -= len(part) + (len(part) > 1) / 2  # The space below is half a line.
    return [block.removeprefix(_SPACE) for block in blocks]


def _begin(environment: str, alignment: str, is_first: bool) -> str:
    return f"\\begin{{{environment}}}{{{alignment}}}{'' if is_first else ' ' + SAME_TABLE}\n"


def _placed(tabular: str, size: str, caption: str | None, is_alone: bool) -> str:
    """A tabular, closed, with its caption and its size of type."""
    tabular += "\\bottomrule\n\\end{tabular}\n"
    title = f"\\caption{{{caption}}}\n\\smallskip\n" if caption else ""
    if is_alone and caption:
        return f"\\begin{{table}}\\centering\n{title}{size}{tabular}\\end{{table}}\n"
    if is_alone:
        return f"\\noindent\n{{{size}{tabular}}}\n" if size else f"\\noindent\n{tabular}"
    # These do not float, since LaTeX holds only a few dozen floats at once.
    if caption:
        title = f"\\expandafter\\def\\csname @captype\\endcsname{{table}}\n{title}"
    return (
        "\\par\\noindent\\begin{minipage}{\\linewidth}\\centering\n"
        f"{title}{size}{tabular}\\end{{minipage}}\\par\\bigskip\n"
    )


def _longtable(
    alignment: str, head: str, rows: Iterable[list[str]], size: str, caption: str | None, panel: int
) -> Iterator[str]:
    """One panel as a longtable. Those after the first share its number."""
    yield "\\addtocounter{table}{-1}\n" * bool(panel) + f"{{{size}" * bool(size)
    yield _begin("longtable", alignment, not panel)
    if caption:
        yield f"\\caption{'[]' * bool(panel)}{{{caption}}} \\\\\n"
    yield f"{head}\\endhead\n\\bottomrule\n\\endfoot\n"
    yield from map("".join, rows)
    yield "\\end{longtable}\n" + "}\n" * bool(size)
