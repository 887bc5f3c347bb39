"""Every numbered clause of both papers: what it says, an example, and the code that does it.

The entries are the Markdown files in this folder. Start with `catalogue`, which reads and searches
them; `explanation` runs an entry's example and shows it.
"""

from partition_ref.teaching.clauses.catalogue import PAPERS, entries, find, namesakes
from partition_ref.teaching.clauses.explanation import ClauseExplanation

__all__ = ["ClauseExplanation", "clause_list", "explain_clause"]


def explain_clause(name: str) -> ClauseExplanation:
    """A clause such as "2.05" or "john:4.6", or a term such as "subside", with its example run.

    A number that both papers use means Gordon and Olshen's. A near miss raises, with suggestions.

    >>> print(explain_clause("subside"))
    Gordon and Olshen (1978), (2.05): Subside
    ...
    """
    entry = find(name)
    return ClauseExplanation.of(entry, see_also=namesakes(name, entry))


def clause_list() -> str:
    """One line for each entry, paper by paper."""
    lines = []
    for paper, title in PAPERS.items():
        rows = (f"  {entry.span:<16} {entry.title}" for entry in entries() if entry.paper == paper)
        lines += [title, *rows, ""]
    return "\n".join([*lines, "Ask by number or by term: 2.05, subside, john:4.6."])
