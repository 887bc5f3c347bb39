"""A verdict holds for the rows as users give them: their labels, names, types and gaps."""

import sys

import pytest

import partition_ref as pr
from partition_ref.testing import assert_same_predictions
from tests.helpers import refused
from tests.models.compare.test_compare import STUMP, cut, form
from tests.models.zoo import (
    LGB,
    XGB,
    X,
    Y,
    ensemble,
    lightgbm,
    np,
    onnx,
    pipeline,
    skl2onnx,
    sklearn,
    tree,
    xgboost,
)

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize(
    "model",
    [tree.DecisionTreeRegressor(), xgboost.XGBRegressor(**XGB), lightgbm.LGBMRegressor(**LGB)],
)
def test_a_mask_hides_nothing_from_the_libraries(model):
    model, masked = model.fit(X, Y), np.ma.masked_greater(X, np.median(X))
    raw = pr.import_model(model).raw(masked)
    assert np.allclose(np.array(raw, float).ravel(), model.predict(masked), atol=1e-3)
    assert pr.compare(model, model, data=masked).same


def booster_of_cities():
    pandas = pytest.importorskip("pandas")
    cities = pandas.Categorical.from_codes(np.arange(300) % 3, ["Lima", "Oslo", "Rome"])
    frame = pandas.DataFrame({"city": cities})
    return lightgbm.LGBMRegressor(**LGB).fit(frame, cities.codes * 10).booster_


def test_the_verdict_says_when_no_frame_of_labels_was_run(monkeypatch):
    booster, real = booster_of_cities(), lightgbm.Booster.predict
    assert pr.compare(booster, booster).runs.excuses == ()
    with monkeypatch.context() as patch:
        patch.setattr(lightgbm.Booster, "predict", lambda own, rows: real(own, rows + 0))
        text = "a was run on codes, and not on a frame of labels: it rejects the one that we made."
        assert text in str(pr.compare(booster, booster))
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert "labels: pandas is not installed." in pr.compare(booster, booster).runs.excuses[1]


def test_a_library_that_ignores_the_labels_of_a_frame_contradicts_the_reading(monkeypatch):
    pandas = pytest.importorskip("pandas")
    booster, real = booster_of_cities(), lightgbm.Booster.predict
    assert pr.compare(booster, booster).same

    def on_own_codes(booster, rows):
        if isinstance(rows, pandas.DataFrame):
            rows = rows["city"].cat.codes.to_numpy(float)[:, None]
        return real(booster, rows)

    monkeypatch.setattr(lightgbm.Booster, "predict", on_own_codes)
    for check in pr.compare, lambda model, _: assert_same_predictions(model, model.predict):
        with refused("of a frame with its categories reversed", "contradicted"):
            check(booster, booster)


@pytest.mark.parametrize("labels", [["1", "2"], ["no", "yes"]])
def test_scikit_learn_fitted_on_codes_does_not_pass_against_labels(labels):
    pandas = pytest.importorskip("pandas")
    codes = np.arange(300) % 2
    frames = [{"c": pandas.Categorical.from_codes(codes, labels)}, {"c": codes}]
    a, b = (
        ensemble.HistGradientBoostingRegressor(max_iter=3).fit(pandas.DataFrame(x), codes)
        for x in frames
    )
    result = pr.compare(a, b, missing=False)
    assert result.same is None
    assert "b has no labels" in str(result)


def test_only_a_library_that_respells_names_may_differ_in_them():
    def named(name, library=None):
        return form(STUMP, features=[name], **({"library": library} if library else {}))

    assert pr.compare(named("t 1"), named("t_1", "LightGBM")).same
    assert pr.compare(named("t_1", "ONNX"), named("t-1")).same
    for other in (
        named("t+1"),
        named("t_1", "XGBoost"),
        named("t_1", "LightGBM"),
        named("t+1", "ONNX"),
    ):
        with refused("do not take the same rows"):
            pr.compare(named("t-1"), other)


def test_a_range_keeps_an_end_that_rounds_outwards():
    """The float32 for 0.2 is 0.20000000298, and that for 0.7 is 0.69999998808."""
    for threshold, other, ends in (0.2, 1, (0, 0.2)), (0.69999999, 0, (0.7, 1)):
        a, b = (form(cut(0, x, 1, 2)) for x in (threshold, other))
        assert pr.compare(a, b, ranges={0: ends}).same
        assert pr.compare(a, b, ranges={0: ends}, numbers="float32").same is False


