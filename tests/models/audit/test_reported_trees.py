"""Wrong trees that releases of scikit-learn grew, with their faults as found by brute force."""

import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

import partition_ref as pr
from tests.models.audit.trees import classifier, regressor

np = pytest.importorskip("numpy")
CASES = sorted((Path(__file__).parents[2] / "fixtures/reported-trees").glob("*.json"))
KINDS = {"impurity": "wrong-impurity", "count": "wrong-count"} | dict.fromkeys(
    ["value", "leaf-value"], "wrong-value"
)
FIELDS = {"left_child": "children_left", "right_child": "children_right"}


def loaded(path):
    """The case, its sample, and an estimator that holds the faulty tree."""
    case = json.loads(path.read_text("utf-8"))
    sample = np.array(case["X"], float), case["y"], case["sample_weight"]
    settings, arrays = case["params"], case["faulty_tree"]
    make = classifier if case["estimator"].endswith("Classifier") else regressor
    model = make(**{key: x for key, x in settings.items() if key != "criterion"}).fit(*sample)
    model.criterion = settings.get("criterion", model.criterion).replace("mae", "absolute_error")
    kind, arguments, state = model.tree_.__reduce__()
    nodes = np.zeros(len(arrays["feature"]), state["nodes"].dtype)
    for field in {*nodes.dtype.names} - {"left_cat_bitset", "split_kind"}:  # 0 is a threshold.
        nodes[field] = np.array(arrays[FIELDS.get(field, field)] or 0, float)
    model.tree_ = kind(*arguments)
    model.tree_.__setstate__(
        state | {"node_count": len(nodes), "nodes": nodes, "values": np.array(arrays["value"])}
    )
    return case, sample, model


def agrees(found, right):
    if isinstance(right, dict):
        return str(found.decimal(25)) == right["digits"]
    return found == Fraction(right)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_each_reported_fault_is_found_and_no_other(path, tmp_path):
    case, sample, model = loaded(path)
    result = pr.audit(model, *sample)
    found = {(x.node, x.kind) for x in (*result.faults, *result.conventions)}
    due = {(node, KINDS.get(kind, kind)) for node, kind in case["fault"]["all"]}
    # These follow from a wrong count or value, and the cases do not list them.
    assert {x for x in found if x[1] not in ("wrong-weight", "wrong-vote", "nan-threshold")} == due
    assert result.ok == ("monotonic_cst" in case["params"])
    for right in case["right"]:
        verdict = result.nodes[right["node"]]
        assert verdict.rows == len(right["rows"])
        if verdict.kind in ("not-best", "should-split"):
            assert agrees(verdict.best_score, right["best_gain"])
            assert [(x.axis, x.last_left, x.first_right, x.missing) for x in verdict.best_cuts] == [
                (x["feature"], x["last_left"], x["first_right"], x["missing"])
                for x in right["best_cuts"]
            ]
        if verdict.kind == "not-best":
            assert agrees(verdict.score, right["gain_of_cut_taken"])
        for number in result.stored:
            if (number.node, number.kind) == (right["node"], "wrong-impurity"):
                assert agrees(number.right[0], right["impurity"])
    pr.export_tree(model, tmp_path / "tree.json")
    assert str(pr.audit(tmp_path / "tree.json", *sample)) == str(result)


def test_there_are_eleven():
    assert len(CASES) == 11


def test_a_threshold_that_is_not_finite_is_a_finding():
    _, sample, model = loaded(next(path for path in CASES if "nan-threshold" in path.name))
    described = pr.audit(model, *sample).describe(2)
    assert "node 2 (4 rows), nan-threshold: its threshold is NaN" in described
    for threshold in math.nan, math.inf, -math.inf:
        model.tree_.threshold[2] = threshold
        assert pr.audit(model, *sample).nodes[2].kind == (
            "not-best" if threshold > 0 else "empty-child"
        )
        assert pr.import_tree(model).apply(sample[0]) == model.apply(sample[0]).tolist()
