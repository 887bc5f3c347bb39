"""Forests, bagging and gradient boosting, against the real scikit-learn."""

import subprocess
import sys

import pytest

from partition_ref.models.audit.entry import audit
from partition_ref.testing import assert_optimal
from tests.helpers import refused
from tests.models.audit.trees import bundled, classifier

np = pytest.importorskip("numpy")
ensemble = pytest.importorskip("sklearn.ensemble")
X, CLASSES = (data[::3] for data in bundled("wine"))
X, NUMBERS, LABELS = X[:, :3], X[:, 5], np.array(["z", "a", "x"])[CLASSES]
WEIGHTS = 1 + np.arange(len(X)) % 4 / 10


def last_leaf_is_judged(model, tree, y, weights):
    result = audit(model, X, y, weights)
    assert (result.ok, result.counts["leaf"] > 3) == (True, True), result
    tree.tree_.value[-1] += 1e-6 if getattr(model, "loss", "") != "absolute_error" else 9
    faults = audit(model, X, y, weights).faults
    assert {(x.tree, x.node, x.kind) for x in faults} == {
        (len(result.members) - 1, tree.tree_.node_count - 1, "wrong-value")
    }


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["even", "weighted"])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("RandomForestClassifier", {"class_weight": "balanced"}),
        ("RandomForestClassifier", {"class_weight": "balanced", "bootstrap": False}),
        ("RandomForestClassifier", {"class_weight": "balanced_subsample", "max_samples": 30}),
        ("ExtraTreesClassifier", {"class_weight": "balanced_subsample"}),
        ("RandomForestRegressor", {}),
        ("ExtraTreesRegressor", {"bootstrap": True, "min_samples_leaf": 3}),
        (
            "BaggingClassifier",
            {"estimator": classifier(class_weight="balanced"), "max_features": 2},
        ),
        ("BaggingRegressor", {"bootstrap": False, "bootstrap_features": True, "max_samples": 0.5}),
    ],
)
def test_forests_and_bagging(name, settings, weights):
    y = LABELS if name.endswith("Classifier") else NUMBERS
    model = getattr(ensemble, name)(n_estimators=2, random_state=0, **settings)
    model.fit(X, y, sample_weight=weights)
    last_leaf_is_judged(model, model.estimators_[-1], y, weights)


@pytest.mark.parametrize(
    ("y", "settings"),
    [
        (LABELS, {"subsample": 0.6}),
        (CLASSES == 1, {"n_iter_no_change": 5}),
        (CLASSES == 1, {"loss": "exponential"}),
        (NUMBERS, {"subsample": 0.6, "max_features": 1, "init": "zero"}),
        (NUMBERS, {"loss": "absolute_error"}),
        (NUMBERS, {"loss": "huber", "alpha": 0.6}),
        (NUMBERS, {"loss": "quantile", "alpha": 0.71}),
    ],
    ids=lambda x: "-".join(map(str, x.values())) if isinstance(x, dict) else "",
)
def test_boosting(y, settings):
    kind = (
        ensemble.GradientBoostingRegressor if y is NUMBERS else ensemble.GradientBoostingClassifier
    )
    model = kind(n_estimators=3, max_depth=2, random_state=0, **settings).fit(X, y, WEIGHTS)
    last_leaf_is_judged(model, model.estimators_[-1, -1], y, WEIGHTS)
    with refused("fitted with sample weights", "other-sample"):
        audit(model, X, y)


def test_the_dwindling_residuals_of_a_late_stage_are_no_fault():
    sample = [[1], [2], [3]], [0, 1, 3]
    model = ensemble.GradientBoostingRegressor(n_estimators=12, learning_rate=0.9).fit(*sample)
    result = audit(model, *sample)
    assert (result.ok, result.members[-1].nodes[0].kind) == (True, "should-split")
    tiny = [[1], [2], [3]], [0, 1e-9, 3e-9]
    faults = audit(model.fit(*tiny), *tiny).faults  # No stage ever makes a split.
    assert [(x.tree, x.cause) for x in faults] == [(stage, "precision") for stage in range(12)]


