"""Pipelines and their graphs, held to what the real libraries predict and reject."""

import math
import pickle
from copy import deepcopy

import pytest

import partition_ref as pr
from partition_ref.models import doubles
from partition_ref.models.categories import OTHER_TEXT
from partition_ref.testing import probes
from tests.helpers import refused
from tests.models.zoo import (
    converters,
    lightgbm,
    need_a_current_runtime,
    np,
    onnx,
    onnxruntime,
    xgboost,
)

pd = pytest.importorskip("pandas")
conversions = pytest.importorskip("conversions")

from skl2onnx.sklapi import CastTransformer  # noqa: E402
from sklearn import decomposition, ensemble, impute, model_selection, preprocessing  # noqa: E402
from sklearn.compose import make_column_transformer as split  # noqa: E402
from sklearn.feature_selection import VarianceThreshold  # noqa: E402
from sklearn.pipeline import make_pipeline as chain  # noqa: E402
from sklearn.tree import DecisionTreeRegressor  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore")

X, Y = conversions.customers(300, 0)
X["level"] = np.where(X.score.isna(), np.nan, X.rooms - 3.0)
Standard, Imputer = preprocessing.StandardScaler, impute.SimpleImputer
Ordinal, MaxAbs = preprocessing.OrdinalEncoder, preprocessing.MaxAbsScaler


def hot(**options):
    return preprocessing.OneHotEncoder(**{"handle_unknown": "ignore"} | options)


def tree():
    return DecisionTreeRegressor(max_depth=4, random_state=0)


def xgb():
    return xgboost.XGBRegressor(n_estimators=2, max_depth=3, n_jobs=1)


def lgb(**options):
    return lightgbm.LGBMRegressor(n_estimators=2, max_depth=3, n_jobs=1, verbose=-1, **options)


def fit(columns, *steps):
    if isinstance(steps[-1], xgboost.XGBModel) and "__sklearn_tags__" not in vars(xgboost.XGBModel):
        pytest.skip("scikit-learn's pipelines cannot predict with XGBoost before 2.1.4")
    return chain(*deepcopy(steps)).fit(X[columns], Y), X[columns]


RARE = hot(min_frequency=0.12, handle_unknown="infrequent_if_exist")
CODED = Ordinal(handle_unknown="use_encoded_value", unknown_value=-2, encoded_missing_value=9)
BLANKS = Imputer(missing_values="", strategy="constant", fill_value="none")
PIPELINES = {
    "standard": (["income", "score"], Standard(), tree()),
    "min-max": (["income", "score"], preprocessing.MinMaxScaler((-0.3, 0.7), clip=True), xgb()),
    "robust": (["balance", "age"], preprocessing.RobustScaler(), lgb(zero_as_missing=True)),
    "casts": (["income", "age"], MaxAbs(), CastTransformer(), Standard(), lgb()),
    "numpy": (["income", "age"], preprocessing.FunctionTransformer(np.float32), Standard(), lgb()),
    "imputers": (["sensor", "tenure"], Imputer(), Imputer(missing_values=-999.0), lgb()),
    "indicators": (["score", "tenure"], Imputer(add_indicator=True), Standard(), tree()),
    "sparse": (["city", "channel"], hot(drop="first"), MaxAbs(), xgb()),
    "dense": (["city", "channel"], split((hot(), [0, 1]), sparse_threshold=0), xgb()),
    "sparse zeros": (
        ["balance", "plan"],
        split((MaxAbs(), [0]), (hot(), [1]), sparse_threshold=1.0),
        xgb(),
    ),
    "rare": (["city", "plan"], split((RARE, [0, 1])), tree()),
    "blanks": (["job", "plan"], split((chain(BLANKS, hot()), [0, 1])), tree()),
    "strict": (
        ["grade", "plan"],
        split((hot(handle_unknown="error"), [0]), (Ordinal(), [1])),
        lgb(),
    ),
    "ordinal": (["level", "channel"], split((CODED, [0]), (CODED, [1])), tree()),
    "numbers": (["age", "tenure"], Imputer(strategy="constant"), hot(max_categories=None), tree()),
}


def frame_of(model, rows):
    cells = pd.DataFrame([model.labelled(x) for x in rows], columns=model.axis_names, dtype=object)
    singles, texts = model.float32_columns or (), model.category_labels
    names = enumerate(model.axis_names)
    return cells.astype({x: "f" if i in singles else "d" for i, x in names if i not in texts})


