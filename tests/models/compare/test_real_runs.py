"""A verdict is about the programs that the user runs: what is run, ties, and the tolerance."""

import json
import pickle
import sys
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.testing import assert_same_predictions
from tests.helpers import refused
from tests.models.compare.test_compare import STUMP, cut, form
from tests.models.zoo import (
    LGB,
    MODELS,
    SAMPLED,
    XGB,
    X,
    Y,
    converted,
    converters,
    ensemble,
    fitted,
    is_at_least,
    lightgbm,
    need_a_current_runtime,
    np,
    onnx,
    onnxruntime,
    pipeline,
    predicted,
    run,
    skl2onnx,
    sklearn,
    tree,
    xgboost,
)

pytestmark = pytest.mark.filterwarnings("ignore")

PLAIN = {"numbers": "float32", "missing": False}
TWO = {"classes": ["no", "yes"]}


def with_runtime(monkeypatch, change):
    """An onnxruntime whose outputs for each input are changed, as a faulty release's would be."""
    real = onnxruntime.InferenceSession.run

    def changed(session, names, feed):
        return change(real(session, names, feed), *feed.values())

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", changed)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_is_run_and_passes_against_its_copy(name):
    result = pr.compare(fitted(name), pickle.loads(pickle.dumps(pr.import_model(fitted(name)))))
    library = {"x": xgboost, "l": lightgbm}.get(name[0], sklearn)
    assert result.same is True
    assert all(x.endswith(f" {library.__version__}") for x in result.runs.libraries)
    assert result.runs.rows > 0


def test_the_report_says_what_was_run_and_what_was_not(monkeypatch):
    model, graph = fitted("xgb"), converted("xgb")
    ran = f"a in XGBoost {xgboost.__version__}"
    assert f"{ran}, and b in onnxruntime {onnxruntime.__version__}." in str(
        pr.compare(model, graph)
    )
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    result = pr.compare(model, graph)
    assert (result.same, result.runs.libraries[1]) == (True, None)
    assert f"{ran}. b was not run: onnxruntime is not installed." in str(result)


def test_a_runtime_that_gets_the_labels_wrong_gives_a_witness(monkeypatch):
    """Release 1.26 says the second class wherever it has any votes."""
    model, graph = fitted("forest-two"), converted("forest-two")
    with_runtime(monkeypatch, lambda out, _: [np.array([int(x[1] > 0) for x in out[1]]), out[1]])
    result = pr.compare(model, graph, **PLAIN, ties=False)
    witness = result.witnesses[0]
    assert (result.same, result.only_on, witness.kind) == (False, None, "library")
    assert (
        witness.classes == (*model.predict([witness.row]), *run(graph, [witness.row])[0]) == (0, 1)
    )
    assert "contradicts our reading of b" in witness.cause


@pytest.mark.parametrize(
    "is_misread",
    [
        lambda x: np.isnan(x).any(axis=1),
        lambda x: (x == 0).all(axis=1),
        lambda x: np.isinf(x).any(axis=1),
        lambda x: x[:, 0] == np.float32(pr.import_model(fitted("xgb")).trees[0].root.threshold),
    ],
)
def test_a_runtime_that_errs_only_on_special_values_is_caught(is_misread, monkeypatch):
    with_runtime(monkeypatch, lambda out, x: [out[0] + is_misread(x)[:, None]])
    result = pr.compare(fitted("xgb"), converted("xgb"))
    assert (result.same, {x.kind for x in result.witnesses}) == (False, {"library"})
    assert is_misread(np.array([x.row for x in result.witnesses], "float32")).all()


def test_the_rows_on_which_a_runtime_errs_are_counted(monkeypatch):
    with_runtime(monkeypatch, lambda out, x: [out[0] + (x[:, :1] == 77)])
    rows = np.nan_to_num(np.tile(X, (4, 1)))
    rows[[500, 900], 0] = 77
    result = pr.compare(fitted("xgb"), converted("xgb"), data=rows)
    assert (result.witnesses[0].kind, result.data.differing) == ("library", (500, 900))


def test_the_class_that_a_booster_predicts_is_held_to_its_scores(monkeypatch):
    booster = xgboost.train(
        {"objective": "multi:softmax", "num_class": 3},
        xgboost.DMatrix(X, np.digitize(Y, [-0.5, 0.5])),
        2,
    )
    assert pr.compare(booster, booster).same
    real = xgboost.Booster.inplace_predict

    def shifted(*arguments, predict_type, **options):
        given = real(*arguments, predict_type=predict_type, **options)
        return given if predict_type == "margin" else (given + 1) % 3

    monkeypatch.setattr(xgboost.Booster, "inplace_predict", shifted)
    with refused("contradicts our reading of a: it gives the class"):
        pr.compare(booster, booster)


