import doctest
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from partition_ref.teaching.clauses import ClauseExplanation, clause_list, explain_clause
from partition_ref.teaching.clauses.catalogue import entries, find
from partition_ref.teaching.clauses.explanation import source_of, transcript
from tests.helpers import refused

# The last number of each section, from the papers. Gordon and Olshen skip (4.06).
LAST = {"gordon-olshen": [7, 39, 28, 8, 2], "john": [1, 23, 8, 9, 2]}


@pytest.mark.parametrize(("paper", "form"), [("gordon-olshen", "{}.{:02}"), ("john", "{}.{}")])
def test_each_numbered_clause_has_one_entry(paper, form):
    printed = {form.format(s, i + 1) for s, last in enumerate(LAST[paper], 1) for i in range(last)}
    listed = [number for entry in entries() if entry.paper == paper for number in entry.numbers]
    assert sorted(listed) == sorted(printed - {"4.06"})


@pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry.name(entry.numbers[0]))
def test_an_entry_prints_what_it_records_and_every_name_finds_it(entry):
    explanation = ClauseExplanation.of(entry)
    assert explanation.transcript == entry.example.rstrip()
    assert bool(entry.code) == bool(entry.test) == bool(entry.example) == bool(explanation.source)
    assert ("nothing here to compute" in str(explanation)) == (entry.code is None)
    for name in (*map(entry.name, entry.numbers), *entry.terms, entry.title):
        assert find(name) is entry


@pytest.mark.parametrize(
    ("name", "span"),
    [
        (" (2.05) ", "2.05"),
        ("2.05(iii)", "2.05"),
        ("SUBSIDES", "2.05"),
        ("boxes", "2.06"),
        ("4.01e′", "4.01"),
        ("Lemma (3.09)", "3.09–3.10"),
        ("quantile_cut", "3.02"),
        ("Kolmogorov–Smirnov", "1.03"),
        ("2.14", "2.10–2.14"),
        ("Gordon and Olshen 2.14", "2.10–2.14"),
        ("go:2.14", "2.10–2.14"),
        ("John (2.14)", "john:2.14"),
        ("4.6", "john:4.5–4.6"),
        ("john's rule", "john:1.1–2.3"),
        ("Rao’s bound", "john:4.8"),
    ],
)
def test_names_as_people_type_them(name, span):
    assert explain_clause(name).entry.span == span


def test_a_number_that_could_be_either_papers_names_the_other():
    assert explain_clause("2.14").see_also == ("john:2.14 (The distance δ)",)
    assert explain_clause("2.5").see_also == ("2.05 (Subside)",)
    assert explain_clause("john:2.14").see_also == explain_clause("2.05").see_also == ()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("subsdie", "'subsdie'. Did you mean 'subside'?"),
        ("4.06", "Did you mean john:4.6 or 4.05 or 4.07"),
        ("john:3.9", "Did you mean john:3.8 or john:3.5 or john:3.4?"),
        ("john:subside", "'john:subside'. `partition-ref explain` lists"),
        ("stopping", "Did you mean 'stopping time'?"),
        ("", "''. `partition-ref explain` lists"),
        ("2." + "9" * 10**5, "there is no clause"),
    ],
    ids=range(7),
)
def test_a_near_miss_gets_suggestions(name, words):
    with refused(words, "unknown-clause"):
        explain_clause(name)


def test_a_float_is_refused_since_it_cannot_tell_2_1_from_2_10():
    with refused('2.1, but must be text, such as "2.10"', kind=TypeError):
        explain_clause(2.10)


def test_the_example_is_run_and_not_recited(capsys):
    entry = replace(entries()[0], example=">>> x = 6\n>>> print(x * 7)\n0\n>>> str(x)\n'0'\n")
    expected = ">>> x = 6\n>>> print(x * 7)\n42\n>>> str(x)\n'6'"
    assert ClauseExplanation.of(entry).transcript == transcript(entry.example) == expected
    assert capsys.readouterr().out == ""


def test_source_has_no_docstring_and_is_cut_short():
    assert source_of("gordon_olshen.boxes.basic_box:BasicBox.is_subside_of").splitlines() == [
        "def is_subside_of(self, base: BasicBox) -> bool:",
        "    return not self.subside_verdict(base).broken",
    ]
    *lines, last = source_of("gordon_olshen.boxes.basic_box:BasicBox").splitlines()
    assert len(lines) == 40
    assert re.fullmatch(r"# … and \d+ more lines", last)


def test_membership_is_shown_with_its_four_cases():
    cases = re.findall(r"r_i == (\d) and a_i (\S+) x_i (\S+) b_i", str(explain_clause("2.02")))
    assert cases == [("0", "<", "<"), ("1", "<=", "<"), ("2", "<", "<="), ("3", "<=", "<=")]


def test_markdown_has_a_runnable_example_and_the_code():
    explanation = explain_clause("norm")
    page = explanation._repr_markdown_()
    example, source = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    assert page.startswith("**Gordon and Olshen (1978), (3.06): Norm**\n\nThe width")
    assert doctest.DocTestParser().get_examples(example)[-1].want.endswith("9/16 = 5/8.\n")
    assert source.startswith("def norm(")
    assert repr(explanation) == str(explanation)


def test_the_list_has_each_entry_under_its_paper():
    first, second = clause_list().split("John (1960)\n")
    assert re.search(r"^  2\.05 +Subside$", first, re.MULTILINE)
    assert re.search(r"^  john:4\.8 +Rao's bound$", second, re.MULTILINE)
    assert "john:" not in first
    assert (first + second).count("\n  ") == len(entries())


def test_no_example_needs_an_extra():
    script = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys('numpy pandas matplotlib sklearn dask pytest "
        "hypothesis'.split()))\n"
        "from partition_ref.teaching.clauses import catalogue, explanation\n"
        "print(sum(bool(explanation.transcript(e.example)) for e in catalogue.entries()))\n"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == f"{sum(bool(entry.code) for entry in entries())}\n", done.stderr