def test_a_fault_names_its_tree_and_progress_is_reported():
    model, calls = (
        ensemble.RandomForestClassifier(2, criterion="entropy", random_state=0).fit(X, LABELS),
        [],
    )
    model.estimators_[1].tree_.impurity[0] = 9
    result = audit(model, X, LABELS, progress=lambda *call: calls.append(call))
    assert calls == [(1, 2), (2, 2)]
    assert str(result).startswith("tree 1, node 0 (")
    assert " of 2 trees, by entropy" in result.summary
    with pytest.raises(AssertionError, match="the model is not optimal\ntree 1, node 0"):
        assert_optimal(model, X, LABELS)


def test_refusals():
    forest, boosting = ensemble.RandomForestClassifier(1), ensemble.GradientBoostingRegressor
    with refused("has not been fitted"):
        audit(forest, X, LABELS)
    with refused("fitted on 60 rows, but here are 59", "other-sample"):
        audit(forest.fit(X, LABELS), X[1:], LABELS[1:])
    with refused("has the label 'a'", "other-sample"):
        audit(forest, X, CLASSES)
    with refused("AdaBoostRegressor: it knows forests", "cannot-judge"):
        audit(ensemble.AdaBoostRegressor(n_estimators=1).fit(X, NUMBERS), X, NUMBERS)
    with refused("subsample without an integer random_state", "cannot-judge"):
        audit(boosting(n_estimators=1, subsample=0.5).fit(X, NUMBERS), X, NUMBERS)
    with refused("replaying its draws for these rows does not match the model", "cannot-judge"):
        audit(
            boosting(n_estimators=1, subsample=0.5, random_state=0).fit(X, NUMBERS),
            X[1:],
            NUMBERS[1:],
        )


def test_a_stretch_of_the_sweep_has_no_false_alarm():
    pytest.importorskip("sklearn", "1.9")  # Earlier ones have real faults with missing values.
    from audit_sweep import trial

    fitted = [found[1:] for seed in range(60) if (found := trial(seed, most_rows=40))]
    assert len(fitted) > 50
    # Poisson has real faults where a response is 0.
    others = [x for x in fitted if "poisson" not in repr(x[0]) or x[2].min() > 0]
    assert [(x[0], result) for x in others if not (result := audit(*x)).ok] == []


def test_the_ensembles_own_settings_bind_its_members():
    forest = ensemble.RandomForestClassifier(1, max_depth=1, random_state=0).fit(X, LABELS, WEIGHTS)
    with refused("weights", "other-sample"):
        audit(forest, X, LABELS)
    leaf, *_ = audit(forest.set_params(max_depth=2), X, LABELS, WEIGHTS).faults
    assert (leaf.kind, {leaf.says, *leaf.winners} <= set(LABELS)) == ("should-split", True)
    for given in {"max_features": 1}, {"criterion": "absolute_error"}:
        forest = ensemble.RandomForestRegressor(2, max_depth=3, random_state=0, **given)
        assert audit(forest.fit(X, NUMBERS), X, NUMBERS).ok
        assert not audit(
            forest.set_params(max_features=1.0, criterion="squared_error"), X, NUMBERS
        ).ok
    extra = ensemble.ExtraTreesRegressor(1, min_samples_leaf=2).fit(X, NUMBERS)
    assert (
        "whether a leaf's draw had a cut that the parameters allow"
        in audit(extra, X, NUMBERS).unjudged
    )
    outputs = np.c_[NUMBERS, CLASSES]
    assert audit(ensemble.BaggingRegressor(n_estimators=2).fit(X, outputs), X, outputs).ok


