import json

import pytest

import partition_ref as pr
from partition_ref.models.readers.sources import export_tree
from tests.models.audit.trees import classifier, form, split_case

TABLE = "x,y\n1,a\n2,a\n3,b\n4,b\n"


@pytest.fixture
def run(cli, tmp_path):
    def audit(tree, table, *words):
        if isinstance(tree, pr.Tree):
            pr.save(tree, tmp_path / "tree.json")
        else:
            (tmp_path / "tree.json").write_text(json.dumps(tree), "utf-8")
        (tmp_path / "data.csv").write_text(table, "utf-8")
        return cli("audit", tmp_path / "tree.json", tmp_path / "data.csv", "--label", "y", *words)

    return audit


def test_a_right_tree_and_a_wrong_one(run):
    summary = "No fault in 3 nodes, by gini: 1 best, 2 leaf.\n"
    assert run(form((0, 2, "a", "b")), TABLE) == (0, summary, "")
    every = run(form((0, 2, "a", "b")), TABLE, "--all").out
    assert every.startswith("node 0 (4 rows), best: x at 2 | 3 scores 1/2")
    assert every.endswith(f"node 2 (2 rows), leaf: no split is owed.\n{summary}")
    wrong = run(form((0, 1, "a", "b")), TABLE)
    assert (wrong.status, wrong.out.splitlines()[-1][:8]) == (1, "2 faults")


def test_json_and_the_view(run):
    tree = form((0, 1, "a", "b"), stopping={"max_depth": 1})
    done = run(tree, TABLE, "--json", "--view", "--p", "3/4", "--k", "2")
    document = json.loads(done.out)
    assert (done.status, document["format"], document["ok"]) == (1, "partition-ref-audit", False)
    assert document["nodes"][:2] == [
        {
            **{"node": 0, "kind": "not-best", "rows": 4, "cause": "search"},
            **{"score": "1/6", "best_score": "1/2", "shortfall": "1/3"},
            "cut": {"axis": 0, "last_left": "1", "first_right": "2"},
            "others": [{"axis": 0, "last_left": "2", "first_right": "3"}],
        },
        {"node": 1, "kind": "leaf", "rows": 1, "says": "a", "winners": ["a"]},
    ]
    assert (document["norms"], document["p"], document["k"]) == (["5/8"], "3/4", 2)
    root, left, _ = document["boxes"]
    assert (root["cases"], left["mass"], left["quantile_cuts"]) == (["3.03"], "1/4", [1])
    assert "x: norm (3.06) 5/8" in run(tree, TABLE, "--view").out


def test_weights_and_responses_as_a_spreadsheet_saves_them(run):
    table = "id;y;w;x\nA;0,5;1,5;1\nB;1,5;0,5;2\nC;9;NA;3\n"
    tree = form((0, 1, None, None), criterion=None)
    words = ["--criterion", "squared_error", "--weight", "w", "--drop", "id", "--drop-incomplete"]
    done = run(tree, table, *words, "--all")
    assert (done.status, "left out 1 of 3 rows" in done.err) == (0, True)
    assert "scores 3/16" in done.out


def test_numbers_says_what_the_data_are(run):
    tree, table = form("a", numbers="float64"), "x,y\n0.1,a\n0.10000000000000000001,b\n"
    exact = run(tree, table)
    assert (exact.status, "tell apart 0.1 and 0.10000000000000000001" in exact.out) == (1, True)
    assert run(tree, table, "--numbers", "float64").status == 0


def test_a_tree_exported_from_scikit_learn(cli, data, tmp_path):
    for name, status in [("timestamps", 1), ("feature-tie", 0)]:
        path = data / f"splits/{name}.csv"
        export_tree(classifier().fit(*split_case(path)), tmp_path / "tree.json")
        assert cli("audit", tmp_path / "tree.json", path, "--label", "y").status == status


