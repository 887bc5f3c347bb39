import html
import re
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref import john
from partition_ref.data.columns import Column, Columns, read_columns
from partition_ref.teaching.explanations import explain
from tests.helpers import basic, box, refused

SQUARE = basic("(0,1) (0,1)")
SIX, LABELS = [[i] for i in range(6)], "FFGFGG"
H = pr.DiscreteMeasure({(1,): "1/4", (2,): "3/4"})


def lines(subject, **details):
    """The text, with the cells of a table between bars."""
    text = str(explain(subject, **details))
    return [re.sub(" {2,}", "|", line.strip()) for line in text.split("\n")]


def test_subside():
    assert lines(basic("{1} [0,2]"), subside_of=SQUARE) == [
        "{1} × [0, 2] is no subside of (0, 1) × (0, 1).",
        "condition|verdict|why",
        "(2.05i)|holds|it lies in the upper face on axis 0",
        "(2.05ii)|fails|it reaches outside the base: on axis 1 its ends are 0 and 2, and the "
        "base's are 0 and 1",
        "(2.05iii)|holds|it shares a vertex with the base",
    ]
    assert " is a subside of " in lines(basic("{1} [0,1]").subside_verdict(SQUARE))[0]


def test_basic_box():
    assert lines(basic("[0,1) (-inf,1/3] {2} (0,1)")) == [
        "[0, 1) × (-inf, 1/3] × {2} × (0, 1) is a basic box (2.01), of dimension 3 (2.04).",
        "axis|side|r|it holds",
        "0|[0, 1)|1|the lower end",
        "1|(-inf, 1/3]|2|the upper end",
        "2|{2}|3|both ends",
        "3|(0, 1)|0|neither end",
    ]
    assert lines(basic("[1,1)"))[::2] == [
        "[1, 1) is a basic box (2.01), empty.",
        "0|[1, 1)|1|nothing",
    ]
    assert lines(SQUARE, point=(0, 1))[0] == "(0, 1) is not in (0, 1) × (0, 1)."


def test_box_and_its_points():
    both = box("(0,1) (0,1)", "{0} [0,1]", "{1} [0,1]")
    text = lines(both)
    assert text[0].endswith("is a box (2.06) with 2 subsides.")
    assert text[2:] == [
        "core|(0, 1) × (0, 1)|it has dimension 2",
        "subside 1|{0} × [0, 1]|it lies in the lower face on axis 0",
        "subside 2|{1} × [0, 1]|it lies in the upper face on axis 0",
        "Its closure (2.07) is [0, 1] × [0, 1].",
        "It is not convex: it holds (0, 0) and (1, 0), but not (0.5, 0).",
    ]
    assert lines(pr.Box(SQUARE))[-1] == "It is convex."
    text = lines(both, point=(1, 0))
    assert text[0].startswith("(1, 0) is in ")
    assert [row.split("|")[2] for row in text[2:]] == [
        "no: on axis 0, 1 is not in (0, 1)",
        "no: on axis 0, 1 is not in {0}",
        "yes: each coordinate is in its side",
    ]


def test_partition():
    halves = pr.Partition([basic("[0,1)"), basic("[1,2]")], basic("[0,2]"))
    assert lines(halves)[::3] == ["A partition (2.08) of [0, 2] into 2 boxes.", "1|[1, 2]|1"]
    assert lines(halves, point=[1])[0] == "Box 1 is the one that holds (1) (2.08)."


def test_no_quantile_cut():
    boxes = basic("(0,2]"), basic("(0,1]"), basic("(1,2]")
    text = lines(pr.quantile_cut_verdict(*boxes, axis=0, p="1/2", measure=H), rows=1)
    assert text[0] == "This is no 0.5-quantile cut on axis 0 (3.02)."
    assert text[2:5] == ["B1|(0, 2]|1|1", "B2|(0, 1]|0.25|0.25", "B3|(1, 2]|0.75|0.75"]
    assert "(3.03e)|fails|the daughters weigh 0.25 and 0.75, and p H(B1) = 0.5" in text
    assert text[-3:] == [
        "Case (3.03) fails on (3.03e).",
        "Case (3.04) fails on (3.04e').",
        "Case (3.05) fails on (3.05b).",
    ]


