"""Exported graphs, run in onnxruntime beside the real models."""

import math

import pytest

import partition_ref as pr
from partition_ref.models import exporting
from partition_ref.testing import probes
from tests.helpers import refused
from tests.models.zoo import X, converted, converters, fitted, np, onnx, predicted

pytestmark = pytest.mark.filterwarnings("ignore")

NAMES = """
    tree-words forest-two forest-vector boosting-exponential histogram-sets xgb-count xgb-hinge
    xgb-dart xgb-sets-three lgb-each lgb-sqrt lgb-forest lgb-zero-missing lgb-sets lgb-one-leaf
"""


def stump(left=1.0, right=2.0, fork=None, **more):
    fork = {"axis": 0, "missing": "left", "left": 1, "right": 2} | (
        fork or {"relation": "<", "threshold": 0.1}
    )
    leaves = [{"value": np.atleast_1d(x).tolist()} for x in (left, right)]
    head = {"format": "partition-ref-model", "version": 1, "features": 1, "numbers": "float64"}
    return head | {"base": [0] * np.size(left), "trees": [{"nodes": [fork, *leaves]}]} | more


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


@pytest.mark.parametrize(
    ("name", "numbers"), [(x, ("float64", "float32")[i % 2]) for i, x in enumerate(NAMES.split())]
)
def test_a_graph_gives_the_real_models_answers_on_every_probe(name, numbers, path):
    model = fitted(name)
    assert pr.export_model(model, path, numbers=numbers).same
    graph, rows = onnx.load(path), probes(model, missing=True, numbers=numbers)
    assert sum(x.op_type.startswith("Tree") for x in graph.graph.node) == 1
    labels, scores = converters.run(graph, rows)
    real = predicted(model, rows)
    assert scores[:, -real.shape[1] :] == pytest.approx(real, rel=1e-5, abs=1e-6)
    if hasattr(model, "classes_"):
        is_clear = np.diff(np.sort(real)[:, -2:]).ravel() > 1e-5
        assert (np.array(labels) == model.predict(np.array(rows)))[is_clear].all()
    assert pr.compare(model, path, numbers=numbers, ties=False).same


def test_a_float32_threshold_is_rounded_down_and_not_to_nearest(path):
    above = float(np.float32(0.1))
    below = float(np.nextafter(np.float32(0.1), np.float32(0)))
    assert below < 0.1 < above
    pr.export_model(stump(), path, numbers="float32")
    scores = converters.run(onnx.load(path), [[below], [above], [math.nan]])[1]
    assert scores.tolist() == [[1], [2], [1]]
    assert pr.compare(stump(), path).only_on == "float64"


@pytest.mark.parametrize("missing", ["left", "right"])
@pytest.mark.parametrize("ends", [[], ["-inf", "inf"], ["-inf", "-inf", 1, 2], [1, 1, 2, "inf"]])
def test_a_split_by_intervals(ends, missing, path):
    pr.export_model(stump(fork={"relation": "within", "ends": ends, "missing": missing}), path)
    values, ends = [-math.inf, 0, 1, 1.5, 2, 3, math.inf], list(map(float, ends))
    spans = list(zip(ends[::2], ends[1::2], strict=True))
    expected = [2 - any(low <= x <= high for low, high in spans) for x in values]
    scores = converters.run(onnx.load(path), [[x] for x in [*values, math.nan]])[1]
    assert scores.ravel().tolist() == [*expected, 1 + (missing == "right")]


def test_sorted_outputs_and_scores_that_change_class_at_zero(path):
    pr.export_model(stump([3, 1], [4, 5], link="sorted"), path)
    assert converters.run(onnx.load(path), [[0], [1]])[1].tolist() == [[1, 3], [4, 5]]
    pr.export_model(stump(-1, 0.25, classes=[False, True]), path)
    labels, scores = converters.run(onnx.load(path), [[0], [1]])
    assert (labels, scores.tolist()) == ([0, 1], [[1, -1], [-0.25, 0.25]])


def test_tied_votes_go_to_the_first_class_as_in_scikit_learn(path):
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(20, random_state=0).fit(X, np.arange(len(X)) % 2)
    rows = np.random.default_rng(1).normal(size=(500, 4)).astype("float32")
    assert (forest.predict_proba(rows)[:, 0] == 0.5).sum() > 10
    pr.export_model(forest, path, numbers="float32")
    assert converters.run(onnx.load(path), rows)[0] == forest.predict(rows).tolist()


def test_what_is_not_proved_is_not_written(path, monkeypatch):
    times = stump(1.7e9, 1.7e9 + 60)
    with refused("nothing was written", "not-proved"):
        pr.export_model(times, path)
    with refused("neither all text nor all whole numbers", "not-proved"):
        pr.export_model(stump(classes=[0.5, 1.5]), path)
    with refused("the cutoff 3", "not-proved"):
        pr.export_model(stump(classes=[0, 1], cutoff=3), path)
    write = exporting.onnx_graph
    with monkeypatch.context() as patch:
        patch.setattr(exporting, "onnx_graph", lambda model, _: write(model, "float32"))
        with refused("a double that is no float32", "not-proved"):
            pr.export_model(stump(), path)
    assert not path.exists()
    assert pr.export_model(times, path, tolerance=2000).same


def test_a_fail_says_when_an_export_would_cure_it(path):
    result = pr.compare(converted("lgb"), fitted("lgb"))
    assert (result.same, result.to_export) == (False, "b")
    assert 'use export_model(b, "model.onnx")' in str(result)
    assert pr.compare(fitted("lgb"), fitted("xgb")).to_export is None
    assert pr.compare(fitted("xgb"), converted("xgb")).to_export is None
    pr.export_model(stump(), path)
    assert pr.compare(stump(1.7e9, 1.7e9 + 60), path).to_export is None


def test_the_command(cli, path, tmp_path):
    fitted("lgb-sets").booster_.save_model(source := tmp_path / "model.txt")
    status, out, _ = cli("export", source, path, "--numbers", "float32")
    assert (status, out.startswith("PASS"), "onnxruntime" in out) == (0, True, True)
    assert cli("compare", source, path, "--numbers", "float32").status == 0
    assert cli("export", source, source).status == 2
    assert cli("export", source, tmp_path / "model.json")[:2] == (0, "")
    assert pr.import_model(tmp_path / "model.json") == pr.import_model(source)