def test_warm_starts():
    def restarted(kind, **settings):
        model = kind(n_estimators=2, warm_start=True, random_state=0).fit(X, NUMBERS)
        return audit(model.set_params(n_estimators=3, **settings).fit(X, NUMBERS), X, NUMBERS)

    assert restarted(ensemble.RandomForestRegressor, max_depth=2).ok
    assert restarted(ensemble.GradientBoostingRegressor).ok
    with refused("this warm start", "cannot-judge"):
        restarted(ensemble.GradientBoostingRegressor, learning_rate=0.5)
    with refused("this warm start", "cannot-judge"):
        restarted(ensemble.RandomForestRegressor, bootstrap=False)
    with refused("warm_start in bagging", "cannot-judge"):
        restarted(ensemble.BaggingRegressor)


def test_a_forest_that_cannot_repeat_its_draws_is_refused():
    X, y = [[0], [1], [2]], [0, 1, 2]
    forest = ensemble.RandomForestRegressor(2, bootstrap=False).fit(X, y)
    with refused("turned on after its fit", "cannot-judge"):
        audit(forest.set_params(bootstrap=True), X, y)


def test_workers_give_the_same_result_in_a_script_with_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from sklearn.ensemble import RandomForestClassifier\n"
        "from partition_ref import audit\n"
        "sample = [[1], [2], [3], [4]], [0, 1, 0, 1]\n"
        "forest = RandomForestClassifier(2, criterion='entropy').fit(*sample)\n"
        "print(audit(forest, *sample, workers=2) == audit(forest, *sample))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=120) == "True\n"


def test_the_summary_names_what_the_ensemble_itself_decided():
    def unjudged(model):
        return "; ".join(audit(model.fit(X, NUMBERS), X, NUMBERS).unjudged)

    stopping = ensemble.GradientBoostingRegressor(n_iter_no_change=1, tol=9, random_state=0)
    assert "why it stopped at 2 of its n_estimators=100" in unjudged(stopping)
    assert "stopped at 2 of its n_estimators=2" in unjudged(stopping.set_params(n_estimators=2))
    assert "the draws of the rows" in unjudged(stopping.set_params(subsample=0.9))
    assert "warm start" in unjudged(ensemble.RandomForestRegressor(1, warm_start=True))
    assert "rows and columns" in unjudged(ensemble.BaggingRegressor(n_estimators=1))


def test_the_class_weights_of_bagging_bind_its_trees():
    def bagged(weights, y):
        tree = classifier(class_weight=weights, max_depth=2)
        return ensemble.BaggingClassifier(tree, 2, random_state=0).fit(X, y)

    assert audit(bagged({1: 20}, CLASSES), X, CLASSES).ok
    with refused("weighted other classes"):
        audit(bagged({0: 1, 1: 20}, CLASSES + 1), X, CLASSES + 1)
    (forgetful := bagged(None, CLASSES)).estimator_.class_weight = {1: 20}
    with refused("weights"):
        audit(forgetful, X, CLASSES)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("stops", [None, 5])
def test_boosting_from_an_estimator_is_replayed_on_the_layout_that_it_saw(stops):
    from pandas import DataFrame
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import Ridge

    rows, y = bundled("diabetes")
    model = ensemble.GradientBoostingRegressor(
        n_estimators=2, init=Ridge(), n_iter_no_change=stops, random_state=0
    )
    for table in (
        x(rows) for x in (np.ascontiguousarray, np.asfortranarray, DataFrame, csr_matrix)
    ):
        assert audit(model.fit(table, y), table, y).ok
    model.init_.intercept_ += 1
    with refused("this `init` estimator"):
        audit(model, table, y)


@pytest.mark.parametrize("kind", [ensemble.RandomForestRegressor, ensemble.BaggingRegressor])
def test_weights_in_float32(kind):
    weights = WEIGHTS.astype("float32")
    model = kind(n_estimators=2, random_state=0).fit(X, NUMBERS, sample_weight=weights)
    assert audit(model, X, NUMBERS, weights).ok


def test_balanced_draws_of_weights_in_float32():
    weights = WEIGHTS.astype("float32")
    model = ensemble.RandomForestClassifier(2, class_weight="balanced_subsample", random_state=0)
    assert audit(model.fit(X, LABELS, weights), X, LABELS, weights).ok


