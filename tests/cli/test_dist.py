"""`dist`, and the laws in tables, pictures, strategies and the oracle."""

import json
import math
import sys
import threading
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import partition_ref as pr
from partition_ref import distributions, strategies, tables, testing

SKAT = "1.06378038193e-14\n"  # From reported-tails.jsonl.


@pytest.mark.parametrize(
    ("words", "out"),
    [
        ("form --weights 5,1,1/100 --sf 300 --digits 12", SKAT),
        ("form --weights -5,-1,-1e-2 --df 1,1,1 --cdf -3e2 --digits 12", SKAT),
        ("t --df 900 --nc 22 --cdf -1.5 --digits 6", "2.90212e-122\n"),
        ("chi2 --df 2 --sf 4,6 1e6 --log --places 3", "-2.000\n-3.000\n-500000.000\n"),
        ("chi2 --df 2 --cdf -1 --log", "-inf\n"),
        ("chi2 --df 1 --pdf 0", "inf\n"),
        ("t --df 1 --cdf -inf,1 --places 2", "0.00\n0.75\n"),
        ("f --dfn 2 --dfd 2 --isf 0.125 --places 1", "7.0\n"),
        ("f --dfn 2 --dfd 2 --sf 2 --digits 2 --rounding up", "0.34\n"),
        ("marcum --m 1 --a 0 --b 2 --digits 5", "0.13534\n"),
        ("t --df 9 --power --places 2", "0.05\n"),
        ("chi2 --df 1 --target 0.8 --places 3", "7.849\n"),
        ("t --effect 0.8 --target 0.8 --places 2", "26 in each group, with power 0.81\n"),
        (
            "f --effect 0.4 --groups 2 --target 0.8 --places 2",
            "26 in each group, with power 0.81\n",
        ),
        (
            "t --effect 0.5 --target 0.8 --ratio 2 --places 1",
            "48 and 96 in the groups, with power 0.8\n",
        ),
        ("chi2 --df 4 --effect 0.07 --target 0.8 --places 1", "2436 in all, with power 0.8\n"),
        ("t --size 24 --groups 1 --target 0.9 --digits 25", "0.6911479364857682314565359\n"),
        ("f --effect 0 --size 10 --ratio 2,3 --power --places 2", "0.05\n"),
        ("t --df inf --interval 0 1 --places 2", "-1.96 1.96\n-0.96 2.96\n"),
        ("cohens_d --x 0 --size 3 --ratio 2 --level 0.9 --places 3", "-1.163 1.163\n"),
        ("f --dfn 3 --dfd 3 --moments --places 1", "3.0 inf\n"),
        ("gamma --shape 1 --scale 4 --logsf 10 --places 1", "-2.5\n"),
        ("normal --mean 3 --ppf 0.5 --places 1", "3.0\n"),
        ("chi2 --df 0 --nc 2 --logcdf -1 0 --places 1", "-inf\n-1.0\n"),
        ("betainc --a 2 --b 3 --x 1/2 --quantity betaincc --places 4", "0.3125\n"),
        ("gamma_function --x 5 --places 0", "24\n"),
    ],
)
def test_dist(cli, words, out):
    assert cli("dist", *words.split()) == (0, out, "")


