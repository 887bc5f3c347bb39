import re
from fractions import Fraction
from pathlib import Path

import pytest

from partition_ref import john
from partition_ref.teaching.exercises import EXERCISES, mark, question
from tests.helpers import refused

LESSONS = sorted((Path(__file__).parents[2] / "docs").glob("*.ipynb"))

# least-p: 3/5 of 4/5. norm: 9/25 + 1/25 + 1/25. score: 64/25 halved. rho: 4/5 of 9/10.
ANSWERS = {
    "subside": "ii",
    "least-p": "3/4",
    "norm": "11/25",
    "ties": [2, 4, 6],
    "score": "32/25",
    "rho": "18/25",
    "terms": 14,
    "size": 12,
}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        *ANSWERS.items(),
        ("subside", "(2.05ii)"),
        ("norm", 0.44),
        ("ties", "6, 2, 4"),
        ("ties", {2, 4, 6}),
        ("rho", Fraction(18, 25)),
    ],
)
def test_right_answers(name, answer):
    assert mark(name, answer)
    assert str(mark(name, answer)) == "Right."


def test_the_counts_by_other_means():
    mpmath = pytest.importorskip("mpmath")
    # With N = 3 and Δ = 2, w = 3; the bound is the first term left out, over 1 − its ratio.
    tails = [mpmath.exp(-3) * 3 ** (n + 0.5) / mpmath.gamma(n + 1.5) / 2 for n in (13, 14)]
    assert tails[1] / (1 - 3 / 15.5) < 1e-6 < tails[0]
    assert john.least_size(p=4, distance=2, target="0.18").size == ANSWERS["size"]


@pytest.mark.parametrize(
    ("name", "answer", "hint"),
    [
        ("subside", "iii", "(2.05iii) holds: it shares a vertex"),
        ("subside", "iv", 'must be "i", "ii" or "iii"'),
        ("least-p", "3/5", "fails: the daughters weigh 0.6 and 0.2, and p H(B1) = 0.48"),
        ("least-p", "4/5", "so does a smaller one"),
        ("least-p", 2, "(3.02) needs"),
        ("norm", 1, "the sum of the widths"),
        ("norm", "8/5", "(0, 2] has width 0.6"),
        ("norm", "much", "not a number"),
        ("ties", 2, "You have 1 of the best cuts, but 3 tie"),
        ("ties", [2, 4, 5, 6], "At 5 the distance is 1/4"),
        ("ties", [2.5], "2.5 is no threshold"),
        ("score", "2.56", "the squared distance. (5.1) multiplies"),
        ("score", "1.764", "the second population's"),
        ("score", 0, "z is N/(N+1) times"),
        ("rho", "9/10", "for one sample"),
        ("rho", 1, "By (2.8)"),
        ("terms", 13, "add more"),
        ("terms", 15, "fewer will do"),
        ("terms", 10**9, "at most 1,000"),
        ("size", 1, "still over"),
        ("size", 11, "still over"),
        ("size", 13, "a smaller N"),
        ("size", ..., "Not answered"),
        ("size", None, "Not answered"),
    ],
)
def test_wrong_answers_get_a_hint(name, answer, hint):
    assert not mark(name, answer)
    assert hint in str(mark(name, answer))


def test_an_unknown_exercise():
    with refused("there is no exercise 'sum'; there are subside"):
        question("sum")


def test_the_lessons_set_every_exercise():
    text = "".join(lesson.read_text("utf-8") for lesson in LESSONS)
    assert sorted(re.findall(r'mark\(\\"(.*?)\\", \.\.\.\)', text)) == sorted(EXERCISES)
    assert [name for name in EXERCISES if question(name) not in text] == []


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs(lesson, tmp_path, monkeypatch):
    for module in "ipykernel", "matplotlib":
        pytest.importorskip(module)
    nbformat, nbclient = map(pytest.importorskip, ["nbformat", "nbclient"])
    for variable in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(variable, str(tmp_path))
    notebook = nbformat.read(lesson, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        cell.source = re.sub(
            r'mark\("(.*)", \.\.\.\)', lambda m: f"mark({m[1]!r}, {ANSWERS[m[1]]!r})", cell.source
        )
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    for cell in cells[1:]:
        (output,) = cell.outputs
        last = cell.source.split("\n")[-1]
        if last.startswith("mark"):
            assert output.data["text/plain"] == "Right."
        else:
            assert ("image/svg+xml" if last.startswith("plot") else "text/markdown") in output.data