def assert_read_rightly(model, predict):
    """The library gives our outputs beside every face, and raises just past what we accept."""
    columns = [x.members() for x in model.accepts]
    rows = probes(model, missing=True)
    for axis, labels in model.category_labels.items():
        codes = (x for x in range(len(labels)) if doubles.holds(columns[axis], doubles.key_of(x)))
        rows += [[*rows[0][:axis], float(x), *rows[0][axis + 1 :]] for x in codes]
    for axis in (axis for axis, x in enumerate(model.accepts) if x.is_whole):
        rows = [x for x in rows if x[axis] % 1 == 0]
    assert len(rows) > 4
    ours = [float(x) for (x,) in model.raw(rows)]
    assert np.ravel(predict(frame_of(model, rows))) == pytest.approx(ours, abs=1e-5)
    for axis, members in enumerate(columns):
        labels = model.category_labels.get(axis)
        edges = [doubles.double_of(x) for x in doubles.complement(members)[::2][:3]]
        for x in [*(map(float, range(len(labels))) if labels else edges), math.nan]:
            if not (doubles.holds(members, doubles.key_of(x)) or model.accepts[axis].is_whole):
                with pytest.raises(Exception, match=r"NaN|infinity|nknown"):
                    predict(frame_of(model, [[*rows[0][:axis], x, *rows[0][axis + 1 :]]]))


@pytest.mark.parametrize("numbers", ["float64", "float32"])
@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_is_read_as_it_runs(name, numbers):
    pipeline, _ = fit(*PIPELINES[name])
    assert_read_rightly(pr.import_model(pipeline, numbers=numbers), pipeline.predict)


@pytest.mark.parametrize("name", sorted(PIPELINES.keys() - {"indicators", "numpy"}))
def test_a_graph_is_read_as_it_runs(name):
    graph = converters.converted_pipeline(*fit(*PIPELINES[name]))
    model = pr.import_model(graph)
    assert_read_rightly(model, lambda rows: converters.run_on_frame(graph, rows)[1])


@pytest.mark.parametrize("number", [0, 7, 24])
def test_the_real_libraries_confirm_a_verdict_of_the_benchmark(number, tmp_path):
    need_a_current_runtime()
    verdict, _, exported, *_ = conversions.outcome(*conversions.cases()[number][1:], tmp_path, 300)
    assert (verdict in ("PASS", "FAIL"), exported) == (True, "PASS")


def test_a_sparse_matrix_means_missing_values_to_xgboost():
    sparse, rows = fit(["city", "plan"], hot(), xgb())
    graph = converters.converted_pipeline(sparse, rows)
    assert pr.compare(sparse[-1], converters.converted(sparse[-1])).same
    result = pr.compare(sparse, graph, data=rows)
    real = np.flatnonzero(conversions.differing(sparse, graph, rows))
    assert (result.same, list(result.data.differing)) == (False, real.tolist())
    sparse[0].sparse_output = False
    assert pr.compare(sparse, graph, data=rows).same


def test_the_type_of_the_columns_is_chosen_and_stated(tmp_path):
    pipeline, rows = fit(["income", "age"], preprocessing.MinMaxScaler(), xgb())
    singles = rows.astype("float32")
    graph = converters.converted_pipeline(pipeline.fit(singles, Y), rows)
    wide = pr.compare(pipeline, graph)
    assert (wide.same, wide.only_on, "a must be given its numbers as float64" in wide.scope) == (
        (False, None, True)
    )
    for options in {"numbers": "float32"}, {"data": singles}, {"numbers": "float32", "data": rows}:
        for source in pipeline, pickle.loads(pickle.dumps(wide.models[0])):
            result = pr.compare(source, graph, **options)
            assert (result.same, "its numbers as NumPy's float32" in result.scope) == (True, True)
    # One column of integers makes the scaler compute in doubles.
    mixed = pr.compare(pipeline, graph, data=singles.astype({"age": "int64"}))
    assert (mixed.same, "float32 in ['income']" in mixed.scope) == (False, True)
    pr.export_model(mixed.models[0], path := tmp_path / "mixed.onnx")
    assert "export_model(result.models[0], " in str(mixed)
    assert pr.compare(pipeline, path, data=singles.astype({"age": "int64"})).same
    with refused("with the int8 in column 'age'"):
        pr.compare(pipeline, graph, data=singles.astype({"age": "int8"}))


