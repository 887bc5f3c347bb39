"""The JSON form of other libraries' trees."""

import json
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.models.audit.entry import audit
from partition_ref.models.fork import Fork
from partition_ref.models.imported import (
    ImportedTree,
    Leaf,
    NodeStatistics,
    Splitter,
    Stopping,
    TargetColumn,
)
from partition_ref.models.precision import Precision
from partition_ref.models.readers.sources import export_tree, import_tree
from tests.helpers import refused
from tests.models.audit.trees import bundled, classifier, form, regressor

STORED = ImportedTree(
    entries=(Fork(1, "<=", (0.1,), 1, 2, "right", "float32"), Leaf("no"), Leaf("yes")),
    dimension=2,
    names=("age", "dose"),
    criterion="gini",
    precision=Precision("float32", 1e-7, 0.25),
    stopping=Stopping(max_depth=1, min_samples_leaf=2, min_impurity_decrease=0.01),
    outputs=(TargetColumn(("no", "yes"), (("yes", 2.0),)),),
    rows=4,
    weight=6.0,
)


def test_a_file_of_format_version_1_still_opens(data):
    path = data / "stored/imported-tree-1.json"
    assert import_tree(path) == import_tree(json.loads(path.read_text("utf-8"))) == STORED
    assert audit(path, [[1, 0], [2, 0], [1, 1], [2, 1]], ["no", "no", "yes", "yes"]).ok


def test_what_is_exported_reads_back_equal(tmp_path):
    X, y = bundled("iris")
    keys = {"f_class": 0, "losses": [1, "1/3"], "criterion": "stoller"}
    sources = [
        STORED,
        classifier(class_weight="balanced", min_samples_leaf=0.1, max_features=2).fit(X, y / 1),
        regressor(max_leaf_nodes=4, min_weight_fraction_leaf=0.07).fit(X, y, X[:, 0]),
        form((0, "1/3", 0, 0.1, "<"), prior_f="sample", stopping={"max_depth": 0}, **keys),
        classifier(splitter="random", class_weight=[{0: 1, 1: 2, 2: 3}, {0: 2, 1: 1}]).fit(
            X, [[c, c % 2] for c in y]
        ),
        regressor(ccp_alpha=0.01, monotonic_cst=[1, 0, 0, -1]).fit(X, y),
        classifier().fit([[0], [1], [float("nan")]], [0, 0, 1]),
        form(False, prior_f="1/3", class_weight=[[False, "1/7"]]),
    ]
    for source in sources:
        export_tree(source, tmp_path / "tree.json")
        assert import_tree(tmp_path / "tree.json") == import_tree(source)
    assert import_tree(sources[3]).nodes[0].threshold == Fraction(1, 3)
    assert import_tree(sources[-1]).prior_f == Fraction(1, 3)