def test_a_reading_that_is_contradicted_where_the_programs_agree_is_refused(tmp_path):
    model = deepcopy(fitted("tree"))
    model.predict = lambda rows: fitted("tree").predict(rows) + 1
    with refused("there is no verdict, since scikit-learn", "contradicted"):
        pr.compare(model, model)
    with refused("contradicts our reading of the model", "contradicted"):
        pr.export_model(model, tmp_path / "model.json")
    with refused("contradicts our reading of the model", "contradicted"):
        assert_same_predictions(model, fitted("tree").predict)
    assert not (tmp_path / "model.json").exists()
    assert pr.compare(model, fitted("tree")).witnesses[0].kind == "library"


def test_a_witness_of_a_wrong_reading_is_not_reported():
    model = pr.import_model(fitted("tree"))
    with refused("contradicts our reading of a", "contradicted"):
        pr.compare(replace(model, base=(Fraction(1),)), model)


def test_a_graph_must_pass_the_full_check():
    with refused("b fails onnx's full check", "does-not-run"):
        pr.compare(fitted("boosting"), skl2onnx.to_onnx(fitted("boosting"), X[:1]), **PLAIN)


def test_a_graph_that_takes_a_fixed_number_of_rows_is_run():
    graph = converted("boosting")
    graph.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 3
    assert pr.compare(fitted("boosting"), graph, data=X[:7]).same is True


