"""Reading the catalogue: the Markdown files beside this one.

An entry is a heading `## 2.01, 2.02: Title`, then `- field: value` lines, then what the clauses
say, then a `pycon` block. One with no `code` field has nothing to compute, and no example.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

PAPERS = {"gordon-olshen": "Gordon and Olshen (1978)", "john": "John (1960)"}

_ENTRY = re.compile(
    r"(?P<numbers>[\d., ]+): (?P<title>[^\n]+)\n\n(?P<fields>(?:- [^\n]+\n)+)\n"
    r"(?P<text>.+?)(?:```pycon\n(?P<example>.+)```)?\s*",
    re.DOTALL,
)


@dataclass(frozen=True)
class Entry:
    """One clause, or a few that make one statement."""

    paper: str
    numbers: tuple[str, ...]
    title: str
    terms: tuple[str, ...]
    text: str
    example: str
    """In doctest form. It may use `pr` and `john`."""
    code: str | None
    """What implements it, as `module:name` within the package."""
    test: str | None
    """Its test, as `file::name` within tests/."""
    note: str

    def name(self, number: str) -> str:
        """What to ask for, to get one of this entry's clauses."""
        return f"john:{number}" if self.paper == "john" else number

    @property
    def span(self) -> str:
        """Its name, with the last of its clauses if it has several."""
        first, *others = self.numbers
        return f"{self.name(first)}–{others[-1]}" if others else self.name(first)


@cache
def entries() -> tuple[Entry, ...]:
    """Every entry, in the order of the papers."""
    pages = sorted(files("partition_ref.teaching.clauses").iterdir(), key=lambda page: page.name)
    return tuple(
        _entry(paper, section)
        for paper in PAPERS
        for page in pages
        if page.name.startswith(paper) and page.name.endswith(".md")
        for section in page.read_text(encoding="utf-8").split("\n## ")[1:]
    )


def _entry(paper: str, section: str) -> Entry:
    parts = _ENTRY.fullmatch(section)
    assert parts, f"a malformed entry: {section[:40]}"
    fields = dict(line.removeprefix("- ").split(": ", 1) for line in parts["fields"].splitlines())
    return Entry(
        paper=paper,
        numbers=tuple(parts["numbers"].split(", ")),
        title=parts["title"],
        terms=tuple(fields["terms"].split(", ")) if "terms" in fields else (),
        text=parts["text"].strip(),
        example=parts["example"] or "",
        code=fields.get("code"),
        test=fields.get("test"),
        note=fields["note"],
    )
