import json
import math

import pytest

from partition_ref import lda, plot, tables, testing

CELL = ["--p", 10, "--n", 10, "--distance", 2]


def test_the_error(cli):
    assert cli("lda", *CELL, "--digits", 12) == (0, "0.284821987620\n", "")
    assert cli("lda", *CELL, "--digits", 3, "--rounding", "down").out == "0.284\n"
    answer = json.loads(cli("lda", *CELL, "--places", 4, "--approximations", "--json").out)
    assert (answer["given"]["p"], answer["probability"]) == ("10", "0.2848")
    assert {"okamoto_approximation", "deev-raudys_approximation"} < answer.keys()


def test_a_prior(cli):
    words = "--p 3 --n1 5 --n2 20 --distance 2 --covariance known --cutoff 1.5 --prior 0.1"
    answer = json.loads(cli("lda", *words.split(), "--places", 5, "--json").out)
    assert (answer["probability"], answer["bayes_error"]) == ("0.45568", "0.07006")
    mean = 0.1 * 0.45568 + 0.9 * float(answer["reverse_probability"])
    assert float(answer["mean_probability"]) == pytest.approx(mean, abs=1e-5)


def test_planning(cli):
    found = cli("lda", "--p", 10, "--distance", 2, "--target", "0.285", "--places", 4)
    assert found.out.split() == ["least_size", "10", "probability", "0.2848"]
    assert "none" in cli("lda", "--p", 10, "--distance", 2, "--margin", 0).out
    found = cli("lda", "--gains", "1, 0, 3, 0", "--n", 10, "--places", 4)
    assert found.out.split() == ["best_features", "3", "mean_probability", "0.1917"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*CELL, "--target", "0.3"], "--target takes no --n"),
        ([*CELL, "--approximations", "--rule", "john"], "--approximations takes no --rule"),
        ([*CELL, "--seed", 1], "--seed is for --simulate"),
        (
            ["--p", 99, *CELL[2:], "--covariance", "pseudo-inverse", "--prior", "0.1"],
            "Use --simulate, or --cutoff 0",
        ),
        (CELL[2:], "give --p"),
        (CELL[:4], "give either --distance"),
    ],
)
def test_refusals(cli, words, message):
    status, out, err = cli("lda", *words)
    assert (status, out, message in err) == (2, "", True)


def test_a_table_is_made_and_checked(cli, data, tmp_path):
    words = "--family lda --p 10,19 --n 10 --distance 2 --covariance pseudo-inverse --places 6"
    out = cli("table", *words.split(), "--format", "csv", "--workers", 1).out
    assert [line.split(",")[-1] for line in out.split()] == ["probability", "0.284822", "0.404127"]
    lines = (data / "discriminants.csv").read_text().splitlines()
    (tmp_path / "t.csv").write_text("\n".join([lines[0], lines[12], lines[55], lines[-1]]))
    found = cli("table", "--family", "lda", "--compare", tmp_path / "t.csv", "--workers", 1)
    assert (found.status, "3 right, 0 wrong" in found.out) == (0, True)


@pytest.mark.parametrize("name", ["t.txt", "t.csv", "t.jsonl", "t.md", "t.tex"])
def test_a_cell_with_no_rule_is_marked_and_the_rest_are_made(cli, tmp_path, name):
    table = ["table", "--family", "lda", "--workers", 1]
    words = ["--p", "10,19", "--n", "1,10", "--distance", 2, "--places", 6]
    path = tmp_path / name
    assert cli(*table, *words, "-o", path).status == 0
    text = path.read_text("utf-8").replace(r"\;", "")  # LaTeX has its digits in fives.
    assert (text.count("undefined"), text.count("0.284822")) == (3, 1)
    assert ("populations: the error for the first population}" in text) == (name == "t.tex")
    assert "4 right, 0 wrong" in cli(*table, "--compare", path).out
    path.write_text(text.replace("undefined", "0.5", 1).replace("0.284822", "undefined"), "utf-8")
    assert "2 right, 2 wrong" in cli(*table, "--compare", path).out


def test_an_error_with_no_exact_form_is_neither_undefined_nor_judged(tmp_path):
    cell = {"family": "lda", "covariance": "pseudo-inverse", "p": 19, "n": 10, "distance": 2}
    table = tables.Table(**cell, places=6, rule="linear,john", cutoff="0,1")
    for _ in range(2):  # The second run reads the journal.
        cells = [str(row["probability"]) for row in tables.rows(table, journal=tmp_path / "j")]
        assert cells == ["0.404127", "work-limit", "0.404127", "undefined"]
    (path := tmp_path / "t.csv").write_text("cutoff,P\n1,0.35\n")
    assert tables.compare(path, **cell).findings[0].verdict == "work-limit"