def test_a_graph_that_the_runtime_will_not_load_is_refused(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("no such kernel")

    monkeypatch.setattr(onnxruntime, "InferenceSession", fail)
    with refused("b does not load in its own library: no such kernel", "does-not-run"):
        pr.compare(fitted("xgb"), converted("xgb"))


@pytest.mark.parametrize("order", [1, -1])
def test_a_model_that_can_only_be_run_may_fail_but_never_pass(order):
    from sklearn.preprocessing import FunctionTransformer

    model = fitted("forest")
    shifted, unchanged = (
        pipeline.make_pipeline(FunctionTransformer(f).fit(X), model) for f in (np.abs, np.copy)
    )
    result = pr.compare(*[model, shifted][::order])
    witness = result.witnesses[0]
    real = [tuple(x.predict([witness.row])) for x in (model, shifted)][::order]
    assert (result.same, result.bound, list(witness.predictions)) == (False, None, real)
    assert witness.gap == abs(Fraction(real[0][0]) - Fraction(real[1][0])) > 0
    assert "not read" in str(result)
    with refused("none showed a difference, but that is no proof", "unsupported-model"):
        pr.compare(*[model, unchanged][::order])
    with refused("FunctionTransformer", "unsupported-model"):
        pr.compare(shifted, unchanged)


def test_a_file_that_can_only_be_run_fails_by_the_command(cli, tmp_path):
    linear = lightgbm.LGBMRegressor(linear_tree=True, **LGB).fit(X, Y)
    linear.booster_.save_model(tmp_path / "linear.txt")
    (tmp_path / "graph.onnx").write_bytes(converted("lgb").SerializeToString())
    status, out, _ = cli("compare", tmp_path / "linear.txt", tmp_path / "graph.onnx")
    assert (status, "a was only run, since" in out, "linear leaves" in out) == (1, True, True)


def test_tied_votes_are_a_difference():
    need_a_current_runtime()
    forest = ensemble.RandomForestClassifier(20, max_samples=9, random_state=0)
    graph = converters.converted(forest.fit(X, np.arange(len(X)) % 2))
    tied = np.flatnonzero(sum(member.predict(X) for member in forest.estimators_) == 10)
    flipped = np.flatnonzero(forest.predict(X) != run(graph, X)[0])
    result = pr.compare(forest, graph, missing=False, data=X)
    assert (result.data.nearly_tied, result.data.changing_class) == (tuple(tied), tuple(flipped))
    for result in result, pr.compare(forest, graph, missing=False):  # noqa: B020
        witness = result.witnesses[0]
        assert str(result).startswith("FAIL: the models differ only on ties")
        assert (result.same, result.only_on, witness.kind) == (False, "ties", "tie")
        assert witness.classes == (*forest.predict([witness.row]), *run(graph, [witness.row])[0])
    assert pr.compare(forest, graph, missing=False, data=X, ties=False).same is True
    assert pr.compare(forest, graph).only_on == "nan or ties"
    assert pr.compare(forest, deepcopy(forest), data=X).same is True


def test_a_score_of_zero_meets_two_tie_rules():
    need_a_current_runtime()
    rows = np.repeat([[0.0], [1], [2]], 2, axis=0)
    model = ensemble.GradientBoostingClassifier(random_state=0).fit(rows, [0, 0, 0, 1, 1, 1])
    result = pr.compare(model, converters.converted(model))
    assert (result.same, result.only_on, result.witnesses[0].classes) == (False, "ties", (1, 0))


def test_a_tie_that_was_not_seen_to_go_both_ways_is_undecided(cli, tmp_path):
    trees = [cut(0, 1, 0, 1), cut(1, 1, -1, 1)]
    for name, order in ("a", 1), ("b", -1):
        (tmp_path / name).write_text(json.dumps(form(*trees[::order], **TWO)))
    result = pr.compare(tmp_path / "a", tmp_path / "b", missing=False)
    assert (result.same, result.only_on, result.witnesses) == (None, "ties", ())
    assert all(x > 1 >= y for x, y in result.tied_rows)
    assert str(result).startswith("UNDECIDED: the models can differ only on ties")
    assert [
        cli("compare", tmp_path / "a", tmp_path / "b", *x).status for x in ([], ["--no-ties"])
    ] == [3, 0]


def test_bisection_finds_a_tie_that_few_rows_have():
    """Of 200 stumps on one column, exactly half vote for each class only between 99 and 100."""
    stumps = [cut(0, i, 0, 1) for i in range(200)]
    a, b = (form(*stumps[::order], scale="1/200", cutoff=0.5, **TWO) for order in (1, -1))
    assert [99 < row[0] <= 100 for row in pr.compare(a, b).tied_rows[:1]] == [True]


def test_sums_that_rounding_swallows_do_not_pass():
    need_a_current_runtime()
    model = ensemble.GradientBoostingRegressor(n_estimators=20).fit(X, 1.7e9 + 10 * Y)
    graph = converters.converted(model)
    result = pr.compare(model, graph)
    witness = result.witnesses[0]
    assert (result.same, result.only_on, witness.kind) == (False, None, "rounding")
    assert abs(model.predict([witness.row]) - run(graph, [witness.row])[1]) > result.tolerance
    assert pr.compare(model, graph, tolerance=2000).same is True
    with pytest.raises(AssertionError, match="probes differ"):
        assert_same_predictions(model, lambda rows: run(graph, rows)[1], sums="float32")
    assert_same_predictions(model, lambda x: run(graph, x)[1], sums="float32", tolerance=2000)


def test_an_export_keeps_its_librarys_arithmetic_apart_from_the_graphs(tmp_path):
    need_a_current_runtime()
    model = xgboost.XGBRegressor(**XGB | {"n_estimators": 30}).fit(X, 1.7e9 + 1000 * Y)
    pr.export_model(model, tmp_path / "model.json")
    assert pr.compare(model, tmp_path / "model.json").same is True
    assert pr.compare(tmp_path / "model.json", converters.converted(model)).same is not True


def test_the_default_tolerance_is_a_thousandth_of_each_outputs_spread():
    def compared(base, **options):
        leaves = cut(0, 1, (0, 0), (1e9, 8))
        a, b = form(leaves, base=[0, base]), form(leaves, base=[0, base], sums="float32")
        return pr.compare(a, b, **options)

    # The tolerance is 0.008. One rounding to float32 loses far less at 2¹⁰, but more at 2¹⁸.
    near, far = compared(2**10), compared(2**18)
    assert (near.same, far.same, far.tolerance) == (True, None, Fraction(8, 1000))
    assert float(np.spacing(np.float32(2**18))) / 2 > far.tolerance
    assert str(far).startswith(
        "UNDECIDED: the trees match, but the libraries' own rounding may reach "
    )
    assert "Each output has its own tolerance, from 0.00800 to 1.00E+6." in str(near)
    # A given tolerance is for every output, so it must also cover the rounding at 10⁹.
    assert far.needed_tolerance > float(np.spacing(np.float32(1e9))) / 2
    assert compared(2**18, tolerance=far.needed_tolerance).same


def test_a_sum_that_may_overflow_does_not_pass():
    leaves = [cut(0, 1, 0, 2.0**127)] * 2
    assert "may overflow" in str(pr.compare(form(*leaves), form(*leaves, sums="float32")))


def test_a_given_tolerance_also_excuses_leaves_but_not_a_change_of_class():
    a, b = form(STUMP), form(cut(0, 1, 10.25, 20))
    verdicts = [pr.compare(a, b, tolerance=x).same for x in (None, "0.2", "0.25", "0.3")]
    assert verdicts == [False, False, None, True]
    assert str(pr.compare(a, b, tolerance=1)).startswith("PASS: the models agree within")
    a, b = (x | TWO | {"cutoff": 10.125} for x in (a, b))
    assert pr.compare(a, b, tolerance=1).witnesses[0].classes == ("no", "yes")
    assert pr.compare(a, b, tolerance=1, ties=False).same is True
    with refused("`tolerance` is -1, but must not be negative"):
        pr.compare(a, b, tolerance=-1)


def test_single_leaves_pass_whatever_cutoff_the_runtime_takes():
    need_a_current_runtime()
    model = xgboost.XGBClassifier(gamma=1e9, base_score=0.1, **XGB).fit(X, Y > 0)
    result = pr.compare(model, converters.converted(model))
    assert (result.same, [x.cutoff for x in result.models]) == (True, [0, 0.5])


@pytest.mark.parametrize("kind", [lightgbm.LGBMRegressor, lightgbm.LGBMClassifier])
def test_the_raw_score_of_lightgbms_forest_is_the_sum(kind):
    model = kind(**SAMPLED, **LGB).fit(X, Y > 0)
    assert_same_predictions(
        model, lambda x: model.predict(np.array(x), raw_score=True), output="raw"
    )
    assert_same_predictions(model, lambda rows: predicted(model, rows))


def test_quantiles_are_sorted_if_the_installed_xgboost_sorts_them():
    options = {"objective": "reg:quantileerror", "quantile_alpha": [0.45, 0.5, 0.55]}
    model = xgboost.XGBRegressor(**options, **XGB | {"n_estimators": 10}).fit(X, Y)
    document = json.loads(model.get_booster().save_raw("json"))
    document["learner"]["objective"] = {"name": "reg:squarederror", "reg_loss_param": {}}
    assert_same_predictions(model, lambda rows: predicted(model, rows))
    assert pr.compare(model, document).same is not is_at_least(xgboost, (3, 4))


def test_a_tree_of_a_model_is_the_same_kind_of_tree_as_any_other(tmp_path):
    for name in "lgb-zero-missing", "xgb-sets-three", "boosting":
        member = pr.import_model(fitted(name)).trees[1]
        pr.export_tree(member, tmp_path / "tree.json")
        assert pr.import_tree(tmp_path / "tree.json") == member
        assert (
            len(json.loads((tmp_path / "tree.json").read_text())["nodes"]) == len(member.nodes) > 1
        )
    alone = tree.DecisionTreeRegressor(max_depth=1).fit(X, Y)
    assert pr.import_tree(alone).entries == pr.import_model(alone).trees[0].entries


def test_both_forms_round_a_float32_threshold_once():
    """The digits are just above 1 + 2⁻²⁴, so they name 1 + 2⁻²³, though their double is the tie."""
    fork = {"axis": 0, "relation": "<=", "threshold": "1.0000000596046448", "left": 1, "right": 2}
    nodes = [fork | {"missing": "left"}, {"value": [0]}, {"value": [1]}]
    head = {"version": 1, "features": 1, "numbers": "float32", "thresholds": "float32"}
    lone = pr.import_tree(head | {"format": "partition-ref-imported-tree", "nodes": nodes})
    model = form(**head, leaves="float64", sums="float64", trees=[{"nodes": nodes}])
    assert (lone.apply([[1 + 2**-23]]), pr.import_model(model).apply([[1 + 2**-23]])) == (
        [1],
        [(1,)],
    )


def test_a_stretch_of_the_sweep_has_no_wrong_verdict(capsys):
    import compare_sweep

    need_a_current_runtime()
    compare_sweep.main(12)
    out = capsys.readouterr().out
    assert ("'PASS'" in out, "'FAIL'" in out, "wrong" in out) == (True, True, False)


def test_a_graph_that_has_lost_its_whole_signal_gets_no_tolerance_from_its_size():
    times = 1.7e9 + 100 * ((X[:, 0] > np.median(X[:, 0])) - 0.5)
    forest = ensemble.RandomForestRegressor(4, max_depth=1, random_state=0).fit(X, times)
    result = pr.compare(forest, graph := converters.converted(forest), data=X, missing=False)
    assert len(set(run(graph, X)[1].ravel())) == 1
    assert result.same is False
    assert result.tolerance <= Fraction(1, 10)
    assert len(result.data.differing) == len(X)


def test_a_graph_that_adds_in_doubles_is_no_copy_of_one_that_adds_in_singles():
    need_a_current_runtime()
    forest = ensemble.RandomForestClassifier(20, random_state=0).fit(X, (Y > 0) * 1)
    wide = deepcopy(graph := converters.converted(forest))
    trees = next(x for x in wide.graph.node if x.op_type == "TreeEnsembleClassifier")
    wide.graph.node.insert(0, onnx.helper.make_node("Cast", [trees.input[0]], ["wide"], to=11))
    trees.input[0] = "wide"
    assert pr.compare(graph, deepcopy(graph)).same
    assert pr.compare(graph, wide).only_on == "ties"


def test_integers_past_the_last_consecutive_double_are_compared():
    times = (1_600_000_000 + 86_400 * np.arange(100)[:, None]) * 10**9
    early, late = (tree.DecisionTreeRegressor().fit(times, np.arange(100) > k) for k in (9, 89))
    graph = skl2onnx.to_onnx(late, times[:1])
    result = pr.compare(early, graph, data=times)
    assert (result.same, result.data.differing) == (False, tuple(range(10, 90)))
    assert pr.compare(early, graph).same is False
    assert "(at most 9.22e+18 in some columns)" in pr.compare(late, graph).scope


def test_two_graphs_that_group_their_sums_otherwise_are_two_programs(tmp_path):
    model = lightgbm.LGBMRegressor(n_estimators=60, num_leaves=4, verbose=-1)
    model.fit(X, 1.7e9 + 1000 * X[:, 0] / X[:, 0].std())
    whole, parts, halves = (converters.converted(model, split=size) for size in (None, 10, 30))
    for a, b in (whole, parts), (parts, halves):
        assert {x.kind for x in pr.compare(a, b, data=X).witnesses} == {"rounding"}
    assert pr.compare(parts, deepcopy(parts), tolerance=0).same
    for name, graph in ("a", parts), ("b", halves):
        pr.export_model(graph, tmp_path / name)
    assert pr.compare(tmp_path / "a", tmp_path / "b").same is None


@pytest.mark.parametrize("seed", range(4))
def test_a_tied_vote_is_found_where_one_class_wins_nearly_every_row(seed):
    make = pytest.importorskip("sklearn.datasets").make_classification
    rows, y = make(1000, 40, weights=[0.95], random_state=1, class_sep=0.5)
    forest = ensemble.ExtraTreesClassifier(20, random_state=seed).fit(rows, y)
    need_a_current_runtime()
    result = pr.compare(forest, converters.converted(forest), missing=False)
    assert (bool(result), result.only_on) == (False, "ties")


@pytest.mark.parametrize("objective", ["binary:logistic", "binary:logitraw"])
def test_a_tolerance_does_not_excuse_the_labels_of_a_multilabel_classifier(objective):
    labels = (X[:, :2] > np.median(X[:, :2], axis=0)).astype(int)
    settings = {"n_estimators": 5, "max_depth": 2, "base_score": 0.5, "learning_rate": 0.01}
    a, b = (
        xgboost.XGBClassifier(objective=objective, **settings).fit(X, y)
        for y in (labels, 1 - labels)
    )
    assert (a.predict(X) != b.predict(X)).all()
    assert not pr.compare(a, b, tolerance=0.25)
    assert pr.compare(a, b, tolerance=0.25, ties=False)


def test_the_report_says_that_a_multilabel_classifiers_graph_has_no_labels(tmp_path):
    model = xgboost.XGBClassifier(n_estimators=2).fit(X, X[:, :2] > 0)
    assert "Only a predicts classes" in str(pr.export_model(model, tmp_path / "model.onnx"))


def test_a_graph_with_an_output_for_each_class_is_not_failed_on_the_first():
    model = tree.DecisionTreeClassifier(min_samples_leaf=25).fit(X, X[:, 0] + X[:, 1] > X[:, 2])
    need_a_current_runtime()
    with refused("none showed a difference"):
        pr.compare(model, converters.converted(model, options={"zipmap": "columns"}), missing=False)


def test_every_row_of_the_data_is_tried_on_a_model_that_cannot_be_read():
    rows = np.random.default_rng(1).random((600, X.shape[1]))
    model = tree.DecisionTreeRegressor(max_depth=2).fit(rows, rows[:, 0])

    class Port:
        def predict(self, given):
            return model.predict(given) + 100 * (given[:, 1] == rows[500, 1])

    assert [x.row for x in pr.compare(model, Port(), data=rows).witnesses] == [list(rows[500])]


def test_a_pipeline_takes_text_in_a_column_that_it_drops():
    frame = pytest.importorskip("pandas").DataFrame({"x": [1.0, 2.0], "id": ["r0", "r1"]})
    step = pytest.importorskip("sklearn.compose").ColumnTransformer([("x", "passthrough", ["x"])])
    model = pipeline.make_pipeline(step, tree.DecisionTreeRegressor()).fit(frame, [3, 4])
    assert pr.import_model(model).raw(frame) == [(3,), (4,)]
    assert pr.compare(model, deepcopy(model), data=frame).data.rows == 2


def test_only_lightgbms_booster_narrows_an_array_of_objects():
    rows = (1.7e7 + X.astype(float)).astype(object)
    model = lightgbm.LGBMRegressor(n_estimators=3, verbose=-1).fit(rows, X[:, 0])
    for source in model, model.booster_:
        assert pr.compare(source, source, data=rows).same
    differing = tuple(np.flatnonzero(model.predict(rows) != model.booster_.predict(rows)))
    assert pr.compare(model, model.booster_, data=rows).data.differing == differing != ()


def test_every_row_of_the_data_is_held_to_the_one_library_that_is_run(tmp_path):
    rows = np.random.default_rng(1).random((600, 2))
    model = tree.DecisionTreeRegressor(max_depth=2).fit(rows, rows[:, 0])
    pr.export_model(model, path := tmp_path / "model.json")
    model.predict = lambda given, real=model.predict: real(given) + (given[:, 1] == rows[500, 1])
    assert [x.row for x in pr.compare(model, path, data=rows).witnesses] == [list(rows[500])]


@pytest.mark.parametrize(
    ("key", "text"),
    [("objective", ""), ("leaf_weight", "1"), ("split_gain", "x x"), ("shrinkage", "x")],
)
def test_a_file_on_which_lightgbm_would_crash_is_not_run(key, text):
    model = lightgbm.LGBMRegressor(n_estimators=1, num_leaves=3, verbose=-1).fit(X, X[:, 0])
    lines = model.booster_.model_to_string().split("\n")
    damaged = "\n".join(f"{key}={text}" if x.startswith(f"{key}=") else x for x in lines)
    with refused("cannot load the model"):
        pr.compare(model, damaged.encode())


def test_a_file_on_which_xgboost_would_crash_is_not_run():
    model = xgboost.XGBRegressor(n_estimators=1).fit(X, X[:, 0])
    linear = xgboost.XGBRegressor(n_estimators=1, booster="gblinear").fit(X, X[:, 0])
    wide, bare = (json.loads(x.get_booster().save_raw("json")) for x in (model, linear))
    wide["learner"]["gradient_booster"]["model"]["trees"][0]["tree_param"]["size_leaf_vector"] = "2"
    del bare["learner"]["gradient_booster"]["model"]["weights"]
    for document in wide, bare:
        with refused("it is damaged"):
            pr.compare(model, document)


def test_ranges_must_name_their_columns():
    with refused("`ranges` is [(0, 1)], but must map each column"):
        pr.compare(form(STUMP), form(STUMP), ranges=[(0, 1)])


@pytest.mark.parametrize("seed", range(3))
def test_ties_are_found_in_a_forest_whose_leaves_hold_fractions(seed):
    rows, progress = pytest.importorskip("sklearn.datasets").load_diabetes(return_X_y=True)
    forest = ensemble.RandomForestClassifier(20, min_samples_split=5, random_state=seed)
    graph = converters.converted(forest.fit(rows, np.digitize(progress, [100, 200])))
    result = pr.compare(forest, graph, missing=False)
    assert (bool(result), result.only_on) == (False, "ties")


def test_bagging_with_another_number_of_jobs_is_another_program():
    bag = ensemble.BaggingClassifier(n_estimators=10, random_state=0).fit(X, X[:, 0] > X[:, 1])
    assert pr.compare(bag, deepcopy(bag)).same
    with pytest.importorskip("joblib").parallel_backend("threading"):
        assert pr.compare(bag, deepcopy(bag).set_params(n_jobs=2)).only_on == "ties"


@pytest.mark.parametrize("methods", [["predict"], ["predict", "predict_proba"]])
def test_a_wrapper_of_the_same_classifier_is_not_failed(methods):
    model = tree.DecisionTreeClassifier(max_depth=2).fit(X, (X[:, 0] > X[:, 1]) * 1)
    wrapper = type("Wrapper", (), {x: staticmethod(getattr(model, x)) for x in methods})()
    with refused("none showed a difference"):
        pr.compare(model, wrapper)


def selecting(columns, last, **settings):
    step = pytest.importorskip("sklearn.compose").ColumnTransformer
    return pipeline.make_pipeline(step([("kept", "passthrough", columns)], **settings), last)


def test_a_pipeline_that_makes_an_array_of_integers_is_read_and_run_on_it(tmp_path):
    draw = np.random.default_rng(0)
    frame = pytest.importorskip("pandas").DataFrame(
        {"t": draw.integers(17 * 10**8, 17 * 10**8 + 9000, 500), "k": np.arange(500) % 5, "f": 0.5}
    )
    last = lightgbm.LGBMRegressor(n_estimators=20, verbose=-1)
    a = selecting(["t", "k"], last, verbose_feature_names_out=False)
    b = deepcopy(a.fit(frame, frame.t % 1000 / 300 + frame.k))
    pr.export_model(a, path := tmp_path / "a.json")
    for data in frame, frame.astype({"t": "Int64"}):
        assert all(pr.compare(a, copy, data=data).same for copy in (b, path))
    b[0].set_output(transform="pandas")
    differing = tuple(np.flatnonzero(a.predict(frame) != b.predict(frame)))
    for data in frame, frame[["k", "f", "t"]].assign(y=1):
        result = pr.compare(a, b, data=data)
        assert (result.same, result.data.differing) == (False, differing)


def test_pipelines_that_are_nested_or_take_only_sparse_rows_are_run():
    rows = pytest.importorskip("scipy.sparse").csr_matrix(np.maximum(X - X.mean(), 0))
    sparse = selecting([0, 1], tree.DecisionTreeRegressor(max_depth=3), sparse_threshold=1.0)
    nested = selecting([0, 1], tree.DecisionTreeRegressor(max_depth=3))
    nested.steps[0] = "outer", pipeline.Pipeline([("first", "passthrough"), nested.steps[0]])
    for model in sparse.fit(rows, X[:, 0]), nested.fit(X, X[:, 0]):
        result = pr.compare(model, deepcopy(model))
        assert (result.same, None in result.runs.libraries) == (True, False)


def test_an_exported_pipeline_takes_a_file_with_text_that_it_drops(cli, tmp_path):
    frame = pytest.importorskip("pandas").DataFrame({"x": [1.0, 2.0], "town": ["Oslo", "Bern"]})
    frame.to_csv(rows := tmp_path / "rows.csv", index=False)
    model = selecting(["x"], tree.DecisionTreeRegressor()).fit(frame, [3, 4])
    pr.export_model(model, path := tmp_path / "model.json")
    assert "Of the data's 2 rows, 0 get" in cli("compare", path, path, "--data", rows).out


def test_labels_are_not_placed_on_a_column_that_lightgbm_discarded():
    pd = pytest.importorskip("pandas")
    terms = pd.Categorical([12, 24, 36, 60] * 150, ordered=True)
    frame = pd.DataFrame({"term": terms, "flag": [1] * 3 + [0] * 597})
    model = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1).fit(frame, terms.codes)
    with refused("does not record which columns"):
        pr.compare(model, model.booster_, ranges={"term": (12, 60)})
    assert pr.compare(model, model.booster_, data=frame).same