def test_an_integer_input_has_only_whole_numbers_and_is_not_given_as_float32():
    pipeline, rows = fit(["income", "rooms"], split((Standard(), [0, 1])), tree())
    graph = converters.converted_pipeline(pipeline, rows)
    with refused("has 1.5 in column 'rooms', where a graph takes only integers"):
        pr.compare(pipeline, graph, data=rows.assign(rooms=1.5))
    result = pr.compare(pipeline, graph, numbers="float32")
    assert "only whole numbers in ['rooms']" in result.scope
    assert result.models[0].float32_columns == {0}
    assert {x.row[1] % 1 for x in result.witnesses} == {0}


def test_an_integer_is_compared_with_a_threshold_as_a_float32():
    rows = np.array([[2**25], [2**25 + 8]])
    model = ensemble.ExtraTreesClassifier(1, random_state=0).fit(rows, [0, 1])
    graph = converters.skl2onnx.to_onnx(model, rows)
    every = [[x] for x in range(2**25, 2**25 + 9)]
    real = converters.run(graph, every)[1][:, 1].tolist()
    assert [x for (x,) in pr.import_model(graph).raw(every)] == real


def test_a_text_that_neither_model_knows_is_compared_too():
    pipeline, rows = fit(["city", "plan"], split((CODED, [0, 1])), tree())
    other = deepcopy(pipeline)
    other[0].transformers_[0][1].unknown_value = 99
    result = pr.compare(pipeline, other, data=rows)
    assert (result.same, result.data.differing) == (False, ())
    assert all(OTHER_TEXT in x.row or any(y != y for y in x.row) for x in result.witnesses)
    new = rows[:1].assign(city="Atlantis", plan="free")
    assert pipeline.predict(new) != other.predict(new)
    assert pr.compare(pipeline, other, data=new).data.differing == (0,)
    known = {"city": set(rows.city), "plan": set(rows.plan)}
    result = pr.compare(pipeline, other, ranges=known, missing=False)
    assert result.same
    assert "only the stated texts in ['city', 'plan']" in result.scope


def renamed(graph, old, new):
    for attribute in (x for node in graph.graph.node for x in node.attribute):
        attribute.strings[:] = [new if x == old else x for x in attribute.strings]
    return graph


def test_a_misspelt_category_is_found():
    pipeline, rows = fit(["city", "plan"], hot(), tree())
    graph = renamed(converters.converted_pipeline(pipeline, rows), b"Lima", b"lima")
    assert {x.row[0] for x in pr.compare(pipeline, graph).witnesses} <= {"Lima", "lima"}
    assert pr.compare(graph, pipeline).same is False
    pipeline, rows = fit(["city", "plan"], hot(handle_unknown="error"), tree())
    graph = renamed(converters.converted_pipeline(pipeline, rows), b"Lima", b"lima")
    causes = [x.cause for x in pr.compare(pipeline, graph).witnesses]
    assert causes == ["b raises an error on 'Lima' in column 'city', which a takes"]


def test_a_graph_that_alone_refuses_a_category_fails():
    pipeline, rows = fit(*PIPELINES["rare"])
    result = pr.compare(pipeline, graph := converters.converted_pipeline(pipeline, rows))
    assert [(x.kind, x.row[0]) for x in result.witnesses] == [("refusal", OTHER_TEXT)]
    assert conversions.is_confirmed(result, pipeline, graph, rows)
    known = {"city": set(rows.city), "plan": set(rows.plan)}
    assert pr.compare(pipeline, graph, ranges=known, missing=False).same
    pipeline, rows = fit(["grade", "rooms"], hot(handle_unknown="error"), tree())
    graph = converters.converted_pipeline(pipeline, rows)
    assert pr.compare(graph, pipeline).same
    encoder = next(x for x in graph.graph.node if x.op_type == "OneHotEncoder")
    encoder.attribute[0].ints[0] = 11
    assert [(x.kind, x.row[0]) for x in pr.compare(graph, pipeline).witnesses] == [("refusal", 10)]


