"""LaTeX tables fit the page, and read back as the cells that they hold."""

import os
import re
import shutil
import subprocess
import tracemalloc
from decimal import Context, Decimal

import pytest

from partition_ref import tables
from partition_ref.catalogue import FAMILIES
from partition_ref.tables.headings import Headings
from partition_ref.tables.latex import latex
from partition_ref.tables.page import Page
from partition_ref.tables.readers import read_panels
from tests.helpers import refused
from tests.tables.test_formats import written
from tests.tables.test_reading_back import GRIDS

LONG = "1." + "0123456789" * 6 + "1"
JOHN = {"p": 2, "n": 10, "distance": "0.5,12"}
# With two degrees of freedom, the upper tail is exp(−x/2).
EXPONENTIAL = {"family": "chi2", "df": 2, "quantities": "sf"}
CROWDED = {"family": "lda", "rule": "linear", "covariance": "pseudo-inverse", "p": 2}
REQUESTS = {
    "digits": {**JOHN, "digits": 100},
    "bounds": {**JOHN, "quantities": "bounds", "places": 6},
    "enclosures": {**JOHN, "quantities": "bounds", "rounding": "enclosure"},
    "marks": {**JOHN, "n": "inf", "quantities": "eta,rho", "digits": 4},
    "pages": {**EXPONENTIAL, "x": 1, "digits": 10_000},
    "rows": {**EXPONENTIAL, "x": "1:31", "quantities": "sf,logcdf", "digits": 60},
    "tall-rows": {**EXPONENTIAL, "x": "1:31", "digits": 2000},
    "exponent": {**EXPONENTIAL, "x": "1,1e15", "rounding": "enclosure", "digits": 50},
    "columns": {**EXPONENTIAL, "x": "1:100", "pivot": "x"},
    "headings": {**EXPONENTIAL, "x": f"{LONG},2", "pivot": "x", "digits": 1500},
    "unpivoted": {**EXPONENTIAL, "x": f"{LONG}{'7' * 900},2", "pivot": "x"},
    "unpivoted-john": {**JOHN, "distance": f"1/{'7' * 200},2", "pivot": "distance"},
    "whole-part": {"family": "t", "df": 1, "q": "1e-90,0.75", "places": 4},
    "list": {"family": "form", "weights": f"-{LONG},{'1,-2,' * 20}3", "df": 2, "x": 0, "digits": 4},
    "caption": {
        "family": "f",
        "dfn": 2,
        "dfd": 3,
        "x": 1,
        "quantities": "cdf,sf,pdf,logcdf,logsf,logpdf",
    },
    "parameters": {**CROWDED, "n": 10, "distance": 1.5, "prior": 0.25, "cutoff": 0},
    "long-parameters": {
        **CROWDED,
        **{"n1": 10**12, "n2": 10**12, "distance": LONG, "prior": "0" + LONG[1:]},
        **{"cutoff": "-" + LONG, "quantities": "bayes_error", "rounding": "enclosure"},
    },
    **{
        f"{family}-{number}-{pivot}": {"family": family, **grid, "pivot": pivot, "digits": 45}
        for number, (family, grid) in enumerate(GRIDS)
        for pivot in (None, list(grid)[-1])
    },
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("latex")
    for name, request in REQUESTS.items():
        tables.write(tables.Table(**request), folder / f"{name}.tex")
    return folder


def test_digits_are_grouped_wrapped_and_aligned():
    # There is room for 25 places in each of the two columns.
    page = Page(
        FAMILIES["chi2"],
        ["x", "logsf"],
        [[LONG, "-12.3456789012345678901234567"], ["1234567", "1.5e-9"], ["inf", "not-finite"]],
        length=3,
        keys=1,
    )
    assert "".join(latex(page)).replace(r"\;", " ").splitlines()[2:-2] == [
        r"\begin{tabular}{ll}",
        r"\toprule",
        r"$x$ & $\ln P(X>x)$ \\",
        r"\midrule",
        r"$1.01234 56789 01234 56789 01234$ & $-12.34567 89012 34567 89012 34567$ \\* % wraps",
        r"\hspace{0.78em}$56789 01234 56789 01234 56789$ &  \\* % wraps",
        r"\hspace{0.78em}$01234 56789 1$ &  \\",
        r"\addlinespace",
        r"$12 34567$ & \hspace{1.28em}$1.5\times10^{-9}$ \\",
        r"$\infty$ & not-finite \\",
    ]


def test_each_panel_repeats_the_parameters_and_keeps_an_enclosure_together():
    text = written("latex", **EXPONENTIAL | {"quantities": "sf,pdf"}, x=1, rounding="enclosure")
    assert re.findall(r"\\toprule\n(.*) \\\\", text) == [
        r"$\nu$ & $x$ & $P(X>x)$ low & $P(X>x)$ high",
        r"$\nu$ & $x$ & $f(x)$ low & $f(x)$ high",
    ]
    assert text.count(r"\caption") == 1


@pytest.mark.xdist_group("latex")
@pytest.mark.parametrize("name", REQUESTS)
def test_it_reads_back_whole(folder, name):
    table = tables.Table(**REQUESTS[name])
    comparison = tables.compare(folder / f"{name}.tex", family=table.family.name)
    read = {(*f.parameters.items(), f.quantity, str(f.printed)) for f in comparison.findings}
    assert read == {
        (*row.parameters.items(), quantity, str(cell) if isinstance(cell, Decimal) else "NaN")
        for row in tables.rows(table)
        for quantity, cell in row.cells.items()
    }
    assert (comparison.ok, comparison.notes) == (True, ())


def test_a_wrong_digit_is_found_on_any_page_of_any_panel(tmp_path):
    text = written("latex", **EXPONENTIAL | {"quantities": "cdf,sf"}, x=2, digits=2000)
    last = str(Context(prec=2000).exp(-1))[-10:]
    (path := tmp_path / "t.tex").write_text(text.replace(rf"{last[:5]}\;{last[5:]}", "0" * 10))
    first, second = tables.compare(path, family="chi2").findings
    assert (first.verdict, second.verdict, 1985 < second.correct_digits < 1995) == (
        "right",
        "wrong",
        True,
    )
    assert text.splitlines()[second.line - 1].startswith(r"$2$ & $2$ & $0.36787\;94411")


def test_a_file_that_has_lost_a_part_is_refused(tmp_path):
    text = written("latex", **EXPONENTIAL, x=2, digits=2000)
    for damaged, words in [
        (text.partition("% same table")[0].rpartition(r"\par\noindent")[0], "rest of its row"),
        (text + text, "holds 2 tables"),
    ]:
        (path := tmp_path / "t.tex").write_text(damaged)
        with refused(words):
            tables.compare(path, family="chi2")


def test_a_longtable_of_format_version_1_still_opens(data):
    comparison = tables.compare(data / "stored" / "table-long-1.tex", family="t")
    assert (comparison.ok, len(comparison.findings)) == (True, 64)


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_each_heading_is_read_as_its_own_quantity(family, tmp_path):
    grid = next(grid for name, grid in GRIDS if name == family.name)
    names = [q.name + end for q in family.quantities for end in ("_low", "_high")]
    page = Page(family, [*grid, *names], [["1"] * (len(grid) + len(names))], 1, len(grid))
    (path := tmp_path / "t.tex").write_text("".join(latex(page)))
    read = [x for sheet in read_panels(path) for x in Headings(sheet, family, ()).values.values()]
    assert read == [(q.name, end) for q in family.quantities for end in ("down", "up")]


@pytest.mark.xdist_group("latex")
def test_the_digits_of_each_line_fit_the_page(folder):
    # At 10 pt a page is 345 pt wide, a digit 5, a group's space 2.8, and a column's margins 12.
    # Smaller type is counted as the smallest.
    for name in REQUESTS:
        text = (folder / f"{name}.tex").read_text()
        scale, margins = (0.68, 4) if r"\tabcolsep" in text else (1, 12)
        for line in text.splitlines():
            line = re.sub(r"\\(hspace|caption).*?}|\^{.*?}", "", line)
            ink = 5 * len(re.findall("[0-9]", line)) + 2.8 * line.count(r"\;")
            assert scale * ink + margins * (line.count("&") + 1) <= 345, name


def test_memory_does_not_grow_with_the_rows():
    def peak(rows):
        lines = ([str(row), *["0." + "3" * 500] * 2] for row in range(rows))
        tracemalloc.start()
        with open(os.devnull, "w") as sink:
            sink.writelines(latex(Page(FAMILIES["chi2"], ["x", "cdf", "sf"], lines, rows, 1)))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(200) < peak(80) + 50_000  # The further rows hold 120,000 characters.


@pytest.mark.xdist_group("latex")
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
@pytest.mark.parametrize("points", [10, 11, 12])
def test_tex_finds_nothing_overfull(folder, points, tmp_path):
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "all.tex"]
    texts = [(folder / f"{name}.tex").read_text() for name in REQUESTS]
    # The short tables are set without longtable, since they must not need it.
    short, long = ([x for x in texts if ("longtable" in x) == is_long] for is_long in (False, True))
    for packages, fragments in ("booktabs", short), ("booktabs,longtable", long):
        (tmp_path / "all.tex").write_text(
            f"\\documentclass[{points}pt]{{article}}\\usepackage{{{packages}}}\\begin{{document}}\n"
            + "\\clearpage\n".join(fragments)
            + "\\end{document}\n"
        )
        for _ in range(2):  # A longtable has its widths from the run before.
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        faults = re.findall("^(?:!|Overfull|.*Float too large).*", done.stdout, re.MULTILINE)
        assert (done.returncode, faults) == (0, [])
