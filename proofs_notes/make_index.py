"""Write index.md: from each numbered clause of both papers to its code, its test and its note.

Run `python proofs_notes/make_index.py`. The catalogue in partition_ref/teaching/clauses/ gives each
clause its main function, its test and its note. The rest comes from the citations in docstrings.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from partition_ref.teaching.clauses.catalogue import PAPERS, Entry, entries

ROOT = Path(__file__).parents[1]
INDEX = ROOT / "proofs_notes/index.md"

# Only the mathematics is read, where a bare number can mean only one paper.
PACKAGES = {"gordon-olshen": ("gordon_olshen", "models/criteria"), "john": ("john",)}

_CLAUSE = r"\((\d\.\d\d?)(?:[a-e]|i{1,3})?[′']?(?:[,–] ?[a-e])*\)"
_CITATION = re.compile(rf"{_CLAUSE}(?:–{_CLAUSE})?")

PREFACE = """\
# Index of clauses

Each numbered clause of both papers, with its code, its test and its chapter. The first name under
*Code* implements the clause, and the others cite it in their docstrings. `partition-ref explain`
prints any of them with an example: ask for `2.05`, or `john:4.6`.

This page is written by `python proofs_notes/make_index.py`, and a test fails when it is stale.
"""


def cited(text: str, numbers: list[str]) -> set[str]:
    """The clauses that a text cites, with a range such as (2.01)–(2.04) filled in."""
    found = set()
    for first, last in _CITATION.findall(text):
        found |= {first, last or first}
        if first in numbers and last in numbers:
            found |= set(numbers[numbers.index(first) : numbers.index(last)])
    return found


def clause_numbers(paper: str) -> list[str]:
    """In the order of the paper."""
    numbers = (number for entry in entries() if entry.paper == paper for number in entry.numbers)
    return sorted(numbers, key=lambda number: [int(part) for part in number.split(".")])


def citations(paper: str) -> dict[str, list[str]]:
    """For each clause, the public definitions that cite it, as `module:name`."""
    citing, numbers = defaultdict(list), clause_numbers(paper)
    for package in PACKAGES[paper]:
        for path in sorted((ROOT / "partition_ref" / package).rglob("*.py")):
            module = ".".join(path.relative_to(ROOT / "partition_ref").with_suffix("").parts)
            for name, node in _public_definitions(ast.parse(path.read_text("utf-8"))):
                # An example's output may hold numbers in brackets.
                prose = (ast.get_docstring(node) or "").split(">>>")[0]
                for number in cited(prose, numbers):
                    citing[number].append(f"{module}:{name}")
    return citing


def index_text() -> str:
    sections = [PREFACE]
    for paper, title in PAPERS.items():
        citing = citations(paper)
        owners = {n: entry for entry in entries() if entry.paper == paper for n in entry.numbers}
        rows = [_row(n, owners[n], citing.get(n, [])) for n in clause_numbers(paper)]
        header = ["| Clause | Subject | Code | Test | Chapter |", "|---|---|---|---|---|"]
        sections.append("\n".join([f"## {title}", "", *header, *rows, ""]))
    return "\n".join(sections)


def _public_definitions(module: ast.Module) -> Iterator[tuple[str, ast.FunctionDef | ast.ClassDef]]:
    for node in module.body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and not node.name.startswith("_"):
            yield node.name, node
            for member in node.body:
                if isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
                    yield f"{node.name}.{member.name}", member


def _row(number: str, entry: Entry, citing: list[str]) -> str:
    others = ", ".join(_code_link(code) for code in sorted(citing) if code != entry.code)
    main = _code_link(entry.code) if entry.code else "Nothing to compute"
    code = f"{main}; cited by {others}" if others else main
    test = "–"
    if entry.test:
        path, name = entry.test.split("::")
        test = f"[`{name}`](../tests/{path})"
    note = f"[{int(entry.note[:2])}]({entry.note}.md)"
    return f"| ({number}) | {entry.title} | {code} | {test} | {note} |"


def _code_link(code: str) -> str:
    module, name = code.split(":")
    return f"[`{name}`](../partition_ref/{module.replace('.', '/')}.py)"


if __name__ == "__main__":
    INDEX.write_text(index_text(), encoding="utf-8", newline="\n")