def test_quantile_cut():
    parent = basic("(0,3]")
    cut = pr.quantile_cut(parent, axis=0, p="3/4", measure=H)
    assert lines(cut)[:2] == [
        "The cut at x0 < 2 satisfies (3.03) and (3.04).",
        "Its daughters are (0, 2) and [2, 3].",
    ]
    text = lines(cut, box=parent, p="1/2", measure=H)
    assert text[1] == "This is a 0.5-quantile cut on axis 0, by (3.04)."
    assert "Case (3.04) holds." in text
    with refused("all of box, p and measure"):
        explain(cut, p="1/2")


def test_best_cuts():
    text = lines(pr.kolmogorov_smirnov(SIX, LABELS))
    assert [text[0], *text[2:4]] == ["The best score is 2/3, at 2 cuts.", "0|1|2", "0|3|4"]
    assert "tie is exact" in text[4]
    assert len(lines(pr.kolmogorov_smirnov([[0], [1]], "FG"))) == 3


def test_candidates_and_ties():
    tree = pr.fit(SIX, LABELS, pr.Friedman(k=5))
    text = lines(tree, X=SIX, y=LABELS)
    assert text[0] == "Node #0 is cut on x0. The reason: the criterion's best cut."
    assert text[3:7] == [
        "#0|3 F, 3 G|1|1",
        "#1|x0 <= 1|2 F, 0 G|1/3|1/3",
        "#2|x0 > 1|1 F, 3 G|2/3|2/3",
        "With p = 9/10 this cut is a quantile cut by (3.03), and contracts the axis.",
    ]
    assert text[-11:] == [
        "It has 5 candidate cuts, ranked by the least risk (5.02). 2 tie exactly for the best.",
        "cut|on the left|K-S distance|score",
        "x0 <= 1|2 F, 0 G|2/3|1/6|best",
        "x0 <= 3|3 F, 1 G|2/3|1/6|best",
        "x0 <= 0|1 F, 0 G|1/3|1/3",
        "x0 <= 2|2 F, 1 G|1/3|1/3",
        "x0 <= 4|3 F, 2 G|1/3|1/3",
        "The steps that Friedman's algorithm (1.03) allows here, in its order of preference:",
        "lower daughter|why",
        "x0 <= 1|the criterion's best cut|taken",
        "x0 <= 3|the criterion's best cut",
    ]


def test_aid_ranks_the_greatest_first():
    text = lines(pr.fit(SIX, "FFFGGG", pr.Rule4(k=5)), X=SIX, y="FFFGGG", rows=1)
    at = text.index("cut|on the left|K-S distance|score")
    assert text[at - 1].endswith("sum of squares (1.06). One is best.")
    assert text[at + 1 : at + 3] == [
        "x0 <= 2|3 F, 0 G|1|3/2|best",
        "… and 4 more; rows=5 shows them all.",
    ]


def test_why_a_leaf():
    tree = pr.fit(SIX, LABELS, pr.Friedman(k=5), losses=(3, 1))
    assert lines(tree, node=tree.nodes[1], X=SIX, y=LABELS) == [
        "Node #1 is a leaf, and says F.",
        "It holds 3 F, 1 G. Its box is: x0 in (-inf, 3].",
        "The vote (5.01) sets π_F l_F F(B) = 3/2 against π_G l_G G(B) = 1/6. "
        "The greater is F's: F.",
        "No rule cuts it, since it has under k = 5 points (4.03b).",
    ]
    pure = lines(pr.fit(SIX, "FFFGGG", pr.Friedman(k=2)), node=1, X=SIX, y="FFFGGG")
    assert pure[-2].startswith("The criterion is absent")
    assert pure[-1].endswith("allows no step here.")
    tied = lines(pr.fit([[0], [0]], "FG", pr.Rule1(k=2)), node=2, X=[[0], [0]], y="FG")
    assert tied[-2].endswith("A tie goes to G: G.")
    assert "its box is a single point" in tied[-1]


def test_waiting_axes():
    X, y = pr.iris()
    text = lines(pr.fit(X, y), node=2, X=X, y=y)
    waits = "sepal length 2, sepal width 2, petal length 0, petal width 1"
    assert f"An axis is due after m = 8 steps. Waited: {waits}." in text
    assert text[-7].startswith("The first 5 steps that Rule 1")


