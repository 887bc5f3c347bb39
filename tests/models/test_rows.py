"""Rows mean what the user means: labels, sparse matrices and integers."""

import json
import math

import pytest

import partition_ref as pr
from tests.helpers import refused
from tests.models.zoo import (
    LGB,
    XGB,
    converters,
    ensemble,
    is_at_least,
    lightgbm,
    need_a_current_runtime,
    np,
    run,
    xgboost,
)

pandas = pytest.importorskip("pandas")
sparse = pytest.importorskip("scipy.sparse")
pytestmark = pytest.mark.filterwarnings("ignore")

ONE_HOT = sparse.csr_matrix(np.eye(6, dtype="float32")[np.arange(300) % 6])
SECOND_IS_CATEGORY = {"categorical_feature": [1]}
TIMES = 1_700_000_000 + np.arange(0, 4000, 10)[:, None]


def stores(labels, ordered=False):
    column = pandas.Categorical(np.resize(labels, 600), labels, ordered)
    return pandas.DataFrame({"size": np.arange(600) % 7 / 2, "store": column})


def lightgbm_pair(frame):
    """They give 1 for the second store and for the third, and agree only on the first."""
    options = LGB | {"n_estimators": 1, "boost_from_average": False}
    chosen = frame.store.cat.categories[1:3]
    return [lightgbm.LGBMRegressor(**options).fit(frame, (frame.store == x) * 1.0) for x in chosen]


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("labels", [[10, 20, 30], ["a", "b", "c"]])
def test_ranges_and_witnesses_have_labels(labels, ordered):
    frame = stores(labels, ordered)
    a, b = lightgbm_pair(frame)
    result = pr.compare(a, b, ranges={"store": {*labels, math.nan}}, missing=False)
    assert result.same is False
    for witness in result.witnesses:
        row = pandas.DataFrame([witness.row], columns=frame.columns).astype(frame.dtypes)
        assert witness.coded_row[1] == labels.index(witness.row[1])
        assert witness.predictions == (tuple(a.predict(row)), tuple(b.predict(row)))
    assert f"with codes: {result.witnesses[0].coded_row}" in str(result)
    assert pr.compare(a, b, ranges={"store": {labels[0]}}, missing=False).same is True
    with refused(f"the model's are {tuple(labels)}"):
        pr.compare(a, b, ranges={"store": {0}})


def test_a_blank_line_that_hides_lightgbms_labels_is_refused(tmp_path):
    model, path = lightgbm_pair(stores(["a", "b", "c"]))[0], tmp_path / "model.txt"
    path.write_text(model.booster_.model_to_string() + "\n")
    assert lightgbm.Booster(model_file=path).pandas_categorical is None
    with refused("a blank line after its category labels"):
        pr.compare(model, path)


def test_true_and_one_are_different_labels():
    truths = np.arange(600) % 2 == 1
    frames = [stores([0, 1]), stores([0, 1]).assign(store=pandas.Categorical(truths))]
    with refused("but b's for ((False, True),)"):
        pr.compare(*(lightgbm.LGBMRegressor(**LGB).fit(x, truths * 1.0) for x in frames))


def test_a_booster_that_lightgbm_cannot_write_is_refused():
    frame = pandas.DataFrame({"band": pandas.cut(np.arange(60), 4)})
    data = lightgbm.Dataset(frame, np.arange(60))
    with refused("cannot write this Booster as text"):
        pr.import_model(lightgbm.train({"verbose": -1}, data, 1, keep_training_booster=True))


def test_only_numeric_labels_have_ends():
    a, b = lightgbm_pair(stores([10, 20, 30], True))
    assert pr.compare(a, b, ranges={"store": (None, 15)}, missing=False).same is True
    assert pr.compare(a, b, ranges={"store": (10, 20)}, missing=False).same is False
    # By the alphabet, M would not lie between these two.
    a, b = lightgbm_pair(stores(["S", "M", "XL"]))
    with refused("its labels are text: give a set of them, such as {'S'}"):
        pr.compare(a, b, ranges={"store": ("S", "XL")})
    a, b = lightgbm_pair(stores(["S", "M", "L", "XL"]))  # Now `size` too could hold the codes.
    with refused("does not record which columns"):
        pr.compare(a, b, ranges={"store": {"S"}})


@pytest.mark.parametrize("labels", [[10, 20, 30], ["NA", "b c", "=d"]])
def test_csv_files_have_labels(labels, cli, tmp_path):
    frame = stores(labels)
    files = [tmp_path / name for name in "ab"]
    for model, path in zip(lightgbm_pair(frame), files, strict=True):
        model.booster_.save_model(path)
    frame[:30].to_csv(tmp_path / "rows.csv", index=False)
    assert (
        "30 rows, 20 get different" in cli("compare", *files, "--data", tmp_path / "rows.csv").out
    )
    first, last = (f"--category=store={label}" for label in labels[::2])
    assert cli("compare", *files, first, "--no-missing").status == 0
    assert cli("compare", *files, first, last, "--no-missing").status == 1
    assert "must be COLUMN=LABEL" in cli("compare", *files, "--category", "store").err
    (tmp_path / "codes.csv").write_text("size,store\n1,0\n")
    assert "has the category" in cli("compare", *files, "--data", tmp_path / "codes.csv").err
    header, *lines = (x.split(",") for x in cli("probes", files[0]).out.splitlines())
    assert (header[1], header[-1]) == ("store", "code_of_store")
    assert {(x[1].lstrip("'"), x[-1]) for x in lines} == {
        (str(x), f"{i}.0") for i, x in enumerate(labels)
    }


