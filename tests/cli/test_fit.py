import json
import shlex
from fractions import Fraction
from importlib.resources import files

import pytest

import partition_ref as pr

IRIS = files("partition_ref.teaching") / "iris.csv"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.csv").write_text("a,b,kind\n0.3,5,=u\n0.7,5,v\n")


def test_fit_then_predict_by_name(cli, tmp_path):
    status, out, _ = cli("fit", "s.csv", "--label", "kind", "-o", "t.json")
    assert (status, out.splitlines()[1]) == (0, "F is =u, G is v")
    (tmp_path / "new.csv").write_text("note;b;a\nx;1;0,3\ny;NA;1\nz;1;0,31\n")
    status, out, err = cli("predict", "t.json", "new.csv", "--drop-incomplete")
    assert (status, out) == (0, "leaf,prediction\n1,'=u\n,\n2,v\n")
    assert "left out 1 of 3 rows" in err
    assert cli("predict", "t.json", "s.csv", "-o", "p.csv") == (0, "", "")
    assert (tmp_path / "p.csv").read_text() == "leaf,prediction\n1,'=u\n2,v\n"
    assert "gratuitous splits merged" in cli("show", "t.json", "--merged").out


def test_every_option_reaches_the_rule(cli):
    common = ["fit", "s.csv", "--label", "kind", "--json"]
    options = "--rule 4 --q2 --k 2 --p 0.95 --v 1/7 --prior-f 1/3 --losses 2,3 --f-class v"
    tree = json.loads(cli(*common, *options.split(), "--linear", "1,-1").out)
    assert tree["rule"] == {
        "name": "4",
        "k": 2,
        "p": "19/20",
        "exponent": "5/8",
        "v": "1/7",
        "q2": True,
    }
    assert (tree["prior_f"], tree["losses"], tree["classes"]["f"]) == ("1/3", ["2", "3"], "v")
    assert (tree["fictitious"], tree["norms"]) == ([["1", "-1"]], ["5/9", "1", "1"])
    options = "--m 3 --criterion ks --exponent 1/2 --losses 2 3 --drop b --numbers float64"
    tree = json.loads(cli(*common, *options.split()).out)
    assert [tree["rule"][key] for key in ("m", "criterion", "exponent")] == [3, "ks", "1/2"]
    assert Fraction(tree["nodes"][0]["planes"][0]["threshold"]) == Fraction(0.3)
    assert len(tree["norms"]) == 1


def test_a_tree_fitted_on_doubles_reads_a_file(cli, tmp_path):
    pr.save(pr.fit([[0.3, 5.0], [0.7, 5.0]], [1, 2]), "t.json")
    assert cli("predict", "t.json", "s.csv", "--drop", "kind").out == "leaf,prediction\n1,1\n2,2\n"
    assert "leave out the others with --drop" in cli("predict", "t.json", "s.csv").err
    (tmp_path / "bare.csv").write_text("0.3,5\n0.7,5\n")
    assert "--no-header" in cli("predict", "t.json", "bare.csv").err
    (tmp_path / "named.csv").write_text("x1,x0\n5,0.3\n")
    assert cli("predict", "t.json", "named.csv").out.endswith("\n1,1\n")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (
            ["fit", IRIS, "--label", "species"],
            "row 101 (line 102), column 'species': 'virginica' is a third",
        ),
        (["fit", IRIS, "--label", "species", "--rest"], "--rest needs --f-class"),
        (["fit", "s.csv", "--label", "kind", "--rest", "--f-class", "V"], "only in case"),
        (["fit", "s.csv", "--label", "kind", "--v", "0.1"], "rule 1 has no parameter 'v'"),
        (["fit", "s.csv", "--label", "kind", "--drop", "c"], "no column 'c'"),
        (["fit", "s.csv", "--label", "kind", "-o", "./s.csv"], "would replace the input"),
        (["fit", "s.csv", "--label", "kind", "-o", "no/t.json"], "no/t.json: No such file"),
        (["fit", "absent.csv", "--label", "kind"], "absent.csv: No such file"),
        (["predict", "s.csv", "s.csv"], "s.csv is not JSON"),
        (["predict", "t.json", IRIS], "no column 'a'"),
        (["predict", "t.json", "s.csv", "--drop", "a"], "the tree needs the column 'a'"),
        (["predict", "t.json", "close.csv"], "close.csv, row 1 (line 3): cannot tell the leaf"),
        (["show", "box.json"], "holds a BasicBox, not a tree"),
    ],
)
def test_bad_input_is_status_2_with_a_message(cli, tmp_path, command, words):
    cli("fit", "s.csv", "--label", "kind", "-o", "t.json")
    pr.save(pr.BasicBox.unit_cube(1), "box.json")
    (tmp_path / "close.csv").write_text("a,b\n\n0.30000000000000001,5\n")
    status, out, err = cli(*command)
    assert (status, out) == (2, "")
    assert words in err