@pytest.mark.parametrize("rule", [pr.Rule1(k=4), pr.Rule2(k=4, m=1), pr.Rule4(k=4, q2=True)])
def test_each_step_is_the_first_choice_shown(rule):
    X = [(i * i % 3, i % 4 // 3) for i in range(16)]
    y = "FGGF" * 2 + "FFGG" * 2
    tree = pr.fit(X, y, rule)
    for node in tree.nodes:
        text = lines(tree, node=node.index, X=X, y=y)
        if node.step:
            assert text[text.index("lower daughter|why") + 1].endswith("|taken")
            assert ("no quantile cut" in "".join(text)) == (not node.step.cases)
        else:
            assert text[-1].startswith("No rule cuts it")


def test_another_sample_is_refused():
    tree = pr.fit(SIX, LABELS, pr.Friedman(k=5))
    with refused("node #0 has 3 F and 3 G, not 4 and 2", "other-sample"):
        explain(tree, X=SIX, y="FFFFGG")
    for node in 0, 1:
        with refused("node #0 takes a step", "other-sample"):
            explain(tree, node=node, X=SIX, y="FFFGGG")
    with refused("node #0 takes a step", "other-sample"):  # Here Rule 3 meets a tie.
        explain(pr.fit(SIX, LABELS, pr.Rule3()), X=[[0]] * 6, y=LABELS)
    with refused("belongs to another tree"):
        explain(tree, node=pr.fit(SIX, "FFFGGG").nodes[1])


def test_path_reads_numbers_as_predict_does():
    tree = pr.fit([["0.1"], ["0.2"]], "ab", pr.Rule1(k=2))
    assert lines(tree, point=[0.1])[:4] == [
        "The point reaches leaf #1, which says a.",
        "As it did its training data, the tree reads x0 as 0.1.",
        "at|its value|satisfies|so to|points there",
        "#0|0.1|x0 <= 0.1|#1|1 F, 0 G",
    ]
    exact = lines(tree, point=[0.1], numbers="exact")
    assert exact[0].endswith("says b.")
    assert exact[2].startswith("#0|0.1000000000000000055511151231257827021181583404541015625|")
    twins = pr.fit([["0.1"], ["0.10000000000000000001"]], "ab", pr.Rule1(k=2))
    with refused("cannot tell", "ambiguous-row"):
        explain(twins, point=[0.1])


def test_point_by_name():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"a": [0, 0, 0, 0], "b": [1, 2, 3, 4]})
    tree = pr.fit(frame, "FFGG", pr.Friedman(k=2))
    row = {"b": 4, "label": "G", "a": 0}
    for point in row, pandas.Series(row), pandas.Series([0, 4]):
        assert lines(tree, point=point)[2] == "#0|4|b > 2|#2|0 F, 2 G"
    with refused("lacks the columns ['b']"):
        explain(tree, point={"a": 0})


def test_tree_certificate_and_verification():
    X = [[1], [2], [3], [4]]
    tree = pr.fit(X, "aabb", pr.Rule3(k=3, p="1/2"))
    assert lines(tree) == [
        "Rule 3 (4.07) with k = 3, p = 1/2: 2 leaves, depth 1.",
        "F is a, and G is b.",
        "1 step [schedule]: the schedule's cut.",
        "node|depth|branch|points|outcome",
        "#0|0|all|2 F, 2 G|cut [schedule]",
        "#1|1|x0 <= 2|2 F, 0 G|says a",
        "#2|1|x0 > 2|0 F, 2 G|says b",
    ]
    assert lines(tree.nodes[2])[:2] == [
        "Node #2 holds 0 F, 2 G, and says G.",
        "Its box is (2, inf).",
    ]
    assert lines(pr.certificate(tree))[2] == "x0|1/2|1 to 1|1|1/2"
    assert lines(pr.verify(tree, X, "aabb")) == [
        "The literal definitions find 0 faults in 3 nodes."
    ]
    assert "#1|counts|its box holds 1 F and 1 G (2.23)" in lines(pr.verify(tree, X, "abab"))


def test_a_deep_tree_is_cut_short():
    X, y = [[i] for i in range(1200)], "FG" * 600
    tree = pr.fit(X, y, pr.Rule3(k=2, schedule=lambda path, size: (0, 1)))
    path = lines(tree, point=[2000])
    assert len(path) == 24
    assert path[-2] == "… and 1,179 more; rows=1199 shows them all."
    assert lines(tree, node=2396, X=X, y=y)[-1] == "x0 <= 1198|the schedule's cut|taken"
    assert "× … (988 more) is a basic box" in lines(pr.BasicBox.unit_cube(1000))[0]


