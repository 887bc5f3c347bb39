"""What a reader does not understand is refused by name, and a refusal names its true cause."""

import json
import re
import struct
from copy import deepcopy

import pytest

import partition_ref as pr
from partition_ref.models.readers import sklearn_nodes
from partition_ref.testing import assert_same_leaves, assert_same_predictions
from tests.helpers import refused
from tests.models.zoo import (
    HAS_CATEGORY_SPLITS,
    X,
    Y,
    converted,
    ensemble,
    fitted,
    np,
    onnx,
    tree,
)

pytestmark = pytest.mark.filterwarnings("ignore")
needs_category_splits = pytest.mark.skipif(
    not HAS_CATEGORY_SPLITS, reason="needs scikit-learn 1.10"
)


def xgboost_document():
    return json.loads(fitted("xgb-sets").get_booster().save_raw("json"))


def lightgbm_text():
    return fitted("lgb").booster_.model_to_string()


def test_a_parameter_that_scikit_learn_has_gained_may_only_be_at_its_default(monkeypatch):
    monkeypatch.setattr(
        sklearn_nodes, "_PARAMETERS", sklearn_nodes._PARAMETERS.replace("ccp_alpha", "")
    )
    for kind in tree.DecisionTreeRegressor, ensemble.ExtraTreesRegressor:
        plain, pruned = (kind(max_depth=1, ccp_alpha=x).fit(X, Y) for x in (0.0, 0.01))
        assert pr.import_model(plain).dimension == 4
        for use in pr.import_model, lambda model: pr.audit(model, X, Y):
            with refused("the parameter 'ccp_alpha', which is unknown here", "unsupported-model"):
                use(pruned)


def test_a_node_field_that_scikit_learn_has_gained_must_be_zero(monkeypatch):
    from numpy.lib.recfunctions import append_fields

    model = deepcopy(fitted("histogram"))
    predictor = model._predictors[0][0]
    predictor.nodes = append_fields(
        predictor.nodes, "slope", 0 * predictor.nodes["value"], usemask=False
    )
    assert pr.import_model(model) == pr.import_model(fitted("histogram"))
    predictor.nodes["slope"][1] = 2
    with refused("the node field 'slope'"):
        pr.import_model(model)
    monkeypatch.setattr(sklearn_nodes, "_OTHER_TREE_FIELDS", "")
    with refused("the node field"):
        pr.import_tree(fitted("tree"))


@pytest.mark.parametrize(
    "place",
    [
        lambda x: x,
        lambda x: x["learner"]["learner_model_param"],
        lambda x: x["learner"]["objective"]["reg_loss_param"],
        lambda x: x["learner"]["gradient_booster"]["model"]["trees"][2],
    ],
)
def test_a_key_of_xgboost(place):
    document = xgboost_document()
    document["learner"]["attributes"]["note"] = "the user's own"
    assert pr.import_model(document) == pr.import_model(fitted("xgb-sets").get_booster())
    place(document)["oblique"] = "1"
    with refused("the key 'oblique'", "unsupported-model"):
        pr.import_model(document)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("right_children", 4, "takes the right child to be the node after the left one"),
        ("split_type", 2, "a split_type or a default_left other than 0 and 1"),
        ("categories_nodes", 99, "are not in order"),
    ],
)
def test_nodes_that_xgboost_would_route_otherwise(key, value, words):
    document = xgboost_document()
    nodes = document["learner"]["gradient_booster"]["model"]["trees"][0]
    for name in "categories_nodes", "categories_segments", "categories_sizes":
        nodes[name] *= 1 + (key == "categories_nodes")
    nodes[key][0] = value
    with refused(words):
        pr.import_model(document)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("label_index=", "oblique=1\nlabel_index=", "the key 'oblique'"),
        ("shrinkage=", "shrinkagf=", "the key 'shrinkagf'"),
        ("version=v4", "version=v5", "the version 'v5'"),
        ("objective=regression", "objective=regression cube", "the objective 'regression cube'"),
        ("leaf_value=", "leaf_value= ", "After editing a tree, delete that line"),
        ("end of trees\n", "", "lacks the line 'end of trees', as the files of early releases do"),
    ],
)
def test_the_text_of_lightgbm(old, new, words):
    with refused(words) as caught:
        pr.import_model(lightgbm_text().replace(old, new, 1).encode())
    assert "cut short" not in str(caught.value)