def test_dist_as_json(cli):
    out = cli("dist", "beta", "--a", 2, "--b", 1, "--cdf", "1/2", "--places", 2, "--json").out
    assert json.loads(out) == {"version": 1, "law": "beta", "values": [{"x": "1/2", "cdf": "0.25"}]}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("chi2 --df 1", "say what to find"),
        ("chi2 --cdf 1", "give --df"),
        ("chi2 --df 1 --dfn 2 --cdf 1", "chi2 takes no --dfn"),
        ("chi2 --df 1 --alpha 0.1 --cdf 1", "--alpha is for --power"),
        ("chi2 --df 1 --ppf 0.5 --log", "--log is for"),
        ("chi2 --df 1 --nc 2 --target 0.8", "give the noncentrality once"),
        ("beta --a 1 --b 1 --power", "are for chi2, f and t"),
        ("chi2 --df 1 --target 0.01", "--target is below --alpha"),
        ("t --effect 1 --target 0.01", "--target is below --alpha"),
        ("t --effect 1 --target 80", "target is '80'"),
        ("t --df 1 --plot t.svg --json", "takes no --json"),
        ("form --weights 1e-120 --plot t.svg", "cannot be drawn"),
        ("form --weights 1e120 --plot t.svg", "cannot be drawn"),
        ("form --weights 1,2 --df 1,2,3 --sf 1", "weights has 2, df has 3"),
        ("form --weights 1,,2 --sf 1", "weights[1] is ''"),
        ("marcum --m 1 --a 1 --b 1 --cdf 1", "marcum takes just"),
        ("f --effect 1 --target 0.8", "give --groups"),
        ("t --effect 1", "give two of --effect, --size"),
        ("t --effect 1 --size 1", "the test needs over 2"),
        ("t --effect 1 --size 9 --cdf 1", "takes just"),
        ("beta --a 1 --b 1 --effect 1", "are for t, f and chi2"),
        ("form --weights 1 --interval 1", "--interval is for chi2, f, beta and t"),
        ("t --df 3 --nc 1 --interval 1", "give none with --level"),
        ("t --df 3 --level 0.05 --power", "the level of a test is --alpha"),
        ("t --df 1 --moments", "has no mean"),
        ("t --effect 1 --target 0.8 --df 3", "takes no --df"),
    ],
)
def test_dist_refuses(cli, words, message):
    status, out, err = cli("dist", *words.split())
    assert (status, out, message in err) == (2, "", True), err


@pytest.mark.parametrize(
    "text",
    [
        "5.000000000000000000e+00\n1\n0.01\n",
        "5,1,0.01",
        "# eigenvalues\n5\n1\n0.01\n",
        "5 1 0.01\n",
        "\ufeffWeight\r\n5\r\n1\r\n0.01\r\n",
        '"","x"\n"1",5\n"2",1\n"3",0.01\n',
        ",0\n0,5\n1,1\n2,0.01\n",
        "weight;df;nc\n5;1;0\n1;0,5;0\n1;0,5;0\n0,01;1;0\n",
        "5\n1\n0,01\n\n",
        '"2" 5 1 0.01\n',
        "\t0\n0\t5.0\n1\t1\n2\t0.01\n",
        '"1",5\n"2",1\n"3",0.01\n',
        '"5","1","0.01"\n',
        "weight,gene\n5,a\n1,b\n0.01,c\n",
    ],
)
def test_weights_from_a_file_as_people_save_it(cli, tmp_path, text):
    (path := tmp_path / "weights.csv").write_text(text, "utf-8", newline="")
    assert cli("dist", "form", "--weights-file", path, "--sf", 300, "--digits", 12).out == SKAT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,5\n1,25\n", "may have decimal commas"),
        ("0.5,1\n0.25,2\n", "no header"),
        ("weight,dof\n1,2\n", "'dof'"),
        ("5\n1\nNA\n", "line 3"),
        ('x\n5\n""\n1\n', "line 3 is empty"),
        ("about 5\n1\n", "must hold only numbers"),
        ("NA\n5\n1\n", "must hold only numbers"),
        ("weight,df\n1,\n", "line 2"),
        ("# 5\n1\n", "must hold only numbers"),
        ("[5, 1]\n", "in brackets"),
        ("weight df\n5 1\n# 100 1\n3 1\n", "line 3 has 3 cells"),
        ("12 345\n500\n", "one number or several"),
        ("", "empty"),
    ],
)
def test_a_doubtful_file_of_weights_is_refused(cli, tmp_path, text, message):
    (path := tmp_path / "weights.csv").write_text(text)
    status, _, err = cli("dist", "form", "--weights-file", path, "--sf", 1)
    assert (status, message in err) == (2, True), err