def test_our_own_tree_is_verified(run):
    tree = pr.fit([[1], [2], [3], [4]], [0, 0, 1, 1], pr.Rule1(k=3))
    right, wrong = "x,y\n1,0\n2,0\n3,1\n4,1\n", "x,y\n1,0\n2,1\n3,0\n4,1\n"
    assert run(tree, right) == (0, "The literal definitions confirm all 3 nodes.\n", "")
    done = run(tree, wrong, "--json")
    assert done.status == 1
    assert "counts" in {fault["check"] for fault in json.loads(done.out)["faults"]}
    done = run(tree, right, "--criterion", "gini")
    assert (done.status, "--criterion is for other libraries" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("tree", "table", "words", "message"),
    [
        (form("a"), TABLE, ["--criterion", "twoing"], "cannot judge the criterion 'twoing'"),
        (form("a"), TABLE, ["--weight", "w"], "no column 'w'"),
        (form("a"), TABLE, ["--weight", "y"], "both --label and --weight"),
        (form("a"), TABLE, ["--p", "1/2"], "belong to --view"),
        (form("a"), TABLE + "5,NA\n", [], "line 6), column 'y': the value is missing"),
        (form((0, 2, "a", "b")), TABLE + "NA,b\n", [], "node 0 does not say which side"),
        (form("a", features=["z"]), TABLE, [], "no column 'z'"),
        (form("a", criterion="squared_error"), TABLE, [], "column 'y': 'a' is not a finite number"),
        ([], TABLE, [], "cannot load"),
    ],
)
def test_bad_input(run, tree, table, words, message):
    done = run(tree, table, *words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_columns_are_matched_in_any_case_as_predict_matches_them(run):
    assert run(form((0, 2, "a", "b"), features=["X"]), TABLE).status == 0


def test_a_trees_own_words_cannot_drive_the_terminal(run):
    done = run(form("a", cannot_judge=["\x1b[2J"]), TABLE)
    assert (done.status, done.err) == (2, "partition-ref: the audit cannot judge \\x1b[2J\n")


def test_a_label_in_two_spellings_is_one_class(run):
    assert run(form((0, 2, 0, 1)), "x,y\n1,0\n2,0.0\n3,1.0\n4,1\n").status == 0
    done = run(form((0, 2, "a", "b")), TABLE.replace("2,a", "2,A"))
    assert (done.status, "'a' and 'A' differ only in case" in done.err) == (2, True)


def test_missing_values_and_several_outputs(run):
    tree = form((0, 1, None, None), criterion="squared_error", outputs=2)
    tree["nodes"][0]["missing"] = "left"
    table = "x,y,z\n1,0,5\nNA,0,5\n2,1,3\n"
    assert run(tree, table, "--label", "z").status == 0
    assert run(tree | {"criterion": "entropy"}, table, "--label", "z").status == 0
    assert run(tree, table.replace("NA,0,5", ",1,3"), "--label", "z").status == 1
    assert (
        run(tree, table.replace("NA,0,5", ",1,3"), "--label", "z", "--drop-incomplete").status == 0
    )


def test_strict_fails_on_rounding_and_json_tells_it(run):
    tree = form(None, criterion="poisson", numbers="float64")
    tree["nodes"][0]["value"] = (0.1 + 0.2 + 0.3) / 3
    table = "x,y\n1,0.1\n1,0.2\n1,0.3\n"
    assert (run(tree, table).status, run(tree, table, "--strict").status) == (0, 1)
    (stored,) = json.loads(run(tree, table, "--json").out)["stored"]
    assert (stored["stored"], stored["right"], stored["cause"]) == (
        "0.20000000000000004",
        ["1/5"] * 2,
        "rounding",
    )
    (root,) = json.loads(run(tree, "x,y\n0,0\n1,2\n2,4\n", "--json").out)["nodes"]
    assert root["best_score"]["low"] == "0.462098120373296872944821414305"  # 2/3 log 2
