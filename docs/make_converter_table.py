"""Rewrite the table in models.md: convert each kind of model, compare, and confirm each witness."""

import re
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxmltools
import onnxruntime
import skl2onnx
from lightgbm import LGBMClassifier, LGBMRegressor
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn import datasets, ensemble, tree
from xgboost import XGBClassifier, XGBRegressor

import partition_ref as pr

PAGE = Path(__file__).with_name("models.md")
X, Y = datasets.load_diabetes(return_X_y=True, scaled=False)
LIBRARIES = ["scikit-learn", "skl2onnx", "lightgbm", "onnxmltools", "onnxruntime"]


def cases(trees):
    """Each: a name, an estimator and its target."""
    size = {"n_estimators": trees, "max_depth": 4, "random_state": 0}
    one, steps = {"random_state": 0}, {"max_iter": trees, "max_depth": 4, "random_state": 0}
    xgb, lgb = size | {"n_jobs": 1}, size | {"n_jobs": 1, "verbose": -1}
    two, three = (Y > 140) * 1, np.digitize(Y, [100, 200])
    stump = tree.DecisionTreeRegressor(max_depth=4)
    return [
        ("Decision tree", tree.DecisionTreeRegressor(**one), Y),
        ("Random forest", ensemble.RandomForestRegressor(**size), Y),
        ("Random forest, 2 classes", ensemble.RandomForestClassifier(**size), two),
        ("Extra trees, 3 classes", ensemble.ExtraTreesClassifier(**size), three),
        ("Bagging", ensemble.BaggingRegressor(stump, trees, **one), Y),
        ("Gradient boosting", ensemble.GradientBoostingRegressor(**size), Y),
        ("Histogram boosting", ensemble.HistGradientBoostingRegressor(**steps), Y),
        ("Histogram, Poisson", ensemble.HistGradientBoostingRegressor("poisson", **steps), Y),
        ("XGBoost", XGBRegressor(**xgb), Y),
        ("XGBoost, 3 classes", XGBClassifier(**xgb), three),
        ("XGBoost, reg:logistic", XGBRegressor(objective="reg:logistic", **xgb), two),
        ("LightGBM", LGBMRegressor(**lgb), Y),
        ("LightGBM, 2 classes", LGBMClassifier(**lgb), two),
        ("LightGBM, dart", LGBMRegressor(boosting_type="dart", **lgb), Y),
        ("LightGBM, reg_sqrt", LGBMRegressor(reg_sqrt=True, **lgb), Y),
    ]


def converted(model):
    library, types = type(model).__module__.split(".")[0], [("X", FloatTensorType([None, 10]))]
    if library == "sklearn":
        return skl2onnx.to_onnx(model, X[:1].astype("float32"))
    return getattr(onnxmltools, f"convert_{library}")(model, initial_types=types)


def confirmed_gap(model, session, witness):
    """How far apart the two real libraries are on a witness. They must bear it out."""
    *labels, scores = session.run(None, {"X": np.array([witness.row], "float32")})
    scores = list(scores[0].values()) if isinstance(scores, list) else scores
    own = getattr(model, "predict_proba", model.predict)(np.array([witness.row]))
    gap = np.abs(np.ravel(own) - np.ravel(scores)).max()
    assert witness.classes or gap > 1e-6 * np.abs(own).max(), witness
    if witness.classes:
        assert witness.classes == (model.predict([witness.row])[0], labels[0][0]), witness
    return gap


def exported(model):
    """The verdict on the graph that `export_model` writes, which onnxruntime must bear out."""
    with TemporaryDirectory() as folder:
        pr.export_model(model, path := f"{folder}/model.onnx")
        result = pr.compare(model, path, data=X, ties=False)
        scores = onnxruntime.InferenceSession(path).run(None, {"X": X})[-1]
    own = getattr(model, "predict_proba", model.predict)(X)
    assert np.allclose(np.ravel(own), np.ravel(scores), rtol=1e-5, atol=1e-6)
    return result.same


def table(trees=50):
    lines = [
        "| Model | All doubles, with NaN | float32, no NaN | Causes | Largest gap seen | "
        "Training rows that differ | `export_model`, all doubles |",
        "|---|---|---|---|---|---|---|",
    ]
    words = {True: "same", False: "differs", None: "undecided"}
    for name, model, target in cases(trees):
        graph = converted(model.fit(X, target))
        session = onnxruntime.InferenceSession(graph.SerializeToString())
        whole = pr.compare(model, graph, data=X)
        plain = pr.compare(*whole.models, numbers="float32", missing=False)
        found = whole.witnesses + plain.witnesses
        gaps = [confirmed_gap(model, session, witness) for witness in found]
        cells = [name, words[whole.same], words[plain.same]]
        cells += [", ".join(sorted({x.kind for x in found})), f"{max(gaps):.3g}" if gaps else ""]
        cells[-1] += ", and the class" * any(x.classes for x in found)
        cells += [str(len(whole.data.differing)), words[exported(model)]]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    import xgboost

    warnings.simplefilter("ignore")
    versions = [f"{name} {version(name)}" for name in LIBRARIES]
    text = f"{table()}\n\nWith xgboost {xgboost.__version__}, {', '.join(versions)}."
    marked = f"<!-- converters -->\n{text}\n<!-- end -->"
    page = PAGE.read_text("utf-8")
    PAGE.write_text(re.sub("<!-- converters -->.*<!-- end -->", marked, page, flags=re.S), "utf-8")
