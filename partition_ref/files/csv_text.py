"""CSV out, in which a user's text stays text."""

import re
from collections.abc import Iterable

# A plain number is a value, and signs with nothing to work on are no formula.
_HARMLESS = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|[-+=@/ ]+")
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def csv_line(cells: Iterable[object]) -> str:
    """One row. A cell that a spreadsheet would run as a formula gets a leading apostrophe.

    >>> print(csv_line(["=1+1", "-1", "+", "a;b"]), end="")
    '=1+1,-1,+,"a;b"
    """
    return ",".join(_cell(str(cell)) for cell in cells) + "\n"


def _cell(text: str) -> str:
    if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    # Some locales split at semicolons or tabs, which the csv module would leave bare.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