@pytest.mark.parametrize("seed", range(3))
def test_ties_are_found_among_sparse_rows(seed):
    draw = np.random.default_rng(seed)
    rows = (draw.random((500, 60)) < 0.02) * 1.0
    y = rows @ draw.normal(1, 1, 60) + 0.5 * draw.normal(size=500) > 1
    forest = ensemble.ExtraTreesClassifier(20, random_state=seed).fit(rows, y)
    need_a_current_runtime()
    result = pr.compare(forest, converters.converted(forest), missing=False)
    assert (bool(result), result.only_on) == (False, "ties")


@pytest.mark.parametrize(("seed", "step"), [(0, 1), (1, 1), (2, 0.37), (3, 0.37)])
def test_a_tie_at_a_repeated_row_is_found(seed, step):
    levels = np.random.default_rng(seed).integers(1, 6, (200, 3))
    rows, y = np.r_[levels, [[5, 5, 6]] * 2] * step, np.r_[levels.sum(axis=1) > 9, True, False]
    forest = ensemble.ExtraTreesClassifier(25, random_state=seed).fit(rows, y)
    assert forest.predict_proba(rows[-1:]).tolist() == [[0.5, 0.5]]
    need_a_current_runtime()
    assert pr.compare(forest, converters.converted(forest), missing=False).only_on == "ties"


