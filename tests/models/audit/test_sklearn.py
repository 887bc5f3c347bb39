"""Against the real scikit-learn."""

import json
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.gordon_olshen.scores.definitions import Gap
from partition_ref.models.audit.entry import audit
from partition_ref.models.imported import CannotJudgeError
from partition_ref.models.readers.sources import import_tree
from tests.helpers import refused
from tests.models.audit.trees import bundled, classifier, form, kinds, regressor, split_case

np = pytest.importorskip("numpy")
ensemble = pytest.importorskip("sklearn.ensemble")


def rows_at(model, X, node):
    return model.decision_path(X)[:, node].nonzero()[0]


def confirm(model, X, y, fault):
    """By the literal criterion, on the rows that scikit-learn itself sends to the node."""
    literal = pr.gini if hasattr(model, "classes_") else pr.squared_error
    rows = rows_at(model, X, fault.node)
    best = literal(X[rows], y[rows])
    assert (fault.best_score, fault.best_cuts) == (best.score, best.cuts)
    if fault.kind == "should-split":
        assert model.tree_.children_left[fault.node] < 0 < best.score
    else:
        is_left = np.isin(rows, rows_at(model, X, model.tree_.children_left[fault.node]))
        own = literal(is_left[:, None].astype(int), y[rows])
        assert (fault.kind, fault.shortfall) == ("not-best", best.score - own.score)
        assert own.score < best.score


def merges_close_values():
    return classifier().fit([[0], [5e-8]], [0, 1]).tree_.node_count == 1


@pytest.mark.parametrize("name", ["breast_cancer", "wine", "iris", "diabetes"])
def test_no_false_alarm_over_twenty_seeds(name):
    X, y = bundled(name)
    for seed in range(20):
        model = (regressor if name == "diabetes" else classifier)(random_state=seed).fit(X, y)
        result = audit(model, X, y)
        assert [verdict.rows for verdict in result.nodes] == model.tree_.n_node_samples.tolist()
        assert result.counts["best"] > 0 < result.counts["tied-best"]
        assert result.ok, result


def test_breast_cancer_in_small_units_loses_precision():
    if not merges_close_values():
        pytest.skip("this release cuts between values that are under 1e-7 apart")
    X, y = bundled("breast_cancer")
    X = X * 1e-4
    model = classifier().fit(X, y)
    faults = audit(model, X, y).faults
    assert len(faults) == 3
    for fault in faults:
        confirm(model, X, y, fault)
        assert (fault.cause, fault.collapsed) == ("precision", fault.best_cuts)
        assert all(gap.first_right - gap.last_left < 1.1e-7 for gap in fault.collapsed)


@pytest.mark.parametrize("name", ["breast_cancer", "diabetes"])
def test_weights_of_a_tenth_split_pure_nodes(name):
    X, y = bundled(name)
    weights = np.full(len(y), 0.1)
    model = (regressor if name == "diabetes" else classifier)().fit(X, y, weights)
    forks = np.flatnonzero(model.tree_.children_left >= 0)
    reaches = model.decision_path(X).toarray().astype(bool)
    pure = [node for node in forks if len(set(y[reaches[:, node]])) == 1]
    result = audit(model, X, y, sample_weight=weights)
    assert (bool(pure), result.ok) == (True, True)
    assert [(v.node, v.kind, v.cause) for v in result.nodes if v.cause] == [
        (n, "pure-split", "rounding") for n in pure
    ]
    assert audit(model, X, y, weights, strict=True).faults == result.rounding


@pytest.mark.parametrize("name", ["iris", "wine", "diabetes"])
def test_every_split_moved_to_a_worse_place_is_found(name):
    X, y = bundled(name)
    X, y = X[::2, :4], y[::2]
    model = (regressor if name == "diabetes" else classifier)(max_depth=3).fit(X, y)
    literal, moved = pr.squared_error if name == "diabetes" else pr.gini, 0
    for node in np.flatnonzero(model.tree_.children_left >= 0):
        rows, original = rows_at(model, X, node), model.tree_.threshold[node]
        best, values = literal(X[rows], y[rows]).score, X[rows, model.tree_.feature[node]]
        levels = np.unique(values)
        middles = (levels[1:] + levels[:-1]) / 2
        for threshold in middles[np.argsort(abs(middles - original))[:4]]:
            model.tree_.threshold[node] = threshold
            own = literal((values > threshold)[:, None].astype(int), y[rows]).score
            verdict = audit(model, X, y).nodes[node]
            assert (verdict.kind == "not-best", verdict.shortfall) == (own < best, best - own)
            assert verdict.cause == ("search" if own < best else None)
            moved += own < best
        model.tree_.threshold[node] = original
    assert moved >= 6


