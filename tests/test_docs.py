"""Every example in the README, the docs and the notes runs, and prints what it says."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("proofs_notes/*.md")),
]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# A block whose output rests on another library's version has this on the line before it.
NUMBERS_VARY = "<!-- numbers vary -->\n"
BLOCK = re.compile(rf"^({NUMBERS_VARY})?```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def any_numbers(block):
    """The block, with an ellipsis for each number or case's id within a line of output."""
    lines = block.splitlines(keepends=True)
    number = re.compile(r"(?<=.)(-[0-9a-f]{12}\b|-?\d+(\.\d+)*([eE][-+]?\d+)?)")
    return "".join(x if x.startswith((">>>", "...", "$")) else number.sub("...", x) for x in lines)


def run_python(block, names, page):
    # A page shows a blank line of output as it is. For doctest, that would end the output.
    block = re.sub(r"^(?=\n+(?!>>>).)", "<BLANKLINE>", block, flags=re.MULTILINE)
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    assert test.examples
    report = []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not result.failed, "".join(report)
    names.update(test.globs)


def status_shown(output):
    """The exit status that a page's own output implies."""
    if re.search(r"^partition-ref: (?!note)", output, re.MULTILINE):
        return 2
    return 1 if re.search(r"^FAIL|[1-9]\d* (faults?|wrong|missing)\b", output, re.MULTILINE) else 0


def run_shell(block, varies):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    assert steps
    for command, expected in steps:
        done = subprocess.run(
            command,
            shell=True,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
        )
        pattern = any_numbers(expected) if varies else expected
        assert doctest.OutputChecker().check_output(pattern, done.stdout, FLAGS), (
            f"$ {command}\n{done.stdout}"
        )
        assert done.returncode == status_shown(expected), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    shutil.copy(ROOT / "partition_ref/teaching/iris.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    names, lacks_node = {}, False
    for varies, kind, block in BLOCK.findall(page.read_text("utf-8")):
        if kind == "pycon":
            run_python(any_numbers(block) if varies else block, names, page)
        elif "-- node " in block and not shutil.which("node"):
            lacks_node = True
        else:
            run_shell(block, varies)
    if lacks_node:
        pytest.skip("the other examples ran, but one needs Node.js")


def test_where_numbers_vary_the_words_are_still_compared():
    typed = ">>> print('at 1.5e-3\\n\\nis wrong')\n"
    run_python(any_numbers(f"{typed}at 7\n\nis wrong\n"), {}, PAGES[0])
    with pytest.raises(AssertionError):
        run_python(any_numbers(f"{typed}at 7\n\nis right\n"), {}, PAGES[0])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|\$[^$]*\$|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_a_link_to_a_page_shows_no_file_name(page):
    assert re.findall(r"\[[^\]]*\.(?:md|ipynb)`?\]\(", page.read_text("utf-8")) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_output_is_real(page):
    """A line that is only `...` may stand for lines left out. Nothing else is a placeholder."""
    blocks = [block for _, _, block in BLOCK.findall(page.read_text("utf-8"))]
    typed = re.compile(r"^(>>> .*\n(\.\.\.( .*)?\n)*|\$ .*\n)", re.MULTILINE)
    output = [line for block in blocks for line in typed.sub("", block).splitlines()]
    assert [x for x in output if "<BLANKLINE>" in x or ("..." in x and x.strip() != "...")] == []
