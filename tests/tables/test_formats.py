import io
import os
import re
import shutil

import pytest

from partition_ref import tables
from partition_ref.tables.journal import journal_beside
from tests.helpers import refused

FORMATS = {"text": "txt", "csv": "csv", "jsonl": "jsonl", "markdown": "md", "latex": "tex"}
# The request behind tests/fixtures/stored/table-*.
STORED = {
    "p": 3,
    "n1": "5,inf",
    "n2": "20,inf",
    "distance": "1/3,12",
    "quantities": "probability,4.7,eta",
    "digits": 8,
}


def written(format, **request):
    out = io.StringIO()
    tables.write(tables.Table(**request), out, format)
    return out.getvalue()


# Φ(−1) = 0.1587 and Φ(−5) = 2.867e-7.
KNOWN = {"p": 1, "n": "inf", "distance": "2,10", "digits": 3}


@pytest.mark.parametrize(
    ("format", "pivot", "text"),
    [
        ("csv", None, "p,n1,n2,distance,probability\n1,inf,inf,2,0.159\n1,inf,inf,10,2.87e-7\n"),
        ("csv", "distance", "p,n,distance=2,distance=10\n1,inf,0.159,2.87e-7\n"),
        ("text", "n", "p  distance  n=inf\n1   2        0.159\n1  10        2.87e-7\n"),
        (
            "markdown",
            "p",
            "| n   | distance | p=1     |\n|-----|----------|---------|\n"
            "| inf |  2       | 0.159   |\n| inf | 10       | 2.87e-7 |\n",
        ),
        (
            "jsonl",
            None,
            '{"version":1,"p":"1","n1":"inf","n2":"inf","distance":"2","probability":"0.159",'
            '"rounding":"nearest"}\n{"version":1,"p":"1","n1":"inf","n2":"inf","distance":"10",'
            '"probability":"2.87e-7","rounding":"nearest"}\n',
        ),
        (
            "latex",
            "distance",
            r"""% Needs \usepackage{booktabs}
\noindent
\begin{tabular}{rrll}
\toprule
& & \multicolumn{2}{c}{$\Delta$} \\
\cmidrule(l){3-4}
$p$ & $N$ & $2$ & $10$ \\
\midrule
$1$ & $\infty$ & $0.159$ & $2.87\times10^{-7}$ \\
\bottomrule
\end{tabular}
""",
        ),
    ],
)
def test_each_format(format, pivot, text):
    assert written(format, **KNOWN, pivot=pivot) == text


def test_a_pivoted_table_names_any_other_quantity():
    assert written("csv", **KNOWN, pivot="distance", rounding="enclosure").splitlines() == [
        "p,n,quantity,distance=2,distance=10",
        "1,inf,probability_low,0.158,2.86e-7",
        "1,inf,probability_high,0.159,2.87e-7",
    ]


@pytest.mark.parametrize(("sizes", "environment"), [("1:15", "tabular"), ("1:16", "longtable")])
def test_a_long_latex_table_can_break_across_pages(sizes, environment):
    text = written("latex", p="1:2", n=sizes, distance=0, quantities="half_bound")
    assert re.findall(r"\\(?:begin|end)\{(\w+)", text) == [environment] * 2
    assert (text.count("\\addlinespace"), "half_bound" in text) == (1, False)


@pytest.mark.parametrize(
    ("format", "pivot"),
    [(f, p) for f in FORMATS for p in (None, "n2", "distance_squared") if f != "jsonl" or not p],
)
def test_every_table_reads_back_as_the_cells_that_it_holds(format, pivot, tmp_path):
    table = tables.Table(
        p=2,
        n1=4,
        n2="3,inf",
        distance_squared="1/3,200",
        prior="0.25",
        quantities="mean_probability,zeta",
        rounding="enclosure",
        digits=5,
        pivot=pivot,
    )
    tables.write(table, path := tmp_path / f"t.{FORMATS[format]}")
    comparison = tables.compare(path)
    read = {(*f.parameters.items(), f.quantity, f.printed) for f in comparison.findings}
    rows = tables.rows(table)
    assert read == {(*r.parameters.items(), *cell) for r in rows for cell in r.cells.items()}
    assert (comparison.ok, comparison.notes, os.listdir(tmp_path)) == (True, (), [path.name])


@pytest.mark.parametrize("format", FORMATS)
def test_tables_of_format_version_1_still_open_and_are_still_written(format, data):
    path = data / "stored" / f"table-1.{FORMATS[format]}"
    comparison = tables.compare(path)
    assert (comparison.ok, len(comparison.findings)) == (True, 24)
    if format != "latex":  # Its layout is for the page, and `test_latex.py` holds it.
        assert written(format, **STORED) == path.read_text("utf-8")


def test_a_journal_of_format_version_1_still_resumes(data, tmp_path):
    table, output, reports = tables.Table(**STORED), tmp_path / "t.csv", []
    shutil.copy(data / "stored" / "table-journal-1.resume", journal_beside(output, table))
    tables.write(table, output, progress=lambda *counts: reports.append(counts))
    assert reports == [(8, 8)]
    assert output.read_text() == (data / "stored" / "table-1.csv").read_text()


@pytest.mark.parametrize(
    ("stored", "digest", "quantities", "cells", "worked_out"),
    [
        ("prior", "694f9ae4758c", "mean_probability", "0.17112", []),
        ("bayes", "aecf9e048fd7", "mean_probability,bayes_error", "0.17112,0.07006", [(1, 1)]),
    ],
)
def test_a_stored_journal_with_a_prior_resumes_unless_its_cells_are_wrong(
    stored, digest, quantities, cells, worked_out, data, tmp_path
):
    table = tables.Table(p=2, n=10, distance=2, prior="0.1", quantities=quantities, places=5)
    journal, reports = data / f"stored/table-journal-{stored}-1.resume", []
    shutil.copy(journal, tmp_path / f"t.csv.{digest}.resume")
    tables.write(table, tmp_path / "t.csv", progress=lambda *counts: reports.append(counts))
    assert (tmp_path / "t.csv").read_text().endswith(f"\n2,10,10,2,0.1,{cells}\n")
    assert reports == worked_out


def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    table = tables.Table(**KNOWN, pivot="p")
    for name, options, words in [
        ("t.xlsx", {}, "shows no format"),
        ("t.csv", {"format": "html"}, "one of text, csv"),
        ("t.jsonl", {}, "cannot be pivoted"),
        ("t.csv", {"journal": tmp_path / "t.csv"}, "both the output and the journal"),
        ("t.csv", {"workers": 0}, "at least 1"),
    ]:
        with refused(words):
            tables.write(table, tmp_path / name, **options)
    for name in ("absent/t.csv", "."):
        with pytest.raises((FileNotFoundError, IsADirectoryError)):
            tables.write(table, tmp_path / name, progress=lambda *_: pytest.fail("work was done"))
    assert os.listdir(tmp_path) == []