@pytest.mark.parametrize("name", ["wine", "diabetes"])
@pytest.mark.parametrize(
    ("parameter", "value", "looser"),
    [
        ("max_depth", 2, 3),
        ("max_leaf_nodes", 6, 7),
        ("min_samples_split", 60, 5),
        ("min_samples_split", 0.3, 0.02),
        ("min_samples_leaf", 7, 2),
        ("min_samples_leaf", 0.07, 0.01),
        ("min_weight_fraction_leaf", 0.1, 0.01),
        ("min_impurity_decrease", 0.03, 0.001),
    ],
)
def test_stopping_parameters_are_read_and_honoured(name, parameter, value, looser):
    X, y = bundled(name)
    X, y = X[:170, :5], y[:170]
    if name == "diabetes" and parameter == "min_impurity_decrease":
        value, looser = 100, 10
    make = regressor if name == "diabetes" else classifier
    for weights in (None, np.arange(len(y)) % 4):
        model = make(**{parameter: value}).fit(X, y, weights)
        assert audit(model, X, y, weights).ok
        assert not audit(model.set_params(**{parameter: looser}), X, y, weights).ok
        model.fit(X, y, weights).set_params(**{parameter: value})
        assert "forbidden-split" in kinds(audit(model, X, y, weights))


def test_random_settings_on_tied_data_raise_no_false_alarm():
    draw = np.random.default_rng(0)
    options = {
        "max_depth": [None, None, 3],
        "max_leaf_nodes": [None, 3, 6, 9],
        "min_samples_split": [2, 5, 0.2],
        "min_samples_leaf": [1, 1, 3, 0.07, 0.1],
        "min_weight_fraction_leaf": [0.0, 0.0, 0.05, 0.1],
        "min_impurity_decrease": [0.0, 0.0, 0.005, 0.02],
    }
    for trial in range(120):
        settings = {name: values[draw.integers(len(values))] for name, values in options.items()}
        X, y = draw.integers(0, 6, (40, 3)), draw.integers(0, 3, 40)
        weights = draw.integers(0, 3, 40) if trial % 3 else None
        model = (classifier if trial % 2 else regressor)(**settings).fit(X, y, weights)
        assert (result := audit(model, X, y, weights)).ok, (settings, result)


def test_class_weights_multiply_the_sample_weights():
    X, y = bundled("wine")
    weights = np.arange(len(y)) % 3
    for class_weight in ("balanced", {0: 8, 2: 0.25}):
        model = classifier(class_weight=class_weight, max_depth=2).fit(X, y, weights)
        counts = np.bincount(y).tolist()
        factors = [Fraction(1, n) for n in counts] if class_weight == "balanced" else [8, 1, 0.25]
        exact = [int(w) * factors[c] for w, c in zip(weights, y, strict=True)]
        result = audit(model, X, y, weights)
        assert result.ok
        assert result.nodes[0].score == pr.gini(X, y, sample_weight=exact).score


def test_a_bootstrap_member_is_judged_with_its_counts():
    X, y = bundled("iris")
    forest = ensemble.RandomForestClassifier(2, max_features=None, random_state=0).fit(X, y + 1)
    member = forest.estimators_[0]
    counts = np.bincount(forest.estimators_samples_[0], minlength=len(y))
    assert audit(member, X, y, counts).ok
    with refused("If it is a member of a forest, audit the whole", "other-sample"):
        audit(member, X, y)
    with refused("Give the labels that it was fitted on", "other-sample"):
        audit(member, X, y + 1, counts)
    forest.set_params(class_weight="balanced_subsample").fit(X, y)
    with refused("fitted with other weights", "other-sample"):
        audit(forest.estimators_[0], X, y, counts)


def test_refusals():
    X, y = bundled("iris")
    assert audit(regressor(max_features=1.0, monotonic_cst=[0] * 4).fit(X, y), X, y[:, None]).ok
    with refused("y has 1 column(s), but the tree has 2"):
        audit(regressor().fit(X, np.c_[y, y]), X, y)
    with refused("has not been fitted"):
        audit(classifier(), X, y)
    with refused("must be a fitted scikit-learn decision tree"):
        audit(7, X, y)
    custom = classifier().fit(X, y).set_params(splitter=object())
    with refused("a custom splitter", "cannot-judge", CannotJudgeError):
        audit(custom, X, y)
    pytest.importorskip("sklearn", minversion="1.8")  # Earlier ones err in weighted medians.
    medians = regressor(criterion="absolute_error", monotonic_cst=[0, 1, 0, 0])
    assert audit(medians.fit(X, y, X[:, 0]), X, y, X[:, 0]).ok
    with refused("rounded sums of weights choose the medians", "cannot-judge"):
        audit(medians.fit(X, y, X[:, 0]), X, 2 - y, X[:, 0])