def test_many_codes_become_one_run(tmp_path):
    rows = pd.DataFrame({"zip": [f"{i:03}" for i in range(200)]}, dtype=object)
    pipeline = chain(CODED, tree()).fit(rows, np.arange(200) // 30 % 3)
    model = pr.import_model(pipeline)
    assert max(len(x.values) for x in model.trees[0].forks) <= 4
    assert_read_rightly(model, pipeline.predict)
    assert pr.export_model(pipeline, tmp_path / "model.onnx").same


def test_a_graph_is_fed_by_name():
    pipeline, rows = fit(["job", "city", "plan"], split((hot(), ["plan", "city"])), tree())
    graph = converters.converted_pipeline(pipeline, rows[["plan", "city"]])
    assert pr.compare(pipeline, graph, data=rows).same
    assert pr.compare(graph, pipeline, data=rows).same


def test_a_pipeline_of_text_is_not_the_graph_of_its_last_step():
    pipeline, _ = fit(["city", "plan"], Ordinal(), xgb())
    with refused("b takes numbers or codes in column 'city'"):
        pr.compare(pipeline, converters.converted(pipeline[-1]))


@pytest.mark.parametrize("name", ["strict", "sparse zeros", "imputers"])
def test_the_json_form_keeps_a_pipeline(name, tmp_path):
    pipeline, rows = fit(*PIPELINES[name])
    for source in pipeline, converters.converted_pipeline(pipeline, rows):
        pr.export_model(source, path := tmp_path / "model.json")
        assert pr.import_model(path) == pr.import_model(source)


def test_the_json_form_is_of_one_type(tmp_path):
    pipeline, _ = fit(*PIPELINES["standard"])
    pr.export_model(pipeline, path := tmp_path / "model.json")
    with refused("exported for another type"):
        pr.compare(pipeline, path, numbers="float32")
    pr.export_model(pipeline, path, numbers="float32")
    assert pr.compare(pipeline, path, numbers="float32").same
    assert pr.compare(pipeline, path).same is False


def test_a_search_is_its_best_model():
    inner = model_selection.RandomizedSearchCV(tree(), {"max_depth": [1, 4]}, n_iter=2, cv=2)
    pipeline, rows = fit(["income", "age"], Standard(), inner)
    assert_read_rightly(pr.import_model(pipeline), pipeline.predict)
    with refused("has not been fitted with refit=True"):
        pr.import_model(inner.set_params(refit=False).__sklearn_clone__().fit(rows, Y))


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([decomposition.PCA()], "the step PCA, which mixes columns"),
        ([preprocessing.Normalizer()], "the step Normalizer"),
        ([split((impute.KNNImputer(), [0, 1]))], "the step KNNImputer"),
        ([type("Mine", (Standard,), {})()], "the step Mine"),
        (
            [CastTransformer(dtype=int)],
            "to int64",
        ),
        ([Standard(copy=False)], "copy=False"),
        ([hot(), Imputer()], "a sparse matrix to its SimpleImputer"),
        ([Ordinal(dtype=np.float16), Standard()], "computes in float16"),
    ],
)
def test_other_steps_are_refused_by_name(steps, words):
    with refused(words, "unsupported-model"):
        pr.import_model(fit(["age", "rooms"], *steps, tree())[0])


def test_text_that_is_not_understood_is_refused():
    rows = pd.DataFrame({"x": ["1", "2", None]}, dtype=object)
    with refused("the category None", "unsupported-model"):
        pr.import_model(chain(hot(), tree()).fit(rows, [1, 2, 3]))
    both = split((hot(), [0]), ("passthrough", [0]), sparse_threshold=0)
    with refused("as both text and numbers", "unsupported-model"):
        pr.import_model(chain(both, tree()).fit(rows[:2], [1, 2]))


def test_a_step_that_computes_otherwise_than_we_read_is_refused(monkeypatch):
    pipeline, _ = fit(*PIPELINES["standard"])
    monkeypatch.setattr(
        Standard, "transform", lambda self, x: (np.asarray(x) - self.mean_) * (1 / self.scale_)
    )
    with refused("a pipeline whose steps turn", "unsupported-model"):
        pr.import_model(pipeline)