def test_a_range_whose_only_value_is_no_float32_is_refused():
    model = form(STUMP, features=1, only=[[0.1, 0.1, 1, 2]])
    assert pr.compare(model, model, ranges={0: (0, 0.5)}).same
    with refused("holds no value"):
        pr.compare(model, model, ranges={0: (0, 0.5)}, numbers="float32")


def test_a_model_fitted_on_what_pandas_makes_of_a_gap_says_so_without_data():
    model = tree.DecisionTreeRegressor().fit([[0, 10], [0, -(2**63)]], [1, 9])
    assert "no gap in the category columns ['x1']" in pr.compare(model, model).scope
    assert "no gap" not in pr.compare(model.fit([[0, 10], [0, -5]], [1, 9]), model).scope


@pytest.mark.parametrize("has_text", [False, True])
def test_an_encoder_of_flags_with_gaps_is_run_on_objects(has_text, tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"smoker": [True, False, np.nan], "city": ["a", "a", "a"]})
    frame = frame if has_text else frame[["smoker"]]
    encoder = sklearn.preprocessing.OneHotEncoder(handle_unknown="ignore")
    model = pipeline.make_pipeline(encoder, tree.DecisionTreeRegressor()).fit(frame, [1, 2, 3])
    assert pr.import_model(model).raw(frame) == [(1,), (2,), (3,)]
    assert pr.export_model(model, tmp_path / "model.onnx").same
    assert pr.compare(model, tmp_path / "model.onnx", data=frame).data.differing == ()
    booster = ensemble.HistGradientBoostingRegressor(categorical_features=list(frame), max_iter=2)
    assert pr.compare(booster.fit(frame, [1, 2, 3]), booster).same


def test_objects_are_rounded_where_a_pipeline_is_read_for_float32(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame, steps = (
        pandas.DataFrame({"smoker": [True, False, np.nan], "age": 1}),
        sklearn.preprocessing,
    )
    columns = sklearn.compose.make_column_transformer(
        (steps.OneHotEncoder(), ["smoker", "city"]), (steps.StandardScaler(), ["age"])
    )
    model = pipeline.make_pipeline(columns, tree.DecisionTreeRegressor())
    model.fit(frame.assign(city="a"), [1, 2, 3])
    assert pr.export_model(model, tmp_path / "model.onnx", numbers="float32").same


def test_sparse_rows_have_gaps_for_two_models_of_xgboost():
    flags = (X > 0) * 1.0
    a, b = (
        xgboost.XGBRegressor(n_estimators=2, tree_method=x).fit(flags[:, :2], flags[:, :2] @ [1, 2])
        for x in ("exact", "hist")
    )
    rows, whole = pytest.importorskip("scipy.sparse").csr_matrix(flags[:, :2]), {"integers": [0, 1]}
    assert "in dense rows" in pr.compare(a, b, missing=False, **whole).scope
    assert {x.kind for x in pr.compare(a, b, missing=False, data=rows, **whole).witnesses} == {
        "sparse"
    }
    result = pr.compare(a, b, data=rows, **whole)
    assert result.same is False
    for witness in result.witnesses:
        assert a.predict([witness.row]) != b.predict([witness.row])


def test_the_report_says_that_a_booster_takes_any_category_as_its_code(tmp_path):
    model = xgboost.XGBRegressor(**XGB).fit(X, Y)
    assert "may take its codes" in pr.export_model(model, tmp_path / "model.onnx").scope
    selected = pipeline.make_pipeline(sklearn.feature_selection.VarianceThreshold().fit(X), model)
    assert "may take its codes" in pr.compare(selected, model).scope
    assert "codes" not in pr.compare(model, model).scope


@pytest.mark.parametrize("unknown", ["ignore", "error"])
def test_a_text_that_fills_a_column_of_numbers_is_an_unknown_category(unknown, tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"deck": [0, 1, 2, 0], "sex": ["f", "m", "f", np.nan]})
    model = pipeline.make_pipeline(
        sklearn.impute.SimpleImputer(strategy="constant", fill_value="missing"),
        sklearn.preprocessing.OneHotEncoder(handle_unknown=unknown),
        tree.DecisionTreeRegressor(random_state=0),
    ).fit(frame, [1, 2, 3, 4])
    assert pr.export_model(model, tmp_path / "model.onnx").same
    read, gappy = pr.import_model(model), frame.assign(deck=np.nan)
    assert read.raw(frame) == [(1,), (2,), (3,), (4,)]
    if unknown == "ignore":
        assert [x for (x,) in read.raw(gappy)] == model.predict(gappy).tolist()
    else:
        with refused("own library raises an error"):
            read.raw(gappy)