@pytest.mark.parametrize("make", [classifier, regressor])
def test_weights_that_are_left_out_are_refused(make):
    X, y = bundled("wine")
    for weights in 1 + y, (1 + y) / (1 + y).mean(), 1 + np.resize([0.5, -0.5], len(y)):
        model = make(max_depth=2).fit(X, y, weights)
        with refused("fitted with sample weights", "other-sample"):
            audit(model, X, y)
        with refused("fitted with other weights", "other-sample"):
            audit(model, X, y, 1 + X[:, 0])
        assert audit(model, X, y, weights * 4).ok
        assert audit(model, X, y, weights * (1 + 1e-7)).ok


def test_weights_that_the_root_cannot_tell_from_none():
    X, y = [[0], [1], [0], [1]], [0, 0, 1, 1]
    with refused("fitted with sample weights", "other-sample"):
        audit(classifier(class_weight="balanced").fit(X, y, [0.5, 1.5, 0.5, 1.5]), X, y)
    assert audit(classifier().fit(X, y, np.full(4, 0.1, "float32")), X, y, 0.1).ok


def test_a_frame_is_matched_by_name():
    frame = pytest.importorskip("pandas").DataFrame({"a": [1, 1, 1, 2], "b": [0.1, 0.2, 0.3, 0.4]})
    frame["y"] = ["no", "no", "yes", "yes"]
    model = classifier().fit(frame[["a", "b"]], frame["y"])
    result = audit(model, frame[["b", "a"]], frame[["y"]])
    assert "b at 0.2 | 0.3 scores 1/2, and no other" in result.describe(0)


def test_a_tree_deeper_than_the_recursion_limit():
    X, y = np.arange(1100)[:, None], np.arange(1100) % 2
    model = classifier().fit(X, y)
    assert (model.get_depth(), audit(model, X, y).ok) == (1099, True)


def test_every_stored_split_case_gets_its_exact_answer(data):
    answers = json.loads((data / "splits/answers.json").read_text("utf-8"))
    assert set(answers) == {path.name for path in (data / "splits").glob("*.csv")}
    checked = 0
    for name, answer in answers.items():
        X, y, weights = split_case(data / "splits" / name)
        expected = {key: answer[key] for key in ("gini", "ks") if key in answer}
        if "variance_decrease" in answer:
            expected["squared_error"] = {"score": answer["variance_decrease"], **answer}
        for criterion, best in expected.items():
            root = audit(form(None, len(X[0]), criterion=criterion), X, y, weights).nodes[0]
            cuts = [
                Gap(cut["feature"], float(cut["last_left"]), float(cut["first_right"]))
                for cut in best["cuts"]
            ]
            assert (root.best_score, list(root.best_cuts)) == (Fraction(best["score"]), cuts)
            checked += 1
    assert checked == 21


@pytest.mark.parametrize(
    ("name", "faults"),
    [
        ("close-values", [("should-split", "precision")]),
        ("timestamps", [("should-split", "precision")]),
        ("tiny-target", [("should-split", "precision")]),
        ("pure-node-split", [("pure-split", "rounding")]),
        *((name, []) for name in ("at-threshold", "lt-or-le", "feature-tie", "monotone-map")),
        *((name, []) for name in ("midpoint-overflow", "ks-location", "gain-without-risk")),
        ("weight-scale", []),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_scikit_learn_on_the_stored_split_cases(name, faults, data):
    X, y, weights = split_case(data / f"splits/{name}.csv")
    model = (regressor if name == "tiny-target" else classifier)().fit(X, y, weights)
    faults = faults if name != "close-values" or merges_close_values() else []
    assert [(v.kind, v.cause) for v in audit(model, X, y, weights).nodes if v.cause] == faults


def test_the_stored_tied_vote_and_the_query_on_a_threshold(data):
    X, y, _ = split_case(data / "splits/leaf-tie.csv")
    assert kinds(audit(classifier(class_weight="balanced").fit(X, y), X, y)) == ["tied-vote"]
    X, y, _ = split_case(data / "splits/at-threshold.csv")
    model, query = classifier().fit(X, y), [[0.15000000223517418]]
    assert query[0][0] <= model.tree_.threshold[0]
    assert import_tree(model).predict(query) == model.predict(query).tolist() == [1]
