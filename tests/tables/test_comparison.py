from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from partition_ref import tables
from partition_ref.exact.functions import sqrt
from partition_ref.exact.real import Real
from partition_ref.tables import judging
from partition_ref.tables.judging import DigitJudge
from tests.helpers import refused

# At (2, 10, 10, 2) the error is 0.17111803237397156598, and (4.7) is 0.164559590733.
HEADER = "p,n1,n2,distance,"


@pytest.fixture
def compare(tmp_path):
    def run(text, **options):
        (path := tmp_path / "theirs").write_text(text, encoding="utf-8")
        return tables.compare(path, **options)

    return run


@given(
    st.fractions(-20, 20, max_denominator=400).filter(bool),
    st.integers(-12, 12),
    st.integers(-7, 0),
    st.integers(-14, 1),
)
def test_the_judge_agrees_with_fractions(truth, offset, last, place):
    printed = Decimal(round(truth / Fraction(10) ** last) + offset).scaleb(last)
    judge, error = DigitJudge(Real(truth), printed), Fraction(printed) - truth
    for at in (last, place):
        unit = Fraction(10) ** at
        found = [judge.is_rounding(way, at) for way in ("nearest", "down", "up", "either")]
        assert found == [
            abs(error) <= unit / 2,
            -unit < error <= 0,
            0 <= error < unit,
            abs(error) < unit,
        ]
    lead = max(k for k in range(-4, 2) if Fraction(10) ** k <= abs(truth))
    counts = range(1, judge.printed_digits + 1)
    good = [d for d in counts if abs(error) <= Fraction(10) ** (lead - d + 1) / 2]
    assert judge.correct_digits() == max(good, default=0)


@pytest.mark.parametrize(("printed", "right"), [("1.4142136", True), ("1.4142135", False)])
def test_a_cell_of_the_most_digits_is_still_judged(printed, right, monkeypatch):
    monkeypatch.setattr(judging, "MAX_DIGITS", 8)
    assert DigitJudge(sqrt(2), Decimal(printed)).is_rounding("nearest", -7) is right


@pytest.mark.parametrize(
    ("column", "cell", "options", "verdict", "digits"),
    [
        ("probability", "0.171118", {}, "right", 6),
        ("probability", "0.171119", {}, "wrong", 5),
        ("probability", "0.171119", {"rounding": "up"}, "right", 6),
        ("probability", "0.171118", {"rounding": "up"}, "wrong", 5),
        ("probability", "0.171119", {"rounding": "either"}, "right", 6),
        ("probability", "0.17111800", {}, "wrong", 7),
        ("probability", "0.17111800", {"digits": 7}, "right", 7),
        ("probability", "0.17111800", {"digits": 8}, "wrong", 7),
        ("probability", "0.17", {"places": 2}, "right", 2),
        ("probability", "0.17", {"places": 3}, "wrong", 2),
        ("probability", "0.5", {}, "wrong", 0),
        ("probability", "-0.171118", {}, "wrong", 0),
        ("probability", "1e-99999999999", {}, "wrong", 0),
        ("probability", "NaN", {}, "wrong", 0),
        ("probability", "-Inf", {}, "wrong", 0),
        ("P", "17.11%", {}, "right", 4),
        ("error rate", "1.7112D-01", {}, "right", 5),
        ("value", "1.6456 × 10^−1", {"quantity": "4.7"}, "right", 5),
        ("(4.7)", "0.164559", {}, "right", 6),
        ("Simple bound", "0.164560", {}, "right", 6),
        ("simple_bound_low", "0.164560", {}, "wrong", 5),
        ("simple_bound_high", "0.164559", {}, "wrong", 5),
    ],
)
def test_a_cell_is_judged_by_its_digits(compare, column, cell, options, verdict, digits):
    comparison = compare(f"{HEADER}{column}\n2,10,10,2,{cell}\n", **options)
    (found,) = comparison.findings
    assert (found.verdict, found.correct_digits, found.line) == (verdict, digits, 2)
    assert comparison.ok == bool(comparison) == (verdict == "right")


@pytest.mark.parametrize(("other", "verdict"), [("0.158655", "right"), ("0.1586553", "wrong")])
def test_a_zero_is_judged_to_the_places_of_its_column(compare, other, verdict):
    found = compare(f"p,n,distance,probability\n1,inf,10,0\n1,inf,2,{other}\n").findings
    assert [f.verdict for f in found] == [verdict, "right"]  # The first is 2.87e-7.


# With known means the error is Φ(−Δ/2). These are from the normal table.
KNOWN_MEANS = {"p": 1, "n": "inf"}
TRUTHS = {
    "0": "0.5",
    "0.01": "0.498005296909",
    "0.02": "0.496010643685",
    "1": "0.308537538726",
    "2": "0.158655253931",
    "3": "0.0668072012689",
    "4": "0.0227501319482",
    "6": "0.00134989803163",
    "7": "0.000232629079036",
    "8": "0.0000316712418331",
    "10": "2.86651571879e-7",
    "14": "1.27981254389e-12",
}


