"""Each reader against the real library, on probes at every face."""

import json
import math
import re
import runpy
from copy import deepcopy
from fractions import Fraction
from pathlib import Path

import pytest

import partition_ref as pr
from partition_ref.models.doubles import key_of
from partition_ref.models.readers import from_xgboost
from partition_ref.testing import assert_same_leaves, assert_same_predictions, probes
from tests.helpers import refused
from tests.models.zoo import (
    LGB,
    MODELS,
    XGB,
    X,
    Y,
    converted,
    fitted,
    is_at_least,
    lightgbm,
    need_a_current_runtime,
    np,
    predicted,
    run,
    skl2onnx,
    sklearn,
    xgboost,
)

pytestmark = pytest.mark.filterwarnings("ignore")

# The converters fail on these, or add nodes that are refused.
UNCONVERTED = {"boosting-exponential", "histogram-sets", "xgb-vector", "xgb-hinge", "lgb-each"}
UNCONVERTED |= {"xgb-dart", "xgb-zero-missing", "tree-sets", "forest-sets", "extra-sets"}


def odd_rows(model):
    """Ordinary rows, with each special value that the model takes in each column."""
    special = [math.inf, -math.inf, 1e39, -1e39, 1e-36, -1e-36, -1e-50, -0.0, 5e-324, math.nan]
    return [
        [*row[:axis], x, *row[axis + 1 :]]
        for row in X[:4].tolist()
        for axis, accepts in enumerate(model.accepts)
        for x in special
        if abs(x) <= accepts.largest or (x != x and accepts.missing)
    ]


@pytest.mark.parametrize("name", MODELS)
def test_outputs_are_the_librarys(name):
    estimator = fitted(name)
    model = pr.import_model(estimator)
    assert_same_predictions(model, lambda rows: predicted(estimator, rows), missing=True)
    if hasattr(estimator, "classes_"):
        label = lambda rows: estimator.predict(np.array(rows))  # noqa: E731
        assert_same_predictions(model, label, output="class", missing=True)
    rows = odd_rows(model)
    ours = [[float(x) for x in model.link.of(raw)] for raw in model.raw(rows)]
    theirs = predicted(estimator, rows)[:, -len(model.base) :]
    assert theirs == pytest.approx(np.array(ours), abs=1e-5 if name[0] == "x" else 1e-12)


@pytest.mark.parametrize("name", [x for x in MODELS if not x.startswith(("hist", "pipe", "bag"))])
def test_leaves_are_the_librarys(name):
    estimator = fitted(name)

    def apply(rows):
        rows = np.array(rows)
        return estimator.predict(rows, pred_leaf=True) if name[0] == "l" else estimator.apply(rows)

    assert_same_leaves(pr.import_model(estimator), apply, missing=True)


@pytest.mark.parametrize("name", ["tree", "boosting", "histogram-sets", "pipeline", "bagging"])
def test_a_value_is_refused_only_if_the_library_refuses_it(name):
    model = pr.import_model(fitted(name))
    for axis in range(4):
        for x in (math.nan, math.inf, 2.0**128 - 2.0**103, 2.0**128 - 2.0**103 - 2.0**75):
            row = [0.0] * axis + [x] + [0.0] * (3 - axis)
            try:
                predicted(fitted(name), [row])
            except ValueError:
                with refused("where the model's own library raises an error"):
                    model.raw([row])
            else:
                assert model.raw([row])


@pytest.mark.parametrize("name", ["lgb-sets", "lgb-zero-missing", "xgb-sets", "histogram"])
def test_the_fast_path_is_the_trees_own_routing(name):
    model = pr.import_model(fitted(name))
    for row in probes(model, missing=True) + odd_rows(model):
        if math.inf in row:  # It is no point, and so has no box.
            continue
        point, keys = [None if x != x else x for x in row], list(map(key_of, row))
        assert [t.leaf_of(keys) for t in model.trees] == [
            t.leaf_at(point).index for t in model.trees
        ]
    assert isinstance(model.trees[0], pr.DecisionTree)


OBJECTIVES = """
    reg:squaredlogerror reg:pseudohubererror reg:absoluteerror reg:quantileerror reg:gamma
    reg:tweedie binary:logitraw rank:pairwise rank:ndcg rank:map survival:cox survival:aft
    regression_l1 huber fair quantile mape gamma tweedie cross_entropy lambdarank rank_xendcg
"""