def test_null_is_the_same_as_no_key():
    tree = form((0, 1, "a", "b"), stopping={"max_depth": None}, class_weight=None, rows=None)
    tree["nodes"][1].update(left=None, right=None)
    assert import_tree(tree) == import_tree(form((0, 1, "a", "b")))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"version": 2}, "format version is 2"),
        ({"format": "partition-ref-box"}, "'format' is 'partition-ref-box'"),
        ({"max_bins": 2}, "the key 'max_bins' is not one of"),
        ({"max_features": 2}, "at most 1"),
        ({"splitter": "worst"}, "'splitter' is 'worst'"),
        ({"monotonic_cst": [1, 0]}, "has 2 values, but needs 1"),
        ({"monotonic_cst": [2]}, "at most 1"),
        ({"outputs": 2}, "no 'says'"),
        ({"outputs": 2, "classes": ["a", "b"]}, "must be a list"),
        ({"outputs": 2, "class_weight": {"a": 1}}, "for each of 2 outputs"),
        ({"root": {"value": [1, 2]}}, "'value' has 2 numbers, but needs 1"),
        ({"root": {"rows": -1}}, "at least 0"),
        ({"stopping": {"max_dpeth": 2}}, "the key 'max_dpeth'"),
        ({"stopping": {"min_samples_leaf": 0}}, "at least 1"),
        ({"stopping": {"min_samples_leaf": 0.5}}, "whole number"),
        ({"stopping": {"min_weight_fraction_leaf": 1.5}}, "from 0 to 1"),
        ({"stopping": {"max_depth": "1e99999"}}, "at most 1,000,000,000,000,000,000"),
        ({"classes": [10**5000]}, "too large for a float64"),
        ({"feature_tolerance": -1}, "at least 0"),
        ({"numbers": None}, "'numbers' is missing"),
        ({"numbers": "float32"}, "'thresholds' is missing"),
        ({"thresholds": "float32"}, "must be one of ['exact']"),
        ({"features": ["a", "a"]}, "distinct names"),
        ({"features": 0}, "at least 1"),
        ({"class_weight": "even"}, "a weight per label"),
        ({"class_weight": [[1, 2, 3]]}, "a weight per label"),
        ({"prior_f": 1}, "strictly between 0 and 1"),
        ({"nodes": []}, "needs at least a root"),
        ({"nodes": [{}, {}]}, "node 1 is not below the root"),
        ({"nodes": [3]}, "node 0: 3 should be an object"),
        ({"nodes": [{"says": [1]}]}, "neither text nor a number"),
        ({"root": {"left": 0}}, "node 0 is reached twice"),
        ({"root": {"left": 2}}, "node 2 is reached twice"),
        ({"root": {"right": 3}}, "at most 2"),
        ({"root": {"right": -1}}, "at least 0"),
        ({"root": {"axis": 1}}, "at most 0"),
        ({"root": {"relation": ">"}}, "'relation' is '>'"),
        ({"root": {"relation": None}}, "'relation' is missing"),
        ({"root": {"missing": "up"}}, "'missing' is 'up'"),
        ({"root": {"threshold": "1e999"}, "numbers": "float64"}, "too large for a float64"),
        ({"root": {"surrogates": [1]}}, "node 0: the key 'surrogates'"),
        ({"root": {"categories": [1]}}, "for a library that holds floats"),
    ],
)
def test_a_damaged_tree_is_refused(damage, words):
    tree = form((0, 1, "a", "b"), **damage)
    if "root" in tree:
        tree["nodes"][0].update(tree.pop("root"))
    with refused(words):
        import_tree(tree)


def test_our_own_tree_is_not_imported(tmp_path):
    pr.save(pr.fit([[0], [1]], "ab"), tmp_path / "own.json")
    with refused("needs no import"):
        import_tree(tmp_path / "own.json")


def test_a_stored_file_with_every_optional_key_still_opens(data):
    path, X = data / "stored/imported-tree-1-stored-numbers.json", [[0, 1], [1, 1], [None, 1]]
    tree = import_tree(path)
    assert (tree.splitter, tree.stopping.ccp_alpha) == (Splitter(1, False, (1, 0)), 0.01)
    assert tree.stored[1] == NodeStatistics((1.0,), 0.0, 2, 2.0)
    assert (audit(path, X, [1, 1, 4]).ok, audit(path, X, [1, 1, 5]).ok) == (True, False)


def test_a_stored_tree_of_a_model_still_opens(data, tmp_path):
    path = data / "stored/imported-tree-1-of-a-model.json"
    tree = import_tree(path)
    assert tree.apply([[0], [0.5], [1], [2.5], [None]]) == [2, 1, 2, 1, 2]
    assert (tree.ids, tree.first_output, tree.factor) == ((3, 7, 9), 2, 0.25)
    export_tree(tree, tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text("utf-8") == path.read_text("utf-8")


def test_a_stored_model_that_says_how_it_takes_rows_still_opens(data, tmp_path):
    path = data / "stored/model-1-rows.json"
    model = pr.import_model(path)
    assert (model.category_labels, model.absent, model.integers) == (
        {1: (30, 10)},
        "missing",
        "float32",
    )
    assert model.link.of(*model.raw([[0, 1]])) == [3, 4]
    pr.export_model(model, tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text("utf-8") == path.read_text("utf-8")
