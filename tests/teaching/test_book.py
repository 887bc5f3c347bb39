"""The shape of the book. Its examples and solutions run in test_docs.py."""

import re
from pathlib import Path

import pytest

BOOK = Path(__file__).parents[2] / "proofs_notes"


@pytest.mark.parametrize("chapter", sorted(BOOK.glob("[0-9]*.md")), ids=lambda path: path.stem)
def test_a_chapter_asks_shows_and_works_an_example_before_it_proves(chapter):
    marks = re.findall(r"^(## .*|!\[)", chapter.read_text("utf-8"), re.MULTILINE)
    assert marks[:2] == ["## The question", "!["]
    assert marks[2].startswith("## A worked example")
    assert marks[-1] == "## Exercises"


def test_the_script_draws_the_pictures_that_the_chapters_show():
    pytest.importorskip("matplotlib")
    from proofs_notes.pictures.make import PICTURES

    text = "".join(page.read_text("utf-8") for page in BOOK.glob("*.md"))
    shown = set(re.findall(r"\]\(pictures/(.+?)\.svg\)", text))
    assert shown == set(PICTURES) == {path.stem for path in BOOK.glob("pictures/*.svg")}