def test_graphs_that_mix_or_lose_columns_are_refused():
    pipeline, rows = fit(["age", "income"], decomposition.PCA(), tree())
    with refused("the ONNX node 'MatMul'", "unsupported-model"):
        pr.import_model(converters.converted_pipeline(pipeline, rows))
    pipeline, rows = fit(["score", "tenure"], Imputer(add_indicator=True), tree())
    with refused("the nodes before it make only 2"):
        pr.import_model(converters.converted_pipeline(pipeline, rows))
    graph = converters.converted_pipeline(*fit(*PIPELINES["standard"]))
    graph.graph.node[0].attribute.append(onnx.helper.make_attribute("power", 2))
    with refused("the Scaler attribute 'power'", "unsupported-model"):
        pr.import_model(graph)


@pytest.mark.parametrize("low", [0, -1, 5])
def test_consecutive_categories_are_not_taken_for_a_limit_on_the_size(low):
    rows = pd.DataFrame({"rooms": np.arange(30) % 3 + low})
    lenient, strict = (
        chain(hot(handle_unknown=x), tree()).fit(rows, rows.rooms) for x in ("ignore", "error")
    )
    graph = converters.skl2onnx.to_onnx(strict, rows[:1].to_numpy())
    assert pr.compare(lenient, graph).witnesses[0].kind == "refusal"


def test_an_input_out_of_place_is_refused_beside_a_wide_one():
    from skl2onnx.common.data_types import FloatTensorType

    pipeline, _ = fit(["age", "income", "rooms", "balance"], tree())

    def graph(*inputs):
        types = [(name, FloatTensorType([None, width])) for name, width in inputs]
        whole = chain(split(("passthrough", [0, 1, 2, 3])), pipeline[-1])
        whole[0].fit(np.zeros((1, 4)))
        return converters.skl2onnx.convert_sklearn(whole, initial_types=types)

    assert pr.compare(pipeline, graph(("age", 1), ("income", 1), ("rest", 2)), missing=False).same
    with pytest.raises(pr.InputError, match="'income' starts at its column 0"):
        pr.compare(pipeline, graph(("income", 1), ("age", 1), ("rest", 2)))
    pairs = ("left", 2), ("right", 2)
    assert pr.compare(graph(*pairs), graph(*pairs)).same
    with refused("'left' starts at its column 0, but the other model has it at column 2"):
        pr.compare(graph(*pairs), graph(*reversed(pairs)))


@pytest.mark.parametrize("dtype", ["int8", "bool", "int64", "float32"])
def test_a_column_that_is_dropped_late_has_a_say_in_the_type(dtype):
    rows = X[["age", "income"]].astype("float32").assign(flag=np.zeros(len(X), dtype))
    early = chain(split(("passthrough", ["age", "income"])), Standard(), tree()).fit(rows, Y)
    assert "dropped" not in pr.compare(early, early, data=rows).scope
    late = chain(Standard(), VarianceThreshold(), tree()).fit(rows, Y)
    assert "even in the dropped ['flag']" in pr.compare(late, late, numbers="float32").scope
    if dtype in ("int8", "bool"):
        with refused(f"with the {dtype} in column 'flag'"):
            pr.compare(late, late, data=rows)
    else:
        scope = pr.compare(late, late, data=rows).scope
        assert ("64 bits elsewhere" in scope) == (late[0].transform(rows).dtype == "float64")


def test_a_graph_that_lacks_an_imputers_indicators_is_refused_as_such():
    pipeline, rows = fit(["level", "age"], Imputer(add_indicator=True), VarianceThreshold(), tree())
    with refused("a node picks feature 2 (from 0), but the nodes before it make only 2"):
        pr.import_model(converters.converted_pipeline(pipeline, rows))


@pytest.mark.parametrize("steps", [(hot(), tree()), (Standard(), lgb()), (tree(),)])
def test_scikit_learn_takes_a_category_column_of_numbers_as_those_numbers(steps, tmp_path):
    rows = pd.DataFrame({"deck": pd.Categorical(np.resize([30, 10, 20, np.nan], 200))})
    pipeline = chain(*deepcopy(steps)).fit(rows, rows.deck.cat.codes)
    raw = [float(x) for (x,) in pr.import_model(pipeline).raw(rows)]
    assert raw == pytest.approx(pipeline.predict(rows))
    pr.export_model(pipeline, path := tmp_path / "model.onnx")
    result = pr.compare(pipeline, path, data=rows)
    assert (result.same, result.data.outside) == (True, 0)
    assert "no gap in the category columns ['deck']" in result.scope