def test_a_classical_power_table(cli):
    words = "--family f --alpha 0.05 --dfn 3 --dfd 6,inf --phi 1:2 --pivot phi --places 6"
    lines = cli("table", *words.split(), "--format", "csv").out.splitlines()
    assert lines[0] == "alpha,dfn,dfd,quantity,phi=1,phi=2"
    finite = [stats.ncf.sf(stats.f.isf(0.05, 3, 6), 3, 6, nc) for nc in (4, 16)]
    infinite = [stats.ncx2.sf(stats.chi2.isf(0.05, 3), 3, nc) for nc in (4, 16)]
    expected = [[f"{value:.6f}" for value in row] for row in (finite, infinite)]
    assert [line.split(",")[4:] for line in lines[1:]] == expected
    latex = cli("table", *words.split(), "--format", "latex").out
    assert r"\caption{The $F$ law: the power of the test}" in latex


@pytest.mark.parametrize("ending", ["csv", "txt", "md", "tex", "jsonl"])
def test_a_table_of_a_form_is_read_back_and_judged(cli, tmp_path, ending):
    path = tmp_path / f"form.{ending}"
    words = "table --family form --weights -3,1 --df 2 --x -6,2 --quantity cdf,pdf --places 5"
    assert cli(*words.split(), "-o", path).status == 0
    assert cli("table", "--family", "form", "--compare", path).out.endswith("4 right, 0 wrong\n")
    right = f"{0.75 * math.exp(-1):.5f}"
    path.write_text(path.read_text().replace(right, right[:-1] + "0"))
    assert cli("table", "--family", "form", "--compare", path).out.endswith("3 right, 1 wrong\n")


def test_no_latex_row_begins_with_what_latex_takes_for_an_option(cli):
    out = cli("table", "--family", "form", "--weights", "1,2", "--x", "1,2", "--format=latex").out
    assert [line[:7] for line in out.splitlines() if "[" in line] == ["{[1 2]}"] * 2


def test_a_cell_without_a_value_does_not_end_the_table():
    table = tables.Table(family="chi2", df=1, alpha="0.05", target="0.01,0.05,0.8", places=2)
    cells = [str(row["noncentrality"]) for row in tables.rows(table)]
    assert cells == ["undefined", "0.00", "7.85"]  # (1.960 + 0.842)²
    table = tables.Table(family="f", dfn=2, dfd=5, alpha="0.05", phi="1e16,0", places=2)
    assert [str(row["power"]) for row in tables.rows(table)] == ["work-limit", "0.05"]


@pytest.mark.parametrize(
    ("q", "cell", "verdict"),
    [
        (0, "-inf", "right"),
        (1, "Inf", "right"),
        (0, "not-finite", "right"),
        (0, "inf", "wrong"),
        (1, "-Infinity", "wrong"),
        (0, "nan", "wrong"),
        (1, "1e308", "wrong"),
        (0.5, "inf", "wrong"),
    ],
)
def test_an_infinite_cell_is_judged_with_its_sign(cli, tmp_path, q, cell, verdict):
    (path := tmp_path / "theirs.csv").write_text(f"df,q,ppf\n3,{q},{cell}\n")
    status, out, _ = cli("table", "--family", "t", "--compare", path)
    assert (status, out.splitlines()[1].split()[-1]) == (int(verdict == "wrong"), verdict)


@pytest.mark.parametrize("infinity", ["inf", "∞", "Infinity"])
def test_printed_tables_with_infinite_degrees_are_compared(cli, tmp_path, infinity):
    def verdict(text, *words):
        (path := tmp_path / "theirs.csv").write_text(text.replace("∞", infinity), "utf-8")
        return cli("table", "--compare", path, "--family", *words).out.splitlines()[-1]

    five_percent = "dfd,1,10,∞\n5,6.61,4.74,4.36\n120,3.92,1.91,1.25\n∞,3.84,1.83,1.00\n"
    for words in (
        ["--q", "0.05", "--quantity", "isf"],
        ["--alpha", "0.05", "--quantity", "critical"],
    ):
        assert verdict(five_percent, "f", *words) == "9 right, 0 wrong"
        assert verdict(five_percent.replace("1.00", "1.01"), "f", *words) == "8 right, 1 wrong"
    table = "df,alpha=0.05,alpha=0.01\n30,2.042,2.750\n∞,1.960,2.576\n"
    assert verdict(table, "t", "--quantity", "critical") == "4 right, 0 wrong"
    assert verdict("df,q=0.975\n∞,1.961\n", "t") == "0 right, 1 wrong"


