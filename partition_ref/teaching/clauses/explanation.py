"""One entry of the catalogue, with its example run and its code fetched, ready to show."""

from __future__ import annotations

import ast
import doctest
import importlib
import inspect
import io
import textwrap
from dataclasses import dataclass
from functools import partial
from typing import Any

from partition_ref.teaching.clauses.catalogue import PAPERS, Entry

_MOST_SOURCE_LINES = 40


@dataclass(frozen=True, repr=False)
class ClauseExplanation:
    """A clause explained. It prints as text, and a notebook shows it as Markdown."""

    entry: Entry
    transcript: str
    """The example, with what it printed just now."""
    source: str
    """The code that implements the clause, without its docstrings."""
    see_also: tuple[str, ...]

    @staticmethod
    def of(entry: Entry, see_also: tuple[str, ...] = ()) -> ClauseExplanation:
        source = source_of(entry.code) if entry.code else ""
        return ClauseExplanation(entry, transcript(entry.example), source, see_also)

    @property
    def heading(self) -> str:
        numbers = ", ".join(f"({number})" for number in self.entry.numbers)
        return f"{PAPERS[self.entry.paper]}, {numbers}: {self.entry.title}"

    @property
    def function(self) -> str | None:
        """The full name of what implements the clause."""
        return self.entry.code and f"partition_ref.{self.entry.code.replace(':', '.')}"

    def __str__(self) -> str:
        body = [
            "Example, after `import partition_ref as pr; from partition_ref import john`:",
            textwrap.indent(self.transcript, "    "),
            f"Implemented by {self.function}:",
            textwrap.indent(self.source, "    "),
        ]
        return self._page(self.heading, body)

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        body = [
            f"```pycon\n{self.transcript}\n```",
            f"Implemented by `{self.function}`:",
            f"```python\n{self.source}\n```",
        ]
        return self._page(f"**{self.heading}**", body)

    def _page(self, heading: str, body: list[str]) -> str:
        body = body if self.entry.code else ["There is nothing here to compute."]
        others = [f"See also: {name}" for name in self.see_also]
        note = (
            "The notes are not installed with the package. In a copy of its repository, read\n"
            f"proofs_notes/{self.entry.note}.md"
        )
        return "\n\n".join([heading, self.entry.text, *body, *others, note])


def transcript(example: str) -> str:
    """Run one of the catalogue's examples. The outputs that it records are for the tests alone."""
    page = io.StringIO()
    # The example gets its own `print`, since redirecting standard output would disturb other
    # threads.
    names = {**example_names(), "print": partial(print, file=page)}
    for step in doctest.DocTestParser().get_examples(example):
        page.write(">>> " + "\n... ".join(step.source.splitlines()) + "\n")
        if not isinstance(ast.parse(step.source).body[0], ast.Expr):
            exec(step.source, names)
        elif (value := eval(step.source, names)) is not None:
            page.write(f"{value!r}\n")
    return page.getvalue().rstrip()


def example_names() -> dict[str, Any]:
    """What every example may take as imported: the package, as a user sees it."""
    package = importlib.import_module("partition_ref")
    return {"pr": package, "john": package.john}


def source_of(code: str) -> str:
    """The definition at `module:name`, cut short if it is long."""
    module, path = code.split(":")
    text = inspect.getsource(importlib.import_module(f"partition_ref.{module}"))
    node: Any = ast.parse(text)
    for name in path.split("."):
        (node,) = (child for child in node.body if getattr(child, "name", None) == name)
    hidden = {
        line
        for part in ast.walk(node)
        if isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant)
        for line in range(part.lineno, (part.end_lineno or part.lineno) + 1)
    }
    numbered = enumerate(text.splitlines()[node.lineno - 1 : node.end_lineno], node.lineno)
    lines = [line for number, line in numbered if number not in hidden]
    source = textwrap.dedent("\n".join(lines[:_MOST_SOURCE_LINES]))
    left_out = len(lines) - _MOST_SOURCE_LINES
    return f"{source}\n# … and {left_out} more lines" if left_out > 0 else source