def test_a_first_step_that_is_switched_off_keeps_the_names():
    pipeline, rows = fit(["age", "income"], "passthrough", split((Standard(), ["age"])), tree())
    assert pr.compare(pipeline, deepcopy(pipeline), data=rows).same


def test_a_column_with_an_empty_name_cannot_be_an_input(tmp_path):
    rows = X[["age", "city"]].rename(columns={"age": ""})
    pipeline = chain(split((hot(), ["city"]), remainder="passthrough"), tree()).fit(rows, Y)
    with refused("the name of one is empty"):
        pr.export_model(pipeline, tmp_path / "model.onnx")


def test_a_dropped_column_of_the_data_may_hold_dates(tmp_path):
    rows = X[["age", "income"]].assign(day=pd.date_range("2020-01-01", periods=len(X)))
    pipeline = chain(split(("passthrough", ["age", "income"])), tree()).fit(rows, Y)
    path = tmp_path / "model.onnx"
    assert pr.export_model(pipeline, path).same
    result = pr.compare(pipeline, path, data=rows)
    assert (result.same, result.data.rows) == (True, len(X))
    with refused("Column 'income' cannot be used: X[0][1] is 'n/a?'"):
        pr.compare(pipeline, path, data=rows.assign(income="n/a?"))


def test_a_pipeline_that_was_stopped_early_runs_only_its_best_iteration():
    pipeline, rows = fit(["age", "income"], Standard(), xgb())
    assert len(pr.import_model(pipeline, iterations="all").trees) == 2
    pipeline[-1].set_params(n_estimators=30, learning_rate=1.5, early_stopping_rounds=2)
    held_out = [(pipeline[0].transform(rows[200:]), Y[200:])]
    pipeline.fit(rows[:200], Y[:200], xgbregressor__eval_set=held_out, xgbregressor__verbose=False)
    assert len(pr.import_model(pipeline).trees) == pipeline[-1].best_iteration + 1
    with refused("predicts with the best iteration of its last step"):
        pr.import_model(pipeline, iterations="all")


def test_a_pipeline_that_takes_only_sparse_rows_is_exported_for_them(tmp_path):
    sparse = pytest.importorskip("scipy.sparse")
    fit(["age"], xgb())  # This skips an old XGBoost.
    dense = np.diag([1.0, 2, 3, 4, 5, 6]).repeat(5, axis=0)
    rows, y = sparse.csr_matrix(dense), 100 * (dense[:, 0] == 0)
    pipeline = chain(split(("passthrough", [0, 1])), xgb()).fit(rows, y)
    path = tmp_path / "model.onnx"
    assert "store no zeros" in pr.export_model(pipeline, path).scope
    (got,) = onnxruntime.InferenceSession(path).run(None, {"X": dense})
    assert got.ravel() == pytest.approx(pipeline.predict(rows), abs=1e-4)
    assert pr.compare(pipeline, path, data=rows).same


def test_none_is_an_unknown_category_and_the_text_nan_is_ambiguous(tmp_path):
    def column(*cells):
        return pd.DataFrame({"city": pd.Series(cells, dtype=object)})

    pipeline = chain(hot(), tree()).fit(column("a", "b", np.nan), [0, 1, 100])
    scope = pr.export_model(pipeline, path := tmp_path / "model.onnx").scope
    assert 'no None or pandas.NA, and any text but "nan"' in scope
    assert pr.import_model(pipeline).raw(column(None)) == [tuple(pipeline.predict(column(None)))]
    assert pr.compare(pipeline, path, data=column(None)).same
    for pair in (pipeline, path), (path, pipeline):
        with pytest.raises(pr.InputError, match="only a graph takes for a missing value"):
            pr.compare(*pair, data=column("nan"))
    with pytest.raises(pr.InputError, match="only a graph takes for the category"):
        pr.import_model(chain(hot(), tree()).fit(column("a", "None"), [0, 1])).raw(column(None))
    spelled = chain(hot(), tree()).fit(column("a", "b", "nan"), [0, 1, 100])
    assert pr.export_model(spelled, path, missing=False).same
    result = pr.compare(spelled, path)
    assert (result.same, result.to_export) == (False, None)