def test_a_negated_probability_is_no_pass_although_the_class_never_changes(tmp_path):
    forest = ensemble.RandomForestClassifier(3, max_depth=1, min_samples_leaf=100, random_state=0)
    forest.fit(X, np.arange(len(X)) % 10 > 0)
    assert pr.export_model(forest, tmp_path / "model.onnx").same
    graph = onnx.load(tmp_path / "model.onnx")
    name = next(x for x in graph.graph.node if x.op_type == "Sub").input[0]
    one = next(x for x in graph.graph.initializer if x.name == name)
    one.CopyFrom(onnx.numpy_helper.from_array(np.zeros_like(onnx.numpy_helper.to_array(one)), name))
    result = pr.compare(forest, graph)
    assert (result.same, result.witnesses[0].kind) == (False, "link")


def test_a_graph_that_gives_only_the_label_needs_no_softmax(tmp_path):
    model = ensemble.GradientBoostingClassifier(n_estimators=2).fit(X, np.digitize(Y, [-0.5, 0.5]))
    pr.export_model(model, tmp_path / "model.onnx")
    graph = onnx.load(tmp_path / "model.onnx")
    softmax = next(x for x in graph.graph.node if x.op_type == "Softmax")
    softmax.op_type = "Identity"
    del softmax.attribute[:]
    assert pr.compare(model, graph, ties=False).witnesses[0].kind == "link"
    del graph.graph.output[1]
    assert pr.compare(model, graph, ties=False).same