@pytest.mark.parametrize("objective", OBJECTIVES.split())
def test_every_other_objective(objective):
    is_positive = any(word in objective for word in ("gamma", "survival"))
    y, settings = (Y > 0) + 0.5 * is_positive, {"objective": objective, "max_depth": 2}
    if ":" in objective:
        data = xgboost.DMatrix(X, y, group=[300], label_lower_bound=y, label_upper_bound=y)
        booster = xgboost.train(settings | {"quantile_alpha": [0.2, 0.7], "nthread": 1}, data, 2)
        assert_same_predictions(booster, lambda rows: booster.predict(xgboost.DMatrix(rows)))
    else:
        data = lightgbm.Dataset(X, y, group=[300])
        booster = lightgbm.train(settings | {"verbose": -1, "num_threads": 1}, data, 2)
        assert_same_predictions(booster, lambda rows: booster.predict(np.array(rows)))


def test_one_expectile_is_read_and_several_are_refused():
    pytest.importorskip("xgboost", minversion="3.4")
    model = xgboost.XGBRegressor(objective="reg:expectileerror", n_estimators=2, max_depth=2)
    assert_same_predictions(model.set_params(expectile_alpha=0.3).fit(X, Y), model.predict)
    with refused("several expectiles"):
        pr.import_model(model.set_params(expectile_alpha=[0.2, 0.7]).fit(X, Y))


def test_a_regressor_of_probabilities_has_no_classes(tmp_path):
    model = xgboost.XGBRegressor(objective="binary:logistic", n_estimators=2).fit(X, Y > 0)
    assert pr.import_model(model).classes == ()
    assert pr.compare(model, model.get_booster()).same
    assert pr.export_model(model, tmp_path / "model.onnx").same


def test_raw_is_the_exact_sum():
    forest = fitted("forest")
    exact = sum(Fraction(tree.predict(X[:1])[0]) for tree in forest.estimators_) / 3
    assert pr.import_model(forest).raw(X[:1]) == [(exact,)]


@pytest.mark.parametrize("name", [x for x in MODELS if x not in UNCONVERTED])
def test_a_conversion_is_read_as_onnxruntime_runs_it_and_each_verdict_is_confirmed(name):
    estimator, graph = fitted(name), converted(name)
    model = pr.import_model(graph)
    assert_same_predictions(model, lambda rows: run(graph, rows)[1], missing=True)
    if model.classes:
        assert_same_predictions(model, lambda rows: run(graph, rows)[0], output="class")
    for options in {}, {"numbers": "float32", "missing": False}:
        result = pr.compare(estimator, model, ties=False, **options)
        assert result.same is not None
        if result.same:
            rows = probes(pr.import_model(estimator), **(options or {"missing": True}))
            assert predicted(estimator, rows) == pytest.approx(run(graph, rows)[1], abs=1e-5)
            assert result.bound < 1e-5
        for witness in result.witnesses:
            labels, scores = run(graph, [witness.row])
            gap = abs(predicted(estimator, [witness.row]) - scores).max()
            assert witness.classes or gap > 1e-6
            assert witness.gap <= result.bound
            if witness.classes:
                assert witness.classes == (estimator.predict([witness.row])[0], labels[0])


@pytest.mark.parametrize(
    ("name", "only_on", "kind"),
    [
        ("forest", "nan", "nan"),
        ("bagging-three", "nan", "nan"),
        ("lgb", None, "cast"),
        ("lgb-zero-missing", None, "zero"),
        ("histogram-count", None, "link"),
        ("lgb-steep", None, "link"),
    ],
)
def test_what_the_converters_lose(name, only_on, kind):
    result = pr.compare(fitted(name), converted(name), ties=False)
    assert (result.same, result.only_on) == (False, only_on)
    assert kind in {witness.kind for witness in result.witnesses}


@pytest.mark.parametrize("name", ["xgb", "xgb-two", "xgb-three", "xgb-count", "boosting-words"])
def test_what_the_converters_keep(name):
    assert pr.compare(fitted(name), converted(name)).same is True


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("labels", [["z", "a"], [9, -1, 4]])
def test_bagging_gets_its_labels_after_the_mean(labels, zipmap):
    bagging = deepcopy(fitted("bagging-three")).fit(X, np.resize(labels, len(X)))
    graph = skl2onnx.to_onnx(bagging, X[:1].astype("float32"), options={"zipmap": zipmap})
    assert_same_predictions(graph, lambda rows: run(graph, rows)[0], output="class")
    assert pr.compare(bagging, graph, missing=False, ties=False).same is True