def test_a_fill_value_that_integers_would_truncate_is_refused(tmp_path):
    rows = np.array([[2.5], [2.5], [2], [3], [-1]])
    model = chain(Imputer(missing_values=-1, strategy="most_frequent"), tree())
    model.fit(rows, [50, 50, 0, 0, 50])
    assert (*model.predict([[-1.0]]), *model.predict([[-1]])) == (50, 0)
    assert "with floats in ['x0']" in pr.export_model(model, tmp_path / "model.onnx").scope
    graph = onnx.load(tmp_path / "model.onnx")
    graph.graph.input[0].type.tensor_type.elem_type, graph.graph.input[0].name = 7, "whole"
    graph.graph.node.insert(0, onnx.helper.make_node("Cast", ["whole"], ["X"], to=11))
    with refused("fills column 'x0' with a fraction"):
        pr.compare(model, graph)


def test_the_verdict_says_in_what_form_a_booster_must_be_given_its_rows(tmp_path):
    def scope(booster, rows, **options):
        fitted = booster.fit(rows[:, None], rows % 7, **options)
        return pr.export_model(fitted, tmp_path / "model.onnx").scope

    steps = np.arange(200)
    assert scope(lgb(), steps) == (
        "all doubles, with NaN, with no numbers in a category column (a booster may take its "
        "codes), given as native float64 or float32 (LightGBM may round integers, objects or a "
        "list with None to float32)"
    )
    assert "may round integers" in scope(lgb(), 1_700_000_000 + 100 * steps)
    assert "as codes in ['x0']" in scope(
        lgb(min_data_per_group=1), steps % 7, categorical_feature=[0]
    )
    coded = chain(split(("passthrough", [0])), lgb(min_data_per_group=1))
    assert "as codes in ['x0']" in scope(coded, steps % 7, lgbmregressor__categorical_feature=[0])
    signed = lgb().fit((steps % 3 - 1.0)[:, None], steps % 3 == 0)
    assert "not -1e-35 in a sparse row" in pr.export_model(signed, tmp_path / "model.onnx").scope
    assert "in dense rows" in scope(xgb(), steps)
    assert "in dense rows" in scope(chain(MaxAbs(), tree()), steps)
    estimator = lgb().fit(steps[:, None], steps)
    assert "objects or a list" in pr.compare(estimator, estimator.booster_).scope
    times = 1_700_000_000 + 100 * steps
    assert "may round integers" in scope(chain(Imputer(strategy="most_frequent"), lgb()), times)
    arrays = chain(split(("passthrough", [0])), lgb()).fit(times[:, None], times % 7)
    assert "may round integers" in pr.compare(arrays, deepcopy(arrays)).scope
    assert (
        "in dense rows"
        in pr.compare(fit(["age"], MaxAbs(), xgb())[0], tmp_path / "model.onnx").scope
    )


@pytest.mark.parametrize("zero_as_missing", [False, True])
def test_lightgbm_keeps_a_tiny_value_in_a_sparse_row(zero_as_missing):
    rows = pd.DataFrame({"kind": np.arange(300.0) % 7, "x": np.arange(300.0) % 3 - 1})
    steps = split((hot(), ["kind"]), remainder="passthrough", sparse_threshold=1.0)
    pipeline = chain(steps, lgb(zero_as_missing=zero_as_missing)).fit(rows, rows.x)
    assert_read_rightly(pr.import_model(pipeline), pipeline.predict)


@pytest.mark.parametrize("singles", [["income"], ["income", "age"]])
def test_a_float32_column_of_the_data_holds_float32s_for_both_models(singles):
    model, rows = fit(["income", "age"], Imputer(), lgb())
    rows = rows.dropna().astype(float).astype(dict.fromkeys(singles, "float32"))
    result = pr.compare(model, model[-1], missing=False, data=rows)
    assert (result.same, result.data.is_rounded) == (True, False)
    assert ("only float32 values in ['income']" in result.scope) == (len(singles) == 1)


def test_the_report_says_that_the_data_were_rounded():
    model, rows = fit(["income"], Standard(), tree())
    result = pr.compare(model, deepcopy(model), numbers="float32", data=rows)
    assert "300 rows, once rounded to float32, 0 get" in str(result)