def test_a_graph_takes_the_codes_of_the_other_model():
    need_a_current_runtime()
    frame = stores([10, 20, 30])
    model, _ = lightgbm_pair(frame)
    result = pr.compare(converters.converted(model), model, data=frame)
    assert (result.same, result.data.differing) == (True, ())
    assert "in an array or a graph go in the order 'store': [10, 20, 30]" in result.scope


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("rooms", [[1, 2, 3, 4, 5], [7, 8, 9], list("abcde"), list("SML")])
def test_labels_are_not_given_to_plain_numbers_that_lightgbm_took_for_categories(rooms):
    ordered = pandas.Categorical(rooms * 60, ordered=True)
    frame = pandas.DataFrame({"rooms": ordered, "kind": np.arange(len(ordered)) // 7 % 3})
    model = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1)
    model.fit(frame, frame.kind + ordered.codes, categorical_feature=["kind"])
    read = pr.import_model(model)
    assert read.category_labels == {}
    assert [float(x) for (x,) in read.raw(frame)] == pytest.approx(model.predict(frame))


@pytest.mark.parametrize("count", [2, 4])
def test_a_frame_shows_which_column_lightgbm_s_labels_belong_to(count):
    sizes = ["S", "M", "L", "XL"][:count]
    used = pandas.Categorical(np.resize(sizes[:3], 600), sizes, ordered=True)
    frame = pandas.DataFrame({"size": used, "zone": np.arange(600) // 7 % count})
    a, b = (
        lightgbm.LGBMRegressor(**LGB).fit(frame, frame.zone + x * used.codes, **SECOND_IS_CATEGORY)
        for x in (1, 2)
    )
    assert count == 2 or pr.import_model(a).category_labels == {}
    assert [float(x) for (x,) in pr.import_model(a).raw(frame)] == pytest.approx(a.predict(frame))
    result = pr.compare(a, b, data=frame, missing=False)
    assert f"'size': {sizes}" in result.scope
    assert result.witnesses[0].row[0] in sizes


def test_numbers_that_may_be_labels_or_codes_are_refused():
    frame = stores([10, 20, 30])
    model, _ = lightgbm_pair(frame)
    with refused("the numbers in column 'store' may be labels or their codes"):
        pr.import_model(model).raw(frame.astype({"store": int}))
    with refused("b takes the numbers in column 'store' as they are"):
        pr.compare(model, ensemble.ExtraTreesRegressor(1).fit(frame, frame.store == 20))


def test_labels_whose_column_lightgbm_did_not_record():
    frame = stores([10, 20, 30], ordered=True).assign(size=np.arange(600) % 2)
    a, b = lightgbm_pair(frame)
    assert pr.compare(a, b, data=frame[:3]).data.differing == (1, 2)
    with refused("the range of 'store' may be of categories"):
        pr.compare(a, b, ranges={"store": (10, 30)})


@pytest.mark.parametrize("labels", [["Bern", "Genève", "Zürich"], ["東京", "大阪", "京都"]])
def test_labels_that_are_not_ascii(labels):
    pytest.importorskip("xgboost", minversion="3.1")
    frame = stores(labels)
    model = xgboost.XGBRegressor(enable_categorical=True, **XGB).fit(frame, frame.store.cat.codes)
    read = pr.import_model(model)
    assert [float(x) for (x,) in read.raw(frame)] == pytest.approx(model.predict(frame), abs=1e-6)
    if is_at_least(xgboost, (3, 4)):
        assert read.codes == (tuple(labels),)
    else:
        with refused("XGBoost before 3.4 cuts labels that are not ASCII"):
            read.raw(stores([*labels[:2], "Zug"]))


def test_wide_unsigned_labels():
    pytest.importorskip("xgboost", minversion="3.4")
    frame = stores(np.array([1, 40_000], "uint16"))
    model = xgboost.XGBRegressor(enable_categorical=True, **XGB).fit(frame, frame.store.cat.codes)
    assert pr.import_model(model).codes == ((1, 40_000),)


def test_an_export_keeps_how_its_library_takes_rows(tmp_path):
    model, _ = lightgbm_pair(stores([10, 20, 30], ordered=True))
    pr.export_model(model, tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    assert [document[x] for x in ("coded_columns", "absent", "integers")] == [
        [1],
        "zero",
        "float32",
    ]
    assert pr.import_model(document) == pr.import_model(model)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
@pytest.mark.parametrize(
    "model",
    [xgboost.XGBRegressor(**XGB), lightgbm.LGBMRegressor(**LGB), ensemble.ExtraTreesRegressor(2)],
)
def test_an_absent_entry_means_what_it_does_to_the_library(model, layout):
    model.fit(ONE_HOT, np.arange(300) % 6 == 0)
    rows = ONE_HOT[:6].copy()
    rows.data[0] = 0  # A stored 0 is a value to every library.
    raw = pr.import_model(model).raw(rows.asformat(layout))
    assert [float(x) for (x,) in raw] == pytest.approx(model.predict(rows), abs=1e-6)


def test_a_sparse_row_on_which_the_two_differ_is_a_witness(monkeypatch):
    need_a_current_runtime()
    monkeypatch.setattr("partition_ref.models.rows._DENSE_CELLS", 100)
    model = xgboost.XGBRegressor(**XGB).fit(ONE_HOT, np.arange(300) % 6 == 0)
    graph = converters.converted(model)
    gaps = abs(model.predict(ONE_HOT) - run(graph, ONE_HOT.toarray())[1][:, 0])
    result = pr.compare(model, graph, data=ONE_HOT, missing=False)
    assert (result.same, result.only_on, result.witnesses[0].kind) == (False, None, "sparse")
    assert result.data.differing == tuple(np.flatnonzero(gaps > 0.01)) != ()
    assert pr.compare(model, graph, data=ONE_HOT.toarray()).same is True


def test_a_model_that_takes_no_sparse_matrix_refuses_one():
    model = ensemble.HistGradientBoostingRegressor(max_iter=1).fit(ONE_HOT.toarray(), range(300))
    with refused("does not say what an absent entry means"):
        pr.import_model(model).raw(ONE_HOT)


def test_lightgbm_casts_an_array_of_integers_but_not_a_frame():
    model = lightgbm.LGBMRegressor(**LGB).fit(TIMES.astype(float), np.sin(TIMES[:, 0] / 300))
    read, kinds = pr.import_model(model), (TIMES, TIMES.tolist(), pandas.DataFrame(TIMES))
    leaves = [read.apply(rows) for rows in kinds]
    assert leaves == [[*map(tuple, model.predict(x, pred_leaf=True).tolist())] for x in kinds]
    assert leaves[0] != leaves[2]


def test_an_integer_row_on_which_the_two_differ_is_a_witness(tmp_path):
    model = lightgbm.LGBMRegressor(**LGB).fit(TIMES.astype(float), np.sin(TIMES[:, 0] / 300))
    pr.export_model(model, tmp_path / "model.json")
    port = json.loads((tmp_path / "model.json").read_text()) | {"integers": "float64"}
    result = pr.compare(model, port, data=TIMES)
    differing = np.flatnonzero(model.predict(TIMES) != model.predict(TIMES.astype(float)))
    assert (result.same, result.data.differing) == (False, tuple(differing))
    assert "a takes the value in column 0 for" in result.witnesses[0].cause


def test_a_long_integer_is_rounded_once():
    """By way of a double it would land on a tie between two float32s, and go down."""
    rows = np.array([[2**60], [2**60 + 2**36 + 1], [2**60 + 2**37]])
    model = ensemble.ExtraTreesRegressor(1, random_state=0).fit(rows[::2], [0, 1])
    assert (
        [x for (x,) in pr.import_model(model).raw(rows)]
        == model.predict(rows).tolist()
        == [0, 1, 1]
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("library", ["sklearn", "xgboost"])
def test_a_long_integer_is_rounded_as_the_library_rounds_each_kind_of_table(library):
    rows = np.array([[2**60, 0], [2**60 + 2**36 + 1, 0], [2**60 + 2**37, 0]])
    model = ensemble.ExtraTreesRegressor(1, random_state=0)
    if library == "xgboost":
        model = xgboost.XGBRegressor(n_estimators=1, min_child_weight=0)
    model.fit(rows[::2], [0, 1])
    frame, read, seen = pandas.DataFrame(rows), pr.import_model(model), set()
    for table in rows, rows.tolist(), rows.astype(object), frame, frame.astype({1: float}):
        predicted = model.predict(table).tolist()
        assert [float(x) for (x,) in read.raw(table)] == pytest.approx(predicted)
        seen.add(predicted[1])
    assert len(seen) == 2


def test_a_booster_without_labels_does_not_pass_against_one_that_has_them():
    frame = pandas.DataFrame({"c": pandas.Categorical(list("abcd") * 100)})
    fitted = lightgbm.LGBMRegressor(n_estimators=3, verbose=-1).fit(frame, frame.c.cat.codes)
    text = fitted.booster_.model_to_string()
    bare = lightgbm.Booster(model_str=text[: text.index("\npandas_categorical")])
    result = pr.compare(fitted, bare)
    assert (result.same, "b has no labels for its categories" in str(result)) == (None, True)
    assert pr.compare(*result.models).same is None
    assert pr.compare(fitted, fitted.booster_).same
    assert pr.compare(fitted, bare, data=frame[3:4].astype(str).astype("category")).same is False