def test_classification():
    # At p = 2 the level is exp(−z/2).
    rule = john.Classifier([[5, 0], [0, 0], [4, 0]], [1, 1, 1], [[1, 0], [0, 1]])
    text = lines(rule.classify([2, 0]), digits=4)
    assert text[0].startswith("The point goes to population 1,")
    assert text[3:6] == ["0|9/2|≈0.1054", "1|2|≈0.3679|least", "2|2|≈0.3679|least"]
    assert text[6].startswith("Populations 1, 2 tie.")
    assert len(lines(rule.classify([0, 0]))) == 6


def test_setting_rounds_bounds_outward():
    text = lines(john.Setting(2, 10, 10, distance=2), digits=6)
    assert text[0] == "At p = 2, N1 = 10, N2 = 10, Δ² = 4 the error P = Pr(u·v < 0) is ≈0.171118."
    assert [row.split("|")[2] for row in text[2:6]] == [
        "10/11",
        "≈1.90693",
        "≈4.47214",
        "≈0.975900",
    ]
    values = [row.split("|")[2] for row in text[-5:]]
    assert values == ["≈-0.0143724", "≈0.164559", "≈0.170958", "≈0.171118", "1/2"]
    assert "η" not in str(explain(john.Setting(2, "inf", "inf", distance=2)))


@pytest.mark.parametrize(("odd_only", "start"), [(True, 0.5), (False, 0)])
def test_series(odd_only, start):
    series = john.Series(john.Setting(3, 5, 20, distance=1), odd_only)
    rows = [row.replace("≈", "").split("|") for row in lines(series, terms=25, digits=15)[3:]]
    assert [int(row[0]) for row in rows] == list(range(1, 26))
    for n, (_, term, total, tail) in enumerate(rows, 1):
        start += float(term)
        assert float(total) == pytest.approx(start, abs=1e-13)
        assert abs(float(total) - 0.347512438823230) <= Fraction(tail) + 1e-14
        assert series.tail_bound(n) <= Fraction(tail) <= series.tail_bound(n) * Fraction(101, 100)


def test_real():
    assert lines(pr.Real("1/3")) == ["This is exactly 1/3."]
    error = john.error_probability(p=2, n1=10, n2=10, distance=2)
    assert lines(error, digits=3)[1].endswith("from 0.171 to 0.172.")
    tiny = john.bayes_error(p=1, n1=1, n2=1, distance=10)
    assert r"$\approx 2.87\times 10^{-7}$" in explain(tiny, digits=3).markdown


def test_a_partitions_norm():
    # The atom at 1 counts in the mass of [1, 2], but in the width of [0, 1).
    parts = pr.Partition([basic("[0,1)"), basic("[1,2]")], domain=basic("[0,2]"))
    assert lines(parts, measure=H)[0] == "The norm (3.06) of this partition is 3/4 on axis 0."
    assert lines(parts, axis=0, measure=H)[4:] == [
        "0|[0, 1)|0|1|1/4 − 0 = 1/4|0|0",
        "1|[1, 2]|1|2|1 − 1/4 = 3/4|1|3/4",
        "On axis 0 the sum is 0 + 3/4 = 3/4.",
    ]
    assert r"| $1$ − $\frac{1}{4}$ = $\frac{3}{4}$ | $1$ |" in explain(parts, measure=H).markdown
    assert lines(parts, measure=H, rows=1)[-1] == "On axis 0 the sum is 0 + 3/4 = 3/4."
    wider = pr.Uniform(basic("[0,4]"))
    assert "The boxes hold only 1/2 of the mass" in str(explain(parts, measure=wider))
    with refused("give its measure"):
        explain(parts, axis=0)


def test_an_irrational_norm_with_a_flat_box():
    sides = "(-inf,1)", "{1}", "(1,inf)"
    parts = pr.Partition([basic(f"{side} (-inf,inf)") for side in sides])
    text = lines(parts, measure=pr.Normal([0, 0]), digits=3)
    # From a table, Φ(1) = 0.8413, and 0.8413² + 0.1587² = 0.7330.
    assert text[0] == "The norm (3.06) of this partition is ≈0.733 on axis 0, ≈1.00 on axis 1."
    assert text[5].endswith("|≈0.841 − ≈0.841 = 0|0|0")
    assert text[7] == "On axis 0 the sum is ≈0.708 + 0 + ≈0.0252 = ≈0.733."