def test_a_pipeline_that_cannot_be_read_is_run_in_the_type_that_was_asked_for(tmp_path):
    rows = (np.random.default_rng(0).integers(0, 40, (400, 3)) / 10).astype("float32")
    model = chain(Standard(), DecisionTreeRegressor(random_state=0)).fit(rows, np.arange(400) % 7)
    pr.export_model(model, tmp_path / "model.onnx", numbers="float32")
    model[0].copy = False
    with refused("none showed a difference"):
        pr.compare(model, tmp_path / "model.onnx", numbers="float32")


def test_a_graph_does_not_take_pandas_na_for_a_gap(tmp_path):
    rows = pd.DataFrame({"city": ["a", "b", None] * 9}).convert_dtypes()
    imputer = Imputer(missing_values=pd.NA, strategy="constant", fill_value="gap")
    model = chain(imputer, CODED, tree()).fit(rows, rows.city.isna() * 9.0)
    assert "no None or pandas.NA" in pr.export_model(model, tmp_path / "model.onnx").scope
    result = pr.compare(model, tmp_path / "model.onnx", data=rows)
    assert result.data.differing == tuple(range(2, 27, 3))


def test_numbers_in_a_frames_column_of_text_are_not_taken_for_codes():
    rows = pd.DataFrame({"zone": list("123") * 9})
    model = chain(hot(), tree()).fit(rows, np.arange(27) % 3)
    with refused("has the category 1"):
        pr.compare(model, deepcopy(model), data=rows.astype(int))


def test_a_frame_must_keep_its_categories_if_a_code_is_missing_to_xgboost(tmp_path):
    rows = pd.DataFrame({"kind": pd.Categorical(list("abc") * 30)})
    model = xgb().set_params(enable_categorical=True, missing=0).fit(rows, rows.kind.cat.codes)
    result = pr.export_model(model, tmp_path / "model.onnx")
    assert ("must list just those" in result.scope) == bool(result.models[0].category_labels)
    assert ("only in its own order" in str(result)) == bool(result.models[0].category_labels)


@pytest.mark.parametrize("before", [None, "passthrough", "encoder"])
def test_a_fractional_category_in_float32_is_read_rightly_or_refused(before, tmp_path):
    rows, path = np.resize([0.1, 0.2, 0.3, 0.4], (400, 1)), tmp_path / "model.onnx"
    model = ensemble.HistGradientBoostingRegressor(max_iter=3, categorical_features=[0])
    if before == "encoder":
        model = chain(Ordinal(handle_unknown="use_encoded_value", unknown_value=-1), tree())
    elif before:
        model = chain(split((before, [0])), model)
    model.fit(rows, 1000 * rows[:, 0])
    assert pr.export_model(model, path).same
    if np.__version__.startswith("1."):
        with refused("a float32 column with the category 0.1"):
            pr.export_model(model, path, numbers="float32")
    else:
        assert pr.export_model(model, path, numbers="float32").same
        singles = rows.astype("float32")
        (real,) = onnxruntime.InferenceSession(path).run(None, {"X": singles})
        np.testing.assert_allclose(real.ravel(), model.predict(singles), rtol=1e-5)


def test_columns_that_are_named_as_lightgbm_s_placeholders():
    frame = pd.DataFrame({"Column_0": [0.0, 1.0, 2.0], "Column_1": [5.0, 3.0, 4.0]})
    choice = split(("passthrough", ["Column_1"]))
    model = chain(choice, tree()).fit(frame, [0, 1, 2])
    assert pr.compare(model, model).same


@pytest.mark.parametrize("dtype", ["datetime64[ns]", "timedelta64[ns]"])
def test_categories_that_are_times_are_not_taken_for_numbers(dtype):
    days = pd.DataFrame({"day": np.array([7, 30, 90], dtype)})
    boosting = ensemble.HistGradientBoostingRegressor(max_iter=1, categorical_features=[0])
    for model in chain(hot(), tree()), boosting:
        with refused("neither text nor a double"):
            pr.import_model(model.fit(days, [100, 0, 0]))


def test_a_regressor_that_predicts_only_a_class_is_refused_for_that_cause():
    last = xgboost.XGBRegressor(objective="multi:softmax", num_class=3, n_estimators=1)
    with refused("a regressor that predicts only the class"):
        pr.import_model(chain(Standard(), last).fit([[0], [1], [2]], [0, 1, 2]))
