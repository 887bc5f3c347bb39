"""An explanation as data, and its two renderings: plain text, and Markdown with mathematics."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeAlias

from partition_ref.exact.numbers import printable

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Math:
    """A formula in both of its forms. It never holds a user's text."""

    text: str
    latex: str


@dataclass(frozen=True)
class UserText:
    """A user's column name or label."""

    value: object

    @property
    def text(self) -> str:
        text = printable(self.value)
        return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


Phrase: TypeAlias = "str | int | Math | UserText | tuple[Phrase, ...]"
"""Words, a count, a formula, a name, or several of these run together."""


@dataclass(frozen=True)
class TextTable:
    """A table. A long one gives its `count` of rows, so that only the rows shown are computed."""

    header: Sequence[Phrase]
    rows: Iterable[Sequence[Phrase]]
    count: int | None = None


Block: TypeAlias = "Phrase | TextTable"


@dataclass(frozen=True, repr=False)
class Explanation:
    """What `explain` returns. It prints as text, and a notebook shows it with mathematics."""

    blocks: tuple[Block, ...]
    """The answer in one line, and then the paragraphs and tables that support it."""

    @staticmethod
    def of(blocks: Iterable[Block], rows: int) -> Explanation:
        """An explanation made of these blocks, with each table cut to at most `rows` rows."""
        return Explanation(tuple(part for block in blocks for part in _cut_short(block, rows)))

    @property
    def markdown(self) -> str:
        """Markdown with $…$ mathematics. Users' names are escaped, so they never act as markup."""
        headline, *rest = map(_markdown_block, self.blocks)
        return "\n\n".join([f"#### {headline}", *rest])

    def __str__(self) -> str:
        return "\n".join(map(_text_block, self.blocks))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.markdown


def _cut_short(block: Block, most: int) -> Iterator[Block]:
    if not isinstance(block, TextTable):
        yield block
        return
    yield replace(block, rows=tuple(islice(block.rows, block.count and most)))
    if block.count and block.count > most:
        yield f"… and {block.count - most:,} more; rows={block.count} shows them all."


def _text(phrase: Phrase) -> str:
    if isinstance(phrase, tuple):
        return "".join(map(_text, phrase))
    return phrase.text if isinstance(phrase, (Math, UserText)) else str(phrase)


def _text_block(block: Block) -> str:
    if not isinstance(block, TextTable):
        return _text(block)
    lines = [list(map(_text, row)) for row in (block.header, *block.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _markdown(phrase: Phrase) -> str:
    if isinstance(phrase, tuple):
        return "".join(map(_markdown, phrase))
    if isinstance(phrase, Math):
        return f"${phrase.latex}$"
    if isinstance(phrase, UserText):
        # A notebook looks for dollar signs again in the finished page, but not inside <code>.
        return f"<code>{_as_entities(r'[!-/:-@[-`{-~]', phrase.text)}</code>"
    return _as_entities(r"[\\`*_<>\[\]|$&~]", str(phrase))


def _as_entities(characters: str, text: str) -> str:
    """Escape characters as HTML entities, which unlike backslashes work in any Markdown."""
    return re.sub(characters, lambda match: f"&#{ord(match[0])};", text)


def _markdown_block(block: Block) -> str:
    if not isinstance(block, TextTable):
        return _markdown(block)
    rows = (block.header, [":--"] * len(block.header), *block.rows)
    return "\n".join(f"| {' | '.join(map(_markdown, row))} |" for row in rows)