def test_a_trees_norm():
    tree = pr.fit([[1], [2], [3]], "FGG", pr.Friedman(k=2), prior_f="1/4")
    assert lines(tree, axis="x0")[3:] == [
        "H is the sample's mixture (2.22): an F point weighs 1/4, and a G point 3/8.",
        "box|set|aᵢ|bᵢ|width Hᵢ(bᵢ) − Hᵢ(aᵢ)|mass H(B)|product",
        "#1|x0 in (-inf, 1]|-inf|1|1/4 − 0 = 1/4|1/4|1/16",
        "#2|x0 in (1, inf)|1|inf|1 − 1/4 = 3/4|3/4|9/16",
        "On x0 the sum is 1/16 + 9/16 = 5/8.",
    ]
    with refused("give no point, node or X"):
        explain(tree, axis=0, node=0)


def test_categories_are_named_and_stay_text():
    X = Columns((Column([0, 1, 2, 2], categories=("low", "$<b>", "high")),), ("size",))
    tree = pr.fit(X, "FFGG", pr.Rule1(k=3))
    assert lines(tree, point=["low"])[2] == "#0|low|size <= $<b>|#1|2 F, 0 G"
    assert lines(tree, axis=0)[5] == "#1|size in {low, $<b>}|-inf|$<b>|1/2 − 0 = 1/2|1/2|1/4"
    for details in {}, {"axis": 0}, {"point": ["$<b>"]}, {"X": X, "y": "FFGG"}:
        markdown = explain(tree, **details).markdown
        assert "<code>&#36;&#60;b&#62;</code>" in markdown
        assert "<b>" not in markdown


def test_a_clause():
    assert "(2.05)" in str(explain("subside"))


def test_mathematics():
    explanation = explain(basic("(-inf,-1/3] {2}"))
    assert explanation._repr_markdown_().split("\n") == [
        r"#### $(-\infty, -\frac{1}{3}]$ × $\lbrace 2 \rbrace$ is a basic box (2.01), of "
        "dimension 1 (2.04).",
        "",
        "| axis | side | r | it holds |",
        "| :-- | :-- | :-- | :-- |",
        r"| 0 | $(-\infty, -\frac{1}{3}]$ | 2 | the upper end |",
        r"| 1 | $\lbrace 2 \rbrace$ | 3 | both ends |",
    ]
    assert repr(explanation) == str(explanation)


@pytest.mark.parametrize(
    "name", ["$x$", "<b>x</b>", r"a\|b|c", "`*x*`", "[a](b)", r"\(x\) &amp;", "</code>_x_"]
)
def test_names_stay_text(name):
    renderer = pytest.importorskip("markdown_it").MarkdownIt().enable("table")
    X, y = Columns(read_columns(SIX).columns, (name,)), [name] * 3 + ["~"] * 3
    tree = pr.fit(X, y, pr.Rule1(k=4))
    asked = [{}, {"point": [0]}, {"X": X, "y": y}, {"node": 1}, {"axis": 0}]
    for explanation in [explain(pr.certificate(tree)), *(explain(tree, **x) for x in asked)]:
        page = renderer.render(explanation.markdown)
        quoted = list(map(html.unescape, re.findall("<code>(.*?)</code>", page)))
        assert quoted.count(name) == str(explanation).count(name) > 0
        assert set(re.findall(r"<(\w+)", page)) <= {"h4", "p", "code", *TABLE_TAGS}
        assert not any("code" in formula for formula in explanation.markdown.split("$")[1::2])


TABLE_TAGS = ("table", "thead", "tbody", "tr", "th", "td")


def test_names_are_short_and_printable():
    text = lines(pr.fit([[0], [1]], ["a\n\x1b", "b" * 100]))
    assert text[1] == rf"F is a\n\x1b, and G is {'b' * 59}…."


def test_bad_requests():
    tree = pr.fit(SIX, LABELS)
    for subject, details, words in [
        (3, {}, "3 cannot be explained"),
        (SQUARE, {"node": 1}, "no 'node' with a BasicBox; it takes point, subside_of"),
        ("2.05", {"point": 1}, "it takes nothing more"),
        (tree, {"rows": 0}, "rows is 0"),
        (tree, {"X": SIX}, "both X and y"),
        (tree, {"point": [1], "node": 0}, "not both"),
        (tree, {"node": len(tree.nodes)}, "must be at most"),
        (john.Series(john.Setting(2, 1, 1, distance=1)), {"terms": 501}, "at most 500"),
    ]:
        with refused(words):
            explain(subject, **details)


def test_digits_are_checked_even_where_the_value_is_exact():
    flat = john.Setting(p=2, n1=1, n2=1, distance=0)
    assert lines(flat, digits="10")[0].endswith("is 1/2.")
    with refused("digits is 'many'"):
        explain(flat, digits="many")