def test_a_factor_that_balances_a_draw_is_a_double_before_it_meets_float32():
    rows = np.random.default_rng(0)
    table, labels = rows.normal(size=(150, 2)), rows.random(150) < 0.3
    weights = rows.random(150).astype("float32")
    model = ensemble.RandomForestClassifier(
        20, class_weight="balanced_subsample", max_depth=3, random_state=0
    )
    assert audit(model.fit(table, labels, weights), table, labels, weights).ok


def test_constraints_that_bagging_moves_to_other_columns_are_refused():
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(monotonic_cst=[1, 0, 0], max_depth=2)
    model = ensemble.BaggingRegressor(tree, 3, random_state=0)
    assert audit(model.fit(X, NUMBERS), X, NUMBERS).ok
    with refused("applied it to other columns"):
        audit(model.set_params(bootstrap_features=True).fit(X, NUMBERS), X, NUMBERS)


@pytest.mark.parametrize("share", [1, 0.5, "sqrt", "log2"])
def test_a_forest_that_should_draw_its_axes_is_not_said_to_be_judged_on_them(share):
    forest = ensemble.RandomForestRegressor(1, max_depth=1, bootstrap=False).fit(X, NUMBERS)
    assert audit(forest, X, NUMBERS).unjudged == ()
    assert "max_features" in audit(forest.set_params(max_features=share), X, NUMBERS).summary


def test_gradients_that_are_tiny_from_the_start_are_no_fault():
    rows, y = bundled("iris")
    model, weights = ensemble.GradientBoostingClassifier(n_estimators=5, random_state=0), y != 0
    assert audit(model.fit(rows, y, weights * 1.0), rows, y, weights * 1.0).ok
    model.set_params(init=ensemble.RandomForestClassifier(5, random_state=0))
    assert audit(model.fit(rows, y), rows, y).ok


@pytest.mark.filterwarnings("ignore")
def test_a_gap_that_pandas_turns_into_an_integer_is_refused():
    pandas, y = pytest.importorskip("pandas"), [0, 5, 9]
    rows = pandas.DataFrame({"rooms": 1, "grade": pandas.Categorical([10, 20, None])})
    forest = ensemble.RandomForestRegressor(2, bootstrap=False)
    with refused("a gap in a category column"):
        audit(forest.fit(rows, y), rows, y)
    floats = rows.astype(float)
    assert audit(forest.fit(floats, y), floats, y).ok


def test_a_mask_hides_nothing_from_scikit_learn():
    masked = np.ma.masked_greater(X, 13)
    for model in classifier(), ensemble.RandomForestClassifier(2):
        assert audit(model.fit(masked, LABELS), masked, LABELS).ok


def test_a_member_is_not_judged_by_settings_of_its_own():
    y = (CLASSES == 1) * 1

    def forest():
        return ensemble.RandomForestClassifier(1, max_depth=1, bootstrap=False).fit(X, y)

    (weighted := forest()).estimators_[0].set_params(class_weight={0: 1, 1: 50}).fit(X, y)
    with refused("weights"):
        audit(weighted, X, y)
    member = (inverted := forest()).estimators_[0]
    member.classes_, member.tree_.value[:] = member.classes_[::-1], member.tree_.value[..., ::-1]
    assert not audit(inverted, X, y).ok


def test_random_trees_that_never_split_are_not_passed_in_silence():
    rows, y = [[0], [1], [2], [3]], [0, 1, 1, 0]
    model = ensemble.ExtraTreesClassifier(1, min_samples_split=9).fit(rows, y)
    assert "gains anything" not in audit(model, rows, y).summary
    assert "gains anything" in audit(model.set_params(min_samples_split=2), rows, y).summary


def test_boosting_is_held_to_its_own_alpha():
    model = ensemble.GradientBoostingRegressor(n_estimators=2, loss="huber", alpha=0.1)
    assert not audit(model.fit(X, NUMBERS).set_params(alpha=0.9), X, NUMBERS).ok
