"""Small fitted models of each library, and how to run them for real."""

import warnings
from functools import cache

import pytest

np = pytest.importorskip("numpy")
xgboost = pytest.importorskip("xgboost")
lightgbm = pytest.importorskip("lightgbm")
onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
onnxmltools = pytest.importorskip("onnxmltools")
converters = pytest.importorskip("converters")
skl2onnx, predicted = converters.skl2onnx, converters.predicted

import sklearn  # noqa: E402
from sklearn import compose, ensemble, feature_selection, pipeline, tree  # noqa: E402

_random = np.random.default_rng(0)
X = _random.normal(size=(300, 4))
X[:, 2] = _random.choice([0, 1, 2, 3, 5, 40], 300)
X[_random.random(300) < 0.3, 1] = 0
Y = X[:, 0] + (X[:, 1] == 0) + np.isin(X[:, 2], [0, 3, 40]) + X[:, 3] / 2 - 0.8
GAPPY = np.where(_random.random(X.shape) < 0.1, np.nan, X)
GAPPY[Y > 1.5, 3] = np.nan
TARGETS = {
    "value": Y,
    "count": np.exp(Y / 2),
    "two": (Y > 0) * 1,
    "three": np.digitize(Y, [-0.5, 0.5]),
    "words": np.array(["low", "mid", "top"])[np.digitize(Y, [-0.5, 0.5])],
    "vector": np.c_[Y, X[:, 0]],
}
FOREST = {"n_estimators": 3, "max_depth": 3, "random_state": 0}
HISTOGRAM = {"max_iter": 3, "max_depth": 3, "random_state": 0}
XGB = FOREST | {"n_jobs": 1}
XGB_SETS = XGB | {"enable_categorical": True, "feature_types": ["q", "q", "c", "q"]}
LGB = XGB | {"verbose": -1, "min_data_per_group": 5, "cat_smooth": 1}
SETS = {"categorical_feature": [2]}
BAG = {"n_estimators": 3, "max_features": 3, "bootstrap_features": True, "random_state": 0}
SAMPLED = {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}
_picked = compose.ColumnTransformer([("a", "passthrough", [3, 0]), ("b", "passthrough", [2])])
_best = feature_selection.SelectKBest(k=2)