def test_a_file_that_its_library_cannot_load_is_read_but_gets_no_verdict():
    booster = fitted("xgb").get_booster()
    for name, data, cause in [
        ("lgb", lightgbm_text().replace("\n", "\r\n").encode(), "Windows line ends"),
        ("lgb", lightgbm_text().encode("utf-8-sig"), "a byte-order mark"),
        ("xgb", booster.save_raw("json").decode().encode("utf-8-sig"), "a byte-order mark"),
        ("xgb", b"\n" + booster.save_raw("json"), "white space at its start"),
    ]:
        assert pr.import_model(data) == pr.import_model(fitted(name))
        with refused(f"cannot load a file with {cause}"):
            pr.compare(fitted(name), data)


def test_a_text_with_no_tree_sizes_is_read_and_run():
    bare = re.sub("tree_sizes=.*\n", "", lightgbm_text())
    for text in bare, bare.replace("\n", "\r\n"):
        result = pr.compare(fitted("lgb"), text.encode())
        assert (result.same, None in result.runs.libraries) == (True, False)


def test_a_parameter_of_lightgbms_predict():
    with refused("the parameter 'predict_upside_down'"):
        pr.import_model(deepcopy(fitted("lgb")).set_params(predict_upside_down=True))


@pytest.mark.parametrize("operator", ["TreeEnsembleClassifier", "ZipMap"])
def test_an_attribute_of_onnx(operator):
    graph = converted("forest-two")
    (node,) = (x for x in graph.graph.node if x.op_type == operator)
    node.attribute.append(onnx.helper.make_attribute("oblique", 1))
    with refused(f"the {operator} attribute 'oblique'", "unsupported-model"):
        pr.import_model(graph)


@pytest.mark.parametrize("layout", ["text", "json"])
def test_a_dump_of_xgboost_is_named(layout, tmp_path):
    fitted("xgb").get_booster().dump_model(tmp_path / "dump", dump_format=layout)
    with refused("it is XGBoost's dump_model, which leaves out the base score"):
        pr.import_model(tmp_path / "dump")


@pytest.mark.parametrize("start", [b"binf", b"", b"\x08"])
def test_the_old_binary_format_of_xgboost_is_named(start):
    names = b"".join(struct.pack("<Q", len(x)) + x for x in (b"reg:squarederror", b"gbtree"))
    with refused("XGBoost's old binary format. Load it with a release of XGBoost before 3.1"):
        pr.import_model(start + struct.pack("<fI", 0.5, 4) + bytes(128) + names)


@needs_category_splits
def test_two_trees_that_differ_only_in_their_categories():
    rows = np.repeat([[0.0], [1], [2], [3]], 10, 0)
    a, b = (
        tree.DecisionTreeClassifier(categorical_features=[0]).fit(rows, np.isin(rows[:, 0], chosen))
        for chosen in ([1, 3], [2, 3])
    )
    witness = pr.compare(a, b, missing=False).witnesses[0]
    assert witness.classes == (*a.predict([witness.row]), *b.predict([witness.row]))
    assert_same_leaves(a, a.apply, missing=True)
    assert pr.import_tree(a).predict(rows) == a.predict(rows).tolist()
    for model in (
        a,
        fitted("forest-sets"),
        ensemble.BaggingClassifier(a, 2).fit(rows, a.predict(rows)),
    ):
        assert_same_predictions(model, model.predict_proba, missing=True)
        with refused("cannot judge categorical_features", kind=pr.CannotJudgeError):
            pr.audit(model, rows, a.predict(rows))


@needs_category_splits
@pytest.mark.parametrize("kind", [tree.ExtraTreeRegressor, ensemble.RandomForestRegressor])
def test_category_splits_on_text(kind):
    pandas = pytest.importorskip("pandas")
    towns = pandas.Categorical(np.array(["Bern", "Genève", "Zug", None])[np.arange(len(X)) % 4])
    frame = pandas.DataFrame({"x": X[:, 0], "town": towns})
    a, b = (
        kind(categorical_features="from_dtype", max_depth=2, random_state=0).fit(
            frame, towns == town
        )
        for town in ("Bern", "Zug")
    )
    assert [float(x) for (x,) in pr.import_model(a).raw(frame)] == pytest.approx(a.predict(frame))
    witness = pr.compare(a, b, missing=False, data=frame).witnesses[0]
    row = pandas.DataFrame([witness.row], columns=frame.columns)
    assert witness.predictions == (tuple(a.predict(row)), tuple(b.predict(row)))
