"""Our own tables, and the textbooks', are read as right."""

from itertools import product
from random import Random

import pytest

from partition_ref import tables
from partition_ref.catalogue import FAMILIES
from partition_ref.tables.writers import FORMATS
from tests.helpers import refused

JOHN = {"p": "1,3", "n": "10,inf", "distance": "0,0.5"}
LAWS = {
    "chi2": {"df": "1,2.5", "nc": "0,1"},
    "f": {"dfn": "2", "dfd": "4,inf"},
    "t": {"df": "1,4"},
    "beta": {"a": "0.5,2", "b": "3"},
    "form": {"weights": "-3,1", "df": "2"},
}
POINTS = [{"x": "-1,0,1/3"}, {"q": "0,0.975"}, {"alpha": "0.05,0.1"}]
GRIDS = [
    ("john", JOHN),
    ("john", {"p": "2", "n1": "3", "n2": "4,5", "distance_squared": "2", "prior": "1/4,1/2"}),
    ("john", {"p": "1,3", "n": "4", "distance": "2", "s": "1,2"}),
    ("john", {"p": "3", "n": "4", "distance": "2", "t_degrees": "0,30"}),
    ("john", {"p": "2,3", "s": "0,1"}),
    ("lda", {**JOHN, "n": "10", "rule": "linear,john", "covariance": "known"}),
    ("lda", {**JOHN, "n": "10", "prior": "1/4", "covariance": "known", "cutoff": "-1,0"}),
    (
        "populations",
        {"p": "1", "n": "inf", "distance12": "1", "distance13": "2", "distance23": "1,3"},
    ),
    ("marcum", {"m": "1", "a": "0,2", "b": "1,30"}),
    ("t", {"df": "4", "alpha": "0.05", "target": "0.01,0.8", "alternative": "greater,less"}),
    ("t", {"df": "4", "nc": "1", "alpha": "0.05", "alternative": "greater,two-sided"}),
    ("f", {"dfn": "2", "dfd": "6", "alpha": "0.05", "phi": "1,2"}),
    ("f", {"dfn": "2,inf", "dfd": "6,inf", "q": "0.95"}),
    ("chi2", {"df": "0,3", "x": "1,9", "level": "0.9"}),
    ("normal", {"mean": "1", "sd": "2", "x": "0,90"}),
    ("gamma", {"shape": "3", "scale": "2,3", "q": "0.1"}),
    ("gamma_function", {"x": "0.3,9"}),
    ("gammainc", {"a": "3", "x": "1,2"}),
    ("betainc", {"a": "3", "b": "0.3", "x": "0.1"}),
    ("t_plan", {"effect": "0,0.5", "target": "0.8", "ratio": "2"}),
    ("f_plan", {"effect": "0.25", "size": "10,20", "ratio": "1,2"}),
    ("chi2_plan", {"df": "1,4", "size": "100", "target": "0.8"}),
    ("cohens_d", {"size": "9", "x": "-1,3"}),
    ("eta_squared", {"dfn": "2", "dfd": "9", "x": "1,7"}),
    *(
        (law, LAWS[law] | point)
        for law, point in product(LAWS, POINTS)
        if "alpha" not in point or law not in ("beta", "form")
    ),
]


def test_every_family_has_a_grid():
    assert {family for family, _ in GRIDS} == set(FAMILIES)


@pytest.mark.parametrize(("family", "grid"), GRIDS)
def test_every_table_that_we_write_reads_back_as_right(tmp_path, family, grid):
    draw, function = Random(repr(grid)), FAMILIES[family]
    point = tables.Table(family=family, **grid).parameters(0)
    names = ["mean_probability"] if family == "john" and "prior" in grid else []
    for pivot, form in product([None, *grid], FORMATS):
        if pivot and form == "jsonl":
            continue
        others = [name for name, _ in function.rivals(point) if "series" not in name]
        quantities = draw.choice([None, names + others[:1], names + draw.sample(others, 1)])
        table = tables.Table(
            family=family,
            quantities=quantities,
            pivot=pivot,
            rounding=draw.choice(["nearest", "nearest", "enclosure"]),
            **draw.choice([{"digits": 6}, {"places": 5}]),
            **grid,
        )
        tables.write(table, path := tmp_path / "table", form)
        result = tables.compare(path, family=family)
        assert result.ok, path.read_text()
        assert len(result.findings) == len(table) * len(table.columns)