def test_a_booster_is_run_by_its_own_predict_beside_infinite_probes(monkeypatch):
    booster, real = fitted("xgb").get_booster(), xgboost.Booster.predict
    monkeypatch.setattr(xgboost.Booster, "predict", lambda *x, **named: real(*x, **named) + 1)
    assert pr.compare(fitted("xgb"), booster).same is False


@pytest.mark.skipif(is_at_least(xgboost, (3, 3)), reason="dart then rounds as the other trees do")
def test_dart_s_two_ways_to_predict_are_not_taken_for_one():
    dart = xgboost.XGBRegressor(booster="dart", rate_drop=0.1, n_estimators=20).fit(X, Y + 1e6)
    assert abs(dart.predict(X) - dart.get_booster().predict(xgboost.DMatrix(X))).max() > 0.05
    assert pr.compare(dart, dart.get_booster()).same is False
    assert pr.compare(dart, deepcopy(dart)).same
    assert pr.compare(fitted("xgb-dart"), fitted("xgb-dart").get_booster()).same


def test_threads_may_break_a_tie_of_fractional_votes_either_way():
    forest = ensemble.ExtraTreesClassifier(4, n_jobs=2, random_state=0)
    assert pr.compare(forest.fit(X, Y > 0), deepcopy(forest), data=X).same
    forest.fit([[0], [0], [1]], [0, 1, 1])
    assert pr.compare(forest, deepcopy(forest), data=[[0]]).only_on == "ties"
    assert pr.compare(forest.set_params(n_jobs=1), deepcopy(forest), data=[[0]]).same


