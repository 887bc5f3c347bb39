import ast
import re
from functools import cache

import pytest

from partition_ref.teaching.clauses.catalogue import PAPERS, entries
from proofs_notes.make_index import INDEX, ROOT, citations, cited, clause_numbers, index_text


@cache
def defined_in(path):
    """Each top-level name of a file, and each member of its classes."""
    top = [node for node in ast.parse(path.read_text("utf-8")).body if hasattr(node, "name")]
    members = {f"{n.name}.{m.name}" for n in top for m in n.body if hasattr(m, "name")}
    return members | {node.name for node in top}


def test_the_index_is_up_to_date():
    assert INDEX.read_text("utf-8") == index_text(), "run: python proofs_notes/make_index.py"


def test_everything_that_it_names_exists():
    links = re.findall(r"\[`([\w.]+)`\]\(([^)]+)\)", INDEX.read_text("utf-8"))
    assert len(links) > 2 * len(entries())
    assert [link for link in links if link[0] not in defined_in(INDEX.parent / link[1])] == []


def test_each_note_treats_the_clauses_that_point_to_it():
    def is_treated(entry):
        note = (ROOT / f"proofs_notes/{entry.note}.md").read_text("utf-8")
        return cited(note, clause_numbers(entry.paper)) & set(entry.numbers)

    # John's notes give these steps in words, without their numbers.
    unnumbered = {"john:2.1", "john:2.4", "john:2.8", "john:2.14", "john:2.18", "john:5.1"}
    assert {e.name(e.numbers[0]) for e in entries() if not is_treated(e)} <= unnumbered


@pytest.mark.parametrize("paper", PAPERS)
def test_docstrings_cite_only_clauses_that_exist(paper):
    known = clause_numbers(paper)
    assert {n: names for n, names in citations(paper).items() if n not in known} == {}


def test_reading_citations():
    numbers = ["2.01", "2.02", "2.03", "2.04", "2.05"]
    assert cited("see (2.01)–(2.03) and (2.05iii)", numbers) == {"2.01", "2.02", "2.03", "2.05"}
    assert cited("(4.01e′), (4.03a, b), (3.03a–d)", numbers) == {"4.01", "4.03", "3.03"}
    assert cited("2.05 or (0.5, 1) or (1960)", numbers) == set()
    assert (
        "gordon_olshen.boxes.basic_box:BasicBox.is_subside_of" in citations("gordon-olshen")["2.05"]
    )


def test_each_clause_has_a_row_and_says_when_there_is_nothing_to_compute():
    rows = re.findall(r"^\| \((.+?)\) \|.*?\| (.*?) \|", INDEX.read_text("utf-8"), re.MULTILINE)
    assert [number for number, _ in rows] == [n for p in PAPERS for n in clause_numbers(p)]
    idle = [number for number, code in rows if code.startswith("Nothing to compute")]
    assert sorted(idle) == sorted(n for e in entries() if not e.code for n in e.numbers)


def test_the_contents_list_every_note():
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", (INDEX.parent / "README.md").read_text("utf-8")))
    assert listed == {path.name for path in INDEX.parent.glob("*.md")} - {"README.md"}
