"""Thirty conversions to ONNX as people make them. Do the real libraries confirm each verdict?

    python benchmarks/conversions.py

Each model is fitted to a table of customers, converted by the stock converters and compared. The
check uses nothing of this package: a witness must make the two real programs differ, or the graph
alone raise an error, and after a PASS they must agree on new rows. Each model is then exported, and
checked in the same way.
"""

import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
import pandas as pd
from converters import converted_pipeline, run_on_frame
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, preprocessing, tree
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier, XGBRegressor

import partition_ref as pr

NUMBERS, GAPPY = ["age", "income", "balance"], ["age", "score", "tenure"]
TEXTS, COUNTS = ["city", "plan"], ["rooms", "grade"]


def customers(count, seed):
    """A table with skewed numbers, NaN, a fill value, counts and text, and a response."""
    draw = np.random.default_rng(seed)

    def texts(labels, shares):
        return pd.Series(
            np.array(labels, object)[draw.choice(len(labels), count, p=shares)], dtype=object
        )

    def with_gaps(values, gap=np.nan):
        return np.where(draw.random(count) < 0.12, gap, values)

    X = pd.DataFrame(
        {
            "age": draw.integers(18, 90, count) * 1.0,
            "income": draw.lognormal(10.5, 0.6, count).round(2),
            "balance": draw.normal(900, 2500, count).round(1) * (draw.random(count) < 0.8),
            "score": with_gaps(draw.beta(5, 2, count).round(3)),
            "tenure": with_gaps(draw.exponential(30, count).round()),
            "sensor": with_gaps(draw.normal(20, 4, count).round(1), -999.0),
            "rooms": draw.integers(1, 7, count),
            "grade": draw.choice([10, 20, 30, 50], count),
            "city": texts(
                ["Oslo", "Genève", "Lima", "Pune", "Kobe", "Graz"],
                [0.4, 0.3, 0.14, 0.1, 0.03, 0.03],
            ),
            "plan": texts(["basic", "plus", "pro"], [0.5, 0.3, 0.2]),
            "channel": texts(["web", "shop", "phone", np.nan], [0.4, 0.3, 0.15, 0.15]),
            "job": texts(["nurse", "clerk", "chef", ""], [0.3, 0.3, 0.2, 0.2]),
        }
    )
    y = X.age / 30 + np.log(X.income) + (X.balance == 0) + 2 * X.score.fillna(1.2) + X.rooms % 3
    y += X.tenure.isna() + (X.sensor > 21) + (X.grade == 30) + X.city.isin(["Lima", "Kobe"]) * 2
    y += (X.plan == "pro") * 1.0 + X.channel.isna() - (X.job == "") + draw.normal(size=count) / 2
    return X, (y - y.median()).to_numpy()