# Each: an estimator, its X, its target, and any arguments of `fit`.
MODELS = {
    "tree": (tree.DecisionTreeRegressor(max_depth=4, random_state=0), GAPPY, "value"),
    "tree-words": (tree.DecisionTreeClassifier(max_depth=3, random_state=0), X, "words"),
    "forest": (ensemble.RandomForestRegressor(**FOREST), X, "value"),
    "forest-two": (ensemble.RandomForestClassifier(**FOREST), GAPPY, "two"),
    "forest-vector": (ensemble.RandomForestRegressor(**FOREST), X, "vector"),
    "extra-three": (ensemble.ExtraTreesClassifier(**FOREST), X, "three"),
    "bagging": (ensemble.BaggingRegressor(tree.ExtraTreeRegressor(max_depth=3), **BAG), X, "value"),
    "bagging-three": (
        ensemble.BaggingClassifier(tree.DecisionTreeClassifier(max_depth=3), **BAG),
        X,
        "three",
    ),
    "boosting": (ensemble.GradientBoostingRegressor(**FOREST), X, "value"),
    "boosting-two": (ensemble.GradientBoostingClassifier(**FOREST), X, "two"),
    "boosting-exponential": (
        ensemble.GradientBoostingClassifier(loss="exponential", init="zero", **FOREST),
        X,
        "two",
    ),
    "boosting-words": (ensemble.GradientBoostingClassifier(**FOREST), X, "words"),
    "histogram": (ensemble.HistGradientBoostingRegressor(**HISTOGRAM), GAPPY, "value"),
    "histogram-count": (
        ensemble.HistGradientBoostingRegressor(loss="poisson", **HISTOGRAM),
        X,
        "count",
    ),
    "histogram-sets": (
        ensemble.HistGradientBoostingClassifier(categorical_features=[2], **HISTOGRAM),
        GAPPY * [1, 1, -0.5, 1],
        "three",
    ),
    "pipeline": (
        pipeline.make_pipeline(_picked, _best, ensemble.RandomForestClassifier(**FOREST)),
        X,
        "three",
    ),
    "xgb": (xgboost.XGBRegressor(**XGB), GAPPY, "value"),
    "xgb-two": (xgboost.XGBClassifier(base_score=0.9, **XGB), GAPPY, "two"),
    "xgb-three": (xgboost.XGBClassifier(**XGB), X, "three"),
    "xgb-parallel": (xgboost.XGBClassifier(num_parallel_tree=2, **XGB), X, "three"),
    "xgb-count": (xgboost.XGBRegressor(objective="count:poisson", **XGB), X, "count"),
    "xgb-share": (xgboost.XGBRegressor(objective="reg:logistic", **XGB), X, "two"),
    "xgb-hinge": (xgboost.XGBRegressor(objective="binary:hinge", **XGB), X, "two"),
    "xgb-dart": (xgboost.XGBRegressor(booster="dart", rate_drop=0.6, **XGB), X, "value"),
    "xgb-pruned": (xgboost.XGBRegressor(tree_method="exact", gamma=9, **XGB), X, "value"),
    "xgb-sets": (xgboost.XGBRegressor(**XGB_SETS), GAPPY, "value"),
    "xgb-sets-three": (xgboost.XGBClassifier(**XGB_SETS), GAPPY, "three"),
    "xgb-zero-missing": (xgboost.XGBRegressor(missing=0, **XGB), X, "value"),
    "xgb-vector": (xgboost.XGBRegressor(multi_strategy="multi_output_tree", **XGB), X, "vector"),
    "lgb": (lightgbm.LGBMRegressor(**LGB), GAPPY, "value"),
    "lgb-two": (lightgbm.LGBMClassifier(**LGB), X, "two"),
    "lgb-steep": (lightgbm.LGBMClassifier(sigmoid=2, **LGB), X, "two"),
    "lgb-words": (lightgbm.LGBMClassifier(**LGB), X, "words"),
    "lgb-each": (lightgbm.LGBMClassifier(objective="multiclassova", **LGB), X, "three"),
    "lgb-count": (lightgbm.LGBMRegressor(objective="poisson", **LGB), X, "count"),
    "lgb-sqrt": (lightgbm.LGBMRegressor(reg_sqrt=True, **LGB), X, "value"),
    "lgb-dart": (lightgbm.LGBMRegressor(boosting_type="dart", skip_drop=0, **LGB), X, "value"),
    "lgb-forest": (lightgbm.LGBMRegressor(**SAMPLED, **LGB), X, "value"),
    "lgb-zero-missing": (lightgbm.LGBMRegressor(zero_as_missing=True, **LGB), X, "value"),
    "lgb-sets": (lightgbm.LGBMRegressor(**LGB), GAPPY, "value", SETS),
    "lgb-sets-three": (lightgbm.LGBMClassifier(**LGB), GAPPY, "three", SETS),
    "lgb-one-leaf": (lightgbm.LGBMRegressor(min_child_samples=999, **LGB), X, "value"),
}


def is_at_least(library, release):
    return tuple(map(int, library.__version__.split(".")[:2])) >= release


if not is_at_least(xgboost, (3, 2)):
    del MODELS["xgb-vector"]
HAS_CATEGORY_SPLITS = is_at_least(sklearn, (1, 10))
if HAS_CATEGORY_SPLITS:
    _sets = {"categorical_features": [2], "max_depth": 3, "random_state": 0}
    _odd = GAPPY * [1, 1, -0.5, 1]
    MODELS |= {
        "tree-sets": (tree.DecisionTreeRegressor(**_sets), _odd, "value"),
        "forest-sets": (ensemble.RandomForestClassifier(3, **_sets), _odd, "two"),
        "extra-sets": (ensemble.ExtraTreesClassifier(3, **_sets), _odd, "three"),
    }


@cache
def fitted(name):
    estimator, rows, target, *arguments = MODELS[name]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return estimator.fit(rows, TARGETS[target], **dict(*arguments))


def need_a_current_runtime():
    """Older ones, such as the last for Python 3.10, run some graphs otherwise than we read them."""
    if not is_at_least(onnxruntime, (1, 27)):
        pytest.skip("needs onnxruntime 1.27")


def converted(name):
    need_a_current_runtime()
    return converters.converted(fitted(name))


def run(graph, rows):
    need_a_current_runtime()
    return converters.run(graph, rows)