def test_an_array_in_the_other_byte_order_is_refused_where_it_would_be_misread(tmp_path):
    model, swapped = tree.DecisionTreeRegressor().fit(X, Y), X.astype(X.dtype.newbyteorder())
    pr.export_model(model, tmp_path / "model.onnx")
    assert pr.compare(model, model, data=swapped).same
    for other in tmp_path / "model.onnx", xgboost.XGBRegressor(**XGB).fit(X, Y):
        with refused('Give X.astype("float64")'):
            pr.compare(model, other, data=swapped)


def test_a_strict_encoder_s_verdict_leaves_out_the_gaps_that_are_not_nan(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"city": pandas.array(["Lima", "Oslo", None], "string")})
    model = pipeline.make_pipeline(
        sklearn.impute.SimpleImputer(missing_values=pandas.NA, strategy="most_frequent"),
        sklearn.preprocessing.OneHotEncoder(),
        tree.DecisionTreeRegressor(),
    ).fit(frame, [1, 2, 1])
    assert "no None or pandas.NA" in pr.export_model(model, tmp_path / "model.onnx").scope
    with refused("give NaN instead"):
        pr.compare(model, tmp_path / "model.onnx", data=frame)


def test_an_imputer_may_fill_with_nan():
    imputer = sklearn.impute.SimpleImputer(
        strategy="constant", fill_value=np.nan, add_indicator=True
    )
    rows = [[0], [1], [np.nan]]
    model = pipeline.make_pipeline(imputer, tree.DecisionTreeRegressor()).fit(rows, [1, 1, 3])
    assert pr.import_model(model).raw(rows) == [(1,), (1,), (3,)]


def test_lightgbm_rounds_a_list_with_none(tmp_path):
    dates, labels = 59000 + np.arange(200)[:, None] / 1000, np.arange(200) // 10 % 2
    model = lightgbm.LGBMRegressor(**LGB, min_child_samples=3).fit(dates, labels)
    assert "a list with None" in pr.export_model(model, tmp_path / "model.onnx").scope
    assert "None" not in pr.compare(model, model).scope
    rows = [*dates.tolist(), [None]]
    for source in model, model.booster_:
        leaves = source.predict(rows, pred_leaf=True).tolist()
        assert list(map(list, pr.import_model(source).apply(rows))) == leaves
        assert leaves[:-1] != source.predict(dates, pred_leaf=True).tolist()


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_the_least_integer_of_a_graph_s_type_is_compared(dtype):
    least = np.iinfo(dtype).min
    rows = np.array([[0], [1], [least]], dtype)
    imputer = sklearn.impute.SimpleImputer(missing_values=least, strategy="constant", fill_value=1)
    model = pipeline.make_pipeline(imputer, tree.DecisionTreeRegressor()).fit(rows, [0, 9, 9])
    graph = skl2onnx.to_onnx(model[-1], rows.astype("int64"))
    graph.graph.input[0].type.tensor_type.elem_type = getattr(onnx.TensorProto, dtype.upper())
    assert [x.row for x in pr.compare(model, graph).witnesses] == [[least]]
    assert pr.compare(model[-1], graph, data=rows).same


def test_a_pipeline_for_sparse_rows_is_not_failed_against_its_own_booster():
    rows = pytest.importorskip("scipy.sparse").csr_matrix(X)
    chosen = sklearn.compose.make_column_transformer(
        ("passthrough", [0, 1, 2, 3]), sparse_threshold=1
    )
    model = pipeline.make_pipeline(chosen, xgboost.XGBRegressor(**XGB)).fit(rows, Y)
    with refused("takes only sparse rows", "unsupported-model"):
        pr.compare(model, model[-1], data=rows)