def verdicts(comparison):
    return " ".join(finding.verdict for finding in comparison.findings)


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        ("1,0 2,0", "wrong wrong"),
        ("4,0.0 10,0.0", "wrong wrong"),
        ("10,0.00e+00 2,1.59e-01", "wrong right"),
        ("10,0.000000 14,0.000000", "right right"),
        ("2,0.158655 0.01,0.5", "right wrong"),
        ("2,0.158655 0.01,0.5 0.02,0.5 1,0.3", "right wrong wrong wrong"),
        ("2,0.158655 7,0.000233 8,0.000032 0.01,0.5", "right right right wrong"),
        ("10,2.86652e-7 14,1.27981e-12 0.01,0.5", "right right wrong"),
        ("2,0.158655 0,0.5 4,0.02275", "right right right"),
        ("2,0.158655 0,0.5 10,3e-7", "right right right"),
        ("2,0.158655 1, 3,NA 4,- 6,work-limit", "right missing missing missing missing"),
        ("2,0.158655 1,not-finite", "right wrong"),
    ],
)
def test_a_cell_is_held_to_the_precision_of_its_column(compare, cells, found):
    comparison = compare("\n".join(["distance,P", *cells.split()]), **KNOWN_MEANS)
    assert verdicts(comparison) == found
    assert comparison.ok == (set(found.split()) == {"right"})


def test_a_note_says_why_a_short_cell_is_wrong(compare):
    text = "distance,P\n2,0.158655\n0.01,0.5\n1,0.4"
    assert compare(text, **KNOWN_MEANS).notes[0].startswith("1 wrong cell(s) may only be short")
    assert verdicts(compare(text, **KNOWN_MEANS, places=1)) == "right right wrong"


@given(
    st.sets(st.sampled_from(list(TRUTHS)), min_size=1),
    st.integers(2, 9),
    st.sampled_from(["f", "g", "e", "general"]),
    st.booleans(),
)
def test_no_honest_column_is_faulted(tmp_path_factory, distances, precision, style, drops_zeros):
    def printed(truth):
        if style == "general":  # A spreadsheet's: places, but digits once the number is tiny.
            return f"{truth:.9f}" if truth > 1e-4 else f"{truth:.5E}"
        return f"{truth:.{precision}{style}}"

    cells = {distance: printed(float(TRUTHS[distance])) for distance in sorted(distances)}
    if drops_zeros and any(map(float, cells.values())):
        cells = {distance: str(Decimal(cell).normalize()) for distance, cell in cells.items()}
    path = tmp_path_factory.getbasetemp() / "honest.csv"
    path.write_text("distance,P\n" + "".join(f"{d},{cell}\n" for d, cell in cells.items()))
    assert tables.compare(path, **KNOWN_MEANS).ok


def test_one_longer_cell_does_not_fault_the_rest(compare):
    rows = [f"{d},{float(truth):.3e}" for d, truth in TRUTHS.items()] + ["2,0.158655253931"]
    assert compare("\n".join(["distance,P", *rows]), **KNOWN_MEANS).ok


@pytest.mark.parametrize(
    ("text", "found"),
    [
        # At p = 1 and 2 the error is 0.3175 and 0.3348 for Δ = 1, and 0.1646 and 0.171118 for 2.
        ("p,1,2\n1,0.32,0.1646\n2,0.33,0.1711", "right right right right"),
        ("p,1,2\n1,0.3,0.1646\n2,0.3,0.1711", "wrong right wrong right"),
        ("p,1,2\n1,0.3175,0\n2,0.3348,0", "right wrong right wrong"),
        ("p,1,2\n1,0.3175,—\n2,0.3348,0.1711", "right right right"),
        ("p,1,2\n1,0.3175,\n2,0.3348,0.1711", "right missing right right"),
        ("p|1|2\n-|-|-\n1|0.3175\n2|0.3348|0.1711", "right right right"),
        (
            r"\begin{tabular}{ccc}p&1&2\\ 1&0.3175\\ 2&0.3348&0.1711\end{tabular}",
            "right right right",
        ),
    ],
)
def test_pivoted_and_ragged_tables(compare, text, found):
    assert verdicts(compare(text, n=10)) == found


def test_blanks_are_passed_over_only_on_request(compare):
    comparison = compare("p,1,2\n1,0.3175,\n2,0.3348,0.1711", n=10, skip_blanks=True)
    assert (verdicts(comparison), comparison.ok) == ("right right right", True)
    assert comparison.notes == ("1 cell(s) hold no number, and are not judged",)


def test_the_bayes_error_is_judged_at_its_prior(compare):
    text = "prior,bayes_error\n0.1,0.07006\n0.1,0.15866\n0.5,0.15866"
    assert verdicts(compare(text, p=2, n=10, distance=2)) == "right wrong right"


