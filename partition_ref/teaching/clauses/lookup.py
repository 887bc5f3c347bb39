"""Finding an entry by what a reader would type: a number, a term or a title."""

import re
from difflib import get_close_matches
from functools import cache

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.teaching.clauses.catalogue import PAPERS, Entry, entries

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
