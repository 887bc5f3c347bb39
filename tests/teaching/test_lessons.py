import json
import re
from ast import literal_eval
from fractions import Fraction
from itertools import accumulate, pairwise
from pathlib import Path

import pytest

from partition_ref import john
from partition_ref.teaching.exercises import EXERCISES, mark, question
from tests.helpers import refused

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("docs/*.ipynb"))
CHAPTERS = sorted(ROOT.glob("proofs_notes/[0-9]*.md"))
SOLUTION = re.compile(r'>>> mark\("(.+?)", (.+)\)\nRight\.')

# The solutions are worked by hand on that page, and test_docs.py has the package mark them.
ANSWERS = {
    name: literal_eval(answer)
    for name, answer in SOLUTION.findall((ROOT / "docs/lesson-solutions.md").read_text("utf-8"))
}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("subside", "(2.05ii)"),
        ("norm", "0.44"),
        ("bayes-normal", "0.066807"),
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
        ("subside", "iii", "Condition iii holds: it shares a vertex"),
        ("subside", "iv", 'must be "i", "ii" or "iii"'),
        ("least-p", "3/5", "too small: the daughters weigh 0.6 and 0.2, and p H(B1) = 0.48"),
        ("least-p", "4/5", "so does a smaller one"),
        ("least-p", 2, "(3.02) needs"),
        ("norm", 1, "the sum of the widths"),
        ("norm", "8/5", "(0, 2] has width 0.6"),
        ("norm", "much", "not a number"),
        ("ties", 2, "You have 1 of the best cuts, but 3 tie"),
        ("ties", [2, 4, 5, 6], "At 5 the distance is 1/4"),
        ("ties", ["2.5"], "2.5 is no threshold"),
        ("score", "2.56", "the squared distance. The score multiplies"),
        ("score", "1.764", "the second population's"),
        ("score", 0, "z is N/(N+1) times"),
        ("rho", "9/10", "for one sample"),
        ("rho", 1, "the product of N/(N+1)"),
        ("terms", 13, "add more"),
        ("terms", 15, "fewer will do"),
        ("terms", 10**9, "at most 1,000"),
        ("size", 1, "still over"),
        ("size", 11, "still over"),
        ("size", 13, "a smaller N"),
        ("five-boxes", "3/8", "That is the Bayes risk"),
        ("five-boxes", "1/2", "half of the lesser"),
        ("five-boxes", [1, 2], "cannot be marked"),
        ("cantor", "0.667", "close. Give it exactly"),
        ("bayes-normal", "0.067", "close. Give it to 4 decimal places"),
        ("bayes-normal", "0.00135", "Measure the distance"),
        ("bayes-normal", "0.00131", "That is Φ(−3)"),
        ("size", ..., "Not answered"),
        ("size", None, "Not answered"),
    ],
)
def test_wrong_answers_get_a_hint(name, answer, hint):
    assert not mark(name, answer)
    assert hint in str(mark(name, answer))


@pytest.mark.parametrize(
    ("name", "answer", "verdict"),
    [
        ("norm", 0.44, "Right. The float 0.44 "),
        ("size", 12.0, "Right. The float 12.0 "),
        ("norm", 9 / 25 + 1 / 25 + 1 / 25, "Not marked: 0.43999999999999995 is a float"),
        ("rho", 4 / 5 * (9 / 10), "Not marked: 0.7200000000000001 is a float"),
        ("score", 1.6**2 / 2, "Not marked: 1.2800000000000002 is a float"),
        ("least-p", 0.6 / 0.8, "Not marked: 0.7499999999999999 is a float"),
        ("cantor", 2 / 3, "Not marked: 0.6666666666666666 is a float"),
        ("ties", [2, 4, 0.1 * 3 * 20], "Not marked: 6.000000000000001 is a float"),
    ],
)
def test_a_float_is_named_and_no_wrong_idea_is_blamed(name, answer, verdict):
    assert str(mark(name, answer)).startswith(verdict)
    assert bool(mark(name, answer)) == verdict.startswith("Right")


def test_numpy_floats_are_floats_too():
    numpy = pytest.importorskip("numpy")
    for kind in numpy.float32, numpy.float64:
        assert "is a float" in str(mark("cantor", kind(2 / 3)))
        assert mark("norm", kind(0.44))


def test_an_unknown_exercise():
    with refused("there is no exercise 'sum'; there are subside"):
        question("sum")


def cells_of(lesson):
    return ["".join(cell["source"]) for cell in json.loads(lesson.read_text("utf-8"))["cells"]]


def test_every_exercise_is_set_once_in_its_own_words_and_solved():
    lessons = " ".join(cell for lesson in LESSONS for cell in cells_of(lesson))
    book = " ".join(chapter.read_text("utf-8") for chapter in CHAPTERS)
    in_lessons = re.findall(r'mark\("(.*?)", \.\.\.\)', lessons)
    in_book = re.findall(r"\*\*Exercise \d\*\* \(`(.+?)`\)", book)
    assert in_book == [name for name, _ in SOLUTION.findall(book)]
    assert sorted(in_lessons) == sorted(ANSWERS)
    assert sorted(in_lessons + in_book) == sorted(EXERCISES)
    words = " ".join(f"{lessons} {book}".split())
    assert [name for name in EXERCISES if question(name) not in words] == []


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_plan_fills_ninety_minutes_as_the_parts_say(lesson):
    text = "\n".join(cells_of(lesson))
    lengths = [int(minutes) for minutes in re.findall(r"## .* \((\d+) minutes\)", text)]
    plan = [(int(start), int(stop)) for start, stop in re.findall(r"\| (\d+)–(\d+) \|", text)]
    assert plan == list(pairwise(accumulate(lengths, initial=0)))
    assert sum(lengths) == 90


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
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120, coalesce_streams=True)
    for cell in cells[1:]:
        (output,) = cell.outputs
        last = cell.source.split("\n")[-1]
        if last.startswith("mark"):
            assert output.data["text/plain"] == "Right."
        elif last.startswith("print"):
            assert output.name == "stdout"
        else:
            assert ("image/svg+xml" if last.startswith("plot") else "text/markdown") in output.data