def test_cells_that_have_no_reference(compare):
    comparison = compare("p,n,distance,series,eta,note\n1,inf,2,0.16,Inf,a\n1,inf,2,NA,3,b\n")
    assert verdicts(comparison) == "work-limit right work-limit wrong"
    assert "['note']" in comparison.notes[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\ufeffTable 1\r\n\r\np;N1;N2;Δ;P\r\n3;5;20;1,0;0,3475\r\n3;20;5;1;3,612E-01\r\n", {}),
        ('"","p","n1","n2","distance","x"\n"1",3,5,20,1,0.3475\n"2",3,20,5,1,0.3612\n', {}),
        ('"p" "n1" "n2" "distance" "x"\n"1" 3 5 20 1 0.3475\n"2" 3 20 5 1 0.3612\n', {}),
        ("# by us\n# P n_1 n_2 Delta x\n3.0e+00 5 20 1 0.3475\n3.0e+00 20 5 1 0.3612\n", {}),
        ("p\tN₁\tN₂\t1.0\n3\t5\t20\t.3475\n\t20\t5\t.3612\n", {}),
        ("n1,n2,probability\n5,20,0.3475\n20,5,0.3612\n", {"p": 3, "distance": "1"}),
        (
            "Results\n\np|n1|n2|$\\Delta$|P\n-|-|-|:-:|-\n3|5|20|1|**0.3475**\n3|20|5|1|0.3612\n\nx",
            {},
        ),
        (
            '{"p":3,"n1":5,"n2":20,"distance":1.0,"probability":0.3475}\n\n'
            '{"n1":20,"p":3,"n2":5,"distance":1,"probability":0.3612}\n',
            {},
        ),
        (
            "\\begin{tabular}{@{}c|ccc@{}}\\hline\n"
            "$p$ & $N_{1}$ & $N_2$ & $\\Delta = 1$\\\\ \\hline\n"
            "3 & 5 & 20 & \\num{0.3475}\\\\[2pt] % 3 & 4\n & 20 & 5 & 36.12\\%\n\\end{tabular}",
            {},
        ),
    ],
)
def test_tables_as_people_save_them(compare, text, options):
    found = compare(text, **options).findings
    assert [(*f.parameters.values(), str(f.printed), f.verdict) for f in found] == [
        (3, 5, 20, 1, "0.3475", "right"),
        (3, 20, 5, 1, "0.3612", "right"),
    ]


def test_json_lines_say_how_they_were_rounded(compare):
    line = '{"version":1,"p":2,"n":10,"distance":2,"probability":"0.18","rounding":"up"}'
    assert compare(line).ok
    assert not compare(line.replace("up", "down")).ok


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", {}, "is empty"),
        (HEADER + "probability\n2,10,10,2,NA\n", {}, "no number to judge"),
        (HEADER + "probability\n2,10,10,2,=1+1\n", {}, "(line 2), column 'probability': '=1+1'"),
        (HEADER + "probability\n2,10,10,2,1/6\n", {}, "is a ratio"),
        (HEADER + "probability\n2,10,10,2,1e-999999999999999999\n", {}, "past the limit"),
        (HEADER + "probability\n2,0,10,2,0.1\n", {}, "column 'n1': n1 is '0'"),
        (HEADER + 'probability\n2,"1,000",10,2,0.1\n', {}, "is ambiguous"),
        (HEADER + "probability\n2,10,10,2,0.1\n", {"p": 2}, "gives p a second time"),
        (HEADER + "probability\n2,10,10,2,0.1\n", {"quantity": "rho"}, "names its own"),
        (HEADER + "probability\n2,10,10,2,0.1\n", {"size": 2}, "'size' is not one of"),
        (HEADER + "probability\n2,10,10,2,0.1\n", {"rounding": "enclosure"}, "or either"),
        (HEADER + "p=3\n2,10,10,2,0.1\n", {}, "gives p a second time"),
        (HEADER + "a,b\n2,10,10,2,0.1,0.2\n", {}, "name the one to judge"),
        (HEADER + "quantity,x\n2,10,10,2,risk,0.2\n", {}, "no quantity 'risk'"),
        ("p,n,delta,probability\n2,10,2,0.1\n", {}, "give either `distance`"),
        ("p,n,distance=far\n2,10,0.1\n", {}, "heading 'distance=far'"),
        ("p n distance x\n2 10 2 0.1\n2 10 2 0.1\n2 10 2\n", {}, "line 4 has 3 cells"),
        ("p n n x\n2 10 2 0.1\n", {}, "two columns named 'n'"),
        ("a|b\n-|-\n1|2\n\na|b\n-|-\n1|2\n", {}, "holds 2 tables"),
        ('{"version":2,"p":1}', {}, "format version is 2"),
        ('{"p":1}\n{"n":1}', {}, "line 2 does not have the keys"),
        ('{"p":1}\n[1]', {}, "line 2 is not a JSON object"),
        ('{"p":1}\n{"p":', {}, "line 2 is not JSON"),
    ],
)
def test_what_cannot_be_judged_is_refused(compare, text, options, words):
    with refused(words):
        compare(text, **options)