def test_only_a_booster_is_given_the_others_labels():
    estimator, graph = fitted("xgb-two"), deepcopy(converted("xgb-two"))
    (labels,) = (x for x in graph.graph.node[0].attribute if x.name == "classlabels_int64s")
    labels.ints[:] = [6, 5]
    (witness, *_) = pr.compare(estimator, graph).witnesses
    assert witness.classes == (*estimator.predict([witness.row]), *run(graph, [witness.row])[0])
    result = pr.compare(estimator.get_booster(), graph)
    assert result.same is True
    assert "a only numbers its classes. They are taken to be [6, 5]." in str(result)


@pytest.mark.parametrize("objective", ["binary:logitraw", "reg:logistic", "cross_entropy", "l2"])
def test_a_classifier_has_classes_whatever_its_objective(objective):
    kind, options = (
        (xgboost.XGBClassifier, XGB) if ":" in objective else (lightgbm.LGBMClassifier, LGB)
    )
    estimator = kind(objective=objective, learning_rate=0.4, **options).fit(X, (Y > 0) * 1)
    assert_same_predictions(estimator, lambda rows: predicted(estimator, rows))
    assert_same_predictions(
        estimator, lambda rows: estimator.predict(np.array(rows)), output="class"
    )


def test_settings_that_change_predictions_after_fitting_are_refused():
    for spelling in True, [True], "true\n":
        with refused("pred_early_stop"):
            pr.import_model(deepcopy(fitted("lgb-two")).set_params(pred_early_stop=spelling))
    with refused("divides 3 trees by another n_estimators"):
        pr.import_model(deepcopy(fitted("bagging")).set_params(n_estimators=5))


def test_a_forest_adds_its_trees_shares_by_position():
    forest = deepcopy(fitted("forest-two"))
    forest.estimators_[0].fit(X, (Y > 0) + 1)
    assert_same_predictions(forest, forest.predict_proba)
    forest.estimators_[0].tree_.value[:, 0, 0] *= 9
    with refused("do not add up to 1"):
        pr.import_model(forest)
    forest.estimators_[0].fit(X, np.zeros(len(X)))
    with refused("different numbers of classes"):
        pr.import_model(forest)


def test_a_selector_that_gives_frames_lets_nan_through_before_1_10():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(X)
    model = deepcopy(fitted("pipeline"))[1:].set_output(transform="pandas").fit(frame, Y > 0)
    graph = skl2onnx.to_onnx(model, X[:1].astype("float32"))
    result = pr.compare(model, graph, ties=False)
    if is_at_least(sklearn, (1, 10)):
        assert (result.same, "without NaN, which one refuses" in result.scope) == (True, True)
        return
    assert (result.same, result.only_on) == (False, "nan")
    rows = [result.witnesses[0].row]
    assert abs(model.predict_proba(pandas.DataFrame(rows)) - run(graph, rows)[1]).max() > 0.01


def test_a_sigmoid_that_the_text_rounds():
    settings = {"objective": "binary", "sigmoid": 1 / 3, "verbose": -1, "num_threads": 1}
    saved, kept = (
        lightgbm.train(settings, lightgbm.Dataset(X, Y > 0), 2, keep_training_booster=keep)
        for keep in (False, True)
    )
    assert_same_predictions(saved, lambda rows: saved.predict(np.array(rows)))
    assert (saved.predict(X) != kept.predict(X)).any()
    with refused("sigmoid has over six digits"):
        pr.import_model(kept)


def test_a_double_input_is_not_cast():
    graph = skl2onnx.to_onnx(fitted("forest"), X[:1])
    graph.graph.output[0].type.tensor_type.elem_type = 1  # The operator gives floats.
    result = pr.compare(fitted("forest"), graph, missing=False)
    assert (result.only_on, result.witnesses[0].kind) == ("float64", "cast")
    assert str(result).startswith("FAIL: the models differ only on rows with a double that is no")


@pytest.mark.parametrize("name", MODELS)
def test_files_and_the_json_form_hold_the_same_model(name, tmp_path):
    estimator = fitted(name)
    pr.export_model(estimator, tmp_path / "own.json")
    assert pr.import_model(tmp_path / "own.json") == pr.import_model(estimator)
    if name[0] in "xl" and name != "xgb-zero-missing":
        booster = estimator.get_booster() if name[0] == "x" else estimator.booster_
        for file in ("m.json", "m.ubj") if name[0] == "x" else ("m.txt",):
            booster.save_model(tmp_path / file)
            result = pr.compare(estimator, tmp_path / file)
            assert (result.same, result.bound) == (True, 0)