def test_a_certain_prior_sends_every_point_to_its_population():
    names = "probability,reverse_probability,mean_probability"
    table = tables.Table(family="lda", p=2, n=10, distance=2, prior="0,1", quantities=names)
    assert [list(row.cells.values()) for row in tables.rows(table)] == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("words", "row"),
    [
        ([], "a,b,3.50,3.50"),
        (["--priors", "sizes"], "a,,3.50,3.50"),
        (["--rule", "john"], "b,,2.62,2.33"),  # 3/4 and 2/3 of those, with no χ² levels.
        (["--rule", "nearest-centroid"], "a,b,5.00,5.00"),
    ],
)
def test_classify_estimates_the_covariance(cli, tmp_path, words, row):
    files = [tmp_path / "training.csv", tmp_path / "new.csv"]
    files[0].write_text("x,y,group\n0,0,a\n2,0,a\n1,3,a\n4,3,b\n6,3,b\n")
    files[1].write_text("y,x\n2,3\n")
    found = cli("classify", *files, "--label", "group", "--places", 2, *words)
    assert found.out.split() == ["prediction,tied_with,z_a,z_b", row]
    answer = json.loads(cli("classify", *files, "--label", "group", "--json", *words).out)
    assert answer["rows"][0]["prediction"] == row[0]


def test_the_vectors_are_of_a_later_edition_and_catch_johns_number():
    assert {case.edition for case in testing.cases("lda_*")} == {2, 3, 4}
    case = testing.case_of("lda_error", p=10, n1=10, n2=10, distance=2)
    testing.assert_answer(case, 0.284821987620, digits=11)
    with pytest.raises(AssertionError):
        testing.assert_answer(
            case, lda.error_probability(**case.input, covariance="known"), digits=3
        )


def test_the_pictures(cli, tmp_path):
    pytest.importorskip("matplotlib")
    solid, dotted, known, bayes = plot.lda_by_features(
        n=10, distance=2, values=[3, 18, 19]
    ).ax.lines
    assert list(solid.get_ydata()) == pytest.approx([0.19172, 0.41932, math.nan], 1e-4, nan_ok=True)
    assert dotted.get_ydata()[2] == pytest.approx(0.40413, 1e-4)
    assert bayes.get_ydata()[0] < known.get_ydata()[0] < solid.get_ydata()[0]
    solid, known, _ = plot.lda_by_size(p=2, distance=2, values=[10, 1000]).ax.lines
    assert (solid.get_ydata()[0], known.get_ydata()[0]) == pytest.approx((0.17824, 0.17112), 1e-4)
    for kind, fixed in (("lda-by-features", "--n"), ("lda-by-size", "--p")):
        words = ["plot", "--kind", kind, "--distance", 2, "-o", tmp_path / f"{kind}.svg"]
        assert cli(*words).status == 2
        assert cli(*words, fixed, 4, "--values", "2:5").status == 0
        assert "Bayes risk" in words[-1].read_text("utf-8")


def test_a_text_table_that_starts_with_a_word_is_judged(cli, tmp_path):
    words = "table --family lda --covariance estimated,known --p 2 --n 10 --distance 2"
    assert cli(*words.split(), "-o", path := tmp_path / "table.txt").status == 0
    assert cli("table", "--family", "lda", "--compare", path).out.endswith("2 right, 0 wrong\n")


def test_classify_offers_the_other_divisor_and_notes_a_lone_label(cli, tmp_path):
    rows = "x,kind\n0,cat\n2,cat\n4,dog\n5,dog\n6,dog\n7,dog\n8,dog\n6,dog\n"
    (training := tmp_path / "training.csv").write_text(rows)
    (new := tmp_path / "new.csv").write_text("x\n3.1\n")
    words = "classify", training, new, "--label", "kind", "--priors", "sizes"
    for more, label in ([], "dog"), (["--divisor", "rows"], "cat"):
        _, out, err = cli(*words, *more)
        assert (out.splitlines()[1][:3], err) == (label, "")
    training.write_text(rows + "1,cat.\n")
    assert "'cat.' is on 1 row, and is a population of its own. Is it 'cat'?" in cli(*words).err


def test_a_plan_from_pilot_data(cli, tmp_path):
    (path := tmp_path / "pilot.csv").write_text("x,g\n0,a\n1,a\n2,a\n2,b\n3,b\n4,b\n")
    words = ["lda", "--data", path, "--label", "g", "--places", 2, "--json"]
    answer = json.loads(cli(*words, "--target", "0.2", "--n", 4).out or "null")
    assert answer is None  # A target finds the sizes.
    answer = json.loads(cli(*words, "--target", "0.2").out)
    assert answer["assumes"] == "normal populations with a common Σ"
    # t = √6 on 4 degrees is not significant at 2.5% in F's one tail, so the lower end is 0.
    assert (answer["distance"], answer["distance_low"]) == ("2.00", "0.00")
    assert (answer["mean_probability_at_low"], answer["least_size_at_low"]) == ("0.50", None)
    # On a line the error is Φ(η)Φ(−ζ) + Φ(−η)Φ(ζ): 0.199 at N = 2, and 0.263 at N = 1.
    assert answer["least_size"] == "2"
    assert cli(*words, "--p", 3).err.endswith("--data takes no --p\n")
    assert cli("lda", *CELL, "--level", "0.9").err.endswith("--level is for --data\n")