def cases():
    """Each: a name, an estimator, its columns, its target, and any settings."""
    from skl2onnx.sklapi import CastTransformer

    size = {"n_estimators": 20, "max_depth": 5, "random_state": 0}
    steps = {"max_iter": 20, "max_depth": 5, "random_state": 0}
    xgb, lgb = size | {"n_jobs": 1}, size | {"n_jobs": 1, "verbose": -1}
    Forest, Votes = ensemble.RandomForestRegressor, ensemble.RandomForestClassifier
    Boosting, Histogram = ensemble.GradientBoostingRegressor, ensemble.HistGradientBoostingRegressor
    Standard, MinMax = preprocessing.StandardScaler, preprocessing.MinMaxScaler
    Robust, MaxAbs = preprocessing.RobustScaler, preprocessing.MaxAbsScaler
    Ordinal, chain = preprocessing.OrdinalEncoder, make_pipeline

    def hot(**options):
        return preprocessing.OneHotEncoder(**{"handle_unknown": "ignore"} | options)

    def split(*parts, **options):
        return make_column_transformer(*parts, **{"remainder": "passthrough"} | options)

    def usual(**options):
        numbers = chain(SimpleImputer(strategy="median"), Standard())
        return split((numbers, GAPPY), (hot(), TEXTS), **options)

    mixed, singles = GAPPY + TEXTS, {"numbers": "float32"}
    coded = Ordinal(handle_unknown="use_encoded_value", unknown_value=-1)
    blanks = SimpleImputer(missing_values="", strategy="constant", fill_value="none")
    depths = {"randomforestregressor__max_depth": [3, 5]}
    return [
        ("Standard scaler, forest", chain(Standard(), Forest(**size)), NUMBERS, "value", {}),
        (
            "Standard scaler in float32, boosting",
            chain(Standard(), Boosting(**size)),
            NUMBERS,
            "value",
            singles,
        ),
        (
            "Cast and dividing scaler, boosting",
            chain(CastTransformer(), Standard(), Boosting(**size)),
            NUMBERS,
            "value",
            {"options": {Standard: {"div": "div"}}},
        ),
        (
            "Min-max scaler, extra trees",
            chain(MinMax(), ensemble.ExtraTreesClassifier(**size)),
            NUMBERS,
            "three",
            singles,
        ),
        (
            "Clipping min-max scaler, XGBoost",
            chain(MinMax(clip=True), XGBRegressor(**xgb)),
            NUMBERS,
            "value",
            singles,
        ),
        ("Max-abs scaler, LightGBM", chain(MaxAbs(), LGBMRegressor(**lgb)), NUMBERS, "value", {}),
        (
            "Robust scaler with NaN, XGBoost",
            chain(Robust(), XGBClassifier(**xgb)),
            GAPPY,
            "two",
            singles,
        ),
        ("Mean imputer, forest", chain(SimpleImputer(), Forest(**size)), GAPPY, "value", {}),
        (
            "Median imputer, boosted classes",
            chain(SimpleImputer(strategy="median"), ensemble.GradientBoostingClassifier(**size)),
            GAPPY,
            "three",
            singles,
        ),
        (
            "Imputer of -999, tree",
            chain(
                SimpleImputer(missing_values=-999.0),
                tree.DecisionTreeRegressor(max_depth=6, random_state=0),
            ),
            ["age", "sensor"],
            "value",
            singles,
        ),
        (
            "Imputer, scaler and selector, bagging",
            chain(
                SimpleImputer(),
                Standard(),
                SelectKBest(f_regression, k=2),
                ensemble.BaggingRegressor(tree.DecisionTreeRegressor(max_depth=4), random_state=0),
            ),
            GAPPY,
            "value",
            {},
        ),
        ("One-hot text, forest", chain(hot(), Forest(**size)), TEXTS, "value", {}),
        ("Sparse one-hot, XGBoost", chain(hot(), XGBRegressor(**xgb)), TEXTS, "value", {}),
        (
            "Dense one-hot, XGBoost",
            chain(hot(sparse_output=False), XGBClassifier(**xgb)),
            TEXTS,
            "two",
            {},
        ),
        ("Sparse one-hot, LightGBM", chain(hot(), LGBMClassifier(**lgb)), TEXTS, "words", {}),
        (
            "One-hot of integers, dropping one",
            chain(split((hot(drop="first", handle_unknown="error"), COUNTS)), Boosting(**size)),
            [*COUNTS, "income"],
            "value",
            {},
        ),
        (
            "One-hot with NaN as a category",
            chain(split((hot(), ["channel", "plan"])), Boosting(**size)),
            ["channel", "plan", "age"],
            "value",
            {},
        ),
        (
            "One-hot with rare categories",
            chain(
                split((hot(min_frequency=0.05, handle_unknown="infrequent_if_exist"), TEXTS)),
                Boosting(**size),
            ),
            [*TEXTS, "age"],
            "value",
            {},
        ),
        (
            "Imputed text, one-hot, forest",
            chain(split((chain(blanks, hot()), ["job", "city"])), Votes(**size)),
            ["job", "city", "age"],
            "words",
            {"missing": False},
        ),
        (
            "Ordinal text, histogram boosting",
            chain(split((coded, TEXTS)), Histogram(**steps)),
            mixed,
            "value",
            {},
        ),
        (
            "Ordinal text, LightGBM's categories",
            chain(split((Ordinal(), TEXTS)), LGBMRegressor(**lgb)),
            mixed,
            "value",
            {"fit": {"lgbmregressor__categorical_feature": [0, 1]}},
        ),
        (
            "Ordinal text and counts, XGBoost",
            chain(split((Ordinal(), TEXTS)), XGBRegressor(objective="count:poisson", **xgb)),
            mixed + COUNTS,
            "count",
            {},
        ),
        ("The usual table, forest", chain(usual(), Votes(**size)), mixed, "two", singles),
        (
            "The usual table, sparse, XGBoost",
            chain(usual(sparse_threshold=1.0), XGBClassifier(**xgb)),
            mixed,
            "three",
            singles,
        ),
        (
            "The usual table with unused columns, LightGBM",
            chain(usual(remainder="drop"), LGBMClassifier(**lgb)),
            [*mixed, "job", "income"],
            "two",
            {},
        ),
        (
            "Scaled integers and floats, boosting",
            chain(split((MinMax(), ["income", "rooms"])), Boosting(**size)),
            ["income", "rooms", "grade"],
            "value",
            singles,
        ),
        (
            "Grid search of a pipeline",
            GridSearchCV(chain(SimpleImputer(), Forest(**size)), depths, cv=2),
            GAPPY,
            "value",
            singles,
        ),
        (
            "Grid search of a forest",
            GridSearchCV(Votes(**size), {"max_depth": [3, 5]}, cv=2),
            NUMBERS,
            "two",
            {},
        ),
        ("Forest on integers", Votes(**size), COUNTS, "three", {}),
        (
            "Imputer with indicators, LightGBM",
            chain(SimpleImputer(add_indicator=True), LGBMRegressor(**lgb)),
            GAPPY,
            "value",
            {},
        ),
    ]


