"""The catalogue, which is the Markdown files beside this one, and finding an entry in it.

An entry is a heading `## 2.01, 2.02: Title`, then `- field: value` lines, then what the clauses
say, then a `pycon` block. One with no `code` field has nothing to compute, and no example.
"""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from partition_ref.errors import InputError, InputTypeError, shown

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
        """The name by which `explain` finds the clause with this number."""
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


_MOST_SUGGESTIONS = 3
# No name is nearly this long, and the search for near misses is slow on a long one.
_LONGEST_NAME = 200

_PAPER = re.compile(r"(?:(john)|gordon(?: and)? olshen|go)[ :]+(?=.)")
_NUMBER = re.compile(
    r"(?:(?:lemma|proposition|theorem|example|equation) )?(\d\.\d+) ?(?:[a-e]|i{1,3})?"
)


def find(name: str) -> Entry:
    """The entry with this number, term or title, in any case and with any punctuation."""
    papers, key = _read(name)
    for paper in papers:
        for candidate in key, key.removesuffix("s"), key.removesuffix("es"):
            if entry := _names(paper).get(candidate):
                return entry
    close = _suggestions(papers, key)
    hint = f". Did you mean {' or '.join(close)}?" if close else "."
    raise InputError(
        f"there is no clause or term {shown(name)}{hint} `partition-ref explain` lists them all",
        "unknown-clause",
    )


def namesakes(name: str, found: Entry) -> tuple[str, ...]:
    """The other paper's clause that a bare number might have meant."""
    papers, key = _read(name)
    return tuple(
        f"{entry.name(number)} ({entry.title})"
        for entry in entries()
        for number in entry.numbers
        if entry.paper in papers and entry is not found and number in (key, _padded(key))
    )


def _read(name: str) -> tuple[list[str], str]:
    """The papers to look in, and the name without its paper or a clause's letter."""
    if not isinstance(name, str):
        raise InputTypeError(f'the clause is {shown(name)}, but must be text, such as "2.10"')
    papers, key = list(PAPERS), _plain(name[:_LONGEST_NAME])
    if prefix := _PAPER.match(key):
        papers, key = ["john" if prefix[1] else "gordon-olshen"], key[prefix.end() :]
    number = _NUMBER.fullmatch(key)
    return papers, number[1] if number else key


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[-–_(),]", " ", re.sub(r"['′’]", "", text.casefold())).split())


def _padded(number: str) -> str:
    """2.5 as 2.05, which is how Gordon and Olshen would write it."""
    return re.sub(r"\.(\d)$", r".0\1", number)


@cache
def _names(paper: str) -> dict[str, Entry]:
    return {
        _plain(name): entry
        for entry in entries()
        if entry.paper == paper
        for name in (*entry.numbers, *entry.terms, entry.title)
    }


def _suggestions(papers: list[str], key: str) -> list[str]:
    """The names nearest to one that was not found, with at most one for each entry."""
    known = {name: entry for paper in reversed(papers) for name, entry in _names(paper).items()}
    if _NUMBER.fullmatch(key):
        # The nearest numbers of the same section, by their place in it.
        section, place = map(int, key.split("."))
        same = [name for name in known if name.startswith(f"{section}.")]
        close = sorted(same, key=lambda name: (abs(int(name[2:]) - place), name))
    else:
        close = get_close_matches(key, known, _MOST_SUGGESTIONS, cutoff=0.7)
        close += [name for name in known if len(key) > 2 and key in name]
    first_names: dict[Entry, str] = {}
    for name in close:
        entry = known[name]
        first_names.setdefault(entry, entry.name(name) if name[0].isdigit() else repr(name))
    return list(first_names.values())[:_MOST_SUGGESTIONS]