@pytest.mark.skipif(from_xgboost.release("xgboost") >= (3, 4), reason="dart then rounds alike")
def test_dart_is_no_copy_of_gbtree_although_their_trees_are_equal():
    rows = np.random.default_rng(0).normal(size=(100_400, 5))
    known, fresh = rows[:400], rows[400:]
    y = 1000 + known[:, 0] + known[:, 1] * known[:, 2]
    plain, dart = (
        xgboost.XGBRegressor(n_estimators=20, max_depth=3, booster=kind, n_jobs=1).fit(known, y)
        for kind in ("gbtree", "dart")
    )
    assert max(abs(plain.predict(fresh) - dart.predict(fresh))) > 1e-4
    assert not pr.compare(plain, dart, tolerance=1e-4).same


def test_labels_are_read_as_the_installed_xgboost_takes_them(monkeypatch):
    document = json.loads(xgboost.XGBRegressor(**XGB).fit(X, Y).get_booster().save_raw("json"))
    forest, document["version"] = document["learner"]["gradient_booster"]["model"], [3, 4, 0]

    def labels(installed, offsets):
        forest["cats"] = {"enc": [{"offsets": offsets, "values": list("éa".encode())}]}
        monkeypatch.setattr(from_xgboost, "release", lambda _: installed)
        return pr.import_model(document).codes

    assert labels((3, 4), [0, 2, 3]) == (("é", "a"),)
    assert labels((2, 1), [0, 2, 3]) == ()
    with refused("install 3.4 or later"):
        labels((3, 2), [0, 2, 3])
    assert len(labels((3, 4), [0, 1, 3])[0]) == 2  # An older release cut these within a character.


def test_a_booster_of_one_class_is_refused_as_such():
    with refused("a classifier of one class"):
        pr.import_model(lightgbm.LGBMClassifier(**LGB).fit(X, np.zeros(len(X))))


def test_early_stopping(tmp_path):
    options = {"n_estimators": 30, "learning_rate": 1.5}
    held_out = [(X[200:], Y[200:])]
    wrapper = xgboost.XGBRegressor(early_stopping_rounds=2, **XGB | options)
    wrapper.fit(X[:200], Y[:200], eval_set=held_out, verbose=False).save_model(tmp_path / "m.json")
    booster = wrapper.get_booster()
    assert_same_predictions(wrapper, wrapper.predict)
    assert_same_predictions(booster, lambda rows: booster.predict(xgboost.DMatrix(rows)))
    with refused("stands for two functions", "ambiguous-model"):
        pr.import_model(tmp_path / "m.json")
    assert pr.compare(wrapper, tmp_path / "m.json", iterations="best")
    for source, iterations in (wrapper, "all"), (booster, "best"):
        (witness, *_) = pr.compare(source, tmp_path / "m.json", iterations=iterations).witnesses
        assert wrapper.predict([witness.row]) != booster.predict(xgboost.DMatrix([witness.row]))
    stop = lightgbm.early_stopping(2, verbose=False)
    light = lightgbm.LGBMRegressor(**LGB | options)
    light.fit(X[:200], Y[:200], eval_set=held_out, callbacks=[stop])
    assert len(pr.import_model(light).trees) == light.best_iteration_ < 30
    assert_same_predictions(light, light.predict)


@pytest.mark.parametrize("labels", [["u", "v", "w"], [30, 10, 20]])
def test_a_frames_categories_are_recoded_as_the_library_does(labels):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("xgboost", minversion="3.1")  # Earlier ones save no labels.
    from sklearn.ensemble import HistGradientBoostingRegressor

    column = pandas.Categorical(np.array(labels)[np.digitize(Y, [-0.5, 0.5])])
    frame = pandas.DataFrame({"a b": X[:, 0], "c": column})
    other = frame.assign(c=frame.c.cat.reorder_categories(sorted(labels, reverse=True)))
    for estimator in (
        xgboost.XGBRegressor(enable_categorical=True, **XGB),
        lightgbm.LGBMRegressor(**LGB),
        HistGradientBoostingRegressor(max_iter=3),
    ):
        raw = pr.import_model(estimator.fit(frame, Y)).raw(other[["c", "a b"]])
        assert [float(x) for (x,) in raw] == pytest.approx(estimator.predict(other), abs=1e-5)