def test_one_class_against_the_rest(cli):
    out = cli("fit", IRIS, "--label", "species", "--f-class", "setosa", "--rest").out
    assert "F is setosa, G is not setosa\n#0 all: 50 F, 100 G" in out


def test_a_tree_3000_levels_deep(cli, tmp_path):
    rows = "".join(f"{i},{'ab'[i % 2]}\n" for i in range(3001))
    (tmp_path / "deep.csv").write_text("x,y\n" + rows)
    status, out, _ = cli(
        "fit", "deep.csv", "--label", "y", "--rule", "1.03", "--k", 2, "-o", "t.json"
    )
    tree = pr.load("t.json")
    assert (status, tree.depth, len(tree.leaves), out) == (0, 3000, 3001, f"{tree}\n")
    assert (tree.predict([[0], [2999], [3000]]), len(tree.merged().leaves)) == (list("aba"), 3001)


def test_a_label_that_utf8_cannot_hold_is_spelled_out_in_a_file(cli, tmp_path):
    pr.save(pr.fit([[0], [1]], ["a", "b\udce9"]), "t.json")
    (tmp_path / "new.csv").write_text("x0\n1\n")
    assert cli("predict", "t.json", "new.csv", "-o", "p.csv") == (0, "", "")
    assert (tmp_path / "p.csv").read_text() == "leaf,prediction\n2,b\\udce9\n"


@pytest.mark.parametrize(
    ("text", "leaves"),
    [
        ("a,b\n0,5\n,\n1,5\n,\n", "1 - 2 -"),
        ("a,b\n\n0,5\n\n1,5\n\n", "1 2"),
        ('a\n0\n""\n1\n""\n', "1 - 2 -"),  # pandas
        ("a\n\n0\n1\n\n", "- 1 2 -"),  # polars
        ("Title,\n,\na,b\n0,5\n", "1"),
    ],
)
def test_predictions_line_up_with_empty_rows(cli, tmp_path, text, leaves):
    cli("fit", "s.csv", "--label", "kind", "--drop", "b", "-o", "t.json")
    (tmp_path / "new.csv").write_text(text)
    status, out, _ = cli("predict", "t.json", "new.csv")
    assert (status, [x.split(",")[0] or "-" for x in out.split()[1:]]) == (0, leaves.split())


def test_fit_and_predict_without_a_header(cli, tmp_path):
    (tmp_path / "bare.csv").write_text("+,1,2\n-,3,2\n")
    cli("fit", "bare.csv", "--no-header", "--label", 1, "-o", "t.json")
    (tmp_path / "new.csv").write_text("2,3\n1,2\n")
    assert "--no-header" in cli("predict", "t.json", "new.csv").err
    assert cli("predict", "t.json", "bare.csv", "--no-header").out == "leaf,prediction\n1,+\n2,-\n"
    assert cli("predict", "t.json", "new.csv", "--no-header").out == "leaf,prediction\n2,-\n1,+\n"