def test_several_labels_for_each_row(tmp_path):
    labels, path = (X[:, :2] > 0) * 1, tmp_path / "model.onnx"
    hinge = xgboost.XGBRegressor(objective="binary:hinge", **XGB).fit(X, labels)
    assert "but for ties" in pr.export_model(hinge, path).scope
    assert (pr.compare(hinge, path).same, pr.compare(hinge, path).only_on) == (None, "ties")
    assert pr.compare(hinge, deepcopy(hinge)).same
    several = xgboost.XGBClassifier(**XGB).fit(X, (X[:, :3] > 0) * 1)
    with refused("a label for each output"):
        pr.compare(several, fitted("xgb-three"))


@pytest.mark.parametrize("dtype", ["datetime64[D]", "datetime64[ns]", "timedelta64[D]"])
def test_classes_that_are_times_are_not_taken_for_numbers(dtype, tmp_path):
    days = np.array([7, 30], dtype)
    dated, counted = (
        tree.DecisionTreeClassifier().fit([[0], [1]], y) for y in (days, days.astype("int64"))
    )
    assert pr.compare(dated, deepcopy(dated)).same
    # NumPy calls a duration equal to its count, so no row is a witness against it.
    assert pr.compare(dated, counted).same is (None if "delta" in dtype else False)
    for name in "model.onnx", "model.json":
        with refused("only classes that are text or numbers"):
            pr.export_model(dated, tmp_path / name)


