"""Cells in LaTeX, with their digits in fives, and the widths at which columns fit the page.

TeX is not run, so widths are estimates for Computer Modern, in hundredths of an em.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_POINT, _FIVE_DIGITS, _NO_LIMIT = 28, 278, 10**9
_WIDTHS = {
    r"[0-9/]": 50,
    r"\.|\\[,;]": _POINT,
    r"\\(?:text|math)[a-z]*|[${}^_]": 0,
    r"\\times|\\[lg]eq?|[<>+]|(?<=[0-9A-Z)])-": 134,  # An operator has space on both sides.
    r"-": 78,
    r"\\[A-Za-z]+|[A-Zmw]": 90,
    r"[][()|',ijlrst ]": 40,
    r".": 56,
}
_GLYPH = re.compile("|".join(f"({pattern})" for pattern in _WIDTHS))
_GLYPH_WIDTHS = [0, *_WIDTHS.values()]
_NUMBER = re.compile(r"(-?[0-9][0-9./]*)(?:e\+?(-?[0-9]+))?")
_SHORT_WHOLE_PART = re.compile(r"(?:-?[0-9]{1,5}(?![0-9]))?")
_BREAK = re.compile(r"(?<=\\[,;])|(?<=[ /])|(?<=[0-9]{5})(?=\.)")


class Cell(NamedTuple):
    """A cell's LaTeX: a whole part to align, if it has one, then pieces that each stay on a line.

    Each of its lines is put into the format `frame`.
    """

    whole: str
    pieces: Sequence[str]
    frame: str = "{}"

    @staticmethod
    def of(text: str, symbols: Mapping[str, str]) -> "Cell":
        """A number, a list of numbers, or a name, which is replaced if it is among the symbols."""
        if number := _NUMBER.fullmatch(text):
            whole = _SHORT_WHOLE_PART.findall(number[1])[0]
            power = [rf"\times10^{{{number[2]}}}"] if number[2] else []
            rest = _in_fives(number[1], r"\;")[len(whole) :]
            return Cell(whole, _BREAK.split(rest) + power, "${}$")
        if text.startswith("["):  # Bare, a list would be the option of the \\ or rule before it.
            if (grouped := _in_fives(text, r"\,")) != text:
                grouped = grouped.replace(" ", ", ")  # Spaces no longer show where a number ends.
            return Cell("", _BREAK.split(grouped.replace("-", "$-$")), "{{{}}}")
        return Cell("", [symbols.get(text) or text.replace("_", " ")])

    def unaligned(self) -> "Cell":
        """The same cell, to be set from the left edge of its column."""
        return Cell("", [self.whole + self.pieces[0], *self.pieces[1:]], self.frame)


@dataclass
class Column:
    """The greatest widths among the cells of one column."""

    whole: int = 0  # Of a whole part.
    fraction: int = 0  # Of all that follows a whole part.
    unaligned: int = 0  # Of a cell that has no whole part.
    piece: int = 0

    def measure(self, cell: Cell) -> None:
        """Widen the column to hold this cell."""
        widths = list(map(width_of, cell.pieces))
        self.piece = max(self.piece, *widths)
        if cell.whole:
            self.whole = max(self.whole, width_of(cell.whole))
            self.fraction = max(self.fraction, sum(widths))
        else:
            self.unaligned = max(self.unaligned, sum(widths))

    def width(self, groups: int) -> int:
        """The column's width, if a line of it holds at most this many groups of five digits."""
        most = _POINT + groups * _FIVE_DIGITS
        return max(self.whole + min(self.fraction, most), min(self.unaligned, most), self.piece)

    def lines(self, cell: Cell, groups: int) -> list[str]:
        """The cell wrapped to that width, with points in line and each group below another."""
        width, used = self.width(groups), self.whole if cell.whole else 0
        hanging = used + _POINT if cell.whole else 0
        indents, lines = [used - width_of(cell.whole)], [cell.whole]
        for piece in cell.pieces:
            size = width_of(piece)
            if lines[-1] and used + size > width:
                used = min(hanging, width - size)
                indents.append(used)
                lines.append("")
            lines[-1] += piece
            used += size
        return [
            rf"\hspace{{{indent / 100}em}}" * (indent > 0)
            + cell.frame.format(line.removesuffix(r"\;"))
            for indent, line in zip(indents, lines, strict=True)
        ]


class Size(NamedTuple):
    """A size of type: its commands, and in its own ems the page's width and a column's margins."""

    commands: str
    page: int
    margins: int


# Each page is the narrowest that the article class has at 10, 11 or 12 pt.
_SIZES = (
    Size("", 3280, 120),
    Size("\\footnotesize\\setlength{\\tabcolsep}{3pt}\n", 3850, 65),
    Size("\\scriptsize\\setlength{\\tabcolsep}{2pt}\n", 4200, 50),
    Size("\\tiny\\setlength{\\tabcolsep}{2pt}\n", 4700, 60),
)
# No wrapping is best, then a round number of digits to a line, and only then smaller type.
_CHOICES = [
    *((size, groups) for size in _SIZES[:2] for groups in (_NO_LIMIT, 10, 8, 6, 5, 4, 3, 2)),
    *((size, groups) for size in _SIZES[2:] for groups in (2, 1)),
]


class Layout(NamedTuple):
    """The type, the most groups of digits on a cell's line, and each panel's columns by number."""

    size: Size
    groups: int
    panels: list[list[int]]


def fitted(columns: Sequence[Column], keys: int, together: int) -> Layout:
    """Fit the columns to the page, with the first `keys` of them repeated in every panel.

    The others are kept in sets of `together`, such as the two ends of an enclosure. If even
    the smallest type does not fit, it is used all the same.
    """
    sets = [range(i, i + together) for i in range(keys, len(columns), together)]
    for size, groups in _CHOICES:
        widths = [column.width(groups) + size.margins for column in columns]
        room, needs = size.page - sum(widths[:keys]), [sum(widths[i] for i in x) for x in sets]
        if max(needs) <= room:
            break
    panels: list[list[int]] = []
    left = 0
    for members, need in zip(sets, needs, strict=True):
        if need > left:
            panels.append(list(range(keys)))
            left = room
        panels[-1] += members
        left -= need
    return Layout(size, groups, panels)


def width_of(latex: str) -> int:
    """The width of a number, or a little more than that of a word or a symbol."""
    return sum(_GLYPH_WIDTHS[glyph.lastindex or 0] for glyph in _GLYPH.finditer(latex))


def _in_fives(text: str, space: str) -> str:
    """The text with the digits of each number in fives, counted both ways from its point."""

    def spaced(digits: str) -> str:
        return " ".join(re.findall(".{1,5}", digits))

    def grouped(number: re.Match[str]) -> str:
        whole, point, fraction = number[0].partition(".")
        return (spaced(whole[::-1])[::-1] + point + spaced(fraction)).replace(" ", space)

    return re.sub("[0-9.]+", grouped, text)