def test_a_rational_logarithm_is_judged(tmp_path):
    (path := tmp_path / "theirs.csv").write_text("df,x,logsf\n2,3,-1.5\n2,5000,-2500.0\n2,1,-0.4\n")
    verdicts = [x.verdict for x in tables.compare(path, family="chi2").findings]
    assert verdicts == ["right", "right", "wrong"]


def test_a_table_of_moments_marks_those_that_a_law_lacks(tmp_path):
    table = tables.Table(family="t", df="1:3,inf", quantities="mean,var", places=0)
    cells = [" ".join(map(str, row.cells.values())) for row in tables.rows(table)]
    assert cells == ["undefined undefined", "0 not-finite", "0 3", "0 1"]
    tables.write(table, path := tmp_path / "moments.csv")
    assert tables.compare(path, family="t").ok


def test_a_table_of_sizes_has_whole_numbers_and_the_power_achieved():
    table = tables.Table(family="chi2_plan", df=4, effect="0,0.07,1e-9", target="0.8", digits=2)
    cells = [list(map(str, row.cells.values())) for row in tables.rows(table)]
    assert cells == [["undefined"] * 2, ["2436", "0.80"], ["work-limit"] * 2]


def test_headings_as_pandas_writes_them(cli, tmp_path):
    path = tmp_path / "theirs.csv"
    path.write_text(f"weights,noncentrality,x,sf\n1,3,5,{stats.ncx2.sf(5, 1, 3):.6f}\n")
    assert tables.compare(path, family="form").ok
    path.write_text("df,0.5,2\n2,0.221,0.632\n")
    assert "head its column NAME=0.5" in cli("table", "--family", "chi2", "--compare", path).err


def test_tables_by_workers_with_infinite_cells():
    table = tables.Table(family="chi2", df=[1, 2], x=0, quantities="pdf,logsf", places=1)
    cells = [list(map(str, row.cells.values())) for row in tables.rows(table, workers=2)]
    assert cells == [["not-finite", "0.0"], ["0.5", "0.0"]]
    (row,) = tables.rows(
        tables.Table(family="marcum", m=1, a=0, b=2, quantities="marcum_p", places=4)
    )
    assert row["marcum_p"] == Decimal("0.8647")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("chi2 --df 1", "give one of --x"),
        ("chi2 --df 1 --x 1 --q 0.5", "give one of --x"),
        ("chi2 --df 1 --x 1 --quantity ppf", "takes just --q"),
        ("f --dfn 1 --dfd 0:2 --x 1", "dfd is"),
        ("f --dfn 1 --dfd 2 --nc 1 --phi 1 --alpha 0.1", "noncentrality once"),
    ],
)
def test_a_table_is_refused_before_any_work(cli, words, message):
    status, out, err = cli("table", "--family", *words.split())
    assert (status, out, message in err) == (2, "", True), err


def test_the_picture_goes_past_the_doubles(cli, tmp_path):
    body, tails = pr.plot.law(distributions.chi2(2), smallest="1e-2000").panels
    x, density = body.lines[0].get_data()
    assert density == pytest.approx([math.exp(-v / 2) / 2 for v in x], rel=1e-4)
    x, decades = tails.lines[1].get_data()
    assert decades == pytest.approx([-v / 2 / math.log(10) for v in x], abs=1e-4)
    assert min(decades) == pytest.approx(-2000)
    assert cli("dist", "t", "--df", 1, "--plot", tmp_path / "t.svg").status == 0
    assert "1e-30" in (tmp_path / "t.svg").read_text()