@pytest.fixture
def compare(tmp_path):
    def run(family, text, **options):
        (path := tmp_path / "theirs.csv").write_text(text, encoding="utf-8")
        return tables.compare(path, family=family, **options)

    return run


@pytest.mark.parametrize(
    ("family", "text", "quantities"),
    [
        ("t", "df,q=0.975\n30,2.042", ["ppf"]),
        ("chi2", "df,x,p-value\n1,3.841,0.0500", ["sf"]),
        ("chi2", "df,x,Lower tail,Upper Tail\n1,3.841,0.9500,0.0500", ["cdf", "sf"]),
        ("chi2", "df,alpha,critical\n30,0.05,43.773", ["critical"]),
        ("t", "df,alpha,Critical value\n30,0.05,2.042", ["critical"]),
        ("chi2", "df,q,critical\n30,0.05,43.773\n30,0.95,43.773", ["isf", "ppf"]),
        ("t", "df,x,Pr(>|t|)\n30,-2.042,0.050", ["two_sided"]),
        ("chi2", "df,nc,alpha,beta,1-β\n1,7.849,0.05,0.200,0.800", ["miss", "power"]),
        ("t", "df,x,cdf\n0x1p+0,0x1p+0,0x1.8p-1", ["cdf"]),
    ],
)
def test_the_usual_headings_are_known(compare, family, text, quantities):
    result = compare(family, text)
    assert (result.ok, [x.quantity for x in result.findings]) == (True, quantities)


@pytest.mark.parametrize(
    ("family", "text", "options"),
    [
        ("chi2", "df,x,value\n1,3.841,0.0500\n2,5.991,0.0500", {"quantity": "sf"}),
        ("chi2", "df,q=0.05\n30,43.773", {"quantity": "isf"}),
        ("t", "df,x,p-value\n30,2.042,0.050", {"quantity": "two_sided"}),
        ("t", "df,alpha=0.05\n30,1.697", {"quantity": "critical", "alternative": "greater"}),
        ("john", "p,n,distance,value\n2,10,2,0.16456", {"quantity": "simple_bound"}),
    ],
)
def test_cells_that_fit_another_quantity_are_asked_about(compare, family, text, options):
    with refused("but fit " + " with ".join(f'`{key}="{x}"`' for key, x in options.items())):
        compare(family, text)
    assert compare(family, text, **options).ok


def test_a_wrong_cell_is_still_wrong(compare):
    for heading, cell in ("value", "0.9400"), ("upper tail", "0.9500"), ("p-value", "0.0510"):
        assert not compare("chi2", f"df,x,{heading}\n1,3.841,{cell}").ok
    assert not compare("chi2", "df,x,value\n1,3.841,0.0500", quantity="cdf").ok
    with refused("the quantity power takes just `alpha`"):
        compare("chi2", "df,x,power\n1,3.841,0.5")


def test_doubles_in_full_and_a_column_of_tails_are_asked_about(compare):
    with refused('but fit `quantity="sf"`'):
        compare("t", "df,x,prob\n1,1,0.24999999999999978")
    with refused("head the column 'tails' 'alternative'"):
        compare("t", "df,alpha,tails,critical\n10,0.05,1,1.812")


def test_a_hexadecimal_cell_is_judged_as_a_double(compare):
    nearest, below = "0x1.78b56362cef38p-2", "0x1.78b56362cef37p-2"  # The doubles around 1/e.
    text = f"df,x,sf\n2,2,{nearest}\n2,2,{below}"
    for options, verdicts in [
        ({}, ["right", "wrong"]),
        ({"rounding": "down"}, ["wrong", "right"]),
        ({"digits": 14}, ["right", "right"]),
    ]:
        assert [x.verdict for x in compare("chi2", text, **options).findings] == verdicts


@pytest.mark.parametrize("family", ["chi2", "form"])
def test_the_flat_vectors_are_a_right_table(cli, tmp_path, family):
    assert cli("vectors", "--csv", "--op", f"{family}_sf", "--count", 6, "-o", tmp_path).status == 0
    result = tables.compare(tmp_path / f"{family}_sf.csv", family=family, quantity="sf")
    assert (result.ok, len(result.findings) > 3) == (True, True)