@pytest.mark.parametrize("f_class", ["1", "1.0", "1.00"])
def test_a_number_is_one_class_however_it_is_written(cli, tmp_path, f_class):
    (tmp_path / "n.csv").write_text("a,kind\n1,1\n2,1.0\n3,x\n4,X\n")
    out = cli("fit", "n.csv", "--label", "kind", "--f-class", f_class, "--rest", "-o", "t.json").out
    assert "#0 all: 2 F, 2 G" in out
    assert cli("audit", "t.json", "n.csv", "--label", "kind").status == 0


def test_one_message_has_every_unusable_column_and_the_whole_remedy(cli, tmp_path):
    rows = ["y,sex,age,alone,it's $HOME,-depth,fare", "0,m,,True,S,,7", "1,f,38,False,,,71"]
    (tmp_path / "ship.csv").write_text("\n".join([*rows, "0,f,26,True,C,3,8"]))
    *faults, advice, remedy = cli("fit", "ship.csv", "--label", "y").err.splitlines()
    assert advice.endswith("0s and 1s each. If they have an order, list them in it with --ordered")
    assert [x.split("column ")[1].split(":")[0] for x in faults] == list(
        map(repr, ["sex", "age", "it's $HOME", "-depth"])
    )
    out = cli("fit", "ship.csv", "--label", "y", "--json", *shlex.split(remedy.split(": ")[1])).out
    assert [column["name"] for column in json.loads(out)["columns"]] == ["age", "alone", "fare"]


def test_the_output_is_checked_before_the_input_is_read(cli):
    assert "no/t.json: No such" in cli("fit", "absent.csv", "--label", "y", "-o", "no/t.json").err
    assert ".: Is a directory" in cli("predict", "absent.json", "s.csv", "-o", ".").err


def test_ordered_categories(cli, tmp_path):
    (tmp_path / "o.csv").write_text('size,y\nNA,a\n"1,5",a\nbig,b\nbig,b\n')
    fit = ["fit", "o.csv", "--label", "y", "--k", "3", "--ordered"]
    assert (
        "#1 size <= 1,5: 2 F, 0 G -> a" in cli(*fit, 'size=NA, "1,5",mid,big', "-o", "t.json").out
    )
    assert cli("audit", "t.json", "o.csv", "--label", "y").status == 0
    (tmp_path / "new.csv").write_text("n,size\n1,mid\n2,NA\n3,\n")
    assert (
        "row 3 (line 4), column 'size': the value is missing"
        in cli("predict", "t.json", "new.csv").err
    )
    assert cli("predict", "t.json", "new.csv", "--drop-incomplete").out.endswith("\n2,b\n1,a\n,\n")
    (tmp_path / "bare.csv").write_text("big\nNA\n")
    assert cli("predict", "t.json", "bare.csv", "--no-header").out.endswith("\n2,b\n1,a\n")
    for order, words in [
        ("size=NA,big", "row 2 (line 3), column 'size': the value is '1,5', which is not among"),
        ("size=a,a", "have a name twice"),
        ("size", "as COLUMN=low,middle,high"),
        ("y=a,b", "--ordered lists the column 'y': name one of the features instead, ['size']"),
    ]:
        assert words in cli(*fit, order).err


@pytest.mark.parametrize(
    ("labels", "may_be_classes", "may_be_response"),
    [
        ("abc", True, False),
        ("123", True, True),
        (["1,5", 2, 3], False, True),
        (range(21), False, True),
    ],
)
def test_the_remedy_suits_the_labels(cli, tmp_path, labels, may_be_classes, may_be_response):
    (tmp_path / "r.csv").write_text("x;y\n" + "".join(f"1;{label}\n" for label in labels))
    with pytest.raises(pr.InputError) as caught:
        pr.fit([[1]] * len(labels), [str(label).replace(",", ".") for label in labels])
    for message in str(caught.value), cli("fit", "r.csv", "--label", "y").err:
        assert ("against the rest" in message) == may_be_classes
        assert ("regression tree" in message) == may_be_response