def fitted(estimator, columns, target, settings, count=1500):
    """The fitted estimator, and new rows in the types that it was fitted on."""
    (X, y), (new, _) = customers(count, 0), customers(2 * count, 1)
    floats = {x: settings.get("numbers", "float64") for x in columns if X[x].dtype == float}
    three = np.digitize(y, [-1, 1])
    targets = {"value": y, "count": np.exp(y / 3), "two": (y > 0) * 1, "three": three}
    targets["words"] = np.array(["low", "mid", "top"])[three]
    estimator.fit(X[columns].astype(floats), targets[target], **settings.get("fit", {}))
    return estimator, new[columns].astype(floats)


def differing(model, graph, rows):
    """For each row, whether the real model and the real graph differ by more than rounding."""
    own = getattr(model, "predict_proba", model.predict)(rows).reshape(len(rows), -1)
    return ~np.isclose(own, run_on_frame(graph, rows)[1], rtol=2e-5, atol=2e-5).all(axis=1)


def is_confirmed(result, model, graph, rows):
    if not result.witnesses:
        return result.same is True and not differing(model, graph, rows).any()
    cells = pd.DataFrame([x.row for x in result.witnesses], columns=rows.columns, dtype=object)
    # Whole numbers stay integers, but a witness may also be a fraction, or NaN.
    dtypes = {
        name: float if dtype == np.int64 and (cells[name].astype(float) % 1 != 0).any() else dtype
        for name, dtype in rows.dtypes.items()
    }
    cells, is_refused = (
        cells.astype(dtypes),
        np.array([x.kind == "refusal" for x in result.witnesses]),
    )
    for i in np.flatnonzero(is_refused):
        model.predict(cells[i : i + 1])
        with suppress(onnxruntime.capi.onnxruntime_pybind11_state.Fail):
            run_on_frame(graph, cells[i : i + 1])
            return False
    return is_refused.all() or differing(model, graph, cells[~is_refused]).all()


def outcome(estimator, columns, target, settings, folder, count=1500):
    """The verdict, if it was confirmed; how many new rows differ; the export; and CPU seconds."""
    model, rows = fitted(estimator, columns, target, settings, count)
    numbers, missing = settings.get("numbers", "float64"), settings.get("missing", True)
    start = time.process_time()
    graph = converted_pipeline(model, rows, options=settings.get("options"))
    converting, start = time.process_time() - start, time.process_time()
    try:
        result = pr.compare(model, graph, numbers=numbers, missing=missing, ties=False)
        comparing = time.process_time() - start
        verdict = {True: "PASS", False: "FAIL", None: "undecided"}[result.same]
        if result.same is not None and not is_confirmed(result, model, graph, rows):
            verdict = "NOT CONFIRMED"
        wrong = differing(model, graph, rows).sum()
    except pr.InputError as error:
        verdict, wrong, comparing = f"refused ({error.code})", "", time.process_time() - start
    # The exported graph takes every number in one type, and so the pipeline is given just that.
    rows = rows.astype({x: numbers for x in columns if rows[x].dtype != object})
    path = Path(folder) / "model.onnx"
    proof = pr.export_model(model, path, numbers=numbers, missing=missing)
    exported = "PASS" if is_confirmed(proof, model, onnx.load(path), rows) else "NOT CONFIRMED"
    return verdict, wrong, exported, converting, comparing


def main():
    warnings.simplefilter("ignore")
    print("| Conversion | Verdict | Of 3,000 new rows, differ | Exported |\n|---|---|---|---|")
    outcomes = []
    with TemporaryDirectory() as folder:
        for name, *case in cases():
            outcomes.append(outcome(*case, folder))
            print("| {} | {} | {} | {} |".format(name, *outcomes[-1]), flush=True)
    verdicts, _, exports, converting, comparing = zip(*outcomes, strict=True)
    confirmed = sum(x in ("PASS", "FAIL") for x in verdicts)
    print(f"\n{confirmed} of {len(verdicts)} have a verdict that the real libraries confirm.")
    print(f"Comparing took {sum(comparing) / sum(converting):.1f} times the converters' CPU time.")
    return "NOT CONFIRMED" in verdicts + exports


if __name__ == "__main__":
    sys.exit(main())