@pytest.mark.parametrize("law", [distributions.beta(0.5, 0.5), distributions.QuadraticForm(-0.1)])
def test_a_tail_is_drawn_down_to_the_end_of_the_support(law):
    x, decades = pr.plot.law(law).panels[1].lines[1].get_xydata()[-1]
    assert (x, decades < -29.99) == (pytest.approx(law.support[1]), True)


def test_heavy_tails_do_not_make_the_picture_miss_the_peak():
    drawn = pr.plot.law(distributions.t(1, 1)).panels[0].lines[0].get_ydata()
    assert max(drawn) == pytest.approx(max(stats.nct.pdf([0.5, 0.6, 0.7, 0.8], 1, 1)), rel=0.01)


def test_a_title_rounds_a_double():
    body = pr.plot.law(distributions.chi2(2.1)).panels[0]
    assert body.get_title("left") == "chi2(df=2.1, nc=0)"


def test_an_array_or_a_bad_bound_is_refused_by_name():
    for function in (distributions.chi2, distributions.t, distributions.gamma):
        with pytest.raises(pr.InputError, match="must be one number"):
            function(stats.norm.cdf([0, 1]))
    with pytest.raises(pr.InputError, match="largest is 0"):
        strategies.law_parameters("t", largest=0)


@settings(max_examples=15)
@given(st.sampled_from(["normal", "gamma", "chi2", "f", "beta", "t", "QuadraticForm"]), st.data())
def test_the_strategies_give_legal_laws_and_points_in_them(name, data):
    law = getattr(distributions, name)(**data.draw(strategies.law_parameters(name, largest=1000)))
    x = data.draw(strategies.law_points(law, depth=30))
    assert law.support[0] <= pr.rational(x) <= law.support[1]
    assert float(law.cdf(x)) + float(law.sf(x)) == pytest.approx(1)


def test_the_vectors_catch_a_tail_by_subtraction_and_pass_the_truth():
    cases = [case for case in testing.cases(["chi2_sf"]) if case.doubles and not case.answer.error]
    agree = wrong = 0
    for case in cases:
        df, nc, x = (float(pr.rational(case.input[key])) for key in ("df", "nc", "x"))
        law, truth = stats.ncx2(df, nc), float(case.answer.outputs[0])
        agree += law.sf(x) == pytest.approx(truth, rel=1e-6, abs=0)
        wrong += 1 - law.cdf(x) != pytest.approx(truth, rel=1e-6, abs=0)
    assert (agree > 0.8 * len(cases), wrong >= 8) == (True, True)


def test_a_decimal_comma_in_an_option_is_no_list(cli, tmp_path):
    tail = f"{math.erfc(1):.6f}\n"  # Of half a χ² with one degree, beyond 1.
    words = "dist", "form", "--decimal", ",", "--places", 6, "--sf", 1
    assert cli(*words, "--weights", "0,5").out == cli(*words, "--weights", "0x1p-1").out == tail
    assert cli(*words, "--weights", "0,5; 0,5").out == f"{math.exp(-1):.6f}\n"
    (path := tmp_path / "weights.txt").write_text("0,5\n")
    for more in ["--weights", "0,5,1"], ["--weights-file", path, "--df", "1,5"]:
        assert "may mark decimals or divide a list" in cli(*words, *more).err
    table = cli("table", "--family", "chi2", "--df", 1, "--x", "0,5", "--decimal", ",").out
    assert len(table.splitlines()) == 2


def test_long_work_shows_a_clock_on_a_terminal(cli, monkeypatch):
    from tqdm import tqdm

    from partition_ref.distributions import studies

    ticked = threading.Event()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(tqdm, "update", lambda bar, steps: ticked.set())
    monkeypatch.setattr(studies._Study, "_least_size", lambda *_: 1 + ticked.wait(30))
    assert cli("dist", "t", "--effect", 1, "--target", "0.8").out.startswith("2 in each group")