def test_the_report_says_when_predict_answers_in_another_form():
    shares, classes = (
        xgboost.XGBClassifier(objective=name, num_class=2, **XGB).fit(X, Y > 0)
        for name in ("multi:softprob", "multi:softmax")
    )
    assert (shares.predict(X).ndim, classes.predict(X).ndim) == (2, 1)
    report = str(pr.compare(shares, classes))
    assert "a's predict gives a 0 or 1 for each class" in report
    assert "b's predict" not in report
    boosters = shares.get_booster(), classes.get_booster()
    assert "b's predict gives only the class" in str(pr.compare(*boosters))
    assert "predict gives" not in str(pr.compare(boosters[1], boosters[1]))


@pytest.mark.parametrize(
    "settings", [{"objective": "binary"}, {"objective": "multiclass", "num_class": 3}]
)
def test_a_regressor_of_lightgbm_predicts_no_class(settings, tmp_path):
    model = lightgbm.LGBMRegressor(**LGB, **settings).fit(X, (Y > 0) * 1)
    assert "Only b predicts classes" in str(pr.compare(model, model.booster_))
    assert pr.export_model(model, tmp_path / "model.onnx").same
    (scores,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, {"X": X})
    assert np.allclose(scores.ravel(), model.predict(X).ravel(), atol=1e-6)


def test_bagging_of_the_other_kind_of_tree_is_refused():
    for model in (
        ensemble.BaggingClassifier(tree.DecisionTreeRegressor(), 2),
        ensemble.BaggingRegressor(tree.DecisionTreeClassifier(), 2),
    ):
        with refused("an ensemble of DecisionTree", "unsupported-model"):
            pr.import_model(model.fit(X, (Y > 0) * 1))


@pytest.mark.parametrize(
    ("link", "small", "large"), [("exp", 80, 89), ("signed square", 1e19, -2e19)]
)
def test_the_report_says_if_only_one_link_may_overflow(link, small, large):
    def scope(leaf, sums):
        a, b = (form(cut(0, 0, 0, leaf), link=link, sums=x) for x in ("float64", sums))
        return pr.compare(a, b).scope

    assert "past 3.4e38" in scope(large, "float32")
    assert "past 3.4e38" not in scope(small, "float32") + scope(large, "float64")


def test_a_text_that_utf_8_cannot_hold_is_not_exported(tmp_path):
    model = tree.DecisionTreeClassifier().fit([[0], [1]], ["a", "a\udc80"])
    with refused("cannot be encoded", "not-proved"):
        pr.export_model(model, tmp_path / "model.onnx")