def test_categories_that_the_model_has_no_labels_for_are_refused():
    frame = pytest.importorskip("pandas").DataFrame(X).astype({2: "category"})
    with refused("the model knows the labels of 0"):
        pr.import_model(fitted("lgb-sets")).raw(frame)


def test_the_table_in_the_docs_is_made_with_confirmed_witnesses():
    need_a_current_runtime()
    docs = Path(__file__).parents[3] / "docs"
    lines = runpy.run_path(str(docs / "make_converter_table.py"))["table"](trees=3).splitlines()
    page = (docs / "models.md").read_text("utf-8")
    assert [line for line in lines if "|".join(line.split("|")[:3]) not in page] == []


def test_what_cannot_be_read_is_refused_by_name():
    from sklearn import ensemble, linear_model, pipeline, preprocessing, tree

    class Shifted(tree.DecisionTreeRegressor):
        pass

    line, stump = linear_model.LinearRegression(), tree.DecisionTreeRegressor(max_depth=1)
    for estimator, words in [
        (lightgbm.LGBMRegressor(linear_tree=True, **LGB), "linear leaves"),
        (xgboost.XGBRegressor(booster="gblinear", n_estimators=1), "'gblinear'"),
        (pipeline.make_pipeline(preprocessing.Normalizer(), stump), "Normalizer"),
        (ensemble.AdaBoostRegressor(n_estimators=1), "AdaBoostRegressor"),
        (ensemble.BaggingRegressor(line, 1), "an ensemble of LinearRegression"),
        (ensemble.GradientBoostingRegressor(init=line, n_estimators=1), "(init)"),
        (Shifted(max_depth=1), "Shifted"),
    ]:
        with refused(words, "unsupported-model"):
            pr.import_model(estimator.fit(X, Y))
    for unfitted in ensemble.ExtraTreesRegressor(), xgboost.XGBRegressor(), lightgbm.LGBMRanker():
        with refused("has not been fitted"):
            pr.import_model(unfitted)


def files():
    booster = fitted("xgb-sets").get_booster()
    return {
        "json": bytes(booster.save_raw("json")),
        "ubj": bytes(booster.save_raw("ubj")),
        "text": fitted("lgb-sets").booster_.model_to_string().encode(),
        "onnx": converted("lgb-two").SerializeToString(),
    }


@pytest.mark.parametrize("kind", ["json", "ubj", "text", "onnx"])
def test_a_damaged_file_gets_an_input_error(kind):
    data, random = files()[kind], np.random.default_rng(0)
    for length in range(0, len(data) - 30, len(data) // 60):
        with refused("cannot load the model"):
            pr.import_model(data[:length])
    for place in random.integers(len(data), size=100):
        try:
            model = pr.import_model(data[:place] + random.bytes(1) + data[place + 1 :])
        except pr.InputError:
            continue
        assert len(model.raw([[0.0] * model.dimension])) == 1


def test_lightgbms_text_may_end_only_where_a_writer_ends_it():
    text = files()["text"]
    before, _ = text.split(b"pandas_categorical:")  # As R and the command line write it.
    assert pr.import_model(before) == pr.import_model(text)
    for cut in text.split(b"parameters:")[0], before + b"pandas", before + b"pandas_categorical:":
        with refused("cut short"):
            pr.import_model(cut)


def test_cycles_pickles_and_huge_files_are_refused(tmp_path):
    document = json.loads(files()["json"])
    document["learner"]["gradient_booster"]["model"]["trees"][1]["left_children"][1] = 0
    document["learner"]["gradient_booster"]["model"]["trees"][1]["right_children"][1] = 1
    with refused("node 0 of tree 1 is reached twice"):
        pr.import_model(document)
    text = re.sub(rb"tree_sizes=.*\n", b"", files()["text"])
    with refused("is reached twice"):
        pr.import_model(re.sub(rb"left_child=-?\d+", b"left_child=0", text))
    with refused("it is a pickle"):
        pr.import_model(b"\x80\x04K\x01.")
    with refused("cut short"):
        pr.import_model(b"{i\x01a[$d#L" + (2**60).to_bytes(8, "big"))
    with refused("nests deeper"):
        pr.import_model(b"{i\x01a" + b"[" * 999)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(10**10)
    with refused("over 250,000,000 bytes", "past-limit"):
        pr.import_model(tmp_path / "huge")
